"""A build executes every run that may have changed, and no run that it knows to be current."""

import os
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from nbformat.v4 import new_code_cell, new_notebook
from support import CUSTOM_SCENARIO, ROOT, build_project, replace_in_file, run_cli_process, write_probe

from infocut import InputError
from infocut.paper.build.cache import CACHE_FILE
from infocut.paper.build.traceability import is_traceable
from infocut.paper.lessons.runs import load_runs

PROBE = "notebooks/executed/probe.ipynb"


def test_each_changed_input_executes_its_run_once(project, tmp_path, monkeypatch):
    imports = "import sys\nsys.path.append('..')\nimport helper\nfrom infocut.paper import load_scenario"
    output = "print(load_scenario('scenario-2').title, level, open('../../examples/own.txt').read(), helper.VALUE)"
    write_probe(project, f"{imports}\n{output}")
    (project / "examples/own.txt").write_text("first")
    (project / "notebooks/helper.py").write_text("VALUE = 1")
    executed, library = project / PROBE, tmp_path / "libraries/other-1.dist-info"
    library.mkdir(parents=True)  # with no metadata, as an interrupted installation leaves it
    monkeypatch.syspath_prepend(library.parent)

    assert [build_project(project), build_project(project)] == [(1, 1), (0, 1)]
    for change, expected in [
        (lambda: replace_in_file(project / "notebooks/probe.py", "print(", "print('edited', "), "edited"),
        (lambda: replace_in_file(project / "params/grid.yaml", "7", "8"), "Scenario 2 8"),
        (lambda: replace_in_file(project / "params/scenarios.yaml", "title: Scenario 2", "title: Renamed"), "Renamed"),
        (lambda: replace_in_file(project / "examples/own.txt", "first", "later"), "later"),
        (lambda: replace_in_file(project / "notebooks/helper.py", "1", "22"), "later 22"),
        (lambda: replace_in_file(executed, "later 22", "tampered"), "later 22"),
        (executed.unlink, "later 22"),
        (lambda: (library / "METADATA").write_text("Name: other\nVersion: 1"), "later 22"),
        (lambda: monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep), "later 22"),
        ((project / CACHE_FILE).unlink, "later 22"),
    ]:
        change()
        assert [build_project(project), build_project(project)] == [
            (1, 1),
            (0, 1),
        ] and expected in executed.read_text(), expected
    replace_in_file(project / "params/scenarios.yaml", "scenarios:\n", CUSTOM_SCENARIO)
    replace_in_file(project / "params/scenarios.yaml", "title: Scenario 1", "title: Another")
    assert [build_project(project), build_project(project, force=True)] == [(0, 1), (1, 1)]


def test_package_edit_executes_only_runs_that_import_module(project, tmp_path):
    package = shutil.copytree(ROOT / "src/infocut", tmp_path / "code/infocut")
    (package / "project").mkdir()  # as in a wheel, and empty, so that nothing is copied into the project
    write_probe(project, "from infocut.study import read_study", "binormal-2-bayes")

    def count_executed(module):
        with (package / module).open("a") as file:
            file.write("# an edit\n")
        process = run_cli_process("reproduce", project, env=os.environ | {"PYTHONPATH": str(package.parent)})
        return int(process.stdout.partition("Executed ")[2].split()[0])

    modules = [
        "cli.py",
        "study/report/page.py",
        "study/readers/validation.py",
        "plots/curves.py",
        "paper/build/runner.py",
    ]
    assert list(map(count_executed, modules)) == [2, 0, 1, 1, 2]


THREADED_READ = """from concurrent.futures import ThreadPoolExecutor
print(*ThreadPoolExecutor(8).map(lambda _: open('../../examples/own.csv').read().split(), range(8)))"""


@pytest.mark.parametrize(
    "code, initial_text, expected",
    [
        ("import pyarrow.csv\nprint(pyarrow.csv.read_csv('../../examples/own.csv')['x'][0])", "x\nfirst", "later"),
        (THREADED_READ, "x\nfirst", "later"),
        ("from pathlib import Path\nprint(Path('../../examples/own.csv').exists())", None, "True"),
        ("from pathlib import Path\nprint(*(p.stem.upper() for p in Path('../..').glob('*/own.*')))", None, "OWN"),
        ("try:\n    print(open('../../examples/own.csv', 'r+').read())\nexcept OSError:\n    pass", None, "later"),
    ],
    ids=["compiled reader", "thread pool", "exists", "glob", "failed open"],
)
def test_run_is_executed_after_its_file_changes(project, code, initial_text, expected):
    write_probe(project, code)
    if initial_text:
        (project / "examples/own.csv").write_text(initial_text)
    build_project(project)
    assert expected not in (project / PROBE).read_text()
    (project / "examples/own.csv").write_text("x\nlater")
    assert build_project(project) == (1, 1) and expected in (project / PROBE).read_text()


def test_run_that_reads_build_output_is_rejected(project):
    write_probe(project, "print(len(open('../../figures/data/binormal-2-bayes.csv').read()))", "binormal-2-bayes")
    build_project(project, only=["binormal-2-bayes"])
    with pytest.raises(InputError, match=r"probe reads .*binormal-2-bayes\.csv, which the build writes"):
        build_project(project)


def test_run_that_uses_network_is_never_cached(project):
    handler = partial(SimpleHTTPRequestHandler, directory=project / "examples")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        write_probe(
            project, f"import pandas as pd\npd.read_csv('http://127.0.0.1:{server.server_port}/ct_ratings.csv')"
        )
        assert [build_project(project), build_project(project)] == [(1, 1), (1, 1)]
        server.shutdown()


@pytest.mark.parametrize(
    "code",
    [
        "import os",
        "from subprocess import run",
        "from scipy.io import mmread",
        "from pandas import read_spss",
        "pd.read_parquet('x')",
        "(project_root() / 'x').is_file()",
        "!cat x",
        "pd.Timestamp('now')",
    ],
)
def test_is_traceable_rejects_unlogged_reads_in_cells_and_local_modules(code, tmp_path):
    (tmp_path / "helper.py").write_text(code)
    assert not is_traceable(new_notebook(cells=[new_code_cell(code)]), {})
    assert not is_traceable(new_notebook(cells=[new_code_cell("import helper")]), {str(tmp_path / "helper.py"): "hash"})


def test_every_shipped_run_is_traceable():
    assert [run.name for run in load_runs(ROOT) if not is_traceable(run.notebook, {})] == []


def test_new_scenario_and_deleted_figure_execute_only_their_runs(project):
    (project / "params/scenarios.yaml").write_text(
        "scenarios:\n  one: &model\n" + CUSTOM_SCENARIO.partition("<b>\n")[2]
    )
    (project / "params/claims.yaml").write_text("binormal: {}\ninformation: {}")
    (project / "params/grid.yaml").write_text("information-2.3-measures: {for_each: scenarios}")
    assert build_project(project) == (1, 1)
    with (project / "params/scenarios.yaml").open("a") as file:
        file.write("  two: *model\n  three: *model\n")
    assert [build_project(project, only=["two"]), build_project(project)] == [(1, 1), (1, 3)]
    figure = next(project.glob("figures/more/*--two.pdf"))
    figure.unlink()
    assert build_project(project) == (1, 3) and figure.exists()
