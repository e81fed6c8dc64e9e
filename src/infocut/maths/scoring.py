"""Information as a score for scikit-learn."""

from typing import Any

import numpy as np

from ..errors import InputError
from .table import Table
from .validation import as_float_array, check_same_rows, get_shape, resolve_prevalence


def information_score(
    y_true: Any, y_pred: Any, *, prevalence: float | str, pos_label: Any = None, sample_weight: Any = None
) -> float:
    """Compute the information of predicted labels, for scikit-learn's ``make_scorer``.

    Parameters
    ----------
    y_true, y_pred : array_like
        The true and the predicted labels, as vectors or single columns.
    prevalence : float or "sample"
        The share of cases where the classifier will be used.
    pos_label : scalar, optional
        The label of a case. As in ``roc_curve``, it is needed unless the labels are 0 and 1, or -1 and 1.
    sample_weight : array_like, optional
        Non-negative weights.

    Returns
    -------
    float
        The mutual information in nats (Equation 1), or 0 for a rule that points the wrong way.
    """
    truth, predicted = (_flatten_column(labels) for labels in (y_true, y_pred))
    check_same_rows(truth, predicted, sample_weight)
    truth, predicted = np.asarray(truth), np.asarray(predicted)
    labels = set(truth.tolist()) | set(predicted.tolist())
    listed = ", ".join(sorted(map(repr, labels))[:5])
    if pos_label is None and not (labels <= {0, 1} or labels <= {-1, 1}):
        raise InputError(f"The labels are {listed}. Give pos_label, the label of a case: it is never guessed.")
    pos_label = 1 if pos_label is None else pos_label
    if not np.isscalar(pos_label):
        raise InputError(f"pos_label must be the one label of a case, not {pos_label!r}.")
    if len(labels) != 2 or pos_label not in labels or any(label is None or label != label for label in labels):
        raise InputError(
            f"The labels must be pos_label ({pos_label!r}) and one other, with none missing, not {listed}."
        )
    weights = None if sample_weight is None else as_float_array(sample_weight, "sample_weight")
    if weights is not None and not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError("sample_weight must hold finite numbers of 0 or more.")
    tn, fp, fn, tp = np.bincount(2 * (truth == pos_label) + (predicted == pos_label), weights, 4)
    if not (tp + fn and fp + tn):
        raise InputError("y_true has one class only: information needs cases and non-cases.")
    p = resolve_prevalence(prevalence, (tp + fn) / (tp + fn + fp + tn)).value
    return float(Table.from_negatives(fn, tn, tp + fn, fp + tn, p).directed_information)


def _flatten_column(labels: Any) -> Any:
    return np.ravel(labels) if get_shape(labels)[1:] == (1,) else labels
