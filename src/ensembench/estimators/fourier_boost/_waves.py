"""A round of waves: one Newton step on the cosines and sines of a few frequencies."""

from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from ensembench.estimators.fourier_boost._folds import N_FOLDS
from ensembench.estimators.fourier_boost._state import BLOCK_ROWS, State, blocks
from ensembench.estimators.fourier_boost._types import Array
from ensembench.estimators.fourier_boost._views import Views

HESSIAN_ROWS = 1024
# Above this many rows the cosines are computed twice rather than kept.
KEPT_ROWS = 50_000


class Frequencies(NamedTuple):
    lines: Array  # Which lines of the inputs they read.
    turns: Array  # Waves × lines: turns of the phase for one unit of the input.
    sparse: bool

    def features(self, inputs: Array, rows: slice, kernels: ModuleType) -> Array:
        """The cosines, the sines and a line of ones."""
        out = np.empty((2 * len(self.turns) + 1, rows.stop - rows.start), dtype=np.float32)
        if self.sparse:
            kernels.sparse_product(self.turns, self.lines, inputs, rows.start, out)
        else:
            np.matmul(self.turns, inputs[self.lines, rows], out=out[: len(self.turns)])
        kernels.cos_sin(out)
        out[-1] = 1
        return out


class Waves(NamedTuple):
    frequencies: Frequencies
    amplitudes: Array  # Outputs × features, of the final model.

    def add_to(self, scores: Array, views: Views, kernels: ModuleType) -> None:
        for rows in blocks(scores.shape[1]):
            scores[:, rows] += self.amplitudes @ self.frequencies.features(
                views.inputs, rows, kernels
            )


def fit_waves(
    state: State, frequencies: Frequencies, rate: float, penalty: float, rng: np.random.Generator
) -> Waves:
    """Step every fold model, with one Hessian for all models and classes."""
    inputs, kernels = state.views.inputs, state.kernels
    residuals = state.residuals.reshape(-1, state.n_rows)
    scores = state.scores.reshape(-1, state.n_rows)
    kept: dict[int, Array] = {}

    def features(rows: slice) -> Array:
        if rows.start in kept:
            return kept[rows.start]
        found = frequencies.features(inputs, rows, kernels)
        if state.n_rows <= KEPT_ROWS:
            kept[rows.start] = found
        return found

    parts = blocks(state.n_rows)
    batches = [parts[batch] for batch in blocks(len(parts), 16)]

    def gradient(batch: list[slice]) -> Array:
        return sum(residuals[:, rows] @ features(rows).T for rows in batch)  # type: ignore[return-value]

    gradients: Any = sum(state.each(gradient, batches))

    h = state.curvature
    scale = 1 / (N_FOLDS * max(state.n_outputs - 1, 1) ** 0.75)
    if state.n_rows <= BLOCK_ROWS:
        weighted = features(parts[0]) * np.sqrt(h)
    else:
        m = HESSIAN_ROWS
        rows, factors = state.sample(h, m, rng.random())
        weighted = frequencies.features(inputs.take(rows, axis=1), slice(0, len(rows)), kernels)
        weighted *= np.sqrt(h[rows] * factors)
        # The sample can miss a direction that few rows hold up.
        penalty += 2 * scale * float(h.sum()) / m
    hessian = np.multiply(weighted @ weighted.T, scale, dtype=np.float64)
    diagonal = hessian.reshape(-1)[:: len(hessian) + 1]
    diagonal[:-1] += penalty + 1e-5 * diagonal[-1]
    diagonal[-1] += 0.1 * penalty
    steps = (rate * dposv(hessian, gradients.T, lower=True)[1].T).astype(np.float32)

    def step(batch: list[slice]) -> None:
        for rows in batch:
            scores[:, rows] += steps @ features(rows)

    list(state.each(step, batches))
    final = state.folds.shares @ steps.reshape(N_FOLDS, -1)
    return Waves(frequencies, final.reshape(state.n_outputs, -1).astype(np.float32))
