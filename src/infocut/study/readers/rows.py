"""Select the rows that are subjects. Notes around the table are skipped, and any other doubtful row is flagged."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import takewhile

import numpy as np

from ...errors import InputError
from ..options import ROW_FLAGS, ReadOptions
from ..text import BLANK_NOTATION, NUMERAL, Text, is_blank, normalize_label
from .columns import Column, Sheet, create_width_error

TOTAL = r"(sub-?)?totals?|totale|sum|summe|somme|suma|gesamt|ergebnis|means?|average|avg|median|mittelwert|moyenne"
STATISTIC = r"s\.?d|s\.?e|sem|st\.? ?dev|std|standard \w+|variance|n|count|lsd|cv|iqr|range|min(imum)?|max(imum)?"
TOTAL_LABEL = rf"(?i)^\W*((.* )?({TOTAL})|all|overall|media|promedio|Σ|合计|平均)\W*$"
SUMMARY_LABEL = rf"(?i){TOTAL_LABEL}|^\W*(({TOTAL})[ :(].*|({STATISTIC})\W*(\(.*)?)$"
TITLE = r"(?i:table\b|tab\.|exclu)"
MAX_NAME_WORDS = 3
MIN_UNIQUE_SHARE = 0.7  # of the labels, if they name subjects
MAX_TITLE_CANDIDATES, MAX_COMMENT_SHARE = 100, 0.9
MAX_SUMMARY_ROWS, MIN_SUMMARIZED_ROWS = 6, 5
MAX_EDITED_ROWS = 2**20  # a longer file was not edited in a spreadsheet, so it is not searched for summaries
# The greatest probability that a subject matches a sum or mean by chance: in any row, and in one that is set apart.
MAX_COINCIDENCE, MAX_COINCIDENCE_IF_APART = 2e-4, 5e-3


def _find_named_summaries(labels: Text) -> np.ndarray:
    """Mark the rows that are named as a total or mean, and those named as statistics beside another or at the end."""
    is_named = labels.match(SUMMARY_LABEL)
    if not is_named.any() or is_named.sum() > max(len(labels) / 4, 2):  # a frequent label is a category
        return np.zeros(len(labels), bool)
    is_total, indices = labels.match(TOTAL_LABEL), labels.factorize()[1]
    is_last = np.arange(len(labels)) >= len(labels) - MAX_SUMMARY_ROWS
    if len(np.unique(indices[~is_named])) < MIN_UNIQUE_SHARE * np.sum(~is_named):
        # The labels are categories. A summary ends a block of one of them, and does not form a block itself.
        following = np.flatnonzero(is_named[:-1] & ~is_named[1:]) + 1
        ends_blocks = all(indices[index] not in indices[:index] for index in following)
        is_block = is_named[2:] & (indices[2:] == indices[1:-1]) & (indices[2:] == indices[:-2])
        return is_named & (ends_blocks and (is_total & is_last).any() and not is_block.any())
    has_named_neighbour = np.r_[False, is_named[:-1]] | np.r_[is_named[1:], False]
    is_first_name = labels.match("(?i)^(min|max)$")
    if is_first_name[is_named].all() and not labels.select(~is_named).match(r"\d").all():
        return is_total
    return is_total | (is_named & (has_named_neighbour | (is_last & ~is_first_name)))


def _find_computed_summary(columns: list[Column], is_apart: np.ndarray) -> int:
    """Return the index of a last row that equals the sum or mean of those above in every column, or else the length."""
    row_count = len(is_apart)
    indices = range(max(row_count - MAX_SUMMARY_ROWS, MIN_SUMMARIZED_ROWS), row_count)
    coincidences = {(index, statistic): 1.0 for index in indices for statistic in (np.sum, np.mean)}
    for column in takewhile(lambda _: coincidences, columns):
        has_marks = column.text.get_head_and_tail().match("[,%]").any()
        values = (column.text.remove("%$").replace(",", ".") if has_marks else column.text).parse_floats()
        finite_values, is_finite = values[np.isfinite(values)], np.isfinite(values)
        for index, statistic in [key for key in coincidences if is_finite[key[0]]]:
            above = finite_values[: len(finite_values) - is_finite[index:].sum()]
            decimals = re.search(r"[.,](\d+)", column.text[index])
            rounding = 0.501 * 10.0 ** -len(decimals[1] if decimals else "") + 1e-9 * abs(values[index])
            if len(above) < MIN_SUMMARIZED_ROWS or abs(statistic(above) - values[index]) > rounding:
                del coincidences[index, statistic]
            elif statistic is np.sum and values[index] > 2 * above.max() > 0 and np.count_nonzero(above) > 9:
                coincidences[index, statistic] = 0
            else:  # the normal density at the mean, or the share of equal values if that is higher
                equal_share = np.mean(abs(above - values[index]) <= rounding)
                coincidences[index, statistic] *= max(min(0.8 * rounding / (above.std() or rounding), 1), equal_share)
    limits = {index: MAX_COINCIDENCE_IF_APART if is_apart[index] else MAX_COINCIDENCE for index in indices}
    return min((index for (index, _), chance in coincidences.items() if chance < limits[index]), default=row_count)


class _RowClassifier:
    """Tells subjects from other rows, in a sheet whose first columns are the status and the scores."""

    def __init__(self, sheet: Sheet, options: ReadOptions) -> None:
        self.sheet, self.columns = sheet, sheet.columns[: 1 + len(options.score)]
        self.labels = sheet.row_labels or Text.from_list([])
        self.is_after_gap = np.isin(sheet.row_numbers - 1, sheet.empty_rows)
        status_counts = Counter(map(normalize_label, self.columns[0].text.get_head_and_tail().tolist()))
        categories = [normalize_label(category) for order in options.order.values() for category in order]
        words = {*categories, *(label for label, count in status_counts.items() if count > 1)}
        self.words = {word for word in words if not is_blank(word)}
        self.is_named_summary = np.zeros(len(sheet.row_numbers), bool)
        for text in sheet.row_labels, *(column.text for column in sheet.columns[len(self.columns) :]):
            if text and len(text) <= MAX_EDITED_ROWS and not np.isfinite(text.parse_floats()).all():
                self.is_named_summary |= _find_named_summaries(text)

    @cached_property
    def subject_labels(self) -> list[str]:
        """Some labels of the rows that have a status."""
        return self.labels.select(~self.columns[0].text.is_empty).get_head_and_tail().tolist()

    def is_value(self, cell: str) -> bool:
        return normalize_label(cell) in self.words or bool(NUMERAL.fullmatch(normalize_label(cell)))

    def is_note(self, index: int) -> bool:
        """Whether a row has no status and no score, and could not be a subject by its name."""
        cells, label = [column.text[index] for column in self.columns], self.labels[index] if self.labels else ""
        if any(map(self.is_value, cells)):
            return bool(self.is_named_summary[index]) and (is_blank(cells[0]) or not any(cells[1:]))
        if not all(map(is_blank, cells)):
            return not label.isdecimal()
        if not label:
            is_unlabelled = self.labels.is_empty & ~self.is_after_gap if self.labels else [True]
            return bool(self.is_after_gap[index]) and not np.any(is_unlabelled[:index])
        others = self.subject_labels
        has_identifier = re.search(r"\d", label.split()[0])
        is_longer = not has_identifier and len(label.split()) > max((len(other.split()) for other in others), default=1)
        lacks_digit = not re.search(r"\d", label) and all(re.search(r"\d", other) for other in others)
        return is_longer or lacks_digit or bool(re.match(TITLE, label))

    def find_flags(self, is_inside: np.ndarray, is_measured: bool) -> Iterator[tuple[str, np.ndarray]]:
        """Yield each kind of flag that follows from the rows' contents, with the row numbers that have it."""
        row_numbers, status, may_be_title = self.sheet.row_numbers, self.columns[0].text, self.is_after_gap.copy()
        if self.labels:
            may_be_title[status.is_empty] |= self.labels.select(status.is_empty).match(rf"^{TITLE}|\pL{{3}} \pL{{3}}")
        for index in np.flatnonzero(may_be_title & is_inside & ~self.is_named_summary)[:MAX_TITLE_CANDIDATES].tolist():
            if self.is_note(index):
                yield "appended", row_numbers[index:]
                break
        if self.labels and len(row_numbers) <= MAX_EDITED_ROWS and (is_comment := self.labels.match("^#")).any():
            has_label = is_inside & ~self.labels.match(BLANK_NOTATION)
            if is_comment[has_label].sum() < MAX_COMMENT_SHARE * has_label.sum():  # identifiers may start with #
                yield "comment", row_numbers[is_comment & has_label & ~status.is_empty]
        yield "summary", row_numbers[self.is_named_summary & ~status.is_empty]
        if len(row_numbers) <= MAX_EDITED_ROWS:
            is_subject = is_inside & ~self.is_named_summary
            is_unlabelled = self.labels.is_empty if self.labels else False
            is_apart = self.is_after_gap | (is_unlabelled & (np.sum(is_unlabelled) <= MAX_SUMMARY_ROWS))
            columns = [column.select(is_subject) for column in self.columns[0 if is_measured else 1 :]]
            yield "summary", row_numbers[is_subject][_find_computed_summary(columns, is_apart[is_subject]) :]


def _list_rows(row_numbers: list[int]) -> str:
    listed = ", ".join(map(str, row_numbers[:8])) + (f" and {len(row_numbers) - 8:,} more" if row_numbers[8:] else "")
    return f"rows {listed}" if len(row_numbers) > 1 else f"row {listed}"


def _apply_flag(sheet: Sheet, kind: str, flagged: np.ndarray, source: str, options: ReadOptions) -> Sheet:
    """Use or skip the ``flagged`` row numbers as the options say, or else ask which."""
    is_flagged = np.isin(sheet.row_numbers, flagged) if len(flagged) else np.zeros(0, bool)
    if not is_flagged.any():
        return sheet
    row_numbers, action = sheet.row_numbers[is_flagged].tolist(), options.row_actions.get(kind)
    if not action:
        label = sheet.row_labels[is_flagged.argmax()] if sheet.row_labels and not source else ""
        option = "hidden_rows " if kind == "hidden" else f"rows {kind}="
        raise InputError(
            f"Row {row_numbers[0]}{f', called {label[:60]!r},' if label and kind != 'hidden' else source} "
            f"{ROW_FLAGS[kind]}{f' ({_list_rows(row_numbers)})' if row_numbers[1:] else ''}. "
            f"Give `{option}use` or `{option}skip` to say whether such rows are subjects."
        )
    outcome = f"were {'skipped' if action == 'skip' else 'used'}: {_list_rows(row_numbers)}"
    sheet = replace(sheet, remarks=[*sheet.remarks, f"The rows flagged as {kind!r} {outcome}."])
    return sheet.select(~is_flagged) if action == "skip" else sheet


def select_subjects(sheet: Sheet, used_count: int, options: ReadOptions) -> Sheet:
    """Return the subjects' rows. The first ``used_count`` columns are the requested ones."""
    classifier, row_count = _RowClassifier(sheet, options), len(sheet.row_numbers)
    start = len(list(takewhile(classifier.is_note, range(row_count))))
    stop = row_count - len(list(takewhile(classifier.is_note, range(row_count - 1, start, -1))))
    is_inside = np.zeros(row_count, bool)
    is_inside[start:stop] = True
    notes = sheet.row_numbers[~is_inside].tolist()
    for row_number, cells in sheet.ragged_rows:
        is_outside = start < stop and not sheet.row_numbers[start] < row_number < sheet.row_numbers[stop - 1]
        is_prose = is_outside and len(cells) < sheet.width and len(cells[0].split()) > MAX_NAME_WORDS
        is_note = (is_outside or cells[0].startswith("#")) and not any(map(classifier.is_value, cells))
        if not (is_prose or is_note):
            raise create_width_error(row_number, cells, sheet.width)
        notes.append(row_number)
    remarks = [f"Read as notes, not subjects: {_list_rows(sorted(notes))}."] if notes else []
    sheet = replace(sheet.select(is_inside), remarks=sheet.remarks + remarks)
    for kind in sorted(ROW_FLAGS, key=lambda kind: options.row_actions.get(kind) != "skip"):
        # A struck identifier also excludes its row.
        checked = sheet.columns if kind == "struck" else sheet.columns[:used_count]
        if columns := [column for column in checked if kind in column.flags]:
            source = "" if kind == "hidden" else f" of {min(columns, key=lambda c: c.flags[kind][0]).name!r}"
            sheet = _apply_flag(sheet, kind, np.concatenate([c.flags[kind] for c in columns]), source, options)
    for kind, flagged in classifier.find_flags(is_inside, options.case_above is not None):
        sheet = _apply_flag(sheet, kind, flagged, "", options)
    return sheet
