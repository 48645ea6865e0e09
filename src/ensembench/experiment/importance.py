"""`importance: true`: fit the best method again, and export what it depends on."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ensembench.analysis.best import best_method
from ensembench.core.outcome import Outcome
from ensembench.evaluation.importance import REVISION, explain
from ensembench.evaluation.recipe import fingerprint
from ensembench.evaluation.tuners import tuner_of
from ensembench.execution.execute import Execution, execute
from ensembench.execution.progress import Progress
from ensembench.execution.workers import Job, JobFailure
from ensembench.experiment.choices import picks_of
from ensembench.experiment.jobs import model_job
from ensembench.experiment.plan import Plan
from ensembench.experiment.tasks import Data, Task
from ensembench.results.store import Store, Summary
from ensembench.results.stored import Files, StoredResults
from ensembench.results.tables import Row, render_table

# A second repeat tests the same rows again, and adds little but time.
_MOST_SPLITS = 5
# The share of the run's guessed cost that refitting on further splits may take.
_SHARE_FOR_REFITS = 0.1


def measure_importance(
    plan: Plan,
    outcomes: Mapping[str, Outcome],
    store: Store,
    execution: Execution,
    progress: Progress,
    results: StoredResults,
) -> tuple[dict[str, Any], Files]:
    """What the manifest says of it, and its files. Neither, if it cannot be measured."""
    if not (tasks := to_refit(plan, results)):
        return {}, {}
    key, method = importance_key(tasks, outcomes), tasks[0].method

    def keep(result: Summary | JobFailure) -> list[str]:
        if isinstance(result, JobFailure):
            return [f"importance could not be measured for {method.model}: {result.note}"]
        store.write_record(key, result)
        return []

    jobs = {} if store.read_record(key) else {_job(tasks, outcomes): keep}
    execute(f"{plan.experiment.config.name}, importance", jobs, execution, progress)
    if (record := store.read_record(key)) is None:
        return {}, {}
    data, found = tasks[0].data, record[0]
    names = data.dataset.X.columns
    importance = [
        {"column": names[column], "importance": _rounded(mean), "std": _rounded(spread)}
        for column, mean, spread in found["importance"]
    ]
    days_after = {names[column]: names[anchor] for column, anchor in found["days_after"]}
    effects = [row for effect in found["effects"] for row in _effect(data, days_after, *effect)]
    about = {
        "dataset": data.dataset.name,
        "model": method.model,
        "strategy": method.strategy,
        "days_after": days_after,
    }
    tables = {"importance.csv": importance, "effects.csv": effects}
    files = {
        name: render_table(name, rows, (), data.table.task_type) for name, rows in tables.items()
    }
    return {"importance": about}, files


def to_refit(plan: Plan, results: StoredResults) -> list[Task]:
    """The best method's tasks whose models are fitted again, or none if there is no best."""
    # Rivals that `against` brought along have scores, but no tasks.
    ours = results.scores["model"].isin({task.method.model for task in plan.tasks})
    best = best_method(results.scores[ours], results.metric, results.manifest)
    tasks = [task for task in plan.tasks if task.cell[1:3] == best]
    return refitted_among(plan, tasks) if tasks else []


def refitted_among(plan: Plan, tasks: list[Task]) -> list[Task]:
    """Those of one method's tasks that would be fitted again, if it were the best.

    A mean of fold models needs one split, since those hold out every row between them.
    """
    first = tasks[0]
    # Under time, the latest splits say most about the future.
    tasks = tasks if first.data.table.times is None else tasks[::-1]
    if first.members or first.trials:
        return tasks[:1]
    refit = first.seconds / tuner_of(first.recipe).fits
    affordable = int(_SHARE_FOR_REFITS * sum(task.seconds for task in plan.tasks) / refit)
    return tasks[: min(max(affordable, 1), _MOST_SPLITS)]


def importance_key(tasks: list[Task], outcomes: Mapping[str, Outcome]) -> str:
    recipe = tasks[0].recipe
    cells = [[each.key, outcomes[each.key].sources, outcomes[each.key].confusion] for each in tasks]
    return fingerprint(["importance", REVISION, recipe.metric, recipe.scoring.costs, cells])[:32]


def _job(tasks: list[Task], outcomes: Mapping[str, Outcome]) -> Job:
    refits = [(picks_of(task, outcomes), task.data.splits[task.split], task.seed) for task in tasks]
    models = {pick.recipe.model.use: pick.recipe.model for picks, *_ in refits for pick in picks}
    return model_job(
        partial(explain, tasks[0].recipe, refits), models.values(), tasks[0].data.table
    )


def _effect(
    data: Data,
    days_after: dict[str, str],
    column: int,
    values: list[float],
    means: list[list[float]],
) -> Iterator[Row]:
    table, labels, name = data.table, data.dataset.labels, data.dataset.X.columns[column]
    if name not in days_after:
        rows = [np.flatnonzero(table.X[:, column] == value)[0] for value in values]
        values = data.dataset.X.iloc[rows, column].tolist()
    for value, mean in zip(values, means, strict=True):
        place = {"column": name, "value": _as_text(value)}
        if not labels:
            yield place | {"prediction": _rounded(mean[0])}
        # Of two classes, the positive one says it all.
        for label in range(len(labels) == 2, len(labels)):
            yield place | {"label": labels[label], "probability": round(mean[label], 6)}


def _as_text(value: Any) -> str:
    if isinstance(value, pd.Timestamp):
        return str(value.isoformat(" ", "seconds")).removesuffix(" 00:00:00")
    return value if isinstance(value, str) else f"{value:.12g}"


def _rounded(value: float) -> float:
    """To significant digits, since a target's unit may be of any size."""
    return float(f"{value:.9g}") + 0.0
