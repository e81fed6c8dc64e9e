"""Twenty small inputs with exact answers, one for each kind of fault that users have met in other ROC tools."""

import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import ROOT

from infocut import InputError, Predictor, Table, auc_interval, best_threshold, bootstrap

CASES = json.loads((ROOT / "tests/data/edge-cases.json").read_bytes())
NAMES = {
    "J": "youden",
    "mi_nats": "information",
    "lr_pos": "lr_positive",
    "lr_neg": "lr_negative",
    "capacity_nats": "capacity",
}
CELLS = ("tp", "fp", "fn", "tn")


def load_case(name):
    return CASES[name]["input"], CASES[name]["expected"]


def approximate_fraction(value):
    number = np.nan if value is None else float(value) if "inf" in str(value) else float(Fraction(value))
    return pytest.approx(number, rel=1e-12, abs=1e-15, nan_ok=True)


def check_table(table, expected):
    for key in expected.keys() - {"threshold", *CELLS}:
        assert getattr(table, NAMES.get(key, key)) == approximate_fraction(expected[key]), key


def check_sample(sample, expected):
    assert sample.auc == approximate_fraction(expected["auc"])
    assert np.transpose(sample.counts()[1:]).tolist() == [[row[cell] for cell in CELLS] for row in expected["rows"]]
    assert sample.thresholds.tolist() == [float(row["threshold"]) for row in expected["rows"][1:]]
    for cut, row in enumerate(expected["rows"]):
        check_table(sample.get_table_at(cut, sample.prevalence), row)
    for key, best in expected["best"].items():
        if best is None:
            with pytest.raises(InputError, match="better than chance"):
                best_threshold(sample, NAMES.get(key, key), prevalence="sample")
        else:
            optimum = best_threshold(sample, NAMES.get(key, key), prevalence="sample")
            assert (optimum.value, list(optimum.ties)) == (approximate_fraction(best["value"]), best["thresholds"])


def check_marker(marker, expected):
    assert marker["auc"]["value"] == approximate_fraction(expected["auc"])
    for key, best in expected.get("best", {}).items():
        optimum = marker["best"][NAMES.get(key, key)]
        assert optimum["value"] == approximate_fraction(best["value"])
        assert [str(tie).removesuffix(".0") for tie in optimum["ties"]] == list(map(str, best["thresholds"]))


def create_frame(inputs, outcome=None):
    columns = {"score": inputs["score"], "status": outcome or inputs["outcome"], "n": inputs.get("weight", 1)}
    return pd.DataFrame(columns, dtype=object)


@pytest.mark.parametrize(
    "name",
    [
        "ties",
        "constant_score",
        "adjacent_floats",
        "infinite_scores",
        "missing_values",
        "direction_guess",
        "several_optima",
        "strict_or_inclusive",
        "predictive_value_at_ends",
        "float32_counts",
        "weights",
    ],
)
def test_python_and_cli_match_exact_values(name, threshold):
    inputs, expected = load_case(name)
    scores, states, weights = (
        inputs.get(k) and np.array(inputs[k], inputs.get("dtype", float)) for k in ("score", "outcome", "weight")
    )
    for order in slice(None), slice(None, None, -1):
        sample = Predictor.from_scores(
            scores[order], states[order], weights=None if weights is None else weights[order], lower_is_case=False
        )
        check_sample(sample, expected)
    marker = threshold(create_frame(inputs).to_csv(), "--count", "n")
    if name == "constant_score":
        assert "same score" in marker
    else:
        check_marker(marker, expected)
        assert marker["n_dropped"] == sample.n_dropped == expected.get("n_dropped", 0)


def test_one_class_or_one_case():
    inputs, expected = load_case("one_class_or_one_case")
    with pytest.raises(InputError, match="one class"):
        Predictor.from_scores(*inputs["a"].values())
    sample = Predictor.from_scores(*inputs["b"].values())
    check_sample(sample, expected["b"])
    assert np.isnan(auc_interval(sample).se)


def test_label_coding(threshold):
    inputs, expected = load_case("label_coding")
    for coding in inputs["codings"]:
        check_marker(
            threshold(create_frame(inputs, coding["outcome"]).to_csv(), "--case", coding["positive"]), expected
        )


def test_score_equal_to_fixed_threshold_is_negative(threshold):
    inputs, expected = load_case("strict_or_inclusive")
    fixed = threshold(create_frame(inputs).to_csv(), "--threshold", inputs["threshold"])["fixed"]
    assert [fixed[cell] for cell in CELLS] == [expected["gt"][cell] for cell in CELLS]


@pytest.mark.parametrize("factor, dtype", [(1, np.int32), (100_000, np.int64)])
def test_integer_overflow(factor, dtype):
    inputs, expected = load_case("integer_overflow")
    check_table(Table.from_counts(**{cell: dtype(factor * inputs[cell]) for cell in CELLS}), expected)


def test_prevalence_override_and_zero_cell():
    inputs, expected = load_case("prevalence_override")
    check_table(Table.from_counts(**inputs), expected["override"])
    check_table(Table.from_counts(**inputs | {"prevalence": None}), expected["sample"])
    inputs, expected = load_case("zero_cell")
    check_table(Table.from_counts(**inputs), expected)
    assert np.isnan(Table.from_counts(**inputs | {"tp": 0}).lr_positive)


def test_ordinal_scores_and_laboratory_limits(threshold):
    inputs, expected = load_case("ordinal_scores")
    check_marker(threshold(create_frame(inputs).to_csv(), "--order", ",".join(inputs["order"])), expected)
    inputs, expected = load_case("censored_lab_values")
    check_marker(threshold(create_frame(inputs).to_csv()), expected)


def test_exact_bootstrap():
    inputs, expected = load_case("exact_bootstrap")
    sample = Predictor.from_scores(inputs["cases"] + inputs["noncases"], [1, 1, 1, 0, 0, 0])
    values = bootstrap(sample, "youden", prevalence=0.5, n_resamples=100_000, rng=0).values
    expected_counts = [float(Fraction(chance)) * len(values) for chance in expected["distribution"].values()]
    assert stats.chisquare(np.bincount((3 * values).round().astype(int)), expected_counts).pvalue > 1e-3


@pytest.mark.parametrize("part, suffix", [("a", "xlsx"), ("b", "xlsx"), ("b", "csv")])
def test_spreadsheet_labels(part, suffix, threshold, tmp_path):
    inputs, expected = (side[part] for side in load_case("spreadsheet_labels"))
    path = tmp_path / f"labels.{suffix}"
    (create_frame(inputs).to_csv if suffix == "csv" else create_frame(inputs).to_excel)(path)
    marker = threshold(path, *(["--case", inputs["positive"]] if "positive" in inputs else []))
    check_marker(marker, expected)
    assert marker["n_dropped"] == expected["n_dropped"]
