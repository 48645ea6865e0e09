"""Choosing where a score becomes a decision."""

from dataclasses import dataclass, replace

import numpy as np

from ensembench.core.formulas import Counts, cumulative_counts
from ensembench.core.metrics import Metric
from ensembench.core.prediction import Prediction
from ensembench.core.types import Floats, Integers

# A user's metric is called once for each cut, so it is tried at no more than these.
_MOST_CUTS = 200
_PRIOR_POWERS = np.linspace(0, 1, 11).round(1)


@dataclass(frozen=True)
class Threshold:
    """With two classes, a row is positive from the score `value`.

    With more, it gets the class with the highest probability ÷ prior ** `value`.
    """

    value: float
    priors: tuple[float, ...] = ()

    @property
    def name(self) -> str:
        return "prior_power" if self.priors else "threshold"

    def __call__(self, prediction: Prediction) -> Prediction:
        if self.priors:
            labels = (prediction.probabilities / np.power(self.priors, self.value)).argmax(axis=1)
        else:
            labels = (prediction.scores >= self.value).astype(np.int64)
        return replace(prediction, labels=labels)


def best_threshold(y: Integers, prediction: Prediction, metric: Metric) -> Threshold | None:
    """The best for a metric of labels. None when the scores are constant and separate nothing.

    A cut lies midway between two scores. On a tie the highest cut wins, or the lowest power.
    """
    if prediction.n_classes > 2:
        counts = np.bincount(y, minlength=prediction.n_classes).clip(min=1)
        priors = tuple((counts / counts.sum()).tolist())
        return _best_of([Threshold(float(p), priors) for p in _PRIOR_POWERS], y, prediction, metric)
    levels, tp, fp = cumulative_counts(y, prediction.scores)
    if len(levels) == 1:
        return None
    cuts = _cuts(levels)
    if metric.of_counts is None:
        tried = np.unique(np.linspace(0, len(levels), _MOST_CUTS).round().astype(int))
        return _best_of([Threshold(float(cut)) for cut in cuts[tried]], y, prediction, metric)
    tp, fp = np.append(0, tp), np.append(0, fp)
    values = metric.of_counts(Counts(tp, fp, fp[-1] - fp, tp[-1] - tp))
    return Threshold(float(cuts[np.argmax(metric.sign * values)]))


def _cuts(levels: Floats) -> Floats:
    """Cut i calls the i highest levels positive: from none of them to all."""
    just_above = np.nextafter(levels, np.inf)
    between = np.maximum(levels[:-1] / 2 + levels[1:] / 2, just_above[1:])
    return np.concatenate([just_above[:1], between, levels[-1:]])


def _best_of(
    thresholds: list[Threshold], y: Integers, prediction: Prediction, metric: Metric
) -> Threshold:
    values = np.array([metric.sign * metric(y, each(prediction)) for each in thresholds])
    return thresholds[int(np.argmax(np.nan_to_num(values, nan=-np.inf)))]
