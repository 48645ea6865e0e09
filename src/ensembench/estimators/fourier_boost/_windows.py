"""Rounds that add a constant to each box of a partition: of windows, or of a category's levels."""

import math
from types import ModuleType
from typing import NamedTuple

import numpy as np

from ensembench.estimators.fourier_boost._folds import N_FOLDS, N_MODELS
from ensembench.estimators.fourier_boost._losses import Loss
from ensembench.estimators.fourier_boost._pairs import N_BINS
from ensembench.estimators.fourier_boost._state import State
from ensembench.estimators.fourier_boost._types import Array
from ensembench.estimators.fourier_boost._views import Encoder, Views


class Windows(NamedTuple):
    """A tree for each fold model. Node i sends a row to 2i + 1 if it is in the window, else 2i."""

    cuts: Array  # Models × nodes × (column, the window's first bin, its width).
    heights: Array  # Models × outputs × boxes, of the final model.

    def add_to(self, scores: Array, views: Views, kernels: ModuleType) -> None:
        for cuts, heights in zip(self.cuts, self.heights, strict=True):
            kernels.add_heights(kernels.locate(views.bins, cuts), heights, scores)

    def scaled(self, factor: float) -> "Windows":
        return self._replace(heights=factor * self.heights)


class SymmetricWindows(NamedTuple):
    """A tree for each fold model, in which one window cuts all the boxes of a level."""

    cuts: Array  # Models × levels × (column, the window's first bin, its width).
    heights: Array

    def add_to(self, scores: Array, views: Views, kernels: ModuleType) -> None:
        for cuts, heights in zip(self.cuts, self.heights, strict=True):
            kernels.add_heights(kernels.locate_symmetric(views.bins, cuts), heights, scores)

    def scaled(self, factor: float) -> "SymmetricWindows":
        return self._replace(heights=factor * self.heights)


class Cells(NamedTuple):
    cross: int
    heights: Array  # Outputs × cells, of the final model.

    def add_to(self, scores: Array, views: Views, kernels: ModuleType) -> None:
        kernels.add_heights(views.cells[self.cross], self.heights, scores)

    def scaled(self, factor: float) -> "Cells":
        return self._replace(heights=factor * self.heights)


class Levels(NamedTuple):
    column: int
    heights: Array  # Outputs × levels, of the final model.

    def add_to(self, scores: Array, views: Views, kernels: ModuleType) -> None:
        kernels.add_heights(views.inputs[self.column].astype(np.uint16), self.heights, scores)

    def scaled(self, factor: float) -> "Levels":
        return self._replace(heights=factor * self.heights)


class WindowGrower:
    """Cuts the table into boxes where the residuals change.

    Cuts are chosen from the labels, so the fold models share nothing here: that would show each
    its held-out rows.
    """

    def __init__(
        self, state: State, loss: Loss, encoder: Encoder, sampling: float, rng: np.random.Generator
    ) -> None:
        self.state, self.loss, self.encoder, self.rng = state, loss, encoder, rng
        pairs = encoder.pairs[: len(state.views.bins) - len(encoder.columns)]
        self.n_bins = np.append(encoder.n_bins, np.full(len(pairs), N_BINS))
        self.ordered = np.append(encoder.ordered, np.ones(len(pairs), dtype=np.bool_))
        self.parents = np.array([pair.columns for pair in pairs], dtype=np.intp).ravel()
        self.gains = np.full((N_FOLDS, len(self.n_bins)), 1e-12)
        self.n_sampled = sampling * min(max(0.3 * state.n_rows, 40), 40 * math.sqrt(state.n_rows))

    def fit(
        self, depth: int, rate: float, penalty: float, symmetric: bool
    ) -> tuple[Windows | SymmetricWindows, Array]:
        """Step every model. Also return what each column's cuts gained."""
        state, kernels, bins = self.state, self.state.kernels, self.state.views.bins
        grow = kernels.grow_symmetric if symmetric else kernels.grow
        locate = kernels.locate_symmetric if symmetric else kernels.locate
        cuts = np.zeros((N_FOLDS, depth if symmetric else 2**depth, 3), dtype=np.int32)
        heights, full = np.empty((2, N_FOLDS, state.n_outputs, 2**depth), dtype=np.float32)
        gains = np.zeros_like(self.gains)
        candidates, offsets = self._candidates(depth), self.rng.random(N_FOLDS).tolist()

        def step(model: int) -> Array:
            offset = offsets[model]
            rows, terms = self.loss.sample(state, model, self.n_sampled, offset)
            grow(
                bins, self.n_bins, self.ordered, rows, terms, candidates[model],
                int(offset * 2**20), penalty, cuts[model], gains[model],
            )  # fmt: skip
            boxes: Array = locate(bins, cuts[model])
            self.loss.box_heights(state, model, boxes, rate, penalty, heights[model])
            kernels.add_heights(boxes, heights[model], state.scores[model])
            self.loss.box_heights(state, N_FOLDS, boxes, rate / N_FOLDS, penalty, full[model])
            return boxes

        for boxes, own in zip(state.each(step, range(N_FOLDS)), full, strict=True):
            kernels.add_heights(boxes, own, state.scores[N_FOLDS])
        self.gains += gains
        shares = state.folds.shares.astype(np.float32)
        heights, used = shares[:-1, None, None] * heights + shares[-1] * full, shares[:-1] > 0
        found = (SymmetricWindows if symmetric else Windows)(cuts[used], heights[used])
        own, of_pairs = np.split(gains.sum(axis=0), [len(self.encoder.columns)])
        return found, own + np.bincount(self.parents, of_pairs.repeat(2) / 2, len(own))

    def _candidates(self, depth: int) -> Array:
        """Models × depth × the columns to try there, leaning to those whose cuts have gained."""
        n_columns = self.gains.shape[1]
        strengths = np.sqrt(self.gains)
        chances = strengths / strengths.sum(axis=1, keepdims=True) + 0.25 / n_columns
        clocks = self.rng.standard_exponential((N_FOLDS, depth, n_columns)) / chances[:, None]
        return np.ascontiguousarray(clocks.argsort()[..., : math.ceil(n_columns**0.65)])


def fit_levels(state: State, loss: Loss, column: int, rate: float, penalty: float) -> Levels:
    """Step every model on all the levels of a category at once."""
    codes = state.views.inputs[column].astype(np.uint16)
    return Levels(column, _step_on_codes(state, loss, codes, rate, penalty))


def fit_cells(state: State, loss: Loss, cross: int, rate: float, penalty: float) -> Cells:
    return Cells(cross, _step_on_codes(state, loss, state.views.cells[cross], rate, penalty))


def _step_on_codes(state: State, loss: Loss, codes: Array, rate: float, penalty: float) -> Array:
    # One more, for the code of unseen levels, which may not occur here.
    heights = np.empty((N_MODELS, state.n_outputs, int(codes.max()) + 2), dtype=np.float32)
    for model in range(N_MODELS):
        loss.box_heights(state, model, codes, rate, penalty, heights[model])
        state.kernels.add_heights(codes, heights[model], state.scores[model])
    return np.tensordot(state.folds.shares, heights, 1).astype(np.float32)
