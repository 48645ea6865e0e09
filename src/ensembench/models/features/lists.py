"""An indicator for each option of a list, such as the answer to "tick all that apply"."""

from collections import Counter

import numpy as np

from ensembench.core.types import Floats, Integers
from ensembench.models.features.cells import Cells

# Rarer options are only counted, so that a column of tags cannot exhaust memory.
MOST_OPTIONS = 250


class ListFeatures:
    """The indicators of the training rows' options, and how many options a row has."""

    def __init__(self, cells: Cells) -> None:
        lists, rows = _distinct(cells)
        seen = Counter(option for row in rows for option in lists[row])
        commonest = sorted(seen, key=lambda option: (-seen[option], option))[:MOST_OPTIONS]
        self._columns = {option: column for column, option in enumerate(sorted(commonest))}

    def transform(self, cells: Cells) -> Floats:
        lists, rows = _distinct(cells)
        result = np.zeros((len(lists), len(self._columns) + 1))
        for row, options in zip(result, lists, strict=True):
            row[[self._columns[option] for option in options if option in self._columns]] = 1
            row[-1] = len(options)
        return result[rows]


def _distinct(cells: Cells) -> tuple[list[list[str]], Integers]:
    """The distinct lists, and each row's position among them. A missing list is an empty one."""
    codes, rows = np.unique(cells.codes, return_inverse=True)
    return [cells.corpus.texts[code].split(",") if code >= 0 else [] for code in codes], rows
