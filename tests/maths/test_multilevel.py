"""More than two levels, near-optimal ranges, net benefit, rule-in thresholds and the scorer."""

from fractions import Fraction
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from sklearn.metrics import confusion_matrix, make_scorer, mutual_info_score
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier
from support import PAIRS

from infocut import InputError, Predictor, Table, best_cuts, best_threshold, bootstrap, information_score
from infocut import misclassification_cost as cost

MODELS = {name: Predictor.from_distributions(*pair) for name, pair in PAIRS.items()}


@pytest.mark.parametrize(
    "name, p, information, cuts, ratios, near",
    [  # from SciPy alone, by dynamic programming and quadrature
        ("scenario-1", 0.5, (0.155955, 0.185503, 0.196121), (7.150, 10.251), (0.081, 0.750, 3.473), (7.582, 9.608)),
        ("scenario-2", 0.5, (0.045826, 0.057529, 0.062281), (4.987, 9.356), (0.319, 0.908, 2.186), (5.713, 8.422)),
        ("scenario-3", 0.5, (0.159585, 0.192809, 0.205281), (4.065, 7.238), (0.209, 1.126, 8.423), (4.495, 6.513)),
        ("scenario-4", 0.5, (0.568819, 0.595041, 0.602760), (11.637, 15.066), (0.005, 1.037, 47.745), (11.302, 14.903)),
        ("example-5", 0.35, (0.088081, 0.103533, 0.108666), (1.131, 2.244), (0.573, 2.087, 20.723), (1.281, 2.034)),
    ],
)
def test_best_cuts_matches_reference_table(name, p, information, cuts, ratios, near):
    optima = [best_cuts(MODELS[name], n, prevalence=p) for n in (2, 3, 4)]
    assert [levels.information for levels in optima] == pytest.approx(information, abs=1e-6)
    assert optima[1].thresholds + optima[1].likelihood_ratios == pytest.approx(cuts + ratios, abs=5e-4)
    assert best_threshold(MODELS[name], prevalence=p).near(0.95) == [pytest.approx(near, abs=5e-4)]


def compute_max_information(counts, n_levels, p):
    """The most information among all ways to cut the rows of (cases, non-cases) into levels with rising risks."""
    values = []
    for cuts in combinations(range(1, len(counts)), n_levels - 1):
        levels = np.add.reduceat(counts, [0, *cuts])
        if all(Fraction(a[0], a.sum()) < Fraction(b[0], b.sum()) for a, b in pairwise(levels)):
            joint = levels / levels.sum(0) * [p, 1 - p]
            values.append(stats.entropy(joint.sum(1)) + stats.entropy([p, 1 - p]) - stats.entropy(joint.ravel()))
    return max(values, default=None)


tallies = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)).filter(any), min_size=2, max_size=11)


@given(
    tallies.filter(lambda rows: np.sum(rows, 0).all()),
    st.integers(2, 6),
    st.sampled_from([0.05, 0.5]),
    st.booleans(),
    st.booleans(),
)
def test_levels_match_brute_force_with_ties_and_weights(rows, n_levels, p, lower, rising):
    counts = np.array(sorted(rows, key=lambda row: row[0] / sum(row)) if rising else rows)
    scores = np.arange(len(counts)).repeat(2) * (-1 if lower else 1)
    sample = Predictor.from_scores(scores, [1, 0] * len(counts), weights=counts.ravel(), lower_is_case=lower)
    try:
        levels = best_cuts(sample, n_levels, prevalence=p)
    except InputError as error:  # then more levels could only tell less than the fewer that the hull has
        supported = int(str(error).split()[4])
        assert (compute_max_information(counts, n_levels, p) or 0) <= (
            compute_max_information(counts, supported, p) or 0
        ) + 1e-12
    else:
        assert levels.information == pytest.approx(compute_max_information(counts, n_levels, p), abs=1e-12)
        level = (sample.sign * scores[:, None] > sample.sign * np.array(levels.thresholds)).sum(1)[::2]
        assert levels.shares == pytest.approx(np.bincount(level, counts / counts.sum(0) @ [p, 1 - p]))


def test_best_cuts_dominates_decision_tree_and_rejects_excess_levels():
    rng = np.random.default_rng(0)
    is_case = rng.random(5000) < 0.3
    scores = rng.normal(is_case)
    leaves = (
        DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=3)
        .fit(scores[:, None], is_case)
        .apply(scores[:, None])
    )
    levels = best_cuts(Predictor.from_scores(scores, is_case), 3, prevalence="sample")
    assert levels.information == pytest.approx(
        mutual_info_score(is_case, np.digitize(scores, levels.thresholds, right=True))
    )
    assert levels.information >= mutual_info_score(is_case, leaves)
    uniform = Predictor.from_distributions(stats.uniform(0.5), stats.uniform())
    assert best_cuts(uniform, 3, prevalence=0.5).likelihood_ratios == (0, pytest.approx(1), np.inf)
    with pytest.raises(InputError, match="only 3 levels"):
        best_cuts(uniform, 4, prevalence=0.5)


@pytest.mark.parametrize("sign", [1, -1])
def test_second_peak_gives_second_range(sign):
    sample = Predictor.from_scores(sign * np.arange(4), [0, 1, 0, 1], weights=[50, 49, 50, 51], lower_is_case=sign < 0)
    assert best_threshold(sample, "youden", prevalence=0.5).near(0.95) == sorted([(0, 0), (2 * sign, 2 * sign)])
    assert best_threshold(sample, "youden", prevalence=0.5).near(0.99) == [(2 * sign, 2 * sign)]
    assert best_threshold(sample, cost(false_negative=1), prevalence=0.5).near(0.99) == [(2 * sign, 2 * sign)]


def test_near_ranges_for_large_sample_grid_and_limit():
    rng = np.random.default_rng(1)
    is_case = rng.random(20_000) < 0.3
    sample = Predictor.from_scores(rng.normal(is_case), is_case)
    best, x = best_threshold(sample, prevalence=0.2), sample.thresholds
    inside = np.any([(low <= x) & (x <= high) for low, high in best.near(0.9)], axis=0)
    np.testing.assert_array_equal(inside, sample.table(x, 0.2).information >= 0.9 * best.value)
    assert best_threshold(MODELS["scenario-4"], prevalence=0.5, thresholds=range(1, 31)).near() == [(12, 14)]
    assert best_threshold(MODELS["example-1"], "psep", prevalence=0.3).near()[-1][1] == np.inf


def test_rule_in_and_rule_out_thresholds():
    model = MODELS["example-1"]
    rule_in = best_threshold(model, "sensitivity", prevalence=0.1, min_specificity=0.9)
    rule_out = best_threshold(model, "specificity", prevalence=0.1, min_sensitivity=0.9)
    assert [rule_in.threshold, rule_out.threshold] == pytest.approx([stats.norm.ppf(0.9), stats.norm.ppf(0.1, 0.8)])
    sample = Predictor.from_scores([1, 2, 3, 4], [0, 0, 0, 1], weights=[900, 50, 50, 100])
    boot = bootstrap(sample, "sensitivity", prevalence=0.1, min_specificity=0.8, rng=0)
    assert (boot.best.ties, boot.best.threshold, set(boot.thresholds)) == ((1, 2, 3), 3, {3})  # no needless alarms


def test_net_benefit_agrees_with_dcurves():
    """dcurves 1.1.7's dca() on 200 rows with these counts, at their own prevalence and at 0.1."""
    table, risks = Table.from_counts(tp=40, fp=10, fn=20, tn=130), [0.05, 0.2, 0.5, 0.9]
    assert table.net_benefit(risks) == pytest.approx([0.197368421, 0.1875, 0.15, -0.25], abs=1e-8)
    assert table.at(0.1).net_benefit(risks) == pytest.approx(
        [0.063283208, 0.050595238, 0.002380952, -0.511904762], abs=1e-8
    )


def test_information_is_net_benefit_integrated_over_threshold_probability():
    table = MODELS["scenario-1"].table(best_threshold(MODELS["scenario-1"], prevalence=0.1).threshold, 0.1)

    def compute_gain(t):
        return max(table.net_benefit(t) - max(0.1 - 0.9 * t / (1 - t), 0), 0) / t

    assert integrate.quad(compute_gain, table.one_minus_npv, table.ppv, points=[0.1])[0] == pytest.approx(
        table.information
    )
    assert table.net_benefit(0.5) == pytest.approx(-0.17664, abs=5e-6)


def test_information_score_is_zero_for_inverted_rule():
    truth, predicted = np.repeat([[1, 1, 0, 0], [1, 0, 1, 0]], [40, 20, 10, 130], axis=1)
    assert information_score(truth, predicted, prevalence=0.3) == pytest.approx(mutual_info_score(truth, predicted))
    assert (
        information_score(truth, 1 - predicted, prevalence=0.3)
        == information_score(truth, 0 * truth, prevalence=0.3)
        == 0
    )
    words = np.array(["well", "ill"])
    assert information_score(words[truth], words[truth], prevalence=0.5, pos_label="ill") == pytest.approx(np.log(2))


def test_level_with_no_non_cases_has_infinite_likelihood_ratio():
    assert best_cuts(Predictor.from_scores([1, 2, 3, 4], [0, 0, 1, 1]), 2, prevalence=0.3).likelihood_ratios == (
        0,
        np.inf,
    )


def test_constraint_that_sample_cannot_confirm_leaves_interval_open():
    scores = np.r_[np.arange(30), np.arange(25, 55)]
    sample = Predictor.from_scores(scores, np.arange(60) >= 30)
    assert bootstrap(sample, "sensitivity", prevalence=0.3, min_specificity=0.99, rng=0).interval[1] == 54


def test_information_score_follows_scikit_learn_conventions():
    rng = np.random.default_rng(0)
    truth, predicted, weights = rng.integers(2, size=200), rng.integers(2, size=200), rng.random(200)
    predicted[:100] = truth[:100]
    joint = confusion_matrix(truth, predicted, sample_weight=weights) / weights.sum()
    expected = (joint * np.log(joint / np.outer(joint.sum(1), joint.sum(0)))).sum()
    for labels in truth, pd.DataFrame({"y": truth}):
        assert information_score(labels, predicted, prevalence="sample", sample_weight=weights) == pytest.approx(
            expected
        )
    with pytest.raises(InputError, match="Give pos_label"):
        information_score(truth + 1, predicted + 1, prevalence=0.1)
    scorer = make_scorer(information_score, prevalence=0.1)
    search = GridSearchCV(DecisionTreeClassifier(), {"min_samples_leaf": [150, 1]}, scoring=scorer)
    assert search.fit(predicted[:, None], truth, sample_weight=weights).best_params_ == {"min_samples_leaf": 1}


def test_level_bounds_follow_risk_where_lower_is_case():
    sample = Predictor.from_scores([1, 2, 2, 3], [1, 1, 0, 0], lower_is_case=True)
    levels = best_cuts(sample, 3, prevalence=0.5).to_frame()
    assert levels[["lower", "upper", "risk"]].to_numpy().tolist() == [[3, np.inf, 0], [2, 3, 0.5], [-np.inf, 2, 1]]
