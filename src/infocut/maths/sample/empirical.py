"""Observed scores as a predictor."""

from collections.abc import Callable
from decimal import ROUND_CEILING, Context, Decimal
from functools import cached_property
from math import isqrt, sqrt
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
lazy import pandas as pd

from ..criteria import Criterion, find_true_runs, get_tie_floor
from ..intervals import (
    DEFAULT_DRAWS,
    EffectiveCounts,
    Estimate,
    ExtraMeasures,
    compute_variance_of_mean,
    draw_confidence_tables,
    estimate_measures,
    get_critical_t,
    get_critical_z,
    get_tail_probabilities,
    list_measures,
)
from ..predictor import MAX_DIGITS, Predictor
from ..results import format_value
from ..table import Table, Values
from ..validation import PrevalenceArgument, Seed, check_number, create_generator
from .clusters import Clusters
from .convex_hull import find_hull_indices
from .ranking import ClassScores, CumulativeCounts, merge_classes
from .subjects import Subjects

NEEDS_SAMPLE = "this needs observed scores, from Predictor.from_scores"
MAX_CURVE_POINTS = 2000
MIN_PRUNED_THRESHOLDS = 2000  # fewer are faster to evaluate one by one than in blocks
MAX_TYPED_DIGITS = 6  # a score with more was computed, and is rounded for display
MIN_TAIL_PROBABILITY = 1e-9


class Counts(NamedTuple):
    """The four cells at each threshold."""

    threshold: Values
    tp: Values
    fp: Values
    fn: Values
    tn: Values

    def __repr__(self) -> str:
        return f"Counts({', '.join(f'{name}={format_value(value)}' for name, value in self._asdict().items())})"

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame({name: np.ravel(value) for name, value in self._asdict().items()})


class Sample(Predictor):
    """A predictor that is known from observed scores. Build one with `Predictor.from_scores`.

    Attributes
    ----------
    n_cases, n_noncases, size : int
        The numbers of subjects.
    n_dropped : int
        The rows with a missing score or state.
    n_clusters : int or None
    prevalence : float
        The share of cases in the sample.
    """

    prevalence: float

    def __init__(self, scores: Any, is_case: Any, weights: Any, clusters: Any, lower_is_case: bool | None) -> None:
        subjects = Subjects.from_columns(scores, is_case, weights, clusters)
        super().__init__(lower_is_case)
        oriented, self.n_dropped, self._precision = self.orient(subjects.scores), subjects.n_dropped, subjects.precision
        self.cases, self.noncases = (
            ClassScores(oriented.compress(mask), None if subjects.weights is None else subjects.weights.compress(mask))
            for mask in (subjects.is_case, ~subjects.is_case)
        )
        self.n_cases, self.n_noncases = self.cases.size, self.noncases.size
        self.size = self.n_cases + self.n_noncases
        self.prevalence, self.clusters = self.n_cases / self.size, None
        if subjects.clusters is not None:
            self.clusters = Clusters(subjects.clusters, oriented.copy(), subjects.is_case.copy(), subjects.sizes)
        self.n_clusters = self.clusters.count if self.clusters else None

    def __repr__(self) -> str:
        clusters = f", n_clusters={self.n_clusters}" if self.n_clusters else ""
        return f"Sample(n_cases={self.n_cases}, n_noncases={self.n_noncases}, n_dropped={self.n_dropped}{clusters})"

    # Thresholds and counts

    @cached_property
    def cumulative_counts(self) -> CumulativeCounts:
        oriented, fn, tn = merge_classes(self.cases, self.noncases)
        return CumulativeCounts(self.orient(oriented), fn, tn)

    @property
    def step_count(self) -> int:
        """The number of distinct scores, which is also the last threshold index."""
        return len(self.cumulative_counts.fn) - 1

    @property
    def thresholds(self) -> np.ndarray:
        """The distinct observed scores in ascending order."""
        return self.cumulative_counts.threshold[1:][:: self.sign].copy()

    @property
    def score_range(self) -> list[float]:
        """The lowest and the highest observed score."""
        return sorted(self.cumulative_counts.threshold[[1, -1]].tolist())

    @property
    def has_useful_threshold(self) -> bool:
        """Whether any threshold has TPP > FPP."""
        _, fnp, tnp = self.get_negative_rates()
        return bool((tnp > fnp).any())

    def counts(self, threshold: Values = None) -> Counts:
        """Count the true and false positives and negatives.

        Parameters
        ----------
        threshold : float or array_like, optional
            By default: one threshold that leaves everyone positive, and then every observed score.

        Returns
        -------
        Counts
        """
        if threshold is None:
            threshold, fn, tn = self.cumulative_counts
        else:
            fn, tn = self._count_negatives(self._orient_thresholds(threshold))
        return Counts(threshold, self.n_cases - fn, self.n_noncases - tn, fn, tn)

    def get_threshold_index(self, threshold: float) -> int:
        """Return the number of distinct scores that test negative. Thresholds that split the sample alike share it."""
        counts, (_, fn, tn) = self.counts(threshold), self.cumulative_counts
        return int(max(fn.searchsorted(counts.fn), tn.searchsorted(counts.tn)))

    def count_steps(self, first: float, second: float) -> int:
        """Return the number of distinct scores that two thresholds classify differently."""
        return abs(self.get_threshold_index(second) - self.get_threshold_index(first))

    def get_row_indices(self, oriented: np.ndarray) -> np.ndarray:
        """Return the first threshold index at which each of the sample's own oriented scores tests negative."""
        return self.orient(self.cumulative_counts.threshold[1:]).searchsorted(oriented) + 1

    def next_score(self, threshold: float) -> float:
        """Return the nearest observed score that tests positive at ``threshold``, or NaN if there is none."""
        index = self.get_threshold_index(check_number(threshold, "threshold")) + 1
        return float(self.cumulative_counts.threshold[index]) if index <= self.step_count else np.nan

    def count_smaller_side(self, threshold: float) -> tuple[int, int | None]:
        """Return the subjects in the smaller predicted class, and the clusters that hold them."""
        _, tp, fp, fn, tn = self.counts(threshold)
        if not self.clusters:
            return int(min(tp + fp, fn + tn)), None
        is_on_side = (self.clusters.scores > self.orient(threshold)) == (tp + fp < fn + tn)
        return int(min(tp + fp, fn + tn)), int(np.count_nonzero(self.clusters.sum_by_cluster(is_on_side)))

    def get_order_statistics(self) -> list[list[float]]:
        """Return the minimum, the two middle scores and the maximum: of the cases, and of the non-cases."""
        statistics = []
        for group in self.cases, self.noncases:
            middle = group.find_index([(group.size + 1) // 2, group.size // 2 + 1]) - 1
            statistics.append(sorted(self.orient(group.scores[[0, *middle, -1]]).tolist()))
        return statistics

    def _orient_thresholds(self, threshold: Values) -> np.ndarray:
        oriented = super()._orient_thresholds(threshold)
        if self._precision is np.float64 or hasattr(threshold, "dtype"):
            return oriented
        with np.errstate(over="ignore"):  # as in NumPy, a plain 0.3 is taken in the precision of the scores
            return np.asarray(oriented, self._precision).astype(float)

    def _count_negatives(self, oriented: np.ndarray) -> tuple[Values, Values]:
        return self.cases.count_negatives(oriented), self.noncases.count_negatives(oriented)

    def create_table(self, fn: Values, tn: Values, prevalence: Values) -> Table:
        """Return the table in which ``fn`` of this sample's cases and ``tn`` of its non-cases test negative."""
        return Table.from_negatives(fn, tn, self.n_cases, self.n_noncases, prevalence)

    def get_table_at(self, index: Values, prevalence: Values) -> Table:
        """Return the table at each threshold index."""
        return self.create_table(self.cumulative_counts.fn[index], self.cumulative_counts.tn[index], prevalence)

    # The operations of a predictor

    def get_oriented_table(self, oriented: np.ndarray) -> Table:
        return self.create_table(*self._count_negatives(oriented), np.nan)

    def get_negative_rates(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        threshold, fn, tn = self.cumulative_counts
        return self.orient(threshold), fn / self.n_cases, tn / self.n_noncases

    @cached_property
    def _hull_segments(self) -> tuple[np.ndarray, np.ndarray]:
        """The oriented thresholds between the segments of the ROC curve's convex hull, and each segment's slope."""
        thresholds, fn, tn = self.cumulative_counts
        vertices = find_hull_indices(fn, tn)
        with np.errstate(divide="ignore"):
            slopes = np.diff(fn[vertices] / self.n_cases) / np.diff(tn[vertices] / self.n_noncases)
        return self.orient(thresholds[vertices[1:-1]]), slopes

    def get_likelihood_ratio(self, oriented: np.ndarray) -> Values:
        edges, slopes = self._hull_segments
        return slopes[edges.searchsorted(oriented)]

    def _split_blocks(self, width: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the first and the last threshold index of each block of ``width``."""
        firsts = np.arange(0, self.step_count + 1, width)
        return firsts, np.minimum(firsts + width - 1, self.step_count)

    def prune_thresholds(self, objective: Callable[[Values, Values], Values], floor: float | None) -> np.ndarray:
        """Return the threshold indices at which a monotone ``objective(fn, tn)`` may reach ``floor``, or its maximum.

        A block of thresholds can do no better than its top-left corner on the ROC plot.
        """
        _, fn, tn = self.cumulative_counts
        if len(fn) < MIN_PRUNED_THRESHOLDS:
            return np.arange(len(fn))
        firsts, lasts = self._split_blocks(width := isqrt(len(fn)) // 4)
        bounds = objective(fn[firsts], tn[lasts])
        floor = objective(fn[firsts], tn[firsts]).max() if floor is None else floor
        indices = (firsts[(bounds >= get_tie_floor(floor)) & (bounds > -np.inf), None] + np.arange(width)).ravel()
        return indices[indices < len(fn)]

    def _prune_by_criterion(self, criterion: Criterion, prevalence: float, floor: float | None) -> np.ndarray:
        return self.prune_thresholds(
            lambda fn, tn: criterion.compute_upper_bound(self.create_table(fn, tn, prevalence)), floor
        )

    def find_candidates(self, criterion: Criterion, prevalence: float) -> tuple[np.ndarray, np.ndarray]:
        indices = self._prune_by_criterion(criterion, prevalence, None if criterion.is_monotone else 0)
        objectives = criterion.compute_objective(self.get_table_at(indices, prevalence))
        return self.cumulative_counts.threshold[indices], objectives

    def find_ranges_above(self, floor: float, criterion: Criterion, prevalence: float) -> np.ndarray:
        thresholds, fn, tn = self.cumulative_counts
        is_above = np.zeros(len(fn), bool)
        if criterion.is_monotone:  # no threshold in a block does worse than its bottom-right corner on the ROC plot
            firsts, lasts = self._split_blocks(width := isqrt(len(fn)))
            lower_bounds = criterion.compute_objective(self.create_table(fn[lasts], tn[firsts], prevalence))
            is_above = (lower_bounds >= floor).repeat(width)[: len(fn)]
        indices = self._prune_by_criterion(criterion, prevalence, floor)
        indices = indices[~is_above[indices]]
        is_above[indices] = criterion.compute_objective(self.get_table_at(indices, prevalence)) >= floor
        return thresholds[find_true_runs(is_above)]

    def curve(self, prevalence: PrevalenceArgument) -> tuple[np.ndarray, Table]:
        (thresholds, *negatives), last = self.cumulative_counts, self.step_count
        if last <= MAX_CURVE_POINTS:
            indices = np.arange(last + 1)
        else:  # even steps through each class, and finer ones at both ends, where predictive values move fast
            point_count = MAX_CURVE_POINTS // 4
            offsets = np.append(0, np.geomspace(1, last, point_count)).astype(int)
            even = [counts.searchsorted(np.linspace(0, counts[-1], point_count).astype(int)) for counts in negatives]
            indices = np.unique(np.concatenate([offsets, last - offsets, *even]))
        return thresholds[indices], self.get_table_at(indices, self.resolve_prevalence(prevalence).value)

    def span(self, tail: float) -> tuple[float, float]:
        ends = []
        for group in self.cases, self.noncases:
            first, last = np.maximum(group.find_index([tail * group.size, (1 - tail) * group.size]) - 1, 0)
            inner_scores = group.scores[first : last + 1]
            ends += [*inner_scores[:2], *inner_scores[-2:]]  # two at each end, since the outermost may be infinite
        finite_ends = [float(self.orient(end)) for end in ends if np.isfinite(end)] or [0.0]
        return min(finite_ends), max(finite_ends)

    def rounded(self, threshold: float) -> float:
        """Return a score as it was typed, or a computed one moved towards the next score until it is short."""
        threshold = float(threshold)
        if not np.isfinite(threshold) or float(f"{threshold:.{MAX_TYPED_DIGITS}g}") == threshold:
            return threshold
        exact = Decimal(repr(self.orient(threshold)))
        for digits in range(MAX_TYPED_DIGITS if np.isnan(self.next_score(threshold)) else 1, MAX_DIGITS):
            candidate = self.orient(float(Context(digits, ROUND_CEILING).plus(exact)))
            if not self.count_steps(candidate, threshold):
                return candidate
        return threshold

    @cached_property
    def auc(self) -> float:
        if len(self.cases.scores) <= len(self.noncases.scores):  # look up the shorter list in the longer
            return self.cases.compute_mean_placement(self.noncases)
        return 1 - self.noncases.compute_mean_placement(self.cases)

    @cached_property
    def is_reversed(self) -> bool:
        coarse = self.get_table_at(np.linspace(0, self.step_count, 100).astype(int), np.nan)
        lower_bound = np.diff(coarse.tnp) @ coarse.tpp[1:]  # which decides for most large samples at no cost
        if lower_bound >= 0.5 or self.auc >= 0.5:
            return False
        return bool(self.auc + self.get_critical_value(0.95) * self.auc_errors[1] < 0.5)

    # Sampling error

    @cached_property
    def auc_errors(self) -> tuple[float, float]:
        """The AUC's standard error (DeLong's, or Obuchowski's for clusters), and the one that intervals should use.

        They are NaN if a class has one subject.
        """
        if self.clusters:
            variance, interval_variance = self.clusters.compute_auc_variances(self._compute_placements(self.clusters))
            return sqrt(variance), sqrt(interval_variance)
        variance = sum(
            compute_variance_of_mean(other.compute_placements(group.scores), group.counts, group.size)
            for group, other in [(self.cases, self.noncases), (self.noncases, self.cases)]
        )
        return sqrt(variance), sqrt(variance)

    def _compute_placements(self, rows: Clusters) -> np.ndarray:
        """Return, for each row, the share of the other class that it is ranked correctly against."""
        order, placements = rows.scores.argsort(), np.empty(len(rows.scores))  # sorted look-ups stay in the cache
        cases, noncases = order[rows.is_case[order]], order[~rows.is_case[order]]
        placements[cases] = self.noncases.compute_placements(rows.scores[cases])
        placements[noncases] = 1 - self.cases.compute_placements(rows.scores[noncases])
        return placements

    @property
    def design_effects(self) -> np.ndarray:
        """How many cases, and how many non-cases, are equivalent to one independent subject."""
        return np.array(self.clusters.design_effects if self.clusters else (1, 1))

    def get_critical_value(self, confidence_level: float) -> float:
        """Return an interval's half-width in standard errors, which is greater if there are few clusters."""
        if self.clusters:
            return get_critical_t(confidence_level, self.clusters.get_degrees_of_freedom())
        return get_critical_z(confidence_level)

    def get_tail_probabilities(self, confidence_level: float) -> np.ndarray:
        """Return the probabilities that bound an interval among resamples, widened as `get_critical_value` is."""
        tail = max(NormalDist().cdf(-self.get_critical_value(confidence_level)), MIN_TAIL_PROBABILITY)
        return np.array([tail, 1 - tail]) if self.clusters else get_tail_probabilities(confidence_level)

    def get_effective_counts(self, low: int, high: int, confidence_level: float) -> EffectiveCounts:
        """Return effective 2x2 counts for the rule that is positive at threshold indices in (``low``, ``high``]."""
        if self.clusters:
            indices = self.get_row_indices(self.clusters.scores)
            return self.clusters.get_effective_counts((low < indices) & (indices <= high), confidence_level)
        tp, fp = (negatives[high] - negatives[low] for negatives in self.cumulative_counts[1:])
        return EffectiveCounts.from_independent(tp, fp, self.n_cases - tp, self.n_noncases - fp)

    def estimates(
        self,
        threshold: float,
        prevalence: PrevalenceArgument,
        *,
        confidence_level: float = 0.95,
        rng: Seed = 0,
        extra: ExtraMeasures = None,
    ) -> dict[str, Estimate]:
        """Estimate each measure of a threshold that was fixed before the data were seen.

        Parameters
        ----------
        threshold : float
        prevalence, confidence_level, rng, extra
            As for `count_estimates`.

        Returns
        -------
        dict of str to Estimate
            By `Table` attribute name. The intervals allow for any clusters.
        """
        resolved = self.resolve_prevalence(prevalence)
        index = self.get_threshold_index(check_number(threshold, "threshold"))
        counts = self.get_effective_counts(index, self.step_count, confidence_level)
        draws = draw_confidence_tables(counts, resolved, DEFAULT_DRAWS, create_generator(rng))
        return estimate_measures(
            self.get_table_at(index, resolved.value), draws, confidence_level, list_measures(extra)
        )
