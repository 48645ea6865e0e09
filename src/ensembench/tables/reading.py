"""From a table and the roles of its columns to a dataset, with an account of every decision."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ensembench.core.errors import InputError
from ensembench.core.task_type import TaskName
from ensembench.core.types import Integers
from ensembench.tables.account import MOST_DESCRIBED, describe_columns, describe_marks
from ensembench.tables.checks import check, unchecked_caveats
from ensembench.tables.columns import Column, SchemaInferrer
from ensembench.tables.dataset import Dataset
from ensembench.tables.numerals import Mark
from ensembench.tables.raw import RawTable
from ensembench.tables.roles import usual_spellings
from ensembench.tables.schema import FEATURE_ROLES, ColumnSchema, Role, Schema
from ensembench.tables.target import read_target
from ensembench.tables.times import read_times
from ensembench.tables.wording import counted, listed, option, quoted
from ensembench.tables.words import matching_names, natural_order

_MOST_CAVEATS = 10


@dataclass(frozen=True)
class Reading:
    """A dataset, and how it was read."""

    dataset: Dataset
    # Lines to print. What needs the user's attention is in the dataset's findings and caveats.
    account: tuple[str, ...] = ()


def read_task(
    table: RawTable,
    *,
    name: str,
    target: str,
    task: TaskName | None = None,
    positive: Sequence[str] | None = None,
    drop: Sequence[str] = (),
    groups: str | None = None,
    folds: str | None = None,
    time: str | None = None,
    categorical: Sequence[str] = (),
    text: Sequence[str] = (),
    trust: Sequence[str] = (),
    missing: Sequence[str] = (),
    decimal: Mark | None = None,
    as_is: bool = False,
    credit: str = "",
    ignored: Sequence[str] = (),
) -> Reading:
    """The prediction problem in a table. The options are those of a config's dataset.

    `ignored` are columns that the table's source says are no features.
    """
    if len(table.columns) == 1:
        raise InputError(f"{table.where} needs a target and a feature. {table.lookup_hint}".strip())
    target = table.find(target, "target")
    groups = None if groups is None else table.find(groups, "groups")
    folds = None if folds is None else table.find(folds, "folds")
    time = None if time is None else table.find(time, "time")
    drop, categorical = _find_all(table, drop, "drop"), _find_all(table, categorical, "categorical")
    text, trust = _find_all(table, text, "text"), _find_all(table, trust, "trust")
    others: dict[str, Sequence[str | None]] = {
        "drop": drop,
        "groups": [groups],
        "folds": [folds],
        "time": [time],
        "text": text,
    }
    _refuse_two_roles(table, target, others, categorical)
    as_written = {*categorical, *table.nominal}

    outcome = read_target(
        SchemaInferrer(table, decimal, missing, as_is),
        target,
        task=task,
        positive=positive,
        as_written=target in as_written,
    )
    unlabelled = len(table.rows) - len(outcome.y)
    if unlabelled:
        table = table.take(outcome.labelled)
    inferrer = SchemaInferrer(table, decimal, missing, as_is)
    with_a_role = {target, groups, folds, time, *drop}
    asked_for = {*as_written, *text}
    ignored = [each for each in ignored if each not in {*with_a_role, *categorical, *text}]
    taken = {*with_a_role, *ignored, *(table.unnamed - asked_for)}
    columns = inferrer.columns([n for n in table.columns if n not in taken], as_written, text)
    if time and time not in (*drop, groups) and not as_is:
        columns = _with_time(inferrer, columns, time)
    features = {
        name: column
        for name, column in columns.items()
        if not (column.is_empty or (as_is and column.schema.role == "date"))
    }
    unnamed = table.unnamed - {*with_a_role, *columns}
    left_out = _left_out(table, columns, features, unnamed, ignored, time is not None)
    if not features:
        raise InputError(
            " ".join([f"{table.where} has no column left to predict from.", *left_out])
        )

    group_codes = None if groups is None else _codes(inferrer, groups, "groups")
    fold_codes = None if folds is None else _codes(inferrer, folds, "folds")
    if groups and group_codes is not None and fold_codes is not None:
        _refuse_split_groups(table, groups, group_codes, fold_codes)
    times = None if time is None else read_times(inferrer, time)

    about_columns = [caveat for column in columns.values() for caveat in column.caveats]
    if (more := len(about_columns) - _MOST_CAVEATS) > 0:
        about_columns[_MOST_CAVEATS:] = [f"Stray words or spellings are in {more} more columns."]
    given: dict[str | None, Role] = {groups: "group", folds: "fold", time: "time"}
    known = {name: column.schema for name, column in features.items()} | {target: outcome.column}
    schemas = (known.get(n) or ColumnSchema(n, given.get(n, "left_out")) for n in table.columns)
    schema = Schema(tuple(schemas), tuple(missing), table.has_nulls)
    dataset = Dataset(
        name,
        pd.DataFrame({name: column.values for name, column in features.items()}),
        outcome.y,
        outcome.names,
        groups=group_codes,
        folds=fold_codes,
        rows=outcome.labelled if unlabelled else None,
        credit=credit,
        caveats=(*table.caveats, *outcome.caveats, *left_out, *about_columns),
        times=times.ranks if times else None,
        schema=schema,
    )
    if as_is:
        dataset = replace(dataset, caveats=(*dataset.caveats, *unchecked_caveats(dataset)))
    else:
        dataset = check(dataset, trust=trust, dropped=_dropped(inferrer, drop))
        schema = _without_unused_values(dataset.schema or schema)
        dataset = replace(dataset, schema=schema)

    X = dataset.X
    account = [
        f"Read {table.where}: {'; '.join([*table.account, *describe_marks(columns)])}.",
        f"{counted(len(X), 'row')} and {counted(X.shape[1], 'feature')}, with "
        f"{counted(int(X.isna().to_numpy().sum()), 'missing value')}"
        + (f"; left out {counted(unlabelled, 'row')} with no label." if unlabelled else "."),
        *describe_columns(columns, schema.roles),
        *([f"Dropped: {listed(map(quoted, drop), MOST_DESCRIBED)}."] if drop else []),
        *(
            f"Column {quoted(column)} gives {counted(int(codes.max()) + 1, noun)}."
            for column, codes, noun in ((groups, group_codes, "group"), (folds, fold_codes, "fold"))
            if codes is not None
        ),
        *([times.account] if times else []),
        outcome.account,
    ]
    return Reading(dataset, tuple(account))


def _refuse_two_roles(
    table: RawTable,
    target: str,
    others: Mapping[str, Collection[str | None]],
    categorical: Collection[str],
) -> None:
    for key, names in others.items():
        if target in names:
            raise InputError(
                f"{table.where}: {quoted(target)} is both the target and in `{key}` (--{key})."
            )
    if both := [name for name in categorical if name in others["text"]]:
        raise InputError(
            f"{table.where}: {quoted(both[0])} is both in `text` (--text) and in `categorical` "
            "(--categorical)."
        )


def _with_time(
    inferrer: SchemaInferrer, columns: dict[str, Column], time: str
) -> dict[str, Column]:
    """Beside other dates the time is a feature too, for the sake of the days between them."""
    if any(column.schema.role == "date" for column in columns.values()):
        own = _typed_if_possible(inferrer, time)
        if own.schema.role == "date":
            together = columns | {time: own}
            return {name: together[name] for name in inferrer.table.columns if name in together}
    return columns


def _dropped(inferrer: SchemaInferrer, names: Sequence[str]) -> pd.DataFrame | None:
    values = {name: _typed_if_possible(inferrer, name).values for name in names}
    return pd.DataFrame(values) if values else None


def _typed_if_possible(inferrer: SchemaInferrer, name: str) -> Column:
    """A fault in a column that is no feature is no reason to refuse the table."""
    try:
        return inferrer.columns([name])[name]
    except InputError:
        return inferrer.as_written(name)


def _without_unused_values(schema: Schema) -> Schema:
    """So that the ids of a table's rows are not saved inside a model."""
    used = (*FEATURE_ROLES, "target")
    columns = (c if c.role in used else ColumnSchema(c.name, c.role) for c in schema.columns)
    return replace(schema, columns=tuple(columns))


def _find_all(table: RawTable, given: Sequence[str], key: str) -> list[str]:
    """An entry is a column's name, or failing that, several with commas between."""
    parts = [
        part
        for entry in given
        for part in ([entry] if matching_names(entry, table.columns) else entry.split(","))
        if part.strip()
    ]
    return list(dict.fromkeys(table.find(part, key) for part in parts))


def _left_out(
    table: RawTable,
    columns: dict[str, Column],
    features: Collection[str],
    unnamed: Collection[str],
    ignored: list[str],
    has_times: bool,
) -> list[str]:
    empty = [name for name, column in columns.items() if column.is_empty]
    dates = [name for name in columns if name not in features and name not in empty]
    hint = ""
    if dates and not has_times:
        hint = f" To train on the past and test on the future, give {option('time', dates[0])}."
    reasons = (
        (dates, f"for holding dates, which are no features of a table used as it is.{hint}"),
        (empty, "for having no values."),
        (
            [name for name in table.columns if name in unnamed],
            "for having no name, as with saved row numbers or ids. To use a column, name it.",
        ),
        (ignored, "which the source marks as an id or as to be ignored."),
    )
    return [
        f"Left out {listed(map(quoted, names), MOST_DESCRIBED)}, {why}"
        for names, why in reasons
        if names
    ]


def _codes(inferrer: SchemaInferrer, column: str, key: str) -> Integers:
    """0, 1, 2 and so on, in the order of the column's values."""
    table = inferrer.table
    codes, words = inferrer.words(column)
    usual = usual_spellings(inferrer.sizes(column), keep_codes=not inferrer.as_is)
    words = [word and usual[word] for word in words]
    levels = sorted(
        {word for word in words if word is not None}, key=lambda w: (natural_order(w), w)
    )
    if all(natural_order(level)[0] == 0 or inferrer.is_no_number(level) for level in levels):
        levels = [level for level in levels if not inferrer.is_no_number(level)]
    numbered = {level: number for number, level in enumerate(levels)}
    result = np.array([numbered.get(word or "", -1) for word in words], dtype=np.int64)[codes]
    if (result < 0).any():
        raise InputError(
            f"{table.place(column, int(result.argmin()))} has no value, and `{key}` (--{key}) "
            "needs one in every row that has a label."
        )
    if len(levels) < 2:
        raise InputError(
            f"{table.where}, column {quoted(column)} is {quoted(levels[0])} in every row, "
            f"and `{key}` (--{key}) needs at least two values."
        )
    return result


def _refuse_split_groups(table: RawTable, column: str, groups: Integers, folds: Integers) -> None:
    _, first_rows = np.unique(groups, return_index=True)
    if len(astray := np.flatnonzero(folds != folds[first_rows][groups])):
        raise InputError(
            f"{table.place(column, astray[0])} is in the same group as row "
            f"{table.rows[first_rows[groups[astray[0]]]]} but in another fold. "
            "With both `groups` (--groups) and `folds` (--folds), a group must lie in one fold."
        )
