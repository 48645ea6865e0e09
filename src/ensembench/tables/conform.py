"""Raw rows given at predict time, typed and spelled as the training table was."""

import warnings
from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence

import numpy as np
import pandas as pd

from ensembench.core.errors import InputError
from ensembench.tables.columns import SchemaInferrer, text_series
from ensembench.tables.numerals import Mark
from ensembench.tables.raw import RawTable, to_cells
from ensembench.tables.wording import listed, quoted
from ensembench.tables.words import matching_names, meaning, spell, tidy

# Words that may be a category here, and that pandas.read_csv turns into NaN.
_LOST_BY_PANDAS = {"NA", "N/A", "n/a", "None", "null", "NULL"}


def conform(
    frame: pd.DataFrame,
    columns: Sequence[str],
    categorical: Mapping[str, Collection[str]],
    *,
    decimal: Mark | None = None,
    missing: Collection[str] = (),
) -> pd.DataFrame:
    """The training `columns` of `frame`, in order: text if `categorical` has levels, else float64.

    `decimal` and `missing` are the options that the training table was read with.
    """
    names = [tidy(str(name)) for name in frame.columns]
    found = find_columns("The rows need", names, columns)
    positions = {name: position for position, name in enumerate(names)}
    cells = {}
    for name in columns:
        column = frame.iloc[:, positions[found[name]]]
        if name in categorical and pd.api.types.is_timedelta64_dtype(column):
            # Models of format 1 took durations for categories.
            column = column.map(str, na_action="ignore")
        cells[name] = to_cells(column)
    inferrer = SchemaInferrer(
        RawTable("The rows", cells, np.arange(len(frame)) + 1), decimal, missing
    )

    numeric = [name for name in columns if name not in categorical]
    typed = inferrer.columns(numeric, numeric=True)
    for name, column in typed.items():
        if column.strays:
            place, word = (
                inferrer.table.place(name, column.strays[0]),
                cells[name][column.strays[0]],
            )
            warnings.warn(f"{place}: {quoted(word)} is no number, so it is missing.", stacklevel=2)
    values = {
        name: typed[name].values if name in typed else _restore(inferrer, name, categorical[name])
        for name in columns
    }
    return pd.DataFrame(values).set_axis(frame.index)


def find_columns(
    who_needs: str, names: Sequence[str], wanted: Sequence[str], hint: str = ""
) -> dict[str, str]:
    """For each wanted column, the one of `names` that stands for it."""
    counts = Counter(names)
    found = {name: [name] if name in counts else matching_names(name, names) for name in wanted}
    if absent := [name for name in wanted if len(found[name]) != 1 or counts[found[name][0]] > 1]:
        named = listed(map(quoted, absent), 20)
        raise InputError(f"{who_needs} exactly one column named {named}. {hint}".strip())
    return {name: matches[0] for name, matches in found.items()}


class Speller:
    """Spells a category's cells as the training table did. Unseen words stay as they are."""

    def __init__(self, levels: Collection[str]) -> None:
        self._exact = {spell(level): level for level in levels}
        self._alike = {_gist(level): level for level in levels}

    def __call__(self, inferrer: SchemaInferrer, name: str) -> pd.Series:
        codes, words = inferrer.words(name)
        spelled = [w and (self._exact.get(w) or self._alike.get(_gist(w), w)) for w in words]
        return text_series(codes, spelled)


def _gist(word: str) -> Hashable:
    return meaning(spell(word[1:-1] if len(word) > 2 and word[0] == word[-1] == "'" else word))


def _restore(inferrer: SchemaInferrer, name: str, levels: Collection[str]) -> pd.Series:
    column = Speller(levels)(inferrer, name)
    lost = _LOST_BY_PANDAS.intersection(levels)
    if len(lost) == 1 and not column.isin(lost).any():
        # An empty cell or a NaN was most likely that word; "?" was not.
        blank = [spell(cell) == "" for cell in inferrer.table.columns[name]]
        column = column.mask(np.array(blank, dtype=bool), lost.pop())
    return column
