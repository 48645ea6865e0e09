"""The loops over rows, compiled. `_reference` says in NumPy what each one computes.

They stay in one file because Numba's cache notices changes in a function's own file only.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from ensembench.estimators.fourier_boost._types import Array

Function = TypeVar("Function", bound=Callable[..., Any])

f32 = np.float32
index = np.uintp  # Unsigned, so that Numba does not test for a negative index.


# Rows at a time, so that a round's features stay in the cache.
TILE = 1_360
# Newton's step is far too long in a box of confident mistakes.
MAX_STEP = 4.0


def _kernel(function: Function, reorder: bool = False) -> Function:
    flags = {"contract", "nsz", "reassoc"} if reorder else {"contract", "nsz"}
    options = {"nogil": True, "error_model": "numpy", "fastmath": flags}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # No folder can be written to, so each process compiles.
        return cast(Function, numba.njit(**options)(function))


def _summing_kernel(function: Function) -> Function:
    """A sum vectorises only if its terms may be reordered."""
    return _kernel(function, reorder=True)


@_kernel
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


@_summing_kernel
def project(residuals: Array, start: int, features: Array) -> Array:
    sums = np.zeros((len(features), len(residuals)))
    for first in range(0, features.shape[1], TILE):
        at, size = start + first, min(TILE, features.shape[1] - first)
        # Five lines at once, since there are five fold models: BLAS is slow on so thin a matrix.
        for m in range(0, len(residuals), 5):
            r0, r1, r2 = residuals[m, at:], residuals[m + 1, at:], residuals[m + 2, at:]
            r3, r4 = residuals[m + 3, at:], residuals[m + 4, at:]
            for j in range(len(features)):
                x = features[j, first:]
                s0 = s1 = s2 = s3 = s4 = f32(0)
                for i in range(size):
                    s0 += x[i] * r0[i]
                    s1 += x[i] * r1[i]
                    s2 += x[i] * r2[i]
                    s3 += x[i] * r3[i]
                    s4 += x[i] * r4[i]
                for k, total in enumerate((s0, s1, s2, s3, s4)):
                    sums[j, m + k] += total
    return sums


@_kernel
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


@_kernel
def _exp(x: Any) -> Any:
    """eˣ for x ≤ 0 as 2ᵏ times a series, floored near 10⁻¹³ to stay clear of denormals."""
    x = max(x, f32(-30))
    k = np.rint(x * f32(1.442695))
    r = x - k * f32(0.6931472)
    series = f32(1 / 6) + r * (f32(1 / 24) + r * f32(1 / 120))
    power = np.int32((np.int32(k) + 127) << 23).view(np.float32)
    return power * (f32(1) + r * (f32(1) + r * (f32(0.5) + r * series)))


@_kernel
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


@_kernel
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


@_kernel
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


@_summing_kernel
def squared_sizes(residuals: Array, weights: Array) -> Array:
    squares, total = 0.0, 1e-30
    for i in range(len(residuals)):
        squares += residuals[i] * residuals[i]
        total += weights[i] * weights[i]
    sizes, mean = np.empty(len(residuals), f32), f32(squares / total)
    for i in range(len(residuals)):
        sizes[i] = np.sqrt(residuals[i] * residuals[i] + mean * weights[i] * weights[i])
    return sizes


@_kernel
def sample_rows(sizes: Array, step: float, offset: float) -> Array:
    rows = np.empty(len(sizes), np.uint32)
    # In whole numbers, the running sum is exact and its carry needs no branch.
    count, position, scale = 0, int(offset * 2**24), f32(2**24 / step)
    for i in range(len(sizes)):
        rows[index(count)] = i
        position += int(min(sizes[i] * scale, f32(2**24)))
        count = position >> 24
    return rows[:count]


@_kernel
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


@_kernel
def squared_split_terms(
    residuals: Array, weights: Array, sizes: Array, rows: Array, step: float
) -> Array:
    terms = np.empty((len(rows), 2), f32)
    for i in range(len(rows)):
        factor = max(step / sizes[rows[i]], 1.0)
        terms[i, 0] = factor * weights[rows[i]]
        terms[i, 1] = factor * residuals[rows[i]]
    return terms


@_kernel
def _histogram(bins: Array, rows: Array, terms: Array, shift: int, offset: int, out: Array) -> None:
    if terms.shape[1] == 2:
        for i in range(len(rows)):
            b = index((bins[rows[i]] + offset) >> shift)
            out[b, 0] += terms[i, 0]
            out[b, 1] += terms[i, 1]
    else:
        for i in range(len(rows)):
            b = index((bins[rows[i]] + offset) >> shift)
            for k in range(terms.shape[1]):
                out[b, k] += terms[i, k]


@_kernel
def grow(
    bins: Array, n_bins: Array, ordered: Array, rows: Array, terms: Array, candidates: Array,
    jitter: int, penalty: float, cuts: Array, gains: Array,
) -> None:  # fmt: skip
    n_terms, least = terms.shape[1], penalty / 10
    spans = np.zeros((2 * len(cuts), 2), np.intp)
    spans[1, 1] = len(rows)
    histogram = np.zeros((257, n_terms))
    total, inside = np.zeros(n_terms), np.zeros(n_terms)
    spare_rows, spare_terms = np.empty(len(rows), np.uint32), np.empty(terms.shape, f32)
    level = -1
    for node in range(1, len(cuts)):
        level += node & (node - 1) == 0
        first, last = spans[node, 0], spans[node, 1]
        if last - first < 4:
            continue
        own_rows, own_terms = rows[first:last], terms[first:last]
        for k in range(n_terms):
            running = 0.0
            for i in range(len(own_rows)):
                running += own_terms[i, k]
            total[k] = running
        if total[0] < 2 * least:
            continue
        unsplit = 0.0
        for k in range(1, n_terms):
            unsplit += total[k] ** 2 / (total[0] + penalty)
        best = unsplit * 1.0001
        for column in candidates[level]:
            shift = 0
            while ordered[column] and n_bins[column] >> shift > 8 + len(own_rows) // 8:
                shift += 1
            offset = (jitter + node) % (1 << shift)
            _histogram(bins[column], own_rows, own_terms, shift, offset, histogram)
            for k in range(n_terms):
                inside[k] = 0
            keep = 1.0 if ordered[column] else 0.0
            for b in range(((n_bins[column] - 1 + offset) >> shift) + 1):
                if histogram[b, 0] == 0:
                    continue
                for k in range(n_terms):
                    inside[k] = keep * inside[k] + histogram[b, k]
                    histogram[b, k] = 0
                if min(inside[0], total[0] - inside[0]) < least:
                    continue
                a, c = 0.0, 0.0
                for k in range(1, n_terms):
                    a += inside[k] ** 2
                    c += (total[k] - inside[k]) ** 2
                gain = a / (inside[0] + penalty) + c / (total[0] - inside[0] + penalty)
                if gain > best:
                    best = gain * 1.000001
                    cuts[node, 0] = column
                    cuts[node, 1] = 0 if ordered[column] else b
                    cuts[node, 2] = ((b + 1) << shift) - offset if ordered[column] else 1
        if cuts[node, 2] == 0:
            continue
        values, low, width = bins[cuts[node, 0]], cuts[node, 1], cuts[node, 2]
        gains[cuts[node, 0]] += best - unsplit
        if 2 * node >= len(cuts):
            continue
        n_out, n_in = 0, 0
        for i in range(len(own_rows)):
            row = own_rows[i]
            own_rows[index(n_out)] = spare_rows[index(n_in)] = row
            for k in range(n_terms):
                own_terms[index(n_out), k] = spare_terms[index(n_in), k] = own_terms[i, k]
            within = int(index(values[row] - low) < index(width))
            n_in += within
            n_out += 1 - within
        for i in range(n_in):
            own_rows[n_out + i] = spare_rows[i]
            for k in range(n_terms):
                own_terms[n_out + i, k] = spare_terms[i, k]
        spans[2 * node, 0], spans[2 * node, 1] = first, first + n_out
        spans[2 * node + 1, 0], spans[2 * node + 1, 1] = first + n_out, last


@_kernel
def locate(bins: Array, cuts: Array) -> Array:
    u8 = np.uint8
    boxes = np.empty(bins.shape[1], u8)
    # Each cut sweeps a cached block of rows: with 32 rows to an instruction, that beats walking.
    for start in range(0, len(boxes), 8192):
        nodes = boxes[start : start + 8192]
        for i in range(len(nodes)):
            nodes[i] = 1
        for node in range(1, len(cuts)):
            values = bins[cuts[node, 0], start:]
            low, width, here, child = u8(cuts[node, 1]), u8(cuts[node, 2]), u8(node), u8(2 * node)
            for i in range(len(nodes)):
                moved = u8(child + u8(u8(values[i] - low) < width))
                nodes[i] = moved if nodes[i] == here else nodes[i]
        for i in range(len(nodes)):
            nodes[i] -= u8(len(cuts))
    return boxes


@_kernel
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


@_kernel
def squared_box_heights(
    boxes: Array, residuals: Array, weights: Array, rate: float, penalty: float, heights: Array
) -> None:
    sums = np.zeros((len(heights), 2))
    for i in range(len(boxes)):
        sums[boxes[i], 0] += residuals[i]
        sums[boxes[i], 1] += weights[i]
    for box in range(len(sums)):
        heights[box] = rate * sums[box, 0] / (sums[box, 1] + penalty)


@_kernel
def add_heights(boxes: Array, heights: Array, scores: Array) -> None:
    for k in range(len(scores)):
        score, height = scores[k], heights[k]
        for i in range(len(boxes)):
            score[i] += height[boxes[i]]
