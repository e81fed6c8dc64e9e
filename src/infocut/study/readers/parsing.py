"""Parse a column as numbers, or name the cell that is ambiguous or no number."""

import re
from dataclasses import replace

import numpy as np

from ...errors import InputError
from ..data import Scores
from ..text import Text, is_blank
from .columns import Column

DECIMAL_MARKS = {"point": ".", "comma": ","}
OTHER_MARK = {".": ",", ",": "."}
GROUPING_MARK = "[, '’]"
GROUPED_NUMBER = rf"^[+-]?[1-9]\d{{0,2}}({GROUPING_MARK}\d{{3}})+(\.\d*)?$"
AMBIGUOUS_NUMBER = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"  # 1.250 is a little over one, or over a thousand
MAX_JUMP = 5  # from the greatest value below 1,000 to the least above it, as a ratio
MIN_NOISY_LENGTH = 15  # characters of a double that may carry rounding noise
NOISE_TOLERANCE, MAX_DECIMALS = 1e-8, 6  # the tolerance is a share of the last decimal place
RELATIVE_NOISE = 2e-15


def parse_numbers(column: Column, usual_mark: str, is_stated: bool) -> Scores:
    """Parse a column. ``usual_mark`` is the decimal mark that the user stated, or else that the format suggests."""
    values = np.full(len(column.text), np.nan) if column.numbers is None else column.numbers.copy()
    is_typed = ~np.isnan(values)
    likely_mark = "," if column.text.get_head_and_tail().match(r"\d,\d").any() else "."
    values[~is_typed] = parse_with_mark(column.text.select(~is_typed), usual_mark if is_stated else likely_mark)
    is_filled = ~np.isnan(values)
    unparsed_cells, indices = column.text.select(~is_filled).factorize()
    is_filled[~is_filled] = needs_parsing = np.array([not is_blank(cell) for cell in unparsed_cells], bool)[indices]
    is_text = is_filled & ~is_typed
    numerals, has_percent = column.select(is_text), False
    if needs_parsing.any() or is_typed.any():
        has_percent = _check_percent_signs(column.select(is_filled))
        bare_text = numerals.text.normalize_numerals().remove(r"^[<>]=?\s*|\s*%$")
        values[is_text] = _parse_with_either_mark(numerals, bare_text, usual_mark, is_stated)
        numerals = replace(numerals, text=bare_text)
    if not is_stated:
        _check_ambiguity(numerals, values[is_text], usual_mark, bool(is_typed.any()))
    percent = 0 if not has_percent else 100 if is_typed.any() else 1
    if percent == 100:
        values[is_text] /= percent
    scores = Scores(_remove_rounding_noise(values, column), percent=percent)
    return _rank_limits(column, scores) if needs_parsing.any() else scores


def _check_percent_signs(column: Column) -> bool:
    is_percent = column.text.match("[%％]$")
    if is_percent.any() and not is_percent.all():
        raise InputError(
            f"{column.describe_cell(is_percent)} has a % sign but {column.describe_cell(~is_percent)} has none. "
            "Write them all in one way. A workbook stores a number that it shows as 12% as 0.12."
        )
    return bool(is_percent.any())


def parse_with_mark(text: Text, decimal_mark: str, allow_grouping: bool = False) -> np.ndarray:
    """Return the numbers that are written with ``decimal_mark``, and NaN for all other cells."""
    if decimal_mark == ",":
        text = text.replace(".", "'").replace(",", ".")
    values = text.parse_floats()
    if allow_grouping and (is_grouped := np.isnan(values) & text.match(GROUPED_NUMBER)).any():
        values[is_grouped] = text.select(is_grouped).remove(GROUPING_MARK).parse_floats()
    return values


def _parse_with_either_mark(column: Column, numerals: Text, usual_mark: str, is_stated: bool) -> np.ndarray:
    """Return the numbers under the one decimal mark that suits every cell."""
    values = parse_with_mark(numerals, usual_mark, allow_grouping=True)
    if not (is_invalid := np.isnan(values)).any():
        return values
    values = values if is_stated else parse_with_mark(numerals, OTHER_MARK[usual_mark], allow_grouping=True)
    if (is_text := is_invalid & np.isnan(values)).any():
        raise InputError(
            f"{column.describe_cell(is_text)} is not a number. Correct it, leave the cell blank or name it with "
            "`missing`; if the column holds ordered categories, list them with `order`."
        )
    if np.isnan(values).any():
        first, second = column.describe_cell(is_invalid), column.describe_cell(np.isnan(values))
        raise InputError(f"Decimal marks are mixed: {first}, but {second}.")
    return values


def _check_ambiguity(column: Column, values: np.ndarray, usual_mark: str, has_typed_numbers: bool) -> None:
    """Reject a cell such as 1,250 unless the other cells show whether its mark is decimal or groups thousands."""
    is_thousands = abs(values) >= 1000
    if (
        is_thousands.any()
        and abs(values[is_thousands]).min() > MAX_JUMP * abs(values[~is_thousands]).max(initial=0) > 0
    ):
        is_ambiguous = is_thousands & column.text.match(AMBIGUOUS_NUMBER)  # a mistyped mark, or an outlier?
    else:
        for text in column.text.get_head_and_tail(), column.text:
            has_mark = text.match(r"\d[.,]|[.,]\d")
            is_ambiguous = text.match(AMBIGUOUS_NUMBER) if has_mark.any() else has_mark
            if (has_mark & ~is_ambiguous).any() or not (has_mark.any() or len(text) < len(values)):
                return
        # Three decimals after the usual mark in every cell give the same ranks in either reading.
        if has_mark.all() and not has_typed_numbers and not text.match(re.escape(OTHER_MARK[usual_mark])).any():
            return
    if is_ambiguous.any():
        raise InputError(
            f"{column.describe_cell(is_ambiguous)} is ambiguous: its mark may be a decimal one, or separate thousands. "
            "Correct it, or give `decimal point` or `decimal comma` to name the decimal mark."
        )


def round_to_grid(values: np.ndarray, is_long: np.ndarray, tolerance: float) -> np.ndarray:
    """Round ``values`` if all of them have a few decimals, apart from noise in the long ones."""
    for decimals in range(MAX_DECIMALS + 1) if is_long.any() else ():
        for rows in slice(100), slice(None):  # the first rows rule out most columns
            with np.errstate(invalid="ignore", over="ignore"):
                rounded = values[rows].round(decimals)
                if (abs(values[rows] - rounded) > is_long[rows] * tolerance / 10**decimals).any():
                    break
        else:
            if len(np.unique(rounded[np.isfinite(rounded)])) > 2:  # probabilities near 0 and 1 are no grid
                return rounded
    return values


def _remove_rounding_noise(values: np.ndarray, column: Column) -> np.ndarray:
    """Restore computed scores such as 1 - 0.7, which is stored as 0.30000000000000004 and displayed as 0.3."""
    is_long = column.text.lengths >= MIN_NOISY_LENGTH
    rounded = round_to_grid(values, is_long, NOISE_TOLERANCE)
    if column.numbers is None:  # text displays every digit, so round only where 0.3 itself occurs too
        return rounded if rounded is not values and np.isin(rounded[is_long], values[~is_long]).any() else values
    short = rounded.clip(-1000, 1000).round(MAX_DECIMALS)  # quotients have no common grid
    return np.where(abs(rounded - short) <= RELATIVE_NOISE * abs(short), short, rounded)


def _rank_limits(column: Column, scores: Scores) -> Scores:
    """Move each laboratory limit, such as "<0.01", to just beyond its number, and label that value."""
    values, labels, text = scores.values, {}, column.text.normalize_numerals()
    for sign in "<", "<=", ">", ">=":
        if not (mask := text.match(f"^{sign}[^=]") & ~np.isnan(values)).any():
            continue
        direction = 1 if sign[0] == ">" else -1
        limit = direction * (direction * values[mask]).min()
        is_beyond = direction * values >= direction * limit if "=" in sign else direction * values > direction * limit
        is_widest = mask & (values == limit)
        if (is_conflict := is_beyond & ~is_widest).any():
            raise InputError(
                f"{column.describe_cell(is_widest)} cannot be ranked against {column.describe_cell(is_conflict)}. "
                "Give both the same limit, replace one with a number, or name a code for a blank with `missing`."
            )
        values[mask] = value = limit if "=" in sign else np.nextafter(limit, direction * np.inf)
        labels[float(value)] = sign + scores.format_value(limit)
    return replace(scores, labels=labels)
