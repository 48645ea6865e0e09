"""Any table as typed columns, with no notion of a target."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from ensembench.core.errors import InputError
from ensembench.tables.columns import SchemaInferrer
from ensembench.tables.formats import open_table
from ensembench.tables.numerals import Mark
from ensembench.tables.wording import quoted


def read_table(
    path: Path,
    *,
    sheet: str | None = None,
    header: int | None = None,
    separator: str | None = None,
    decimal: Mark | None = None,
    encoding: str | None = None,
    missing: Collection[str] = (),
) -> pd.DataFrame:
    """Columns of float64 or text, with NaN for a missing value.

    Text is kept as written, and a word among numbers is refused. The first column often names
    the rows, so it is text unless it holds numbers alone. `attrs` has `rows` (each row's number
    in the file), `account` (how the file was read) and `caveats` (rows that were skipped).
    """
    table = open_table(
        path, sheet=sheet, header=header, separator=separator, encoding=encoding, as_is=True
    )
    inferrer = SchemaInferrer(table, decimal, missing, as_is=True)
    first = next(iter(table.columns))
    columns = inferrer.columns(table.columns, table.nominal)
    values = {}
    for name, column in columns.items():
        if column.strays and name != first:
            word = str(table.columns[name][column.strays[0]]).strip()
            raise InputError(
                f"{table.place(name, column.strays[0])}: {quoted(word)} is not a number like the "
                "rest of its column. Correct it, or leave the cell empty."
            )
        is_text = (
            column.schema.role != "number"
            or column.strays
            or (name == first and column.schema.unit)
        )
        values[name] = (inferrer.as_written(name) if is_text else column).values
        if is_text and name != first and not column.is_empty:
            # As with £ in numerals.py: the byte of ± is a letter in Central Europe.
            values[name] = values[name].str.replace(r"(\d%? ?)ą( ?\d)", r"\1±\2", regex=True)
    frame = pd.DataFrame(values)
    frame.attrs = {"rows": table.rows.tolist(), "account": table.account, "caveats": table.caveats}
    return frame
