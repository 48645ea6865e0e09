"""The rows under a header, gathered into columns."""

import re
from bisect import insort
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ensembench.core.errors import InputError
from ensembench.tables import limits
from ensembench.tables.numerals import is_number
from ensembench.tables.raw import RawTable, name_columns, pack
from ensembench.tables.wording import counted, quoted, rows_named
from ensembench.tables.words import Cell, fold, is_no_number, matching_names, spell

HEAD_ROWS = 200
_FOOT_ROWS = 10
_RECENT_CELLS = 400_000
_SUMMARY = re.compile(r"(grand )?(totals?|sum|mean|median|average|avg\.?)( ranks?)?:?")
_COMMENT = ("#", "```")


class FileRow(NamedTuple):
    """A row of a file or a sheet, with the number that the user sees beside it."""

    number: int
    cells: list[Cell]

    @property
    def filled(self) -> list[Cell]:
        return [cell for cell in self.cells if not is_blank(cell)]

    @property
    def has_number(self) -> bool:
        return any(map(is_number, self.filled))

    @property
    def is_comment(self) -> bool:
        return str(self.cells[0]).startswith(_COMMENT)

    def names(self, column: str | None) -> bool:
        return column is not None and bool(matching_names(column, map(spell, self.cells)))


def is_blank(cell: Cell) -> bool:
    return isinstance(cell, str) and not cell.strip()


class Body:
    """Gathers the rows under a header into columns.

    `known_words` are values of the training table. With `as_is`, a last row that begins like a
    summary is one, whatever else it holds.
    """

    def __init__(
        self,
        where: str,
        names: list[str],
        delimited: bool,
        known_words: Collection[str] = (),
        as_is: bool = False,
    ) -> None:
        self.known_words, self.as_is = known_words, as_is
        self.where, self.names, self.delimited = where, names, delimited
        self.skipped: dict[str, list[int]] = {}
        self.named_width = max((n for n, name in enumerate(names, 1) if name.strip()), default=0)
        self.table = name_columns(where, names)

    def pieces(self, rows: Iterator[FileRow]) -> Iterator[RawTable]:
        """At least one piece. The last says which rows were skipped."""
        size = limits.piece_rows(len(self.names))
        pending: list[FileRow] = []
        # What a footer is told from, wherever the pieces are cut.
        recent: deque[FileRow] = deque(maxlen=_RECENT_CELLS // len(self.names) + 2 * HEAD_ROWS)
        blank = inside = 0
        for row in rows:
            if all(map(is_blank, row.cells)):
                # An empty line only spaces a table out, unless it has a single column.
                blank += bool(row.cells) or len(self.names) == 1
                continue
            inside = blank
            if row.cells == self.names:
                self.skip(row, "as a repeat of the header")
            elif len(row.cells) < self.named_width and self._is_remark(row):
                self.skip(row, "as a comment")
            else:
                pending.append(row)
                recent.append(row)
            if len(pending) == size + _FOOT_ROWS:
                yield self.piece(pending[:size])
                del pending[:size]
        for _ in range(_FOOT_ROWS):
            if len(recent) < 2 or not (why := self._footer(recent)):
                break
            self.skip(pending.pop(), why)
            recent.pop()
        caveats = (f"Skipped {rows_named(found)} {why}." for why, found in self.skipped.items())
        yield replace(self.piece(pending), caveats=tuple(caveats), empty_rows=inside)

    def piece(self, rows: list[FileRow]) -> RawTable:
        width = len(self.names)
        cells = [row.cells if len(row.cells) == width else self._fit(row) for row in rows]
        packed = pack(cells, text_only=self.delimited).reshape(len(rows), width)
        return replace(
            self.table,
            columns=dict(zip(self.table.columns, packed.T, strict=True)),
            rows=np.array([row.number for row in rows], dtype=np.int64),
        )

    def skip(self, row: FileRow, why: str) -> None:
        insort(self.skipped.setdefault(why, []), row.number)

    def _is_remark(self, row: FileRow) -> bool:
        return row.is_comment and (len(row.cells) == 1 or str(row.cells[0]).startswith("# "))

    def _footer(self, rows: deque[FileRow]) -> str | None:
        *earlier, last = rows
        first = last.filled[0]
        position, word = last.cells.index(first), fold(spell(first))
        if _SUMMARY.fullmatch(word):
            # "average" may just as well be a category.
            compared = [position] if self.as_is else range(len(last.cells))
            is_data = any(self._recurs(last.cells[each], each, earlier) for each in compared)
            if last.has_number and not is_data:
                return f"as a summary ({quoted(first)})"
        elif len(last.filled) == 1 < self.named_width and not last.has_number:
            before = earlier[-1]
            # Two rows that hold an id and nothing else are no note.
            goes_on = len(before.filled) == 1 and " " in word + spell(before.filled[0])
            set_apart = last.number > before.number + 1 or goes_on
            if set_apart or (" " in word and len(last.cells) == 1):
                return "as a note below the table"
        return None

    def _recurs(self, cell: Cell, position: int, rows: list[FileRow]) -> bool:
        """Whether the cell is a word that its column has elsewhere."""
        word = fold(spell(cell))
        if is_number(cell) or is_no_number(word):
            return False
        above = {other for row in rows for other in row.cells[position : position + 1]}
        return word in self.known_words or word in {fold(spell(other)) for other in above}

    def _fit(self, row: FileRow) -> list[Cell]:
        """The row at the header's width, if only empty cells make the difference."""
        size, width = len(row.cells), len(self.names)
        ragged = f"{self.where}, row {row.number} is ragged: it has {counted(size, 'value')}"
        if self.delimited and size < self.named_width:
            raise InputError(
                f"{ragged} and the header has {self.named_width}, so there is none for column "
                f"{quoted(self.names[size])}. Complete the row or remove it."
            )
        if size > width and (extra := FileRow(0, row.cells[self.named_width :]).filled):
            raise InputError(
                f"{ragged} and the header has {width}, so {quoted(extra[0])} comes after the last "
                f"column, {quoted(self.names[self.named_width - 1])}. "
                "A value that contains the separator needs double quotes around it."
            )
        return [*row.cells, *[""] * (width - size)][:width]
