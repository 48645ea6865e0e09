"""Writing results/<name>/: the files from which the report and `verify` work."""

import csv
import gzip
import io
import json
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from ensembench.core.files import FORMAT, relative_path, write_together
from ensembench.core.outcome import COUNTS, Outcome
from ensembench.datasets.sources import CatalogueSource
from ensembench.models.catalogue import ENSEMBLES
from ensembench.models.reference import ModelReference
from ensembench.records import METRIC_TITLES
from ensembench.runner.environment import current_environment, merge
from ensembench.runner.plan import Data, Plan, Task
from ensembench.storage.results import COLUMNS, FORMULA_STARTS, Results, read_export

Files = dict[str, bytes]


def render_exports(
    plan: Plan, tasks: list[Task], outcomes: dict[str, Outcome], folder: Path
) -> Files:
    finished = [(task, outcomes[task.key]) for task in tasks]
    good = [(task, outcome) for task, outcome in finished if outcome.status == "ok"]
    used = sorted({task.data.dataset.name for task in tasks})
    bundled = {s.name for s in plan.experiment.config.datasets if isinstance(s, CatalogueSource)}
    rows: dict[str, Iterable[list[Any]]] = {
        "scores.csv": (score_row(task, outcome) for task, outcome in finished),
        "timings.csv": (_timing_row(task, outcome) for task, outcome in good),
        "inner_cv.csv.gz": (row for task, outcome in good for row in inner_rows(task, outcome)),
        "datasets.csv": (dataset_row(plan.data[name], name in bundled) for name in used),
    }
    files = {name: render_table(name, each) for name, each in rows.items()}
    manifest = _manifest(plan, tasks, [outcome for _, outcome in good], folder)
    text = json.dumps(manifest, indent=1, sort_keys=True, ensure_ascii=False)
    return files | {"manifest.json": f"{text}\n".encode()}


def write_exports(files: Files, folder: Path) -> None:
    write_together({folder / name: content for name, content in files.items()})


def as_results(files: Files, folder: Path) -> Results:
    tables = [read_export(io.BytesIO(files[name]), name) for name in COLUMNS]
    return Results(folder.resolve(), json.loads(files["manifest.json"]), *tables)


def render_table(name: str, rows: Iterable[list[Any]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(COLUMNS[name])
    writer.writerows([_as_text(value) for value in row] for row in rows)
    content = text.getvalue().encode()
    return gzip.compress(content, compresslevel=6, mtime=0) if name.endswith(".gz") else content


def score_row(task: Task, outcome: Outcome) -> list[Any]:
    train, test = task.data.splits[task.split]
    return [
        *task.cell, outcome.status, outcome.note, _json(outcome.params), len(train), len(test),
        *(outcome.metrics.get(name) for name in (*COUNTS, *METRIC_TITLES)), outcome.complexity,
    ]  # fmt: skip


def inner_rows(task: Task, outcome: Outcome) -> Iterator[list[Any]]:
    for number, candidate in enumerate(outcome.inner):
        scores = candidate.fold_scores
        mean = float(np.mean(scores)) if scores else None
        rounded = [round(score, 6) for score in scores]
        yield [*task.cell, number, _json(candidate.params), mean, _json(rounded), candidate.note]


def dataset_row(data: Data, bundled: bool) -> list[Any]:
    dataset, table = data.dataset, data.table
    rows, positives = len(table.y), int(table.y.sum())
    negative_label, positive_label = dataset.labels
    duplicates = dataset.X.set_axis(range(table.X.shape[1]), axis=1).assign(y=table.y).duplicated()
    return [
        dataset.name, rows, table.X.shape[1], len(table.categorical), positives,
        min(positives, rows - positives) / rows, int(np.isnan(table.X).sum()),
        int(duplicates.sum()), positive_label, negative_label, bundled, dataset.credit,
        " ".join(dataset.caveats), table.checksum,
    ]  # fmt: skip


def _timing_row(task: Task, outcome: Outcome) -> list[Any]:
    seconds = [round(outcome.seconds[phase], 6) for phase in ("search", "fit", "predict")]
    return [*task.cell, *seconds, task.key]


def _manifest(plan: Plan, tasks: list[Task], good: list[Outcome], folder: Path) -> dict[str, Any]:
    experiment = plan.experiment
    config = experiment.config.model_dump(mode="json", exclude_none=True)
    # Within a grid or a set of parameters, null is a value.
    for key in ("models", "strategies", "studies"):
        config[key] = experiment.config.model_dump(mode="json")[key]
    config["focus"] = experiment.config.focus
    config["protocol"]["timeout"] = experiment.config.protocol.timeout
    config["datasets"].sort(key=lambda source: source["name"])
    manifest = {
        "format": FORMAT,
        "name": experiment.config.name,
        "version": metadata.version("ensembench"),
        "complete": len(tasks) == len(plan.tasks),
        "config": config,
        "models": {label: _describe(each) for label, each in experiment.references.items()},
        "not_applicable": [
            {"model": model, "strategy": strategy, "reason": reason}
            for (model, strategy), reason in plan.not_applicable.items()
        ],
        "data": {name: data.table.checksum for name, data in plan.data.items()},
        "environment": merge([each.environment for each in good] or [current_environment()]),
    }
    unlabelled = {
        name: np.setdiff1d(np.arange(kept[-1]), kept).tolist()
        for name, data in plan.data.items()
        if (kept := data.dataset.rows) is not None
    }
    if unlabelled:
        manifest["unlabelled_rows"] = unlabelled
    if _names_a_file(config):
        manifest["config_folder"] = relative_path(experiment.base, folder)
    return manifest


def _describe(reference: ModelReference) -> dict[str, Any]:
    model = reference.load()
    return {
        "use": reference.use,
        "title": model.title,
        "family": model.family,
        "ensemble": reference.use in ENSEMBLES,
        "baseline": model.baseline,
        "voters": [voter.name for voter in model.voters],
        "complexity": model.complexity.unit if model.complexity else None,
        "custom": model.custom,
        "defaults": model.defaults,
        "revision": reference.revision(),
    }


def _names_a_file(value: Any) -> bool:
    if isinstance(value, dict):
        own = "path" in value or ":" in str(value.get("use", ""))
        return own or any(map(_names_a_file, value.values()))
    return isinstance(value, list) and any(map(_names_a_file, value))


def _json(value: object) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value
