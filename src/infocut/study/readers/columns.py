"""What every reader returns: the requested columns under a header, with what the file declares about them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from ...errors import InputError, suggest
from ..text import Text, normalize_label

MAX_HEADER_ROWS = 1000  # non-empty rows that are searched for the header
MAX_ROWS = 50_000_000
MAX_SECONDS = 1e17  # of a date that NumPy can format
SUBJECT = "record|subject|subj|usubj|patient|participant|person|individual|animal|field"
IDENTIFIER = (
    rf"({SUBJECT})[ _.-]?(id|no\.?|nr|num|number|code)?|(study|case|sample|plot|p)?[ _.-]?id|mrn|id[ _.-]?({SUBJECT})"
)
type NumberedRows = Sequence[tuple[int, Sequence[str]]]  # each row has the number that a spreadsheet would show


@dataclass(frozen=True)
class Column:
    """A column's cells as the file displays them, and their row numbers."""

    name: str
    text: Text
    row_numbers: np.ndarray
    numbers: np.ndarray | None = None  # the cells that a typed format stores as numbers, and NaN for the others
    value_labels: dict[str, str] = field(default_factory=dict)  # by code, in SPSS and Stata
    flags: dict[str, list[int]] = field(default_factory=dict)  # rows whose cell displays other than it stores, by kind

    def select(self, mask: np.ndarray) -> Self:
        if mask.all():
            return self
        numbers = None if self.numbers is None else self.numbers[mask]
        return replace(self, text=self.text.select(mask), row_numbers=self.row_numbers[mask], numbers=numbers)

    def describe_cell(self, mask: np.ndarray) -> str:
        """Name the first cell in ``mask`` for an error message."""
        index = mask.argmax()
        if normalize_label(self.text[index]) == normalize_label(self.name):
            raise InputError(f"Row {self.row_numbers[index]} repeats the header. Remove it, or move that table away.")
        return f"{self.text[index][:60]!r} in row {self.row_numbers[index]} of {self.name!r}"


@dataclass(frozen=True)
class Sheet:
    """The non-empty rows under a header."""

    columns: list[Column]  # the requested ones, and then any that identify subjects
    row_labels: Text | None = None  # the table's first column, unless that is the status or a score
    empty_rows: Sequence[int] = ()
    ragged_rows: NumberedRows = ()  # rows of a text file that do not have ``width`` cells
    width: int = 0
    decimal_mark: str = "."  # the usual one in this kind of file
    remarks: list[str] = field(default_factory=list)  # for "What was read"

    @property
    def row_numbers(self) -> np.ndarray:
        return self.columns[0].row_numbers

    def select(self, mask: np.ndarray) -> Self:
        row_labels = None if self.row_labels is None else self.row_labels.select(mask)
        return replace(self, columns=[column.select(mask) for column in self.columns], row_labels=row_labels)


class Header(NamedTuple):
    row_number: int
    cells: Sequence[str]
    names: list[str]  # of the requested columns, and then of any others that identify subjects
    indices: list[int]
    label_index: int | None  # of the table's first column, unless that is the status or a score


def is_identifier(name: str) -> bool:
    """Whether a column's name says that it identifies subjects."""
    return bool(re.fullmatch(IDENTIFIER, normalize_label(name)))


def find_header(rows: Iterable[tuple[int, Sequence[str]]], names: Sequence[str], score_count: int) -> Header | None:
    """Return the first row that holds all the ``names``, which start with the status and the scores."""
    labels = [normalize_label(name) for name in names]
    for row_number, cells in rows:
        if labels[0] in normalize_label(" ".join(cells)) and set(labels) <= set(map(normalize_label, cells)):
            indices = [_find_column(name, cells, row_number) for name in names]
            if len(set(indices)) < len(indices):
                raise InputError("The same column is named twice. Each option needs a column of its own.")
            first_index = next(index for index, cell in enumerate(cells) if cell.strip())
            if (
                first_index in indices[: 1 + score_count]
            ):  # row labels may stand to the left of the header, with no name
                first_index -= 1
            others = [index for index, cell in enumerate(cells) if is_identifier(cell) and index not in indices]
            all_names = [*names, *(cells[index].strip() for index in others)]
            return Header(row_number, cells, all_names, indices + others, None if first_index < 0 else first_index)
    return None


def _find_column(name: str, cells: Sequence[str], row_number: int) -> int:
    matches = [index for index, cell in enumerate(cells) if normalize_label(cell) == normalize_label(name)]
    exact_matches = [index for index in matches if cells[index].strip() == name]
    if len(matches) > 1 and len(exact_matches) != 1:
        raise InputError(f"Row {row_number} has {len(matches)} columns called {name!r}. Rename all but one.")
    return (exact_matches or matches)[0]


def create_header_error(file_name: str, searched: Iterable[NumberedRows], names: Sequence[str]) -> InputError:
    """Name the column that is missing from the row that most resembles the header."""
    rows = [[cell.strip() for cell in cells if cell.strip()] for rows in searched for _, cells in rows]
    if not rows:
        return InputError(f"{file_name} is empty.")

    def rate_similarity(cells: list[str]) -> tuple[int, int]:
        shared_names = set(map(normalize_label, names)) & set(map(normalize_label, cells))
        return len(shared_names), sum(cell[0].isalpha() for cell in cells)

    row = max(rows, key=rate_similarity)
    name = next(name for name in names if normalize_label(name) not in map(normalize_label, row))
    listed = ", ".join(repr(cell[:40]) for cell in row[:20]) + (", ..." if len(row) > 20 else "")
    return InputError(
        f"{file_name} has no column {name!r}.{suggest(name, row)} Its header seems to be: {listed}. "
        f"The header must be among the first {MAX_HEADER_ROWS:,} filled rows."
    )


def create_width_error(row_number: int, cells: Sequence[str], width: int) -> InputError:
    """Describe a row that does not have ``width`` cells."""
    if len(cells) > width:
        amount, hint = "more", "Name every column, and put quotation marks around a cell that holds the separator."
    else:
        amount, hint = "fewer", "Write a separator for each blank cell."
    return InputError(
        f"Row {row_number}, which starts {cells[0][:40]!r}, has {amount} cells ({len(cells)}) than the table's "
        f"{width}, so its values may be in the wrong columns. {hint}"
    )


def check_row_count(file_name: str, row_count: int) -> None:
    if row_count > MAX_ROWS:
        raise InputError(f"{file_name} is past the limit of {MAX_ROWS:,} rows. Tally equal rows and use `count`.")


def format_time(seconds: float, epoch: str | None) -> str:
    """Format ``seconds`` since an ISO date as a date, or as a duration if ``epoch`` is None."""
    rounded = round(min(max(seconds, -MAX_SECONDS), MAX_SECONDS))
    if epoch:
        return str(np.datetime64(epoch, "s") + np.timedelta64(rounded, "s")).replace("T", " ").removesuffix(" 00:00:00")
    minutes, second = divmod(abs(rounded), 60)
    return f"{'-' if rounded < 0 else ''}{minutes // 60:02}:{minutes % 60:02}:{second:02}"
