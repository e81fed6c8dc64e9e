"""Sort each class by its oriented scores and count it: the one kernel under every curve of a sample."""

from typing import NamedTuple

import numpy as np

from ..table import Values


def _find_last_of_ties(ascending: np.ndarray) -> np.ndarray | slice:
    """Return an index to the last of each run of equal values."""
    differs = ascending[1:] != ascending[:-1]
    return slice(None) if differs.all() else np.append(np.flatnonzero(differs), len(differs))


class ClassScores:
    """One class: its distinct oriented ``scores`` in ascending order, and how many subjects lie below each.

    Sorting the classes apart is several times faster than an argsort of all subjects. It sorts ``scores`` in place.
    """

    def __init__(self, scores: np.ndarray, weights: np.ndarray | None) -> None:
        if weights is not None:
            order = scores.argsort()
            scores, weights = scores[order], weights[order]
        elif (scores[1:] < scores[:-1]).any():
            scores.sort()
        last_indices = _find_last_of_ties(scores)
        self.scores = scores[last_indices]
        self._cumulative_counts = None  # with one subject to a score, the index is the count
        if weights is not None:
            self._cumulative_counts = np.append(0, weights.cumsum()[last_indices])
        elif not isinstance(last_indices, slice):
            self._cumulative_counts = np.append(0, last_indices + 1)
        self.size = int(self.count_below(len(self.scores)))

    @property
    def counts(self) -> np.ndarray | None:
        """The subjects at each score, or None if there is one at each."""
        return None if self._cumulative_counts is None else np.diff(self._cumulative_counts)

    def count_below(self, index: Values) -> Values:
        """Return how many subjects lie below the score at each index. One past the last gives the class's size."""
        return index if self._cumulative_counts is None else self._cumulative_counts.take(index)

    def find_index(self, subject_count: Values) -> Values:
        """Return the first index that has at least ``subject_count`` subjects below it."""
        if self._cumulative_counts is None:
            return np.ceil(subject_count).astype(int)
        return self._cumulative_counts.searchsorted(subject_count)

    def count_negatives(self, oriented: Values) -> Values:
        """Return how many subjects test negative at each oriented threshold."""
        return self.count_below(self.scores.searchsorted(oriented, "right"))

    def compute_placements(self, ascending: np.ndarray) -> np.ndarray:
        """Return the share of this class that each score outranks, ties counting half."""
        indices = self.scores.searchsorted(ascending)
        is_tied = self.scores.take(indices, mode="clip") == ascending
        if is_tied.any():
            return (self.count_below(indices) + self.count_below(indices + is_tied)) / (2 * self.size)
        return self.count_below(indices) / self.size

    def compute_mean_placement(self, other: ClassScores) -> float:
        """Return the probability that one of this class outranks one of the ``other``, ties counting half."""
        return float(np.average(other.compute_placements(self.scores), weights=self.counts))


class CumulativeCounts(NamedTuple):
    """The negatives at every threshold that splits a sample differently.

    A *threshold index* is a position here. At 0 everyone is positive, and k is the k-th lowest oriented score.
    """

    threshold: np.ndarray
    fn: np.ndarray
    tn: np.ndarray


def merge_classes(cases: ClassScores, noncases: ClassScores) -> CumulativeCounts:
    """Return the counts at every distinct score, with oriented thresholds."""
    scores = np.concatenate([[-np.inf], noncases.scores, cases.scores])
    order = scores.argsort(kind="stable")  # a linear merge of two sorted runs
    scores = scores.take(order)
    if scores[1] == -np.inf:  # no number lies below it, so no threshold leaves everyone positive
        scores[0] = np.nan
    case_indices, noncase_indices = (order > len(noncases.scores)).astype(np.intp), np.arange(len(scores))
    case_indices.cumsum(out=case_indices)
    noncase_indices -= case_indices
    last = _find_last_of_ties(scores)
    return CumulativeCounts(
        scores[last], cases.count_below(case_indices[last]), noncases.count_below(noncase_indices[last])
    )
