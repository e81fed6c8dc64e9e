"""The axis of scores, and how curves along it are drawn: smoothly, or in steps."""

from functools import cached_property
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from ..maths.predictor import Predictor
from ..maths.table import Table

OMITTED_TAIL = 0.002  # of each class, beyond either end of the axis
MAX_RATING_SCORES = 40  # a sample with no more has a bar for each
MIN_BINS, SMOOTH_POINTS = 12, 400
MIN_SIDE_SHARE = 1e-3  # of the subjects: a smooth curve is faded where fewer lie on one side of the threshold
EDGE_MARGIN = 1e-9  # of a bin, so that rounding does not move a score across an edge
MIN_SLIDER_STEPS = 300
END_STEP_SHARE = 0.08  # of the range of scores, by which the outermost steps reach beyond it


class Scale:
    """The scale of a predictor whose table changes smoothly with the threshold."""

    height_label = "Density"
    step_side: Literal["pre", "post"] | None = None  # as matplotlib's ``step``

    def __init__(self, predictor: Predictor) -> None:
        self.predictor = predictor

    @cached_property
    def scores(self) -> np.ndarray:
        """The finite thresholds of the predictor's curves, in ascending order."""
        thresholds = self.predictor.curve(0.5)[0]
        return np.sort(thresholds[np.isfinite(thresholds)])

    def configure_axis(self, ax: Axes, step_count: int) -> np.ndarray:
        """Set up the x axis, which is logarithmic for strongly skewed scores. Return scores at even steps along it."""
        (low, high), (body_low, body_high) = self.predictor.span(OMITTED_TAIL), self.predictor.span(0.2)
        scores, lower_median = self.scores, self.predictor.span(0.5)[0]
        if len(scores) > MAX_RATING_SCORES / 2 and low >= 0 and high - low > 25 * (lower_median - low):
            if low > 0:
                ax.set_xscale("log")
                low, high = max(low, 1e-3 * lower_median), min(high, 1e4 * lower_median)
                ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 200 * low else (1,), numticks=9))
            else:  # linear from zero to the power of ten below the smallest scores
                ax.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(np.quantile(scores[scores > 0], 0.05))))
            ax.xaxis.set(major_formatter=FuncFormatter(lambda x, _: f"{x:,.10g}"), minor_formatter=NullFormatter())
        elif len(scores) > MAX_RATING_SCORES:  # heavy tails would compress the body into a spike
            margin = 4 * (body_high - body_low) or np.inf
            low, high = max(low, body_low - margin), min(high, body_high + margin)
            if ax.get_xscale() == "linear":
                ax.ticklabel_format(axis="x", useOffset=False)
                ax.xaxis.set_major_locator(MaxNLocator(4 if high - low < 0.02 * abs(high) else 7, steps=[1, 2, 5, 10]))
        transform = ax.xaxis.get_transform()
        first, last = transform.transform(np.array([low, high]))
        return transform.inverted().transform(np.linspace(first, last, step_count + 1))

    def prepare_profile(self, ax: Axes) -> tuple[np.ndarray, dict[str, Any]]:
        """Set up the axis for a measure against the threshold. Return the thresholds, and the line style."""
        return self.configure_axis(ax, SMOOTH_POINTS), {}

    def prepare_posterior(self, ax: Axes) -> tuple[np.ndarray, dict[str, Any]]:
        """Set up the axis for a property of a subject's score. Return the scores, and the line style."""
        return self.configure_axis(ax, SMOOTH_POINTS), {}

    def fill_profile(self, ax: Axes, x: np.ndarray, y: np.ndarray, mask: np.ndarray, **style: Any) -> None:
        """Shade under a profile at the thresholds in ``mask``."""
        ax.fill_between(x, y, where=mask.tolist(), **style)

    def _get_shares_below(self, edges: np.ndarray) -> np.ndarray:
        table = self.predictor.table(edges, 0.5)
        return np.array([table.fpp, table.tpp] if self.predictor.lower_is_case else [table.tnp, table.fnp])

    def compute_outlines(self, ax: Axes, threshold: float | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Set up the axis for the distributions. Return scores, and the non-cases' and the cases' heights there."""
        edges = self.configure_axis(ax, SMOOTH_POINTS)
        widths = np.diff(ax.xaxis.get_transform().transform(edges))
        return (edges[1:] + edges[:-1]) / 2, np.diff(self._get_shares_below(edges)) / widths

    def get_shading(self, x: np.ndarray, threshold: float | None) -> np.ndarray:
        """Return where an outline is filled: on the positive side of any threshold."""
        return np.full(len(x), True) if threshold is None else self.predictor.orient(x - threshold) > 0

    def get_max_height(self, heights: np.ndarray) -> float:
        """Return the height that the axis must show, which omits a density's pole."""
        return min(heights.max(), 5 * np.quantile(heights, 0.95, axis=1).max())

    def find_populated(self, table: Table) -> np.ndarray | None:
        """Return the part of a PROC curve that is drawn solid, or None if no part is faded."""
        return table.joint.sum(1).min(0) >= MIN_SIDE_SHARE

    def list_slider_thresholds(self, low: float, high: float, is_linear: bool) -> tuple[np.ndarray, list[float]]:
        """Return the thresholds of a slider and their labels: round numbers, so that any published one is included."""
        if is_linear:
            factor = 10.0 ** -int(np.floor(np.log10((high - low) / MIN_SLIDER_STEPS)))
            thresholds = np.arange(np.ceil(low * factor), high * factor) / factor
        else:
            grid = np.geomspace(max(low, high / 1e6), high, 20 * MIN_SLIDER_STEPS)
            thresholds = np.unique([float(f"{x:.3g}") for x in grid])
        return thresholds, thresholds.tolist()


class StepScale(Scale):
    """The scale of a predictor whose table jumps at each observed score."""

    height_label = "Share of the class"

    def __init__(self, predictor: Predictor) -> None:
        super().__init__(predictor)
        self.step_side = "pre" if predictor.lower_is_case else "post"

    def prepare_profile(self, ax: Axes) -> tuple[np.ndarray, dict[str, Any]]:
        limits = self.configure_axis(ax, SMOOTH_POINTS)[[0, -1]]
        if len(self.scores) > MAX_RATING_SCORES:
            ax.set_xlim(*limits)
        return self.scores, {"drawstyle": f"steps-{self.step_side}"}

    def prepare_posterior(self, ax: Axes) -> tuple[np.ndarray, dict[str, Any]]:
        """A score's value reaches back to the previous score, so the curve jumps exactly at a threshold."""
        self.prepare_profile(ax)
        transform = ax.xaxis.get_transform()
        low, high = transform.transform(self.scores[[0, -1]]) if len(self.scores) else (0.0, 0.0)
        margin = END_STEP_SHARE * (high - low) or 1
        before, after = transform.inverted().transform(np.array([low - margin, high + margin]))
        style: dict[str, Any] = {"drawstyle": "steps-post" if self.predictor.lower_is_case else "steps-pre"}
        if len(self.scores) <= MAX_RATING_SCORES:
            style |= {"marker": "o", "markersize": 2.5, "markevery": slice(1, -1)}
        return np.r_[before, self.scores, after], style

    def fill_profile(self, ax: Axes, x: np.ndarray, y: np.ndarray, mask: np.ndarray, **style: Any) -> None:
        ax.fill_between(x, y * mask, step=self.step_side, **style)  # each step runs on to the next score

    def _create_bin_edges(self, ax: Axes) -> np.ndarray:
        """Return bins of equal width on the axis. Ratings get a whole number of steps in each."""
        edges = self.configure_axis(ax, int(np.clip(1.2 * np.sqrt(len(self.scores)), MIN_BINS, MAX_RATING_SCORES)))
        if ax.get_xscale() != "linear":
            return edges
        low, width = edges[0], edges[1] - edges[0] or 1.0
        if len(self.scores) > 1:
            step = max(np.diff(self.scores).min(), width / 100)
            width, low = step * np.ceil(width / step), low - step / 2
        return low + width * np.arange(max(np.ceil((edges[-1] - low) / width), 1) + 1)

    def _align_edges(self, edges: np.ndarray, threshold: float, ax: Axes) -> np.ndarray:
        """Shift the bins so that one edge is ``threshold``, and no bar holds both positive and negative scores."""
        transform = ax.xaxis.get_transform()
        first, second, last, position = transform.transform(np.r_[edges[:2], edges[-1], threshold])
        width = second - first
        steps = np.arange(
            np.floor((first - position) / width + EDGE_MARGIN), (last - position) / width + 1 - EDGE_MARGIN
        )
        shifted = transform.inverted().transform(position + width * (steps + self.predictor.sign * EDGE_MARGIN))
        return np.where(steps == 0, threshold, shifted)

    def compute_outlines(self, ax: Axes, threshold: float | None = None) -> tuple[np.ndarray, np.ndarray]:
        edges = self._create_bin_edges(ax)
        if threshold is not None and edges[0] <= threshold <= edges[-1]:
            edges = self._align_edges(edges, threshold, ax)
        shares = self._get_shares_below(edges)
        shares[:, 0], shares[:, -1] = 0, 1  # the outermost bars also hold the scores beyond them
        return edges.repeat(2), np.pad(np.diff(shares).repeat(2, axis=1), [(0, 0), (1, 1)])

    def get_shading(self, x: np.ndarray, threshold: float | None) -> np.ndarray:
        return np.full(len(x), True)

    def get_max_height(self, heights: np.ndarray) -> float:
        return heights.max()

    def find_populated(self, table: Table) -> None:
        return None

    def list_slider_thresholds(self, low: float, high: float, is_linear: bool) -> tuple[np.ndarray, list[float]]:
        return self.scores, list(map(self.predictor.rounded, self.scores))


def create_scale(predictor: Predictor) -> Scale:
    return (StepScale if predictor.step_count else Scale)(predictor)
