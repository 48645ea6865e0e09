"""How far each column moved one row's prediction: Shapley values, for any model, on a budget.

A *walk* turns a reference row into the row to explain, one column at a time, and credits each
column with the change that it makes. Each order is also walked backwards, which is exact for
interactions of two columns. A column's Shapley values average zero over the training rows, so the
error that comes of having few references is measured there, once, and subtracted.

The references and the orders are fixed at export: a row's values depend on no other row.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ensembench.core.types import Floats, Integers

# From typed rows to rows × outputs, such as the probabilities of the classes.
Outputs = Callable[[pd.DataFrame], Floats]

# Predictions for each row to explain, beyond its own.
_BUDGET = 44
# Of a wider table, only the columns that matter most to a row take a step of their own.
_MOST_STEPS = 11
_SAMPLE_ROWS = 200
# A curve's points, the rows that it is a mean over, and the predictions for all curves together.
_MOST_POINTS, _MOST_CURVE_ROWS, _CURVE_BUDGET = 16, 16, 20_000
_CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True, eq=False)
class Curve:
    """One column's mean effect when it alone is changed in some training rows."""

    values: NDArray[Any]
    # Values × outputs, less that of the references' values.
    effects: Floats
    # The mean effect over the training rows.
    centre: Floats

    @property
    def reach(self) -> float:
        """How far an unknown value might move a prediction. Of a free text, nothing is known."""
        return float(np.abs(self.effects - self.centre).max()) if len(self.values) > 1 else np.inf

    def at(self, column: pd.Series) -> Floats:
        """NaN for a value that it knows nothing of, such as a new text."""
        positions = pd.Index(self.values).get_indexer(column)
        effects = np.where(positions[:, None] < 0, np.nan, self.effects[positions])
        known, between = pd.notna(self.values), (positions < 0) & column.notna().to_numpy()
        if self.values.dtype.kind in "fM" and known.any():
            grid, wanted = _as_numbers(self.values[known]), _as_numbers(column.to_numpy()[between])
            for output, curve in enumerate(self.effects[known].T):
                effects[between, output] = np.interp(wanted, grid, curve)
        return effects


@dataclass(frozen=True, eq=False)
class Explainer:
    """Estimates Shapley values against the training rows, with at most 45 predictions a row."""

    # By column. A pickled frame would tie the file to one version of pandas.
    references: dict[str, NDArray[Any]]
    # References × steps: the order in which each is walked.
    orders: Integers
    # One for each column of a wide table, and none otherwise.
    curves: tuple[Curve, ...] = ()
    # Columns × outputs: what the walks give on average, where the truth is zero.
    bias: Floats | float = 0.0

    @classmethod
    def of(
        cls, X: pd.DataFrame, outputs: Outputs, seed: int, texts: Collection[str] = ()
    ) -> "Explainer":
        """`X` holds the typed training rows. Nothing is kept of its columns of free `texts`."""
        generator, steps = np.random.default_rng(seed), min(X.shape[1], _MOST_STEPS)
        count = _BUDGET // (2 * steps)
        kept = X.copy()
        kept[list(texts)] = ""
        references = pd.DataFrame(
            {
                name: _quantiles(column, (generator.permutation(count) + 0.5) / count)
                for name, column in kept.items()
            }
        )
        orders = np.array([generator.permutation(steps) for _ in range(count)])
        sample = generator.permutation(len(X))[:_SAMPLE_ROWS]
        curves = _curves(kept, sample, references, outputs) if X.shape[1] > steps else ()
        explainer = cls(
            {name: each.to_numpy() for name, each in references.items()}, orders, curves
        )
        return replace(explainer, bias=explainer.values(X.iloc[sample], outputs).mean(axis=0))

    def values(self, rows: pd.DataFrame, outputs: Outputs) -> Floats:
        """Rows × columns × outputs, for at least one row."""
        size = max(1, _CELLS_AT_ONCE // (_BUDGET * max(rows.shape[1], 50)))
        parts = (rows.iloc[start : start + size] for start in range(0, len(rows), size))
        return np.concatenate([self._estimate(part, outputs) for part in parts]) - self.bias

    def _estimate(self, rows: pd.DataFrame, outputs: Outputs) -> Floats:
        if not self.curves:
            return self._walk(rows, np.tile(np.arange(rows.shape[1]), (len(rows), 1)), outputs)
        pairs = list(zip(self.curves, (column for _, column in rows.items()), strict=True))
        effects = np.stack([curve.at(column) for curve, column in pairs], axis=1)
        centres = np.array([curve.centre for curve in self.curves])
        sizes = np.abs(effects - centres).max(axis=2)
        sizes = np.where(np.isnan(sizes), [curve.reach for curve in self.curves], sizes)
        ranks = np.argsort(np.argsort(-sizes, axis=1, kind="stable"), axis=1)
        # The lesser columns share the last step, and only their curves tell them apart.
        walked = self._walk(rows, np.minimum(ranks, _MOST_STEPS - 1), outputs)
        alone, known = ranks[:, :, None] < _MOST_STEPS - 1, ~np.isnan(effects)
        effects = np.where(known, effects, centres)
        # A probability near 0 or 1 moves less than the curves say, so they are scaled to the walks.
        seen, told = (np.sum(abs(each) * alone * known, axis=1) for each in (walked, effects))
        scale = np.divide(seen, told, out=np.ones_like(told), where=told > 0)[:, None]
        # Where there are both estimates, their mean is nearer than either.
        weight = alone * np.where(known, 0.5, 1.0)
        values: Floats = scale * (effects - centres) + weight * (walked - scale * effects)
        return values

    def _walk(self, rows: pd.DataFrame, step_of: Integers, outputs: Outputs) -> Floats:
        """For each cell, the mean change at the step in which it is taken."""
        (n, width), steps = rows.shape, self.orders.shape[1]
        # Walks × steps: when each step is taken.
        times = np.concatenate([self.orders, steps - 1 - self.orders])
        origin = n + np.tile(np.arange(len(self.orders)), 2)
        # Rows × walks × moments × columns: which row of `both` each cell comes from.
        taken = times[:, step_of].transpose(1, 0, 2)[:, :, None] < np.arange(steps)[:, None]
        sources = np.where(taken, np.arange(n)[:, None, None, None], origin[:, None, None])
        references = pd.DataFrame(self.references).astype(rows.dtypes)
        both = pd.concat([rows, references], ignore_index=True)
        own = np.repeat(np.arange(n)[:, None], width, axis=1)
        answers = outputs(_mixed(both, np.concatenate([own, sources.reshape(-1, width)])))
        on_the_way = answers[n:].reshape(n, len(times), steps, -1)
        at_the_end = np.repeat(answers[:n, None, None], len(times), axis=1)
        changes = np.diff(on_the_way, axis=2, append=at_the_end)
        credits = np.take_along_axis(changes, times[None, :, :, None], axis=2).mean(axis=1)
        return np.take_along_axis(credits, step_of[:, :, None], axis=1)


def _curves(
    X: pd.DataFrame, sample: Integers, references: pd.DataFrame, outputs: Outputs
) -> tuple[Curve, ...]:
    width = X.shape[1]
    points = min(max(_CURVE_BUDGET // width, 4), _MOST_POINTS)
    rows = X.iloc[sample[: min(max(_CURVE_BUDGET // (points * width), 1), _MOST_CURVE_ROWS)]]
    grid = pd.DataFrame(
        {name: _quantiles(column, np.linspace(0, 1, points)) for name, column in X.items()}
    )
    both, count = pd.concat([rows, grid], ignore_index=True), len(rows)
    size = max(1, _CELLS_AT_ONCE // (points * count * width))
    means: list[Floats] = []
    for changed in np.array_split(np.arange(width), range(size, width, size)):
        # Changed columns × points × rows × columns.
        is_changed = (changed[:, None] == np.arange(width))[:, None, None]
        on_grid = count + np.arange(points)[:, None, None]
        sources = np.where(is_changed, on_grid, np.arange(count)[:, None]).reshape(-1, width)
        answers = outputs(_mixed(both, sources)).reshape(len(changed), points, count, -1)
        means.extend(answers.mean(axis=2))
    curves = []
    for (name, values), mean in zip(grid.items(), means, strict=True):
        first = ~values.duplicated().to_numpy()
        curve = Curve(values.to_numpy()[first], mean[first], mean.mean(axis=0))
        start, centre = (_mean_effect(curve, table[name]) for table in (references, X))
        curves.append(Curve(curve.values, curve.effects - start, centre - start))
    return tuple(curves)


def _mean_effect(curve: Curve, column: pd.Series) -> Floats:
    effects = curve.at(column)
    mean: Floats = np.where(np.isnan(effects), curve.centre, effects).mean(axis=0)
    return mean


def _quantiles(column: pd.Series, shares: Floats) -> pd.Series:
    """Values of any type that the column really holds. Missing ones count as the largest."""
    positions = np.minimum((shares * len(column)).astype(np.int64), len(column) - 1)
    return column.sort_values().iloc[positions].reset_index(drop=True)


def _mixed(table: pd.DataFrame, sources: Integers) -> pd.DataFrame:
    """New rows, each cell of which is from the row of `table` that `sources` names."""
    columns = zip(table.items(), sources.T, strict=True)
    return pd.DataFrame({name: column.array.take(rows) for (name, column), rows in columns})


def _as_numbers(values: NDArray[Any]) -> Floats:
    return np.asarray(values, "datetime64[s]" if values.dtype.kind == "M" else None).astype(float)
