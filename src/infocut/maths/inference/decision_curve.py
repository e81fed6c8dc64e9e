"""A marker's decision curve: the net benefit of its best threshold, chosen afresh at each threshold probability."""

from contextlib import suppress
from functools import singledispatch
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from ..criteria import Criterion, create_decision_criterion
from ..intervals import draw_confidence_tables
from ..measures import create_gain_measure
from ..optimization import best_threshold
from ..predictor import Predictor
from ..sample.empirical import Sample
from ..table import Table, Values
from ..validation import Prevalence
from .block_search import count_negatives
from .optimism import Optimism
from .resampling import draw_resamples, select_candidates

DEFAULT_RESAMPLES, DRAW_COUNT = 200, 4000  # enough for a plot
MAX_CURVE_RESAMPLES = 10_000
POINT_COUNT, MAX_CURVE_PROBABILITY, MIN_SHOWN_SENSITIVITY = 80, 0.99, 0.2


class DecisionCurve(NamedTuple):
    """Net benefits at each threshold probability. A model's are exact, and have no ``apparent`` or ``interval``."""

    threshold_probabilities: np.ndarray
    prevalence: float
    value: np.ndarray
    apparent: np.ndarray | None = None
    interval: tuple[np.ndarray, np.ndarray] | None = None


def list_threshold_probabilities(predictor: Predictor, prevalence: float, marked: float | None) -> np.ndarray:
    """Return threshold probabilities from near 0 to beyond the ``marked`` one and the PPV of a fairly specific rule.

    They include the prevalence, where the two strategies without a test cross and the curve has a corner.
    """
    table = predictor.curve(prevalence)[1]
    ppv = table.ppv[table.tpp >= MIN_SHOWN_SENSITIVITY].max()
    included = [prevalence, *([marked] if marked else [])]
    limit = min(max(1.2 * ppv, 1.5 * max(included)), MAX_CURVE_PROBABILITY)
    return np.union1d(np.linspace(limit / POINT_COUNT**2, limit, POINT_COUNT), included)


def compute_default_net_benefit(threshold_probability: Values, prevalence: float) -> Values:
    """Return the net benefit of the better of treating all and treating none."""
    return np.maximum(Table(1.0, 1.0, 0.0, 0.0, prevalence).net_benefit(threshold_probability), 0)


@singledispatch
def estimate_decision_curve(
    model: Predictor, probabilities: np.ndarray, prevalence: Prevalence, **_: object
) -> DecisionCurve:
    """Return the curve at threshold ``probabilities``, which lie strictly between 0 and 1."""
    table = model.get_oriented_table(model.get_negative_rates()[0]).at(prevalence.value)
    return DecisionCurve(probabilities, prevalence.value, table.net_benefit(probabilities[:, None]).max(1))


def _select_columns(table: Table, columns: np.ndarray) -> Table:
    """From a table with a row for each resample, return one column of each row."""
    rows = np.arange(len(columns))
    tpp, fpp, fnp, tnp = (rate[rows, columns] for rate in (table.tpp, table.fpp, table.fnp, table.tnp))
    return Table(tpp, fpp, fnp, tnp, table.prevalence[:, 0])


def _resample_tables(
    sample: Sample, indices: np.ndarray, prevalence: Prevalence, count: int, rng: np.random.Generator
) -> Table:
    """Return a table with a row for each resample, and a column for each threshold index."""
    negatives, prevalences = [], []
    for batch in draw_resamples(sample, prevalence, count, rng):
        negatives.append(count_negatives(batch, indices))
        prevalences.append(np.broadcast_to(batch.prevalence, batch.size))
    fn, tn = np.concatenate(negatives).swapaxes(0, 1)
    return Table.from_negatives(fn, tn, fn[:, -1:], tn[:, -1:], np.concatenate(prevalences)[:, None])


def _find_best_index(sample: Sample, criterion: Criterion, prevalence: float) -> int:
    """Return the best threshold index, which is 0 if none is eligible."""
    with suppress(InputError):
        return sample.get_threshold_index(best_threshold(sample, criterion, prevalence=prevalence).threshold)
    return 0


@estimate_decision_curve.register
def _estimate_sample_curve(
    sample: Sample,
    probabilities: np.ndarray,
    prevalence: Prevalence,
    *,
    rng: np.random.Generator,
    n_resamples: int = DEFAULT_RESAMPLES,
    minimum_rates: tuple[float, float] = (0, 0),
) -> DecisionCurve:
    """Estimate each point as `select_strategy` does. All share one set of resamples, so that the curve is smooth."""
    p, tails = prevalence.value, sample.get_tail_probabilities(0.95)
    criteria = [create_decision_criterion(probability, *minimum_rates) for probability in probabilities]
    best_indices = np.array([_find_best_index(sample, criterion, p) for criterion in criteria])
    candidates = np.union1d(select_candidates(sample.step_count + 1, np.array([0, sample.step_count])), best_indices)
    resampled, seed = _resample_tables(sample, candidates, prevalence, n_resamples, rng), rng.integers(2**63)
    draws = {
        index: draw_confidence_tables(
            sample.get_effective_counts(index, sample.step_count, 0.95),
            prevalence,
            DRAW_COUNT,
            np.random.default_rng(seed),
        )
        for index in set(best_indices.tolist())
    }
    gains = np.full((4, len(probabilities)), np.nan)
    for position in np.flatnonzero(best_indices):
        index, columns = int(best_indices[position]), criteria[position].compute_objective(resampled).argmax(1)
        apparent, in_sample = sample.get_table_at(index, p), sample.get_table_at(candidates[columns], p)
        optimism = Optimism(apparent, _select_columns(resampled, columns), in_sample, columns > 0, prevalence)
        gain = optimism.estimate_measure(create_gain_measure(probabilities[position], prevalence), draws[index], tails)
        gains[:, position] = gain.value, gain.apparent, gain.low, gain.high
    corrected, uncorrected, low, high = gains + compute_default_net_benefit(probabilities, p)
    corrected = np.minimum(corrected, uncorrected)  # a negative optimism is the Monte Carlo error of few resamples
    return DecisionCurve(probabilities, p, corrected, uncorrected, (low, high))
