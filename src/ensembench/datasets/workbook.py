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
from ensembench.datasets import limits
from ensembench.datasets.body import HEAD_ROWS, Row
from ensembench.datasets.layout import extract_table
from ensembench.datasets.raw import RawTable, to_cell
from ensembench.datasets.wording import listed, option, quoted
from ensembench.datasets.words import matching_names, tidy

# A formula's cell with no stored result. One of type "str" has a result: the empty text.
_UNCALCULATED = re.compile(
    rb'<c r="([A-Z]+\d+)"(?![^>]*t="str")[^>]*><f[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)


def read_workbook(
    where: str, content: bytes, sheet: str | None, header: int | None, target: str | None
) -> RawTable:
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings():
        # openpyxl warns of styles and extensions that it does not keep.
        warnings.filterwarnings("ignore", module="openpyxl")
        limits.check_unzipped(where, sum(member.file_size for member in archive.infolist()))
        if "xl/workbook.xml" not in archive.namelist():
            raise InputError(
                f"{where} is a zip archive and not an xlsx workbook. Unzip it, or if it is "
                "another kind of spreadsheet, save it as xlsx or CSV."
            )
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        with closing(book):
            chosen = _choose(where, book.worksheets, sheet, target)
            if formula := _UNCALCULATED.search(archive.read(chosen._worksheet_path)):
                raise InputError(
                    f"{where}, cell {formula[1].decode()} is a formula that has never been "
                    "calculated. Open the workbook in a spreadsheet program and save it."
                )
            table = extract_table(where, _rows(chosen), header, target, delimited=False)
    return replace(table, account=(f"sheet {quoted(chosen.title)}", *table.account))


def _rows(sheet: Any) -> Iterator[Row]:
    # Some programs state the wrong size, which would cut the table short.
    sheet.reset_dimensions()
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = [to_cell(value) for value in values]
        while cells and cells[-1] == "":
            cells.pop()
        if cells:
            yield Row(number, cells)


def _is_headed_by(head: list[Row], target: str | None) -> bool:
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
    tables = [name for name in tables if _is_headed_by(heads[name], target)] or tables
    if len(tables) > 1:
        raise InputError(
            f"{where} has a table in several sheets: {listed(map(quoted, tables), 20)}. "
            f"Choose one with {option('sheet', tables[0])}."
        )
    return by_name[tables[0]] if tables else sheets[0]
