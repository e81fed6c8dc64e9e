"""The local maxima of a criterion along a model's whole scale."""

from collections.abc import Callable

import numpy as np

from ..criteria import TIE_TOLERANCE, Criterion, find_true_runs, get_tie_floor
from ..table import Table
from .mesh import Mesh

type Objective = Callable[[np.ndarray], np.ndarray]
MAX_PEAKS = 16  # only the highest are refined
REFINEMENT_COUNT, REFINEMENT_POINTS = 6, 65
PLATEAU_PROBES = 200  # around a peak, to see whether it is a plateau


def refine_maximum(objective: Objective, low: float, best: float, high: float) -> tuple[float, float]:
    """Refine a maximum on ever finer grids, which needs no scale and allows for kinks and constraints."""
    for _ in range(REFINEMENT_COUNT):
        x = np.unique([np.linspace(low, best, REFINEMENT_POINTS), np.linspace(best, high, REFINEMENT_POINTS)])
        values = objective(x)
        index = int(values.argmax())
        low, best, high = x.take([index - 1, index, index + 1], mode="clip")
    return best, values[index]


def _compute_limit_objectives(mesh: Mesh, limits: Table, criterion: Criterion, values: np.ndarray) -> np.ndarray:
    """Return the objective at -inf and +inf. A limit lies on the diagonal, and is eligible if its neighbours are."""
    is_eligible = values[[0, -1]] > -np.inf
    off_diagonal = np.flatnonzero(abs(mesh.table.youden) > TIE_TOLERANCE)
    if off_diagonal.size:  # where both likelihood ratios tend to 1, the side of the diagonal at the very end is noise
        is_flat = np.isclose(limits.lr_positive, limits.lr_negative, rtol=1e-5)
        is_eligible = np.where(is_flat, values[off_diagonal[[0, -1]]] > -np.inf, is_eligible)
    gains = criterion.compute_gain(limits)
    return np.where(is_eligible & ~np.isnan(gains), gains, -np.inf)


def find_peaks(mesh: Mesh, limits: Table, criterion: Criterion, objective: Objective) -> list[tuple[float, float]]:
    """Return the two limits and each high peak, as (oriented threshold, objective). A plateau gives its two ends."""
    x, values = mesh.x, criterion.compute_objective(mesh.table.at(limits.prevalence))
    limit_objectives = _compute_limit_objectives(mesh, limits, criterion, values)
    peaks = list(zip([-np.inf, np.inf], limit_objectives, strict=True))

    nearer_limit = np.where(mesh.table.tpp > 0.5, *limit_objectives)
    approaches_limit = mesh.is_remote & (np.isclose(values, nearer_limit, rtol=1e-6, atol=0) | (values < nearer_limit))
    padded = np.r_[-np.inf, values, -np.inf]
    is_local_maximum = values >= get_tie_floor(np.maximum(padded[:-2], padded[2:]))
    is_peak = (values > -np.inf) & ~approaches_limit & is_local_maximum
    for first, last in sorted(find_true_runs(is_peak).tolist(), key=lambda ends: -values[ends[0]])[:MAX_PEAKS]:
        low, high = x.take([first - 1, last + 1], mode="clip")
        peak = refine_maximum(objective, low, x[first], high)
        probes = np.union1d(x[first : last + 1], np.linspace(low, high, PLATEAU_PROBES)[1:-1])
        probe_values = objective(probes)
        plateau = np.flatnonzero(probe_values >= get_tie_floor(peak[1]))
        is_plateau = len(plateau) > 2  # a knot and a probe can both fall on one sharp peak
        peaks += [(probes[index], probe_values[index]) for index in plateau[[0, -1]]] if is_plateau else [peak]
    return peaks
