"""The metrics' arithmetic. A ratio is 0 where its denominator is.

It follows scikit-learn's step for step, so that two candidates tie here exactly when they tie in
``GridSearchCV``, and it skips scikit-learn's checks of the input, which cost more than the sums
when an ensemble tries thousands of mixtures.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ensembench.core.types import Floats, Integers

_TINY = np.finfo(np.float64).eps


class Counts(NamedTuple):
    """Of two classes. Each is a number, or an array with an entry per threshold or per class."""

    tp: Any
    fp: Any
    tn: Any
    fn: Any


def confusion(y: Integers, predicted: Integers, n_classes: int) -> Integers:
    """True classes down, predicted ones across."""
    cells = np.bincount(n_classes * y + predicted, minlength=n_classes**2)
    return cells.reshape(n_classes, n_classes)


def count(y: Integers, predicted: Integers) -> Counts:
    return counts_of(confusion(y, predicted, 2))


def counts_of(matrix: Integers) -> Counts:
    tn, fp, fn, tp = matrix.ravel().tolist()
    return Counts(tp, fp, tn, fn)


def _ratio(numerator: Any, denominator: Any) -> Any:
    return numerator / np.where(denominator == 0, np.inf, denominator)


def accuracy(c: Counts) -> Any:
    return _ratio(c.tp + c.tn, sum(c))


def precision(c: Counts) -> Any:
    return _ratio(c.tp, c.tp + c.fp)


def recall(c: Counts) -> Any:
    return _ratio(c.tp, c.tp + c.fn)


def specificity(c: Counts) -> Any:
    return _ratio(c.tn, c.tn + c.fp)


def balanced_accuracy(c: Counts) -> Any:
    return (specificity(c) + recall(c)) / 2


def f1(c: Counts) -> Any:
    return _ratio(2.0 * c.tp, 2 * c.tp + c.fp + c.fn)


def gmean(c: Counts) -> Any:
    return np.sqrt(specificity(c) * recall(c))


def mcc(c: Counts) -> Any:
    predicted_spread = 2.0 * (c.tp + c.fp) * (c.tn + c.fn)
    true_spread = 2.0 * (c.tp + c.fn) * (c.tn + c.fp)
    return _ratio(2.0 * (c.tp * c.tn - c.fp * c.fn), np.sqrt(predicted_spread * true_spread))


def macro(formula: Callable[[Counts], Any]) -> Callable[[Integers], Any]:
    """The mean over the classes that occur or are predicted, each against the rest."""

    def of_confusion(matrix: Integers) -> Any:
        tp, true, predicted = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
        each = Counts(tp, predicted - tp, matrix.sum() - true - predicted + tp, true - tp)
        return formula(each)[true + predicted > 0].mean()

    return of_confusion


def recalls(matrix: Integers) -> Floats:
    """Of the classes that occur."""
    true = matrix.sum(axis=1)
    found: Floats = matrix.diagonal()[true > 0] / true[true > 0]
    return found


def multiclass_gmean(matrix: Integers) -> Any:
    each = recalls(matrix)
    return np.prod(each ** (1 / len(each)))


def multiclass_mcc(matrix: Integers) -> Any:
    true, predicted = matrix.sum(axis=1, dtype=float), matrix.sum(axis=0, dtype=float)
    rows = true.sum()
    spreads = (rows**2 - predicted @ predicted) * (rows**2 - true @ true)
    return _ratio(matrix.trace() * rows - true @ predicted, np.sqrt(spreads))


def cumulative_counts(positive: Any, scores: Floats) -> tuple[Floats, Floats, Floats]:
    """The distinct scores from the highest, and the true and false positives down to each."""
    order = np.argsort(scores)[::-1]
    ordered = scores[order]
    ends = np.append(np.flatnonzero(ordered[1:] != ordered[:-1]), len(scores) - 1)
    tp = np.cumsum(positive[order], dtype=np.float64)[ends]
    return ordered[ends], tp, 1 + ends - tp


def roc_auc(positive: Any, scores: Floats) -> float:
    _, tp, fp = cumulative_counts(positive, scores)
    corners = np.ones(len(tp), dtype=bool)
    corners[1:-1] = np.logical_or(np.diff(fp, 2), np.diff(tp, 2))
    tp, fp = np.append(0, tp[corners]), np.append(0, fp[corners])
    return float(np.trapezoid(tp / tp[-1], fp / fp[-1]))


def average_precision(positive: Any, scores: Floats) -> float:
    _, tp, fp = cumulative_counts(positive, scores)
    found = np.append((tp / tp[-1])[::-1], 0)
    return max(0.0, float(-np.sum(np.diff(found) * (tp / (tp + fp))[::-1])))


def log_loss(y: Integers, proba: Floats) -> float:
    return float(-np.log(np.clip(proba[np.arange(len(y)), y], _TINY, 1 - _TINY)).mean())


def brier(y: Integers, proba: Floats) -> float:
    """From 0 to 1 for two classes, and from 0 to 2 for more."""
    if proba.shape[1] == 2:
        return float(np.mean((proba[:, 1] - y) ** 2))
    return float(np.mean(np.sum((proba - np.eye(proba.shape[1])[y]) ** 2, axis=1)))


def rmse(y: Floats, predicted: Floats) -> float:
    return float(np.sqrt(np.mean((y - predicted) ** 2)))


def mae(y: Floats, predicted: Floats) -> float:
    return float(np.mean(np.abs(predicted - y)))


def r2(y: Floats, predicted: Floats) -> float:
    """For a constant target, 1 if it is met exactly and otherwise 0."""
    unexplained, total = np.sum((y - predicted) ** 2), np.sum((y - y.mean()) ** 2)
    return float(1 - unexplained / total if total else unexplained == 0)
