"""Which of the table's own columns a model depends on, and how, on rows that it never saw."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ensembench.core.metrics import Metric
from ensembench.core.prediction import Prediction
from ensembench.core.types import Floats, Integers, Params
from ensembench.evaluation.final import Final, Pick, fit_final
from ensembench.evaluation.recipe import CodedTable, Recipe
from ensembench.models.fitted import Query, indicators
from ensembench.models.folds import Split
from ensembench.models.notes import collect_notes

# Raise this when a change here changes any stored value.
REVISION = 1

# Predicting with an ensemble can cost more than fitting it, so a wide table gives fewer rows.
_MOST_ROWS, _FEWEST_ROWS, _CELLS = 2_000, 500, 40_000
# A handful of rows is shuffled more than once.
_MOST_SHUFFLES = 3
_EFFECT_ROWS, _EFFECT_COLUMNS, _STEPS = 100, 6, 9
# Values that are predicted in one call.
_BATCH = 4_000_000


def explain(
    recipe: Recipe, picks: Sequence[Pick], split: Split, seed: int, table: CodedTable
) -> dict[str, Any]:
    """For one outer split: each column's importance, and the effects of the foremost."""
    (train, test), random = split, np.random.default_rng(seed)
    params: Params = {}
    with collect_notes():
        model = fit_final(recipe, picks, params, table.take(train), seed)
        rows = _sample(test, table, random)
        X, y = table.X[rows], table.y[rows]
        importance = _importance(model, recipe.headline, X, y, random)
        foremost = np.argsort(-importance, kind="stable")[:_EFFECT_COLUMNS].tolist()
        some = X[random.permutation(len(X))[:_EFFECT_ROWS]]
        effects = {str(c): _effect(model, some, c, steps(table, c)).tolist() for c in foremost}
    return {"importance": importance.tolist(), "effects": effects}


def steps(table: CodedTable, column: int) -> Floats:
    """Where a column's effect is taken: its commonest levels, or values across its range."""
    values = table.X[:, column]
    values = values[~np.isnan(values)]
    distinct, counts = np.unique(values, return_counts=True)
    if column in table.categorical or len(distinct) <= _STEPS:
        return distinct[np.sort(np.argsort(-counts, kind="stable")[:_STEPS])]
    return np.unique(np.quantile(values, np.linspace(0.02, 0.98, _STEPS), method="nearest"))


def _sample(rows: Integers, table: CodedTable, random: np.random.Generator) -> Integers:
    """In the classes' proportions, and up to five times larger to hold a hundred of a rare one."""
    y, sizes = table.y, np.bincount(table.y[rows])
    usual = np.clip(_CELLS // table.X.shape[1], _FEWEST_ROWS, _MOST_ROWS)
    share = min(1.0, np.clip(100 * len(rows) / np.sort(sizes)[-2], usual, 5 * usual) / len(rows))
    by_class = [random.permutation(rows[y[rows] == k]) for k in np.flatnonzero(sizes)]
    return np.concatenate([each[: max(1, round(share * len(each)))] for each in by_class])


def _importance(
    model: Final, metric: Metric, X: Floats, y: Integers, random: np.random.Generator
) -> Floats:
    shuffles = int(np.clip(_FEWEST_ROWS // len(y), 1, _MOST_SHUFFLES))
    orders = [random.permutation(len(y)) for _ in range(shuffles)]
    changes = [(column, X[order, column]) for column in range(X.shape[1]) for order in orders]
    scores = np.reshape([metric(y, each) for each in _with(model, X, changes)], (-1, shuffles))
    drops: Floats = metric.sign * (metric(y, model.predict(Query(X))) - scores).mean(axis=1)
    return drops + 0.0


def _effect(model: Final, X: Floats, column: int, values: Floats) -> Floats:
    """Values × classes: the mean probability, or else the share of the rows, of each class."""
    means = []
    for each in _with(model, X, [(column, value) for value in values]):
        mean = (indicators(each.labels, each.n_classes) if each.proba is None else each.proba).mean(
            0
        )
        means.append(mean if np.ndim(mean) else [1 - mean, mean])
    return np.array(means)


def _with(model: Final, X: Floats, changes: list[tuple[int, Any]]) -> list[Prediction]:
    """The answers for `X` with each change to a column. A call costs more than a row does."""
    answers, size = [], max(1, _BATCH // X.size)
    for start in range(0, len(changes), size):
        batch = changes[start : start + size]
        copies = np.repeat(X[None], len(batch), axis=0)
        for copy, (column, values) in zip(copies, batch, strict=True):
            copy[:, column] = values
        together = model.predict(Query(copies.reshape(-1, X.shape[1])))
        answers += [together.take(slice(i * len(X), (i + 1) * len(X))) for i in range(len(batch))]
    return answers
