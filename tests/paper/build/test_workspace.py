"""Concurrent builds, killed builds, and notebooks that a reader has edited."""

import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from support import (
    build_project,
    read_outputs,
    replace_in_file,
    run_cli_process,
    start_cli_process,
    wait_until,
    write_probe,
)

from infocut import InputError
from infocut.paper.build.cache import CACHE_FILE

BLOCKING_CELL = """import pathlib, time
pathlib.Path('../../started').touch()
while not pathlib.Path('../../released').exists():
    time.sleep(0.05)
print('older')"""


def test_second_build_waits_for_first_and_wins(project):
    write_probe(project, BLOCKING_CELL)
    first = start_cli_process("reproduce", project)
    wait_until((project / "started").exists)
    write_probe(project, "print('newer')")
    second = start_cli_process("reproduce", project)
    try:
        assert "Waiting for another build" in second.stderr.readline()
    finally:
        (project / "released").touch()
    for process in first, second:
        errors = process.communicate(timeout=120)[1]
        assert process.returncode == 0, errors
    assert "newer" in (project / "notebooks/executed/probe.ipynb").read_text()


def test_build_removes_leftovers_of_killed_build(project, tmp_path_factory, monkeypatch):
    temporary_root = tmp_path_factory.mktemp("t")
    monkeypatch.setenv("TMPDIR", str(temporary_root))
    write_probe(project, f"open('../../scratch', 'w').write(get_ipython().ipython_dir)\n{BLOCKING_CELL}")
    process = start_cli_process("reproduce", project)
    wait_until((project / "started").exists)
    process.kill()
    process.communicate(timeout=120)  # the kernel holds the same pipes, so this returns only once it has exited
    leftovers = [*project.glob(".staging-*"), project / (project / "scratch").read_text()]
    assert len(leftovers) == 2 and all(path.exists() for path in leftovers)
    unrelated = project / ".staging-notes"
    unrelated.mkdir()
    write_probe(project, "print(level)")
    assert run_cli_process("reproduce", project).returncode == 0
    assert [path for path in (*leftovers, unrelated) if path.exists()] == [unrelated]


def add_cell(path, source):
    notebook = nbformat.read(path, 4)
    notebook.cells.append(new_code_cell(source))
    nbformat.write(notebook, path)
    return path.read_bytes()


@pytest.fixture
def lesson(project):
    """The executed notebook of a built project that has one lesson."""
    write_probe(project, "print(level)")
    build_project(project)
    return project / "notebooks/executed/probe.ipynb"


def test_build_keeps_each_edited_notebook(project, lesson, capsys):
    expected = read_outputs(project)
    for number in 1, 2:
        expected[lesson.with_name(f"probe.edited-{number}.ipynb")] = add_cell(lesson, f"my_cell = {number}")
        build_project(project)
        assert read_outputs(project) == expected and f"probe.edited-{number}.ipynb" in capsys.readouterr().out
        (project / CACHE_FILE).unlink()  # as in a fresh clone


def test_build_keeps_edited_notebook_whose_run_was_removed(project, lesson):
    edited = add_cell(lesson, "my_cell = 1")
    shutil.move(project / "notebooks/probe.py", project / "notebooks/renamed.py")
    replace_in_file(project / "params/grid.yaml", "probe", "renamed")
    build_project(project)
    assert not lesson.exists() and lesson.with_name("probe.edited-1.ipynb").read_bytes() == edited


@pytest.mark.parametrize("old, new", [('"7\\n"', '"8\\n"'), ('"parameters"\n', '"parameters", "mine"\n')])
def test_build_keeps_notebook_with_changed_output_or_tag(project, lesson, old, new):
    replace_in_file(lesson, old, new)
    build_project(project)
    assert new in lesson.with_name("probe.edited-1.ipynb").read_text() and new not in lesson.read_text()


def test_build_replaces_unedited_notebook_without_backup(project, lesson):
    replace_in_file(lesson, '"Python 3"', '"Saved by another program"')
    replace_in_file(project / "notebooks/probe.py", "print(level)", "print(level + 1)")
    (project / CACHE_FILE).unlink()
    build_project(project)
    assert list(read_outputs(project)) == [lesson] and "level + 1" in lesson.read_text()


def test_unwritable_target_fails_before_any_output_is_replaced(project, lesson):
    write_probe(project, "from infocut.paper import panels, show\nshow(panels()[0], 'more/blocked')")
    (project / "figures").mkdir()
    (project / "figures/more").write_text("a file, where a directory is needed")
    expected = read_outputs(project)
    with pytest.raises(InputError, match="more is not a writable directory"):
        build_project(project)
    assert read_outputs(project) == expected
