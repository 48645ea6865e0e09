"""Finds the table among a file's rows: its header, its body, and what is neither."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, takewhile

from ensembench.core.errors import InputError
from ensembench.datasets import limits
from ensembench.datasets.body import HEAD_ROWS, Body, Row, is_blank
from ensembench.datasets.numerals import is_number, parse
from ensembench.datasets.raw import RawTable
from ensembench.datasets.wording import option, rows_named
from ensembench.datasets.words import fold, is_no_number, spell


def extract_table(
    where: str, rows: Iterable[Row], header: int | None, target: str | None, *, delimited: bool
) -> RawTable:
    """In delimited text a short row is a fault; in a sheet, its last cells are just empty."""
    remaining = (row for row in rows if not all(map(is_blank, row.cells)))
    above: list[int] = []
    units = None
    head: list[Row] = []
    for row in remaining:
        limits.check_shape(where, 1, len(row.cells))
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

    if header == 0:
        width = len(head[0].cells) if delimited else max(len(row.cells) for row in head)
        names = [f"V{number + 1}" for number in range(width)]
        note = "no header: the columns are named V1, V2 and so on"
    else:
        start = 0 if header else _find_header(where, head, target)
        above += [row.number for row in head[:start]]
        names = [cell if isinstance(cell, str) else spell(cell) for cell in head[start].cells]
        note = f"column names in row {head[start].number}"
        head = head[start + 1 :]
        if _holds_units(head):
            units = head.pop(0)
        if not delimited:
            names += [""] * (max((len(row.cells) for row in head), default=0) - len(names))

    body = Body(where, names, delimited)
    if units:
        body.skip(units, "as units")
    return replace(
        body.collect(chain(head, remaining)),
        account=(note, f"skipped {rows_named(above)} above them") if above else (note,),
        lookup_hint=f"If the column names are in another row, give {option('header', 'ROW')}.",
    )


def _find_header(where: str, head: list[Row], target: str | None) -> int:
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
            _refuse_data_as_header(where, head[index], named=True)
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
    start = short[-1] if short and head[widest[0]].has_number else widest[0]
    _refuse_data_as_header(where, head[start], named=head[start].names(target))
    return start


def _is_better_header(row: Row, than: Row, target: str | None) -> bool:
    return row.names(target) and not row.has_number and len(row.filled) > len(than.filled)


def _refuse_data_as_header(where: str, row: Row, named: bool) -> None:
    """Names may be numbers, such as years or wavelengths, but then they are in order."""
    numerals = [parse(cell, ".") or parse(cell, ",") for cell in row.filled]
    values = [numeral.value for numeral in numerals if numeral and not numeral.unit]
    counting = all(value.is_integer() for value in values) and values == sorted(set(values))
    in_order = sorted(set(values)) in (values, values[::-1])
    if len(values) > len(numerals) / 2 and not (counting or (named and in_order)):
        raise InputError(
            f"{where}: row {row.number} looks like data, not like column names. If there is no "
            f"header, give {option('header', '0')}: the columns are then named V1, V2 and so on. "
            f"If these are the names, give {option('header', str(row.number))}."
        )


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
