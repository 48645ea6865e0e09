"""Columns that identify rows."""

from collections.abc import Sequence

import numpy as np

from ensembench.core.types import Floats, Integers, Targets
from ensembench.tables.checks.changes import flag, with_caveat, with_finding, without_columns
from ensembench.tables.checks.columns import CodedColumn
from ensembench.tables.checks.copies import find_copies
from ensembench.tables.dataset import Dataset, Finding
from ensembench.tables.wording import listed, quoted

_DIFFERENT = 0.9
# In fewer rows, any column may have a different value in each.
_FEWEST_ROWS = 20
_EXPECTED_MEETINGS = 8
_LONG = 1e8


def find_ids(columns: Sequence[CodedColumn], y: Targets) -> list[str]:
    # A row that was copied whole repeats its id.
    _, originals = np.unique(find_copies(columns, y), return_index=True)
    rows = np.sort(originals)
    return [c.name for c in columns if c.can_be_id and _identifies_rows(c, rows)]


def leave_out_ids(dataset: Dataset, names: Sequence[str]) -> Dataset:
    if not names:
        return dataset
    shown = listed(map(quoted, names))
    if len(names) == dataset.X.shape[1]:
        return with_caveat(dataset, f"There is nothing to predict from but ids: {shown}.")
    what = "an id" if len(names) == 1 else "ids"
    text = f"Left out {shown} as {what}: nearly every row has its own value."
    finding = Finding("id", tuple(names), text, flag("trust", names))
    return with_finding(without_columns(dataset, names, "id"), finding)


def _identifies_rows(column: CodedColumn, rows: Integers) -> bool:
    present = rows[column.codes[rows] >= 0]
    # A column that is mostly empty says something by being filled in.
    if column.levels < _DIFFERENT * len(present) or len(present) < len(rows) / 2:
        return False
    if column.named_as_id:
        return True
    if len(present) < _FEWEST_ROWS:
        return False
    if column.numbers is None:
        return True
    return column.levels == len(present) and _is_serial(column.values(present))


def _is_serial(numbers: Floats) -> bool:
    """Whether whole numbers that all differ were handed out, rather than measured."""
    low, high = numbers.min(), numbers.max()
    # Amounts drawn from so small a range would have met several times.
    if len(numbers) ** 2 / (2 * (high - low)) > _EXPECTED_MEETINGS:
        return True
    if low >= _LONG and len(f"{low:.0f}") == len(f"{high:.0f}"):
        return True
    # A table may be sorted by an amount too, but amounts crowd at the low end of their range.
    steps = np.diff(numbers)
    in_order = (steps > 0).all() or (steps < 0).all()
    return bool(in_order and np.median(numbers) - low > (high - low) / 4)
