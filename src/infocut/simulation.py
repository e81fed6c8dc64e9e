"""Draw repeated samples from a model, and compare their optimal thresholds with the model's."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass
from functools import lru_cache
from itertools import chain, product
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from .errors import InputError
from .maths.criteria import UNCONSTRAINED_CRITERIA
from .maths.inference.block_search import Batch, Blocks, search_batch
from .maths.inference.bootstrap import MAX_RESAMPLES, Bootstrap, bootstrap
from .maths.measures import HEADLINE_MEASURES
from .maths.model.parametric import Model
from .maths.optimization import Optimum, best_threshold
from .maths.predictor import Predictor
from .maths.sample.auc import auc_interval
from .maths.validation import check_integer, check_open_proportion, create_generator

BATCH_SIZE = 1000  # samples that share a seed
MAX_SIZE, MAX_REPETITIONS = 100_000, 10_000_000
INTERVAL_COLUMNS = ["measure", "truth", "apparent", "corrected", "low", "high", "size", "prevalence"]


@lru_cache
def _find_exact_optimum(model: Model, criterion: str, prevalence: float) -> Optimum:
    """Return the population's optimum, which every size and batch of a simulation shares."""
    return best_threshold(model, criterion, prevalence=prevalence)


@dataclass(frozen=True)
class Setting:
    """Samples of one size from one model, of which size × prevalence are cases."""

    model: Model
    size: int
    prevalence: float

    def __post_init__(self) -> None:
        size, p = (
            check_integer(self.size, "A size", 2, MAX_SIZE),
            check_open_proportion(self.prevalence, "A prevalence"),
        )
        if not 1 <= round(size * p) < size:
            raise InputError(f"A sample of {size} at prevalence {p:g} lacks a class. Use larger sizes.")

    @property
    def is_case(self) -> np.ndarray:
        return np.arange(self.size) < round(self.size * self.prevalence)

    def draw_scores(self, cases: Any, noncases: Any, count: int, rng: np.random.Generator) -> np.ndarray:
        """Return the scores of some samples, one to a row, from the distributions that the model was made of."""

        def draw_class(distribution: Any, class_mask: np.ndarray) -> np.ndarray:
            shape = count, int(class_mask.sum())
            return (
                distribution.rvs(shape, random_state=rng)
                if hasattr(distribution, "rvs")
                else distribution.sample(shape, rng=rng)
            )

        return np.c_[draw_class(cases, self.is_case), draw_class(noncases, ~self.is_case)]

    def bootstrap_sample(self, scores: np.ndarray, resamples: int, rng: np.random.Generator) -> Bootstrap | None:
        """Analyse one sample as a report would. Return None if no threshold beats chance."""
        sample = Predictor.from_scores(scores, self.is_case, lower_is_case=self.model.lower_is_case)
        with suppress(InputError):
            return bootstrap(sample, prevalence=self.prevalence, n_resamples=resamples, rng=rng)
        return None

    def find_optima(self, scores: np.ndarray) -> pd.DataFrame:
        """Return the optima of many samples, one to a row of ``scores``, which are continuous and so free of ties."""
        order = self.model.orient(scores).argsort(1)
        cumulative_cases, n_cases = self.is_case[order].cumsum(1), int(self.is_case.sum())

        def count_midpoints(blocks: Blocks, half_width: int) -> np.ndarray:
            negative_counts = np.minimum(blocks.start + half_width, self.size)
            fn = cumulative_cases[blocks.sample_index, negative_counts - 1]
            return np.array([fn, negative_counts - fn])

        batch = Batch(len(scores), self.size + 1, (n_cases, self.size - n_cases), self.prevalence, count_midpoints)
        frames = []
        for name, criterion in UNCONSTRAINED_CRITERIA.items():
            indices, table = search_batch(batch, criterion)
            threshold = np.take_along_axis(scores, np.take_along_axis(order, indices[:, None] - 1, 1), 1).ravel()
            columns = {
                "criterion": name,
                "threshold": threshold,
                "apparent": criterion.measure(table),
                "achieved": criterion.measure(self.model.table(threshold, self.prevalence)),
                "smaller_side": np.minimum(indices, self.size - indices),
                "exact": _find_exact_optimum(self.model, name, self.prevalence).threshold,
            }
            frames.append(pd.DataFrame(columns)[indices > 0])
        return pd.concat(frames).assign(size=self.size, prevalence=self.prevalence)

    def compute_intervals(
        self, scores: np.ndarray, exact: float, resamples: int, rng: np.random.Generator
    ) -> list[Any]:
        """Return the intervals that a report would print for one sample, with the truth beside each."""
        if not (resampled := self.bootstrap_sample(scores, resamples, rng)):
            return []
        area, chosen = auc_interval(resampled.sample), resampled.best.threshold
        truth = self.model.table(chosen, self.prevalence)
        rows = [
            ("auc", self.model.auc, area.value, area.value, area.low, area.high),
            ("threshold", np.clip(exact, scores.min(), scores.max()), chosen, chosen, *resampled.interval),
        ]
        for measure in HEADLINE_MEASURES:
            value, apparent, low, high = astuple(resampled.estimates[measure.name])
            rows.append((measure.name, measure(truth), apparent, value, low, high))
        return [(*row, self.size, self.prevalence) for row in rows]


def information_kept(
    cases: Any,
    noncases: Any,
    *,
    size: int,
    prevalence: float,
    repetitions: int,
    resamples: int = 200,
    seed: int = 0,
    lower_is_case: bool = False,
) -> np.ndarray:
    """Simulate the share of the attainable information that a sample's threshold keeps in the population.

    Parameters
    ----------
    cases, noncases, lower_is_case
        As for `Predictor.from_distributions`.
    size : int
        The subjects in each sample, of which size × prevalence are cases.
    prevalence : float
    repetitions, resamples, seed : int
        The number of samples, the bootstrap resamples of each, and the seed of all draws.

    Returns
    -------
    ndarray
        A row for each sample, with the share kept by three thresholds: its optimum, its steadied threshold, and
        the score at the mean rank of its resamples' optima (bagging without the steadied threshold's guards).
    """
    model, rng = Predictor.from_distributions(cases, noncases, lower_is_case=lower_is_case), create_generator(seed)
    setting = Setting(model, size, prevalence)
    check_integer(repetitions, "repetitions", 1, MAX_REPETITIONS)
    check_integer(resamples, "resamples", 1, MAX_RESAMPLES)
    chosen = np.full((repetitions, 3), np.inf)  # a sample with no threshold keeps nothing
    for row in chosen:
        scores = setting.draw_scores(cases, noncases, 1, rng)[0]
        if resampled := setting.bootstrap_sample(scores, resamples, rng.spawn(1)[0]):
            scores = np.sort(scores)
            mean_rank = np.searchsorted(scores, resampled.thresholds).mean()
            row[:] = resampled.best.threshold, resampled.steadied, scores[min(round(mean_rank), size - 1)]
    return model.table(chosen, prevalence).directed_information / best_threshold(model, prevalence=prevalence).value


def simulate(
    cases: Any,
    noncases: Any,
    *,
    sizes: Sequence[int],
    prevalences: Sequence[float],
    repetitions: int,
    bootstrapped: int = 0,
    resamples: int = 200,
    seed: int = 0,
    n_jobs: int | None = None,
    lower_is_case: bool = False,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Simulate thresholds that are chosen on samples from a model.

    Parameters
    ----------
    cases, noncases, lower_is_case
        As for `Predictor.from_distributions`.
    sizes, prevalences : sequence
        Every combination is a setting.
    repetitions : int
        The samples in each setting.
    bootstrapped, resamples : int
        How many of them are also analysed as a report would, and with how many resamples.
    seed, n_jobs : int
        Each batch of samples has its own stream, so the results do not depend on ``n_jobs``.

    Returns
    -------
    optima, intervals : pandas.DataFrame
        Each sample's optimum by each criterion, and the intervals of the bootstrapped samples beside the truth.
    """
    model = Predictor.from_distributions(cases, noncases, lower_is_case=lower_is_case)
    if np.ndim(sizes) != 1 or np.ndim(prevalences) != 1 or not len(sizes) * len(prevalences):
        raise InputError("sizes and prevalences must each be a list of one or more.")
    check_integer(repetitions, "repetitions", 1, MAX_REPETITIONS)
    check_integer(bootstrapped, "bootstrapped", 0, MAX_REPETITIONS)
    check_integer(resamples, "resamples", 1, MAX_RESAMPLES)
    check_integer(seed, "seed", 0, 2**63)
    for size, p in product(sizes, prevalences):
        Setting(model, size, p)  # which checks them before any work starts

    def simulate_batch(size: int, p: float, start: int, seeds: list[int]) -> tuple[pd.DataFrame, list[Any]]:
        rng = np.random.default_rng(seeds)
        setting = Setting(model, size, p)
        scores = setting.draw_scores(cases, noncases, min(BATCH_SIZE, repetitions - start), rng)
        exact = _find_exact_optimum(model, "information", p).threshold
        # Each sample has its own stream, so a rare draw that NumPy versions make differently changes only that sample.
        analysed = scores[: max(bootstrapped - start, 0)]
        rows = [
            row for sample in analysed for row in setting.compute_intervals(sample, exact, resamples, rng.spawn(1)[0])
        ]
        return setting.find_optima(scores), rows

    settings = product(sizes, enumerate(prevalences), range(0, repetitions, BATCH_SIZE))
    batches = Parallel(n_jobs)(
        delayed(simulate_batch)(n, p, start, [seed, n, i, start]) for n, (i, p), start in settings
    )
    optima, rows = zip(*batches, strict=True)
    return pd.concat(optima, ignore_index=True), pd.DataFrame(chain(*rows), columns=INTERVAL_COLUMNS)
