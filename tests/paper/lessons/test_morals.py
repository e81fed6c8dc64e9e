"""Try to break each general statement that a lesson prints, over models, prevalences and costs.

The oracle is brute force on SciPy's distributions, and shares no code with the package.
"""

import numpy as np
import pytest
from scipy import special, stats
from support import PAIRS

from infocut import Predictor, best_threshold, select_strategy

MODELS = PAIRS | {
    "logistic": (stats.logistic(1), stats.logistic()),
    "exponential": (stats.expon(scale=3), stats.expon()),
    "heavy tails": (stats.t(3, 2), stats.t(3)),
}
PROBABILITIES = np.linspace(0.02, 0.98, 25)
for_each_model = pytest.mark.parametrize("name", MODELS)
for_each_prevalence = pytest.mark.parametrize("p", [0.01, 0.35, 0.9])


def list_thresholds(name, count=2000):
    shares = special.expit(np.linspace(-12, 12, count))
    return np.sort(np.concatenate([distribution.ppf(shares) for distribution in MODELS[name]]))


def compute_rates(name, thresholds):
    return [distribution.sf(thresholds) for distribution in MODELS[name]]


def compute_gain(tpp, fpp, p, t):
    odds = t / (1 - t)
    return p * tpp - (1 - p) * fpp * odds - np.maximum(p - (1 - p) * odds, 0)


def compute_information(tpp, fpp, p):
    def compute_entropy(share):
        return special.entr(share) + special.entr(1 - share)

    return compute_entropy(p * tpp + (1 - p) * fpp) - p * compute_entropy(tpp) - (1 - p) * compute_entropy(fpp)


def compute_posterior(name, score, p):
    cases, noncases = MODELS[name]
    return special.expit(special.logit(p) + cases.logpdf(score) - noncases.logpdf(score))


@for_each_prevalence
@for_each_model
def test_rule_is_worth_having_between_its_risks_and_psep_is_that_width(name, p):
    thresholds, t = list_thresholds(name, 20)[5:-5], np.linspace(0.0001, 0.9999, 9999)[:, None]
    table, gains = (
        Predictor.from_distributions(*MODELS[name]).table(thresholds, p),
        compute_gain(*compute_rates(name, thresholds), p, t),
    )
    is_clear, is_between = abs(gains) > 1e-14, (table.one_minus_npv < t) & (t < table.ppv)
    assert np.array_equal((gains > 0)[is_clear], is_between[is_clear])
    assert is_between.mean(axis=0) == pytest.approx(np.maximum(table.psep, 0), abs=3e-4)


@for_each_prevalence
@for_each_model
def test_information_sums_gains_with_weight_one_over_t(name, p):
    best = best_threshold(Predictor.from_distributions(*MODELS[name]), prevalence=p)
    t = special.expit(np.linspace(-25, 25, 200_001))
    gains = np.maximum(compute_gain(*compute_rates(name, best.threshold), p, t), 0)
    assert np.isfinite(best.threshold)  # as the lesson on information says
    assert np.trapezoid(gains / t, t) == pytest.approx(best.value, rel=1e-4)


@for_each_prevalence
@for_each_model
def test_best_threshold_is_where_own_risk_equals_threshold_probability(name, p):
    model, rates = Predictor.from_distributions(*MODELS[name]), compute_rates(name, list_thresholds(name))
    for t in PROBABILITIES[::3]:
        decision, greatest_gain = select_strategy(model, t, prevalence=p), compute_gain(*rates, p, t).max()
        assert decision.incremental_net_benefit.value >= greatest_gain - 1e-12
        if greatest_gain > 1e-9:
            assert compute_posterior(name, decision.threshold, p) == pytest.approx(t, abs=1e-4)


@for_each_prevalence
@for_each_model
def test_border_of_information_optimum_fits_both_groups_equally(name, p):
    best = best_threshold(Predictor.from_distributions(*MODELS[name]), prevalence=p)
    high, low = best.table.ppv, best.table.one_minus_npv
    odds = np.log((1 - low) / (1 - high)) / np.log(high / low)
    assert compute_posterior(name, best.threshold, p) == pytest.approx(odds / (1 + odds), abs=1e-4)


@for_each_model
def test_prevalence_raises_both_risks_and_keeps_side_of_diagonal(name):
    thresholds = list_thresholds(name, 20)[5:-5]
    table = Predictor.from_distributions(*MODELS[name]).table(thresholds, PROBABILITIES[:, None])
    tpp, fpp = compute_rates(name, thresholds)
    assert (np.diff([table.ppv, table.one_minus_npv], axis=1) >= 0).all()
    assert ((table.psep > 0) == (tpp > fpp))[:, abs(tpp - fpp) > 1e-9].all()


@for_each_model
def test_half_prevalence_gives_nearly_whole_capacity(name):
    tpp, fpp = compute_rates(name, list_thresholds(name, 20)[5:-5])
    information = compute_information(tpp, fpp, np.linspace(0, 1, 1001)[:, None])[:, abs(tpp - fpp) > 1e-4]
    assert (information[500] >= 0.94 * information.max(axis=0)).all()
    assert (abs(information.argmax(axis=0) - 500) <= 133).all()


@for_each_model
def test_search_on_sample_is_optimistic_on_average(name):
    rng, (cases, noncases), optimism = np.random.default_rng(0), MODELS[name], []
    for scores in np.c_[cases.rvs((300, 20), random_state=rng), noncases.rvs((300, 30), random_state=rng)]:
        sample = Predictor.from_scores(scores, np.arange(50) < 20, lower_is_case=False)
        best = best_threshold(sample, prevalence=0.35)
        optimism.append(best.value - compute_information(*compute_rates(name, best.threshold), 0.35))
    assert np.mean(optimism) > 3 * stats.sem(optimism)


@pytest.mark.parametrize("size", [50, 200])
@pytest.mark.parametrize("p", [0.2, 0.5, 0.8])
@pytest.mark.parametrize("shift", [0.5, 1, 1.5])
@pytest.mark.parametrize("family", [stats.norm, stats.logistic])
def test_youden_keeps_more_information_in_small_study_of_overlapping_equal_spreads(family, shift, p, size):
    cases, noncases = family(shift * family.std()), family()
    rng, is_case = np.random.default_rng(0), np.arange(size) < p * size
    scores = noncases.rvs((1000, size), random_state=rng) + cases.mean() * is_case
    ordered = np.sort(scores)
    thresholds, states = (ordered[:, 1:] + ordered[:, :-1]) / 2, is_case[scores.argsort()][:, :-1]
    tpp, fpp = 1 - states.cumsum(1) / is_case.sum(), 1 - (~states).cumsum(1) / (~is_case).sum()

    def compute_mean_information(criterion):
        chosen = thresholds[np.arange(len(scores)), criterion.argmax(1)]
        return compute_information(cases.sf(chosen), noncases.sf(chosen), p).mean()

    apparent_information = compute_information(tpp, fpp, p) * (tpp > fpp)
    assert compute_mean_information(tpp - fpp) > compute_mean_information(apparent_information)
