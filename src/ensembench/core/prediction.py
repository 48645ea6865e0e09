"""What a model answered for some rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ensembench.core.types import Floats, Integers


@dataclass(frozen=True, eq=False)
class Prediction:
    """Classes are numbered from 0. Of two, class 1 is the positive one."""

    labels: Integers
    # Higher means more likely. One for each row with two classes, else rows × classes.
    scores: Floats
    # Rows × classes, or None for a model that gives no probabilities.
    proba: Floats | None = None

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
        return cls(
            np.concatenate([part.labels for part in parts]),
            np.concatenate([part.scores for part in parts]),
            np.concatenate(proba) if len(proba) == len(parts) else None,
        )

    @property
    def n_classes(self) -> int:
        return 2 if self.scores.ndim == 1 else int(self.scores.shape[1])

    @property
    def probabilities(self) -> Floats:
        """`proba`, where the caller knows that there is one."""
        if self.proba is None:
            raise ValueError("the model gives no probabilities")
        return self.proba

    def take(self, rows: Integers | slice) -> "Prediction":
        proba = None if self.proba is None else self.proba[rows]
        return Prediction(self.labels[rows], self.scores[rows], proba)


def both_classes(positive: Floats) -> Floats:
    """The two columns of probabilities, from the positive class's."""
    return np.column_stack([1 - positive, positive])
