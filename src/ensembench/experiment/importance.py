"""`importance: true`: fit the best method again on each split, and export what it depends on."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from ensembench.core.outcome import Outcome
from ensembench.evaluation.importance import REVISION, explain, steps
from ensembench.evaluation.recipe import fingerprint
from ensembench.execution.execute import Execution, Unit, execute
from ensembench.execution.progress import Progress
from ensembench.execution.workers import Job, JobFailure
from ensembench.experiment.choices import best_method, picks_of
from ensembench.experiment.plan import Data, Plan, Task
from ensembench.results.store import Store, Summary
from ensembench.results.stored import Files
from ensembench.results.tables import Row, render_table

# A second repeat tests the same rows again, and adds little but time.
_MOST_SPLITS = 5
_EFFECTS_SHOWN = 4


def measure_importance(
    plan: Plan,
    outcomes: Mapping[str, Outcome],
    store: Store,
    execution: Execution,
    progress: Progress,
) -> tuple[dict[str, Any], Files]:
    """What the manifest says of it, and its files. Neither, if it cannot be measured."""
    if (method := best_method(plan.tasks, outcomes)) is None:
        return {}, {}
    tasks = [task for task in plan.tasks if task.method is method][:_MOST_SPLITS]
    keys = {task: _key(task, outcomes[task.key]) for task in tasks}
    found = {task: record[0] for task, key in keys.items() if (record := store.read_record(key))}

    def settle(task: Task, result: Summary | JobFailure) -> list[str]:
        if isinstance(result, JobFailure):
            return [f"the columns' importance for {task} could not be measured: {result.note}"]
        store.write_record(keys[task], result)
        found[task] = result
        return []

    units = [
        Unit(_job(task, outcomes), partial(settle, task)) for task in tasks if task not in found
    ]
    execute(f"{plan.experiment.config.name}, importance", units, execution, progress)
    if len(found) < len(tasks):
        return {}, {}
    data, records = tasks[0].data, [found[task] for task in tasks]
    drops = np.array([record["importance"] for record in records])
    means, spreads = drops.mean(axis=0).round(9) + 0.0, drops.std(axis=0).round(9)
    order = np.argsort(-means, kind="stable").tolist()
    names = data.dataset.X.columns
    rows = [
        {"column": names[c], "importance": float(means[c]), "std": float(spreads[c])} for c in order
    ]
    effects = [
        row for c in order[:_EFFECTS_SHOWN] if means[c] > 0 for row in _effect(data, c, records)
    ]
    about = {"dataset": data.dataset.name, "model": method.model, "strategy": method.strategy}
    tables = {"importance.csv": rows, "effects.csv": effects}
    return {"importance": about}, {name: render_table(name, each) for name, each in tables.items()}


def _key(task: Task, outcome: Outcome) -> str:
    recipe = task.method.recipe
    measured = [recipe.metric, recipe.scoring.costs, outcome.sources, outcome.confusion]
    return fingerprint(["importance", REVISION, task.key, measured])[:32]


def _job(task: Task, outcomes: Mapping[str, Outcome]) -> Job:
    picks = picks_of(task, outcomes)
    call = partial(explain, task.method.recipe, picks, task.data.splits[task.split], task.seed)
    models = {pick.recipe.model.use: pick.recipe.model for pick in picks}
    return Job(call, models=tuple(models.values()), shared=task.data.table)


def _effect(data: Data, column: int, records: list[Summary]) -> Iterator[Row]:
    table, labels = data.table, data.dataset.labels
    curves = [each["effects"][str(column)] for each in records if str(column) in each["effects"]]
    levels = table.coding.levels.get(column) if table.coding else None
    for value, shares in zip(
        steps(table, column), np.mean(curves, axis=0) if curves else [], strict=False
    ):
        # Of two classes, the positive one says it all.
        for label in range(table.n_classes == 2, table.n_classes):
            yield {
                "column": data.dataset.X.columns[column],
                "value": levels[int(value)] if levels else f"{value:.12g}",
                "label": labels[label],
                "probability": round(float(shares[label]), 6),
            }
