import json
import shutil

import matplotlib
import pytest
from hypothesis import settings
from support import ROOT

from infocut.cli import main

matplotlib.use("agg")
settings.register_profile("seeded", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def cli(capsys):
    """Run the command line in this process: its exit code, and what it printed."""

    def run(*arguments):
        code = main(list(map(str, arguments)))
        captured = capsys.readouterr()
        return code, captured.out + captured.err

    return run


@pytest.fixture
def threshold(cli, tmp_path):
    """`infocut threshold --json` on a file's contents: the first marker, or the message if it is refused."""

    def run(content, *options, score="score", status="status", prevalence="sample"):
        path = tmp_path / "data.csv"
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        else:
            path = content
        defaults = {"--status": status, "--prevalence": prevalence, "--resamples": 200}
        default_arguments = [word for item in defaults.items() if item[1] and item[0] not in options for word in item]
        code, text = cli("threshold", path, "--score", score, *default_arguments, "--json", *options)
        assert code in (0, 2)
        return text if code else json.loads(text, parse_constant=pytest.fail)["markers"][0]

    return run


@pytest.fixture
def project(tmp_path):
    """A copy of the sources and params, in a directory with an awkward name."""
    root = tmp_path / "étude {1} $x"
    shutil.copytree(ROOT / "notebooks", root / "notebooks", ignore=shutil.ignore_patterns("executed"))
    for directory in "params", "examples":
        shutil.copytree(ROOT / directory, root / directory)
    return root


@pytest.fixture(scope="module")
def browser():
    executable = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not executable:
        pytest.skip("there is no Chromium on PATH, so no page is tested in a browser")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)
