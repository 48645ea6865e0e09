"""The time left that a run announces, against the time that it then takes."""

import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.harness import Case, Row, Target
from ensembench.config.load import load_experiment
from ensembench.execution.execute import Execution
from ensembench.execution.progress import Progress
from ensembench.experiment.estimate import estimate
from ensembench.experiment.plan import Selection, make_plan
from ensembench.experiment.run import carry_out, plan_work

WORKERS = 2
SEARCHES = {name: {"search": {"trials": 4}} for name in ("logistic", "lightgbm", "random_forest")}
CONFIGS: dict[str, dict[str, Any]] = {
    "searches on heart": {"datasets": ["heart"], "models": SEARCHES},
    "grids on three small sets": {
        "datasets": ["sonar", "haberman", "wine"],
        "models": ["logistic", "knn", "tree", "svm_rbf"],
    },
    "searches on spambase": {"datasets": ["spambase"], "models": SEARCHES},
}


class _Recorder(Progress):
    """Keeps when each of the workers' tasks ended, and the time left that was then announced."""

    def __init__(self) -> None:
        self.said: list[tuple[float, float]] = []

    def advance(self, seconds_left: float | None = None) -> None:
        if seconds_left is not None:
            self.said.append((time.monotonic(), seconds_left))


def run(_options: Namespace) -> Iterator[Row]:
    cases = [_case(name, config) for name, config in CONFIGS.items()]
    worst = max(float(case.extra["worst factor"]) for case in cases)
    yield Row(
        "The time left, from a fifth of the tasks on",
        "the time that the fits then took",
        f"Five outer folds on {WORKERS} workers and an empty store; wall time, one run. Times "
        "under a second count as a second, as they are shown.",
        [Target("worst factor", worst, "at most", 2)],
        cases,
    )


def _case(name: str, config: dict[str, Any]) -> Case:
    plan = make_plan(load_experiment(config | {"protocol": {"outer": {"folds": 5, "repeats": 1}}}))
    with tempfile.TemporaryDirectory() as folder:
        work, recorder = plan_work(plan, Selection(), Path(folder), "stop", False), _Recorder()
        guess, started = estimate(work).seconds(WORKERS), time.monotonic()
        carry_out(work, Execution(WORKERS), recorder)
    end, later = recorder.said[-1][0], recorder.said[len(recorder.said) // 5 :]
    ratios = [max(said, 1) / max(end - when, 1) for when, said in later]
    seconds = {"the run": end - started, "guessed by --dry-run": guess}
    return Case(name, seconds, extra={"worst factor": max(*ratios, 1 / min(ratios))})
