"""The report as one HTML page that needs no network and runs no script."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.resources import files
from itertools import count
from typing import Any

import matplotlib.style
from jinja2 import Template
from matplotlib.axes import Axes

from ...plots.layout import PRINT_DPI, THEME, render_figure
from ..analysis import StepCallback
from ..output import tables, text_output
from ..output.text_output import Block
from ..results import MarkerResult, StudyResult
from .figures import Panels, create_panel, draw_roc_curves
from .findings import describe_findings
from .legends import describe_comparison_figure, describe_ranks, list_legends
from .methods import describe_methods

SCREEN_DPI = 150
MAX_ILLUSTRATED_MARKERS = 5


def select_illustrated(result: StudyResult) -> list[str]:
    """Return the names of the best markers, whose panels are on the page."""
    return [marker.name for marker in result.ranked_markers[:MAX_ILLUSTRATED_MARKERS]]


class Report:
    """The page, and each panel by a name that is safe for a file. A panel is drawn on request, and not kept."""

    def __init__(self, result: StudyResult) -> None:
        self.result, self.has_several = result, len(result.markers) > 1
        self.panels: dict[str, tuple[str, Callable[[Axes], Any]]] = {}
        self._panel_names: dict[str, list[str]] = {}
        self._legends, self._figure_numbers = {"comparison-roc": describe_comparison_figure(result)}, count(1)
        if self.has_several:
            self.panels["comparison-roc"] = "ROC curves", partial(draw_roc_curves, result.markers)
        for number, marker in enumerate(result.markers, 1):
            prefix = (
                f"{number}-{re.sub('[^A-Za-z0-9_]+', '-', marker.name)[:40].strip('-')}-" if self.has_several else ""
            )
            panels = Panels(marker)
            self.panels |= {prefix + name: panel for name, panel in panels.list_panels(is_for_page=False).items()}
            self._legends |= {prefix + name: legend for name, legend in list_legends(marker).items()}
            self._panel_names[marker.name] = [prefix + name for name in panels.list_panels()]

    @matplotlib.style.context(["default", THEME])
    def render_panel(self, name: str, image_format: str, dpi: int = PRINT_DPI) -> bytes:
        return render_figure(create_panel(*self.panels[name]), image_format, dpi)

    def render_page(self, on_step: StepCallback) -> str:
        template = Template((files(__package__) / "page.html").read_text(), autoescape=True, trim_blocks=True)
        return template.render(blocks=self._generate_blocks(on_step), file=self.result.path.name)

    def _render_figures(self, names: Iterable[str]) -> Block:
        figures = []
        for name in names:
            picture = b64encode(self.render_panel(name, "png", SCREEN_DPI)).decode()
            figures.append((next(self._figure_numbers), self.panels[name][0], picture, self._legends[name]))
        return Block("figures", figures)

    def _generate_blocks(self, on_step: StepCallback) -> Iterator[Block]:
        markers, illustrated = self.result.markers, select_illustrated(self.result)
        if self.has_several:
            yield from text_output.generate_comparison(self.result)
            yield self._render_figures(["comparison-roc"])
        for number, marker in enumerate(markers, 1):
            on_step(f"Drawing marker {number} of {len(markers)}")
            if self.has_several:
                yield Block("marker", marker.label)
            yield from self._generate_marker(marker, marker.name in illustrated)
        heading_kind = "marker" if self.has_several else "heading"
        yield Block(heading_kind, "Methods")
        yield Block("text", describe_methods(self.result))
        yield Block(heading_kind, "Results")
        yield from (Block("text", describe_findings(marker)) for marker in markers)

    def _generate_marker(self, marker: MarkerResult, is_illustrated: bool) -> Iterator[Block]:
        yield from text_output.generate_answer(marker)
        if marker.verdict not in ("fixed", "too_few"):
            yield Block("text", "A threshold looks better in the data that chose it. Corrected figures allow for that.")
        yield from text_output.generate_details(marker)
        yield Block("heading", "The evidence")
        if is_illustrated:
            yield self._render_figures(self._panel_names[marker.name])
        else:
            merit = "net gain" if marker.decision else "AUC"
            omission = f"This page has the panels of the {MAX_ILLUSTRATED_MARKERS} markers with the greatest {merit}."
            yield Block("text", f"{omission} The option --figures writes them for all.")
        fit_failure = marker.binormal if isinstance(marker.binormal, str) else ""
        yield from (Block("text", note) for note in (fit_failure, describe_ranks(marker)) if note)
        if marker.has_rule:
            yield Block("heading", "If the prevalence is different")
            yield Block("text", "This rule's predictive values, if its sensitivity and specificity stay the same.")
            yield Block("table", tables.tabulate_predictive_values(marker))
        if marker.verdict == "recommended" and set(marker.thresholds_by_prevalence.values()) != {marker.rule.level}:
            yield Block(
                "text", "The threshold that would be chosen there. Another threshold has other predictive values."
            )
            yield Block("table", tables.tabulate_other_optima(marker))
        yield from text_output.generate_input_summary(marker, self.result.study)
