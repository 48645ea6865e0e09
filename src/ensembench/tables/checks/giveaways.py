"""Columns that each give the target away, such as one that is filled in after the outcome."""

from collections.abc import Collection, Sequence
from math import lgamma, log

import numpy as np
import pandas as pd

from ensembench.core.types import Floats, Integers
from ensembench.tables.checks.changes import flag, with_finding, without_columns
from ensembench.tables.checks.columns import CodedColumn
from ensembench.tables.dataset import Dataset, Finding
from ensembench.tables.wording import listed, quoted

_BALANCED_ACCURACY = 0.98
_RANK_R2 = 0.995
_FEWEST_ROWS = 20
_FEWEST_OF_A_CLASS = 3
_MOST_ROWS = 4000


def leave_out_giveaways(
    dataset: Dataset,
    columns: Sequence[CodedColumn],
    related: Sequence[Integers],
    trust: Collection[str],
) -> Dataset:
    """`related` are groupings of rows that must not vouch for each other."""
    features = [column for column in columns if column.name in dataset.X]
    suspects, scores = features, {}
    for groups in related:
        scores = find_giveaways(dataset, suspects, groups)
        suspects = [column for column in suspects if column.name in scores]
    names = [name for name in scores if name not in trust]
    # Where most columns do it, the table is just easy.
    if not names or len(scores) > len(features) / 2:
        return dataset
    lowest = min(scores[name] for name in names)
    score = (
        f"a balanced accuracy of {100 * lowest:.0f} %"
        if dataset.labels
        else f"an R² of {lowest:.3f} on the target's ranks"
    )
    alone = f"it has {score}" if len(names) == 1 else f"each has at least {score}"
    text = f"Left out {listed(map(quoted, names))} for giving the target away: alone, {alone}."
    finding = Finding("giveaway", tuple(names), text, flag("trust", names))
    return with_finding(without_columns(dataset, names, "left_out"), finding)


def find_giveaways(
    dataset: Dataset, columns: Sequence[CodedColumn], groups: Integers
) -> dict[str, float]:
    """The columns that give the target away, each with its score alone."""
    if len(dataset.y) < _FEWEST_ROWS or not columns:
        return {}
    shuffled = np.random.default_rng(0).permutation(len(dataset.y))
    if dataset.labels:
        return _of_classes(dataset.y.astype(np.int64), columns, groups, shuffled)
    rows = shuffled[:_MOST_ROWS]
    ranks = pd.Series(dataset.y[rows]).rank().to_numpy()
    # A quantity that follows the date has a trend, which is for the check of drift.
    scores = {c.name: _r2(c.codes[rows], ranks, groups[rows]) for c in columns if c.role != "date"}
    return {name: score for name, score in scores.items() if score >= _RANK_R2}


def _of_classes(
    y: Integers, columns: Sequence[CodedColumn], groups: Integers, shuffled: Integers
) -> dict[str, float]:
    common = np.flatnonzero(np.bincount(y) >= _FEWEST_OF_A_CLASS)
    if len(common) < 2:
        return {}
    each = max(_MOST_ROWS // len(common), 50)
    rows = np.concatenate([shuffled[y[shuffled] == k][:each] for k in common])
    y, groups = np.searchsorted(common, y[rows]), pd.factorize(groups[rows])[0]
    if len(columns) * _chance_of_separating(np.bincount(y)) > 0.01:
        return {}
    scores = {}
    for column in columns:
        codes = np.unique(column.codes[rows], return_inverse=True)[1]
        score = _accuracy_of_votes(codes, y, groups)
        if column.numbers is not None:
            score = max(score, _accuracy_of_ranges(codes, column.codes[rows] < 0, y))
        if score >= _BALANCED_ACCURACY:
            scores[column.name] = score
    return scores


def _chance_of_separating(sizes: Integers) -> float:
    """Roughly how often a column of noise has all rows of the smaller classes at one end."""
    rows, rare = int(sizes.sum()), int(sizes.sum() - sizes.max())
    exactly = lgamma(rare + 1) + lgamma(rows - rare + 1) - lgamma(rows + 1)
    nearly = rare * log(2 * (1 - _BALANCED_ACCURACY))
    return float(2 * np.exp(max(exactly, nearly)))


def _accuracy_of_votes(codes: Integers, y: Integers, groups: Integers) -> float:
    """Balanced accuracy when the rows of other groups that have a row's value vote on its class."""
    totals = np.bincount(y)

    def votes(key: Integers) -> Integers:
        cells = (key.max() + 1) * len(totals)
        return np.bincount(key * len(totals) + y, minlength=cells).reshape(-1, len(totals))[key]

    def with_group(key: Integers) -> Integers:
        return np.asarray(pd.factorize(key * len(y) + groups)[0])

    # Values that no other group has vote as one: a remark may be written only for those who left.
    firsts = np.unique(with_group(codes), return_index=True)[1]
    codes = np.where(np.bincount(codes[firsts])[codes] > 1, codes + 1, 0)
    shares = (votes(codes) - votes(with_group(codes))) / totals
    right = (shares.argmax(axis=1) == y) & shares.any(axis=1)
    return float((np.bincount(y, right) / totals).mean())


def _accuracy_of_ranges(codes: Integers, missing: np.ndarray, y: Integers) -> float:
    """The best balanced accuracy with a range of values for each class, and a class for NaN."""
    totals = np.bincount(y)
    of_missing = (np.bincount(y, missing) / totals).max()
    codes, y = codes[~missing], y[~missing]
    middles = {int(k): codes[y == k].mean() for k in np.flatnonzero(np.bincount(y))}
    # reach[v] is the best sum of recalls for the classes so far, on the values below v.
    reach = np.zeros(codes.max(initial=0) + 2)
    for k in sorted(middles, key=middles.__getitem__):
        own = np.cumsum(np.bincount(codes[y == k] + 1, minlength=len(reach))) / totals[k]
        reach = own + np.maximum.accumulate(reach - own)
    return float((reach[-1] + of_missing) / len(totals))


def _r2(codes: Integers, target: Floats, groups: Integers) -> float:
    """The variance that any function of the column explains, by how little neighbours differ.

    Half the mean square of their differences estimates the rest. The rows come shuffled.
    """
    order = np.argsort(codes, kind="stable")
    steps = np.diff(target[order])[np.diff(groups[order]) != 0]
    if len(steps) < _FEWEST_ROWS - 1 or not target.var():
        return 0.0
    return float(1 - np.mean(steps**2) / 2 / target.var())
