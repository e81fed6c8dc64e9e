"""Correct a chosen rule's measures for optimism: the amount by which they look better in the data that chose it."""

from collections.abc import Collection
from dataclasses import astuple, dataclass, replace
from functools import cached_property

import numpy as np

from ..intervals import Estimate, compute_melded_interval, compute_quantiles
from ..measures import NPV, PPV, TNP, TPP, YOUDEN, Measure
from ..table import Table, Values
from ..validation import Prevalence

ROUNDING_ERROR = 1e-12


def create_corrected_table(tpp: Values, tnp: Values, prevalence: Values) -> Table:
    """Return the table of corrected rates. A result that they give to nobody has a likelihood ratio of 1, not NaN."""
    tpp, tnp = np.clip(tpp, 0, 1), np.clip(tnp, 0, 1)
    table = Table(tpp, 1 - tnp, 1 - tpp, tnp, prevalence)
    lr_positive = np.where((tpp == 0) & (tnp == 1), 1, table.lr_positive)[()]
    lr_negative = np.where((tpp == 1) & (tnp == 0), 1, table.lr_negative)[()]
    return replace(table, ratios=(lr_positive, lr_negative))


@dataclass(frozen=True)
class Optimism:
    """A chosen rule's ``apparent`` table, and two tables for the rule that each resample chose in the same way."""

    apparent: Table
    in_resample: Table
    in_sample: Table
    has_rule: np.ndarray  # whether each resample chose a rule at all
    prevalence: Prevalence

    def compute_optimism(self, measure: Measure) -> np.ndarray:
        """Return how much higher each resample's rule measures in that resample than in the sample."""
        with np.errstate(invalid="ignore"):
            return (measure(self.in_resample) - measure.evaluate_directed(self.in_sample))[self.has_rule]

    def _compute_mean_optimism(self, measure: Measure) -> float:
        optimism = self.compute_optimism(measure)
        optimism = optimism[np.isfinite(optimism)]
        return float(optimism.mean()) if optimism.size else 0.0

    @cached_property
    def _applied_share(self) -> float:
        """The share of their mean optimism that is subtracted from the rates.

        Choosing a threshold can explain all of a rule's advantage over chance, but cannot reverse it. So the
        correction stops at the diagonal, where both results leave the risk at the prevalence.
        """
        youden, optimism = float(self.apparent.youden), self._compute_mean_optimism(YOUDEN)
        return youden / optimism if abs(optimism) > abs(youden) and optimism * youden >= 0 else 1.0

    def correct_measure(self, measure: Measure) -> float:
        """Return the apparent value less the mean optimism, within the measure's bounds.

        A measure that is derived from the rates is evaluated at the corrected rates instead. Where the correction
        stops at the diagonal, a rate loses `_applied_share` of its optimism, and information and capacity are 0.
        """
        if measure.is_derived_from_rates:
            tpp, tnp = self.correct_measure(TPP), self.correct_measure(TNP)
            return float(measure(create_corrected_table(tpp, tnp, self.apparent.prevalence)))
        if measure.is_unsigned and self._applied_share < 1:
            return 0.0
        correction = self._compute_mean_optimism(measure) * (self._applied_share if measure.is_rate else 1)
        return float(np.clip(measure(self.apparent) - correction, *measure.get_bounds(self.prevalence)))

    def estimate_measure(self, measure: Measure, draws: Table, probabilities: np.ndarray) -> Estimate:
        """Estimate one measure. Its interval holds three, as the basic one is short where a cell is nearly empty."""
        apparent, corrected = float(measure(self.apparent)), self.correct_measure(measure)
        with np.errstate(invalid="ignore"):
            basic_interval = apparent - compute_quantiles(self.compute_optimism(measure), probabilities)
        melded_interval = compute_melded_interval(measure, draws, probabilities)
        ends = np.r_[basic_interval, melded_interval, melded_interval + (corrected - apparent), corrected]
        low, high = np.clip([np.fmin.reduce(ends), np.fmax.reduce(ends)], *measure.get_bounds(self.prevalence)).tolist()
        if measure.bounds == (0, 1):  # one observed error rules out a value of 1, and one correct result a value of 0
            if high >= 1 - ROUNDING_ERROR > apparent:
                high = max(melded_interval[1], corrected)
            if low <= ROUNDING_ERROR < apparent:
                low = melded_interval[0] * min(corrected / apparent, 1)
        return Estimate(corrected, apparent, float(min(low, corrected)), float(high))

    def _estimate_within_rates(
        self, measures: Collection[Measure], draws: Table, probabilities: np.ndarray
    ) -> dict[str, Estimate]:
        """Return estimates in which no predictive value lies beyond what the ends of the rates' intervals allow."""
        estimates = {measure.name: self.estimate_measure(measure, draws, probabilities) for measure in measures}
        tpp, tnp = estimates[TPP.name], estimates[TNP.name]
        prevalences = compute_quantiles(np.atleast_1d(draws.prevalence), probabilities)[:, None]
        corners = Table.from_rates(
            sensitivity=[tpp.low, tpp.high], specificity=[tnp.low, tnp.high], prevalence=prevalences
        )
        for measure in (measure for measure in measures if measure.is_predictive):
            estimate, (worst, best) = estimates[measure.name], measure(corners).T
            low = np.fmin(np.fmax(estimate.low, worst.min()), estimate.value)
            high = np.fmax(np.fmin(estimate.high, best.max()), estimate.value)
            estimates[measure.name] = replace(estimate, low=float(low), high=float(high))
        return estimates

    def estimate_measures(
        self, measures: Collection[Measure], draws: Table, probabilities: np.ndarray
    ) -> dict[str, Estimate]:
        """Estimate ``measures``, which include the two rates and predictive values, and then the likelihood ratios.

        ``draws`` are the confidence tables of the same rule, had it been fixed beforehand. A likelihood ratio may be
        infinite, so it is estimated as a predictive value at a fixed prevalence, and converted by Bayes' rule.
        """
        estimates = at_fixed_prevalence = self._estimate_within_rates(measures, draws, probabilities)
        p = self.prevalence.value
        if self.prevalence.is_estimated:
            fixed = replace(self, in_resample=self.in_resample.at(p), prevalence=Prevalence(p))
            at_fixed_prevalence = fixed._estimate_within_rates([TPP, TNP, PPV, NPV], draws.at(p), probabilities)
        risks = {"lr_positive": at_fixed_prevalence[PPV.name], "lr_negative": at_fixed_prevalence[NPV.name].complement}
        with np.errstate(divide="ignore"):
            for name, estimate in risks.items():
                risk = np.array(astuple(estimate))
                estimates[name] = Estimate(*(risk / (1 - risk) * (1 - p) / p).tolist())
        return estimates
