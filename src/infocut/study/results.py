"""The result of an analysis. The text, the JSON, the report and the notebook only format it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..maths.criteria import Criterion
from ..maths.decision import Decision
from ..maths.inference.bootstrap import Bootstrap
from ..maths.inference.decision_curve import DecisionCurve, estimate_decision_curve, list_threshold_probabilities
from ..maths.inference.subgroups import Subgroup
from ..maths.inference.zones import Level
from ..maths.intervals import Estimate
from ..maths.optimization import best_threshold
from ..maths.sample.auc import Area
from ..maths.sample.comparison import Comparison
from ..maths.sample.empirical import Counts, Sample
from ..maths.table import Table
from ..maths.validation import Prevalence
from .data import Scores, Study
from .options import Options
from .rules import Rule

if TYPE_CHECKING:  # a field's annotation would trigger a lazy import, and so load SciPy
    from ..maths.sample.binormal import BinormalFit

NEAR_SHARE = 0.95  # of the optimum, which a near-optimal threshold keeps
MAX_SHORT_SCALE = 12  # distinct scores
OTHER_PREVALENCES = (0.01, 0.05, 0.1, 0.25, 0.5, 0.75)


@dataclass(frozen=True)
class RuleResult:
    """What one threshold does in the sample (``counts``, ``table``), and what to expect of it (``estimates``)."""

    counts: Counts
    table: Table
    estimates: dict[str, Estimate]
    next_score: float  # the nearest observed score that is positive
    rests_on: int  # the subjects in the smaller predicted class
    rests_on_clusters: int | None  # and the clusters that hold them
    decision: Decision | None  # if costs were given

    @property
    def threshold(self) -> float:
        return self.counts.threshold

    @property
    def expected_table(self) -> Table:
        """The table to expect on new subjects."""
        tpp, tnp = self.estimates["tpp"].value, self.estimates["tnp"].value
        return Table.from_rates(sensitivity=tpp, specificity=tnp, prevalence=self.table.prevalence)


@dataclass(frozen=True)
class OptimumResult:
    """The best threshold by one criterion."""

    rule: RuleResult
    bootstrap: Bootstrap
    interval_open: list[bool]  # whether the threshold's interval reaches the lowest, and the highest, score
    too_few: bool

    @property
    def corrected(self) -> float:
        return self.rule.estimates[self.bootstrap.criterion.measure.name].value

    @property
    def is_short_scale(self) -> bool:
        return self.bootstrap.sample.step_count <= MAX_SHORT_SCALE

    @property
    def shown_interval(self) -> tuple[float, float]:
        """The threshold's interval. A short scale has ends, so there it runs between the thresholds that it holds."""
        return self.bootstrap.interval_thresholds if self.is_short_scale else self.bootstrap.interval

    @cached_property
    def near_ranges(self) -> list[tuple[float, float]]:
        return self.bootstrap.best.near(NEAR_SHARE)


@dataclass(frozen=True)
class ZonesResult:
    """Levels from the least risk to the greatest, and the rules between them in the same order."""

    rules: list[Rule]
    levels: list[Level]
    basis: str
    is_fixed: bool

    @property
    def thresholds(self) -> list[float]:
        return [rule.level for rule in self.rules]


@dataclass(frozen=True)
class MarkerResult:
    """One score column, analysed. ``headline`` is the fixed rule, or else the chosen criterion's optimum."""

    name: str
    options: Options
    scores: Scores
    sample: Sample
    search_sample: Sample  # in which thresholds are chosen: the same, or with its scores rounded to a step
    step: float | None
    prevalence: float
    rule: Rule
    headline: RuleResult
    verdict: str  # "fixed", "no_information", "no_saving", "too_few", "inconclusive", "unsettled" or "recommended"
    criteria: dict[str, Criterion]
    optima: dict[str, OptimumResult]
    secondary_peaks: list[float]  # the best thresholds of other peaks that are almost as high
    default_costs: dict[str, float]  # of treating all and of treating none, if a cost ratio was given
    auc: Area
    partial_auc: float
    zones: ZonesResult | None
    groups: dict[str, Subgroup]
    heterogeneity: dict[str, float]  # the p-value of no difference between the groups, by measure
    binormal: BinormalFit | str | None  # the fit, or the reason that there is none, if one was requested
    dropped_subjects: tuple[int, bool]  # their number, and whether it is known in full

    @property
    def label(self) -> str:
        """The marker's name for readers."""
        return " ".join(str(self.options.label[self.name]).split()) if self.name in self.options.label else self.name

    @property
    def decision(self) -> Decision | None:
        return self.headline.decision

    @property
    def is_fixed(self) -> bool:
        return self.verdict == "fixed"

    @property
    def has_rule(self) -> bool:
        """Whether the headline is a rule to use, and not only the sample's optimum."""
        return self.verdict in ("fixed", "recommended")

    @property
    def criterion(self) -> Criterion:
        return self.criteria[self.options.criterion]

    @property
    def chosen(self) -> OptimumResult:
        return self.optima[self.options.criterion]

    @cached_property
    def thresholds_by_prevalence(self) -> dict[float, float]:
        """The chosen criterion's optimum at other prevalences."""
        return {
            p: best_threshold(self.search_sample, self.criterion, prevalence=p).threshold for p in OTHER_PREVALENCES
        }

    @cached_property
    def decision_curve(self) -> DecisionCurve:
        options, sample = self.options, self.search_sample
        return estimate_decision_curve(
            sample,
            list_threshold_probabilities(sample, self.prevalence, options.threshold_probability),
            Prevalence(self.prevalence, is_estimated=options.prevalence == "sample"),
            rng=np.random.default_rng(options.seed),
            minimum_rates=(options.min_sensitivity, options.min_specificity),
        )


@dataclass(frozen=True)
class StudyResult:
    path: Path
    options: Options
    study: Study
    markers: list[MarkerResult]
    comparisons: dict[tuple[str, str], Comparison]

    @property
    def ranked_markers(self) -> list[MarkerResult]:
        """The markers from best to worst: by their net gain if costs were given, and otherwise by their AUC."""

        def get_merit(marker: MarkerResult) -> float:
            return marker.decision.incremental_net_benefit.value if marker.decision else marker.auc.value

        return sorted(self.markers, key=get_merit, reverse=True)
