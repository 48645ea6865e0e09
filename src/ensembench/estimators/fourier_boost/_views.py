"""The views of a table that waves and windows read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from ensembench.estimators.fourier_boost._pairs import MOST_SCREENED, Pair
from ensembench.estimators.fourier_boost._types import Array, Map

MAX_BINS = 255  # With the bin of the missing values, they fill a byte.
MAX_INDICATORS = 16
MAX_LEVELS = 4096  # Float32 still resolves a wave's phase at this code.
MAX_CELLS = 32_768  # A round keeps a height for each.
MOST_CROSSED = 10

MISSING = -2.0  # As a category's level; no position is negative but UNSEEN.


class Views(NamedTuple):
    """Rows run along the last axis."""

    inputs: Array  # float32: every column's rank view, then the smooth views.
    bins: Array  # uint8, one line for each column, then for each pair.
    cells: Array  # uint16, one line for each cross.


@dataclass(frozen=True)
class Number:
    """A numeric column. A missing value lies at the centre of both views, and in bin 0."""

    source: int
    knots: Array
    ranks: Array
    unit: float  # Values are divided by it first, so that no square overflows.
    centre: float
    spread: float
    n_smooth = 1
    ordered = True

    @classmethod
    def fit(cls, source: int, values: Array, counts: Array) -> "Number":
        """From the distinct values, ascending, and how many rows hold each."""
        unit = float(np.abs(values).max())
        values = values / unit
        centre = float((values * counts).sum() / counts.sum())
        spread = math.sqrt(((values - centre) ** 2 * counts).sum() / counts.sum())
        # Under square roots, a very common value leaves room for the others.
        mass = np.sqrt(counts)
        ranks = (np.cumsum(mass) - mass / 2) / mass.sum()
        if len(values) == 2:
            # A rare value is no outlier here.
            ranks, centre, spread = np.array([0.0, 1.0]), values.mean(), np.ptp(values) / 2
        else:
            if len(values) > MAX_BINS:
                kept = np.unique(np.searchsorted(ranks, np.linspace(ranks[0], ranks[-1], MAX_BINS)))
                values, ranks = values[kept], ranks[kept]
            ranks = (2 * ranks - 1) * math.sqrt(3)
        return cls(source, values, ranks, unit, centre, spread)

    @property
    def n_bins(self) -> int:
        return len(self.knots) + 1

    @property
    def coded(self) -> bool:
        return len(self.knots) == 2

    def write(self, values: Array, rank: Array, smooth: Array, bins: Array) -> None:
        missing = np.isnan(values)
        with np.errstate(over="ignore"):
            values = np.where(missing, self.centre, values / self.unit)
            z = np.clip((values - self.centre) / self.spread, -1e6, 1e6)
        smooth[0] = z / np.sqrt(1 + z * z / 9)
        steps = np.arange(len(self.knots))
        place = np.interp(values, self.knots, steps)
        below = np.minimum(place.astype(np.intp), len(steps) - 2)
        rank[:] = self.ranks[below] + (place - below) * np.diff(self.ranks)[below]
        bins[:] = np.where(missing, 0, place + 1.5)


@dataclass(frozen=True)
class Missing:
    """Whether a numeric column's value is missing."""

    source: int
    n_smooth = 1
    n_bins = 2
    ordered = True
    coded = True

    def write(self, values: Array, rank: Array, smooth: Array, bins: Array) -> None:
        rank[:] = bins[:] = np.isnan(values)
        smooth[0] = 2 * rank - 1


@dataclass(frozen=True)
class Category:
    """Levels coded from the most common. Rare and unseen ones share the last code."""

    source: int
    levels: Array  # Ascending.
    codes: Array
    ordered = False
    coded = True

    @classmethod
    def fit(cls, source: int, levels: Array, counts: Array) -> "Category":
        """From the distinct levels, ascending, and how many rows hold each."""
        common = np.argsort(-counts, kind="stable")[: min(MAX_LEVELS, max(1, (counts > 1).sum()))]
        return cls(source, levels[np.sort(common)], np.argsort(common))

    @property
    def n_smooth(self) -> int:
        return 1 if len(self.levels) == 2 else min(len(self.levels), MAX_INDICATORS)

    @property
    def n_bins(self) -> int:
        return min(len(self.levels), MAX_BINS) + 1

    def write(self, values: Array, rank: Array, smooth: Array, bins: Array) -> None:
        values = np.where(np.isnan(values), MISSING, values)
        at = np.searchsorted(self.levels[:-1], values)
        codes = np.where(self.levels[at] == values, self.codes[at], len(self.levels))
        rank[:], bins[:] = codes, np.minimum(codes, MAX_BINS)
        smooth[:] = np.where(codes == np.arange(len(smooth))[:, None], np.float32(1), -1)


Column = Number | Missing | Category


class Cross(NamedTuple):
    """The combinations of two categories' levels, or the levels of one, even those seen once."""

    columns: tuple[int, int]  # Of the encoder.
    keys: Array  # Ascending.

    @classmethod
    def fit(cls, columns: tuple[int, int], first: Array, second: Array) -> "Cross":
        keys, counts = np.unique(_keys(first, second), return_counts=True)
        return cls(columns, keys[np.sort(np.argsort(-counts, kind="stable")[:MAX_CELLS])])

    def cells(self, first: Array, second: Array) -> Array:
        """The other combinations share the last cell."""
        keys = _keys(first, second)
        at = np.searchsorted(self.keys[:-1], keys)
        return np.where(self.keys[at] == keys, at, len(self.keys))


def _keys(first: Array, second: Array) -> Array:
    high, low = (np.nan_to_num(each, nan=MISSING).astype(np.int64) for each in (first, second))
    return (high << 32) + low


class Encoder:
    """Learns the views from the given rows, and leaves out constant columns."""

    # Only a blend has these.
    pairs: Sequence[Pair] = ()
    crosses: Sequence[Cross] = ()

    def __init__(self, table: list[Array], categorical: list[bool], rows: Array, each: Map) -> None:
        def describe(j: int) -> list[Column]:
            return _describe(j, table[j][rows].astype(np.float64), categorical[j])

        self.columns = [column for found in each(describe, range(len(table))) for column in found]
        self.sources = np.array([column.source for column in self.columns], dtype=np.intp)
        self.n_bins = np.array([column.n_bins for column in self.columns], dtype=np.intp)
        self.ordered = np.array([column.ordered for column in self.columns], dtype=np.bool_)
        # Whether the rank view holds whole codes, rather than a scale.
        self.coded = np.array([column.coded for column in self.columns], dtype=np.bool_)
        self.widths = np.array([column.n_smooth for column in self.columns], dtype=np.intp)
        self.owners = np.repeat(np.arange(len(self.columns)), self.widths)  # Of the smooth lines.

    @property
    def large_categories(self) -> list[int]:
        return [
            j
            for j, column in enumerate(self.columns)
            if isinstance(column, Category) and len(column.levels) > MAX_INDICATORS
        ]

    def fit_crosses(self, table: list[Array], rows: Array) -> None:
        largest = sorted(self.large_categories, key=lambda j: -self.n_bins[j])[:MOST_CROSSED]
        self.crosses = [
            Cross.fit(columns, *self._values(columns, table, rows))
            for columns in combinations_with_replacement(sorted(largest), 2)
        ]

    def numbers(self, table: list[Array], rows: Array, shares: Array) -> dict[int, Array]:
        """The columns that are worth pairing, from the one with the largest share."""
        order = np.argsort(-shares, kind="stable").tolist()
        usable = [j for j in order if not self.coded[j] and self.n_bins[j] > 9][:MOST_SCREENED]
        return dict(zip(usable, self._values(usable, table, rows), strict=True))

    def fit_pairs(self, pairs: list[Pair], table: list[Array], rows: Array) -> None:
        self.pairs = [pair.with_edges(*self._values(pair.columns, table, rows)) for pair in pairs]

    def pair_bins(self, table: list[Array], rows: Array | slice) -> list[Array]:
        return [pair.bins(*self._values(pair.columns, table, rows)) for pair in self.pairs]

    def _values(
        self, columns: Sequence[int], table: list[Array], rows: Array | slice
    ) -> list[Array]:
        return [table[self.sources[j]][rows].astype(np.float64) for j in columns]

    def views(self, table: list[Array], rows: Array | slice, each: Map) -> Views:
        n_rows, n_columns = len(table[0][rows]), len(self.columns)
        ends = n_columns + np.cumsum(self.widths)
        inputs = np.empty((n_columns + self.widths.sum(), n_rows), dtype=np.float32)
        bins = np.empty((n_columns, n_rows), dtype=np.uint8)

        def write(j: int) -> None:
            column = self.columns[j]
            values, smooth = table[column.source][rows], inputs[ends[j] - self.widths[j] : ends[j]]
            for start in range(0, n_rows, 32_768):  # In pieces, to keep temporaries small.
                at = slice(start, start + 32_768)
                piece = values[at].astype(np.float64)
                column.write(piece, inputs[j, at], smooth[:, at], bins[j, at])

        list(each(write, range(n_columns)))
        cells = np.empty((len(self.crosses), n_rows), dtype=np.uint16)
        for line, cross in zip(cells, self.crosses, strict=True):
            line[:] = cross.cells(*self._values(cross.columns, table, rows))
        return Views(inputs, np.vstack([bins, *self.pair_bins(table, rows)]), cells)


def _describe(source: int, values: Array, categorical: bool) -> list[Column]:
    missing = np.isnan(values)
    if categorical:
        levels, counts = np.unique(np.where(missing, MISSING, values), return_counts=True)
        varies = len(levels) > 1 and counts.max() > 1
        return [Category.fit(source, levels, counts)] if varies else []
    distinct, counts = np.unique(values[~missing], return_counts=True)
    columns: list[Column] = [Number.fit(source, distinct, counts)] if len(distinct) > 1 else []
    return [*columns, Missing(source)] if missing.any() and len(distinct) else columns
