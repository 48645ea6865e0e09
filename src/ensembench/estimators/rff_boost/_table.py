"""The training set as the compiled solver stores it.

A fit reads the features some 1,500 times, so their size decides its speed. Each feature's range
is therefore cut into 65,025 levels, which fit 16 bits; only when that would blur the angles ω·x
are the levels kept unrounded. Rows are grouped in tiles of ``WIDE`` rows, feature after feature,
so that one load holds one feature of a whole tile.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ensembench.estimators._compile import kernel
from ensembench.estimators.rff_boost._lanes import WIDE
from ensembench.estimators.rff_boost._problem import Array, Problem, chunks, plain
from ensembench.estimators.rff_boost._threads import run_together

COARSE_STEP = 256
_TOP_LEVEL = 127 * COARSE_STEP
# How far rounding may move a typical angle, in radians.
_MAX_ROUNDING = 1e-3
# On many rows, where the rounding averages out and memory is the limit, the searches read an
# 8-bit copy. The step α and the weights never do.
_MIN_COARSE_ROWS = 1 << 16
_MAX_COARSE_ROUNDING = 0.04


class Table(NamedTuple):
    """Feature j is centres[j] + steps[j]·level. Tiles that are not in use are empty."""

    tiles: Array
    exact_tiles: Array
    coarse_tiles: Array  # In units of COARSE_STEP levels.
    centres: Array
    steps: Array
    blurs: Array  # How far each stored feature typically is from the true one.
    signs: Array  # Zero in the rows that pad the last tile, which so count for nothing.
    shares: Array
    share_stride: int  # 0 if all rows have the same share: the first tile's then serve for all.
    margins: Array  # yH
    residuals: Array  # −ỹ log₂e, with ỹ clipped
    cached: Array  # Within a round the angles of the drawn ω; between rounds yh.


def make_table(problem: Problem, n_threads: int = 1) -> Table:
    n_rows, n_features = len(problem.rows), problem.X.shape[1]
    low, high = _ranges(problem)
    steps = (high - low) / (2 * _TOP_LEVEL)
    blurs = steps / math.sqrt(12)
    # L-BFGS starts with a step of length 1, however short the drawn ω is.
    rounding = math.sqrt(max(2 * problem.gamma, 1 / n_features) * (blurs * blurs).sum())
    exact = rounding > _MAX_ROUNDING
    coarse = n_rows >= _MIN_COARSE_ROWS and rounding * COARSE_STEP <= _MAX_COARSE_ROUNDING

    padded = round_up(n_rows, WIDE)
    # The extra lanes keep the four arrays from competing for the same lines of the cache.
    columns = aligned_zeros((4, padded + 3 * WIDE), np.float32)
    shares, margins, residuals, cached = columns[:, :padded]
    signs = np.zeros(padded, dtype=np.int8)
    signs[:n_rows], shares[:n_rows] = problem.signs, problem.shares
    np.multiply(signs, problem.intercept, out=margins)
    table = Table(
        tiles=aligned_zeros((0 if exact else padded * n_features,), np.int16),
        exact_tiles=aligned_zeros((padded * n_features if exact else 0,), np.float64),
        coarse_tiles=aligned_zeros((padded * n_features if coarse else 0,), np.int8),
        centres=(high + low) / 2,
        steps=steps,
        blurs=(0.0 if exact else blurs) + np.maximum(high, -low) * 2.0**-52,
        signs=signs,
        shares=shares,
        share_stride=int((shares[:n_rows] != shares[0]).any()),
        margins=margins,
        residuals=residuals,
        cached=cached,
    )
    scales = 1 / np.maximum(steps, 1e-300)

    def fill(rank: int, barrier: Array) -> None:
        for chunk in chunks(n_rows, n_features)[rank::n_threads]:
            rows = plain(problem.X[problem.rows[chunk]])
            _fill(*table[:4], scales, rows, chunk.start)

    run_together(fill, n_threads)
    return table


def _ranges(problem: Problem) -> tuple[Array, Array]:
    low, high = np.full(problem.X.shape[1], np.inf), np.full(problem.X.shape[1], -np.inf)
    used = np.zeros(len(problem.X), dtype=np.bool_)
    used[problem.rows] = True
    for chunk in chunks(*problem.X.shape):
        _widen(low, high, plain(problem.X[chunk]), used[chunk])
    return low, high


@kernel(_nrt=False)
def _widen(low: Array, high: Array, X: Array, used: Array) -> None:
    for i in range(len(X)):
        if used[i]:
            for j in range(len(low)):
                x = X[i, j]
                low[j] = x if x < low[j] else low[j]
                high[j] = x if x > high[j] else high[j]


@kernel(_nrt=False)
def _fill(
    tiles: Array, exact: Array, coarse: Array, centres: Array, scales: Array, X: Array, first: int
) -> None:
    n_rows, n_features = X.shape
    for i in range(n_rows):
        tile, lane = divmod(first + i, WIDE)
        for j in range(n_features):
            at = np.uintp((tile * n_features + j) * WIDE + lane)
            level = (X[i, j] - centres[j]) * scales[j]
            if len(exact):
                exact[at] = level
                continue
            # The centre of a range a few floats wide is inexact enough to put a level outside.
            level = min(max(level, -_TOP_LEVEL), _TOP_LEVEL)
            tiles[at] = np.rint(level)
            if len(coarse):
                coarse[at] = np.rint(level / COARSE_STEP)


def round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def aligned_zeros(shape: tuple[int, ...], dtype: Any = np.float64) -> Array:
    """Zeros on cache lines of their own: no load straddles two, and no two threads share one."""
    memory = np.zeros(math.prod(shape) * np.dtype(dtype).itemsize + 128, dtype=np.uint8)
    return np.ndarray(shape, dtype, memory, offset=-memory.ctypes.data % 64)
