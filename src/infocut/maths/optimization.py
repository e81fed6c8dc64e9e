"""The search for the best threshold of any predictor."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..errors import InputError
from .criteria import Criterion, CriterionArgument, find_true_runs, get_tie_floor, resolve_criterion
from .predictor import NEEDS_PREDICTOR, Predictor
from .results import Result
from .table import Table, Values
from .validation import PrevalenceArgument, as_float_array, check_open_proportion, check_type

PLATEAU_PROBES, PLATEAU_TOLERANCE = 9, 1e-9


@dataclass(frozen=True, repr=False, eq=False)
class Optimum(Result):
    """The result of `best_threshold`.

    Attributes
    ----------
    threshold : float
        The most sensitive of the optimal thresholds.
    value : float
        The criterion's value there. Information is in nats.
    table : Table
        The table there.
    ties : tuple of float
        All the optimal thresholds, in ascending order.
    """

    threshold: float
    value: float
    table: Table
    ties: tuple[float, ...]
    _predictor: Predictor = field(repr=False)
    _criterion: Criterion = field(repr=False)
    _grid: np.ndarray | None = field(repr=False)

    def summary(self) -> dict[str, Any]:
        measures = {name: float(getattr(self.table, name)) for name in ("tpp", "tnp", "ppv", "npv", "prevalence")}
        return {"threshold": self.threshold, "value": self.value, **measures, "ties": self.ties}

    def near(self, share: float = 0.95) -> list[tuple[float, float]]:
        """Find the near-optimal thresholds.

        Parameters
        ----------
        share : float
            Of the optimum, which each must keep. For a cost, it is a share of the saving over using no test.

        Returns
        -------
        list of (float, float)
            The ends of each range, in ascending order. A sample's ranges end at observed scores.
        """
        predictor, criterion, prevalence = self._predictor, self._criterion, self.table.prevalence
        gain, baseline = float(criterion.compute_gain(self.table)), criterion.compute_baseline(prevalence)
        floor = get_tie_floor(gain - (1 - check_open_proportion(share, "share")) * abs(gain - baseline))
        if self._grid is None:
            ranges = predictor.find_ranges_above(floor, criterion, prevalence)
        else:
            grid = np.unique(self._grid)
            ranges = grid[find_true_runs(criterion.compute_objective(predictor.table(grid, prevalence)) >= floor)]
        return sorted((min(ends), max(ends)) for ends in ranges.tolist())

    @property
    def is_plateau(self) -> bool:
        """Whether the ties are the ends of one plateau, and not separate peaks."""
        if len(self.ties) < 2 or not np.isfinite(self.ties).all():
            return False
        probes = self._predictor.table(np.linspace(self.ties[0], self.ties[-1], PLATEAU_PROBES), self.table.prevalence)
        gains, best_gain = self._criterion.compute_gain(probes), self._criterion.compute_gain(self.table)
        return bool(np.allclose(gains, best_gain, rtol=PLATEAU_TOLERANCE, atol=0))

    @property
    def at_infinity(self) -> bool:
        """Whether the threshold is infinite. For a model, the value is then a limit that no threshold beats."""
        return bool(np.isinf(self.threshold))


def best_threshold(
    predictor: Predictor,
    criterion: CriterionArgument = "information",
    *,
    prevalence: PrevalenceArgument,
    thresholds: Values = None,
    min_sensitivity: float = 0.0,
    min_specificity: float = 0.0,
) -> Optimum:
    """Find the global optimum of a criterion among the thresholds with TPP > FPP.

    Parameters
    ----------
    predictor : Predictor
        A model or a sample.
    criterion : str, Criterion or callable
        "information", "youden" or "psep"; "sensitivity" or "specificity", with a minimum of the other; the result
        of `misclassification_cost`; or a function that takes a `Table` of arrays and returns values to maximise.
    prevalence : float or "sample"
        The share of cases where the test will be used.
    thresholds : array_like, optional
        Search only these.
    min_sensitivity, min_specificity : float
        Search only the thresholds that reach these proportions.

    Returns
    -------
    Optimum
        A model's threshold is -inf or inf if the optimum is only approached as everyone or nobody tests positive.

    Raises
    ------
    InputError
        If no threshold is eligible.
    """
    check_type(predictor, Predictor, NEEDS_PREDICTOR)
    resolved = resolve_criterion(criterion, min_sensitivity, min_specificity)
    p, grid = predictor.resolve_prevalence(prevalence).value, None
    predictor.check_direction()
    if thresholds is None:
        candidates, objectives = predictor.find_candidates(resolved, p)
    else:
        candidates = grid = as_float_array(thresholds, "thresholds").ravel()
        if not candidates.size:
            raise InputError("thresholds is empty: give at least one, or leave it out to search them all.")
        objectives = resolved.compute_objective(predictor.table(thresholds, p)).ravel()
    if not (objectives > -np.inf).any():
        raise resolved.create_ineligible_error()
    ties = tuple(np.unique(candidates[objectives >= get_tie_floor(objectives.max())]).tolist())
    threshold = ties[-1 if predictor.lower_is_case != resolved.prefers_specific_ties else 0]
    table = predictor.table_or_limit(threshold, p)
    return Optimum(threshold, float(resolved.measure(table)), table, ties, predictor, resolved, grid)
