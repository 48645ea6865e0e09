"""Computing the tasks that are not stored yet, here or on a cluster."""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from ensembench.core.errors import InputError
from ensembench.core.outcome import Outcome
from ensembench.evaluation.recipe import Recipe, Table
from ensembench.evaluation.task import evaluate
from ensembench.models.folds import Split
from ensembench.runner.environment import current_environment, differences, library_versions
from ensembench.runner.plan import Task
from ensembench.runner.progress import Forecast, Progress
from ensembench.runner.workers import Job, Lost, run_jobs
from ensembench.storage.store import Store

_MOST_FAILURES_SHOWN = 10


@dataclass(frozen=True)
class Execution:
    jobs: int | None = None
    scheduler: str | None = None
    timeout: float | None = None
    mix_versions: bool = False


def stored_outcomes(tasks: Iterable[Task], store: Store) -> dict[str, Outcome]:
    """By key, and without their predictions."""
    outcomes = {task.key: store.read(task.key) for task in tasks}
    return {key: outcome for key, outcome in outcomes.items() if outcome is not None}


def from_other_versions(outcomes: dict[str, Outcome]) -> dict[str, list[str]]:
    """The keys of the outcomes that other library versions made, each with what differs."""
    changes = {key: differences(o.environment, library_versions()) for key, o in outcomes.items()}
    return {key: each for key, each in changes.items() if each}


def refuse_other_versions(name: str, changes: dict[str, list[str]]) -> None:
    if changes:
        listed = "; ".join(sorted({change for each in changes.values() for change in each}))
        raise InputError(
            f"{len(changes)} stored tasks of {name} were computed with other library versions "
            f"({listed}). Add --recompute to compute them again, or --mix-versions to keep them."
        )


def execute(
    title: str, tasks: list[Task], store: Store, execution: Execution, progress: Progress
) -> dict[str, Outcome]:
    """Compute the tasks, storing each success as it arrives. Returns them without predictions."""
    # Two labels for one recipe are one task.
    tasks = sorted({task.key: task for task in tasks}.values(), key=lambda task: -task.cost)
    if not tasks:
        return {}
    forecast = Forecast((task.method.model, task.cost) for task in tasks)
    outcomes: dict[str, Outcome] = {}
    failures = 0
    store.folder.mkdir(parents=True, exist_ok=True)
    progress.begin(title, len(tasks))
    try:
        with closing(compute(tasks, execution)) as finished:
            for task, outcome in finished:
                if outcome.status == "ok":
                    store.write(task.key, outcome)
                elif (failures := failures + 1) <= _MOST_FAILURES_SHOWN:
                    progress.warn(f"{task} failed: {outcome.note}")
                outcomes[task.key] = replace(outcome, predictions={})
                seconds = sum(outcome.seconds.values())
                progress.advance(forecast.seconds_left_after(task.method.model, task.cost, seconds))
    finally:
        progress.end()
    return outcomes


def compute(tasks: list[Task], execution: Execution) -> Generator[tuple[Task, Outcome], None, None]:
    """Yield each task with its outcome as it finishes, with no store involved."""
    jobs = (_job(task, execution.timeout) for task in tasks)
    with closing(dispatch(jobs, execution)) as results:
        for position, result in results:
            lost = isinstance(result, Lost)
            yield tasks[position], Outcome(result.status, result.note) if lost else result


def dispatch(jobs: Iterable[Job], execution: Execution) -> Generator[tuple[int, Any], None, None]:
    """Run the jobs on this machine's workers, or on the cluster."""
    if execution.scheduler is None:
        return run_jobs(jobs, execution.jobs)
    from ensembench.runner.cluster import run_on_cluster

    return run_on_cluster(list(jobs), execution.scheduler, execution.mix_versions)


def _job(task: Task, timeout: float | None) -> Job:
    recipe, data = task.method.recipe, task.data
    call = partial(_evaluate_here, recipe, data.splits[task.split], task.seed)
    return Job(call, timeout, (recipe.model,), shared=data.table)


def _evaluate_here(recipe: Recipe, split: Split, seed: int, table: Table) -> Outcome:
    return replace(evaluate(recipe, table, split, seed), environment=current_environment())
