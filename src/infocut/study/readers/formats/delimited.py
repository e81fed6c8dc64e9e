"""Read a CSV or TSV file. Arrow's parser is strict, so a row of the wrong width cannot pass unnoticed."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv
from bs4 import UnicodeDammit

from ....errors import InputError
from ...options import ReadOptions
from ...text import NUMERAL, Text
from ..columns import (
    MAX_HEADER_ROWS,
    Column,
    Header,
    NumberedRows,
    Sheet,
    check_row_count,
    create_header_error,
    create_width_error,
    find_header,
    is_identifier,
)

SEPARATORS = ",;\t| "
ENCODINGS = ["utf-8", "cp1252", "latin-1"]  # the last one decodes the five bytes that Windows-1252 leaves undefined
HEAD_CHARACTERS, MAX_HEAD_LINES = 2**21, 20_000  # that are searched for the header
BLOCK_BYTES = 2**22  # that Arrow parses at a time, and so the most that a row may hold
HEADROOM_BYTES = 2**28  # for Arrow's threads and buffers
MAX_STATUS_LABELS = 6  # with its blanks
MAX_RAGGED_ROWS = 10_000
MAX_NUL_SHARE = 0.002  # of the characters: binary data and UTF-16 have more
QUOTE_HINT = 'Remove the stray quotation mark ("), or save the file from a spreadsheet.'
csv.field_size_limit(max(csv.field_size_limit(), BLOCK_BYTES))


def _split_rows(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the non-empty rows with their numbers."""
    rows = enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True), 1)
    try:
        yield from ((row_number, cells) for row_number, cells in rows if "".join(cells).strip())
    except csv.Error:  # a field exceeds the module's size limit: the separator is wrong, or a quote is not closed
        return


def _remove_padding(text: str, separator: str, head_lines: list[str]) -> str:
    """Remove the spaces that align columns or precede a quoted field. Quoted fields are matched whole, and kept."""
    if separator == " " and (
        "  " in head_lines[0] or len({line.count(" ") for line in head_lines if line.strip()}) > 1
    ):
        return re.sub(r'(?m)("[^"\r\n]*")|^ +| +(?= |\r?$)', r"\1", text)
    if separator != " " and f'{separator} "' in text:
        return re.sub(rf'(?<![^{re.escape(separator)}\r\n]) *("[^"]*(?:""[^"]*)*")', r"\1", text)
    return text


def _detect_layout(header: Header, rows: list[list[str]], is_quoted: bool, separator: str) -> tuple[int, int]:
    """Return the cells in a row, and how many precede the header's first: R writes row names with no heading."""
    width_counts = Counter(map(len, rows))
    width = max([len(header.cells), *width_counts], key=lambda width: width_counts[width])
    columns = list(zip(*(cells for cells in rows if len(cells) == width), strict=True))
    if not any("".join(column).strip() for column in columns[len(header.cells) :]):
        return max(width, *(index + 1 for index, cell in enumerate(header.cells) if cell.strip())), 0
    if width == len(header.cells) + 1 and len(set(columns[0])) == len(columns[0]) and all(columns[-1]):
        are_row_numbers = is_quoted and "".join(columns[0]).isdecimal() and not is_identifier(header.cells[0])
        unshifted_count, shifted_count = (len(set(columns[header.indices[0] + shift])) for shift in (0, 1))
        has_shifted_status = shifted_count < min(unshifted_count, MAX_STATUS_LABELS)
        if are_row_numbers or (has_shifted_status and (is_quoted or separator != ",")):
            return width, 1
    return width, 0


def _check_split_decimals(header: Header, rows: list[list[str]], score_count: int) -> None:
    """Reject a score whose unquoted decimal comma moved its fraction into the next column, which was left out."""
    columns = list(zip(*(cells for cells in rows if len(cells) == len(header.cells)), strict=True))
    for index in header.indices[1 : 1 + score_count]:
        if index + 1 >= len(columns) or index + 1 in header.indices or not "".join(columns[index + 1]).isdecimal():
            continue
        has_numeric_notes = (
            re.match("(?i)note|comment|remark|observ|bemerk", header.cells[-1]) and "".join(columns[-1]).isdecimal()
        )
        is_code = re.search(r"(?i)id\b|code|zip|no\b|time|date|day|week|month", header.cells[-1])
        has_leading_zeros = index + 2 == len(columns) and not is_code and any(re.match(r"0\d", c) for c in columns[-1])
        if "." not in "".join(columns[index]) and (has_numeric_notes or has_leading_zeros):
            raise InputError(
                f"{header.cells[index]!r} may have been split at a decimal comma, as in {columns[index][0]},"
                f"{columns[index + 1][0]}, with its decimals under {header.cells[index + 1]!r}. Save the file with "
                "semicolons as separators, or give `decimal point` if these are two columns."
            )


def _parse_body(
    body: bytes, separator: str, width: int, indices: Sequence[int], first_row: int
) -> tuple[dict[int, Text], NumberedRows]:
    """Return some columns of the rows that have ``width`` cells, and the other rows."""
    ragged_rows: list[tuple[int, list[str]]] = []

    def record_ragged_row(row: arrow_csv.InvalidRow) -> str:
        cells = next((cells for _, cells in _split_rows([row.text], separator)), [])
        ragged_rows.append((first_row + row.number - 1, cells))
        return "skip" if len(ragged_rows) < MAX_RAGGED_ROWS or not cells else "error"

    names = list(map(str, range(width)))
    types = dict.fromkeys([names[index] for index in indices], pa.string())
    np.empty(2 * len(body) + HEADROOM_BYTES, np.uint8)  # NumPy raises MemoryError, where Arrow would abort
    for handler in None, record_ragged_row:  # Arrow numbers ragged rows only in one thread, which is slower
        try:
            table = arrow_csv.read_csv(
                pa.py_buffer(body),
                arrow_csv.ReadOptions(column_names=names, use_threads=handler is None, block_size=BLOCK_BYTES),
                arrow_csv.ParseOptions(
                    delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=handler
                ),
                arrow_csv.ConvertOptions(check_utf8=False, column_types=types, include_columns=list(types)),
                pa.system_memory_pool(),
            )
        except pa.ArrowInvalid:
            continue
        return {index: Text.from_arrow(table[names[index]]) for index in indices}, ragged_rows
    if len(ragged_rows) >= MAX_RAGGED_ROWS:
        raise create_width_error(*next(row for row in ragged_rows if row[1]), width)
    raise InputError(f"A quotation mark is opened and never closed. {QUOTE_HINT}")


def _check_quotes(lines: list[bytes], separator: str, first_row: int, texts: dict[int, Text]) -> set[int]:
    """Reject a quoted field that is not closed, or that spans several rows of data. Return the non-empty rows.

    ``texts`` has the status and a score by column index, to recognise a row of data.
    """
    known_cells = {index: set(text.get_head_and_tail().tolist()) for index, text in texts.items()}

    def is_data_row(line: str) -> bool:
        cells = {index: cell.strip(' "') for index, cell in enumerate(line.split(separator)) if index in texts}
        are_valid = all(cell in known_cells[index] or NUMERAL.fullmatch(cell) for index, cell in cells.items())
        return len(cells) == len(texts) and any(cells.values()) and are_valid

    filled_rows, end_marker, row_number, cells = set(), "\0", first_row, list[str]()
    for number, cells in _split_rows(chain(map(bytes.decode, lines), [end_marker]), separator):
        filled_rows.add(row_number := first_row + number - 1)
        spanned_lines = separator.join(cells).splitlines()
        if len(spanned_lines) > 1 and sum(map(is_data_row, spanned_lines)) > 1:
            raise InputError(f"Row {row_number} opens a quotation that spans more rows of data. {QUOTE_HINT}")
    if cells != [end_marker]:
        raise InputError(f"Row {row_number} opens a quotation that is never closed: is the file cut off? {QUOTE_HINT}")
    return filled_rows


def _iterate_head_lines(text: str) -> Iterator[str]:
    return io.StringIO(text[:HEAD_CHARACTERS], newline="")


def _locate_table(path: Path, names: Sequence[str], score_count: int) -> tuple[Header, str, str]:
    """Return the header, the separator, and the text under the header."""
    text = UnicodeDammit(path.read_bytes(), user_encodings=ENCODINGS).unicode_markup or ""
    if text[:HEAD_CHARACTERS].count("\0") > min(len(text), HEAD_CHARACTERS) * MAX_NUL_SHARE:
        raise InputError(f"{path.name} cannot be read as UTF-8, UTF-16 or Windows text. Save it as CSV UTF-8 or xlsx.")
    lines = list(islice(_iterate_head_lines(text), MAX_HEAD_LINES))
    searched = {mark: list(islice(_split_rows(lines, mark), MAX_HEADER_ROWS)) for mark in SEPARATORS}
    headers = {mark: header for mark, rows in searched.items() if (header := find_header(rows, names, score_count))}
    if not headers:
        raise create_header_error(path.name, [searched[mark] for mark in SEPARATORS.strip(" ")], names)
    separator = min(headers, key=lambda mark: (mark == " ", headers[mark].row_number))  # a title has spaces
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    list(islice(reader, headers[separator].row_number))
    body_start = sum(map(len, lines[: reader.line_num]))
    return headers[separator], separator, _remove_padding(text[body_start:], separator, lines[reader.line_num - 1 :])


def read_delimited(path: Path, names: Sequence[str], options: ReadOptions) -> Sheet:
    header, separator, text = _locate_table(path, names, len(options.score))
    head_rows = [cells for _, cells in islice(_split_rows(_iterate_head_lines(text), separator), MAX_HEADER_ROWS)]
    if not text or text.isspace():
        raise InputError(f"{path.name} has a header but no rows under it.")
    if separator == "," and not options.decimal:
        _check_split_decimals(header, head_rows, len(options.score))
    width, shift = _detect_layout(header, head_rows, text.startswith('"'), separator)
    body, first_row = text.encode() + (b"" if text.endswith(("\r", "\n")) else b"\n"), header.row_number + 1
    del text
    newline = b"\n" if b"\n" in body[:HEAD_CHARACTERS][:-1] or b"\r" not in body else b"\r"
    check_row_count(path.name, line_count := body.count(newline, 0, -1) + 1)

    indices, label_index = [index + shift for index in header.indices], 0 if shift else header.label_index
    unnamed_indices = list(range(len(header.cells) + shift, width))
    parsed_indices = [*indices, *unnamed_indices, *([] if label_index is None else [label_index])]
    texts, ragged_rows = _parse_body(body, separator, width, parsed_indices, first_row)
    row_count = len(texts[indices[0]]) + len(ragged_rows)
    all_rows = np.arange(first_row, first_row + row_count, dtype=np.int32)
    row_numbers = np.delete(all_rows, [row_number - first_row for row_number, _ in ragged_rows])
    for index in (index for column in unnamed_indices for index in np.flatnonzero(~texts[column].is_empty)):
        raise create_width_error(int(row_numbers[index]), [texts[min(texts)][index]] * width, len(header.cells))

    # A row whose parsed cells are empty is a dropped subject if any other cell is filled.
    is_empty = np.all([text.is_empty for text in texts.values()], axis=0)
    key_texts = {index: texts[index] for index in indices[:2]}
    if row_count < line_count:  # a quoted field spans lines
        filled_rows = _check_quotes(body.splitlines(keepends=True), separator, first_row, key_texts)
        is_empty[is_empty] = [number not in filled_rows for number in row_numbers[is_empty].tolist()]
    else:
        _check_quotes([body[body.rfind(newline, 0, -1) + 1 :]], separator, int(all_rows[-1]), key_texts)
        lines, padding = body.splitlines() if is_empty.any() else [], f'{separator}" \t'.encode()
        is_empty[is_empty] = [not lines[index].strip(padding) for index in row_numbers[is_empty] - first_row]
    sheet = Sheet(
        columns=[Column(name, texts[index], row_numbers) for name, index in zip(header.names, indices, strict=True)],
        row_labels=None if label_index is None else texts[label_index],
        empty_rows=[*row_numbers[is_empty].tolist(), *(number for number, cells in ragged_rows if not cells)],
        ragged_rows=[row for row in ragged_rows if row[1]],
        width=width,
        decimal_mark="," if separator == ";" else ".",
    )
    return sheet.select(~is_empty)
