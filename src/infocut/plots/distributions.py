"""The plot of the scores themselves."""

import numpy as np
from matplotlib.axes import Axes

from ..maths.predictor import NEEDS_PREDICTOR, Predictor
from ..maths.validation import check_number, check_type
from .layout import BLUE, ORANGE
from .markers import ensure_axes
from .scale import MAX_RATING_SCORES, create_scale

THRESHOLD_LINE_HEIGHT = 0.84  # of the axes, so that it stays below the legend
HEADROOM = 1.28


def plot_distributions(predictor: Predictor, *, threshold: float | None = None, ax: Axes | None = None) -> Axes:
    """Plot the scores of cases and of non-cases: densities for a model, and histograms for a sample.

    A sample's outermost bars also hold the scores beyond them. Strongly skewed scores get a logarithmic axis.

    Parameters
    ----------
    predictor : Predictor
    threshold : float, optional
        Drawn as a vertical line. A model's densities are shaded on its positive side.
    ax : matplotlib.axes.Axes, optional

    Returns
    -------
    matplotlib.axes.Axes
    """
    check_type(predictor, Predictor, NEEDS_PREDICTOR)
    ax, scale = ensure_axes(ax), create_scale(predictor)
    if threshold is not None:
        threshold, scores = check_number(threshold, "threshold"), scale.scores[:: predictor.sign]
        index = np.sum(predictor.orient(scores) <= predictor.orient(threshold))
        if len(scores) <= MAX_RATING_SCORES and 0 < index < len(scores):  # between two bars, not through one
            threshold = float(scores[index - 1 : index + 1].mean())
    x, heights = scale.compute_outlines(ax, threshold)
    if threshold is not None and x[0] <= threshold <= x[-1]:
        ax.axvline(threshold, ymax=THRESHOLD_LINE_HEIGHT, color="black", linewidth=0.8, gid="chosen")
    for y, label, color, linestyle in zip(heights, ["non-cases", "cases"], [BLUE, ORANGE], ["--", "-"], strict=True):
        ax.plot(x, y, color=color, linestyle=linestyle, label=label, gid=label)
        ax.fill_between(x, y, where=scale.get_shading(x, threshold).tolist(), color=color, alpha=0.2, linewidth=0)
    xlabel = "Score" if ax.get_xscale() == "linear" else "Score (logarithmic axis)"
    ax.set(xlabel=xlabel, ylabel=scale.height_label, ylim=(0, HEADROOM * scale.get_max_height(heights) or 1))
    ax.legend(loc="upper right", ncols=2, columnspacing=1, handlelength=1.5, borderaxespad=0.2)
    return ax
