"""From a finished task to the candidates that it chose."""

from collections.abc import Mapping

from ensembench.core.outcome import Outcome
from ensembench.evaluation.final import Pick
from ensembench.evaluation.grid import best_position
from ensembench.experiment.compute import member_name
from ensembench.experiment.tasks import Task


def picks_of(task: Task, outcomes: Mapping[str, Outcome]) -> list[Pick]:
    """The candidates that a task's final model is made of."""
    if not task.members:
        return [_chosen(task, outcomes)]
    weights, picks = outcomes[task.key].params, []
    for member in task.members:
        recipe = member.recipe
        if member_name(member) in weights:
            picks.append(_chosen(member, outcomes, weights[member_name(member)]))
        for trial in member.trials:
            if (name := member_name(trial)) in weights:
                picks.append(Pick(recipe, recipe.candidates[trial.number], weights[name]))
    return picks


def _chosen(task: Task, outcomes: Mapping[str, Outcome], weight: float = 1.0) -> Pick:
    recipe = task.recipe
    best = best_position(outcomes[task.key].inner, recipe.headline)
    return Pick(recipe, recipe.candidates[best or 0], weight)
