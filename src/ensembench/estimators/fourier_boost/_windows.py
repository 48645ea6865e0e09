"""A round of windows: each fold model cuts the table into boxes where its residuals change."""

from types import ModuleType
from typing import NamedTuple

import numpy as np

from ensembench.estimators.fourier_boost._folds import N_FOLDS
from ensembench.estimators.fourier_boost._state import State
from ensembench.estimators.fourier_boost._types import Array
from ensembench.estimators.fourier_boost._views import Encoder, Views


class Windows(NamedTuple):
    """A tree for each fold model. Node i sends a row to node 2i + 1 if its bin is in the window."""

    cuts: Array  # Models × nodes × (column, the window's first bin, its width).
    heights: Array  # Models × outputs × boxes, times the model's share.
    gains: Array  # For each column.

    def add_to(self, scores: Array, views: Views, kernels: ModuleType) -> None:
        for cuts, heights in zip(self.cuts, self.heights, strict=True):
            kernels.add_heights(kernels.locate(views.bins, cuts), heights, scores)


def fit_windows(
    state: State, encoder: Encoder, candidates: Array, rate: float, penalty: float,
    rng: np.random.Generator,
) -> Windows:  # fmt: skip
    """Step every fold model. `candidates` are the columns to try: models × levels × columns.

    Cuts are not shared as frequencies are: they are chosen from the labels, so sharing them would
    show each model its held-out rows.
    """
    bins, kernels, n_boxes = state.views.bins, state.kernels, 2 ** candidates.shape[1]
    cuts = np.zeros((N_FOLDS, n_boxes, 3), dtype=np.int32)
    heights = np.empty((N_FOLDS, state.n_outputs, n_boxes), dtype=np.float32)
    gains = np.zeros((N_FOLDS, len(bins)))
    offsets = rng.random(N_FOLDS)
    count = min(0.5 * state.n_rows, 30 * state.n_rows**0.5)

    def step(model: int) -> None:
        residuals, curvatures = state.residuals[model], state.curvatures[model]
        sizes = np.abs(residuals).sum(axis=0) + curvatures
        rows, factors = state.sample(sizes, count, offsets[model])
        terms = np.empty((len(rows), 1 + state.n_outputs), dtype=np.float32)
        terms[:, 0] = curvatures.take(rows) * factors / max(state.n_outputs - 1, 1) ** 0.75
        terms[:, 1:] = (residuals.take(rows, axis=1) * factors).T
        kernels.grow(
            bins, encoder.n_bins, encoder.ordered, rows, terms, candidates[model],
            int(offsets[model] * 2**20), penalty, 0.1 * penalty, cuts[model], gains[model],
        )  # fmt: skip
        boxes = kernels.locate(bins, cuts[model])
        gradient, hessian = kernels.box_sums(boxes, residuals, state.weights, n_boxes)
        heights[model] = rate * np.clip(gradient / (hessian + penalty), -4, 4)
        kernels.add_heights(boxes, heights[model], state.scores[model])

    list(state.each(step, range(N_FOLDS)))
    shares = state.folds.shares.astype(np.float32)
    used = shares > 0
    return Windows(cuts[used], (heights * shares[:, None, None])[used], gains.mean(axis=0))
