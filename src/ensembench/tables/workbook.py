"""Excel workbooks."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from typing import Any

from ensembench.core.errors import InputError, suggest
from ensembench.tables import limits
from ensembench.tables.body import HEAD_ROWS, FileRow
from ensembench.tables.layout import Layout, extract_table
from ensembench.tables.raw import RawTable, to_cell
from ensembench.tables.wording import listed, option, quoted
from ensembench.tables.words import matching_names, tidy

_FORMULA = re.compile(rb"<(\w+:)?f[ >/]")


def read_workbook(where: str, content: bytes, layout: Layout) -> Iterator[RawTable]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        limits.check_unzipped(where, sum(member.file_size for member in archive.infolist()))
        sheets = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
        has_formulas = any(_FORMULA.search(archive.read(name)) for name in sheets)
    with warnings.catch_warnings():
        # openpyxl warns of styles and extensions that it does not keep.
        warnings.filterwarnings("ignore", module="openpyxl")
        with _open(content, results=True) as book:
            chosen = _choose(where, book.worksheets, layout.sheet, layout.target)
            caveats = _check_formulas(where, content, chosen) if has_formulas else ()
            pieces = list(extract_table(where, _rows(chosen), layout, delimited=False))
    for piece in pieces:
        account = (f"sheet {quoted(chosen.title)}", *piece.account)
        yield replace(piece, account=account, caveats=caveats + piece.caveats, stores_numbers=True)
        caveats = ()


def _open(content: bytes, results: bool) -> closing[Any]:
    import openpyxl

    return closing(openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=results))


def _check_formulas(where: str, content: bytes, sheet: Any) -> tuple[str, ...]:
    """Programs that write formulas and do not calculate them store no result, or 0."""
    advice = "Open the workbook in a spreadsheet program, recalculate it and save it."
    zeros: dict[int, list[str]] = {}
    calculated = set()
    with _open(content, results=False) as book:
        written = book[sheet.title]
        for each in (written, sheet):
            each.reset_dimensions()
        for cells, results in zip(written.iter_rows(), sheet.iter_rows(), strict=True):
            for cell, result in zip(cells, results, strict=True):
                if cell.data_type != "f":
                    continue
                # A cell of type "str" has a result: the empty text.
                if result.value is None and result.data_type != "str":
                    raise InputError(
                        f"{where}, cell {cell.coordinate} is a formula that has never been "
                        f"calculated. {advice}"
                    )
                if result.data_type == "n" and result.value == 0:
                    zeros.setdefault(cell.column, []).append(cell.coordinate)
                else:
                    calculated.add(cell.column)
    spans = [
        ":".join(dict.fromkeys([cells[0], cells[-1]]))
        for column, cells in zeros.items()
        if column not in calculated
    ]
    if not spans:
        return ()
    return (
        f"Every formula in {listed(spans)} has 0 as its saved result, so it may never have been "
        f"calculated. {advice}",
    )


def _rows(sheet: Any) -> Iterator[FileRow]:
    # Some programs state the wrong size, which would cut the table short.
    sheet.reset_dimensions()
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = [to_cell(value) for value in values]
        while cells and cells[-1] == "":
            cells.pop()
        if cells:
            yield FileRow(number, cells)


def _is_headed_by(head: list[FileRow], target: str | None) -> bool:
    """A data dictionary names the target too, but among other names and above no numbers."""
    start = next((index for index, row in enumerate(head) if row.names(target)), len(head))
    return start == 0 or any(row.has_number for row in head[start + 1 :])


def _choose(where: str, sheets: list[Any], wanted: str | None, target: str | None) -> Any:
    """The sheet asked for, or else the only one that could hold the table."""
    by_name = {tidy(sheet.title): sheet for sheet in sheets}
    if wanted is not None:
        if not (matches := matching_names(wanted, by_name)):
            raise InputError(
                f"{where} has no sheet {quoted(wanted)}, given as `sheet` (--sheet). "
                f"{suggest(wanted, by_name)}"
            )
        return by_name[matches[0]]
    heads = {
        name: [row for row in islice(_rows(sheet), HEAD_ROWS) if len(row.filled) > 1]
        for name, sheet in by_name.items()
        if sheet.sheet_state == "visible"
    }
    tables = [name for name, head in heads.items() if len(head) > 1]
    # A header with no rows.
    tables = tables or [name for name, head in heads.items() if head and head[0].names(target)]
    tables = [name for name in tables if _is_headed_by(heads[name], target)] or tables
    if len(tables) > 1:
        raise InputError(
            f"{where} has a table in several sheets: {listed(map(quoted, tables), 20)}. "
            f"Choose one with {option('sheet', tables[0])}."
        )
    return by_name[tables[0]] if tables else sheets[0]
