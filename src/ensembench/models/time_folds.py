"""Folds that follow time: each trains on the past, and tests on the period that comes next."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

import numpy as np

from ensembench.core.types import Integers

Split = tuple[Integers, Integers]
# Whether some rows will do, for training or for testing.
Enough = Callable[[Integers], bool]

# With groups, at most one in this many of the past's groups is held out for a test.
_FEWEST_LOTS = 3


class Timeline:
    """Rows in order of time, to be cut into folds. A cut is the last instant before it."""

    def __init__(self, times: Integers, groups: Integers | None, seed: int) -> None:
        _, self._instant, sizes = np.unique(times, return_inverse=True, return_counts=True)
        self._passed = np.cumsum(sizes) / len(times)
        self._last = len(sizes) - 1
        self._groups = None
        if groups is not None:
            names, numbers = np.unique(groups, return_inverse=True)
            self._groups = np.random.default_rng(seed).permutation(len(names))[numbers]

    def at_shares(self, shares: Sequence[float]) -> list[Split]:
        """Cut where these shares of the rows have passed. Too few instants give no folds."""
        return self._splits(self._cuts(shares)) if len(shares) <= self._last else []

    def fitted(self, shares: Sequence[float], to_train: Enough, to_test: Enough) -> list[Split]:
        """The same, with the cuts moved until each side has enough, or none if no move helps."""
        if (folds := len(shares)) > self._last:
            return []

        def can_test(cut: int, end: int, fold: int) -> bool:
            return to_test(self._split(cut, end, fold, folds)[1])

        latest = [self._last]
        for fold in reversed(range(folds)):
            end = latest[0]
            latest.insert(0, _first(0, end, lambda c, e=end, f=fold: not can_test(c, e, f)) - 1)
            if latest[0] < 0:
                return []
        earliest = _first(
            0, latest[0] + 1, lambda cut: to_train(self._split(cut, latest[1], 0, folds)[0])
        )
        cuts = [min(max(self._nearest(shares[0]), earliest), latest[0])]
        for fold in range(1, folds):
            cut, passed = cuts[-1], self._passed[cuts[-1]]
            even = self._nearest(passed + (1 - passed) / (folds - fold + 1))
            earliest = _first(cut + 1, latest[fold], lambda e, c=cut, f=fold: can_test(c, e, f - 1))
            cuts.append(min(max(even, earliest), latest[fold]))
        splits = self._splits(cuts)
        return splits if all(to_train(train) and to_test(test) for train, test in splits) else []

    def _cuts(self, shares: Sequence[float]) -> list[int]:
        """Each at the nearest change of instant that leaves no period empty."""
        cuts: list[int] = []
        for number, share in enumerate(shares):
            earliest, latest = cuts[-1] + 1 if cuts else 0, self._last - len(shares) + number
            cuts.append(min(max(self._nearest(share), earliest), latest))
        return cuts

    def _nearest(self, share: float) -> int:
        return int(np.abs(self._passed - share).argmin())

    def _splits(self, cuts: list[int]) -> list[Split]:
        periods = enumerate(zip(cuts, [*cuts[1:], self._last], strict=True))
        return [self._split(cut, end, fold, len(cuts)) for fold, (cut, end) in periods]

    def _split(self, cut: int, end: int, fold: int, folds: int) -> Split:
        """With groups, the test has the new ones and this fold's lot of the old ones.

        The new ones alone would be none in a panel. Training loses every group that is tested.
        """
        train = self._instant <= cut
        test = ~train & (self._instant <= end)
        if (groups := self._groups) is not None:
            test &= (groups % max(folds, _FEWEST_LOTS) == fold) | ~np.isin(groups, groups[train])
            train &= ~np.isin(groups, groups[test])
        return np.flatnonzero(train), np.flatnonzero(test)


def _first(start: int, stop: int, holds: Callable[..., bool]) -> int:
    """The first number from `start` at which something holds that then goes on holding."""
    return start + bisect_left(range(start, stop), True, key=holds)
