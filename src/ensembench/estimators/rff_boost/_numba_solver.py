"""The fast solver's Python side: it gives each thread its state and drives the compiled rounds."""

import math

import numpy as np

from ensembench.estimators.rff_boost._lanes import NARROW
from ensembench.estimators.rff_boost._problem import MAX_ITERATIONS, Array, Problem, Rounds
from ensembench.estimators.rff_boost._rounds import N_VECTORS, boost
from ensembench.estimators.rff_boost._sweeps import BLOCK_ROWS, SCALARS, Worker
from ensembench.estimators.rff_boost._table import Table, aligned_zeros, make_table, round_up
from ensembench.estimators.rff_boost._threads import run_together

# Compiled code ignores Ctrl-C, so it returns after about this many cells times rounds.
_CELLS_PER_CALL = 1 << 27
_MIN_ROWS_PER_THREAD = 2 * BLOCK_ROWS


def solve(problem: Problem, draws: Array, n_threads: int) -> Rounds:
    """One round for each row of ``draws``, the frequencies to start from."""
    n_threads = max(1, min(n_threads, len(problem.rows) // _MIN_ROWS_PER_THREAD))
    table = make_table(problem, n_threads)
    block_sums = make_block_sums(table)
    rounds = Rounds(draws.copy(), np.zeros(len(draws)), np.zeros(len(draws)))
    batch = max(1, _CELLS_PER_CALL // (len(table.signs) * len(table.steps)))

    def work(rank: int, barrier: Array) -> None:
        worker, vectors = make_worker(table, block_sums, barrier, rank, n_threads)
        alpha = 0.0
        for start in range(0, len(draws), batch):
            some = slice(start, start + batch)
            results = Rounds(*(values[some] for values in rounds))
            alpha = boost(table, worker, vectors, draws[some], results, problem.reg_lambda, alpha)

    run_together(work, n_threads)
    return rounds


def make_block_sums(table: Table) -> Array:
    n_blocks = math.ceil(len(table.signs) / BLOCK_ROWS)
    return aligned_zeros((2, n_blocks, round_up(SCALARS + len(table.steps), NARROW)))


def make_worker(
    table: Table, block_sums: Array, barrier: Array, rank: int = 0, n_threads: int = 1
) -> tuple[Worker, Array]:
    """A thread's state for the sweeps, and its vectors for L-BFGS."""
    n_features = len(table.steps)
    worker = Worker(
        rank,
        n_threads,
        barrier,
        block_sums,
        slopes=aligned_zeros((n_features,), np.float32),
        exact_slopes=aligned_zeros((n_features,)),
        gradient_lanes=aligned_zeros((n_features, NARROW), np.float32),
        sums=aligned_zeros(block_sums.shape[2:]),
        sweeps=aligned_zeros((4,), np.int64),
    )
    return worker, aligned_zeros((N_VECTORS, round_up(max(n_features, MAX_ITERATIONS), NARROW)))
