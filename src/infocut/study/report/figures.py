"""The report's panels: the package's plots, with the uncertainty of one marker laid over them."""

import textwrap
from collections.abc import Callable, Sequence
from functools import cache, partial
from math import ceil
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.ticker import MaxNLocator, PercentFormatter
lazy import matplotlib.pyplot as plt

from ...maths.inference.decision_curve import compute_default_net_benefit
from ...maths.intervals import Estimate
from ...maths.table import Table
from ...plots.curves import plot_leaf, plot_proc, plot_roc
from ...plots.decisions import draw_marker_curve, draw_posterior_curve, mark_posterior_threshold
from ...plots.distributions import plot_distributions
from ...plots.layout import BLUE, GREY, ORANGE, PAGE_WIDTH, THEME, YELLOW, render_figure
from ...plots.markers import add_prevalence_title, create_formatter, mark
from ...plots.profiles import NATS_PER_UNIT, plot_information, prepare_profile
from ..results import NEAR_SHARE, MarkerResult

BAND: dict[str, Any] = {"color": YELLOW, "alpha": 0.6, "zorder": 0, "gid": "band"}
FIT: dict[str, Any] = {"marks": [], "color": GREY, "linewidth": 0.8, "linestyle": "--", "gid": "fit", "alpha": 1}
MAX_ENLARGED_RISK = 0.15  # a PROC curve that stays so near the left edge gets an enlarged panel too
MAX_OVERLAID_CURVES, MAX_LABEL_LENGTH = 12, 44
# Shares of a panel's size: the left margin with tick labels of three characters, and what each further one adds.
LEFT_MARGIN, CHARACTER_WIDTH, RIGHT_EDGE, BOTTOM_MARGIN, HEIGHT = 0.155, 0.023, 0.96, 0.135, 0.79
GRID_COLUMNS = 3
LEGEND_SHARE = 0.25  # of the range of the data, which is left free above them


def create_panel(title: str, draw: Callable[[Axes], Any]) -> Figure:
    """Draw a figure of one panel at a journal's column width. Computed margins are quicker than a layout engine."""
    figure = Figure((PAGE_WIDTH / 2, PAGE_WIDTH / 2))
    ax = figure.add_axes((LEFT_MARGIN, BOTTOM_MARGIN, RIGHT_EDGE - LEFT_MARGIN, HEIGHT))
    ax.set_title(title)
    draw(ax)
    tick_labels = ax.yaxis.get_major_formatter().format_ticks(list(ax.get_yticks()))
    left = LEFT_MARGIN + CHARACTER_WIDTH * max(max(map(len, tick_labels)) - 3, 1)
    ax.set_position((left, BOTTOM_MARGIN, RIGHT_EDGE - left, HEIGHT))
    return figure


@cache
def has_glyphs(text: str) -> bool:
    """Whether the figures' font can display ``text``."""
    font = get_font(findfont(THEME["font.sans-serif"][0]))
    return all(font.get_char_index(ord(character)) for character in text)


def _shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _set_wrapped_xlabel(ax: Axes, text: str) -> None:
    lines = textwrap.wrap(text, MAX_LABEL_LENGTH, max_lines=2, placeholder="…")
    style: dict[str, Any] = {"size": 7, "labelpad": 1, "linespacing": 1} if len(lines) > 1 else {}
    ax.set_xlabel("\n".join(lines), parse_math=False, **style)


class Panels:
    """Draws one marker's panels. A dot is the headline threshold as observed, and a diamond its estimate."""

    def __init__(self, marker: MarkerResult) -> None:
        self.marker, self.sample, self.p = marker, marker.sample, marker.prevalence
        self.threshold, self.estimates = marker.headline.threshold, marker.headline.estimates
        self.thresholds, self.curve = self.sample.curve(self.p)
        self.fitted_model = getattr(marker.binormal, "model", None)
        self.sign_kind = "chosen" if marker.is_fixed else "observed"
        self.max_risk = float(np.nanmax([*self.curve.one_minus_npv, 1 - self.estimates["npv"].low]))
        self.uses_ranks = not all(map(has_glyphs, marker.scores.labels.values()))  # in place of categories' names

    def list_panels(self, is_for_page: bool = True) -> dict[str, tuple[str, Callable[[Axes], Any]]]:
        """Return the title and the drawing function of each panel that applies, by name.

        The page leaves out those that do not bear on its question: the decision if there are costs, or else the rule.
        """
        marker, expected = self.marker, self.marker.headline.expected_table
        panels: dict[str, tuple[str, Callable[[Axes], Any]]] = {
            "decision": ("Decision curve", self._draw_decision_curve),
            "posterior": ("A subject's risk", self._draw_posterior),
            "scores": ("Scores", self._draw_scores),
            "information": ("Information", self._draw_information),
            "cost": ("Cost", self._draw_cost),
            "roc": ("ROC curve", self._draw_roc),
            "proc": ("PROC curve", self._draw_proc),
            "proc-enlarged": ("PROC, enlarged", partial(self._draw_proc, is_enlarged=True)),
            "leaf": ("Leaf plot", lambda ax: plot_leaf(expected, estimates=self.estimates, ax=ax)),
        }
        has_costs = marker.decision is not None
        is_omitted = {
            "posterior": is_for_page and not has_costs,
            "scores": marker.options.is_published,
            "information": marker.is_fixed or (is_for_page and marker.criterion.is_loss),
            "cost": not has_costs,
            "proc-enlarged": self.max_risk > MAX_ENLARGED_RISK,
            "leaf": is_for_page and has_costs,
        }
        return {name: panel for name, panel in panels.items() if not is_omitted.get(name)}

    def _format_rule(self, threshold: float) -> str:
        """Label a threshold with its sign, so that "> 4" and "≥ 4" cannot be confused."""
        scores, rule = self.marker.scores, self.marker.rule
        sign, level = rule[:2] if threshold == self.threshold else (scores.published_sign or rule.sign[0], threshold)
        if scores.percent or (level in scores.labels and not self.uses_ranks):
            text = _shorten(scores.format_value(level if level in scores.labels else self.sample.rounded(level)), 16)
        else:
            text = create_formatter(self.sample)(level)
        return f"{sign.replace('>=', '≥').replace('<=', '≤')} {text}"

    def _label_scale(self, ax: Axes) -> None:
        scores = self.marker.scores
        if scores.is_ordinal:
            names = [f"{rank:g}" if self.uses_ranks else _shorten(label, 10) for rank, label in scores.labels.items()]
            is_crowded = len(names) * max(map(len, names)) > 40
            style: dict[str, Any] = {"rotation": 30, "ha": "right", "size": 6} if is_crowded else {}
            ax.set_xticks(list(scores.labels), names, parse_math=False, **style)
            ax.set_xlabel("" if is_crowded else ax.get_xlabel())
        elif scores.percent:
            ax.xaxis.set_major_formatter(PercentFormatter(100 / scores.percent))

    def _label_score_axis(self, ax: Axes) -> None:
        if has_glyphs(self.marker.label):
            _set_wrapped_xlabel(ax, self.marker.label)
        self._label_scale(ax)

    def _draw_scores(self, ax: Axes) -> None:
        plot_distributions(self.sample, threshold=self.threshold, ax=ax)
        self._label_score_axis(ax)

    def _draw_decision_curve(self, ax: Axes) -> None:
        curve, decision = self.marker.decision_curve, self.marker.decision
        x, expected = curve.threshold_probabilities, self.marker.headline.expected_table
        label = self._format_rule(self.threshold).replace("$", r"\$")
        ax.plot(x, expected.net_benefit(x), color=ORANGE, linewidth=1, label=label, gid="rule")
        draw_marker_curve(ax, curve, x[-1], self.marker.options.threshold_probability, color=BLUE)
        if decision:
            probability, gain = decision.threshold_probability, decision.incremental_net_benefit
            value, low, high = compute_default_net_benefit(probability, self.p) + np.r_[gain.value, gain.low, gain.high]
            ax.plot([probability] * 2, [low, high], color="black", linewidth=1.6, zorder=3, gid="up")
            if (bottom := value - 0.1 * (self.p - value)) < ax.get_ylim()[0]:
                ax.set_ylim(bottom, self.p + LEGEND_SHARE * (self.p - bottom))
            mark(ax, "chosen", probability, value)

    def _draw_posterior(self, ax: Axes) -> None:
        probability = self.marker.options.threshold_probability
        style = {"marker": ""} if self.marker.options.is_published else {}  # its groups have no one score
        draw_posterior_curve(ax, self.sample, self.p, probability, linewidth=1, **style)
        mark_posterior_threshold(
            ax, self.sample, self.p, self.threshold, probability, self._format_rule(self.threshold)
        )
        self._label_score_axis(ax)

    def _finish_profile(self, ax: Axes, estimate: float, has_interval: bool = True) -> None:
        """Add the headline's ``estimate`` and the threshold's interval to a plot along the score."""
        low, high = ax.get_xlim()
        if np.isfinite(self.threshold):
            low, high = min(low, self.threshold), max(high, self.threshold)
        if not self.marker.is_fixed:
            first, last = np.clip(self.marker.chosen.shown_interval, low, high)
            if has_interval:
                ax.axvspan(first, last, ymin=0.96, linewidth=3 * (first == last), **BAND)
            mark(ax, "chosen", self.threshold, estimate)
        ax.set_xlim(low, high)
        if self.marker.name in self.marker.options.label and has_glyphs(self.marker.label):
            _set_wrapped_xlabel(ax, f"Threshold: {self.marker.label}")
        self._label_scale(ax)

    def _draw_information(self, ax: Axes) -> None:
        unit, signs = self.marker.options.unit, {self.sign_kind: self.threshold}
        plot_information(
            self.sample, self.p, signs=signs, near=NEAR_SHARE, unit=unit, name=self._format_rule, linewidth=1, ax=ax
        )
        self._finish_profile(
            ax, self.estimates["information"].value / NATS_PER_UNIT[unit], not self.marker.criterion.is_loss
        )

    def _draw_cost(self, ax: Axes) -> None:
        x, table, steps = prepare_profile(self.sample, self.p, None, ax)
        ax.plot(x, self.marker.criteria["cost"].measure(table), linewidth=1, label="use the test", gid="cost", **steps)
        for (name, cost), linestyle in zip(self.marker.default_costs.items(), ["--", ":"], strict=True):
            ax.axhline(cost, color=GREY, linestyle=linestyle, linewidth=1, label=name, gid=name)
        mark(ax, self.sign_kind, self.threshold, self.estimates["cost"].apparent, self._format_rule(self.threshold))
        ax.set(xlabel="Threshold", ylabel="Cost (false alarms per subject)", ylim=(0, 1.35 * ax.dataLim.y1))
        ax.legend(loc="upper center", ncols=3, columnspacing=0.7, handlelength=1.3, fontsize=6.5, borderaxespad=1.4)
        add_prevalence_title(ax, self.p)
        self._finish_profile(ax, self.estimates["cost"].value)

    def _draw_uncertainty(self, ax: Axes, x: np.ndarray, y: np.ndarray, complement_of_x: str, of_y: str) -> None:
        """Draw the threshold's interval as a band along the curve, and the rule's intervals as a cross."""
        across, up = self.estimates[complement_of_x], self.estimates[of_y]
        if not self.marker.is_fixed:
            low, high = self.marker.chosen.shown_interval
            in_interval = (self.thresholds >= low) & (self.thresholds <= high)
            ax.plot(x[in_interval], y[in_interval], linewidth=7, solid_capstyle="round", **BAND)
            mark(ax, "chosen", 1 - across.value, up.value)
        ax.plot([1 - across.low, 1 - across.high], [up.value] * 2, color="black", linewidth=0.8, zorder=3, gid="across")
        ax.plot([1 - across.value] * 2, [up.low, up.high], color="black", linewidth=0.8, zorder=3, gid="up")

    def _draw_roc(self, ax: Axes) -> None:
        plot_roc(self.sample, signs={self.sign_kind: self.threshold}, name=self._format_rule, linewidth=1, ax=ax)
        if self.fitted_model:
            plot_roc(self.fitted_model, **FIT, ax=ax)
        self._draw_uncertainty(ax, self.curve.fpp, self.curve.tpp, "tnp", "tpp")

    def _draw_proc(self, ax: Axes, is_enlarged: bool = False) -> None:
        marks: Any = [] if self.max_risk <= MAX_ENLARGED_RISK and not is_enlarged else None
        signs = {self.sign_kind: self.threshold}
        plot_proc(self.sample, self.p, signs=signs, name=self._format_rule, marks=marks, linewidth=1, ax=ax)
        self._draw_uncertainty(ax, self.curve.one_minus_npv, self.curve.ppv, "npv", "ppv")
        if is_enlarged:
            ax.set(aspect="auto", xlim=(0, 1.15 * self.max_risk))
            ax.xaxis.set_major_locator(MaxNLocator(4))
        elif self.fitted_model:
            plot_proc(self.fitted_model, self.p, **FIT, ax=ax)


@matplotlib.style.context(THEME)
def plot_marker(marker: MarkerResult) -> Figure:
    """Draw the report's panels for one marker of an `analyze_study` result, in one pyplot figure."""
    panels = Panels(marker).list_panels()
    row_count = ceil(len(panels) / GRID_COLUMNS)
    figure = plt.figure(figsize=(GRID_COLUMNS * PAGE_WIDTH / 2, row_count * PAGE_WIDTH / 2), layout="constrained")
    for number, (title, draw) in enumerate(panels.values(), 1):
        ax = figure.add_subplot(row_count, GRID_COLUMNS, number, title=title)
        draw(ax)
    return figure


@matplotlib.style.context(["default", THEME])
def render_leaf(table: Table, estimates: dict[str, Estimate], image_format: str) -> bytes:
    return render_figure(create_panel("", lambda ax: plot_leaf(table, estimates=estimates, ax=ax)), image_format)


def draw_roc_curves(markers: Sequence[MarkerResult], ax: Axes) -> None:
    """Overlay ROC curves. A marker whose name the font cannot display is labelled by its number, from 1."""
    ranked = sorted(range(len(markers)), key=lambda index: -markers[index].auc.value)
    indices = sorted(ranked[:MAX_OVERLAID_CURVES])
    for count, index in enumerate(indices):
        plot_roc(markers[index].sample, marks=[], linewidth=1, linestyle="-" if count < 6 else "--", ax=ax)
    names = [_shorten(markers[i].label, 26) if has_glyphs(markers[i].label) else f"marker {i + 1}" for i in indices]
    curves = [line for line in ax.lines if line.get_gid() == "curve"]
    for text in ax.legend(curves, names, loc="lower right", fontsize=7).get_texts():
        text.set_parse_math(False)
