from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import ROOT, search_exhaustively

from infocut import (
    InputError,
    Predictor,
    auc_interval,
    best_threshold,
    delong_test,
    fit_binormal,
    misclassification_cost,
    partial_auc,
)

BREAST, CT = (pd.read_csv(ROOT / "examples" / name) for name in ("breast_cancer.csv", "ct_ratings.csv"))
MALIGNANT = BREAST.diagnosis == "malignant"
SAMPLES = {name: Predictor.from_scores(BREAST[name], MALIGNANT) for name in BREAST.columns[1:]}
SAMPLES["ct"] = Predictor.from_scores(CT.rating, CT.status == "abnormal", weights=CT.patients)
groups = st.lists(st.sampled_from([-np.inf, *range(8), np.inf]), min_size=1, max_size=10)


def create_sample(cases, noncases, **options):
    return Predictor.from_scores([*cases, *noncases], [1] * len(cases) + [0] * len(noncases), **options)


@pytest.mark.parametrize(
    "name, auc, se, partial, youden, information, value",
    [  # pROC 1.19.1 and cutpointr 1.2.0
        ("mean_radius", 0.9375165160, 0.0104572560, 0.88716975, (15.04, 161, 11), (15.04, 161, 11), 0.320918),
        ("mean_texture", 0.7758244807, 0.0197343131, 0.60535839, (19.31, 160, 101), (18.61, 173, 123), 0.110422),
        (
            "worst_concave_points",
            0.9667036626,
            0.0074186047,
            0.93455611,
            (0.1357, 184, 20),
            (0.1423, 178, 12),
            0.380588,
        ),
        ("ct", 0.8931710615, 0.0307244084, 0.81620464, (3, 44, 13), (4, 33, 2), 0.244106),
    ],
)
def test_sample_matches_proc_and_cutpointr(name, auc, se, partial, youden, information, value):
    sample, area = SAMPLES[name], auc_interval(SAMPLES[name])
    wald = stats.norm(auc, se).interval(0.95)
    assert (area.value, area.se, area.low, area.high) == pytest.approx((auc, se, *wald), abs=1e-9)
    assert partial_auc(sample) == pytest.approx(partial, abs=5e-9)  # the reference has eight decimals
    for criterion, expected in ("youden", youden), ("information", information):
        best = best_threshold(sample, criterion, prevalence="sample")
        assert sample.counts(best.threshold)[:3] == expected
    assert best.value == pytest.approx(value, abs=5e-7)


def test_paired_delong_against_proc():
    test = delong_test(BREAST.mean_radius, -BREAST.worst_concave_points, MALIGNANT, lower_is_case=(False, True))
    assert (test.z, test.p) == pytest.approx((-2.418018048, 0.015605303), abs=1e-9)


def test_paired_delong_with_weights_and_blanks_against_matrix_of_pairs():
    rng = np.random.default_rng(0)
    a, b, state, weights = rng.integers(0, 4, (4, 60)).astype(float)
    a[3], b[5], state = np.nan, np.nan, state > 1
    x, y, case = (v.repeat(np.where(np.isnan(a + b), 0, weights).astype(int)) for v in (a, b, state))
    pair_differences = (np.sign(x[case, None] - x[~case]) - np.sign(y[case, None] - y[~case])) / 2
    z = pair_differences.mean() / np.hypot(stats.sem(pair_differences.mean(0)), stats.sem(pair_differences.mean(1)))
    assert delong_test(a, b, state, weights=weights).z == pytest.approx(z)


@given(
    groups,
    groups,
    st.sampled_from(["information", "youden", "psep", "cost"]),
    st.sampled_from([0.125, 0.5]),
    st.sampled_from([0, 0.75]),
)
def test_search_matches_brute_force_in_both_directions(cases, noncases, name, p, min_sensitivity):
    expected = search_exhaustively(cases, noncases, name, p, Fraction(min_sensitivity))
    criterion = misclassification_cost(false_negative=3) if name == "cost" else name
    for sign in 1, -1:
        sample = create_sample([sign * s for s in cases], [sign * s for s in noncases], lower_is_case=sign < 0)
        assert sample.auc == pytest.approx(np.mean([(c > n) + (c == n) / 2 for c in cases for n in noncases]))
        assert partial_auc(sample, specificity=(0, 1), corrected=False) == pytest.approx(sample.auc)
        if expected is None:
            with pytest.raises(
                InputError, match="Lower .*min_sensitivity" if min_sensitivity else "better than chance"
            ):
                best_threshold(sample, criterion, prevalence=p, min_sensitivity=min_sensitivity)
        else:
            best = best_threshold(sample, criterion, prevalence=p, min_sensitivity=min_sensitivity)
            assert best.ties == tuple(sorted(sign * t for t in expected[1]))
            assert (best.threshold, best.value) == pytest.approx((sign * expected[1][0], abs(float(expected[0]))))


@pytest.mark.parametrize("name", ["information", "youden", "psep"])
@pytest.mark.parametrize("shift", [0, 1])
def test_block_pruning_matches_exhaustive_search(name, shift):
    rng = np.random.default_rng(1)
    sample = create_sample(rng.normal(shift, size=10_000), rng.normal(size=10_000))
    exhaustive = best_threshold(sample, lambda table: getattr(table, name), prevalence=0.1)
    assert best_threshold(sample, name, prevalence=0.1).ties == exhaustive.ties


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("lower", [False, True])
@pytest.mark.parametrize("perturbation", ["none", "ties", "one out of place"])
def test_presorted_rows_match_oracle(step, lower, perturbation):
    scores, is_case = np.r_[-np.inf, 1:999, np.inf], np.random.default_rng(0).random(1000) < 0.4
    if perturbation == "ties":
        scores[:3], scores[503:509], scores[-2] = -np.inf, 503, np.inf
    scores[507] -= 2.5 * (perturbation == "one out of place")
    inputs = scores[::step].copy(), is_case[::step].copy()
    sample, sign = Predictor.from_scores(*inputs, lower_is_case=lower), -1 if lower else 1
    inputs[0][:], inputs[1][:] = 0, False  # what the caller does next must not reach the sample
    cases, noncases = sign * scores[is_case], sign * scores[~is_case]
    u_statistic = stats.mannwhitneyu(cases, noncases).statistic
    assert sample.auc == pytest.approx(u_statistic / len(cases) / len(noncases), rel=1e-14)
    distinct = np.unique(sign * scores)
    expected = [sign * distinct, *((group[:, None] > distinct).sum(0) for group in (cases, noncases))]
    np.testing.assert_array_equal(np.array(sample.counts()[:3])[:, 1:], expected)
    np.testing.assert_array_equal(sample.counts(sign * distinct)[:3], expected)


def test_inputs_are_not_mutated_and_blanks_are_counted():
    scores = np.array([3.0, 1, 2, 0])
    assert Predictor.from_scores(scores, [1, 0, 0, 1]).auc == 0.5
    assert scores.tolist() == [3, 1, 2, 0]
    nullable = Predictor.from_scores(
        pd.Series([1, 2, None, 4], dtype="Int64"), pd.Series([0, 1, 1, None], dtype="boolean")
    )
    assert (nullable.auc, nullable.n_dropped) == (1, 2)
    for kind in pd.Index, pd.Categorical, pd.array:
        labelled = pd.Series(["no", "yes", "yes", None]).map({"yes": 1, "no": 0})
        assert Predictor.from_scores(kind([1, 2, None, 4]), labelled).n_dropped == 2
    assert Predictor.from_scores(np.ma.array(scores, mask=[0, 0, 0, 1]), [1, 0, 0, 1]).auc == 1


@pytest.mark.parametrize(
    "scores, states, weights, message",
    [
        ([1, 2], [1, 2], None, "0/1"),
        ([1, 2], ["a", "b"], None, "case label"),
        (["x", "y"], [0, 1], None, "numeric"),
        ([1, 2, 3], [0, 1], None, "equally long"),
        ([1, 2], [0, 1], [1, 0.5], "whole numbers"),
        ([1, 2], [0, 1], [1, 0], "no cases"),
        (np.array([1, "NaT"], "timedelta64[D]"), [0, 1], None, "durations"),
        (pd.Series(pd.Categorical([2, 1], [2, 1], ordered=True)), [0, 1], None, "rise with their order"),
        ([], [], None, "no usable rows"),
        (pd.Series([1, 2]), pd.Series([0, 1], index=[1, 0]), None, "different indexes"),
    ],
)
def test_bad_scores_are_rejected(scores, states, weights, message):
    with pytest.raises(InputError, match=message):
        Predictor.from_scores(scores, states, weights=weights)


def test_separated_sample_keeps_auc_interval():
    area = auc_interval(create_sample(range(25, 50), range(25)))
    low = area.low  # Newcombe's equation, as he states it
    variance = low * (1 - low) * (1 + 24 * ((1 - low) / (2 - low) + low / (1 + low))) / 625
    assert (area.wald, area.high) == ((1, 1), 1)
    assert 0 < 1 - low == pytest.approx(1.959964 * np.sqrt(variance))


def test_binormal_fit_of_ct_ratings():
    fit = fit_binormal(SAMPLES["ct"])
    assert (fit.a, fit.b, fit.auc) == pytest.approx((1.656782, 0.713002, 0.911331), abs=5e-7)
    assert fit.model.table([1, 2, 3, 4], 0.5).tpp == pytest.approx(np.array([48, 46, 44, 33]) / 51, abs=0.03)


@pytest.mark.parametrize("sign", [1, -1])
def test_binormal_fit_recovers_skewed_model_in_its_own_units(sign):
    rng = np.random.default_rng(2)
    cases, noncases = rng.normal(2, 2, 20_000), rng.normal(size=20_000)
    fit = fit_binormal(create_sample(sign * np.exp(cases), sign * np.exp(noncases), lower_is_case=sign < 0))
    plain, table = fit_binormal(create_sample(cases, noncases)), fit.model.table(sign * np.e, 0.5)
    assert (fit.a, fit.b) == pytest.approx((plain.a, plain.b))
    assert (fit.a, fit.b) == pytest.approx((1, 0.5), abs=0.02)
    assert (table.tpp, table.fpp) == pytest.approx(stats.norm.sf([-0.5, 1]), abs=0.01)


def test_separated_classes_have_no_binormal_fit():
    with pytest.raises(InputError, match="overlap"):
        fit_binormal(create_sample([4, 5, 6], [1, 2, 3]))
    with pytest.raises(InputError, match="overlap"):  # the likelihood rises for ever with b
        fit_binormal(create_sample([1, 2], [-2, -1, 0, 1, 2], weights=[11, 4, 1, 2, 6, 4, 2]))
