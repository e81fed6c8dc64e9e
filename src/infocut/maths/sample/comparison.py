"""The paired DeLong test of two AUCs, for one pair of scores or for many."""

from dataclasses import dataclass
from math import erfc, sqrt
from typing import Any

import numpy as np
lazy from scipy.special import stdtr

from ...errors import InputError
from ..intervals import compute_variance_of_mean, get_critical_t, get_critical_z
from ..results import Result
from ..validation import as_float_array, check_bool, check_same_rows
from .clusters import Clusters
from .subjects import Subjects

MIN_VARIANCE = 1e-30  # a smaller one is the rounding error of 0


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """The paired DeLong test: AUC a less AUC b among the ``n`` subjects with both scores, a two-sided p, and the
    difference's 95% interval."""

    difference: float
    z: float
    p: float
    n: int
    low: float
    high: float


class RankedScores:
    """One score, ranked once, so that each comparison with another needs no sorting."""

    def __init__(
        self, scores: Any, is_case: Any, weights: Any = None, clusters: Any = None, lower_is_case: bool = False
    ) -> None:
        self._columns, scores = (is_case, weights, clusters), as_float_array(scores, "scores")
        self.has_score = ~np.isnan(scores)
        oriented = -scores if check_bool(lower_is_case, "lower_is_case") else scores
        self._ranks = np.unique(oriented, return_inverse=True)[1]
        self._subjects = self._select_subjects(self.has_score)
        self._placements = self._compute_placements(self._subjects)

    def _select_subjects(self, mask: np.ndarray) -> Subjects:
        """Return the usable rows in ``mask``, with their row indices in place of scores."""
        return Subjects.from_columns(np.where(mask, np.arange(len(mask)), np.nan), *self._columns)

    def _compute_placements(self, subjects: Subjects) -> np.ndarray:
        """Return, for each row, the share of the other class that it is ranked correctly against. Ties count half."""
        cells = 2 * self._ranks[subjects.scores.astype(np.intp)] + subjects.is_case
        counts = np.bincount(cells, subjects.weights, 2 * (cells.max() // 2 + 1)).reshape(-1, 2)
        cumulative_counts = counts.cumsum(axis=0)
        shares_below = (cumulative_counts - counts / 2) / cumulative_counts[-1]
        return np.c_[1 - shares_below[:, 1], shares_below[:, 0]].take(cells)

    def compare(self, other: RankedScores) -> Comparison:
        """Test this score's AUC against that of ``other``, on the rows that have both."""
        if np.array_equal(self.has_score, other.has_score):
            subjects, differences = self._subjects, self._placements - other._placements
        else:
            subjects = self._select_subjects(self.has_score & other.has_score)
            differences = self._compute_placements(subjects) - other._compute_placements(subjects)
        weights, is_case = subjects.weights, subjects.is_case
        classes = [
            (differences.compress(mask), None, int(mask.sum()))
            if weights is None
            else (differences.compress(mask), weights.compress(mask), int(weights @ mask))
            for mask in (is_case, ~is_case)
        ]
        difference = float(np.average(classes[0][0], weights=classes[0][1]))
        if subjects.clusters is None:
            variance = sum(compute_variance_of_mean(*arguments) for arguments in classes)
            z = difference / sqrt(variance) if variance > MIN_VARIANCE else np.nan
            p, margin = erfc(abs(z) / sqrt(2)), get_critical_z(0.95) * sqrt(variance)
        else:
            clusters = Clusters(subjects.clusters, differences, is_case, subjects.sizes)
            (variance, interval_variance), degrees = (
                clusters.compute_auc_variances(differences),
                clusters.get_degrees_of_freedom(),
            )
            z = difference / sqrt(variance) if variance > MIN_VARIANCE else np.nan
            p = 2 * float(stdtr(degrees, -abs(z) * sqrt(variance / (interval_variance or 1))))
            margin = get_critical_t(0.95, degrees) * sqrt(interval_variance)
        subject_count = classes[0][2] + classes[1][2]
        return Comparison(difference, z, p, subject_count, max(difference - margin, -1), min(difference + margin, 1))


def delong_test(
    a: Any,
    b: Any,
    is_case: Any,
    *,
    weights: Any = None,
    clusters: Any = None,
    lower_is_case: tuple[bool, bool] = (False, False),
) -> Comparison:
    """Test whether two scores of the same subjects have the same AUC.

    Parameters
    ----------
    a, b : array_like
        The two scores. Rows that lack either are left out.
    is_case, weights, clusters
        As for `Predictor.from_scores`. With clusters, z has Obuchowski's variance, and the p-value and the interval
        also allow for few or unequal clusters.
    lower_is_case : (bool, bool)
        The direction of each score.

    Returns
    -------
    Comparison
        Its z and p are NaN if the variance is 0.
    """
    check_same_rows(a, b, is_case, weights, clusters)
    if np.asarray(lower_is_case, dtype=object).shape != (2,):
        raise InputError("lower_is_case needs a value for each of the two scores, such as (True, False).")
    a, b = as_float_array(a, "scores"), as_float_array(b, "scores")
    is_incomplete = np.isnan(a) | np.isnan(b)
    first, second = (
        RankedScores(np.where(is_incomplete, np.nan, scores), is_case, weights, clusters, lower)
        for scores, lower in zip((a, b), lower_is_case, strict=True)
    )
    return first.compare(second)
