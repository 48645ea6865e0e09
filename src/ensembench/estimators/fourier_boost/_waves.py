"""A round of waves: one Newton step on the cosines and sines of a few frequencies."""

from types import ModuleType
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from ensembench.estimators.fourier_boost._folds import N_MODELS
from ensembench.estimators.fourier_boost._losses import Loss
from ensembench.estimators.fourier_boost._state import State, blocks
from ensembench.estimators.fourier_boost._types import Array
from ensembench.estimators.fourier_boost._views import Views

HESSIAN_ROWS = 1_024
# Above this many rows the features are computed twice rather than kept.
KEPT_ROWS = 50_000


class Frequencies(NamedTuple):
    lines: Array  # Which lines of the inputs they read.
    turns: Array  # Waves × lines: turns of the phase for one unit of the input.

    def features(
        self, inputs: Array, rows: slice, kernels: ModuleType, out: Array | None = None
    ) -> Array:
        """The cosines, the sines and a line of ones."""
        n_waves, n_rows = len(self.turns), rows.stop - rows.start
        if out is None:
            out = np.empty((2 * n_waves + 1, n_rows), dtype=np.float32)
        out[:n_waves] = 0
        kernels.add_product(self.turns, self.lines, inputs, rows.start, out, 0, n_rows)
        kernels.cos_sin(out)
        return out


class Waves(NamedTuple):
    frequencies: Frequencies
    amplitudes: Array  # Outputs × features, of the final model.

    def add_to(self, scores: Array, views: Views, kernels: ModuleType) -> None:
        features = self.frequencies.features(views.inputs, slice(0, scores.shape[1]), kernels)
        # Unlike BLAS, the kernel gives a row the same bits whatever rows come with it.
        every = np.arange(len(features))
        kernels.add_product(self.amplitudes, every, features, 0, scores, 0, scores.shape[1])

    def scaled(self, factor: float) -> "Waves":
        return self._replace(amplitudes=factor * self.amplitudes)


def fit_waves(
    state: State, loss: Loss, frequencies: Frequencies, rate: float, penalty: float,
    rng: np.random.Generator,
) -> Waves:  # fmt: skip
    """Step every model, with one Hessian for all models and classes."""
    inputs, kernels, keep = state.views.inputs, state.kernels, state.n_rows <= KEPT_ROWS
    residuals = state.residuals.reshape(-1, state.n_rows)
    scores = state.scores.reshape(-1, state.n_rows)

    def gradient(rows: slice) -> Array:
        features = frequencies.features(inputs, rows, kernels, state.buffers.get(rows.start))
        if keep:
            state.buffers[rows.start] = features
        return kernels.project(residuals, rows.start, features)  # type: ignore[no-any-return]

    gradients = sum(state.each(gradient, blocks(state.n_rows)))
    hessian = _hessian(state, frequencies, loss.output_share / N_MODELS, penalty, rng)
    steps = (rate * dposv(hessian, gradients, lower=True)[1].T).astype(np.float32, order="C")

    def step(rows: slice) -> None:
        features = (
            state.buffers[rows.start] if keep else frequencies.features(inputs, rows, kernels)
        )
        every = np.arange(len(features))
        kernels.add_product(steps, every, features, 0, scores, rows.start, features.shape[1])

    list(state.each(step, blocks(state.n_rows)))
    final = state.folds.shares @ steps.reshape(N_MODELS, -1)
    return Waves(frequencies, final.reshape(state.n_outputs, -1).astype(np.float32))


def _hessian(
    state: State, frequencies: Frequencies, scale: float, penalty: float, rng: np.random.Generator
) -> Array:
    if state.n_rows <= HESSIAN_ROWS:
        weighted = state.buffers[0] * np.sqrt(state.curvature)
    else:
        rows, weights = state.sample_by_curvature(HESSIAN_ROWS, rng.random())
        if len(state.buffers) == 1:
            weighted = state.buffers[0].take(rows, axis=1)
        else:
            sample = state.views.inputs.take(rows, axis=1)
            weighted = frequencies.features(sample, slice(0, len(rows)), state.kernels)
        weighted *= np.sqrt(weights)
        # The sample can miss a direction that only a few rows hold up.
        penalty += 2 * scale * float(weights.sum()) / HESSIAN_ROWS
    hessian: Array = np.multiply(weighted @ weighted.T, scale, dtype=np.float64)
    diagonal = hessian.reshape(-1)[:: len(hessian) + 1]
    # The second term outweighs float32's rounding, so that the matrix stays positive definite.
    diagonal[:-1] += penalty + 1e-4 * diagonal[-1]
    diagonal[-1] += penalty / 10
    return hessian
