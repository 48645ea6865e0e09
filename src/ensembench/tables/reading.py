"""From a table and the roles of its columns to a dataset, with an account of every decision."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ensembench.core.errors import InputError
from ensembench.core.task_type import TaskName
from ensembench.core.types import Integers
from ensembench.tables.columns import Column, SchemaInferrer, usual_spellings
from ensembench.tables.dataset import Dataset
from ensembench.tables.hazards import find_hazards, time_hint
from ensembench.tables.numerals import Mark
from ensembench.tables.raw import RawTable
from ensembench.tables.schema import ColumnSchema, Role, Schema
from ensembench.tables.target import read_target
from ensembench.tables.times import read_times
from ensembench.tables.wording import counted, listed, option, quoted
from ensembench.tables.words import fold, is_no_number, matching_names, natural_order

_MOST_DESCRIBED = 40
_MOST_CAVEATS = 10


@dataclass(frozen=True)
class Reading:
    dataset: Dataset
    # Lines to print. What needs the user's attention is in the dataset's caveats.
    account: tuple[str, ...] = ()


def read_task(
    table: RawTable,
    *,
    name: str,
    target: str,
    positive: Sequence[str] | None = None,
    drop: Sequence[str] = (),
    groups: str | None = None,
    folds: str | None = None,
    time: str | None = None,
    categorical: Sequence[str] = (),
    missing: Sequence[str] = (),
    decimal: Mark | None = None,
    task: TaskName | None = None,
    text: Sequence[str] = (),
    trust: Sequence[str] = (),
    as_is: bool = False,
    credit: str = "",
    ignored: Sequence[str] = (),
) -> Reading:
    """`ignored` are columns that the table's source says are no features."""
    if len(table.columns) == 1:
        raise InputError(f"{table.where} needs a target and a feature. {table.lookup_hint}".strip())
    target = table.find(target, "target")
    groups = None if groups is None else table.find(groups, "groups")
    folds = None if folds is None else table.find(folds, "folds")
    time = None if time is None else table.find(time, "time")
    dropped = _find_all(table, drop, "drop")
    asked_for = _find_all(table, categorical, "categorical")
    as_written = {*asked_for, *table.nominal}
    roles: dict[str, Sequence[str | None]] = {
        "drop": dropped,
        "groups": [groups],
        "folds": [folds],
        "time": [time],
    }
    for key, names in roles.items():
        if target in names:
            raise InputError(
                f"{table.where}: {quoted(target)} is both the target and in `{key}` (--{key})."
            )

    _find_all(table, text, "text")
    _find_all(table, trust, "trust")
    classes = read_target(
        SchemaInferrer(table, decimal, missing, as_is),
        target,
        task=task,
        positive=positive,
        as_written=target in as_written,
    )
    unlabelled = len(table.rows) - len(classes.y)
    if unlabelled:
        table = table.take(classes.labelled)
    inferrer = SchemaInferrer(table, decimal, missing, as_is)
    with_a_role = {target, groups, folds, time, *dropped}
    ignored = [name for name in ignored if name not in {*with_a_role, *asked_for}]
    taken = {*with_a_role, *ignored, *(table.unnamed - as_written)}
    columns = inferrer.columns(
        [column for column in table.columns if column not in taken], as_written
    )
    features = {n: c.values for n, c in columns.items() if c.kind in ("number", "category")}
    left_out = _left_out(table, columns, table.unnamed - {*with_a_role, *columns}, time is not None)
    if ignored:
        left_out.append(
            f"Left out {listed(map(quoted, ignored), _MOST_DESCRIBED)}, which the source marks as "
            "an id or as to be ignored."
        )
    if not features:
        raise InputError(
            " ".join([f"{table.where} has no column left to predict from.", *left_out])
        )
    X = pd.DataFrame(features)

    group_codes = None if groups is None else _codes(inferrer, groups, "groups")
    fold_codes = None if folds is None else _codes(inferrer, folds, "folds")
    if groups and group_codes is not None and fold_codes is not None:
        _refuse_split_groups(table, groups, group_codes, fold_codes)

    times = None if time is None else read_times(inferrer, time)

    about_columns = [caveat for column in columns.values() for caveat in column.caveats]
    if (more := len(about_columns) - _MOST_CAVEATS) > 0:
        about_columns[_MOST_CAVEATS:] = [f"Stray words or spellings are in {more} more columns."]
    hazards = []
    if classes.names:
        hazards = find_hazards(X, classes.y, groups is not None, time is not None)
    given: dict[str | None, Role] = {groups: "group", folds: "fold", time: "time"}
    known = {n: _column_schema(n, columns[n]) for n in features} | {target: classes.column}
    schema = Schema(
        tuple(known.get(n) or ColumnSchema(n, given.get(n, "left_out")) for n in table.columns),
        tuple(missing),
    )
    dataset = Dataset(
        name,
        X,
        classes.y,
        classes.names,
        groups=group_codes,
        folds=fold_codes,
        rows=classes.labelled if unlabelled else None,
        credit=credit,
        caveats=(*table.caveats, *classes.caveats, *left_out, *about_columns, *hazards),
        times=times.ranks if times else None,
        schema=schema,
    )
    account = [
        f"Read {table.where}: {'; '.join([*table.account, *_marks(columns)])}.",
        f"{counted(len(X), 'row')} and {counted(X.shape[1], 'feature')}, with "
        f"{counted(int(X.isna().to_numpy().sum()), 'missing value')}"
        + (f"; left out {counted(unlabelled, 'row')} with no label." if unlabelled else "."),
        *_describe(columns),
        *([f"Dropped: {listed(map(quoted, dropped), _MOST_DESCRIBED)}."] if dropped else []),
        *(
            f"Column {quoted(column)} gives {counted(int(codes.max()) + 1, noun)}."
            for column, codes, noun in ((groups, group_codes, "group"), (folds, fold_codes, "fold"))
            if codes is not None
        ),
        *([times.account] if times else []),
        classes.account,
    ]
    return Reading(dataset, tuple(account))


def _column_schema(name: str, column: Column) -> ColumnSchema:
    if column.kind == "number":
        return ColumnSchema(name, "number", column.evidence.mark, column.unit)
    return ColumnSchema(name, "category", levels=tuple(sorted(column.values.dropna().unique())))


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
    table: RawTable, columns: dict[str, Column], unnamed: frozenset[str], has_times: bool
) -> list[str]:
    def of_kind(kind: str) -> list[str]:
        return [name for name, column in columns.items() if column.kind == kind]

    dates = of_kind("date")
    first = dates[0] if dates else ""
    hint = "." if has_times else f", which random folds would mix. {time_hint(first)}"
    reasons = (
        (
            dates,
            f"for holding dates{hint} To use a date as a feature, turn it into numbers such as "
            f"an age or a month, or give {option('categorical', first)}.",
        ),
        (of_kind("empty"), "for having no values."),
        (
            [name for name in table.columns if name in unnamed],
            "for having no name, as with saved row numbers or ids. To use a column, name it.",
        ),
    )
    return [f"Left out {listed(map(quoted, names))} {why}" for names, why in reasons if names]


def _codes(inferrer: SchemaInferrer, column: str, key: str) -> Integers:
    """0, 1, 2 and so on, in the order of the column's values."""
    table = inferrer.table
    codes, words = inferrer.words(column)
    words = usual_spellings(words, np.bincount(codes).tolist(), fold)
    levels = sorted(
        {word for word in words if word is not None}, key=lambda w: (natural_order(w), w)
    )
    if all(natural_order(level)[0] == 0 or is_no_number(level) for level in levels):
        levels = [level for level in levels if not is_no_number(level)]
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


def _marks(columns: dict[str, Column]) -> list[str]:
    marks = {column.evidence.mark for column in columns.values() if column.kind == "number"}
    names = [name for mark, name in ((".", "point"), (",", "comma")) if mark in marks]
    return [f"decimal mark: {' or '.join(names)}"] if names else []


def _describe(columns: dict[str, Column]) -> list[str]:
    """A line for each column, or when there are very many, for those that stand out."""
    shown = columns
    summary = []
    if len(columns) > _MOST_DESCRIBED:
        notable = [n for n, c in columns.items() if c.kind != "number" or c.values.hasnans]
        shown = {name: columns[name] for name in notable[:_MOST_DESCRIBED]}
        kinds = Counter(column.kind for name, column in columns.items() if name not in shown)
        rest = ", ".join(f"{count:,} of type {kind}" for kind, count in kinds.items())
        complete = ", none with a missing value" if len(shown) == len(notable) else ""
        summary = [f"  {'The other columns' if shown else 'Columns'}: {rest}{complete}."]
    width = min(30, max(map(len, shown), default=0))
    return [f"  {name:<{width}}  {_type_of(column)}" for name, column in shown.items()] + summary


def _type_of(column: Column) -> str:
    if column.kind in ("date", "empty"):
        return f"{column.kind}, left out"
    levels = column.values.dropna().unique()
    if column.kind == "category":
        words = [quoted(level) for level in levels if is_no_number(level)]
        parts = [f"category, {counted(len(levels), 'level')}"]
        parts += [f"{listed(words)} kept as a word"] if words else []
    else:
        units = {"": "", "%": " (percentages, read as fractions)"}
        parts = [f"number{units.get(column.unit, f' (in {column.unit})')}"]
        parts += ["constant"] if len(levels) == 1 else []
    gaps = int(column.values.isna().sum())
    return ", ".join([*parts, f"{gaps:,} missing"] if gaps else parts)
