"""Calendar parts of dates, and the days between them."""

import itertools

import numpy as np

from ensembench.core.types import Floats

# All the pairs of twelve dates. With more, those that lie nearest each other are kept.
MOST_PAIRS = 66
# Days as floats fall a little short of some whole hours.
_ROUNDING = 1e-9


class DateFeatures:
    """The dates, their differences, and the calendar parts that vary; from days since 1970."""

    def __init__(self, days: Floats) -> None:
        dated = [column[~np.isnan(column)] for column in days.T]
        self._centres = np.array([np.median(each) if len(each) else 0.0 for each in dated])
        order = np.argsort(self._centres, kind="stable")
        pairs = sorted(itertools.combinations(range(len(order)), 2), key=lambda p: p[1] - p[0])
        kept = pairs[: max(MOST_PAIRS, len(order))]
        self._earlier, self._later = order[np.array(kept, dtype=np.int64).reshape(-1, 2).T]
        parts = _calendar(days)
        self._varying = np.flatnonzero(np.fmin.reduce(parts) < np.fmax.reduce(parts))
        start = len(order) + len(kept)
        # The month, the weekday and the hour, whose effects need not follow their order.
        self.cyclic = tuple((start + np.flatnonzero(self._varying >= len(order))).tolist())

    def transform(self, days: Floats) -> Floats:
        between = days[:, self._later] - days[:, self._earlier]
        return np.hstack([days - self._centres, between, _calendar(days)[:, self._varying]])


def _calendar(days: Floats) -> Floats:
    """A block of columns for each of the day of the month, the month, the weekday and the hour."""
    whole, fraction = np.divmod(np.nan_to_num(days) + _ROUNDING, 1)
    dates = whole.astype(np.int64).astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    parts = [
        (dates - months).astype(np.int64) + 1,
        months.astype(np.int64) % 12 + 1,
        # 1 January 1970 was a Thursday, and Monday is 0.
        (whole + 3) % 7,
        np.floor(24 * fraction),
    ]
    return np.hstack([np.where(np.isnan(days), np.nan, part) for part in parts])
