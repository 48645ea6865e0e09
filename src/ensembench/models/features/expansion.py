"""From one column for each of the user's to the columns that a model is given."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from ensembench.core.types import Floats, Integers, Targets
from ensembench.models.features.cells import Cells
from ensembench.models.features.dates import DateFeatures
from ensembench.models.features.lists import ListFeatures
from ensembench.models.features.text import Supervision, TextFeatures
from ensembench.models.preprocessing import Coding, Preprocessor

TEXT_FOLDS = 5


class Expansion:
    """Numbers and categories as they are, then the features of dates, of lists and of texts."""

    def __init__(self, coding: Coding, X: Floats) -> None:
        self._coding = coding
        expanded = {*coding.dates, *coding.lists, *coding.texts}
        self._plain = [column for column in range(X.shape[1]) if column not in expanded]
        self._dates = DateFeatures(X[:, list(coding.dates)])
        self._lists = {column: ListFeatures(self._cells(X, column)) for column in coding.lists}
        self._texts: dict[int, TextFeatures] = {}
        # Both are positions among the columns that come out.
        self.categorical = tuple(map(self._plain.index, coding.categorical))
        self.cyclic = tuple(len(self._plain) + column for column in self._dates.cyclic)

    def fit_transform(self, X: Floats, y: Targets, folds: Integers) -> Floats:
        """The training rows' columns. Their texts are scored out of fold."""
        blocks = [self._without_texts(X, partial(self._cells, X))]
        if self._coding.texts:
            against = Supervision(_targets(y), folds, self._covariates(blocks[0]))
            for column in self._coding.texts:
                self._texts[column], block = TextFeatures.fit(self._cells(X, column), against)
                blocks.append(block)
        return np.hstack(blocks)

    def transform(self, X: Floats, cells_named: Callable[[str], Cells] | None = None) -> Floats:
        """Other rows' columns. Rows from outside the table give their texts by `cells_named`."""

        def cells(column: int) -> Cells:
            if cells_named is None:
                return self._cells(X, column)
            return cells_named(self._coding.columns[column])

        texts = [features.transform(cells(column)) for column, features in self._texts.items()]
        return np.hstack([self._without_texts(X, cells), *texts])

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_coding": self._coding.without_texts()}

    def _cells(self, X: Floats, column: int) -> Cells:
        return Cells.coded(self._coding.corpora[column], X[:, column])

    def _without_texts(self, X: Floats, cells: Callable[[int], Cells]) -> Floats:
        dates = self._dates.transform(X[:, list(self._coding.dates)])
        lists = [features.transform(cells(column)) for column, features in self._lists.items()]
        return np.hstack([X[:, self._plain], dates, *lists])

    def _covariates(self, X: Floats) -> Any:
        """These columns encoded, with rows about as long as TF-IDF's, to be penalised alike."""
        if X.shape[1]:
            encoder = Preprocessor(X, self.categorical + self.cyclic, "standard")
            X = encoder.transform(X) / np.sqrt(X.shape[1])
        return sparse.csr_array(X)


def text_folds(y: Targets, groups: Integers | None, times: Integers | None, seed: int) -> Integers:
    """Each training row's fold for scoring texts: by group, by stretch of time, or stratified."""
    random = np.random.default_rng(seed)
    if groups is not None and groups.min() < groups.max():
        distinct, positions = np.unique(groups, return_inverse=True)
        return random.permutation(len(distinct))[positions] % TEXT_FOLDS
    ranks = np.lexsort((random.random(len(y)), y if times is None else times)).argsort()
    return ranks % TEXT_FOLDS if times is None else ranks * TEXT_FOLDS // len(y)


def _targets(y: Targets) -> Floats:
    if y.dtype.kind == "f":
        standard: Floats = (y - y.mean()) / (y.std() or 1.0)
        return standard[:, None]
    indicators: Floats = (y[:, None] == np.unique(y)).astype(np.float64)
    return indicators[:, 1:] if indicators.shape[1] == 2 else indicators
