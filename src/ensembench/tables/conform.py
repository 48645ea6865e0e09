"""Raw rows given at predict time. `new_rows.apply_schema` replaces this."""

from collections.abc import Collection, Mapping, Sequence

import pandas as pd

from ensembench.tables.new_rows import apply_schema
from ensembench.tables.numerals import Mark
from ensembench.tables.schema import ColumnSchema, Schema


def schema_of(
    columns: Sequence[str],
    categorical: Mapping[str, Collection[str]],
    decimal: Mark | None = None,
    missing: Collection[str] = (),
) -> Schema:
    return Schema(
        tuple(
            ColumnSchema(
                n,
                "category" if n in categorical else "number",
                decimal,
                None,
                tuple(categorical.get(n, ())),
            )
            for n in columns
        ),
        tuple(missing),
    )


def conform(
    frame: pd.DataFrame,
    columns: Sequence[str],
    categorical: Mapping[str, Collection[str]],
    *,
    decimal: Mark | None = None,
    missing: Collection[str] = (),
) -> pd.DataFrame:
    return apply_schema(schema_of(columns, categorical, decimal, missing), frame)
