"""Folds that fit a table: at random, with each group on one side, or following time."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    RepeatedKFold,
    RepeatedStratifiedKFold,
    StratifiedGroupKFold,
    StratifiedKFold,
)

from ensembench.core.errors import InputError
from ensembench.core.task_type import CLASSIFICATION, REGRESSION, TaskType, task_type_of_target
from ensembench.core.types import Integers, Targets
from ensembench.models.time_folds import Split as Split
from ensembench.models.time_folds import Timeline

USUAL_OUTER, USUAL_INNER = 5, 3
# For rows, for rows with repeats, and for groups.
_SPLITTERS = {
    CLASSIFICATION: (StratifiedKFold, RepeatedStratifiedKFold, StratifiedGroupKFold),
    REGRESSION: (KFold, RepeatedKFold, GroupKFold),
}
# StratifiedGroupKFold takes a quarter of a millisecond a group, and copies make most rows a group.
_MANY_GROUPS = 2_000
# A cut in time that has to move leaves this many rows of the rare class on each side, if it can.
_COMFORTABLE = 5


@dataclass(frozen=True, eq=False)
class Splitter:
    """Makes folds of some rows, from their targets, their groups and their times."""

    y: Targets
    groups: Integers | None = None
    times: Integers | None = None
    # Whether the checks ran, which may have made the groups.
    checked: bool = False

    @property
    def task_type(self) -> TaskType:
        return task_type_of_target(self.y)

    @property
    def room(self) -> int:
        return self.task_type.room(self.y, self.groups)

    @property
    def adapts(self) -> bool:
        """Whether it makes fewer folds than asked, as nobody can foresee how many would fit."""
        return self.times is not None or (self.checked and self.groups is not None)

    @cached_property
    def deals_groups(self) -> bool:
        """Whether the groups are so many that they are dealt out in turn."""
        many = self.groups is not None and len(np.unique(self.groups)) > _MANY_GROUPS
        return self.checked and many

    def on(self, rows: Integers) -> "Splitter":
        groups, times = (None if each is None else each[rows] for each in (self.groups, self.times))
        return Splitter(self.y[rows], groups, times, self.checked)

    def can_score(self, rows: Integers, least: int = 1) -> bool:
        return self.task_type.room(self.y[rows]) >= least

    def inner(self, folds: int, seed: int) -> list[Split]:
        """Folds that can all be scored: at least two, or else none."""
        if self.times is None:
            return self._at_random(folds, seed, lambda _: True)
        found = (self.in_time(_even_shares(count), seed) for count in range(folds, 1, -1))
        return next(filter(None, found), [])

    def outer(self, folds: int, repeats: int, seed: int, inner: int | None) -> list[Split]:
        """The splits of every repeat, or none. Any `inner` folds must fit their training rows."""
        if self.times is not None:
            found = (self.in_time(_even_shares(n), seed, inner) for n in range(folds, 0, -1))
            return next(filter(None, found), [])
        if self.groups is None:
            repeated = _SPLITTERS[self.task_type][1]
            splitter = repeated(n_splits=folds, n_repeats=repeats, random_state=seed)
            with warnings.catch_warnings(action="ignore"):
                return list(splitter.split(self.y, self.y))

        def can_tune(train: Integers) -> bool:
            return inner is None or not self.adapts or self.on(train).room > 1

        by_repeat = [self._at_random(folds, seed + n, can_tune) for n in range(repeats)]
        return [split for splits in by_repeat for split in splits] if all(by_repeat) else []

    def shuffled(self, folds: int, seed: int) -> list[Split]:
        """Random folds, whether or not each can be scored."""
        plain, _, grouped = _SPLITTERS[self.task_type]
        if self.deals_groups:
            return self._dealt(folds, seed)
        splitter = (plain if self.groups is None else grouped)(
            folds, shuffle=True, random_state=seed
        )
        with warnings.catch_warnings():
            # The plan has named any class that is too rare for the folds.
            warnings.filterwarnings("ignore", "The least populated class")
            return list(splitter.split(self.y, self.y, self.groups))

    def in_time(self, shares: Sequence[float], seed: int, inner: int | None = None) -> list[Split]:
        """Cut time where these shares of the rows have passed, or as near as can be scored."""
        assert self.times is not None
        timeline = Timeline(self.times, self.groups, seed)

        def to_train(rows: Integers, least: int, folds: int | None) -> bool:
            if not self.can_score(rows, least):
                return False
            return folds is None or len(self.on(rows).inner(inner or 0, seed)) >= folds

        splits = timeline.at_shares(shares)
        if all(to_train(train, 1, inner) and self.can_score(test) for train, test in splits):
            return splits
        for least, folds in dict.fromkeys([(_COMFORTABLE, inner), (1, inner), (1, inner and 2)]):
            enough = (
                partial(to_train, least=least, folds=folds),
                partial(self.can_score, least=least),
            )
            if splits := timeline.fitted(shares, *enough):
                break
        return splits

    def shortage(self, what: str, among: str = "") -> InputError:
        """Why there are no such folds."""
        both = "two classes" if self.task_type.has_classes else "two rows"
        if self.times is not None:
            unseen = "" if self.groups is None else ", of groups that the past lacks,"
            return InputError(
                f"no {what} can follow time: the past and each later period{unseen} need {both}, "
                f"and the {len(np.unique(self.times))} distinct times{among} do not allow it. Give "
                "a finer column of times or more rows, or do not split by time."
            )
        unit = "rows" if self.groups is None else "groups"
        if not self.task_type.has_classes:
            size = len(self.y if self.groups is None else np.unique(self.groups))
            have = f"there are {size} {unit}"
        else:
            rare = "rare" if self.y.max() < 2 else "second largest"
            have = f"the {rare} class has {self.room} {unit}"
        return InputError(f"{what} need {both} in each fold, and {have}{among}.")

    def _at_random(
        self, folds: int, seed: int, can_tune: Callable[[Integers], bool]
    ) -> list[Split]:
        def serve(splits: list[Split]) -> bool:
            return all(
                self.can_score(test) and self.can_score(train) and can_tune(train)
                for train, test in splits
            )

        room = self.room
        if self.groups is None:
            return self.shuffled(folds, seed) if room > 1 else []
        if folds <= room and serve(splits := self.shuffled(folds, seed)):
            return splits
        counts = range(min(folds, room), 1 if self.adapts else folds - 1, -1)
        return next(filter(serve, (self._dealt(count, seed) for count in counts)), [])

    def _dealt(self, folds: int, seed: int) -> list[Split]:
        """Deal the groups out in turn: those with the rarest class first, and the largest first."""
        assert self.groups is not None
        _, group, sizes = np.unique(self.groups, return_inverse=True, return_counts=True)
        rarest = np.full(len(sizes), len(self.y))
        if self.task_type.has_classes:
            places = np.bincount(self.y).argsort(kind="stable").argsort()
            np.minimum.at(rarest, group, places[self.y])
        order = np.lexsort([np.random.default_rng(seed).random(len(sizes)), -sizes, rarest])
        return ready_made(order.argsort()[group] % folds)


def ready_made(fold_of_row: Integers) -> list[Split]:
    folds = np.unique(fold_of_row)
    return [(np.flatnonzero(fold_of_row != n), np.flatnonzero(fold_of_row == n)) for n in folds]


def most_folds(y: Targets, groups: Integers | None) -> int:
    """How many folds these rows can fill."""
    return Splitter(y, groups).room


def make_folds(
    y: Targets,
    groups: Integers | None,
    times: Integers | None,
    folds: int,
    seed: int,
    checked: bool = False,
) -> list[Split]:
    """Folds for a stack, whose held-out rows are predicted but not scored."""
    splitter = Splitter(y, groups, times, checked)
    if times is None:
        return splitter.shuffled(folds, seed)
    splits = Timeline(times, groups, seed).at_shares(_even_shares(folds))
    if splits and all(splitter.can_score(train) and len(test) for train, test in splits):
        return splits
    if not (splits := splitter.outer(folds, 1, seed, None)):
        raise splitter.shortage("folds of a stack")
    return splits


def fitting_folds(
    y: Targets,
    groups: Integers | None,
    times: Integers | None,
    repeats: int = 1,
    ready: Integers | None = None,
) -> tuple[int, int]:
    """How many outer and inner folds fit a table at seed 0: the usual numbers, or fewer."""
    splitter = Splitter(y, groups, times, checked=True)
    outer = min(USUAL_OUTER, splitter.room)
    if ready is not None:
        splits = ready_made(ready)
    else:
        splits = splitter.outer(outer, repeats, 0, USUAL_INNER) if outer > 1 else []
        outer = len(splits) // (repeats if times is None else 1)
    inner = [
        len(part.inner(min(USUAL_INNER, part.room), number))
        for number, part in enumerate(splitter.on(train) for train, _ in splits if len(train))
    ]
    if not inner or min(inner) < 2:
        error = splitter.shortage("nested folds")
        raise error if times is not None else InputError(f"{error} That is too few: add more.")
    return max(outer, 2), min(inner)


def _even_shares(folds: int) -> list[float]:
    return [number / (folds + 1) for number in range(1, folds + 1)]
