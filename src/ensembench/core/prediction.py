"""What a model predicted for some rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ensembench.core.types import Floats, Integers, Targets


@dataclass(frozen=True, eq=False)
class Prediction:
    """A model's predictions. Classes are numbered from 0, and of two, 1 is the positive one."""

    # What `predict` gives: classes, or quantities.
    labels: Targets
    # Higher means more likely. One for each row with two classes, else rows × classes.
    scores: Floats
    # Rows × classes, or None for a model that gives no probabilities.
    proba: Floats | None = None
    # Rows × 2: the lower and the upper end for a quantity.
    interval: Floats | None = None

    @classmethod
    def from_values(cls, values: Floats) -> "Prediction":
        """Predicted quantities, which are their own scores."""
        values = np.asarray(values, dtype=np.float64)
        return cls(values, values)

    @classmethod
    def from_proba(cls, proba: Floats) -> "Prediction":
        """The likeliest class wins, and the probabilities are the scores."""
        if proba.shape[1] > 2:
            return cls(proba.argmax(axis=1), proba, proba)
        positive = np.ascontiguousarray(proba[:, 1])
        return cls((positive > 0.5).astype(np.int64), positive, both_classes(positive))

    @classmethod
    def concatenate(cls, parts: Sequence["Prediction"]) -> "Prediction":
        proba = [part.proba for part in parts if part.proba is not None]
        intervals = [part.interval for part in parts if part.interval is not None]
        return cls(
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.scores for part in parts]),
            np.concatenate(proba) if len(proba) == len(parts) else None,
            np.concatenate(intervals) if len(intervals) == len(parts) else None,
        )

    @property
    def n_classes(self) -> int:
        """0 for quantities."""
        if self.labels.dtype.kind == "f":
            return 0
        return 2 if self.scores.ndim == 1 else int(self.scores.shape[1])

    @property
    def probabilities(self) -> Floats:
        """`proba`, where the caller knows that there is one."""
        if self.proba is None:
            raise ValueError("the model gives no probabilities")
        return self.proba

    def take(self, rows: Integers | slice) -> "Prediction":
        proba = None if self.proba is None else self.proba[rows]
        interval = None if self.interval is None else self.interval[rows]
        return Prediction(self.labels[rows], self.scores[rows], proba, interval)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Rows that a model was not fitted on, with their true targets and its predictions."""

    rows: Integers
    y: Targets
    prediction: Prediction
    # Out-of-fold predictions follow each other fold by fold; these are the folds' sizes.
    sizes: tuple[int, ...] = ()

    def folds(self) -> Iterator[tuple[slice, Integers]]:
        """Each fold's positions, and those of all the others."""
        start = 0
        for size in self.sizes:
            yield slice(start, start + size), np.r_[0:start, start + size : len(self.y)]
            start += size

    def with_prediction(self, prediction: Prediction) -> "HeldOut":
        return replace(self, prediction=prediction)


def both_classes(positive: Floats) -> Floats:
    """The two columns of probabilities, from the positive class's."""
    return np.column_stack([1 - positive, positive])
