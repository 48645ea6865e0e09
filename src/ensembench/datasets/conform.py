"""Raw rows given at predict time, typed and spelled as the training table was."""

import warnings
from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from ensembench.core.errors import InputError
from ensembench.datasets.columns import Typist, text_series
from ensembench.datasets.numerals import Mark
from ensembench.datasets.raw import RawTable, to_cells
from ensembench.datasets.wording import listed, quoted
from ensembench.datasets.words import matching_names, meaning, spell, tidy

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
    positions = {name: position for position, name in enumerate(names)}
    repeated = {name for position, name in enumerate(names) if positions[name] != position}
    found = {name: [name] if name in positions else matching_names(name, names) for name in columns}
    if absent := [name for name in columns if len(found[name]) != 1 or found[name][0] in repeated]:
        raise InputError(f"The rows need exactly one column named {listed(map(quoted, absent))}.")
    cells = {name: to_cells(frame.iloc[:, positions[found[name][0]]]) for name in columns}
    typist = Typist(RawTable("The rows", cells, np.arange(len(frame)) + 1), decimal, missing)

    numeric = [name for name in columns if name not in categorical]
    typed = typist.columns(numeric, numeric=True)
    for name, column in typed.items():
        if column.strays:
            place, word = typist.table.place(name, column.strays[0]), cells[name][column.strays[0]]
            warnings.warn(f"{place}: {quoted(word)} is no number, so it is missing.", stacklevel=2)
    values = {
        name: typed[name].values if name in typed else _respell(typist, name, categorical[name])
        for name in columns
    }
    return pd.DataFrame(values).set_axis(frame.index)


def _respell(typist: Typist, name: str, levels: Collection[str]) -> pd.Series:
    codes, words = typist.words(name)
    known = {meaning(spell(level)): level for level in levels}
    exact = {spell(level): level for level in levels}
    spelled = [word and (exact.get(word) or known.get(meaning(word), word)) for word in words]
    column = text_series(codes, spelled)
    lost = _LOST_BY_PANDAS.intersection(levels)
    if len(lost) == 1 and lost.isdisjoint(spelled):
        # An empty cell or a NaN was most likely that word; "?" was not.
        blank = [spell(cell) == "" for cell in typist.table.columns[name]]
        column = column.mask(np.array(blank, dtype=bool), lost.pop())
    return column
