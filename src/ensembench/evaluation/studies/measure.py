"""What the workers compute. Each function gives plain JSON values, and the times apart."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from time import process_time
from typing import Any, Literal

import numpy as np

from ensembench.core.outcome import Outcome
from ensembench.core.prediction import Prediction
from ensembench.core.types import Floats, Integers, Params
from ensembench.evaluation.grid import SearchError
from ensembench.evaluation.recipe import CodedTable, Recipe
from ensembench.evaluation.sharing import SIZE, fit_candidates
from ensembench.evaluation.studies.degeneracy import (
    DegenerateError,
    may_degenerate,
    next_best,
    require_margin,
)
from ensembench.evaluation.studies.frame import Frame, drawn_rows
from ensembench.evaluation.task import complexity, evaluate, tune
from ensembench.evaluation.tuners import tuner_of
from ensembench.models.fitted import Fitted, Query, predict
from ensembench.models.folds import Split
from ensembench.models.inspection import Booster, signed_output, vector_rows
from ensembench.models.notes import collect_notes, describe_failure
from ensembench.results.studies import NO_MODEL, Measured, Record, pack_field

# Stored keys hash these names, so they never change.
Measurement = Literal["task", "grid_fold", "boundary", "boosting_rounds"]

_DIGITS = 6
# A record has these only as its study's metric, since not every model gives probabilities.
_ON_REQUEST = ("log_loss", "brier")


def revision(what: Measurement, recipe: Recipe) -> int:
    """A number in a task's key. Raise it for the tasks whose stored values a change alters."""
    use = recipe.model.use
    lost_short_ensembles = (
        what == "grid_fold" and use in ("xgboost", "lightgbm") and SIZE in recipe.grid
    )
    scored_degenerate_fits = use == "nu_svm"
    return 2 if lost_short_ensembles or scored_degenerate_fits else 1


def measure(
    what: Measurement, recipe: Recipe, table: CodedTable, split: Split, seed: int, options: Record
) -> Measured:
    """One task of a study. It never raises for what a model does."""
    started = process_time()
    try:
        with collect_notes() as notes:
            found = _MEASUREMENTS[what](recipe, table, split, seed, **options)
        values = {"status": "ok", "note": "", **found}
        values["note"] = "; ".join(dict.fromkeys(filter(None, [values["note"], *notes])))
    except (Exception, SystemExit) as error:
        values = _unfitted(_cause(error))
    seconds = {**values.pop("seconds", {}), "total": process_time() - started}
    rounded = {name: round(value, _DIGITS) for name, value in seconds.items()}
    return Measured.of({**values, "n_train": len(split[0]), "n_test": len(split[1])}, rounded)


def failed_candidates(record: Record) -> dict[str, list[int]]:
    """In a grid's fold: each cause of a failure, with the candidates that it left unscored."""
    return {
        cause: positions
        for cause, positions in record.get("remarks", {}).items()
        if not cause.startswith(NO_MODEL) and record["test_accuracy"][positions[0]] is None
    }


def task(recipe: Recipe, table: CodedTable, split: Split, seed: int) -> Record:
    """One outer split of nested cross-validation, as an experiment runs it."""
    outcome = _outcome(recipe, table, split, seed)
    if outcome.status != "ok":
        return _unfitted(outcome.note)
    return {
        "note": outcome.note,
        "params": outcome.params,
        **{
            name: round(value, _DIGITS)
            for name, value in outcome.metrics.items()
            if name not in _ON_REQUEST or name == recipe.metric
        },
        **({"confusion": outcome.confusion} if table.n_classes > 2 else {}),
        "complexity": outcome.complexity,
        "seconds": outcome.seconds,
    }


def grid_fold(recipe: Recipe, table: CodedTable, split: Split, seed: int) -> Record:
    """Every candidate on one fold. Each list has None for a candidate with no model."""
    model, size, train = recipe.model.load(), len(recipe.candidates), table.take(split[0])
    sides = {
        side: (Query(table.X[rows]), table.y[rows])
        for side, rows in zip(("train", "test"), split, strict=True)
    }
    names = [f"{side}_{metric}" for side in sides for metric in _metrics(recipe)]
    columns: dict[str, list[Any]] = {name: [None] * size for name in (*names, "complexity")}
    remarks: dict[str, list[int]] = {}
    for position, fitted, notes in _fits(recipe, train, seed):
        try:
            if isinstance(fitted, Exception):
                raise fitted
            if may_degenerate(recipe, table):
                require_margin(fitted, train)
            predictor = _predictor(recipe, recipe.candidates[position], fitted, train, seed)
            row: Record = {"complexity": complexity(model, fitted)}
            for side, (query, y) in sides.items():
                row |= _scores(recipe, y, predictor(query), side)
        except MemoryError:
            raise
        except Exception as error:
            row, notes = {}, [_cause(error)]
        for name, value in row.items():
            columns[name][position] = value
        for text in notes:
            remarks.setdefault(text, []).append(position)
    values = {**columns, "remarks": remarks}
    if set(columns["test_accuracy"]) == {None} and (causes := list(failed_candidates(values))):
        return {"status": "failed", "note": f"every candidate failed; the first: {causes[0]}"}
    return values


def boundary(recipe: Recipe, table: CodedTable, split: Split, seed: int) -> Record:
    """The tuned model's output over the frame, its vectors, and its scores."""
    train, test = map(table.take, split)
    tuned = tune(recipe, train, seed)
    if may_degenerate(recipe, table):
        sound = next_best(recipe, tuned.choice.inner, train, seed)
        tuned = tuned if sound is recipe else tune(sound, train, seed)
    fitted, vectors = tuned.fitted, vector_rows(tuned.fitted)
    predictor = _predictor(recipe, tuned.choice.params, fitted, train, seed)
    values = {
        "note": "; ".join(tuned.notes),
        "params": tuned.params,
        "complexity": complexity(recipe.model.load(), fitted),
        **_scores(recipe, train.y, predictor(Query(train.X)), "train"),
    }
    if len(test.y):
        prediction = predictor(Query(test.X))
        values |= _scores(recipe, test.y, prediction, "test")
        values["test_errors"] = np.flatnonzero(prediction.labels != test.y).tolist()
    return values | {
        "vectors": None if vectors is None else _among_drawn(vectors, len(train.y)),
        "output": pack_field(signed_output(fitted, Query(Frame.around(table.X).mesh()))),
    }


def boosting_rounds(
    recipe: Recipe, table: CodedTable, split: Split, seed: int, rounds: list[int]
) -> Record:
    """The state of a booster after each of these rounds, as far as it ran."""
    tuned, frame = tune(recipe, table, seed), Frame.around(table.X)
    booster = Booster(recipe.model.load(), tuned.fitted, table.X, table.y)
    last, size, mesh = len(booster), len(table.y), frame.mesh()

    def relative(weights: Floats) -> list[float]:
        return [float(f"{weight:.2g}") for weight in size * weights[drawn_rows(size)]]

    states = []
    for number in sorted({min(number, last) for number in rounds} - {0}):
        state = booster.round(number)
        landmark = state.landmark
        states.append(
            {
                "round": number,
                "error": round(state.error, _DIGITS),
                "alpha": None if state.alpha is None else round(state.alpha, _DIGITS),
                "errors": len(state.wrong),
                "weight_on_errors": round(float(state.next_weights[state.wrong].sum()), _DIGITS),
                "landmark": None if landmark is None else frame.steps(landmark).tolist(),
                "wrong": _among_drawn(state.wrong, size),
                "weights": relative(state.weights),
                "next_weights": relative(state.next_weights),
                "learner": pack_field(booster.learner(number, mesh)),
                "output": pack_field(booster.output(number, mesh)),
            }
        )
    return {"note": "; ".join(tuned.notes), "params": tuned.params, "ran": last, "rounds": states}


_MEASUREMENTS: dict[Measurement, Callable[..., Record]] = {
    "task": task,
    "grid_fold": grid_fold,
    "boundary": boundary,
    "boosting_rounds": boosting_rounds,
}


def _outcome(recipe: Recipe, table: CodedTable, split: Split, seed: int) -> Outcome:
    outcome = tuner_of(recipe).evaluate(table, split, seed)
    if outcome.status != "ok" or not may_degenerate(recipe, table):
        return outcome
    sound = next_best(recipe, outcome.inner, table.take(split[0]), seed)
    if sound is recipe:
        return outcome
    again = evaluate(sound, table, split, seed)
    return replace(again, seconds=again.seconds | {"search": outcome.seconds["search"]})


def _fits(
    recipe: Recipe, table: CodedTable, seed: int
) -> Iterator[tuple[int, Fitted | Exception, list[str]]]:
    candidates = [recipe.params | each for each in recipe.candidates]
    fits = fit_candidates(recipe.trainer(table, seed), recipe.model.load(), candidates)
    for _ in candidates:
        with collect_notes() as notes:
            position, fitted = next(fits)
        yield position, fitted, notes


def _metrics(recipe: Recipe) -> list[str]:
    return list(dict.fromkeys(["accuracy", "f1", recipe.metric]))


def _predictor(
    recipe: Recipe, candidate: Params, fitted: Fitted, train: CodedTable, seed: int
) -> Callable[[Query], Prediction]:
    needs = recipe.headline.needs
    if needs == "proba" and not fitted.has_probabilities:
        # Tuning with nothing to choose calibrates the model on its inner scores.
        return tune(replace(recipe, params=recipe.params | candidate, grid={}), train, seed).predict
    return partial(predict, fitted, needs={"labels", needs})


def _scores(recipe: Recipe, y: Integers, prediction: Prediction, side: str) -> Record:
    metrics = recipe.scoring.metrics()
    values = {name: metrics[name](y, prediction) for name in _metrics(recipe)}
    if np.isnan(values[recipe.metric]):
        raise ValueError(f"{recipe.metric} is undefined for the model's predictions")
    return {f"{side}_{name}": round(value, _DIGITS) for name, value in values.items()}


def _among_drawn(rows: Integers, size: int) -> list[int]:
    return np.flatnonzero(np.isin(drawn_rows(size), rows)).tolist()


def _cause(error: BaseException) -> str:
    if isinstance(error, DegenerateError):
        return f"degenerate: {error}"
    return str(error) if isinstance(error, SearchError) else describe_failure(error)


def _unfitted(cause: str) -> Record:
    named = (s for s in NO_MODEL if cause.startswith(f"{s}: ") or f"the first: {s}: " in cause)
    return {"status": next(named, "failed"), "note": cause}
