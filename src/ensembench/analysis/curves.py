"""Curves from the predictions for the test rows of each outer split.

Scores of different splits come from different fits, and need not share a scale. So a curve that
rests on their order is drawn for each split, and for each class against the rest, and averaged.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ensembench.core.formulas import Counts, cumulative_counts
from ensembench.core.prediction import Prediction
from ensembench.core.types import Floats, Integers

Outer = Sequence[tuple[Integers, Prediction]]

RATES = np.linspace(0, 1, 201)


def _cumulative(outer: Outer) -> Iterator[tuple[Floats, Floats]]:
    for y, prediction in outer:
        two = prediction.n_classes == 2
        for k in [1] if two else np.unique(y):
            if 0 < (y == k).sum() < len(y):
                scores = prediction.scores if two else prediction.scores[:, k]
                yield cumulative_counts(y == k, scores)[1:]


def roc(outer: Outer) -> Floats:
    """The mean true positive rate at each false positive rate of `RATES`."""
    curves = [
        np.interp(RATES, np.append(0, fp / fp[-1]), np.append(0, tp / tp[-1]))
        for tp, fp in _cumulative(outer)
    ]
    return np.asarray(np.mean(curves, axis=0))


def precision_recall(outer: Outer) -> Floats:
    """The mean precision at the highest cut that reaches each recall of `RATES`."""
    recalls = np.maximum(RATES - 1e-12, 1e-12)
    curves = [
        (tp / (tp + fp))[np.searchsorted(tp / tp[-1], recalls)] for tp, fp in _cumulative(outer)
    ]
    return np.asarray(np.mean(curves, axis=0))


def reliability(outer: Outer, bins: int = 10) -> tuple[Floats, Floats]:
    """The mean probability and the observed share, in bins of about as many rows each.

    Of two classes it is the positive one's probability, and of more the likeliest one's.
    """
    y, proba = _pooled(outer)
    named = np.ones_like(y) if proba.shape[1] == 2 else proba.argmax(axis=1)
    stated = proba[np.arange(len(y)), named]
    place = np.searchsorted(np.quantile(stated, np.linspace(0, 1, bins + 1)[1:-1]), stated)
    sizes = np.bincount(place)
    means = [np.bincount(place, of)[sizes > 0] / sizes[sizes > 0] for of in (stated, y == named)]
    return means[0], means[1]


def counts_above(outer: Outer, thresholds: Floats) -> Counts:
    """Of two classes, summed over the splits, if a probability above the threshold is positive."""
    y, proba = _pooled(outer)
    tn, fn = (np.searchsorted(np.sort(proba[y == k, 1]), thresholds, side="right") for k in (0, 1))
    return Counts((y == 1).sum() - fn, (y == 0).sum() - tn, tn, fn)


def _pooled(outer: Outer) -> tuple[Integers, Floats]:
    return np.concatenate([y for y, _ in outer]), np.vstack([p.probabilities for _, p in outer])
