"""The rows of results/<name>/: the files from which the report and `verify` work."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict

import numpy as np

from ensembench.core.formulas import Counts
from ensembench.core.metrics import Metric
from ensembench.core.outcome import COUNTS, Outcome
from ensembench.core.prediction import HeldOut
from ensembench.datasets.catalogue import find_entry
from ensembench.datasets.sources import CatalogueSource
from ensembench.experiment.plan import Plan
from ensembench.experiment.tasks import Task
from ensembench.results import arrays
from ensembench.results.stored import MORE_FACTS, MORE_TIMINGS, Files
from ensembench.results.tables import CELL, Row, render_table

# Past either, the predictions stay in the task store, or a study could not be committed.
_MOST_DATASETS, _MOST_CELLS = 4, 1_000

Finished = list[tuple[Task, Outcome]]


def cell_tables(plan: Plan, finished: Finished) -> Files:
    """The tables that hold the same bytes on every run."""
    metrics, task_type = plan.experiment.scoring.metrics(), plan.experiment.task_type
    good = [(task, outcome) for task, outcome in finished if outcome.status == "ok"]
    rows = {
        "inner_cv.csv.gz": [row for pair in good for row in _inner_rows(*pair)],
        "details.csv.gz": [_detail_row(*pair) for pair in good],
    }
    if budget := [_cell(task) | asdict(step) for task, each in good for step in each.budget]:
        rows["budget.csv.gz"] = budget
    scores = (_score_row(task, outcome, metrics) for task, outcome in finished)
    files = {"scores.csv": render_table("scores.csv", scores, list(metrics), task_type)}
    return files | {name: render_table(name, each, (), task_type) for name, each in rows.items()}


def timings_table(finished: Finished) -> bytes:
    rows = (_timing_row(task, outcome) for task, outcome in finished if outcome.status == "ok")
    return render_table("timings.csv", rows, MORE_TIMINGS)


def datasets_table(plan: Plan, names: list[str]) -> bytes:
    rows = (_dataset_row(plan, name) for name in names)
    return render_table("datasets.csv", rows, MORE_FACTS, plan.experiment.task_type)


def predictions_file(
    plan: Plan, finished: Finished, test_of: Callable[[str], HeldOut | None]
) -> bytes | None:
    """None if they are too many, or if any cell's are not to be had."""
    if len(plan.data) > _MOST_DATASETS or len(plan.tasks) > _MOST_CELLS:
        return None
    tests = {}
    for key in dict.fromkeys(task.key for task, outcome in finished if outcome.status == "ok"):
        if (test := test_of(key)) is None:
            return None
        tests[key] = test
    return arrays.render_predictions(tests) if tests else None


def _cell(task: Task) -> Row:
    return dict(zip(CELL, task.cell, strict=True))


def _score_row(task: Task, outcome: Outcome, metrics: dict[str, Metric]) -> Row:
    train, test = task.data.splits[task.split]
    values = dict(outcome.metrics)
    # Costs that decided nothing are in no key, so the record may have been made under others.
    if all(name in values for name in COUNTS):
        counts = Counts(*(values[name] for name in COUNTS))
        values |= {
            k: float(m.of_counts(counts)) for k, m in metrics.items() if m.of_counts and m.settings
        }
    return _cell(task) | values | {
        "status": outcome.status, "note": outcome.note, "params": _json(outcome.params),
        "n_train": len(train), "n_test": len(test), "complexity": outcome.complexity,
    }  # fmt: skip


def _inner_rows(task: Task, outcome: Outcome) -> Iterator[Row]:
    for number, candidate in enumerate(outcome.inner):
        yield _cell(task) | {
            "candidate": number,
            "params": _json(candidate.params),
            "mean_score": candidate.mean,
            "fold_scores": _json([round(score, 6) for score in candidate.fold_scores]),
            "note": candidate.note,
        }


def _detail_row(task: Task, outcome: Outcome) -> Row:
    return _cell(task) | {
        "inner_score": outcome.inner_score,
        "threshold": outcome.threshold,
        "confusion": _json(outcome.confusion),
        "coverage_by_size": _json(outcome.coverage_by_size),
        "baseline": _json(outcome.baseline),
    }


def _timing_row(task: Task, outcome: Outcome) -> Row:
    seconds = {"total": sum(outcome.seconds.values())} | outcome.seconds
    trials = [round(each, 4) for each in outcome.trial_seconds]
    times = {f"{part}_seconds": round(value, 6) for part, value in seconds.items()}
    return (
        _cell(task) | times | {"task": task.key, "trial_seconds": _json(trials) if trials else ""}
    )


def _dataset_row(plan: Plan, name: str) -> Row:
    dataset, table = plan.data[name].dataset, plan.data[name].table
    source = next(each for each in plan.experiment.config.datasets if each.name == name)
    duplicates = dataset.X.set_axis(range(table.X.shape[1]), axis=1).assign(y=table.y).duplicated()
    family = find_entry(source.catalogue).family if isinstance(source, CatalogueSource) else name
    return dataset.task_type.facts(table.y, dataset.labels) | {
        "dataset": name, "rows": len(table.y), "features": table.X.shape[1],
        "categorical": len(table.categorical), "missing_cells": int(np.isnan(table.X).sum()),
        "duplicate_rows": int(duplicates.sum()), "bundled": isinstance(source, CatalogueSource),
        "credit": dataset.credit, "caveats": " ".join(dataset.caveats),
        "checksum": table.checksum, "family": family,
    }  # fmt: skip


def _json(value: object) -> str:
    return json.dumps(value, sort_keys=True, ensure_ascii=False)
