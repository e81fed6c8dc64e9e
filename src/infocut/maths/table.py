"""The 2x2 prediction-realization table, and every measure defined on it."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
lazy import pandas as pd

from ..errors import InputError
from .results import Result
from .validation import as_counts, as_proportions, check_broadcastable, check_same_index

Values = Any
"""A float or an array of floats."""

FRAME_COLUMNS = (
    "prevalence", "tpp", "fpp", "fnp", "tnp", "ppv", "npv",
    "youden", "psep", "lr_positive", "lr_negative", "information", "capacity",
)  # fmt: skip

MIN_DENOMINATOR = 1e-307  # added to a denominator that may be 0
MIN_LOG1P_ARGUMENT = 2**-53 - 1  # the least argument for which log1p is finite
_suppress_float_warnings = np.errstate(divide="ignore", invalid="ignore", over="ignore")


@_suppress_float_warnings
def _compute_odds(likelihood_ratio: Values, prevalence: Values) -> Values:
    """Return the posterior odds of being a case, by Bayes' rule."""
    return likelihood_ratio * np.divide(prevalence, 1 - prevalence)


@_suppress_float_warnings
def compute_posterior(likelihood_ratio: Values, prevalence: Values) -> Values:
    """Return the posterior probability of being a case, which is 1 where the odds are infinite."""
    return 1 / (1 + 1 / _compute_odds(likelihood_ratio, prevalence))


@dataclass(frozen=True, eq=False, repr=False)
class Table(Result):
    """A binary test at a prevalence: the papers' prediction-realization table.

    Build one with `from_counts`, `from_rates` or `Predictor.table`. The fields broadcast, and what is undefined (0/0)
    is NaN. All four conditional rates are stored, because ``1 - rate`` loses the tails.

    Attributes
    ----------
    tpp, fpp, fnp, tnp : float or ndarray
        The true positive, false positive, false negative and true negative rates. TPP is the sensitivity, and TNP
        the specificity.
    prevalence : float or ndarray
        The share of cases.
    ratios : tuple, optional
        The two likelihood ratios, which a model knows even where its rates underflow to zero.
    """

    tpp: Values
    fpp: Values
    fnp: Values
    tnp: Values
    prevalence: Values
    ratios: tuple[Values, Values] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        check_broadcastable(self.tpp, self.fpp, self.fnp, self.tnp, self.prevalence)

    @classmethod
    def from_counts(cls, *, tp: Values, fp: Values, fn: Values, tn: Values, prevalence: Values = None) -> Self:
        """Build the table of observed counts.

        Parameters
        ----------
        tp, fp, fn, tn : int or array_like
            The numbers of true and false positives, and of false and true negatives.
        prevalence : float or array_like, optional
            By default, the share of cases among the counts.

        Returns
        -------
        Table
        """
        check_same_index(tp, fp, fn, tn, prevalence)
        tp, fp, fn, tn = (as_counts(n, name) for n, name in [(tp, "tp"), (fp, "fp"), (fn, "fn"), (tn, "tn")])
        check_broadcastable(tp, fp, fn, tn)
        cases, noncases = tp + fn, fp + tn
        if np.any(cases == 0) or np.any(noncases == 0):
            raise InputError("The table has one class only: it needs a case (tp + fn) and a non-case (fp + tn).")
        table = cls.from_negatives(fn, tn, cases, noncases, cases / (cases + noncases))
        return table if prevalence is None else table.at(prevalence)

    @classmethod
    def from_negatives(cls, fn: Values, tn: Values, cases: Values, noncases: Values, prevalence: Values) -> Self:
        """Build a table from the negatives and the sizes of the two classes, which are not checked."""
        return cls((cases - fn) / cases, (noncases - tn) / noncases, fn / cases, tn / noncases, prevalence)

    @classmethod
    def from_rates(cls, *, sensitivity: Values, specificity: Values, prevalence: Values) -> Self:
        """Build the table of a test with known rates.

        Parameters
        ----------
        sensitivity, specificity, prevalence : float or array_like
            Proportions, which broadcast against each other.

        Returns
        -------
        Table
        """
        check_same_index(sensitivity, specificity, prevalence)
        tpp, tnp = as_proportions(sensitivity, "sensitivity"), as_proportions(specificity, "specificity")
        return cls(tpp, 1 - tnp, 1 - tpp, tnp, as_proportions(prevalence, "prevalence"))

    @classmethod
    def from_no_test(cls, prevalence: float) -> Self:
        """Build the two tables of treating all and of treating none."""
        return cls.from_rates(sensitivity=[1, 0], specificity=[0, 1], prevalence=prevalence)

    def at(self, prevalence: Values) -> Self:
        """Return the same test at another ``prevalence``, or at an array of them."""
        return replace(self, prevalence=as_proportions(prevalence, "prevalence"))

    @property
    def joint(self) -> np.ndarray:
        """The joint probabilities: rows are the results (+, -), columns the states (case, non-case)."""
        p, q = self.prevalence, 1 - self.prevalence
        cells = np.broadcast_arrays(p * self.tpp, q * self.fpp, p * self.fnp, q * self.tnp)
        return np.reshape(cells, (2, 2, *cells[0].shape))

    @property
    @_suppress_float_warnings
    def lr_positive(self) -> Values:
        """TPP / FPP, the factor by which a positive result multiplies the odds of being a case."""
        return self.ratios[0] if self.ratios else np.divide(self.tpp, self.fpp)

    @property
    @_suppress_float_warnings
    def lr_negative(self) -> Values:
        """FNP / TNP, the factor by which a negative result multiplies the odds of being a case."""
        return self.ratios[1] if self.ratios else np.divide(self.fnp, self.tnp)

    @property
    def ppv(self) -> Values:
        """The probability of being a case after a positive result. NaN if nobody tests positive."""
        return compute_posterior(self.lr_positive, self.prevalence)

    @property
    def npv(self) -> Values:
        """The probability of being a non-case after a negative result. NaN if nobody tests negative."""
        return 1 / (1 + _compute_odds(self.lr_negative, self.prevalence))

    @property
    def one_minus_npv(self) -> Values:
        """The probability of being a case after a negative result, accurate even when NPV rounds to 1."""
        return compute_posterior(self.lr_negative, self.prevalence)

    @property
    def youden(self) -> Values:
        """Youden's J = TPP - FPP, written as a determinant so that it keeps its digits in both tails."""
        return self.tpp * self.tnp - self.fpp * self.fnp

    @property
    def psep(self) -> Values:
        """The index of separation, PPV - (1 - NPV). Shiu and Gatsonis's distance r is 1 - PSEP."""
        return self.ppv - self.one_minus_npv

    def net_benefit(self, risk: Values) -> Values:
        """Return the net benefit for each subject (Vickers and Elkin 2006).

        Parameters
        ----------
        risk : float or array_like
            The threshold probability: the risk at which treatment is just worth it. It is below 1.

        Returns
        -------
        float or ndarray
            The share of true positives, less that of false positives times risk / (1 − risk).
        """
        return self.prevalence * self.tpp - (1 - self.prevalence) * self.fpp * self._get_threshold_odds(risk, "risk")

    def incremental_net_benefit(self, threshold_probability: Values) -> Values:
        """Return the net benefit, less that of the better of treating all and treating none.

        Parameters
        ----------
        threshold_probability : float or array_like
            The risk at which treatment is just worth it. It is below 1.

        Returns
        -------
        float or ndarray
            In cases for each subject. It is positive exactly where 1 − NPV < ``threshold_probability`` < PPV.
        """
        return np.minimum(self.gain_over_treating_all(threshold_probability), self.net_benefit(threshold_probability))

    def gain_over_treating_all(self, threshold_probability: Values) -> Values:
        """Return the net benefit less that of treating all, from the negatives alone so that no digits cancel."""
        odds = self._get_threshold_odds(threshold_probability, "threshold_probability")
        return (1 - self.prevalence) * self.tnp * odds - self.prevalence * self.fnp

    def _get_threshold_odds(self, threshold_probability: Values, name: str) -> Values:
        """Return the number of true positives that one false positive cancels."""
        probability = as_proportions(threshold_probability, name)
        if np.any(probability == 1):
            raise InputError(f"{name} must be below 1: at 1, no true positive could make up for a false one.")
        check_broadcastable(self.tpp, self.fpp, self.prevalence, probability)
        return probability / (1 - probability)

    @property
    def above_diagonal(self) -> Values:
        """Whether TPP > FPP, so that a positive result is evidence for being a case."""
        return self.lr_positive > self.lr_negative if self.ratios else self.tpp > self.fpp

    def _compute_divergences(self) -> tuple[Values, Values]:
        """Return the Kullback-Leibler divergence of each class's results from everyone's, in nats."""
        p, q, j = self.prevalence, 1 - self.prevalence, self.youden
        # Each ratio of Equation 2 is 1 plus a multiple of J, so log1p stays accurate beside the diagonal.
        # The two guards keep every logarithm finite, which makes an empty cell contribute exactly 0.
        positive = j / (p * self.tpp + q * self.fpp + MIN_DENOMINATOR)
        negative = j / (p * self.fnp + q * self.tnp + MIN_DENOMINATOR)

        def compute_log(excess: Values) -> Values:
            return np.log1p(np.maximum(excess, MIN_LOG1P_ARGUMENT))

        return (
            self.tpp * compute_log(q * positive) + self.fnp * compute_log(-q * negative),
            self.fpp * compute_log(-p * positive) + self.tnp * compute_log(p * negative),
        )

    @property
    def information(self) -> Values:
        """The mutual information of result and state in nats. Never negative.

        It is the sum over the four cells of P(result, state) log[P(result, state) / (P(result) P(state))]: Equation 1
        of Hughes, Kopetzky and McRoberts (2020). multilevel.py extends it to more levels, and model/parametric.py to
        a continuous score.
        """
        cases, noncases = self._compute_divergences()
        return np.maximum(self.prevalence * cases + (1 - self.prevalence) * noncases, 0.0)

    @property
    def directed_information(self) -> Values:
        """The information, or 0 for a rule that points the wrong way."""
        return self.information * self.above_diagonal

    @property
    @_suppress_float_warnings
    def capacity_prevalence(self) -> Values:
        """The prevalence at which the test is most informative. NaN on the diagonal, where all give 0.

        There the two divergences are equal, which fixes the log odds of a positive result in closed form.
        They are found as a shift from prevalence 1/2, where nothing large cancels beside the diagonal.
        """
        cases, noncases = self.at(0.5)._compute_divergences()
        positive, negative, j = (self.tpp + self.fpp) / 2, (self.fnp + self.tnp) / 2, self.youden
        shift = np.expm1((cases - noncases) / j)
        prevalence = 0.5 + np.divide(positive, j) * negative * shift / (1 + positive * shift)
        bounded = np.clip(prevalence, 1 / np.e, 1 - 1 / np.e)  # the bounds of any 2x2 channel
        return np.where(j == 0, np.nan, bounded)[()]

    @property
    def capacity(self) -> Values:
        """The channel capacity C in nats: the greatest information over all prevalences."""
        return self.at(np.nan_to_num(self.capacity_prevalence, nan=0.5)).information

    def to_frame(self) -> pd.DataFrame:
        """Return every measure, with one row for each table that the fields broadcast to."""
        columns = np.broadcast_arrays(*(getattr(self, name) for name in FRAME_COLUMNS))
        return pd.DataFrame({name: column.ravel() for name, column in zip(FRAME_COLUMNS, columns, strict=True)})
