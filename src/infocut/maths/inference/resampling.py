"""Bootstrap resamples of a sample, which are counted only at the thresholds that a search asks for."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array

from ..sample.clusters import Clusters
from ..sample.empirical import Sample
from ..table import Values
from ..validation import Prevalence
from .block_search import Batch, Blocks

MAX_ARRAY_SIZE = 2**22  # of the arrays that hold a number for each resample and each cluster or block
MAX_SUBJECTS_PER_THRESHOLD = 8  # with more, one multinomial draw is faster than drawing each subject
MAX_DENSE_THRESHOLDS = 512  # clusters are tallied at every threshold if there are no more
SPACED_CANDIDATES, NEARBY_CANDIDATES = 256, 100


def draw_resamples(sample: Sample, prevalence: Prevalence, count: int, rng: np.random.Generator) -> Iterator[Batch]:
    """Resample subjects, or whole clusters. If ``prevalence`` is estimated, each resample has its own."""
    if sample.clusters is None:
        yield _resample_subjects(sample, prevalence, count, rng)
    else:
        yield from _resample_clusters(sample, sample.clusters, prevalence, count, rng)


def select_candidates(threshold_count: int, indices: np.ndarray) -> np.ndarray:
    """Return the indices among which a resample chooses: evenly spaced ones, and ever closer ones near ``indices``."""
    offsets = np.geomspace(1, threshold_count, NEARBY_CANDIDATES).astype(int)
    nearby = (indices[:, None] + np.r_[-offsets, 0, offsets]).ravel()
    spaced = np.linspace(0, threshold_count - 1, min(threshold_count, SPACED_CANDIDATES)).round().astype(int)
    return np.union1d(spaced, nearby.clip(0, threshold_count - 1))


def _resample_subjects(sample: Sample, prevalence: Prevalence, count: int, rng: np.random.Generator) -> Batch:
    """Resample the cases and the non-cases apart."""
    negatives_by_class = sample.cumulative_counts[1:]

    def draw_class(negatives: np.ndarray) -> np.ndarray:
        size = int(negatives[-1])
        if size > MAX_SUBJECTS_PER_THRESHOLD * len(negatives):
            return rng.multinomial(size, np.diff(negatives, prepend=0) / size).cumsum()
        return np.bincount(rng.integers(1, size + 1, size), minlength=size + 1).cumsum().take(negatives)

    def count_all(_: int) -> np.ndarray:
        return np.array(list(map(draw_class, negatives_by_class)), float)

    prevalences: Values = prevalence.value
    if prevalence.is_estimated:
        prevalences = rng.binomial(sample.size, prevalence.value, count).clip(1, sample.size - 1) / sample.size
    batch = draw_multinomial_batch(negatives_by_class, (sample.n_cases, sample.n_noncases), prevalences, count, rng)
    return batch._replace(count_all=count_all)


def draw_multinomial_batch(
    negatives_by_class: Sequence[np.ndarray],
    class_sizes: tuple[int, int],
    prevalence: Values,
    count: int,
    rng: np.random.Generator,
) -> Batch:
    """Draw ``count`` samples from a population, given its negatives at each threshold as counts or as shares.

    Given a sample's negatives at the two ends of a block, those at a threshold inside are binomial. So they can be
    drawn when they are needed, and still have exactly the distribution of an ordinary sample.
    """

    def get_first_half_share(negatives: np.ndarray, start: np.ndarray, half_width: int) -> np.ndarray:
        first, middle, last = (
            negatives.take(start + offset, mode="clip") for offset in (0, half_width, 2 * half_width)
        )
        return (middle - first) / np.where(last > first, last - first, 1)

    def count_midpoints(blocks: Blocks, half_width: int) -> np.ndarray:
        sizes = (blocks.stop_negatives - blocks.start_negatives).astype(np.int64)
        shares = [get_first_half_share(negatives, blocks.start, half_width) for negatives in negatives_by_class]
        return blocks.start_negatives + rng.binomial(sizes, shares)

    return Batch(count, len(negatives_by_class[0]), class_sizes, prevalence, count_midpoints)


def _resample_clusters(
    sample: Sample, clusters: Clusters, prevalence: Prevalence, count: int, rng: np.random.Generator
) -> Iterator[Batch]:
    """Draw whole clusters with replacement. A resample is the multiplicity of each cluster.

    Its negatives at the edges of wide blocks come from one sparse product. Within a block they are summed row by row.
    """
    threshold_count, row_indices = sample.step_count + 1, sample.get_row_indices(clusters.scores)
    width = 1 if threshold_count <= MAX_DENSE_THRESHOLDS else 2 ** (int(np.log2(threshold_count) / 2) - 2)
    edge_count = -(-threshold_count // width) + 1

    def tally_class(bins: np.ndarray, bin_count: int, class_mask: np.ndarray) -> Any:
        """Return a sparse matrix of one class's subjects, by bin and cluster."""
        coordinates = bins[class_mask], clusters.indices[class_mask]
        return csr_array((clusters.weights[class_mask].astype(float), coordinates), (bin_count, clusters.count))

    by_threshold = [tally_class(row_indices, threshold_count, mask) for mask in clusters.class_masks]
    by_block = [tally_class(-(-row_indices // width), edge_count, mask) for mask in clusters.class_masks]
    class_sizes = np.array([clusters.sum_by_cluster(mask) for mask in clusters.class_masks])

    def create_batch(multiplicities: np.ndarray) -> Batch:
        by_cluster = multiplicities.T.astype(float, order="C")
        edge_negatives = np.array([(tally @ by_cluster).cumsum(0) for tally in by_block])

        def count_midpoints(blocks: Blocks, half_width: int) -> np.ndarray:
            if half_width >= width:
                edges = np.minimum((blocks.start + half_width) // width, edge_count - 1)
                return edge_negatives[:, edges, blocks.sample_index]
            sums = [_sum_first_halves(tally, multiplicities, blocks, half_width) for tally in by_threshold]
            return blocks.start_negatives + sums

        def count_all(index: int) -> np.ndarray:
            return np.cumsum([tally @ multiplicities[index] for tally in by_threshold], axis=1)

        cases, noncases = edge_negatives[:, -1]
        prevalences = cases / (cases + noncases) if prevalence.is_estimated else prevalence.value
        return Batch(len(multiplicities), threshold_count, (cases, noncases), prevalences, count_midpoints, count_all)

    batch_size = max(MAX_ARRAY_SIZE // max(clusters.count, 2 * edge_count), 1)
    for start in range(0, count, batch_size):
        yield create_batch(_draw_multiplicities(class_sizes, min(batch_size, count - start), rng))


def _draw_multiplicities(class_sizes: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return how often each resample draws each cluster. A resample that lacks a class is drawn again."""
    cluster_count, has_class = class_sizes.shape[1], class_sizes > 0
    multiplicities = np.zeros((count, cluster_count), np.min_scalar_type(cluster_count))
    for row in multiplicities:
        while not (has_class & (row > 0)).any(axis=1).all():
            row[:] = np.bincount(rng.integers(cluster_count, size=cluster_count), minlength=cluster_count)
    return multiplicities


def _sum_first_halves(tally: Any, multiplicities: np.ndarray, blocks: Blocks, half_width: int) -> np.ndarray:
    """Return one class's subjects that each block's resample has at the ``half_width`` thresholds after its start."""
    first, stop = (tally.indptr.take(blocks.start + offset + 1, mode="clip") for offset in (0, half_width))
    block_indices = np.repeat(np.arange(len(first)), stop - first)
    entries = np.arange(len(block_indices)) + (stop - (stop - first).cumsum()).take(block_indices)
    copies = multiplicities[blocks.sample_index.take(block_indices), tally.indices.take(entries)]
    return np.bincount(block_indices, tally.data.take(entries) * copies, len(first))
