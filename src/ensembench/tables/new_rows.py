"""The rows that a trained model is to predict, from a frame or from a file of any length."""

import warnings
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ensembench.core.errors import InputError
from ensembench.tables.archives import unpack
from ensembench.tables.columns import SchemaInferrer
from ensembench.tables.formats import read_pieces
from ensembench.tables.frames import flat_frame
from ensembench.tables.layout import Layout
from ensembench.tables.numerals import Mark
from ensembench.tables.raw import Cells, RawTable, to_cells
from ensembench.tables.schema import ColumnSchema, Schema
from ensembench.tables.values import TEXT, ColumnReader
from ensembench.tables.wording import counted, listed, quoted
from ensembench.tables.words import fold, matching_names, spell, tidy

_FRAME = "The rows"
# Words that may be a level here, and that pandas.read_csv turns into NaN.
_LOST_BY_PANDAS = {"NA", "N/A", "n/a", "None", "null", "NULL"}


class Chunk(NamedTuple):
    """Some rows of a file. Both frames are indexed by the rows' numbers in the file.

    Attributes
    ----------
    X : pandas.DataFrame
        The schema's features, in order, typed as in `Dataset.X`.
    kept : pandas.DataFrame
        The columns to keep, as text. An empty cell is the empty text.
    notes : tuple of str
        Warnings about the whole file. Only the last chunk has any.
    """

    X: pd.DataFrame
    kept: pd.DataFrame
    notes: tuple[str, ...] = ()


def apply_schema(schema: Schema, frame: pd.DataFrame) -> pd.DataFrame:
    """The schema's features from raw rows, in order and typed as in `Dataset.X`.

    Raises
    ------
    InputError
        If a column is missing, or a value cannot be read as in training. Rows count from 1.
    """
    wanted = [column.name for column in schema.features]
    flat = flat_frame(frame)
    names = [tidy(name) for name in flat.columns]
    positions = {name: position for position, name in enumerate(names)}
    found = _find_columns(f"{_FRAME} need", names, wanted)
    cells = {
        column.name: _frame_cells(flat.iloc[:, positions[found[column.name]]], column, schema)
        for column in schema.features
    }
    reader = _Reader(schema)
    typed = reader.read(RawTable(_FRAME, cells, np.arange(len(frame)) + 1))
    for note in reader.notes():
        warnings.warn(note, stacklevel=2)
    return typed.set_axis(frame.index)


def read_rows(
    path: Path,
    schema: Schema,
    *,
    keep: Sequence[str] = (),
    sheet: str | None = None,
    header: int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    decimal: Mark | None = None,
    missing: Collection[str] = (),
) -> Iterator[Chunk]:
    """Read the rows to predict, from any file that a table may be trained from.

    Parameters
    ----------
    path : Path
        The file may have other columns than the schema's, in any order.
    schema : Schema
    keep : sequence of str
        Columns to hand back as they are written.
    sheet, header, separator, encoding
        As for a dataset's file.
    decimal : "." or ",", optional
        This file's decimal mark, if it is not the training table's.
    missing : collection of str
        More words for a missing value.

    Yields
    ------
    Chunk
        None is empty, so a header with no rows yields nothing.

    Raises
    ------
    InputError
        If a column is missing, or a value cannot be read as in training.
    """
    features = [replace(c, decimal=decimal or c.decimal) for c in schema.features]
    reader = _Reader(Schema(tuple(features), (*schema.missing, *missing)))
    wanted = [column.name for column in features]
    known = frozenset(fold(word) for c in features for word in (*c.levels, *c.strays))
    # The longest name is the least likely to stand in another row than the header.
    names = [*sorted(wanted, key=len, reverse=True), *keep]
    layout = Layout(names, sheet, header, separator, encoding, known_words=known)
    notes: list[str] = []
    found: dict[str, str] = {}
    chunk = None
    with unpack(Path(path), whole=False) as unpacked:
        for piece in read_pieces(unpacked, layout, whole=False):
            if not found:
                where, hint = f"{piece.where} needs", piece.lookup_hint
                found = _find_columns(where, list(piece.columns), wanted, hint)
                found |= {name: piece.find(name, "keep") for name in keep if name not in found}
            notes += piece.caveats
            if piece.empty_rows:
                notes.append(f"Skipped {counted(piece.empty_rows, 'row')} with no value at all.")
            if not len(piece.rows):
                continue
            if chunk is not None:
                yield chunk
            table = replace(
                piece,
                columns={name: piece.columns[own] for name, own in found.items()},
                declared={n: piece.declared[o] for n, o in found.items() if o in piece.declared},
            )
            kept = {name: _as_written(table.columns[name]) for name in keep}
            X = reader.read(table).set_axis(piece.rows)
            chunk = Chunk(X, pd.DataFrame(kept, index=piece.rows, dtype=TEXT))
    if chunk is not None:
        yield chunk._replace(notes=(*notes, *reader.notes()))


class _Reader:
    """Applies a schema to one piece of a table after another.

    A number whose notation was not saved takes that of the first piece, and a word in its column
    is missing, since the training table may have had it too.
    """

    def __init__(self, schema: Schema) -> None:
        self._columns = {column.name: column for column in schema.features}
        self._missing = schema.missing
        self._lenient = {c.name for c in schema.features if c.role == "number" and c.unit is None}
        self._first_unread: dict[str, str] = {}
        self._unread: Counter[str] = Counter()

    def read(self, table: RawTable) -> pd.DataFrame:
        if unknown := [self._columns[n] for n in self._lenient if self._columns[n].unit is None]:
            inferrer = SchemaInferrer(table, unknown[0].decimal, self._missing)
            names = [name for name in self._columns if name in self._lenient]
            for name, column in inferrer.columns(names, numeric=True).items():
                self._columns[name] = replace(column.schema, strays=())
        reader = ColumnReader(table, self._missing, self._lenient)
        typed = pd.DataFrame({name: reader.read(each) for name, each in self._columns.items()})
        for name, positions in reader.unread.items():
            word = quoted(table.columns[name][positions[0]])
            self._first_unread.setdefault(name, f"{table.place(name, positions[0])}: {word}")
            self._unread[name] += len(positions)
        return typed

    def notes(self) -> Iterator[str]:
        for name, first in self._first_unread.items():
            note = f"{first} is no number, so it is missing."
            if more := self._unread[name] - 1:
                note += f" The column has {counted(more, 'more such value')}."
            yield note


def _find_columns(
    who_needs: str, names: Sequence[str], wanted: Sequence[str], hint: str = ""
) -> dict[str, str]:
    """For each wanted column, the one of `names` that stands for it."""
    counts = Counter(names)
    found = {name: [name] if name in counts else matching_names(name, names) for name in wanted}
    if absent := [name for name in wanted if len(found[name]) != 1 or counts[found[name][0]] > 1]:
        named = listed(map(quoted, absent), 20)
        raise InputError(f"{who_needs} exactly one column named {named}. {hint}".strip())
    return {name: matches[0] for name, matches in found.items()}


def _as_written(cells: Cells) -> list[str]:
    return [cell if isinstance(cell, str) else spell(cell) for cell in cells.tolist()]


def _frame_cells(values: pd.Series, column: ColumnSchema, schema: Schema) -> Cells:
    """A frame's column as a file would have it. pandas may have misread that file."""
    if column.role == "category" and pd.api.types.is_timedelta64_dtype(values):
        if any(" days " in level for level in column.levels):
            values = values.map(str, na_action="ignore")
    elif column.whole_range and pd.api.types.is_float_dtype(values):
        return _with_thousands(to_cells(values), column.name, *column.whole_range)
    lost = sorted(_LOST_BY_PANDAS.intersection(column.levels))
    if lost and not schema.has_nulls and values.hasnans:
        if column.unit is not None:
            raise InputError(
                f"{_FRAME}, column {quoted(column.name)}, row {values.isna().argmax() + 1} is NaN, "
                f"which pandas also makes of {listed(map(quoted, lost))}, a value in the training "
                "table. Read the file with keep_default_na=False, so that a missing value is ''."
            )
        if len(lost) == 1 and not values.isin(lost).any():
            # As the model did when it was exported with no notation.
            values = values.astype(object).where(values.notna(), lost[0])
    return to_cells(values)


def _with_thousands(numbers: Cells, name: str, low: float, high: float) -> Cells:
    """Whole numbers from `low` to `high`, where pandas may have read 8.450 as 8.45."""
    margin = (high - low) / 2
    low, high = min(low / 2, low - margin if low < 0 else low), max(2 * high, high + margin)
    thousands = np.round(numbers * 1000, 6)
    may_be_misread = (np.abs(numbers) >= 1) & (np.abs(numbers) < 1000) & (thousands % 1 == 0)
    may_be_misread &= (thousands >= low) & (thousands <= high)
    may_be_right = (numbers >= low) & (numbers <= high)
    if len(doubtful := np.flatnonzero(may_be_misread & may_be_right & (numbers % 1 != 0))):
        raise InputError(
            f"{_FRAME}, column {quoted(name)}, row {doubtful[0] + 1}: {numbers[doubtful[0]]:g} may "
            f"be {thousands[doubtful[0]]:.0f}, as the training table set thousands apart with a "
            "point. Read the file with thousands='.' and decimal=',', or with dtype=str."
        )
    return np.where(may_be_misread & ~may_be_right, thousands, numbers)
