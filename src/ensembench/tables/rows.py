"""A file of new rows. `new_rows.read_rows` replaces this."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ensembench.tables import new_rows
from ensembench.tables.conform import schema_of


def read_rows(
    path: Path, columns: Sequence[str], categorical: Mapping[str, Collection[str]], **options: Any
) -> Iterator[new_rows.Chunk]:
    return new_rows.read_rows(path, schema_of(columns, categorical), **options)
