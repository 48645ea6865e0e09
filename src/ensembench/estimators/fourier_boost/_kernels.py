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


def _kernel(function: Function) -> Function:
    options = {"nogil": True, "error_model": "numpy", "fastmath": {"contract", "nsz"}}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # No folder can be written to, so each process compiles.
        return cast(Function, numba.njit(**options)(function))


@_kernel
def sparse_product(frequencies: Array, lines: Array, inputs: Array, start: int, out: Array) -> None:
    for wave in range(len(frequencies)):
        turns = out[wave]
        for i in range(len(turns)):
            turns[i] = 0
        for j in range(len(lines)):
            frequency = frequencies[wave, j]
            if frequency != 0:
                values = inputs[lines[j], start:]
                for i in range(len(turns)):
                    turns[i] += frequency * values[i]


@_kernel
def cos_sin(features: Array) -> None:
    n_waves = len(features) // 2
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
    residuals: Array, curvatures: Array, likelihoods: Array,
) -> None:  # fmt: skip
    label, weight, fold = y[start:], weights[start:], held_out[start:]
    for model in range(len(scores)):
        score, seen = scores[model, 0, start:], trains[model, start:]
        residual, curvature = residuals[model, 0, start:], curvatures[model, start:]
        for i in range(len(likelihoods)):
            sign = f32(2 * label[i] - 1)
            e = _exp(-abs(score[i]))
            likely = f32(1) / (f32(1) + e)
            unlikely = e * likely
            correct = sign * score[i] > 0
            w = weight[i] * f32(seen[i])
            residual[i] = w * sign * (unlikely if correct else likely)
            curvature[i] = w * likely * unlikely
            likelihoods[i] += f32(fold[i] == model) * (likely if correct else unlikely)


@_kernel
def softmax(
    scores: Array, y: Array, weights: Array, trains: Array, held_out: Array, start: int,
    residuals: Array, curvatures: Array, likelihoods: Array,
) -> None:  # fmt: skip
    n_rows, n_classes = len(likelihoods), scores.shape[1]
    label, weight, fold = y[start:], weights[start:], held_out[start:]
    top, total = np.empty(n_rows, f32), np.empty(n_rows, f32)
    for model in range(len(scores)):
        seen, curvature = trains[model, start:], curvatures[model, start:]
        for i in range(n_rows):
            top[i], total[i], curvature[i] = -1e30, 0, 0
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
                curvature[i] += w * p * (f32(1) - p)
                likelihoods[i] += f32(fold[i] == model) * own * p


@_kernel
def sample_rows(sizes: Array, step: float, offset: float) -> tuple[Array, Array]:
    rows, factors = np.empty(len(sizes), np.uint32), np.empty(len(sizes), f32)
    # In whole numbers, the running sum is exact and its carry needs no branch.
    count, position, scale = 0, int(offset * 65536), f32(65536 / step)
    for i in range(len(sizes)):
        rows[index(count)] = i
        position += int(min(sizes[i] * scale, f32(65536)))
        count = position >> 16
    for i in range(count):
        factors[i] = max(f32(step) / sizes[rows[i]], f32(1))
    return rows[:count], factors[:count]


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
    jitter: int, penalty: float, least: float, cuts: Array, gains: Array,
) -> None:  # fmt: skip
    n_terms = terms.shape[1]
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
def box_sums(boxes: Array, residuals: Array, weights: Array, n_boxes: int) -> Array:
    sums = np.zeros((2, len(residuals), n_boxes))
    for k in range(len(residuals)):
        residual, gradient, hessian = residuals[k], sums[0, k], sums[1, k]
        for i in range(len(boxes)):
            size = abs(residual[i])
            gradient[boxes[i]] += residual[i]
            hessian[boxes[i]] += size * (f32(1) - size / weights[i])
    return sums


@_kernel
def add_heights(boxes: Array, heights: Array, scores: Array) -> None:
    for k in range(len(scores)):
        score, height = scores[k], heights[k]
        for i in range(len(boxes)):
            score[i] += height[boxes[i]]
