"""What each column of a table is, and how it is written: inferred once, and then only applied."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

import pandas as pd

Role = Literal[
    "number", "category", "date", "text", "list", "target", "id", "group", "time", "fold",
    "left_out",
]  # fmt: skip
FEATURE_ROLES = ("number", "category", "date", "text", "list")


@dataclass(frozen=True)
class ColumnSchema:
    """One column's role and notation."""

    name: str
    role: Role
    # None where the training table gave no sign of it.
    decimal: Literal[".", ","] | None = None
    # Such as "kg", "$" or "%". None in a model that was exported with no notation.
    unit: str | None = ""
    # A category's levels, or a list's options.
    levels: tuple[str, ...] = ()
    # Between a list's options.
    separator: str = ","
    # As dates.py defines it.
    date_format: str | None = None
    # The earliest year that two digits stand for.
    first_year: int = 1969
    # Whether dates name a time zone. None if only some do.
    zoned: bool | None = None
    # Words that stood among the numbers or dates of the training table, and were read as missing.
    strays: tuple[str, ...] = ()
    # Of whole numbers written like 8.450, which pandas takes for decimals.
    whole_range: tuple[float, float] | None = None
    # Of a target: the format has a type for numbers, and these labels were stored as text.
    stored_as_text: bool = False


@dataclass(frozen=True)
class Schema:
    """A table's columns, in the file's order."""

    columns: tuple[ColumnSchema, ...]
    # The user's own words for a missing value.
    missing: tuple[str, ...] = ()
    # Whether the table told a missing value from the word NA, as a frame does and a CSV does not.
    has_nulls: bool = False

    @classmethod
    def of(cls, X: pd.DataFrame) -> "Schema":
        """The schema of features that are already typed, as a bundled dataset's are."""
        columns = []
        for name, values in X.items():
            if pd.api.types.is_numeric_dtype(values):
                columns.append(ColumnSchema(str(name), "number", "."))
            elif pd.api.types.is_datetime64_any_dtype(values):
                columns.append(ColumnSchema(str(name), "date"))
            else:
                levels = tuple(sorted(values.dropna().unique()))
                columns.append(ColumnSchema(str(name), "category", levels=levels))
        return cls(tuple(columns), has_nulls=True)

    @property
    def features(self) -> tuple[ColumnSchema, ...]:
        return tuple(column for column in self.columns if column.role in FEATURE_ROLES)

    @property
    def roles(self) -> dict[str, Role]:
        return {column.name: column.role for column in self.columns}

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Schema":
        columns: list[dict[str, Any]] = [
            {key: tuple(value) if isinstance(value, list) else value for key, value in each.items()}
            for each in stored["columns"]
        ]
        schemas = tuple(ColumnSchema(**each) for each in columns)
        return cls(schemas, tuple(stored["missing"]), stored["has_nulls"])
