"""From finished tasks to the best method, and to what that one chose."""

from collections.abc import Mapping

import numpy as np

from ensembench.core.outcome import Outcome
from ensembench.evaluation.final import Pick
from ensembench.evaluation.grid import best_position
from ensembench.experiment.compute import member_name
from ensembench.experiment.tasks import Method, Task


def best_method(tasks: list[Task], outcomes: Mapping[str, Outcome]) -> Method | None:
    """By mean headline score, among those that finished every split."""
    merits: dict[Method, list[float]] = {}
    for task in tasks:
        metric = task.method.recipe.headline
        value = outcomes[task.key].metrics.get(metric.name, np.nan)
        merits.setdefault(task.method, []).append(metric.sign * value)
    means = {method: np.mean(each) for method, each in merits.items() if not np.isnan(each).any()}
    return max(means, key=means.__getitem__, default=None)


def picks_of(task: Task, outcomes: Mapping[str, Outcome]) -> list[Pick]:
    """The candidates that a task's final model is made of."""
    if not task.members:
        return [_chosen(task, outcomes)]
    weights, picks = outcomes[task.key].params, []
    for member in task.members:
        recipe = member.method.recipe
        if member_name(member) in weights:
            picks.append(_chosen(member, outcomes, weights[member_name(member)]))
        for trial in member.trials:
            if (name := member_name(trial)) in weights:
                picks.append(Pick(recipe, recipe.candidates[trial.number], weights[name]))
    return picks


def _chosen(task: Task, outcomes: Mapping[str, Outcome], weight: float = 1.0) -> Pick:
    recipe = task.method.recipe
    best = best_position(outcomes[task.key].inner, recipe.headline)
    return Pick(recipe, recipe.candidates[best or 0], weight)
