"""A column of cells as text, held by Arrow so that millions of them take little time or memory."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

PLAIN_NUMBER = r"^[+-]?((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|(?i:inf|infinity))$"
NUMERAL = re.compile(r"[<>≤≥]?=?\s*[+−-]?([\d.,'’ ]*\d[\d.,]*([eE][+-]?\d+)?|inf)\s*%?")  # in any style
# How R, pandas, databases, SAS and Stata write a blank, and a spreadsheet's error values in any language.
BLANK_NOTATION = r"(?i)^(|na|n/a|nan|null|<na>|\.[_a-z]?|#n/?[abdv]|#[^\d\s]\S*[!?])$"
END_CELL_COUNT = 500


def normalize_label(text: str) -> str:
    """Remove letter case, redundant spaces and invisible characters from a name or label."""
    if not text.isascii():
        text = re.sub("[\u200b-\u200f\ufeff]", "", unicodedata.normalize("NFKC", text))
    return " ".join(text.split()).casefold()


def is_blank(cell: str) -> bool:
    """Whether a cell is empty, or a program's notation for a missing value."""
    return bool(re.match(BLANK_NOTATION, normalize_label(cell)))


def format_number(value: float) -> str:
    """Return the shortest text that reads back as ``value``, or "" for NaN."""
    return "" if value != value else repr(float(value) + 0.0).removesuffix(".0")


def _to_arrow(mask: np.ndarray) -> pa.Array:
    return pa.Array.from_buffers(pa.bool_(), len(mask), [None, pa.py_buffer(np.packbits(mask, bitorder="little"))])


def _to_numpy(values: pa.ChunkedArray, dtype: type) -> np.ndarray:
    """Arrow's own conversions import pandas, which would add half to the time of a small run."""
    chunks = pc.cast(values, pa.from_numpy_dtype(dtype)).chunks
    return np.concatenate([np.empty(0, dtype), *(np.from_dlpack(chunk) for chunk in chunks if len(chunk))])


@dataclass(frozen=True)
class Text:
    """Cells with no surrounding whitespace. An empty cell is the empty string."""

    cells: pa.ChunkedArray

    @classmethod
    def from_arrow(cls, cells: pa.ChunkedArray) -> Self:
        return cls(pc.utf8_trim_whitespace(cells))

    @classmethod
    def from_list(cls, cells: Sequence[str]) -> Self:
        """Build the array from buffers, because ``pa.array`` imports pandas."""
        encoded = [cell.encode() for cell in cells]
        offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
        array = pa.StringArray.from_buffers(len(cells), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))
        return cls.from_arrow(pa.chunked_array([array]))

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, index: int | np.integer) -> str:
        return self.cells[int(index)].as_py()

    def tolist(self) -> list[str]:
        return self.cells.to_pylist()

    def get_head_and_tail(self) -> Text:
        """Return the cells at both ends, as a cheap sample of the column."""
        if len(self) <= 2 * END_CELL_COUNT:
            return self
        return Text(pa.chunked_array(self.cells[:END_CELL_COUNT].chunks + self.cells[-END_CELL_COUNT:].chunks))

    def select(self, mask: np.ndarray) -> Text:
        return self if mask.all() else Text(self.cells.filter(_to_arrow(mask)))

    def clear(self, mask: np.ndarray) -> Text:
        return Text(pc.if_else(_to_arrow(mask), Text.from_list([""]).cells[0], self.cells))

    @property
    def lengths(self) -> np.ndarray:
        return _to_numpy(pc.binary_length(self.cells), np.int32)

    @cached_property
    def is_empty(self) -> np.ndarray:
        return self.lengths == 0

    def match(self, pattern: str) -> np.ndarray:
        return _to_numpy(pc.match_substring_regex(self.cells, pattern), np.uint8).view(bool)

    def replace(self, old: str, new: str) -> Text:
        return Text(pc.replace_substring(self.cells, old, new))

    def remove(self, pattern: str) -> Text:
        return Text(pc.replace_substring_regex(self.cells, pattern, ""))

    def normalize_numerals(self) -> Text:
        """Write digits and signs in ASCII. Superscripts and fractions become "?", where NFKC would make them digits."""
        text = Text(pc.utf8_normalize(pc.replace_substring_regex(self.cells, r"\p{No}", "?"), "NFKC"))
        return text.replace("−", "-").replace("≤", "<=").replace("≥", ">=")

    def factorize(self) -> tuple[list[str], np.ndarray]:
        """Return the distinct cells in order of appearance, and each cell's index among them."""
        if not len(self):
            return [], np.empty(0, int)
        encoded = pc.dictionary_encode(self.cells)
        indices = pa.chunked_array([chunk.indices for chunk in encoded.chunks])
        return encoded.chunks[-1].dictionary.to_pylist(), _to_numpy(indices, np.int32)

    def parse_floats(self) -> np.ndarray:
        """Return the cells that are plain numbers with a decimal point, and NaN for all others."""
        try:
            pc.cast(self.get_head_and_tail().cells, pa.float64())  # a cast of many cells is slow to fail
            return _to_numpy(self.cells, np.float64)
        except pa.ArrowInvalid:
            values, is_number = np.full(len(self), np.nan), self.match(PLAIN_NUMBER)
            values[is_number] = _to_numpy(self.select(is_number).cells, np.float64)
            return values
