import json
import os
import signal
import subprocess
import sys
import zipfile

import pytest
from support import (
    CUSTOM_SCENARIO,
    ROOT,
    build_project,
    read_outputs,
    replace_in_file,
    run_cli_process,
    start_cli_process,
    wait_until,
    write_probe,
)

from infocut.errors import InputError, RunError
from infocut.paper import project as project_module

INTERRUPTIONS = [(signal.SIGTERM, "interrupted"), (signal.SIGHUP, "interrupted")] if os.name == "posix" else []


def test_custom_scenario_outputs_are_created_and_removed(project):
    (project / "params/grid.yaml").write_text("information-2.2-proc:\n  for_each: scenarios\nbinormal-2-bayes: {}")
    original = (project / "params/scenarios.yaml").read_text()
    replace_in_file(project / "params/scenarios.yaml", "scenarios:\n", CUSTOM_SCENARIO)
    process = run_cli_process("reproduce", project, "--only", "information-2.2-proc--mine")
    assert process.returncode == 0, process.stderr
    assert [path.suffix for path in sorted(read_outputs(project))] == [".csv", ".pdf", ".png", ".ipynb"]
    copy = project / "notebooks/executed/my copy.ipynb"
    copy.write_bytes(copy.with_name("information-2.2-proc--mine.ipynb").read_bytes())
    (project / "params/scenarios.yaml").write_text(original)
    assert run_cli_process("reproduce", project, "--only", "binormal-2-bayes").returncode == 0
    assert copy.exists() and not any("mine" in path.name for path in read_outputs(project))


def test_build_is_byte_identical_under_user_configuration(project, tmp_path):
    write_probe(
        project,
        "import sys\nprint(level, 'leak' in globals(), hasattr(sys, 'used'))\nsys.used = True",
        "binormal-2-bayes",
    )
    assert run_cli_process("reproduce", project).returncode == 0
    first = read_outputs(project)
    for name, text in {
        "matplotlibrc": "lines.linewidth: 9\nsavefig.dpi: 20",
        "profile_default/startup/leak.py": "leak = print('leak')",
        "kernels/python3/kernel.json": json.dumps({"argv": ["false"], "display_name": "x", "language": "python"}),
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    settings = dict.fromkeys(["MATPLOTLIBRC", "IPYTHONDIR", "JUPYTER_PATH"], str(tmp_path)) | {"MPLBACKEND": "agg"}
    settings |= {"PYTHONOPTIMIZE": "2", "PYTHONWARNINGS": "always"}
    long = tmp_path / ("long " * 20).strip()
    long.mkdir()
    settings |= {"PYTHONSTARTUP": str(tmp_path / "profile_default/startup/leak.py"), "TMPDIR": str(long)}
    settings |= {"HOME": str(tmp_path / "matplotlibrc"), "MPLCONFIGDIR": ""}  # a home that is no directory
    assert run_cli_process("reproduce", project, "--force", env=os.environ | settings, cwd=tmp_path).returncode == 0
    assert read_outputs(project) == first
    assert b"7 False False" in first[project / "notebooks/executed/probe.ipynb"]


@pytest.mark.parametrize(
    "code, message",
    [
        ("1 / 0", "ZeroDivisionError"),
        ("assert level == 8", "AssertionError"),
        ("import sys; sys.exit()", "SystemExit"),
        ("raise SystemExit(0)", "SystemExit"),
        ("exit()", "SystemExit"),
        ("%%capture\nexit()", "SystemExit"),
        ("import os; os._exit(0)", "kernel died"),
        *INTERRUPTIONS,
    ],
)
def test_failed_build_names_cell_and_preserves_outputs(project, code, message):
    stop, code = (None, code) if isinstance(code, str) else (code, None)
    write_probe(project, code or "import time; open('../../started', 'w').close(); time.sleep(60)", "binormal-2-bayes")
    previous_output = project / "notebooks/executed/binormal-2-bayes.ipynb"
    previous_output.parent.mkdir()
    previous_output.write_text("earlier")
    process = start_cli_process("reproduce", project, env=os.environ | {"PYTHONOPTIMIZE": "1"})
    if not code:
        wait_until((project / "started").exists)
        process.send_signal(stop)
    errors = process.communicate(timeout=120)[1]
    assert process.returncode == (1 if code else 130) and "Traceback" not in errors
    assert all(part in errors for part in (message, "notebook probe, at cell 2", "{'level': 7}"))
    assert read_outputs(project) == {previous_output: b"earlier"}


def test_copy_project_template_updates_unedited_files_only(project, tmp_path, monkeypatch):
    monkeypatch.setattr(project_module, "get_template_directory", lambda: project)
    target = tmp_path / "mine"
    assert project_module.copy_project_template(target) == []
    (target / "params/grid.yaml").write_text("mine")
    for name in "grid.yaml", "claims.yaml":
        (project / "params" / name).write_text("next release")
    assert project_module.copy_project_template(target) == [target / "params/grid.yaml"]
    assert [(target / "params" / name).read_text() for name in ("grid.yaml", "claims.yaml")] == [
        "mine",
        "next release",
    ]


def test_wheel_reproduces_outside_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert not any(name.endswith(".ipynb") for name in wheel.namelist())
        wheel.extractall(tmp_path / "site")
    lesson = tmp_path / "site/infocut/project/notebooks/beyond-5-case-study.py"
    replace_in_file(lesson, "A real study", "from the wheel")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    process = run_cli_process("reproduce", "out", "--only", "beyond-5-case-study", cwd=tmp_path, env=environment)
    assert process.returncode == 0, process.stderr
    assert "from the wheel" in (tmp_path / "out/notebooks/executed/beyond-5-case-study.ipynb").read_text()


def test_source_with_byte_order_mark_builds(project):
    write_probe(project, "print('é')")
    source = project / "notebooks/probe.py"
    source.write_text(source.read_text(), "utf-8-sig")
    assert build_project(project) == (1, 1) and '"é\\n"' in (project / "notebooks/executed/probe.ipynb").read_text()
    source.write_text(source.read_text("utf-8-sig"), "cp1252")
    with pytest.raises(InputError, match=r"probe\.py is not UTF-8"):
        build_project(project)


def test_html_executes_stale_runs_first(project):
    (project / "params/grid.yaml").write_text("overview: {}")
    for text in "The first text", "The second text":
        (project / "notebooks/overview.py").write_text(
            f"# %% [markdown]\n# # Front\n#\n# {text}\n"
            "# [a](http://example.org), [b](mailto:b@example.org), `rules[0](x)`\n\n"
            '# %% tags=["parameters"]\nlevel = 1\n'
        )
        process = run_cli_process("html", project)
        assert process.returncode == 0 and "Executed 1 notebook." in process.stdout, process.stderr
        page = (project / "site/index.html").read_text()
        assert all(part in page for part in (text, 'href="http://example.org"', 'href="mailto:b', "rules[0](x)"))


def test_html_refuses_directory_without_params(tmp_path):
    process = run_cli_process("html", tmp_path)
    assert process.returncode == 2 and "has no params/" in process.stderr and not list(tmp_path.iterdir())


def test_deferred_numpy_modules_work_in_lesson(project):
    write_probe(project, "import scipy.stats\nfrom numpy.testing import assert_allclose\nassert_allclose(level, 8)")
    with pytest.raises(RunError, match="Not equal to tolerance"):
        build_project(project)
