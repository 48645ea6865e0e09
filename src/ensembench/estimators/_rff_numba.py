"""The fast solver's Python side: it lays the rows out in tiles and drives the compiled rounds."""

import math
from typing import Any

import numpy as np

from ensembench.estimators._rff_lanes import NARROW, WIDE
from ensembench.estimators._rff_problem import MAX_ITERATIONS, Array, Problem, Rounds, chunks
from ensembench.estimators._rff_rounds import N_VECTORS, boost
from ensembench.estimators._rff_sweeps import BLOCK_ROWS, SCALARS, Table, Worker
from ensembench.estimators._rff_threads import run_together

_LEVELS = 32767
# Features are stored in 16 bits if that moves a typical angle by less than this, in radians.
_MAX_ROUNDING = 1e-3
# Compiled code ignores Ctrl-C, so it returns after about this many cells times rounds.
_CELLS_PER_CALL = 1 << 28
_MIN_BLOCKS_PER_THREAD = 2


def solve(problem: Problem, draws: Array, n_threads: int) -> Rounds:
    """One round for each row of ``draws``, the frequencies to start from."""
    table = make_table(problem)
    rounds = Rounds(draws.copy(), np.zeros(len(draws)), np.zeros(len(draws)))
    n_threads = max(1, min(n_threads, table.block_sums.shape[1] // _MIN_BLOCKS_PER_THREAD))
    batch = max(1, _CELLS_PER_CALL // table.tiles.size)

    def work(rank: int, barrier: Array) -> None:
        worker, vectors = make_worker(table, rank, n_threads, barrier)
        alpha = 0.0
        for start in range(0, len(draws), batch):
            some = slice(start, start + batch)
            results = Rounds(*(values[some] for values in rounds))
            alpha = boost(table, worker, vectors, draws[some], results, problem.reg_lambda, alpha)

    run_together(work, n_threads)
    return rounds


def make_table(problem: Problem) -> Table:
    n_rows, n_features = len(problem.rows), problem.X.shape[1]
    low, high = _ranges(problem)
    centres, steps = (high + low) / 2, (high - low) / (2 * _LEVELS)
    blurs = steps / math.sqrt(12)
    # L-BFGS starts with a step of length 1, however short the drawn ω is.
    typical_omega = math.sqrt(max(2 * problem.gamma, 1 / n_features))
    compact = typical_omega * math.hypot(*blurs) <= _MAX_ROUNDING
    blurs = blurs * compact + np.maximum(high, -low) * np.finfo(np.float64).eps

    padded = _round_up(n_rows, WIDE)
    tiles = _zeros((padded // WIDE, n_features, WIDE), np.int16 if compact else np.float64)
    divisors = np.where(steps > 0, steps, 1.0)
    for chunk in chunks(n_rows, n_features, multiple=WIDE):
        size = chunk.stop - chunk.start
        levels = np.zeros((_round_up(size, WIDE), n_features))
        np.subtract(problem.X[problem.rows[chunk]], centres, out=levels[:size])
        levels /= divisors
        if compact:
            np.rint(levels, out=levels).clip(-_LEVELS, _LEVELS, out=levels)
        new_tiles = levels.reshape(-1, WIDE, n_features).transpose(0, 2, 1)
        tiles[chunk.start // WIDE :][: len(new_tiles)] = new_tiles

    # The extra lanes keep the five arrays from competing for the same lines of the cache.
    columns = _zeros((5, padded + 3 * WIDE), np.float32 if compact else np.float64)
    signs, shares, margins, residuals, cached = columns[:, :padded]
    signs[:n_rows], shares[:n_rows] = problem.signs, problem.shares
    np.multiply(signs, problem.intercept, out=margins)
    sums = _zeros((2, math.ceil(padded / BLOCK_ROWS), _round_up(SCALARS + n_features, NARROW)))
    return Table(tiles, centres, steps, blurs, signs, shares, margins, residuals, cached, sums)


def make_worker(table: Table, rank: int, n_threads: int, barrier: Array) -> tuple[Worker, Array]:
    """A thread's scratch space for the sweeps, and its vectors for L-BFGS."""
    n_features, dtype = len(table.steps), table.signs.dtype
    worker = Worker(
        rank,
        n_threads,
        barrier,
        slopes=_zeros((n_features,), dtype),
        gradient_lanes=_zeros((n_features, NARROW), dtype),
        sums=_zeros(table.block_sums.shape[2:]),
        sweeps=_zeros((4,), np.int64),
    )
    return worker, _zeros((N_VECTORS, _round_up(max(n_features, MAX_ITERATIONS), NARROW)))


def _ranges(problem: Problem) -> tuple[Array, Array]:
    n_features = problem.X.shape[1]
    low, high = np.full(n_features, np.inf), np.full(n_features, -np.inf)
    rows = np.sort(problem.rows)
    for chunk in chunks(len(rows), n_features):
        features = np.ascontiguousarray(problem.X[rows[chunk]].T)
        low, high = np.minimum(low, features.min(axis=1)), np.maximum(high, features.max(axis=1))
    return low, high


def _round_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def _zeros(shape: tuple[int, ...], dtype: Any = np.float64) -> Array:
    """Zeros on cache lines of their own: no load straddles two, and no two threads share one."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 128, dtype=np.uint8)
    return np.ndarray(shape, dtype, memory, offset=-memory.ctypes.data % 64)
