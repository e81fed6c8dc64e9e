"""Plan a study's size by simulating it from a binormal model with equal variances."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import ceil, isqrt, sqrt

import numpy as np
lazy from scipy.special import ndtr, ndtri

from ...errors import InputError, suggest
from ..criteria import CRITERIA
from ..intervals import DEFAULT_DRAWS, EffectiveCounts, draw_confidence_tables, estimate_measures
from ..measures import TPP
from ..predictor import Predictor
from ..results import Result
from ..sample.auc import auc_interval
from ..table import Table
from ..validation import Prevalence, Seed, check_open_proportion, create_generator
from .block_search import search_batch
from .resampling import draw_multinomial_batch

ASSURANCE = 0.8  # the share of studies that must meet the target
MARGIN_STANDARD_ERRORS = 2  # by which the simulated share must exceed the assurance
MIN_CLASS_SIZE, MAX_SUBJECTS = 10, 10_000_000
MAX_AUC, SIZE_TOLERANCE = 0.999, 0.01
GRID_POINTS, GRID_RADIUS = 2**13 + 1, 6  # the radius is in standard deviations beyond each class's mean
AUC_GRID_STRIDE = 32  # scores that are tied within 0.06 standard deviations leave the AUC's interval as it is
EFFICIENCY_REPETITIONS, AUC_REPETITIONS, RATE_REPETITIONS = 5000, 400, 100_000
WIDTH_ERROR = 0.005  # relative: the Monte Carlo error of a melded interval's width


@dataclass(frozen=True, repr=False)
class StudyPlan(Result):
    """The result of `plan_sample_size`.

    Attributes
    ----------
    n_cases, n_noncases : int
    assurance : float
        The share of simulated studies of that size that met the target.
    sensitivity, specificity : float
        Of the model's most informative threshold.
    """

    n_cases: int
    n_noncases: int
    assurance: float
    sensitivity: float
    specificity: float


@dataclass(frozen=True)
class _Population:
    """The model on a grid of thresholds. Each simulation returns an error for each study, which falls with its size."""

    auc: float
    prevalence: float

    @cached_property
    def table(self) -> Table:
        shift = sqrt(2) * ndtri(self.auc)
        thresholds = np.linspace(-GRID_RADIUS, shift + GRID_RADIUS, GRID_POINTS)
        thresholds[[0, -1]] = -np.inf, np.inf
        rates = ndtr([shift - thresholds, -thresholds, thresholds - shift, thresholds])
        return Table(rates[0], rates[1], rates[2], rates[3], self.prevalence)

    @cached_property
    def information(self) -> np.ndarray:
        return self.table.information

    @cached_property
    def best_rates(self) -> tuple[float, float]:
        index = self.information.argmax()
        return float(self.table.tpp[index]), float(self.table.tnp[index])

    def simulate_loss(self, sizes: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
        """Return the share of the attainable information that each study's most informative threshold loses."""
        negative_rates = self.table.fnp, self.table.tnp
        batch = draw_multinomial_batch(negative_rates, sizes, self.prevalence, EFFICIENCY_REPETITIONS, rng)
        return 1 - self.information[search_batch(batch, CRITERIA["information"])[0]] / self.information.max()

    def simulate_auc_width(self, sizes: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
        """Draw each study as counts in narrow bins, so that the time does not depend on its size."""
        shares = np.diff([self.table.fnp[::AUC_GRID_STRIDE], self.table.tnp[::AUC_GRID_STRIDE]])
        scores, is_case = np.tile(np.arange(shares.shape[1]), 2), np.repeat([True, False], shares.shape[1])
        studies = rng.multinomial(sizes, shares, (AUC_REPETITIONS, 2))
        areas = (auc_interval(Predictor.from_scores(scores, is_case, weights=counts.ravel())) for counts in studies)
        return np.array([area.high - area.low for area in areas])

    def simulate_rate_width(self, class_index: int, sizes: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
        """Return an upper bound of each width: that at the count which the required share of studies does not pass.

        The width grows with the rarer result's count, so one interval decides whether enough studies meet a target.
        """
        size = sizes[class_index]
        correct_counts = rng.binomial(size, self.best_rates[class_index], RATE_REPETITIONS)
        rarer_counts = np.minimum(correct_counts, size - correct_counts)
        count = np.quantile(rarer_counts, _get_required_share(RATE_REPETITIONS), method="higher")
        counts = EffectiveCounts.from_independent(count, 1, size - count, 1)
        draws = draw_confidence_tables(counts, Prevalence(self.prevalence), DEFAULT_DRAWS, rng)
        rate = estimate_measures(Table.from_negatives(size - count, 1, size, 2, 0.5), draws, measures=[TPP])[TPP.name]
        return np.where(rarer_counts <= count, (rate.high - rate.low) * (1 + WIDTH_ERROR), np.inf)


def _get_required_share(repetitions: int) -> float:
    return ASSURANCE + MARGIN_STANDARD_ERRORS * sqrt(ASSURANCE * (1 - ASSURANCE) / repetitions)


def _resolve_target(
    population: _Population, min_efficiency: float | None, interval_width: tuple[str, float] | None
) -> tuple[Callable[[tuple[int, int], np.random.Generator], np.ndarray], float]:
    """Return the simulation of the studies' errors, and the greatest error that meets the target."""
    if (min_efficiency is None) == (interval_width is None):
        raise InputError("Give one target: either `min_efficiency` or `interval_width`.")
    if interval_width is None:
        return population.simulate_loss, 1 - check_open_proportion(min_efficiency, "`min_efficiency`")
    simulations = {
        "auc": population.simulate_auc_width,
        "sensitivity": lambda sizes, rng: population.simulate_rate_width(0, sizes, rng),
        "specificity": lambda sizes, rng: population.simulate_rate_width(1, sizes, rng),
    }
    if not isinstance(interval_width, tuple | list) or len(interval_width) != 2:
        raise InputError(f"`interval_width` must be a pair such as ('auc', 0.1), not {interval_width!r}.")
    name, width = str(interval_width[0]), interval_width[1]
    if name not in simulations:
        raise InputError(
            f"`interval_width` is for {', '.join(simulations)}, not for {name!r}.{suggest(name, simulations)}"
        )
    return simulations[name], check_open_proportion(width, "`interval_width`")


def plan_sample_size(
    *,
    auc: float,
    prevalence: float,
    min_efficiency: float | None = None,
    interval_width: tuple[str, float] | None = None,
    case_fraction: float | None = None,
    rng: Seed = 0,
) -> StudyPlan:
    """Find the size at which four studies in five meet a target, if both classes are normal with one variance.

    Parameters
    ----------
    auc : float
        The marker's expected AUC, above 0.5 and at most 0.999.
    prevalence : float
        The share of cases where the test will be used.
    min_efficiency : float, optional
        A target: the share of the attainable information that a study's most informative threshold keeps.
    interval_width : (str, float), optional
        The other target: the full width of the 95% interval of "auc", "sensitivity" or "specificity". A rate is that
        of the model's most informative threshold, taken as fixed beforehand.
    case_fraction : float, optional
        The share of cases in the study. By default it is the prevalence.
    rng : int or numpy.random.Generator

    Returns
    -------
    StudyPlan
        With at least 10 subjects in each class.
    """
    population = _Population(check_open_proportion(auc, "`auc`"), check_open_proportion(prevalence, "`prevalence`"))
    if not 0.5 < population.auc <= MAX_AUC:
        raise InputError(f"`auc` must lie above 0.5, which is chance, and be at most {MAX_AUC}, not {auc}.")
    fraction = check_open_proportion(prevalence if case_fraction is None else case_fraction, "`case_fraction`")
    simulate_errors, max_error = _resolve_target(population, min_efficiency, interval_width)
    seed, smaller_fraction = create_generator(rng).integers(2**63), min(fraction, 1 - fraction)

    def try_size(smaller_size: int) -> StudyPlan | None:
        """Return the plan with this many subjects in the smaller class, if it meets the target."""
        n_cases, n_noncases = (ceil(round(smaller_size * f / smaller_fraction, 6)) for f in (fraction, 1 - fraction))
        errors = simulate_errors((n_cases, n_noncases), np.random.default_rng(seed))
        assurance = float(np.mean(errors <= max_error))
        is_met = assurance >= _get_required_share(len(errors))
        return StudyPlan(n_cases, n_noncases, assurance, *population.best_rates) if is_met else None

    failing_size, passing_size = MIN_CLASS_SIZE - 1, int(MAX_SUBJECTS * smaller_fraction)
    if passing_size < MIN_CLASS_SIZE or not (plan := try_size(passing_size)):
        raise InputError(
            f"The target needs more than the limit of {MAX_SUBJECTS:,} subjects. Relax it, or give a `case_fraction` "
            "nearer to 0.5."
        )
    while passing_size - failing_size > max(SIZE_TOLERANCE * passing_size, 1):  # bisection on a logarithmic scale
        size = max(isqrt(failing_size * passing_size), failing_size + 1)
        if smaller_plan := try_size(size):
            plan, passing_size = smaller_plan, size
        else:
            failing_size = size
    return plan
