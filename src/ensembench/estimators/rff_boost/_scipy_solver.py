"""RFF boosting as its pseudo-code reads, in float64 NumPy: the reference for the fast solver."""

import numpy as np
from scipy.optimize import fmin_l_bfgs_b, fminbound

from ensembench.estimators._blas import one_blas_thread
from ensembench.estimators.rff_boost._problem import (
    MAX_EDGE,
    MAX_ITERATIONS,
    MAX_RESIDUAL,
    MIN_LOSS,
    Array,
    Problem,
    Rounds,
)


def phase_loss(phase: float, angles: Array, residuals: Array, shares: Array) -> float:
    return float(shares @ np.exp(-residuals * np.cos(angles - phase)))


def frequency_loss(
    omega: Array, phase: float, X: Array, residuals: Array, shares: Array, reg_lambda: float
) -> tuple[float, Array]:
    """λ‖ω‖² + mean exp(−ỹ cos(ω·x − b)), and its gradient in ω."""
    angles = X @ omega - phase
    terms = shares * np.exp(-residuals * np.cos(angles))
    loss = reg_lambda * (omega @ omega) + terms.sum()
    return loss, 2 * reg_lambda * omega + (terms * residuals * np.sin(angles)) @ X


def solve(problem: Problem, draws: Array) -> Rounds:
    """One round for each row of ``draws``, the frequencies to start from."""
    with one_blas_thread():
        return _boost(problem, draws)


def _boost(problem: Problem, draws: Array) -> Rounds:
    X = np.ascontiguousarray(problem.X[problem.rows], dtype=np.float64)
    y, shares = problem.signs, problem.shares
    rounds = Rounds(draws.copy(), np.zeros(len(draws)), np.zeros(len(draws)))
    scores = np.full(len(X), problem.intercept)
    for t, omega in enumerate(draws):
        weights = np.exp(-y * scores)
        loss = shares @ weights
        if loss < MIN_LOSS:
            break
        residuals = y * np.minimum(weights, MAX_RESIDUAL)
        phase = fminbound(phase_loss, -np.pi, np.pi, args=(X @ omega, residuals, shares))
        fixed = (phase, X, residuals, shares, problem.reg_lambda)
        omega, _, _ = fmin_l_bfgs_b(frequency_loss, omega, args=fixed, maxiter=MAX_ITERATIONS)
        learner = np.cos(X @ omega - phase)
        # atanh(edge) is ½ ln(Σ(1 + yh)w / Σ(1 − yh)w).
        edge = shares @ (weights * y * learner) / loss
        alpha = np.arctanh(np.clip(edge, -MAX_EDGE, MAX_EDGE))
        scores += alpha * learner
        rounds.omegas[t], rounds.phases[t], rounds.alphas[t] = omega, phase, alpha
    return rounds
