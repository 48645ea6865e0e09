"""Parquet files, with the types that they declare."""

import base64
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pandas as pd

from ensembench.tables import limits
from ensembench.tables.raw import Declared, RawTable, holds_text, name_columns, to_cells
from ensembench.tables.wording import quoted
from ensembench.tables.words import matching_names


def read_parquet(
    where: str, source: IO[bytes], wanted: Sequence[str], whole: bool
) -> Iterator[RawTable]:
    """Unless `whole`, the columns that are not `wanted` come with their names alone."""
    import pyarrow
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(source, buffer_size=2**16, pre_buffer=False)
    about, schema = file.metadata, file.schema_arrow
    if whole:
        limits.check_shape(where, about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        limits.check_unzipped(where, sum(group.total_byte_size for group in groups))
    nested = [field.name for field in schema if pyarrow.types.is_nested(field.type)]
    caveats = tuple(
        f"Left out column {quoted(name)}: it holds lists or records." for name in nested
    )
    declared = _declared(file)
    if whole or not about.num_rows:
        batches = [file.read()]
    else:
        batches = file.iter_batches(limits.piece_rows(about.num_columns), use_threads=False)
    done, needed = 0, None
    for batch in batches:
        frame = _with_index(batch.to_pandas(integer_object_nulls=True), schema, done)
        frame = frame.drop(columns=nested)
        names = [str(name) for name in frame.columns]
        table = name_columns(where, names)
        if needed is None:
            inexact = (matching_names(n, table.columns) for n in wanted if n not in table.columns)
            needed = set(table.columns if whole else wanted).union(*inexact)
        columns = {
            name: to_cells(column) if name in needed else np.full(len(frame), np.nan)
            for name, (_, column) in zip(table.columns, frame.items(), strict=True)
        }
        yield replace(
            table,
            columns=columns,
            rows=np.arange(done, done + len(frame)) + 1,
            caveats=() if done else caveats,
            declared={
                name: declared[own]
                for name, own in zip(table.columns, names, strict=True)
                if own in declared
            },
            stores_numbers=True,
            stored_as_text=frozenset(
                name
                for name, (_, column) in zip(table.columns, frame.items(), strict=True)
                if whole and holds_text(column)
            ),
            has_nulls=True,
        )
        done += len(frame)


def _declared(file: Any) -> dict[str, Declared]:
    import pyarrow

    schema = file.schema_arrow
    columns = (schema.pandas_metadata or {}).get("columns", [])
    categories = {str(each["name"]) for each in columns if each["pandas_type"] == "categorical"}
    # pyarrow reads a dictionary of numbers back as numbers, but keeps the schema that was written.
    if written := (file.metadata.metadata or {}).get(b"ARROW:schema"):
        schema = pyarrow.ipc.read_schema(pyarrow.py_buffer(base64.b64decode(written)))
    declared: dict[str, Declared] = {}
    for field in schema:
        if field.name in categories or pyarrow.types.is_dictionary(field.type):
            declared[field.name] = "category"
        elif pyarrow.types.is_date(field.type) or pyarrow.types.is_timestamp(field.type):
            declared[field.name] = "date"
    return declared


def _with_index(frame: pd.DataFrame, schema: Any, done: int) -> pd.DataFrame:
    """The index that pandas saved, as columns. Of a range, only its ends are in the file."""
    saved = (schema.pandas_metadata or {}).get("index_columns", [])
    if not saved:
        return frame
    if isinstance(span := saved[0], dict):
        if span["name"] is None:
            return frame
        values = span["start"] + span["step"] * np.arange(done, done + len(frame))
        frame = frame.set_axis(pd.Index(values, name=span["name"]))
    names = ["" if name is None else name for name in frame.index.names]
    return frame.reset_index(names=names, allow_duplicates=True)
