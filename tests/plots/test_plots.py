from itertools import combinations

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy import optimize, stats
from support import PAIRS

from infocut import (
    Predictor,
    Table,
    count_estimates,
    plot_decision_curve,
    plot_distributions,
    plot_information,
    plot_leaf,
    plot_posterior_probability,
    plot_predictive_values,
    plot_proc,
    plot_roc,
)
from infocut.paper.display import rasterize_figure
from infocut.plots.annotations import PointLabels

PREDICTORS = {name: Predictor.from_distributions(*pair) for name, pair in PAIRS.items()}
PREDICTORS["sample"] = Predictor.from_scores([-np.inf, 1, 2, 2, 3, 5, np.inf], [0, 0, 1, 0, 1, 0, 1])
PREDICTORS["lower"] = Predictor.from_scores([1, 2, 2, 3], [1, 1, 0, 0], lower_is_case=True)


def axes():
    return Figure((2.6, 2.6)).subplots()


def line(ax, name):
    return next(line for line in ax.lines if line.get_gid() == name).get_xydata()


@pytest.mark.parametrize("name", ["scenario-4", "sample", "lower"])
def test_plots_return_axes_and_preserve_settings(name):
    predictor, before = PREDICTORS[name], dict(mpl.rcParams)
    for plot, arguments in [
        (plot_roc, []), (plot_distributions, []), (plot_proc, [0.3]), (plot_information, [0.3]),
        (plot_predictive_values, [0.3]),
    ]:  # fmt: skip
        ax = axes()
        assert plot(predictor, *arguments, threshold=2, ax=ax) is ax
        ax.figure.draw_without_rendering()
    assert plot_leaf(predictor.table(2, 0.3)).get_xlim() == (0, 1)
    assert dict(mpl.rcParams) == before


@pytest.mark.parametrize("name", PAIRS)
@pytest.mark.parametrize("prevalence", [0.1, 0.5, 0.9])
def test_proc_curves_are_smooth_and_follow_recommendations(name, prevalence):
    ax = plot_proc(PREDICTORS[name], prevalence, ax=axes())
    curve = line(ax, "curve")
    assert np.hypot(*np.diff(curve, axis=0).T).max() < 0.02
    assert (curve[0, 1], curve[-1, 0]) == pytest.approx((prevalence, prevalence))
    assert curve[0, 0] in (0, 1) and curve[-1, 1] in (0, 1)
    assert ax.get_xlim() == ax.get_ylim() == (0, 1) and line(ax, "diagonal").tolist() == [[0, 0], [1, 1]]
    assert ax.get_title("right") == f"prevalence {prevalence}" and len(line(ax, "marks")) >= 2


def test_crowded_labels_never_overlap_or_leave_axes():
    ax = plot_proc(PREDICTORS["scenario-1"], 0.4, marks=np.arange(1, 90), threshold=9, ax=axes())
    ax.figure.draw_without_rendering()
    visible_labels = [text for text in PointLabels.from_axes(ax).texts if text.get_visible()]
    boxes = [text.get_window_extent() for text in visible_labels]
    assert len(boxes) > 5 and visible_labels[0].get_text() == "9"
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(ax.bbox.contains(*box.min) and ax.bbox.contains(*box.max) for box in boxes)


def test_large_sample_is_thinned_without_losing_its_shape():
    rng = np.random.default_rng(0)
    is_case = rng.random(200_000) < 0.01
    sample = Predictor.from_scores(rng.normal(is_case), is_case)
    curve = line(plot_roc(sample, ax=axes()), "curve")
    assert len(curve) <= 2100 and -np.trapezoid(curve[:, 1], curve[:, 0]) == pytest.approx(sample.auc, abs=1e-3)


@pytest.mark.parametrize("floor, scale", [(0, "log"), (0.01, "symlog")])
def test_skewed_scores_get_logarithmic_axis(floor, scale):
    is_case = np.arange(400) % 2
    scores = np.random.default_rng(0).lognormal(is_case, 3)
    ax = plot_distributions(Predictor.from_scores(scores * (scores > floor), is_case), ax=axes())
    shares = line(ax, "cases")[1:-1:2, 1]
    assert (ax.get_xscale(), shares.sum()) == (scale, pytest.approx(1)) and shares.max() < 0.25


def test_curves_on_one_axes_take_successive_colours():
    for plot, arguments in (plot_roc, []), (plot_proc, [0.3]), (plot_information, [0.3]):
        ax = axes()
        for name in "example-1", "example-3", "sample":
            plot(PREDICTORS[name], *arguments, threshold=1, ax=ax)
        drawn = [line.get_color() for line in ax.lines if line.get_gid() == "curve"]
        assert drawn == mpl.rcParams["axes.prop_cycle"].by_key()["color"][:3]


def test_proc_curve_fades_in_unpopulated_tails():
    cases, noncases = PAIRS["example-3"]
    solid = line(plot_proc(PREDICTORS["example-3"], 0.5, ax=axes()), "populated")
    highest = optimize.brentq(lambda t: (cases.sf(t) + noncases.sf(t)) / 2 - 0.001, 0, 5)
    last = solid[np.isfinite(solid[:, 1])][-1, 1]
    assert last == pytest.approx(cases.sf(highest) / 0.002, abs=0.01)


def test_information_plot_shades_near_optimal_range():
    ax = plot_information(PREDICTORS["scenario-1"], 0.5, unit="bits", ax=axes())
    (shaded,) = ax.collections[0].get_paths()
    assert shaded.get_extents().intervalx == pytest.approx([7.582, 9.608], abs=5e-4)
    assert line(ax, "curve")[:, 1].max() == pytest.approx(0.155955 / np.log(2), abs=1e-4)


@pytest.mark.parametrize("prevalence", [0.3, "sample"])
def test_leaf_bands_carry_rates_uncertainty_only(prevalence):
    estimates = count_estimates(tp=12, fp=0, fn=29, tn=72, prevalence=prevalence)
    ax = plot_leaf(Table.from_counts(tp=12, fp=0, fn=29, tn=72), estimates=estimates, ax=axes())
    (band,) = (collection for collection in ax.collections if collection.get_gid() == "one_minus_npv band")
    p, risk = band.get_paths()[0].vertices.T
    at_half = risk[np.isclose(p, 0.5)]
    assert (risk <= p).all() and sorted(at_half / (1 - at_half)) == pytest.approx([0.56, 0.84], abs=0.01)


def test_decision_curve_includes_treat_all_and_treat_none():
    ax = plot_decision_curve(Table.from_rates(sensitivity=0.8, specificity=0.9, prevalence=0.1), risks=[0.1, 0.5])
    benefits = [np.interp([0.1, 0.5], *line(ax, name).T) for name in ("curve", "treat all", "treat none")]
    np.testing.assert_allclose(benefits, [[0.07, -0.01], [0, -0.8], [0, 0]], atol=1e-12)


def test_overlaid_decision_curves_span_axis():
    ax = plot_decision_curve(Table.from_rates(sensitivity=0.6, specificity=0.5, prevalence=0.1), ax=axes())
    plot_decision_curve(Table.from_rates(sensitivity=0.9, specificity=0.97, prevalence=0.1), ax=ax)
    assert len(ax.lines) == 4 and 0.9 < ax.get_xlim()[1] <= min(curve.get_xdata()[-1] for curve in ax.lines)


@pytest.mark.parametrize("lower_is_case", [False, True])
@pytest.mark.parametrize("transform", [np.positive, np.round, lambda x: x.round(1), lambda x: np.exp(x / 2)])
def test_no_histogram_bar_straddles_threshold(transform, lower_is_case):
    scores = transform(np.random.default_rng(0).normal(0, 4, 400))
    threshold = np.sort(scores)[250]
    is_case = scores < threshold if lower_is_case else scores > threshold
    sample = Predictor.from_scores(scores, is_case, lower_is_case=lower_is_case)
    ax = plot_distributions(sample, threshold=threshold, ax=axes())
    position, (left, right) = line(ax, "chosen")[0, 0], ["non-cases", "cases"][:: sample.sign]
    (left_x, left_y), (right_x, right_y) = line(ax, left).T, line(ax, right).T
    assert not left_y[left_x > position].any() and not right_y[right_x < position].any()
    assert [left_y.sum(), right_y.sum()] == pytest.approx([2, 2])  # each bar's height is drawn twice


def test_rasterize_figure_restores_dpi_and_canvas():
    figure = Figure((2, 1), dpi=80)
    canvas = figure.canvas
    assert rasterize_figure(figure).size == (600, 300)
    assert figure.dpi == 80 and figure.canvas is canvas


def test_model_decision_plots_match_closed_form():
    model = Predictor.from_distributions(stats.norm(1), stats.norm())
    ax = plot_decision_curve(model, prevalence=0.1, threshold_probability=0.2, ax=axes())
    lines = {line.get_gid(): line.get_xydata().T for line in ax.lines}
    odds = lines["curve"][0] / (1 - lines["curve"][0])
    thresholds = 0.5 + np.log(9 * odds)
    expected = 0.1 * stats.norm.sf(thresholds - 1) - 0.9 * odds * stats.norm.sf(thresholds)
    assert lines["curve"][1] == pytest.approx(expected, abs=1e-5)
    assert lines["threshold probability"][0].tolist() == [0.2, 0.2]

    ax = plot_posterior_probability(model, prevalence=0.1, threshold_probability=0.2, ax=axes())
    lines = {line.get_gid(): line.get_xydata().T for line in ax.lines}
    assert lines["curve"][1] == pytest.approx(1 / (1 + 9 * np.exp(0.5 - lines["curve"][0])))
    assert lines["chosen"].ravel() == pytest.approx([0.5 + np.log(9 / 4), 0.2])
