"""Sums, differences, ratios and products of two columns, for trees to cut.

A tree needs many boxes to follow an oblique edge, and never finds the small gap between two
columns that move together.
"""

from collections.abc import Iterator
from itertools import combinations
from types import ModuleType
from typing import NamedTuple

import numpy as np

from ensembench.estimators.fourier_boost._types import Array

N_PAIRS = 8
N_BINS = 256
SCREENED_ROWS = 8_000
# Each of the most used columns is tried with each other, and more with their closest partners.
MOST_USED, MOST_SCREENED, N_PARTNERS = 6, 100, 3
LEAST_CORRELATION = 0.6


class Pair(NamedTuple):
    columns: tuple[int, int]  # Of the encoder.
    operation: str
    factor: float  # Of the second column, in a sum.
    edges: Array = np.empty(0)

    def values(self, first: Array, second: Array) -> Array:
        with np.errstate(all="ignore"):
            if self.operation == "sum":
                return first + self.factor * second
            combined: Array = first / second if self.operation == "ratio" else first * second
        return combined

    def with_edges(self, first: Array, second: Array) -> "Pair":
        values = self.values(first, second)
        values = np.sort(values[~np.isnan(values)])
        return self._replace(edges=np.unique(values[:: len(values) // (N_BINS - 2) + 1]))

    def bins(self, first: Array, second: Array) -> Array:
        """Bin 0 holds the missing values."""
        values = self.values(first, second)
        return np.where(np.isnan(values), 0, 1 + self.edges.searchsorted(values)).astype(np.uint8)


def screen_pairs(
    numbers: dict[int, Array], ranks: Array, residuals: Array, kernels: ModuleType
) -> list[Pair]:
    """The pairs along which the residuals change most. `numbers` has the most used column first."""
    residuals = np.ascontiguousarray(residuals, dtype=np.float32)
    squares = (residuals * residuals).sum(axis=0)
    spreads = {j: _spread(values) for j, values in numbers.items()}
    found = []
    for i, j in sorted(set(_candidates(list(numbers), ranks))):
        scale = spreads[i] / spreads[j]
        forms = [Pair((i, j), "sum", factor) for factor in (-1.0, 1.0, -scale, scale)]
        forms += [Pair((i, j), "ratio", 1.0), Pair((i, j), "product", 1.0)]
        values = np.array([form.values(numbers[i], numbers[j]) for form in forms])
        # The rows are shuffled, so the first ones give the quantiles.
        first = np.sort(values[:, :256], axis=1)
        edges = first[:, np.arange(1, 16) * first.shape[1] // 16].copy()
        gains = kernels.bin_gains(values, edges, residuals, squares)
        found.append((gains.max(), forms[gains.argmax()]))
    return [pair for _, pair in sorted(found, key=lambda each: -each[0])[:N_PAIRS]]


def _candidates(columns: list[int], ranks: Array) -> Iterator[tuple[int, int]]:
    yield from combinations(sorted(columns[:MOST_USED]), 2)
    with np.errstate(all="ignore"):
        closeness = np.abs(np.atleast_2d(np.corrcoef(ranks[columns, :2000])))
    np.fill_diagonal(closeness, 0)
    for i, own in zip(columns, closeness, strict=True):
        for place in np.argsort(-own, kind="stable")[:N_PARTNERS]:
            if own[place] > LEAST_CORRELATION:
                yield min(i, columns[place]), max(i, columns[place])


def _spread(values: Array) -> float:
    known = values[~np.isnan(values)]
    # Divided by the largest first, so that no square overflows.
    unit = float(np.abs(known).max(initial=0))
    return unit * float((known / unit).std()) or 1.0 if unit else 1.0
