"""Finds the table among a file's rows: its header, its body, and what is neither."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, takewhile

from ensembench.core.errors import InputError
from ensembench.tables import limits
from ensembench.tables.body import HEAD_ROWS, Body, Row, is_blank
from ensembench.tables.numerals import is_number, parse
from ensembench.tables.raw import RawTable
from ensembench.tables.wording import option, rows_named
from ensembench.tables.words import fold, is_no_number, spell


def extract_table(
    where: str, rows: Iterable[Row], header: int | None, target: str | None, *, delimited: bool
) -> Iterator[RawTable]:
    """In delimited text a short row is a fault; in a sheet, its last cells are just empty."""
    remaining = iter(rows)
    blanks: list[Row] = []
    above: list[int] = []
    units = None
    head: list[Row] = []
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
    if header is None and _is_data(head[start], head[start + 1 :], target):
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
    if header == 0:
        width = len(head[0].cells) if delimited else max(len(row.cells) for row in head)
        names = [f"V{number + 1}" for number in range(width)]
        note = "no header: the columns are named V1, V2 and so on"
    else:
        names = [cell if isinstance(cell, str) else spell(cell) for cell in head[0].cells]
        note = f"column names in row {head.pop(0).number}"
        if _holds_units(head):
            units = head.pop(0)
        if not delimited:
            names += [""] * (max((len(row.cells) for row in head), default=0) - len(names))

    body = Body(where, names, delimited)
    if units:
        body.skip(units, "as units")
    body.table = replace(
        body.table,
        account=(note, f"skipped {rows_named(above)} above them") if above else (note,),
        lookup_hint=f"If the column names are in another row, give {option('header', 'ROW')}.",
    )
    blanks = [row for row in blanks if row.number > first_row]
    return body.pieces(chain(sorted([*head, *blanks], key=lambda row: row.number), remaining))


def _find_header(head: list[Row], target: str | None) -> int:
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
        return max(wordy, key=lambda index: len(Row(0, head[index].cells[1:]).filled))
    # A header with too few names is still the header, and its rows are ragged.
    short = [index for index in full if index < widest[0] and not head[index].is_comment]
    return short[-1] if short and head[widest[0]].has_number else widest[0]


def _is_better_header(row: Row, than: Row, target: str | None) -> bool:
    return row.names(target) and not row.has_number and len(row.filled) > len(than.filled)


def _is_data(row: Row, below: list[Row], target: str | None) -> bool:
    return _is_numbers(row, row.names(target)) or _is_like(row, below, target)


def _is_like(row: Row, below: list[Row], target: str | None) -> bool:
    """Whether the row has numbers above numbers, and words that recur in their own columns."""
    below = [other for other in below if other.cells != row.cells]
    recurring, alike = 0, 0
    for position, cell in enumerate(row.cells):
        word = spell(cell)
        if is_no_number(word):
            continue
        under = [other.cells[position] for other in below if position < len(other.cells)]
        recurs = word in map(spell, under)
        if not recurs and Row(0, [cell]).names(target):
            return False
        if is_number(cell):
            alike += 1
        elif recurs:
            recurring += 1
        elif sum(map(is_number, under)) > len(under) / 2:
            return False
    return recurring > 0 and recurring + alike > 1


def _is_numbers(row: Row, named: bool) -> bool:
    """Names may be numbers, such as years or wavelengths, but then they are in order."""
    numerals = [parse(cell, ".") or parse(cell, ",") for cell in row.filled]
    values = [numeral.value for numeral in numerals if numeral and not numeral.unit]
    counting = all(value.is_integer() for value in values) and values == sorted(set(values))
    in_order = sorted(set(values)) in (values, values[::-1])
    return len(values) > len(numerals) / 2 and not (counting or (named and in_order))


def _holds_units(body: list[Row]) -> bool:
    """Whether the first row has words above numbers, and nothing that the others repeat."""
    if len(body) < 3 or body[0].has_number:
        return False
    above_numbers = []
    for position, cell in enumerate(body[0].cells):
        below = [row.cells[position] for row in body[1:] if position < len(row.cells)]
        if not is_blank(cell):
            if fold(spell(cell)) in {fold(spell(other)) for other in below}:
                return False
            if sum(map(is_number, below)) > len(below) / 2:
                above_numbers.append(spell(cell))
    if is_blank(body[0].cells[0]):
        return bool(above_numbers)
    return not all(map(is_no_number, above_numbers))
