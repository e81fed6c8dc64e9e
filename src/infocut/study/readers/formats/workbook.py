"""Read a workbook's sheet as it is displayed."""

import gc
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile, is_zipfile
from zlib import error as DecompressionError

import numpy as np
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from ....errors import InputError, format_option
from ...options import ReadOptions
from ...text import Text, format_number, normalize_label
from ..columns import MAX_HEADER_ROWS, Column, Header, Sheet, create_header_error, find_header
from .xlsx import Cell, MergedRange, Row, XlsxWorkbook

MAX_UNPACKED_BYTES = 2**30
VALUE_ONLY_SUFFIXES = (".xls", ".xlsb", ".ods")
EMPTY_CELL = Cell()


class ValueWorkbook:
    """An xls, xlsb or ods workbook. calamine reads its values, and none of its formatting."""

    awaits_calculation = False

    def __init__(self, path: Path) -> None:
        self._book, self._has_merges = CalamineWorkbook.from_path(path), path.suffix.lower() != ".ods"
        self.is_visible = {s.name: s.visible == SheetVisibleEnum.Visible for s in self._book.sheets_metadata}

    def read_layout(self, title: str) -> tuple[list[MergedRange], set[int]]:
        sheet = self._book.get_sheet_by_name(title, load_merged_cells=self._has_merges)
        return sheet.merged_cell_ranges if self._has_merges else [], set()

    def iterate_rows(self, title: str, indices: Collection[int] | None = None) -> Iterator[Row]:
        rows = self._book.get_sheet_by_name(title, load_merged_cells=False).to_python(skip_empty_area=False)
        for row_number, row in enumerate(rows, 1):
            values = {index: value for index, value in enumerate(row) if value != ""}
            if values:
                yield row_number, False, {i: self._to_cell(values[i]) for i in indices or values if i in values}

    @staticmethod
    def _to_cell(value: object) -> Cell:
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        return Cell(format_number(value), float(value)) if is_number else Cell(str(value))  # type: ignore[arg-type]


type Workbook = XlsxWorkbook | ValueWorkbook


def _iterate_head(book: Workbook, title: str) -> Iterator[tuple[int, list[str]]]:
    for row_number, _, cells in islice(book.iterate_rows(title), MAX_HEADER_ROWS):
        yield row_number, [cells.get(i, EMPTY_CELL).text.replace("\0", "") for i in range(max(cells, default=0) + 1)]


def _find_sheet(book: Workbook, file_name: str, names: Sequence[str], options: ReadOptions) -> tuple[str, Header]:
    """Return the requested sheet, or else the one visible sheet that has the columns."""
    sheet = options.sheet
    titles = [title for title in book.is_visible if not sheet or normalize_label(title) == normalize_label(sheet)]
    if not titles:
        raise InputError(f"{file_name} has no sheet {sheet!r}. It has: {', '.join(map(repr, book.is_visible))}.")
    for is_visible in True, False:
        searched = [title for title in titles if book.is_visible[title] == is_visible]
        headers = {
            t: header for t in searched if (header := find_header(_iterate_head(book, t), names, len(options.score)))
        }
        for title, header in headers.items():
            if not (is_visible or sheet):
                raise InputError(
                    f"Only the hidden sheet {title!r} has these columns. Name the columns of a visible sheet, or give "
                    f"{format_option('sheet', title)} to read the hidden one."
                )
            if len(headers) > 1:
                listed = ", ".join(map(repr, headers))
                raise InputError(f"Several sheets have these columns: {listed}. Choose one with `sheet`.")
            return title, header
    raise create_header_error(file_name, [list(_iterate_head(book, title)) for title in titles], names)


def _fill_merged_cells(rows: list[Row], merged_ranges: list[MergedRange], indices: set[int], scores: set[int]) -> None:
    """Copy each merged range's value to its other cells, and flag those unless it is a label for several rows."""
    row_numbers = [row[0] for row in rows]
    for (top, left), (bottom, right) in merged_ranges:
        covered_rows = rows[bisect_right(row_numbers, top) : bisect_right(row_numbers, bottom + 1)]
        if not covered_rows or covered_rows[0][0] != top + 1 or left not in covered_rows[0][2]:
            continue
        source = covered_rows[0][2][left]
        for index in (index for index in indices if left <= index <= right):
            is_ambiguous = index in scores or index > left
            copy = source._replace(flags=(*source.flags, "merged")) if is_ambiguous else source
            for _, _, cells in covered_rows[1:] if index == left else covered_rows:
                cells[index] = copy


def _create_column(name: str, index: int, rows: list[Row], is_hidden: bool, awaits_calculation: bool) -> Column:
    cells, flags = [row[2].get(index, EMPTY_CELL) for row in rows], defaultdict(list)
    # A program that cannot calculate stores nothing or 0 for every formula, and requests a calculation on opening.
    has_placeholders = awaits_calculation and all(cell.formula_result in (None, "", "0") for cell in cells)
    for (row_number, is_row_hidden, _), cell in zip(rows, cells, strict=True):
        for kind in cell.flags:
            flags[kind].append(row_number)
        if is_hidden or is_row_hidden:
            flags["hidden" if is_row_hidden else "hidden-column"].append(row_number)
        if cell.formula_result == "" or (cell.formula_result and has_placeholders):
            flags["formula"].append(row_number)
    text = Text.from_list([re.sub("\0.*?\0", "", cell.text) if cell.flags else cell.text for cell in cells])
    row_numbers = np.array([row[0] for row in rows], int)
    return Column(name, text, row_numbers, np.array([cell.number for cell in cells]), flags=dict(flags))


@contextmanager
def _pause_garbage_collection() -> Iterator[None]:
    """Cells form no cycles, and collections among so many would take a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_pause_garbage_collection()
def read_workbook(path: Path, names: Sequence[str], options: ReadOptions) -> Sheet:
    suffix = path.suffix.lower() if path.suffix.lower() in VALUE_ONLY_SUFFIXES else ".xlsx"
    if suffix == ".xls" and is_zipfile(path):  # a misnamed xlsx file
        suffix = ".xlsx"
    if options.row_actions.get("hidden") == "skip" and suffix != ".xlsx":
        raise InputError(f"Hidden rows cannot be detected in an {suffix[1:]} file. Save {path.name} as xlsx.")
    try:
        with ExitStack() as stack:
            if suffix != ".xls":
                archive = stack.enter_context(ZipFile(path))
                if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                    raise InputError(f"{path.name} unpacks to more than the limit of 1 GiB. Save the sheet as CSV.")
            book: Workbook = XlsxWorkbook(archive) if suffix == ".xlsx" else ValueWorkbook(path)
            title, header = _find_sheet(book, path.name, names, options)
            merged_ranges, hidden_columns = book.read_layout(title)
            indices = {*header.indices, *([] if header.label_index is None else [header.label_index])}
            source_indices = indices | {left for (_, left), _ in merged_ranges}
            rows = [row for row in book.iterate_rows(title, source_indices) if row[0] > header.row_number]
    except InputError:
        raise
    except (CalamineError, BadZipFile, DecompressionError, ParseError, LookupError, ValueError) as error:
        raise InputError(
            f"{path.name} is not a readable {suffix[1:]} workbook ({error}). Save it as xlsx, with no password."
        ) from None

    _fill_merged_cells(rows, merged_ranges, indices, set(header.indices[1 : 1 + len(options.score)]))
    columns = [
        _create_column(name, index, rows, index in hidden_columns, book.awaits_calculation)
        for name, index in zip(header.names, header.indices, strict=True)
    ]
    row_labels = None if header.label_index is None else _create_column("", header.label_index, rows, False, False).text
    row_numbers = columns[0].row_numbers
    empty_rows = row_numbers[np.diff(row_numbers, prepend=header.row_number) > 1] - 1  # the last of each run
    remarks = [f"The sheet is {title!r}."]
    if suffix != ".xlsx":
        remarks.append(f"An {suffix[1:]} file's formatting is not read, so hidden and struck-out rows count.")
    return Sheet(columns, row_labels, empty_rows.tolist(), remarks=remarks)
