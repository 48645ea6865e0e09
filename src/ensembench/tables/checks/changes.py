"""What a check can do to a dataset, and how it says so."""

import shlex
from collections.abc import Sequence
from dataclasses import replace

from ensembench.tables.dataset import Dataset, Finding
from ensembench.tables.schema import Role


def without_columns(dataset: Dataset, names: Sequence[str], role: Role) -> Dataset:
    """The dataset in which these columns have this role, and are no features."""
    schema = dataset.schema
    if schema is not None:
        columns = (replace(c, role=role) if c.name in names else c for c in schema.columns)
        schema = replace(schema, columns=tuple(columns))
    return replace(dataset, X=dataset.X.drop(columns=list(names), errors="ignore"), schema=schema)


def with_finding(dataset: Dataset, finding: Finding) -> Dataset:
    return replace(dataset, findings=(*dataset.findings, finding))


def with_caveat(dataset: Dataset, caveat: str) -> Dataset:
    """For a leak that was found, and that no split of this table can prevent."""
    return replace(dataset, caveats=(*dataset.caveats, caveat))


def flag(key: str, names: Sequence[str]) -> str:
    """An option as it is typed in a shell."""
    value = ",".join(names)
    if value.replace("_", "").replace(",", "").isalnum():
        return f"--{key} {value}"
    # Double quotes serve every shell, but leave these characters special.
    if not set(value) & set('"$`\\!'):
        return f'--{key} "{value}"'
    return f"--{key} {shlex.quote(value)}"
