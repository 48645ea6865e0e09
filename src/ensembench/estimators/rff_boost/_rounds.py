"""The compiled boosting rounds: Newton's method for the phase, L-BFGS for the frequency.

Every thread runs all of this on the same sums, so all take the same decisions. Vectors of one
number a feature are rows of one float64 array, padded with zeros to whole registers.
"""

import math

from ensembench.estimators._compile import helper, inlined, kernel
from ensembench.estimators.rff_boost._lanes import NARROW, fma, load_narrow, store, total
from ensembench.estimators.rff_boost._math import TURN
from ensembench.estimators.rff_boost._problem import (
    MAX_EDGE,
    MAX_ITERATIONS,
    MIN_LOSS,
    Array,
    Rounds,
)
from ensembench.estimators.rff_boost._sweeps import (
    EDGE,
    GRADIENT,
    PHASE,
    REWEIGH,
    SCALARS,
    Worker,
    sweep,
)
from ensembench.estimators.rff_boost._table import Table

# Rows of the array of vectors. The last two start L-BFGS's history of steps and gradient changes.
OMEGA, SLOPE, TRIAL, TRIAL_SLOPE, DIRECTION, _ZERO, _CURVATURES, _LOOP, _STEPS = range(9)
_CHANGES = _STEPS + MAX_ITERATIONS
N_VECTORS = _CHANGES + MAX_ITERATIONS

# An ω whose angles the stored features give no better than this, in radians, is never used.
MAX_BLUR = 0.02

_PHASE_TRIALS = 6
_PHASE_TOLERANCE = 0.02
# The Wolfe conditions and the gradient's tolerance are those of SciPy's L-BFGS-B.
_DECREASE, _FLATTENING, _GRADIENT_TOLERANCE = 1e-3, 0.9, 1e-5
_LINE_TRIALS = 12
_GAIN_TOLERANCE = 1e-7

# Each compiled caller of `sweep` generates all its code again, so `boost` is left the only one.
_merged = helper(inline="always")


@inlined(_nrt=False)
def _dot(vectors: Array, a: int, b: int) -> float:
    width = vectors.shape[1]
    sums = load_narrow(vectors, a * width) * load_narrow(vectors, b * width)
    for j in range(NARROW, width, NARROW):
        sums = fma(load_narrow(vectors, a * width + j), load_narrow(vectors, b * width + j), sums)
    return float(total(sums))


@inlined(_nrt=False)
def _combine(vectors: Array, target: int, a: int, factor: float, b: int) -> None:
    """target = a + factor·b"""
    width = vectors.shape[1]
    for j in range(0, width, NARROW):
        base = load_narrow(vectors, a * width + j)
        store(vectors, target * width + j, fma(load_narrow(vectors, b * width + j), factor, base))


@helper(_nrt=False)
def _aim(table: Table, worker: Worker, vectors: Array, row: int) -> float:
    """Point the next sweep along a frequency; return its angle at the centre, or NaN."""
    centre = blur = 0.0
    for j in range(len(worker.slopes)):
        omega = vectors[row, j]
        worker.slopes[j] = worker.exact_slopes[j] = omega * table.steps[j] * (1 / TURN)
        centre += omega * table.centres[j]
        blur += (omega * table.blurs[j]) * (omega * table.blurs[j])
    return centre if blur <= MAX_BLUR * MAX_BLUR else math.nan


@_merged
def evaluate(table: Table, worker: Worker, vectors: Array, phase: float, penalty: float) -> float:
    """The objective at ``TRIAL``, less 1 to keep its digits; the gradient goes to TRIAL_SLOPE."""
    centre = _aim(table, worker, vectors, TRIAL)
    if math.isnan(centre):
        return math.inf
    sweep(table, worker, GRADIENT, (centre - phase) / TURN, 0.0)
    sums = worker.sums
    for j in range(len(worker.slopes)):
        pull = table.centres[j] * sums[1] + table.steps[j] * sums[SCALARS + j]
        vectors[TRIAL_SLOPE, j] = 2 * penalty * vectors[TRIAL, j] + pull
    return float(sums[0]) + penalty * _dot(vectors, TRIAL, TRIAL)


@_merged
def _best_phase(table: Table, worker: Worker, start: float) -> float:
    """Newton steps on the logarithm of the loss, which one large residual leaves well behaved.

    Large residuals give the loss a second minimum about half a turn from the first, and either
    may be the lower, so the search runs from both sides.
    """
    best, lowest = start, math.inf
    for _ in range(2):
        phase, loss, step = start, math.inf, 0.0
        for _ in range(_PHASE_TRIALS):
            sweep(table, worker, PHASE, -(phase + step) / TURN, 0.0)
            if not worker.sums[0] < loss:
                step /= 2
                continue
            phase, loss, slope = phase + step, worker.sums[0], worker.sums[1]
            curvature = worker.sums[2] - slope * slope / max(1 + loss, 1e-6)
            step = -slope / max(curvature, max(abs(slope), 1e-300))
            if abs(step) < _PHASE_TOLERANCE:
                phase += step
                break
        if loss < lowest:
            best, lowest = phase, loss
        start = phase + math.pi
    return best - TURN * math.floor(best / TURN + 0.5)


@inlined
def _cubic_minimum(rise: float, near_slope: float, far_slope: float) -> float:
    """Where on [0, 1] the cubic with this rise and these end slopes is lowest, kept inside."""
    bend = near_slope + far_slope - 3 * rise
    root = math.sqrt(bend * bend - near_slope * far_slope)
    share = 1 - (far_slope + root - bend) / (far_slope - near_slope + 2 * root)
    return min(max(share, 0.02), 0.9) if math.isfinite(share) else 0.25


@helper(_nrt=False)
def _choose_direction(vectors: Array, n_pairs: int) -> None:
    """L-BFGS's two-loop recursion."""
    _combine(vectors, DIRECTION, _ZERO, -1.0, SLOPE)
    for k in range(n_pairs - 1, -1, -1):
        vectors[_LOOP, k] = _dot(vectors, _STEPS + k, DIRECTION) * vectors[_CURVATURES, k]
        _combine(vectors, DIRECTION, DIRECTION, -vectors[_LOOP, k], _CHANGES + k)
    if n_pairs:
        change = _CHANGES + n_pairs - 1
        scale = 1 / (vectors[_CURVATURES, n_pairs - 1] * _dot(vectors, change, change))
    else:
        scale = 1 / math.sqrt(_dot(vectors, SLOPE, SLOPE))
    _combine(vectors, DIRECTION, _ZERO, scale, DIRECTION)
    for k in range(n_pairs):
        back = _dot(vectors, _CHANGES + k, DIRECTION) * vectors[_CURVATURES, k]
        _combine(vectors, DIRECTION, DIRECTION, vectors[_LOOP, k] - back, _STEPS + k)


@_merged
def _search_line(
    table: Table, worker: Worker, vectors: Array, phase: float, penalty: float, start: float
) -> float:
    """Leave in ``TRIAL`` a point that meets the strong Wolfe conditions, and return its loss."""
    start_slope = _dot(vectors, SLOPE, DIRECTION)
    near, near_loss, near_slope = 0.0, start, start_slope
    far, far_loss, far_slope = math.inf, math.inf, 0.0
    step, loss = 1.0, math.inf
    for _ in range(_LINE_TRIALS):
        _combine(vectors, TRIAL, OMEGA, step, DIRECTION)
        loss = evaluate(table, worker, vectors, phase, penalty)
        slope = _dot(vectors, TRIAL_SLOPE, DIRECTION)
        if loss <= start + _DECREASE * step * start_slope and loss < near_loss:
            if abs(slope) <= -_FLATTENING * start_slope:
                break
            if slope * (far - near) >= 0:
                far, far_loss, far_slope = near, near_loss, near_slope
            near, near_loss, near_slope = step, loss, slope
        else:
            far, far_loss, far_slope = step, loss, slope
        if far == math.inf:
            step = 4 * step + 1
        else:
            span = far - near
            if abs(span * near_slope) < _GAIN_TOLERANCE * abs(start):
                break
            share = _cubic_minimum(far_loss - near_loss, near_slope * span, far_slope * span)
            step = near + share * span
    return loss


@_merged
def _refine(table: Table, worker: Worker, vectors: Array, phase: float, penalty: float) -> None:
    """Improve ``OMEGA`` by L-BFGS, holding the phase."""
    _combine(vectors, TRIAL, OMEGA, 0.0, _ZERO)
    loss = evaluate(table, worker, vectors, phase, penalty)
    _combine(vectors, SLOPE, TRIAL_SLOPE, 0.0, _ZERO)
    n_pairs = 0
    for _ in range(MAX_ITERATIONS):
        steepest = 0.0
        for j in range(len(worker.slopes)):
            steepest = max(steepest, abs(vectors[SLOPE, j]))
        if steepest <= _GRADIENT_TOLERANCE:
            break
        _choose_direction(vectors, n_pairs)
        gain = loss - _search_line(table, worker, vectors, phase, penalty, loss)
        if not gain > 0:
            break
        _combine(vectors, _STEPS + n_pairs, TRIAL, -1.0, OMEGA)
        _combine(vectors, _CHANGES + n_pairs, TRIAL_SLOPE, -1.0, SLOPE)
        _combine(vectors, OMEGA, TRIAL, 0.0, _ZERO)
        _combine(vectors, SLOPE, TRIAL_SLOPE, 0.0, _ZERO)
        loss -= gain
        if gain <= _GAIN_TOLERANCE * abs(loss):
            break
        curvature = _dot(vectors, _STEPS + n_pairs, _CHANGES + n_pairs)
        if curvature > 0:
            vectors[_CURVATURES, n_pairs] = 1 / curvature
            n_pairs += 1


@kernel(_nrt=False)
def boost(
    table: Table,
    worker: Worker,
    vectors: Array,
    draws: Array,
    rounds: Rounds,
    penalty: float,
    alpha: float,
) -> float:
    """Run one round for each draw. ``alpha`` is the step not yet added to the table's margins."""
    for t in range(len(draws)):
        for j in range(draws.shape[1]):
            vectors[OMEGA, j] = draws[t, j]
        centre = _aim(table, worker, vectors, OMEGA)
        if math.isnan(centre):
            continue
        sweep(table, worker, REWEIGH, centre / TURN, alpha)
        alpha = 0.0
        if worker.sums[0] < MIN_LOSS:
            continue
        # This start is the exact answer while the residuals are small.
        phase = _best_phase(table, worker, math.atan2(worker.sums[2], worker.sums[1]))
        _refine(table, worker, vectors, phase, penalty)
        sweep(table, worker, EDGE, (_aim(table, worker, vectors, OMEGA) - phase) / TURN, 0.0)
        alpha = math.atanh(min(max(worker.sums[1] / worker.sums[0], -MAX_EDGE), MAX_EDGE))
        if worker.rank == 0:
            for j in range(draws.shape[1]):
                rounds.omegas[t, j] = vectors[OMEGA, j]
            rounds.phases[t], rounds.alphas[t] = phase, alpha
    return alpha
