"""The one loop that sends jobs to this machine's workers or to a cluster."""

import os
import platform
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby
from time import perf_counter
from typing import Any, Literal

from joblib import cpu_count

from ensembench.core.errors import InputError
from ensembench.execution.environment import differences, library_versions
from ensembench.execution.progress import Forecast, Progress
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


def execute(
    title: str,
    jobs: Mapping[Job, OnResult],
    execution: Execution,
    progress: Progress,
    when_due: Callable[[Job], Job | JobFailure] = lambda job: job,
) -> None:
    """Run the jobs, round by round, and hand each result to its function as it arrives.

    As its round begins, `when_due` may complete a job from earlier results, or give it up.
    """
    if not jobs:
        return
    ordered = _in_order(jobs)
    forecast = Forecast([(job.kind, job.seconds) for job in ordered], execution.workers)
    failures = 0
    with (
        progress.stage(title, sum(job.size for job in ordered)),
        closing(_by_rounds(ordered, when_due, execution)) as replies,
    ):
        for position, reply in replies:
            job = ordered[position]
            result, *timing = (reply,) if isinstance(reply, JobFailure) else reply
            for failure in jobs[job](result):
                if (failures := failures + 1) <= _MOST_FAILURES_SHOWN:
                    progress.warn(failure)
            left = forecast.seconds_left_after(position, *timing)
            for _ in range(job.size):
                progress.advance(left)


def _by_rounds(
    jobs: list[Job], when_due: Callable[[Job], Job | JobFailure], execution: Execution
) -> Generator[tuple[int, Any], None, None]:
    """Yield each job's position with its timed result, or with a `JobFailure`."""
    for _, together in groupby(enumerate(jobs), lambda pair: pair[1].round):
        due: dict[int, Job] = {}
        for position, job in together:
            if isinstance(ready := when_due(job), JobFailure):
                yield position, ready
            else:
                due[position] = replace(ready, call=_Timed(ready.call), timeout=execution.timeout)
        positions = list(due)
        with closing(_dispatch(due.values(), execution)) as replies:
            yield from ((positions[number], reply) for number, reply in replies)


def _dispatch(jobs: Iterable[Job], execution: Execution) -> Generator[tuple[int, Any], None, None]:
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
    """In each round one of each kind first, to measure the time left early; the longest lead."""
    longest_first = sorted(jobs, key=lambda job: -job.seconds)
    first = set({job.kind: job for job in reversed(longest_first)}.values())
    return sorted(longest_first, key=lambda job: (job.round, job not in first))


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
