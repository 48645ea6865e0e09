"""Caruana's ensemble selection with replacement (Caruana et al., ICML 2004)."""

from collections.abc import Mapping, Sequence

import numpy as np

from ensembench.core.metrics import Metric
from ensembench.core.prediction import Prediction
from ensembench.core.task_type import TaskType, task_type_of_target
from ensembench.core.types import Floats, Targets

STEPS = 40
# Differences below this are rounding, and must not choose a member.
_DIGITS = 12


def greedy_weights(y: Targets, members: Sequence[Floats], metric: Metric) -> dict[int, float]:
    """The weights of the best mixture on the way, by the members' positions.

    `members` are out-of-fold probabilities or quantities. Each step adds whichever member helps the
    metric most; the task's loss breaks ties, which a metric of counts is full of.
    """
    task_type = task_type_of_target(y)

    def merit(judge: Metric, mixed: Floats) -> float:
        value = judge.sign * judge(y, task_type.from_mixed(mixed))
        if np.isnan(value):
            return -np.inf
        # A target's unit may be of any size, so there it is significant digits that count.
        has_units = task_type.has_units(judge.name)
        return float(f"{value:.{_DIGITS}g}") if has_units else round(value, _DIGITS)

    total = np.zeros_like(members[0])
    picks: list[int] = []
    merits = []
    for step in range(1, STEPS + 1 if len(members) > 1 else 2):
        values = [merit(metric, (total + member) / step) for member in members]
        best = max(values)
        tied = [position for position, value in enumerate(values) if value == best]
        losses = [merit(task_type.ensemble_loss, (total + members[i]) / step) for i in tied]
        picks.append(tied[int(np.argmax(losses))])
        merits.append((best, max(losses)))
        total += members[picks[-1]]
    kept = picks[: merits.index(max(merits)) + 1]
    return {position: kept.count(position) / len(kept) for position in sorted(set(kept))}


def mixture(
    members: Sequence[Floats], weights: Mapping[int, float], task_type: TaskType
) -> Prediction:
    mixed = np.sum([weight * members[position] for position, weight in weights.items()], axis=0)
    return task_type.from_mixed(mixed)
