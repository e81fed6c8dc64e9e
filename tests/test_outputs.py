"""Existing output files keep their permissions, and read-only ones are not replaced."""

import os
import stat

import pytest
from support import ROOT

from infocut.outputs import replace_files

RATINGS = [ROOT / "examples/ct_ratings.csv", "--score", "rating", "--status", "status", "--case", "abnormal"]
REPORT = ["report", *RATINGS, "--count", "patients", "--prevalence", 0.1]
needs_posix_modes = pytest.mark.skipif(os.name != "posix", reason="Windows has no POSIX file modes")


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@needs_posix_modes
def test_report_keeps_modes_of_existing_files(cli, tmp_path):
    modes = {"--table": ("t.csv", 0o600), "-o": ("r.html", 0o640), "--notebook": ("n.ipynb", 0o600)}
    arguments = []
    for option, (name, mode) in modes.items():
        (tmp_path / name).touch(mode)
        arguments += [option, tmp_path / name]
    assert cli(*REPORT, *arguments)[0] == 0
    for name, mode in modes.values():
        assert get_mode(tmp_path / name) == mode and (tmp_path / name).stat().st_size


@needs_posix_modes
def test_temporary_file_is_private_before_it_is_written(tmp_path):
    target = tmp_path / "scores.csv"
    target.touch(0o600)
    with replace_files([target]) as temporary_paths:
        assert get_mode(temporary_paths[target]) == 0o600


def test_report_refuses_read_only_output(cli, tmp_path):
    target = tmp_path / "r.html"
    target.write_text("earlier")
    target.chmod(0o444)
    code, text = cli(*REPORT, "-o", target, "--table", tmp_path / "t.csv")
    assert code == 2 and "r.html is read-only" in text
    assert list(tmp_path.iterdir()) == [target] and target.read_text() == "earlier"
