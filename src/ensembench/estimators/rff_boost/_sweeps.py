"""The passes over the training rows, where a fit spends its time.

A block of rows is summed on its own and the blocks are added in order, which makes every sum
independent of how the blocks are shared among threads.
"""

import math
from typing import NamedTuple

from ensembench.estimators._compile import helper, inlined
from ensembench.estimators.rff_boost._lanes import (
    NARROW,
    WIDE,
    add_product,
    clip,
    filled,
    fma,
    load,
    load_narrow,
    nearest_integer,
    prefetch,
    store,
    to_float32,
    total,
)
from ensembench.estimators.rff_boost._math import LOG2_E, Lanes, cos_sin, exp2
from ensembench.estimators.rff_boost._problem import MAX_RESIDUAL, Array
from ensembench.estimators.rff_boost._table import COARSE_STEP, Table
from ensembench.estimators.rff_boost._threads import meet

BLOCK_ROWS = 4096
# A sweep's sums: up to this many scalars, then one for each feature.
SCALARS = 3
REWEIGH, PHASE, GRADIENT, EDGE = range(4)

_MAX_MARGIN = 60.0
_LOOK_AHEAD_CELLS, _LOOK_AHEAD_ROWS = 4096, 512


class Worker(NamedTuple):
    """One thread's state. Only the barrier and the blocks' sums are shared."""

    rank: int
    n_threads: int
    barrier: Array
    block_sums: Array
    slopes: Array  # Turns for each level of each feature, in float32.
    exact_slopes: Array
    gradient_lanes: Array
    sums: Array
    sweeps: Array  # How many there have been of each kind.


@inlined(_nrt=False)
def _project(tiles: Array, slopes: Array, row: int) -> Lanes:
    n_features = len(slopes)
    at = row * n_features
    even = odd = filled(tiles, 0.0)
    for j in range(n_features >> 1):
        prefetch(tiles, at + _LOOK_AHEAD_CELLS)
        prefetch(tiles, at + _LOOK_AHEAD_CELLS + WIDE)
        even = fma(load(tiles, at), slopes[2 * j], even)
        odd = fma(load(tiles, at + WIDE), slopes[2 * j + 1], odd)
        at += 2 * WIDE
    if n_features & 1:
        prefetch(tiles, at + _LOOK_AHEAD_CELLS)
        even = fma(load(tiles, at), slopes[n_features - 1], even)
    return even + odd


@inlined(_nrt=False)
def _angles(table: Table, worker: Worker, row: int, offset: float, searching: bool) -> Lanes:
    if len(table.exact_tiles):
        turns = _project(table.exact_tiles, worker.exact_slopes, row) + offset
        return to_float32(turns - nearest_integer(turns))
    if searching and len(table.coarse_tiles):
        return fma(_project(table.coarse_tiles, worker.slopes, row), COARSE_STEP, offset)
    return _project(table.tiles, worker.slopes, row) + offset


@inlined(_nrt=False)
def _add_pulls(table: Table, lanes: Array, row: int, pulls: Lanes) -> None:
    """Add to each feature's lanes its levels times the rows' pulls."""
    n_features = len(lanes)
    first = row * n_features
    if len(table.exact_tiles):
        for j in range(n_features):
            add_product(
                lanes, j * NARROW, to_float32(load(table.exact_tiles, first + j * WIDE)), pulls
            )
    elif len(table.coarse_tiles):
        pulls = pulls * COARSE_STEP
        for j in range(n_features):
            add_product(lanes, j * NARROW, load(table.coarse_tiles, first + j * WIDE), pulls)
    else:
        for j in range(n_features):
            add_product(lanes, j * NARROW, load(table.tiles, first + j * WIDE), pulls)


@inlined(_nrt=False)
def _stream(column: Array, row: int) -> Lanes:
    prefetch(column, row + _LOOK_AHEAD_ROWS)
    return load(column, row)


@inlined
def _weights(margins: Lanes) -> Lanes:
    return exp2(clip(margins, -_MAX_MARGIN, _MAX_MARGIN) * -LOG2_E)[0]


@inlined(_nrt=False)
def _reweigh(
    table: Table, worker: Worker, start: int, stop: int, offset: float, alpha: float
) -> tuple[float, float, float]:
    """Add the last round and project on the new draw: the loss, mean ỹ cos and mean ỹ sin."""
    loss = along_cos = along_sin = filled(table.tiles, 0.0)
    for row in range(start, stop, WIDE):
        margins = fma(_stream(table.cached, row), alpha, _stream(table.margins, row))
        weights = _weights(margins)
        signs = _stream(table.signs, row)
        residuals = signs * clip(weights, 0.0, MAX_RESIDUAL)
        angles = _angles(table, worker, row, offset, True)
        store(table.margins, row, margins)
        store(table.residuals, row, residuals * -LOG2_E)
        store(table.cached, row, angles)
        cos, sin = cos_sin(angles)
        shares = _stream(table.shares, row * table.share_stride) * (signs * signs)
        loss = fma(shares, weights, loss)
        along_cos = fma(shares * residuals, cos, along_cos)
        along_sin = fma(shares * residuals, sin, along_sin)
    return total(loss), total(along_cos), total(along_sin)


@inlined(_nrt=False)
def _phase(table: Table, start: int, stop: int, offset: float) -> tuple[float, float, float]:
    """Mean exp(−ỹ cos u) − 1, with its first and second derivatives in the phase."""
    loss = slope = curvature = filled(table.tiles, 0.0)
    for row in range(start, stop, WIDE):
        cos, sin = cos_sin(_stream(table.cached, row) + offset)
        residuals = _stream(table.residuals, row)
        shares = _stream(table.shares, row * table.share_stride)
        exponent, rate = residuals * cos, residuals * sin
        power, excess = exp2(exponent)
        loss = fma(shares, excess, loss)
        slope = fma(shares * power, rate, slope)
        curvature = fma(shares * power, rate * rate - exponent * LOG2_E, curvature)
    return total(loss), total(slope) / LOG2_E, total(curvature) / (LOG2_E * LOG2_E)


@inlined(_nrt=False)
def _gradient(
    table: Table, worker: Worker, start: int, stop: int, offset: float
) -> tuple[float, float, float]:
    """Mean exp(−ỹ cos u) − 1 and the mean pull on u; each feature's pull stays in its lanes."""
    loss = pull = filled(table.tiles, 0.0)
    for row in range(start, stop, WIDE):
        cos, sin = cos_sin(_angles(table, worker, row, offset, True))
        residuals = _stream(table.residuals, row)
        shares = _stream(table.shares, row * table.share_stride)
        power, excess = exp2(residuals * cos)
        pulls = shares * residuals * sin * power
        loss = fma(shares, excess, loss)
        pull = pull + pulls
        _add_pulls(table, worker.gradient_lanes, row, pulls)
    return total(loss), total(pull) / -LOG2_E, 0.0


@inlined(_nrt=False)
def _edge(
    table: Table, worker: Worker, start: int, stop: int, offset: float
) -> tuple[float, float, float]:
    """Mean w and mean wyh for the round's final learner h."""
    loss = agreement = filled(table.tiles, 0.0)
    for row in range(start, stop, WIDE):
        signs = _stream(table.signs, row)
        votes = signs * cos_sin(_angles(table, worker, row, offset, False))[0]
        store(table.cached, row, votes)
        shares = _stream(table.shares, row * table.share_stride) * (signs * signs)
        weights = shares * _weights(_stream(table.margins, row))
        loss = loss + weights
        agreement = fma(weights, votes, agreement)
    return total(loss), total(agreement), 0.0


@helper(_nrt=False)
def sweep(table: Table, worker: Worker, kind: int, offset: float, alpha: float) -> None:
    """Pass over this thread's rows, and leave the sums over all rows in ``worker.sums``.

    A row's angle, in turns, is ``offset`` plus its levels times ``worker.slopes``.
    """
    lanes, sums = worker.gradient_lanes, worker.sums
    offset -= math.floor(offset + 0.5)
    worker.sweeps[kind] += 1
    # Two sets of sums take turns, so that a thread may start the next sweep while others read.
    turn = (worker.sweeps[0] + worker.sweeps[1] + worker.sweeps[2] + worker.sweeps[3]) & 1
    block_sums = worker.block_sums
    n_blocks = block_sums.shape[1]
    first = n_blocks * worker.rank // worker.n_threads
    for block in range(first, n_blocks * (worker.rank + 1) // worker.n_threads):
        start = block * BLOCK_ROWS
        stop = min(start + BLOCK_ROWS, len(table.signs))
        if kind == GRADIENT:
            a, b, c = _gradient(table, worker, start, stop, offset)
            for j in range(len(lanes)):
                pulls = load_narrow(lanes, j * NARROW)
                block_sums[turn, block, SCALARS + j] = total(pulls) * (-1 / LOG2_E)
                store(lanes, j * NARROW, pulls - pulls)
        elif kind == PHASE:
            a, b, c = _phase(table, start, stop, offset)
        elif kind == REWEIGH:
            a, b, c = _reweigh(table, worker, start, stop, offset, alpha)
        else:
            a, b, c = _edge(table, worker, start, stop, offset)
        block_sums[turn, block, 0] = a
        block_sums[turn, block, 1] = b
        block_sums[turn, block, 2] = c
    if worker.n_threads > 1:
        meet(worker.barrier, worker.n_threads)
    width = block_sums.shape[2]
    for j in range(0, width, NARROW):
        at = turn * n_blocks * width + j
        running = load_narrow(block_sums, at)
        for block in range(1, n_blocks):
            running = running + load_narrow(block_sums, at + block * width)
        store(sums, j, running)
