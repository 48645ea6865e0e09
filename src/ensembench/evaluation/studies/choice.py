"""Choosing from a cross-validated grid: the best candidate, and the simplest that does as well."""

import numpy as np

from ensembench.core.metrics import Metric
from ensembench.results.studies import Record

# Scores are stored to six decimals, so closer means than this are ties.
_TIE = 2e-6


def choose(folds: list[Record], metric: Metric) -> dict[str, int]:
    """Positions by role. A candidate that lacks even one fold is not eligible.

    The simplest has the lowest mean complexity within one standard error of the best, and of
    those the best score. There is none if complexity is unknown, or the same throughout.
    """
    if any(fold["status"] != "ok" for fold in folds):
        return {}
    scores = metric.sign * np.array([fold[f"test_{metric.name}"] for fold in folds], dtype=float)
    sizes = np.array([fold["complexity"] for fold in folds], dtype=float).mean(axis=0)
    means = scores.mean(axis=0)
    scored = ~np.isnan(means)
    if not scored.any():
        return {}
    best = int(np.argmax(means >= means[scored].max() - _TIE))
    if np.isnan(sizes[scored]).any() or np.ptp(sizes[scored]) == 0:
        return {"best": best}
    error = scores[:, best].std(ddof=1) / np.sqrt(len(folds)) if len(folds) > 1 else 0.0
    close = np.flatnonzero(means >= means[best] - error - _TIE)
    smallest = close[sizes[close] == sizes[close].min()]
    simplest = smallest[np.argmax(means[smallest] >= means[smallest].max() - _TIE)]
    return {"best": best, "simplest": int(simplest)}
