"""Fitting again what a cell chose, to predict rows that no task has seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ensembench.analysis.ensembles import mixture
from ensembench.core.prediction import HeldOut
from ensembench.core.types import Params
from ensembench.evaluation.averaged import Averaged, FoldMean, Mixture
from ensembench.evaluation.postprocessing import PostprocessorSpec
from ensembench.evaluation.recipe import CodedTable, Recipe
from ensembench.evaluation.task import Tuned
from ensembench.evaluation.tuners import tuner_of
from ensembench.models.folds import Split
from ensembench.models.notes import collect_notes

Final = Tuned | Averaged


@dataclass(frozen=True, eq=False)
class Pick:
    """One candidate of a recipe, and its weight in the final model."""

    recipe: Recipe
    candidate: Params
    weight: float = 1.0


def fit_final(
    recipe: Recipe, picks: Sequence[Pick], params: Params, table: CodedTable, seed: int
) -> Final:
    """On a task's training rows and seed, this is the very model that the task scored."""
    with collect_notes() as notes:
        fits = [tuner_of(pick.recipe).fit(pick.candidate, table, seed) for pick in picks]
    model, oof = _mix(picks, fits, table) if recipe.is_ensemble else fits[0]
    if isinstance(model, Tuned):
        return model
    assert oof is not None, "a mean of models has out-of-fold predictions"
    with collect_notes() as more:
        postprocessor = PostprocessorSpec.of(recipe, table.n_classes).fit(oof, table)
    return Averaged(model, postprocessor, params, [*notes, *more], table.task_type.has_classes)


def held_out_models(
    recipe: Recipe, picks: Sequence[Pick], table: CodedTable, split: Split, seed: int
) -> list[tuple[Final, Split]]:
    """A cell's model, in the parts that hold out the most rows: each with its rows and those.

    A refit has only the test rows. A fold model has its own fold too, and shares the test rows.
    """
    (train, test), own = split, table.take(split[0])
    if not (recipe.is_ensemble or recipe.trial_fingerprints):
        return [(fit_final(recipe, picks, {}, own, seed), split)]
    trials = [tuner_of(pick.recipe).fit_folds(pick.candidate, own, seed) for pick in picks]
    whole, oof = _mix(picks, [(FoldMean(each.members), each.oof) for each in trials], own)
    postprocessor = PostprocessorSpec.of(recipe, table.n_classes).fit(oof)
    folds, models = own.splitter.inner(recipe.inner_folds, seed), []
    for number, (fitted_on, held_out) in enumerate(folds):
        members = tuple(
            (FoldMean((trial.members[number],)), calibrate, weight)
            for trial, (_, calibrate, weight) in zip(trials, whole.members, strict=True)
        )
        rows = train[fitted_on], np.append(train[held_out], test[number :: len(folds)])
        models.append((Averaged(Mixture(members), postprocessor, {}, []), rows))
    return list(models)


def _mix(
    picks: Sequence[Pick],
    fits: Sequence[tuple[Tuned | FoldMean, HeldOut | None]],
    table: CodedTable,
) -> tuple[Mixture, HeldOut]:
    """The ensemble of these picks' models, and its out-of-fold predictions."""
    task_type, weights = table.task_type, [pick.weight for pick in picks]
    spec, members, inner = PostprocessorSpec.for_mixing(task_type), [], []
    for (model, oof), weight in zip(fits, weights, strict=True):
        assert oof is not None, "a member of an ensemble keeps its out-of-fold predictions"
        with collect_notes():
            members.append((model, spec.fit(oof), weight))
        inner.append(spec.calibrated(oof))
    numbers = [task_type.mixable(each.prediction) for each in inner]
    mixed = mixture(numbers, dict(enumerate(weights)), task_type)
    return Mixture(tuple(members)), inner[0].with_prediction(mixed)
