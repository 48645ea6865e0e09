"""The columns that moved each row's prediction most, in words."""

import numpy as np
import pandas as pd

from ensembench.core.types import Floats
from ensembench.tables.schema import ColumnSchema, Schema

_LONGEST_VALUE = 40
# Of a row's largest contribution, the share below which another is only rounding.
_ROUNDING = 1e-9


def reason_names(count: int) -> list[str]:
    return [f"reason_{number}" for number in range(1, count + 1)]


def reasons(
    typed: pd.DataFrame, schema: Schema, contributions: Floats, subjects: list[str], count: int
) -> pd.DataFrame:
    """`count` sentences for each row, the largest first. Those that it lacks are empty.

    `contributions` is rows × columns, and `subjects` says for each row what they moved.
    """
    features, sizes = schema.features, np.abs(contributions)
    largest_first = np.argsort(-sizes, axis=1, kind="stable")[:, :count]
    cells = {position: typed.iloc[:, position].tolist() for position in np.unique(largest_first)}
    sentences = np.full((len(typed), count), "", dtype=object)
    for (row, rank), position in np.ndenumerate(largest_first):
        if sizes[row, position] > _ROUNDING * sizes[row, largest_first[row, 0]]:
            column, change = features[position], contributions[row, position]
            sentences[row, rank] = (
                f"{column.name} = {_value(cells[position][row], column)} "
                f"{'raises' if change > 0 else 'lowers'} {subjects[row]} by {_amount(abs(change))}"
            )
    return pd.DataFrame(sentences, index=typed.index, columns=reason_names(count))


def _value(cell: object, column: ColumnSchema) -> str:
    if pd.isna(cell):
        return "(missing)"
    if isinstance(cell, pd.Timestamp):
        return str(cell).removesuffix(" 00:00:00")
    if isinstance(cell, float):
        if column.unit == "%":
            return f"{100 * cell:.12g}%"
        return f"{cell:.12g} {column.unit or ''}".strip()
    text = " ".join(str(cell).split())
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"


def _amount(size: float) -> str:
    """Two digits, which is all that an estimate has."""
    return np.format_float_positional(size, precision=2, fractional=False, trim="-")
