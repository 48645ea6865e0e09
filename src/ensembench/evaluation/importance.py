"""Which of the table's own columns a model depends on, and how, on rows that it was not fitted on.

The work is counted in predicted rows, and their number follows from the table's shape alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ensembench.analysis.linked_dates import LinkedDates
from ensembench.core.metrics import Metric
from ensembench.core.prediction import Prediction
from ensembench.core.types import Floats, Integers, Targets
from ensembench.evaluation.final import Final, Pick, held_out_models
from ensembench.evaluation.recipe import CodedTable, Recipe
from ensembench.models.fitted import Query
from ensembench.models.folds import Split
from ensembench.models.notes import collect_notes

# Raise this when a change here changes any stored value.
REVISION = 2

# The rows that may be predicted: so many for each of the table's, since fitting grows with those,
# and for a small table up to so many rows or cells.
_FOR_EACH_ROW, _FREE_ROWS, _FREE_CELLS = 16, 12_000, 10_000_000
# The rows that are scored. A wide table gives fewer, so that more columns can be measured.
_MOST_ROWS, _FEWEST_ROWS = 2_000, 500
_MOST_SHUFFLES, _FEWEST_COLUMNS = 3, 8
# The share of a row's values that screening replaces.
_REPLACED = 0.2
_EFFECTS, _FEWEST_EFFECT_ROWS, _MOST_EFFECT_ROWS = 4, 6, 100
_STEPS, _LEVELS_SHOWN, _COMMONEST_SHOWN, _LEVELS_TRIED = 9, 12, 4, 250
# Values that are predicted in one call.
_BATCH = 4_000_000

Change = tuple[int, Any]


@dataclass(frozen=True, eq=False)
class _Probe:
    """A model, with some rows that it was not fitted on."""

    model: Final
    links: LinkedDates
    # With linked dates as offsets.
    X: Floats
    y: Targets

    def predict_rows(self, X: Floats) -> Prediction:
        return self.model.predict(Query(self.links.as_dates(X)))

    def predict(self, changes: Sequence[Change], rows: int | None = None) -> list[Prediction]:
        """Predict the first `rows` once for each change to a column, in few calls."""
        X, predictions = self.X[:rows], []
        size = max(1, _BATCH // X.size)
        for start in range(0, len(changes), size):
            batch = changes[start : start + size]
            copies = np.repeat(X[None], len(batch), axis=0)
            for copy, (column, values) in zip(copies, batch, strict=True):
                copy[:, column] = values
            whole = self.predict_rows(copies.reshape(-1, X.shape[1]))
            predictions += [
                whole.take(slice(n * len(X), (n + 1) * len(X))) for n in range(len(batch))
            ]
        return predictions


def explain(
    recipe: Recipe, refits: Sequence[tuple[Sequence[Pick], Split, int]], table: CodedTable
) -> dict[str, Any]:
    """Fit a method again with its picks and seed on some splits, and measure what it depends on.

    Gives each measured column with its importance and its spread, the foremost first; the
    effects of a few; and each date that is counted in days after another.
    """
    (rows, width), random = table.X.shape, np.random.default_rng(refits[0][2])
    with collect_notes():
        models = [
            each
            for picks, split, seed in refits
            for each in held_out_models(recipe, picks, table, split, seed)
        ]
        links = LinkedDates.of(table.X, table.coding.dates if table.coding else ())
        table = replace(table, X=links.as_offsets(table.X))
        budget = max(_FOR_EACH_ROW * rows, min(_FREE_ROWS, _FREE_CELLS // width)) // len(models)
        probes, drops = [], np.full((len(models), width), np.nan)
        for own, (model, (train, test)) in zip(drops, models, strict=True):
            sample = _sample(test, table, 9 * budget // (10 * width), len(models), random)
            probes.append(probe := _Probe(model, links, table.X[sample], table.y[sample]))
            columns = np.arange(width)
            if width > max(_FEWEST_COLUMNS, affordable := budget // len(sample)):
                ranked = _screen(probe, table, train, budget // 3, random)
                columns = ranked[: max(_FEWEST_COLUMNS, 2 * affordable // 3)]
            shuffles = int(np.clip(affordable // (2 * width), 1, _MOST_SHUFFLES))
            own[columns] = _drops(probe, recipe.headline, columns, shuffles, random)
        measured = np.flatnonzero(~np.isnan(drops).all(axis=0))
        # A model hardly depends on a column that its screening passed over.
        means, spreads = (of(np.nan_to_num(drops), axis=0) for of in (np.mean, np.std))
        order = measured[np.argsort(-means[measured], kind="stable")].tolist()
        shown = [c for c in order if means[c] > 0 and c not in table.texts][:_EFFECTS]
        effects = [[c, *_effect(probes, table, c, budget // (3 * _EFFECTS))] for c in shown]
    return {
        "importance": [[c, means[c], spreads[c]] for c in order],
        "effects": effects,
        "days_after": [[column, anchor] for column, (anchor, _) in links.anchors.items()],
    }


def _sample(
    rows: Integers, table: CodedTable, wanted: int, models: int, random: np.random.Generator
) -> Integers:
    """One model's share of the rows to score, in random order.

    Classes keep their proportions, in a sample up to five times larger to hold a rare one.
    """
    usual = int(np.clip(wanted, _FEWEST_ROWS // models, _MOST_ROWS // models))
    if not table.task_type.has_classes:
        return random.permutation(rows)[:usual]
    y = table.y[rows]
    for_rare = 100 / models * len(rows) / table.task_type.room(y)
    share = min(1.0, np.clip(for_rare, usual, 5 * usual) / len(rows))
    by_class = [random.permutation(rows[y == k]) for k in np.unique(y)]
    kept = [each[: max(1, round(share * len(each)))] for each in by_class]
    return random.permutation(np.concatenate(kept))


def _screen(
    probe: _Probe, table: CodedTable, train: Integers, rows: int, random: np.random.Generator
) -> Integers:
    """The columns, those first that the model is likeliest to depend on.

    Two rankings take turns, and neither reads a target that is scored. One is by how far the
    prediction moves when a column is among those replaced, which finds interactions. The other is
    by correlation with the training target, which finds the leaders among many small weights.
    """
    size, width = probe.X.shape
    rows = max(size, min(rows, 2 * _BATCH // width))
    own, donors = random.integers(size, size=(2, rows))
    replaced = random.random((rows, width), dtype=np.float32) < _REPLACED
    changed = probe.predict_rows(np.where(replaced, probe.X[donors], probe.X[own]))
    moves = np.abs(changed.scores - probe.predict_rows(probe.X).scores[own])
    by_moves = _correlations(replaced, moves.reshape(rows, -1).sum(axis=1, keepdims=True))[:, 0]
    train = random.permutation(train)[:_MOST_ROWS]
    y = table.y[train]
    targets = np.eye(table.n_classes)[y] if table.task_type.has_classes else y[:, None]
    by_target = np.abs(_correlations(table.X[train], targets)).max(axis=1)
    places = [np.argsort(-each, kind="stable").argsort() for each in (by_moves, by_target)]
    return np.argsort(np.minimum(*places), kind="stable")


def _correlations(columns: Any, others: Floats) -> Floats:
    """Columns × others. A missing value counts as its column's mean, and a constant gives 0."""

    def standard(values: Any) -> Floats:
        known = np.maximum(1, np.sum(~np.isnan(values), axis=0))
        centred = np.nan_to_num(values - np.nansum(values, axis=0) / known)
        norms = np.linalg.norm(centred, axis=0)
        return np.asarray(centred / np.where(norms > 0, norms, 1))

    return standard(columns).T @ standard(others)


def _drops(
    probe: _Probe, metric: Metric, columns: Integers, shuffles: int, random: np.random.Generator
) -> Floats:
    """How much worse the score is when each column is shuffled."""
    orders = [random.permutation(len(probe.y)) for _ in range(shuffles)]
    changes = [(column, probe.X[order, column]) for column in columns for order in orders]
    intact, *scores = (
        metric(probe.y, each) for each in probe.predict([(0, probe.X[:, 0]), *changes])
    )
    drops: Floats = metric.sign * (intact - np.reshape(scores, (-1, shuffles))).mean(axis=1)
    return drops


def _effect(
    probes: Sequence[_Probe], table: CodedTable, column: int, budget: int
) -> tuple[list[float], list[list[float]]]:
    """Some values of a column, and for each the mean prediction if every row had it."""

    def at(values: Floats) -> Floats:
        rows = int(np.clip(budget // len(values), _FEWEST_EFFECT_ROWS, _MOST_EFFECT_ROWS))
        changes = [(column, value) for value in values]
        means = [[_mean(each) for each in probe.predict(changes, rows)] for probe in probes]
        return np.asarray(np.mean(means, axis=0))

    known = table.X[~np.isnan(table.X[:, column]), column]
    values, counts = np.unique(known, return_counts=True)
    if column not in table.unordered and len(values) > _STEPS:
        values = np.unique(np.quantile(known, np.linspace(0.02, 0.98, _STEPS), method="nearest"))
    elif len(values) > _LEVELS_SHOWN:
        tried = np.argsort(-counts, kind="stable")[:_LEVELS_TRIED]
        means = at(values[tried])
        apart = np.abs(means - np.average(means, axis=0, weights=counts[tried])).sum(axis=1)
        # The commonest levels, then those that stand out most, given how often they occur.
        merits = apart * np.sqrt(counts[tried])
        merits[:_COMMONEST_SHOWN] = np.inf
        values = np.sort(values[tried[np.argsort(-merits, kind="stable")[:_LEVELS_SHOWN]]])
    return values.tolist(), at(values).tolist()


def _mean(prediction: Prediction) -> Floats:
    """The mean quantity; or each class's mean probability, or else its share of the rows."""
    if not prediction.n_classes:
        return np.array([prediction.scores.mean()])
    if prediction.proba is None:
        return np.bincount(prediction.labels, minlength=prediction.n_classes) / len(
            prediction.labels
        )
    return np.asarray(prediction.proba.mean(axis=0))
