"""Merging copies of a row, and dealing the rest into the booster's own folds."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ensembench.estimators.fourier_boost._types import Array

N_FOLDS = 5
NOT_HELD_OUT = -1


class Folds(NamedTuple):
    held_out: Array  # For each row, the fold model that is scored on it.
    trains: Array  # Fold models × rows: whether the model sees the row's label.
    shares: Array  # Each fold model's weight in the final model.


class Distinct(NamedTuple):
    rows: Array  # One of each set of copies that has weight.
    weights: Array  # Each set's total, scaled to a mean of 1.
    places: Array  # For each row of the table, its set; −1 if it has no weight.
    folds: Folds


def distinct_rows(
    table: list[Array], y: Array, weights: Array, groups: Array | None, time: Array | None,
    merge_copies: bool, rng: np.random.Generator,
) -> Distinct:  # fmt: skip
    """Merge copies, in the order of their hashes: a shuffle that ignores the table's own order."""
    weighed = np.flatnonzero(weights)
    hashes = _hash_rows(table, np.ones(len(y)))
    if not merge_copies or _repeats_by_chance(table, weighed):
        hashes = _hash_rows([np.arange(len(y))], hashes)
    keys = _hash_rows([part for part in (y, groups, time) if part is not None], hashes)
    _, first, inverse = np.unique(keys[weighed], return_index=True, return_inverse=True)
    rows, places = weighed[first], np.full(len(y), -1, dtype=np.int32)
    places[weighed] = inverse
    totals: Array = np.bincount(inverse, weights[weighed])
    totals /= totals.max()
    totals = np.maximum(totals / totals.mean(), 1e-12).astype(np.float32)
    groups = None if groups is None else groups[rows]
    if time is None:
        folds = _stratified_folds(hashes[rows], groups, y[rows], rng)
    else:
        folds = _forward_folds(time[rows], groups)
    return Distinct(rows, totals, places, folds)


def _repeats_by_chance(table: list[Array], rows: Array) -> bool:
    """Whether the columns allow so few combinations that equal rows are no sign of copying.

    Held out together, they would hide whole combinations from a model, which then learns nothing.
    """
    combinations = 1
    for column in table:
        combinations *= len(pd.unique(column[rows]))
        if 4 * combinations > len(rows):
            return False
    return True


def _hash_rows(columns: list[Array], start: Array) -> Array:
    """Mix the columns into `start`, 64 bits for each row."""
    hashes = start.astype(np.uint64)
    for column in columns:
        # Adding zero turns −0 into 0; gaps have many bit patterns too.
        values = np.add(column, 0.0, dtype=np.float64)
        values[np.isnan(values)] = np.inf
        hashes ^= values.view(np.uint64)
        for _ in range(2):
            hashes ^= hashes >> np.uint64(31)
            hashes *= np.uint64(0x9E3779B97F4A7C15)
    return hashes


def _stratified_folds(
    hashes: Array, groups: Array | None, y: Array, rng: np.random.Generator
) -> Folds:
    """Folds that split neither a group nor rows with the same values."""
    units = np.unique(hashes, return_inverse=True)[1]
    if groups is not None:
        units = _join(units, np.unique(groups, return_inverse=True)[1])
    sizes = np.bincount(units)
    rarest = np.full(len(sizes), np.iinfo(np.int64).max)
    np.minimum.at(rarest, units, np.bincount(y)[y] * (y.max() + 1) + y)
    # Dealt like cards: by the rarest class that a unit holds, then by size.
    order = np.lexsort((rng.random(len(sizes)), -sizes, rarest))
    fold = np.empty(len(sizes), dtype=np.int8)
    fold[order] = np.arange(len(sizes)) % N_FOLDS
    held_out = fold[units]
    return Folds(held_out, held_out != np.arange(N_FOLDS)[:, None], np.full(N_FOLDS, 1 / N_FOLDS))


def _forward_folds(time: Array, groups: Array | None) -> Folds:
    """Four models are each scored on the rows that follow their own; the fifth sees all."""
    instants = np.unique(time)
    if len(instants) < 2:
        raise ValueError("time holds a single instant, so no row comes after another.")
    cuts = np.quantile(time, [0.5, 0.625, 0.75, 0.875], method="higher")
    cuts = np.append(np.maximum(cuts, instants[1]), instants[-1] + 1)
    trains = time < cuts[:, None]
    held_out = (np.searchsorted(cuts, time, side="right") - 1).astype(np.int8)
    if groups is not None:
        new = np.zeros(len(time), dtype=np.bool_)
        for fold, past in enumerate(trains):
            new |= (held_out == fold) & ~np.isin(groups, groups[past])
        # Where the same groups run through all of time, their future is all there is to score.
        if new.sum() >= (held_out != NOT_HELD_OUT).sum() / 5:
            held_out[~new] = NOT_HELD_OUT
    return Folds(held_out, trains, np.eye(N_FOLDS)[-1])


def _join(copies: Array, groups: Array) -> Array:
    """Join the groups that share a row's values, unless that chains most of them together."""
    if groups.max() == 0:
        raise ValueError("groups holds a single group, so none can be held out.")
    size = groups.max() + copies.max() + 2
    links = coo_array((np.ones(len(groups)), (groups, groups.max() + 1 + copies)), (size, size))
    joined: Array = connected_components(links, directed=False)[1][groups]
    return joined if np.bincount(joined).max() <= len(groups) / 2 else groups
