"""The checked rows from which a sample is built."""

from typing import Any, NamedTuple, Self

import numpy as np
lazy import pandas as pd

from ...errors import InputError
from ..validation import as_counts, as_float_array, check_same_rows

# Not status == label, which would turn a blank into a non-case.
LABEL_HINT = "for labels, pass status.map({case label: 1, other label: 0})"
MIN_CLUSTERS, MIN_CLUSTERS_PER_CLASS = 5, 3


class Subjects(NamedTuple):
    """Rows with no missing value and no weight of zero."""

    scores: np.ndarray
    is_case: np.ndarray
    weights: np.ndarray | None
    n_dropped: int
    precision: type  # the floating-point type of the caller's scores
    clusters: np.ndarray | None  # numbered from 0

    @classmethod
    def from_columns(cls, scores: Any, is_case: Any, weights: Any = None, clusters: Any = None) -> Self:
        check_same_rows(scores, is_case, weights, clusters)
        precision, scores = _get_precision(scores), as_float_array(scores, "scores")
        is_case, is_unknown = _parse_states(is_case)
        is_dropped = np.isnan(scores) | is_unknown
        n_dropped = int(np.count_nonzero(is_dropped))
        if weights is not None:
            weights = as_counts(np.where(is_dropped, 0, as_float_array(weights, "weights")), "weights")
            is_dropped |= weights == 0
        if clusters is not None:
            clusters = _number_clusters(clusters, ~is_dropped)
        if is_dropped.any():
            indices = np.flatnonzero(~is_dropped)
            scores, is_case, weights = scores[indices], is_case[indices], None if weights is None else weights[indices]
        if is_case.all() or not is_case.any():
            absent = "usable rows" if not len(scores) else "non-cases" if is_case.all() else "cases"
            raise InputError(
                f"There are no {absent}: with one class only, or none, a threshold has nothing to separate."
            )
        if clusters is not None:
            _check_cluster_count(clusters, is_case)
        return cls(scores, is_case, weights, n_dropped, precision, clusters)

    @property
    def sizes(self) -> np.ndarray:
        """The number of subjects in each row."""
        return np.ones(len(self.scores), int) if self.weights is None else self.weights


def _parse_states(is_case: Any) -> tuple[np.ndarray, np.ndarray | bool]:
    """Return whether each row is a case, and whether its state is missing."""
    if getattr(is_case, "dtype", None) == np.bool_ and not isinstance(is_case, np.ma.MaskedArray):
        return np.asarray(is_case), False
    states = as_float_array(is_case, f"is_case ({LABEL_HINT})")
    invalid = states[~((states == 1) | (states == 0) | np.isnan(states))]
    if invalid.size:
        raise InputError(f"is_case must be 0/1 or True/False, not {invalid[0]:g}: {LABEL_HINT}.")
    return states == 1, np.isnan(states)


def _number_clusters(clusters: Any, mask: np.ndarray) -> np.ndarray:
    """Return the clusters of the rows in ``mask``, numbered from 0."""
    labels = np.ma.filled(clusters.astype(object), None) if np.ma.is_masked(clusters) else np.asarray(clusters)
    if labels.dtype.kind in "iu":
        return np.unique(labels[mask], return_inverse=True)[1]
    indices = pd.factorize(np.asarray(clusters, dtype=object)[mask] if labels.dtype.kind == "U" else labels[mask])[0]
    if (indices < 0).any():
        raise InputError("A subject's cluster is missing. Give it one of its own if it belongs to none.")
    return indices


def _check_cluster_count(clusters: np.ndarray, is_case: np.ndarray) -> None:
    with_cases, with_noncases = (len(np.unique(clusters[class_mask])) for class_mask in (is_case, ~is_case))
    if clusters.max() + 1 < MIN_CLUSTERS or min(with_cases, with_noncases) < MIN_CLUSTERS_PER_CLASS:
        raise InputError(
            f"There are too few clusters to say how they vary: {clusters.max() + 1}, of which {with_cases} hold cases "
            f"and {with_noncases} non-cases. At least {MIN_CLUSTERS} are needed, "
            f"and {MIN_CLUSTERS_PER_CLASS} for each class."
        )


def _get_precision(scores: Any) -> type:
    """Return the floating-point type of a NumPy, pandas or polars column."""
    name = str(getattr(scores, "dtype", "")).lower()
    return {"float16": np.float16, "float32": np.float32}.get(name, np.float64)
