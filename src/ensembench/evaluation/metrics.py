"""The metrics. Each is higher when better, and 0 where its denominator is.

The arithmetic follows scikit-learn's step for step, so that two candidates tie here exactly when
they tie in ``GridSearchCV``. The functions of counts also take arrays, one entry per threshold.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from ensembench.core.types import Floats, Integers


class Counts(NamedTuple):
    tp: Any
    fp: Any
    tn: Any
    fn: Any


def count(y: Integers, predicted: Integers) -> Counts:
    tn, fp, fn, tp = np.bincount(2 * y + predicted, minlength=4).tolist()
    return Counts(tp, fp, tn, fn)


def _ratio(numerator: Any, denominator: Any) -> Any:
    return numerator / np.where(denominator == 0, np.inf, denominator)


def _recall(c: Counts) -> Any:
    return _ratio(c.tp, c.tp + c.fn)


def _specificity(c: Counts) -> Any:
    return _ratio(c.tn, c.tn + c.fp)


def _mcc(c: Counts) -> Any:
    predicted_spread = 2.0 * (c.tp + c.fp) * (c.tn + c.fn)
    true_spread = 2.0 * (c.tp + c.fn) * (c.tn + c.fp)
    return _ratio(2.0 * (c.tp * c.tn - c.fp * c.fn), np.sqrt(predicted_spread * true_spread))


OF_COUNTS: dict[str, Callable[[Counts], Any]] = {
    "accuracy": lambda c: _ratio(c.tp + c.tn, sum(c)),
    "balanced_accuracy": lambda c: (_specificity(c) + _recall(c)) / 2,
    "precision": lambda c: _ratio(c.tp, c.tp + c.fp),
    "recall": _recall,
    "f1": lambda c: _ratio(2.0 * c.tp, 2 * c.tp + c.fp + c.fn),
    "mcc": _mcc,
    "gmean": lambda c: np.sqrt(_specificity(c) * _recall(c)),
}
OF_SCORES: dict[str, Callable[[Integers, Floats], Any]] = {
    "roc_auc": roc_auc_score,
    "average_precision": average_precision_score,
}


def all_metrics(y: Integers, predicted: Integers, scores: Floats) -> dict[str, float]:
    counts = count(y, predicted)
    return {
        **counts._asdict(),
        **{name: float(metric(counts)) for name, metric in OF_COUNTS.items()},
        **{name: float(metric(y, scores)) for name, metric in OF_SCORES.items()},
    }
