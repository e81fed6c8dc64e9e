"""The thresholds that a user states: a rule or a pair of them as its author wrote it, or a step for round ones."""

import re
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from ..errors import InputError, format_option
from .data import Scores
from .text import normalize_label


class Rule(NamedTuple):
    """Positive if the score stands in the relation ``sign`` to ``level``."""

    sign: str
    level: float
    threshold: float  # which gives the same split under the package's strict inequality

    @property
    def lower_is_case(self) -> bool:
        return self.sign[0] == "<"


def get_default_sign(scores: Scores, lower_is_case: bool) -> str:
    """Return the sign of a rule that is chosen here, or that is written without one."""
    return scores.published_sign or ("<" if lower_is_case else ">")


def _select_published_rule(sign: str, level: float, scores: Scores, option: str) -> Rule:
    if sign != scores.published_sign or level not in scores.values:
        raise InputError(f"{option} must use thresholds of the published table, with its sign {scores.published_sign}.")
    return Rule(sign, level, level)


def parse_rule(text: str, scores: Scores, lower_is_case: bool, keyword: str = "threshold") -> Rule:
    """Parse "10", ">=10" or ">=moderate". A sign sets the direction, and a level with no sign is a strict threshold."""
    default_sign, option = get_default_sign(scores, lower_is_case), format_option(keyword, text)
    written = text.strip().replace("≥", ">=").replace("≤", "<=")
    sign, level = re.fullmatch(r"([<>]=?)?\s*(.*)", written, re.DOTALL).groups(default_sign)  # type: ignore[union-attr]
    is_conflict = lower_is_case and sign[0] == ">"
    if normalize_label(written) in map(normalize_label, scores.labels.values()) and (scores.is_ordinal or is_conflict):
        sign, level = default_sign, written  # the sign is part of a category or of a laboratory limit
    elif is_conflict:
        raise InputError(f"{option} calls higher scores positive, and `lower_is_case` lower ones. Drop one.")
    value = scores.parse_level(level, option)
    if scores.published_sign:
        return _select_published_rule(sign, value, scores, option)
    outwards = np.inf if sign[0] == "<" else -np.inf
    rule = Rule(sign, value, float(np.nextafter(value, outwards)) if "=" in sign else value)
    if rule.level not in scores.labels or level[0] not in "<>":
        scores.check_level(rule.threshold, keyword, rule.lower_is_case)
    return rule


def parse_zone_rules(text: str, scores: Scores, lower_is_case: bool) -> list[Rule]:
    """Parse a pair such as ">=10,>=20". Return first the rule with more positives."""
    option, parts = format_option("zone_thresholds", text), text.split(",")
    if len(parts) != 2:
        raise InputError(f"{option} needs two thresholds with decimal points and a comma between, as in '>=10,>=20'.")
    rules = [parse_rule(part.strip(), scores, lower_is_case, "zone_thresholds") for part in parts]
    if rules[0].lower_is_case != rules[1].lower_is_case:
        raise InputError(
            f"The signs in {option} point opposite ways. Write both as rules for a positive result: to rule out under "
            "10 and rule in from 20, give '>=10,>=20'."
        )
    if rules[0].threshold == rules[1].threshold:
        raise InputError(f"{option} needs two different thresholds. For one, give `threshold`.")
    return sorted(rules, key=lambda rule: rule.threshold, reverse=rules[0].lower_is_case)


def round_to_step(values: np.ndarray, step: float, lower_is_case: bool) -> np.ndarray:
    """Move each score to the first multiple of ``step`` at which it tests negative.

    The multiples are those of the decimal number, so that three steps of 0.1 equal a score of 0.3.
    """
    numerator, denominator = map(float, Decimal(repr(step)).as_integer_ratio())
    oriented = -values if lower_is_case else values
    step_counts = np.round(oriented / step)
    step_counts += oriented > step_counts * numerator / denominator
    multiples = np.maximum(step_counts * numerator / denominator, oriented)  # the step may be below the precision
    return (-multiples if lower_is_case else multiples) + 0.0
