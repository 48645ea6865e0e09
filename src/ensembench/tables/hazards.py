"""What in a user's table could make its scores mislead."""

import re

import numpy as np
import pandas as pd

from ensembench.core.types import Floats, Integers
from ensembench.tables.raw import Cells
from ensembench.tables.wording import listed, option, quoted

# In fewer rows, these patterns arise by chance.
_FEWEST_ROWS = 20
_GIVEAWAY = 0.98
_MANY_DUPLICATES = 0.05
_DATE_NAME = re.compile(r"(?i:(^|[\W_])date|timestamp|_(at|on)$)|[a-z]Date")
_PERIOD = re.compile(r"(?i)(19|20)\d\d([-/][01]\d|[- ]?[qw]\d\d?)|(q\d[-/ ]|[01]\d/)(19|20)\d\d")
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|index)$|^id[\W_])|[a-z](Id|ID)$")


def find_hazards(X: pd.DataFrame, y: Integers, has_groups: bool, has_times: bool) -> list[str]:
    identifiers, shared, dates, periods, giveaways = [], [], [], [], []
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
        elif not is_number and len(values) > 1 and all(map(_PERIOD.fullmatch, values)):
            periods.append(name)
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
    if dates and not has_times:
        hazards.append(
            f"{_subject(dates)} like a date written as a number, and random folds mix earlier "
            f"and later rows. {time_hint(dates[0])} To leave it out, give "
            f"{option('drop', dates[0])}."
        )
    if periods and not has_times:
        hazards.append(
            f"{_subject(periods)} like periods of time, and random folds mix earlier and later "
            f"rows. {time_hint(periods[0])}"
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


def time_hint(column: str) -> str:
    return f"To train on the past and test on the future, give {option('time', column)}."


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
    """Balanced accuracy of the best rule on one column: a vote per value, or a range per class."""
    classes = int(y.max()) + 1
    totals = np.bincount(y)
    # One entry for each value and class that occur together. Value 0 is the missing one.
    pairs, counts = np.unique(classes * (codes + 1) + y, return_counts=True)
    value, label = np.divmod(pairs, classes)
    shares = counts / totals[label]
    # No row votes for itself, or a column of different values would always win.
    ranked = np.lexsort((-shares, value))
    leads = np.diff(value[ranked], prepend=-1) > 0
    runner_up = np.where(np.append(leads[1:], True), 0, np.roll(shares[ranked], -1))
    wins = leads & (((counts - 1) / totals[label])[ranked] > runner_up)
    best = float(shares[ranked][wins].sum())
    if ordered and totals.min() >= 3:
        present = value > 0
        in_ranges = _best_ranges(value[present], label[present], shares[present])
        best = max(best, in_ranges + float(shares[~present].max(initial=0)))
    return best / classes


def _best_ranges(value: Integers, label: Integers, shares: Floats) -> float:
    """The most recall in all that one range of values for each class can reach."""
    middles = {int(k): np.median(value[label == k]) for k in np.unique(label)}
    # reach[v] is the best sum for the classes so far, on the values up to v.
    reach = np.zeros(value.max() + 1)
    for k in sorted(middles, key=middles.__getitem__):
        own = np.cumsum(np.bincount(value[label == k], shares[label == k], len(reach)))
        reach = own + np.maximum.accumulate(reach - own)
    return float(reach[-1])
