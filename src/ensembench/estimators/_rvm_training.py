"""Sequential training of the RVM: Laplace updates, with several cheap steps after each."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack
from scipy.special import expit

from ensembench.estimators._kernel_model import Floats, Indices, TrainingSet, gaussian_kernel
from ensembench.estimators._rvm_steps import MIN_PRECISION, take_steps

TOLERANCE = 1e-3
REEST = 1e-3
STEP0, STEP1, ADD0, ADD1 = 10, 1.0, 4, 0.5
GROW = 2.0
_NEWTON_TOLERANCE = 1e-9
_MAX_NEWTON_STEPS = 100
_FLAT_KERNEL = 1e-10
LOG = []


class Solution(NamedTuple):
    vectors: Indices
    coefficients: Floats
    precisions: Floats
    bias: float
    iterations: int
    converged: bool


class _Posterior(NamedTuple):
    mode: Floats
    curvature: Floats
    residual: Floats
    cholesky: Floats


def _laplace(design: Floats, prior: Floats, start: Floats, data: TrainingSet) -> _Posterior:
    total = data.positive + data.negative

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = design @ weights
        misfit = total @ np.log1p(np.exp(-np.abs(scores)))
        misfit += data.negative @ np.maximum(scores, 0) - data.positive @ np.minimum(scores, 0)
        return misfit + 0.5 * (prior * weights) @ weights, scores

    mode = start
    value, scores = loss(mode)
    for it in range(_MAX_NEWTON_STEPS):
        p, not_p = expit(scores), expit(-scores)
        curvature = total * p * not_p
        residual = data.positive * not_p - data.negative * p
        gradient = residual @ design - prior * mode
        whitened = design * np.sqrt(curvature)[:, None]
        hessian = whitened.T @ whitened
        hessian.flat[:: len(mode) + 1] += prior
        cholesky, info = lapack.dpotrf(hessian, lower=True)
        assert info == 0
        step, _ = lapack.dpotrs(cholesky, gradient, lower=True)
        if gradient @ step < _NEWTON_TOLERANCE:
            break
        for _ in range(40):
            trial, trial_scores = loss(mode + step)
            if trial < value:
                break
            step /= 2
        else:
            break
        mode, value, scores = mode + step, trial, trial_scores
    LOG.append(
        (len(mode), it, -value + 0.5 * np.log(prior[1:]).sum() - np.log(np.diag(cholesky)).sum())
    )
    return _Posterior(mode, curvature, residual, cholesky)


def train(data: TrainingSet, gamma: float, fit_intercept: bool, max_iter: int) -> Solution:
    n = len(data.points)
    total = data.positive + data.negative
    basis = gaussian_kernel(data.points, data.points, gamma)
    offsets = basis.min(axis=0) if fit_intercept else np.zeros(n)
    basis -= offsets
    norms = np.sqrt(np.einsum("n,ni,ni->i", total / 4, basis, basis))
    norms[1 - offsets < _FLAT_KERNEL] = np.inf
    basis /= norms
    bias_column = np.full(n, fit_intercept / np.sqrt(total.sum() / 4))

    precisions = np.full(n, np.inf)
    weights = np.zeros(n)
    bias = 0.0
    thresholds = np.full(n, REEST)
    last_move = np.zeros(n)
    for iteration in range(max_iter + 1):
        active = np.flatnonzero(np.isfinite(precisions))
        design = np.column_stack([bias_column, basis[:, active]])
        prior = np.concatenate([[MIN_PRECISION], precisions[active]])
        post = _laplace(design, prior, np.concatenate([[bias], weights[active]]), data)
        if iteration == max_iter:
            break
        used = len(prior)
        slots = used + ADD0 + int(ADD1 * used)
        cross = np.empty((slots, n))
        np.matmul(design.T * post.curvature, basis, out=cross[:used])
        inverse, _ = lapack.dtrtri(post.cholesky, lower=True)
        explained = inverse @ cross[:used]
        sparsity = np.einsum("n,ni,ni->i", post.curvature, basis, basis) - np.einsum(
            "ji,ji->i", explained, explained
        )
        quality = post.residual @ basis
        covariance = np.zeros((slots, slots))
        covariance[:used, :used] = inverse.T @ inverse
        mean = np.zeros(slots)
        mean[:used] = post.mode
        slot_of = np.full(n, -1)
        slot_of[active] = np.arange(1, used)
        before = 1 / precisions
        steps = take_steps(
            basis,
            post.curvature,
            precisions,
            slot_of,
            used,
            covariance,
            mean,
            cross,
            sparsity,
            quality,
            thresholds,
            TOLERANCE,
            STEP0 + int(STEP1 * used),
        )
        LOG[-1] += (steps,)
        if steps == 0:
            break
        move = np.sign(1 / precisions - before)
        thresholds[move * last_move < 0] *= GROW
        last_move = np.where(move == 0, last_move, move)
        bias, weights = mean[0], mean[slot_of]
    coefficients = post.mode[1:] / norms[active]
    return Solution(
        active,
        coefficients,
        precisions[active] * norms[active] ** 2,
        float(post.mode[0] * bias_column[0] - coefficients @ offsets[active]),
        min(iteration + 1, max_iter),
        iteration < max_iter,
    )
