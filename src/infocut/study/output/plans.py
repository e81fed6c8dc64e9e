"""A planned study's size, in sentences."""

from ...maths.inference.sample_size import MIN_CLASS_SIZE, StudyPlan
from .formatting import format_percentage


def describe_plan(
    plan: StudyPlan,
    auc: float,
    prevalence: float,
    min_efficiency: float | None,
    interval_width: tuple[str, float] | None,
) -> str:
    """The arguments after ``plan`` are those that `plan_sample_size` was given."""
    notes = []
    if interval_width:
        name, width = interval_width
        target = f"the 95% interval of the {name.replace('auc', 'AUC')} is at most {width:g} wide, from end to end"
        if name != "auc":
            notes.append("That threshold is taken as fixed beforehand. One chosen in the study has a wider interval.")
    else:
        share = f"{100 * (min_efficiency or 0):g}%"
        target = f"the threshold chosen by information keeps at least {share} of the attainable information"
    if min(plan.n_cases, plan.n_noncases) == MIN_CLASS_SIZE:
        notes.append(f"No plan has fewer than {MIN_CLASS_SIZE} subjects in a class.")
    subject_count = plan.n_cases + plan.n_noncases
    lines = [
        f"Plan for {plan.n_cases:,} cases and {plan.n_noncases:,} non-cases, {subject_count:,} in all.",
        f"Then in at least four studies of five, {target}.",
        f"This assumes independent subjects and a binormal marker with AUC {auc:g}: on some rising scale, both "
        "classes' scores are normal with one variance. Unequal variances, ties or clusters may need far more subjects.",
        f"At prevalence {prevalence:g}, that marker's most informative threshold has sensitivity "
        f"{format_percentage(plan.sensitivity)} and specificity {format_percentage(plan.specificity)}.",
    ]
    return "\n".join(lines + notes)
