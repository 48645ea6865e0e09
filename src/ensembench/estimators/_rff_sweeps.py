"""The passes over the training rows, where a fit spends its time.

Rows are stored in tiles of ``WIDE`` rows, feature after feature, so that one load holds one
feature of a whole tile. A block of tiles is summed on its own and the blocks are added in order,
which makes every sum independent of how the blocks are shared among threads.
"""

import math
from typing import NamedTuple

from ensembench.estimators._compile import helper, inlined
from ensembench.estimators._rff_lanes import (
    NARROW,
    WIDE,
    clip,
    filled,
    fma,
    fold_product,
    load,
    load_narrow,
    prefetch,
    store,
    total,
)
from ensembench.estimators._rff_math import LOG2_E, Lanes, cos_sin, exp2
from ensembench.estimators._rff_problem import MAX_RESIDUAL, Array
from ensembench.estimators._rff_threads import meet

BLOCK_ROWS = 4096
# A sweep's sums: up to this many scalars, then one for each feature.
SCALARS = 3
REWEIGH, PHASE, GRADIENT, EDGE = range(4)

_MAX_MARGIN = 60.0
_LOOK_AHEAD = 2048


class Table(NamedTuple):
    """The training set, shared by all threads. Feature j is centres[j] + steps[j]·tiles[…]."""

    tiles: Array
    centres: Array
    steps: Array
    blurs: Array  # How far each stored feature typically is from the true one.
    signs: Array
    shares: Array  # Zero in the rows that pad the last tile.
    margins: Array  # yH
    residuals: Array  # −ỹ log₂e, with ỹ clipped
    cached: Array  # Within a round the angles of the drawn ω; between rounds yh.
    block_sums: Array


class Worker(NamedTuple):
    """What each thread keeps to itself."""

    rank: int
    n_threads: int
    barrier: Array
    slopes: Array  # Turns for each step of each feature.
    gradient_lanes: Array
    sums: Array
    sweeps: Array  # How many there have been of each kind.


@inlined
def _angles(tiles: Array, slopes: Array, row: int, offset: float) -> Lanes:
    n_features = len(slopes)
    at = row * n_features
    even, odd = filled(tiles, offset), filled(tiles, 0.0)
    for j in range(n_features >> 1):
        even = fma(load(tiles, at), slopes[2 * j], even)
        odd = fma(load(tiles, at + WIDE), slopes[2 * j + 1], odd)
        at += 2 * WIDE
    if n_features & 1:
        even = fma(load(tiles, at), slopes[n_features - 1], even)
    return even + odd


@inlined
def _weights(margins: Lanes) -> Lanes:
    return exp2(clip(margins, -_MAX_MARGIN, _MAX_MARGIN) * -LOG2_E)[0]


@inlined(_nrt=False)
def _reweigh(
    table: Table, slopes: Array, start: int, stop: int, offset: float, alpha: float
) -> tuple[float, float, float]:
    """Add the last round and project on the new draw: the loss, mean ỹ cos and mean ỹ sin."""
    loss = along_cos = along_sin = filled(table.tiles, 0.0)
    for row in range(start, stop, WIDE):
        margins = fma(load(table.cached, row), alpha, load(table.margins, row))
        weights = _weights(margins)
        residuals = load(table.signs, row) * clip(weights, 0.0, MAX_RESIDUAL)
        angles = _angles(table.tiles, slopes, row, offset)
        store(table.margins, row, margins)
        store(table.residuals, row, residuals * -LOG2_E)
        store(table.cached, row, angles)
        cos, sin = cos_sin(angles)
        shares = load(table.shares, row)
        loss = fma(shares, weights, loss)
        along_cos = fma(shares * residuals, cos, along_cos)
        along_sin = fma(shares * residuals, sin, along_sin)
    return total(loss), total(along_cos), total(along_sin)


@inlined(_nrt=False)
def _phase(table: Table, start: int, stop: int, offset: float) -> tuple[float, float, float]:
    """Mean exp(−ỹ cos u) − 1, with its first and second derivatives in the phase."""
    loss = slope = curvature = filled(table.tiles, 0.0)
    for row in range(start, stop, WIDE):
        cos, sin = cos_sin(load(table.cached, row) + offset)
        residuals, shares = load(table.residuals, row), load(table.shares, row)
        exponent, rate = residuals * cos, residuals * sin
        power, excess = exp2(exponent)
        loss = fma(shares, excess, loss)
        slope = fma(shares * power, rate, slope)
        curvature = fma(shares * power, rate * rate - exponent * LOG2_E, curvature)
    return total(loss), total(slope) / LOG2_E, total(curvature) / (LOG2_E * LOG2_E)


@inlined(_nrt=False)
def _gradient(
    table: Table, slopes: Array, lanes: Array, start: int, stop: int, offset: float
) -> tuple[float, float, float]:
    """Mean exp(−ỹ cos u) − 1 and the mean pull on u; each feature's pull is left in ``lanes``."""
    tiles, n_features = table.tiles, len(slopes)
    loss = pull = filled(tiles, 0.0)
    for row in range(start, stop, WIDE):
        cos, sin = cos_sin(_angles(tiles, slopes, row, offset))
        residuals, shares = load(table.residuals, row), load(table.shares, row)
        power, excess = exp2(residuals * cos)
        pulls = shares * residuals * sin * power
        loss = fma(shares, excess, loss)
        pull = pull + pulls
        for j in range(n_features):
            at = row * n_features + j * WIDE
            prefetch(tiles, at + n_features * WIDE + _LOOK_AHEAD)
            so_far = load_narrow(lanes, j * NARROW)
            store(lanes, j * NARROW, fold_product(load(tiles, at), pulls, so_far))
    return total(loss), total(pull) / -LOG2_E, 0.0


@inlined(_nrt=False)
def _edge(
    table: Table, slopes: Array, start: int, stop: int, offset: float
) -> tuple[float, float, float]:
    """Mean w and mean wyh for the round's final learner h."""
    loss = agreement = filled(table.tiles, 0.0)
    for row in range(start, stop, WIDE):
        votes = load(table.signs, row) * cos_sin(_angles(table.tiles, slopes, row, offset))[0]
        store(table.cached, row, votes)
        weights = load(table.shares, row) * _weights(load(table.margins, row))
        loss = loss + weights
        agreement = fma(weights, votes, agreement)
    return total(loss), total(agreement), 0.0


@helper(_nrt=False)
def sweep(table: Table, worker: Worker, kind: int, offset: float, alpha: float) -> None:
    """Pass over this thread's rows, and leave the sums over all rows in ``worker.sums``.

    A row's angle, in turns, is ``offset`` plus its stored features times ``worker.slopes``.
    """
    slopes, lanes, sums = worker.slopes, worker.gradient_lanes, worker.sums
    offset -= math.floor(offset + 0.5)
    worker.sweeps[kind] += 1
    # Two sets of sums take turns, so that a thread may start the next sweep while others read.
    turn = (worker.sweeps[0] + worker.sweeps[1] + worker.sweeps[2] + worker.sweeps[3]) & 1
    block_sums = table.block_sums
    n_blocks = block_sums.shape[1]
    first = n_blocks * worker.rank // worker.n_threads
    last = n_blocks * (worker.rank + 1) // worker.n_threads - 1
    for k in range(last + 1 - first):
        # Going back and forth starts each sweep on the rows that are still in the cache.
        block = first + k if turn else last - k
        start = block * BLOCK_ROWS
        stop = min(start + BLOCK_ROWS, len(table.signs))
        if kind == GRADIENT:
            a, b, c = _gradient(table, slopes, lanes, start, stop, offset)
            for j in range(len(slopes)):
                pulls = load_narrow(lanes, j * NARROW)
                block_sums[turn, block, SCALARS + j] = total(pulls) * (-1 / LOG2_E)
                store(lanes, j * NARROW, pulls - pulls)
        elif kind == PHASE:
            a, b, c = _phase(table, start, stop, offset)
        elif kind == REWEIGH:
            a, b, c = _reweigh(table, slopes, start, stop, offset, alpha)
        else:
            a, b, c = _edge(table, slopes, start, stop, offset)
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
