"""A legend for each figure, which stands by itself in a manuscript."""

from ...maths.inference.decision_curve import DEFAULT_RESAMPLES
from ..output.decisions import format_threshold_probability
from ..output.formatting import format_level
from ..results import NEAR_SHARE, MarkerResult, StudyResult
from .figures import MAX_OVERLAID_CURVES, has_glyphs


def _describe_fit(marker: MarkerResult) -> str:
    if not (fit := marker.binormal) or isinstance(fit, str):
        return ""
    return (
        f" Dashed: a binormal fit to the ranks (a = {fit.a:.3f}, b = {fit.b:.3f}, AUC {fit.auc:.3f}), whose ends lie "
        "beyond the data."
    )


def describe_ranks(marker: MarkerResult) -> str:
    """Explain the numbers that stand for categories whose names the figures' font cannot display."""
    if all(map(has_glyphs, marker.scores.labels.values())):
        return ""
    ranks = ", ".join(f"{rank:g} is {label}" for rank, label in marker.scores.labels.items())
    return f"The figures number the categories: {ranks}."


def list_legends(marker: MarkerResult) -> dict[str, str]:
    """Return the legend of each panel, by its name in `Panels.list_panels`."""
    name, sample, setting = marker.label, marker.sample, f"{marker.label}, at prevalence {marker.prevalence:.3g}"
    level = format_level(marker, marker.rule, marker.is_fixed)
    rule = f"the {'rule' if marker.has_rule else 'optimum'} ({marker.rule.sign} {level})"
    point = f"Diamond: {rule}."
    if not marker.is_fixed:
        point = (
            f"Dot: {rule} as observed. Diamond: corrected for optimism. Yellow: the 95% interval of the best threshold."
        )
    cross = f"{point} Cross: 95% intervals."
    proc = f"Predictive ROC curve of {setting}: the risks after a positive and a negative result"
    probability = format_threshold_probability(marker.decision) if marker.decision else ""
    verdict = f" Diamond: the same at {probability}, with its 95% interval." if probability else ""
    return {
        "decision": (
            f"Decision curve of {setting}. Blue: the best threshold at each threshold probability, corrected for "
            f"optimism, with a 95% band ({DEFAULT_RESAMPLES} resamples). Orange: {rule}.{verdict} The marker is "
            "worth using where the band lies above both treating all and treating none."
        ),
        "posterior": (
            f"A subject's risk against {setting}: a monotone fit, not corrected for optimism. Treatment pays above the "
            f"solid line, {probability}. Diamond: {rule}."
        ),
        "scores": f"{name} in {sample.n_cases:,} cases and {sample.n_noncases:,} non-cases. Vertical line: {rule}.",
        "information": (
            f"Mutual information at each threshold of {setting}. Blue shading keeps {NEAR_SHARE:.0%} of its maximum. "
            f"{point}"
        ),
        "cost": f"Expected cost at each threshold of {setting}, beside the two strategies without a test. {point}",
        "roc": f"ROC curve of {name} (AUC {marker.auc.value:.3f}). {cross}{_describe_fit(marker)}",
        "proc": f"{proc}. {cross}{_describe_fit(marker)}",
        "proc-enlarged": f"{proc}, with the horizontal axis enlarged. {cross}",
        "leaf": f"Leaf plot of {rule} for {name}: the risk after each result at any prevalence, with 95% bands.",
    }


def describe_comparison_figure(result: StudyResult) -> str:
    markers = result.markers
    shown = (
        f"the {MAX_OVERLAID_CURVES} markers with the greatest AUC" if markers[MAX_OVERLAID_CURVES:] else "the markers"
    )
    numbers = [f" Marker {i} is {marker.label}." for i, marker in enumerate(markers, 1) if not has_glyphs(marker.label)]
    return f"ROC curves of {shown}.{''.join(numbers)}"
