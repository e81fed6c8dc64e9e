"""The plots of a measure against the threshold."""

from contextlib import suppress
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..errors import InputError
from ..maths.optimization import best_threshold
from ..maths.predictor import NEEDS_PREDICTOR, Predictor
from ..maths.table import Table, Values
from ..maths.validation import PrevalenceArgument, as_float_array, check_open_proportion, check_type
from .curves import Signs, collect_signs
from .layout import BLUE, GREY, ORANGE
from .markers import ThresholdFormatter, add_prevalence_title, create_formatter, ensure_axes, mark, unclip_line
from .scale import create_scale

NATS_PER_UNIT = {"nats": 1.0, "bits": float(np.log(2))}


def prepare_profile(
    predictor: Predictor, prevalence: float, thresholds: Values, ax: Axes
) -> tuple[np.ndarray, Table, dict[str, Any]]:
    """Return ascending thresholds for a plot against the score, their table, and the line style that suits them."""
    thresholds, style = create_scale(predictor).prepare_profile(ax) if thresholds is None else (thresholds, {})
    x = np.sort(as_float_array(thresholds, "thresholds"), axis=None)
    x = x[np.isfinite(x)]
    return x, predictor.table(x, prevalence), style


def plot_predictive_values(
    predictor: Predictor,
    prevalence: PrevalenceArgument,
    *,
    threshold: float | None = None,
    thresholds: Values = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot PPV and 1 − NPV against the threshold, above the diagonal only. The gap between them is PSEP.

    Parameters
    ----------
    predictor : Predictor
    prevalence : float or "sample"
    threshold : float, optional
        Marked with diamonds.
    thresholds : array_like, optional
        Plot only these.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes
    """
    check_type(predictor, Predictor, NEEDS_PREDICTOR)
    p, ax = predictor.resolve_prevalence(prevalence).value, ensure_axes(ax)
    x, table, style = prepare_profile(predictor, p, thresholds, ax)
    for measure, label, color, linestyle in [("ppv", "PPV", ORANGE, "-"), ("one_minus_npv", "1 − NPV", BLUE, "--")]:
        y = np.where(table.above_diagonal, getattr(table, measure), np.nan)
        ax.plot(x, y, color=color, label=label, linestyle=linestyle, gid=measure, **style)
    ax.axhline(p, color=GREY, linestyle=":", linewidth=0.8, gid="prevalence")
    for kind, position in collect_signs(threshold, None).items():
        if np.isfinite(position):
            chosen = predictor.table(position, p)
            unclip_line(
                ax.plot([position] * 2, [chosen.one_minus_npv, chosen.ppv], color="black", linewidth=0.8, gid="gap")
            )
            mark(ax, kind, [position] * 2, [chosen.one_minus_npv, chosen.ppv])
    ax.set(ylim=(-0.01, 1.01), xlabel="Threshold", ylabel="Risk of being a case")
    ax.legend(loc="best")
    add_prevalence_title(ax, p)
    return ax


def plot_information(
    predictor: Predictor,
    prevalence: PrevalenceArgument,
    *,
    threshold: float | None = None,
    thresholds: Values = None,
    signs: Signs = None,
    near: float | None = 0.95,
    unit: str = "nats",
    name: ThresholdFormatter | None = None,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Plot the mutual information (Equation 1) against the threshold.

    Parameters
    ----------
    predictor : Predictor
    prevalence : float or "sample"
    thresholds : array_like, optional
        Plot only these.
    near : float or None
        Shade the thresholds that keep this share of the greatest information.
    unit : {"nats", "bits"}
    threshold, signs, name, ax, **style
        As for `plot_roc`.

    Returns
    -------
    matplotlib.axes.Axes
    """
    check_type(predictor, Predictor, NEEDS_PREDICTOR)
    if str(unit) not in NATS_PER_UNIT:
        raise InputError(f"unit must be 'nats' or 'bits', not {unit!r}.")
    p, ax, name = predictor.resolve_prevalence(prevalence).value, ensure_axes(ax), create_formatter(predictor, name)
    x, table, steps = prepare_profile(predictor, p, thresholds, ax)
    style = {"gid": "curve"} | steps | style
    line = ax.plot(x, table.information / NATS_PER_UNIT[unit], **style)[0]
    line.sticky_edges.y.append(0)
    ax.update_datalim(np.c_[x[:1], np.zeros(len(x[:1]))])
    if near is not None and check_open_proportion(near, "near") and len(x):
        with suppress(InputError):  # no threshold beats chance
            _shade_near_optimum(ax, predictor, p, x, near, NATS_PER_UNIT[unit], line.get_color())
    for kind, position in collect_signs(threshold, signs).items():
        if np.isfinite(position):
            mark(ax, kind, position, predictor.table(position, p).information / NATS_PER_UNIT[unit], name(position))
    ax.set_ymargin(0.18)
    ax.set(xlabel="Threshold", ylabel=f"Information ({unit})")
    add_prevalence_title(ax, p)
    return ax


def _shade_near_optimum(
    ax: Axes, predictor: Predictor, p: float, x: np.ndarray, near: float, unit_size: float, color: Any
) -> None:
    ends = np.clip(best_threshold(predictor, prevalence=p).near(near), x[0], x[-1])
    x = np.union1d(x, ends[: len(x)])
    is_near = ends[:, 0].searchsorted(x, "right") > ends[:, 1].searchsorted(x)
    heights, label = predictor.table(x, p).information / unit_size, f"keeps {100 * near:g}% of the most"
    create_scale(predictor).fill_profile(
        ax, x, heights, is_near, color=color, alpha=0.2, linewidth=0, label=label, gid="near"
    )
