"""`search:`: each trial is a task of its own, and a cell comes from their predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from time import process_time

import numpy as np

from ensembench.core.outcome import STOPPED, BudgetStep, CandidateScore, Outcome
from ensembench.core.prediction import HeldOut, Prediction
from ensembench.core.types import Params
from ensembench.evaluation.ensemble import Predictions, select
from ensembench.evaluation.grid import best_position, require_best
from ensembench.evaluation.inner import InnerFolds
from ensembench.evaluation.postprocessing import PostprocessorSpec
from ensembench.evaluation.race import bar_of, is_behind, round_of
from ensembench.evaluation.recipe import CodedTable, Recipe
from ensembench.evaluation.task import complexity, scored
from ensembench.models.fitted import Fitted, Query, predict_mean
from ensembench.models.folds import Split
from ensembench.models.notes import collect_notes, describe_failure
from ensembench.models.stopping import Labelled


@dataclass(frozen=True, eq=False)
class FittedTrial:
    """A trial's models, whose mean is its final model, and its out-of-fold predictions."""

    members: tuple[Fitted, ...]
    oof: HeldOut


class _OutracedError(Exception):
    """A trial fell clearly behind an earlier one."""


def fit_folds(
    recipe: Recipe,
    params: Params,
    table: CodedTable,
    seed: int,
    *,
    stop_early: bool,
    bar: HeldOut | None = None,
) -> FittedTrial:
    """A model for each inner fold. A booster may stop early on its fold's held-out rows."""
    model, folds = recipe.model.load(), InnerFolds(recipe, table, seed)
    members, predictions = [], list[Prediction]()
    for trainer, query, y in zip(folds.trainers, folds.queries, folds.truths, strict=True):
        if bar and predictions and is_behind(recipe, bar, Prediction.concatenate(predictions)):
            raise _OutracedError(f"{STOPPED} after {len(predictions)} of {len(bar.sizes)} folds")
        members.append(trainer.fit(model, params, Labelled(query.X, y) if stop_early else None))
        predictions.append(predict_mean(members[-1:], query))
    return FittedTrial(tuple(members), folds.out_of_fold(predictions))


def fit_trial(
    recipe: Recipe, candidate: Params, table: CodedTable, seed: int, bar: HeldOut | None = None
) -> FittedTrial:
    params = recipe.trial_params(candidate)
    trial = fit_folds(recipe, params, table, seed, stop_early=True, bar=bar)
    if table.times is None:
        return trial
    # No fold model has seen the latest rows, which say most about the future.
    refit = recipe.trainer(table, seed).refit(recipe.model.load(), params, trial.members[-1])
    return replace(trial, members=(refit,))


def run_trial(
    recipe: Recipe,
    candidate: Params,
    table: CodedTable,
    split: Split,
    seed: int,
    bar: HeldOut | None = None,
) -> Outcome:
    """A trial that its model refuses, or that falls behind the `bar`, has no predictions."""
    (train, test), started = split, process_time()
    try:
        with collect_notes() as notes:
            trial = fit_trial(recipe, candidate, table.take(train), seed, bar)
            fitted = process_time()
            prediction = predict_mean(trial.members, Query(table.X[test]))
    except MemoryError:
        raise
    except Exception as error:
        seconds = {"fit": process_time() - started, "predict": 0.0}
        if isinstance(error, _OutracedError):
            return Outcome("stopped", str(error), seconds=seconds)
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


def run_trials(recipe: Recipe, table: CodedTable, split: Split, seed: int) -> list[Outcome]:
    """All of a search's trials, one after another in this process."""
    trials: list[Outcome] = []
    for _, numbers in groupby(range(len(recipe.candidates)), partial(round_of, recipe)):
        bar = bar_of(recipe, trials)
        trials += [
            run_trial(recipe, recipe.candidates[n], table, split, seed, bar) for n in numbers
        ]
    return trials


def select_best_trial(recipe: Recipe, trials: Sequence[Outcome], table: CodedTable) -> Outcome:
    """The cell of a search: the trial with the best inner score, on the outer rows."""
    spec = PostprocessorSpec.of(recipe, table.n_classes)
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
