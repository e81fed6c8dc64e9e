"""Sentences and tables that a lesson computes. They are shown as Markdown, so nbval checks every word."""

import re
from collections.abc import Iterable, Sequence
from math import floor, isinf, isnan, log10
from typing import Any

import numpy as np
from IPython.display import display

from ..maths.table import Table

MIN_DISPLAYED = 1e-6
ROUNDING_ERROR = 1e-12  # of floating point, so that a value exactly halfway may round either way
CONTEXT_COUNT = 3  # preceding numbers that locate a wrong one in an error message


def plain(text: str) -> str:
    """Escape a user's text, so that Markdown displays it literally."""
    escaped = re.sub(r"[\\`*_{}\[\]<>#|&~!@]|:(?=\S)", lambda match: f"&#{ord(match[0])};", " ".join(text.split()))
    return escaped.replace("$", "<span>&#36;</span>")  # MathJax pairs no dollars across tags


def say(*sentences: str) -> None:
    """Show one paragraph. Empty sentences are left out."""
    display({"text/markdown": " ".join(" ".join(sentences).split())}, raw=True)


def answer(*sentences: str) -> None:
    """Show an exercise's answer, folded."""
    show_folded("Answer", " ".join(" ".join(sentences).split()))


def show_folded(summary: str, markdown: str) -> None:
    display({"text/markdown": f"<details><summary>{summary}</summary>\n\n{markdown}\n\n</details>"}, raw=True)


def tabulate(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Display a Markdown table.

    Parameters
    ----------
    header : sequence of str
    rows : iterable of sequences
        Floats are formatted by `num`. Text is Markdown, so escape a user's text with `plain`.
    """
    display({"text/markdown": format_table(header, rows)}, raw=True)


def format_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(num(cell) if isinstance(cell, float) else str(cell) for cell in line) + " |" for line in lines
    )


def num(value: float, places: int = 3) -> str:
    """Format a number for prose, never in scientific notation.

    Parameters
    ----------
    value : float
    places : int
        Decimals of a value below 10, and one fewer for each further digit. Two significant digits are always kept.

    Returns
    -------
    str
        Digits, or words for a value that is NaN, over a million or under a millionth.
    """
    if isnan(value) or isinf(value):
        return "undefined" if isnan(value) else "infinite"
    if abs(value) > 1 / MIN_DISPLAYED:
        return "over a million"
    if abs(value) < MIN_DISPLAYED:
        return "0" if value == 0 else "almost 0"
    places = max(places - max(floor(log10(abs(value))), 0), 1 - floor(log10(abs(value))), 0)
    return f"{value:,.{places}f}".replace("-", "−")


def pct(share: float) -> str:
    """Format ``share`` as a whole percentage, with a decimal where that would round to 0% or 100%."""
    if share in (0, 1) or 0.0095 <= abs(share) < 0.995:
        return f"{share:.0%}"
    if 0.0005 <= share < 0.9995:
        return f"{share:.1%}"
    return "under 0.1%" if share < 0.5 else "over 99.9%" if share < 1 else "100%"


def listed(items: Iterable[str]) -> str:
    """Join ``items`` as "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def fields(table: Table) -> np.ndarray:
    """Return a table's joint probabilities as counts of 1,000 subjects, rounded so that both classes add up."""
    cases = round(1000 * float(table.prevalence))
    positive = np.round([cases * table.tpp, (1000 - cases) * table.fpp]).astype(int)
    return np.array([positive, [cases, 1000 - cases] - positive])


def outcome(table: Table) -> str:
    """Describe in a sentence what a test's two results mean."""
    positive, negative = table.joint.sum(1)
    if min(positive, negative) < MIN_DISPLAYED:
        result = "positive" if positive > negative else "negative"
        return f"Practically everyone tests {result}, so the test tells nothing."
    return (
        f"Of all subjects, {pct(positive)} test positive. Their risk of being a case is {pct(table.ppv)}, "
        f"and that of the others is {pct(table.one_minus_npv)}."
    )


def with_margins(cells: np.ndarray, written: str = "{:,}") -> None:
    """Display a 2x2 table with its row and column totals.

    Parameters
    ----------
    cells : ndarray
        [[TP, FP], [FN, TN]], as counts or probabilities.
    written : str
        The `str.format` template of each cell.
    """
    rows = [[*row, sum(row)] for row in [*cells, cells.sum(0)]]
    names = ["positive", "negative", "total"]
    tabulate(
        ["", "case", "non-case", "total"],
        ([name, *map(written.format, row)] for name, row in zip(names, rows, strict=True)),
    )


def _rounds_to(value: float, number: str) -> bool:
    """Return whether ``value`` agrees with a typed ``number``, such as "−1,000.5" or "16%", to its last digit."""
    digits = number.removesuffix("%").replace(",", "").replace("−", "-")
    scale, decimals = 100 if number.endswith("%") else 1, len(digits.partition(".")[2])
    return bool(abs(scale * value - float(digits)) <= 0.5 * 10.0**-decimals + ROUNDING_ERROR)


def reads(values: Any, printed: str) -> bool:
    """Check that values round to the numbers in a text.

    Parameters
    ----------
    values : array_like
    printed : str
        Numbers separated by spaces, such as "0.53 16% 1,000".

    Returns
    -------
    bool
        True. A disagreement raises `AssertionError`, which names the number.
    """
    flat_values, numbers = np.ravel(values), printed.split()
    for index, (value, number) in enumerate(zip(flat_values, numbers, strict=False)):
        if not _rounds_to(value, number):
            context = " ".join(numbers[max(index - CONTEXT_COUNT, 0) : index]) or "no other number"
            raise AssertionError(f"The prose says {number} (after {context}), but the value is {value:.7g}.")
    if len(flat_values) != len(numbers):
        raise AssertionError(f"The prose has {len(numbers)} numbers ({printed}), for {len(flat_values)} values.")
    return True


def check_prose(*values: Any, typed: str | None = None) -> None:
    """Raise `AssertionError` unless the Markdown above holds ``values``, rounded and in this order.

    Each value is a number or an array. The build passes ``typed``: every number in the Markdown cells since the
    previous call. A source that is run by hand passes none, and nothing is checked.
    """
    if typed is None:
        return
    flat_values = np.concatenate([np.ravel(value) for value in values])
    remaining = iter(typed.split())  # a number that has no value, as in a reader's added note, is skipped
    if not all(any(_rounds_to(value, number) for number in remaining) for value in flat_values):
        reads(flat_values, typed)  # which names the first number that disagrees
