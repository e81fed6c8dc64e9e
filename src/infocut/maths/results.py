"""The base class of results, which print readably and convert to a DataFrame."""

from dataclasses import fields
from typing import Any

import numpy as np
lazy import pandas as pd

MAX_PRINTED_VALUES = 8  # of an array
EXACT_FIELDS = ("threshold", "thresholds", "ties", "interval", "steadied")  # printed in full, so a rule can be copied


def format_value(value: Any) -> str:
    """Format numbers to six digits, with no NumPy types."""
    if isinstance(value, tuple):
        return f"({', '.join(map(format_value, value))}{',' if len(value) == 1 else ''})"
    if np.ndim(value):
        formatter: Any = {"all": format_value}
        return np.array2string(np.asarray(value), threshold=MAX_PRINTED_VALUES, separator=", ", formatter=formatter)
    if isinstance(value, np.ndarray | np.generic):
        value = value.item()
    return repr(float(f"{value:.6g}")) if isinstance(value, float) else repr(value)


class Result:
    """A frozen dataclass. Unless a subclass overrides `summary`, that holds the fields with ``repr=True``."""

    def summary(self) -> dict[str, Any]:
        """Return the values that are printed, by name."""
        return {item.name: getattr(self, item.name) for item in fields(self) if item.repr}  # type: ignore[arg-type]

    def __repr__(self) -> str:
        items = self.summary().items()
        texts = [f"{name}={repr(value) if name in EXACT_FIELDS else format_value(value)}" for name, value in items]
        return f"{type(self).__name__}({', '.join(texts)})"

    def to_frame(self) -> pd.DataFrame:
        """Return the summary as one row."""
        return pd.DataFrame([self.summary()])
