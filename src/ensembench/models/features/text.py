"""Free text as a few columns: what a linear model on its TF-IDF says of the target.

Most words are rare, so neither the commonest few hundred nor a projection keeps their signal, and
trees and kernels cannot take them all. As in target encoding, a training row gets its score from a
fit that did not see it.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import sklearn
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import Ridge

from ensembench.core.types import Floats, Integers
from ensembench.models.features.cells import Cells

# For words (1) and pairs of words (2): the training rows in which one must occur to be kept.
_FEWEST_ROWS = {1: 1, 2: 2}


@dataclass(frozen=True, eq=False)
class Supervision:
    """What the training rows' texts are scored against."""

    # Rows × targets: the quantity, the positive class, or an indicator for each class.
    targets: Floats
    folds: Integers
    # The other columns. Fitted beside the words, they keep their effect from passing for noise.
    covariates: Any


class _TfIdf:
    """TF-IDF over the words, or the pairs, of the training rows."""

    def __init__(self, cells: Cells, length: int) -> None:
        self._length = length
        hashes, rows = np.unique(cells.counts(length).indices, return_counts=True)
        self._hashes = hashes[rows >= _FEWEST_ROWS[length]]
        self._weigher = TfidfTransformer(sublinear_tf=True).fit(self._known(cells))

    def transform(self, cells: Cells) -> Any:
        return self._weigher.transform(self._known(cells))

    def _known(self, cells: Cells) -> Any:
        counts = cells.counts(self._length).tocoo()
        columns = pd.Index(self._hashes).get_indexer(counts.col)
        known = columns >= 0
        # scikit-learn wants a column even where the texts have no word.
        shape = (counts.shape[0], max(1, len(self._hashes)))
        return sparse.csr_array((counts.data[known], (counts.row[known], columns[known])), shape)


@dataclass(frozen=True, eq=False)
class _Score:
    """The mean of the folds' ridge regressions on one TF-IDF."""

    tf_idf: _TfIdf
    weights: Floats
    centre: Floats

    @classmethod
    def fit(cls, cells: Cells, length: int, against: Supervision) -> tuple[Self, Floats]:
        """The fitted score, and its out-of-fold values for the training rows."""
        tf_idf = _TfIdf(cells, length)
        terms = tf_idf.transform(cells)
        design = sparse.hstack([terms, against.covariates], format="csr")
        scores, folds = np.zeros_like(against.targets), np.unique(against.folds)
        width = against.targets.shape[1]
        total, centre = np.zeros((terms.shape[1], width)), np.zeros(width)
        for fold in folds:
            held_out = against.folds == fold
            with sklearn.config_context(skip_parameter_validation=True, assume_finite=True):
                ridge = Ridge(solver="sparse_cg", tol=1e-3)
                ridge.fit(design[~held_out], against.targets[~held_out])
            weights = np.atleast_2d(ridge.coef_).T[: terms.shape[1]]
            fitted = terms @ weights
            # A fold's own level would tell a tree which fold a row is in.
            level = fitted[~held_out].mean(axis=0)
            scores[held_out] = fitted[held_out] - level
            total += weights
            centre += level
        return cls(tf_idf, total / len(folds), centre / len(folds)), scores

    def transform(self, cells: Cells) -> Floats:
        scores: Floats = self.tf_idf.transform(cells) @ self.weights - self.centre
        return scores


@dataclass(frozen=True, eq=False)
class TextFeatures:
    """A text's length, the score of its words, and the score of its pairs of words."""

    scores: tuple[_Score, ...]

    @classmethod
    def fit(cls, cells: Cells, against: Supervision) -> tuple[Self, Floats]:
        """The fitted features, and the training rows' columns, which `transform` would flatter."""
        fits = [_Score.fit(cells, length, against) for length in _FEWEST_ROWS]
        columns = np.hstack([_length(cells), *(scores for _, scores in fits)])
        return cls(tuple(score for score, _ in fits)), columns

    def transform(self, cells: Cells) -> Floats:
        return np.hstack([_length(cells), *(score.transform(cells) for score in self.scores)])


def _length(cells: Cells) -> Floats:
    length: Floats = np.log1p(np.asarray(cells.counts(1).sum(axis=1))).reshape(-1, 1)
    return length
