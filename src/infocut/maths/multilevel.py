"""Multilevel thresholds: the most informative risk strata whose likelihood ratios rise with the score.

Such thresholds lie on the convex hull of the ROC curve, because no rule under the hull tells more than one on it. Each
level adds its own term to the information, so the best vertices of the hull are found by dynamic programming.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import rel_entr
lazy import pandas as pd

from ..errors import InputError
from .predictor import NEEDS_PREDICTOR, Predictor
from .results import Result
from .validation import PrevalenceArgument, check_integer, check_type

MAX_LEVELS = 6
MIN_RISK_DIFFERENCE = 1e-9  # neighbouring levels whose risks differ by less are one level
MIN_SHARE = 1e-12  # of a model's subjects: a smaller one may be rounding error
# A refinement adds REFINEMENT_POINTS thresholds around each chosen one, out to REFINEMENT_RADIUS neighbours each side.
REFINEMENT_POINTS, REFINEMENT_RADIUS = 61, 6


@dataclass(frozen=True, repr=False)
class Levels(Result):
    """The result of `best_cuts`. A score that equals a threshold lies in the level of less risk.

    Attributes
    ----------
    thresholds : tuple of float
        In ascending order.
    information : float
        The mutual information of level and state, in nats.
    likelihood_ratios, shares, risks, bounds : tuple
        For each level, from the least risk to the greatest: its likelihood ratio, its share of the subjects, its
        probability of being a case, and the lower and upper bound of its scores.
    """

    thresholds: tuple[float, ...]
    information: float
    likelihood_ratios: tuple[float, ...]
    shares: tuple[float, ...]
    risks: tuple[float, ...]
    bounds: tuple[tuple[float, float], ...] = field(repr=False)

    def to_frame(self) -> pd.DataFrame:
        """Return one row for each level."""
        lower, upper = zip(*self.bounds, strict=True)
        columns = {"likelihood_ratio": self.likelihood_ratios, "share": self.shares, "risk": self.risks}
        return pd.DataFrame(columns | {"lower": lower, "upper": upper})


def _compute_level_information(case_shares: np.ndarray, noncase_shares: np.ndarray, p: float) -> np.ndarray:
    """Return each level's term of the information, from the shares of the two classes that it holds."""
    shares = p * case_shares + (1 - p) * noncase_shares
    return p * rel_entr(case_shares, shares) + (1 - p) * rel_entr(noncase_shares, shares)


def _find_hull_vertices(fnp: np.ndarray, tnp: np.ndarray) -> np.ndarray:
    """Return the vertices of the ROC curve's convex hull, as indices into rates that rise from 0 to 1."""
    vertices = np.flatnonzero(np.r_[True, np.diff(fnp + tnp) > MIN_SHARE])
    vertices[-1] = len(fnp) - 1
    case_shares, shares = np.diff(fnp[vertices]), np.diff((fnp + tnp)[vertices])
    vertices = vertices[isotonic_regression(case_shares / shares, weights=shares).blocks]
    shares = np.diff((fnp + tnp)[vertices])
    risks, rounding = np.diff(fnp[vertices]) / shares, 4 * np.finfo(float).eps / shares
    return vertices[np.r_[True, np.diff(risks) > MIN_RISK_DIFFERENCE + rounding[1:] + rounding[:-1], True]]


def _add_level(compute_term: Callable[[np.ndarray, int], np.ndarray], totals: np.ndarray, min_start: int) -> np.ndarray:
    """Return, for each vertex at which one more level could end, the most information so far and that level's start.

    The best start never moves down as the end moves up, so each end that is solved narrows the search for the others.
    """
    solutions = np.full((2, len(totals)), -np.inf)
    pending = [(min_start + 1, len(totals) - 1, min_start, len(totals) - 2)]
    while pending:
        first_end, last_end, first_start, last_start = pending.pop()
        if first_end <= last_end:
            end = (first_end + last_end) // 2
            starts = np.arange(first_start, min(last_start, end - 1) + 1)
            extended = totals[starts] + compute_term(starts, end)
            solutions[:, end] = extended.max(), (start := starts[extended.argmax()])
            pending += [(first_end, end - 1, first_start, start), (end + 1, last_end, start, last_start)]
    return solutions


def find_informative_indices(fnp: np.ndarray, tnp: np.ndarray, n_levels: int, p: float) -> np.ndarray:
    """Return the best thresholds' indices into rates that rise from 0 to 1: fewer, if the hull has few vertices."""
    vertices = _find_hull_vertices(fnp, tnp)
    if len(vertices) <= n_levels + 1:
        return vertices[1:-1]
    fnp, tnp = fnp[vertices], tnp[vertices]

    def compute_term(start: np.ndarray, end: int) -> np.ndarray:
        return _compute_level_information(np.maximum(fnp[end] - fnp[start], 0), np.maximum(tnp[end] - tnp[start], 0), p)

    totals, starts_by_level = _compute_level_information(fnp, tnp, p), []
    for level in range(1, n_levels - 1):
        totals, starts = _add_level(compute_term, totals, level)
        starts_by_level.append(starts)
    last_starts = np.arange(n_levels - 1, len(vertices) - 1)
    chosen = [int(last_starts[np.argmax(totals[last_starts] + compute_term(last_starts, len(vertices) - 1))])]
    for starts in reversed(starts_by_level):
        chosen.append(int(starts[chosen[-1]]))
    return vertices[chosen[::-1]]


def _subdivide_grid(grid: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Return the thresholds at ``indices``, and a finer grid around each."""
    points = [-np.inf, *grid[indices], np.inf]
    for index in indices:
        first, last = max(index - REFINEMENT_RADIUS, 1), min(index + REFINEMENT_RADIUS, len(grid) - 2)
        nearby = np.linspace(grid[first], grid[last], REFINEMENT_POINTS)
        points.extend(nearby[abs(nearby - grid[index]) > (nearby[1] - nearby[0]) / 100])
    return np.unique(points)


def best_cuts(predictor: Predictor, n_levels: int, *, prevalence: PrevalenceArgument) -> Levels:
    """Find the most informative levels whose likelihood ratios rise with the score.

    Parameters
    ----------
    predictor : Predictor
        A model or a sample.
    n_levels : int
        From 2 to 6.
    prevalence : float or "sample"
        The share of cases where the test will be used.

    Returns
    -------
    Levels

    Raises
    ------
    InputError
        If the scores support fewer levels.
    """
    check_type(predictor, Predictor, NEEDS_PREDICTOR)
    check_integer(n_levels, "The number of levels", 2, MAX_LEVELS)
    p = predictor.resolve_prevalence(prevalence).value
    predictor.check_direction()
    grid, fnp, tnp = predictor.get_negative_rates()
    indices = find_informative_indices(fnp, tnp, n_levels, p)
    if len(indices) < n_levels - 1:
        plural, hint = ("s", "Ask for fewer.") if len(indices) else ("", "No threshold is better than chance.")
        raise InputError(
            f"These scores support only {len(indices) + 1} level{plural}, not {n_levels}: more with rising likelihood "
            f"ratios would add no information. {hint}"
        )
    for _ in range(predictor.refinement_count):
        table = predictor.get_oriented_table(finer_grid := _subdivide_grid(grid, indices))
        if len(finer_indices := find_informative_indices(table.fnp, table.tnp, n_levels, p)) == len(indices):
            grid, indices = finer_grid, finer_indices

    table = predictor.get_oriented_table(grid[indices])
    case_shares, noncase_shares = (np.r_[1, positive] - np.r_[positive, 0] for positive in (table.tpp, table.fpp))
    case_shares[0], noncase_shares[0] = table.fnp[0], table.tnp[0]
    shares = p * case_shares + (1 - p) * noncase_shares
    thresholds = tuple(np.sort(predictor.orient(grid[indices])).tolist())
    with np.errstate(divide="ignore"):
        return Levels(
            thresholds=thresholds,
            information=float(_compute_level_information(case_shares, noncase_shares, p).sum()),
            likelihood_ratios=tuple((case_shares / noncase_shares).tolist()),
            shares=tuple(shares.tolist()),
            risks=tuple((p * case_shares / shares).tolist()),
            bounds=tuple(pairwise([-np.inf, *thresholds, np.inf]))[:: predictor.sign],
        )
