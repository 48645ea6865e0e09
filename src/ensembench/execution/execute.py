"""The one loop that sends jobs to this machine's workers or to a cluster."""

import os
import platform
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any, Literal

from joblib import cpu_count

from ensembench.core.errors import InputError
from ensembench.execution.environment import differences, library_versions
from ensembench.execution.progress import Forecast, Kind, Progress
from ensembench.execution.workers import Job, JobFailure, run_jobs

# What to do with stored tasks that other library versions computed.
OtherVersions = Literal["stop", "recompute", "mix"]
# Takes a job's result, or a `JobFailure`, in the main process. Returns what failed, in words.
OnResult = Callable[[Any], list[str]]

_MOST_FAILURES_SHOWN = 10


@dataclass(frozen=True)
class Execution:
    """Where jobs run, and for how long each may."""

    jobs: int | None = None
    scheduler: str | None = None
    timeout: float | None = None
    mix_versions: bool = False

    @property
    def workers(self) -> int | None:
        """None for a cluster, whose workers come and go."""
        return None if self.scheduler else self.jobs or cpu_count()


@dataclass(frozen=True, eq=False)
class Unit:
    job: Job
    settle: OnResult
    kind: Kind = ()
    cost: float = 1.0


def execute(
    title: str, jobs: Mapping[Job, OnResult], execution: Execution, progress: Progress
) -> None:
    """Run the jobs, and hand each result to its function as it arrives."""
    if not jobs:
        return
    if not isinstance(jobs, Mapping):
        jobs = {unit.job: unit.settle for unit in jobs}
    ordered = _in_order(jobs)
    forecast = Forecast([(job.kind, job.seconds) for job in ordered], execution.workers)
    timed = (replace(job, call=_Timed(job.call), timeout=execution.timeout) for job in ordered)
    failures = 0
    total = sum(job.size for job in ordered)
    with progress.stage(title, total), closing(dispatch(timed, execution)) as results:
        for position, reply in results:
            job = ordered[position]
            result, *timing = (reply,) if isinstance(reply, JobFailure) else reply
            for failure in jobs[job](result):
                if (failures := failures + 1) <= _MOST_FAILURES_SHOWN:
                    progress.warn(failure)
            left = forecast.seconds_left_after(position, *timing)
            for _ in range(job.size):
                progress.advance(left)


def dispatch(jobs: Iterable[Job], execution: Execution) -> Generator[tuple[int, Any], None, None]:
    """Run the jobs on this machine's workers, or on the cluster."""
    if execution.scheduler is None:
        return run_jobs(jobs, execution.jobs)
    from ensembench.execution.cluster import run_on_cluster

    return run_on_cluster(list(jobs), execution.scheduler, execution.mix_versions)


def from_other_versions(
    name: str, stored: Mapping[str, tuple[dict[str, str], Iterable[str]]], policy: OtherVersions
) -> set[str]:
    """The keys to compute again, given each one's environment and the libraries it uses."""
    if policy == "mix":
        return set()
    changes = {
        key: found
        for key, (environment, libraries) in stored.items()
        if (found := differences(environment, library_versions(libraries)))
    }
    if changes and policy == "stop":
        listed = "; ".join(sorted({change for each in changes.values() for change in each}))
        raise InputError(
            f"{len(changes)} stored tasks of {name} were computed with other library versions "
            f"({listed}). Add --recompute to compute them again, or --mix-versions to keep them."
        )
    return set(changes)


def _in_order(jobs: Iterable[Job]) -> list[Job]:
    """One of each kind first, so that the time left is measured early; the longest lead."""
    longest_first = sorted(jobs, key=lambda job: -job.seconds)
    first = set({job.kind: job for job in reversed(longest_first)}.values())
    return sorted(longest_first, key=lambda job: job not in first)


@dataclass(frozen=True)
class _Timed:
    """A call that also returns the seconds that it took, and which worker made it."""

    call: Callable[..., Any]

    @property
    def func(self) -> object:
        """As a `partial` has it: workers import its module before a task's time limit starts."""
        return getattr(self.call, "func", None)

    def __call__(self, *shared: Any) -> tuple[Any, float, str]:
        started = perf_counter()
        return self.call(*shared), perf_counter() - started, f"{platform.node()} {os.getpid()}"
