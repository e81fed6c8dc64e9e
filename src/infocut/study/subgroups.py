"""The pooled rule and the AUC in each subgroup."""

from dataclasses import replace

import numpy as np

from ..maths.inference.subgroups import Subgroup, estimate_subgroup
from ..maths.sample.empirical import Sample
from ..maths.validation import Prevalence
from .data import Study
from .results import RuleResult


def analyze_groups(
    study: Study, values: np.ndarray, sample: Sample, rule: RuleResult, prevalence: Prevalence, seed: int
) -> dict[str, Subgroup]:
    """Apply the pooled ``rule`` in each subgroup of one marker's ``values``."""
    rng, groups = np.random.default_rng(seed), {}
    for name, group_mask in study.groups.items():
        mask = group_mask & ~np.isnan(values) & (True if study.weights is None else study.weights > 0)
        if not mask.any():
            continue
        oriented, is_case = sample.orient(values[mask]), study.is_case[mask] == 1
        weights = np.ones(len(oriented), int) if study.weights is None else study.weights[mask]
        clusters, threshold = None if study.clusters is None else study.clusters[mask], sample.orient(rule.threshold)
        groups[name] = group = estimate_subgroup(
            oriented, is_case, weights, clusters, threshold, rule.estimates, prevalence, rng
        )
        if weights.sum() == sample.size:  # the same subjects as the pooled rule's
            groups[name] = replace(group, estimates=group.estimates | rule.estimates)
    return groups
