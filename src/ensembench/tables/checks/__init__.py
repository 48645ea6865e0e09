"""The checks for leaks in a user's table. docs/checks.md gives their rules."""

from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from ensembench.tables.checks.columns import code_columns
from ensembench.tables.checks.copies import group_copies
from ensembench.tables.checks.drift import order_by_time
from ensembench.tables.checks.entities import group_entities
from ensembench.tables.checks.giveaways import leave_out_giveaways
from ensembench.tables.checks.ids import find_ids, leave_out_ids
from ensembench.tables.dataset import Dataset
from ensembench.tables.wording import listed, quoted

_IF_UNCHECKED = {
    "id": "Nearly every row has its own value of {columns}, as with an id.",
    "entity": "Several rows share each value of {columns}, so scores hold only for values seen.",
    "copies": "Some rows are copies of others, which flatters models that memorise.",
    "giveaway": "The target can be read off {columns}, which may not be known before the outcome.",
    "drift": "Later rows by {columns} are harder to predict, and random folds mix them in.",
}


def check(
    dataset: Dataset, *, trust: Collection[str] = (), dropped: pd.DataFrame | None = None
) -> Dataset:
    """The dataset without the columns that leak, and with the groups and times that it needs.

    `trust` names columns that stay ordinary features. `dropped` holds the columns that the user
    dropped: one of them may still say which rows belong together.
    """
    roles = dataset.schema.roles if dataset.schema else {}
    columns = code_columns(dataset.X, roles)
    ids = find_ids(columns, dataset.y)
    dataset = leave_out_ids(dataset, [name for name in ids if name not in trust])
    columns = [column for column in columns if column.name not in ids]
    dataset = group_copies(dataset, columns)
    others = [] if dropped is None else code_columns(dropped, roles)
    dataset, related = group_entities(dataset, columns, others, trust)
    dataset = leave_out_giveaways(dataset, columns, related, trust)
    dataset = order_by_time(dataset, columns, trust)
    return replace(dataset, checked=True)


def unchecked_caveats(dataset: Dataset) -> tuple[str, ...]:
    """What the checks would act on, for a table that is to be used as it is."""
    checked = check(replace(dataset, caveats=()))
    found = (
        _IF_UNCHECKED[finding.kind].format(columns=listed(map(quoted, finding.columns)))
        for finding in checked.findings
    )
    return (*found, *checked.caveats)
