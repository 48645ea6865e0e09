"""Sequential training of the RVM: Laplace updates, each followed by several rank-one steps."""

import math
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack
from scipy.special import expit

from ensembench.estimators._kernel_model import Floats, Indices, TrainingSet, require_memory
from ensembench.estimators.rvm._basis import Basis, Design
from ensembench.estimators.rvm._steps import (
    MIN_PRECISION,
    TOLERANCE,
    Approximation,
    column_sums,
    take_steps,
)

_NEWTON_TOLERANCE = 1e-9
_MAX_NEWTON_STEPS = 100
_MANY_NEWTON_STEPS = 20
_MAX_HALVINGS = 40
# Log-odds beyond this change no sum, and would fill the Hessian's products with slow subnormals.
_CERTAIN_SCORE = 100.0
# Memory for this many vectors is asked for at the start, and again whenever they have doubled.
_FIRST_VECTOR_ALLOWANCE = 256


class Solution(NamedTuple):
    """A trained model, in terms of the plain kernel. `vectors` index the training points."""

    vectors: Indices
    coefficients: Floats
    precisions: Floats
    bias: float
    iterations: int
    converged: bool


class _Posterior(NamedTuple):
    """The mode of the weights; there, each point's curvature and residual, and chol(Hessian)."""

    mode: Floats
    curvature: Floats
    residual: Floats
    cholesky: Floats
    newton_steps: int


def _find_mode(design: Design, prior: Floats, guess: Floats, data: TrainingSet) -> _Posterior:
    """Newton's method with step halving on the penalised logistic loss, which is convex."""
    total = data.negative + data.positive

    def evaluate(weights: Floats) -> tuple[float, Floats]:
        scores = design.matrix @ weights
        loss = total @ np.log1p(np.exp(-np.abs(scores))) + 0.5 * (prior * weights) @ weights
        loss += data.negative @ np.maximum(scores, 0) - data.positive @ np.minimum(scores, 0)
        return float(loss), scores

    def descend(step: Floats) -> tuple[Floats, float, Floats] | None:
        for _ in range(_MAX_HALVINGS):
            trial_loss, trial_scores = evaluate(mode + step)
            if trial_loss < loss:
                return mode + step, trial_loss, trial_scores
            step = step / 2
        return None

    mode = guess
    loss, scores = evaluate(mode)
    if not loss <= total.sum() * math.log(2):  # The steps went far beyond their approximation.
        mode = np.zeros_like(guess)
        loss, scores = evaluate(mode)

    for taken in range(_MAX_NEWTON_STEPS + 1):
        scores = scores.clip(-_CERTAIN_SCORE, _CERTAIN_SCORE)
        p, not_p = expit(scores), expit(-scores)
        curvature, residual = total * p * not_p, data.positive * not_p - data.negative * p
        hessian = design.gram(curvature)
        hessian.flat[:: len(mode) + 1] += prior
        cholesky, failed = lapack.dpotrf(hessian, lower=True)
        if failed:
            raise np.linalg.LinAlgError("The RVM's Hessian is not positive definite.")
        posterior = _Posterior(mode, curvature, residual, cholesky, taken)

        gradient = residual @ design.matrix - prior * mode
        step, _ = lapack.dpotrs(cholesky, gradient, lower=True)
        if gradient @ step < _NEWTON_TOLERANCE or (lower := descend(step)) is None:
            break
        mode, loss, scores = lower
    return posterior


def _approximate(
    basis: Basis, design: Design, posterior: _Posterior, precisions: Floats
) -> Approximation:
    """Laplace's approximation, and each candidate's S and Q under it, computed afresh."""
    used = len(posterior.mode)
    spare = 4 + used // 2  # Growing any faster would leave the approximation far behind.
    sums, squares, quality = column_sums(basis.band, posterior.curvature, posterior.residual)
    cross = design.cross(posterior.curvature, spare)
    cross[0] = basis.bias * sums
    inverse, _ = lapack.dtrtri(posterior.cholesky, lower=True)
    # Through the factor, not Σ: S is a small difference, and Σ has the squared condition number.
    explained = blas.dtrmm(1.0, inverse, cross[:used].T, side=1, lower=True, trans_a=True)
    sparsity = squares - np.einsum("ij,ij->i", explained, explained)

    mean, covariance = np.zeros(used + spare), np.zeros((used + spare, used + spare))
    mean[:used] = posterior.mode
    covariance[:used, :used] = inverse.T @ inverse
    slot_of = np.full(len(precisions), -1, dtype=np.intp)
    slot_of[np.isfinite(precisions)] = np.arange(1, used)
    return Approximation(
        posterior.curvature, mean, covariance, cross, sparsity, quality, precisions.copy(), slot_of
    )


def _require_memory(points: int, vectors: int, kernel_to_come: bool) -> None:
    vectors = min(vectors, points)
    cells = kernel_to_come * points**2 + 7 * vectors * points + 10 * vectors**2
    require_memory(
        8 * cells,
        f"The RVM holds a kernel value for every pair of rows: on {points:,} distinct rows it",
        "Train on a sample of the rows, or use LandmarkClassifier.",
    )


def train(data: TrainingSet, gamma: float, fit_intercept: bool, max_iter: int) -> Solution:
    """Start from the bias alone, and stop at a fresh approximation that allows no step."""
    size, allowance = len(data.points), _FIRST_VECTOR_ALLOWANCE
    _require_memory(size, allowance, kernel_to_come=True)
    basis = Basis(data, gamma, fit_intercept)

    precisions = np.full(size, np.inf)
    guess, max_steps = np.zeros(1), 10
    thresholds = np.full(size, TOLERANCE)
    last_moves = np.zeros(size)
    for iteration in range(1, max_iter + 2):
        active = np.flatnonzero(np.isfinite(precisions))
        if len(active) > allowance:
            allowance = 2 * len(active)
            _require_memory(size, allowance, kernel_to_come=False)
        design = Design(basis, active)
        prior = np.concatenate([[MIN_PRECISION], precisions[active]])
        posterior = _find_mode(design, prior, guess, data)
        if iteration > max_iter:
            break

        state = _approximate(basis, design, posterior, precisions)
        # An update costs about one step per vector. A distant mode means that we took too many.
        overshot = posterior.newton_steps > _MANY_NEWTON_STEPS
        max_steps = max(1, max_steps // 4) if overshot else min(2 * max_steps, 10 + len(prior))
        steps = take_steps(basis.band, state, len(prior), thresholds, max_steps)
        if steps == 0 and posterior.newton_steps < _MAX_NEWTON_STEPS:
            break

        # The approximation moves with the precisions, so steps can undo each other for ever.
        # A candidate that turns back must gain twice as much from then on, which ends any cycle.
        moves = np.sign(1 / state.precisions - 1 / precisions)
        thresholds[moves * last_moves < 0] *= 2
        last_moves = np.where(moves == 0, last_moves, moves)
        precisions = state.precisions
        guess = state.mean[np.concatenate([[0], state.slot_of[state.slot_of >= 0]])]

    coefficients = posterior.mode[1:] / basis.norms[active]
    return Solution(
        vectors=active,
        coefficients=coefficients,
        precisions=precisions[active] * basis.norms[active] ** 2,
        bias=float(posterior.mode[0] * basis.bias - coefficients @ basis.offsets[active]),
        iterations=min(iteration, max_iter),
        converged=iteration <= max_iter,
    )
