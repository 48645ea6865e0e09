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
# Of a prediction over the mean, so that its square stays finite.
MAX_LOG = 15.0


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
    """eˣ for x < 80 as 2ᵏ times a series, floored near 10⁻¹³ to stay clear of denormals."""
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


@_kernel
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
def _scan(
    histogram: Array,
    n_bins: int,
    keep: float,
    total: Array,
    inside: Array,
    penalty: float,
    best: float,
) -> tuple[float, int]:
    """The bin whose window is worth more than `best`, if any. It empties the histogram."""
    n_terms, found = len(total), -1
    inside[:] = 0
    for b in range(n_bins):
        if histogram[index(b * n_terms)] == 0:
            continue
        a, c = 0.0, 0.0
        for k in range(n_terms):
            inside[k] = keep * inside[k] + histogram[index(b * n_terms + k)]
            histogram[index(b * n_terms + k)] = 0
        for k in range(1, n_terms):
            a += inside[k] ** 2
            c += (total[k] - inside[k]) ** 2
        worth = a / (inside[0] + penalty) + c / (total[0] - inside[0] + penalty)
        if worth > best and min(inside[0], total[0] - inside[0]) >= penalty / 10:
            best, found = worth * 1.000001, b
    return best, found


@_kernel
def _scan_two(
    histogram: Array, n_bins: int, keep: float, total: Array, penalty: float, best: float
) -> tuple[float, int]:
    """As `_scan`, for one output: the sums stay in registers, and few bins need a division."""
    h, g, found, least = 0.0, 0.0, -1, penalty / 10
    all_h, all_g = total[0], total[1]
    for b in range(n_bins):
        h, g = keep * h + histogram[2 * b], keep * g + histogram[2 * b + 1]
        histogram[2 * b] = histogram[2 * b + 1] = 0
        left, right = h + penalty, all_h - h + penalty
        better = g * g * right + (all_g - g) ** 2 * left > best * left * right
        if better and min(h, all_h - h) >= least:
            best, found = (g * g / left + (all_g - g) ** 2 / right) * 1.000001, b
    return best, found


@_summing_kernel
def grow(
    bins: Array, n_bins: Array, ordered: Array, rows: Array, terms: Array, candidates: Array,
    jitter: int, penalty: float, cuts: Array, gains: Array,
) -> None:  # fmt: skip
    n_terms, least = terms.shape[1], penalty / 10
    spans = np.zeros((2 * len(cuts), 2), np.intp)
    spans[1, 1] = len(rows)
    histogram = np.zeros(257 * n_terms)
    total, inside = np.zeros(n_terms), np.zeros(n_terms)
    spare_rows, spare_terms = np.empty(len(rows), np.uint32), np.empty(terms.shape, f32)
    # Two terms move as one number.
    n_paired, level = 2 * len(rows), -1
    pairs, spare_pairs = (
        terms.ravel()[:n_paired].view(np.int64),
        spare_terms.ravel()[:n_paired].view(np.int64),
    )
    for node in range(1, len(cuts)):
        level += node & (node - 1) == 0
        first, last = spans[node, 0], spans[node, 1]
        if last - first < 4:
            continue
        own_rows, own_terms = rows[first:last], terms[first:last]
        flat = terms.ravel()[first * n_terms :]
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
            n_coarse, values = ((n_bins[column] - 1 + offset) >> shift) + 1, bins[column]
            keep, found = 1.0 if ordered[column] else 0.0, -1
            if n_terms == 2:
                for i in range(len(own_rows)):
                    b = 2 * ((values[own_rows[i]] + (offset & 127)) >> (shift & 7))
                    curvature, residual = flat[2 * i], flat[2 * i + 1]
                    histogram[b] += curvature
                    histogram[b + 1] += residual
                best, found = _scan_two(histogram, n_coarse, keep, total, penalty, best)
            else:
                for i in range(len(own_rows)):
                    b = n_terms * ((values[own_rows[i]] + (offset & 127)) >> (shift & 7))
                    for k in range(n_terms):
                        histogram[index(b + k)] += own_terms[i, k]
                best, found = _scan(histogram, n_coarse, keep, total, inside, penalty, best)
            if found >= 0:
                cuts[node, 0] = column
                cuts[node, 1] = 0 if ordered[column] else found
                cuts[node, 2] = ((found + 1) << shift) - offset if ordered[column] else 1
        if cuts[node, 2] == 0:
            continue
        values, low, width = bins[cuts[node, 0]], cuts[node, 1], cuts[node, 2]
        gains[cuts[node, 0]] += best - unsplit
        if 2 * node >= len(cuts):
            continue
        n_out, n_in, own_pairs = 0, 0, pairs[first:]
        for i in range(len(own_rows)):
            row = own_rows[i]
            own_rows[index(n_out)] = spare_rows[index(n_in)] = row
            if n_terms == 2:
                own_pairs[index(n_out)] = spare_pairs[index(n_in)] = own_pairs[i]
            else:
                for k in range(n_terms):
                    own_terms[index(n_out), k] = spare_terms[index(n_in), k] = own_terms[i, k]
            within = int(index(values[row] - low) < index(width))
            n_in += within
            n_out += 1 - within
        for i in range(n_in):
            own_rows[index(n_out + i)] = spare_rows[i]
        spare = spare_terms.ravel()
        for i in range(n_in * n_terms):
            flat[index(n_out * n_terms + i)] = spare[i]
        spans[2 * node, 0], spans[2 * node, 1] = first, first + n_out
        spans[2 * node + 1, 0], spans[2 * node + 1, 1] = first + n_out, last


@_kernel
def _add_terms(cells: Array, terms: Array, histogram: Array) -> None:
    flat, n_terms = terms.ravel(), terms.shape[1]
    if n_terms == 2:
        for i in range(len(cells)):
            curvature, residual = flat[2 * i], flat[2 * i + 1]
            histogram[2 * cells[i]] += curvature
            histogram[2 * cells[i] + 1] += residual
    else:
        for i in range(len(cells)):
            for k in range(n_terms):
                histogram[index(cells[i] * n_terms + k)] += terms[i, k]


@_summing_kernel
def _worths(
    histogram: Array, n_terms: int, n_boxes: int, ordered: bool, penalty: Any
) -> tuple[Array, float]:
    """The worth of each bin's window over all the boxes, and that of no cut."""
    n_cells = len(histogram) // n_terms
    sides, totals = np.empty((2, n_terms, n_cells), f32), np.empty((n_terms, n_boxes), f32)
    worths, unsplit = np.zeros(n_cells, f32), 0.0
    for k in range(n_terms):
        inside, outside = sides[0, k], sides[1, k]
        for box in range(n_boxes):
            total = f32(0)
            for cell in range(box, n_cells, n_boxes):
                own = histogram[index(cell * n_terms + k)]
                total += own
                inside[index(cell)] = total if ordered else own
            for cell in range(box, n_cells, n_boxes):
                outside[index(cell)] = total - inside[index(cell)]
            totals[k, box] = total
            unsplit += (k > 0) * total * total / (totals[0, box] + penalty)
        for cell in range(n_cells if k else 0):
            worths[cell] += inside[cell] * inside[cell] / (sides[0, 0, cell] + penalty)
            worths[cell] += outside[cell] * outside[cell] / (abs(sides[1, 0, cell]) + penalty)
    for b in range(n_cells // n_boxes):
        total = f32(0)
        for box in range(n_boxes):
            total += worths[index(b * n_boxes + box)]
        worths[b] = total
    return worths[: n_cells // n_boxes], unsplit


@_kernel
def grow_symmetric(
    bins: Array, n_bins: Array, ordered: Array, rows: Array, terms: Array, candidates: Array,
    jitter: int, penalty: float, cuts: Array, gains: Array,
) -> None:  # fmt: skip
    n_rows, n_terms, u16 = len(rows), terms.shape[1], np.uint16
    # A cell is a bin within a box.
    boxes, cells = np.zeros(n_rows, u16), np.empty(n_rows, u16)
    # The sampled rows' bins, gathered when a column is first tried.
    sampled, lines = np.zeros((candidates.size, n_rows), np.uint8), np.full(len(bins), -1)
    n_lines = 0
    for level in range(len(cuts)):
        best = 0.0
        for column in candidates[level]:
            if lines[column] < 0:
                lines[column], n_lines = n_lines, n_lines + 1
                values, own = bins[column], sampled[lines[column]]
                for i in range(n_rows):
                    own[i] = values[rows[i]]
            shift, own = 0, sampled[lines[column]]
            while ordered[column] and n_bins[column] >> shift > 8 + n_rows // (16 << level):
                shift += 1
            offset = (jitter + level) % (1 << shift)
            for i in range(n_rows):
                cells[i] = (u16(u16(own[i] + offset) >> (shift & 7)) << (level & 7)) + boxes[i]
            n_cells = (((n_bins[column] - 1 + offset) >> shift) + 1) << level
            histogram = np.zeros(n_cells * n_terms, f32)
            _add_terms(cells, terms, histogram)
            worths, unsplit = _worths(histogram, n_terms, 1 << level, ordered[column], f32(penalty))
            best = max(best, unsplit * 1.0001 + 1e-12)
            for b in range(len(worths)):
                if worths[b] > best:
                    best = worths[b] * 1.0001
                    cuts[level, 0] = column
                    cuts[level, 1] = 0 if ordered[column] else b
                    cuts[level, 2] = ((b + 1) << shift) - offset if ordered[column] else 1
        own, low, width = sampled[lines[cuts[level, 0]]], cuts[level, 1], cuts[level, 2]
        if width:
            gains[cuts[level, 0]] += best / 1.0001 - unsplit
        for i in range(n_rows):
            boxes[i] = 2 * boxes[i] + (u16(own[i] - low) < u16(width))


@_kernel
def locate_symmetric(bins: Array, cuts: Array) -> Array:
    u8 = np.uint8
    boxes = np.zeros(bins.shape[1], u8)
    for level in range(len(cuts)):
        values, low, width = bins[cuts[level, 0]], u8(cuts[level, 1]), u8(cuts[level, 2])
        for i in range(len(boxes)):
            boxes[i] = u8(boxes[i] + boxes[i]) + u8(u8(values[i] - low) < width)
    return boxes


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
    for k in range(len(heights)):
        score, height = scores[k], heights[k]
        for i in range(len(boxes)):
            score[i] += height[boxes[i]]


@_kernel
def bin_gains(values: Array, edges: Array, residuals: Array, squares: Array) -> Array:
    gains, n_bins = np.zeros(len(values)), edges.shape[1] + 1
    penalty, bins = 0.1 * squares.sum() / n_bins + 1e-30, np.empty(len(squares), np.uintp)
    for line in range(len(values)):
        own, sums = values[line], np.zeros((n_bins, 1 + len(residuals)))
        bins[:] = 0
        for edge in edges[line]:
            for i in range(len(bins)):
                bins[i] += index(own[i] > edge)
        for i in range(len(bins)):
            sums[bins[i], 0] += squares[i]
            for k in range(len(residuals)):
                sums[bins[i], 1 + k] += residuals[k, i]
        for b in range(n_bins):
            for k in range(len(residuals)):
                gains[line] += sums[b, 1 + k] ** 2 / (sums[b, 0] + penalty)
    return gains
