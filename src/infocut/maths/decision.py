"""Decide whether a test is worth using, against treating all and treating none."""

from dataclasses import dataclass, field, replace
from functools import singledispatch
from typing import NamedTuple, Self

import numpy as np

from ..errors import InputError
from .criteria import TIE_TOLERANCE, Criterion, create_decision_criterion
from .inference.bootstrap import MAX_RESAMPLES, bootstrap
from .intervals import Estimate, get_tail_probabilities
from .measures import Measure, create_gain_measure
from .optimization import best_threshold
from .predictor import NEEDS_PREDICTOR, Predictor
from .results import Result
from .sample.empirical import Sample
from .validation import (
    Prevalence,
    PrevalenceArgument,
    Seed,
    check_integer,
    check_number,
    check_open_proportion,
    check_type,
    create_generator,
)

NO_GAIN = Estimate(0.0, 0.0, 0.0, 0.0)
UNKNOWN_GAIN = Estimate(0.0, 0.0, np.nan, np.nan)


@dataclass(frozen=True, repr=False)
class Decision(Result):
    """The result of `select_strategy`.

    Attributes
    ----------
    strategy : {"test", "treat_all", "treat_none", "inconclusive"}
    threshold : float or None
        The rule to use, which is None unless the strategy is "test".
    incremental_net_benefit : Estimate
        The rule's gain over the ``default``, in cases for each subject. If the threshold was chosen on a sample, it is
        corrected for optimism.
    threshold_probability : float
    default : {"treat_all", "treat_none"}
        The better strategy without a test, which is the one to follow while the decision is inconclusive.
    candidate_threshold : float or None
        The rule that was judged, whatever the verdict. It is None if there was no rule to judge.
    is_prevalence_estimated : bool
        If so, the interval allows for the other strategy without a test being the better one.
    """

    strategy: str
    threshold: float | None
    incremental_net_benefit: Estimate
    threshold_probability: float
    default: str
    candidate_threshold: float | None = field(repr=False)
    is_prevalence_estimated: bool = field(repr=False)

    @classmethod
    def from_gain(
        cls, threshold: float | None, gain: Estimate, threshold_probability: float, prevalence: Prevalence
    ) -> Self:
        """Judge the rule at ``threshold`` by the interval of its incremental net benefit, ``gain``."""
        default = "treat_all" if prevalence.value > threshold_probability else "treat_none"
        strategy = "test" if gain.low > 0 else default if gain.high <= 0 else "inconclusive"
        proposed = threshold if strategy == "test" else None
        return cls(strategy, proposed, gain, threshold_probability, default, threshold, prevalence.is_estimated)


class _Request(NamedTuple):
    """The checked arguments of `select_strategy`."""

    gain: Measure
    criterion: Criterion
    prevalence: Prevalence
    threshold: float | None
    n_resamples: int
    confidence_level: float
    rng: np.random.Generator


def _try_search(predictor: Predictor, criterion: Criterion, prevalence: Prevalence) -> float | None:
    """Return the best threshold, or None if none beats chance. A constraint that none meets is an error."""
    predictor.check_direction()
    try:
        return best_threshold(predictor, criterion, prevalence=prevalence).threshold
    except InputError:
        if criterion.is_constrained:
            raise
        return None


@singledispatch
def _estimate_gain(model: Predictor, request: _Request) -> tuple[float | None, Estimate]:
    """Return the threshold to judge and its incremental net benefit, which is exact for a model."""
    threshold, criterion = request.threshold, request.criterion
    if threshold is None:  # a cost would round away a small gain in a far tail, so the gain itself is maximised
        threshold = _try_search(model, replace(criterion, measure=request.gain, is_loss=False), request.prevalence)
    if threshold is None:
        return None, NO_GAIN
    table = model.table(threshold, request.prevalence)
    gain, smaller_side_share = float(request.gain(table)), table.joint.sum(1).min()
    if abs(gain) <= TIE_TOLERANCE * smaller_side_share:
        gain = 0.0
    if gain <= 0 and request.threshold is None and not criterion.is_constrained:
        return None, NO_GAIN  # the best threshold is infinite, which is the default strategy
    return threshold, Estimate(gain, gain, gain, gain)


@_estimate_gain.register
def _estimate_sample_gain(sample: Sample, request: _Request) -> tuple[float | None, Estimate]:
    gain, criterion, prevalence, threshold, n_resamples, level, rng = request
    if threshold is not None:
        estimates = sample.estimates(threshold, prevalence, confidence_level=level, rng=rng, extra={gain.name: gain})
        return threshold, estimates[gain.name]
    if _try_search(sample, criterion, prevalence) is None:
        return None, UNKNOWN_GAIN
    resampled = bootstrap(
        sample, criterion, prevalence=prevalence, n_resamples=n_resamples, rng=rng, confidence_level=level
    )
    return resampled.best.threshold, resampled.estimate_measures(gain)[gain.name]


def select_strategy(
    predictor: Predictor,
    threshold_probability: float,
    *,
    prevalence: PrevalenceArgument,
    threshold: float | None = None,
    min_sensitivity: float = 0.0,
    min_specificity: float = 0.0,
    n_resamples: int = 2000,
    rng: Seed = None,
    confidence_level: float = 0.95,
) -> Decision:
    """Choose between using the test, treating all and treating none.

    A model's answer is exact, down to gains that underflow.
    A sample's is "test" if the interval of the rule's incremental net benefit lies above 0,
    the better default if it lies below, and otherwise "inconclusive".

    Parameters
    ----------
    predictor : Predictor
        A model or a sample.
    threshold_probability : float
        The risk at which treatment is just worth it. If a missed case is as bad as R false alarms, it is 1 / (1 + R).
    prevalence : float or "sample"
        The share of cases where the test will be used.
    threshold : float, optional
        Judge this rule, which was fixed before the data were seen. By default the rule of greatest net benefit is
        chosen, and a sample's estimate is corrected for that choice.
    min_sensitivity, min_specificity : float
        Choose only among the thresholds that reach these proportions.
    n_resamples, rng, confidence_level
        As for `bootstrap`. A model does not use them.

    Returns
    -------
    Decision
    """
    check_type(predictor, Predictor, NEEDS_PREDICTOR)
    probability = check_open_proportion(threshold_probability, "threshold_probability")
    criterion = create_decision_criterion(probability, min_sensitivity, min_specificity)
    if threshold is not None:
        threshold = check_number(threshold, "threshold")
        if criterion.is_constrained:
            raise InputError("min_sensitivity and min_specificity restrict a search, so they cannot go with threshold.")
    check_integer(n_resamples, "n_resamples", 1, MAX_RESAMPLES)
    get_tail_probabilities(confidence_level)  # which checks it
    resolved = predictor.resolve_prevalence(prevalence)
    gain = create_gain_measure(probability, resolved)
    request = _Request(gain, criterion, resolved, threshold, n_resamples, confidence_level, create_generator(rng))
    return Decision.from_gain(*_estimate_gain(predictor, request), probability, resolved)
