"""Rows that are copies of one another, as opposed to rows that are equal by chance."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ensembench.core.types import Floats, Integers, Targets
from ensembench.tables.checks.changes import with_caveat, with_finding
from ensembench.tables.checks.columns import CodedColumn
from ensembench.tables.checks.groups import can_split, equal_rows, groups_of, merged, straddles
from ensembench.tables.dataset import Dataset, Finding

# Fewer distinct rows are the levels of a category, however they are written.
_FEWEST_DISTINCT = 20
# A row is unusual if a table of this size is expected to hold it again less often than this.
_UNUSUAL = 0.01
_NEVER = 1e-24
# Shares of the distinct rows.
_SOME, _MANY = 0.01, 0.05


def group_copies(dataset: Dataset, columns: Sequence[CodedColumn]) -> Dataset:
    rows = len(dataset.y)
    copies = find_copies(columns, dataset.y)
    if dataset.times is not None:
        # The same values at another time are another observation.
        copies = equal_rows([copies, dataset.times], rows)
    repeats = rows - int(copies.max()) - 1
    if not repeats:
        return dataset
    verb = "repeats" if repeats == 1 else "repeat"
    found = f"Ids aside, {repeats:,} of the {rows:,} rows {verb} an earlier row"
    if straddles(copies, dataset.folds):
        return with_caveat(dataset, f"{found}. The given folds part them, which flatters scores.")
    groups = merged(groups_of(dataset), copies)
    if groups.max() == groups_of(dataset).max():
        return dataset
    if not can_split(dataset, groups):
        why = "Kept together they would leave too few groups for folds, so scores are flattered."
        return with_caveat(dataset, f"{found}. {why}")
    text = f"{found}: copies stay on one side of every split."
    return with_finding(replace(dataset, groups=groups), Finding("copies", (), text, "--as-is"))


def find_copies(columns: Sequence[CodedColumn], y: Targets) -> Integers:
    """A number for each row, from 0, which only its copies share."""
    alone = np.arange(len(y))
    features = equal_rows((column.codes for column in columns), len(y))
    if not _FEWEST_DISTINCT <= features.max() + 1 < len(y):
        return alone
    targets = pd.factorize(y)[0]
    whole = equal_rows([features, targets], len(y))
    if _recur_evenly(np.bincount(whole)):
        return features
    _, firsts, sizes = np.unique(features, return_index=True, return_counts=True)
    expected = len(firsts) * _chances(columns, firsts)
    unusual = expected < _UNUSUAL
    recurring = unusual & (sizes > 1)
    # Among very many unusual rows, a few recur all the same.
    if recurring.sum() <= 10 * expected[unusual].sum():
        return alone
    # Columns that depend on each other make a common row seem unusual. Two things then show that
    # rows recur by chance: mostly those do that other rows nearly equal, or their targets differ.
    isolated = unusual & (_expected_from_neighbours(columns, firsts) < _UNUSUAL)
    evidence, crowded = recurring & isolated, unusual & ~isolated
    rate_if_crowded = (recurring & crowded).sum() / max(crowded.sum(), 1)
    beyond_doubt = evidence.mean() >= _MANY or (expected[evidence] < _NEVER).any()
    if not beyond_doubt and evidence.sum() <= rate_if_crowded / 3 * isolated.sum():
        return alone
    mixed = np.bincount(features[np.unique(whole, return_index=True)[1]]) > 1
    agreement = ((np.bincount(targets) / len(y)) ** 2).sum()
    judged = evidence if evidence.mean() >= _SOME else recurring
    if mixed[judged].mean() > (1 - agreement) / 5:
        return alone
    return equal_rows([np.where(recurring[features], firsts[features], alone)], len(y))


def _recur_evenly(sizes: Integers) -> bool:
    """Whether far more rows occur k times than chance allows, as after a join that doubles them.

    Independent draws from any distribution give a mixture of Poisson counts. The number f(k) of
    rows that occur k times then has f(k)² <= f(k - 1) f(k + 1) (k + 1) / k, in expectation.
    """
    f = np.append(np.bincount(sizes), 0)
    k = np.arange(2, len(f) - 1)
    allowed = np.sqrt((f[k - 1] + 1) * (f[k + 1] + 1) * (k + 1) / k)
    return bool((f[k] > 2 * allowed + 10).any())


def _chances(columns: Sequence[CodedColumn], distinct: Integers) -> Floats:
    """Each distinct row's probability, were the columns independent."""
    chances, seen = np.ones(len(distinct)), set()
    for column in columns:
        codes, levels = pd.factorize(column.codes[distinct])
        # A category that is written twice, as a code and as a name, counts once.
        if len(levels) > len(distinct) / 2 or codes.tobytes() not in seen:
            seen.add(codes.tobytes())
            chances *= _shares(column, distinct)
    return chances


def _expected_from_neighbours(columns: Sequence[CodedColumn], distinct: Integers) -> Floats:
    """How often each distinct row should recur, by the rows that differ from it in one column."""
    weights = np.random.default_rng(0).integers(2**62, size=len(columns))
    # Sums that wrap round serve as hashes, from which one column can be taken out again.
    hashes = sum(weight * c.codes[distinct] for weight, c in zip(weights, columns, strict=True))
    expected = np.zeros(len(distinct))
    for weight, column in zip(weights, columns, strict=True):
        rest = pd.factorize(hashes - weight * column.codes[distinct])[0]
        neighbours = np.bincount(rest)[rest] - 1
        expected = np.maximum(expected, neighbours * _shares(column, distinct))
    return expected


def _shares(column: CodedColumn, distinct: Integers) -> Floats:
    """For each distinct row, the chance that a new row has its value."""
    codes = column.codes[distinct] + 1
    # Where many values occur just once, a value that one row has says little of the next row.
    is_fine = (np.bincount(column.codes + 1) == 1).sum() > len(column.codes) / 4
    own = 0.999 if is_fine and column.numbers is not None else 0
    return np.asarray((np.bincount(codes)[codes] - own) / len(distinct))
