"""The inner folds of one training set."""

from collections.abc import Sequence

import numpy as np

from ensembench.core.prediction import HeldOut, Prediction
from ensembench.evaluation.recipe import CodedTable, Recipe
from ensembench.models.fitted import Query


class InnerFolds:
    """For each fold: a trainer of its training rows, and its held-out rows with their targets."""

    def __init__(self, recipe: Recipe, table: CodedTable, seed: int) -> None:
        whole = recipe.trainer(table, seed)
        folds = table.splitter.inner(recipe.inner_folds, seed)
        if not folds:
            raise table.splitter.shortage("inner folds")
        self.trainers = [whole.on(train) for train, _ in folds]
        self.queries = [Query(table.X[held_out]) for _, held_out in folds]
        self.truths = [table.y[held_out] for _, held_out in folds]
        self._rows = np.concatenate([held_out for _, held_out in folds])

    def out_of_fold(self, predictions: Sequence[Prediction]) -> HeldOut:
        """Join the folds' predictions."""
        y, sizes = np.concatenate(self.truths), tuple(map(len, self.truths))
        return HeldOut(self._rows, y, Prediction.concatenate(predictions), sizes)
