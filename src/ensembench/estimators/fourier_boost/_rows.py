"""The observations that a table holds: its rows, less those of no weight, with counts unrolled."""

from typing import NamedTuple

import numpy as np

from ensembench.estimators.fourier_boost._types import Array

# A table of counts is unrolled to about this many observations at most.
MOST_UNROLLED = 50_000
# So few lines can only be a summary: no fold could spare one.
SHORT_TABLE = 25


class Observations(NamedTuple):
    """In the order of their hashes: a shuffle that ignores the table's own order."""

    rows: Array  # The row of the table that holds each.
    weights: Array  # Scaled to a mean of 1.
    places: Array  # For each row of the table, an observation of it; −1 if it has no weight.


def independent_rows(
    table: list[Array], keys: list[Array], weights: Array, counts: Array
) -> Observations:
    """Each row stands for `counts` observations. `keys` are the target, groups and times."""
    pieces = np.ceil(counts / max(1, counts.sum() / max(MOST_UNROLLED, len(counts))))
    rows = np.repeat(np.arange(len(weights)), np.where(weights > 0, pieces, 0).astype(np.intp))
    hashes = _hash_rows(table, np.ones(len(weights)))[rows]
    shares = weights[rows] / pieces[rows]
    # Equal rows are told apart by a number, given in an order that the table's does not affect.
    order = np.lexsort((shares, *(key[rows] for key in keys), hashes))
    rows, hashes, shares = rows[order], hashes[order], shares[order]
    hashes += (np.arange(len(rows)) - hashes.searchsorted(hashes)).astype(np.uint64)
    order = np.argsort(_hash_rows([key[rows] for key in keys], hashes), kind="stable")
    places = np.full(len(weights), -1, dtype=np.int32)
    places[rows[order]] = np.arange(len(rows))
    return Observations(rows[order], _mean_one(shares[order]), places)


def are_counts(table: list[Array], keys: list[Array], weights: Array) -> bool:
    """Whether the weights count the observations of each line, as in a contingency table.

    Other weights may be whole too, such as a survey's or a class's. Unrolled, they would put one
    observation on both sides of a fold, and the booster would memorise it.
    """
    if weights.max() <= 1 or (weights % 1).any():
        return False
    lines = np.flatnonzero(weights)
    if 2 * len(np.unique(keys[0][lines])) > len(lines):
        return False
    if len(lines) <= SHORT_TABLE:
        return True
    cells = _hash_rows(table, np.ones(len(weights)))
    no_line_twice = len(np.unique(_hash_rows(keys, cells)[lines])) == len(lines)
    return no_line_twice and len(np.unique(cells[lines])) <= 0.9 * len(lines)


def _mean_one(weights: Array) -> Array:
    weights = weights / weights.max()
    scaled: Array = np.maximum(weights / weights.mean(), 1e-12).astype(np.float32)
    return scaled


def _hash_rows(columns: list[Array], start: Array) -> Array:
    """Mix the columns into `start`, 64 bits for each row."""
    hashes = start.astype(np.uint64)
    for column in columns:
        # Adding zero turns −0 into 0; missing values have many bit patterns too.
        values = np.add(column, 0.0, dtype=np.float64)
        values[np.isnan(values)] = np.inf
        hashes ^= values.view(np.uint64)
        for _ in range(2):
            hashes ^= hashes >> np.uint64(31)
            hashes *= np.uint64(0x9E3779B97F4A7C15)
    return hashes
