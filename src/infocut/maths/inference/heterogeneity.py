"""Test whether subgroups differ by more than chance in a rule's sensitivity or specificity, or in the AUC."""

from collections.abc import Collection

import numpy as np
lazy from scipy.special import chdtrc

from ..sample.empirical import Sample
from .subgroups import Subgroup

SIMULATION_COUNT = 9999
ROUNDING_ERROR = 1e-9


def _compute_pearson_statistic(successes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Return Pearson's statistic for equal proportions along the last axis, or 0 if all results are alike."""
    pooled = successes.sum(-1, keepdims=True) / sizes.sum()
    variances = sizes * pooled * (1 - pooled)
    return np.sum((successes - sizes * pooled) ** 2 / np.where(variances > 0, variances, np.inf), -1)


def _test_rates(counts: np.ndarray, rng: np.random.Generator) -> float:
    """Return the p-value of equal rates, from a row of two effective ``counts`` for each group.

    The null distribution is simulated, because the chi-squared approximation fails where a cell is nearly empty.
    """
    counts = counts[counts.sum(1) > 0]
    if len(counts) < 2:
        return np.nan
    sizes, whole_sizes = counts.sum(1), np.ceil(counts.sum(1)).astype(np.int64)
    simulated = rng.binomial(whole_sizes, counts[:, 0].sum() / sizes.sum(), (SIMULATION_COUNT, len(sizes)))
    observed = _compute_pearson_statistic(counts[:, 0], sizes)
    exceeding_count = np.sum(_compute_pearson_statistic(simulated, whole_sizes) >= observed - ROUNDING_ERROR)
    return float((exceeding_count + 1) / (SIMULATION_COUNT + 1))


def _test_areas(groups: Collection[Subgroup], sample: Sample) -> float:
    """Return the p-value of Cochran's Q for equal AUCs.

    A small group's variance may be near 0 by chance, so none is taken as less than the pooled one at that size.
    """
    rows = [
        (group.auc.value, group.auc.se**2, 1 / (group.tp + group.fn) + 1 / (group.fp + group.tn))
        for group in groups
        if group.auc and np.isfinite(group.auc.se)
    ]
    if len(rows) < 2:
        return np.nan
    areas, variances, inverse_sizes = np.transpose(rows)
    scaled_variances = sample.auc_errors[1] ** 2 * inverse_sizes / (1 / sample.n_cases + 1 / sample.n_noncases)
    weights = 1 / np.maximum(np.maximum(variances, scaled_variances), np.finfo(float).eps ** 2)
    return float(chdtrc(len(rows) - 1, weights @ (areas - np.average(areas, weights=weights)) ** 2))


def compute_heterogeneity(groups: Collection[Subgroup], sample: Sample, rng: np.random.Generator) -> dict[str, float]:
    """Return Bonferroni-adjusted p-values for "tpp", "tnp" and "auc". One that cannot be tested is NaN."""
    tp, fp, fn, tn = np.transpose([group.effective_counts[:4] for group in groups])
    p_values = {
        "tpp": _test_rates(np.c_[tp, fn], rng),
        "tnp": _test_rates(np.c_[tn, fp], rng),
        "auc": _test_areas(groups, sample),
    }
    return {name: float(np.minimum(p * len(p_values), 1)) for name, p in p_values.items()}
