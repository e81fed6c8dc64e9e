"""The paragraph that says what was done, for a manuscript."""

import hashlib
import platform
from collections.abc import Callable
from importlib.metadata import version

import numpy as np

from ...maths.inference.zones import MAX_ZONE_RESAMPLES
from ..output.decisions import describe_exchange_rate
from ..output.messages import describe_constraints
from ..results import MarkerResult, StudyResult


def describe_methods(result: StudyResult) -> str:
    options, markers, is_clustered = result.options, result.markers, result.study.clusters is not None
    with result.path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()

    def list_markers(predicate: Callable[[MarkerResult], object]) -> str:
        return ", ".join(marker.label for marker in markers if predicate(marker))

    fixed, chosen = list_markers(lambda marker: marker.is_fixed), list_markers(lambda marker: not marker.is_fixed)
    widened = list_markers(lambda marker: marker.auc.widened)
    fitted = list_markers(lambda marker: hasattr(marker.binormal, "model"))
    resamples = "resamples of whole clusters" if is_clustered else "stratified bootstrap resamples"
    variance = "the larger of Obuchowski's and the jackknife's variance, with Student's t"
    zones = "at the stated sensitivity and specificity" if options.rule_in else "to maximise the mutual information"
    clusters = f"{options.cluster} within {options.by}" if options.cluster_scope == "group" else options.cluster
    probability = options.threshold_probability or 0.5
    steps = ", ".join(
        f"{marker.scores.format_value(step)} for {marker.label}" for marker in markers if (step := marker.step)
    )
    candidates = (
        "published thresholds" if options.is_published else "possible thresholds" if steps else "observed scores"
    )
    sentences = [
        (
            "The prevalence was estimated from the sample, and the intervals allow for that.",
            options.prevalence == "sample",
        ),
        (f"The prevalence was taken as {markers[0].prevalence:.10g}.", options.prevalence != "sample"),
        (
            "The data were the counts implied by a published table of sensitivities and specificities.",
            options.is_published,
        ),
        (
            f"The threshold probability was {probability:.4g}, which counts {describe_exchange_rate(probability)}. "
            "A rule was judged worth using if the 95% interval of its net "
            "benefit (Vickers and Elkin 2006), less that of the better of treating all and treating none, lay above 0.",
            options.cost_ratio,
        ),
        (f"For {fixed}, the threshold was fixed beforehand, and 95% intervals are mid-p melded intervals.", fixed),
        (
            f"For {chosen}, the threshold was chosen among the {candidates} to {markers[0].criterion.description}"
            f"{describe_constraints(options)}. Performance was corrected for optimism with {options.resamples:,} "
            f"{resamples}, choosing the threshold afresh in each, and no further than to chance. Its 95% intervals are "
            "the apparent value less the quantiles of the optimism, widened to hold the mid-p melded interval. The "
            "threshold's interval is the percentile interval, widened to hold its close rivals.",
            chosen,
        ),
        (f"Thresholds were restricted to multiples of {steps}, in every resample too.", steps),
        ("The zones' thresholds were fixed beforehand, and have mid-p melded intervals.", options.zone_thresholds),
        (
            f"Zones were set {zones}. The outer ones were corrected for optimism by setting them afresh in "
            f"{min(options.resamples, MAX_ZONE_RESAMPLES):,} {resamples}, and one that is also a result of a single "
            "threshold has that threshold's estimates.",
            list_markers(lambda marker: marker.zones and marker.zones.levels and not marker.zones.is_fixed),
        ),
        (
            "Subgroups were given the pooled rule, and the pooled correction if it was chosen here. Their "
            "sensitivities and specificities were compared by Pearson's statistic with a simulated null distribution, "
            "and their AUCs by Cochran's Q, with Bonferroni's adjustment for the three tests.",
            options.by,
        ),
        (
            f"AUCs{' and their paired differences' if result.comparisons else ''} have intervals by "
            f"{variance if is_clustered else "DeLong's variance"}.",
            True,
        ),
        (
            f"For {widened}, few pairs were misranked, so the AUC's interval was widened to hold Newcombe's score "
            "interval.",
            widened,
        ),
        ("The partial AUC has McClish's correction.", True),
        (f"For {fitted}, a binormal curve was fitted to the ranks by maximum likelihood.", fitted),
        (
            f"Rows were clustered by {clusters}, and melded intervals use counts scaled by the design effect.",
            is_clustered,
        ),
        ("Subjects were treated as independent.", not is_clustered),
        (f"Software: infocut {version('infocut')}, NumPy {np.__version__}, Python {platform.python_version()};", True),
        (f"seed {options.seed}. Input: {result.path.name}, SHA-256 {digest}.", True),
    ]
    return " ".join(sentence for sentence, applies in sentences if applies)
