"""The committed notebooks and figures belong to the present sources, params and code, and plot the right numbers."""

import re
import zlib

import nbformat
import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.spatial import KDTree
from scipy.special import expit
from support import PAIRS, ROOT, compute_exact_information

from infocut.paper.build.publishing import read_build_metadata
from infocut.paper.build.update import format_contents
from infocut.paper.lessons.runs import load_runs
from infocut.paper.lessons.sources import read_source
from infocut.paper.site.gallery import iterate_figures

EXECUTED = ROOT / "notebooks/executed"
RUNS = {run.name: run for run in load_runs(ROOT)}
FIGURES = [f"binormal-fig{n}" for n in range(1, 6)] + [f"information-fig{n}" for n in range(1, 11)]


def read_notebook(name):
    return nbformat.read(EXECUTED / f"{name}.ipynb", 4)


@pytest.mark.parametrize("name", RUNS)
def test_executed_notebook_matches_its_source_and_grid(name):
    notebook, run, actual_parameters = read_notebook(name), RUNS[name], {}
    (parameters,) = (
        cell for cell in notebook.cells if any("parameters" in tag for tag in cell.metadata.get("tags", []))
    )
    exec(parameters.source, {}, actual_parameters)
    defaults = read_source(ROOT / f"notebooks/{run.lesson.stem}.py")[1]
    assert actual_parameters == defaults | run.parameters and (actual_parameters == defaults or not run.is_leading)
    assert [(c.source, c.metadata.get("tags")) for c in notebook.cells if c is not parameters] == [
        (c.source, c.metadata.get("tags")) for c in run.notebook.cells if "parameters" not in c.metadata.get("tags", [])
    ]
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))  # else nbval compares nothing
    assert not any(output.get("name") == "stderr" for cell in code for output in cell.outputs)


def test_no_output_is_missing_or_orphaned():
    assert {path.stem for path in EXECUTED.glob("*.ipynb") if read_build_metadata(path)} == set(RUNS)
    assert set(ROOT.glob("notebooks/*.py")) == {
        ROOT / "notebooks/explorer.py",
        *(ROOT / f"notebooks/{run.lesson.stem}.py" for run in RUNS.values()),
    }
    assert (EXECUTED / "README.md").read_text() == format_contents(list(RUNS.values()))
    figure_paths = {ROOT / figure for name in RUNS for figure in read_notebook(name).metadata.infocut.figures}
    untracked = {path for path in figure_paths if path.parent == ROOT / "figures/more"}  # absent until the first build
    assert figure_paths - untracked <= set(ROOT.glob("figures/**/[!.]*.*")) <= figure_paths
    assert figure_paths >= {ROOT / f"figures/{name}.{kind}" for name in FIGURES for kind in ("png", "pdf")}


def test_nbval_outputs_contain_headline_numbers():
    cells = read_notebook("information-3-results--scenario-4").cells
    printed = "".join(out.get("data", {}).get("text/markdown", "") for cell in cells for out in cell.get("outputs", []))
    assert (
        "threshold 13 and prevalence 0.5: **I<sub>max</sub> = 0.568 nats**" in printed
        and "**C = 0.569 nats**" in printed
    )


def test_all_fifteen_figures_have_numbered_captions():
    captions = {
        figure["name"]: figure["caption"] for name in RUNS for _, figure in iterate_figures(read_notebook(name))
    }
    for name in FIGURES:
        paper, number = name.split("-fig")
        assert re.match(rf"\*\*Figure \d+\.\d\*\* \({paper} paper, Figure {number}, redrawn\)\. \w", captions[name])


@pytest.mark.parametrize("name", FIGURES)
def test_paper_figure_has_print_quality(name):
    with Image.open(ROOT / f"figures/{name}.png") as image:
        assert (image.mode, round(image.info["dpi"][0])) == ("RGB", 300) and image.width in (1050, 2100)
    assert b"/CIDFontType2" in (ROOT / f"figures/{name}.pdf").read_bytes()  # embedded TrueType


def test_tracked_outputs_compress_to_under_7_mb():
    notebooks = [EXECUTED / f"{name}.ipynb" for name in RUNS]
    paths = [*notebooks, *ROOT.glob("figures/*.*"), *ROOT.glob("figures/data/*")]
    assert sum(len(zlib.compress(path.read_bytes())) for path in paths) < 7_000_000


def test_links_work_in_jupyterlab_and_on_github():
    for file in *ROOT.glob("notebooks/*.py"), EXECUTED / "README.md", *(EXECUTED / f"{name}.ipynb" for name in RUNS):
        for link in re.findall(r"\]\((?!https:)([\w./-]+)[#)]", file.read_text()):
            assert (file.parent / link).exists(), (file.name, link)


def test_fragments_match_headings_as_jupyterlab_spells_them():
    for file in ROOT.glob("notebooks/*.py"):
        assert "bibliography.md)" not in file.read_text(), f"{file.name} cites a work without its anchor"
        for link, fragment in re.findall(r"\]\((?!https:|explorer)([\w./-]+)#([^)]+)\)", file.read_text()):
            headings = re.findall(r"(?m)^(?:# )?#+ (.*)", (file.parent / link).read_text())
            assert fragment in [heading.replace(" ", "-") for heading in headings], (file.name, link, fragment)


def test_folded_answer_shows_only_comment_in_jupyterlab():
    answers = [cell for run in RUNS.values() for cell in run.notebook.cells if "paper.answer(" in cell.source]
    assert len(answers) > 40 and all(cell.source.startswith("# Folded code") for cell in answers)


def read_plotted_points(figure, panel="A", series="curve", line_index=0):
    rows = pd.read_csv(ROOT / f"figures/data/{figure}.csv").query("panel == @panel and series == @series")
    return rows.loc[rows.line == rows.line.unique()[line_index], ["x", "y"]].dropna().to_numpy()


def compute_posteriors(name, x, p):
    cases, noncases = PAIRS[name]
    with np.errstate(all="ignore"):
        ratios = [cases.logcdf(x) - noncases.logcdf(x), cases.logsf(x) - noncases.logsf(x)]
    return expit(np.transpose(ratios) + np.log(p / (1 - p)))


ROC = [("binormal-fig1", panel, f"example-{n}") for panel, n in zip("ABC", "134", strict=True)]
ROC += [("information-fig1", panel, f"scenario-{n}") for n, panel in enumerate("ABCD", 1)]
NINE = [(n, panel, p / 10) for n in range(1, 5) for p, panel in enumerate("ABCDEFGHI", 1)]


@pytest.mark.parametrize("figure, panel, name", [*ROC, ("information-fig6", "A", "scenario-1")])
def test_roc_figures_match_oracle(figure, panel, name):
    (fpp, tpp), (cases, noncases) = read_plotted_points(figure, panel).T, PAIRS[name]
    assert (fpp[0], tpp[0], fpp[-1], tpp[-1]) == (1, 1, 0, 0)
    assert tpp[fpp < 0.999] == pytest.approx(cases.sf(noncases.isf(fpp[fpp < 0.999])), abs=1e-5)


@pytest.mark.parametrize(
    "figure, panel, line_index, name, p",
    [
        ("binormal-fig2", "A", 0, "example-1", 0.7),
        ("binormal-fig2", "A", 1, "example-1", 0.3),
        ("binormal-fig2", "B", 0, "example-3", 0.5),
        ("binormal-fig2", "C", 0, "example-4", 0.5),
        ("binormal-fig3", "A", 0, "example-5", 0.35),
        ("information-fig6", "B", 0, "scenario-1", 0.3),
        *((f"information-fig{n + 1}", panel, 0, f"scenario-{n}", p) for n, panel, p in NINE),
    ],
)
def test_proc_figures_lie_on_true_curve_and_cover_it(figure, panel, line_index, name, p):
    x = np.linspace(-20, 20, 100_000) if name.startswith("example") else np.geomspace(0.001, 1400, 100_000)
    x = np.union1d(x, np.linspace(20, 28, 50_000))  # where Scenario 4 moves fastest
    true, points = compute_posteriors(name, x, p), read_plotted_points(figure, panel, line_index=line_index)
    true = true[np.isfinite(true).all(1) & ((true > 1e-3) & (true < 1 - 1e-3)).any(1)]
    inner = points[((points > 0.005) & (points < 0.995)).all(1)]
    assert KDTree(true).query(inner)[0].max() < 5e-4  # half the widest step of the true curve
    assert KDTree(points).query(true[::50])[0].max() < 0.01


@pytest.mark.parametrize("n, panel, p", NINE)
def test_information_figures_match_oracle(n, panel, p):
    (x, y), (cases, noncases) = read_plotted_points(f"information-fig{n + 6}", panel, "grid").T, PAIRS[f"scenario-{n}"]
    true = [float(compute_exact_information(cases.sf(t), noncases.sf(t), p)) for t in range(1, 31)]
    assert x.tolist() == list(range(1, 31)) and y == pytest.approx(true, abs=1e-7)
    assert read_plotted_points(f"information-fig{n + 6}", panel, "information")[0] == pytest.approx(
        [np.argmax(true) + 1, max(true)]
    )


def test_predictive_value_and_leaf_figures_match_oracle():
    tpp, fpp = (distribution.sf(3.23) for distribution in PAIRS["example-5"])
    for column, series, (t, f) in (0, "one_minus_npv", (1 - tpp, 1 - fpp)), (1, "ppv", (tpp, fpp)):
        x, y = read_plotted_points("binormal-fig4", series=series).T
        assert x.min() > -1.134 / 0.704 and y == pytest.approx(
            compute_posteriors("example-5", x, 0.35)[:, column], abs=1e-6
        )
        p, y = read_plotted_points("binormal-fig5", series=series).T
        assert y == pytest.approx(p * t / (p * t + (1 - p) * f), abs=1e-6)
