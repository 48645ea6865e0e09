"""From a table to what a model takes, learnt from training rows alone."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler, normalize

from ensembench.core.types import Floats
from ensembench.models.features.cells import Corpus
from ensembench.tables.schema import Schema

Scale = Literal["standard", "minmax", "l2", "none"]
# Imputed, scaled and one-hot; or with categories and missing values, for a library that reads them
# itself; or the user's own table.
Input = Literal["encoded", "native", "frame"]

# A column's rarer levels share one indicator, so an id-like column cannot exhaust memory.
MOST_INDICATORS = 50
# scikit-learn's histogram booster takes no more than 255 levels.
MOST_NATIVE_LEVELS = 250
# Raise this when a change to the features of dates, lists or texts changes any result.
FEATURES_REVISION = 1
# In milliseconds.
_DAY = 86_400_000
_COLUMN_SCALERS = {"standard": StandardScaler, "minmax": MinMaxScaler}


@dataclass(frozen=True)
class Coding:
    """A table as one float matrix, with a column for each of its own.

    A date is its days since 1970. A category, a text or a list is its position among the column's
    sorted values. These codes are only names: what a model knows is decided inside each fold.
    """

    columns: tuple[str, ...]
    levels: dict[int, tuple[str, ...]]
    # The positions of the columns that are expanded inside each fold.
    dates: tuple[int, ...] = ()
    texts: tuple[int, ...] = ()
    lists: tuple[int, ...] = ()

    @classmethod
    def of(cls, table: pd.DataFrame, schema: Schema | None = None) -> "Coding":
        """The coding of a table. Without a schema, every column of text is a category."""
        roles, levels, dates = schema.roles if schema else {}, {}, []
        for position, (_, column) in enumerate(table.items()):
            if pd.api.types.is_datetime64_any_dtype(column):
                dates.append(position)
            elif not pd.api.types.is_numeric_dtype(column):
                levels[position] = tuple(sorted(column.dropna().unique()))
        texts, lists = (
            tuple(position for position in levels if roles.get(table.columns[position]) == role)
            for role in ("text", "list")
        )
        return cls(tuple(table.columns), levels, tuple(dates), texts, lists)

    @property
    def categorical(self) -> tuple[int, ...]:
        return tuple(each for each in self.levels if each not in self.texts + self.lists)

    @property
    def named_levels(self) -> dict[str, tuple[str, ...]]:
        """Each category's levels."""
        return {self.columns[position]: self.levels[position] for position in self.categorical}

    @property
    def expands(self) -> bool:
        return bool(self.dates or self.texts or self.lists)

    @property
    def contents(self) -> list[object]:
        """What decides the features besides the matrix, for a checksum. Empty if nothing does."""
        if not self.expands:
            return []
        words = [self.levels[position] for position in self.texts + self.lists]
        return [FEATURES_REVISION, self.dates, self.texts, self.lists, words]

    @cached_property
    def corpora(self) -> dict[int, Corpus]:
        return {position: Corpus(self.levels[position]) for position in self.texts + self.lists}

    def without_texts(self) -> "Coding":
        """The coding to save with a model, which must not carry its training rows' texts."""
        return replace(self, levels=self.levels | dict.fromkeys(self.texts + self.lists, ()))

    def matrix(self, table: pd.DataFrame) -> Floats:
        """The table as numbers: NaN for a missing value, and −1 for an unknown level or text."""
        X = np.empty(table.shape)
        for position, (_, column) in enumerate(table.items()):
            if position in self.levels:
                X[:, position] = pd.Index(self.levels[position]).get_indexer(column)
            elif position in self.dates:
                X[:, position] = column.to_numpy(dtype="datetime64[ms]").astype(np.int64) / _DAY
            else:
                X[:, position] = column.to_numpy(dtype=float)
            X[column.isna().to_numpy(), position] = np.nan
        return X

    def frame(self, X: Floats) -> pd.DataFrame:
        """The table that `matrix` was given."""
        columns: dict[str, Any] = dict(zip(self.columns, X.T, strict=True))
        for position, levels in self.levels.items():
            codes = np.nan_to_num(X[:, position], nan=-1).astype(np.int64)
            columns[self.columns[position]] = (
                pd.Series(levels).reindex(codes).set_axis(range(len(X)))
            )
        for position in self.dates:
            instants = np.rint(X[:, position] * _DAY).astype("datetime64[ms]")
            columns[self.columns[position]] = instants.astype("datetime64[us]")
        return pd.DataFrame(columns)


class Preprocessor:
    """Numeric columns first (median-imputed, scaled), then each category's 0/1 indicators."""

    def __init__(self, X: Floats, categorical: tuple[int, ...], scale: Scale) -> None:
        self._scale = scale
        self._categorical = list(categorical)
        self._numeric = sorted(set(range(X.shape[1])) - set(categorical))
        self._medians = _medians(X[:, self._numeric])
        self._scaler: Any = None
        if self._numeric and scale in _COLUMN_SCALERS:
            self._scaler = _COLUMN_SCALERS[scale]().fit(self._imputed(X))
        self.indicator_blocks: list[slice] = []
        if categorical:
            self._encoder = OneHotEncoder(
                handle_unknown="infrequent_if_exist",
                max_categories=MOST_INDICATORS,
                sparse_output=False,
            ).fit(X[:, self._categorical])
            start = len(self._numeric)
            for levels in self._encoder.categories_:
                width = min(len(levels), MOST_INDICATORS)
                self.indicator_blocks.append(slice(start, start + width))
                start += width

    def transform(self, X: Floats) -> Floats:
        result = self._imputed(X)
        if self._scaler is not None:
            result = self._scaler.transform(result)
        if self._categorical:
            result = np.hstack([result, self._encoder.transform(X[:, self._categorical])])
        return np.ascontiguousarray(normalize(result) if self._scale == "l2" else result)

    def present(self, X: Floats) -> Any:
        """Transformed rows, as the estimator takes them."""
        return X

    def _imputed(self, X: Floats) -> Floats:
        numbers = X[:, self._numeric]
        return np.ascontiguousarray(np.where(np.isnan(numbers), self._medians, numbers))


class NativePreprocessor:
    """Numbers as they are, and categories: missing is a level; rare and unseen ones share one."""

    def __init__(self, X: Floats, categorical: tuple[int, ...]) -> None:
        self.indicator_blocks: list[slice] = []
        self._levels = {}
        for column in categorical:
            levels, counts = np.unique(X[:, column], return_counts=True)
            common = np.argsort(-counts, kind="stable")[:MOST_NATIVE_LEVELS]
            self._levels[column] = pd.Index(levels[np.sort(common)])

    def transform(self, X: Floats) -> Floats:
        X = X.copy()
        for column, levels in self._levels.items():
            codes = levels.get_indexer(X[:, column])
            X[:, column] = np.where(codes < 0, len(levels), codes)
        return X

    def present(self, X: Floats) -> Any:
        if not self._levels:
            return X
        columns: list[Any] = list(X.T)
        for column, levels in self._levels.items():
            codes = X[:, column].astype(np.int64)
            columns[column] = pd.Categorical.from_codes(codes, np.arange(len(levels) + 1))
        return pd.DataFrame({f"x{position}": each for position, each in enumerate(columns)})


class FramePreprocessor:
    """The table's own names and values, for a user's model that encodes them itself."""

    def __init__(self, coding: Coding) -> None:
        self.indicator_blocks: list[slice] = []
        self._coding = coding

    def transform(self, X: Floats) -> Floats:
        return X

    def present(self, X: Floats) -> Any:
        return self._coding.frame(X)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_coding": self._coding.without_texts()}


AnyPreprocessor = Preprocessor | NativePreprocessor | FramePreprocessor


def _medians(numbers: Floats) -> Floats:
    missing = np.isnan(numbers)
    medians: Floats = np.median(numbers, axis=0)
    for column in np.flatnonzero(missing.any(axis=0)):
        present = numbers[~missing[:, column], column]
        medians[column] = np.median(present) if len(present) else 0.0
    return medians
