"""The inner loop: choose the candidate that ``GridSearchCV`` would, and maybe a threshold."""

from dataclasses import dataclass, field

import numpy as np

from ensembench.core.outcome import CandidateScore
from ensembench.core.types import Floats, Integers, Params
from ensembench.evaluation.metrics import OF_COUNTS, OF_SCORES, count
from ensembench.evaluation.recipe import Recipe, Table
from ensembench.evaluation.sharing import fit_candidates
from ensembench.evaluation.threshold import above, best_threshold
from ensembench.models.fitted import Query
from ensembench.models.folds import stratified_folds
from ensembench.models.notes import describe_failure, note
from ensembench.models.trainer import Trainer


class SearchError(Exception):
    """No candidate could be scored."""


@dataclass(frozen=True)
class Choice:
    params: Params
    threshold: float | None = None
    inner: tuple[CandidateScore, ...] = ()


@dataclass
class _Answers:
    """One candidate's out-of-fold answers, fold by fold."""

    labels: list[Integers] = field(default_factory=list)
    scores: list[Floats] = field(default_factory=list)
    failure: str = ""


def search(recipe: Recipe, table: Table, trainer: Trainer, seed: int) -> Choice:
    if not recipe.needs_inner_folds:
        return Choice(recipe.candidates[0])
    folds = stratified_folds(table.y, table.groups, recipe.inner_folds, seed)
    answers = [_Answers() for _ in recipe.candidates]
    for train, held_out in folds:
        _answer_fold(recipe, trainer.on(train), Query(table.X[held_out]), answers)
    truths = [table.y[held_out] for _, held_out in folds]
    inner = tuple(
        CandidateScore(params, _fold_scores(recipe, truths, each), each.failure)
        for params, each in zip(recipe.candidates, answers, strict=True)
    )
    failures = [each.failure for each in answers if each.failure]
    if len(failures) == len(answers):
        raise SearchError(f"every candidate failed in the inner loop; the first: {failures[0]}")
    if failures:
        note(f"{len(failures)} of {len(answers)} candidates failed and lost; {failures[0]}")
    best = int(np.argmax([np.mean(each.fold_scores or -np.inf) for each in inner]))
    threshold = _final_threshold(recipe, truths, answers[best]) if recipe.moves_threshold else None
    return Choice(recipe.candidates[best], threshold, inner)


def _answer_fold(recipe: Recipe, trainer: Trainer, query: Query, answers: list[_Answers]) -> None:
    running = [position for position, each in enumerate(answers) if not each.failure]
    candidates = [{**recipe.params, **recipe.candidates[position]} for position in running]
    for index, fitted in fit_candidates(trainer, recipe.model.load(), candidates):
        answer = answers[running[index]]
        try:
            if isinstance(fitted, Exception):
                raise fitted
            if recipe.metric in OF_COUNTS:
                answer.labels.append(fitted.labels(query))
            if recipe.metric in OF_SCORES or recipe.moves_threshold:
                answer.scores.append(fitted.scores(query))
        except MemoryError:
            # This depends on the machine, so it must not decide a stored choice.
            raise
        except Exception as error:
            answer.failure = describe_failure(error)


def _fold_scores(recipe: Recipe, truths: list[Integers], answers: _Answers) -> tuple[float, ...]:
    if answers.failure:
        return ()
    if recipe.metric in OF_SCORES:
        return tuple(map(float, map(OF_SCORES[recipe.metric], truths, answers.scores)))
    labels = answers.labels
    if recipe.moves_threshold:
        # Each fold is cut where the other folds suggest, or its score would flatter the threshold.
        labels = list(labels)
        for fold, scores in enumerate(answers.scores):
            others = [other for other in range(len(truths)) if other != fold]
            threshold = _pooled_threshold(
                [truths[i] for i in others], [answers.scores[i] for i in others], recipe.metric
            )
            if threshold is not None:
                labels[fold] = above(scores, threshold)
    return tuple(float(OF_COUNTS[recipe.metric](c)) for c in map(count, truths, labels))


def _final_threshold(recipe: Recipe, truths: list[Integers], answers: _Answers) -> float | None:
    metric = recipe.metric
    if metric in OF_SCORES:
        note(f"{metric} has no threshold, so the threshold maximises F1")
        metric = "f1"
    threshold = _pooled_threshold(truths, answers.scores, metric)
    if threshold is None:
        note("the scores are constant, so no threshold could be chosen; the model's own is kept")
    return threshold


def _pooled_threshold(truths: list[Integers], scores: list[Floats], metric: str) -> float | None:
    # Scores that vary only from fold to fold, as a prior does, rank nothing.
    if all(np.ptp(each) == 0 for each in scores):
        return None
    return best_threshold(np.concatenate(truths), np.concatenate(scores), metric)
