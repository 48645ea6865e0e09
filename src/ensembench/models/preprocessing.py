"""From a table to what a model takes, learnt from training rows alone."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler, normalize

from ensembench.core.types import Floats

Scale = Literal["standard", "minmax", "l2", "none"]
# Imputed, scaled and one-hot; or with categories and gaps, for a library that reads them itself;
# or the user's own table.
Input = Literal["encoded", "native", "frame"]

# A column's rarer levels share one indicator, so an id-like column cannot exhaust memory.
MOST_INDICATORS = 50
# scikit-learn's histogram booster takes no more than 255 levels.
MOST_NATIVE_LEVELS = 250
_COLUMN_SCALERS = {"standard": StandardScaler, "minmax": MinMaxScaler}


@dataclass(frozen=True)
class Coding:
    """Numbers each text column's levels in sorted order, so that a table is one float matrix.

    The codes are only names: which levels a model knows is decided inside each fold.
    """

    columns: tuple[str, ...]
    levels: dict[int, tuple[str, ...]]

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Coding":
        levels = {
            position: tuple(sorted(column.dropna().unique()))
            for position, (_, column) in enumerate(table.items())
            if not pd.api.types.is_numeric_dtype(column)
        }
        return cls(tuple(table.columns), levels)

    @property
    def categorical(self) -> tuple[int, ...]:
        return tuple(self.levels)

    @property
    def named_levels(self) -> dict[str, tuple[str, ...]]:
        return {self.columns[position]: levels for position, levels in self.levels.items()}

    def matrix(self, table: pd.DataFrame) -> Floats:
        X = np.empty(table.shape)
        for position, (_, column) in enumerate(table.items()):
            if position in self.levels:
                X[:, position] = pd.Index(self.levels[position]).get_indexer(column)
            else:
                X[:, position] = column.to_numpy(dtype=float)
            X[column.isna().to_numpy(), position] = np.nan
        return X

    def frame(self, X: Floats) -> pd.DataFrame:
        """The table that `matrix` was given."""
        columns: dict[str, Any] = dict(zip(self.columns, X.T, strict=True))
        for position, levels in self.levels.items():
            codes = np.nan_to_num(X[:, position], nan=-1).astype(np.int64)
            text = pd.Categorical.from_codes(codes, pd.Index(levels, dtype="str"))
            columns[self.columns[position]] = pd.Series(text).astype("str")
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
    """Numbers stay as they are. A gap in a category is a level; rare and unseen ones share one."""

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
    """Leaves everything to the user's model, which gets the table's own names and values."""

    def __init__(self, coding: Coding) -> None:
        self.indicator_blocks: list[slice] = []
        self._coding = coding

    def transform(self, X: Floats) -> Floats:
        return X

    def present(self, X: Floats) -> Any:
        return self._coding.frame(X)


AnyPreprocessor = Preprocessor | NativePreprocessor | FramePreprocessor


def _medians(numbers: Floats) -> Floats:
    missing = np.isnan(numbers)
    medians: Floats = np.median(numbers, axis=0)
    for column in np.flatnonzero(missing.any(axis=0)):
        present = numbers[~missing[:, column], column]
        medians[column] = np.median(present) if len(present) else 0.0
    return medians
