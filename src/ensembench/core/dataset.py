"""A classification task, as read from a table."""

from dataclasses import dataclass

import pandas as pd

from ensembench.core.types import Integers


@dataclass(frozen=True, eq=False)
class Dataset:
    """A classification task, as `load_dataset` returns it.

    Attributes
    ----------
    name : str
    X : pandas.DataFrame
        Columns are float64, or text for a category. NaN is a missing value.
    y : numpy.ndarray of int
        Each row's class, as a position in `labels`.
    labels : tuple of str
        The table's own words for the classes. Of two, the second is the positive one.
    groups, folds : numpy.ndarray of int or None
        Each row's group, and its ready-made fold.
    rows : numpy.ndarray of int or None
        Each row's position among the file's data rows, where some were left out.
    credit : str
    caveats : tuple of str
        What a reader of the results should know: duplicate rows, an id-like column, and so on.
    times : numpy.ndarray of int or None
        The rank of each row's instant, from 0. Rows of one instant share it.
    """

    name: str
    X: pd.DataFrame
    y: Integers
    labels: tuple[str, ...] = ("0", "1")
    groups: Integers | None = None
    folds: Integers | None = None
    rows: Integers | None = None
    credit: str = ""
    caveats: tuple[str, ...] = ()
    times: Integers | None = None
