"""Opening a saved drawing, also after a spreadsheet or R has saved it again."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from ensembench.core.errors import InputError
from ensembench.playground.questions import EXTENT, MOST_POINTS
from ensembench.tables.typed import read_table

_COLUMNS = ["x1", "x2", "label"]


def saved_points(content: bytes) -> list[tuple[float, float, int]]:
    """The points of a table with the columns x1, x2 and label. Other columns are ignored."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, "the file")).write_bytes(content)
        try:
            table = read_table(path)
        except InputError as error:
            raise InputError(str(error).replace(f"{folder}{os.sep}", "")) from error
    names = [str(name).strip().lower() for name in table.columns]
    if any(names.count(name) != 1 for name in _COLUMNS):
        found = ", ".join(map(str, table.columns[:8]))
        raise InputError(f"it needs the columns x1, x2 and label, once each, and has {found}.")
    if len(table) > MOST_POINTS:
        raise InputError(f"it has {len(table)} points, and the sheet holds {MOST_POINTS}.")
    numbers = table.set_axis(names, axis=1)[_COLUMNS].apply(pd.to_numeric, errors="coerce")
    points = numbers.to_numpy(float).tolist()
    for line, (x1, x2, label) in zip(table.attrs["rows"], points, strict=True):
        if not (abs(x1) <= EXTENT and abs(x2) <= EXTENT and label in (0, 1)):
            raise InputError(
                f"line {line} is not two numbers from −{EXTENT} to {EXTENT}, and a label of 0 or 1."
            )
    return [(x1, x2, int(label)) for x1, x2, label in points]
