"""Stream the cells of an xlsx file with their formatting.

calamine omits the formatting, builds a dense array of the whole sheet, and can abort on a date in an unused cell.
"""

import posixpath
import re
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from io import BytesIO
from itertools import islice, product
from string import ascii_uppercase, digits
from typing import NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from ...text import NUMERAL, format_number
from ..columns import format_time

BUILT_IN_FORMATS = {
    **dict.fromkeys([9, 10], "0%"),
    **dict.fromkeys([*range(14, 18), 22, *range(27, 37), *range(50, 59)], "d"),
    **dict.fromkeys([*range(18, 22), *range(45, 48)], "h"),
}
SECONDS_PER_DAY = 86_400
NAN = float("nan")


class Cell(NamedTuple):
    text: str = ""
    number: float = NAN
    flags: tuple[str, ...] = ()  # the ways in which it displays other than it stores
    formula_result: str | None = None  # as stored, for a formula


type Row = tuple[int, bool, dict[int, Cell]]  # a non-empty row's number, whether it is hidden, and its cells by index
type MergedRange = tuple[tuple[int, int], tuple[int, int]]  # first and last (row index, column index)


@cache
def _get_column_index(letters: str) -> int:
    return sum((ord(letter) - ord("@")) * 26**power for power, letter in enumerate(reversed(letters.upper()))) - 1


def _drop_unused_cells(content: bytes, indices: Collection[int]) -> bytes:
    """Replace each run of unused, filled cells by one placeholder, which is several times faster than parsing them."""
    if b"<c>" in content or content.count(b"<c ") != content.count(b'<c r="'):  # some cell is located by its order
        return content
    names = ("".join(letters) for length in (1, 2, 3) for letters in product(ascii_uppercase, repeat=length))
    used = "|".join(name for index, name in enumerate(islice(names, max(indices) + 1)) if index in indices)
    unused_cell = rf'<c r="(?!(?:{used})\d)\w+"[^>/]*+>(?:[^<]++|<(?!/c>|v ?/>|v></))*+</c>'
    return re.sub(f"(?:{unused_cell})++".encode(), b'<c r="ZZZZ"><v>0</v></c>', content)


def _is_true(element: Element | None, attribute: str, default: str = "0") -> bool:
    return element is not None and element.get(attribute, default) in ("1", "true")


def _read_string(element: Element) -> Cell:
    """Read a shared or inline string. A run that is no part of its value is flagged, and put between NUL characters."""
    runs = [(run.findtext("{*}t", ""), run) for run in element.iterfind("{*}r")]
    is_struck = [_is_true(run.find("{*}rPr/{*}strike"), "val", "1") for _, run in runs]
    is_numeral = NUMERAL.fullmatch("".join(text for text, _ in runs))  # CO₂ is a label
    text, flags = element.findtext("{*}t", ""), ["struck"] if any(is_struck) else []
    for (run_text, run), is_run_struck in zip(runs, is_struck, strict=True):
        alignment = next((align.get("val") for align in run.iterfind("{*}rPr/{*}vertAlign")), None)
        is_mark = alignment == "superscript" or (alignment == "subscript" and is_numeral)
        flags += ["superscript"] if is_mark else []
        text += f"\0{run_text}\0" if is_mark or (is_run_struck and not all(is_struck)) else run_text
    return Cell(re.sub("_x00[01][0-9A-F]_", " ", text), NAN, tuple(dict.fromkeys(flags)))


class XlsxWorkbook:
    """The parts of an xlsx archive, found through their relationships."""

    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._members = {name.replace("\\", "/").lstrip("/").lower(): name for name in archive.namelist()}
        book_part = self._read_relationships("").get("officeDocument", "xl/workbook.xml")
        book, parts = fromstring(self._read_part(book_part)), self._read_relationships(book_part)
        sheets = book.findall("{*}sheets/{*}sheet")
        self.is_visible = {sheet.attrib["name"]: sheet.get("state", "visible") == "visible" for sheet in sheets}
        self._sheet_parts = {
            sheet.get("name"): parts[value] for sheet in sheets for key, value in sheet.items() if key.endswith("}id")
        }
        self.awaits_calculation = _is_true(book.find("{*}calcPr"), "fullCalcOnLoad")
        self._epoch = "1904-01-01" if _is_true(book.find("{*}workbookPr"), "date1904") else "1899-12-30"
        self._strings, styles = (
            fromstring(self._read_part(parts[kind]) if kind in parts else "<absent/>")
            for kind in ("sharedStrings", "styles")
        )
        formats = BUILT_IN_FORMATS | {
            int(element.attrib["numFmtId"]): element.attrib["formatCode"]
            for element in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        is_struck = [_is_true(font.find("{*}strike"), "val", "1") for font in styles.iterfind("{*}fonts/{*}font")]
        self._styles = {
            str(index): self._read_style(formats.get(int(xf.get("numFmtId", 0)), ""), is_struck, xf)
            for index, xf in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        }
        self._read_sheet = lru_cache(1)(lambda title: self._read_part(self._sheet_parts[title]))
        self._read_shared_string = cache(lambda index: _read_string(self._strings[int(index)]))

    @staticmethod
    def _read_style(number_format: str, is_struck: list[bool], xf: Element) -> tuple[str, tuple[str, ...]]:
        """Return a style's number format without its literal text, colours and conditions, and the style's flags."""
        visible_format = re.sub(r"\[(?!h+\])[^]]*\]", "", number_format.lower())
        has_limit = re.search("[<>≤≥]", visible_format) and not re.search(r"\[[<>=]", number_format)
        flags = {"struck": any(is_struck[int(xf.get("fontId", 0)) :][:1]), "limit": has_limit}
        return re.sub(r'"[^"]*"|[\\_*].|general', "", visible_format), tuple(kind for kind in flags if flags[kind])

    def _read_part(self, part: str) -> bytes:
        return self._archive.read(self._members[part.lower()])

    def _read_relationships(self, part: str) -> dict[str, str]:
        """Return the parts that ``part`` refers to, by identifier and by type."""
        directory, name = posixpath.split(part)
        links = fromstring(self._read_part(posixpath.join(directory, "_rels", f"{name}.rels")))
        return {
            key: posixpath.normpath(posixpath.join(directory, link.attrib["Target"].replace("\\", "/"))).lstrip("/")
            for link in links
            for key in (link.attrib["Id"], link.attrib["Type"].rpartition("/")[2])
        }

    def read_layout(self, title: str) -> tuple[list[MergedRange], set[int]]:
        """Return a sheet's merged ranges, and the indices of its hidden columns."""
        content = self._read_sheet(title)
        before, after = content[: content.find(b"sheetData")], content[content.rfind(b"sheetData") :].decode()
        merged_ranges = [
            ((int(top) - 1, _get_column_index(left)), (int(bottom) - 1, _get_column_index(right)))
            for left, top, right, bottom in re.findall(r"mergeCell\s+ref=.([A-Z]+)(\d+):([A-Z]+)(\d+)", after)
        ]
        columns = [fromstring(b"<col %s/>" % match) for match in re.findall(rb"[<:]col\s([^>/]*)", before)]
        spans = [(int(col.attrib["min"]) - 1, int(col.attrib["max"])) for col in columns if _is_true(col, "hidden")]
        return merged_ranges, {index for span in spans for index in range(*span)}

    def iterate_rows(self, title: str, indices: Collection[int] | None = None) -> Iterator[Row]:
        """Yield a sheet's rows with the cells at some column ``indices``, or with all of them."""
        content, row_number = self._read_sheet(title), 0
        for _, row in iterparse(BytesIO(_drop_unused_cells(content, indices) if indices else content)):
            if not row.tag.endswith("}row"):
                continue
            reference = row.get("r") or max((cell.get("r", "").lstrip(ascii_uppercase) for cell in row), default="")
            row_number, index, cells, unused_elements = int(reference or row_number + 1), -1, {}, []
            for element in row:
                letters = element.get("r", "").rstrip(digits)
                index = _get_column_index(letters) if letters else index + 1
                if len(element) and (indices is None or index in indices):
                    cells[index] = self._read_cell(element)
                else:
                    unused_elements.append(element)
            is_filled = any(cell.text.strip() or cell.formula_result == "" for cell in cells.values())
            if is_filled or any(cell.findtext("{*}v") or cell.find("{*}is") is not None for cell in unused_elements):
                yield row_number, _is_true(row, "hidden") or float(row.get("ht", 1)) == 0, cells
            row.clear()

    def _read_cell(self, element: Element) -> Cell:
        kind, value = element.get("t", "n"), element.findtext(f"{element.tag[:-1]}v")
        number_format, flags = self._styles.get(element.get("s", "0"), ("", ()))
        formula_result = value or "" if element[0].tag.endswith("}f") and kind != "str" else None
        if kind == "inlineStr" or (kind == "s" and value):
            string = (
                self._read_shared_string(value)
                if kind == "s"
                else _read_string(next(element.iterfind("{*}is"), element))
            )
            return Cell(string.text, NAN, string.flags + flags) if flags else string
        if kind != "n" or not value or value[-1].isalpha():  # some programs store NA or NaN as a number
            text = str(value in ("1", "true")) if kind == "b" and value else "" if kind == "e" else value or ""
            return Cell(text, NAN, flags, formula_result)
        number = float(value)
        if number_format and re.search("[dmyhs]", number_format):
            is_duration = re.search("[hs]", number_format) and not re.search("[dy]", number_format)
            return Cell(format_time(number * SECONDS_PER_DAY, None if is_duration else self._epoch), NAN, flags)
        text = f"{100 * number:.12g}%" if "%" in number_format else format_number(number)
        return Cell(text, number, flags, formula_result)
