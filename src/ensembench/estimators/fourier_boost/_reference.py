"""The loops over rows in plain NumPy: what `_kernels` must compute.

Rows run along the last axis. A function that returns nothing writes into its last arguments.
"""

import numpy as np
import scipy.special

from ensembench.estimators.fourier_boost._kernels import MAX_LOG, MAX_STEP
from ensembench.estimators.fourier_boost._types import Array


def add_product(
    matrix: Array, lines: Array, source: Array, source_at: int, out: Array, out_at: int, n_rows: int
) -> None:
    """Add to `out` the matrix times some lines of `source`."""
    product = matrix @ source[lines, source_at : source_at + n_rows]
    out[: len(matrix), out_at : out_at + n_rows] += product


def project(residuals: Array, start: int, features: Array) -> Array:
    """The gradient of each feature's amplitude, for each line of residuals."""
    return features.astype(np.float64) @ residuals[:, start : start + features.shape[1]].T


def cos_sin(features: Array) -> None:
    """Turn phases, in the first half of the lines, into cosines, sines and a line of ones."""
    angles = 2 * np.pi * features[: len(features) // 2].astype(np.float64)
    features[:] = np.vstack([np.cos(angles), np.sin(angles), np.ones(features.shape[1])])


def softmax(
    scores: Array, y: Array, weights: Array, trains: Array, held_out: Array, start: int,
    residuals: Array, curvature: Array, likelihoods: Array,
) -> None:  # fmt: skip
    """Set the residuals; add the curvature, and the held-out probability of each row's class."""
    rows, n_outputs = slice(start, start + len(likelihoods)), scores.shape[1]
    for model, own in enumerate(scores[:, :, rows].astype(np.float64)):
        # With two classes, the first one's score is zero.
        p = scipy.special.softmax(np.vstack([0 * own, own]) if n_outputs == 1 else own, axis=0)
        truth = y[rows] == np.arange(len(p))[:, None]
        w = weights[rows] * trains[model, rows]
        residuals[model, :, rows] = w * (truth - p)[-n_outputs:]
        curvature[rows] += w * (p * (1 - p))[-n_outputs:].sum(axis=0)
        likelihoods += (held_out[rows] == model) * (p * truth).sum(axis=0)


logistic = softmax


def squared(
    scores: Array, y: Array, weights: Array, trains: Array, held_out: Array, start: int,
    residuals: Array, curvature: Array, errors: Array,
) -> None:  # fmt: skip
    """Set the residuals; add the curvature, and each row's held-out squared error."""
    rows = slice(start, start + len(errors))
    for model, own in enumerate(scores[:, 0, rows].astype(np.float64)):
        w = weights[rows] * trains[model, rows]
        residuals[model, 0, rows] = w * (y[rows] - own)
        curvature[rows] += w
        errors += (held_out[rows] == model) * (y[rows] - own) ** 2


def poisson(
    scores: Array, y: Array, weights: Array, trains: Array, held_out: Array, start: int,
    residuals: Array, own_curvature: Array, curvature: Array, errors: Array,
) -> None:  # fmt: skip
    """As `squared`, for scores that are the logarithm of the prediction."""
    rows = slice(start, start + len(errors))
    for model, own in enumerate(scores[:, 0, rows].astype(np.float64)):
        w, mean = weights[rows] * trains[model, rows], np.exp(np.minimum(own, MAX_LOG))
        residuals[model, 0, rows], own_curvature[model, rows] = w * (y[rows] - mean), w * mean
        curvature[rows] += w * mean
        errors += (held_out[rows] == model) * (y[rows] - mean) ** 2


def squared_sizes(residuals: Array, weights: Array) -> Array:
    """What rows are sampled by: w √(e² + the mean e²), so that well-fitted rows have a chance."""
    mean = (residuals**2).sum() / ((weights**2).sum() + 1e-30)
    sizes: Array = np.sqrt(residuals**2 + mean * weights**2)
    return sizes


def sample_rows(sizes: Array, step: float, offset: float) -> Array:
    """Systematic sampling: each row has the chance size / step, or 1 if that is more."""
    ticks = np.minimum(sizes * np.float32(2**24 / step), 2**24).astype(np.int64)
    passed = (int(offset * 2**24) + np.cumsum(ticks)) // 2**24
    return np.flatnonzero(np.diff(passed, prepend=0)).astype(np.uint32)


def split_terms(residuals: Array, weights: Array, rows: Array, step: float, scale: float) -> Array:
    """For each sampled row its curvature, then its residuals, all divided by its chance."""
    own = residuals[:, rows].astype(np.float64)
    sizes = np.abs(own)
    curvature = scale * (sizes * np.maximum(1 - sizes / weights[rows], 1e-6)).sum(axis=0)
    terms = np.vstack([curvature, own]) * np.maximum(step / sizes.sum(axis=0), 1)
    return np.ascontiguousarray(terms.T, dtype=np.float32)


def squared_split_terms(
    residuals: Array, weights: Array, sizes: Array, rows: Array, step: float
) -> Array:
    """For each sampled row its weight, then its residual, both divided by its chance."""
    terms = np.c_[weights[rows], residuals[rows]] * np.maximum(step / sizes[rows], 1)[:, None]
    return np.ascontiguousarray(terms, dtype=np.float32)


def grow(
    bins: Array, n_bins: Array, ordered: Array, rows: Array, terms: Array, candidates: Array,
    jitter: int, penalty: float, cuts: Array, gains: Array,
) -> None:  # fmt: skip
    """Give each node of a tree the window that gains most, and add that to its column's gain.

    A window holds a number's lowest bins, or one level of a category.
    """

    def worth(sums: Array) -> float:
        return float((sums[1:] ** 2).sum() / (sums[0] + penalty))

    nodes = np.ones(len(rows), dtype=np.intp)
    for node in range(1, len(cuts)):
        here = nodes == node
        if here.sum() < 4:
            continue
        own = terms[here].astype(np.float64)
        total = own.sum(axis=0)
        # The margins keep rounding from breaking ties.
        best = worth(total) * 1.0001
        for column in candidates[node.bit_length() - 1]:
            # A node with few rows tries few thresholds, on a grid that is shifted at random.
            stride = 1
            while ordered[column] and n_bins[column] // stride > 8 + here.sum() // 8:
                stride *= 2
            offset = (jitter + node) % stride
            coarse = (bins[column, rows[here]].astype(np.intp) + offset) // stride
            for b in np.unique(coarse):
                inside = own[coarse <= b if ordered[column] else coarse == b].sum(axis=0)
                gain = worth(inside) + worth(total - inside)
                if min(inside[0], total[0] - inside[0]) >= penalty / 10 and gain > best:
                    best = gain * 1.000001
                    window = (0, (b + 1) * stride - offset) if ordered[column] else (b, 1)
                    cuts[node] = column, *window
        if cuts[node, 2]:
            gains[cuts[node, 0]] += best - worth(total)
            nodes[here] = 2 * node + _in_window(bins[:, rows[here]], cuts[node])


def grow_symmetric(
    bins: Array, n_bins: Array, ordered: Array, rows: Array, terms: Array, candidates: Array,
    jitter: int, penalty: float, cuts: Array, gains: Array,
) -> None:  # fmt: skip
    """As `grow`, but one window cuts all the boxes of a level."""

    def worth(boxes: Array) -> float:
        curvature, *residuals = (np.bincount(boxes, line) for line in terms.T)
        return float((np.square(residuals) / (curvature + penalty)).sum())

    boxes = np.zeros(len(rows), dtype=np.intp)
    for level in range(len(cuts)):
        best = worth(boxes) * 1.0001 + 1e-12
        for column in candidates[level]:
            stride = 1
            while ordered[column] and n_bins[column] // stride > 8 + len(rows) // (16 << level):
                stride *= 2
            offset = (jitter + level) % stride
            coarse = (bins[column, rows].astype(np.intp) + offset) // stride
            for b in np.unique(coarse):
                gain = worth(2 * boxes + (coarse <= b if ordered[column] else coarse == b))
                if gain > best:
                    best = gain * 1.0001
                    window = (0, (b + 1) * stride - offset) if ordered[column] else (b, 1)
                    cuts[level] = column, *window
        halves = 2 * boxes + _in_window(bins[:, rows], cuts[level])
        gains[cuts[level, 0]] += worth(halves) - worth(boxes)
        boxes = halves


def locate_symmetric(bins: Array, cuts: Array) -> Array:
    """Each row's box: the number whose bits say which windows hold the row."""
    boxes = np.zeros(bins.shape[1], dtype=np.uint8)
    for cut in cuts:
        boxes = 2 * boxes + _in_window(bins, cut)
    return boxes


def locate(bins: Array, cuts: Array) -> Array:
    """Each row's box: the leaf that it reaches."""
    nodes = np.ones(bins.shape[1], dtype=np.intp)
    for node in range(1, len(cuts)):
        nodes = np.where(nodes == node, 2 * node + _in_window(bins, cuts[node]), nodes)
    return (nodes - len(cuts)).astype(np.uint8)


def _in_window(bins: Array, cut: Array) -> Array:
    column, low, width = cut
    inside: Array = (low <= bins[column]) & (bins[column] < low + width)
    return inside


def box_heights(
    boxes: Array, residuals: Array, weights: Array, rate: float, penalty: float, heights: Array
) -> None:
    """A Newton step for each output in each box, from all the rows."""
    for k, residual in enumerate(residuals):
        # |r| / w is p or 1 − p, so this is wp(1 − p).
        curvature = np.abs(residual) * (1 - np.abs(residual) / weights)
        gradient, hessian = (np.bincount(boxes, a, heights.shape[1]) for a in (residual, curvature))
        heights[k] = rate * np.clip(gradient / (hessian + penalty), -MAX_STEP, MAX_STEP)


def squared_box_heights(
    boxes: Array, residuals: Array, weights: Array, rate: float, penalty: float, heights: Array
) -> None:
    """Each box's weighted mean error, shrunk by the penalty."""
    gradient, hessian = (np.bincount(boxes, a, len(heights)) for a in (residuals, weights))
    heights[:] = rate * gradient / (hessian + penalty)


def add_heights(boxes: Array, heights: Array, scores: Array) -> None:
    """Add to each row's scores the heights of its box."""
    scores[: len(heights)] += heights[:, boxes]


def bin_gains(values: Array, edges: Array, residuals: Array, squares: Array) -> Array:
    """For each line of values, a χ² statistic of the residuals' sums between its edges."""
    gains = np.zeros(len(values))
    penalty = 0.1 * squares.sum() / (edges.shape[1] + 1) + 1e-30
    for line, own in enumerate(values):
        bins = (own > edges[line, :, None]).sum(axis=0)
        sums = np.array([np.bincount(bins, residual) for residual in residuals])
        gains[line] = (sums**2 / (np.bincount(bins, squares) + penalty)).sum()
    return gains
