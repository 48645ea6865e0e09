"""What the two solvers of RFF boosting share: their input, their output and their guards."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

MAX_ITERATIONS = 10
# The searches exponentiate the residuals, which are exponentials themselves, so they see them
# clipped. The step α always uses the true weights.
MAX_RESIDUAL = 30.0
# A round that separates the data has an edge of 1, for which α = atanh(edge) is infinite.
MAX_EDGE = 1 - 1e-6
# Below this training loss the rounds add nothing, so the weights never all underflow.
MIN_LOSS = 1e-15

_CHUNK_CELLS = 1 << 16


@dataclass(frozen=True)
class Problem:
    """The training set is ``X[rows]``; it is not built here because X may be large."""

    X: Array
    rows: Array
    signs: Array
    shares: Array  # Each row's weight; they sum to 1.
    intercept: float
    gamma: float
    reg_lambda: float


class Rounds(NamedTuple):
    omegas: Array
    phases: Array
    alphas: Array


def chunks(n_rows: int, n_features: int) -> list[slice]:
    """Ranges of rows that fit the CPU's cache, so that no temporary has the size of X."""
    step = math.ceil(_CHUNK_CELLS / n_features)
    return [slice(start, start + step) for start in range(0, n_rows, step)]


def plain(values: Array) -> Array:
    """Numba compiles again for each layout, and for read-only arrays: give it one kind only."""
    values = np.ascontiguousarray(values, dtype=np.float64)
    view = values.view() if values.flags.aligned else values.copy()
    view.flags.writeable = False
    return view


def distinct_rows(X: Array, positive: Array, weights: Array) -> tuple[Array, Array]:
    """One index for each distinct labelled row that has weight, and its summed weight.

    Boosting amplifies rounding errors. Ordering the rows by their content makes the fit
    independent of their order in X, and a weight of 2 the very same as a repeated row.
    """
    keys = _hashes(X) ^ positive
    rows = np.argsort(keys)
    if not weights.all():
        rows = rows[weights[rows] > 0]
    keys = keys[rows]
    repeats = np.flatnonzero(keys[1:] == keys[:-1]) + 1
    if len(repeats) == 0:
        return rows, weights[rows]
    is_first = np.ones(len(rows), dtype=bool)
    for chunk in chunks(len(repeats), X.shape[1]):
        these, previous = rows[repeats[chunk]], rows[repeats[chunk] - 1]
        is_first[repeats[chunk]] = (X[these] != X[previous]).any(axis=1)
    firsts = np.flatnonzero(is_first)
    return rows[firsts], np.add.reduceat(weights[rows], firsts)


def _hashes(X: Array) -> Array:
    multipliers = np.arange(1, X.shape[1] + 1, dtype=np.uint64)
    for _ in range(2):
        multipliers *= np.uint64(0x9E3779B97F4A7C15)
        multipliers ^= multipliers >> np.uint64(29)
    multipliers |= np.uint64(1)
    hashes = np.empty(len(X), dtype=np.uint64)
    for chunk in chunks(*X.shape):
        # Adding zero turns −0.0 into 0.0. Round numbers differ only in their highest bits, which
        # a product would push out, so these are copied down first.
        bits = np.add(X[chunk], 0.0, dtype=np.float64).view(np.uint64)
        bits ^= bits >> np.uint64(32)
        hashes[chunk] = bits @ multipliers
    return hashes
