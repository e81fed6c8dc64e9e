"""A pair of continuous distributions as a predictor."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..criteria import Criterion, find_true_runs
from ..predictor import MAX_DIGITS, Predictor
from ..table import Table
from ..validation import PrevalenceArgument
from .mesh import Mesh, build_mesh, compute_limiting_tables, compute_tails, create_tail_table
from .peaks import find_peaks, refine_maximum
from .tail_probabilities import Distribution, suppress_float_warnings

CURVE_POINTS = 400
MIN_END_DISTANCE = 1e-9  # of the spread of the scores
BISECTION_COUNT = 40  # of the step in which a range of thresholds ends
NODES, NODE_WEIGHTS = np.polynomial.legendre.leggauss(8)
UNDERFLOW_SHARE = 1e-100  # a tail share at which an infinite term is underflow, not divergence
DIVERGENCE_SHARE = 1e-60  # tails beyond this share add nothing to a mean that exists
MIN_DIGITS, MAX_RATE_CHANGE = 4, 1e-3  # a rounded threshold keeps so many digits, and moves no rate by more


class Model(Predictor):
    """A predictor known from its two score distributions. Build one with `Predictor.from_distributions`."""

    refinement_count = 8

    def __init__(self, cases: Distribution, noncases: Distribution, lower_is_case: bool | None) -> None:
        super().__init__(lower_is_case)
        self.cases, self.noncases = (cases.mirrored, noncases.mirrored) if lower_is_case else (cases, noncases)

    @classmethod
    def from_scipy(cls, cases: Any, noncases: Any, lower_is_case: bool | None) -> Self:
        return cls(
            Distribution.from_scipy(cases, "cases"), Distribution.from_scipy(noncases, "noncases"), lower_is_case
        )

    def __repr__(self) -> str:
        return f"Model(auc={self.auc:.4f})"

    def get_oriented_table(self, oriented: np.ndarray) -> Table:
        return create_tail_table(*compute_tails(self.cases, self.noncases, np.asarray(oriented)))

    @suppress_float_warnings()
    def log_ratio(self, oriented: np.ndarray) -> np.ndarray:
        """Return the log likelihood ratio of a subject who has exactly this oriented score."""
        return self.cases.logpdf(oriented) - self.noncases.logpdf(oriented)

    @suppress_float_warnings()
    def get_likelihood_ratio(self, oriented: np.ndarray) -> np.ndarray:
        return np.exp(self.log_ratio(oriented))

    @cached_property
    def mesh(self) -> Mesh:
        return build_mesh(self.cases, self.noncases)

    @cached_property
    def limits(self) -> Table:
        """The limiting tables as everyone, and then nobody, tests positive."""
        return compute_limiting_tables(self.mesh)

    def get_negative_rates(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        x, ends = (
            self.mesh.x,
            np.array(
                [end for distribution in (self.cases, self.noncases) for end in (distribution.low, distribution.high)]
            ),
        )
        ends = ends[(x[0] < ends) & (ends < x[-1])]  # these replace any knots very near them
        x = np.union1d(x[(abs(x[:, None] - ends) > MIN_END_DISTANCE * np.ptp(self.span(0.25))).all(1)], ends)
        table = self.get_oriented_table(x) if ends.size else self.mesh.table
        return np.r_[-np.inf, x, np.inf], np.r_[0, table.fnp, 1], np.r_[0, table.tnp, 1]

    def table_or_limit(self, threshold: float, prevalence: float) -> Table:
        if np.isfinite(threshold):
            return self.table(threshold, prevalence)
        limits, index = self.limits, int(self.orient(threshold) > 0)
        ratios = limits.lr_positive[index], limits.lr_negative[index]
        return Table(limits.tpp[index], limits.fpp[index], limits.fnp[index], limits.tnp[index], prevalence, ratios)

    def find_candidates(self, criterion: Criterion, prevalence: float) -> tuple[np.ndarray, np.ndarray]:
        def compute_objective(oriented: np.ndarray) -> np.ndarray:
            return criterion.compute_objective(self.get_oriented_table(oriented).at(prevalence))

        is_tpp_unreachable = criterion.min_sensitivity == 1 and self.cases.low <= self.noncases.low
        is_tnp_unreachable = criterion.min_specificity == 1 and self.cases.high <= self.noncases.high
        if is_tpp_unreachable or is_tnp_unreachable:  # a rate that only rounds to 1 does not reach it
            raise criterion.create_ineligible_error()
        peaks = find_peaks(self.mesh, self.limits.at(prevalence), criterion, compute_objective)
        has_only_limits = len(peaks) == 2
        if (
            has_only_limits and criterion.min_sensitivity and criterion.min_specificity
        ):  # the eligible range may lie between knots
            low = float(self.noncases.ppf(np.array(criterion.min_specificity)))
            peaks.append(
                refine_maximum(compute_objective, low, low, float(self.cases.isf(np.array(criterion.min_sensitivity))))
            )
        oriented, values = np.array(peaks).T
        return self.orient(oriented), values

    def find_ranges_above(self, floor: float, criterion: Criterion, prevalence: float) -> np.ndarray:
        def is_above_floor(oriented: np.ndarray) -> np.ndarray:
            return criterion.compute_objective(self.get_oriented_table(oriented).at(prevalence)) >= floor

        peaks = self.orient(self.find_candidates(criterion, prevalence)[0])  # a narrow range may hold no knot
        x = np.union1d(self.mesh.x, peaks[np.isfinite(peaks)])
        ends = find_true_runs(is_above_floor(x))
        next_knots = np.r_[-np.inf, x, np.inf][ends + np.array([0, 2])]
        inside, outside = x[ends], np.where(np.isinf(next_knots), x[ends], next_knots)
        for _ in range(BISECTION_COUNT):
            middle = (inside + outside) / 2
            inside, outside = np.where(is_above_floor(middle), [middle, outside], [inside, middle])
        return self.orient(np.where(np.isinf(next_knots), next_knots, inside))

    @suppress_float_warnings()
    def compute_mean(self, distribution: Distribution, function: Callable[[np.ndarray], np.ndarray]) -> float:
        """Return the mean of a function of the oriented score in one class: infinite if the far tails add to it.

        Each gap in the mesh is averaged by Gauss-Legendre quadrature and weighted by its exact probability.
        """
        x, table = self.mesh.x, self.mesh.table
        upper, lower = (table.tpp, table.fnp) if distribution is self.cases else (table.fpp, table.tnp)
        mass = np.where(upper[:-1] < 0.5, -np.diff(upper), np.diff(lower))
        mass[0], mass[-1] = lower[1], upper[-2]
        points = x[:-1, None] + np.diff(x)[:, None] * (NODES + 1) / 2
        density = distribution.logpdf(points)
        weights = NODE_WEIGHTS * np.exp(density - density.max(1, keepdims=True))
        parts = mass * np.where(weights > 0, weights * function(points), 0).sum(1) / weights.sum(1)
        # Where every node falls in a hole of the support, the gap's probability lies at its two edges.
        edges = np.ma.masked_invalid(function(np.array([x[:-1], x[1:]]))).mean(0).filled(0)
        parts = np.where(np.isnan(parts), mass * edges, parts)
        tail_share = np.minimum(upper[:-1], lower[1:])
        parts[~(mass > 0) | np.isnan(parts) | (np.isinf(parts) & (tail_share < UNDERFLOW_SHARE))] = 0
        diverges = abs(parts[tail_share < DIVERGENCE_SHARE].sum()) > 1e-3 * abs(parts).sum()
        return float(parts.sum() * (np.inf if diverges else 1))

    @cached_property
    def auc(self) -> float:
        return min(self.compute_mean(self.noncases, self.cases.sf), 1.0)

    @property
    def is_reversed(self) -> bool:
        table = self.mesh.table
        if -np.diff(table.fpp) @ table.tpp[1:] > 0.5:  # a lower bound on the AUC, which avoids its quadrature
            return False
        return self.auc < 0.5 - 1e-6  # equal medians with unequal spreads give one half, give or take quadrature

    def uncut_information(self, prevalence: float) -> float:
        """Return the mutual information of the state and the continuous score, in nats, at a ``prevalence``.

        No set of thresholds keeps more.
        """
        p = self.resolve_prevalence(prevalence).value
        log_p, log_q = np.log(p), np.log1p(-p)
        in_cases = self.compute_mean(self.cases, lambda x: np.logaddexp(log_p, log_q - self.log_ratio(x)))
        in_noncases = self.compute_mean(self.noncases, lambda x: np.logaddexp(log_q, log_p + self.log_ratio(x)))
        return max(-p * in_cases - (1 - p) * in_noncases, 0.0)

    def curve(self, prevalence: PrevalenceArgument) -> tuple[np.ndarray, Table]:
        """Return thresholds at even steps along the ROC and PROC curves together, with the limits at both ends."""
        p = self.resolve_prevalence(prevalence).value
        x, table = self.mesh.x, self.mesh.table.at(p)
        path = np.nan_to_num([table.tpp, table.fpp, table.ppv, table.one_minus_npv])
        length = np.append(0, np.linalg.norm(np.diff(path), axis=0).cumsum())
        # Steps shrink towards the ends, and stop just short of them, where the path has all but stopped moving.
        fractions = (1 - np.cos(np.linspace(0, np.pi, CURVE_POINTS)[1:-1])) / 2
        x = np.interp(fractions * length[-1], length, x)
        inner = self.get_oriented_table(x)
        tpp, fpp, fnp, tnp, positive, negative = (
            np.insert(getattr(self.limits, name), 1, getattr(inner, name))
            for name in ("tpp", "fpp", "fnp", "tnp", "lr_positive", "lr_negative")
        )
        return self.orient(np.r_[-np.inf, x, np.inf]), Table(tpp, fpp, fnp, tnp, p, (positive, negative))

    def span(self, tail: float) -> tuple[float, float]:
        quantiles = [
            quantile
            for distribution in (self.cases, self.noncases)
            for quantile in (distribution.ppf, distribution.isf)
        ]
        ends = [float(self.orient(quantile(np.array(tail)))) for quantile in quantiles]
        return min(ends), max(ends)

    def rounded(self, threshold: float) -> float:
        candidates = np.array([float(f"{threshold:.{digits}g}") for digits in range(MIN_DIGITS, MAX_DIGITS + 1)])
        if candidates[0] == threshold:
            return float(threshold)
        table = self.table(candidates, 0.5)
        rate_changes = np.maximum(abs(table.tpp - table.tpp[-1]), abs(table.fpp - table.fpp[-1]))
        return float(candidates[np.argmax(rate_changes <= MAX_RATE_CHANGE)])
