"""The outer splits, and the checks that the table can fill them."""

import warnings
from hashlib import sha256

import numpy as np
from sklearn.model_selection import train_test_split

from ensembench.config.schema import Outer
from ensembench.core.errors import InputError
from ensembench.core.task_type import class_sizes
from ensembench.core.types import Integers
from ensembench.evaluation.recipe import CodedTable
from ensembench.models.folds import Split, Splitter, most_folds, ready_made


def outer_splits(
    table: CodedTable, outer: Outer, seed: int, ready: Integers | None, inner: int | None = None
) -> list[Split]:
    """The protocol's splits, or those of ``ready``, a column of ready-made folds.

    Under time, or with groups that were checked, they leave room for so many ``inner`` folds, and
    there may be fewer of them than the protocol asks for.
    """
    splitter = table.splitter
    if ready is not None:
        if len(splits := ready_made(ready)) < 2:
            raise InputError("the column of folds has one value; it needs at least two.")
    elif outer.holdout is None:
        _require_room(splitter, outer.folds or 0, "folds")
        splits = splitter.outer(outer.folds or 0, outer.repeats, seed, inner)
    elif table.times is not None:
        splits = splitter.in_time([1 - outer.holdout], seed, inner)
    else:
        splits = [_holdout(table, outer.holdout, seed + i) for i in range(outer.repeats)]
    if not splits:
        raise _shortage(splitter, "nested folds" if inner else "folds")
    # With few groups or rows, repeats draw the same split again, which is no new evidence.
    distinct: dict[bytes, Split] = {}
    for split in splits:
        distinct.setdefault(sha256(np.sort(split[1]).tobytes()).digest(), split)
    for number, split in enumerate(distinct.values()):
        for side, rows in zip(("training", "test"), split, strict=True):
            if not splitter.can_score(rows):
                raise InputError(
                    f"the {side} rows of outer split {number} {table.task_type.without_room}, so "
                    "they cannot be scored. Use fewer folds, or a larger holdout."
                )
    return list(distinct.values())


def rare_classes(table: CodedTable, splits: list[Split]) -> list[tuple[int, int]]:
    """Each class that the training or the test rows of some split lack, with its size."""
    if not table.task_type.has_classes:
        return []
    present = [np.bincount(table.y[rows], minlength=table.n_classes) for s in splits for rows in s]
    sizes = class_sizes(table.y, table.groups)
    return [(int(k), int(sizes[k])) for k in np.flatnonzero(np.min(present, axis=0) == 0)]


def check_inner_folds(table: CodedTable, splits: list[Split], folds: int, seed: int) -> None:
    for number, (train, _) in enumerate(splits):
        splitter, among = table.splitter.on(train), f" among the training rows of split {number}"
        _require_room(splitter, folds, "inner folds", among)
        plain = table.groups is None and table.times is None
        if not plain and not splitter.inner(folds, seed + number):
            raise _shortage(splitter, "inner folds", among)


def _holdout(table: CodedTable, share: float, seed: int) -> Split:
    rows, has_classes = np.arange(len(table.y)), table.task_type.has_classes
    if table.groups is None:
        if not has_classes:
            return _draw(rows, None, share, seed)
        # A class of one row cannot be stratified, and stays among the training rows.
        alone = (np.bincount(table.y)[table.y] == 1) & (table.n_classes > 2)
        train, test = _draw(rows[~alone], table.y[~alone], share, seed)
        return np.append(train, rows[alone]), test
    groups, group_of_row = np.unique(table.groups, return_inverse=True)
    strata = None
    if has_classes:
        # Whole groups are drawn, stratified by whether they hold the rare class.
        rare = table.y == np.bincount(table.y).argmin()
        holds_rare = (np.bincount(group_of_row, weights=rare) > 0).astype(np.int64)
        strata = holds_rare if most_folds(holds_rare, None) > 1 else np.zeros_like(holds_rare)
    _, test_groups = _draw(np.arange(len(groups)), strata, share, seed)
    in_test = np.isin(group_of_row, test_groups)
    return rows[~in_test], rows[in_test]


def _draw(items: Integers, strata: Integers | None, share: float, seed: int) -> Split:
    try:
        with warnings.catch_warnings(action="ignore"):
            train, test = train_test_split(
                items, test_size=share, stratify=strata, random_state=seed
            )
    except ValueError as error:
        fault = "be drawn" if strata is None else "hold every class"
        raise InputError(f"a holdout of {share:g} cannot {fault}: {error}") from None
    return train, test


def _require_room(splitter: Splitter, folds: int, what: str, among: str = "") -> None:
    if splitter.room < folds and not splitter.adapts:
        raise _shortage(splitter, f"{folds} {what}", among, f"Use at most {splitter.room} {what}.")


def _shortage(
    splitter: Splitter, what: str, among: str = "", advice: str = "Use fewer folds."
) -> InputError:
    error = splitter.shortage(what, among)
    if splitter.times is not None:
        return error
    if splitter.adapts or splitter.room < 2:
        advice = f"It needs more {'rows' if splitter.groups is None else 'groups'}."
    return InputError(f"{error} {advice}")
