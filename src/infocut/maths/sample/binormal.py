"""A maximum-likelihood binormal curve for a sample, from ranks alone (Dorfman and Alf 1969; Metz et al. 1998)."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse, stats
from scipy.interpolate import make_interp_spline
from scipy.sparse.linalg import spsolve
from scipy.special import ndtr, ndtri

from ...errors import InputError
from ..model.parametric import Model
from ..model.tail_probabilities import Distribution
from ..results import Result
from ..validation import check_type
from .empirical import NEEDS_SAMPLE, Sample

MAX_CATEGORIES = 2000
KNOT_COUNT = 40  # of the map between latent values and scores
MAX_ITERATIONS, MAX_STEP_HALVINGS = 200, 40
MIN_PROBABILITY = 1e-300


@dataclass(frozen=True, repr=False)
class BinormalFit(Result):
    """The curve TPP = Φ(a + b Φ⁻¹(FPP)), and a ``model`` that follows it with thresholds in the score's units."""

    a: float
    b: float
    model: Model

    @property
    def auc(self) -> float:
        return float(ndtr(self.a / np.hypot(1, self.b)))


def fit_binormal(sample: Sample) -> BinormalFit:
    """Fit a latent pair of normal distributions, of which the score is an unknown increasing function.

    Parameters
    ----------
    sample : Sample

    Returns
    -------
    BinormalFit

    Raises
    ------
    InputError
        If the classes overlap too little to identify the curve.
    """
    check_type(sample, Sample, NEEDS_SAMPLE)
    _, fn, tn = sample.cumulative_counts
    # Neighbouring scores that hold one and the same class can be merged without changing the estimates.
    score_classes = np.sign(np.diff(fn)).astype(np.int8) - np.sign(np.diff(tn)).astype(np.int8)
    indices = 1 + np.flatnonzero((score_classes[1:] != score_classes[:-1]) | (score_classes[1:] == 0))
    if len(indices) > MAX_CATEGORIES:
        indices = indices[np.linspace(0, len(indices) - 1, MAX_CATEGORIES).astype(int)]
    overlap_indices = indices[
        (fn[indices] > 0) & (fn[indices] < sample.n_cases) & (tn[indices] > 0) & (tn[indices] < sample.n_noncases)
    ]
    if len(indices) < 2 or not overlap_indices.size:
        raise InputError("No binormal curve fits: it needs three or more levels of score, and classes that overlap.")
    edges = np.r_[0, indices, len(fn) - 1]
    a, b = np.sqrt(2) * ndtri(sample.auc), 1.0
    start = np.r_[_compute_latent_values(sample, indices, a, b), a, b]
    a, b = _maximize_likelihood(np.diff(fn[edges]), np.diff(tn[edges]), start)[-2:].tolist()
    return BinormalFit(a, b, _create_score_model(sample, a, b))


def _compute_latent_values(sample: Sample, indices: np.ndarray, a: float, b: float) -> np.ndarray:
    """Return the latent values below which the fit expects the negatives of each threshold index."""
    z = np.union1d(np.linspace(-8, 8, 4001), (np.linspace(-8, 8, 4001) + a) / b)
    expected = sample.n_noncases * ndtr(z) + sample.n_cases * ndtr(b * z - a)
    return np.interp(sample.cumulative_counts.fn[indices] + sample.cumulative_counts.tn[indices], expected, z)


def _maximize_likelihood(cases: np.ndarray, noncases: np.ndarray, theta: np.ndarray) -> np.ndarray:
    """Apply Fisher scoring to (category edges..., a, b), whose information matrix is a band with a border."""
    counts = np.r_[noncases, cases]
    sizes = np.repeat([noncases.sum(), cases.sum()], len(cases))
    differences = sparse.eye_array(len(cases), len(cases) - 1) - sparse.eye_array(len(cases), len(cases) - 1, k=-1)

    def compute_probabilities(theta: np.ndarray) -> np.ndarray:
        edges = np.c_[[-np.inf] * 2, [theta[:-2], theta[-1] * theta[:-2] - theta[-2]], [np.inf] * 2]
        return np.where(edges[:, :-1] > 0, -np.diff(ndtr(-edges)), np.diff(ndtr(edges))).ravel()

    def compute_log_likelihood(theta: np.ndarray) -> float:
        is_ordered = theta[-1] > 0 and (np.diff(theta[:-2]) > 0).all()
        return (
            float((counts * np.log(compute_probabilities(theta).clip(MIN_PROBABILITY))).sum())
            if is_ordered
            else -np.inf
        )

    for _ in range(MAX_ITERATIONS):
        z, (a, b), p = theta[:-2], theta[-2:], compute_probabilities(theta).clip(MIN_PROBABILITY)
        f0, f1 = stats.norm.pdf([z, b * z - a])
        slopes = sparse.block_array(
            [[differences * f0, None], [differences * (b * f1), differences @ np.c_[-f1, z * f1]]]
        )
        gradient = slopes.T @ (counts / p)
        fisher = slopes.T @ sparse.diags_array(sizes / p) @ slopes + 1e-9 * sparse.eye_array(len(theta))
        step = spsolve(fisher.tocsc(), gradient, permc_spec="NATURAL")
        log_likelihood = compute_log_likelihood(theta)
        if gradient @ step < 1e-14 * abs(log_likelihood):
            variance = spsolve(fisher.tocsc(), np.eye(1, len(theta), len(theta) - 1)[0], permc_spec="NATURAL")[-1]
            if variance < (5 * b) ** 2:  # otherwise this is a level ridge that runs off to b = 0 or infinity
                return theta + step
            break
        theta = next(
            (t for k in range(MAX_STEP_HALVINGS) if compute_log_likelihood(t := theta + step / 2**k) >= log_likelihood),
            theta,
        )
    raise InputError("No binormal curve fits: the classes overlap too little to settle its shape.")


def _create_score_model(sample: Sample, a: float, b: float) -> Model:
    """Return the latent normals under a piecewise-linear map from the score, which is extrapolated at both ends."""
    thresholds, fn, tn = sample.cumulative_counts
    shares = ndtr(np.linspace(-3, 3, KNOT_COUNT))
    indices = np.unique([counts.searchsorted(np.ceil(shares * counts[-1]).astype(int)) for counts in (fn, tn)])
    indices = indices[(indices < len(fn) - 1) & np.isfinite(thresholds[indices])]
    if len(indices) < 2:
        raise InputError("No binormal curve fits: too few finite scores to give it a scale.")
    x, z = (
        thresholds[indices][:: sample.sign],
        sample.sign * _compute_latent_values(sample, indices, a, b)[:: sample.sign],
    )
    to_latent, to_score = make_interp_spline(x, z, k=1), make_interp_spline(z, x, k=1)

    def create_distribution(mean: float, sd: float) -> Distribution:
        def standardize(score: np.ndarray) -> np.ndarray:
            return (np.where(np.isinf(score), score, to_latent(score)) - mean) / sd

        return Distribution(
            logpdf=lambda score: stats.norm.logpdf(standardize(score)) + np.log(to_latent(score, nu=1) / sd),
            cdf=lambda score: ndtr(standardize(score)),
            sf=lambda score: ndtr(-standardize(score)),
            ppf=lambda p: to_score(mean + sd * ndtri(p)),
            isf=lambda p: to_score(mean - sd * ndtri(p)),
            low=-np.inf,
            high=np.inf,
        )

    return Model(create_distribution(sample.sign * a / b, 1 / b), create_distribution(0, 1), sample.lower_is_case)
