"""A DataFrame as a file that keeps its types: JSON with a Table Schema, as pandas also writes."""

import gzip
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ensembench.tables import limits
from ensembench.tables.raw import (
    Cells,
    Declared,
    RawTable,
    holds_text,
    name_columns,
    to_cell,
    to_cells,
)

SIGNATURE = re.compile(rb'\s*\{\s*"schema"\s*:\s*\{\s*"fields"')
_NUMBERS = ("floating", "integer", "mixed-integer-float", "decimal", "timedelta", "timedelta64")
_DATES = ("datetime", "datetime64", "date")


def flat_frame(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with names that are text, and with a named index as columns."""
    names = [
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name)
        for name in frame.columns
    ]
    flat = frame.set_axis(names, axis=1)
    if named := [n for n in frame.index.names if n is not None and str(n) not in names]:
        index = pd.DataFrame({str(n): frame.index.get_level_values(n) for n in named})
        return pd.concat([index, flat.reset_index(drop=True)], axis=1)
    return flat


def frame_bytes(frame: pd.DataFrame) -> tuple[str, bytes]:
    """A file's suffix and content for this frame. Equal frames give equal bytes."""
    flat = flat_frame(frame)
    limits.check_shape("The DataFrame", *flat.shape)
    fields = [_field(name, values) for name, values in flat.items()]
    columns = [
        [None if cell != cell or cell == "" else cell for cell in to_cells(values).tolist()]
        for _, values in flat.items()
    ]
    document = {"schema": {"fields": fields}, "data": list(zip(*columns, strict=True))}
    packed = gzip.compress(json.dumps(document, separators=(",", ":")).encode(), 6, mtime=0)
    # The tenth byte names the operating system.
    return ".json.gz", packed[:9] + b"\xff" + packed[10:]


def _field(name: str, values: pd.Series) -> dict[str, Any]:
    if isinstance(values.dtype, pd.CategoricalDtype):
        levels = to_cells(values.cat.categories.to_series()).tolist()
        kind = "string" if holds_text(values) else "any"
        return {"name": name, "type": kind, "constraints": {"enum": levels}}
    held = pd.api.types.infer_dtype(values)
    kinds = {"string": "string", "boolean": "boolean"}
    kinds |= dict.fromkeys(_NUMBERS, "number") | dict.fromkeys(_DATES, "datetime")
    return {"name": name, "type": kinds.get(held, "any")}


def read_frame(where: str, content: bytes) -> Iterator[RawTable]:
    """The table in one piece. Its rows count from 1."""
    document = json.loads(content)
    fields, rows = document["schema"]["fields"], document["data"]
    limits.check_shape(where, len(rows), len(fields))
    names = [str(field["name"]) for field in fields]
    rows = [list(map(row.get, names)) if isinstance(row, dict) else row for row in rows]
    # pandas saves an index that has no name as "index".
    index = {"index"}.intersection(document["schema"].get("primaryKey", ()))
    table = name_columns(where, ["" if name in index else name for name in names])
    columns, declared = {}, {}
    for position, (name, field) in enumerate(zip(table.columns, fields, strict=True)):
        columns[name] = _cells([row[position] for row in rows])
        if kind := _declared(field, columns[name]):
            declared[name] = kind
    yield replace(
        table,
        columns=columns,
        rows=np.arange(len(rows)) + 1,
        declared=declared,
        stores_numbers=True,
        stored_as_text=frozenset(
            name
            for name, field in zip(table.columns, fields, strict=True)
            if field.get("type") == "string"
        ),
        has_nulls=True,
    )


def _cells(values: list[Any]) -> Cells:
    if all(value is None or isinstance(value, float) for value in values):
        return np.array(values, dtype=np.float64)
    return np.array([to_cell(value) for value in values], dtype=object)


def _declared(field: dict[str, Any], cells: Cells) -> Declared | None:
    """Other text than digits is left to be inferred, since pandas makes no number of "$1,200"."""
    if "enum" in field.get("constraints", {}):
        return "category"
    if field.get("type") in ("date", "datetime"):
        return "date"
    if field.get("type") == "string" and cells.dtype == object:
        return "text" if all(re.fullmatch(r"\d*", str(cell)) for cell in cells) else None
    return None
