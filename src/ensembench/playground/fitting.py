"""The fits behind the page. They run one at a time, in a process of their own."""

import json
import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from ensembench.core.formulas import accuracy, count, f1
from ensembench.core.types import Floats, Integers
from ensembench.evaluation.task import complexity
from ensembench.models.catalogue import CATALOGUE
from ensembench.models.fitted import Fitted, Query
from ensembench.models.folds import Splitter
from ensembench.models.inspection import signed_output, vector_rows
from ensembench.models.notes import InfeasibleError, collect_notes
from ensembench.models.trainer import STACK_FOLDS, Setup, Trainer
from ensembench.playground.questions import EXTENT, Question
from ensembench.playground.rounds import Rounds, constant_step, learner_kind, rounds_of

# The output is taken at SIDE × SIDE places, row by row from the top left.
SIDE = 97
_AXIS = np.linspace(-EXTENT, EXTENT, SIDE)
GRID = np.column_stack([np.tile(_AXIS, SIDE), np.repeat(_AXIS[::-1], SIDE)])
# These predict by their members' votes, which the sign of their mean margin may contradict.
_BY_VOTES = ("bagging_svm", "easy_ensemble")
_NEED_SPREAD = ("naive_bayes", "voting", "stacking", "catboost")

Answer = dict[str, Any]
Points = tuple[tuple[float, float, int], ...]


@dataclass(frozen=True, eq=False)
class _Fit:
    fitted: Fitted
    X: Floats
    y: Integers
    notes: list[str]


def picture(question: Question) -> Answer:
    """The model fitted on all the points, or ``{"problem": words}``."""
    model = CATALOGUE[question.model]
    try:
        fit = _fit_all(question.model, json.dumps(question.settings), question.points)
    except InfeasibleError as error:
        return {"problem": _sentence(str(error))}
    answer: Answer = {"notes": [_sentence(note) for note in fit.notes]}
    if question.round is not None and (booster := rounds_of(model, fit.fitted, fit.X, fit.y)):
        return answer | _round(booster, min(question.round, len(booster)), fit)
    if question.model in _BY_VOTES:
        output = fit.fitted.confidence(Query(GRID)) - 0.5
    else:
        output = signed_output(fit.fitted, Query(GRID))
    vectors = vector_rows(fit.fitted)
    return answer | {
        "output": _brief(output),
        "wrong": np.flatnonzero(fit.fitted.labels(Query(fit.X)) != fit.y).tolist(),
        "vectors": [] if vectors is None else vectors.tolist(),
        "complexity": complexity(model, fit.fitted),
        "unit": model.complexity.unit if model.complexity else None,
    }


def score_fold(question: Question, folds: int, number: int) -> Answer:
    """One fold of the cross-validation, split and seeded as an experiment with seed 0 is."""
    X, y = _arrays(question.points)
    train, test = Splitter(y).shuffled(folds, 0)[number]
    try:
        fit = _fit(question.model, question.settings, X[train], y[train], number)
    except InfeasibleError as error:
        return {"problem": f"No score: on a fold's training points, {error}."}
    counts = count(y[test], fit.fitted.labels(Query(X[test])))
    scores = {"accuracy": float(accuracy(counts)), "f1": float(f1(counts))}
    return scores | {"notes": [_sentence(f"in a fold, {note}") for note in fit.notes]}


def _round(booster: Rounds, number: int, fit: _Fit) -> Answer:
    state, places = booster.round(number), np.vstack([GRID, fit.X])
    kind = learner_kind(booster, state)
    output, everywhere = booster.output(number, places), booster.learner(number, places)
    step = constant_step(output - everywhere, output) if kind in ("tree", "trees") else None
    if step is not None:
        everywhere = np.full(len(places), step)
    learner, votes = everywhere[: len(GRID)], everywhere[len(GRID) :] > 0
    return {
        "output": _brief(output[: len(GRID)]),
        "wrong": state.wrong.tolist(),
        "vectors": [],
        "round": {
            "number": number,
            "of": len(booster),
            "kind": kind,
            "unsplit": step is not None,
            "learner": _brief(learner),
            "learnerWrong": np.flatnonzero(votes != fit.y).tolist(),
            "learnerWeights": _brief(state.weights),
            # The class that the learner favours on the whole sheet, if there is one.
            "onlyClass": int(votes[0]) if ((everywhere > 0) == votes[0]).all() else None,
            "perfect": state.perfect,
            "weights": _brief(state.next_weights),
            "error": state.error,
            "alpha": state.alpha,
            "stump": state.stump,
            "landmark": None if state.landmark is None else state.landmark.tolist(),
        },
    }


@lru_cache(maxsize=8)
def _fit_all(name: str, settings: str, points: Points) -> _Fit:
    """Remembered, so that stepping through the rounds fits once."""
    return _fit(name, json.loads(settings), *_arrays(points), 0)


def _fit(name: str, settings: dict[str, Any], X: Floats, y: Integers, seed: int) -> _Fit:
    _require_feasible(name, settings, X, y)
    with collect_notes() as notes:
        try:
            # Unscaled, so that σ is a length on the sheet.
            fitted = Trainer(X, y, Setup(seed, scale="none")).fit(CATALOGUE[name], settings)
        except ValueError as error:
            if words := _explain(str(error), y):
                raise InfeasibleError(words) from error
            raise
    # A library's own warning names arguments that the page does not have.
    return _Fit(fitted, X, y, [note for note in notes if not note.startswith("warning:")])


def _explain(message: str, y: Integers) -> str | None:
    """Words for the libraries' failures that only trying reveals."""
    if "bootstrap sample missed" in message:
        counts = np.bincount(y)
        return (
            f"a tree's bootstrap sample missed class {counts.argmin()}, which has only "
            f"{counts.min()} of {len(y)} points. Paint about ten of that class, or use fewer trees"
        )
    if "dual coefficients" in message:
        return "the classes overlap too much for these settings. Paint them further apart"
    return None


def _require_feasible(name: str, settings: dict[str, Any], X: Floats, y: Integers) -> None:
    """Say what to move or paint, where a library's error would name its own arguments."""
    if name in _NEED_SPREAD and (X[0] == X).all():
        raise InfeasibleError("all the points lie at one place. Paint some elsewhere")
    rare, size = int(np.bincount(y, minlength=2).min()), len(y)
    if "nu" in settings and settings["nu"] * size >= 2 * rare:
        most = (math.ceil(200 * rare / size) - 1) / 100
        remedy = f"lower ν to {most:g} or less, or paint" if most else "paint"
        raise InfeasibleError(
            f"ν = {settings['nu']:g} is infeasible: it must stay under twice the share of the "
            f"smaller class, which has {rare} of {size} points. To go on, {remedy} more of that "
            "class"
        )
    neighbours = settings.get("n_neighbors", settings.get("knn__n_neighbors", 0))
    if name == "stacking" and rare > 1:
        # Its voters are also fitted on the stack's own folds.
        size -= math.ceil(size / min(STACK_FOLDS, rare))
    if size < neighbours:
        raise InfeasibleError(
            f"{neighbours} neighbours cannot be found among {size} points. "
            "Paint more, or ask for fewer neighbours"
        )


def _arrays(points: Points) -> tuple[Floats, Integers]:
    table = np.array(points, dtype=float)
    return table[:, :2], table[:, 2].astype(np.int64)


def _brief(values: Floats) -> list[float]:
    """Four significant digits: rounding to decimals would lose the sign of a tiny output."""
    return [float(f"{value:.4g}") for value in values.tolist()]


def _sentence(words: str) -> str:
    # A capital ν looks like N.
    return f"{words[0].upper() if words[0].isascii() else words[0]}{words[1:].rstrip('.')}."
