"""Estimates and intervals for a table whose threshold was fixed before the data were seen."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple, Self

import numpy as np
lazy from scipy.special import stdtrit

from ..errors import InputError
from .measures import ALL_MEASURES, Measure, TableFunction
from .results import Result
from .table import Table
from .validation import (
    Prevalence,
    PrevalenceArgument,
    Seed,
    check_integer,
    check_number,
    check_open_proportion,
    create_generator,
    resolve_prevalence,
)

DEFAULT_DRAWS, MAX_DRAWS = 100_000, 10_000_000
type ExtraMeasures = dict[str, TableFunction] | None


@dataclass(frozen=True, repr=False)
class Estimate(Result):
    """A measure's estimate.

    Attributes
    ----------
    value : float
        The best estimate. It is corrected for optimism if the threshold was chosen on the same data.
    apparent : float
        The value in the data.
    low, high : float
        A confidence interval.
    """

    value: float
    apparent: float
    low: float
    high: float

    @property
    def complement(self) -> Estimate:
        """The estimate of one less a proportion."""
        return Estimate(1 - self.value, 1 - self.apparent, 1 - self.high, 1 - self.low)


class EffectiveCounts(NamedTuple):
    """The numbers of independent subjects that a table is equivalent to: in each cell, and in each class."""

    tp: float
    fp: float
    fn: float
    tn: float
    cases: float
    noncases: float

    @classmethod
    def from_independent(cls, tp: float, fp: float, fn: float, tn: float) -> Self:
        return cls(tp, fp, fn, tn, tp + fn, fp + tn)


def get_tail_probabilities(confidence_level: float) -> np.ndarray:
    """Return the two probabilities that bound a central interval."""
    return 0.5 + np.array([-0.5, 0.5]) * check_open_proportion(confidence_level, "confidence_level")


def get_critical_z(confidence_level: float) -> float:
    """Return the half-width of a normal interval, in standard errors."""
    return NormalDist().inv_cdf(get_tail_probabilities(confidence_level)[1])


def get_critical_t(confidence_level: float, degrees_of_freedom: float) -> float:
    """Return the two-sided critical value of Student's t."""
    return float(stdtrit(degrees_of_freedom, get_tail_probabilities(confidence_level)[1]))


def compute_variance(values: np.ndarray, weights: np.ndarray | None) -> float:
    """Return the weighted variance, with no correction for degrees of freedom."""
    return np.average((values - np.average(values, weights=weights)) ** 2, weights=weights)


def compute_variance_of_mean(values: np.ndarray, weights: np.ndarray | None, subject_count: int) -> float:
    """Return the sampling variance of the mean of independent subjects, or NaN for one subject."""
    return float(compute_variance(values, weights) / (subject_count - 1)) if subject_count > 1 else np.nan


def compute_quantiles(values: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Return quantiles of the values that are not NaN. Each is one of the values, so infinite ones do no harm."""
    defined = np.sort(values[~np.isnan(values)])
    if not defined.size:
        return np.full(len(probabilities), np.nan)
    return defined[(probabilities * len(defined)).astype(int)]


def draw_confidence_tables(
    counts: EffectiveCounts, prevalence: Prevalence, n_draws: int, rng: np.random.Generator
) -> Table:
    """Draw tables from the mid-p confidence distributions of the two rates, and of an estimated prevalence.

    Quantiles of a measure over them are its melded interval (Fay, Proschan and Brittain 2015) in mid-p form.
    """

    def draw_shares(successes: float, failures: float) -> np.ndarray:
        is_upper = np.arange(n_draws) < n_draws // 2  # an even mixture of the two Clopper-Pearson distributions
        rng.shuffle(is_upper)
        gammas = rng.standard_gamma([successes + is_upper, failures + ~is_upper])
        return gammas / gammas.sum(0) if successes + failures else np.full((2, n_draws), np.nan)

    (tpp, fnp), (fpp, tnp) = draw_shares(counts.tp, counts.fn), draw_shares(counts.fp, counts.tn)
    prevalences = draw_shares(counts.cases, counts.noncases)[0] if prevalence.is_estimated else prevalence.value
    return Table(tpp, fpp, fnp, tnp, prevalences)


def compute_melded_interval(measure: Measure, draws: Table, probabilities: np.ndarray) -> np.ndarray:
    """Return a measure's interval over the tables of `draw_confidence_tables`."""
    if measure.components:  # where they cross, the upper quantile of their minimum would be too low
        high = min(compute_quantiles(component(draws), probabilities)[1] for component in measure.components)
        return np.array([compute_quantiles(measure(draws), probabilities)[0], high])
    if not measure.is_unsigned:
        return compute_quantiles(measure(draws), probabilities)
    low, high = compute_quantiles(np.copysign(measure(draws), draws.youden), probabilities)
    return np.array([max(low, -high, 0.0), max(-low, high)])  # 0 is inside if tables lie on both sides of the diagonal


def estimate_measures(
    table: Table, draws: Table, confidence_level: float = 0.95, measures: Iterable[Measure] = ALL_MEASURES
) -> dict[str, Estimate]:
    """Return each measure of ``table`` by name, with its melded interval over ``draws``."""
    estimates, probabilities = {}, get_tail_probabilities(confidence_level)
    for measure in measures:
        value, (low, high) = float(measure(table)), compute_melded_interval(measure, draws, probabilities)
        estimates[measure.name] = Estimate(value, value, float(np.fmin(low, value)), float(np.fmax(high, value)))
    return estimates


def list_measures(extra: ExtraMeasures) -> list[Measure]:
    """Return the standard measures, and then a caller's ``extra`` ones."""
    if not (extra is None or (isinstance(extra, dict) and all(map(callable, extra.values())))):
        raise InputError("extra must be a dict of functions of a Table, by name.")
    items = (extra or {}).items()
    return [*ALL_MEASURES, *(item if isinstance(item, Measure) else Measure(name, item) for name, item in items)]


def count_estimates(
    *,
    tp: int,
    fp: int,
    fn: int,
    tn: int,
    prevalence: PrevalenceArgument,
    confidence_level: float = 0.95,
    rng: Seed = 0,
    n_draws: int = DEFAULT_DRAWS,
    extra: ExtraMeasures = None,
) -> dict[str, Estimate]:
    """Estimate each measure of a 2x2 table, with a mid-p melded interval.

    Parameters
    ----------
    tp, fp, fn, tn : int
        The numbers of true and false positives, and of false and true negatives.
    prevalence : float or "sample"
        With "sample" it is estimated from the counts, and the intervals allow for that.
    confidence_level : float
    rng : int or numpy.random.Generator
        For the Monte Carlo draws.
    n_draws : int
    extra : dict of str to callable, optional
        Further functions of a `Table` to estimate, by name.

    Returns
    -------
    dict of str to Estimate
        By `Table` attribute name. Information and capacity are in nats.
    """
    counts = EffectiveCounts.from_independent(*(check_number(count, "Each count") for count in (tp, fp, fn, tn)))
    check_integer(n_draws, "n_draws", 1, MAX_DRAWS)
    table = Table.from_counts(tp=tp, fp=fp, fn=fn, tn=tn)
    resolved = resolve_prevalence(prevalence, table.prevalence)
    draws = draw_confidence_tables(counts, resolved, n_draws, create_generator(rng))
    return estimate_measures(table.at(resolved.value), draws, confidence_level, list_measures(extra))
