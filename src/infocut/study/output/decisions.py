"""Whether a rule is worth using, in sentences: for a study's marker and for a bare table alike."""

from ...maths.decision import Decision
from ...maths.intervals import Estimate
from ...maths.table import Table
from ..results import MarkerResult, StudyResult
from .formatting import add_noun, format_gain, format_measure_name, format_per_thousand, format_risk, format_threshold
from .messages import describe_constraints, describe_step

ACTIONS = {"test": "use the test", "treat_all": "treat all", "treat_none": "treat none", "inconclusive": "inconclusive"}
DEFAULT_NAMES = {"treat_all": "treating all", "treat_none": "treating none"}


def format_threshold_probability(decision: Decision) -> str:
    return f"a threshold probability of {100 * decision.threshold_probability:.4g}%"


def format_default(decision: Decision) -> str:
    """Name what a rule is compared with. With an estimated prevalence, either default may be the better."""
    name = DEFAULT_NAMES[decision.default]
    return f"the better strategy without a test (here {name})" if decision.is_prevalence_estimated else name


def describe_decision(decision: Decision, subject: str = "the rule", is_best: bool = False) -> str:
    """State the verdict on a rule, which ``subject`` names. Unless that ``is_best``, another rule might be useful."""
    setting, default = format_threshold_probability(decision), format_default(decision)
    if decision.strategy == "test":
        return f"Use the test: at {setting}, {subject} beats both treating all and treating none."
    action = ACTIONS[decision.default]
    if decision.strategy == "inconclusive":
        return (
            f"Inconclusive: at {setting}, these data do not show that {subject} beats {default}. Meanwhile, {action}."
        )
    comparison = "worse" if decision.incremental_net_benefit.high < 0 else "no better"
    advice = action.capitalize() + ("" if is_best else " rather than use this rule")
    return f"{advice}: at {setting}, these data show that {subject} does {comparison} than {default}."


def describe_marker_decision(marker: MarkerResult, decision: Decision) -> str:
    """State the verdict on the headline rule. One against it names that rule, since another might be worth using."""
    options = marker.options
    if decision.strategy == "test":
        return describe_decision(decision, f"the rule for {marker.label}")
    if marker.is_fixed:
        return f"{describe_decision(decision, f'the fixed rule for {marker.label}')} Another threshold may do better."
    kind = "best rule" if marker.criterion.is_loss else f"rule chosen by {format_measure_name(options.criterion)}"
    constraints = describe_constraints(options)
    subject = f"the {kind} for {marker.label}{describe_step(marker)}{constraints}{',' if constraints else ''}"
    is_best = marker.criterion.is_loss and not constraints and not marker.step
    return f"{describe_decision(decision, subject, is_best)} {_describe_cheaper_rule(marker)}".strip()


def describe_exchange_rate(threshold_probability: float) -> str:
    """Give the cheaper error's count for one of the dearer."""
    odds = threshold_probability / (1 - threshold_probability)
    if odds > 1:
        return f"a false alarm as {add_noun(f'{odds:.4g}', 'missed case')}"
    return f"a missed case as {add_noun(f'{1 / odds:.4g}', 'false alarm')}"


def describe_gain(decision: Decision, table: Table) -> str:
    """Give the verdict's size in subjects, for the rule whose expected ``table`` this is."""
    (tp, fp), (fn, _) = (map(format_per_thousand, row) for row in table.joint)
    gain = decision.incremental_net_benefit
    return (
        f"Per 1,000 subjects, the rule finds {add_noun(tp, 'case')}, misses {fn} and raises "
        f"{add_noun(fp, 'false alarm')}. Counting {describe_exchange_rate(decision.threshold_probability)}, "
        f"its net gain over {format_default(decision)} is "
        f"{format_gain(gain, interval_name='95% interval ')}."
    )


def _describe_cheaper_rule(marker: MarkerResult) -> str:
    """Point to the cheapest threshold if it is worth using and the headline, chosen in another way, is not."""
    rule = marker.optima["cost"].rule
    if not rule.decision or rule.decision.strategy != "test":
        return ""
    return (
        f"But the threshold chosen by cost, {format_threshold(marker, rule.threshold)}, is worth using: it gains "
        f"{format_gain(rule.decision.incremental_net_benefit, ' per 1,000')}. Give --criterion cost to see it."
    )


def describe_useful_range(estimates: dict[str, Estimate]) -> str:
    """Say for which threshold probabilities a rule is worth having: those between 1 − NPV and PPV."""
    lower, upper = estimates["npv"].complement, estimates["ppv"]
    if not upper.value - lower.value > 1e-12:
        return "At no threshold probability is the rule expected to beat both treating all and treating none."
    firm_range = "Their 95% intervals overlap, so no part of that range is firm."
    if lower.high < upper.low:
        firm_range = f"Allowing for their 95% intervals leaves {format_risk(lower.high)} to {format_risk(upper.low)}."
    return (
        "The rule is worth having if your threshold probability, the risk at which treatment is just worth it, lies "
        f"between {format_risk(lower.value)} (1 - NPV) and {format_risk(upper.value)} (PPV). {firm_range}"
    )


def describe_best_marker(result: StudyResult) -> str:
    """State the verdict on several markers, by the one with the greatest gain among those that are worth using."""
    decisions = [(marker.label, marker.decision) for marker in result.ranked_markers if marker.decision]
    useful = [(label, decision) for label, decision in decisions if decision.strategy == "test"]
    label, best = (useful or decisions)[0]
    setting, gain = format_threshold_probability(best), format_gain(best.incremental_net_benefit, " per 1,000")
    if useful:
        count = f"{len(useful)} of the {len(decisions)} rules below {'is' if len(useful) == 1 else 'are'}"
        leader = (
            f"Of those, that for {label} has the greatest net gain,"
            if useful[1:]
            else f"It is that for {label}, with a net gain of"
        )
        return f"Use the test: at {setting}, {count} shown to be worth using. {leader} {gain}."
    action, default = ACTIONS[best.default], format_default(best)
    has_cheaper_rule = any(_describe_cheaper_rule(marker) for marker in result.markers if not marker.is_fixed)
    hint = " But a threshold chosen by cost is worth using: give --criterion cost." if has_cheaper_rule else ""
    if all(decision.strategy == best.default for _, decision in decisions):
        return f"{action.capitalize()} rather than use these rules: at {setting}, none of them beats {default}.{hint}"
    return f"Inconclusive: at {setting}, none of the rules below is shown to beat {default}. Meanwhile, {action}.{hint}"
