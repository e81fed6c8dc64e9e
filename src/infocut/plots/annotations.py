"""Labels for points on a curve, placed when the figure is drawn so that they never overlap."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Bbox, IdentityTransform

DIRECTIONS = np.array([(1, -1), (-1, 1), (1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1)])


class PointLabels(Artist):
    """All the point labels of one axes. Earlier labels are placed first, and one that does not fit is left out.

    A label stays inside the axes and clear of other labels, notes, the legend, curves and other labelled points.
    """

    zorder = 5

    def __init__(self) -> None:
        super().__init__()
        self.points: list[tuple[float, float]] = []
        self.texts: list[Text] = []
        self.set_in_layout(False)

    @classmethod
    def from_axes(cls, ax: Axes) -> PointLabels:
        existing = [artist for artist in ax.artists if isinstance(artist, cls)]
        return existing[0] if existing else ax.add_artist(cls())  # type: ignore[return-value]

    def add(
        self, x: Sequence[float], y: Sequence[float], labels: Sequence[str], has_priority: bool = False, **style: Any
    ) -> None:
        for point, label in zip(zip(x, y, strict=True), labels, strict=True):
            if np.isfinite(point).all():
                text = Text(text=label, ha="center", va="center", fontsize=7, parse_math=False, **style)
                text.set(figure=self.figure, transform=IdentityTransform())
                self.points.insert(0 if has_priority else len(self.points), point)
                self.texts.insert(0 if has_priority else len(self.texts), text)

    def draw(self, renderer: Any) -> None:
        ax: Any = self.axes
        if not self.points:
            return
        point_size = renderer.points_to_pixels(1)
        points = ax.transData.transform(self.points)
        occupied = [a.get_window_extent(renderer) for a in [*ax.texts, ax.get_legend()] if a is not None]
        lines = [line for line in ax.lines if line.get_linestyle() != "None"]
        curves = np.concatenate(
            [points, *(_sample_line(line, point_size) for line in lines if line.get_gid() != "diagonal")]
        )
        curves_and_diagonal = np.concatenate(
            [curves, *(_sample_line(line, point_size) for line in lines if line.get_gid() == "diagonal")]
        )
        for point, text in zip(points, self.texts, strict=True):
            text.set_visible(True)
            half_size = np.array(text.get_window_extent(renderer).size) / 2 + point_size
            near, far = (
                [
                    Bbox([c - half_size, c + half_size])
                    for gap in gaps
                    for c in point + DIRECTIONS * (half_size + gap * point_size)
                ]
                for gaps in [(4, 6) if text.get_fontweight() == "bold" else (1.5, 3.5), (8, 12, 17)]
            )
            # Only as a last resort does a label cross the diagonal, or stand further off on a leader line.
            for box, obstacles in [*product(near, [curves_and_diagonal]), *product(near + far, [curves])]:
                is_inside = (box.min >= ax.bbox.min).all() and (box.max <= ax.bbox.max).all()
                if is_inside and not box.count_overlaps(occupied) and not box.count_contains(obstacles):
                    distances = np.hypot(*(points - box.min - half_size).T)
                    # It must read as this point's: by being nearest, or by being the bold one beside a sign.
                    if (
                        text.get_fontweight() == "bold"
                        or np.hypot(*(point - box.min - half_size)) <= distances.min() + point_size
                    ):
                        text.set_position(tuple(box.min + half_size))
                        text.draw(renderer)
                        if box in far:
                            leader = np.transpose([point, point.clip(box.min, box.max)])
                            Line2D(*leader, linewidth=0.4, color=text.get_color(), figure=self.figure).draw(renderer)
                        occupied.append(box)
                        break
            else:
                text.set_visible(False)


def _sample_line(line: Any, spacing: float) -> np.ndarray:
    """Return points at even steps along a line, in pixels."""
    xy = line.get_transform().transform(line.get_xydata())
    xy = xy[np.isfinite(xy).all(1)]
    if len(xy) < 2:
        return xy
    length = np.append(0, np.hypot(*np.diff(xy, axis=0).T).cumsum())
    positions = np.linspace(0, length[-1], int(min(length[-1] / spacing, 5000)) + 2)
    return np.c_[np.interp(positions, length, xy[:, 0]), np.interp(positions, length, xy[:, 1])]
