"""Drawing frequencies, along the columns and directions that the model has found useful."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ensembench.estimators.fourier_boost._state import State
from ensembench.estimators.fourier_boost._types import Array
from ensembench.estimators.fourier_boost._views import Encoder
from ensembench.estimators.fourier_boost._waves import Frequencies, Waves

DENSE_LINES = 96
SLOPE_ROWS = 200
TURN = 2 * math.pi


class Usage(NamedTuple):
    """How much the model uses its inputs. The squares of `slopes` and `undirected` add up to 1."""

    slopes: Array  # Smooth lines × sampled rows: the gradient of the waves.
    undirected: Array  # For each column, its use by windows and levels.

    def by_column(self, encoder: Encoder) -> Array:
        shares: Array = np.bincount(encoder.owners, (self.slopes**2).sum(axis=1)) + self.undirected
        return shares


def measure_usage(
    state: State, encoder: Encoder, waves: Iterable[Waves], wave_gain: float, box_gains: Array,
    offset: float,
) -> Usage:  # fmt: skip
    """Waves and boxes count by the out-of-fold loss that each has gained."""
    rows, weights = state.sample_by_curvature(SLOPE_ROWS, offset)
    inputs = state.views.inputs.take(rows, axis=1)
    # With several outputs, a row gives the slope of its own class's.
    outputs = state.y[rows] if state.n_outputs > 1 else [0]
    slopes = np.zeros_like(inputs)
    for frequencies, amplitudes in waves:
        turns, n = frequencies.turns, len(frequencies.turns)
        features = frequencies.features(inputs, slice(0, len(rows)), state.kernels)
        own = amplitudes.T[:, outputs]
        along = own[n:-1] * features[:n] - own[:n] * features[n:-1]
        # A frequency counts as at most 3 long, or the fastest waves would decide alone.
        lengths = np.sqrt((turns * turns).sum(axis=1, keepdims=True)) * (TURN / 3)
        slopes[frequencies.lines] += (turns / np.maximum(lengths, 1)).T @ along
    ranks, smooth = np.split(slopes * np.sqrt(weights, dtype=np.float64), [len(encoder.columns)])
    smooth += (ranks * ~encoder.coded[:, None])[encoder.owners]
    # Codes are 1 apart, and the indicators of the smooth view 2.
    by_codes = (ranks**2).sum(axis=1) * encoder.coded / 4
    total = wave_gain + box_gains.sum() + 1e-30
    scale = wave_gain / total / ((smooth**2).sum() + by_codes.sum() + 1e-30)
    return Usage(smooth * math.sqrt(scale), by_codes * scale + box_gains / total)


class Directions:
    """The distribution of the frequencies: the same in all directions, until it learns."""

    def __init__(self, encoder: Encoder, n_waves: int, rng: np.random.Generator) -> None:
        self.encoder, self.n_waves, self.rng = encoder, n_waves, rng
        n_columns = len(encoder.columns)
        self.chances = np.full(n_columns, 1 / n_columns)
        self.lines = np.arange(len(encoder.owners))
        # The square roots of two covariances on `lines`.
        self.root: Array | None = None
        self.focused_root: Array | None = None

    def draw_dense(self, low: float, high: float, on_ranks: bool, focused: bool) -> Frequencies:
        """Gaussian frequencies, of one length between `low` and `high` on average."""
        encoder, lines = self.encoder, self.lines
        if len(lines) > DENSE_LINES:
            lines = self._pick_lines(1 / encoder.widths[encoder.owners])
        turns = self.rng.standard_normal((self.n_waves, len(lines)))
        root = self.focused_root if focused else self.root
        turns = turns / math.sqrt(len(lines)) if root is None else turns @ root
        turns *= low * (high / low) ** self.rng.random() / TURN
        owners, lines = encoder.owners[lines], len(encoder.columns) + lines
        if on_ranks:
            lines = np.where(encoder.coded[owners], lines, owners)
        return Frequencies(lines, turns.astype(np.float32))

    def draw_on_columns(self, low: float, high: float) -> Frequencies:
        """Each wave runs along the ranks of one column."""
        which, size = self.rng.random((2, self.n_waves))
        columns = self.chances.cumsum()[:-1].searchsorted(which)
        # On whole codes, a frequency that is uniform on the circle makes all levels equally far.
        turns = np.where(self.encoder.coded[columns], size / 2, low * (high / low) ** size / TURN)
        lines = np.flatnonzero(np.bincount(columns))
        return Frequencies(lines, ((columns[:, None] == lines) * turns[:, None]).astype(np.float32))

    def learn(self, usage: Usage) -> None:
        """Follow the outer product of the model's gradient, as recursive feature machines do."""
        encoder = self.encoder
        self.chances = _with_uniform(np.sqrt(usage.by_column(encoder) + 1e-12))
        diagonal = (usage.undirected / encoder.widths)[encoder.owners] + 1e-12
        if len(diagonal) > DENSE_LINES:
            self.lines = self._pick_lines((usage.slopes**2).sum(axis=1) + diagonal)
        slopes = usage.slopes[self.lines]
        values, vectors = np.linalg.eigh(slopes @ slopes.T + np.diag(diagonal[self.lines]))
        self.root = (vectors * np.sqrt(_with_uniform(np.cbrt(np.abs(values))))) @ vectors.T
        focused = np.abs(values) ** 0.7
        self.focused_root = (vectors * np.sqrt(focused / focused.sum())) @ vectors.T

    def _pick_lines(self, chances: Array) -> Array:
        """Draw without replacement: the first of exponential clocks to ring."""
        clocks = self.rng.standard_exponential(len(chances)) / chances
        return np.sort(clocks.argsort()[:DENSE_LINES])


def _with_uniform(strengths: Array) -> Array:
    shares: Array = 0.9 * strengths / strengths.sum() + 0.1 / len(strengths)
    return shares
