"""Choosing the score from which a row is called positive."""

import numpy as np

from ensembench.core.types import Floats, Integers
from ensembench.evaluation.metrics import OF_COUNTS, Counts


def best_threshold(y: Integers, scores: Floats, metric: str) -> float | None:
    """The cut that maximises the metric, midway between two scores; the highest one on a tie.

    None when the scores are constant, since no cut then separates anything.
    """
    levels, level_of_row = np.unique(-scores, return_inverse=True)
    if len(levels) == 1:
        return None
    levels = -levels
    tp, fp = (
        np.append(0, np.cumsum(np.bincount(level_of_row[y == label], minlength=len(levels))))
        for label in (1, 0)
    )
    # Entry i calls the i highest levels positive: from none of them to all.
    best = int(np.argmax(OF_COUNTS[metric](Counts(tp, fp, fp[-1] - fp, tp[-1] - tp))))
    if best == len(levels):
        return float(levels[-1])
    just_above = np.nextafter(levels[best], np.inf)
    if best == 0:
        return float(just_above)
    return float(max(levels[best - 1] / 2 + levels[best] / 2, just_above))


def above(scores: Floats, threshold: float) -> Integers:
    return (scores >= threshold).astype(np.int64)
