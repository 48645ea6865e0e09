"""Recomputing stored cells from the manifest alone, and comparing them with the exports."""

import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ensembench.core.formulas import Counts
from ensembench.core.outcome import COUNTS
from ensembench.execution.environment import current_environment, differences, library_versions
from ensembench.execution.execute import Execution
from ensembench.execution.progress import Progress
from ensembench.experiment.cells import compute
from ensembench.experiment.exports import cell_tables, datasets_table
from ensembench.experiment.pending import find_pending
from ensembench.experiment.plan import Plan, Task, describe_cell
from ensembench.experiment.provenance import edited_files
from ensembench.experiment.studies.plan import plan_studies
from ensembench.experiment.studies.verify import verify_studies
from ensembench.experiment.verdict import (
    IDENTICAL_SHARE,
    TOLERATED_AUC,
    TOLERATED_ROWS,
    TOLERATED_SHARE,
    Verdict,
    sample_in_turn,
)
from ensembench.results.store import Store
from ensembench.results.stored import StoredResults
from ensembench.results.studies import read_studies
from ensembench.results.tables import CELL, read_export_as_text

# CPU seconds: about a minute on two cores.
SAMPLE_SECONDS = 100

TOLERANCE = (
    f"in each cell the confusion counts may move by {TOLERATED_ROWS} test rows or "
    f"{TOLERATED_SHARE:.0%} of them, whichever is more, and ROC AUC by {TOLERATED_AUC}; "
    "a third of the cells must keep their exact counts"
)

# Rows are compared as text: two decimals that differ in the last digit may be one float.
Row = dict[str, str]
_BY_CELL = ("scores.csv", "inner_cv.csv.gz", "details.csv.gz", "budget.csv.gz")
# A cell that was computed in format 1 lacks these.
_ADDED_SINCE = ("log_loss", "brier", "threshold")


def environment_changes(results: StoredResults) -> list[str]:
    then = results.manifest["environment"]
    extras = library_versions(then.keys() - current_environment().keys())
    return differences(then, current_environment() | extras)


def verify(
    results: StoredResults,
    plan: Plan,
    sample: int | None,
    everything: bool,
    tolerant: bool,
    execution: Execution,
    progress: Progress,
) -> Verdict:
    """Recompute cells and studies without the store: `sample` of each, all, or a timed sample."""
    how = (sample, everything, tolerant, execution, progress)
    verdict = _verify_cells(results, plan, *how)
    if studies := plan_studies(plan.experiment):
        verdict += verify_studies(studies, read_studies(results.folder), *how)
    return verdict


def _verify_cells(
    results: StoredResults,
    plan: Plan,
    sample: int | None,
    everything: bool,
    tolerant: bool,
    execution: Execution,
    progress: Progress,
) -> Verdict:
    if changed := tuple(dict.fromkeys(_changed_inputs(results, plan))):
        return Verdict(changed=changed)
    written = {"scores.csv", "inner_cv.csv.gz", *results.manifest.get("checksums", ())}
    stored = {name: _by_cell(results.folder / name, name) for name in _BY_CELL if name in written}
    found = [*_coverage(results, plan), *_arithmetic(results), *_datasets(results, plan)]
    finished = {cell for cell, rows in stored["scores.csv"].items() if rows[0]["status"] == "ok"}
    tasks = [task for task in plan.tasks if task.cell in finished]
    tasks = tasks if everything else _sample(tasks, results, sample)
    with TemporaryDirectory() as scratch:
        store = Store(Path(scratch))
        pending = find_pending(results.name, tasks, tasks, store, "mix")
        outcomes = compute(results.name, pending, store, execution, progress)
    tables = cell_tables(plan, [(task, outcomes[task.key]) for task in tasks])
    fresh = {name: _by_cell(content, name) for name, content in tables.items() if name in stored}
    tolerated = moved = 0
    for task in tasks:
        then, now = (each["scores.csv"][task.cell][0] for each in (stored, fresh))
        unlike = next(
            filter(
                None, (_unlike_rows(stored[k][task.cell], fresh[k][task.cell], k) for k in fresh)
            ),
            "",
        )
        moved += any(then[count] != now[count] for count in ("accuracy", *COUNTS))
        if unlike and tolerant and _within_tolerance(then, now):
            tolerated += 1
        elif unlike:
            found.append(f"{task}: {unlike}")
    if tolerant and moved > (1 - IDENTICAL_SHARE) * len(tasks):
        found.append(f"{moved} of {len(tasks)} cells have other confusion counts")
    return Verdict(len(tasks), tolerated, tuple(sorted(found)))


def _changed_inputs(results: StoredResults, plan: Plan) -> Iterator[str]:
    for name, data in plan.data.items():
        then, now = results.manifest["data"].get(name, ""), data.table.checksum
        if then != now:
            yield f"data changed: {name} had the checksum {then[:12]}, and now has {now[:12]}"
    for label, reference in plan.experiment.references.items():
        if results.manifest["models"][label]["revision"] != reference.revision():
            yield f"model changed: the code of {label} is not what these results came from"
    sources = results.manifest.get("sources", {})
    recorded = [(task.method, sources[task.key]) for task in plan.tasks if task.key in sources]
    for method, each in {(m, str(each)): (m, each) for m, each in recorded}.values():
        for name in edited_files(method.recipe, each):
            yield f"model changed: {name}, which {method.model} used, has been edited or removed"


def _coverage(results: StoredResults, plan: Plan) -> Iterator[str]:
    """Each planned cell has one row, and there are no others."""
    rows = [_cell(row) for row in results.scores[CELL].to_dict("records")]
    planned = {task.cell for task in plan.tasks}
    if len(rows) != len(set(rows)):
        yield f"scores.csv has {len(rows) - len(set(rows))} repeated rows"
    for cell in set(rows) - planned:
        yield f"{describe_cell(*cell)}: in scores.csv, but not in the manifest's config"
    for cell in planned - set(rows) if results.manifest["complete"] else ():
        yield f"{describe_cell(*cell)}: missing from scores.csv"


def _arithmetic(results: StoredResults) -> Iterator[str]:
    """Every row of two classes, sampled or not, must agree with its own confusion counts."""
    binary = results.datasets.loc[results.datasets["classes"] == 2, "dataset"]
    scores = results.scores
    scores = scores[(scores["status"] == "ok") & scores["dataset"].isin(binary)]
    counts = Counts(*(scores[count].to_numpy(dtype=float) for count in COUNTS))
    implied = {k: m.of_counts(counts) for k, m in results.metrics.items() if m.of_counts}
    for name, values in {**implied, "n_test": np.sum(counts, axis=0)}.items():
        for position in np.flatnonzero(scores[name].to_numpy() != values):
            row = scores.iloc[position]
            yield (
                f"{describe_cell(*_cell(row))}: {name} is stored as {row[name]}, "
                f"and the row's counts give {values[position]}"
            )


def _datasets(results: StoredResults, plan: Plan) -> Iterator[str]:
    for then in _rows(results.folder / "datasets.csv", "datasets.csv"):
        if then["dataset"] in plan.data:
            [now] = _rows(datasets_table(plan, [then["dataset"]]), "datasets.csv")
            # A later release may word these better.
            numbers = {
                name: then[name] for name in then if name not in ("credit", "caveats", "family")
            }
            if unlike := _unlike(numbers, now):
                yield f"{then['dataset']} in datasets.csv: {unlike}"


def _sample(tasks: list[Task], results: StoredResults, size: int | None) -> list[Task]:
    """A fixed draw that takes each model and strategy in turn."""
    shuffled = random.Random(0).sample(tasks, len(tasks))
    by_method: dict[object, list[Task]] = {}
    for task in shuffled:
        by_method.setdefault(task.method, []).append(task)
    seconds = {_cell(row): row["total_seconds"] for row in results.timings.to_dict("records")}
    return sample_in_turn(
        by_method.values(), size, lambda task: seconds.get(task.cell, 1.0), SAMPLE_SECONDS
    )


def _rows(source: Path | bytes, name: str) -> list[Row]:
    return list(read_export_as_text(source, name).to_dict("records"))


def _by_cell(source: Path | bytes, name: str) -> dict[object, list[Row]]:
    rows: dict[object, list[Row]] = defaultdict(list)
    for row in _rows(source, name):
        rows[_cell(row)].append(row)
    return rows


def _unlike(then: Row, now: Row) -> str:
    if then.get("status") != now.get("status"):
        return f"stored as {then['status']}, and now {now['status']}: {now['note']}"
    return "; ".join(
        f"{name} is stored as {value or 'empty'}, and recomputed as {now[name] or 'empty'}"
        for name, value in then.items()
        if value != now.get(name, value) and (value or name not in _ADDED_SINCE)
    )


def _unlike_rows(then: list[Row], now: list[Row], name: str) -> str:
    if len(then) != len(now):
        return f"{name} has {len(then)} rows for it, and now there are {len(now)}"
    for before, after in zip(then, now, strict=True):
        if unlike := _unlike(before, after):
            inner = name == "inner_cv.csv.gz"
            return f"for the inner candidate {after['params']}, {unlike}" if inner else unlike
    return ""


def _within_tolerance(then: Row, now: Row) -> bool:
    if any(then[name] != now[name] for name in ("status", "n_train", "n_test")):
        return False
    tp, fp, fn, accuracy, auc = (
        float(then[name] or "nan") - float(now[name] or "nan")
        for name in ("tp", "fp", "fn", "accuracy", "roc_auc")
    )
    rows = int(now["n_test"])
    if now["tp"] and tp + fn != 0:
        return False
    moved = abs(tp) + abs(fp) if now["tp"] else abs(accuracy) * rows
    return moved <= max(TOLERATED_ROWS, TOLERATED_SHARE * rows) and abs(auc) <= TOLERATED_AUC


def _cell(row: Any) -> tuple[str, str, str, int]:
    return row["dataset"], row["model"], row["strategy"], int(row["split"])
