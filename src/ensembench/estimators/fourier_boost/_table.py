"""From an array or a DataFrame to columns of numbers."""

import datetime
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from ensembench.estimators.fourier_boost._types import Array

UNSEEN = -1
_TIMES = (
    datetime.date,
    datetime.time,
    datetime.timedelta,
    pd.Period,
    np.datetime64,
    np.timedelta64,
)


def find_levels(X: Any) -> list[Any]:
    """For each column, the index of its levels if it is a category, and otherwise None."""
    if not isinstance(X, pd.DataFrame):
        return [None] * X.shape[1]
    return [_levels(column) for _, column in X.infer_objects().items()]


def to_columns(X: Any, levels: list[Any]) -> list[Array]:
    """Each column as floats: NaN where missing; for a category, its level's position or UNSEEN."""
    if not isinstance(X, pd.DataFrame):
        if X.dtype.kind == "f" and all(known is None for known in levels):
            return list(X.T)
        X = pd.DataFrame(X)
    return [
        _numbers(column) if known is None else _positions(column, known)
        for (_, column), known in zip(X.items(), levels, strict=True)
    ]


def _levels(column: Any) -> Any:
    if column.dtype.kind in "biufcmM":
        return None
    values = list(column.dropna().unique())
    if not isinstance(column.dtype, pd.CategoricalDtype):
        if times := [value for value in values if isinstance(value, _TIMES)]:
            raise _wrong_type(column, type(times[0]).__name__)
        if values and all(isinstance(value, Number) for value in values):
            return None
    by_name = {_name(value): value for value in values}
    return pd.Index(sorted(by_name.values(), key=str), dtype=object)


def _name(level: Any) -> str:
    """One text for 3, 3.0, "3" and "3.0", which are what readers and casts make of one level."""
    text = str(level)
    return text[:-2] if text.endswith(".0") and text[:-2].lstrip("-").isdecimal() else text


def _wrong_type(column: Any, kind: object) -> ValueError:
    return ValueError(
        f"Column {column.name!r} has the type {kind}: turn it into real numbers or categories."
    )


def _numbers(column: Any) -> Array:
    if column.dtype.kind in "cmM":
        raise _wrong_type(column, column.dtype)
    try:
        values: Array = column.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {column.name!r} held numbers in fit, but: {error}") from error
    if np.isinf(values).any():
        raise ValueError(f"Column {column.name!r} contains infinity.")
    return values


def _positions(column: Any, levels: Any) -> Array:
    codes, found = pd.factorize(column)
    places = levels.get_indexer(found.astype(object))
    if len(unmatched := np.flatnonzero(places == UNSEEN)):
        by_name = {_name(level): place for place, level in enumerate(levels)}
        places[unmatched] = [by_name.get(_name(level), UNSEEN) for level in found[unmatched]]
    # A missing value's code is -1, which reads the last entry.
    positions: Array = np.append(places, np.nan)[codes]
    return positions
