"""What the fold models know between rounds."""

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
    """Scores and derivatives of the five fold models.

    `scores` and `residuals` are models × outputs × rows, with one output for two classes.
    A residual is w(y − p), or zero where the model does not see the label. A row's `curvature`
    is the sum of wp(1 − p) over the outputs of the models that do.
    """

    def __init__(
        self, views: Views, y: Array, weights: Array, folds: Folds, n_classes: int,
        kernels: ModuleType, each: Map,
    ) -> None:  # fmt: skip
        self.views, self.y, self.folds, self.kernels, self.each = views, y, folds, kernels, each
        self.weights = weights
        self.n_rows, self.n_outputs = len(y), 1 if n_classes == 2 else n_classes
        scored = weights * (folds.held_out != NOT_HELD_OUT)
        self._loss_weights = scored / scored.sum()
        lines = folds.held_out.astype(np.intp) * self.n_outputs + np.arange(self.n_outputs)[:, None]
        self._held_out_at = lines * len(y) + np.arange(len(y))

        # Half a row of each class keeps the prior finite in a fold that lacks one.
        counts = [np.bincount(y, weights * seen, n_classes) + 0.5 for seen in folds.trains]
        prior = np.log(counts)
        self.prior = np.diff(prior) if n_classes == 2 else prior - prior.mean(1, keepdims=True)
        self.scores = np.repeat(self.prior.astype(np.float32)[:, :, None], len(y), axis=2)
        self.residuals = np.empty_like(self.scores)
        self.curvature = np.empty(len(y), dtype=np.float32)
        # All outputs share one Hessian. This turns their sum into a cautious value for one.
        self.output_share = 1 / (n_classes - 1) ** 0.75
        # Memory that rounds use again, since fresh pages cost as much as the cosines in them.
        self.buffers: dict[int, Array] = {}

    def refresh(self) -> float:
        """Take the derivatives at the present scores, and return the out-of-fold log loss."""
        return float(sum(self.each(self._refresh, blocks(self.n_rows, 4 * BLOCK_ROWS))))

    def _refresh(self, rows: slice) -> float:
        likelihoods = np.full(rows.stop - rows.start, 1e-15, dtype=np.float32)
        self.curvature[rows] = 0
        link = self.kernels.logistic if self.n_outputs == 1 else self.kernels.softmax
        link(
            self.scores, self.y, self.weights, self.folds.trains, self.folds.held_out, rows.start,
            self.residuals, self.curvature, likelihoods,
        )  # fmt: skip
        return -float(np.log(likelihoods) @ self._loss_weights[rows])

    def held_out_scores(self) -> Array:
        """Outputs × rows, each from the model that holds the row out."""
        return self.scores.take(self._held_out_at)

    def sample_by_curvature(self, count: int, offset: float) -> tuple[Array, Array]:
        """At most `count` rows, and weights with which they stand for the curvature of all."""
        step = max(float(self.curvature.sum()) / count, 1e-20)
        rows = self.kernels.sample_rows(self.curvature, step, offset)
        return rows, np.maximum(self.curvature.take(rows), step)
