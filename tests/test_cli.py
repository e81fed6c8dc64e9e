import csv
import hashlib
import json
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import ROOT, run_cli_process

BREAST = [ROOT / "examples/breast_cancer.csv", "--status", "diagnosis", "--case", "malignant", "--prevalence", "0.1"]
NAME = "=<b>$a_b^$</b> *é* {x}\"'"


def test_json_has_documented_keys_and_fixed_seed(cli):
    arguments = ["threshold", *BREAST, "--score", "mean_radius", "--score", "worst_concave_points", "--json"]
    code, text = cli(*arguments)
    result = json.loads(text)
    best = result["markers"][0]["best"]["information"]
    assert (code, text) == (0, cli(*arguments)[1])
    assert best.keys() >= set(
        ["threshold", "ties", "value", "corrected", "interval", "tp", "fp", "fn", "tn", "ppv", "npv"]
    )
    assert best["ppv"] == pytest.approx(1 / (1 + 9 * (best["fp"] / 357) / (best["tp"] / 212)))
    assert best["corrected"] < best["value"]
    assert result["comparisons"][0]["z"] == pytest.approx(-2.418018048)


def test_optimum_in_thin_tail_is_not_recommended(cli):
    _, text = cli("threshold", *BREAST, "--score", "mean_texture", "--criterion", "psep")
    assert "No threshold is recommended" in text and "only 1 subject." in text
    assert "positive if" not in text


def test_reversed_marker_is_rejected_though_one_threshold_beats_chance(cli):
    arguments = [*BREAST[:3], "--case", "benign", "--prevalence", 0.1, "--score", "mean_texture"]
    code, text = cli("threshold", *arguments)
    assert code == 2 and "Is lower the case?" in text
    code, text = cli("threshold", *arguments, "--lower-is-case")
    assert code == 0 and "positive if mean_texture <" in text


def test_table_command_reports_measures_of_counts(cli, tmp_path):
    cells = ["--tp", 18, "--fp", 3, "--fn", 2, "--tn", 17]
    code, text = cli("table", *cells, "--prevalence", "2%", "--json", "--plot", tmp_path / "leaf.png")
    assert (code, json.loads(text)["estimates"]["ppv"]["value"]) == (0, pytest.approx(6 / 55))
    assert (tmp_path / "leaf.png").read_bytes().startswith(b"\x89PNG")
    assert "finds 18 and misses 2" in cli("table", *cells, "--prevalence", "0.02")[1]


def run_command(name):
    return f"from infocut.cli import main; assert not main({[name, *map(str, BREAST), '--score', 'mean_radius']})"


@pytest.mark.parametrize(
    "code, absent",
    [
        ("import infocut.cli", "numpy"),
        ("from infocut import Predictor, bootstrap, curve_shape, fit_binormal", "matplotlib IPython nbformat"),
        (run_command("threshold"), "matplotlib scipy pandas jupyter_client"),
        (run_command("report"), "scipy pandas jupyter_client"),
    ],
)
def test_commands_import_no_heavy_modules(code, absent, tmp_path):
    loaded = subprocess.check_output(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], text=True, cwd=tmp_path
    )
    assert not set(absent.split()) & set(loaded.split())


def test_import_contracts_hold():
    process = subprocess.run(
        [Path(sys.executable).with_name("lint-imports"), "--no-cache"], cwd=ROOT, capture_output=True
    )
    assert process.returncode == 0, process.stdout.decode()


def test_every_import_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    requirements = [
        *project["dependencies"],
        *project["optional-dependencies"]["book"],
    ]
    declared = {canonicalize_name(Requirement(line).name) for line in requirements}
    sources = [*ROOT.glob("src/**/*.py"), *ROOT.glob("notebooks/*.py")]
    import_targets = {
        name
        for file in sources
        for name in re.findall(r"^ *(?:from (\w+)[\w.]* )?import (\w+)", file.read_text(), re.M)
    }
    imported = {package or module for package, module in import_targets} - sys.stdlib_module_names - {"infocut"}
    providers = packages_distributions()
    assert len(imported) > 15
    assert not {name for name in imported if not declared & set(map(canonicalize_name, providers.get(name, [])))}


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "mes données {1}" / "trial.csv"
    path.parent.mkdir()
    (path.parent / "pandas.py").write_text("raise SystemExit")
    rows = [
        [
            f"patient-{i}",
            i % 13 + 6 * (i % 2),
            ["$x^$", "<i>mid", "=high"][i % 2 + (i % 3 == 0)],
            ["<script>", "well"][1 - i % 2],
        ]
        for i in range(60)
    ]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([["id", NAME, "grade", "state"], *rows])
    return path


def run_report(data, *options):
    fixed = ["--score", NAME, "--status", "state", "--case", "<script>", "--prevalence", "0.2"]
    return run_cli_process("report", data, *fixed, *options)


def test_report_is_self_contained_private_and_escaped(data, tmp_path):
    html, notebook, table = (tmp_path / name for name in ("r.html", "r.ipynb", "r.csv"))
    grade = ["--score", "grade", "--order", "grade=$x^$,<i>mid,=high"]
    process = run_report(data, *grade, "--binormal", "-o", html, "--notebook", notebook, "--table", table)
    assert process.returncode == 0, process.stderr
    page = html.read_text()
    each = ["How firm", "The evidence", "What was read"]
    headings = [
        heading for heading in re.findall('<h2 class="heading">(.*?)</h2>', page) if "prevalence" not in heading
    ]
    assert headings == ["The markers compared", *each, *each]
    assert "positive if =&lt;b&gt;$a_b^$&lt;/b&gt; *é* {x}" in page
    code = "".join(json.loads(notebook.read_bytes())["cells"][5]["source"])
    assert repr(NAME) in code and "Predictor.from_scores" in code
    assert hashlib.sha256(data.read_bytes()).hexdigest() in page
    assert page.count('src="data:image/png') == page.count("src=") >= 13
    assert not re.search("<script|<b>|<i>|https?://", page)
    for text in page, notebook.read_text():
        assert not any(private_text in text for private_text in ("patient-", tmp_path.name, sys.prefix))
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    assert (rows[0]["score"], rows[-1]["threshold"], rows[-1]["ppv"]) == ("'" + NAME, "'=high", "")


def test_failed_report_preserves_existing_files(data, tmp_path):
    html, before = tmp_path / "r.html", data.read_bytes()
    html.write_text("earlier")
    for options, message in [
        (["-o", html, "--score", "absent"], "no column 'absent'"),
        (["-o", html, "--figures", tmp_path / "new/figures", "--score", "absent"], "no column 'absent'"),
        (["-o", html, "--table", data], "never overwritten"),
        (["-o", html, "--table", tmp_path / "missing" / "t.csv"], "Cannot write in"),
    ]:
        process = run_report(data, *options)
        assert (process.returncode, process.stderr.count("\n")) == (2, 1) and message in process.stderr
    assert (html.read_text(), data.read_bytes()) == ("earlier", before)
    assert sorted(tmp_path.iterdir()) == sorted([html, data.parent])


def test_failed_validation_is_reported(cli, tmp_path):
    (tmp_path / "v.csv").write_text("s,y,n\n1,0,20\n2,0,20\n1,1,21\n2,1,19\n")
    options = [
        tmp_path / "v.csv",
        "--score",
        "s",
        "--status",
        "y",
        "--count",
        "n",
        "--prevalence",
        0.1,
        "--threshold",
        1,
    ]
    code, text = cli("threshold", *options, "--min-sensitivity", "90%")
    assert code == 0 and "no better than chance" in text and "sensitivity is below the 0.9" in text
    assert run_cli_process("report", *options, "--binormal", "-o", tmp_path / "r.html").returncode == 0
    assert "curve was fitted" not in (tmp_path / "r.html").read_text()


def test_percentage_level_is_rejected_for_plain_column(threshold):
    assert "no unit or % sign" in threshold("score,status\n1,0.02\n2,0.4\n3,7\n", "--case-above", "5%")


def test_fixed_rule_reports_cost(threshold):
    options = ["--count", "n", "--threshold", 1, "--cost-ratio", 5]
    fixed = threshold("score,status,n\n1,0,90\n2,0,10\n1,1,20\n2,1,80\n", *options, prevalence=0.1)["fixed"]
    assert fixed["estimates"]["cost"]["value"] == pytest.approx(5 * 0.1 * 0.2 + 0.9 * 0.1)


def test_rule_at_laboratory_limit_is_not_restated_as_another(cli, tmp_path):
    (tmp_path / "ct.csv").write_text("s,y\n>40,0\n>40,0\n30,1\n25,1\n26,1\n")
    options = ["--score", "s", "--status", "y", "--prevalence", 0.1, "--lower-is-case"]
    assert 'positive if s < ">40"; the next observed value is 30.' in cli("threshold", tmp_path / "ct.csv", *options)[1]
