"""A prediction problem, as read from a table."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from ensembench.core.task_type import TaskType, task_type_of
from ensembench.core.types import Integers, Targets
from ensembench.tables.schema import Schema


@dataclass(frozen=True)
class Finding:
    """One thing that the checks found in a user's table, and what they did about it."""

    kind: Literal["id", "entity", "copies", "giveaway", "drift"]
    columns: tuple[str, ...]
    # What was found and done, with any rough score of the other reading.
    text: str
    # The flag that undoes it, such as ``--trust ward``.
    undo: str


@dataclass(frozen=True, eq=False)
class Dataset:
    """A prediction problem, as `load_dataset` returns it.

    Attributes
    ----------
    name : str
    X : pandas.DataFrame
        A column is float64, datetime64, or text for a category, free text or a list.
    y : numpy.ndarray
        Each row's class, as a position in `labels`, or its quantity.
    labels : tuple of str
        The table's own words for the classes. Of two, the second is the positive one. A quantity
        has none.
    groups, folds : numpy.ndarray of int or None
        Each row's group, and its ready-made fold.
    rows : numpy.ndarray of int or None
        Each row's position among the file's data rows, where some were left out.
    credit : str
    caveats : tuple of str
        What a reader of the results should know: duplicate rows, an id-like column, and so on.
    times : numpy.ndarray of int or None
        The rank of each row's instant, from 0. Rows of one instant share it.
    schema : Schema or None
        How a user's table was read.
    findings : tuple of Finding
        What the checks for leaks found and did.
    checked : bool
        Whether those checks ran.
    """

    name: str
    X: pd.DataFrame
    y: Targets
    labels: tuple[str, ...] = ("0", "1")
    groups: Integers | None = None
    folds: Integers | None = None
    rows: Integers | None = None
    credit: str = ""
    caveats: tuple[str, ...] = ()
    times: Integers | None = None
    schema: Schema | None = None
    findings: tuple[Finding, ...] = ()
    checked: bool = False

    @property
    def task_type(self) -> TaskType:
        """Classification or regression."""
        return task_type_of(len(self.labels))
