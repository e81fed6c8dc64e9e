"""The zones that a user asked for: the most informative three, the conventional ones, or a published pair."""

from itertools import pairwise

import numpy as np

from ..maths.inference.zones import (
    ConventionalZones,
    Level,
    RuleEstimates,
    estimate_fixed_levels,
    estimate_levels,
    plan_conventional_zones,
    plan_informative_zones,
)
from ..maths.sample.empirical import Sample
from ..maths.validation import Prevalence
from .options import Options
from .results import ZonesResult
from .rules import Rule

SAME_RATIO = 1e-9  # the relative difference below which two likelihood ratios are equal
INFORMATIVE_BASES = {  # by the number of thresholds
    0: "The data support only one level: no threshold is better than chance.",
    1: "The data support only two levels whose likelihood ratios rise.",
    2: "These are the most informative three levels whose likelihood ratios rise.",
}
UNSUPPORTED_BASIS = (
    "These are the most informative levels in this sample. After the correction for optimism, not every level has a "
    "greater risk than the one before, so the data do not support them."
)


def _has_rising_ratios(levels: list[Level]) -> bool:
    ratios = [level.likelihood_ratio.value for level in levels]
    return not any(upper <= lower * (1 + SAME_RATIO) for lower, upper in pairwise(ratios))


def _describe_conventional(plan: ConventionalZones, options: Options) -> str:
    sentences = [f"Ruling out needs sensitivity {options.rule_out:g}, and ruling in specificity {options.rule_in:g}."]
    if not plan.has_grey_zone:
        sentences.append("One threshold meets both in this sample, so there is no grey zone.")
    for direction, is_reached in ("out", plan.rules_out), ("in", plan.rules_in):
        sentences += [] if is_reached else [f"No threshold rules anyone {direction} as surely as that."]
    return " ".join(sentences)


def analyze_fixed_zones(
    sample: Sample, rules: list[Rule], prevalence: Prevalence, seed: int, rule_estimates: RuleEstimates
) -> ZonesResult:
    """Validate a published pair of ``rules``. ``rule_estimates`` holds any other rule that was fixed beforehand."""
    thresholds = [rule.threshold for rule in rules]
    levels = estimate_fixed_levels(sample, thresholds, prevalence, np.random.default_rng(seed), rule_estimates)
    basis = "These thresholds were fixed beforehand, so there is no optimism to correct."
    if not all(level.share for level in levels):
        basis += " One zone holds no subject: check that the thresholds are in the score's units."
    elif not _has_rising_ratios(levels):
        basis += " In these data, not every zone has a greater risk than the one before."
    return ZonesResult(rules, levels, basis, is_fixed=True)


def analyze_zones(
    sample: Sample, sign: str, options: Options, prevalence: Prevalence, rule_estimates: RuleEstimates
) -> ZonesResult | None:
    """Choose zones, whose rules have ``sign``. One that is a result of a rule in ``rule_estimates`` shares those."""
    settings = prevalence, options.resamples, np.random.default_rng(options.seed), rule_estimates
    if options.rule_out and options.rule_in:
        plan = plan_conventional_zones(sample, options.rule_out, options.rule_in)
        thresholds, levels = estimate_levels(sample, plan.selector, *settings)
        basis = _describe_conventional(plan, options)
    elif options.zones:
        thresholds, levels = estimate_levels(sample, plan_informative_zones(sample, prevalence.value), *settings)
        basis = INFORMATIVE_BASES[len(thresholds)] if _has_rising_ratios(levels) else UNSUPPORTED_BASIS
    else:
        return None
    return ZonesResult([Rule(sign, threshold, threshold) for threshold in thresholds], levels, basis, is_fixed=False)
