"""What the models know between rounds."""

from types import ModuleType

import numpy as np

from ensembench.estimators.fourier_boost._folds import NOT_HELD_OUT, Folds
from ensembench.estimators.fourier_boost._types import Array, Map
from ensembench.estimators.fourier_boost._views import Views

# Rows in one call of a kernel. Not a power of two, at which lines would collide in the cache.
BLOCK_ROWS = 8_160


def blocks(n_rows: int, size: int = BLOCK_ROWS) -> list[slice]:
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]


class State:
    """Scores and derivatives of the five fold models, and of the one that sees all rows.

    `scores` and `residuals` are models × outputs × rows. A residual is the loss's weighted
    negative gradient, or zero where the model does not see the target. A row's `curvature` is the
    sum of its weighted second derivatives over the outputs of the models that do.
    """

    def __init__(
        self, views: Views, y: Array, weights: Array, folds: Folds, prior: Array,
        kernels: ModuleType, each: Map,
    ) -> None:  # fmt: skip
        self.views, self.y, self.folds, self.kernels, self.each = views, y, folds, kernels, each
        self.weights = weights
        self.n_rows, self.n_outputs = len(y), prior.shape[1]
        scored = weights * (folds.held_out != NOT_HELD_OUT)
        self.loss_weights = scored / scored.sum()
        lines = folds.held_out.astype(np.intp) * self.n_outputs + np.arange(self.n_outputs)[:, None]
        self._held_out_at = lines * len(y) + np.arange(len(y))

        self.scores = np.repeat(prior.astype(np.float32)[:, :, None], len(y), axis=2)
        self.residuals = np.empty_like(self.scores)
        self.curvature = np.empty(len(y), dtype=np.float32)
        # Models × rows, for a quantity. Under squared loss it stays a seen row's weight.
        self.own_curvature = weights * folds.trains
        # Memory that rounds use again, since fresh pages cost as much as the cosines in them.
        self.buffers: dict[int, Array] = {}

    def held_out_scores(self) -> Array:
        """Outputs × rows, each from the model that holds the row out."""
        scores: Array = self.scores.take(self._held_out_at)
        return scores

    def sample_by_curvature(self, count: int, offset: float) -> tuple[Array, Array]:
        """At most `count` rows, and weights with which they stand for the curvature of all."""
        step = max(float(self.curvature.sum()) / count, 1e-20)
        rows = self.kernels.sample_rows(self.curvature, step, offset)
        return rows, np.maximum(self.curvature.take(rows), step)
