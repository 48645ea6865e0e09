"""Opening a saved drawing, also after a spreadsheet or R has saved it again."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ensembench.core.errors import InputError
from ensembench.playground.questions import EXTENT, MOST_POINTS
from ensembench.tables.columns import SchemaInferrer
from ensembench.tables.formats import open_table

_COLUMNS = ["x1", "x2", "label"]


def saved_points(content: bytes) -> list[tuple[float, float, int]]:
    """The points of a table with the columns x1, x2 and label. Other columns are ignored."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, "the file")).write_bytes(content)
        try:
            return _points(path)
        except InputError as error:
            raise InputError(str(error).replace(f"{folder}{os.sep}", "")) from error


def _points(path: Path) -> list[tuple[float, float, int]]:
    table = open_table(path)
    used = [[name for name in table.columns if name.strip().lower() == each] for each in _COLUMNS]
    if any(len(names) != 1 for names in used):
        found = ", ".join(list(table.columns)[:8])
        raise InputError(f"it needs the columns x1, x2 and label, once each, and has {found}.")
    if len(table.rows) > MOST_POINTS:
        raise InputError(f"it has {len(table.rows)} points, and the sheet holds {MOST_POINTS}.")
    columns = SchemaInferrer(table).columns([name for (name,) in used], numeric=True)
    points = np.column_stack([column.values for column in columns.values()]).tolist()
    for line, (x1, x2, label) in zip(table.rows, points, strict=True):
        if not (abs(x1) <= EXTENT and abs(x2) <= EXTENT and label in (0, 1)):
            raise InputError(
                f"line {line} is not two numbers from −{EXTENT} to {EXTENT}, and a label of 0 or 1."
            )
    return [(x1, x2, int(label)) for x1, x2, label in points]
