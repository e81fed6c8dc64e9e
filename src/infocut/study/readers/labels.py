"""Parse a column of labels as states or as ordered categories."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...errors import InputError, format_option, suggest
from ..data import Scores
from ..text import NUMERAL, Text, is_blank, normalize_label
from .columns import Column

SELF_EVIDENT = {"1": "0", "true": "false", "yes": "no"}  # the case's label, and the non-case's
MAX_CATEGORIES, MAX_STATES = 100, 10
MAX_SPELLINGS = 1000  # distinct cells that are examined in a status column


def get_label_key(cell: str) -> str:
    """Return the label that a cell stands for: "Yes " is "yes", and "1.0" is "1", but "1,000" is not."""
    label = normalize_label(cell)
    return match[1] if label[-1:] == "0" and (match := re.fullmatch(r"(-?\d+)[.,](0|00|0{4,})", label)) else label


def resolve_value_labels(column: Column, order: Sequence[str] | None, missing_codes: Sequence[str]) -> Column:
    """Decide once whether a column's values are its labels or its codes, and return a column of those values.

    They are the labels if ``order`` lists them or, without an order, if they are numbers other than the codes.
    """
    codes, indices = column.text.factorize()
    labels = [column.value_labels.get(code, code) for code in codes]
    numerals = [label for code, label in zip(codes, labels, strict=True) if label != code and NUMERAL.fullmatch(label)]
    listed = set(map(get_label_key, order or []))
    label_count, code_count = (sum(get_label_key(cell) in listed for cell in cells) for cells in (labels, codes))
    are_numerals = len(numerals) > sum(label != code for code, label in zip(codes, labels, strict=True)) / 2
    if label_count < code_count or not (order or are_numerals):
        return column
    is_unlabelled = np.array([code not in (*column.value_labels, *missing_codes, "") for code in codes])[indices]
    if not order and is_unlabelled.any() and any(numeral[0].isdigit() for numeral in numerals):
        raise InputError(
            f"{column.describe_cell(is_unlabelled)} has no label, but other codes are labelled with numbers such as "
            f"{numerals[0]!r}. Label it, name it with `missing`, or list the values with `order`."
        )
    # A missing-value code that is labelled in words stays a code, so that it can be matched by either.
    kept = {
        code: label for code, label in column.value_labels.items() if code in missing_codes and label not in numerals
    }
    for code in kept.keys() & set(numerals):
        raise InputError(
            f"In {column.name!r}, {code} is a label, and also the code of {kept[code]!r}. Give "
            f"{format_option('missing', f'{column.name}={kept[code]}')} to name that code by its label."
        )
    cells = [code if code in kept else label for code, label in zip(codes, labels, strict=True)]
    return replace(column, text=Text.from_list([cells[i] for i in indices.tolist()]), numbers=None, value_labels=kept)


def parse_categories(column: Column, order: Sequence[str]) -> Scores:
    """Parse ordered categories as their ranks, from 1."""
    ranks = {get_label_key(category): float(rank) for rank, category in enumerate(order, 1)}
    if not 2 <= len(order) == len(ranks) <= MAX_CATEGORIES or "" in ranks:
        raise InputError(f"`order` needs from 2 to {MAX_CATEGORIES} different categories, lowest first.")
    cells, indices = column.text.factorize()
    for index, cell in enumerate(cells):
        if get_label_key(cell) not in ranks and not is_blank(cell):
            raise InputError(
                f"{column.describe_cell(indices == index)} is not listed in `order`.{suggest(cell, order)}"
            )
    values = np.array([ranks.get(get_label_key(cell), np.nan) for cell in cells])[indices]
    return Scores(values, dict(zip(ranks.values(), map(str.strip, order), strict=True)), is_ordinal=True)


def _create_third_label_error(
    column: Column, names: dict[str, str], keys: list[str], indices: np.ndarray
) -> InputError:
    if len(names) > MAX_STATES:
        return InputError(
            f"{column.name!r} has more than ten different values, and a status has two. "
            "If it is a measurement, give the level above which a subject is a case with `case_above`."
        )
    masks = {key: np.equal(keys, key)[indices] for key in names}
    evident = {key for pair in SELF_EVIDENT.items() if set(pair) <= names.keys() for key in pair}
    first, second, *_, third = sorted(names, key=lambda key: (key not in evident, -masks[key].sum()))
    is_grade = all(map(str.isdecimal, names)) and np.ptp(list(map(int, names))) == len(names) - 1
    return InputError(
        f"{column.describe_cell(masks[third])} is a third label, beside {names[first]!r} and {names[second]!r}."
        f"{'' if third.isdigit() else suggest(third, [names[first], names[second]])} Give "
        f"{format_option('missing', f'{column.name}={names[third]}')} if it means unknown. "
        + ("If the status is a grade, use `case_above`." if is_grade else "If not, correct it.")
    )


def parse_states(column: Column, case_label: str | None) -> tuple[np.ndarray, str]:
    """Return 1 for a case, 0 for a non-case and NaN for a blank, and a description of the two labels."""
    cells, indices = column.text.factorize()
    labels = [column.value_labels.get(cell, cell) for cell in cells[:MAX_SPELLINGS]]
    keys, case_key = list(map(get_label_key, labels)), case_label and get_label_key(case_label)
    if case_key and case_key not in keys:  # it may be the code of a label
        case_key = dict(zip(map(get_label_key, cells), keys, strict=False)).get(case_key, case_key)
    names: dict[str, str] = {}
    for key, label in zip(keys, labels, strict=True):
        if key == case_key or not is_blank(label):
            names.setdefault(key, label)
    if len(names) > 2:
        raise _create_third_label_error(column, names, keys, indices)
    listed = " and ".join(map(repr, names.values()))
    if len(names) < 2:
        raise InputError(
            f"{column.name!r} has one class only ({listed or 'none at all'}) in the rows that have a score: cases and "
            "non-cases are needed. A blank is not read as a non-case."
        )
    case_key = case_key or next((key for key in names if SELF_EVIDENT.get(key) in names), None)
    if not case_key:
        raise InputError(f"{column.name!r} holds {listed}. Say which is the case with `case`: it is never guessed.")
    if case_key not in names:
        option, hint = format_option("case", case_label), suggest(case_key, names.values())
        raise InputError(f"{option} is not in {column.name!r}, which holds {listed}.{hint}")
    states = np.array([float(key == case_key) if key in names else np.nan for key in keys])[indices]
    return states, f"{column.name} is {names.pop(case_key)} (non-cases: {names.popitem()[1]})"


def split_measured_status(name: str, scores: Scores, case_above: float | str) -> tuple[np.ndarray, str]:
    """Return the same for a measured reference standard, such as crop damage: a case lies above a level."""
    if np.isnan(scores.values).all():
        raise InputError(f"The column {name!r} is blank in every row that has a score.")
    option = format_option("case_above", case_above)
    level = scores.parse_level(str(case_above), option)
    scores.check_level(level, "case_above")
    low, high = np.fmin.reduce(scores.values), np.fmax.reduce(scores.values)
    span = " to ".join(scores.format_value(end if end in scores.labels else float(f"{end:g}")) for end in (low, high))
    if not low <= level < high:
        raise InputError(f"{option} leaves one class only: {name!r} runs from {span}.")
    states = np.where(np.isnan(scores.values), np.nan, scores.values > level)
    return states, f"{name} > {scores.format_value(level)} (it runs from {span})"
