"""Entities that several rows share, such as the patient of several visits."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from ensembench.core.types import Integers
from ensembench.tables.checks.changes import flag, with_caveat, with_finding, without_columns
from ensembench.tables.checks.columns import CodedColumn
from ensembench.tables.checks.giveaways import find_giveaways
from ensembench.tables.checks.groups import can_split, groups_of, merged, sample_groups, straddles
from ensembench.tables.checks.probe import PROBE_ROWS, Probe, random_splits, target_matrix
from ensembench.tables.dataset import Dataset, Finding
from ensembench.tables.wording import quoted

_PERSON = re.compile(
    r"(?i)(patient|subject|participant|respondent|person|customer|client|user|account|household"
    r"|employee|worker|student|player|speaker|author|device)([\W_]?(name|code|key))?"
)
_FEWEST_VALUES = 30
_ROWS_TO_A_VALUE = (1.5, 200)
# Shares of the target's variance: left within a candidate's values, and lost by grouping.
_MOST_WITHIN = 0.9
_LEAST_LOST = 0.1
_FIXED_COLUMNS = 2
# Limits on the work, which would otherwise grow with the square of the number of columns.
_MOST_COMPARED = 30
_MOST_PROBED = 3


def group_entities(
    dataset: Dataset,
    columns: Sequence[CodedColumn],
    dropped: Sequence[CodedColumn],
    trust: Collection[str],
) -> tuple[Dataset, list[Integers]]:
    """The dataset grouped by its entities, and all groupings of related rows, used or not."""
    related, across = groups_of(dataset), []
    for column in _candidates(dataset, [*columns, *dropped]):
        joined = merged(related, column.codes)
        if joined.max() == related.max():
            continue
        features = [each for each in columns if each.name in dataset.X and each is not column]
        # Entities may cross, as customers and products do, so that joined they are one group.
        crossed = not can_split(dataset, joined)
        own = merged(np.arange(len(related)), column.codes) if crossed else joined
        if (scores := _seen_and_new(dataset, column, features, related, own)) is None:
            continue
        if column.name not in trust:
            dataset = _grouped(dataset, column, *scores)
        if crossed:
            across.append(own)
        else:
            related = joined
    return dataset, [related, *across]


def _candidates(dataset: Dataset, columns: Sequence[CodedColumn]) -> list[CodedColumn]:
    """The columns that are worth a booster's time, the likeliest first."""
    groups, ranked = groups_of(dataset), []
    for column in columns:
        if column.levels < _FEWEST_VALUES or not column.can_be_id:
            continue
        fewest, most = _ROWS_TO_A_VALUE
        rows_to_a_value = (column.codes >= 0).sum() / column.levels
        if rows_to_a_value > most or (rows_to_a_value < fewest and not _is_named(column)):
            continue
        first, second = _pairs(column, groups)
        if len(first) < _FEWEST_VALUES:
            continue
        target = target_matrix(dataset, np.append(first, second))
        differences = target[: len(first)] - target[len(first) :]
        within, overall = (differences**2).mean(axis=0).sum() / 2, target.var(axis=0).sum()
        if within < _MOST_WITHIN * overall:
            ranked.append(((not _is_named(column), within / overall), column, first, second))
    ranked.sort(key=lambda each: each[0])
    likely = [
        column
        for _, column, first, second in ranked[:_MOST_COMPARED]
        if _is_named(column)
        or sum(_is_fixed(each, first, second) for each in columns if each is not column)
        >= _FIXED_COLUMNS
    ]
    return likely[:_MOST_PROBED]


def _is_named(column: CodedColumn) -> bool:
    return column.named_as_id or bool(_PERSON.fullmatch(column.name))


def _pairs(column: CodedColumn, groups: Integers) -> tuple[Integers, Integers]:
    """Random pairs of rows that share a value, and are not in one group already."""
    generator = np.random.default_rng(0)
    order = generator.permutation(len(groups))
    order = order[np.argsort(column.codes[order], kind="stable")]
    codes = column.codes[order]
    shared = (codes[1:] == codes[:-1]) & (codes[1:] >= 0) & (np.diff(groups[order]) != 0)
    chosen = generator.permutation(np.flatnonzero(shared))[:PROBE_ROWS]
    return order[chosen], order[chosen + 1]


def _is_fixed(column: CodedColumn, first: Integers, second: Integers) -> bool:
    """Whether a column that varies between the pairs hardly ever does within one."""
    one, other = column.codes[first], column.codes[second]
    between = np.count_nonzero(one != np.roll(other, 1))
    return bool(between >= 0.1 * len(one) and np.count_nonzero(one != other) <= 0.02 * between)


def _seen_and_new(
    dataset: Dataset,
    column: CodedColumn,
    features: Sequence[CodedColumn],
    related: Integers,
    entities: Integers,
) -> tuple[str, str] | None:
    """Rough scores for entities already seen and for new ones, if the new are clearly harder."""
    # With a column that gives the target away, all rows would be equally easy.
    giveaways = find_giveaways(dataset, features, entities)
    features = [each for each in features if each.name not in giveaways]
    probe = Probe(dataset, sample_groups(entities, PROBE_ROWS), leaf=5)
    as_category = replace(column, numbers=None)
    seen = probe.predict([*features, as_category], random_splits(related[probe.rows]))
    new = probe.predict(features, random_splits(entities[probe.rows]))
    if probe.errors(new).mean() - probe.errors(seen).mean() < _LEAST_LOST:
        return None
    return probe.score(seen), probe.score(new)


def _grouped(dataset: Dataset, column: CodedColumn, seen: str, new: str) -> Dataset:
    name = column.name
    found = f"Column {quoted(name)} names {column.levels:,} entities that several rows share"
    scores = f"A small model has {new} for new entities, and {seen} for those already seen."
    groups = merged(groups_of(dataset), column.codes)
    if dataset.times is not None:
        text = f"{found}: the future of all of them is scored, seen or not. {scores}"
        return with_finding(dataset, Finding("entity", (name,), text, flag("groups", [name])))
    if straddles(groups, dataset.folds):
        return with_caveat(dataset, f"{found}, and the given folds part their rows. {scores}")
    if not can_split(dataset, groups):
        return with_caveat(dataset, f"{found}, but no folds can keep their rows together. {scores}")
    text = f"{found}: each stays on one side of every split"
    if list(dataset.X) != [name]:
        dataset = without_columns(dataset, [name], "group")
        text += ", and the column is left out"
    finding = Finding("entity", (name,), f"{text}. {scores}", flag("trust", [name]))
    return with_finding(replace(dataset, groups=groups), finding)
