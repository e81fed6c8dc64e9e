"""Analyse one score column."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from ..errors import InputError
from ..maths.criteria import Criterion
from ..maths.decision import Decision
from ..maths.inference.bagging import SECONDARY_PEAK_SHARE, VALLEY_SHARE
from ..maths.inference.bootstrap import Bootstrap, bootstrap
from ..maths.inference.heterogeneity import compute_heterogeneity
from ..maths.intervals import Estimate
from ..maths.measures import ALL_MEASURES, GAIN_NAME, create_gain_measure
from ..maths.optimization import best_threshold
from ..maths.predictor import Predictor
from ..maths.sample.auc import Area, auc_interval, partial_auc
from ..maths.sample.empirical import Sample
from ..maths.table import Table
from ..maths.validation import Prevalence, create_generator
from .data import Scores, Study
from .options import Options
from .results import MarkerResult, OptimumResult, RuleResult, ZonesResult
from .rules import Rule, get_default_sign, parse_rule, parse_zone_rules, round_to_step
from .subgroups import analyze_groups
from .zones import analyze_fixed_zones, analyze_zones
lazy from ..maths.sample.binormal import BinormalFit, fit_binormal

MIN_SIDE_SHARE, MIN_SIDE_COUNT = 0.05, 20
MAX_INTERVAL_SHARE = 0.8  # of all possible thresholds: an interval that holds more does not identify the best
MIN_STEP = 1e-30
type MapFunction = Callable[..., Iterator]  # map, or that of a thread pool


def create_prevalence_error(case_count: int, subject_count: int) -> InputError:
    return InputError(
        "`prevalence` is needed. Predictive values and the best threshold depend on how common cases are where the "
        f"test will be used, and a study often holds more than its share. Here {case_count:,} of {subject_count:,} "
        f"subjects are cases ({case_count / subject_count:.3g}). Give `prevalence sample` if that is representative, "
        "or else the proportion."
    )


def _check_direction(sample: Sample, is_fixed: bool, has_stated_sign: bool) -> None:
    is_useless = sample.auc <= 0.5 and not sample.has_useful_threshold
    if not (sample.is_reversed or (is_useless and not is_fixed)):
        return
    if sample.step_count == 1:
        raise InputError("No threshold is better than chance, because every subject has the same score.")
    question = "Is higher the case? Then leave out" if sample.lower_is_case else "Is lower the case? Then add"
    hint = f"{question} `lower_is_case` for it"
    if has_stated_sign:
        hint = "Does the rule point the other way? Then reverse its sign"
    raise InputError(
        f"No threshold is {'' if is_useless else 'reliably '}better than chance in the stated direction "
        f"(AUC {sample.auc:.3f}). {hint}. If not, check which label is the case."
    )


def has_too_few(sample: Sample, criterion: Criterion, threshold: float) -> bool:
    """Whether an optimum's smaller predicted class is too small to recommend it.

    For a criterion that favours the tails, a small share is enough. The others rightly leave a small share on one
    side when cases are rare, so for them the number must be small too.
    """
    count, cluster_count = sample.count_smaller_side(threshold)
    is_small = count < MIN_SIDE_SHARE * sample.size and (criterion.favors_tails or count < MIN_SIDE_COUNT)
    return is_small or count < 2 or cluster_count == 1


class _RuleEstimator:
    """Estimates each split of a sample once, so that the same subjects never get two estimates."""

    def __init__(
        self, sample: Sample, prevalence: Prevalence, options: Options, criteria: dict[str, Criterion]
    ) -> None:
        self.sample, self.prevalence, self.options = sample, prevalence, options
        measures = (criterion.measure for criterion in criteria.values())
        self.extra: dict[str, Any] = {measure.name: measure for measure in measures if measure not in ALL_MEASURES}
        if options.threshold_probability:
            self.extra[GAIN_NAME] = create_gain_measure(options.threshold_probability, prevalence)
        self.estimates_by_index: dict[int, dict[str, Estimate]] = {}

    def estimate_rule(self, threshold: float, resampled: Bootstrap | None = None) -> RuleResult:
        """A threshold with no bootstrap was fixed beforehand, and has no optimism to correct."""
        sample, index = self.sample, self.sample.get_threshold_index(threshold)
        if index not in self.estimates_by_index:
            self.estimates_by_index[index] = (
                resampled.estimate_measures(*self.extra.values())
                if resampled
                else sample.estimates(threshold, self.prevalence, rng=self.options.seed, extra=self.extra)
            )
        counts, table = sample.counts(threshold), sample.table(threshold, self.prevalence)
        estimates, support, decision = self.estimates_by_index[index], sample.count_smaller_side(threshold), None
        if probability := self.options.threshold_probability:
            decision = Decision.from_gain(threshold, estimates[GAIN_NAME], probability, self.prevalence)
        # A published table gives no score between its thresholds.
        published_score = threshold if "=" in (self.options.rule or "") else np.nan
        next_score = published_score if self.options.is_published else sample.next_score(threshold)
        return RuleResult(counts, table, estimates, next_score, *support, decision)

    def estimate_optima(
        self, sample: Sample, criteria: dict[str, Criterion], map_function: MapFunction
    ) -> dict[str, OptimumResult]:
        """Choose among the thresholds of ``sample``. Where optima coincide, the first criterion gives the estimates."""
        options, optima = self.options, {}
        resample = partial(
            bootstrap, sample, prevalence=self.prevalence, n_resamples=options.resamples, rng=options.seed
        )
        for name, resampled in zip(criteria, map_function(resample, criteria.values()), strict=True):
            extremes, threshold = sample.score_range, resampled.best.threshold
            interval_open = [bool(end == extreme) for end, extreme in zip(resampled.interval, extremes, strict=True)]
            rule = self.estimate_rule(threshold, resampled)
            optima[name] = OptimumResult(
                rule, resampled, interval_open, has_too_few(sample, resampled.criterion, threshold)
            )
        return optima


def _select_verdict(auc: Area, optimum: OptimumResult) -> str:
    """With costs, a rule is recommended if and only if it is shown to be worth using."""
    sample, decision = optimum.bootstrap.sample, optimum.rule.decision
    if decision and decision.strategy == "test":
        return "recommended"
    beats_chance = optimum.rule.estimates["youden"].low > 0
    if auc.low <= 0.5 and not beats_chance:
        return "no_information"
    if decision and decision.incremental_net_benefit.value <= 0:
        return "no_saving"
    if optimum.too_few:
        return "too_few"
    if decision:
        return "inconclusive"
    threshold_count = sample.step_count - 1
    is_wide = (
        threshold_count > 1 and sample.count_steps(*optimum.bootstrap.interval) >= MAX_INTERVAL_SHARE * threshold_count
    )
    # On a short scale a few neighbouring thresholds are most of them, so the rule is judged by what it achieves.
    return "unsettled" if is_wide and not (beats_chance and optimum.is_short_scale) else "recommended"


def _find_secondary_peaks(resampled: Bootstrap) -> list[float]:
    """Return the best threshold of each other peak that is almost as high, beyond a valley."""
    sample, best, secondary_peaks = resampled.sample, resampled.best, []
    high_ranges, scores = np.array(best.near(SECONDARY_PEAK_SHARE)), sample.thresholds
    for low, high in best.near(VALLEY_SHARE):
        ends = high_ranges[(low <= high_ranges[:, 0]) & (high_ranges[:, 1] <= high)]
        if ends.size and not low <= best.threshold <= high:
            thresholds = scores[scores.searchsorted(ends.min()) : scores.searchsorted(ends.max(), "right")]
            peak = best_threshold(sample, resampled.criterion, prevalence=best.table.prevalence, thresholds=thresholds)
            secondary_peaks.append(peak.threshold)
    return secondary_peaks


def _try_binormal_fit(sample: Sample) -> BinormalFit | str:
    try:
        return fit_binormal(sample)
    except InputError as error:
        return str(error)


def _parse_stated_rules(name: str, scores: Scores, options: Options) -> tuple[Rule | None, list[Rule], bool]:
    """Return any fixed rule, any fixed pair of zone rules, and whether lower scores point to a case."""
    lower_is_case, fixed_rule, zone_rules = name in options.lower_is_case or "<" in scores.published_sign, None, []
    if name in options.threshold:
        fixed_rule = parse_rule(options.threshold[name], scores, lower_is_case)
        lower_is_case = fixed_rule.lower_is_case
    if name in options.zone_thresholds:
        zone_rules = parse_zone_rules(options.zone_thresholds[name], scores, name in options.lower_is_case)
        lower_is_case = zone_rules[0].lower_is_case
    if fixed_rule and fixed_rule.lower_is_case != lower_is_case:
        raise InputError("`threshold` and `zone_thresholds` point opposite ways. Give them the same direction of sign.")
    return fixed_rule, zone_rules, lower_is_case


def _create_sample(values: np.ndarray, study: Study, lower_is_case: bool) -> Sample:
    return Predictor.from_scores(
        values, study.is_case, weights=study.weights, clusters=study.clusters, lower_is_case=lower_is_case
    )


def _round_sample(sample: Sample, scores: Scores, study: Study, step: float) -> Sample:
    """Return the sample whose thresholds are the multiples of ``step``."""
    if not MIN_STEP <= step <= 1 / MIN_STEP:
        raise InputError(f"`threshold_step` must be positive, from {MIN_STEP:g} to {1 / MIN_STEP:g}, not {step:g}.")
    rounded = _create_sample(round_to_step(scores.values, step, sample.lower_is_case), study, sample.lower_is_case)
    if not rounded.has_useful_threshold:
        low, high = sample.score_range
        raise InputError(
            f"No multiple of `threshold_step {step:g}` is better than chance. The scores run from {low:g} to {high:g}: "
            "give a smaller step."
        )
    return rounded


def analyze_marker(
    name: str,
    study: Study,
    options: Options,
    criteria: dict[str, Criterion],
    optimized: list[str],
    map_function: MapFunction,
) -> MarkerResult:
    """Analyse one marker. ``optimized`` names the criteria to find optima for, with the headline's first."""
    scores = study.markers[name]
    fixed_rule, zone_rules, lower_is_case = _parse_stated_rules(name, scores, options)
    sample = search_sample = _create_sample(scores.values, study, lower_is_case)
    if options.prevalence is None:
        raise create_prevalence_error(sample.n_cases, sample.size)
    stated_rule = options.rule or options.threshold.get(name) or options.zone_thresholds.get(name, "")
    _check_direction(sample, fixed_rule is not None, stated_rule.strip().startswith(tuple("<>≤≥")))
    step = None
    if name in options.threshold_step:
        step = scores.parse_level(str(options.threshold_step[name]).strip(), "`threshold_step`")
        search_sample = _round_sample(sample, scores, study, step)
    prevalence, auc = sample.resolve_prevalence(options.prevalence), auc_interval(sample)
    default_costs = {}
    if loss := next((criterion.measure for criterion in criteria.values() if criterion.is_loss), None):
        untested = Table.from_no_test(prevalence.value)
        default_costs = dict(zip(["treating all", "treating none"], loss(untested), strict=True))

    estimator, optima = _RuleEstimator(sample, prevalence, options, criteria), {}
    optimized_criteria, sign = {key: criteria[key] for key in optimized}, get_default_sign(scores, lower_is_case)
    if fixed_rule:
        rule, headline, verdict, secondary_peaks = (
            fixed_rule,
            estimator.estimate_rule(fixed_rule.threshold),
            "fixed",
            [],
        )
        with suppress(InputError):  # no threshold qualifies, and a validation must be able to report that failure
            optima = estimator.estimate_optima(search_sample, optimized_criteria, map_function)
    else:
        optima = estimator.estimate_optima(search_sample, optimized_criteria, map_function)
        chosen = optima[options.criterion]
        rule, headline = Rule(sign, chosen.rule.threshold, chosen.rule.threshold), chosen.rule
        verdict, secondary_peaks = (
            _select_verdict(auc, chosen),
            _find_secondary_peaks(chosen.bootstrap),
        )
    zones: ZonesResult | None
    if zone_rules:
        fixed_estimates = {headline.threshold: headline.estimates} if fixed_rule else {}
        zones = analyze_fixed_zones(sample, zone_rules, prevalence, options.seed, fixed_estimates)
    else:  # an optimum that rests on too few subjects is not shown as a rule, so a zone does not take its estimates
        rules = [headline, *(optimum.rule for optimum in optima.values() if not optimum.too_few)]
        zones = analyze_zones(
            search_sample, sign, options, prevalence, {rule.threshold: rule.estimates for rule in rules}
        )
    groups = analyze_groups(study, scores.values, sample, headline, prevalence, options.seed)
    dropped = np.ones(sample.n_dropped) if study.weights is None else study.weights[np.isnan(scores.values)]
    return MarkerResult(
        name=name,
        options=options,
        scores=scores,
        sample=sample,
        search_sample=search_sample,
        step=step,
        prevalence=prevalence.value,
        rule=rule,
        headline=headline,
        verdict=verdict,
        criteria=criteria,
        optima={key: optima[key] for key in criteria if key in optima},
        secondary_peaks=secondary_peaks,
        default_costs=default_costs,
        auc=auc,
        partial_auc=partial_auc(sample, specificity=(options.partial_auc, 1)),
        zones=zones,
        groups=groups,
        heterogeneity=compute_heterogeneity(groups.values(), sample, create_generator(options.seed)) if groups else {},
        binormal=_try_binormal_fit(sample) if options.binormal else None,
        dropped_subjects=(int(np.nansum(dropped)), not np.isnan(dropped).any()),
    )
