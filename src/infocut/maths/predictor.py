"""The one abstraction: a predictor turns thresholds into tables."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from ..errors import InputError
from .criteria import Criterion
from .table import Table, Values, compute_posterior
from .validation import Prevalence, PrevalenceArgument, as_float_array, check_bool, check_same_index, resolve_prevalence
lazy from .model.parametric import Model
lazy from .sample.empirical import Sample

NEEDS_PREDICTOR = "build one with Predictor.from_scores or Predictor.from_distributions"
MAX_DIGITS = 17  # significant ones, which identify any double


class Predictor(ABC):
    """A score that predicts the state. Build one with `from_distributions` or `from_scores`.

    A subject is positive if score > threshold, or score < threshold with ``lower_is_case``. Internally scores are
    *oriented*: multiplied by ``sign``, so that higher always points to a case.
    """

    prevalence: float | None = None
    """The share of cases among the observed subjects, if there are any."""
    refinement_count = 0
    """How often a search should subdivide the thresholds of `get_negative_rates`, if those are not exhaustive."""

    def __init__(self, lower_is_case: bool | None) -> None:
        self.is_direction_stated = lower_is_case is not None
        self.lower_is_case = self.is_direction_stated and check_bool(lower_is_case, "lower_is_case")

    @staticmethod
    def from_distributions(cases: Any, noncases: Any, *, lower_is_case: bool | None = None) -> Model:
        """Build a model from the two classes' distributions of the score.

        Parameters
        ----------
        cases, noncases : continuous ``scipy.stats`` distribution
            Frozen, such as ``stats.norm(1, 2)``, or a random variable, such as ``stats.Normal()``.
        lower_is_case : bool, optional
            Whether lower scores point to a case. If it is omitted, higher ones do, and a search rejects a score
            that clearly runs the other way.

        Returns
        -------
        Model
        """
        return Model.from_scipy(cases, noncases, lower_is_case)

    @staticmethod
    def from_scores(
        scores: Any, is_case: Any, *, weights: Any = None, clusters: Any = None, lower_is_case: bool | None = None
    ) -> Sample:
        """Build a sample from observed scores.

        Parameters
        ----------
        scores : array_like
            One score for each row. Rows with a missing score or state are dropped, and counted in ``n_dropped``.
        is_case : array_like
            True or 1 for a case, and False or 0 for a non-case.
        weights : array_like of int, optional
            The number of subjects that each row stands for.
        clusters : array_like, optional
            Each row's field or patient. Every interval then allows for correlation within clusters.
        lower_is_case : bool, optional
            As for `from_distributions`.

        Returns
        -------
        Sample
        """
        return Sample(scores, is_case, weights, clusters, lower_is_case)

    @property
    def sign(self) -> int:
        """-1 if lower scores point to a case, else 1."""
        return -1 if self.lower_is_case else 1

    @property
    def step_count(self) -> int:
        """The number of thresholds at which the table jumps: a sample's distinct scores."""
        return 0

    def orient(self, values: Values) -> Values:
        """Convert scores to oriented scores, or back."""
        return 0.0 - values if self.lower_is_case else values  # subtraction gives no negative zero

    def table(self, threshold: Values, prevalence: Values) -> Table:
        """Return the 2x2 table at each threshold.

        Parameters
        ----------
        threshold : float or array_like
            In the score's units.
        prevalence : float, array_like or "sample"
            It broadcasts against ``threshold``.

        Returns
        -------
        Table
        """
        check_same_index(threshold, prevalence)
        if isinstance(prevalence, str | Prevalence):
            prevalence = self.resolve_prevalence(prevalence).value
        return self.get_oriented_table(self._orient_thresholds(threshold)).at(prevalence)

    def table_or_limit(self, threshold: float, prevalence: float) -> Table:
        """Return the table at one threshold. At an infinite one, a model gives the limit that its tables approach."""
        return self.table(threshold, prevalence)

    def posterior_probability(self, score: Values, prevalence: PrevalenceArgument) -> Values:
        """Return the probability that a subject with exactly this score is a case.

        A sample's is a monotone (isotonic) fit with no correction for optimism. It passes a threshold probability at
        the threshold of greatest net benefit.

        Parameters
        ----------
        score : float or array_like
        prevalence : float or "sample"

        Returns
        -------
        float or ndarray
            NaN where neither of a model's classes has that score.
        """
        p = self.resolve_prevalence(prevalence).value
        return compute_posterior(self.get_likelihood_ratio(self._orient_thresholds(score)), p)

    def resolve_prevalence(self, prevalence: PrevalenceArgument) -> Prevalence:
        return resolve_prevalence(prevalence, self.prevalence)

    def check_direction(self) -> None:
        """Reject a score that clearly runs the other way, unless its direction was stated."""
        if not self.is_direction_stated and self.is_reversed:
            raise InputError(
                f"No threshold is reliably better than chance (AUC {self.auc:.3f}): is lower the case? Then build the "
                "predictor with lower_is_case=True. If not, check the labels, or insist with lower_is_case=False."
            )

    def _orient_thresholds(self, threshold: Values) -> np.ndarray:
        thresholds = as_float_array(threshold, "threshold")
        if np.isnan(thresholds).any():
            raise InputError("A threshold is missing (NaN): give a number.")
        return self.orient(thresholds)

    @abstractmethod
    def get_oriented_table(self, oriented: np.ndarray) -> Table:
        """Return the table at oriented thresholds, with NaN for its prevalence."""

    @abstractmethod
    def get_likelihood_ratio(self, oriented: np.ndarray) -> Values:
        """Return the likelihood ratio of a subject who has exactly this oriented score."""

    @abstractmethod
    def find_candidates(self, criterion: Criterion, prevalence: float) -> tuple[np.ndarray, np.ndarray]:
        """Return thresholds that are sure to include every optimum, and their objectives."""

    @abstractmethod
    def find_ranges_above(self, floor: float, criterion: Criterion, prevalence: float) -> np.ndarray:
        """Return the ends of each range of thresholds whose objective is at least ``floor``, one range to a row."""

    @abstractmethod
    def get_negative_rates(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return oriented thresholds that cover the scale, with FNP and TNP at each, which rise from 0 to 1."""

    @abstractmethod
    def curve(self, prevalence: PrevalenceArgument) -> tuple[np.ndarray, Table]:
        """Return enough thresholds to draw any curve, from everyone positive to nobody positive, and their table."""

    @abstractmethod
    def span(self, tail: float) -> tuple[float, float]:
        """Return the finite range of scores that omits at most the share ``tail`` of either class at either end."""

    @abstractmethod
    def rounded(self, threshold: float) -> float:
        """Return ``threshold`` in the fewest digits that split the subjects as it does."""

    @property
    @abstractmethod
    def auc(self) -> float:
        """The area under the ROC curve: the probability that a case outranks a non-case, ties counting half."""

    @property
    @abstractmethod
    def is_reversed(self) -> bool:
        """Whether the AUC is clearly below one half."""
