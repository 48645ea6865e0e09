"""What in a user's table could make its scores mislead."""

import re

import numpy as np
import pandas as pd

from ensembench.core.types import Floats, Integers
from ensembench.datasets.raw import Cells
from ensembench.datasets.wording import listed, option, quoted

# In fewer rows, these patterns arise by chance.
_FEWEST_ROWS = 20
_GIVEAWAY = 0.98
_MANY_DUPLICATES = 0.05
_DATE_NAME = re.compile(r"(?i:(^|[\W_])date|timestamp|_(at|on)$)|[a-z]Date")
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|index)$|^id[\W_])|[a-z](Id|ID)$")


def find_hazards(X: pd.DataFrame, y: Integers, has_groups: bool) -> list[str]:
    identifiers, shared, dates, giveaways = [], [], [], []
    for name, column in X.items():
        cells, is_number = column.to_numpy(), column.dtype == np.float64
        codes, values = pd.factorize(cells, sort=is_number)
        present = cells[codes >= 0]
        if _identifies_rows(name, present, len(values)):
            identifiers.append(name)
        elif _ID_NAME.search(name) and not name.lower().endswith("index") and not has_groups:
            shared.append(name)
        if is_number and _counts_time(name, present):
            dates.append(name)
        if len(y) >= _FEWEST_ROWS and _accuracy_alone(codes, y, ordered=is_number) >= _GIVEAWAY:
            giveaways.append(name)

    hazards = []
    if identifiers:
        hazards.append(
            f"{_subject(identifiers)} like an id: nearly every row has its own value. "
            f"To leave it out, give {option('drop', identifiers[0])}."
        )
    if shared:
        hazards.append(
            f"{_subject(shared)} like an id that several rows share. To keep those rows on one "
            f"side of every split, give {option('groups', shared[0])}."
        )
    if dates:
        hazards.append(
            f"{_subject(dates)} like a date written as a number, and random folds mix earlier "
            f"and later rows. To leave it out, give {option('drop', dates[0])}."
        )
    if giveaways:
        hazards.append(
            f"{_subject(giveaways)} like a leak that gives the target away: alone, it gets at "
            f"least {_GIVEAWAY:.0%} of the rows right (balanced accuracy). If it is not known "
            f"before the outcome, give {option('drop', giveaways[0])}."
        )
    hashes = pd.util.hash_pandas_object(X, index=False).to_numpy()
    repeats = int(pd.DataFrame({"row": hashes, "y": y}).duplicated().sum())
    return hazards + duplicates_caveat(repeats, len(y))


def duplicates_caveat(repeats: int, rows: int) -> list[str]:
    if repeats < max(2, _MANY_DUPLICATES * rows):
        return []
    return [f"{repeats} rows repeat an earlier row, which flatters models that memorise."]


def _subject(names: list[str]) -> str:
    if len(names) == 1:
        return f"Column {quoted(names[0])} looks"
    return f"Each of the columns {listed(map(quoted, names))} looks"


def _identifies_rows(name: str, present: Cells, different: int) -> bool:
    is_text = present.dtype != np.float64
    if different < 0.9 * len(present) or (not is_text and (present % 1).any()):
        return False
    if _ID_NAME.search(name):
        return True
    if len(present) < _FEWEST_ROWS:
        return False
    if is_text:
        return True
    # Amounts also differ in every row, but they are not in order, dense, or all equally long.
    low, high = present.min(), present.max()
    dense = high - low < 1.2 * len(present)
    long = low >= 1e6 and len(f"{low:.0f}") == len(f"{high:.0f}")
    return different == len(present) and bool(dense or long or (np.diff(present) > 0).all())


def _counts_time(name: str, numbers: Floats) -> bool:
    """20240131, or under a telling name, a spreadsheet's day number or a Unix time."""
    if numbers.min() >= 19000101 and numbers.max() <= 21001231:
        month, day = numbers // 100 % 100, numbers % 100
        return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())
    return bool(_DATE_NAME.search(name)) and numbers.min() > 10_000


def _accuracy_alone(codes: Integers, y: Integers, ordered: bool) -> float:
    """Balanced accuracy of the best rule on one column: a vote per value, or a threshold."""
    # Row 0 counts the missing values; the other rows follow the values' order.
    counts = np.bincount(2 * (codes + 1) + y, minlength=2 * (codes.max() + 2)).reshape(-1, 2)
    totals = counts.sum(axis=0)
    shares: Floats = counts / totals
    # No row votes for itself, or a column of different values would always win.
    wins = (counts - 1) / totals > shares[:, ::-1]
    best = float((shares * wins).sum() / 2)
    if ordered and totals.min() >= 3:
        below = np.cumsum(shares[1:], axis=0)
        right = below + (below[-1] - below)[:, ::-1]
        best = max(best, float(right.max() + shares[0].max()) / 2)
    return best
