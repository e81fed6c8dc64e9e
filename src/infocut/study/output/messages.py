"""A result in sentences, for the terminal and the report alike."""

from math import isnan

import numpy as np

from ...maths.table import Table
from ..data import Study
from ..options import Options
from ..results import NEAR_SHARE, MarkerResult, RuleResult
from .formatting import (
    format_count,
    format_estimate,
    format_interval,
    format_level,
    format_measure,
    format_measure_name,
    format_observed_score,
    format_p_value,
    format_percentage,
    format_range,
    format_threshold,
    format_threshold_interval,
)

MIN_CLASS_SIZE, MIN_CLUSTER_COUNT = 25, 30  # below which a caution is given
SIGNIFICANCE_LEVEL, MIN_SIMULATED_P = 0.05, 0.001
MAX_LISTED_RANGES, MAX_LISTED_PEAKS = 4, 2


def _are_integers(values: np.ndarray) -> bool:
    return all(np.isfinite(part).all() and (part == np.floor(part)).all() for part in (values[:100], values))


def format_rule(marker: MarkerResult) -> str:
    """Write the headline rule as an inequality."""
    return f"{marker.label} {marker.rule.sign} {format_level(marker, marker.rule, marker.is_fixed)}"


def describe_rule(marker: MarkerResult) -> str:
    """Write the headline rule as "positive if ...", with the nearest score that is positive."""
    sample, scores, next_score = marker.sample, marker.scores, marker.headline.next_score
    level, is_lower = format_level(marker, marker.rule, marker.is_fixed), sample.lower_is_case
    if scores.published_sign or (marker.rule.level == next_score and not scores.labels | scores.code_labels):
        return f"positive if {format_rule(marker)}."
    if isnan(next_score):
        detail = "no subject in these data is positive"
    elif scores.is_ordinal or next_score in scores.code_labels:
        name = f'"{scores.code_labels[next_score]}"' if scores.code_labels else format_threshold(marker, next_score)
        detail = f"that is, {name} or {'lower' if is_lower else 'higher'}"
    elif not scores.labels and not scores.percent and _are_integers(sample.thresholds):
        has_gap = sample.orient(next_score) > np.floor(sample.orient(marker.headline.threshold)) + 1
        gap = " in these data, which have no score in between" if has_gap else ""
        detail = f"that is, {next_score:.0f} or {'less' if is_lower else 'more'}{gap}"
    else:
        digits = max(6, sum(map(str.isdigit, level.lstrip("-0."))) + 1)
        nearest = format_observed_score(marker, next_score, digits)
        detail = f"the {'nearest' if '=' in marker.rule.sign else 'next'} observed value is {nearest}"
    return f"positive if {format_rule(marker)}; {detail}."


def describe_support(rule: RuleResult) -> str:
    """Count the smaller predicted class. Rows in clusters may be repeated observations, and not subjects."""
    if rule.rests_on_clusters is None:
        return format_count(rule.rests_on)
    return f"{format_count(rule.rests_on, 'observation')} in {format_count(rule.rests_on_clusters, 'cluster')}"


def describe_verdict(marker: MarkerResult) -> str:
    """State the rule, or why there is none."""
    if marker.has_rule:
        return f"The rule: {describe_rule(marker)}"
    name, criterion = marker.label, format_measure_name(marker.options.criterion)
    if marker.verdict == "too_few":
        return (
            f"No threshold is recommended for {name}: the optimum by {criterion} rests on only "
            f"{describe_support(marker.headline)}.{'' if marker.decision else ' Use another criterion, or more data.'}"
        )
    reasons = {
        "no_information": f"These data do not show that {name} tells anything about the state.",
        "no_saving": f"The optimum by {criterion} for {name} is not expected to cost less than using no test.",
        "inconclusive": f"No threshold is recommended for {name} yet.",
        "unsettled": f"These data do not settle the threshold for {name}: almost any could be the best.",
    }
    return f"{reasons[marker.verdict]} The best threshold in this sample alone is: {describe_rule(marker)}"


def describe_constraints(options: Options) -> str:
    minima = {"sensitivity": options.min_sensitivity, "specificity": options.min_specificity}
    return "".join(f", with {name} at least {value:g} in the sample" for name, value in minima.items() if value)


def describe_step(marker: MarkerResult) -> str:
    return f" among multiples of {marker.scores.format_value(marker.step)}" if marker.step else ""


def describe_basis(marker: MarkerResult) -> str:
    """Say how the rule was obtained, and at which prevalence."""
    options = marker.options
    source = " (estimated from the sample)" if options.prevalence == "sample" else ""
    prevalence = f"prevalence {marker.prevalence:.3g}{source}"
    if marker.is_fixed:
        return f"This threshold was fixed beforehand, and is evaluated at {prevalence}."
    return (
        f"Chosen by {format_measure_name(options.criterion)}{describe_step(marker)} at {prevalence}"
        f"{describe_constraints(options)}. 95% interval for the best threshold: "
        f"{format_threshold_interval(marker, marker.chosen)}."
    )


def describe_frequencies(table: Table) -> str:
    """Say what a rule does to 1,000 subjects, or to more if 1,000 would hold under five of a class."""
    size = 1000
    while size * min(table.prevalence, 1 - table.prevalence) < 5 and size < 1e9:
        size *= 10
    cases = round(size * float(table.prevalence))
    tp, fp = round(cases * float(table.tpp)), round((size - cases) * float(table.fpp))
    return (
        f"Of {size:,} subjects, {cases:,} are cases: the rule finds {tp:,} and misses {cases - tp:,}. "
        f"Of the other {size - cases:,}, it clears {size - cases - fp:,} and wrongly flags {fp:,}."
    )


def describe_cost(marker: MarkerResult) -> str:
    defaults = " and ".join(f"{format_measure(cost)} for {name}" for name, cost in marker.default_costs.items())
    return (
        "Together, the rule's misses and false alarms cost as much as "
        f"{format_estimate(marker.headline.estimates['cost'])} false alarms per subject, against {defaults}."
    )


def _describe_near_ranges(marker: MarkerResult) -> str:
    """List ranges in which every threshold is near-optimal: the optimum's, and the longest others."""
    ranges, threshold, sample = marker.chosen.near_ranges, marker.headline.threshold, marker.sample

    def rank_range(ends: tuple[float, float]) -> tuple[bool, int]:
        return ends[0] <= threshold <= ends[1], sample.count_steps(*ends)

    listed = sorted(sorted(ranges, key=rank_range, reverse=True)[:MAX_LISTED_RANGES])
    texts = [format_range(marker, *ends) for ends in listed]
    if len(ranges) > len(listed):
        texts.append(f"in {format_count(len(ranges) - len(listed), 'more range')}")
    measure = "saving" if marker.criterion.is_loss else format_measure_name(marker.options.criterion)
    joined = f"{', '.join(texts[:-1])} and {texts[-1]}" if len(texts) > 1 else texts[0]
    return f"Thresholds that keep {NEAR_SHARE:.0%} of the greatest {measure} in this sample lie at {joined}."


def describe_stability(marker: MarkerResult) -> str:
    """Describe the near-optimal ranges, any secondary peak, and the steadied threshold."""

    def describe_threshold(threshold: float) -> str:
        table = marker.sample.table(threshold, marker.prevalence)
        rates = f"sensitivity {format_percentage(table.tpp)} and specificity {format_percentage(table.tnp)}"
        return f"{format_threshold(marker, threshold)} ({rates} in this sample)"

    sentences, steadied = [_describe_near_ranges(marker)], marker.chosen.bootstrap.steadied
    if peaks := marker.secondary_peaks:
        listed = " and ".join(map(describe_threshold, peaks[:MAX_LISTED_PEAKS]))
        more = f", and {len(peaks) - MAX_LISTED_PEAKS} more" if peaks[MAX_LISTED_PEAKS:] else ""
        advice = "" if marker.criterion.is_loss else " Choose by which error matters more."
        sentences.append(f"A rival peak does almost as well: {listed}{more}.{advice}")
    if steadied == marker.headline.threshold:
        sentences.append("Steadying over the resamples leaves the threshold where it is.")
    else:
        opinion = "The steadied threshold, a second opinion that helps where the curve is smooth, is"
        sentences.append(f"{opinion} {describe_threshold(steadied)}.")
    return " ".join(sentences)


def list_table_cautions(tp: int, fp: int, fn: int, tn: int) -> list[str]:
    """Return what a reader should be told about any 2x2 table."""
    notes = []
    if not (tp + fp and fn + tn):
        notes.append("Every subject gets the same result, so the rule tells nothing.")
    elif int(tp) * int(tn) <= int(fp) * int(fn):
        notes.append("This rule does no better than chance. Check its direction, and which state is the case.")
    if min(tp + fn, fp + tn) < MIN_CLASS_SIZE:
        notes.append(f"With under {MIN_CLASS_SIZE} subjects in a class, the intervals may cover less than they claim.")
    return [f"Caution. {note}" for note in notes]


def describe_heterogeneity(marker: MarkerResult) -> str:
    """Name the measures in which the subgroups differ by more than chance, or return "" if there is none."""
    differences = []
    for name in (name for name, p in marker.heterogeneity.items() if p < SIGNIFICANCE_LEVEL):
        estimates = [group.auc if name == "auc" else group.estimates[name] for group in marker.groups.values()]
        values = [estimate.value for estimate in estimates if estimate]
        p = format_p_value(marker.heterogeneity[name], MIN_SIMULATED_P).replace("<", "< ")
        differences.append(
            f"{format_measure_name(name)} (from {format_measure(np.nanmin(values))} to "
            f"{format_measure(np.nanmax(values))}, p {p if '<' in p else f'= {p}'})"
        )
    if not differences:
        return ""
    return f"The groups by {marker.options.by} differ by more than chance in {' and '.join(differences)}."


def list_cautions(marker: MarkerResult) -> list[str]:
    notes, options, cluster_count, estimates = [], marker.options, marker.sample.n_clusters, marker.headline.estimates
    if marker.auc.low <= 0.5 and marker.verdict != "no_information":
        notes.append("The AUC's interval includes 0.5: these data do not show that the score separates the classes.")
    if not marker.headline.rests_on:
        notes.append("The threshold lies beyond every score. Is it in the score's units?")
    if np.isinf(marker.sample.score_range).any() and not options.is_published:
        notes.append("Infinite scores rank beyond all others. If they are failed calculations, make them blank.")
    if cluster_count and cluster_count < MIN_CLUSTER_COUNT:
        notes.append(f"There are only {cluster_count} clusters. The intervals are widened for that, and are rough.")
    if difference := describe_heterogeneity(marker):
        notes.append(f"{difference} The pooled intervals describe this mixture of groups, and not any one of them.")
    for name, minimum in ("tpp", options.min_sensitivity), ("tnp", options.min_specificity):
        if estimates[name].value < minimum - 1e-9:
            reason = "" if marker.is_fixed else ", once corrected for optimism"
            notes.append(f"The {format_measure_name(name)} is below the {minimum:g} that you asked for{reason}.")
    return [f"Caution. {note}" for note in notes] + list_table_cautions(*marker.headline.counts[1:])


def describe_auc(marker: MarkerResult) -> str:
    auc = marker.auc
    return (
        f"AUC {format_measure(auc.value)} (95% interval {format_interval(auc.value, auc.low, auc.high)}); partial AUC "
        f"{format_measure(marker.partial_auc)} over specificity {marker.options.partial_auc:g} to 1."
    )


def describe_published_input(marker: MarkerResult, study: Study) -> str:
    sample = marker.sample
    sentences = [
        f"A published table of {format_count(len(study.published_rows), 'threshold')} for "
        f"{format_count(sample.n_cases, 'case')} and {format_count(sample.n_noncases, 'non-case')}, taken to mean the "
        "counts below.",
        "The AUC joins those points with straight lines, so it is usually below that of the full scores. The "
        "correction allows for a choice among these rows, and not for how the authors chose them.",
    ]
    return " ".join(sentences + study.remarks)


def describe_input(marker: MarkerResult, study: Study) -> str:
    """Say which rows were used, and what their labels were taken to mean."""
    sample, scores, blank_statuses = marker.sample, marker.scores, study.blank_status.sum()
    reasons = {"status": blank_statuses, "score": sample.n_dropped - blank_statuses}
    dropped = ", ".join(f"{count:,} with a blank {name}" for name, count in reasons.items() if count)
    if study.weights is not None and sample.n_dropped:
        count, is_complete = marker.dropped_subjects
        dropped += f"; {'' if is_complete else 'at least '}{format_count(count)} in all"
    clusters = (
        f", in {format_count(sample.n_clusters, 'cluster')} by {marker.options.cluster}" if sample.n_clusters else ""
    )
    sentences = [
        f"{format_count(len(scores.values) - sample.n_dropped, 'row')} used, {sample.n_dropped:,} dropped"
        f"{f' ({dropped})' if dropped else ''}: {format_count(sample.n_cases, 'case')} and "
        f"{format_count(sample.n_noncases, 'non-case')}{clusters}.",
        f"A case is where {study.case_rule}.",
        f"{'Lower' if sample.lower_is_case else 'Higher'} scores point to a case.",
    ]
    if scores.is_ordinal:
        sentences.append(f"Categories, lowest first: {', '.join(scores.labels.values())}.")
    labels = [f"{code:g} = {label}" for code, label in sorted(scores.code_labels.items()) if code in scores.values]
    if labels:
        sentences.append(f"The scores are the codes of these labels: {', '.join(labels)}.")
    return " ".join(sentences + study.remarks)
