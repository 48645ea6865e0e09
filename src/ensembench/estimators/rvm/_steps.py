"""The RVM's compiled inner loop: Tipping and Faul's steps, on one Gaussian approximation.

With the curvature B held, each step changes one precision and updates everything else by rank one.
The names follow their paper: Σ and μ describe the posterior, S and Q are each candidate's sparsity
and quality, and s and q are the same with that candidate left out of the model.

No fast-math: with it, freshly compiled and cached code need not give the same bits.
"""

import math
from typing import NamedTuple

import numpy as np

from ensembench.estimators._compile import helper, kernel
from ensembench.estimators._kernel_model import Floats, Indices

# Basis functions are scaled so that the data give none a precision above 1. This floor therefore
# bounds the Hessian's condition number, and its Cholesky factor exists at any kernel width.
MIN_PRECISION = 1e-11

# What a vector must add to the log marginal likelihood to be kept, and a step to be taken.
TOLERANCE = 1e-3

# While the data outweigh a vector's prior, its precision may rise only this much on one
# approximation. A vector that fits its points well flattens the curvature there and so looks
# useless; deleted at once, it would be added again at once, and never settle in between.
_LARGEST_RISE = 4.0


class Band(NamedTuple):
    """A square matrix whose row or column i is zero outside `starts[i]:stops[i]`."""

    values: Floats
    starts: Indices
    stops: Indices


class Approximation(NamedTuple):
    """A Gaussian posterior with room to grow. Each function in the model has a slot; 0 is the bias.

    A deleted function leaves its slot behind as zeros, which spares moving the others.
    """

    curvature: Floats  # B, by point
    mean: Floats  # μ, by slot
    covariance: Floats  # Σ, by slot and slot
    cross: Floats  # ΦᵀBφ, by slot and candidate
    sparsity: Floats  # S, by candidate
    quality: Floats  # Q, by candidate
    precisions: Floats  # α, by candidate; infinite outside the model
    slot_of: Indices  # by candidate; −1 outside the model


@helper
def _add_scaled(target: Floats, factor: float, source: Floats) -> None:
    for i in range(len(target)):
        target[i] += factor * source[i]


@kernel
def column_sums(basis: Band, curvature: Floats, residual: Floats) -> tuple[Floats, Floats, Floats]:
    """1ᵀBφ, φᵀBφ and φᵀ·residual for every candidate φ, in one pass over memory."""
    size = len(curvature)
    sums, squares, quality = np.zeros(size), np.zeros(size), np.zeros(size)
    for point in range(size):
        reach = slice(basis.starts[point], basis.stops[point])
        row, row_squares, weight = basis.values[point, reach], squares[reach], curvature[point]
        _add_scaled(sums[reach], weight, row)
        _add_scaled(quality[reach], residual[point], row)
        for i in range(len(row)):
            row_squares[i] += weight * row[i] * row[i]
    return sums, squares, quality


@helper
def _evidence(precision: float, s: float, q: float) -> float:
    """What one basis function adds to the log marginal likelihood; 0 at infinite precision."""
    if precision == math.inf:
        return 0.0
    return 0.5 * (q * q / (precision + s) - math.log1p(s / precision))


@helper
def _choose_step(state: Approximation, thresholds: Floats, ceilings: Floats) -> tuple[int, float]:
    """A deletion if one is due, or else the step that gains most: (candidate or −1, precision)."""
    chosen, chosen_precision, chosen_gain, deleting = -1, math.inf, -math.inf, False
    for i in range(len(thresholds)):
        slot, current = state.slot_of[i], state.precisions[i]
        if slot < 0:
            s, q = state.sparsity[i], state.quality[i]
        else:
            variance = state.covariance[slot, slot]
            s, q = 1 / variance - current, state.mean[slot] / variance

        best = max(s * s / (q * q - s), MIN_PRECISION) if MIN_PRECISION < s < q * q else math.inf
        held = best > ceilings[i] and current < s
        if held:
            best = ceilings[i]
        worth = _evidence(best, s, q)
        if held or worth > TOLERANCE:
            gain = worth - _evidence(current, s, q)
            if not deleting and gain > thresholds[i] and gain > chosen_gain:
                chosen, chosen_precision, chosen_gain = i, best, gain
        elif slot >= 0:
            gain = -_evidence(current, s, q)
            if not deleting or gain > chosen_gain:
                chosen, chosen_precision, chosen_gain, deleting = i, math.inf, gain, True
    return chosen, chosen_precision


@helper
def _overlap(basis: Band, i: int) -> tuple[int, int]:
    """The range of candidates that share a point with candidate i."""
    return basis.starts[basis.starts[i]], basis.stops[basis.stops[i] - 1]


@helper
def _fill_slot(basis: Band, state: Approximation, i: int, slot: int, direction: Floats) -> None:
    """Put candidate i in the first unused slot, and set `direction` to (−ΣΦᵀBφ, 1)."""
    state.slot_of[i] = slot
    for point in range(basis.starts[i], basis.stops[i]):
        factor = state.curvature[point] * basis.values[point, i]
        if factor != 0:
            reach = slice(basis.starts[point], basis.stops[point])
            _add_scaled(state.cross[slot, reach], factor, basis.values[point, reach])
    direction[:] = 0
    for other in range(slot):
        if state.cross[other, i] != 0:
            _add_scaled(direction[:slot], -state.cross[other, i], state.covariance[other])
    direction[slot] = 1


@helper
def _update(
    basis: Band, state: Approximation, direction: Floats, scale: float, shift: float
) -> None:
    """Σ += scale·ddᵀ and μ += shift·d, and what follows for every S and Q."""
    effect = direction[0] * state.cross[0]
    for i in range(len(effect)):
        slot = state.slot_of[i]
        if slot >= 0:
            start, stop = _overlap(basis, i)
            _add_scaled(effect[start:stop], direction[slot], state.cross[slot, start:stop])
    for i in range(len(effect)):
        state.sparsity[i] -= scale * effect[i] * effect[i]
        state.quality[i] -= shift * effect[i]
    used = len(direction)
    _add_scaled(state.mean[:used], shift, direction)
    for slot in range(used):
        _add_scaled(state.covariance[slot, :used], scale * direction[slot], direction)


@kernel
def take_steps(
    basis: Band, state: Approximation, used: int, thresholds: Floats, max_steps: int
) -> int:
    """Add, re-estimate and delete in place, until no step gains its candidate's threshold.

    Stops early after `max_steps`, or when the slots past `used` run out. Returns the steps taken.
    """
    direction = np.empty(len(state.mean))
    ceilings = _LARGEST_RISE * state.precisions
    for step in range(max_steps):
        i, precision = _choose_step(state, thresholds, ceilings)
        if i < 0:
            return step
        slot = state.slot_of[i]
        if slot >= 0:
            for other in range(used):
                direction[other] = state.covariance[slot, other]
            scale = -1 / (direction[slot] + 1 / (precision - state.precisions[i]))
            shift = scale * state.mean[slot]
        elif used < len(direction):
            _fill_slot(basis, state, i, used, direction)
            used += 1
            scale = 1 / (precision + state.sparsity[i])
            shift = scale * state.quality[i]
        else:
            return step
        _update(basis, state, direction[:used], scale, shift)

        state.precisions[i] = precision
        if precision == math.inf:
            if ceilings[i] == math.inf:  # Added in this very call: rounding can make that a cycle.
                thresholds[i] *= 2
            state.slot_of[i] = -1
            state.mean[slot] = 0
            state.covariance[slot, :] = 0
            state.covariance[:, slot] = 0
    return max_steps
