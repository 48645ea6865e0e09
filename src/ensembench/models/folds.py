"""Stratified folds that keep a group's rows together."""

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from ensembench.core.types import Integers

Split = tuple[Integers, Integers]


def most_folds(y: Integers, groups: Integers | None) -> int:
    """How many folds can each hold both classes: the rarer class's rows, or its groups."""
    if groups is None:
        return int(np.bincount(y, minlength=2).min())
    return min(len(np.unique(groups[y == label])) for label in (0, 1))


def stratified_folds(y: Integers, groups: Integers | None, folds: int, seed: int) -> list[Split]:
    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    return list(splitter(folds, shuffle=True, random_state=seed).split(y, y, groups))
