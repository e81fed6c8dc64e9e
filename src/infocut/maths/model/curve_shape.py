"""The shape of a model's ROC and PROC curves, derived from its two distributions."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from ..results import Result
from ..table import Table, Values
from ..validation import check_type
from .parametric import Model
from .tail_probabilities import suppress_float_warnings

LOG_RATIO_TOLERANCE = 1e-9  # a log likelihood ratio must move by more than this, beyond its rounding noise, to count


@dataclass(frozen=True)
class Crossing:
    """Where both curves cross their diagonals. ``direction`` is "from above" or "from below", as FPP increases."""

    threshold: float
    fpp: float
    direction: str


@dataclass(frozen=True, repr=False)
class Shape(Result):
    """What can be said of a model's curves at every prevalence."""

    auc: float
    kl_cases: float  # D(cases || non-cases), nats
    kl_noncases: float  # D(non-cases || cases), nats
    proper: bool  # the likelihood ratio never falls as the score rises, so the ROC curve is concave
    crossings: tuple[Crossing, ...]
    ratio_limits: tuple[float, float]  # of the likelihood ratio, at the non-case and the case end of the scale

    @property
    def symmetry(self) -> str:
        """The symmetry that the divergences imply (Hughes and Bhattacharya 2013), unless both are infinite.

        Unequal divergences prove asymmetry. Equal ones are necessary for symmetry, and enough for normal scores.
        """
        if np.isinf(self.kl_cases) and np.isinf(self.kl_noncases):
            return "undetermined"
        if np.isclose(self.kl_cases, self.kl_noncases, rtol=1e-6, atol=1e-14):
            return "symmetric"
        return "TPP-asymmetric" if self.kl_cases > self.kl_noncases else "TNP-asymmetric"


def _compute_side(table: Table) -> Values:
    """Return a number that is positive above the diagonal and negative below it, even where the rates underflow."""
    return np.tanh(np.log(table.lr_positive) - np.log(table.lr_negative))


@suppress_float_warnings()
def curve_shape(model: Model) -> Shape:
    """Describe the shape of a model's ROC and PROC curves.

    Parameters
    ----------
    model : Model
        From `Predictor.from_distributions`.

    Returns
    -------
    Shape
        The AUC, the two Kullback-Leibler divergences in nats, the symmetry, whether the ROC curve is proper, where
        it crosses the diagonal, and the likelihood ratio's limits.
    """
    check_type(model, Model, "for a sample, use curve_shape(fit_binormal(sample).model)")
    mesh = model.mesh
    side = _compute_side(mesh.table)
    is_clear = abs(side) > LOG_RATIO_TOLERANCE + np.minimum(10 * mesh.noise, 0.5)
    x, is_above = mesh.x[is_clear], side[is_clear] > 0
    crossings = []
    for index in np.flatnonzero(is_above[1:] != is_above[:-1]):
        root = brentq(
            lambda t: _compute_side(model.get_oriented_table(t)),
            x[index],
            x[index + 1],
            xtol=1e-13 * (x[index + 1] - x[index]),
        )
        direction = "from above" if is_above[index + 1] else "from below"
        crossings.append(Crossing(float(model.orient(root)), float(model.get_oriented_table(root).fpp), direction))
    is_defined = ~np.isnan(mesh.log_ratio)
    ratio, tolerance = mesh.log_ratio[is_defined], LOG_RATIO_TOLERANCE + 10 * mesh.noise[is_defined]
    return Shape(
        auc=model.auc,
        kl_cases=max(model.compute_mean(model.cases, model.log_ratio), 0.0),
        kl_noncases=max(-model.compute_mean(model.noncases, model.log_ratio), 0.0),
        proper=bool((ratio + tolerance >= np.maximum.accumulate(ratio - tolerance)).all()),
        crossings=tuple(crossings[:: model.sign]),
        ratio_limits=(float(model.limits.lr_negative[0]), float(model.limits.lr_positive[1])),
    )
