"""Finds the table among a file's rows: its header, its body, and what is neither."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, takewhile

from ensembench.core.errors import InputError
from ensembench.tables import limits
from ensembench.tables.body import HEAD_ROWS, Body, FileRow, is_blank
from ensembench.tables.headers import descriptions, holds_units, joined_names
from ensembench.tables.numerals import is_number, parse
from ensembench.tables.raw import RawTable
from ensembench.tables.wording import option, rows_named
from ensembench.tables.words import is_no_number, spell


@dataclass(frozen=True)
class Layout:
    """What is known of a file beforehand."""

    # Columns that it should have. The first helps to find its header, sheet and separator.
    names: Sequence[str] = ()
    sheet: str | None = None
    header: int | None = None
    separator: str | None = None
    encoding: str | None = None
    # Values of the training table, folded. A row that has one is data.
    known_words: frozenset[str] = frozenset()
    # The header is then one row.
    as_is: bool = False

    @property
    def target(self) -> str | None:
        return next(iter(self.names), None)


def extract_table(
    where: str, rows: Iterable[FileRow], layout: Layout, *, delimited: bool
) -> Iterator[RawTable]:
    """In delimited text a short row is a fault; in a sheet, its last cells are just empty."""
    header, target = layout.header, layout.target
    remaining = iter(rows)
    blanks: list[FileRow] = []
    above: list[int] = []
    head: list[FileRow] = []
    for row in remaining:
        limits.check_shape(where, 1, len(row.cells))
        if all(map(is_blank, row.cells)):
            blanks += [row] if head else []
            continue
        if header and row.number < header:
            above.append(row.number)
            continue
        head.append(row)
        if len(head) == HEAD_ROWS:
            break
    if header and (not head or head[0].number != header):
        raise InputError(f"{where}: row {header}, given as `header` (--header), is empty.")
    if not head:
        raise InputError(f"{where} is empty.")

    start = 0 if header is not None else _find_header(head, target)
    joined = None
    if header != 0 and not layout.as_is:
        start, joined = _two_row_header(head, start)
    if header is None and not joined and _is_data(head[start], head[start + 1 :], target):
        if not re.fullmatch(r"V\d+", target or "") or head[start].names(target):
            raise InputError(
                f"{where}: row {head[start].number} looks like data, not like column names. If "
                f"there is no header, give {option('header', '0')}: the columns are then named V1, "
                f"V2 and so on. If these are the names, give "
                f"{option('header', str(head[start].number))}."
            )
        header = 0
    above += [row.number for row in head[:start]]
    head = head[start:]
    first_row = head[0].number
    skipped: list[tuple[FileRow, str]] = []
    if header == 0:
        width = len(head[0].cells) if delimited else max(len(row.cells) for row in head)
        names = [f"V{number + 1}" for number in range(width)]
        note = "no header: the columns are named V1, V2 and so on"
    else:
        names = joined or [c if isinstance(c, str) else spell(c) for c in head[0].cells]
        numbers = [head.pop(0).number for _ in range(2 if joined else 1)]
        note = f"column names in {rows_named(numbers)}"
        described = 0 if layout.as_is else descriptions(names, head, layout.known_words)
        skipped += [(head.pop(0), "as describing the columns") for _ in range(described)]
        if holds_units(head, layout.known_words):
            skipped.append((head.pop(0), "as units"))
        if not delimited:
            names += [""] * (max((len(row.cells) for row in head), default=0) - len(names))

    body = Body(where, names, delimited, layout.known_words, layout.as_is)
    for row, why in skipped:
        body.skip(row, why)
    body.table = replace(
        body.table,
        account=(note, f"skipped {rows_named(above)} above them") if above else (note,),
        lookup_hint=f"If the column names are in another row, give {option('header', 'ROW')}.",
    )
    blanks = [row for row in blanks if row.number > first_row]
    return body.pieces(chain(sorted([*head, *blanks], key=lambda row: row.number), remaining))


def _two_row_header(head: list[FileRow], start: int) -> tuple[int, list[str] | None]:
    """Where the header begins, and its names, if the row at `start` is one of its two."""
    for top in range(max(0, start - 1), min(start + 1, len(head) - 1)):
        if names := joined_names(head[top], head[top + 1], head[top + 2 :]):
            return top, names
    return start, None


def _find_header(head: list[FileRow], target: str | None) -> int:
    """The first well-filled row that names the target, or else the fullest row of words."""
    sizes = [len(row.filled) for row in head]
    usual = sorted(sizes)[len(sizes) * 3 // 4]
    full = [index for index, size in enumerate(sizes) if size > max(1, usual / 2)] or [0]
    for index in full:
        if head[index].names(target) and sizes[index] >= usual - 1:
            below = head[index + 1 : index + 2]
            if any(_is_better_header(row, head[index], target) for row in below):
                # A row of group names, one of which is the target's.
                continue
            return index
        if sizes[index] >= usual and head[index].has_number and not head[index].is_comment:
            break
    widest = [index for index in full if len(head[index].cells) >= usual] or full
    wordy = list(takewhile(lambda index: not head[index].has_number, widest))
    if 0 < len(wordy) < len(widest):
        # The first cell does not count: above row names it is often empty.
        return max(wordy, key=lambda index: len(FileRow(0, head[index].cells[1:]).filled))
    # A header with too few names is still the header, and its rows are ragged.
    short = [index for index in full if index < widest[0] and not head[index].is_comment]
    return short[-1] if short and head[widest[0]].has_number else widest[0]


def _is_better_header(row: FileRow, than: FileRow, target: str | None) -> bool:
    return row.names(target) and not row.has_number and len(row.filled) > len(than.filled)


def _is_data(row: FileRow, below: list[FileRow], target: str | None) -> bool:
    return _is_numbers(row, row.names(target)) or _is_like(row, below, target)


def _is_like(row: FileRow, below: list[FileRow], target: str | None) -> bool:
    """Whether the row has numbers above numbers, and words that recur in their own columns."""
    below = [other for other in below if other.cells != row.cells]
    recurring, alike = 0, 0
    for position, cell in enumerate(row.cells):
        word = spell(cell)
        if is_no_number(word):
            continue
        under = [other.cells[position] for other in below if position < len(other.cells)]
        recurs = word in map(spell, under)
        if not recurs and FileRow(0, [cell]).names(target):
            return False
        if is_number(cell):
            alike += 1
        elif recurs:
            recurring += 1
        elif sum(map(is_number, under)) > len(under) / 2:
            return False
    return recurring > 0 and recurring + alike > 1


def _is_numbers(row: FileRow, named: bool) -> bool:
    """Names may be numbers, such as years or wavelengths, but then they are in order."""
    numerals = [parse(cell, ".") or parse(cell, ",") for cell in row.filled]
    values = [numeral.value for numeral in numerals if numeral and not numeral.unit]
    counting = all(value.is_integer() for value in values) and values == sorted(set(values))
    in_order = sorted(set(values)) in (values, values[::-1])
    return len(values) > len(numerals) / 2 and not (counting or (named and in_order))
