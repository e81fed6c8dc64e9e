"""Inference on a sample's AUC by DeLong's placements, which need sorting but no matrix of pairs."""

from dataclasses import dataclass, field

import numpy as np

from ...errors import InputError
from ..intervals import get_critical_z
from ..results import Result
from ..validation import as_proportions, check_bool, check_type
from .empirical import NEEDS_SAMPLE, Sample

MIN_MISRANKED = 5  # the smaller class's size times the share of misranked pairs: below it, DeLong's interval is short


@dataclass(frozen=True, repr=False)
class Area(Result):
    """An AUC, its DeLong standard error, and a confidence interval. ``wald`` is value ± z se, cut to 0-1.

    ``widened`` says whether the interval was extended to hold Newcombe's score interval.
    """

    value: float
    se: float
    low: float
    high: float
    wald: tuple[float, float]
    widened: bool = field(repr=False)


def _compute_score_interval(auc: float, n_cases: float, n_noncases: float, z: float) -> np.ndarray:
    """Return Newcombe's (2006) score interval: the areas within ``z`` of their standard errors of ``auc``."""
    area, pair_count, mean_size = (
        np.polynomial.Polynomial([0, 1]),
        n_cases * n_noncases,
        max((n_cases + n_noncases) / 2 - 1, 0),
    )
    denominator = (2 - area) * (1 + area)  # the denominators of Hanley and McNeil's variance
    variance = (
        area
        * (1 - area)
        * (denominator + mean_size * ((1 - area) * (1 + area) + area * (2 - area)))
        / float(pair_count)
    )
    roots = np.sort(((area - auc) ** 2 * denominator - z**2 * variance).roots().real)
    return roots[1:3]  # the outer two lie beyond 0 and 1


def auc_interval(sample: Sample, *, confidence_level: float = 0.95) -> Area:
    """Estimate a sample's AUC, with DeLong's standard error and interval.

    DeLong's interval shrinks to nothing as the AUC nears 0 or 1. So if the smaller class's size times
    min(AUC, 1 − AUC) is under 5, the interval is widened to hold Newcombe's score interval too.

    Parameters
    ----------
    sample : Sample
    confidence_level : float

    Returns
    -------
    Area
        Its standard error is Obuchowski's if there are clusters, and NaN if a class has one subject.
    """
    check_type(sample, Sample, NEEDS_SAMPLE)
    auc, (se, interval_se), critical_value = sample.auc, sample.auc_errors, sample.get_critical_value(confidence_level)
    margins = get_critical_z(confidence_level) * se, critical_value * interval_se
    wald, ends = (np.clip([auc - margin, auc + margin], 0, 1) for margin in margins)
    n_cases, n_noncases = np.array([sample.n_cases, sample.n_noncases]) / sample.design_effects
    candidates = ends
    if min(n_cases, n_noncases) * min(auc, 1 - auc) < MIN_MISRANKED:
        candidates = np.clip([*ends, *_compute_score_interval(auc, n_cases, n_noncases, critical_value), auc], 0, 1)
    low, high = float(np.nanmin(candidates)), float(np.nanmax(candidates))
    return Area(auc, se, low, high, (float(wald[0]), float(wald[1])), widened=[low, high] != ends.tolist())


def partial_auc(sample: Sample, *, specificity: tuple[float, float] = (0.8, 1.0), corrected: bool = True) -> float:
    """Compute the area under a sample's ROC curve over a range of specificity.

    Parameters
    ----------
    sample : Sample
    specificity : (float, float)
        The two ends of the range.
    corrected : bool
        Apply McClish's correction, under which chance is 0.5 and a perfect test 1.

    Returns
    -------
    float
    """
    check_type(sample, Sample, NEEDS_SAMPLE)
    ends = as_proportions(specificity, "specificity")
    if np.shape(ends) != (2,) or ends[0] == ends[1]:
        raise InputError(f"The partial AUC needs a range of specificity, such as (0.8, 1), not {specificity!r}.")
    low, high = sorted(ends.tolist())
    # Each distinct non-case score is one straight piece of the curve, level unless cases share that score.
    cases, noncases = sample.cases, sample.noncases
    first, last = noncases.find_index([low * noncases.size, high * noncases.size])
    first = max(first - 1, 0)
    scores, edges = noncases.scores[first:last], noncases.count_below(np.arange(first, last + 1)) / noncases.size
    middle_tpp, end_tpp = 1 - cases.compute_placements(scores), 1 - cases.count_negatives(scores) / cases.size
    start, stop = edges[:-1].clip(low, high), edges[1:].clip(low, high)
    before_end = (edges[1:] - (start + stop) / 2) / np.diff(edges)
    area = float(((stop - start) * (end_tpp + 2 * (middle_tpp - end_tpp) * before_end)).sum())
    chance = (high - low) * (1 - (low + high) / 2)
    return (1 + (area - chance) / (high - low - chance)) / 2 if check_bool(corrected, "corrected") else area
