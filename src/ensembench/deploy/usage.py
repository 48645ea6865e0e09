"""The end of the page beside a model: the columns that it expects, and what loads it."""

import platform
import re
import shlex
from collections.abc import Iterator
from importlib import metadata

from ensembench.deploy.export import Exported
from ensembench.execution.environment import library_versions
from ensembench.tables.schema import ColumnSchema
from ensembench.tables.wording import listed

# Beyond those that decide a result, these too have objects in the file.
_ALSO_PICKLED = ("cloudpickle", "joblib", "pandas")
_MOST_LEVELS = 12
_KINDS = {
    "number": "a number",
    "category": "one of",
    "date": "a date",
    "text": "free text",
    "list": "any of",
}


def usage_markdown(exported: Exported, file_name: str) -> str:
    command = f"ensembench predict {shlex.quote(file_name)} NEW_ROWS.csv -o predictions.csv"
    versions = library_versions({*exported.libraries, *_ALSO_PICKLED})
    versions = {"ensembench": metadata.version("ensembench")} | versions
    lines = [
        "## Using the model",
        "",
        *(f"**Warning:** {_escaped(warning)}.\n" for warning in exported.warnings),
        f"    {' '.join(command.splitlines())}",
        "",
        "New rows need these columns, written as below. Any cell may be empty, and other columns "
        "are ignored.",
        "",
        "| Column | Holds |",
        "|---|---|",
        *(
            f"| {_escaped(column.name)} | {', '.join(_holds(column))} |"
            for column in exported.model.predictor.schema.features
        ),
        "",
        f"The file is a pickle, so load it only if you trust its source. It was saved by Python "
        f"{platform.python_version()}, and loads with these versions:",
        "",
        *(f"    {library}=={version}" for library, version in versions.items()),
    ]
    return "\n".join(lines) + "\n"


def _holds(column: ColumnSchema) -> Iterator[str]:
    if column.levels:
        yield f"{_KINDS[column.role]}: {listed(map(_escaped, column.levels), _MOST_LEVELS)}"
    else:
        yield _KINDS[column.role]
    if column.unit:
        yield f"in {_escaped(column.unit)}"
    if column.decimal == ",":
        yield "with a decimal comma"
    if column.date_format:
        yield _escaped(column.date_format)


def _escaped(text: str) -> str:
    """A user's text, which Markdown must show as it is."""
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))
