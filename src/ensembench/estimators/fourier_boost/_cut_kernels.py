"""The compiled loops that choose cuts and follow them. `_reference` has their NumPy twins."""

from typing import Any

import numpy as np

from ensembench.estimators.fourier_boost._compiler import f32, index, kernel, summing_kernel
from ensembench.estimators.fourier_boost._types import Array


@kernel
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


@kernel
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


@summing_kernel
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


@kernel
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


@summing_kernel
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


@kernel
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


@kernel
def locate_symmetric(bins: Array, cuts: Array) -> Array:
    u8 = np.uint8
    boxes = np.zeros(bins.shape[1], u8)
    for level in range(len(cuts)):
        values, low, width = bins[cuts[level, 0]], u8(cuts[level, 1]), u8(cuts[level, 2])
        for i in range(len(boxes)):
            boxes[i] = u8(boxes[i] + boxes[i]) + u8(u8(values[i] - low) < width)
    return boxes


@kernel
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


@kernel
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
