"""A result in small tables of plain text. The first row of each is its header."""

from collections.abc import Iterable

import numpy as np

from ...maths.intervals import Estimate
from ..data import Study
from ..marker import has_too_few
from ..results import OTHER_PREVALENCES, MarkerResult, StudyResult, ZonesResult
from .decisions import ACTIONS
from .formatting import (
    format_area,
    format_estimate,
    format_gain,
    format_interval,
    format_level,
    format_measure,
    format_measure_name,
    format_observed_score,
    format_p_value,
    format_percentage,
    format_threshold,
    format_threshold_interval,
    get_unit_size,
)
from .messages import describe_support

type Cells = list[list[str]]
PERFORMANCE = ("tpp", "tnp", "ppv", "npv", "lr_positive", "lr_negative", "information")
NEGATED_SIGNS = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}
MAX_LISTED_TIES = 3


def tabulate_measures(
    estimates: dict[str, Estimate], names: Iterable[str], unit: str, is_corrected: bool = False
) -> Cells:
    rows = [["", "in this sample", "corrected" if is_corrected else "estimate", "95% interval"]]
    for name in names:
        value, apparent, low, high = (part / get_unit_size(name, unit) for part in vars(estimates[name]).values())
        values = format_measure(apparent), format_measure(value), format_interval(value, low, high)
        rows.append([format_measure_name(name, unit), *values])
    return rows if is_corrected else [[row[0], *row[2:]] for row in rows]


def tabulate_counts(marker: MarkerResult) -> Cells:
    """The headline rule's 2x2 table in this sample, with its margins."""
    _, tp, fp, fn, tn = marker.headline.counts
    rows = {"test positive": (tp, fp), "test negative": (fn, tn), "total": (tp + fn, fp + tn)}
    return [
        ["in this sample", "cases", "non-cases", "total"],
        *([name, *(f"{count:,}" for count in (*counts, sum(counts)))] for name, counts in rows.items()),
    ]


def tabulate_performance(marker: MarkerResult) -> Cells:
    """What the headline rule achieves."""
    rows = tabulate_measures(marker.headline.estimates, PERFORMANCE, marker.options.unit, not marker.is_fixed)
    for row in (row for row in rows if row[0] in ("PPV", "NPV")):
        row[0] += f" at prevalence {marker.prevalence:.3g}"
    return rows


def tabulate_criteria(marker: MarkerResult) -> Cells:
    """The criteria side by side, one to a column. PSEP is shown only if it was requested."""
    columns = [
        [
            "",
            "threshold",
            "95% interval",
            "equally good",
            "sensitivity, corrected",
            "specificity, corrected",
            "rests on",
        ]
    ]
    for name, optimum in marker.optima.items():
        if optimum.bootstrap.criterion.favors_tails and optimum is not marker.chosen:
            continue
        rule = optimum.rule
        ties = [tie for tie in optimum.bootstrap.best.ties if tie != rule.threshold]
        more = f" and {len(ties) - MAX_LISTED_TIES} more" if len(ties) > MAX_LISTED_TIES else ""
        columns.append(
            [
                format_measure_name(name),
                format_threshold(marker, rule.threshold),
                format_threshold_interval(marker, optimum),
                ", ".join(format_threshold(marker, tie) for tie in ties[:MAX_LISTED_TIES]) + more,
                *(format_measure(rule.estimates[rate].value) for rate in ("tpp", "tnp")),
                describe_support(rule) + (": too few" if optimum.too_few else ""),
            ]
        )
    return [list(row) for row in zip(*columns, strict=True) if any(row[1:])]


def tabulate_predictive_values(marker: MarkerResult) -> Cells:
    """The headline rule's predictive values at other prevalences."""
    table = marker.headline.expected_table.at(OTHER_PREVALENCES)
    rows = zip(OTHER_PREVALENCES, table.ppv, table.npv, strict=True)
    return [["prevalence", "PPV", "NPV"], *([f"{p:g}", *map(format_measure, values)] for p, *values in rows)]


def tabulate_other_optima(marker: MarkerResult) -> Cells:
    """The thresholds that the headline's criterion would choose at other prevalences."""
    rows = [["prevalence", "best threshold"]]
    for p, threshold in marker.thresholds_by_prevalence.items():
        caution = " (rests on too few)" if has_too_few(marker.search_sample, marker.criterion, threshold) else ""
        rows.append([f"{p:g}", format_threshold(marker, threshold) + caution])
    return rows


def tabulate_zones(marker: MarkerResult, zones: ZonesResult) -> Cells:
    edges = [(rule.sign, format_level(marker, rule, zones.is_fixed)) for rule in zones.rules]
    positive = [f"{sign} {level}" for sign, level in edges]
    negative = [f"{NEGATED_SIGNS[sign]} {level}" for sign, level in edges]
    middles = [f"{lower} and {upper}" for lower, upper in zip(positive, negative[1:], strict=False)]
    rows = [[marker.label, "cases", "non-cases", "share", "likelihood ratio", "risk"]]
    for name, level in zip([negative[0], *middles, positive[-1]], zones.levels, strict=True):
        counts = f"{level.n_cases:,}", f"{level.n_noncases:,}", format_percentage(level.share)
        rows.append([name, *counts, format_estimate(level.likelihood_ratio), format_estimate(level.risk)])
    return rows


def tabulate_groups(marker: MarkerResult) -> Cells:
    rows = [[marker.options.by or "", "cases found", "non-cases cleared", "sensitivity", "specificity", "AUC"]]
    for name, group in marker.groups.items():
        counts = f"{group.tp:,} of {group.tp + group.fn:,}", f"{group.tn:,} of {group.tn + group.fp:,}"
        rates = [format_estimate(group.estimates[rate]) for rate in ("tpp", "tnp")]
        rows.append([name, *counts, *rates, format_area(group.auc)])
    return rows


def _format_order_statistics(marker: MarkerResult, statistics: list[float]) -> list[str]:
    minimum, lower, upper, maximum = statistics
    is_label = lower in marker.scores.labels or upper in marker.scores.labels or not np.isfinite([lower, upper]).all()
    median = lower if is_label else float(f"{(lower + upper) / 2:.14g}")
    return [format_observed_score(marker, value).removeprefix("about ") for value in (minimum, median, maximum)]


def tabulate_scores(marker: MarkerResult) -> Cells:
    """Each class's least, median and greatest score, in which a stray code stands out."""
    classes = zip(["cases", "non-cases"], marker.sample.get_order_statistics(), strict=True)
    rows = [[name, *_format_order_statistics(marker, statistics)] for name, statistics in classes]
    return [["", "least", "median", "greatest"], *rows]


def tabulate_published_rows(marker: MarkerResult, study: Study) -> Cells:
    """The counts that each row of a published table was taken to mean."""
    rows, sample = [["row", "positive if", "cases found", "non-cases cleared"]], marker.sample
    for row in study.published_rows:
        rule = f"{marker.scores.published_sign} {format_threshold(marker, row.threshold)}"
        rows.append(
            [str(row.row_number), rule, f"{row.tp:,} of {sample.n_cases:,}", f"{row.tn:,} of {sample.n_noncases:,}"]
        )
    return rows


def tabulate_markers(result: StudyResult) -> Cells:
    """With costs, the markers are ranked by their net gain."""
    unit, has_costs = result.options.unit, result.options.cost_ratio is not None
    merits = ["net gain per 1,000", "verdict"] if has_costs else [format_measure_name("information", unit)]
    rows = [["marker", "AUC", "threshold", *merits]]
    for marker in result.ranked_markers if has_costs else result.markers:
        rule = f"{marker.rule.sign} {format_level(marker, marker.rule, marker.is_fixed)}"
        if decision := marker.decision:
            cells = [rule, format_gain(decision.incremental_net_benefit), ACTIONS[decision.strategy]]
        else:
            information = marker.headline.estimates["information"].value / get_unit_size("information", unit)
            cells = [rule if marker.has_rule else f"{rule} (not recommended)", format_measure(information)]
        rows.append([marker.label, format_area(marker.auc), *cells])
    return rows


def tabulate_comparisons(result: StudyResult) -> Cells:
    rows = [["difference in AUC", "subjects", "estimate", "95% interval", "p"]]
    labels = {marker.name: marker.label for marker in result.markers}
    for (first, second), test in result.comparisons.items():
        estimate = format_measure(test.difference), format_interval(test.difference, test.low, test.high)
        rows.append([f"{labels[first]} less {labels[second]}", f"{test.n:,}", *estimate, format_p_value(test.p)])
    return rows


def align_cells(rows: Cells) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  " + "   ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)
