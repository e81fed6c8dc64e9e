"""The notebooks' theme, and the way in which a figure is shown and, during a build, saved."""

import os
import re
from io import BytesIO
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import matplotlib.style
import numpy as np
from IPython.display import display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from ..errors import InputError
from ..plots.layout import PRINT_DPI, THEME, freeze_layout, outer_labels, panels, render_figure, title
from ..plots.markers import key, mark, round_marks
from .formatting import say

__all__ = ["key", "mark", "outer_labels", "panels", "round_marks", "show", "title", "use_theme"]
PIXELS_PER_INCH = 110  # CSS pixels at which a figure is displayed
SCREEN_REDUCTION = 2  # print pixels for each embedded pixel, across and down
PALETTE_SIZE = 256
UNTRACKED_PREFIX = "more/"
UNTRACKED_SETTINGS: dict[Any, Any] = {"pdf.fonttype": 3}  # embedding TrueType would double the time to write a PDF


def use_theme() -> None:
    """Give a notebook's figures the project's look, whatever the user's own settings are."""
    matplotlib.style.use(["default", THEME])


def format_plotted_numbers(figure: Figure) -> str:
    """Return the points of every line in a figure as CSV, by panel and series."""
    rows = ["panel,line,series,x,y"]
    for panel, ax in zip(ascii_uppercase, figure.axes, strict=False):
        lines = [line for line in ax.lines if line.get_gid() != "populated"]  # which repeats part of its curve
        for number, line in enumerate(lines):
            rows += [
                f"{panel},{number},{line.get_gid() or ''},{x:.7g},{y:.7g}" for x, y in np.asarray(line.get_xydata())
            ]
    return "\n".join(rows).replace(",nan", ",") + "\n"


def rasterize_figure(figure: Figure) -> Image.Image:
    """Draw a figure once, at print resolution, for both its PNG file and its embedded picture."""
    original_dpi, original_canvas = figure.dpi, figure.canvas
    figure.set_dpi(PRINT_DPI)  # before the layout, so that it and the drawing share their text metrics
    canvas = FigureCanvasAgg(figure)
    freeze_layout(figure)
    canvas.draw()
    image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba()).convert("RGB")
    figure.set_canvas(original_canvas)
    figure.set_dpi(original_dpi)
    return image


def _encode_for_screen(image: Image.Image) -> bytes:
    """Return a reduced PNG with a palette, which is under half the size of a true-colour one."""
    buffer, reduced = BytesIO(), image.reduce(SCREEN_REDUCTION)
    reduced.quantize(PALETTE_SIZE, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(buffer, "png")
    return buffer.getvalue()


def _save_figure(figure: Figure, image: Image.Image, name: str) -> None:
    """Write a figure's files to the directories that the build or the tests name in the environment."""
    if directory := os.environ.get("INFOCUT_FIGURES"):
        Path(directory, name).parent.mkdir(parents=True, exist_ok=True)
        image.save(Path(directory, f"{name}.png"), dpi=(PRINT_DPI, PRINT_DPI))
        with matplotlib.rc_context(UNTRACKED_SETTINGS if name.startswith(UNTRACKED_PREFIX) else {}):
            Path(directory, f"{name}.pdf").write_bytes(render_figure(figure, "pdf"))
    if directory := os.environ.get("INFOCUT_NUMBERS"):
        Path(directory).mkdir(parents=True, exist_ok=True)
        Path(directory, f"{Path(name).name}.csv").write_bytes(format_plotted_numbers(figure).encode())


def show(
    figure: Figure, name: str | None = None, *, number: str = "", caption: str = "", redraws: str = "", alt: str = ""
) -> None:
    """Display a figure with its caption.

    During a build, one with a name is also saved as PNG, PDF and its plotted numbers. A notebook that is run by hand
    writes nothing.

    Parameters
    ----------
    figure : Figure
    name : str, optional
        The file name under figures/, with no suffix. Git ignores the names that start with "more/".
    number : str
        The figure's number in the book, such as "3.1". The build supplies it to a top-level call with a caption.
    caption : str
        Markdown.
    redraws : str
        The published figure that this one reproduces.
    alt : str
        The image's alternative text. The default is its number or name.
    """
    if name and not re.fullmatch(r"(\w[\w-]*/)?\w[\w.-]*", name):
        raise InputError(f"A figure's name may hold letters, digits, '.', '-' and '_', not {name!r}.")
    label = f"**Figure {number}**" + (f" ({redraws}, redrawn)." if redraws else ".")
    caption = f"{label} {' '.join(caption.split())}" if number else caption
    picture = {"width": round(figure.get_figwidth() * PIXELS_PER_INCH), "alt": alt or f"Figure {number or name}"}
    metadata = {"image/png": picture, "infocut": {"name": name, "number": number, "caption": caption}}
    image = rasterize_figure(figure)
    display({"image/png": _encode_for_screen(image)}, metadata=metadata, raw=True)
    if caption:
        say(caption)
    if name:
        _save_figure(figure, image, name)
