"""A table whose header has been found and whose columns have no type yet."""

import datetime
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.dtypes import StringDType
from numpy.typing import NDArray

from ensembench.core.errors import InputError, suggest
from ensembench.core.types import Integers
from ensembench.tables import limits
from ensembench.tables.wording import quoted
from ensembench.tables.words import Cell, matching_names, tidy

Cells = NDArray[Any]
# "text" is never read as numbers; unlike a category, it may turn out to be dates or free text.
Declared = Literal["number", "category", "text", "date"]


@dataclass(frozen=True)
class RawTable:
    """A whole table, or a piece of one: some of its rows, and the caveats found since the last."""

    where: str
    columns: dict[str, Cells]
    # The number that the user's editor or spreadsheet shows beside each row.
    rows: Integers
    account: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()
    # The types that the file declares, and the `strptime` formats of its dates.
    declared: dict[str, Declared] = field(default_factory=dict)
    date_formats: dict[str, str] = field(default_factory=dict)
    # The format has a type for numbers, so 00100 was stored as text on purpose.
    stores_numbers: bool = False
    # The columns that such a format declares as text, or as categories of text.
    stored_as_text: frozenset[str] = field(default_factory=frozenset)
    # The format has a mark for a missing value, which pandas does not confuse with a word.
    has_nulls: bool = False
    unnamed: frozenset[str] = field(default_factory=frozenset)
    # How many rows with no value were skipped between the others. The last piece has the count.
    empty_rows: int = 0
    # Semicolons suggest a country where 1.234 is over a thousand.
    point_is_usual: bool = True
    # Why a name might not be found, apart from a typing mistake.
    lookup_hint: str = ""

    @property
    def nominal(self) -> frozenset[str]:
        return frozenset(name for name, kind in self.declared.items() if kind == "category")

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


def name_columns(where: str, header: Sequence[str]) -> RawTable:
    """A table with these columns and no rows yet."""
    limits.check_shape(where, 1, len(header))
    numbers: dict[str, int] = {}
    unnamed = set()
    names = [tidy(name) for name in header]
    for number, name in enumerate(names, 1):
        # The second is what pandas makes of the first.
        if re.fullmatch(r"|Unnamed: [\d.]+", name):
            name = f"column {number}"
            if name in names:
                name += " (unnamed)"
            unnamed.add(name)
        if name in numbers:
            raise InputError(
                f"{where}: columns {numbers[name]} and {number} of the header row are both named "
                f"{quoted(name)}. Give the duplicate another name."
            )
        numbers[name] = number
    columns = dict.fromkeys(numbers, np.empty(0))
    return RawTable(where, columns, np.empty(0, dtype=np.int64), unnamed=frozenset(unnamed))


def join(pieces: Iterable[RawTable]) -> RawTable:
    """The whole table, within the limits, less the columns with neither a name nor a value."""
    parts, n_rows = [], 0
    for piece in pieces:
        n_rows += len(piece.rows)
        limits.check_shape(piece.where, n_rows, len(piece.columns))
        parts.append(piece)
    first = parts[0]
    if not n_rows:
        raise InputError(f"{first.where} has column names but no rows of data.")
    columns = {name: np.concatenate([p.columns[name] for p in parts]) for name in first.columns}
    for name in first.unnamed:
        if not any(cell == cell and str(cell).strip() for cell in columns[name]):
            del columns[name]
    return replace(
        first,
        columns=columns,
        rows=np.concatenate([part.rows for part in parts]),
        caveats=tuple(caveat for part in parts for caveat in part.caveats),
        unnamed=first.unnamed.intersection(columns),
    )


def holds_text(column: pd.Series) -> bool:
    """Whether its values, or its categories, are strings."""
    is_categorical = isinstance(column.dtype, pd.CategoricalDtype)
    values = column.cat.categories if is_categorical else column
    return bool(pd.api.types.infer_dtype(values) == "string")


def to_cells(column: pd.Series) -> Cells:
    if pd.api.types.is_float_dtype(column.dtype):
        return np.array(column.to_numpy(dtype=np.float64, na_value=np.nan))
    if pd.api.types.is_integer_dtype(column.dtype):
        numbers = np.array(column.to_numpy(dtype=np.float64, na_value=np.nan))
        if not (np.abs(numbers) >= 2**53).any():
            return numbers
    if isinstance(column.dtype, pd.StringDtype):
        return np.array(column.to_numpy(dtype=object, na_value=""))
    values = column.astype(object).where(column.notna(), "")
    return np.array([to_cell(value) for value in values], dtype=object)


def to_cell(value: object) -> Cell:
    """Whole numbers become text, so that long identifiers keep all their digits.

    A duration becomes seconds, and a collection a list of options.
    """
    if isinstance(value, str | float):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, Decimal):
        return f"{value:.0f}" if value == value.to_integral_value() else float(value)
    if isinstance(value, datetime.timedelta):
        return value / datetime.timedelta(seconds=1)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, np.floating):
        return float(value)
    if isinstance(value, list | tuple | set | frozenset | np.ndarray):
        return ",".join(sorted(map(str, value)))
    return "" if value is None else str(value)


def pack(rows: Sequence[Sequence[Cell]], text_only: bool) -> Cells:
    """Packed strings take a quarter of the memory of Python's."""
    return np.array(rows, dtype=StringDType() if text_only else object)


def distinct(cells: Cells) -> tuple[Integers, list[Cell]]:
    """Each row's index into the different cells, which are in order of appearance."""
    codes, values = pd.factorize(cells.astype(object), use_na_sentinel=False)
    return codes.astype(np.int64), values.tolist()
