import shutil

import pytest
from support import FAULTS, ROOT, replace_in_file

from infocut import InputError, best_threshold
from infocut.paper.claims import _compare_value, verdicts
from infocut.paper.lessons.runs import load_runs
from infocut.paper.scenarios import load_scenarios


@pytest.mark.parametrize(
    "file, old, new, message",
    [
        (
            "scenarios",
            "prevalence: 0.7",
            "prevalance: 0.7",
            "example-1.prevalance: unknown key. Did you mean 'prevalence'",
        ),
        ("scenarios", "prevalence: 0.7", "prevalence: 70", "example-1.prevalence: Input should be less than 1"),
        ("scenarios", "prevalence: 0.7", "prevalence: 0.7\n    prevalence: 0.2", 'duplicate key "prevalence"'),
        ("scenarios", "family: chi2, df: 10", "family: chi22, df: 10", "scenario-2.cases: unknown family 'chi22'"),
        ("scenarios", "family: chi2, df: 10", "family: poisson, mu: 10", "unknown family 'poisson'"),
        ("scenarios", "df: 10", "dof: 10", "scenario-2.cases: unknown key 'dof'"),
        ("scenarios", "df: 10", "df: -10", "scenario-2.cases: impossible value in chi2(df=-10)"),
        ("scenarios", "df: 10", "df: no", "scenario-2.cases.df: Input should be a valid number"),
        ("scenarios", "df: 10", "df: 5 + 5", "scenario-2.cases.df: Input should be a valid number"),
        ("scenarios", "df: 10", "df: !!python/object/apply:abs [-10]", "scenario-2.cases.df"),
        ("scenarios", "df: 10", "df: 3", "scenario-2: no threshold is better than chance"),
        ("scenarios", "step: 1", "step: 1e-9", "10,000 thresholds"),
        ("scenarios", "  scenario-2:", "  ../two:", "should match pattern"),
        ("grid", "published_threshold", "published_treshold", "Did you mean 'published_threshold'"),
        ("grid", "repetitions: 1000", "repetitions: many", "repetitions: expected a value like 1000"),
        ("grid", "prevalence: 0.3", "prevalence: 30", "prevalence: a prevalence lies between"),
        ("grid", "binormal-2-bayes", "binormal-2-baye", "there is no notebooks/binormal-2-baye.py"),
        ("claims", "measure: symmetry", "measure: __class__", "measure: unknown name"),
    ],
)
def test_bad_params_name_file_and_key(project, file, old, new, message):
    shutil.copytree(ROOT / "tests/data/format-1", project / "params", dirs_exist_ok=True)
    replace_in_file(project / "params" / f"{file}.yaml", old, new)
    with pytest.raises(InputError) as error:
        load_runs(project)
    assert f"{file}.yaml" in str(error.value) and message in str(error.value)


def test_params_of_format_1_still_open(project):
    shutil.copytree(ROOT / "tests/data/format-1", project / "params", dirs_exist_ok=True)
    assert len(load_runs(project)) == 45
    assert load_scenarios(project)["scenario-4"].grid.tolist() == list(range(1, 31))


def test_every_claim_agrees_but_known_differences(monkeypatch):
    monkeypatch.chdir(ROOT)
    rows = [row for paper in ("binormal", "information") for row in verdicts(paper)]
    assert len(rows) == 119 and [(row.claim, row.model) for row in rows if row.verdict == "differs"] == [
        ("Threshold s_opt of least r", "Example 5"),
        ("On the diagonal, TPP = 1 − FPP", "Scenario 1"),
        ("On the diagonal, TPP = 1 − FPP", "Scenario 4"),
        ("Maxima of information over the thresholds 1 to 30", "Scenario 4"),
    ]


def test_number_is_judged_to_its_printed_precision():
    assert [_compare_value("0.568", value)[1] for value in (0.56749, 0.56751, 0.56849, 0.56851)] == [
        False,
        True,
        True,
        False,
    ]
    assert [_compare_value(printed, 0.104)[1] for printed in ("0.10", "0.100")] == [True, False]


@pytest.fixture
def awkward(project):
    shutil.copy(FAULTS / "scenarios.yaml", project / "params")
    return project


def test_reversed_scenario_requires_direction(awkward):
    with pytest.raises(InputError, match=r"s-lowerhb.*0\.229.*lower_is_case: true"):
        load_scenarios(awkward)
    replace_in_file(awkward / "params/scenarios.yaml", "  s-lowerhb:\n", "  s-lowerhb:\n    lower_is_case: true\n")
    scenarios = load_scenarios(awkward)
    optima = [best_threshold(scenarios["s-lowerhb"].model, prevalence=p / 10) for p in range(1, 10)]
    best = max(optima, key=lambda optimum: optimum.value)
    assert (best.value, best.threshold) == (pytest.approx(0.176, abs=5e-4), pytest.approx(11, abs=0.3))
    assert best_threshold(scenarios["s-logn"].model, prevalence=0.4).value == pytest.approx(0.429, abs=5e-4)
    for name, scenario in scenarios.items():
        for p in 0.1, 0.5, 0.9:
            continuous, on_grid = (
                best_threshold(scenario.model, prevalence=p, thresholds=t) for t in (None, scenario.grid)
            )
            assert on_grid.value >= 0.98 * continuous.value, name
