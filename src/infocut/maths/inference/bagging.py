"""The bagged ("steadied") threshold: an estimator that loses less than the optimum where the criterion is smooth.

The optimum follows chance runs of one class, and the mean of the resamples' optima does not. Guards keep that mean
from crossing a deep valley, from ending in a shallow one, and from leaving a sharp edge. All of it works on ranks, so
a monotone change of scale changes nothing.
"""

import numpy as np

from ..criteria import Criterion
from ..sample.empirical import Sample

# In units of the mean optimism, which is about what chance adds to a peak's height:
VALLEY_DEPTH = 3.5  # a dip this deep separates two peaks
MAX_LOSS, MAX_LOSS_AT_EDGE = 3.0, 0.6  # what the move may lose in the sample
# Shares of the optimum: a peak that keeps the first is secondary, and between peaks a valley lies under the second.
SECONDARY_PEAK_SHARE, VALLEY_SHARE = 0.9, 0.8
# A class starts abruptly if its first EDGE_SUBJECTS predict more than MAX_EXPECTED_BEFORE_EDGE before them.
EDGE_SUBJECTS, MAX_EXPECTED_BEFORE_EDGE = 8, 12


def _has_density_jump(negatives: np.ndarray, other_negatives: np.ndarray, index: int) -> bool:
    """Whether a class starts abruptly just above a threshold index, given both classes' negatives at every index."""
    if negatives[index]:
        return False
    stop = min(int(negatives.searchsorted(EDGE_SUBJECTS)), len(negatives) - 1)
    share = negatives[stop] / (negatives[stop] + other_negatives[stop] - other_negatives[index])
    return bool(share * other_negatives[index] > MAX_EXPECTED_BEFORE_EDGE)


def _is_at_edge(fn: np.ndarray, tn: np.ndarray, index: int) -> bool:
    """Whether the cases start abruptly just above a threshold index, or the non-cases just below it."""
    return _has_density_jump(fn, tn, index) or (
        tn[index] == tn[-1] and _has_density_jump(tn[-1] - tn[::-1], fn[-1] - fn[::-1], len(fn) - 1 - index)
    )


def find_bagged_index(
    sample: Sample, criterion: Criterion, prevalence: float, best: int, resampled: np.ndarray, optimism: np.ndarray
) -> int:
    """Return the bagged threshold index, from the sample's ``best``, the resamples' best, and their ``optimism``."""
    optimism = optimism[np.isfinite(optimism)]
    if not optimism.size or optimism.mean() <= 0:
        return best
    _, fn, tn = sample.cumulative_counts
    indices = np.arange(min(resampled.min(), best), max(resampled.max(), best) + 1)
    objectives = criterion.compute_objective(sample.get_table_at(slice(indices[0], indices[-1] + 1), prevalence))
    losses = (objectives[best - indices[0]] - objectives) / optimism.mean()

    valleys = indices[losses > VALLEY_DEPTH]
    low, high = valleys[valleys < best].max(initial=0), valleys[valleys > best].min(initial=len(fn))
    on_same_peak = np.append(resampled[(low < resampled) & (resampled < high)], best)
    mean_rank = np.mean(fn[on_same_peak] + tn[on_same_peak])

    gains = objectives - criterion.compute_baseline(prevalence)
    lower_peaks = np.minimum(np.maximum.accumulate(gains), np.maximum.accumulate(gains[::-1])[::-1])
    in_valley = gains < np.minimum(
        VALLEY_SHARE * np.minimum(lower_peaks / SECONDARY_PEAK_SHARE, gains.max()), lower_peaks
    )
    allowed = indices[(losses <= (MAX_LOSS_AT_EDGE if _is_at_edge(fn, tn, best) else MAX_LOSS)) & ~in_valley]
    return int(allowed[abs(fn[allowed] + tn[allowed] - mean_rank).argmin()])
