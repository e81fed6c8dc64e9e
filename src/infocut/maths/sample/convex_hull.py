"""The convex hull of a sample's ROC curve, whose slopes are the likelihood ratios of a monotone fit."""

import numpy as np

PRUNING_ROUNDS = 4  # each about halves the points that are left for the loop


def find_hull_indices(fn: np.ndarray, tn: np.ndarray) -> np.ndarray:
    """Return the threshold indices of the hull's vertices, from the negatives at every index.

    SciPy's isotonic regression gives the same, but importing it would add a quarter to the time of a small report.
    """
    indices = np.arange(len(fn))
    for _ in range(PRUNING_ROUNDS):  # a vertex lies where the share of cases rises
        cases, noncases = np.diff(fn[indices]).astype(float), np.diff(tn[indices]).astype(float)
        indices = indices[np.r_[True, cases[:-1] * noncases[1:] < cases[1:] * noncases[:-1], True]]
    vertices: list[tuple[int, int, int]] = []
    for index, x, y in zip(indices.tolist(), tn[indices].tolist(), fn[indices].tolist(), strict=True):
        while len(vertices) > 1:
            (_, first_x, first_y), (_, last_x, last_y) = vertices[-2:]
            if (last_y - first_y) * (x - last_x) < (y - last_y) * (last_x - first_x):
                break
            vertices.pop()
        vertices.append((index, x, y))
    return np.array([index for index, _, _ in vertices])
