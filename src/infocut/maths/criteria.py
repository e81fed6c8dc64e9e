"""The objectives that a threshold search can optimise, kept apart from the search itself.

To add a criterion, add an entry to `CRITERIA`. For the command line, also list its name in `CHOICES` in
study/options.py, which imports no NumPy. An entry with no ``required_constraint`` then appears in every study's
comparison of criteria, and in `simulation.simulate`.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError, suggest
from .measures import INFORMATION, PSEP, TNP, TPP, YOUDEN, Measure, TableFunction
from .table import Table, Values
from .validation import check_number, check_proportion

TIE_TOLERANCE = 1e-12  # relative: far above rounding, and far below any real difference


@dataclass(frozen=True)
class Criterion:
    """A measure to optimise among the eligible tables: those above the diagonal that meet the constraints."""

    measure: Measure
    description: str  # completes "the threshold was chosen to ..."
    is_monotone: bool = False  # it never worsens as TPP rises or FPP falls, so a search can skip blocks of thresholds
    is_loss: bool = False  # it is minimised
    chance_value: float = np.nan  # of a sample in which no threshold is eligible
    prefers_specific_ties: bool = False
    favors_tails: bool = False  # its optimum in a sample lies in a tail, at any sample size
    required_constraint: str | None = None  # without which its optimum is trivial
    min_sensitivity: float = 0.0
    min_specificity: float = 0.0

    @property
    def is_constrained(self) -> bool:
        return bool(self.min_sensitivity or self.min_specificity)

    def compute_gain(self, table: Table) -> Values:
        """Return the measure, negated if it is a loss."""
        return -self.measure(table) if self.is_loss else self.measure(table)

    def compute_objective(self, table: Table) -> np.ndarray:
        """Return what every search maximises: the gain, or -inf where the table is not eligible."""
        gain, is_eligible = self.compute_gain(table), table.above_diagonal
        if not self.is_monotone:
            is_eligible = is_eligible & ~np.isnan(gain)
        if self.is_constrained:
            is_eligible = is_eligible & (table.tpp >= self.min_sensitivity) & (table.tnp >= self.min_specificity)
        return np.where(is_eligible, gain, -np.inf)

    def compute_upper_bound(self, corner: Table) -> np.ndarray:
        """Return the highest objective of any table with no higher TPP, and no lower FPP, than ``corner``."""
        return self.compute_objective(corner) if self.is_monotone else np.where(corner.above_diagonal, np.inf, -np.inf)

    def compute_baseline(self, prevalence: float) -> float:
        """Return the gain without a test: 0, or for a loss that of the better of treating all and treating none."""
        return float(self.compute_gain(Table.from_no_test(prevalence)).max()) if self.is_loss else 0.0

    def create_ineligible_error(self) -> InputError:
        minima = {"min_sensitivity": self.min_sensitivity, "min_specificity": self.min_specificity}
        if minima := {name: value for name, value in minima.items() if value}:
            constraints = " and ".join(f"`{name} {value:g}`" for name, value in minima.items())
            names = " or ".join(f"`{name}`" for name in minima)
            return InputError(f"No threshold with TPP > FPP satisfies {constraints}. Lower {names}.")
        return InputError(
            "No threshold is better than chance. Check the direction (is lower the case?) and the labels."
        )


CRITERIA = {
    "information": Criterion(
        INFORMATION,
        "maximise the mutual information between test result and true state (Hughes, Kopetzky and McRoberts 2020, "
        "doi:10.3390/e22090938)",
        is_monotone=True,
        chance_value=0.0,
    ),
    "youden": Criterion(YOUDEN, "maximise Youden's J", is_monotone=True, chance_value=0.0),
    "psep": Criterion(
        PSEP, "maximise the index of separation (PSEP)", is_monotone=True, chance_value=0.0, favors_tails=True
    ),
    "sensitivity": Criterion(
        TPP, "maximise sensitivity", is_monotone=True, prefers_specific_ties=True, required_constraint="specificity"
    ),
    "specificity": Criterion(TNP, "maximise specificity", is_monotone=True, required_constraint="sensitivity"),
}
UNCONSTRAINED_CRITERIA = {name: criterion for name, criterion in CRITERIA.items() if not criterion.required_constraint}
type CriterionArgument = str | TableFunction | Criterion


def misclassification_cost(*, false_negative: float, false_positive: float = 1.0) -> Criterion:
    """Create the criterion of least expected cost.

    Parameters
    ----------
    false_negative, false_positive : float
        The cost of each kind of error, in any one unit. Both are positive and finite.

    Returns
    -------
    Criterion
        For `best_threshold` and `bootstrap`. Its value is the expected cost for each subject tested:
        false_negative × prevalence × FNP + false_positive × (1 − prevalence) × FPP.
    """
    fn_cost, fp_cost = check_number(false_negative, "false_negative"), check_number(false_positive, "false_positive")
    if not (0 < fn_cost < np.inf and 0 < fp_cost < np.inf):
        raise InputError(f"Costs must be positive and finite, not {fn_cost:g} and {fp_cost:g}.")

    def compute_cost(table: Table) -> Values:
        return fn_cost * table.prevalence * table.fnp + fp_cost * (1 - table.prevalence) * table.fpp

    measure = Measure("cost", compute_cost, (0, np.inf), is_derived_from_rates=True)
    return Criterion(measure, "minimise the expected cost", is_monotone=True, is_loss=True)


def _wrap_function(function: TableFunction) -> Criterion:
    def evaluate_function(table: Table) -> Values:
        try:
            with np.errstate(divide="ignore", invalid="ignore"):
                return np.asarray(function(table), dtype=float).reshape(np.shape(table.tpp))
        except (TypeError, ValueError, AttributeError) as error:
            raise InputError(
                f"The criterion must turn a Table of arrays into one number for each threshold: {error}"
            ) from error

    measure = Measure("criterion", evaluate_function)
    return Criterion(measure, "maximise a custom function")


def resolve_criterion(criterion: CriterionArgument, min_sensitivity: float, min_specificity: float) -> Criterion:
    """Return a criterion from its name or from a callable, with the constraints added."""
    name = str(criterion)
    if callable(criterion):
        criterion = _wrap_function(criterion)
    elif not isinstance(criterion, Criterion):
        if name not in CRITERIA:
            raise InputError(
                f"Unknown criterion {criterion!r}: use {', '.join(CRITERIA)}, misclassification_cost(...) or a "
                f"callable.{suggest(name, CRITERIA)}"
            )
        criterion = CRITERIA[name]
    criterion = replace(
        criterion,
        min_sensitivity=max(criterion.min_sensitivity, check_proportion(min_sensitivity, "`min_sensitivity`")),
        min_specificity=max(criterion.min_specificity, check_proportion(min_specificity, "`min_specificity`")),
    )
    if (rate := criterion.required_constraint) and not getattr(criterion, f"min_{rate}"):
        raise InputError(f"The criterion {name!r} needs a minimum {rate}: give `min_{rate}`.")
    return criterion


def create_decision_criterion(
    threshold_probability: float, min_sensitivity: float, min_specificity: float
) -> Criterion:
    """Return the criterion of least cost whose optimum has the greatest net benefit at ``threshold_probability``."""
    cost = misclassification_cost(false_negative=(1 - threshold_probability) / threshold_probability)
    return resolve_criterion(cost, min_sensitivity, min_specificity)


def find_true_runs(mask: np.ndarray) -> np.ndarray:
    """Return the first and the last index of each run of True, one run to a row."""
    return np.flatnonzero(np.diff(np.r_[False, mask, False])).reshape(-1, 2) - [0, 1]


def get_tie_floor(objective: Values) -> Values:
    """Return the least objective that ties with ``objective``."""
    return objective * (1 - np.copysign(TIE_TOLERANCE, objective))
