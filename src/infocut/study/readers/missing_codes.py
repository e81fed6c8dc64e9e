"""Codes for a missing value, such as 999 and -9: remove the declared ones, and ask about the others."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np

from ...errors import InputError, format_option
from ..data import Scores
from ..text import Text, format_number, normalize_label
from .columns import Column
from .parsing import AMBIGUOUS_NUMBER

NINES = [10**digits - 1 for digits in range(2, 10)]
INTEGER_CODES = [code for nines in NINES for code in (nines, nines - 1, nines - 2, nines // 9 * 8, nines // 9 * 7)]
LONG_CODES = INTEGER_CODES + [round(nines + tail, 3) for nines in (9, *NINES) for tail in (0.9, 0.99, 0.999)]
USUAL_CODES = np.array(
    [8, 9, 995, 996, 9995, 9996, *LONG_CODES, *range(-9, 0), *np.negative(LONG_CODES), -999.25], float
)
MISSING_WORDS = r"missing|unknown|refus|n/a|no (answer|data)|n(o|')t (know|asses|meas|done|perf|appl|avail|rec|test)"
MIN_VALUES, MAX_TAIL_VALUES = 10, 1000  # from which a tail is judged
MIN_VALUES_IF_ONE_DIGIT = 25
# A code is suspect if a tail like the other values' reaches it with a probability below exp(-limit).
SURPRISE_LIMIT, SURPRISE_LIMIT_IF_RARE = 8, 3  # a value seldom hits a code if it has decimals, or is above 100
OUTLIER_RANGES = 6  # a recurring integer that multiplies the range by so much is suspect, usual code or not
NEIGHBOUR_COUNT, SPIKE_RATIO = 5, 5  # a long code is suspect if it is so many times as frequent as any neighbour
MIN_END_SHARE = 0.6  # of its neighbour's departure from the overall share of cases, which an end of a scale keeps
MIN_SKEW = 2  # upper half-range over lower half-range, of a quantity that is bounded by zero


class DeclaredCodes:
    """The entries of the option `missing`, which are COLUMN=CODE or CODE, and the cells that each has matched.

    A code with no column is for the ``measured_names`` only: a count of 999 or a field 99 may be real.
    """

    def __init__(self, entries: Sequence[str], names: Sequence[str], measured_names: Sequence[str]) -> None:
        self.by_column: dict[str, list[str]] = {name: [] for name in names}
        self.general: list[str] = []
        self.match_counts: dict[str, Counter[str]] = defaultdict(Counter)
        columns = {normalize_label(name): name for name in names}
        for entry in entries:
            splits = [tuple(map(normalize_label, split("="))) for split in (entry.rpartition, entry.partition)]
            target, sign, code = splits[splits[1][0] in columns]  # either a name or a code may hold "="
            if not sign or target in ("<", ">"):
                self.general.append(normalize_label(entry))
            elif target in columns:
                self.by_column[columns[target]].append(code)
            else:
                option = format_option("missing", entry)
                raise InputError(f"{option} must name one of the columns in use: {', '.join(names)}.")
        for name in measured_names:
            self.by_column[name] += self.general

    def clear_cells(self, column: Column, is_label_status: bool) -> Column:
        """Clear the cells whose text, number or value label is one of the column's codes.

        "none" means that every value is real. No label is suspected of being a code, so for a status it is a label.
        """
        is_none_label = is_label_status and self.by_column[column.name].count("none") > self.general.count("none")
        for code in (code for code in self.by_column[column.name] if code != "none" or is_none_label):
            values, number = _parse_loosely(column.text), _parse_loosely(Text.from_list([code]))[0]
            is_code = (values == number) | (column.numbers == number)
            if number % 1 == 0 and (is_grouped := column.text.match(AMBIGUOUS_NUMBER)).any():  # 9,000 is not 9
                is_code[is_grouped] = column.text.select(is_grouped).remove("[.,]").parse_floats() == number
            is_word = np.isnan(values) | bool(column.value_labels)
            cells, indices = column.text.select(is_word).factorize()
            matches = [code in map(normalize_label, [cell, column.value_labels.get(cell, cell)]) for cell in cells]
            is_code[is_word] |= np.array(matches, bool)[indices]
            numbers = None if column.numbers is None else np.where(is_code, np.nan, column.numbers)
            column = replace(column, text=column.text.clear(is_code), numbers=numbers)
            self.match_counts[code] += Counter({column.name: int(is_code.sum())})
        return column

    def describe_matches(self) -> Iterator[str]:
        """Count the cells that each code matched. A list of codes in one entry matches none, and is rejected."""
        for code, counts in self.match_counts.items():
            if not counts and re.search(r"[,;]|\d +-?\d", code):
                raise InputError(f"{format_option('missing', code)} matches no cell. Repeat `missing` for each code.")
            listed = ", ".join(f"{count:,} in {name}" for name, count in counts.items())
            yield f"Cells that match the code {code!r}: {listed or 'none'}."

    def check_scope(self, name: str, values: np.ndarray) -> None:
        """Reject a code with no column that matched in several, if it lies among the ``values`` of this one."""
        for code in self.general:
            names, number = list(self.match_counts.get(code, [])), _parse_loosely(Text.from_list([code]))[0]
            if name in names and len(names) > 1 and (values < number).any() and (values > number).any():
                options = " or ".join(format_option("missing", f"{other}={code}") for other in names)
                raise InputError(
                    f"{code} lies among the values of {name!r}, so it may be real. Give {options} instead."
                )


def _parse_loosely(text: Text) -> np.ndarray:
    return text.normalize_numerals().remove(r"\s*%$").replace(",", ".").parse_floats()


def _measure_surprise(values: np.ndarray, counts: np.ndarray) -> float:
    """Return minus the log probability that the last of some ascending values lies so far above the others, so often.

    Their upper tenth is taken to decay as a power of the distance from their minimum, which allows for skew.
    """
    others, cumulative_counts = values[:-1], counts[:-1].cumsum()
    if len(others) < 2 or cumulative_counts[-1] < (MIN_VALUES if values[-1] > 10 else MIN_VALUES_IF_ONE_DIGIT):
        return 0
    tail_size = int(np.clip(cumulative_counts[-1] // 10, MIN_VALUES // 2, MAX_TAIL_VALUES))
    tail = others[cumulative_counts.searchsorted(cumulative_counts[-1] - np.arange(tail_size)[::-1])]
    step = np.diff(np.unique([others[-2], *tail])).min()
    distances = np.log(np.r_[tail, others[-1] + step, values[-1]] - others[0] + step)
    # A scale such as 1 to 5 has no tail, and ends the more abruptly the more subjects have its last value.
    min_scale = (distances[-2] - distances[-3]) / np.log(2 + counts[-2])
    gap = (distances[-1] - distances[-2]) / max(distances[1:-2].mean() - distances[0], min_scale)
    return gap * counts[-1] if gap > 1 / 2 else 0


def _find_suspect_values(values: np.ndarray, counts: np.ndarray) -> Iterator[float]:
    """Yield those of the ascending, distinct ``values`` that resemble a code and do not fit among the others."""
    is_usual, is_fractional = np.zeros(len(values), bool), np.mean(values[:MAX_TAIL_VALUES] % 1 != 0) > 1 / 2
    indices = values.searchsorted(USUAL_CODES).clip(max=len(values) - 1)
    is_usual[indices[values[indices] == USUAL_CODES]] = True
    for sign in 1, -1:  # each end, outermost last
        ascending, frequencies = sign * values[::sign], counts[::sign]
        for stop in range(len(values) - int(is_usual[::-sign].argmin()) + 1, len(values) + 1):
            limit = SURPRISE_LIMIT_IF_RARE if is_fractional or ascending[stop - 1] > 100 else SURPRISE_LIMIT
            pooled = np.r_[frequencies[: stop - 1], frequencies[stop - 1 :].sum()]  # 8 and 9 are often used together
            if ascending[stop - 1] > 0 and _measure_surprise(ascending[:stop], pooled) > limit:
                yield sign * ascending[stop - 1]
        if len(values) > MIN_VALUES and frequencies[-1] > 1 and ascending[-1] > 0 == ascending[-1] % 1:
            yield from [sign * ascending[-1]] if np.ptp(ascending) > OUTLIER_RANGES * np.ptp(ascending[:-1]) else []
    if len(values) <= 2 * MIN_VALUES:
        return
    if 0 < (negative_count := values.searchsorted(0)) <= 2 and is_usual[:negative_count].all():
        low, median, high = values[counts.cumsum().searchsorted(np.array([0.1, 0.5, 0.9]) * counts.sum())]
        is_bounded_by_zero = high - median > MIN_SKEW * (median - low) and high > -2 * MIN_VALUES * values[0]
        yield from [values[0]] if is_bounded_by_zero or (is_fractional and counts[0] > 2) else []
    for index in np.flatnonzero(is_usual & (abs(values) > 10)):
        neighbours = np.r_[counts[:index][-NEIGHBOUR_COUNT:], counts[index + 1 :][:NEIGHBOUR_COUNT]]
        yield from [values[index]] if counts[index] >= SPIKE_RATIO * neighbours.max() else []


def _find_suspect_labels(
    labels: dict[float, str], values: np.ndarray, counts: np.ndarray, case_counts: np.ndarray | None
) -> Iterator[float]:
    """Yield the labelled ``values`` that may not belong to the scale: by their words, their codes, or their cases."""
    labelled, scale = [value for value in values if value in labels], np.union1d(values, list(labels))
    yield from (value for value in labelled if re.search(MISSING_WORDS, normalize_label(labels[value])))
    if case_counts is None or min(labels) > values[0] or max(labels) < values[-1]:  # nothing shows them to be a scale
        yield from reversed(labelled)
        return
    # Those who "do not know" have about the overall share of cases, where an end of the scale has the most extreme.
    departures = case_counts / counts - case_counts.sum() / counts.sum()
    steps = np.diff(scale[(scale >= values[0]) & (scale <= values[-1])])
    for end, neighbour in (-1, -2), (0, 1):
        is_typical = departures[end] * departures[neighbour] < MIN_END_SHARE * departures[neighbour] ** 2
        if values[end] in labels and (steps[end] > np.diff(scale).min() or (is_typical and len(values) > 3)):
            yield values[end]


def check_undeclared_codes(
    column: Column, scores: Scores, is_case: np.ndarray | None, weights: np.ndarray | None, prefix: str
) -> None:
    """Ask about a value that may be a code. The hint writes ``prefix`` before the code."""
    displayed = (scores.values * 100).round(10) if scores.percent == 100 else scores.values
    is_used = np.isfinite(displayed) & ~np.isin(scores.values, list(scores.labels)) & (weights is None or weights > 0)
    values, counts = np.unique(displayed[is_used], return_counts=True)
    if len(values) < 2:
        return
    if weights is not None or scores.code_labels:
        indices, sizes = values.searchsorted(displayed[is_used]), 1 if weights is None else weights[is_used]
        counts = np.bincount(indices, np.broadcast_to(sizes, len(indices))).round().astype(int)
    suspects: Iterator[float] = _find_suspect_values(values, counts)
    if scores.code_labels:
        case_counts = None if is_case is None else np.bincount(indices, sizes * is_case[is_used])
        suspects = chain(_find_suspect_labels(scores.code_labels, values, counts, case_counts), suspects)
    if (suspect := next(suspects, None)) is None:
        return
    labelled = f", labelled {scores.code_labels[suspect]!r}," if suspect in scores.code_labels else ""
    listed = ", ".join(f"{format_number(code)} = {label!r}" for code, label in list(scores.code_labels.items())[:20])
    median = scores.format_value(float(f"{np.nanmedian(scores.values):.6g}"))
    raise InputError(
        f"{column.describe_cell(displayed == suspect)}{labelled} may be a code for a missing value. It is in "
        f"{np.sum(displayed == suspect):,} of the rows, and the column's "
        f"{f'labels are {listed}' if listed else f'median is {median}'}. Give "
        f"{format_option('missing', f'{prefix}{suspect:.12g}')} if it is a code, or "
        f"{format_option('missing', f'{prefix}none')} if every value is real."
    )
