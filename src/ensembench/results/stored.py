"""Reading an experiment's exports back."""

import gzip
import json
import os
import zlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ensembench.core.errors import InputError, suggest
from ensembench.core.files import check_format
from ensembench.core.metrics import Metric, cost_metric
from ensembench.core.prediction import HeldOut, Prediction
from ensembench.core.task_type import TASK_TYPES, TaskType
from ensembench.core.types import Integers, Targets
from ensembench.datasets.catalogue import find_entry
from ensembench.migrations import format_1, format_2
from ensembench.results import arrays
from ensembench.results.store import Store
from ensembench.results.tables import (
    CELL,
    COLUMNS,
    MANIFEST,
    PREDICTIONS,
    checksum,
    damaged,
    read_export,
    render_table,
)
from ensembench.tables.dataset import Finding
from ensembench.tables.schema import Schema

__all__ = ["CELL", "StoredResults", "read_export", "read_manifest", "read_results"]

Files = dict[str, bytes]
MORE_TIMINGS = ("total_seconds", "trial_seconds")
MORE_FACTS = ("classes", "family")
_ALWAYS = ("scores.csv", "timings.csv", "inner_cv.csv.gz", "datasets.csv")


@dataclass(frozen=True, eq=False, repr=False)
class StoredResults:
    """One experiment's exports. The public `Results` adds its report and its model."""

    folder: Path
    manifest: dict[str, Any]
    scores: pd.DataFrame
    timings: pd.DataFrame
    inner_cv: pd.DataFrame
    datasets: pd.DataFrame
    # The other exports, parsed when they are asked for.
    _files: Files = field(default_factory=dict)

    @property
    def name(self) -> str:
        """The experiment's name, which is its folder's."""
        return str(self.manifest["name"])

    @property
    def task_type(self) -> TaskType:
        """Whether it predicts classes or quantities."""
        return TASK_TYPES[self.manifest["task"]]

    @cached_property
    def metrics(self) -> dict[str, Metric]:
        """What is known of each metric in `scores`, by its column."""
        return _metrics(self.manifest)

    @property
    def metric(self) -> Metric:
        """The headline metric."""
        return self.metrics[self.manifest["metric"]]

    @property
    def params(self) -> pd.DataFrame:
        """The chosen parameters: one row per finished cell, one column per parameter."""
        finished = self.scores[self.scores["status"] == "ok"].reset_index(drop=True)
        chosen = pd.DataFrame([json.loads(text) for text in finished["params"]])
        chosen = chosen.rename(columns={name: f"param_{name}" for name in CELL})
        return pd.concat([finished[CELL], chosen], axis=1)

    @cached_property
    def details(self) -> pd.DataFrame:
        """Each finished cell's inner score, threshold as a probability, and confusion matrix."""
        table = self._table("details.csv.gz")
        return format_1.details(self.scores, self.inner_cv) if table is None else table

    @cached_property
    def budget(self) -> pd.DataFrame:
        """For each cell of a search and each number of trials: its score, and its CPU seconds."""
        name = "budget.csv.gz"
        table = read_export(self._files.get(name) or render_table(name, []), name)
        spent = {
            tuple(cell): np.cumsum(json.loads(text))
            for *cell, text in self.timings[[*CELL, "trial_seconds"]].to_numpy().tolist()
            if text
        }
        steps = table[[*CELL, "trials"]].to_numpy().tolist()
        return table.assign(seconds=[spent[tuple(cell)][trials - 1] for *cell, trials in steps])

    @property
    def importance(self) -> pd.DataFrame | None:
        """How much the best model's score worsens when each column is shuffled, if measured."""
        return self._table("importance.csv")

    @property
    def effects(self) -> pd.DataFrame | None:
        """The best model's mean prediction as each of its top columns varies, if measured."""
        return self._table("effects.csv")

    @property
    def has_predictions(self) -> bool:
        """Whether the folder itself holds the predictions, so that they need no task store."""
        return PREDICTIONS in self._files

    def labels(self, dataset: str) -> list[str]:
        """The dataset's classes in its own words. Of two, the second is the positive one."""
        return list(self.manifest["labels"][dataset])

    def schema(self, dataset: str) -> Schema | None:
        """How a user's table was read. A bundled one has no schema."""
        stored = self.manifest.get("schemas", {}).get(dataset)
        return None if stored is None else Schema.from_json(stored)

    def findings(self, dataset: str) -> list[Finding]:
        """What the checks for leaks found in the dataset, and what they did."""
        stored = self.manifest.get("findings", {}).get(dataset, [])
        return [Finding(**each | {"columns": tuple(each["columns"])}) for each in stored]

    def target(self, dataset: str) -> str | None:
        """The column that is predicted in a user's table, or a bundled quantity in words."""
        sources = {source["name"]: source for source in self.manifest["config"]["datasets"]}
        target: str | None = sources[dataset].get("target")
        if name := sources[dataset].get("catalogue"):
            target = find_entry(name).quantity or None
        return target

    def predictions(
        self, dataset: str | None = None, model: str | None = None, strategy: str | None = None
    ) -> pd.DataFrame:
        """What each model predicted for each of its test rows.

        Parameters
        ----------
        dataset, model, strategy : str, optional
            Keep only these.

        Returns
        -------
        pandas.DataFrame
            The cell; ``row``, the position in the file; ``y_true`` and ``y_pred``, as positions in
            `labels`; ``score``, with two classes; and ``p_<label>`` for each class. A quantity has
            ``y_true``, ``y_pred``, and the ``lower`` and ``upper`` end of its 90 % interval.
        """
        frames = []
        for task in self._tasks(dataset, model, strategy):
            test = self._test(task)
            columns = {name: task[name] for name in CELL} | {
                "row": self._in_file(task["dataset"], test.rows),
                "y_true": test.y,
                "y_pred": test.prediction.labels,
            }
            more = _more_columns(test.prediction, self.labels(task["dataset"]))
            frames.append(pd.DataFrame(columns | more))
        if not frames:
            return pd.DataFrame(columns=[*CELL, "row", "y_true", "y_pred", "score"])
        return pd.concat(frames, ignore_index=True)

    def outer(self, dataset: str, model: str, strategy: str) -> list[tuple[Targets, Prediction]]:
        """The true values and the predictions, split by split."""
        tests = map(self._test, self._tasks(dataset, model, strategy))
        return [(test.y, test.prediction) for test in tests]

    def _tasks(self, *wanted: str | None) -> list[dict[str, Any]]:
        tasks = self.timings
        for column, name in zip(CELL, wanted, strict=False):
            if name is not None:
                if name not in set(tasks[column]):
                    raise InputError(
                        f"{self.name} has no finished task for the {column} {name!r}. "
                        + suggest(name, tasks[column])
                    )
                tasks = tasks[tasks[column] == name]
        return list(tasks.to_dict("records"))

    def _test(self, task: dict[str, Any]) -> HeldOut:
        if (test := exported_answers(self, task["task"])) is not None:
            return test
        store = Store(self.folder.parent)
        outcome = store.read(task["task"], with_answers=True)
        if outcome is None or outcome.test is None:
            raise InputError(
                f"Per-row predictions are kept in {store.folder}, which lacks those of "
                f"{task['model']} on {task['dataset']}. Run the experiment again to refill it."
            )
        return outcome.test

    @cached_property
    def _answers(self) -> dict[str, Any]:
        lines = gzip.decompress(self._files.get(PREDICTIONS, b"")).splitlines()
        return {each["task"]: each for each in map(json.loads, lines)}

    def _table(self, name: str) -> pd.DataFrame | None:
        return read_export(self._files[name], name) if name in self._files else None

    def _in_file(self, dataset: str, rows: Integers) -> Integers:
        """Positions among the file's rows, of which those with no label never reached a task."""
        skipped = self.manifest.get("unlabelled_rows", {}).get(dataset, [])
        labelled_before_each = np.array(skipped) - np.arange(len(skipped))
        return rows + np.searchsorted(labelled_before_each, rows, side="right")


def _more_columns(prediction: Prediction, labels: list[str]) -> dict[str, Any]:
    if prediction.interval is not None:
        return dict(zip(("lower", "upper"), prediction.interval.T, strict=True))
    proba = [np.nan] * len(labels) if prediction.proba is None else prediction.proba.T
    columns = {f"p_{label}": each for label, each in zip(labels, proba, strict=True)}
    return {"score": prediction.scores if prediction.n_classes == 2 else np.nan} | columns


def exported_answers(results: StoredResults, key: str) -> HeldOut | None:
    return arrays.unpack(results._answers[key]) if key in results._answers else None


def read_results(folder: str | os.PathLike[str]) -> StoredResults:
    """Refuses a folder with a file that is not as it was written."""
    results, faults = open_results(Path(folder))
    if faults:
        name, cause = faults[0]
        raise damaged(Path(folder, name), name, cause)
    return results


def open_results(folder: Path) -> tuple[StoredResults, list[tuple[str, str]]]:
    """Results that can be read, with each file that is not as it was written, and why."""
    manifest, files, faults = read_manifest(folder), {}, []
    checksums = manifest.get("checksums", {})
    for name in dict.fromkeys([*_ALWAYS, *checksums]):
        if name in (*COLUMNS, PREDICTIONS):
            try:
                files[name] = (folder / name).read_bytes()
                if name in checksums and checksum(name, files[name]) != checksums[name]:
                    faults.append((name, "it was cut short or edited: its checksum has changed"))
            except (OSError, EOFError, zlib.error) as error:
                raise damaged(folder / name, name, str(error)) from error
    try:
        results = as_results(manifest, files, folder)
    except InputError as error:
        raise InputError(f"{folder}{os.sep}{error}") from error
    # A file that was cut between two rows shows only against the other.
    scored = set(map(tuple, results.scores.query("status == 'ok'")[CELL].to_numpy().tolist()))
    timed = set(map(tuple, results.timings[CELL].to_numpy().tolist()))
    listed = set(map(tuple, results.scores[CELL].to_numpy().tolist()))
    for name, lacking in {"scores.csv": timed - listed, "timings.csv": scored - timed}.items():
        if lacking:
            faults.append((name, f"it lacks {len(lacking)} of the experiment's rows"))
    return results, faults


def as_results(manifest: dict[str, Any], files: Files, folder: Path) -> StoredResults:
    metrics = list(_metrics(manifest))
    more = {"scores.csv": metrics, "timings.csv": MORE_TIMINGS, "datasets.csv": MORE_FACTS}
    scores, timings, inner_cv, datasets = (
        read_export(files[name], name, more.get(name, ())) for name in _ALWAYS
    )
    scores = scores.assign(**{name: np.nan for name in metrics if name not in scores.columns})
    if manifest["format"] == 1:
        manifest, timings, datasets = format_1.tables(manifest, timings, datasets)
    rest = {name: content for name, content in files.items() if name not in _ALWAYS}
    return StoredResults(folder.resolve(), manifest, scores, timings, inner_cv, datasets, rest)


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        found = [*folder.glob(f"*/{MANIFEST}"), *folder.parent.glob(f"*/{MANIFEST}")]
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
    for number, upgrade in ((1, format_1.manifest), (2, format_2.manifest)):
        if manifest["format"] <= number:
            manifest = upgrade(manifest)
    return dict(manifest)


def _metrics(manifest: dict[str, Any]) -> dict[str, Metric]:
    """The manifest describes each, so one that this release does not know still reads."""
    costs = manifest["config"].get("costs")
    known = TASK_TYPES[manifest["task"]].metrics | {
        each.name: each for each in ([cost_metric(**costs)] if costs else [])
    }
    described = manifest.get("metrics", {})
    return known | {k: Metric(k, **about) for k, about in described.items() if k not in known}
