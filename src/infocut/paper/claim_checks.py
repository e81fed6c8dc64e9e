"""The computed side of each claim in params/claims.yaml. Nothing here knows what the papers printed."""

from collections.abc import Callable
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np
from scipy import stats

from ..maths.measures import TableFunction
from ..maths.model.curve_shape import Shape, curve_shape
from ..maths.optimization import Optimum, best_threshold
from ..maths.table import Table, Values
from .scenarios import PREVALENCES, Scenario, load_scenario

# The measures that are read from the table at a claim's threshold.
TABLE_MEASURES: dict[str, TableFunction] = {
    **{name: attrgetter(name) for name in ("tpp", "fpp", "tnp", "information")},
    "true_positives": lambda table: table.joint[0, 0],
    "false_positives": lambda table: table.joint[0, 1],
    "false_negatives": lambda table: table.joint[1, 0],
    "true_negatives": lambda table: table.joint[1, 1],
    "positives": lambda table: table.joint[0].sum(),
    "negatives": lambda table: table.joint[1].sum(),
}


def _are_close(a: Values, b: Values) -> bool:
    return bool(np.allclose(a, b, rtol=1e-9, atol=1e-12))


def _is_nondecreasing(values: np.ndarray) -> bool:
    return bool((np.diff(values) > -1e-12).all())


class ClaimChecks:
    """The measures of one scenario. ``peers`` are the scenarios named in the same claim, for rankings.

    Each public method is a measure that params files may name. Its docstring is shown to the reader after the
    words "We check".
    """

    def __init__(self, scenario: Scenario, at: float | None, peers: list[str]) -> None:
        self._scenario, self._model, self._p = scenario, scenario.model, scenario.prevalence
        self._threshold, self._peers = at, peers

    def get_check(self, name: str) -> Callable[[], Any]:
        """Return the function that computes a measure in `MEASURE_NAMES`."""
        return (lambda: TABLE_MEASURES[name](self._claim_table)) if name in TABLE_MEASURES else getattr(self, name)

    @cached_property
    def _shape(self) -> Shape:
        return curve_shape(self._model)

    @property
    def _claim_table(self) -> Table:
        return self._model.table(self._threshold, self._p)

    @property
    def _curve(self) -> Table:
        return self._model.curve(self._p)[1]

    @property
    def _grid_table(self) -> Table:
        return self._model.table(self._scenario.grid, PREVALENCES[:, None])

    @property
    def _crossing(self) -> Table:
        """The table where the curves first cross the diagonal, at nine prevalences; all NaN if they never do."""
        crossings = self._shape.crossings
        if not crossings:
            return Table(np.nan, np.nan, np.nan, np.nan, PREVALENCES)
        return self._model.table(crossings[0].threshold, PREVALENCES)

    def _find_optimum(self, criterion: str) -> Optimum:
        return best_threshold(self._model, criterion, prevalence=self._p)

    @cached_property
    def _grid_optima(self) -> list[Optimum]:
        return [best_threshold(self._model, prevalence=p, thresholds=self._scenario.grid) for p in PREVALENCES]

    @property
    def _best_grid_optimum(self) -> Optimum:
        return max(self._grid_optima, key=lambda best: best.value)

    @property
    def _normals(self) -> tuple[float, float, float]:
        cases, noncases = self._scenario.cases.frozen, self._scenario.noncases.frozen
        return cases.mean() - noncases.mean(), cases.std(), noncases.std()

    def bayes_rule_holds(self) -> bool:
        """Whether each row's total times its risk gives its cell of cases, along the grid and at nine prevalences."""
        table = self._grid_table
        return _are_close(table.joint.sum(1) * [table.ppv, table.one_minus_npv], table.joint[:, 0])

    def roc_runs_down(self) -> bool:
        """Whether TPP and FPP both fall or stay level, along the grid of thresholds."""
        table = self._model.table(self._scenario.grid, self._p)
        return _is_nondecreasing(-table.tpp) and _is_nondecreasing(-table.fpp)

    def only_predictive_values_vary(self) -> bool:
        """Whether TPP and TNP stay the same and PPV rises, from prevalence 0.1 to 0.9, at every threshold."""
        low, high = (self._model.table(self._scenario.grid, p) for p in (0.1, 0.9))
        return _are_close([low.tpp, low.tnp], [high.tpp, high.tnp]) and bool((low.ppv < high.ppv).all())

    def follows_binormal_formula(self) -> bool:
        """Whether the formula and the tail areas agree to nine digits along the grid."""
        (mean_difference, sd_cases, sd_noncases), table = self._normals, self._grid_table
        return _are_close(
            table.tpp, stats.norm.cdf((mean_difference + sd_noncases * stats.norm.ppf(table.fpp)) / sd_cases)
        )

    def symmetry(self) -> str:
        """Which of the two divergences is greater, by integrating them."""
        return self._shape.symmetry

    def properness(self) -> str:
        """Whether the likelihood ratio of a score ever falls, however far out. If it does, the curve is improper."""
        return "proper" if self._shape.proper else "improper"

    def crossing_direction(self) -> str:
        """Whether a root finder meets TPP = FPP anywhere on the scale."""
        return ", ".join(crossing.direction for crossing in self._shape.crossings) or "never"

    def crossing_threshold(self) -> float:
        return self._shape.crossings[0].threshold if self._shape.crossings else np.nan

    def crossing_follows_rho(self) -> bool:
        """Whether the formulas match the root finder to nine digits."""
        mean_difference, sd_cases, sd_noncases = self._normals
        rho = mean_difference / (sd_cases - sd_noncases)
        return _are_close([self.crossing_threshold(), self._crossing.fpp], [-rho, stats.norm.cdf(rho)])

    def crossing_corner(self) -> str:
        """Whether FPP there is under 0.1 (bottom left) or over 0.9 (top right)."""
        corners = (
            "bottom left" if c.fpp < 0.1 else "top right" if c.fpp > 0.9 else "middle" for c in self._shape.crossings
        )
        return ", ".join(corners) or "none"

    def useful_side(self) -> str:
        """On which side of the crossing the thresholds with TPP > FPP lie."""
        thresholds, table = self._model.mesh.x, self._model.mesh.table
        useful, crossing = thresholds[table.above_diagonal], self.crossing_threshold()
        return (
            "below s*" if useful.max() < crossing + 1e-9 else "above s*" if useful.min() > crossing - 1e-9 else "both"
        )

    def proc_is_monotone(self) -> bool:
        """Whether either coordinate ever falls along the curve. If one does, the answer is no."""
        return _is_nondecreasing(self._curve.ppv) and _is_nondecreasing(self._curve.one_minus_npv)

    def proc_crosses_at_prevalence(self) -> bool:
        """Whether there is a crossing at which both risks equal the prevalence, for nine prevalences."""
        return _are_close([self._crossing.ppv], PREVALENCES) and _are_close([self._crossing.one_minus_npv], PREVALENCES)

    def proc_runs_axis_to_axis(self) -> bool:
        """Whether the curve's two limits lie on those axes, and the useful thresholds come first."""
        ends = self._model.limits.at(PREVALENCES[:, None])
        return _are_close([ends.one_minus_npv[:, 0], ends.ppv[:, 1]], 0) and self.useful_side() == "below s*"

    def results_beat_the_prior(self) -> bool:
        """Whether it holds at every such threshold of the grid, at nine prevalences."""
        table = self._grid_table
        return bool(((table.ppv > table.prevalence) & (table.npv > 1 - table.prevalence))[:, table.youden > 1e-9].all())

    def psep_threshold(self) -> float:
        return self._find_optimum("psep").threshold

    def r_complements_psep(self) -> bool:
        """Whether the two agree to nine digits along the curve."""
        return _are_close((1 - self._curve.ppv) + (1 - self._curve.npv), 1 - self._curve.psep)

    def leaf_rises(self) -> bool:
        """Whether both margins rise or stay level, over 101 prevalences from 0 to 1."""
        leaf = self._claim_table.at(np.linspace(0, 1, 101))
        return _is_nondecreasing(leaf.ppv) and _is_nondecreasing(leaf.one_minus_npv)

    def leaf_meets_table(self) -> bool:
        """Whether the leaf's margins at this prevalence equal the table's two risks."""
        leaf = Table.from_rates(
            sensitivity=self._claim_table.tpp, specificity=self._claim_table.tnp, prevalence=self._p
        )
        return _are_close(
            [leaf.ppv, leaf.one_minus_npv], self._claim_table.joint[:, 0] / self._claim_table.joint.sum(1)
        )

    def greatest_information(self) -> float:
        return self._find_optimum("information").value

    def information_threshold(self) -> float:
        return self._find_optimum("information").threshold

    def auc_rank(self) -> int:
        return 1 + sum(load_scenario(peer).model.auc > self._model.auc for peer in self._peers)

    def looks_symmetrical(self) -> bool:
        """By a loose rule of our own, since the paper judges by eye. By their divergences, all four are asymmetric."""
        table = self._find_optimum("youden").table
        return bool(abs(table.tpp - table.tnp) < 0.2)

    def tpp_complements_fpp_at_crossing(self) -> bool:
        """Whether the two sides are equal where the curve crosses."""
        return _are_close(self._crossing.tpp, 1 - self._crossing.fpp)

    def ratios_are_one_at_crossing(self) -> bool:
        """Whether they are 1 to nine digits where the curve crosses."""
        return _are_close([self._crossing.lr_positive, self._crossing.lr_negative], 1)

    def youden_and_psep_disagree(self) -> bool:
        """Whether the two optima differ in sensitivity by more than 0.01."""
        return bool(abs(self._find_optimum("youden").table.tpp - self._find_optimum("psep").table.tpp) > 0.01)

    def equations_agree(self) -> bool:
        """Whether the mean relative entropy, by the table's columns and by its rows, agrees to twelve decimals."""
        table = self._grid_table
        routes = [table.joint, table.joint.swapaxes(0, 1)]
        entropies = [np.nan_to_num(stats.entropy(cells, cells.sum(1, keepdims=True))) for cells in routes]
        means = [(cells.sum(0) * entropy).sum(0) for cells, entropy in zip(routes, entropies, strict=True)]
        return bool(np.allclose(means, table.information, rtol=0, atol=1e-12))

    def one_bit(self) -> float:
        return Table.from_rates(sensitivity=1, specificity=1, prevalence=0.5).information

    def no_information_at_crossing(self) -> bool:
        """Whether it is 0 to twenty decimals, at nine prevalences."""
        return bool(np.max(self._crossing.information) < 1e-20)

    def _find_local_maxima(self) -> np.ndarray:
        slope = np.diff(self._grid_table.information, prepend=0, append=0)
        return (slope[:, :-1] > 0) & (slope[:, 1:] < 0)

    def count_of_maxima(self) -> int:
        """How many thresholds beat both their neighbours, and take the most in any of the nine panels."""
        return int(self._find_local_maxima().sum(1).max())

    def count_of_useful_maxima(self) -> int:
        return int((self._find_local_maxima() & self._grid_table.above_diagonal).sum(1).max())

    def best_threshold_falls(self) -> bool:
        """Whether it ends lower than it starts, and never rises, over the nine prevalences."""
        thresholds = np.array([best.threshold for best in self._grid_optima])
        return _is_nondecreasing(-thresholds) and bool(thresholds[-1] < thresholds[0])

    def grid_threshold(self) -> float:
        return self._best_grid_optimum.threshold

    def grid_information(self) -> float:
        return self._best_grid_optimum.value

    def grid_capacity(self) -> float:
        return self._best_grid_optimum.table.capacity

    def information_rank(self) -> int:
        """Each scenario's rank, where 1 has the most information."""
        return 1 + sum(
            ClaimChecks(load_scenario(peer), None, []).grid_information() > self.grid_information()
            for peer in self._peers
        )

    def information_nears_capacity(self) -> bool:
        return bool(0.99 <= self.grid_information() / self.grid_capacity() <= 1)


MEASURE_NAMES = [*TABLE_MEASURES, *(name for name in vars(ClaimChecks) if not name.startswith(("_", "get_")))]
