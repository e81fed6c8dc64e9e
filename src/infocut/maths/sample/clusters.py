"""Variances and effective counts for subjects who come in clusters, such as the visits to one field."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..intervals import EffectiveCounts, compute_variance, get_critical_t, get_critical_z

MIN_EVENTS = 10  # effective ones, below which a rate's own design effect is unreliable


@dataclass(frozen=True, eq=False)
class Clusters:
    """Each row's cluster (numbered from 0), oriented score, state and weight."""

    indices: np.ndarray
    scores: np.ndarray
    is_case: np.ndarray
    weights: np.ndarray

    @cached_property
    def count(self) -> int:
        return int(self.indices.max()) + 1

    @property
    def class_masks(self) -> tuple[np.ndarray, np.ndarray]:
        return self.is_case, ~self.is_case

    def sum_by_cluster(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.indices, self.weights * values, self.count)

    def get_degrees_of_freedom(self, *masks: np.ndarray) -> float:
        """Return Kish's effective number of clusters less one, for the least evenly spread class or mask."""
        sizes_by_mask = map(self.sum_by_cluster, masks or self.class_masks)
        return max(min(sizes.sum() ** 2 / (sizes**2).sum() for sizes in sizes_by_mask) - 1, 1)

    def _compute_residuals(self, values: np.ndarray, mask: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
        """Return each cluster's part in the error of the mean over ``mask``, its jackknifed form, and their number.

        A large cluster pulls the mean towards itself and so hides its own error, which the jackknife restores.
        """
        sizes, sums = self.sum_by_cluster(mask), self.sum_by_cluster(values * mask)
        count = max(int(np.count_nonzero(sizes)), 2)
        residuals = (sums - sizes * sums.sum() / sizes.sum()) / sizes.sum()
        return residuals, residuals * sizes.sum() / np.maximum(sizes.sum() - sizes, 1) * np.sqrt(1 - 1 / count), count

    def compute_auc_variances(self, placements: np.ndarray) -> tuple[float, float]:
        """Return Obuchowski's (1997) variance of an AUC, and the one for intervals: the jackknife's if that is larger.

        ``placements`` are the share of the other class that each row is ranked correctly against.
        """
        (cases, jackknifed_cases, m), (noncases, jackknifed_noncases, n) = (
            self._compute_residuals(placements, mask) for mask in self.class_masks
        )
        within_classes = m / (m - 1) * cases @ cases + n / (n - 1) * noncases @ noncases
        variance = max(float(within_classes + 2 * self.count / (self.count - 1) * cases @ noncases), 0)
        return variance, max(variance, float(np.sum((jackknifed_cases + jackknifed_noncases) ** 2)))

    def _compute_design_effect(self, values: np.ndarray, mask: np.ndarray) -> float:
        """Return the variance of the mean over ``mask``, as a multiple of that for independent subjects. At least 1."""
        weights = self.weights * mask
        subject_variance = compute_variance(values, weights)
        variance_of_mean = np.sum(self._compute_residuals(values, mask)[1] ** 2)
        return max(variance_of_mean * weights.sum() / subject_variance, 1) if subject_variance > 0 else 1

    @cached_property
    def design_effects(self) -> tuple[float, float]:
        """The design effect of the scores' ranks, among the cases and among the non-cases."""
        ranks = np.unique(self.scores, return_inverse=True)[1]
        cases, noncases = (self._compute_design_effect(ranks, mask) if mask.any() else 1 for mask in self.class_masks)
        return cases, noncases

    def _scale_counts(
        self, has_event: np.ndarray, mask: np.ndarray, effect_if_rare: float, confidence_level: float
    ) -> np.ndarray:
        """Return the effective numbers in ``mask`` with and without an event (Korn and Graubard 1998)."""
        counts = np.array([self.weights[mask & has_event].sum(), self.weights[mask & ~has_event].sum()])
        if np.count_nonzero(self.sum_by_cluster(mask)) < 2:
            return counts / max(counts.sum(), 1)  # one cluster is one observation
        effect = self._compute_design_effect(has_event, mask)
        if counts.min() < MIN_EVENTS * effect_if_rare:
            effect = max(effect, effect_if_rare)
        t_over_z = get_critical_t(confidence_level, self.get_degrees_of_freedom(mask)) / get_critical_z(
            confidence_level
        )
        return counts / (effect * t_over_z**2)

    def get_effective_counts(self, is_positive: np.ndarray, confidence_level: float) -> EffectiveCounts:
        case_effect, noncase_effect = self.design_effects
        tp, fn = self._scale_counts(is_positive, self.is_case, case_effect, confidence_level)
        fp, tn = self._scale_counts(is_positive, ~self.is_case, noncase_effect, confidence_level)
        cases, noncases = self._scale_counts(self.is_case, np.ones_like(self.is_case), 1, confidence_level)
        return EffectiveCounts(tp, fp, fn, tn, cases, noncases)
