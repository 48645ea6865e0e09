"""The losses: all that differs between boosting classes and boosting a quantity."""

import math
from abc import ABC, abstractmethod

import numpy as np
from scipy.special import logsumexp, softmax

from ensembench.estimators.fourier_boost._state import BLOCK_ROWS, State, blocks
from ensembench.estimators.fourier_boost._types import Array

N_STRATA = 20


class Loss(ABC):
    # All outputs share one Hessian. This turns their sum into a cautious value for one.
    output_share = 1.0
    # A gain under this share of the first loss is none, or an exact fit would never stop.
    least_gain: float

    @abstractmethod
    def strata(self, y: Array) -> Array:
        """Whole numbers that every fold should hold alike."""

    @abstractmethod
    def prior(self, y: Array, weights: Array) -> Array:
        """The best constant for each output."""

    def refresh(self, state: State) -> float:
        """Take the derivatives at the present scores, and return the out-of-fold loss."""

        def block(rows: slice) -> float:
            state.curvature[rows] = 0
            return float(self._derive(state, rows) @ state.loss_weights[rows])

        return float(sum(state.each(block, blocks(state.n_rows, 4 * BLOCK_ROWS))))

    @abstractmethod
    def _derive(self, state: State, rows: slice) -> Array:
        """Set the rows' residuals, add their curvature, and return their held-out losses."""

    @abstractmethod
    def sample(self, state: State, model: int, count: float, offset: float) -> tuple[Array, Array]:
        """About `count` rows to grow a fold model's tree on, and their split terms."""

    @abstractmethod
    def box_heights(
        self, state: State, model: int, boxes: Array, rate: float, penalty: float, heights: Array
    ) -> None:
        """Write a fold model's Newton step for each box into `heights`."""

    @abstractmethod
    def progress(self, first: float, present: float) -> tuple[float, float]:
        """The log-likelihood of a row that has been gained, and that which is left to gain."""

    @abstractmethod
    def negative_log_likelihood(self, scores: Array, y: Array, shares: Array) -> float:
        """Its mean, up to a constant, for scores of outputs × rows and weights that sum to 1."""

    @abstractmethod
    def errors(self, scores: Array, y: Array) -> Array:
        """The residuals of unweighted rows, as outputs × rows."""


class LogLoss(Loss):
    """For classes numbered from 0. Two classes have one output, the log-odds of the second."""

    least_gain = 2e-4

    def __init__(self, n_classes: int) -> None:
        self.n_classes = n_classes
        self.output_share = 1 / (n_classes - 1) ** 0.75

    def strata(self, y: Array) -> Array:
        return y

    def prior(self, y: Array, weights: Array) -> Array:
        # Half a row of each class keeps the prior finite in a fold that lacks one.
        logs: Array = np.log(np.bincount(y, weights, self.n_classes) + 0.5)
        return np.diff(logs) if self.n_classes == 2 else logs - logs.mean()

    def _derive(self, state: State, rows: slice) -> Array:
        likelihoods = np.full(rows.stop - rows.start, 1e-15, dtype=np.float32)
        link = state.kernels.logistic if self.n_classes == 2 else state.kernels.softmax
        link(
            state.scores, state.y, state.weights, state.folds.trains, state.folds.held_out,
            rows.start, state.residuals, state.curvature, likelihoods,
        )  # fmt: skip
        return -np.log(likelihoods)

    def sample(self, state: State, model: int, count: float, offset: float) -> tuple[Array, Array]:
        residuals, kernels = state.residuals[model], state.kernels
        sizes = np.abs(residuals[0]) if len(residuals) == 1 else np.abs(residuals).sum(axis=0)
        spacing = max(float(sizes.sum()) / count, 1e-20)
        rows = kernels.sample_rows(sizes, spacing, offset)
        return rows, kernels.split_terms(residuals, state.weights, rows, spacing, self.output_share)

    def box_heights(
        self, state: State, model: int, boxes: Array, rate: float, penalty: float, heights: Array
    ) -> None:
        residuals = state.residuals[model]
        state.kernels.box_heights(boxes, residuals, state.weights, rate, penalty, heights)

    def progress(self, first: float, present: float) -> tuple[float, float]:
        return first - present, present

    def negative_log_likelihood(self, scores: Array, y: Array, shares: Array) -> float:
        if self.n_classes == 2:
            return float(np.logaddexp(0, (1 - 2 * y) * scores[0]) @ shares)
        return float((logsumexp(scores, axis=0) - scores[y, np.arange(len(y))]) @ shares)

    def errors(self, scores: Array, y: Array) -> Array:
        every = np.vstack([0 * scores, scores]) if self.n_classes == 2 else scores
        errors: Array = (y == np.arange(self.n_classes)[:, None]) - softmax(every, axis=0)
        return errors[-len(scores) :]


class SquaredLoss(Loss):
    """For a standardised quantity. The loss that it reports is the mean squared error."""

    least_gain = 1e-7
    # About the square of float32's rounding: smaller errors cannot be told apart.
    _EXACT = 1e-14

    def strata(self, y: Array) -> Array:
        return np.sort(y).searchsorted(y) * N_STRATA // len(y)

    def prior(self, y: Array, weights: Array) -> Array:
        return np.array([(y * weights).sum(dtype=np.float64) / max(float(weights.sum()), 1e-30)])

    def _derive(self, state: State, rows: slice) -> Array:
        errors = np.zeros(rows.stop - rows.start, dtype=np.float32)
        state.kernels.squared(
            state.scores, state.y, state.weights, state.folds.trains, state.folds.held_out,
            rows.start, state.residuals, state.curvature, errors,
        )  # fmt: skip
        return errors

    def sample(self, state: State, model: int, count: float, offset: float) -> tuple[Array, Array]:
        residuals, weights = state.residuals[model, 0], state.own_curvature[model]
        kernels = state.kernels
        sizes = kernels.squared_sizes(residuals, weights)
        spacing = max(float(sizes.sum()) / count, 1e-20)
        rows = kernels.sample_rows(sizes, spacing, offset)
        return rows, kernels.squared_split_terms(residuals, weights, sizes, rows, spacing)

    def box_heights(
        self, state: State, model: int, boxes: Array, rate: float, penalty: float, heights: Array
    ) -> None:
        residuals, weights = state.residuals[model, 0], state.own_curvature[model]
        state.kernels.squared_box_heights(boxes, residuals, weights, rate, penalty, heights[0])

    def progress(self, first: float, present: float) -> tuple[float, float]:
        # A Gaussian's likelihood has no bound.
        return math.log((first + self._EXACT) / (present + self._EXACT)) / 2, math.inf

    def negative_log_likelihood(self, scores: Array, y: Array, shares: Array) -> float:
        return math.log((y - scores[0]) ** 2 @ shares + self._EXACT) / 2

    def errors(self, scores: Array, y: Array) -> Array:
        errors: Array = y - scores
        return errors


class PoissonLoss(SquaredLoss):
    """For a quantity of mean 1 that is never negative. A score is the prediction's logarithm.

    Effects then multiply, and the mean needs no correction as after fitting log y. It steps on
    the Poisson deviance, and still reports the mean squared error.
    """

    def prior(self, y: Array, weights: Array) -> Array:
        logarithm: Array = np.log(np.maximum(super().prior(y, weights), 1e-6))
        return logarithm

    def _derive(self, state: State, rows: slice) -> Array:
        errors = np.zeros(rows.stop - rows.start, dtype=np.float32)
        state.kernels.poisson(
            state.scores, state.y, state.weights, state.folds.trains, state.folds.held_out,
            rows.start, state.residuals, state.own_curvature, state.curvature, errors,
        )  # fmt: skip
        return errors

    def box_heights(
        self, state: State, model: int, boxes: Array, rate: float, penalty: float, heights: Array
    ) -> None:
        super().box_heights(state, model, boxes, rate, penalty, heights)
        # Newton's step is far too long where the prediction is much too low.
        np.minimum(heights, 2 * rate, out=heights)
