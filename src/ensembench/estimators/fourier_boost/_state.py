"""What the fold models know between rounds."""

from types import ModuleType

import numpy as np

from ensembench.estimators.fourier_boost._folds import N_FOLDS, NOT_HELD_OUT, Folds
from ensembench.estimators.fourier_boost._types import Array, Map
from ensembench.estimators.fourier_boost._views import Views

# A block's cosines fit the cache. Not a power of two, at which their lines would collide in it.
BLOCK_ROWS = 1_360


def blocks(n_rows: int, size: int = BLOCK_ROWS) -> list[slice]:
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]


class State:
    """Scores and derivatives of the five fold models.

    `scores` and `residuals` are models × outputs × rows, with one output for two classes.
    Residuals w(y − p) and curvatures wΣp(1 − p) are zero where a model does not see the label.
    """

    def __init__(
        self, views: Views, y: Array, weights: Array, folds: Folds, n_classes: int,
        kernels: ModuleType, each: Map,
    ) -> None:  # fmt: skip
        self.views, self.y, self.folds, self.kernels, self.each = views, y, folds, kernels, each
        self.weights = weights.astype(np.float32)
        self.n_rows, self.n_outputs = len(y), 1 if n_classes == 2 else n_classes
        scored = weights * (folds.held_out != NOT_HELD_OUT)
        self._loss_weights = (scored / scored.sum()).astype(np.float32)

        # Half a row of each class keeps the prior finite in a fold that lacks one.
        counts = [np.bincount(y, weights * seen, n_classes) + 0.5 for seen in folds.trains]
        prior = np.log(counts)
        self.prior = np.diff(prior) if n_classes == 2 else prior - prior.mean(1, keepdims=True)
        self.scores = np.repeat(self.prior.astype(np.float32)[:, :, None], len(y), axis=2)
        self.residuals = np.empty_like(self.scores)
        self.curvatures = np.empty((N_FOLDS, len(y)), dtype=np.float32)
        self.curvature = np.empty(len(y), dtype=np.float32)  # The models' sum.

    def refresh(self) -> float:
        """Take the derivatives at the present scores, and return the out-of-fold log loss."""
        return sum(self.each(self._refresh, blocks(self.n_rows, 12 * BLOCK_ROWS)))

    def _refresh(self, rows: slice) -> float:
        likelihoods = np.full(rows.stop - rows.start, 1e-15, dtype=np.float32)
        link = self.kernels.logistic if self.n_outputs == 1 else self.kernels.softmax
        link(
            self.scores, self.y, self.weights, self.folds.trains, self.folds.held_out, rows.start,
            self.residuals, self.curvatures, likelihoods,
        )  # fmt: skip
        np.add.reduce(self.curvatures[:, rows], out=self.curvature[rows])
        return -float(np.log(likelihoods) @ self._loss_weights[rows])

    def sample(self, sizes: Array, count: float, offset: float) -> tuple[Array, Array]:
        """At most about `count` rows, each with a chance that follows its size, and 1 / chance."""
        step = max(float(sizes.sum()) / count, 1e-20)
        return self.kernels.sample_rows(sizes, step, offset)  # type: ignore[no-any-return]
