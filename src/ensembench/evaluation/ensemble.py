"""`ensemble: greedy`: a mixture of models, chosen on their inner predictions. Nothing is fitted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ensembench.analysis.ensembles import greedy_weights, mixture
from ensembench.core.outcome import Outcome
from ensembench.core.prediction import HeldOut
from ensembench.core.task_type import task_type_of_target
from ensembench.evaluation.grid import SearchError
from ensembench.evaluation.postprocessing import PostprocessorSpec
from ensembench.evaluation.recipe import CodedTable, Recipe
from ensembench.evaluation.task import scored
from ensembench.models.notes import collect_notes


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's predictions on one split. Only `oof` may train anything; `test` judges it."""

    oof: HeldOut
    test: HeldOut

    @classmethod
    def of(cls, outcome: Outcome) -> "Predictions | None":
        return cls(outcome.oof, outcome.test) if outcome.oof and outcome.test else None

    def mixable(self) -> "Predictions":
        """With probabilities, if they are of classes."""
        spec = PostprocessorSpec.for_mixing(task_type_of_target(self.oof.y))
        with collect_notes():
            calibrate = spec.fit(self.oof)
        test = self.test.with_prediction(calibrate(self.test.prediction))
        return Predictions(spec.calibrated(self.oof), test)


def select(
    spec: PostprocessorSpec, members: Sequence[Predictions]
) -> tuple[dict[int, float], Predictions]:
    """The weights by position, and the mixture's predictions."""
    first, task_type = members[0], task_type_of_target(members[0].oof.y)
    inner = [task_type.mixable(each.oof.prediction) for each in members]
    outer = [task_type.mixable(each.test.prediction) for each in members]
    weights = greedy_weights(first.oof.y, inner, spec.smooth_metric(task_type))
    oof, test = (mixture(each, weights, task_type) for each in (inner, outer))
    return weights, Predictions(first.oof.with_prediction(oof), first.test.with_prediction(test))


def combine(recipe: Recipe, members: Mapping[str, Outcome], table: CodedTable) -> Outcome:
    """The ensemble's cell, from grids' cells and searches' trials by name."""
    usable = {name: found for name, each in members.items() if (found := Predictions.of(each))}
    if not usable:
        raise SearchError("every model failed, so there is nothing to combine")
    spec, names = PostprocessorSpec.of(recipe, table.n_classes), list(usable)
    weights, mixed = select(spec, [each.mixable() for each in usable.values()])
    with collect_notes() as notes:
        postprocessor = spec.fit(mixed.oof, table)
        test = mixed.test.with_prediction(postprocessor(mixed.test.prediction))
        outcome = scored(recipe, table, postprocessor, test, mixed.oof)
    chosen = [members[names[position]] for position in weights]
    total = sum(sum(each.seconds.values()) for each in members.values())
    seconds = {part: sum(each.seconds[part] for each in chosen) for part in ("fit", "predict")}
    return replace(
        outcome,
        note="; ".join(notes),
        params=postprocessor.added_to({names[n]: weight for n, weight in weights.items()}),
        complexity=len(weights),
        seconds=seconds | {"search": total, "total": total},
        inner_score=float(np.mean(spec.fold_scores(mixed.oof))),
    )
