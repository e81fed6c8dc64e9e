"""The project's one look for figures, and lettered panels at a journal's widths."""

from collections.abc import Iterable
from io import BytesIO
from string import ascii_uppercase
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK, SKY, GREY, YELLOW = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#777777",
    "#F0E442",
)
PAGE_WIDTH = 7.0  # inches, a journal's full text width
PRINT_DPI = 300
THEME: dict[Any, Any] = {
    "font.sans-serif": ["DejaVu Sans"],  # ships with matplotlib, so text is the same everywhere
    "font.size": 8.5,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.fontsize": 7.5,
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, PINK, SKY, GREY]),
    "axes.titlelocation": "left",
    "axes.titlesize": 8.5,
    "axes.titleweight": "bold",
    "axes.titley": 1.0,
    "axes.titlepad": 5,
    "axes.linewidth": 0.7,
    "figure.titleweight": "bold",
    "figure.titlesize": 9,
    "figure.constrained_layout.w_pad": 0.06,
    "xtick.major.size": 3,
    "ytick.major.size": 3,
    "lines.linewidth": 1.4,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "infocut",
}
UNDATED_METADATA = {
    "png": {"Software": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
    "svg": {"Date": None},
}


def panels(rows: int = 1, columns: int = 1, *, height: float | None = None, share: Any = False) -> tuple[Figure, Any]:
    """Create a figure with one axes at column width, or with a lettered grid at page width.

    Parameters
    ----------
    rows, columns : int
    height : float, optional
        In inches. By default the panels are square.
    share : bool or str
        The ``sharex`` and ``sharey`` of `Figure.subplots`.

    Returns
    -------
    Figure, Axes or ndarray of Axes
        Several axes are flattened in reading order.
    """
    width = PAGE_WIDTH if columns > 1 else PAGE_WIDTH / 2
    figure = Figure((width, height or rows * width / columns + 0.1), layout="constrained")
    axes = np.ravel(figure.subplots(rows, columns, sharex=share, sharey=share))
    if len(axes) == 1:
        return figure, axes[0]
    for ax, letter in zip(axes, ascii_uppercase, strict=False):
        ax.set_title(letter)
    return figure, axes


def title(ax: Axes, text: str) -> None:
    """Add plain text to a panel's letter."""
    ax.set_title(f"{ax.get_title('left')}  {text}".strip(), parse_math=False)


def outer_labels(axes: Iterable[Axes]) -> None:
    """Keep axis labels on the left and bottom panels only."""
    for ax in axes:
        ax.label_outer()


def freeze_layout(figure: Figure) -> None:
    """Run a figure's layout engine and remove it, since one layout serves every format."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)


def render_figure(figure: Figure, image_format: str = "png", dpi: int = PRINT_DPI) -> bytes:
    """Return a figure as PNG, PDF or SVG, with the same bytes every time."""
    freeze_layout(figure)
    buffer = BytesIO()
    figure.savefig(buffer, format=image_format, dpi=dpi, metadata=UNDATED_METADATA[image_format])
    return buffer.getvalue()
