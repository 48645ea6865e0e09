"""A table's columns as codes, which is how every check reads them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ensembench.core.types import Floats, Integers
from ensembench.tables.schema import FEATURE_ROLES, Role

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|nr|no|number)\.?$|^id[\W_]|^index$)|[a-z](Id|ID|No|Number)$"
)


@dataclass(frozen=True, eq=False)
class CodedColumn:
    """A column's values as 0, 1, 2 and so on, with -1 for a missing one."""

    name: str
    role: Role
    codes: Integers
    # How many different values there are.
    levels: int
    # A number's values or a date's days, in rising order, so that `codes` are ranks. Text has none.
    numbers: Floats | None

    @property
    def named_as_id(self) -> bool:
        return bool(_ID_NAME.search(self.name))

    @property
    def can_be_id(self) -> bool:
        """Whether it holds categories or whole numbers."""
        if self.role == "number" and self.numbers is not None:
            return bool((self.numbers == np.round(self.numbers)).all())
        return self.role == "category"

    def values(self, rows: Integers) -> Floats:
        """The numbers of these rows, or the codes of their text, with NaN where missing."""
        levels = np.arange(self.levels) if self.numbers is None else self.numbers
        return np.append(levels, np.nan)[self.codes[rows]]


def code_columns(frame: pd.DataFrame, roles: Mapping[str, Role]) -> list[CodedColumn]:
    return [_coded(name, frame[name], roles.get(name)) for name in frame.columns]


def _coded(name: str, column: pd.Series, role: Role | None) -> CodedColumn:
    if pd.api.types.is_datetime64_any_dtype(column):
        column, role = (column - column.min()) / pd.Timedelta(days=1), "date"
    elif pd.api.types.is_numeric_dtype(column):
        role = "number"
    else:
        codes, levels = pd.factorize(column)
        role = role if role is not None and role in FEATURE_ROLES else "category"
        return CodedColumn(name, role, codes, len(levels), None)
    codes, numbers = pd.factorize(column.to_numpy(np.float64), sort=True)
    return CodedColumn(name, role, codes, len(numbers), numbers)
