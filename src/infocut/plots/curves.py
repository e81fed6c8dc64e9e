"""The plots on the unit square: the ROC and PROC curves, and the leaf plot."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..errors import InputError
from ..maths.intervals import Estimate
from ..maths.predictor import NEEDS_PREDICTOR, Predictor
from ..maths.table import Table, Values, compute_posterior
from ..maths.validation import PrevalenceArgument, as_float_array, check_number, check_type
from .annotations import PointLabels
from .layout import BLUE, GREY, ORANGE
from .markers import (
    ThresholdFormatter,
    add_prevalence_title,
    create_formatter,
    create_unit_square,
    mark,
    round_marks,
    unclip_line,
)
from .scale import create_scale

MIN_MARK_DISTANCE = 0.05  # of the axes' width: a mark so near to a sign is omitted
LEAF_LABEL_POSITIONS = (0.25, 0.55)  # a margin is labelled at one of these prevalences, clear of the bar
LEAF_PREVALENCES = (1 - np.cos(np.linspace(0, np.pi, 301))) / 2
NEEDS_ONE_TEST = "pass the Table of one threshold, predictor.table(threshold, prevalence)"
type Signs = Mapping[str, float] | None
"""Thresholds to mark, by the kind of sign: "information", "youden", "psep" or "crossing"."""


def collect_signs(threshold: float | None, signs: Signs) -> dict[str, float]:
    """Return the checked thresholds that get a sign, by its kind."""
    check_type(signs or {}, Mapping, "give signs such as {'youden': 1.5}")
    thresholds = {**(signs or {}), **({} if threshold is None else {"chosen": threshold})}
    return {kind: check_number(value, "A marked threshold") for kind, value in thresholds.items()}


def _draw_marked_curve(
    ax: Axes,
    predictor: Predictor,
    prevalence: float,
    measures: tuple[str, str],
    marks: Values,
    signs: dict[str, float],
    name: ThresholdFormatter | None,
    style: dict[str, Any],
) -> Axes:
    """Draw one measure against another along the thresholds, and mark some of those."""

    def get_coordinates(table: Table) -> np.ndarray:
        return np.c_[getattr(table, measures[0]), getattr(table, measures[1])]

    table, name, is_proc = predictor.curve(prevalence)[1], create_formatter(predictor, name), measures[1] == "ppv"
    style = {"gid": "curve"} | style
    line = unclip_line(ax.plot(*get_coordinates(table).T, **style))
    is_populated = create_scale(predictor).find_populated(table) if is_proc and "alpha" not in style else None
    if is_populated is not None:  # fade the parts where almost nobody lies on one side of the threshold
        solid = np.where(is_populated, get_coordinates(table).T, np.nan)
        style |= {"color": line.get_color(), "gid": "populated"}
        unclip_line(ax.plot(*solid, **style))
        line.set(alpha=0.35, label="_faded")
    is_automatic = marks is None
    marks = (
        round_marks(predictor, [prevalence] if is_proc else [], roc=not is_proc)
        if is_automatic
        else as_float_array(marks, "marks")
    )
    marks = np.atleast_1d(marks)
    for kind, threshold in signs.items():
        point = get_coordinates(predictor.table_or_limit(threshold, prevalence))[0]
        mark(ax, kind, point[0], point[1], name(threshold))
        distances = np.hypot(*(get_coordinates(predictor.table(marks, prevalence)) - point).T)
        marks = marks[~(distances < (2 * MIN_MARK_DISTANCE if is_automatic else MIN_MARK_DISTANCE / 10))]
    if len(marks):
        x, y = get_coordinates(predictor.table(marks, prevalence)).T
        unclip_line(ax.plot(x, y, "o", color=line.get_color(), markersize=3, gid="marks"))
        PointLabels.from_axes(ax).add(x, y, list(map(name, marks)), color=line.get_color())
    return ax


def plot_roc(
    predictor: Predictor,
    *,
    threshold: float | None = None,
    marks: Values = None,
    signs: Signs = None,
    name: ThresholdFormatter | None = None,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Plot the ROC curve: TPP against FPP.

    Parameters
    ----------
    predictor : Predictor
    threshold : float, optional
        Marked with a diamond.
    marks : array_like, optional
        Thresholds to label: round ones by default, and ``[]`` for none.
    signs : dict of str to float, optional
        Further thresholds to mark, by the kind of sign: "information", "youden", "psep" or "crossing".
    name : callable, optional
        Turns a threshold into its label.
    ax : matplotlib.axes.Axes, optional
    **style
        Passed to the line.

    Returns
    -------
    matplotlib.axes.Axes
    """
    check_type(predictor, Predictor, NEEDS_PREDICTOR)
    signs, ax = collect_signs(threshold, signs), create_unit_square(ax, "FPP (1 − specificity)", "TPP (sensitivity)")
    return _draw_marked_curve(ax, predictor, 0.5, ("fpp", "tpp"), marks, signs, name, style)


def plot_proc(
    predictor: Predictor,
    prevalence: PrevalenceArgument,
    *,
    threshold: float | None = None,
    marks: Values = None,
    signs: Signs = None,
    name: ThresholdFormatter | None = None,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Plot the predictive ROC (PROC) curve: PPV against 1 − NPV.

    A model's curve is faded where under one subject in a thousand lies on one side of the threshold.

    Parameters
    ----------
    predictor : Predictor
    prevalence : float or "sample"
    threshold, marks, signs, name, ax, **style
        As for `plot_roc`.

    Returns
    -------
    matplotlib.axes.Axes
    """
    check_type(predictor, Predictor, NEEDS_PREDICTOR)
    p, signs = predictor.resolve_prevalence(prevalence).value, collect_signs(threshold, signs)
    ax = create_unit_square(ax, "1 − NPV (risk if negative)", "PPV (risk if positive)")
    add_prevalence_title(ax, p)
    return _draw_marked_curve(ax, predictor, p, ("one_minus_npv", "ppv"), marks, signs, name, style)


def plot_leaf(
    table: Table, *, estimates: dict[str, Estimate] | None = None, sign: str = "chosen", ax: Axes | None = None
) -> Axes:
    """Plot a test's leaf: the probability of being a case after each result, against the prevalence.

    Parameters
    ----------
    table : Table
        Of one threshold.
    estimates : dict of str to Estimate, optional
        Bands then carry the intervals of the two likelihood ratios to every prevalence.
    sign : str
        The kind of sign that marks the table's own prevalence.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes
    """
    check_type(table, Table, NEEDS_ONE_TEST)
    if np.size(table.youden) != 1:
        raise InputError(f"A leaf plot shows one test: {NEEDS_ONE_TEST}.")
    if estimates is not None and not (isinstance(estimates, dict) and "lr_positive" in estimates):
        raise InputError("estimates must be those of count_estimates or of a bootstrap.")
    ax, leaf = create_unit_square(ax, "Prevalence", "Risk of being a case"), table.at(LEAF_PREVALENCES)
    ax.fill_between(LEAF_PREVALENCES, leaf.one_minus_npv, leaf.ppv, color=GREY, alpha=0.12, linewidth=0)
    curves = [
        ("ppv", "lr_positive", "PPV", ORANGE, LEAF_LABEL_POSITIONS),
        ("one_minus_npv", "lr_negative", "1 − NPV", BLUE, LEAF_LABEL_POSITIONS[::-1]),
    ]
    if np.size(table.prevalence) == 1:
        p, ends = float(table.prevalence), [float(table.one_minus_npv), float(table.ppv)]
        ax.plot([p, p], ends, color="black", linewidth=0.8, gid="gap")
        mark(ax, sign, [p, p], ends)
        add_prevalence_title(ax, p)
        PointLabels.from_axes(ax).add(
            [p, p], ends, [f"{e:.2g}" if 1e-4 < e < 0.1 else f"{e:.2f}" for e in ends], weight="bold"
        )
    for measure, ratio, label, color, (preferred, alternative) in curves:
        unclip_line(ax.plot(LEAF_PREVALENCES, getattr(leaf, measure), color=color, gid=measure))
        if estimates:
            ratios = np.array([[estimates[ratio].low], [estimates[ratio].high]])
            band = compute_posterior(ratios, LEAF_PREVALENCES)
            ax.fill_between(LEAF_PREVALENCES, *band, color=color, alpha=0.2, linewidth=0, gid=f"{measure} band")
        position = preferred if abs(preferred - np.mean(table.prevalence)) > 0.15 else alternative
        PointLabels.from_axes(ax).add([position], [getattr(table.at(position), measure)], [label], color=color)
    return ax
