"""The lines that tell the user how each column was read."""

from collections import Counter
from collections.abc import Mapping

import pandas as pd

from ensembench.tables.columns import Column
from ensembench.tables.schema import FEATURE_ROLES, Role
from ensembench.tables.wording import counted, listed, quoted
from ensembench.tables.words import is_no_number

MOST_DESCRIBED = 40
_OTHER_ROLES = {"id": "id, left out", "group": "groups the rows", "time": "orders the rows"}


def describe_marks(columns: Mapping[str, Column]) -> list[str]:
    marks = {column.evidence.mark for column in columns.values()}
    names = [name for mark, name in ((".", "point"), (",", "comma")) if mark in marks]
    return [f"decimal mark: {' or '.join(names)}"] if names else []


def describe_unit(unit: str | None) -> str:
    if unit == "%":
        return " (percentages, read as fractions)"
    return f" (in {unit})" if unit else ""


def describe_columns(columns: Mapping[str, Column], roles: Mapping[str, Role]) -> list[str]:
    """A line for each column, or when there are very many, for those that stand out."""
    shown = list(columns)
    summary = []
    if len(columns) > MOST_DESCRIBED:
        notable = [n for n, c in columns.items() if roles[n] != "number" or c.values.hasnans]
        shown = notable[:MOST_DESCRIBED]
        counts = Counter(roles[name] for name in columns if name not in shown)
        rest = ", ".join(f"{n:,} of type {role.replace('_', ' ')}" for role, n in counts.items())
        complete = ", none with a missing value" if len(shown) == len(notable) else ""
        summary = [f"  {'The other columns' if shown else 'Columns'}: {rest}{complete}."]
    width = min(30, max(map(len, shown), default=0))
    return [f"  {n:<{width}}  {_describe(columns[n], roles[n])}" for n in shown] + summary


def _describe(column: Column, role: Role) -> str:
    schema, values = column.schema, column.values
    if column.is_empty:
        return "empty, left out"
    if role not in FEATURE_ROLES:
        return _OTHER_ROLES.get(role, f"{schema.role}, left out")
    if role == "category":
        parts = [f"category, {counted(len(schema.levels), 'level')}"]
        if words := [quoted(level) for level in schema.levels if is_no_number(level)]:
            parts.append(f"{listed(words)} kept as a word")
    elif role == "list":
        parts = [f"list of options, {len(schema.levels):,} in all"]
    elif role == "text":
        parts = ["free text"]
    elif role == "date":
        notation = f" ({schema.date_format})" if schema.date_format else ""
        parts = [f"date{notation}, {_day(values.min())} to {_day(values.max())}"]
    else:
        parts = [f"number{describe_unit(schema.unit)}"]
        if values.nunique() == 1:
            parts.append("constant")
    if missing := int(values.isna().sum()):
        parts.append(f"{missing:,} missing")
    return ", ".join(parts)


def _day(instant: pd.Timestamp) -> str:
    return str(instant.date())
