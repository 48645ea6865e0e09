"""Drawing frequencies, along the columns and directions that the model has found useful."""

import math
from collections.abc import Sequence

import numpy as np

from ensembench.estimators.fourier_boost._state import State
from ensembench.estimators.fourier_boost._types import Array
from ensembench.estimators.fourier_boost._views import Encoder
from ensembench.estimators.fourier_boost._waves import Frequencies, Waves
from ensembench.estimators.fourier_boost._windows import Windows

DENSE_LINES = 96
SLOPE_ROWS = 200
TURN = 2 * math.pi


class Directions:
    def __init__(self, encoder: Encoder, rng: np.random.Generator) -> None:
        self.encoder, self.rng = encoder, rng
        self.n_columns = len(encoder.columns)
        self.owners = np.repeat(np.arange(self.n_columns), encoder.widths)
        self.chances = np.full(self.n_columns, 1 / self.n_columns)
        self.dense = np.sort(self._pick(1 / encoder.widths[self.owners], (), DENSE_LINES))
        self.root = np.eye(len(self.dense)) / math.sqrt(len(self.dense))

    def _pick(self, chances: Array, shape: tuple[int, ...], count: int) -> Array:
        """Draw without replacement, as the first to arrive of exponential clocks."""
        clocks = self.rng.standard_exponential((*shape, len(chances))) / chances
        return np.ascontiguousarray(np.argsort(clocks)[..., :count])

    def candidates(self, n_models: int, depth: int) -> Array:
        count = math.ceil(self.n_columns**0.75)
        return self._pick(self.chances, (n_models, depth), count)

    def draw_dense(self, n_waves: int, low: float, high: float, rank: bool = False) -> Frequencies:
        size = low * (high / low) ** self.rng.random() / TURN
        turns = self.rng.standard_normal((n_waves, len(self.dense))) @ self.root * size
        lines = self.n_columns + self.dense
        if rank:
            owners = self.owners[self.dense]
            lines = np.where(self.encoder.coded[owners], lines, owners)
        return Frequencies(lines, turns.astype(np.float32), sparse=False)

    def draw_sparse(self, n_waves: int, order: int, low: float, high: float) -> Frequencies:
        which, size, sign = self.rng.random((3, n_waves, order))
        columns = self.chances.cumsum()[:-1].searchsorted(which)
        turns = low * (high / low) ** size / (TURN * math.sqrt(order))
        # On whole codes, a frequency that is uniform on the circle makes all levels equally far.
        turns = np.copysign(np.where(self.encoder.coded[columns], size / 2, turns), sign - 0.5)
        lines = np.flatnonzero(np.bincount(columns.ravel()))
        matrix = np.zeros((n_waves, len(lines)), dtype=np.float32)
        matrix[np.arange(n_waves)[:, None], lines.searchsorted(columns)] = turns
        return Frequencies(lines, matrix, sparse=True)

    def learn(
        self, state: State, rounds: Sequence[Waves | Windows], gains: Sequence[float]
    ) -> None:
        rows, factors = state.sample(state.curvature, SLOPE_ROWS, self.rng.random())
        inputs = state.views.inputs.take(rows, axis=1)
        outputs = state.y[rows] % state.n_outputs
        slopes = np.zeros_like(inputs)
        cut = np.zeros(self.n_columns)
        by_waves = by_windows = 1e-12
        for found, gain in zip(rounds, gains, strict=True):
            if isinstance(found, Windows):
                cut += found.gains * max(gain, 0) / (found.gains.sum() + 1e-30)
                by_windows += max(gain, 0)
                continue
            by_waves += max(gain, 0)
            lines, turns, _ = found.frequencies
            n = len(turns)
            features = found.frequencies.features(inputs, slice(0, len(rows)), state.kernels)
            amplitudes = found.amplitudes.T[:, outputs]
            along = amplitudes[n:-1] * features[:n] - amplitudes[:n] * features[n:-1]
            lengths = np.sqrt((turns * turns).sum(axis=1, keepdims=True))
            slopes[lines] += (turns / np.maximum(lengths * (TURN / 3), 1)).T @ along
        slopes *= np.sqrt(state.curvature[rows] * factors)
        ranks, smooth = (
            slopes[: self.n_columns].astype(float),
            slopes[self.n_columns :].astype(float),
        )
        coded = self.encoder.coded
        smooth += (ranks * ~coded[:, None])[self.owners]
        # What has no direction, a category's waves and the windows, counts on the diagonal.
        extra = (ranks**2).sum(axis=1) * coded * 0.25
        own = (smooth**2).sum(axis=1)
        total = own.sum() + extra.sum() + 1e-30
        share = by_windows / (by_waves + by_windows) * 1
        smooth *= math.sqrt((1 - share) / total)
        extra = extra * (1 - share) / total + share * cut / (cut.sum() + 1e-30) + 1e-12
        strength = np.bincount(self.owners, own) * (1 - share) / total + extra
        mix, power = 0.1, 0.5
        self.chances = _mixed(strength**power, mix)
        extra = (extra / self.encoder.widths)[self.owners]
        if len(self.owners) > DENSE_LINES:
            self.dense = np.sort(self._pick((smooth**2).sum(axis=1) + extra, (), DENSE_LINES))
        smooth = smooth[self.dense]
        values, vectors = np.linalg.eigh(smooth @ smooth.T + np.diag(extra[self.dense]))
        self.root = (vectors * np.sqrt(_mixed(np.abs(values) ** power, mix))) @ vectors.T


def _mixed(strengths: Array, mix: float) -> Array:
    shares: Array = (1 - mix) * strengths / strengths.sum() + mix / len(strengths)
    return shares
