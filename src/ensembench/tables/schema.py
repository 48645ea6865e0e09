"""What each column of a table is, and how it is written: inferred once, and then only applied."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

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
    decimal: Literal[".", ","] | None = None
    # Such as "kg", "$" or "%".
    unit: str = ""
    # A category's levels, or a list's options.
    levels: tuple[str, ...] = ()
    date_format: str | None = None


@dataclass(frozen=True)
class Schema:
    """A table's columns, in the file's order."""

    columns: tuple[ColumnSchema, ...]
    # The user's own words for a missing value.
    missing: tuple[str, ...] = ()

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
        columns = (each | {"levels": tuple(each["levels"])} for each in stored["columns"])
        return cls(tuple(ColumnSchema(**each) for each in columns), tuple(stored["missing"]))
