"""The one loop that sends work to this machine's workers or to a cluster."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Any, Literal

from ensembench.core.errors import InputError
from ensembench.execution.environment import differences, library_versions
from ensembench.execution.progress import Forecast, Kind, Progress
from ensembench.execution.workers import Job, JobFailure, run_jobs

# What to do with stored tasks that other library versions computed.
OtherVersions = Literal["stop", "recompute", "mix"]

_MOST_FAILURES_SHOWN = 10


@dataclass(frozen=True)
class Execution:
    jobs: int | None = None
    scheduler: str | None = None
    timeout: float | None = None
    mix_versions: bool = False


@dataclass(frozen=True, eq=False)
class Unit:
    """One job, and what to do with its result."""

    job: Job
    # Takes the result, or a `JobFailure`, in the main process. Returns what failed, in words.
    settle: Callable[[Any], list[str]]
    kind: Kind = ()
    # A guess at its time, in no unit.
    cost: float = 1.0
    # The tasks that it computes together.
    size: int = 1


def execute(title: str, units: Sequence[Unit], execution: Execution, progress: Progress) -> None:
    if not units:
        return
    units = _in_order(units)
    forecast = Forecast((unit.kind, unit.cost) for unit in units)
    jobs = (_timed_job(unit, execution.timeout) for unit in units)
    failures = 0
    progress.begin(title, sum(unit.size for unit in units))
    try:
        with closing(dispatch(jobs, execution)) as results:
            for position, timed in results:
                unit = units[position]
                result, seconds = (timed, 0.0) if isinstance(timed, JobFailure) else timed
                for failure in unit.settle(result):
                    if (failures := failures + 1) <= _MOST_FAILURES_SHOWN:
                        progress.warn(failure)
                left = forecast.seconds_left_after(unit.kind, unit.cost, seconds)
                for _ in range(unit.size):
                    progress.advance(left)
    finally:
        progress.end()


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


def _in_order(units: Sequence[Unit]) -> list[Unit]:
    """One of each kind first, so that the time left is measured early; the longest lead."""
    longest_first = sorted(units, key=lambda unit: -unit.cost)
    first = set({unit.kind: unit for unit in reversed(longest_first)}.values())
    return sorted(longest_first, key=lambda unit: unit not in first)


def _timed_job(unit: Unit, timeout: float | None) -> Job:
    return replace(unit.job, call=_Timed(unit.job.call), timeout=timeout)


@dataclass(frozen=True)
class _Timed:
    call: Callable[..., Any]

    @property
    def func(self) -> object:
        """As a `partial` has it: workers import its module before a task's time limit starts."""
        return getattr(self.call, "func", None)

    def __call__(self, *shared: Any) -> tuple[Any, float]:
        started = perf_counter()
        return self.call(*shared), perf_counter() - started
