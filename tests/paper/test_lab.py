"""`make lab` in a browser: reading changes no file, and a saved cell survives a build."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, build_project, wait_until

LESSON = "notebooks/executed/binormal-2-bayes.ipynb"
TIMEOUT_MS = 120_000


@pytest.fixture
def lab_page(project, browser, tmp_path):
    """A page of the JupyterLab that `make lab` serves from a project, with lesson 1 open and its kernel idle."""
    if not shutil.which("make"):
        pytest.skip("there is no make on PATH")
    shutil.copy(ROOT / "Makefile", project)
    for directory in ".jupyter", "notebooks/executed":
        shutil.copytree(ROOT / directory, project / directory)
    jupyter_directory = tmp_path / "jupyter"
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    environment |= dict.fromkeys(
        ["JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"], str(jupyter_directory)
    )
    options = (
        "--no-browser --allow-root --ip=127.0.0.1 --port=0 --LabApp.news_url=None --LabApp.expose_app_in_browser=1"
    )
    options += " --LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate --LabApp.extension_manager=readonly"
    command = ["make", "lab", "BIN=", "READY=", f"ARGS={options}"]
    with subprocess.Popen(command, cwd=project, env=environment, start_new_session=True) as process:
        try:
            wait_until(lambda: any(jupyter_directory.glob("jpserver-*-open.html")))
            server = json.loads(next(jupyter_directory.glob("jpserver-*.json")).read_bytes())
            with browser.new_page() as page:
                page.set_default_timeout(TIMEOUT_MS)
                page.goto(f"{server['url']}lab/tree/{LESSON}?token={server['token']}")
                page.wait_for_function(  # the kernel's reply has reached the notebook's metadata
                    "window.jupyterapp?.shell.currentWidget?.model?.getMetadata('language_info').version"
                )
                yield page
        finally:
            os.killpg(process.pid, signal.SIGTERM)


def execute_command(page, name):
    page.evaluate("name => jupyterapp.commands.execute(name).then(() => null)", name)


def test_reading_changes_no_file_and_saved_cell_survives_build(project, lab_page):
    lesson = project / LESSON
    original, modified_at = lesson.read_bytes(), lesson.stat().st_mtime_ns
    execute_command(lab_page, "notebook:show-all-cell-code")
    execute_command(lab_page, "docmanager:save")  # as autosave does
    assert lesson.stat().st_mtime_ns != modified_at and lesson.read_bytes() == original

    execute_command(lab_page, "notebook:insert-cell-below")
    lab_page.evaluate("jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel.setSource('my_cell = 1')")
    execute_command(lab_page, "docmanager:save")
    edited = lesson.read_bytes()
    build_project(project, only=[lesson.stem])
    assert b"my_cell = 1" in edited and lesson.with_suffix(".edited-1.ipynb").read_bytes() == edited
