"""What the workers compute. Each function gives plain JSON values, and the times apart."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from time import process_time
from typing import Any

import numpy as np

from ensembench.core.types import Floats, Integers
from ensembench.evaluation.metrics import OF_COUNTS, OF_SCORES, count
from ensembench.evaluation.recipe import Recipe, Table
from ensembench.evaluation.search import SearchError
from ensembench.evaluation.sharing import fit_candidates
from ensembench.evaluation.task import complexity, evaluate, tune
from ensembench.models.fitted import Fitted, Query
from ensembench.models.folds import Split
from ensembench.models.inspection import Booster, signed_output, vector_rows
from ensembench.models.notes import collect_notes, describe_failure
from ensembench.models.trainer import Setup, Trainer
from ensembench.runner.environment import current_environment
from ensembench.storage.studies import Record, pack_field
from ensembench.studies.frame import Frame, drawn_rows

# Raise this when a change here, or to the frame or the packing, changes any stored value.
REVISION = 1

_INFEASIBLE = "infeasible: "
_DIGITS = 6


@dataclass(frozen=True)
class Measured:
    """``values["status"]`` is ok, infeasible, failed or timeout. Only the first two are kept."""

    values: Record
    seconds: dict[str, float] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)

    @property
    def failed(self) -> bool:
        return self.values["status"] in ("failed", "timeout")


def measure(
    what: Callable[..., Record],
    recipe: Recipe,
    split: Split,
    seed: int,
    options: dict[str, Any],
    table: Table,
) -> Measured:
    """Never raises for what a model does."""
    started = process_time()
    try:
        with collect_notes() as notes:
            values = {"status": "ok", "note": "", **what(recipe, table, split, seed, **options)}
        values["note"] = "; ".join(dict.fromkeys(filter(None, [values["note"], *notes])))
    except SearchError as error:
        values = _unfitted(str(error))
    except (Exception, SystemExit) as error:
        values = _unfitted(describe_failure(error))
    seconds = {**values.pop("seconds", {}), "total": process_time() - started}
    rounded = {name: round(value, _DIGITS) for name, value in seconds.items()}
    sizes = {"n_train": len(split[0]), "n_test": len(split[1])}
    return Measured({**values, **sizes}, rounded, current_environment())


def task(recipe: Recipe, table: Table, split: Split, seed: int) -> Record:
    """One outer split of nested cross-validation, exactly as an experiment runs it."""
    outcome = evaluate(recipe, table, split, seed)
    if outcome.status != "ok":
        return _unfitted(outcome.note)
    return {
        "note": outcome.note,
        "params": outcome.params,
        **{
            name: round(value, _DIGITS)
            for name, value in outcome.metrics.items()
            if name not in ("log_loss", "brier")
        },
        "complexity": outcome.complexity,
        "seconds": outcome.seconds,
    }


def grid_fold(recipe: Recipe, table: Table, split: Split, seed: int) -> Record:
    """Every candidate on one fold. Each list has None for a candidate with no model."""
    model, size = recipe.model.load(), len(recipe.candidates)
    sides = {
        side: (Query(table.X[rows]), table.y[rows])
        for side, rows in zip(("train", "test"), split, strict=True)
    }
    names = [f"{side}_{metric}" for side in sides for metric in _metrics(recipe)]
    columns: dict[str, list[Any]] = {name: [None] * size for name in (*names, "complexity")}
    remarks: dict[str, list[int]] = {}
    for position, fitted, notes in _fits(recipe, table.take(split[0]), seed):
        try:
            if isinstance(fitted, Exception):
                raise fitted
            row: Record = {"complexity": complexity(model, fitted)}
            for side, (query, y) in sides.items():
                row |= _scores(recipe, fitted, query, y, side)
        except MemoryError:
            raise
        except Exception as error:
            row, notes = {}, [describe_failure(error)]
        for name, value in row.items():
            columns[name][position] = value
        for text in notes:
            remarks.setdefault(text, []).append(position)
    if all(value is None for value in columns["test_accuracy"]):
        broken = [text for text in remarks if not text.startswith(_INFEASIBLE)]
        if broken:
            return {"status": "failed", "note": f"every candidate failed; the first: {broken[0]}"}
    return {**columns, "remarks": remarks}


def boundary(recipe: Recipe, table: Table, split: Split, seed: int) -> Record:
    """The tuned model's output over the frame, its vectors, and its scores."""
    train, test = split
    tuned = tune(recipe, table.take(train), seed)
    fitted, vectors = tuned.fitted, vector_rows(tuned.fitted)
    values = {
        "note": "; ".join(tuned.notes),
        "params": tuned.params,
        "complexity": complexity(recipe.model.load(), fitted),
        **_scores(recipe, fitted, Query(table.X[train]), table.y[train], "train"),
    }
    if len(test):
        query, y = Query(table.X[test]), table.y[test]
        values |= _scores(recipe, fitted, query, y, "test")
        values["test_errors"] = np.flatnonzero(fitted.labels(query) != y).tolist()
    return values | {
        "vectors": None if vectors is None else _among_drawn(vectors, len(train)),
        "output": pack_field(signed_output(fitted, Query(Frame.around(table.X).mesh()))),
    }


def boosting_rounds(
    recipe: Recipe, table: Table, split: Split, seed: int, rounds: list[int]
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


def _fits(
    recipe: Recipe, table: Table, seed: int
) -> Iterator[tuple[int, Fitted | Exception, list[str]]]:
    setup = Setup(seed, recipe.scale, recipe.strategy, table.categorical)
    trainer = Trainer(table.X, table.y, setup, table.groups)
    candidates = [{**recipe.params, **each} for each in recipe.candidates]
    fits = fit_candidates(trainer, recipe.model.load(), candidates)
    for _ in candidates:
        with collect_notes() as notes:
            position, fitted = next(fits)
        yield position, fitted, notes


def _metrics(recipe: Recipe) -> list[str]:
    return list(dict.fromkeys(["accuracy", "f1", recipe.metric]))


def _scores(recipe: Recipe, fitted: Fitted, query: Query, y: Integers, side: str) -> Record:
    counts = count(y, fitted.labels(query))

    def score(metric: str) -> Any:
        if metric in OF_COUNTS:
            return OF_COUNTS[metric](counts)
        return OF_SCORES[metric](y, fitted.scores(query))

    return {f"{side}_{metric}": round(float(score(metric)), _DIGITS) for metric in _metrics(recipe)}


def _among_drawn(rows: Integers, size: int) -> list[int]:
    return np.flatnonzero(np.isin(drawn_rows(size), rows)).tolist()


def _unfitted(cause: str) -> Record:
    infeasible = cause.startswith(_INFEASIBLE) or f"the first: {_INFEASIBLE}" in cause
    return {"status": "infeasible" if infeasible else "failed", "note": cause}
