"""The tables of results/<name>/: their columns, and their text both ways."""

import codecs
import csv
import gzip
import io
import zlib
from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ensembench.core.errors import InputError
from ensembench.core.metrics import METRICS
from ensembench.core.outcome import CELL as CELL
from ensembench.core.outcome import COUNTS
from ensembench.core.task_type import CLASSIFICATION, REGRESSION, TaskType

_FIRST_METRICS = [
    "accuracy", "balanced_accuracy", "precision", "recall", "f1", "mcc", "gmean", "roc_auc",
    "average_precision",
]  # fmt: skip
# What each table has in every format. Later columns follow these, and never move them.
COLUMNS = {
    "scores.csv": [
        *CELL, "status", "note", "params", "n_train", "n_test", *COUNTS, *_FIRST_METRICS,
        "complexity",
    ],
    "timings.csv": [*CELL, "search_seconds", "fit_seconds", "predict_seconds", "task"],
    "inner_cv.csv.gz": [*CELL, "candidate", "params", "mean_score", "fold_scores", "note"],
    "datasets.csv": [
        "dataset", "rows", "features", "categorical", "positives", "minority_share",
        "missing_cells", "duplicate_rows", "positive_label", "negative_label", "bundled",
        "credit", "caveats", "checksum",
    ],
    "details.csv.gz": [*CELL, "inner_score", "threshold", "confusion"],
    "budget.csv.gz": [*CELL, "trials", "tuned", "ensembled"],
    "importance.csv": ["column", "importance", "std"],
    "effects.csv": ["column", "value", "label", "probability"],
}  # fmt: skip
# The same for each kind of target.
_COLUMNS_BY_TASK = {
    CLASSIFICATION: COLUMNS,
    REGRESSION: COLUMNS | {
        "scores.csv": [
            *CELL, "status", "note", "params", "n_train", "n_test", *REGRESSION.metrics,
            *REGRESSION.diagnostics, "complexity",
        ],
        "datasets.csv": [
            "dataset", "rows", "features", "categorical", "target_mean", "target_std",
            "target_min", "target_max", "missing_cells", "duplicate_rows", "bundled", "credit",
            "caveats", "checksum",
        ],
        "details.csv.gz": [*CELL, "inner_score", "coverage_by_size", "baseline"],
        "effects.csv": ["column", "value", "prediction"],
    },
}  # fmt: skip
PREDICTIONS = "predictions.jsonl.gz"
MANIFEST = "manifest.json"

_TEXT = {
    "dataset", "model", "strategy", "status", "note", "params", "task", "fold_scores",
    "positive_label", "negative_label", "credit", "caveats", "checksum", "family", "confusion",
    "trial_seconds", "coverage_by_size", "baseline", "column", "value", "label",
}  # fmt: skip
_WHOLE = {
    "split", "n_train", "n_test", *COUNTS, "complexity", "candidate", "rows", "features",
    "categorical", "positives", "missing_cells", "duplicate_rows", "classes", "trials",
}  # fmt: skip
# A spreadsheet runs a cell that starts with one of these; a leading apostrophe keeps it text.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")

Row = dict[str, Any]


def render_table(
    name: str, rows: Iterable[Row], more: Sequence[str] = (), task_type: TaskType = CLASSIFICATION
) -> bytes:
    """One table's bytes. `more` are the columns that follow those of every format."""
    columns = list(dict.fromkeys([*_COLUMNS_BY_TASK[task_type][name], *more]))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(
        [as_cell(row.get(column)) if column in _TEXT else row.get(column) for column in columns]
        for row in rows
    )
    content = text.getvalue().encode()
    return gzip.compress(content, compresslevel=6, mtime=0) if name.endswith(".gz") else content


def as_cell(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value


def checksum(name: str, content: bytes) -> str:
    """Of the text, so that neither another zlib nor git's line endings change it."""
    return sha256(_text(name, content)).hexdigest()


def read_export(source: Path | bytes, name: str, more: Sequence[str] = ()) -> pd.DataFrame:
    """Read one exported table, so that a dataset called ``NA`` or ``007`` keeps its name.

    Of the columns beyond those of every format, it reads `more` and any built-in metric.
    """
    table = read_export_as_text(source, name)
    known = {*usual_columns(name, table.columns), *METRICS, *more}
    table = table[[each for each in table.columns if each in known]]
    for column in table.columns.difference(list(_TEXT)):
        try:
            table[column] = _typed(table[column])
        except ValueError as error:
            raise damaged(source, name, f"in the column {column}, {error}") from error
    return table


def read_export_as_text(source: Path | bytes, name: str) -> pd.DataFrame:
    try:
        text = _text(name, source if isinstance(source, bytes) else source.read_bytes())
        table = pd.read_csv(io.BytesIO(text), dtype=str, keep_default_na=False)
    except (OSError, ValueError, EOFError, zlib.error) as error:
        raise damaged(source, name, str(error)) from error
    if not text.endswith(b"\n"):
        raise damaged(source, name, "its last row is cut short")
    if missing := [each for each in usual_columns(name, table.columns) if each not in table]:
        raise damaged(source, name, f"it lacks the column {missing[0]}")
    # pandas fills a short row with empty cells, which would pass for missing values.
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    for number, row in enumerate(csv.reader(io.StringIO(text.decode(), newline=""))):
        if row and len(row) != table.shape[1]:
            raise damaged(source, name, f"row {number} has {len(row)} of {table.shape[1]} cells")
    for column in _TEXT.intersection(table.columns):
        table[column] = table[column].str.removeprefix("'")
    return table


def usual_columns(name: str, header: Iterable[str]) -> list[str]:
    """The table's columns for the kind of target whose table is most like this header."""
    found = set(header)
    return min((each[name] for each in _COLUMNS_BY_TASK.values()), key=lambda c: len(found ^ {*c}))


def damaged(source: Path | bytes, name: str, cause: str) -> InputError:
    place = name if isinstance(source, bytes) else source
    return InputError(
        f"{place} is missing or damaged ({cause}). Run the experiment again to rewrite it."
    )


def _text(name: str, content: bytes) -> bytes:
    content = gzip.decompress(content) if name.endswith(".gz") else content
    return content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def _typed(texts: pd.Series) -> Any:
    if texts.name == "bundled":
        return texts.str.lower() == "true"
    # Python's own parser gives back the very float that was written.
    numbers = np.array([float(text or "nan") for text in texts.tolist()])
    whole = texts.name in _WHOLE and np.array_equal(numbers, numbers.round())
    return numbers.astype(np.int64) if whole else numbers
