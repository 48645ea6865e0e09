"""Recomputing stored cells from the manifest alone, and comparing them with the exports."""

import io
import itertools
import random
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ensembench.core.outcome import COUNTS, Outcome
from ensembench.evaluation.metrics import OF_COUNTS, Counts
from ensembench.runner.environment import current_environment, differences
from ensembench.runner.execute import Execution, compute
from ensembench.runner.exports import dataset_row, inner_rows, render_table, score_row
from ensembench.runner.plan import Plan, Task, describe_cell
from ensembench.runner.progress import Progress
from ensembench.storage.results import CELL, Results, read_export_as_text

# CPU seconds: about a minute on two cores.
SAMPLE_SECONDS = 100

# On another machine the last bits differ, which can tip a close choice of candidate.
TOLERATED_ROWS, TOLERATED_SHARE, TOLERATED_AUC, IDENTICAL_SHARE = 6, 0.1, 0.1, 1 / 3
TOLERANCE = (
    f"in each cell the confusion counts may move by {TOLERATED_ROWS} test rows or "
    f"{TOLERATED_SHARE:.0%} of them, whichever is more, and ROC AUC by {TOLERATED_AUC}; "
    "a third of the cells must keep their exact counts"
)

# Rows are compared as text: two decimals that differ in the last digit may be one float.
Row = dict[str, str]


@dataclass(frozen=True)
class Verdict:
    recomputed: int = 0
    # Cells that differ, but within the tolerance.
    tolerated: int = 0
    differences: tuple[str, ...] = ()
    # Data or code that is no longer what the results came from.
    changed: tuple[str, ...] = ()

    def __add__(self, other: "Verdict") -> "Verdict":
        return Verdict(
            self.recomputed + other.recomputed,
            self.tolerated + other.tolerated,
            self.differences + other.differences,
            self.changed + other.changed,
        )


def environment_changes(results: Results) -> list[str]:
    return differences(results.manifest["environment"], current_environment())


def verify(
    results: Results,
    plan: Plan,
    sample: int | None,
    everything: bool,
    tolerant: bool,
    execution: Execution,
    progress: Progress,
) -> Verdict:
    if changed := tuple(_changed_inputs(results, plan)):
        return Verdict(changed=changed)
    stored = {_cell(row): row for row in _stored(results, "scores.csv")}
    found = [*_coverage(results, plan), *_arithmetic(results.scores), *_datasets(results, plan)]
    tasks = [task for task in plan.tasks if stored.get(task.cell, {}).get("status") == "ok"]
    tasks = tasks if everything else _sample(tasks, results, sample)
    inner: dict[object, list[Row]] = {task.cell: [] for task in tasks}
    for row in _stored(results, "inner_cv.csv.gz"):
        inner.get(_cell(row), []).append(row)
    tolerated = moved = 0
    progress.begin(results.name, len(tasks))
    try:
        with closing(compute(sorted(tasks, key=lambda task: -task.cost), execution)) as finished:
            for task, outcome in finished:
                progress.advance()
                then, now = stored[task.cell], _reread("scores.csv", [score_row(task, outcome)])[0]
                unlike = _unlike(then, now) or _unlike_inner(inner[task.cell], task, outcome)
                moved += any(then[count] != now[count] for count in COUNTS)
                if unlike and tolerant and _within_tolerance(then, now):
                    tolerated += 1
                elif unlike:
                    found.append(f"{task}: {unlike}")
    finally:
        progress.end()
    if tolerant and moved > (1 - IDENTICAL_SHARE) * len(tasks):
        found.append(f"{moved} of {len(tasks)} cells have other confusion counts")
    return Verdict(len(tasks), tolerated, tuple(sorted(found)))


def _changed_inputs(results: Results, plan: Plan) -> Iterator[str]:
    for name, data in plan.data.items():
        then, now = results.manifest["data"].get(name, ""), data.table.checksum
        if then != now:
            yield f"data changed: {name} had the checksum {then[:12]}, and now has {now[:12]}"
    for label, reference in plan.experiment.references.items():
        if results.manifest["models"][label]["revision"] != reference.revision():
            yield f"model changed: the code of {label} is not what these results came from"


def _coverage(results: Results, plan: Plan) -> Iterator[str]:
    """Each planned cell has one row, and there are no others."""
    rows = [_cell(row) for row in results.scores[CELL].to_dict("records")]
    planned = {task.cell for task in plan.tasks}
    if len(rows) != len(set(rows)):
        yield f"scores.csv has {len(rows) - len(set(rows))} repeated rows"
    for cell in set(rows) - planned:
        yield f"{describe_cell(*cell)}: in scores.csv, but not in the manifest's config"
    for cell in planned - set(rows) if results.manifest["complete"] else ():
        yield f"{describe_cell(*cell)}: missing from scores.csv"


def _arithmetic(scores: pd.DataFrame) -> Iterator[str]:
    """Every row, sampled or not, must agree with its own confusion counts."""
    scores = scores[scores["status"] == "ok"]
    counts = Counts(*(scores[count].to_numpy(dtype=float) for count in COUNTS))
    implied = {name: metric(counts) for name, metric in OF_COUNTS.items()}
    for name, values in {**implied, "n_test": np.sum(counts, axis=0)}.items():
        for position in np.flatnonzero(scores[name].to_numpy() != values):
            row = scores.iloc[position]
            yield (
                f"{describe_cell(*_cell(row))}: {name} is stored as {row[name]}, "
                f"and the row's counts give {values[position]}"
            )


def _datasets(results: Results, plan: Plan) -> Iterator[str]:
    for then in _stored(results, "datasets.csv"):
        if data := plan.data.get(then["dataset"]):
            now = _reread("datasets.csv", [dataset_row(data, then["bundled"] == "True")])[0]
            # A later release may word these better.
            numbers = {name: then[name] for name in then if name not in ("credit", "caveats")}
            if unlike := _unlike(numbers, now):
                yield f"{then['dataset']} in datasets.csv: {unlike}"


def _sample(tasks: list[Task], results: Results, size: int | None) -> list[Task]:
    """A fixed draw that takes each model and strategy in turn."""
    shuffled = random.Random(0).sample(tasks, len(tasks))
    by_method: dict[object, list[Task]] = {}
    for task in shuffled:
        by_method.setdefault(task.method, []).append(task)
    in_turn = [task for turn in itertools.zip_longest(*by_method.values()) for task in turn if task]
    if size is not None:
        return in_turn[:size]
    seconds = {
        _cell(row): row["search_seconds"] + row["fit_seconds"] + row["predict_seconds"]
        for row in results.timings.to_dict("records")
    }
    chosen: list[Task] = []
    spent = 0.0
    for task in in_turn:
        # A task also costs a little to send and to score.
        cost = seconds.get(task.cell, 1.0) + 0.02
        if not chosen or spent + cost <= SAMPLE_SECONDS:
            chosen.append(task)
            spent += cost
    return chosen


def _stored(results: Results, name: str) -> list[Row]:
    return list(read_export_as_text(results.folder / name, name).to_dict("records"))


def _reread(name: str, rows: Iterable[list[Any]]) -> list[Row]:
    """The rows as they would be after a trip through the export."""
    return list(read_export_as_text(io.BytesIO(render_table(name, rows)), name).to_dict("records"))


def _unlike(then: Row, now: Row) -> str:
    if then.get("status") != now.get("status"):
        return f"stored as {then['status']}, and now {now['status']}: {now['note']}"
    return "; ".join(
        f"{name} is stored as {value or 'empty'}, and recomputed as {now[name] or 'empty'}"
        for name, value in then.items()
        if value != now[name]
    )


def _unlike_inner(then: list[Row], task: Task, outcome: Outcome) -> str:
    now = _reread("inner_cv.csv.gz", inner_rows(task, outcome))
    if len(then) != len(now):
        return f"inner_cv.csv.gz has {len(then)} candidates, and the grid {len(now)}"
    for before, after in zip(then, now, strict=True):
        if unlike := _unlike(before, after):
            return f"for the inner candidate {after['params']}, {unlike}"
    return ""


def _within_tolerance(then: Row, now: Row) -> bool:
    if any(then[name] != now[name] for name in ("status", "n_train", "n_test")):
        return False
    tp, fp, fn, auc = (
        float(then[name] or "nan") - float(now[name]) for name in ("tp", "fp", "fn", "roc_auc")
    )
    most_rows = max(TOLERATED_ROWS, TOLERATED_SHARE * int(now["n_test"]))
    return tp + fn == 0 and abs(tp) + abs(fp) <= most_rows and abs(auc) <= TOLERATED_AUC


def _cell(row: Any) -> tuple[str, str, str, int]:
    return row["dataset"], row["model"], row["strategy"], int(row["split"])
