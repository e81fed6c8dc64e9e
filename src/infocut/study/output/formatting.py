"""Numbers, estimates and scores as text."""

from math import floor, isfinite, isnan, log, log10

import numpy as np

from ...maths.intervals import Estimate
from ...maths.sample.auc import Area
from ..results import MarkerResult, OptimumResult
from ..rules import Rule

MEASURE_NAMES = {
    "tpp": "sensitivity",
    "tnp": "specificity",
    "ppv": "PPV",
    "npv": "NPV",
    "youden": "Youden's J",
    "psep": "PSEP",
    "auc": "AUC",
    "lr_positive": "LR+",
    "lr_negative": "LR-",
}
INFORMATION_MEASURES = ("information", "capacity")
ROUNDING_ERROR = 1e-12
MAX_DECIMALS, MIN_END_DECIMALS, MAX_END = 8, 4, 1000


def _count_decimals(value: float) -> int:
    """Return three, or more where three would display a value as 0 or 1, or fewer for a large value."""
    if abs(value) >= 10:
        return int(abs(value) < 100)
    distance = min(abs(value), abs(1 - value))
    is_misleading = ROUNDING_ERROR < distance < (0.001 if value > 0.5 else 0.01)
    return min(int(2 - log10(distance)), MAX_DECIMALS) if is_misleading else 3


def format_measure(value: float) -> str:
    if not isfinite(value):
        return "undefined" if isnan(value) else "infinite"
    return "almost 1" if ROUNDING_ERROR < 1 - value < 1e-6 else f"{value + 0.0:,.{_count_decimals(value)}f}"


def _format_end(end: float, value: float) -> str:
    """An interval's end in a far tail has no reliable digits, so it is given as a bound."""
    if not isfinite(end):
        return format_measure(end)
    if end > (limit := max(MAX_END, 10 ** int(log10(value) + 2) if 1 < value < float("inf") else 0)):
        return f"over {limit:,}"
    decimals = max(_count_decimals(value) if isfinite(value) else 0, MIN_END_DECIMALS)
    if ROUNDING_ERROR < end < 10**-decimals:
        return f"under {10**-decimals:.{decimals}f}"
    if ROUNDING_ERROR < 1 - end < 10**-decimals:
        return f"over {1 - 10**-decimals:.{decimals}f}"
    return f"{end + 0.0:,.{min(_count_decimals(end), decimals)}f}"


def format_interval(value: float, low: float, high: float) -> str:
    return "undefined" if isnan(value) else f"{_format_end(low, value)} to {_format_end(high, value)}"


def format_estimate(estimate: Estimate) -> str:
    interval = "" if isnan(estimate.value) else f" ({format_interval(estimate.value, estimate.low, estimate.high)})"
    return format_measure(estimate.value) + interval


def format_area(area: Area | None) -> str:
    if not area or isnan(area.low):
        return f"{format_measure(area.value)} (too few clusters for an interval)" if area else "undefined"
    return f"{format_measure(area.value)} ({format_interval(area.value, area.low, area.high)})"


def format_percentage(share: float) -> str:
    """Return whole percentages, of which 0% and 100% are exact."""
    return "under 1%" if 0 < share < 0.005 else "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"


def _format_significant(value: float, digits: int) -> str:
    return np.format_float_positional(value + 0.0, digits, fractional=False, trim="-")


def format_risk(risk: float) -> str:
    """Return a percentage with two significant digits in it and in its complement."""
    if not ROUNDING_ERROR < risk < 1 - ROUNDING_ERROR:
        return f"{abs(risk):.0%}"
    return f"{risk:.{min(max(-floor(log10(min(risk, 1 - risk))) - 1, 0), MAX_DECIMALS)}%}"


def format_per_thousand(share: float) -> str:
    """Return a whole number from 10 up, and otherwise two significant digits, so that no sign is rounded away."""
    count = 1000 * share if abs(share) > ROUNDING_ERROR else 0
    return f"{count:,.0f}" if abs(count) >= 10 else _format_significant(count, 2)


def add_noun(number: str, noun: str) -> str:
    return f"{number} {noun}{'' if number == '1' else 's'}"


def format_gain(gain: Estimate, unit: str = "", interval_name: str = "") -> str:
    """Return an incremental net benefit per 1,000 subjects, with its interval."""
    value, low, high = map(format_per_thousand, (gain.value, gain.low, gain.high))
    return f"{add_noun(value, 'case')}{unit} ({interval_name}{low} to {high})"


def format_p_value(p: float, min_p: float = 1e-4) -> str:
    return "undefined" if isnan(p) else f"{p:.2g}" if p > min_p else f"<{min_p:g}"


def format_count(count: float, noun: str = "subject") -> str:
    return add_noun(f"{count:,.0f}", noun)


def get_unit_size(name: str, unit: str) -> float:
    """Return what a measure is divided by for display."""
    return log(2) if unit == "bits" and name in INFORMATION_MEASURES else 1


def format_measure_name(name: str, unit: str = "") -> str:
    return MEASURE_NAMES.get(name, name) + (f" ({unit})" if unit and name in INFORMATION_MEASURES else "")


def format_threshold(marker: MarkerResult, threshold: float) -> str:
    """Use the fewest digits that give the same split, so that the rule as written is the rule that was counted."""
    if threshold in marker.scores.labels:
        return f'"{marker.scores.labels[threshold]}"'
    is_exact = marker.step or marker.options.is_published
    return marker.scores.format_value(threshold if is_exact else marker.sample.rounded(threshold))


def format_observed_score(marker: MarkerResult, value: float, digits: int = 6) -> str:
    short = value if value in marker.scores.labels else float(f"{value:.{digits}g}")
    return format_threshold(marker, value) if short == value else f"about {marker.scores.format_value(short)}"


def format_level(marker: MarkerResult, rule: Rule, is_fixed: bool) -> str:
    """Return a rule's level: as the user wrote it, if it was fixed."""
    is_exact = is_fixed and rule.level not in marker.scores.labels
    return marker.scores.format_value(rule.level) if is_exact else format_threshold(marker, rule.level)


def format_range(marker: MarkerResult, low: float, high: float) -> str:
    return format_threshold(marker, low) + ("" if low == high else f" to {format_threshold(marker, high)}")


def format_threshold_interval(marker: MarkerResult, optimum: OptimumResult) -> str:
    low, high = optimum.shown_interval
    if optimum.is_short_scale:
        return format_range(marker, low, high)
    match optimum.interval_open:
        case [True, True]:
            return "any score"
        case [True, False]:
            return f"up to {format_threshold(marker, high)}"
        case [False, True]:
            return f"{format_threshold(marker, low)} upwards"
    return format_range(marker, low, high)
