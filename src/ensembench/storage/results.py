"""Reading an experiment's exports back."""

import json
import os
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ensembench.core.errors import InputError, suggest
from ensembench.core.files import check_format
from ensembench.core.outcome import COUNTS
from ensembench.records import METRIC_TITLES
from ensembench.storage.store import Store

CELL = ["dataset", "model", "strategy", "split"]
COLUMNS = {
    "scores.csv": [
        *CELL, "status", "note", "params", "n_train", "n_test", *COUNTS, *METRIC_TITLES,
        "complexity",
    ],
    "timings.csv": [*CELL, "search_seconds", "fit_seconds", "predict_seconds", "task"],
    "inner_cv.csv.gz": [*CELL, "candidate", "params", "mean_score", "fold_scores", "note"],
    "datasets.csv": [
        "dataset", "rows", "features", "categorical", "positives", "minority_share",
        "missing_cells", "duplicate_rows", "positive_label", "negative_label", "bundled",
        "credit", "caveats", "checksum",
    ],
}  # fmt: skip
_TEXT = {
    "dataset", "model", "strategy", "status", "note", "params", "task", "fold_scores",
    "positive_label", "negative_label", "credit", "caveats", "checksum",
}  # fmt: skip
_FRACTIONS = {
    *METRIC_TITLES, "mean_score", "minority_share", "search_seconds", "fit_seconds",
    "predict_seconds",
}  # fmt: skip
# A spreadsheet runs a cell that starts with one of these; a leading apostrophe keeps it text.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """One experiment: its manifest, and its exported tables as DataFrames."""

    folder: Path
    manifest: dict[str, Any]
    scores: pd.DataFrame
    timings: pd.DataFrame
    inner_cv: pd.DataFrame
    datasets: pd.DataFrame

    @property
    def name(self) -> str:
        return str(self.manifest["name"])

    @property
    def params(self) -> pd.DataFrame:
        """The chosen parameters: one row per finished task, one column per parameter."""
        finished = self.scores[self.scores["status"] == "ok"].reset_index(drop=True)
        chosen = pd.DataFrame([json.loads(text) for text in finished["params"]])
        chosen = chosen.rename(columns={name: f"param_{name}" for name in CELL})
        return pd.concat([finished[CELL], chosen], axis=1)

    def predictions(
        self, dataset: str | None = None, model: str | None = None, strategy: str | None = None
    ) -> pd.DataFrame:
        """Each test row's class, predicted class and score, read from the task store."""
        tasks = self.timings
        for column, wanted in {"dataset": dataset, "model": model, "strategy": strategy}.items():
            if wanted is not None:
                if wanted not in set(tasks[column]):
                    raise InputError(
                        f"{self.name} has no finished task for the {column} {wanted!r}. "
                        + suggest(wanted, tasks[column])
                    )
                tasks = tasks[tasks[column] == wanted]
        store = Store(self.folder.parent)
        columns = [*CELL, "row", "y_true", "y_pred", "score"]
        frames = []
        for task in tasks.to_dict("records"):
            outcome = store.read(task["task"], with_predictions=True)
            if outcome is None:
                raise InputError(
                    f"Per-row predictions are kept in {store.folder}, which lacks those of "
                    f"{task['model']} on {task['dataset']}. Run the experiment again to refill it."
                )
            frame = pd.DataFrame({**task, **outcome.predictions})[columns]
            frames.append(frame.assign(row=self._in_file(task["dataset"], frame["row"])))
        return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=columns)

    def _in_file(self, dataset: str, rows: pd.Series) -> pd.Series:
        """Positions among the file's rows, of which those with no label never reached a task."""
        skipped = self.manifest.get("unlabelled_rows", {}).get(dataset, [])
        labelled_before_each = np.array(skipped) - np.arange(len(skipped))
        return rows + np.searchsorted(labelled_before_each, rows, side="right")

    def __repr__(self) -> str:
        return f"<Results {self.name!r}: {len(self.scores)} tasks, in {self.folder}>"


def load_results(folder: str | os.PathLike[str]) -> Results:
    """Open ``results/<name>``."""
    folder = Path(folder)
    manifest = read_manifest(folder)
    tables = [read_export(folder / name, name) for name in COLUMNS]
    return Results(folder.resolve(), manifest, *tables)


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / "manifest.json"
    if not path.is_file():
        found = [*folder.glob("*/manifest.json"), *folder.parent.glob("*/manifest.json")]
        hint = suggest(folder, (str(other.parent) for other in found)) if found else ""
        raise InputError(f"{folder} holds no results: it has no manifest.json. {hint}".strip())
    try:
        manifest = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is damaged: {error}") from error
    if not isinstance(manifest, dict):
        raise InputError(f"{path} is damaged: it holds no mapping.")
    check_format(manifest.get("format"), path)
    if missing := sorted({"name", "config", "models", "data", "environment"} - set(manifest)):
        raise InputError(f"{path} is damaged: it lacks {', '.join(missing)}.")
    return manifest


def read_export(source: Any, name: str) -> pd.DataFrame:
    """Read one exported table, so that a dataset called ``NA`` or ``007`` keeps its name."""
    table = read_export_as_text(source, name)
    for column in table.columns.difference(list(_TEXT)):
        try:
            table[column] = _typed(table[column])
        except ValueError as error:
            raise InputError(f"{source} is damaged: in the column {column}, {error}.") from error
    return table


def read_export_as_text(source: Any, name: str) -> pd.DataFrame:
    try:
        table = pd.read_csv(
            source,
            usecols=COLUMNS[name],
            dtype=str,
            keep_default_na=False,
            compression="gzip" if name.endswith(".gz") else None,
        )
    except (OSError, ValueError, EOFError, zlib.error) as error:
        raise InputError(
            f"{source} is missing or damaged ({error}). Run the experiment again to rewrite it."
        ) from error
    for column in _TEXT.intersection(table.columns):
        table[column] = table[column].str.removeprefix("'")
    return table


def _typed(texts: pd.Series) -> Any:
    if texts.name == "bundled":
        return texts.str.lower() == "true"
    # Python's own parser gives back the very float that was written.
    numbers = np.array([float(text or "nan") for text in texts.tolist()])
    counts = texts.name not in _FRACTIONS and np.array_equal(numbers, numbers.round())
    return numbers.astype(np.int64) if counts else numbers
