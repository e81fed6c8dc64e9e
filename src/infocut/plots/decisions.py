"""The plots of a decision: net benefit against the threshold probability, and a subject's risk against the score."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..errors import InputError
from ..maths.decision import select_strategy
from ..maths.inference.decision_curve import (
    DEFAULT_RESAMPLES,
    MAX_CURVE_PROBABILITY,
    MAX_CURVE_RESAMPLES,
    DecisionCurve,
    estimate_decision_curve,
    list_threshold_probabilities,
)
from ..maths.predictor import NEEDS_PREDICTOR, Predictor
from ..maths.table import Table, Values
from ..maths.validation import (
    PrevalenceArgument,
    Seed,
    as_proportions,
    check_integer,
    check_number,
    check_open_proportion,
    check_type,
    create_generator,
)
from .curves import NEEDS_ONE_TEST
from .layout import GREY
from .markers import ThresholdFormatter, add_prevalence_title, create_formatter, ensure_axes, mark
from .scale import create_scale

CURVE_POINTS = 300
FULL_RANGE = np.linspace(0, MAX_CURVE_PROBABILITY, CURVE_POINTS)  # lines run past the axis, which may yet be extended
EXTENSION_STRIDE = 4
MAX_RISK_MULTIPLE = 8  # of the threshold probability or the prevalence, up to which the axis of risks runs
MIN_NET_BENEFIT = -100  # below any axis
HEADROOM = 1.3  # over the prevalence, which is the greatest net benefit
MAX_LEGEND_ROWS = 3
COMPACT_LEGEND: dict[str, Any] = {"ncols": 2, "labelspacing": 0.2, "columnspacing": 1, "borderaxespad": 0.1}
OPAQUE_LEGEND: dict[str, Any] = {"frameon": True, "framealpha": 1, "edgecolor": "none"}
THRESHOLD_PROBABILITY_STYLE: dict[str, Any] = {"color": "black", "linewidth": 0.6, "gid": "threshold probability"}


def _finish_axes(ax: Axes, p: float, limits: np.ndarray, threshold_probability: float | None) -> None:
    """Add the two strategies without a test, and extend the axes to hold both this curve and any earlier one."""
    is_first = not any(line.get_gid() == "treat none" for line in ax.lines)
    if is_first or f"{p:.3g}" not in ax.get_title("right").replace(",", "").split():
        treat_all, x = Table.from_rates(sensitivity=1, specificity=0, prevalence=p), np.union1d(limits, FULL_RANGE)
        label = "treat all" if is_first else None
        ax.plot(x, treat_all.net_benefit(x), color=GREY, linestyle="--", linewidth=1, label=label, gid="treat all")
    if is_first:
        ax.plot([0, 1], [0, 0], color="black", linestyle=":", linewidth=1, label="treat none", gid="treat none")
    else:
        limits = np.r_[limits, ax.get_xlim()]
    top = max(HEADROOM * p, 0 if is_first else ax.get_ylim()[1]) or 1
    if threshold_probability is not None:
        ax.plot([threshold_probability] * 2, [MIN_NET_BENEFIT, p], **THRESHOLD_PROBABILITY_STYLE)
    ax.set(xlabel="Threshold probability", ylabel="Net benefit per subject", ylim=(-0.25 * top, top))
    ax.set_xlim((limits.min(), limits.max()) if np.ptp(limits) else (0, 1))
    has_many_entries = len(ax.get_legend_handles_labels()[0]) > MAX_LEGEND_ROWS  # so that it stays above every curve
    ax.legend(loc="upper right", **(COMPACT_LEGEND if has_many_entries else {}))
    add_prevalence_title(ax, p)


def draw_marker_curve(
    ax: Axes, curve: DecisionCurve, limit: float, threshold_probability: float | None, **style: Any
) -> None:
    """Draw a marker's decision curve up to ``limit``, with its band and its apparent values if it was estimated."""
    x = curve.threshold_probabilities
    line = ax.plot(x, curve.value, **{"gid": "curve", "label": "best threshold", "zorder": 3, **style})[0]
    if curve.apparent is not None and curve.interval is not None:
        color = line.get_color()
        ax.fill_between(x, *curve.interval, color=color, alpha=0.2, linewidth=0, gid="band")
        ax.plot(x, curve.apparent, color=color, linewidth=0.5, label="uncorrected", gid="apparent")
    _finish_axes(ax, curve.prevalence, np.array([0, limit]), threshold_probability)


def _draw_rule_curve(
    ax: Axes, table: Table, probabilities: np.ndarray | None, threshold_probability: float | None, **style: Any
) -> None:
    if np.size(table.youden * table.prevalence) != 1:
        raise InputError(f"A decision curve shows one test at one prevalence: {NEEDS_ONE_TEST}.")
    p = float(np.squeeze(table.prevalence))
    if probabilities is None:
        limit = 1.2 * float(np.nanmax([np.squeeze(table.ppv), p, threshold_probability or 0]))
        limits = np.array([0, min(limit, MAX_CURVE_PROBABILITY) or MAX_CURVE_PROBABILITY])
        probabilities = np.union1d(np.linspace(0, limits[1], CURVE_POINTS), FULL_RANGE)
    else:
        limits = probabilities[[0, -1]]
    style = {"gid": "curve", "label": "use the test", "zorder": 3, **style}
    ax.plot(probabilities, table.net_benefit(probabilities), **style)
    _finish_axes(ax, p, limits, threshold_probability)


def _check_threshold_probability(value: float | None) -> float | None:
    return None if value is None else check_open_proportion(value, "threshold_probability")


def plot_decision_curve(
    table: Table | Predictor,
    prevalence: PrevalenceArgument | None = None,
    *,
    threshold_probability: float | None = None,
    threshold: float | None = None,
    risks: Values = None,
    n_resamples: int = DEFAULT_RESAMPLES,
    rng: Seed = 0,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Plot a test's net benefit against the threshold probability, beside treating all and treating none.

    Parameters
    ----------
    table : Table or Predictor
        A table is one rule at one prevalence. For a predictor, the best threshold is chosen afresh at each threshold
        probability. A sample's curve is corrected for optimism, and its band is the 95% interval of the gain over
        the better of treating all and treating none.
    prevalence : float or "sample"
        Needed for a predictor.
    threshold_probability : float, optional
        Marked with a vertical line.
    threshold : float, optional
        For a predictor: also draw this one rule's curve.
    risks : array_like, optional
        The threshold probabilities to plot. By default the axis runs to about where the test stops being useful.
    n_resamples, rng
        For a sample, as for `bootstrap`. The limit is 10,000 resamples.
    ax : matplotlib.axes.Axes, optional
    **style
        Passed to the line.

    Returns
    -------
    matplotlib.axes.Axes
    """
    marked, generator = _check_threshold_probability(threshold_probability), create_generator(rng)
    check_integer(n_resamples, "n_resamples", 1, MAX_CURVE_RESAMPLES)
    probabilities = None if risks is None else np.sort(as_proportions(risks, "risks"), axis=None)
    if probabilities is not None and not (probabilities.size and 0 < probabilities[-1] < 1):
        raise InputError("risks must lie below 1, and at least one must be above 0.")
    if isinstance(table, Table):
        if threshold is not None:
            raise InputError("threshold is for a predictor. A table is already that of one threshold.")
        rule = table if prevalence is None else table.at(prevalence)
        _draw_rule_curve(ax := ensure_axes(ax), rule, probabilities, marked, **style)
        return ax
    check_type(table, Predictor, f"{NEEDS_PREDICTOR}, or {NEEDS_ONE_TEST}")
    if prevalence is None:
        raise InputError("A predictor's decision curve needs a prevalence.")
    table.check_direction()
    resolved = table.resolve_prevalence(prevalence)
    if probabilities is None:
        probabilities = list_threshold_probabilities(table, resolved.value, marked)
    limit, ax = probabilities[-1], ensure_axes(ax)
    if risks is None:
        probabilities = np.r_[probabilities, FULL_RANGE[limit < FULL_RANGE][::-EXTENSION_STRIDE][::-1]]
    curve = estimate_decision_curve(
        table, probabilities[probabilities > 0], resolved, rng=generator, n_resamples=n_resamples
    )
    draw_marker_curve(ax, curve, limit, marked, **style)
    if threshold is not None:
        rule = table.table(check_number(threshold, "threshold"), resolved)
        _draw_rule_curve(
            ax, rule, curve.threshold_probabilities, None, label=f"threshold {create_formatter(table)(threshold)}"
        )
        ax.set_xlim(0, limit)
    return ax


def draw_posterior_curve(
    ax: Axes, predictor: Predictor, p: float, threshold_probability: float | None, **style: Any
) -> None:
    scores, steps = create_scale(predictor).prepare_posterior(ax)
    risks = predictor.posterior_probability(scores, p)
    ax.plot(scores, risks, **{"gid": "curve", **steps, **style})
    ax.axhline(p, color=GREY, linestyle=":", linewidth=0.8, label="prevalence", gid="prevalence")
    if threshold_probability is not None:
        ax.axhline(threshold_probability, label="threshold probability", **THRESHOLD_PROBABILITY_STYLE)
    top = min(1, MAX_RISK_MULTIPLE * max(p, threshold_probability)) if threshold_probability else 1
    top = min(top, 1.1 * np.nanmax([*risks, p, threshold_probability or 0]))
    xlabel = "Score" if ax.get_xscale() == "linear" else "Score (logarithmic axis)"
    ax.set(xlabel=xlabel, ylabel="Risk of being a case", ylim=(-0.02 * top, 1.14 * top))
    ticks = ax.get_yticks()
    ax.set_yticks(ticks[(ticks >= 0) & (ticks <= 1.001 * top)])
    ax.legend(loc="upper center", ncols=2, columnspacing=1, handlelength=1.5, borderaxespad=0.2, **OPAQUE_LEGEND)
    add_prevalence_title(ax, p)


def mark_posterior_threshold(
    ax: Axes, predictor: Predictor, p: float, threshold: float, threshold_probability: float | None, label: str
) -> None:
    """Put a diamond on the curve. Within a jump at ``threshold``, it lies nearest to the threshold probability."""
    risks = predictor.posterior_probability([threshold, np.nextafter(threshold, predictor.sign * np.inf)], p)
    risk, (low, high) = np.clip(threshold_probability or p, *sorted(risks)), ax.get_xlim()
    if np.isfinite([threshold, risk]).all():
        ax.set(xlim=(min(low, threshold), max(high, threshold)), ylim=(None, max(ax.get_ylim()[1], 1.14 * risk)))
        mark(ax, "chosen", threshold, risk, label)


def plot_posterior_probability(
    predictor: Predictor,
    prevalence: PrevalenceArgument,
    *,
    threshold_probability: float | None = None,
    threshold: float | None = None,
    name: ThresholdFormatter | None = None,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Plot the probability that a subject is a case against that subject's score. A sample's is a monotone fit.

    Parameters
    ----------
    predictor : Predictor
    prevalence : float or "sample"
    threshold_probability : float, optional
        Drawn as a horizontal line. If a threshold has a greater net benefit than treating all and treating none, the
        best one is marked with a diamond, where the curve crosses the line. A sample's is its apparent optimum.
    threshold : float, optional
        Mark this one instead.
    name, ax, **style
        As for `plot_roc`.

    Returns
    -------
    matplotlib.axes.Axes
    """
    check_type(predictor, Predictor, NEEDS_PREDICTOR)
    p, marked = predictor.resolve_prevalence(prevalence).value, _check_threshold_probability(threshold_probability)
    predictor.check_direction()
    name = create_formatter(predictor, name)
    draw_posterior_curve(ax := ensure_axes(ax), predictor, p, marked, **style)
    if threshold is None and marked is not None:
        decision, (low, high) = select_strategy(predictor, marked, prevalence=p, n_resamples=1, rng=0), ax.get_xlim()
        best = decision.candidate_threshold
        if best is not None and decision.incremental_net_benefit.apparent > 0 and low <= best <= high:
            threshold = best
    if threshold is not None:
        threshold = check_number(threshold, "threshold")
        mark_posterior_threshold(ax, predictor, p, threshold, marked, name(threshold))
    return ax
