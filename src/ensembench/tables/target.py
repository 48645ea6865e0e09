"""Tells whether the target holds classes or a quantity, and reads it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ensembench.core.errors import InputError
from ensembench.core.task_type import TaskName
from ensembench.tables import limits
from ensembench.tables.account import describe_unit
from ensembench.tables.columns import SchemaInferrer
from ensembench.tables.labels import Target, read_classes
from ensembench.tables.numerals import is_number
from ensembench.tables.wording import counted, option, quoted, rows_named
from ensembench.tables.words import name_words

# More different numbers than these are a quantity, not grades.
_MOST_GRADES = 10
_MOST_WHOLE_GRADES_AS_IS = 20
_MOST_STRAYS = 0.05
_CLASS_WORDS = {"class", "category", "code", "type", "species", "cluster", "digit", "letter", "id"}


def read_target(
    inferrer: SchemaInferrer,
    name: str,
    *,
    task: TaskName | None,
    positive: Sequence[str] | None,
    as_written: bool,
) -> Target:
    """`as_written`: the file or the user declares that the column holds categories."""
    if task == "regression":
        return _read_quantity(inferrer, name, "as asked")
    sizes = inferrer.values(name)
    is_text = inferrer.table.declared.get(name) == "text" and not inferrer.as_is
    inferred = task is None and not (positive or as_written or is_text)
    if inferred and _is_quantity(name, sizes, inferrer.as_is):
        why = f"as it has {len(sizes):,} different numbers"
        if len(sizes) <= limits.MOST_CLASSES:
            why += f" (if they are classes, give {option('task', 'classification')})"
        return _read_quantity(inferrer, name, why)
    target = read_classes(inferrer, name, positive, as_written, asked=task is not None)
    if inferred and len(target.names) > 2 and all(map(is_number, target.names)):
        advice = f"If they are a quantity, give {option('task', 'regression')}."
        return replace(target, account=f"{target.account} {advice}")
    return target


def _is_quantity(name: str, sizes: Counter[str], as_is: bool) -> bool:
    """Whether these values, so often each, are amounts and not classes."""
    some = list(sizes)[:1000]
    if not some or sum(map(is_number, some)) < 0.8 * len(some):
        return False
    if len(sizes) > min(limits.MOST_CLASSES, max(5, sizes.total() / 2)):
        return True
    if len(sizes) <= _MOST_GRADES:
        return False
    if not all(re.fullmatch(r"-?\d+", word) for word in sizes):
        if not as_is:
            return not _is_named_as_class(name)
        if any(re.search(r"[.,]\d", word) for word in sizes):
            return True
    if as_is and len(sizes) <= _MOST_WHOLE_GRADES_AS_IS:
        return False
    return not _are_class_codes(name, sizes)


def _are_class_codes(name: str, sizes: Counter[str]) -> bool:
    # Classes that are numbered from 0 or 1 leave no number out, and unlike a count have no tail.
    numbered = any(
        set(sizes) == {str(first + number) for number in range(len(sizes))} for first in (0, 1)
    )
    even = 4 * min(sizes.values()) >= sizes.total() / len(sizes)
    padded = any(re.fullmatch(r"0\d+", word) for word in sizes)
    return (numbered and even) or padded or _is_named_as_class(name)


def _is_named_as_class(name: str) -> bool:
    return not _CLASS_WORDS.isdisjoint(name_words(name)[-1:])


def _read_quantity(inferrer: SchemaInferrer, name: str, why: str) -> Target:
    table = inferrer.table
    where = f"{table.where}, column {quoted(name)}"
    column = inferrer.quantity(name)
    values, unit = column.values.to_numpy(), column.schema.unit
    labelled = np.flatnonzero(~np.isnan(values))
    if len(column.strays) > _MOST_STRAYS * len(labelled):
        # Leaving out so many rows, such as all those with ">100", would bias every score.
        first = column.strays[0]
        raise InputError(
            f"{table.place(name, first)}: {quoted(table.columns[name][first])} is no number"
            f"{f' in {unit}' if unit else ''}, and regression needs one "
            f"({counted(len(column.strays), 'such row')}). If it means no value, give "
            f"{option('missing', 'WORD')}; for classes, give {option('task', 'classification')}."
        )
    if not len(labelled):
        raise InputError(f"{where} is empty: no row has a value.")
    y = values[labelled]
    if y.min() == y.max():
        raise InputError(
            f"{where} is constant: every value is {y[0]:,.10g}, so there is nothing to predict."
        )
    caveats = []
    if len(skipped := table.rows[np.isnan(values)]):
        caveats.append(
            f"Left out {counted(len(skipped), 'row')} with no number in column {quoted(name)}: "
            f"{rows_named(skipped)}."
        )
    account = (
        f"Target {quoted(name)} is a quantity from {y.min():,.10g} to {y.max():,.10g}"
        f"{describe_unit(unit)}: this is regression, {why}."
    )
    schema = replace(column.schema, role="target", strays=())
    return Target(labelled, y, (), account, tuple(caveats), schema)
