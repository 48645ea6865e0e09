"""From an array or a DataFrame to columns of numbers."""

from typing import Any

import numpy as np
import pandas as pd

from ensembench.estimators.fourier_boost._types import Array

UNSEEN = -1


def find_levels(X: Any) -> list[Any]:
    """For each column, the index of its levels if it is a category, and otherwise None."""
    if not isinstance(X, pd.DataFrame):
        return [None] * X.shape[1]
    return [
        None
        if column.dtype.kind in "biufcmM"
        else pd.Index(sorted(column.dropna().unique(), key=str), dtype=object)
        for _, column in X.infer_objects().items()
    ]


def to_columns(X: Any, levels: list[Any]) -> list[Array]:
    """Each column as floats: NaN for a gap, and for a category its level's position or UNSEEN."""
    if not isinstance(X, pd.DataFrame):
        if X.dtype.kind == "f" and all(known is None for known in levels):
            return list(X.T)
        X = pd.DataFrame(X)
    return [
        _numbers(column) if known is None else _positions(column, known)
        for (_, column), known in zip(X.items(), levels, strict=True)
    ]


def _numbers(column: Any) -> Array:
    if column.dtype.kind in "cmM":
        raise ValueError(
            f"Column {column.name!r} has the type {column.dtype}: "
            "turn it into real numbers or categories."
        )
    try:
        values: Array = column.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {column.name!r} held numbers in fit, but: {error}") from error
    if np.isinf(values).any():
        raise ValueError(f"Column {column.name!r} contains infinity.")
    return values


def _positions(column: Any, levels: Any) -> Array:
    codes, found = pd.factorize(column)
    # A gap's code is -1, which reads the last entry.
    positions: Array = np.append(levels.get_indexer(found.astype(object)), np.nan)[codes]
    return positions
