"""Find the best threshold of each of many samples by branch and bound, without counting at most thresholds.

A sample is described by its negatives: how many of its cases and non-cases lie at or below each threshold index. In a
block of indices, a monotone criterion can do no better than at the block's top-left corner on the ROC plot. So blocks
are bisected only while they could hold the optimum, and negatives are counted only at the midpoints of those.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..criteria import Criterion, get_tie_floor
from ..table import Table, Values

# These many blocks, and the arrays that a criterion creates for these many thresholds, fit in the processor's cache.
MAX_OPEN_BLOCKS, CHUNK_THRESHOLDS = 25_000, 8192


class Blocks(NamedTuple):
    """Open blocks of equal width. The negatives have a row for the cases and a row for the non-cases."""

    sample_index: np.ndarray
    start: np.ndarray  # its first threshold index
    start_negatives: np.ndarray
    stop_negatives: np.ndarray  # at the start of the next block

    def bisect(self, half_width: int, middle_negatives: np.ndarray) -> Blocks:
        """Return all the first halves, and then all the second."""
        firsts = self.sample_index, self.start, self.start_negatives, middle_negatives
        seconds = self.sample_index, self.start + half_width, middle_negatives, self.stop_negatives
        return Blocks(*(np.concatenate(halves, axis=-1) for halves in zip(firsts, seconds, strict=True)))

    def select(self, mask: np.ndarray) -> Blocks:
        indices = np.flatnonzero(mask)
        return Blocks(*(field.take(indices, axis=-1) for field in self))


class Batch(NamedTuple):
    """Samples with equally many thresholds. ``class_sizes`` and ``prevalence`` are shared, or one for each sample."""

    size: int
    threshold_count: int
    class_sizes: tuple[Values, Values]
    prevalence: Values
    count_midpoints: Callable[[Blocks, int], np.ndarray]  # the negatives at an offset into each block, clipped
    count_all: Callable[[int], np.ndarray] | None = None  # one sample's negatives by class at every threshold

    @property
    def half_widths(self) -> list[int]:
        return [2**power for power in reversed(range((self.threshold_count - 2).bit_length()))]

    def create_root_blocks(self, sample_indices: np.ndarray) -> Blocks:
        """Return one block for each of some samples, which holds all its thresholds."""
        sizes = np.array([np.broadcast_to(size, self.size).take(sample_indices) for size in self.class_sizes], float)
        return Blocks(sample_indices, np.zeros_like(sample_indices), np.zeros_like(sizes), sizes)

    def create_table(self, fn: np.ndarray, tn: np.ndarray, sample_indices: np.ndarray) -> Table:
        margins = (
            value.take(sample_indices) if np.ndim(value) else value for value in (*self.class_sizes, self.prevalence)
        )
        return Table.from_negatives(fn, tn, *margins)


def search_batch(batch: Batch, criterion: Criterion) -> tuple[np.ndarray, Table]:
    """Return each sample's best threshold index, which is 0 if none is eligible, and its table there."""
    if batch.count_all and not criterion.is_monotone:
        indices, fn, tn = _search_exhaustively(batch, batch.count_all, criterion)
    else:
        indices, fn, tn = _search_blocks(batch, criterion)
    return indices, batch.create_table(fn, tn, np.arange(batch.size))


def _split_samples(batch: Batch, chunk_size: float) -> list[np.ndarray]:
    step = max(1, int(chunk_size))
    return np.split(np.arange(batch.size), range(step, batch.size, step))


def _search_blocks(batch: Batch, criterion: Criterion) -> np.ndarray:
    """Return rows of the best threshold indices, their FN and their TN."""
    floors = np.full(batch.size, -np.finfo(float).max)  # what ties with each sample's best objective so far
    chunks = _split_samples(batch, MAX_OPEN_BLOCKS / batch.threshold_count ** (1 / 3))  # about n ** (1/3) stay open
    incumbents = [row for chunk in chunks for row in _bisect_blocks(batch, criterion, chunk, floors)]
    sample_indices, objectives, indices, fn, tn = map(np.concatenate, zip(*incumbents, strict=True))

    is_tied, ranks = objectives >= floors[sample_indices], -indices if criterion.prefers_specific_ties else indices
    best_ranks = np.full(batch.size, batch.threshold_count)
    np.minimum.at(best_ranks, sample_indices[is_tied], ranks[is_tied])
    is_best, optima = ranks == best_ranks[sample_indices], np.zeros((3, batch.size), dtype=np.int64)
    optima[:, sample_indices[is_best]] = indices[is_best], fn[is_best], tn[is_best]
    return optima


def _bisect_blocks(
    batch: Batch, criterion: Criterion, samples: np.ndarray, floors: np.ndarray
) -> list[list[np.ndarray]]:
    """Bisect some samples' blocks down to single thresholds, raising ``floors``. Return those that were ever best."""
    blocks, incumbents = batch.create_root_blocks(samples), []
    for half_width in batch.half_widths:
        middle_negatives = batch.count_midpoints(blocks, half_width)
        halves = blocks.bisect(half_width, middle_negatives)
        corners = batch.create_table(halves.start_negatives[0], halves.stop_negatives[1], halves.sample_index)
        bounds = criterion.compute_upper_bound(corners)

        # The midpoint belongs to both halves, so it can be best only if neither is pruned.
        candidates = np.flatnonzero(np.minimum(*bounds.reshape(2, -1)) >= floors.take(blocks.sample_index))
        midpoints = blocks.sample_index, blocks.start + half_width, *middle_negatives
        sample_indices, indices, fn, tn = (row.take(candidates) for row in midpoints)
        objectives = criterion.compute_objective(batch.create_table(fn, tn, sample_indices))
        np.maximum.at(floors, sample_indices, get_tie_floor(objectives))
        best = np.flatnonzero(objectives >= floors.take(sample_indices))
        incumbents.append([row.take(best) for row in (sample_indices, objectives, indices, fn, tn)])

        blocks = halves.select(bounds >= floors.take(halves.sample_index))
    return incumbents


def _search_exhaustively(batch: Batch, count_all: Callable[[int], np.ndarray], criterion: Criterion) -> np.ndarray:
    """Return the same as `_search_blocks` by evaluating every threshold, for a criterion that gives no bound."""
    optima = np.zeros((3, batch.size), dtype=np.int64)
    for samples in _split_samples(batch, CHUNK_THRESHOLDS // batch.threshold_count):
        fn, tn = np.concatenate([count_all(index) for index in samples.tolist()], axis=1)
        sample_indices = samples.repeat(batch.threshold_count)
        chunks = (slice(start, start + CHUNK_THRESHOLDS) for start in range(0, len(fn), CHUNK_THRESHOLDS))
        tables = (batch.create_table(fn[chunk], tn[chunk], sample_indices[chunk]) for chunk in chunks)
        objectives = np.concatenate(list(map(criterion.compute_objective, tables))).reshape(len(samples), -1)
        indices = (objectives >= get_tie_floor(objectives.max(axis=1, keepdims=True))).argmax(axis=1)
        flat_indices = indices + batch.threshold_count * np.arange(len(samples))
        optima[:, samples] = indices, fn[flat_indices], tn[flat_indices]
    return optima


def count_negatives(batch: Batch, indices: np.ndarray) -> np.ndarray:
    """Return the negatives by sample, class and threshold, at ascending ``indices`` from the first to the last."""
    blocks, counts = batch.create_root_blocks(np.arange(batch.size)), np.zeros((batch.size, 2, len(indices)))
    counts[:, :, -1] = blocks.stop_negatives.T
    for half_width in batch.half_widths:
        negatives, positions = (
            batch.count_midpoints(blocks, half_width),
            indices.searchsorted(blocks.start + half_width),
        )
        is_requested = indices.take(positions, mode="clip") == blocks.start + half_width
        counts[blocks.sample_index[is_requested], :, positions[is_requested]] = negatives.T[is_requested]
        halves = blocks.bisect(half_width, negatives)
        blocks = halves.select(
            indices.searchsorted(halves.start, "right") < indices.searchsorted(halves.start + half_width)
        )
    return counts
