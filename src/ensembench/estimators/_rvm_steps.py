"""The compiled inner loop of the RVM: Tipping and Faul's steps on one Gaussian approximation."""

import math

import numpy as np

from ensembench.estimators._compile import helper, kernel
from ensembench.estimators._kernel_model import Floats, Indices

# Basis functions are scaled so that the data give none a precision above 1. This floor therefore
# bounds the Hessian's condition number, and its Cholesky factor exists at any kernel width.
MIN_PRECISION = 1e-11


@helper
def _evidence(precision: float, s: float, q: float) -> float:
    """What one basis function adds to the log marginal likelihood; 0 at infinite precision."""
    return 0.5 * (q * q / (precision + s) - math.log1p(s / precision))


@helper
def _best_precision(s: float, q: float, least_evidence: float) -> float:
    if s <= MIN_PRECISION or q * q <= s:
        return math.inf
    precision = max(s * s / (q * q - s), MIN_PRECISION)
    return precision if _evidence(precision, s, q) > least_evidence else math.inf


@helper
def _choose_step(
    precisions: Floats,
    slot_of: Indices,
    covariance: Floats,
    mean: Floats,
    sparsity: Floats,
    quality: Floats,
    thresholds: Floats,
    tolerance: float,
) -> tuple[int, float]:
    """A deletion if one is due, or else the step that gains most: (candidate or −1, precision)."""
    chosen, chosen_precision, chosen_gain, deleting = -1, math.inf, -math.inf, False
    for i in range(len(precisions)):
        slot = slot_of[i]
        if slot < 0:
            s, q = sparsity[i], quality[i]
        else:
            s = 1 / covariance[slot, slot] - precisions[i]
            q = mean[slot] / covariance[slot, slot]
        precision = _best_precision(s, q, tolerance)
        if precision == precisions[i]:
            continue
        gain = _evidence(precision, s, q) - _evidence(precisions[i], s, q)
        if precision == math.inf:
            if not deleting or gain > chosen_gain:
                chosen, chosen_precision, chosen_gain, deleting = i, precision, gain, True
        elif not deleting and gain > thresholds[i] and gain > chosen_gain:
            chosen, chosen_precision, chosen_gain = i, precision, gain
    return chosen, chosen_precision


@helper
def _add_scaled(target: Floats, factor: float, source: Floats) -> None:
    for i in range(len(target)):
        target[i] += factor * source[i]


@kernel
def take_steps(
    basis: Floats,
    curvature: Floats,
    precisions: Floats,
    slot_of: Indices,
    used: int,
    covariance: Floats,
    mean: Floats,
    cross: Floats,
    sparsity: Floats,
    quality: Floats,
    thresholds: Floats,
    tolerance: float,
    max_steps: int,
) -> int:
    steps = 0
    direction = np.empty(len(mean))
    while steps < max_steps:
        i, precision = _choose_step(
            precisions, slot_of, covariance, mean, sparsity, quality, thresholds, tolerance
        )
        if i < 0:
            break
        slot = slot_of[i]
        if slot < 0:
            if used == len(mean):
                break
            slot = slot_of[i] = used
            used += 1
            np.dot(curvature * basis[:, i], basis, cross[slot])
            direction[:] = 0
            for j in range(slot):
                _add_scaled(direction[:slot], -cross[j, i], covariance[j, :slot])
            direction[slot] = 1
            scale = 1 / (precision + sparsity[i])
            shift = scale * quality[i]
        else:
            for j in range(used):
                direction[j] = covariance[slot, j]
            scale = -1 / (direction[slot] + 1 / (precision - precisions[i]))
            shift = scale * mean[slot]

        effect = np.dot(direction[:used], cross[:used])
        for k in range(len(effect)):
            sparsity[k] -= scale * effect[k] * effect[k]
            quality[k] -= shift * effect[k]
        _add_scaled(mean[:used], shift, direction)
        for j in range(used):
            _add_scaled(covariance[j, :used], scale * direction[j], direction)

        precisions[i] = precision
        if precision == math.inf:
            slot_of[i] = -1
            mean[slot] = 0
            covariance[slot, :] = 0
            covariance[:, slot] = 0
        steps += 1
    return steps
