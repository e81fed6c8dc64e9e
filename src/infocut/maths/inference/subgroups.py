"""Estimate one rule, which was fixed beforehand or chosen on all subjects, in a subgroup of them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...errors import InputError
from ..intervals import EffectiveCounts, Estimate, draw_confidence_tables, estimate_measures
from ..measures import ALL_MEASURES
from ..sample.auc import Area, auc_interval
from ..sample.clusters import Clusters
from ..sample.empirical import Sample
from ..table import Table
from ..validation import Prevalence
from .optimism import create_corrected_table

DRAW_COUNT = 20_000


@dataclass(frozen=True)
class Subgroup:
    tp: int
    fp: int
    fn: int
    tn: int
    estimates: dict[str, Estimate]
    auc: Area | None  # None if the subgroup lacks a class
    effective_counts: EffectiveCounts


def _estimate_auc(
    oriented_scores: np.ndarray, is_case: np.ndarray, weights: np.ndarray, clusters: np.ndarray | None
) -> Area | None:
    if is_case.all() or not is_case.any():
        return None
    create_sample = partial(Sample, oriented_scores, is_case, None if (weights == 1).all() else weights)
    try:
        return auc_interval(create_sample(clusters, lower_is_case=False))
    except InputError:  # too few clusters for an interval
        auc = create_sample(None, lower_is_case=False).auc
        return Area(auc, np.nan, np.nan, np.nan, (np.nan, np.nan), widened=False)


def estimate_subgroup(
    oriented_scores: np.ndarray,
    is_case: np.ndarray,
    weights: np.ndarray,
    clusters: np.ndarray | None,
    oriented_threshold: float,
    pooled: Mapping[str, Estimate],
    prevalence: Prevalence,
    rng: np.random.Generator,
) -> Subgroup:
    """Return the rule's counts and measures in some rows. An estimated ``prevalence`` is estimated from these rows.

    The optimism of the ``pooled`` sensitivity and specificity is subtracted from the subgroup's, down to half of each.
    Each interval holds the ones with and without that correction. A measure that needs a missing class is NaN.
    """
    is_positive = oriented_scores > oriented_threshold
    tp, fp, fn, tn = (
        weights[result & state].sum() for result in (is_positive, ~is_positive) for state in (is_case, ~is_case)
    )
    counts = EffectiveCounts.from_independent(tp, fp, fn, tn)
    if clusters is not None:
        counts = Clusters(clusters, oriented_scores, is_case, weights).get_effective_counts(is_positive, 0.95)
    with np.errstate(invalid="ignore"):
        p = (tp + fn) / (tp + fp + fn + tn) if prevalence.is_estimated else prevalence.value
        table = Table.from_negatives(fn, tn, tp + fn, fp + tn, p)
    draws = draw_confidence_tables(counts, prevalence, DRAW_COUNT, rng)
    optimism = np.array([pooled[rate].apparent - pooled[rate].value for rate in ("tpp", "tnp")])
    corrections = np.maximum(optimism, 0)
    if corrections.sum() > table.youden:  # as for the pooled rule, the correction stops at chance
        corrections *= max(table.youden, 0) / (corrections.sum() or 1)

    def correct_table(table: Table) -> Table:
        tpp = np.maximum(table.tpp - corrections[0], table.tpp / 2)
        tnp = np.maximum(table.tnp - corrections[1], table.tnp / 2)
        return create_corrected_table(tpp, tnp, table.prevalence) if corrections.any() else table

    estimates, corrected = (
        estimate_measures(table, draws),
        estimate_measures(correct_table(table), correct_table(draws)),
    )
    if optimism.any() and table.youden < 0:  # a rule that points the wrong way earns no information
        corrected |= {measure.name: Estimate(0, 0, 0, 0) for measure in ALL_MEASURES if measure.is_unsigned}
    for name, apparent in estimates.items():
        low, high = min(apparent.low, corrected[name].low), max(apparent.high, corrected[name].high)
        estimates[name] = replace(apparent, value=corrected[name].value, low=low, high=high)
    auc = _estimate_auc(oriented_scores, is_case, weights, clusters)
    return Subgroup(int(tp), int(fp), int(fn), int(tn), estimates, auc, counts)
