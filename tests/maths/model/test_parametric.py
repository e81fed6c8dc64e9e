import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats
from support import PAIRS, compute_exact_information, mp

from infocut import InputError, Predictor, best_threshold, curve_shape, misclassification_cost

MODELS = {name: Predictor.from_distributions(*pair) for name, pair in PAIRS.items()}


def create_normal_tails(mean, sd):
    return lambda x: (mp.ncdf((mean - x) / sd), mp.ncdf((x - mean) / sd))


def compute_gamma_tails(shape, x):
    return mp.gammainc(shape, x, regularized=True), mp.gammainc(shape, 0, x, regularized=True)


TAILS = {  # the upper and lower tail of cases and of non-cases, and thresholds out to where doubles underflow
    "example-1": (create_normal_tails(0.8, 1), create_normal_tails(0, 1), [-200, -39, -9, 0.3, 9, 38, 60]),
    "example-5": (create_normal_tails(1.134, 1.704), create_normal_tails(0, 1), [-30, -3, 3.23, 30]),
    "scenario-1": (
        lambda x: create_normal_tails(2.5, 0.3)(mp.log(x)),
        lambda x: create_normal_tails(2, 0.4)(mp.log(x)),
        [0.01, 9, 55, 1e5],
    ),
    "scenario-2": (
        lambda x: compute_gamma_tails(5, x / 2),
        lambda x: compute_gamma_tails(3.5, x / 2),
        [1e-100, 1e-5, 7, 90, 1450, 5e3, 1e5],
    ),
    "scenario-3": (
        lambda x: compute_gamma_tails(3, 20 / x)[::-1],
        lambda x: compute_gamma_tails(6, 20 / x)[::-1],
        [1e-3, 0.027, 0.3, 5, 1e60],
    ),
    "scenario-4": (
        lambda x: (mp.exp(-((x / 20) ** 10)), -mp.expm1(-((x / 20) ** 10))),
        lambda x: compute_gamma_tails(3, x / 2),
        [1e-35, 1, 13, 26, 35],
    ),
}


@pytest.mark.parametrize("name", TAILS)
def test_predictive_values_match_mpmath_far_into_both_tails(name):
    cases, noncases, thresholds = TAILS[name]
    table = MODELS[name].table(thresholds, 0.25)
    for i, x in enumerate(map(mp.mpf, thresholds)):
        (tpp, fnp), (fpp, tnp) = cases(x), noncases(x)
        expected = [tpp / (tpp + 3 * fpp), 3 * tnp / (3 * tnp + fnp), fnp / (3 * tnp + fnp)]
        actual = [table.ppv[i], table.npv[i], table.one_minus_npv[i]]
        assert actual == pytest.approx(list(map(float, expected)), rel=1e-9, abs=0)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_underflowed_tails_keep_precision_on_any_scale(scale):
    model = Predictor.from_distributions(stats.norm(0.1 * scale, scale), stats.norm(0, scale))
    thresholds = np.array([40, 100])
    expected = [float(mp.ncdf(mp.mpf("0.1") - x) / mp.ncdf(-x)) for x in thresholds.tolist()]
    assert model.table(thresholds * scale, 0.5).lr_positive == pytest.approx(expected, rel=1e-9)


def test_subtracted_tail_keeps_precision():
    class Logistic(stats.rv_continuous):
        def _pdf(self, x):
            return stats.logistic.pdf(x)

        def _cdf(self, x):
            return stats.logistic.cdf(x)

    table = Predictor.from_distributions(Logistic()(1), Logistic()()).table([25, 50], 0.5)
    assert table.ppv == pytest.approx([np.e / (1 + np.e)] * 2, rel=1e-9)


@pytest.mark.parametrize(
    "name, thresholds, max_information, capacity, auc, crossings, divergences, kept",
    [  # from separate SciPy scripts
        ("scenario-1", "9 9 9 9 9 8 8 8 8", 0.154363, 0.154539, 0.841345, [54.598], (0.850, 1.490), 0.74),
        ("scenario-2", "8 7 7 7 7 7 7 6 6", 0.045825, 0.045837, 0.706200, [], (0.282, 0.322), 0.66),
        ("scenario-3", "6 6 6 6 5 5 5 5 5", 0.158267, 0.158271, 0.855469, [], (1.326, 1.024), 0.72),
        ("scenario-4", "15 14 14 13 13 13 13 12 12", 0.568480, 0.568837, 0.993303, [24.559], (4.197, 10.595), 0.93),
    ],
)
def test_scenarios_match_reference_values(
    name, thresholds, max_information, capacity, auc, crossings, divergences, kept
):
    model, shape = MODELS[name], curve_shape(MODELS[name])
    optima = [best_threshold(model, prevalence=p / 10, thresholds=range(1, 31)) for p in range(1, 10)]
    largest = max(optima, key=lambda best: best.value)
    assert [best.threshold for best in optima] == list(map(int, thresholds.split()))
    assert [largest.value, largest.table.capacity, model.auc] == pytest.approx(
        [max_information, capacity, auc], abs=5e-7
    )
    assert [crossing.threshold for crossing in shape.crossings] == pytest.approx(crossings, abs=5e-4)
    assert (shape.kl_cases, shape.kl_noncases) == pytest.approx(divergences, abs=5e-4)
    assert shape.proper == (not crossings)
    assert best_threshold(model, prevalence=0.5).value / model.uncut_information(0.5) == pytest.approx(kept, abs=0.005)


@pytest.mark.parametrize(
    "name, criterion, p, threshold, value",
    [
        ("scenario-4", "information", 0.5, 13.197, 0.568819),
        ("example-5", "information", 0.35, 1.654, 0.088081),
        ("example-5", "psep", 0.35, 3.206, 1 - 0.334664),
        ("example-1", "psep", 0.7, -np.inf, 0.7),
        ("example-1", "psep", 0.3, np.inf, 0.7),
    ],
)
def test_continuous_optima(name, criterion, p, threshold, value):
    best = best_threshold(MODELS[name], criterion, prevalence=p)
    assert best.threshold == pytest.approx(threshold, abs=5e-4)
    assert best.value == getattr(best.table, criterion) == pytest.approx(value, abs=5e-7)
    assert best.at_infinity == np.isinf(threshold)


@settings(max_examples=30)
@given(st.floats(0.2, 3), st.floats(0.3, 3).filter(lambda sd: abs(sd - 1) > 0.01), st.integers(-9, 9))
def test_binormal_shape_and_optimum_on_any_scale(mean, sd, power):
    k = 10.0**power
    model = Predictor.from_distributions(stats.norm(k * (mean + 5), k * sd), stats.norm(k * 5, k))
    shape, (crossing,) = curve_shape(model), curve_shape(model).crossings
    assert shape.auc == pytest.approx(stats.norm.cdf(mean / np.hypot(1, sd)), abs=1e-9)
    assert shape.kl_cases == pytest.approx((sd**2 + mean**2 - 1) / 2 - np.log(sd), rel=1e-8)
    assert crossing.threshold / k - 5 == pytest.approx(mean / (1 - sd), rel=1e-7)
    assert (crossing.direction, shape.proper) == ("from above" if sd > 1 else "from below", False)
    best = best_threshold(model, prevalence=0.2)
    on_log_scale = Predictor.from_distributions(stats.lognorm(sd, scale=np.exp(mean)), stats.lognorm(1))
    other = best_threshold(on_log_scale, prevalence=0.2)
    assert (other.value, np.log(other.threshold)) == pytest.approx((best.value, best.threshold / k - 5), abs=1e-5)


def test_optimum_is_global_for_mixture_of_random_variables():
    cases = stats.Mixture([stats.Normal(mu=0.5, sigma=0.1), stats.Normal(mu=4, sigma=0.1)], weights=[0.7, 0.3])
    x = np.linspace(-2, 5, 701)
    oracle = [float(compute_exact_information(cases.ccdf(t), stats.norm.sf(t), 0.4)) for t in x]
    best = best_threshold(Predictor.from_distributions(cases, stats.Normal()), prevalence=0.4)
    assert best.threshold == pytest.approx(x[np.argmax(oracle)], abs=0.01)
    assert max(oracle) <= best.value < max(oracle) + 1e-3


def test_cost_constraints_ties_and_direction():
    model = MODELS["example-1"]
    cost = best_threshold(model, misclassification_cost(false_negative=3), prevalence=0.2)
    assert cost.threshold == pytest.approx(
        optimize.brentq(lambda t: 0.6 * stats.norm.pdf(t - 0.8) - 0.8 * stats.norm.pdf(t), -5, 5), abs=1e-6
    )
    sensitive = best_threshold(model, "youden", prevalence=0.2, min_sensitivity=0.95)
    assert sensitive.threshold == pytest.approx(stats.norm.ppf(0.05, 0.8))
    assert best_threshold(model, "psep", prevalence=0.5).ties == (-np.inf, np.inf)
    mirrored = Predictor.from_distributions(stats.norm(-0.8), stats.norm(), lower_is_case=True)
    assert best_threshold(mirrored, "youden", prevalence=0.2).threshold == pytest.approx(-0.4, abs=1e-6)
    flat = Predictor.from_distributions(stats.uniform(0.5), stats.uniform())
    assert best_threshold(flat, "youden", prevalence=0.5).ties == pytest.approx((0.5, 1))


def test_limits_may_be_finite_and_divergences_infinite():
    logistic = curve_shape(Predictor.from_distributions(stats.logistic(1), stats.logistic()))
    assert logistic.ratio_limits == pytest.approx((1 / np.e, np.e))
    assert (logistic.proper, logistic.symmetry) == (True, "symmetric")
    heavy_tailed = curve_shape(Predictor.from_distributions(stats.t(3, 1), stats.t(3)))
    assert (heavy_tailed.proper, heavy_tailed.crossings) == (False, ())
    assert curve_shape(Predictor.from_distributions(stats.cauchy(1), stats.norm())).kl_cases == np.inf


@pytest.mark.parametrize(
    "distribution", [stats.poisson(3), stats.Binomial(n=5, p=0.5), stats.chi2, stats.norm(0, -1), [1, 2]]
)
def test_from_distributions_rejects_noncontinuous_input(distribution):
    with pytest.raises(InputError, match="cases"):
        Predictor.from_distributions(distribution, stats.norm())


def test_reversed_model_has_no_optimum():
    with pytest.raises(InputError, match="is lower the case"):
        best_threshold(Predictor.from_distributions(stats.norm(), stats.norm(1)), prevalence=0.5)


@pytest.mark.parametrize("family", [stats.skewnorm, stats.exponnorm])
def test_shifted_log_concave_density_is_proper(family):
    shape = curve_shape(Predictor.from_distributions(family(4, loc=1), family(4)))
    assert shape.proper and shape.ratio_limits[0] == 0


def test_inaccurate_scipy_tails_are_corrected():
    # A log-logistic score is the exponential of a logistic one, whose likelihood ratio tends to e.
    fisk = Predictor.from_distributions(stats.fisk(3, scale=np.exp(1 / 3)), stats.fisk(3))
    assert fisk.table(1e5, 0.5).ppv == pytest.approx(np.e / (1 + np.e), rel=1e-9)
    assert best_threshold(fisk, "psep", prevalence=0.5).value == pytest.approx(np.tanh(0.25))
    assert (
        best_threshold(Predictor.from_distributions(stats.wald(0.4), stats.wald()), "psep", prevalence=0.3).threshold
        < 1
    )
    assert 0.5 < Predictor.from_distributions(stats.jf_skew_t(8, 4, loc=1), stats.jf_skew_t(8, 4)).auc < 1
    gapped = [stats.rv_histogram((counts, np.arange(5))) for counts in ([1, 2, 0, 5], [5, 2, 0, 1])]
    assert Predictor.from_distributions(*gapped).auc == pytest.approx(13 / 16, abs=1e-4)


def test_rate_of_one_is_not_reached_by_rounding():
    normal = Predictor.from_distributions(stats.norm(1), stats.norm())
    uniform = Predictor.from_distributions(stats.uniform(1, 2), stats.uniform(0, 2))
    for constraint, threshold in ({"min_sensitivity": 1}, 1), ({"min_specificity": 1}, 2):
        assert best_threshold(uniform, prevalence=0.3, **constraint).threshold == pytest.approx(threshold)
        with pytest.raises(InputError, match=r"Lower .*min_s"):
            best_threshold(normal, prevalence=0.3, **constraint)


@pytest.mark.parametrize(
    "cases, noncases",
    [
        (abs(stats.Normal(mu=0, sigma=2)), abs(stats.Normal())),
        (stats.skewcauchy(0.5, loc=1), stats.skewcauchy(0.5)),
    ],
)
def test_stretched_or_shifted_score_never_crosses_diagonal(cases, noncases):
    assert curve_shape(Predictor.from_distributions(cases, noncases)).crossings == ()


@pytest.mark.parametrize("cases, message", [(stats.vonmises(2), "circular"), (stats.Normal, "such as stats.norm")])
def test_from_distributions_rejects_invalid_distribution(cases, message):
    with pytest.raises(InputError, match=message):
        Predictor.from_distributions(cases, stats.norm())


@pytest.mark.parametrize("weight", [2**-20, 2**-40])
def test_distant_mixture_component_counts_in_tail(weight):
    noncases = stats.Mixture([stats.Normal(), stats.Normal(mu=30, sigma=0.5)], weights=[1 - weight, weight])
    actual = Predictor.from_distributions(stats.norm(5), noncases).table([6, 15], 0.5).fpp
    assert actual == pytest.approx([float((1 - weight) * mp.ncdf(-x) + weight) for x in (6, 15)], rel=1e-9, abs=0)


def test_mixture_with_zero_density_at_quantile():
    cases = stats.Mixture([stats.Uniform(a=0, b=1), stats.Uniform(a=3, b=4)], weights=[0.3, 0.7])
    assert Predictor.from_distributions(cases, stats.uniform(0, 2)).auc == pytest.approx(0.7 + 0.3 / 4)


@pytest.mark.parametrize("separation", [16, 20, 100])
def test_nearly_separated_classes_give_both_plateau_ends(separation):
    model = Predictor.from_distributions(stats.norm(separation), stats.norm())
    low, high = best_threshold(model, prevalence=0.3).ties
    assert (
        low < 8 < separation - 8 + 1e-9 < high
        and (low + high) / 2 == pytest.approx(separation / 2, abs=0.3)
        and model.auc <= 1
    )


def test_threshold_keeps_precision_on_narrow_scale():
    model = Predictor.from_distributions(stats.norm(1.0253, 0.0003), stats.norm(1.0249, 0.0003))
    assert model.rounded(best_threshold(model, "youden", prevalence=0.5).threshold) == 1.0251
