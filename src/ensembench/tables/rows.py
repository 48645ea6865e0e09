"""A file of new rows for a trained model, read in chunks so that it may be of any length."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from ensembench.tables.archives import unpack
from ensembench.tables.columns import SchemaInferrer
from ensembench.tables.conform import Speller, find_columns
from ensembench.tables.formats import Layout, read_pieces
from ensembench.tables.numerals import Mark
from ensembench.tables.raw import Cells, RawTable
from ensembench.tables.wording import counted, quoted
from ensembench.tables.words import spell

# A column's decimal mark and unit are told from the first rows, and from each later row that
# writes a number in a new way.
_FIRST_ROWS = 1000
_MOST_LATER_ROWS = 2000
_MOST_SHAPES = 200
_DIGITS = str.maketrans("023456789", "111111111")


class Chunk(NamedTuple):
    """Some rows of a file. Both frames are indexed by the rows' numbers in the file.

    Attributes
    ----------
    X : pandas.DataFrame
        The model's columns, in order: text for a category, and float64 for the rest.
    kept : pandas.DataFrame
        The columns to keep, as text. An empty cell is the empty text.
    notes : tuple of str
        Warnings about the whole file. Only the last chunk has any.
    """

    X: pd.DataFrame
    kept: pd.DataFrame
    notes: tuple[str, ...] = ()


def read_rows(
    path: Path,
    columns: Sequence[str],
    categorical: Mapping[str, Collection[str]],
    *,
    keep: Sequence[str] = (),
    sheet: str | None = None,
    header: int | None = None,
    separator: str | None = None,
    decimal: Mark | None = None,
    encoding: str | None = None,
    missing: Collection[str] = (),
) -> Iterator[Chunk]:
    """Read the rows to predict, from any file that a table may be trained from.

    The file is read twice: first to settle how it writes numbers, so that no value depends on
    where a chunk ends, and then for the values.

    Parameters
    ----------
    path : Path
    columns : sequence of str
        The columns that the model was trained on. The file may have others, in any order.
    categorical : mapping
        The levels of each column that is a category.
    keep : sequence of str
        Columns to hand back as they are written.
    sheet, header, separator, decimal, encoding, missing
        As for a dataset's file.

    Yields
    ------
    Chunk
        None is empty, so a header with no rows yields nothing.

    Raises
    ------
    InputError
        If a column is missing, or a row cannot be read.
    """
    layout = Layout([*columns, *keep], sheet, header, separator, encoding)
    numeric = [name for name in columns if name not in categorical]
    spellers = {name: Speller(categorical[name]) for name in columns if name in categorical}
    with unpack(Path(path), whole=False) as unpacked:

        def pieces() -> Iterator[RawTable]:
            found: dict[str, str] = {}
            for piece in read_pieces(unpacked, layout, whole=False):
                found = found or _find(piece, columns, keep)
                yield replace(
                    piece,
                    columns={name: piece.columns[own] for name, own in found.items()},
                    declared={
                        n: piece.declared[o] for n, o in found.items() if o in piece.declared
                    },
                )

        sample = _sample(pieces(), numeric)
        if not len(sample.rows):
            return
        typed = SchemaInferrer(sample, decimal, missing).columns(sample.columns, numeric=True)
        notations = {name: (c.evidence.mark or ".", c.unit) for name, c in typed.items()}

        notes: list[str] = []
        strays = _Strays()
        chunk = None
        for piece in pieces():
            notes += piece.caveats
            if piece.empty_rows:
                notes.append(f"Skipped {counted(piece.empty_rows, 'row')} with no value at all.")
            if not len(piece.rows):
                continue
            if chunk is not None:
                yield chunk
            inferrer = SchemaInferrer(piece, decimal, missing)
            values = {name: speller(inferrer, name) for name, speller in spellers.items()}
            for name in numeric:
                column = inferrer.in_notation(name, *notations[name])
                strays.add(piece, name, column.strays)
                values[name] = column.values
            X = pd.DataFrame({name: values[name] for name in columns}).set_axis(piece.rows)
            kept = {name: _as_written(piece.columns[name]) for name in keep}
            chunk = Chunk(X, pd.DataFrame(kept, index=piece.rows, dtype="str"))
        if chunk is not None:
            yield chunk._replace(notes=(*notes, *strays.notes(numeric)))


def _find(table: RawTable, columns: Sequence[str], keep: Sequence[str]) -> dict[str, str]:
    found = find_columns(f"{table.where} needs", list(table.columns), columns, table.lookup_hint)
    return found | {name: table.find(name, "keep") for name in keep if name not in found}


def _sample(pieces: Iterator[RawTable], names: Sequence[str]) -> RawTable:
    """The rows that show how these columns write their numbers. The cuts play no part."""
    shapes: dict[str, set[str]] = {name: set() for name in names}
    parts: list[RawTable] = []
    seen = later = 0
    for piece in pieces:
        novel = np.zeros(len(piece.rows), dtype=bool)
        for name, known in shapes.items():
            novel[_new_shapes(piece.columns[name], known)] = True
        first = np.arange(min(len(novel), max(0, _FIRST_ROWS - seen)))
        others = (np.flatnonzero(novel[len(first) :]) + len(first))[: _MOST_LATER_ROWS - later]
        seen, later = seen + len(novel), later + len(others)
        if not parts or len(first) or len(others):
            parts.append(piece.take(np.concatenate([first, others])))
    return replace(
        parts[0],
        columns={name: np.concatenate([part.columns[name] for part in parts]) for name in names},
        rows=np.concatenate([part.rows for part in parts]),
    )


def _new_shapes(cells: Cells, known: set[str]) -> list[int]:
    """Adds to `known` the shapes of these cells, and gives the position of each new one's first.

    A shape hides the digits, apart from the zeros that tell 0,125 and 1.200 from their like.
    """
    if cells.dtype == np.float64 or len(known) >= _MOST_SHAPES:
        return []
    texts = cells.tolist()
    if cells.dtype == object:
        texts = [cell.replace("\0", "") if isinstance(cell, str) else "" for cell in texts]
    joined = "\0".join([*texts, ""])
    for end in ".,\0":
        joined = joined.replace(f"0{end}", f"o{end}")
    shapes = joined.translate(_DIGITS).split("\0")[:-1]
    new = [shape for shape in dict.fromkeys(shapes) if shape and shape not in known]
    del new[_MOST_SHAPES - len(known) :]
    known.update(new)
    return [shapes.index(shape) for shape in new]


def _as_written(cells: Cells) -> list[str]:
    return [cell if isinstance(cell, str) else spell(cell) for cell in cells.tolist()]


class _Strays:
    """The words found among numbers: the first in each column, and how many."""

    def __init__(self) -> None:
        self._first: dict[str, str] = {}
        self._counts: dict[str, int] = {}

    def add(self, table: RawTable, name: str, positions: Sequence[int]) -> None:
        if positions:
            word = quoted(table.columns[name][positions[0]])
            self._first.setdefault(name, f"{table.place(name, positions[0])}: {word}")
            self._counts[name] = self._counts.get(name, 0) + len(positions)

    def notes(self, names: Sequence[str]) -> Iterator[str]:
        for name in filter(self._first.__contains__, names):
            more = self._counts[name] - 1
            yield f"{self._first[name]} is no number, so it is missing." + (
                f" The column has {counted(more, 'more such value')}." if more else ""
            )
