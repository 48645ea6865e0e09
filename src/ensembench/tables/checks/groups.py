"""Groups of rows that must stay on one side of a split."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ensembench.core.types import Integers
from ensembench.tables.dataset import Dataset

# Two outer folds, each with two inner ones.
_FEWEST_GROUPS_OF_A_CLASS = 4
_FEWEST_GROUPS = 10


def groups_of(dataset: Dataset) -> Integers:
    """The dataset's groups, or a group for each row."""
    return np.arange(len(dataset.y)) if dataset.groups is None else dataset.groups


def equal_rows(codes: Iterable[Integers], rows: int) -> Integers:
    """A number for each row, shared by the rows that agree in all these codes."""
    key = np.zeros(rows, dtype=np.int64)
    for each in codes:
        key, distinct = pd.factorize(key * (int(each.max()) + 2) + each + 1)
        if len(distinct) == rows:
            break
    return key


def merged(groups: Integers, codes: Integers) -> Integers:
    """The smallest groups that hold both `groups` and the rows of each code. -1 joins nothing."""
    known, first_code = codes >= 0, int(groups.max()) + 1
    nodes = first_code + int(codes.max()) + 1
    edges = (np.ones(known.sum()), (groups[known], first_code + codes[known]))
    _, component = connected_components(coo_array(edges, (nodes, nodes)), directed=False)
    return np.asarray(pd.factorize(component[groups])[0], dtype=np.int64)


def can_split(dataset: Dataset, groups: Integers) -> bool:
    """Whether folds can be made of these groups, which join some of the dataset's own."""
    sizes = np.bincount(groups)
    if len(sizes) == groups_of(dataset).max() + 1:
        return True
    if len(sizes) < _FEWEST_GROUPS or sizes.max() > len(groups) / 2:
        return False
    if not dataset.labels:
        return True
    _, firsts = np.unique(groups * len(dataset.labels) + dataset.y, return_index=True)
    holding = np.bincount(dataset.y[firsts].astype(np.int64), minlength=2)
    return bool(np.sort(holding)[-2] >= _FEWEST_GROUPS_OF_A_CLASS)


def straddles(groups: Integers, folds: Integers | None) -> bool:
    """Whether a group lies in several of the user's own folds."""
    return folds is not None and equal_rows([groups, folds], len(groups)).max() > groups.max()


def sample_groups(groups: Integers, rows: int) -> Integers:
    """About so many rows, as whole groups where those are small enough to leave many."""
    generator = np.random.default_rng(0)
    order = generator.permutation(len(groups))
    if len(groups) / (groups.max() + 1) < rows / _FEWEST_GROUPS:
        place = generator.permutation(groups.max() + 1)[groups]
        by_group = order[np.argsort(place[order], kind="stable")][:rows]
        if len(np.unique(groups[by_group])) >= _FEWEST_GROUPS:
            return by_group
    return order[:rows]
