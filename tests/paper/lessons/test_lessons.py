"""Each lesson follows its one parameters cell: edited copies run, and say nothing broken."""

import re
import shlex
import shutil
import warnings
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from ruamel.yaml import YAML
from scipy import stats
from support import FAULTS, PAIRS, ROOT, compute_exact_information, replace_in_file

from infocut import paper
from infocut.paper import display, formatting
from infocut.paper.lessons.pages import TEACHING
from infocut.paper.lessons.runs import load_runs
from infocut.paper.lessons.sources import read_source, replace_parameter_values

SOURCES = {path.stem: read_source(path) for path in ROOT.glob("notebooks/*.py") if path.stem != "explorer"}
AWKWARD = re.findall(r"^  (s-\w+):", (FAULTS / "scenarios.yaml").read_text(), re.MULTILINE)
QUICK = {"sizes": [100], "repetitions": 50, "bootstrapped": 2, "planned_sizes": [50, 200], "planned_repetitions": 10}
BROKEN = r"\b(nan|inf|None|undefined)\b|\de[+-]\d|np\.|\{|--- \|$"


STATED_PREVALENCES = {"stated": 0.1, "rare": 0.01, "common": 0.998, "one-in-a-million": 1e-6}
FOR_EACH = sorted({run.lesson.stem for run in load_runs(ROOT) if not run.is_leading})


BINORMAL_CHECKS = sum(
    len(claim["published"])
    for claims in YAML(typ="safe").load(ROOT / "params/claims.yaml")["binormal"].values()
    for claim in claims
)


def find_optimum(cases, noncases, prevalence, thresholds):
    """Return the most informative of ``thresholds`` and its PPV, by the 60-digit oracle."""
    best = max(thresholds, key=lambda x: compute_exact_information(cases.sf(x), noncases.sf(x), prevalence))
    true_positives, false_positives = prevalence * cases.sf(best), (1 - prevalence) * noncases.sf(best)
    return SimpleNamespace(threshold=best, ppv=true_positives / (true_positives + false_positives))


RARE_OPTIMUM = find_optimum(*PAIRS["example-5"], 0.05, np.arange(2, 2.5, 0.002))


def check_every_number(*values, typed):
    """A stricter `check_prose`: in the book's own lessons, no typed number may lack a value."""
    formatting.reads(np.concatenate([np.ravel(value) for value in values]), typed)


@pytest.fixture(scope="module")
def awkward_project(tmp_path_factory):
    root = tmp_path_factory.mktemp("awkward")
    for directory in "params", "examples":
        shutil.copytree(ROOT / directory, root / directory)
    added = (FAULTS / "scenarios.yaml").read_text().partition("\nscenarios:\n")[2]
    model = "cases: {family: normal, mean: 1.19, sd: 1}, noncases: {family: normal, mean: 0, sd: 1}"
    added += "".join(f"  {name}: {{{model}, prevalence: {value:f}}}\n" for name, value in STATED_PREVALENCES.items())
    replace_in_file(root / "params/scenarios.yaml", "\nscenarios:\n", f"\nscenarios:\n{added}")
    replace_in_file(root / "params/scenarios.yaml", "  s-lowerhb:\n", "  s-lowerhb:\n    lower_is_case: true\n")
    return root


@pytest.fixture
def run(awkward_project, monkeypatch):
    """Execute a lesson in this process with its parameters cell edited, and return all that it says."""
    outputs = []
    monkeypatch.chdir(awkward_project)
    monkeypatch.delenv("INFOCUT_NUMBERS")
    monkeypatch.setattr(formatting, "display", lambda data, **_: outputs.append(data["text/markdown"]))
    monkeypatch.setattr(display, "display", lambda *_, **__: None)
    monkeypatch.setattr(display, "rasterize_figure", lambda figure: Image.new("RGB", (2, 2)))
    monkeypatch.setattr(paper, "check_prose", check_every_number)

    def execute(stem, values, teaching, skipped_tags=frozenset()):
        names = {}
        outputs.clear()
        with warnings.catch_warnings(action="error", category=UserWarning), display.matplotlib.rc_context():
            for cell in SOURCES[stem][0].cells:
                tags = cell.metadata.get("tags", [])
                if cell.cell_type == "code" and (teaching or TEACHING not in tags) and not skipped_tags & set(tags):
                    exec(replace_parameter_values(cell.source, values) if "parameters" in tags else cell.source, names)
        assert (outputs or skipped_tags) and not [text for text in outputs if re.search(BROKEN, text)]
        return "\n".join(outputs)

    return execute


@pytest.mark.parametrize("scenario", AWKWARD)
@pytest.mark.parametrize("stem", sorted(stem for stem, (_, defaults) in SOURCES.items() if "scenario" in defaults))
def test_lesson_runs_on_awkward_models(stem, scenario, run):
    text = run(stem, {"scenario": scenario, **QUICK}, teaching=False)
    assert f"**{scenario}.**" in text and not re.search("redrawn|[Tt]he paper's threshold|3\\.23\\b.*paper", text)


@pytest.mark.parametrize(
    "stem, values, expected",
    [
        (
            "binormal-2-bayes",
            {"scenario": "example-1", "threshold": 0, "prevalence": 0.5},
            "(79%) and FPP for the non-cases (50%)",
        ),
        ("binormal-3.1-roc", {"marked": {"example-5": [0]}}, "Example 5 crosses the diagonal at threshold −1.611"),
        ("binormal-3.2-proc", {"drawn": [["example-3"]], "prevalence": 0.2}, "at threshold 2, in the point (0.2, 0.2)"),
        ("binormal-3.3-separation", {"prevalence": 0.345}, "The figures mark the greatest PSEP, at 3.227"),
        ("binormal-3.3-separation", {"scenario": "example-2", "published_threshold": 3.23}, "the threshold given"),
        ("binormal-3.4-information", {"scenario": "scenario-4"}, "greatest at threshold 13.2, where it is 0.569"),
        ("binormal-4-recommendations", {"prevalence": 0.05}, f"the risk is {RARE_OPTIMUM.ppv:.0%} after a positive"),
        (
            "information-2.1-background",
            {"prevalence": 0.07, "scenario": "example-1"},
            "200 crops from these distributions, 14",
        ),
        ("information-2.2-roc", {"drawn": ["scenario-2"]}, "0.706 for Scenario 2"),
        ("information-2.2-proc", {"scenario": "scenario-3"}, "The PROC curves of Scenario 3. The panels"),
        (
            "information-2.3-measures",
            {"scenario": "example-1", "prevalence": 0.7},
            "as ever fewer subjects test negative",
        ),
        ("information-3-results", {"scenario": "scenario-1"}, "I<sub>max</sub> = 0.154 nats"),
        ("information-3-gaps", {"smallest_scale": 14, "largest_scale": 15}, "No scale from 14 to 15"),
        ("binormal-1-introduction", {"examples": ["example-3"]}, "normal (mean 1, standard deviation 0.5)"),
        ("information-1-introduction", {"scenarios": ["example-4"]}, "normal (mean 2, standard deviation 2)"),
        ("practice-bootstrap", {"size": 40, "repetitions": 20, "threshold_probability": 0.5}, "in 20 trials of 40"),
        (
            "practice-sample-size",
            {"sizes": [20, 60], "repetitions": 20, "threshold_probability": 0.1},
            "If the prevalence is known, none of these sizes is enough",
        ),
        ("practice-summary", {"treated_counts": [4]}, "| 4 | 25% | 3 |"),
        ("information-4-discussion", {"scenario": "scenario-1", "prevalences": [0.5]}, "from 7.582 to 9.608"),
        ("beyond-1-capacity", {"steps": 41}, "never under 94."),
        ("beyond-2-optimum", {"scenario": "example-1"}, "no finite optimum at 47 of the 47"),
        ("beyond-3-shapes", {"means": [1], "spreads": [2], "prevalence": 0.2}, "at prevalence 0.2"),
        ("beyond-4-sample-size", {**QUICK, "prevalence": 0.07}, "95% intervals at prevalence 0.07"),
        (
            "beyond-5-case-study",
            {"marker": "mean_radius", "screening_prevalence": 0.1},
            "| Positive above 15.04 |",
        ),
        ("beyond-6-levels", {"scenario": "scenario-2"}, "4.987 to 9.356"),
        (
            "beyond-7-decisions",
            {"stake": 0.2},
            "No threshold does noticeably better. The most informative threshold **loses** 62",
        ),
        ("beyond-8-flatness", {"scenario": "example-5", "prevalence": 0.35}, "from 1.281 to 2.034"),
        (
            "overview",
            {"papers": ["binormal"]},
            f"Of the {BINORMAL_CHECKS} checks, {BINORMAL_CHECKS - 5} agree from what the papers state",
        ),
        ("claims", {"papers": ["binormal"]}, "| differs | 1 |"),
    ],
)
def test_lesson_follows_edited_parameters(stem, values, expected, run):
    assert expected in run(stem, values, teaching=True)


@pytest.mark.parametrize("skipped_tags", [{"remove-input"}, {"remove-input", "hide-input"}], ids=["all", "unfolded"])
@pytest.mark.parametrize("stem", sorted(SOURCES))
def test_code_on_page_runs_when_copied(stem, skipped_tags, run, capsys):
    """A cell that the site does not show must define nothing that a shown one needs."""
    run(stem, QUICK | {"size": 60}, teaching=True, skipped_tags=skipped_tags)
    assert not re.search(r"\bnan\b", capsys.readouterr().out)


@pytest.mark.parametrize("stem", ["beyond-5-case-study", "practice-summary"])
def test_commands_on_page_run(stem, cli, project, monkeypatch):
    monkeypatch.chdir(project)
    text = "\n".join(cell.source for cell in SOURCES[stem][0].cells).replace("\\\n", " ")
    report, *others = (shlex.split(line) for line in re.findall(r"(?m)^infocut (.*)", text))
    additions = [shlex.split(options) for options in re.findall(r"\| `(--.*?)` \|", text)]
    for arguments in report, *others, *(["threshold", *report[1:], *options] for options in additions):
        code, output = cli(*arguments)
        assert code == 0, output
    assert "mean_radius &gt; 1" in (project / "report.html").read_text()


def test_steadier_lesson_loses_less_in_larger_studies(run):
    """The plain threshold's loss falls as the size to the power 2/3, so 27 times the subjects leave about a ninth."""

    def measure_loss(size):
        text = run("beyond-9-steadier", {"repetitions": 60, "size": size}, teaching=True)
        return float(re.search(r"\| Equal spreads \| ([\d.]+)%", text)[1])

    assert measure_loss(60) / measure_loss(27 * 60) == pytest.approx(9, rel=0.5)


@pytest.mark.parametrize("visits", [1, 9])
def test_clusters_lesson_coverage_follows_design_effect(run, visits):
    text = run("beyond-10-clusters", {"visits": visits, "repetitions": 200}, teaching=True)
    naive, clustered = map(int, re.search(r"held (\d+)% of the time in A and (\d+)% in B", text).groups())
    expected = 2 * stats.norm.cdf(1.96 / np.sqrt(1 + (visits - 1) * 0.8)) - 1
    assert naive == pytest.approx(100 * expected, abs=8) and clustered >= 90


@pytest.mark.parametrize("stem", [*FOR_EACH, "information-2.1-background", "beyond-7-decisions", "beyond-8-flatness"])
def test_stated_prevalence_reaches_lesson(stem, run):
    """Stating the prevalence in the scenario must say the same as setting the lesson's parameter, where it has one."""
    text = run(stem, {"scenario": "stated", **QUICK}, teaching=False)
    if "prevalence" in SOURCES[stem][1]:
        by_parameter = run(stem, {"scenario": "rare", "prevalence": 0.1, **QUICK}, teaching=False)
        assert text == re.sub(r"\brare\b", "stated", by_parameter)
    else:
        assert "At this scenario's own prevalence, 0.1, " in text


def test_measures_lesson_finds_optimum_at_stated_prevalence(run):
    expected = find_optimum(stats.norm(1.19), stats.norm(), 0.1, np.arange(0.7, 1.3, 0.002)).threshold
    text = run("information-2.3-measures", {"scenario": "stated"}, teaching=False)
    assert float(re.search(r"\| Information \| ([\d.]+)", text)[1]) == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize("scenario, size", [("rare", "1,000"), ("common", "1,000"), ("one-in-a-million", "100,000")])
def test_sample_size_lesson_enlarges_studies_for_rare_class(scenario, size, run):
    text = run("beyond-4-sample-size", {"scenario": scenario, **QUICK, "planned_repetitions": 3}, teaching=False)
    assert f"\n| {size} | " in text


def test_unknown_scenario_and_incorrect_number_raise(run):
    with pytest.raises(ValueError, match="Did you mean 'example-5'"):
        run("binormal-2-bayes", {"scenario": "exampel-5"}, teaching=False)
    with pytest.raises(AssertionError, match="64%"):
        formatting.reads([0.5, 0.646], "0.50 64%")
