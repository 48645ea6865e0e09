"""Caruana's ensemble selection with replacement (Caruana et al., ICML 2004)."""

from collections.abc import Mapping, Sequence

import numpy as np

from ensembench.core.metrics import METRICS, Metric
from ensembench.core.prediction import Prediction
from ensembench.core.types import Floats, Integers

STEPS = 40
# Differences below this are rounding, and must not choose a member.
_DIGITS = 12


def greedy_weights(y: Integers, members: Sequence[Floats], metric: Metric) -> dict[int, float]:
    """The weights of the best mixture on the way, by the members' positions.

    `members` are out-of-fold probabilities. Each step adds whichever member helps the metric most;
    log loss breaks ties, which a metric of counts is full of.
    """
    total = np.zeros_like(members[0])
    picks: list[int] = []
    merits = []
    for step in range(1, STEPS + 1 if len(members) > 1 else 2):
        values = [_merit(metric, y, (total + member) / step) for member in members]
        best = max(values)
        tied = [position for position, value in enumerate(values) if value == best]
        losses = [_merit(METRICS["log_loss"], y, (total + members[i]) / step) for i in tied]
        picks.append(tied[int(np.argmax(losses))])
        merits.append((best, max(losses)))
        total += members[picks[-1]]
    kept = picks[: merits.index(max(merits)) + 1]
    return {position: kept.count(position) / len(kept) for position in sorted(set(kept))}


def mixture(members: Sequence[Floats], weights: Mapping[int, float]) -> Prediction:
    mixed = np.sum([weight * members[position] for position, weight in weights.items()], axis=0)
    return Prediction.from_proba(mixed.clip(max=1.0))


def _merit(metric: Metric, y: Integers, proba: Floats) -> float:
    value = metric.sign * metric(y, Prediction.from_proba(proba))
    return -np.inf if np.isnan(value) else round(value, _DIGITS)
