"""The explorer: six linked plots and a table that follow three controls, in the reader's browser.

Python supplies the rates at each threshold, and the positions along the axis of scores. The page applies the prevalence
and the threshold probability, so it needs no kernel and no network.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..errors import InputError
from ..maths.predictor import NEEDS_PREDICTOR, Predictor
from ..maths.table import Table
from ..maths.validation import check_type
from ..plots.scale import create_scale

DEFAULT_PREVALENCE = 0.3
MARGIN = 0.15  # of the range of scores, by which a model's slider reaches beyond it
MAX_TICKS = 6
SCRIPTS = ("panel.js", "explorer.js")


@dataclass(frozen=True, repr=False)
class Explorer:
    """It shows itself in JupyterLab, and can be saved as a page."""

    fragment: str

    @property
    def page(self) -> str:
        head = '<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>Explorer</title>'
        return f'<!DOCTYPE html><html lang="en"><head>{head}</head><body>{self.fragment}</body></html>'

    def save(self, file: str | Path) -> None:
        Path(file).write_text(self.page)

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="Explorer" srcdoc="{escape(self.page)}" style="width:100%;height:780px;border:0"></iframe>'
        )


def _serialize_numbers(values: Any) -> list[float | None]:
    """Round to seven digits for JSON, which has neither NaN nor infinity."""
    return [None if np.isnan(x) else float(f"{min(x, 1e300):.7g}") for x in np.ravel(values).tolist()]


def _serialize_rates(table: Table, *extra: str) -> dict[str, list[float | None]]:
    names = "tpp", "fpp", "lr_positive", "lr_negative", *extra
    return {name: _serialize_numbers(getattr(table, name)) for name in names}


def _get_positions(ax: Axes, scores: np.ndarray) -> list[float | None]:
    """Return each score's share of the way along the x axis."""
    transform = ax.xaxis.get_transform()
    low, high = transform.transform(np.array(ax.get_xlim()))
    return _serialize_numbers((transform.transform(scores) - low) / (high - low))


def _list_ticks(ax: Axes) -> list[tuple[float | None, str]]:
    low, high = ax.get_xlim()
    ticks = np.array([tick for tick in ax.get_xticks() if low <= tick <= high] or [low, high])
    ticks = ticks[:: -(-len(ticks) // MAX_TICKS)]
    return list(zip(_get_positions(ax, ticks), (f"{tick:.10g}" for tick in ticks), strict=True))


def _serialize_predictor(name: str, predictor: Predictor, prevalence: float, description: str) -> dict[str, Any]:
    ax = Figure().subplots()  # the package's plots choose the range of scores, and whether it is logarithmic
    scale = create_scale(predictor)
    x, (noncases, cases) = scale.compute_outlines(ax)
    is_linear = ax.get_xscale() == "linear"
    margin = MARGIN * (x[-1] - x[0]) if is_linear and not scale.step_side else 0
    ax.set_xlim(x[0] if 0 <= x[0] < margin else x[0] - margin, x[-1] + margin)
    thresholds, labels = scale.list_slider_thresholds(*ax.get_xlim(), is_linear)
    if not len(thresholds):
        raise InputError(f"{name!r} has no finite score, so there is no threshold to move.")
    heights = {"non-cases": _serialize_numbers(noncases), "cases": _serialize_numbers(cases)}
    return {
        "name": name,
        "description": description,
        "sign": predictor.sign,
        "stepSide": scale.step_side,
        "prevalence": prevalence,
        "thresholds": thresholds.tolist(),
        "positions": _get_positions(ax, thresholds),
        "ticks": _list_ticks(ax),
        "labels": labels,
        "rates": _serialize_rates(predictor.table(thresholds, prevalence), "fnp", "tnp", "capacity"),
        "curve": _serialize_rates(predictor.curve(prevalence)[1]),
        "outlines": {"positions": _get_positions(ax, x), "label": scale.height_label, **heights},
    }


def explore(
    predictors: Mapping[str, Predictor],
    prevalences: Mapping[str, float] | None = None,
    descriptions: Mapping[str, str] | None = None,
) -> Explorer:
    """Create an explorer of some models and samples.

    Parameters
    ----------
    predictors : dict of str to Predictor
        By the names that the page shows.
    prevalences : dict of str to float, optional
        The prevalence of each until the reader sets one. The default is 0.3.
    descriptions : dict of str to str, optional
        Plain text that the page shows for each.

    Returns
    -------
    Explorer
        Its page holds each sample's scores.
    """
    prevalences, descriptions = prevalences or {}, descriptions or {}
    for mapping in predictors, prevalences, descriptions:
        check_type(mapping, Mapping, "give a dict by name, such as {'Mine': sample}")
    if not predictors:
        raise InputError("There is nothing to explore: give a dict by name, such as {'Mine': sample}.")
    entries = []
    for name, predictor in predictors.items():
        check_type(predictor, Predictor, NEEDS_PREDICTOR)
        prevalence = predictor.resolve_prevalence(prevalences.get(name, DEFAULT_PREVALENCE)).value
        entries.append(_serialize_predictor(str(name), predictor, prevalence, str(descriptions.get(name, ""))))
    data = json.dumps(entries, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")
    controls, *scripts = ((files(__package__) / name).read_text() for name in ("controls.html", *SCRIPTS))
    return Explorer(f"{controls}<script>{{\n{''.join(scripts)}\nstartExplorer({data});\n}}</script>")
