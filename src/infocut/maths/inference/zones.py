"""Estimate each level (risk stratum) of a sample, allowing for its thresholds having been chosen on that sample."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..intervals import Estimate, draw_confidence_tables, estimate_measures
from ..measures import HEADLINE_MEASURES, LR_POSITIVE, PPV
from ..sample.empirical import Sample
from ..table import Table, Values
from ..validation import Prevalence
from .block_search import count_negatives
from .optimism import Optimism
from .resampling import draw_resamples, select_candidates
lazy from ..multilevel import find_informative_indices

type IndexSelector = Callable[[np.ndarray, np.ndarray, float], np.ndarray]
"""From FNP and TNP at each threshold, and the prevalence, to the indices of the chosen thresholds."""
type RuleEstimates = Mapping[float, Mapping[str, Estimate]]  # by threshold

MAX_ZONE_RESAMPLES, DRAW_COUNT = 1000, 20_000
ROUNDING_ERROR = 1e-12


@dataclass(frozen=True)
class Level:
    """A level's counts, its expected ``share`` of subjects, and its estimated likelihood ratio and risk."""

    n_cases: int
    n_noncases: int
    share: float
    likelihood_ratio: Estimate
    risk: Estimate


class ConventionalZones(NamedTuple):
    """A selector of the thresholds that rule out and rule in, and which of them a sample has."""

    selector: IndexSelector
    rules_out: bool
    rules_in: bool
    has_grey_zone: bool


def plan_conventional_zones(sample: Sample, sensitivity: float, specificity: float) -> ConventionalZones:
    """Plan for the highest threshold that is sensitive enough, and the lowest that is specific enough."""

    def select_pair(fnp: np.ndarray, tnp: np.ndarray) -> np.ndarray:
        rule_out = fnp.searchsorted(1 - sensitivity + ROUNDING_ERROR) - 1
        return np.array([rule_out, tnp.searchsorted(specificity - ROUNDING_ERROR)])

    rule_out, rule_in = select_pair(*sample.get_negative_rates()[1:]).tolist()
    rules_out, rules_in, has_grey_zone = rule_out > 0, rule_in < sample.step_count, rule_out < rule_in
    is_kept = [rules_out and has_grey_zone, rules_in]
    return ConventionalZones(lambda fnp, tnp, _: select_pair(fnp, tnp)[is_kept], rules_out, rules_in, has_grey_zone)


def plan_informative_zones(sample: Sample, prevalence: float) -> IndexSelector:
    """Return a selector of the most informative three levels, or of two if the sample supports no more."""
    level_count = max(len(find_informative_indices(*sample.get_negative_rates()[1:], 3, prevalence)) + 1, 2)
    return lambda fnp, tnp, p: find_informative_indices(fnp, tnp, level_count, p)


def _create_level_table(shares: np.ndarray, prevalence: Values) -> Table:
    """Return the test whose positive result is to lie in a level, from each class's share in that level."""
    return Table(shares[0], shares[1], 1 - shares[0], 1 - shares[1], prevalence)


def _resample_levels(
    sample: Sample,
    indices: np.ndarray,
    select: IndexSelector,
    prevalence: Prevalence,
    count: int,
    rng: np.random.Generator,
) -> list[Optimism]:
    """Choose the levels afresh in each resample that supports as many, and return each level's optimism."""
    candidates, edges, shares, prevalences = select_candidates(sample.step_count + 1, indices), [], [], []
    for batch in draw_resamples(sample, prevalence, min(count, MAX_ZONE_RESAMPLES), rng):
        for negatives, p in zip(
            count_negatives(batch, candidates), np.broadcast_to(batch.prevalence, batch.size), strict=True
        ):
            rates = negatives / negatives[:, -1:]
            chosen = select(rates[0], rates[1], p)
            if len(chosen) == len(indices):  # levels that overlap in a resample leave the middle one empty
                bounds = np.r_[0, np.minimum(chosen, chosen[-1]), len(candidates) - 1]
                edges.append(candidates[bounds])
                shares.append(np.diff(rates[:, bounds]))
                prevalences.append(p)

    def get_sample_shares(edges: np.ndarray) -> np.ndarray:
        table = sample.get_table_at(edges, prevalence.value)
        return np.array([np.diff(table.fnp), np.diff(table.tnp)])

    level_count = len(indices) + 1  # the shares below are by class, resample and level
    apparent = get_sample_shares(np.r_[0, indices, sample.step_count])
    in_resample = np.reshape(shares, (-1, 2, level_count)).swapaxes(0, 1)
    in_sample = get_sample_shares(np.reshape(edges, (-1, level_count + 1)).astype(int))
    return [
        Optimism(
            _create_level_table(apparent[..., level], prevalence.value),
            _create_level_table(in_resample[..., level], np.array(prevalences)),
            _create_level_table(in_sample[..., level], prevalence.value),
            np.ones(len(prevalences), bool),
            prevalence,
        )
        for level in range(level_count)
    ]


def _restore_order(estimates: list[Estimate], is_shared: list[bool]) -> list[Estimate]:
    """Give the middle of three levels its apparent value, and stop any correction that would reverse their order.

    An outer level's correction stops at the middle level, unless its estimate ``is_shared`` with a rule.
    """
    lowest, middle, highest = estimates[0].value, estimates[1].apparent, estimates[2].value
    if estimates[0].apparent < middle < estimates[2].apparent:
        lowest = lowest if is_shared[0] else min(lowest, middle)
        highest = highest if is_shared[1] else max(highest, middle)
    return [
        replace(estimate, value=value, low=min(estimate.low, value), high=max(estimate.high, value))
        for estimate, value in zip(estimates, [lowest, middle, highest], strict=True)
    ]


def _index_by_threshold(sample: Sample, rule_estimates: RuleEstimates | None) -> RuleEstimates:
    return {sample.get_threshold_index(threshold): value for threshold, value in (rule_estimates or {}).items()}


def _create_levels(
    sample: Sample,
    indices: list[int],
    prevalence: Prevalence,
    rng: np.random.Generator,
    shared: RuleEstimates,
    estimate: Callable[[int, Table, Table], dict[str, Estimate]],
) -> list[Level]:
    """``estimate`` takes a level's index, table and confidence tables. An outer level in ``shared`` needs none."""
    levels, (_, fn, tn) = [], sample.cumulative_counts
    for level, (low, high) in enumerate(pairwise([0, *indices, sample.step_count])):
        counts = np.array([fn[high] - fn[low], tn[high] - tn[low]])
        table = _create_level_table(counts / [sample.n_cases, sample.n_noncases], prevalence.value)
        if high == sample.step_count and low in shared:
            ratio, risk = shared[low]["lr_positive"], shared[low]["ppv"]
        elif low == 0 and high in shared:
            ratio, risk = shared[high]["lr_negative"], shared[high]["npv"].complement
        else:
            draws = draw_confidence_tables(sample.get_effective_counts(low, high, 0.95), prevalence, DRAW_COUNT, rng)
            estimates = estimate(level, table, draws)
            ratio, risk = estimates["lr_positive"], estimates["ppv"]
        levels.append(Level(int(counts[0]), int(counts[1]), float(table.joint[0].sum()), ratio, risk))
    return levels


def estimate_levels(
    sample: Sample,
    select: IndexSelector,
    prevalence: Prevalence,
    n_resamples: int,
    rng: np.random.Generator,
    rule_estimates: RuleEstimates | None = None,
) -> tuple[list[float], list[Level]]:
    """Return the thresholds that ``select`` chooses and the levels between them, from the least risk to the greatest.

    The outer levels are one result of a rule each, and are corrected as rules are. If ``rule_estimates`` has that
    rule, by its threshold, they take its estimates. The two thresholds of a middle level bias it in opposite
    directions, so it keeps its apparent value.
    """
    indices = select(*sample.get_negative_rates()[1:], prevalence.value)
    if not len(indices):
        return [], []
    shared = _index_by_threshold(sample, rule_estimates)
    optimisms = _resample_levels(sample, indices, select, prevalence, n_resamples, rng)

    def estimate_corrected(level: int, _: Table, draws: Table) -> dict[str, Estimate]:
        return optimisms[level].estimate_measures(HEADLINE_MEASURES, draws, sample.get_tail_probabilities(0.95))

    levels = _create_levels(sample, indices.tolist(), prevalence, rng, shared, estimate_corrected)
    if len(levels) == 3:
        is_shared = [index in shared for index in indices.tolist()]
        ratios = _restore_order([level.likelihood_ratio for level in levels], is_shared)
        risks = _restore_order([level.risk for level in levels], is_shared)
        levels = [replace(level, likelihood_ratio=ratios[i], risk=risks[i]) for i, level in enumerate(levels)]
    return sample.cumulative_counts.threshold[indices].tolist(), levels


def estimate_fixed_levels(
    sample: Sample,
    thresholds: list[float],
    prevalence: Prevalence,
    rng: np.random.Generator,
    rule_estimates: RuleEstimates | None = None,
) -> list[Level]:
    """Return the levels between ``thresholds`` that were fixed beforehand, which run from less risk to more."""
    indices, shared = list(map(sample.get_threshold_index, thresholds)), _index_by_threshold(sample, rule_estimates)

    def estimate_uncorrected(_: int, table: Table, draws: Table) -> dict[str, Estimate]:
        return estimate_measures(table, draws, measures=[LR_POSITIVE, PPV])

    return _create_levels(sample, indices, prevalence, rng, shared, estimate_uncorrected)
