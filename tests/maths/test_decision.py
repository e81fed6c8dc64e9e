"""The verdict, against closed forms, exact fractions and a plain bootstrap."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.isotonic import IsotonicRegression

from infocut import InputError, Predictor, Table, count_estimates, select_strategy
from infocut.maths.inference.decision_curve import estimate_decision_curve
from infocut.maths.measures import GAIN_NAME, create_gain_measure
from infocut.maths.validation import Prevalence

PROPORTIONS = st.fractions(Fraction(1, 50), Fraction(49, 50), max_denominator=50)
IS_CASE = np.arange(100) < 40
SCORES = np.random.default_rng(1).normal(1.5 * IS_CASE)
SAMPLE = Predictor.from_scores(SCORES, IS_CASE)


def compute_gain(tpp, fpp, p, t):
    """Vickers and Elkin's net benefit, less that of the better default."""
    odds = t / (1 - t)
    return p * tpp - (1 - p) * fpp * odds - max(p - (1 - p) * odds, 0)


def compute_sample_gains(cases, noncases, thresholds, p, t):
    tpp, fpp = ((group[:, None] > thresholds).mean(0) for group in (cases, noncases))
    return np.where(tpp > fpp, compute_gain(tpp, fpp, p, t), -np.inf)


@given(PROPORTIONS, PROPORTIONS, PROPORTIONS, PROPORTIONS)
def test_gain_is_positive_between_predictive_values(tpp, fpp, p, t):
    table = Table.from_rates(sensitivity=float(tpp), specificity=float(1 - fpp), prevalence=float(p))
    expected = compute_gain(tpp, fpp, p, t)
    assert table.incremental_net_benefit(float(t)) == pytest.approx(float(expected), abs=1e-13)
    if expected:
        assert (table.one_minus_npv < t < table.ppv) == (expected > 0)


def test_gain_broadcasts_and_integrates_to_information():
    table = Table.from_rates(sensitivity=[[0.6], [0.9]], specificity=0.8, prevalence=0.3)
    t = np.linspace(1e-6, 1 - 1e-6, 200_001)
    integral = np.trapezoid(np.maximum(table.incremental_net_benefit(t), 0) / t, t)
    assert integral == pytest.approx(table.information.ravel(), rel=1e-6)


@pytest.mark.parametrize("shift, p, t", [(1.5, 0.1, 0.2), (1, 0.5, 0.1), (0.5, 0.01, 0.5), (3, 0.3, 0.3)])
@pytest.mark.parametrize("sign", [1, -1])
def test_binormal_decision_matches_closed_form(shift, p, t, sign):
    model = Predictor.from_distributions(stats.norm(sign * shift), stats.norm(), lower_is_case=sign < 0)
    threshold = shift / 2 + np.log(t / (1 - t) * (1 - p) / p) / shift
    decision, expected = select_strategy(model, t, prevalence=p), sign * threshold
    gain = compute_gain(stats.norm.sf(threshold - shift), stats.norm.sf(threshold), p, t)
    assert (decision.strategy, decision.threshold) == ("test", pytest.approx(expected, abs=1e-5))
    assert list(vars(decision.incremental_net_benefit).values()) == pytest.approx([gain] * 4, rel=1e-8, abs=0)
    assert model.posterior_probability(expected, p) == pytest.approx(t)


@pytest.mark.parametrize(
    "cases, noncases, p, t, expected",
    [
        (stats.logistic(1), stats.logistic(), 0.1, 0.23, "test"),  # no likelihood ratio passes e, so no risk 0.232
        (stats.logistic(1), stats.logistic(), 0.1, 0.233, "treat_none"),
        (stats.expon(scale=2), stats.expon(), 0.5, 0.34, "test"),  # none is under 1/2, so no risk is under 1/3
        (stats.expon(scale=2), stats.expon(), 0.5, 1 / 3, "treat_all"),
        (stats.expon(1), stats.expon(), 0.5, np.e / (1 + np.e), "treat_none"),  # every positive has exactly that risk
        (stats.norm(1.134, 1.704), stats.norm(), 0.35, 0.2, "treat_all"),
        (stats.norm(), stats.norm(), 0.35, 0.5, "treat_none"),
    ],
)
def test_model_with_bounded_ratio_has_exact_verdict(cases, noncases, p, t, expected):
    decision = select_strategy(Predictor.from_distributions(cases, noncases), t, prevalence=p)
    assert decision.strategy == expected
    assert (decision.threshold is None) == (decision.incremental_net_benefit.value == 0) == (expected != "test")


def test_model_judges_fixed_and_constrained_rules():
    model = Predictor.from_distributions(stats.norm(1), stats.norm())
    threshold = stats.norm.ppf(0.05, 1)
    for options in {"threshold": threshold}, {"min_sensitivity": 0.95}:
        decision = select_strategy(model, 0.3, prevalence=0.1, **options)
        assert (decision.strategy, decision.threshold) == ("treat_none", None)
        assert decision.incremental_net_benefit.value == pytest.approx(
            compute_gain(0.95, stats.norm.sf(threshold), 0.1, 0.3)
        )
    with pytest.raises(InputError, match="Lower"):
        select_strategy(model, 0.3, prevalence=0.1, min_sensitivity=0.99, min_specificity=0.99)


@pytest.mark.parametrize("p, t", [(0.1, 0.2), (0.5, 0.3)])
def test_sample_decision_matches_plain_bootstrap(p, t):
    rng, cases, noncases, optimism = np.random.default_rng(0), SCORES[IS_CASE], SCORES[~IS_CASE], []
    thresholds = np.sort(SCORES)
    gains = compute_sample_gains(cases, noncases, thresholds, p, t)
    for _ in range(4000):
        resampled = compute_sample_gains(rng.choice(cases, 40), rng.choice(noncases, 60), thresholds, p, t)
        index = np.argmax(resampled >= resampled.max() - 1e-12)
        optimism.append(resampled[index] - gains[index])
    decision = select_strategy(SAMPLE, t, prevalence=p, n_resamples=20_000, rng=0)
    gain, error = decision.incremental_net_benefit, 4 * stats.sem(optimism)
    assert (decision.strategy, decision.threshold) == ("test", thresholds[np.argmax(gains >= gains.max() - 1e-12)])
    assert gain.apparent == pytest.approx(gains.max())
    assert gain.value == pytest.approx(gains.max() - np.mean(optimism), abs=error)
    assert 0 < gain.low < gains.max() - np.quantile(optimism, 0.96)


def test_useless_marker_shows_apparent_gain_and_is_seldom_recommended():
    rng = np.random.default_rng(0)
    samples = (Predictor.from_scores(rng.normal(size=100), IS_CASE, lower_is_case=False) for _ in range(100))
    decisions = [select_strategy(sample, 0.25, prevalence=0.3, n_resamples=200, rng=rng) for sample in samples]
    assert sum(decision.incremental_net_benefit.apparent > 0 for decision in decisions) > 70
    assert sum(decision.strategy == "test" for decision in decisions) <= 5
    assert {decision.default for decision in decisions} == {"treat_all"}


@pytest.mark.parametrize(
    "t, expected", [(0.02, "treat_all"), (0.3, "test"), (0.6, "inconclusive"), (0.9, "treat_none")]
)
def test_fixed_rule_has_interval_of_its_table(t, expected):
    sample = Predictor.from_scores([1, 0, 1, 0], [1, 1, 0, 0], weights=[70, 30, 20, 80])
    decision = select_strategy(sample, t, prevalence=0.3, threshold=0, rng=0)
    extra = {"gain": lambda table: compute_gain(table.tpp, table.fpp, 0.3, t)}
    estimate = count_estimates(tp=70, fn=30, fp=20, tn=80, prevalence=0.3, extra=extra)["gain"]
    assert decision.strategy == expected
    assert vars(decision.incremental_net_benefit) == pytest.approx(vars(estimate))


def test_interval_covers_where_estimated_prevalence_equals_threshold_probability():
    rng, gain, is_covered = np.random.default_rng(0), compute_gain(0.95, 0.05, 0.3, 0.3), []
    extra = {GAIN_NAME: create_gain_measure(0.3, Prevalence(0.3, is_estimated=True))}
    for tp, fn, fp, tn in rng.multinomial(200, [0.285, 0.015, 0.035, 0.665], 1500):
        estimates = count_estimates(tp=tp, fn=fn, fp=fp, tn=tn, prevalence="sample", n_draws=2000, extra=extra)
        is_covered.append(estimates[GAIN_NAME].low <= gain <= estimates[GAIN_NAME].high)
    assert np.mean(is_covered) > 0.9


def test_weights_equal_repeated_rows_and_clusters_do_not():
    repeated, options = (SCORES.repeat(8), IS_CASE.repeat(8)), {"prevalence": 0.1, "rng": 0}
    weighted, independent, clustered, single = (
        select_strategy(sample, 0.2, **options).incremental_net_benefit
        for sample in (
            Predictor.from_scores(SCORES, IS_CASE, weights=np.full(100, 8)),
            Predictor.from_scores(*repeated),
            Predictor.from_scores(*repeated, clusters=np.arange(800) // 8),
            SAMPLE,
        )
    )
    assert weighted == independent
    assert clustered.high - clustered.low > 0.9 * (single.high - single.low) > 2 * (weighted.high - weighted.low)


def test_sample_with_no_rule_is_inconclusive_and_reversed_one_is_refused():
    decision = select_strategy(Predictor.from_scores(np.ones(100), IS_CASE), 0.2, prevalence=0.1)
    assert (decision.strategy, decision.default, decision.candidate_threshold) == ("inconclusive", "treat_none", None)
    with pytest.raises(InputError, match="lower_is_case"):
        select_strategy(Predictor.from_scores(-SCORES, IS_CASE), 0.2, prevalence=0.1)


@pytest.mark.parametrize("sign", [1, -1])
def test_sample_posterior_is_isotonic_fit(sign):
    scores = sign * SCORES.round(1)
    sample = Predictor.from_scores(scores, IS_CASE, lower_is_case=sign < 0)
    weights = np.where(IS_CASE, 0.1 / 40, 0.9 / 60)
    expected = IsotonicRegression(increasing=sign > 0).fit_transform(scores, IS_CASE, sample_weight=weights)
    assert sample.posterior_probability(scores, 0.1) == pytest.approx(expected)


@pytest.mark.parametrize("prevalence", [Prevalence(0.2), Prevalence(0.4, is_estimated=True)])
def test_sample_curve_agrees_with_decisions(prevalence):
    probabilities, p = np.array([0.1, 0.2, 0.5]), prevalence.value
    curve = estimate_decision_curve(SAMPLE, probabilities, prevalence, rng=np.random.default_rng(0), n_resamples=5000)
    for index, t in enumerate(probabilities):
        gain = select_strategy(SAMPLE, t, prevalence=prevalence, n_resamples=5000, rng=1).incremental_net_benefit
        plotted = np.array([curve.value, curve.apparent, *curve.interval])[:, index] + compute_gain(0, 0, p, t)
        assert plotted == pytest.approx(list(vars(gain).values()), abs=0.05 * (gain.high - gain.low))
