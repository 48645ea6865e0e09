"""Drift: a date that stamps the rows, whose future is harder to predict than random rows are."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ensembench.core.types import Integers
from ensembench.tables.checks.changes import flag, with_finding
from ensembench.tables.checks.columns import CodedColumn
from ensembench.tables.checks.groups import groups_of, sample_groups
from ensembench.tables.checks.probe import PROBE_ROWS, Probe, Split, random_splits
from ensembench.tables.dataset import Dataset, Finding
from ensembench.tables.wording import counted, quoted

_BIRTH = re.compile(r"(?i)birth|(^|[\W_])(born|dob|bday)($|[\W_])|geburt|geboorte|naiss|nacim|nasc")
_GENERATION_IN_DAYS = 25 * 365
_FEWEST_INSTANTS = 6
_MOST_MISSING = 0.05
_FEWEST_TESTED = 25
_MOST_PROBED = 2
# The future is clearly harder by this share of the target's variance, and so many standard errors.
_LEAST_LOST = 0.05
_STANDARD_ERRORS = 3


def order_by_time(
    dataset: Dataset, columns: Sequence[CodedColumn], trust: Collection[str]
) -> Dataset:
    if dataset.times is not None or dataset.folds is not None:
        return dataset
    features = [column for column in columns if column.name in dataset.X]
    stamps = sorted(filter(_stamps_rows, features), key=_orderliness, reverse=True)
    for stamp in stamps[:_MOST_PROBED]:
        # A row with no date counts as the oldest, and so is never tested.
        times = np.maximum(stamp.codes, 0)
        if (scores := _random_and_future(dataset, features, times)) is None:
            continue
        if stamp.name in trust:
            # Another date of the same rows would only bring the same order back.
            return dataset
        text = (
            f"Later rows by {quoted(stamp.name)} are harder to predict than random ones, so "
            "models train on the past and are tested on the future"
        )
        if undated := int((stamp.codes < 0).sum()):
            text += f", with {counted(undated, 'undated row')} taken as the oldest"
        text += f". A small model has {scores[1]} there, and {scores[0]} on random rows."
        finding = Finding("drift", (stamp.name,), text, flag("trust", [stamp.name]))
        return with_finding(replace(dataset, times=times), finding)
    return dataset


def _stamps_rows(column: CodedColumn) -> bool:
    if column.role != "date" or column.numbers is None or column.levels < _FEWEST_INSTANTS:
        return False
    if _BIRTH.search(column.name) or (column.codes < 0).mean() > _MOST_MISSING:
        return False
    # Dates that span generations, in no order, are births or the like under another name.
    return bool(np.ptp(column.numbers) < _GENERATION_IN_DAYS or _orderliness(column) > 0.9)


def _orderliness(column: CodedColumn) -> float:
    """The share of the steps from row to row that go the commoner way."""
    steps = np.diff(column.codes[column.codes >= 0])
    return float(max((steps > 0).sum(), (steps < 0).sum()) / np.count_nonzero(steps))


def _random_and_future(
    dataset: Dataset, features: Sequence[CodedColumn], times: Integers
) -> tuple[str, str] | None:
    """Rough scores of the later rows in random folds and from the past, if clearly different."""
    groups = groups_of(dataset)
    # Small leaves would carry the noise of the last few days into all of the future.
    probe = Probe(dataset, sample_groups(groups, PROBE_ROWS), leaf=20)
    splits = _forward_splits(times[probe.rows], groups[probe.rows])
    if not all(_can_score(dataset, probe.rows[side]) for split in splits for side in split):
        return None
    future = probe.predict(features, splits)
    # More training rows would make the random folds easier for no reason of time.
    size = sum(len(train) for train, _ in splits) // len(splits)
    mixed = [(train[:size], test) for train, test in random_splits(groups[probe.rows])]
    at_random = probe.predict(features, mixed)
    tested = ~np.isnan(future[:, 0])
    at_random[~tested] = np.nan
    errors = probe.errors(at_random)[tested]
    lost = probe.errors(future)[tested] - errors
    if lost.mean() < max(_LEAST_LOST, _STANDARD_ERRORS * lost.std() / np.sqrt(len(lost))):
        return None
    # Random folds flatter nothing if they do no better than the mean.
    if errors.mean() >= probe.errors(probe.truth.mean(axis=0))[tested].mean():
        return None
    return probe.score(at_random), probe.score(future)


def _forward_splits(times: Integers, groups: Integers) -> list[Split]:
    """The last two quarters, each predicted from what came before it.

    Where groups last through time, a third of them is tested, and training goes without those.
    """
    block = np.searchsorted(np.quantile(times, [0.5, 0.75], method="lower"), times)
    splits = []
    for k in (1, 2):
        test = (block == k) & (~np.isin(groups, groups[block < k]) | (groups % 3 == k))
        train = (block < k) & ~np.isin(groups, groups[test])
        splits.append((np.flatnonzero(train), np.flatnonzero(test)))
    return splits


def _can_score(dataset: Dataset, rows: Integers) -> bool:
    if len(rows) < _FEWEST_TESTED:
        return False
    sizes = np.unique(dataset.y[rows], return_counts=True)[1]
    return bool(len(rows) - sizes.max() >= 3)
