"""The measures that get estimates and intervals, each with what those need to know about it."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter, methodcaller
from typing import Any

import numpy as np

from .table import Table, Values
from .validation import Prevalence

type TableFunction = Callable[[Table], Values]
GAIN_NAME = "incremental_net_benefit"


@dataclass(frozen=True)
class Measure:
    """A named function of a `Table`. The formulas of the standard ones are that class's properties."""

    name: str
    function: TableFunction
    bounds: tuple[float, float] = (-np.inf, np.inf)
    is_rate: bool = False  # sensitivity or specificity
    is_derived_from_rates: bool = False  # its corrected value is computed from the corrected rates, so all agree
    is_predictive: bool = False  # it rises with both rates, and is monotone in the prevalence or nearly so
    is_unsigned: bool = False  # it rises on both sides of the diagonal, as information does
    components: tuple[TableFunction, ...] = ()  # smooth functions of which it is the minimum

    def __call__(self, table: Table) -> Values:
        return self.function(table)

    def evaluate_directed(self, table: Table) -> Values:
        """Evaluate with no credit for a rule that points the wrong way."""
        return self(table) * table.above_diagonal if self.is_unsigned else self(table)

    def get_bounds(self, prevalence: Prevalence) -> tuple[float, float]:
        """Return the possible range. An unsigned measure is greatest for a perfect test."""
        if not self.is_unsigned:
            return self.bounds
        return 0, self(Table(1.0, 0.0, 0.0, 1.0, 0.5 if prevalence.is_estimated else prevalence.value))


def _from_property(name: str, *bounds: Any, **traits: Any) -> Measure:
    return Measure(name, attrgetter(name), *bounds, **traits)


INFORMATION = _from_property("information", is_unsigned=True)
CAPACITY = _from_property("capacity", is_unsigned=True)
TPP = _from_property("tpp", (0, 1), is_rate=True)
TNP = _from_property("tnp", (0, 1), is_rate=True)
PPV = _from_property("ppv", (0, 1), is_derived_from_rates=True, is_predictive=True)
NPV = _from_property("npv", (0, 1), is_derived_from_rates=True, is_predictive=True)
YOUDEN = _from_property("youden", (-1, 1), is_derived_from_rates=True)
PSEP = _from_property("psep", (-1, 1), is_derived_from_rates=True, is_predictive=True)
LR_POSITIVE = _from_property("lr_positive")
LR_NEGATIVE = _from_property("lr_negative")

HEADLINE_MEASURES = (INFORMATION, TPP, TNP, PPV, NPV)
CORRECTED_MEASURES = (*HEADLINE_MEASURES, YOUDEN, PSEP)
ALL_MEASURES = (*CORRECTED_MEASURES, LR_POSITIVE, LR_NEGATIVE, CAPACITY)


def create_gain_measure(threshold_probability: float, prevalence: Prevalence) -> Measure:
    """Return the incremental net benefit. It is greatest for a perfect test, at a prevalence equal to the argument."""
    compute_gain = methodcaller(GAIN_NAME, threshold_probability)
    perfect = Table(1.0, 0.0, 0.0, 1.0, threshold_probability if prevalence.is_estimated else prevalence.value)
    components = tuple(methodcaller(name, threshold_probability) for name in ("net_benefit", "gain_over_treating_all"))
    bounds = -np.inf, compute_gain(perfect)
    return Measure(GAIN_NAME, compute_gain, bounds, is_derived_from_rates=True, components=components)
