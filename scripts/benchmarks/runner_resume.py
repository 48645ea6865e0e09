"""Planning and resuming a finished experiment of 30,000 tasks, against one of 3,000."""

import tempfile
import tracemalloc
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import ensembench
from benchmarks.harness import WALL, Case, Row, Target, race
from ensembench.config.load import load_experiment
from ensembench.evaluation.task import evaluate
from ensembench.execution.environment import current_environment
from ensembench.experiment.plan import make_plan
from ensembench.results.store import Store

SPLITS = 100
SIZES = (3_000, 30_000)


def run(_options: Namespace) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        predictions = _fill_store(_config(max(SIZES)), Path(folder))
        resume = {f"{n:,}": partial(ensembench.run, _config(n), results=folder) for n in SIZES}
        small, large = race(resume, 3, WALL, warm=False).values()
        tracemalloc.start()
        resume[f"{min(SIZES):,}"]()
        peak = tracemalloc.get_traced_memory()[1] / min(SIZES)
        tracemalloc.stop()
    yield Row(
        "Planning and resuming 30,000 stored tasks",
        "3,000",
        f"spambase, {SPLITS} splits. The store holds copies of one real record under every key. "
        "From the config to the written exports; wall time, median of 3. Memory is the peak that "
        "tracemalloc sees at 3,000 tasks, the dataset included.",
        [
            Target("time ratio", large.seconds / small.seconds, "at most", 12),
            Target("peak memory over the predictions' size", peak / predictions, "at most", 1),
        ],
        [Case("spambase", {"3,000 tasks": small.seconds, "30,000 tasks": large.seconds})],
    )


def _config(tasks: int) -> dict[str, Any]:
    models = {
        f"stump {n}": {"use": "stump", "params": {"min_samples_leaf": n + 1}}
        for n in range(tasks // SPLITS)
    }
    protocol = {"outer": {"folds": 5, "repeats": SPLITS // 5}}
    return {"datasets": ["spambase"], "protocol": protocol, "models": models}


def _fill_store(config: dict[str, Any], folder: Path) -> int:
    """Returns the bytes that one task's predictions take as arrays."""
    tasks = make_plan(load_experiment(config)).tasks
    first = tasks[0]
    outcome = evaluate(first.method.recipe, first.data.table, first.data.splits[0], first.seed)
    outcome, store = replace(outcome, environment=current_environment()), Store(folder)
    with mock.patch("os.fsync"):
        for task in tasks:
            store.write(task.key, outcome)
    test = outcome.test
    return sum(
        a.nbytes for a in (test.rows, test.y, test.prediction.labels, test.prediction.scores)
    )
