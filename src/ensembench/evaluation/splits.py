"""The outer splits, and the checks that the rare class can fill them."""

import warnings
from hashlib import sha256

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold, train_test_split

from ensembench.config.schema import Outer
from ensembench.core.errors import InputError
from ensembench.core.types import Integers
from ensembench.evaluation.recipe import CodedTable
from ensembench.models.folds import (
    Split,
    class_sizes,
    forward_folds,
    make_folds,
    most_folds,
    stratified_folds,
)


def outer_splits(table: CodedTable, outer: Outer, seed: int, ready: Integers | None) -> list[Split]:
    """``ready`` is a column of ready-made folds, which replaces the protocol's."""
    if ready is not None:
        splits = _ready_made(ready)
    elif table.times is not None:
        splits = _in_time(table.y, table.times, outer)
    elif outer.holdout is not None:
        splits = [_holdout(table, outer.holdout, seed + i) for i in range(outer.repeats)]
    else:
        splits = _repeated_folds(table, outer.folds or 0, outer.repeats, seed)
    # With few groups or rows, repeats draw the same split again, which is no new evidence.
    distinct: dict[bytes, Split] = {}
    for split in splits:
        distinct.setdefault(sha256(np.sort(split[1]).tobytes()).digest(), split)
    for number, split in enumerate(distinct.values()):
        _require_both_classes(table.y, split, f"outer split {number}")
    return list(distinct.values())


def rare_classes(table: CodedTable, splits: list[Split]) -> list[tuple[int, int]]:
    """Each class that the training or the test rows of some split lack, with its size."""
    present = [np.bincount(table.y[rows], minlength=table.n_classes) for s in splits for rows in s]
    sizes = class_sizes(table.y, table.groups)
    return [(int(k), int(sizes[k])) for k in np.flatnonzero(np.min(present, axis=0) == 0)]


def check_inner_folds(table: CodedTable, splits: list[Split], folds: int, seed: int) -> None:
    for number, (train, _) in enumerate(splits):
        y, among = table.y[train], f" among the training rows of split {number}"
        groups, times = (
            None if each is None else each[train] for each in (table.groups, table.times)
        )
        _require_room(y, groups, folds, "inner folds", among)
        if times is not None:
            _require_times(times, folds, "inner folds", among)
        if groups is not None or times is not None:
            for inner in make_folds(y, groups, times, folds, seed + number):
                _require_both_classes(y, inner, f"an inner fold of outer split {number}")


def _in_time(y: Integers, times: Integers, outer: Outer) -> list[Split]:
    _require_times(times, outer.folds or 1, "folds")
    if outer.holdout is not None:
        return forward_folds(times, [1 - outer.holdout])
    return make_folds(y, None, times, outer.folds or 0, seed=0)


def _require_times(times: Integers, folds: int, what: str, among: str = "") -> None:
    if (instants := len(np.unique(times))) <= folds:
        raise InputError(
            f"{folds} {what} that follow time need {folds + 1} distinct times, and there are "
            f"{instants}{among}. Use fewer folds, or a finer column of times."
        )


def _repeated_folds(table: CodedTable, folds: int, repeats: int, seed: int) -> list[Split]:
    _require_room(table.y, table.groups, folds, "folds")
    if table.groups is None:
        splitter = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=seed)
        with warnings.catch_warnings(action="ignore"):
            return list(splitter.split(table.y, table.y))
    return [
        split
        for repeat in range(repeats)
        for split in stratified_folds(table.y, table.groups, folds, seed + repeat)
    ]


def _holdout(table: CodedTable, share: float, seed: int) -> Split:
    rows = np.arange(len(table.y))
    if table.groups is None:
        # A class of one row cannot be stratified, and stays among the training rows.
        alone = (np.bincount(table.y)[table.y] == 1) & (table.n_classes > 2)
        train, test = _split_stratified(rows[~alone], table.y[~alone], share, seed)
        return np.append(train, rows[alone]), test
    groups, group_of_row = np.unique(table.groups, return_inverse=True)
    # Whole groups are drawn, stratified by whether they hold the rare class.
    rare = table.y == np.bincount(table.y).argmin()
    holds_rare = (np.bincount(group_of_row, weights=rare) > 0).astype(np.int64)
    strata = holds_rare if most_folds(holds_rare, None) > 1 else np.zeros_like(holds_rare)
    _, test_groups = _split_stratified(np.arange(len(groups)), strata, share, seed)
    in_test = np.isin(group_of_row, test_groups)
    return rows[~in_test], rows[in_test]


def _split_stratified(items: Integers, strata: Integers, share: float, seed: int) -> Split:
    try:
        with warnings.catch_warnings(action="ignore"):
            train, test = train_test_split(
                items, test_size=share, stratify=strata, random_state=seed
            )
    except ValueError as error:
        raise InputError(f"a holdout of {share:g} cannot hold every class: {error}") from None
    return train, test


def _ready_made(ready: Integers) -> list[Split]:
    folds = np.unique(ready)
    if len(folds) < 2:
        raise InputError("the column of folds has one value; it needs at least two.")
    return [(np.flatnonzero(ready != fold), np.flatnonzero(ready == fold)) for fold in folds]


def _require_room(
    y: Integers, groups: Integers | None, folds: int, what: str, among: str = ""
) -> None:
    if (most := most_folds(y, groups)) < folds:
        unit = "rows" if groups is None else "groups"
        advice = f"Use at most {most} {what}." if most > 1 else f"It needs more {unit}."
        rule = "each class, and the rare class" if y.max() < 2 else "two classes, and the second"
        raise InputError(
            f"{folds} {what} need at least {folds} {unit} of {rule} has {most}{among}. {advice}"
        )


def _require_both_classes(y: Integers, split: Split, where: str) -> None:
    for side, rows in zip(("training", "test"), split, strict=True):
        if len(np.unique(y[rows])) < 2:
            raise InputError(
                f"the {side} rows of {where} hold one class only, so they cannot be scored. "
                "Use fewer folds, or a larger holdout."
            )
