"""Bootstrap the optimal threshold's confidence interval and optimism."""

from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
lazy import pandas as pd

from ...errors import InputError
from ..criteria import Criterion, CriterionArgument, get_tie_floor, resolve_criterion
from ..intervals import Estimate, compute_quantiles, draw_confidence_tables, get_tail_probabilities
from ..measures import CORRECTED_MEASURES, Measure
from ..optimization import Optimum, best_threshold
from ..results import Result
from ..sample.empirical import NEEDS_SAMPLE, Sample
from ..table import Table, Values
from ..validation import Prevalence, PrevalenceArgument, Seed, check_integer, check_type, create_generator
from .bagging import find_bagged_index
from .block_search import search_batch
from .optimism import Optimism
from .resampling import draw_resamples

MAX_RESAMPLES = 100_000
CONFIDENCE_TABLES_PER_RESAMPLE = 10
MIN_CONFIDENCE_TABLES, MAX_CONFIDENCE_TABLES = 2000, 100_000
# Subjects that could lie in a tail of their class where the sample has none. `make coverage` measures the result.
UNOBSERVED_SUBJECTS = 2


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Result):
    """The result of `bootstrap`: the optimum of the sample (``best``), and that of each resample."""

    sample: Sample
    criterion: Criterion
    best: Optimum
    confidence_level: float
    _prevalence: Prevalence
    _indices: np.ndarray  # each resample's best threshold index, or 0 if it has none
    _tables: Table  # and its table there
    _seed: int  # of the confidence tables

    def summary(self) -> dict[str, Any]:
        thresholds = {"threshold": self.best.threshold, "interval": self.interval, "steadied": self.steadied}
        return thresholds | {"value": self.best.value, "corrected": self.corrected}

    def to_frame(self) -> pd.DataFrame:
        """Return the `estimates`, with one row for each measure."""
        return pd.DataFrame(list(map(asdict, self.estimates.values())), index=list(self.estimates))

    @property
    def thresholds(self) -> np.ndarray:
        """Each resample's best threshold, or NaN where none was eligible."""
        return np.where(self._indices > 0, self.sample.cumulative_counts.threshold[self._indices], np.nan)

    @property
    def values(self) -> np.ndarray:
        """Each resample's best value. Where none was eligible it is the criterion's ``chance_value``."""
        return np.where(self._indices > 0, self.criterion.measure(self._tables), self.criterion.chance_value)

    @cached_property
    def _best_index(self) -> int:
        return self.sample.get_threshold_index(self.best.threshold)

    @cached_property
    def _optimism(self) -> Optimism:
        in_sample = self.sample.get_table_at(self._indices, self._prevalence.value)
        return Optimism(self.best.table, self._tables, in_sample, self._indices > 0, self._prevalence)

    @cached_property
    def steadied(self) -> float:
        """The bagged threshold: an alternative estimator, which helps where the criterion has one smooth peak."""
        optimism = self._optimism.compute_optimism(Measure("gain", self.criterion.compute_gain))
        resampled, p = self._indices[self._indices > 0], self._prevalence.value
        index = find_bagged_index(self.sample, self.criterion, p, self._best_index, resampled, optimism)
        return float(self.sample.cumulative_counts.threshold[index])

    @property
    def corrected(self) -> float:
        """The sample's best value, corrected for optimism."""
        return self._optimism.correct_measure(self.criterion.measure)

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """What the chosen threshold will achieve on new subjects, by `Table` attribute name or criterion name."""
        return self.estimate_measures()

    def estimate_measures(self, *extra: Measure) -> dict[str, Estimate]:
        """Return the `estimates`, with some ``extra`` measures."""
        sample, level = self.sample, self.confidence_level
        counts = sample.get_effective_counts(self._best_index, sample.step_count, level)
        n_draws = min(
            max(CONFIDENCE_TABLES_PER_RESAMPLE * len(self._indices), MIN_CONFIDENCE_TABLES), MAX_CONFIDENCE_TABLES
        )
        draws = draw_confidence_tables(counts, self._prevalence, n_draws, np.random.default_rng(self._seed))
        measures = dict.fromkeys([*CORRECTED_MEASURES, self.criterion.measure, *extra])
        return self._optimism.estimate_measures(measures, draws, sample.get_tail_probabilities(level))

    @cached_property
    def _interval_indices(self) -> tuple[int, int]:
        """The first and the last threshold index in the `interval`."""
        probabilities = self.sample.get_tail_probabilities(self.confidence_level)
        percentiles = compute_quantiles(np.where(self._indices > 0, self._indices, np.nan), probabilities)
        indices = np.r_[percentiles, self._best_index]
        if self.criterion.is_monotone:
            indices = np.r_[indices, self._find_near_optimal_indices(), self._find_unconfirmed_constraint_indices()]
        return max(int(np.nanmin(indices)), 1), int(np.nanmax(indices))

    def _get_threshold_range(self, first: int, last: int) -> tuple[float, float]:
        low, high = sorted(self.sample.cumulative_counts.threshold.take([first, last], mode="clip").tolist())
        return low, high

    @property
    def interval(self) -> tuple[float, float]:
        """A confidence interval for the population's best threshold, between two observed scores.

        It starts as the percentile interval of the resamples' optima. For a monotone criterion, so not for a callable,
        it is widened by `_find_near_optimal_indices` and `_find_unconfirmed_constraint_indices`. It then extends to
        the next score, because every threshold short of that splits the sample alike. An end at the lowest or highest
        score means that the data set no limit on that side.
        """
        first, last = self._interval_indices
        return self._get_threshold_range(first, last + 1)

    @property
    def interval_thresholds(self) -> tuple[float, float]:
        """The lowest and the highest observed score that the `interval` holds as a threshold, for a short scale."""
        first, last = self._interval_indices
        return self._get_threshold_range(first, max(min(last, self.sample.step_count - 1), first))

    @cached_property
    def _minimum_rates(self) -> np.ndarray:
        return np.array([self.criterion.min_sensitivity, self.criterion.min_specificity])

    @cached_property
    def _effective_class_sizes(self) -> np.ndarray:
        return np.array([self.sample.n_cases, self.sample.n_noncases]) / self.sample.design_effects

    def _find_near_optimal_indices(self) -> np.ndarray:
        """Return the threshold indices that resampling misses in thin tails, where the sample has no subject to draw.

        An index is returned if, with one false negative and one false positive fewer, it matches the optimum with
        `UNOBSERVED_SUBJECTS` more errors of the worse kind. Each count is multiplied by its class's design effect.
        Constraints are relaxed by their sampling error for the candidates, and tightened by it for the optimum.
        """
        sample, criterion, p = self.sample, self.criterion, self._prevalence.value
        minima, effects = self._minimum_rates, sample.design_effects
        standard_errors = np.sqrt(minima * (1 - minima) / self._effective_class_sizes)
        margins = sample.get_critical_value(self.confidence_level) * standard_errors
        relaxed_criterion, strict_criterion = (
            replace(criterion, min_sensitivity=tpp, min_specificity=tnp)
            for tpp, tnp in np.clip([minima - margins, minima + margins], 0, 1)
        )
        optima = [self.best.threshold]
        if margins.any():
            with suppress(InputError):
                optima.append(best_threshold(sample, strict_criterion, prevalence=p).threshold)
        _, _, _, fn, tn = sample.counts(np.array(optima))
        with_more_fn = sample.create_table(np.minimum(fn + UNOBSERVED_SUBJECTS * effects[0], sample.n_cases), tn, p)
        with_more_fp = sample.create_table(fn, np.maximum(tn - UNOBSERVED_SUBJECTS * effects[1], 0), p)
        floor = np.nan_to_num([criterion.compute_gain(with_more_fn), criterion.compute_gain(with_more_fp)]).min()

        def compute_with_fewer_errors(fn: Values, tn: Values) -> Values:
            fn, tn = np.maximum(fn - effects[0], 0), np.minimum(tn + effects[1], sample.n_noncases)
            return relaxed_criterion.compute_objective(sample.create_table(fn, tn, p))

        indices, (_, fn, tn) = sample.prune_thresholds(compute_with_fewer_errors, floor), sample.cumulative_counts
        return indices[compute_with_fewer_errors(fn[indices], tn[indices]) >= get_tie_floor(floor)]

    def _find_unconfirmed_constraint_indices(self) -> np.ndarray:
        """Return an end of the scale for each constraint whose class is too small to confirm it at any threshold.

        A rate at its minimum gives no error in n subjects with probability minimum ** n. If that exceeds the tail
        probability, the true optimum may lie beyond every case (the first index) or every non-case (the last).
        """
        minima, tail_probability = self._minimum_rates, get_tail_probabilities(self.confidence_level)[0]
        is_unconfirmed = (minima > 0) & (minima**self._effective_class_sizes > tail_probability)
        return np.array([1, self.sample.step_count])[is_unconfirmed]


def bootstrap(
    sample: Sample,
    criterion: CriterionArgument = "information",
    *,
    prevalence: PrevalenceArgument,
    n_resamples: int = 2000,
    rng: Seed = None,
    confidence_level: float = 0.95,
    min_sensitivity: float = 0.0,
    min_specificity: float = 0.0,
) -> Bootstrap:
    """Bootstrap the optimal threshold's confidence interval and optimism.

    Cases and non-cases are resampled apart, or else whole clusters are, and the threshold is chosen afresh each time.

    Parameters
    ----------
    sample : Sample
    criterion, min_sensitivity, min_specificity
        As for `best_threshold`.
    prevalence : float or "sample"
        With "sample", each resample also draws its own prevalence.
    n_resamples : int
        From 1 to 100,000.
    rng : int or numpy.random.Generator, optional
        The same seed gives the same result.
    confidence_level : float

    Returns
    -------
    Bootstrap
        With the optimum (``best``), the threshold's ``interval``, the ``corrected`` value, and the ``estimates`` of
        what the threshold achieves.
    """
    check_type(sample, Sample, NEEDS_SAMPLE)
    check_integer(n_resamples, "The number of resamples", 1, MAX_RESAMPLES)
    get_tail_probabilities(confidence_level)  # which checks it
    resolved, generator = resolve_criterion(criterion, min_sensitivity, min_specificity), create_generator(rng)
    prevalence = sample.resolve_prevalence(prevalence)
    best = best_threshold(sample, resolved, prevalence=prevalence)
    batches = draw_resamples(sample, prevalence, n_resamples, generator)
    indices, tables = zip(*(search_batch(batch, resolved) for batch in batches), strict=True)

    def concatenate_field(name: str) -> np.ndarray:
        return np.concatenate([getattr(table, name) for table in tables])

    tpp, fpp, fnp, tnp = map(concatenate_field, ["tpp", "fpp", "fnp", "tnp"])
    table = Table(tpp, fpp, fnp, tnp, concatenate_field("prevalence") if prevalence.is_estimated else prevalence.value)
    seed = int(generator.integers(2**63))
    return Bootstrap(sample, resolved, best, confidence_level, prevalence, np.concatenate(indices), table, seed)
