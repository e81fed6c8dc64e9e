"""Read published sensitivities and specificities as the counts that they stand for."""

import re
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise
from math import ceil, floor
from pathlib import Path

import numpy as np

from ...errors import InputError, format_option
from ..data import PublishedRow, Scores, Study
from ..options import ReadOptions
from ..text import Text, is_blank, normalize_label
from .columns import Column, Sheet
from .formats.dispatch import read_sheet
from .labels import parse_categories
from .missing_codes import DeclaredCodes
from .parsing import DECIMAL_MARKS, parse_numbers
from .rows import select_subjects

MAX_PUBLISHED_ROWS = 10_000
MIN_ROUNDING = Decimal("1e-14")  # a rate that is printed in full still has floating-point error
PRINTED_INTERVAL = r"\s*[(\[].*[)\]]$"  # as in 85.0 (78.1 to 90.2)
FOOTNOTE_MARK = r"\s*[*†‡§]+$"
UNIT = r"\s+\pL.*$"
COMPLEMENT_HEADER = r"(1|100)%? ?[-−–] ?sp|fp[rp]\b|false.positive"  # of a column of 1 - specificity
RATE = r"(\d+\.?\d*|\.\d+)([eE]-\d{1,2})?"


def infer_count(rate: Decimal, size: int, name: str, group: str) -> tuple[int, range]:
    """Return the count nearest to a published ``rate``, and all the counts that would be printed as that rate."""
    if size < 1:
        raise InputError(f"The number of {group} must be 1 or more.")
    if not 0 <= rate <= 1:
        raise InputError(f"The {name} must be a proportion such as 0.85, or a percentage such as 85%.")
    rounding = max(Decimal(5).scaleb(int(rate.as_tuple().exponent) - 1), MIN_ROUNDING)
    minimum, maximum = max(ceil((rate - rounding) * size), 0), min(floor((rate + rounding) * size), size)
    count = round(rate * size)
    if minimum > maximum:
        raise InputError(
            f"No count of {size:,} {group} gives a {name} of {rate}: the nearest, {count:,}, gives {count / size:.4f}. "
            "Check the group's size, which may be smaller once subjects were excluded."
        )
    return count, range(count, count + 1) if rate in (0, 1) else range(minimum, maximum + 1)


def _parse_fractions(column: Column, numerals: Text, size: int) -> list[Decimal]:
    """Parse counts that are written as 48/51."""
    if (has_other_size := ~numerals.match(f"/ *{size}$")).any():
        raise InputError(f"{column.describe_cell(has_other_size)} is not out of the {size:,} that you gave.")
    return [(Decimal(count) / size).quantize(MIN_ROUNDING / 10) for count in numerals.remove(" */.*").tolist()]


def _parse_rates(column: Column, size: int) -> list[Decimal]:
    """Return proportions with their printed precision. One value above 1, or a % sign, makes all percentages."""
    text = column.text.normalize_numerals().remove(PRINTED_INTERVAL).remove(FOOTNOTE_MARK)
    if text.match(r"^\d+ */ *\d+$").all():
        return _parse_fractions(column, text, size)
    numerals = text.remove(r"\s*%$").replace(",", ".").replace("·", ".")
    if (is_invalid := ~numerals.match(f"^{RATE}$")).any():
        raise InputError(f"{column.describe_cell(is_invalid)} is not a rate such as 0.85 or 85%.")
    rates = list(map(Decimal, numerals.tolist()))
    is_percentage = max(rates) > 1 or text.match("%$").any()
    is_unclear = ~text.match("%$") & numerals.match(r"^0?\.\d\d") & ~numerals.match(r"^[1-9]\d*\.\d\d").any()
    if is_percentage and is_unclear.any():  # it has more decimals than any value above 1
        raise InputError(f"{column.describe_cell(is_unclear)} looks like a proportion among percentages.")
    return [rate.scaleb(-2) for rate in rates] if is_percentage else rates


def _find_other_signs(column: Column, options: ReadOptions) -> np.ndarray:
    text = column.text.normalize_numerals()
    return text.match("^[<>]") & ~text.match(f"^{options.rule}[^=]")


def _parse_thresholds(column: Column, decimal_mark: str, options: ReadOptions) -> Scores:
    """Parse the thresholds, each of which may repeat the rule's sign."""
    if (is_missing := np.array(list(map(is_blank, column.text.tolist())))).any():
        raise InputError(f"Row {column.row_numbers[is_missing.argmax()]} has rates but no threshold.")
    if order := options.order.get(options.score[0]):
        return parse_categories(column, order)
    text = column.text.normalize_numerals()
    if (has_other_sign := _find_other_signs(column, options)).any():
        option = format_option("rule", options.rule)
        raise InputError(f"{column.describe_cell(has_other_sign)} has another sign than {option}.")
    text = text.remove(FOOTNOTE_MARK).remove(r"^[<>]=?\s*")
    if len(set(text.remove(r"^\S+").tolist())) == 1:  # every row has the same unit
        text = text.remove(UNIT)
    return parse_numbers(replace(column, text=text), decimal_mark, bool(options.decimal))


def _infer_counts(
    column: Column, size: int, name: str, group: str, is_complement: bool = False
) -> tuple[np.ndarray, int]:
    """Return each row's count, and the number of rows that other counts would fit as well."""
    counts, ambiguous_count = [], 0
    for row_number, rate in zip(column.row_numbers, _parse_rates(column, size), strict=True):
        try:
            count, fitting_counts = infer_count(1 - rate if is_complement else rate, size, name, group)
        except InputError as error:
            raise InputError(f"Row {row_number} of {column.name!r}: {error}") from None
        counts.append(count)
        ambiguous_count += len(fitting_counts) > 1
    return np.array(counts), ambiguous_count


def _check_monotone(rows: list[PublishedRow], options: ReadOptions) -> None:
    """Check ``rows`` that run from the threshold with the most positives to that with the fewest."""
    for first, second in pairwise(rows):
        pair = f"Row {first.row_number} and row {second.row_number}"
        if first.threshold == second.threshold and (first.tp, first.tn) != (second.tp, second.tn):
            raise InputError(f"{pair} have the same threshold and different rates. Keep one marker's rows only.")
        if second.tp <= first.tp and second.tn >= first.tn:
            continue
        hint = "Check those rows."
        if rows[-1].tp > rows[0].tp and rows[-1].tn < rows[0].tn:
            hint = "If the rule points the other way, reverse its sign. Check too that the columns are not swapped."
        elif rows[-1].tn < rows[0].tn:
            hint = "If the column holds 1 - specificity, give it that name."
        change = "a higher sensitivity" if second.tp > first.tp else "a lower specificity"
        raise InputError(
            f"{pair} are not monotone: under {format_option('rule', options.rule)}, the threshold in row "
            f"{second.row_number} is stricter, and yet has {change}. {hint}"
        )


def _select_rows(sheet: Sheet, used_count: int, options: ReadOptions) -> Sheet:
    """Skip notes as in a file of subjects. A row whose sensitivity starts with a number is not a note."""
    sensitivities, *others = sheet.columns
    numerals = replace(sensitivities, text=sensitivities.text.remove(rf"{PRINTED_INTERVAL}|{FOOTNOTE_MARK}| */ *\d.*"))
    selected = select_subjects(replace(sheet, columns=[numerals, *others]), used_count, options)
    return replace(sheet.select(np.isin(sheet.row_numbers, selected.row_numbers)), remarks=selected.remarks)


def load_published_table(path: Path, options: ReadOptions) -> Study:
    """Read a table of thresholds and rates as counts of the subjects between neighbouring thresholds.

    A group's score is the first threshold at which it tests negative, so each threshold splits the groups as published.
    """
    assert options.sensitivity and options.specificity and options.cases and options.noncases and options.rule
    names = [options.sensitivity, options.score[0], options.specificity]
    sheet = _select_rows(read_sheet(path, names, options), len(names), options)
    codes = DeclaredCodes(options.missing, names, names)
    columns = [codes.clear_cells(column, False) for column in sheet.columns[: len(names)]]
    is_filled = ~np.all([column.text.is_empty for column in columns], axis=0)
    if not 0 < is_filled.sum() <= MAX_PUBLISHED_ROWS:
        raise InputError(f"A published table needs from 1 to {MAX_PUBLISHED_ROWS:,} rows, not {is_filled.sum():,}.")
    sensitivities, thresholds, specificities = (column.select(is_filled) for column in columns)
    is_complement = bool(re.match(COMPLEMENT_HEADER, normalize_label(specificities.name)))
    tp, ambiguous_tp = _infer_counts(sensitivities, options.cases, "sensitivity", "cases")
    tn, ambiguous_tn = _infer_counts(specificities, options.noncases, "specificity", "non-cases", is_complement)
    # Some programs print the row in which everyone is positive with another sign. It holds no information.
    is_kept = ~(_find_other_signs(thresholds, options) & (tp == options.cases) & (tn == 0)) | (len(tp) == 1)
    thresholds, tp, tn = thresholds.select(is_kept), tp[is_kept], tn[is_kept]
    scores = _parse_thresholds(thresholds, DECIMAL_MARKS.get(options.decimal or "", sheet.decimal_mark), options)

    sign = -1 if options.rule[0] == "<" else 1
    rows = list(
        map(
            PublishedRow, thresholds.row_numbers.tolist(), scores.values.tolist(), tp.tolist(), tn.tolist(), strict=True
        )
    )
    rows.sort(key=lambda row: sign * row.threshold)
    _check_monotone(rows, options)
    group_scores = [*(row.threshold for row in rows), sign * np.inf]
    case_counts = -np.diff([options.cases, *(row.tp for row in rows), 0])
    noncase_counts = np.diff([0, *(row.tn for row in rows), options.noncases])
    remarks = list(sheet.remarks)
    if is_complement:
        remarks.append(f"By its name, {specificities.name!r} holds 1 - specificity.")
    if ambiguous_count := ambiguous_tp + ambiguous_tn:
        remarks.append(f"Other counts would also fit {ambiguous_count:,} of the rates. The nearest were taken.")
    return Study(
        markers={options.score[0]: replace(scores, values=np.tile(group_scores, 2), published_sign=options.rule)},
        is_case=np.repeat([1.0, 0.0], len(group_scores)),
        weights=np.r_[case_counts, noncase_counts].astype(float),
        clusters=None,
        groups={},
        blank_status=np.zeros(2 * len(group_scores), bool),
        case_rule="",
        remarks=remarks,
        published_rows=rows,
    )
