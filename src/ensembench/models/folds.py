"""Folds: stratified ones that keep a group's rows together, or ones that follow time."""

import warnings

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from ensembench.core.types import Integers

Split = tuple[Integers, Integers]


def class_sizes(y: Integers, groups: Integers | None) -> Integers:
    """Each class's rows, or the groups that hold it."""
    if groups is None:
        return np.bincount(y, minlength=2)
    return np.bincount(np.unique(np.column_stack([y, groups]), axis=0)[:, 0], minlength=2)


def most_folds(y: Integers, groups: Integers | None) -> int:
    """How many folds can each hold two classes: the size of the second largest."""
    return int(np.sort(class_sizes(y, groups))[-2])


def stratified_folds(y: Integers, groups: Integers | None, folds: int, seed: int) -> list[Split]:
    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    with warnings.catch_warnings():
        # The plan has named any class that is too rare for the folds.
        warnings.filterwarnings("ignore", "The least populated class")
        return list(splitter(folds, shuffle=True, random_state=seed).split(y, y, groups))


def forward_folds(times: Integers, shares: list[float]) -> list[Split]:
    """Cut time where these shares of the rows have passed, and test each block on all before it.

    A cut moves to the nearest change of instant that leaves no block empty.
    """
    instants, sizes = np.unique(times, return_counts=True)
    if len(instants) <= len(shares):
        raise ValueError(f"{len(shares)} folds need {len(shares) + 1} distinct times")
    passed = np.cumsum(sizes) / len(times)
    ends: list[int] = []
    for number, share in enumerate(shares):
        earliest, latest = ends[-1] + 1 if ends else 0, len(instants) - len(shares) + number - 1
        ends.append(int(np.clip(np.abs(passed - share).argmin(), earliest, latest)))
    block = np.searchsorted(instants[ends], times)
    return [(np.flatnonzero(block <= i), np.flatnonzero(block == i + 1)) for i in range(len(ends))]


def make_folds(
    y: Integers, groups: Integers | None, times: Integers | None, folds: int, seed: int
) -> list[Split]:
    if times is None:
        return stratified_folds(y, groups, folds, seed)
    return forward_folds(times, [number / (folds + 1) for number in range(1, folds + 1)])
