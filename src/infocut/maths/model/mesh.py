"""Thresholds that resolve two distributions, as far out as floating point can tell them apart."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from ..table import Table
from .tail_probabilities import Distribution, suppress_float_warnings

REMOTE_SHARE = 1e-9  # a threshold is remote if it cuts off less than this share of both classes
BODY_SHARES = ndtr(-np.append(np.linspace(0, 3, 100, endpoint=False), np.linspace(3, 7.5, 60)))
STRIDES = np.exp(np.geomspace(0.02, 690, 110))  # from just beyond the body to the largest double
MAX_MAGNITUDE, MIN_MAGNITUDE = 1e150, 1e-300  # of scores whose squares and reciprocals are still finite
MIN_KNOT_SPACING = 1e-13  # knots relatively nearer than this would give spurious local maxima
# A log density between these two may have been taken of a subnormal number, and so have lost its digits.
SUBNORMAL_FROM, SUBNORMAL_TO = -746, -680
UNDERFLOW_DEPTH = 600  # minus the logarithm of a tail share at which SciPy's densities begin to underflow
MAX_RELATIVE_NOISE = 1e-6  # the relative noise at which a log likelihood ratio is no longer trusted


class Mesh(NamedTuple):
    """Oriented thresholds in ascending order, and what is known at each."""

    x: np.ndarray
    table: Table
    log_ratio: np.ndarray  # of the two densities
    noise: np.ndarray  # the rounding error to expect in log_ratio
    depth: np.ndarray  # minus the logarithm of the larger share that the threshold cuts off

    @property
    def is_remote(self) -> np.ndarray:
        return self.depth > -np.log(REMOTE_SHARE)


@suppress_float_warnings()
def compute_tails(cases: Distribution, noncases: Distribution, x: np.ndarray) -> np.ndarray:
    """Return TPP, FPP, FNP and TNP in the first row, and their logarithms in the second."""
    upper = [distribution.compute_upper_tail(x.ravel()) for distribution in (cases, noncases)]
    lower = [distribution.compute_lower_tail(x.ravel()) for distribution in (cases, noncases)]
    return np.swapaxes(upper + lower, 0, 1).reshape(2, 4, *x.shape)


@suppress_float_warnings()
def create_tail_table(rates: np.ndarray, logs: np.ndarray) -> Table:
    """Return the table, with likelihood ratios that stay accurate where the rates underflow."""
    tpp, fpp, fnp, tnp = rates
    return Table(tpp, fpp, fnp, tnp, np.nan, (np.exp(logs[0] - logs[1]), np.exp(logs[2] - logs[3])))


def _create_knots(*distributions: Distribution) -> np.ndarray:
    """Return quantiles of both classes, then ever longer strides to each end of the scale."""
    low, high = (
        min(distribution.low for distribution in distributions),
        max(distribution.high for distribution in distributions),
    )
    body = np.concatenate(
        [quantile(BODY_SHARES) for distribution in distributions for quantile in (distribution.ppf, distribution.isf)]
    )
    body = body[(body > low) & (body < high)]
    centre = np.median(body)
    outer_knots = [
        centre + (last - centre) * STRIDES if np.isinf(end) else end + (last - end) / STRIDES
        for last, end in [(body.min(), low), (body.max(), high)]
    ]
    support_ends = [end for distribution in distributions for end in (distribution.low, distribution.high)]
    x = np.unique(np.concatenate([body, *outer_knots, support_ends]))
    x = x[(x > low) & (x < high) & (abs(x) < MAX_MAGNITUDE) & ((abs(x) > MIN_MAGNITUDE) | (x == 0))]
    return x[np.append(True, np.diff(x) > MIN_KNOT_SPACING * abs(x[1:]))]


@suppress_float_warnings()
def build_mesh(cases: Distribution, noncases: Distribution) -> Mesh:
    """Build the mesh from the knots, less the remote ones at which the likelihood ratio is rounding noise."""
    x = _create_knots(cases, noncases)
    densities = np.array([cases.logpdf(x), noncases.logpdf(x)])
    ratio, perturbed = densities[0] - densities[1], x * (1 + 1e-15)
    from_rounded_score = abs(cases.logpdf(perturbed) - noncases.logpdf(perturbed) - ratio)
    from_rounded_densities = (1e-15 * abs(densities)).sum(0)
    noise = np.nan_to_num(from_rounded_score + from_rounded_densities, posinf=0)

    rates, logs = compute_tails(cases, noncases, x)
    depth = -np.minimum(logs[:2].max(0), logs[2:].max(0))
    is_supported = np.array([(distribution.low < x) & (x < distribution.high) for distribution in (cases, noncases)])
    is_exact = (densities > SUBNORMAL_TO) | ((densities < SUBNORMAL_FROM) & np.isfinite(densities))
    has_underflowed = (is_supported & ~is_exact).any(0) & ((depth > UNDERFLOW_DEPTH) | np.isnan(ratio))
    is_noisy = ~(noise <= MAX_RELATIVE_NOISE * np.maximum(1, abs(ratio))) | has_underflowed
    is_kept = np.isfinite(depth) & ~(is_noisy & (depth > -np.log(REMOTE_SHARE)))
    return Mesh(
        x[is_kept],
        create_tail_table(rates[:, is_kept], logs[:, is_kept]),
        ratio[is_kept],
        noise[is_kept],
        depth[is_kept],
    )


@suppress_float_warnings()
def compute_limiting_tables(mesh: Mesh) -> Table:
    """Return the two tables that are approached as everyone, and then nobody, tests positive.

    The likelihood ratio of the vanishing side tends to that of the densities (l'Hôpital's rule). Its limit is
    taken as finite if it has stopped moving where the mesh ends.
    """
    ends = []
    for step in 1, -1:
        ratio, depth = mesh.log_ratio[::step], mesh.depth[::step]
        inner_index = np.argmax(depth < 0.8 * depth[0])
        slope = (ratio[0] - ratio[inner_index]) / np.log(depth[0] / depth[inner_index])
        diverges = abs(slope) > 1e-3 and np.isfinite(ratio[0])
        ends.append(np.exp(slope * np.inf if diverges else ratio[0]))
    positive, negative = np.array([1.0, 0.0]), np.array([0.0, 1.0])
    return Table(positive, positive, negative, negative, np.nan, (np.array([1, ends[1]]), np.array([ends[0], 1])))
