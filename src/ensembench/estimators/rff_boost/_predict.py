"""The model's sum of cosines, in float64. Each row has a lane to itself, whatever the batch."""

import numpy as np
from numba import config

from ensembench.estimators._compile import kernel
from ensembench.estimators.rff_boost._lanes import WIDE, filled, fma, load, store
from ensembench.estimators.rff_boost._math import TURN, precise_cos
from ensembench.estimators.rff_boost._problem import Array, Rounds, plain
from ensembench.estimators.rff_boost._threads import run_together

_MIN_ROWS_PER_THREAD = 8192


def add_rounds(scores: Array, X: Array, rounds: Rounds, n_threads: int) -> None:
    """Add α cos(ω·x − b) to the scores in place, round after round."""
    if config.DISABLE_JIT:  # Lanes exist only in compiled code.
        for omega, phase, alpha in zip(*rounds, strict=True):
            scores += alpha * np.cos((X * omega).sum(axis=1) - phase)
        return
    n_threads = max(1, min(n_threads, len(X) // _MIN_ROWS_PER_THREAD))
    X = plain(X)
    model = plain(rounds.omegas / TURN), plain(rounds.phases / TURN), plain(rounds.alphas)

    def work(rank: int, barrier: Array) -> None:
        rows = slice(len(X) * rank // n_threads, len(X) * (rank + 1) // n_threads)
        _add_rounds(scores[rows], X[rows], *model, np.zeros((X.shape[1] + 1, WIDE)))

    run_together(work, n_threads)


@kernel(_nrt=False)
def _add_rounds(
    scores: Array, X: Array, omegas: Array, phases: Array, alphas: Array, tile: Array
) -> None:
    n_rows, n_features = X.shape
    for start in range(0, n_rows, WIDE):
        count = min(WIDE, n_rows - start)
        for i in range(count):
            for j in range(n_features):
                tile[j, i] = X[start + i, j]
            tile[n_features, i] = scores[start + i]
        sums = load(tile, n_features * WIDE)
        for t in range(len(alphas)):
            angles = filled(tile, -phases[t])
            for j in range(n_features):
                angles = fma(load(tile, j * WIDE), omegas[t, j], angles)
            sums = fma(precise_cos(angles), alphas[t], sums)
        store(tile, n_features * WIDE, sums)
        for i in range(count):
            scores[start + i] = tile[n_features, i]
