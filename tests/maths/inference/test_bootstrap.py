from collections import Counter

import numpy as np
import pytest
from scipy import stats
from scipy.special import entr
from support import PAIRS

from infocut import (
    InputError,
    Predictor,
    auc_interval,
    best_threshold,
    bootstrap,
    count_estimates,
    misclassification_cost,
)
from infocut.maths.criteria import CRITERIA as CRITERIA_BY_NAME
from infocut.maths.inference.bagging import find_bagged_index
from infocut.simulation import Setting, simulate


def compute_entropy(p):
    return entr(p) + entr(1 - p)


FORMULAS = {
    "youden": lambda t, f: t - f,
    "information": lambda t, f: (
        compute_entropy(t / 4 + 3 * f / 4) - compute_entropy(t) / 4 - 3 * compute_entropy(f) / 4
    ),
    "psep": lambda t, f: t / (t + 3 * f) - (1 - t) / (4 - t - 3 * f),
    "cost": lambda t, f: -3 * (1 - t) / 4 - 3 * f / 4,
    "wavy": lambda t, f: np.sin(9 * t) - f,
}
CRITERIA = {"cost": misclassification_cost(false_negative=3), "wavy": lambda t: np.sin(9 * t.tpp) - t.fpp}


def run_plain_bootstrap(cases, noncases, formula, n, rng):
    """Draw every subject and try every threshold: each resample's threshold, value, and value in the sample.

    The last result is how much each resample's TPP and FPP exceed the sample's at that threshold.
    """
    thresholds = np.unique(np.r_[cases, noncases])
    t, f = ((rng.choice(g, (n, len(g)))[:, :, None] > thresholds).mean(1) for g in (cases, noncases))
    with np.errstate(invalid="ignore"):
        values = np.where(t > f, formula(t, f), -np.inf)
        sample_rates = np.array([(g[:, None] > thresholds).mean(0) for g in (cases, noncases)])
        tested = formula(*sample_rates)
    best = (values >= values.max(1, keepdims=True) - 1e-12).argmax(1)
    rate_excess = np.array([t, f])[:, np.arange(n), best] - sample_rates[:, best]
    return thresholds[best], values.max(1), tested[best], rate_excess


def draw_sample(n, decimals=8, shift=1.5):
    rng = np.random.default_rng(n)
    cases, noncases = rng.normal(shift, size=n).round(decimals), rng.normal(size=n).round(decimals)
    return cases, noncases, Predictor.from_scores(np.r_[cases, noncases], np.arange(2 * n) < n)


@pytest.mark.parametrize("name", FORMULAS)
@pytest.mark.parametrize("n, decimals", [(20, 8), (60, 0), (80, 1)])
def test_lazy_bootstrap_matches_plain_bootstrap_distribution(name, n, decimals):
    cases, noncases, sample = draw_sample(n, decimals)
    rng = np.random.default_rng(0)
    thresholds, values, tested, rate_excess = run_plain_bootstrap(cases, noncases, FORMULAS[name], 8000, rng)
    boot = bootstrap(sample, CRITERIA.get(name, name), prevalence=0.25, n_resamples=8000, rng=1)
    sign = -1 if name == "cost" else 1
    actual_counts, expected_counts = Counter(boot.thresholds), Counter(thresholds)
    common = [t for t in actual_counts if actual_counts[t] + expected_counts[t] > 20]
    assert (
        stats.chi2_contingency([[actual_counts[t] for t in common], [expected_counts[t] for t in common]]).pvalue > 1e-3
    )
    assert stats.ks_2samp((sign * boot.values).round(9), values.round(9)).pvalue > 1e-3
    if name == "psep":  # it is corrected through the two rates, and rises with TPP and falls with FPP
        apparent = np.array([np.mean(scores > boot.best.threshold) for scores in (cases, noncases)])
        corrected, margin = apparent - rate_excess.mean(1), 6 * stats.sem(rate_excess, axis=1) * [1, -1]
        low, high = (FORMULAS["psep"](*(corrected + shift)) for shift in (-margin, margin))
        assert low < boot.corrected < high
        return
    optimism = (values - tested)[np.isfinite(values - tested)]
    assert sign * (boot.best.value - boot.corrected) == pytest.approx(optimism.mean(), abs=6 * stats.sem(optimism))


def test_seeded_bootstrap_treats_weights_as_repeated_rows():
    scores, states, weights = np.arange(8), np.arange(8) % 2, [9, 1, 7, 3, 4, 6, 1, 8]
    weighted = Predictor.from_scores(scores, states, weights=weights)
    repeated = Predictor.from_scores(-scores.repeat(weights), states.repeat(weights), lower_is_case=True)
    first, mirror, other = (
        bootstrap(s, prevalence=0.2, rng=seed) for s, seed in [(weighted, 0), (repeated, 0), (weighted, 1)]
    )
    np.testing.assert_array_equal(first.thresholds, -mirror.thresholds)
    assert first.estimates == mirror.estimates != other.estimates
    assert first.interval == (-mirror.interval[1], -mirror.interval[0])


@pytest.mark.parametrize("decimals", [8, -2])
@pytest.mark.parametrize("name", ["information", "youden", "psep"])
def test_separated_classes_give_no_interval_of_zero_width(name, decimals):
    boot = bootstrap(draw_sample(25, decimals, shift=100)[2], name, prevalence=0.1, rng=0)
    assert boot.interval[0] < boot.interval[1]
    assert all(e.low < e.high and e.low <= e.value <= e.high for e in boot.estimates.values())


def test_estimated_prevalence_widens_intervals():
    fixed, estimated = (
        bootstrap(draw_sample(300, shift=0.3, decimals=0)[2], prevalence=p, rng=0).estimates["ppv"]
        for p in (0.5, "sample")
    )
    assert estimated.high - estimated.low > 1.15 * (fixed.high - fixed.low)


def test_too_many_resamples_are_rejected():
    with pytest.raises(InputError, match="100,000"):
        bootstrap(draw_sample(5)[2], prevalence=0.5, n_resamples=10**9)


def test_intervals_cover_and_correction_removes_most_of_optimism():
    _, intervals = simulate(*PAIRS["example-1"], sizes=[100], prevalences=[0.3], repetitions=400, bootstrapped=400)
    assert intervals.truth.between(intervals.low, intervals.high).groupby(intervals.measure).mean().min() >= 0.9
    mean = intervals[intervals.measure == "information"].mean(numeric_only=True)
    assert abs(mean.corrected - mean.truth) < 0.5 * (mean.apparent - mean.truth)


def test_batched_simulation_search_matches_best_threshold():
    is_case = np.arange(30) < 15
    scores = np.random.default_rng(0).normal(is_case, size=(40, 30))
    optima = Setting(Predictor.from_distributions(*PAIRS["example-1"]), 30, 0.5).find_optima(scores)
    for name, part in optima.groupby("criterion"):
        samples = (Predictor.from_scores(row, is_case) for row in scores)
        assert part.threshold.tolist() == [best_threshold(sample, name, prevalence=0.5).threshold for sample in samples]


def test_simulation_is_independent_of_worker_count():
    design = {"sizes": [20, 40], "prevalences": [0.5], "repetitions": 1200, "bootstrapped": 3}
    one, two = (simulate(*PAIRS["scenario-2"], **design, n_jobs=n) for n in (1, 2))
    assert one[0].equals(two[0]) and one[1].equals(two[1])


def test_confidence_level_sets_every_interval():
    sample = draw_sample(400)[2]
    boots = [bootstrap(sample, prevalence=0.3, rng=0, confidence_level=level) for level in (0.5, 0.99)]
    narrow, wide = (
        np.array([np.ptp(boot.interval), *(e.high - e.low for e in boot.estimates.values())]) for boot in boots
    )
    assert (1.4 * narrow < wide).all()
    area = auc_interval(sample, confidence_level=0.5)
    assert (area.low, area.high) == pytest.approx(stats.norm(area.value, area.se).interval(0.5))
    rate = count_estimates(tp=500, fp=9, fn=500, tn=9, prevalence=0.3, confidence_level=0.5)["tpp"]
    assert (rate.low, rate.high) == pytest.approx(stats.norm(0.5, 0.5 / np.sqrt(1000)).interval(0.5), abs=5e-4)


def test_bagged_threshold_is_rank_invariant_and_satisfies_constraints():
    cases, noncases, sample = draw_sample(100)
    stretched = Predictor.from_scores(-np.exp(np.r_[cases, noncases]), np.arange(200) < 100, lower_is_case=True)
    plain, other = (bootstrap(predictor, prevalence=0.3, rng=0) for predictor in (sample, stretched))
    assert other.steadied == -np.exp(plain.steadied) and plain.steadied != plain.best.threshold
    for seed in range(20):
        steadied = bootstrap(
            draw_sample(50 + seed)[2], prevalence=0.3, rng=0, n_resamples=200, min_sensitivity=0.9
        ).steadied
        assert np.mean(draw_sample(50 + seed)[0] > steadied) >= 0.9


@pytest.mark.parametrize(
    "pair, min_ratio, max_ratio",
    [((stats.logistic(2), stats.logistic()), 0, 0.6), ((stats.expon(0.5), stats.expon()), 0.8, 1.6)],
)
def test_bagging_loss_ratio_is_within_bounds(pair, min_ratio, max_ratio):
    model, rng, thresholds = Predictor.from_distributions(*pair), np.random.default_rng(0), []
    for _ in range(200):
        scores = np.r_[pair[0].rvs(60, random_state=rng), pair[1].rvs(140, random_state=rng)]
        boot = bootstrap(Predictor.from_scores(scores, np.arange(200) < 60), prevalence=0.3, n_resamples=200, rng=rng)
        thresholds.append([boot.best.threshold, boot.steadied])
    plain, steadied = (best_threshold(model, prevalence=0.3).value - model.table(thresholds, 0.3).information).mean(0)
    assert min_ratio < steadied / plain < max_ratio


@pytest.mark.parametrize(
    "run_lengths, best_cut, resampled_cuts, expected_cut",
    [
        pytest.param([1, 30, 20, 20, 29], 31, [33, 37], 35, id="mean rank when no guard applies"),
        pytest.param([1, 30, 20, 20, 29], 31, [31, 71], 31, id="optima beyond a valley are ignored"),
        pytest.param([1, 30, 20, 20, 29], 31, [39], 38, id="move is limited to 3 units"),
        pytest.param([0, 30, 20, 20, 30], 30, [34], 31, id="move from a sharp edge is limited to 0.6 units"),
    ],
)
def test_bagged_threshold_applies_documented_guards(run_lengths, best_cut, resampled_cuts, expected_cut):
    """Runs of cases and non-cases alternate. Each rank past the optimum costs 1/50 of J, which is 0.4 units of 0.05."""
    is_case = np.repeat([True, False, True, False, True], run_lengths)
    sample = Predictor.from_scores(np.arange(100), is_case)
    resampled, optimism = np.repeat(resampled_cuts, 500), np.array([0.05])
    assert find_bagged_index(sample, CRITERIA_BY_NAME["youden"], 0.5, best_cut, resampled, optimism) == expected_cut


def test_callable_criterion_resamples_tallied_counts():
    sample = Predictor.from_scores([1, 2, 1, 2], [0, 0, 1, 1], weights=[900, 100, 200, 800])
    values = bootstrap(sample, lambda table: table.youden, prevalence=0.5, n_resamples=4000, rng=0).values
    assert values.mean() == pytest.approx(0.7, abs=1e-3) and values.var() == pytest.approx(0.25 / 1000, rel=0.1)


@pytest.mark.parametrize("criterion", ["information", "youden", "psep"])
def test_correction_stops_at_chance(criterion):
    corrected = []
    for seed in range(20):
        scores = np.random.default_rng(seed).normal(size=40)
        sample = Predictor.from_scores(scores, np.arange(40) < 20, lower_is_case=False)
        corrected.append(bootstrap(sample, criterion, prevalence=0.2, n_resamples=200, rng=0).estimates["ppv"].value)
    assert min(corrected) == pytest.approx(0.2)
