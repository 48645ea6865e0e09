"""Dates that move together, such as an order's and its delivery's, as one date and the days after.

To change one of them alone gives rows that cannot occur, and makes both look decisive where only
the days between them matter. Importance, effects and reasons therefore change them in this form.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ensembench.core.types import Floats

# Two dates are linked if the days between them vary by less than this share of either's spread.
_LINKED_BELOW = 0.5
_MILLISECONDS_A_DAY = 86_400_000


@dataclass(frozen=True, eq=False)
class LinkedDates:
    """The links among the columns of a matrix whose dates are counted in days."""

    # By column: the earlier date that it is counted from, and the day to take if that is missing.
    anchors: dict[int, tuple[int, float]] = field(default_factory=dict)

    @classmethod
    def of(cls, X: Floats, dates: Sequence[int]) -> "LinkedDates":
        medians = {c: float(np.nanmedian(X[:, c])) for c in dates if not np.isnan(X[:, c]).all()}
        anchors, free = {}, list[int]()
        for column in sorted(medians, key=medians.__getitem__):
            anchor = next((each for each in free if _are_linked(X[:, [each, column]])), None)
            if anchor is None:
                free.append(column)
            else:
                anchors[column] = anchor, medians[anchor]
        return cls(anchors)

    def as_offsets(self, X: Floats) -> Floats:
        """`X` with each linked date as its days after its anchor."""
        return self._shifted(X, -1)

    def as_dates(self, X: Floats) -> Floats:
        """The reverse of `as_offsets`."""
        return self._shifted(X, 1)

    def _shifted(self, X: Floats, sign: int) -> Floats:
        X = X.copy() if self.anchors else X
        for column, (anchor, usual) in self.anchors.items():
            days = X[:, column] + sign * np.nan_to_num(X[:, anchor], nan=usual)
            # A rounding error must not move a midnight to the day before.
            X[:, column] = np.rint(days * _MILLISECONDS_A_DAY) / _MILLISECONDS_A_DAY
        return X


def _are_linked(pair: Floats) -> bool:
    known = pair[~np.isnan(pair).any(axis=1)]
    return len(known) > 1 and np.diff(known).std() < _LINKED_BELOW * known.std(axis=0).min()
