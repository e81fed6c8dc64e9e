"""Checks on the arguments of public functions. Each raises `InputError`, which uses the argument's ``name``."""

from typing import Any, NamedTuple

import numpy as np
lazy import pandas as pd

from ..errors import InputError

MAX_SUBJECTS = 1e15  # sums of counts up to here are exact in floating point
type Seed = int | np.random.Generator | None


class Prevalence(NamedTuple):
    """A checked prevalence. If it ``is_estimated`` from the data, resamples and intervals allow for its error."""

    value: float
    is_estimated: bool = False


type PrevalenceArgument = float | str | Prevalence


def resolve_prevalence(prevalence: PrevalenceArgument, observed: float | None) -> Prevalence:
    """Check a caller's prevalence. "sample" stands for the ``observed`` one, which a model does not have."""
    if isinstance(prevalence, Prevalence):
        return prevalence
    if not isinstance(prevalence, str):
        return Prevalence(check_open_proportion(prevalence, "prevalence"))
    if prevalence != "sample" or observed is None:
        raise InputError(f"prevalence must be a number, or 'sample' for a sample, not {prevalence!r}.")
    return Prevalence(observed, is_estimated=True)


def _get_ordered_categories(values: Any) -> list[Any]:
    """Return the categories of an ordered pandas or Arrow column, or of a polars Enum."""
    dtype = getattr(values, "dtype", None)
    if getattr(dtype, "ordered", False) or type(dtype).__name__ == "Enum":
        return list(values.dtype.categories)
    if getattr(getattr(values, "type", None), "ordered", False):
        return values.unique().dictionary.to_pylist()
    return []


def as_float_array(values: Any, name: str) -> np.ndarray:
    """Convert ``values`` to floats, with NaN for those that are missing or masked."""
    try:
        categories = _get_ordered_categories(values)
        if categories and (np.diff(np.array(categories, dtype=float)) < 0).any():
            raise TypeError("give ordered categories as numbers that rise with their order")
        is_pandas = hasattr(values, "isna")
        values = values if is_pandas else np.asanyarray(values)
        if values.dtype.kind in "mMc":
            raise TypeError("turn dates, durations and complex numbers into plain numbers first")
        if is_pandas:
            return values.to_numpy(dtype=float, na_value=np.nan)
        if isinstance(values, np.ma.MaskedArray):
            return np.ma.filled(values.astype(float), np.nan)
        if values.dtype == object:  # it may hold pandas' NA, which only pandas can recognise
            values = np.where(pd.isna(values), np.nan, values)
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"{name} must be numeric: {error}.") from None


def as_proportions(values: Any, name: str) -> Any:
    """Return a read-only copy of ``values``, which must lie between 0 and 1."""
    array = as_float_array(values, name).copy()
    invalid = array[~((array >= 0) & (array <= 1))]
    if invalid.size:
        hint = f" For {invalid[0]:g}%, give {invalid[0] / 100:g}." if 1 < invalid[0] <= 100 else ""
        raise InputError(f"{name} must be a proportion between 0 and 1, not {invalid[0]:g}.{hint}")
    array.flags.writeable = False
    return array[()]


def as_counts(values: Any, name: str) -> Any:
    """Convert numbers of subjects to 64-bit integers."""
    array = as_float_array(values, name)
    invalid = array[~((array >= 0) & (array == np.floor(array)))]
    if invalid.size:
        raise InputError(f"{name} must count subjects in whole numbers from 0 up, not {invalid[0]:g}.")
    if array.sum() > MAX_SUBJECTS:
        raise InputError(f"{name} is past the limit of {MAX_SUBJECTS:g} subjects.")
    return array.astype(np.int64)[()]


def check_number(value: Any, name: str) -> float:
    """Return one number, which may be infinite but not missing."""
    array = as_float_array(value, name)
    if array.ndim or np.isnan(array):
        raise InputError(f"{name} must be one number, not {value!r}.")
    return float(array)


def check_proportion(value: Any, name: str) -> float:
    """Return one number from 0 to 1."""
    return float(as_proportions(check_number(value, name), name))


def check_open_proportion(value: Any, name: str) -> float:
    """Return one number strictly between 0 and 1."""
    proportion = check_proportion(value, name)
    if proportion in (0, 1):
        hint = " For 1%, give 0.01." if proportion == 1 else ""
        raise InputError(f"{name} must be one number above 0 and below 1, not {value}.{hint}")
    return proportion


def check_integer(value: Any, name: str, minimum: int, maximum: int) -> int:
    if not isinstance(value, int | np.integer) or not minimum <= value <= maximum:
        raise InputError(f"{name} must be a whole number from {minimum:,} to the limit of {maximum:,}, not {value!r}.")
    return int(value)


def check_bool(value: Any, name: str) -> bool:
    """Reject text, because "no" would count as true."""
    if not isinstance(value, int | np.bool_) or value not in (0, 1):
        raise InputError(f"{name} must be True or False, not {value!r}.")
    return bool(value)


def check_type(value: Any, expected_type: type, hint: str) -> None:
    if not isinstance(value, expected_type):
        raise InputError(f"Expected a {expected_type.__name__}, not a {type(value).__name__}: {hint}.")


def check_same_index(*columns: Any) -> None:
    """Reject pandas Series whose indexes say that their rows do not belong together."""
    indexes = [column.index for column in columns if hasattr(column, "iloc")]
    if not all(index.equals(indexes[0]) or index.tolist() == indexes[0].tolist() for index in indexes):
        raise InputError("The Series have different indexes: align them, or pass .to_numpy() to pair by position.")


def get_shape(column: Any) -> tuple[int, ...]:
    return getattr(column, "shape", None) or np.asarray(column, dtype=object).shape


def check_same_rows(*columns: Any) -> None:
    """Reject columns that cannot describe the same subjects in the same order. All but the first two may be None."""
    present = [*columns[:2], *(column for column in columns[2:] if column is not None)]
    shapes = list(map(get_shape, present))
    if len(set(shapes)) > 1 or len(shapes[0]) != 1:
        raise InputError(
            f"Scores, states, weights and clusters must be one-dimensional and equally long, not {shapes}."
        )
    check_same_index(*present)


def check_broadcastable(*arrays: Any) -> None:
    try:
        np.broadcast(*arrays)
    except ValueError:
        shapes = [np.shape(array) for array in arrays if np.ndim(array)]
        raise InputError(
            f"Arrays of the shapes {shapes} do not broadcast. Make them equally long, or make one a column, [:, None]."
        ) from None


def create_generator(rng: Seed) -> np.random.Generator:
    """Return a generator from a seed, or the generator itself."""
    try:
        np.asarray(rng)  # NumPy would accept a ragged list
        return np.random.default_rng(rng)
    except TypeError, ValueError:
        raise InputError(f"rng must be a seed (a whole number, 0 or more) or a NumPy generator, not {rng!r}.") from None
