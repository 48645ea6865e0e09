"""A table whose header has been found and whose columns have no type yet."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.dtypes import StringDType
from numpy.typing import NDArray

from ensembench.core.errors import InputError, suggest
from ensembench.core.types import Integers
from ensembench.datasets import limits
from ensembench.datasets.wording import quoted
from ensembench.datasets.words import Cell, matching_names, tidy

Cells = NDArray[Any]


@dataclass(frozen=True)
class RawTable:
    where: str
    columns: dict[str, Cells]
    # The number that the user's editor or spreadsheet shows beside each row.
    rows: Integers
    account: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()
    # Columns that the file declares to be categories, and those that had no name.
    nominal: frozenset[str] = field(default_factory=frozenset)
    unnamed: frozenset[str] = field(default_factory=frozenset)
    # Semicolons suggest a country where 1.234 is over a thousand.
    point_is_usual: bool = True
    # Why a name might not be found, apart from a typing mistake.
    lookup_hint: str = ""

    def find(self, wanted: str, key: str) -> str:
        """The column that an option names."""
        matches = matching_names(wanted, self.columns)
        if len(matches) == 1:
            return matches[0]
        given = f"{quoted(wanted)}, given as `{key}` (--{key})"
        if matches:
            raise InputError(f"{self.where}: {given}, could be {' or '.join(map(repr, matches))}.")
        advice = f"{suggest(wanted, self.columns)} {self.lookup_hint}".strip()
        raise InputError(f"{self.where} has no column {given}. {advice}")

    def place(self, column: str, position: int) -> str:
        return f"{self.where}, column {quoted(column)}, row {self.rows[position]}"

    def take(self, positions: Integers) -> Self:
        columns = {name: cells[positions] for name, cells in self.columns.items()}
        return replace(self, columns=columns, rows=self.rows[positions])


def assemble(
    where: str, names: Sequence[str], columns: Sequence[Cells], rows: Integers
) -> RawTable:
    """Check the names, and leave out the columns that have neither a name nor a value."""
    if not len(rows):
        raise InputError(f"{where} has column names but no rows of data.")
    numbers: dict[str, int] = {}
    unnamed = set()
    for number, (name, cells) in enumerate(zip(map(tidy, names), columns, strict=True), 1):
        # The second is what pandas makes of the first.
        if re.fullmatch(r"|Unnamed: [\d.]+", name):
            if not any(cell == cell and str(cell).strip() for cell in cells):
                continue
            name = f"column {number}"
            unnamed.add(name)
        if name in numbers:
            raise InputError(
                f"{where}: columns {numbers[name]} and {number} of the header row are both named "
                f"{quoted(name)}. Give the duplicate another name."
            )
        numbers[name] = number
    kept = {name: columns[number - 1] for name, number in numbers.items()}
    return RawTable(where, kept, rows, unnamed=frozenset(unnamed))


def from_frame(where: str, frame: pd.DataFrame) -> RawTable:
    limits.check_shape(where, *frame.shape)
    columns = [column for _, column in frame.items()]
    names = [str(name) for name in frame.columns]
    table = assemble(where, names, [to_cells(c) for c in columns], np.arange(len(frame)) + 1)
    nominal = {tidy(str(c.name)) for c in columns if isinstance(c.dtype, pd.CategoricalDtype)}
    return replace(table, nominal=frozenset(nominal))


def to_cells(column: pd.Series) -> Cells:
    if pd.api.types.is_float_dtype(column.dtype):
        return np.array(column.to_numpy(dtype=np.float64, na_value=np.nan))
    if pd.api.types.is_integer_dtype(column.dtype):
        numbers = np.array(column.to_numpy(dtype=np.float64, na_value=np.nan))
        if not (np.abs(numbers) >= 2**53).any():
            return numbers
    values = column.astype(object).where(column.notna(), "")
    return np.array([to_cell(value) for value in values], dtype=object)


def to_cell(value: object) -> Cell:
    """Whole numbers become text, so that long identifiers keep all their digits."""
    if isinstance(value, str | float):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, datetime.date):
        return value.isoformat()
    return "" if value is None else str(value)


def pack(rows: Sequence[Sequence[Cell]], text_only: bool) -> Cells:
    """Packed strings take a quarter of the memory of Python's."""
    return np.array(rows, dtype=StringDType() if text_only else object)


def distinct(cells: Cells) -> tuple[Integers, list[Cell]]:
    """Each row's index into the different cells, which are in order of appearance."""
    codes, values = pd.factorize(cells.astype(object), use_na_sentinel=False)
    return codes.astype(np.int64), values.tolist()
