"""What all the plots share: their axes, the signs for special thresholds, and the choice of thresholds to label."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
lazy import matplotlib.pyplot as plt

from ..errors import InputError
from ..maths.predictor import Predictor
from ..maths.table import Values
from ..maths.validation import check_type
from .annotations import PointLabels
from .layout import GREEN, GREY, PINK, YELLOW

SIGNS: dict[str, tuple[str, float, str, str]] = {  # marker, size, fill, and its words in a key
    "chosen": ("D", 5, "white", "chosen threshold"),
    "observed": ("o", 4, "black", "as observed"),
    "information": ("*", 9, YELLOW, "most information"),
    "youden": ("^", 6.5, GREEN, "greatest J"),
    "psep": ("s", 5, PINK, "greatest PSEP"),
    "crossing": ("X", 7, "white", "crosses the diagonal"),
}
MIN_SPACING, MIN_CORNER_DISTANCE = 0.13, 0.09  # of the axes' width: between automatic marks, and from them to a corner
MAX_MARKED_SCORES = 12  # a sample with no more is marked at its observed scores
type ThresholdFormatter = Callable[[float], str]
"""Turns a threshold into its label."""


def ensure_axes(ax: Axes | None) -> Axes:
    if ax is None:
        ax = plt.subplots(figsize=(4.2, 4.2), layout="constrained")[1]
    check_type(ax, Axes, "pass one matplotlib axes as ax")
    return ax


def create_unit_square(ax: Axes | None, xlabel: str, ylabel: str) -> Axes:
    """Set up unit axes with the diagonal, on which a test tells nothing."""
    ax = ensure_axes(ax)
    if not any(line.get_gid() == "diagonal" for line in ax.lines):
        ax.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=0.8, gid="diagonal")
        ax.set(xticks=np.linspace(0, 1, 6), yticks=np.linspace(0, 1, 6))
    ax.set(xlim=(0, 1), ylim=(0, 1), xlabel=xlabel, ylabel=ylabel, aspect="equal")
    return ax


def unclip_line(lines: list[Any]) -> Any:
    """Let a line that runs along the edge of the axes show at its full width."""
    lines[0].set(clip_on=False, in_layout=False, zorder=lines[0].get_zorder() + 1)
    return lines[0]


def add_prevalence_title(ax: Axes, prevalence: float) -> None:
    title, value = ax.get_title("right"), f"{prevalence:.3g}"
    if value not in title.replace(",", "").split():
        ax.set_title(f"{title}, {value}" if title else f"prevalence {value}", loc="right", size=8, weight="normal")


def create_formatter(predictor: Predictor, formatter: ThresholdFormatter | None = None) -> ThresholdFormatter:
    """Return the caller's ``formatter``, or one that uses the fewest digits that keep a threshold's meaning."""
    if formatter is not None and not callable(formatter):
        raise InputError("name must be a function that turns a threshold into its label.")

    def format_threshold(threshold: float) -> str:
        return f"{predictor.rounded(threshold) + 0.0:,.12g}".replace("-", "−").replace("inf", "∞")

    return formatter or format_threshold


def mark(ax: Axes, kind: str, x: Values, y: Values, label: str | None = None) -> None:
    """Draw one of the `SIGNS`, which mean the same in every plot.

    Parameters
    ----------
    ax : Axes
    kind : str
        A key of `SIGNS`, such as "information" or "youden".
    x, y : float
        In data coordinates.
    label : str, optional
        Text beside the marker.
    """
    if str(kind) not in SIGNS:
        raise InputError(f"There is no sign for {kind!r}: use {', '.join(SIGNS)}.")
    marker, size, fill, _ = SIGNS[kind]
    style = {"color": "black", "markerfacecolor": fill, "markeredgewidth": 0.7, "markersize": size}
    unclip_line(ax.plot(x, y, marker, **style, zorder=4, gid=kind))  # type: ignore[arg-type]
    if label:
        PointLabels.from_axes(ax).add([x], [y], [label], has_priority=True, weight="bold")


def key(figure: Figure, **words: str) -> None:
    """Add a legend under a figure for its signs and named lines. ``words`` replace a sign's usual label."""
    entries: dict[str, Any] = {}
    for ax in figure.axes:
        handles, labels = ax.get_legend_handles_labels()
        entries |= {} if ax.get_legend() else dict(zip(labels, handles, strict=True))
        for line in ax.lines:
            if (kind := str(line.get_gid())) in SIGNS and line.get_linestyle() == "None":
                entries[words.get(kind, SIGNS[kind][3])] = line
            elif kind == "curve" and line.get_alpha():
                entries.setdefault("hardly any subjects", line)
    columns = 4 if figure.get_figwidth() > 5 else 2
    legend = figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns, columnspacing=1.2)
    for text in legend.get_texts():
        text.set_parse_math(False)


def round_marks(predictor: Predictor, prevalences: Sequence[float] = (), roc: bool = True, most: int = 9) -> np.ndarray:
    """Select round thresholds whose points are spread out along a curve.

    Parameters
    ----------
    predictor : Predictor
    prevalences : sequence of float
        Keep the points apart on the PROC plot at each of these.
    roc : bool
        Whether to keep them apart on the ROC plot.
    most : int
        The maximum number of thresholds.

    Returns
    -------
    ndarray
        Ascending thresholds, for the ``marks`` of `plot_roc` and `plot_proc`.
    """
    thresholds = predictor.curve(0.5)[0]
    finite = np.sort(thresholds[np.isfinite(thresholds)])
    if len(finite) <= MAX_MARKED_SCORES:
        candidates = finite
    else:
        low, high = predictor.span(0.001)
        ticks = [MaxNLocator(n, steps=[1, 2, 5, 10]).tick_values(low, high) for n in (5, 12, 30)]
        quantiles = np.quantile(finite, np.linspace(0.1, 0.9, 25), method="nearest")
        candidates = np.concatenate([*ticks, [float(f"{t:.{digits}g}") for digits in (1, 2) for t in quantiles]])
    table = predictor.table(candidates, 0.5)
    plots: Iterable[tuple[Values, Values]] = [
        *([(table.fpp, table.tpp)] if roc else []),
        *((shifted.one_minus_npv, shifted.ppv) for shifted in map(table.at, prevalences)),
    ]
    points = np.transpose(np.array(plots), (2, 0, 1))  # by candidate, plot and coordinate
    spacing, chosen = MIN_SPACING / np.sqrt(points.shape[1]), list[int]()
    for i, point in enumerate(points):
        is_in_corner = (np.minimum(point, 1 - point).max(1) < MIN_CORNER_DISTANCE / points.shape[1]).any()
        if (
            np.isfinite(point).all()
            and not is_in_corner
            and (np.linalg.norm(points[chosen] - point, axis=2) > spacing).all()
        ):
            chosen.append(i)
    return np.sort(candidates[chosen[:most]])
