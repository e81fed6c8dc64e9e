"""A study's validated data, which the readers return and the analysis takes."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from ..errors import InputError, suggest
from .text import format_number, normalize_label


@dataclass(frozen=True)
class Scores:
    """Numbers that rank the rows, NaN where blank, and how the file displays them."""

    values: np.ndarray
    labels: dict[float, str] = field(default_factory=dict)  # of categories or of laboratory limits
    percent: int = 0  # in a column of percentages, the percentage that a value of 1 stands for
    is_ordinal: bool = False  # whether the values are the ranks of categories
    code_labels: dict[float, str] = field(default_factory=dict)  # SPSS's or Stata's words for some values
    published_sign: str = ""  # if the values stand for the groups between a published table's thresholds, its sign

    def format_value(self, value: float) -> str:
        if value in self.labels:
            return self.labels[value]
        return f"{self.percent * value:.14g}%" if self.percent else format_number(value)

    def parse_level(self, text: str, option: str) -> float:
        """Return the value that a number, a percentage or a label in an ``option`` stands for."""
        names = self.labels | self.code_labels
        values = {normalize_label(name): value for value, name in names.items()}
        if normalize_label(text) in values:
            return values[normalize_label(text)]
        if self.is_ordinal:
            raise InputError(f"{option} is not listed in `order`.{suggest(text, names.values())}")
        try:
            level = float(Decimal(text[:-1]) / self.percent if self.percent and text.endswith("%") else Decimal(text))
        except ArithmeticError, ValueError:
            level = np.nan
        if np.isnan(level):
            raise InputError(
                f"{option} needs a number with a decimal point, and no unit or % sign that the column lacks."
                f"{suggest(text, names.values())}"
            )
        return level

    def check_level(self, level: float, keyword: str, lower_is_case: bool = False) -> None:
        """Reject a level within the range that a laboratory limit leaves open, or in the wrong unit."""
        for value, label in () if self.is_ordinal else self.labels.items():
            is_at_edge = level == value and lower_is_case == (label[0] == "<")
            if is_at_edge or (level < value if label[0] == "<" else level > value):
                raise InputError(f"`{keyword} {level:g}` lies within {label!r}, so those rows could be on either side.")
        if self.percent == 100 and level > 1 and level > np.fmax.reduce(self.values):
            raise InputError(f"The workbook stores {level:g}% as {level / 100:g}: give `{keyword} {level / 100:g}`.")


class PublishedRow(NamedTuple):
    """The counts that one row of a published table is taken to mean."""

    row_number: int
    threshold: float
    tp: int
    tn: int


@dataclass(frozen=True)
class Study:
    """One value in each array for every row of the table. ``is_case`` is 1, 0, or NaN where it is unknown."""

    markers: dict[str, Scores]
    is_case: np.ndarray
    weights: np.ndarray | None
    clusters: np.ndarray | None
    groups: dict[str, np.ndarray]  # a row mask for each subgroup
    blank_status: np.ndarray
    case_rule: str
    remarks: list[str]
    published_rows: list[PublishedRow] = field(default_factory=list)

    @property
    def scores(self) -> dict[str, np.ndarray]:
        """Each marker's values, NaN where blank. Categories are numbered from 1."""
        return {name: marker.values for name, marker in self.markers.items()}
