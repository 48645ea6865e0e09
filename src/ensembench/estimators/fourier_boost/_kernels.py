"""The loops over rows, compiled. `_reference` says in NumPy what each one computes.

No kernel calls one of another file, because Numba's cache notices changes in its own file only.
"""

from typing import Any

import numpy as np

from ensembench.estimators.fourier_boost._compiler import f32, index, kernel, summing_kernel
from ensembench.estimators.fourier_boost._cut_kernels import bin_gains as bin_gains
from ensembench.estimators.fourier_boost._cut_kernels import grow as grow
from ensembench.estimators.fourier_boost._cut_kernels import grow_symmetric as grow_symmetric
from ensembench.estimators.fourier_boost._cut_kernels import locate as locate
from ensembench.estimators.fourier_boost._cut_kernels import locate_symmetric as locate_symmetric
from ensembench.estimators.fourier_boost._types import Array

# Rows at a time, so that a round's features stay in the cache.
TILE = 1_360
# Newton's step is far too long in a box of confident mistakes.
MAX_STEP = 4.0
# Of a prediction over the mean, so that its square stays finite.
MAX_LOG = 15.0


@kernel
def add_product(
    matrix: Array, lines: Array, source: Array, source_at: int, out: Array, out_at: int, n_rows: int
) -> None:
    last = len(lines) - 1
    for first in range(0, n_rows, TILE):
        at, size = source_at + first, min(TILE, n_rows - first)
        # Four lines at once, to load and store the sums a quarter as often.
        for j in range(0, len(lines), 4):
            j1, j2, j3 = min(j + 1, last), min(j + 2, last), min(j + 3, last)
            x0, x1 = source[lines[j], at:], source[lines[j1], at:]
            x2, x3 = source[lines[j2], at:], source[lines[j3], at:]
            for m in range(len(matrix)):
                a0, a1 = matrix[m, j], matrix[m, j1] * f32(j1 > j)
                a2, a3 = matrix[m, j2] * f32(j2 > j1), matrix[m, j3] * f32(j3 > j2)
                if abs(a0) + abs(a1) + abs(a2) + abs(a3) > 0:
                    sums = out[m, out_at + first :]
                    for i in range(size):
                        sums[i] += a0 * x0[i] + a1 * x1[i] + a2 * x2[i] + a3 * x3[i]


@summing_kernel
def project(residuals: Array, start: int, features: Array) -> Array:
    sums = np.zeros((len(features), len(residuals)))
    for first in range(0, features.shape[1], TILE):
        at, size = start + first, min(TILE, features.shape[1] - first)
        # Six lines at once, since there are six models: BLAS is slow on so thin a matrix.
        for m in range(0, len(residuals), 6):
            r0, r1, r2 = residuals[m, at:], residuals[m + 1, at:], residuals[m + 2, at:]
            r3, r4, r5 = residuals[m + 3, at:], residuals[m + 4, at:], residuals[m + 5, at:]
            for j in range(len(features)):
                x = features[j, first:]
                s0 = s1 = s2 = s3 = s4 = s5 = f32(0)
                for i in range(size):
                    s0 += x[i] * r0[i]
                    s1 += x[i] * r1[i]
                    s2 += x[i] * r2[i]
                    s3 += x[i] * r3[i]
                    s4 += x[i] * r4[i]
                    s5 += x[i] * r5[i]
                for k, total in enumerate((s0, s1, s2, s3, s4, s5)):
                    sums[j, m + k] += total
    return sums


@kernel
def cos_sin(features: Array) -> None:
    n_waves = len(features) // 2
    for i in range(features.shape[1]):
        features[2 * n_waves, i] = 1
    for wave in range(n_waves):
        cosines, sines = features[wave], features[n_waves + wave]
        for i in range(len(cosines)):
            # Polynomials, unlike the C library's functions, vectorise.
            t = cosines[i] - np.rint(cosines[i])
            u = t * t
            c = f32(64.67137) + u * (f32(-82.39024) + u * f32(45.61977))
            s = f32(81.36544) + u * (f32(-74.4706) + u * f32(32.76815))
            cosines[i] = f32(0.999959) + u * (f32(-19.73094) + u * c)
            sines[i] = t * (f32(6.283054) + u * (f32(-41.33112) + u * s))


@kernel
def _exp(x: Any) -> Any:
    """eˣ for x < 80 as 2ᵏ times a series, floored near 10⁻¹³ to stay clear of denormals."""
    x = max(x, f32(-30))
    k = np.rint(x * f32(1.442695))
    r = x - k * f32(0.6931472)
    series = f32(1 / 6) + r * (f32(1 / 24) + r * f32(1 / 120))
    power = np.int32((np.int32(k) + 127) << 23).view(np.float32)
    return power * (f32(1) + r * (f32(1) + r * (f32(0.5) + r * series)))


@kernel
def logistic(
    scores: Array, y: Array, weights: Array, trains: Array, held_out: Array, start: int,
    residuals: Array, curvature: Array, likelihoods: Array,
) -> None:  # fmt: skip
    label, weight, fold, h = y[start:], weights[start:], held_out[start:], curvature[start:]
    for model in range(len(scores)):
        score, seen = scores[model, 0, start:], trains[model, start:]
        residual = residuals[model, 0, start:]
        for i in range(len(likelihoods)):
            sign = f32(2 * label[i] - 1)
            e = _exp(-abs(score[i]))
            likely = f32(1) / (f32(1) + e)
            unlikely = e * likely
            correct = sign * score[i] > 0
            w = weight[i] * f32(seen[i])
            residual[i] = w * sign * (unlikely if correct else likely)
            h[i] += w * likely * unlikely
            likelihoods[i] += f32(fold[i] == model) * (likely if correct else unlikely)


@kernel
def softmax(
    scores: Array, y: Array, weights: Array, trains: Array, held_out: Array, start: int,
    residuals: Array, curvature: Array, likelihoods: Array,
) -> None:  # fmt: skip
    n_rows, n_classes = len(likelihoods), scores.shape[1]
    label, weight, fold, h = y[start:], weights[start:], held_out[start:], curvature[start:]
    top, total = np.empty(n_rows, f32), np.empty(n_rows, f32)
    for model in range(len(scores)):
        seen = trains[model, start:]
        for i in range(n_rows):
            top[i], total[i] = -1e30, 0
        for k in range(n_classes):
            score = scores[model, k, start:]
            for i in range(n_rows):
                top[i] = max(top[i], score[i])
        for k in range(n_classes):
            score, residual = scores[model, k, start:], residuals[model, k, start:]
            for i in range(n_rows):
                residual[i] = _exp(score[i] - top[i])
                total[i] += residual[i]
        for k in range(n_classes):
            residual = residuals[model, k, start:]
            for i in range(n_rows):
                p, own, w = residual[i] / total[i], f32(label[i] == k), weight[i] * f32(seen[i])
                residual[i] = w * (own - p)
                h[i] += w * p * (f32(1) - p)
                likelihoods[i] += f32(fold[i] == model) * own * p


@kernel
def squared(
    scores: Array, y: Array, weights: Array, trains: Array, held_out: Array, start: int,
    residuals: Array, curvature: Array, errors: Array,
) -> None:  # fmt: skip
    target, weight, fold, h = y[start:], weights[start:], held_out[start:], curvature[start:]
    for model in range(len(scores)):
        score, seen = scores[model, 0, start:], trains[model, start:]
        residual = residuals[model, 0, start:]
        for i in range(len(errors)):
            error, w = target[i] - score[i], weight[i] * f32(seen[i])
            residual[i] = w * error
            h[i] += w
            errors[i] += f32(fold[i] == model) * error * error


@kernel
def poisson(
    scores: Array, y: Array, weights: Array, trains: Array, held_out: Array, start: int,
    residuals: Array, own_curvature: Array, curvature: Array, errors: Array,
) -> None:  # fmt: skip
    target, weight, fold, h = y[start:], weights[start:], held_out[start:], curvature[start:]
    for model in range(len(scores)):
        score, seen = scores[model, 0, start:], trains[model, start:]
        residual, own = residuals[model, 0, start:], own_curvature[model, start:]
        for i in range(len(errors)):
            mean = _exp(min(score[i], f32(MAX_LOG)))
            error, w = target[i] - mean, weight[i] * f32(seen[i])
            residual[i], own[i] = w * error, w * mean
            h[i] += w * mean
            errors[i] += f32(fold[i] == model) * error * error


@summing_kernel
def squared_sizes(residuals: Array, weights: Array) -> Array:
    squares, total = 0.0, 1e-30
    for i in range(len(residuals)):
        squares += residuals[i] * residuals[i]
        total += weights[i] * weights[i]
    sizes, mean = np.empty(len(residuals), f32), f32(squares / total)
    for i in range(len(residuals)):
        sizes[i] = np.sqrt(residuals[i] * residuals[i] + mean * weights[i] * weights[i])
    return sizes


@kernel
def sample_rows(sizes: Array, step: float, offset: float) -> Array:
    rows = np.empty(len(sizes), np.uint32)
    # In whole numbers, the running sum is exact and its carry needs no branch.
    count, position, scale = 0, int(offset * 2**24), f32(2**24 / step)
    for i in range(len(sizes)):
        rows[index(count)] = i
        position += int(min(sizes[i] * scale, f32(2**24)))
        count = position >> 24
    return rows[:count]


@kernel
def split_terms(residuals: Array, weights: Array, rows: Array, step: float, scale: float) -> Array:
    terms = np.empty((len(rows), 1 + len(residuals)), f32)
    for i in range(len(rows)):
        total, curvature = 0.0, 0.0
        for k in range(len(residuals)):
            size = abs(residuals[k, rows[i]])
            total += size
            curvature += size * max(1 - size / weights[rows[i]], 1e-6)
        factor = max(step / total, 1.0)
        terms[i, 0] = scale * factor * curvature
        for k in range(len(residuals)):
            terms[i, 1 + k] = factor * residuals[k, rows[i]]
    return terms


@kernel
def squared_split_terms(
    residuals: Array, weights: Array, sizes: Array, rows: Array, step: float
) -> Array:
    terms = np.empty((len(rows), 2), f32)
    for i in range(len(rows)):
        factor = max(step / sizes[rows[i]], 1.0)
        terms[i, 0] = factor * weights[rows[i]]
        terms[i, 1] = factor * residuals[rows[i]]
    return terms


@kernel
def box_heights(
    boxes: Array, residuals: Array, weights: Array, rate: float, penalty: float, heights: Array
) -> None:
    for k in range(len(residuals)):
        residual, sums = residuals[k], np.zeros((heights.shape[1], 2))
        for i in range(len(boxes)):
            size = abs(residual[i])
            sums[boxes[i], 0] += residual[i]
            sums[boxes[i], 1] += size * (f32(1) - size / weights[i])
        for box in range(len(sums)):
            newton = sums[box, 0] / (sums[box, 1] + penalty)
            heights[k, box] = rate * min(max(newton, -MAX_STEP), MAX_STEP)


@kernel
def squared_box_heights(
    boxes: Array, residuals: Array, weights: Array, rate: float, penalty: float, heights: Array
) -> None:
    sums = np.zeros((len(heights), 2))
    for i in range(len(boxes)):
        sums[boxes[i], 0] += residuals[i]
        sums[boxes[i], 1] += weights[i]
    for box in range(len(sums)):
        heights[box] = rate * sums[box, 0] / (sums[box, 1] + penalty)


@kernel
def add_heights(boxes: Array, heights: Array, scores: Array) -> None:
    for k in range(len(heights)):
        score, height = scores[k], heights[k]
        for i in range(len(boxes)):
            score[i] += height[boxes[i]]
