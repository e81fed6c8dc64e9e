"""The paragraph that says what was found, for a manuscript."""

from ...maths.decision import Decision
from ..output.decisions import format_default, format_threshold_probability
from ..output.formatting import format_estimate, format_gain, format_interval, format_measure, format_threshold_interval
from ..output.messages import describe_heterogeneity, format_rule
from ..results import MarkerResult

LIMITATIONS = {
    "no_information": "The data did not show that the marker discriminates between cases and non-cases.",
    "too_few": "That threshold rested on too few subjects to be recommended.",
    "unsettled": "The data did not identify the best threshold.",
}


def _describe_net_benefit(decision: Decision) -> str:
    default = format_default(decision)
    conclusions = {"test": "so the test was worth using", "inconclusive": "which was inconclusive"}
    return (
        f"At {format_threshold_probability(decision)}, the rule's net benefit less that of {default} was "
        f"{format_gain(decision.incremental_net_benefit, ' per 1,000')}, "
        f"{conclusions.get(decision.strategy, 'so the rule was not worth using')}."
    )


def describe_findings(marker: MarkerResult) -> str:
    sample, auc, rule = marker.sample, marker.auc, marker.headline
    clusters = f" in {sample.n_clusters:,} clusters" if sample.n_clusters else ""
    origin, opening = f"The prespecified rule was {format_rule(marker)}.", "Its"
    if not marker.is_fixed:
        interval, opening = format_threshold_interval(marker, marker.chosen), "Corrected for optimism, its"
        kind = "selected rule" if marker.has_rule else "sample's optimum"
        origin = f"The {kind} was {format_rule(marker)} (interval for the best threshold: {interval})."
    tpp, tnp, ppv, npv = (format_estimate(rule.estimates[name]) for name in ("tpp", "tnp", "ppv", "npv"))
    sentences = [
        f"Among {sample.n_cases:,} cases and {sample.n_noncases:,} non-cases{clusters}, {marker.label} had an AUC of "
        f"{format_measure(auc.value)} (95% confidence interval {format_interval(auc.value, auc.low, auc.high)}).",
        origin,
        f"It was positive in {rule.counts.tp:,} of the cases and {rule.counts.fp:,} of the non-cases.",
        f"{opening} sensitivity was {tpp} and its specificity {tnp}.",
        f"At a prevalence of {marker.prevalence:.3g}, its positive predictive value was {ppv} and its negative "
        f"predictive value {npv}.",
        _describe_net_benefit(marker.decision) if marker.decision else "",
        LIMITATIONS.get(marker.verdict, ""),
        describe_heterogeneity(marker),
    ]
    return " ".join(filter(None, sentences))
