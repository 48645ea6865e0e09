"""The rectangle in which a two-dimensional dataset is drawn."""

from dataclasses import dataclass

import numpy as np

from ensembench.core.types import Floats, Integers
from ensembench.results.studies import FIELD_SIZE, POINT_STEPS

MOST_DRAWN = 2_000
_MARGIN = 0.06


@dataclass(frozen=True, eq=False)
class Frame:
    low: Floats
    high: Floats

    @classmethod
    def around(cls, X: Floats) -> "Frame":
        span = np.ptp(X, axis=0)
        margin = np.where(span > 0, _MARGIN * span, 1.0)
        return cls(X.min(axis=0) - margin, X.max(axis=0) + margin)

    def mesh(self) -> Floats:
        across, up = np.meshgrid(*np.linspace(self.low, self.high, FIELD_SIZE).T)
        return np.column_stack([across.ravel(), up.ravel()])

    def steps(self, X: Floats) -> Integers:
        return np.rint((X - self.low) / (self.high - self.low) * POINT_STEPS).astype(np.int64)


def drawn_rows(count: int) -> Integers:
    """Positions among the training rows: all of them, or an evenly spaced sample of many."""
    return np.linspace(0, count - 1, min(count, MOST_DRAWN)).round().astype(np.int64)
