"""The RVM's candidate basis functions, and the products with them that take most of its time."""

import math
from itertools import pairwise

import numpy as np

from ensembench.estimators._kernel_model import (
    SMALLEST_EXPONENT,
    Floats,
    Indices,
    TrainingSet,
    gaussian_kernel,
)
from ensembench.estimators.rvm._steps import Band

# A kernel that varies less than this over the data is the bias plus rounding error.
_LEAST_VARIATION = 1e-10
_BLOCK_ROWS = 64


def _blocks(band: Band, rows_each: float) -> list[tuple[slice, slice]]:
    """Cut the points into runs, each with the range of functions that reach it."""
    size = len(band.values)
    edges = np.linspace(0, size, 1 + max(1, round(size / rows_each)), dtype=int)
    return [
        (slice(first, last), slice(band.starts[first], band.stops[last - 1]))
        for first, last in pairwise(edges)
    ]


class Basis:
    """One Gaussian per training point, evaluated at them all: `band.values[point, function]`.

    A column is (kernel − offset) / norm. Neither changes the model, as the bias absorbs the offset
    and the precision the norm, but they keep wide kernels well conditioned.

    The points are sorted on their first feature, so a narrow kernel gives a band matrix, and
    products can skip its zeros. Narrow kernels keep the most vectors, and need that most.
    """

    def __init__(self, data: TrainingSet, gamma: float, fit_intercept: bool) -> None:
        points, size = data.points, len(data.points)
        radius = math.sqrt(-SMALLEST_EXPONENT / gamma)
        starts = np.searchsorted(points[:, 0], points[:, 0] - radius, side="left")
        stops = np.searchsorted(points[:, 0], points[:, 0] + radius, side="right")
        values = np.zeros((size, size))
        self.band = Band(values, starts, stops)
        self.blocks = _blocks(self.band, max(_BLOCK_ROWS, float(np.mean(stops - starts))))
        for rows, reach in _blocks(self.band, _BLOCK_ROWS):
            values[rows, reach] = gaussian_kernel(points[rows], points[reach], gamma)

        self.offsets = values.min(axis=0) if fit_intercept else np.zeros(size)
        values -= self.offsets
        most_curvature = (data.negative + data.positive) / 4
        self.norms = np.sqrt(np.einsum("n,ni,ni->i", most_curvature, values, values))
        self.norms[1 - self.offsets < _LEAST_VARIATION] = np.inf
        values /= self.norms
        # The value of the constant function. Without an intercept it is 0, and has no effect.
        self.bias = 1 / math.sqrt(most_curvature.sum()) if fit_intercept else 0.0


class Design:
    """Φ: the bias in column 0, then the basis functions that are in the model, ascending."""

    def __init__(self, basis: Basis, active: Indices) -> None:
        self._candidates = basis.band.values
        self.matrix = np.empty((len(self._candidates), 1 + len(active)))
        self.matrix[:, 0] = basis.bias
        self.matrix[:, 1:] = self._candidates.take(active, axis=1)
        self._blocks = [
            (rows, reach, slice(*(1 + np.searchsorted(active, [reach.start, reach.stop]))))
            for rows, reach in basis.blocks
        ]

    def gram(self, curvature: Floats) -> Floats:
        """The lower triangle of ΦᵀBΦ, where B is diag(curvature)."""
        product = np.zeros((self.matrix.shape[1],) * 2)
        product[:, 0] = (self.matrix[:, 0] * curvature) @ self.matrix
        root = np.sqrt(curvature)[:, None]
        for rows, _, columns in self._blocks:
            block = self.matrix[rows, columns] * root[rows]
            product[columns, columns] += block.T @ block
        return product

    def cross(self, curvature: Floats, spare_rows: int) -> Floats:
        """ΦᵀB times every candidate. The bias's row is left as zeros, as are the spare ones."""
        product = np.zeros((self.matrix.shape[1] + spare_rows, len(self._candidates)))
        for rows, reach, columns in self._blocks:
            block = self.matrix[rows, columns] * curvature[rows, None]
            product[columns, reach] += block.T @ self._candidates[rows, reach]
        return product
