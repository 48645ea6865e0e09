"""`search:`: each trial is a task of its own, and a cell is worked out from their answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from time import process_time

import numpy as np

from ensembench.core.outcome import BudgetStep, CandidateScore, Outcome
from ensembench.core.prediction import HeldOut
from ensembench.core.types import Params
from ensembench.evaluation.ensemble import Answers, answers_of, select, with_probabilities
from ensembench.evaluation.inner import InnerFolds
from ensembench.evaluation.postprocessing import PostprocessorSpec
from ensembench.evaluation.recipe import CodedTable, Recipe
from ensembench.evaluation.search import best_position, require_best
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
    members, answers = [], []
    for trainer, query, y in zip(folds.trainers, folds.queries, folds.truths, strict=True):
        members.append(trainer.fit(model, params, stop_on=Labelled(query.X, y)))
        answers.append(predict_mean(members[-1:], query))
    if table.times is not None:
        # No fold model has seen the latest rows, which say most about the future.
        if model.stopping and (rounds := getattr(members[-1], "rounds", None)):
            usual = model.aliases()
            params = {usual.get(name, name): value for name, value in params.items()}
            params[model.stopping.parameter] = rounds
        members = [recipe.trainer(table, seed).fit(model, params)]
    return FittedTrial(tuple(members), folds.out_of_fold(answers))


def run_trial(
    recipe: Recipe, candidate: Params, table: CodedTable, split: Split, seed: int
) -> Outcome:
    """A trial that the model refuses has no answers, and loses as a grid's candidate does."""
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
        return Outcome("ok", describe_failure(error), seconds=seconds)
    sizes = [complexity(recipe.model.load(), member) for member in trial.members]
    return Outcome(
        "ok",
        "; ".join(notes),
        complexity=None if None in sizes else round(np.mean(np.array(sizes))),
        seconds={"fit": fitted - started, "predict": process_time() - fitted},
        test=HeldOut(test, table.y[test], prediction),
        oof=replace(trial.oof, rows=train[trial.oof.rows]),
    )


def select_best_trial(recipe: Recipe, trials: Sequence[Outcome], n_classes: int) -> Outcome:
    """The cell of a search: the trial with the best inner score, on the outer rows."""
    policy = PostprocessorSpec.of(recipe, n_classes)
    answers = {number: found for number, each in enumerate(trials) if (found := answers_of(each))}
    inner = tuple(
        CandidateScore.of(candidate, policy.fold_scores(answers[number].oof))
        if number in answers
        else CandidateScore(candidate, (), trials[number].note)
        for number, candidate in enumerate(recipe.candidates)
    )
    with collect_notes() as notes:
        best = require_best(inner, policy.metric)
        rule = policy.rule(answers[best].oof)
    chosen, test = trials[best], answers[best].test
    seconds = tuple(sum(each.seconds.values()) for each in trials)
    return replace(
        scored(recipe, test.with_prediction(rule(test.prediction))),
        note="; ".join(filter(None, [chosen.note, *notes])),
        params=rule.added_to(recipe.params | recipe.candidates[best]),
        complexity=chosen.complexity,
        inner=inner,
        seconds=chosen.seconds | {"search": sum(seconds), "total": sum(seconds)},
        inner_score=inner[best].mean,
        threshold=rule.probability,
        budget=_budget(policy, inner, answers),
        trial_seconds=seconds,
    )


def _budget(
    policy: PostprocessorSpec, inner: Sequence[CandidateScore], answers: dict[int, Answers]
) -> tuple[BudgetStep, ...]:
    def outer_score(each: Answers) -> float:
        with collect_notes():
            return policy.metric(each.test.y, policy.rule(each.oof)(each.test.prediction))

    members = {number: with_probabilities(each) for number, each in answers.items()}
    tuned: dict[int, float] = {}
    steps = []
    for count in range(1, len(inner) + 1):
        if (best := best_position(inner[:count], policy.metric)) is None:
            continue
        if best not in tuned:
            tuned[best] = outer_score(answers[best])
        ensembled = None
        # Selection costs as much as all the trials that it looks at, so it skips most budgets.
        if count.bit_count() == 1 or count == len(inner):
            pool = [each for number, each in members.items() if number < count]
            ensembled = outer_score(select(policy, pool)[1]) if len(pool) > 1 else tuned[best]
        steps.append(BudgetStep(count, tuned[best], ensembled))
    return tuple(steps)
