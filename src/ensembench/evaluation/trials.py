"""`search:`: each trial is a task of its own, and a cell comes from their predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from time import process_time

import numpy as np

from ensembench.core.outcome import BudgetStep, CandidateScore, Outcome
from ensembench.core.prediction import HeldOut
from ensembench.core.types import Params
from ensembench.evaluation.ensemble import Predictions, select
from ensembench.evaluation.grid import best_position, require_best
from ensembench.evaluation.inner import InnerFolds
from ensembench.evaluation.postprocessing import PostprocessorSpec
from ensembench.evaluation.recipe import CodedTable, Recipe
from ensembench.evaluation.task import complexity, scored
from ensembench.models.fitted import Fitted, Query, predict_mean
from ensembench.models.folds import Split
from ensembench.models.notes import collect_notes, describe_failure
from ensembench.models.stopping import Labelled


@dataclass(frozen=True, eq=False)
class FittedTrial:
    # The final model is their mean.
    members: tuple[Fitted, ...]
    oof: HeldOut


def fit_trial(recipe: Recipe, candidate: Params, table: CodedTable, seed: int) -> FittedTrial:
    model, params = recipe.model.load(), recipe.trial_params(candidate)
    folds = InnerFolds(recipe, table, seed)
    members, predictions = [], []
    for trainer, query, y in zip(folds.trainers, folds.queries, folds.truths, strict=True):
        members.append(trainer.fit(model, params, stop_on=Labelled(query.X, y)))
        predictions.append(predict_mean(members[-1:], query))
    if table.times is not None:
        # No fold model has seen the latest rows, which say most about the future.
        members = [recipe.trainer(table, seed).refit(model, params, members[-1])]
    return FittedTrial(tuple(members), folds.out_of_fold(predictions))


def run_trial(
    recipe: Recipe, candidate: Params, table: CodedTable, split: Split, seed: int
) -> Outcome:
    """A trial that the model refuses has no predictions, and loses as a grid's would."""
    (train, test), started = split, process_time()
    try:
        with collect_notes() as notes:
            trial = fit_trial(recipe, candidate, table.take(train), seed)
            fitted = process_time()
            prediction = predict_mean(trial.members, Query(table.X[test]))
    except MemoryError:
        raise
    except Exception as error:
        seconds = {"fit": process_time() - started, "predict": 0.0}
        return Outcome("refused", describe_failure(error), seconds=seconds)
    sizes = [complexity(recipe.model.load(), member) for member in trial.members]
    return Outcome(
        "ok",
        "; ".join(notes),
        complexity=None if None in sizes else round(np.mean(np.array(sizes))),
        seconds={"fit": fitted - started, "predict": process_time() - fitted},
        test=HeldOut(test, table.y[test], prediction),
        oof=replace(trial.oof, rows=train[trial.oof.rows]),
    )


def select_best_trial(recipe: Recipe, trials: Sequence[Outcome], table: CodedTable) -> Outcome:
    """The cell of a search: the trial with the best inner score, on the outer rows."""
    spec = PostprocessorSpec.of(recipe, getattr(table, "n_classes", table))
    finished = {n: found for n, each in enumerate(trials) if (found := Predictions.of(each))}
    inner = tuple(
        CandidateScore.of(candidate, spec.fold_scores(finished[number].oof))
        if number in finished
        else CandidateScore(candidate, (), trials[number].note)
        for number, candidate in enumerate(recipe.candidates)
    )
    with collect_notes() as notes:
        best = require_best(inner, spec.metric)
        chosen, oof, test = trials[best], finished[best].oof, finished[best].test
        postprocessor = spec.fit(oof, table)
        test = test.with_prediction(postprocessor(test.prediction))
        outcome = scored(recipe, table, postprocessor, test, oof)
    seconds = tuple(sum(each.seconds.values()) for each in trials)
    return replace(
        outcome,
        note="; ".join(filter(None, [chosen.note, *notes])),
        params=postprocessor.added_to(recipe.params | recipe.candidates[best]),
        complexity=chosen.complexity,
        inner=inner,
        seconds=chosen.seconds | {"search": sum(seconds), "total": sum(seconds)},
        inner_score=inner[best].mean,
        budget=_budget(spec, inner, finished),
        trial_seconds=seconds,
    )


def _budget(
    spec: PostprocessorSpec, inner: Sequence[CandidateScore], finished: dict[int, Predictions]
) -> tuple[BudgetStep, ...]:
    def outer_score(each: Predictions) -> float:
        with collect_notes():
            return spec.metric(each.test.y, spec.fit(each.oof)(each.test.prediction))

    members = {number: each.mixable() for number, each in finished.items()}
    tuned: dict[int, float] = {}
    steps = []
    for count in range(1, len(inner) + 1):
        if (best := best_position(inner[:count], spec.metric)) is None:
            continue
        if best not in tuned:
            tuned[best] = outer_score(finished[best])
        ensembled = None
        # Selection costs as much as all the trials that it looks at, so it skips most budgets.
        if count.bit_count() == 1 or count == len(inner):
            pool = [each for number, each in members.items() if number < count]
            ensembled = outer_score(select(spec, pool)[1]) if len(pool) > 1 else tuned[best]
        steps.append(BudgetStep(count, tuned[best], ensembled))
    return tuple(steps)
