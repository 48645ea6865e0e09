"""Running jobs in processes of their own, so that a hang or a crash costs one job.

Each slot is a joblib (loky) executor with a single worker: ``joblib.Parallel`` has no deadline
per job, and one dead worker fails all of its pending jobs.
"""

import math
import multiprocessing.resource_tracker
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import cloudpickle
import psutil
from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor
from joblib.externals.loky.backend import resource_tracker

from ensembench.execution.environment import Software, current_environment
from ensembench.execution.progress import Kind
from ensembench.execution.worker_process import (
    Preparation,
    Reply,
    become_worker,
    describe_error,
    serve,
)

_THREAD_LIMITS = (
    "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS",
)  # fmt: skip
# The bits of a result depend on each of these.
_ENVIRONMENT = dict.fromkeys(_THREAD_LIMITS, "1") | {
    "PYTHONHASHSEED": "0",
    "NUMBA_DISABLE_JIT": "0",
}
# Past this, a worker forgets the tables that it used longest ago, though never the last two.
MOST_TABLE_BYTES = 256 * 2**20
# Each thread has its own, because on Linux a worker ends with the thread that started it.
_idle: ContextVar["list[Slot] | None"] = ContextVar("idle", default=None)


class Preload(Protocol):
    """Code that a worker imports and compiles once, before any job's clock starts."""

    def warm_up(self) -> None: ...


@dataclass(frozen=True, eq=False)
class Job:
    """What one worker runs in one go. It is pickled, so ``call`` is usually a ``partial``."""

    call: Callable[..., Any]
    timeout: float | None = None
    preload: tuple[Preload, ...] = ()
    # A large last argument that many jobs have in common, which a worker is sent only once.
    shared: object = None
    # For the order of the jobs and the time left: like jobs have one kind; `seconds` is a guess.
    kind: Kind = ()
    seconds: float = 1.0
    # The number of tasks that it computes.
    size: int = 1
    # It starts once the jobs of every lower round have ended.
    round: int = 0
    # Called here and on a cluster's worker, where it must give the same.
    software: Callable[[], Software] = Software.here
    # Called here before a worker is started, since that copies this process's `sys.path`.
    before_spawn: Callable[[], None] | None = None


@dataclass(frozen=True)
class JobFailure:
    """The result of a job that raised, crashed or ran out of time."""

    status: Literal["failed", "timeout"]
    note: str


@contextmanager
def kept_workers() -> Iterator[None]:
    """In this block, a ``run_jobs`` that runs to its end leaves its workers to the next one."""
    if _idle.get() is not None:
        yield
        return
    idle: list[Slot] = []
    token = _idle.set(idle)
    try:
        yield
    finally:
        _idle.reset(token)
        for slot in idle:
            slot.close()


def run_jobs(jobs: Iterable[Job], workers: int | None) -> Generator[tuple[int, Any], None, None]:
    """Yield each job's position with its result, or with a ``JobFailure``, as it finishes.

    Close the generator (``contextlib.closing``) to stop the workers at once.
    """
    waiting = enumerate(jobs)
    idle = _idle.get()
    slots = [idle.pop(0) if idle else Slot() for _ in range(workers or cpu_count())]
    busy: dict[Slot, int] = {}

    def feed(slot: Slot) -> None:
        if (upcoming := next(waiting, None)) is not None:
            busy[slot] = upcoming[0]
            slot.start(upcoming[1])

    try:
        for slot in slots:
            feed(slot)
        while busy:
            wait_for_any(busy)
            for slot in list(busy):
                if slot.poll():
                    finished = busy.pop(slot), slot.result
                    # The worker goes on while the caller stores what it has just made.
                    feed(slot)
                    yield finished
        if idle is not None and idle is _idle.get():
            idle[:0], slots = slots, []
    finally:
        for slot in slots:
            slot.close()


def wait_for_any(slots: Iterable["Slot"]) -> None:
    soonest = min(slot.deadline for slot in slots) - time.monotonic()
    wait([slot.future for slot in slots], min(max(soonest, 0.0), 1.0), FIRST_COMPLETED)


class Slot:
    """One worker process, replaced whenever it is lost."""

    def __init__(self) -> None:
        self._worker: _Worker | None = None
        self._job: Job
        self._pickled = False
        self._preparing = False
        self.future: Future[Reply]
        self.deadline = math.inf
        self.result: Any = None

    def start(self, job: Job, pickled: bool = False) -> None:
        """Begin a job. With ``pickled``, its ``shared`` is a pickle of the argument."""
        self._job, self._pickled = job, pickled
        if self._worker is None and job.before_spawn is not None:
            job.before_spawn()
        worker = self._worker = self._worker or _Worker()
        preparation = worker.preparation_for(job, pickled)
        # Only a deadline needs to know when the preparation ends.
        self._preparing = preparation is not None and job.timeout is not None
        table = None if job.shared is None else id(job.shared)
        try:
            self.future = worker.submit(preparation, None if self._preparing else job.call, table)
        except BrokenProcessPool:
            # The worker died while idle, which is not this job's fault.
            self.close()
            self.start(job, pickled)
            return
        timed = job.timeout is not None and not self._preparing
        self.deadline = time.monotonic() + (job.timeout or 0) if timed else math.inf

    def poll(self) -> bool:
        """Whether the job has ended, leaving its ``result``."""
        if not self.future.done():
            if time.monotonic() < self.deadline:
                if self._worker is not None:
                    self._worker.notice_death()
                return False
            self.result = JobFailure(
                "timeout", f"stopped at the timeout of {self._job.timeout:g} s"
            )
            self.close()
        elif (error := self.future.exception()) is not None:
            died = isinstance(error, BrokenProcessPool)
            self.result = JobFailure(
                "failed", _describe_death(error) if died else describe_error(error)
            )
            self.close()
        else:
            reply = self.future.result()
            if self._preparing and reply.failure is None:
                self.start(self._job, self._pickled)
                return False
            self.result = (
                reply.result if reply.failure is None else JobFailure("failed", reply.failure)
            )
            # To end those processes alone would leave the next job a broken pool.
            if reply.left_processes:
                self.close()
            elif reply.failure is not None and self._worker is not None:
                self._worker.warm.clear()
        return True

    def close(self) -> None:
        """End the worker, and every process that it started."""
        worker, self._worker = self._worker, None
        if worker is not None:
            worker.end()


class _Worker:
    """A process, and what it is known to hold."""

    def __init__(self) -> None:
        self.warm: list[object] = []
        # By `id`: the table, held so that its `id` stays its own, and its size. Oldest use first.
        self._tables: dict[int, tuple[object, int]] = {}
        self._group = None if sys.platform == "win32" else _start_group()
        with _interrupts_held():
            self._executor = ProcessPoolExecutor(
                1,
                initializer=become_worker,
                initargs=(os.getpid(), self._group and self._group.pid),
                env=_ENVIRONMENT,
            )
            self._pid = self._last = self._executor.submit(os.getpid)

    def preparation_for(self, job: Job, pickled: bool) -> Preparation | None:
        """What the worker still lacks, which from now on it is taken to have."""
        function = getattr(job.call, "func", None)
        module = getattr(function, "__module__", None)
        cold = [each for each in job.preload if each not in self.warm]
        new: dict[int, Any] = {}
        old = []
        if job.shared is not None:
            if (key := id(job.shared)) not in self._tables:
                new[key] = job.shared if pickled else cloudpickle.dumps(job.shared)
            self._tables[key] = (job.shared, len(new[key])) if new else self._tables.pop(key)
            while len(self._tables) > 2 and self._table_bytes() > MOST_TABLE_BYTES:
                old.append(next(iter(self._tables)))
                del self._tables[old[-1]]
        if module in self.warm and not (cold or new or old):
            return None
        self.warm += cold if module in self.warm else [module, *cold]
        warm_ups: list[Callable[[], object]] = [each.warm_up for each in cold]
        if cold:
            # To record a library's version imports it, which must not count against a deadline.
            warm_ups += [job.software, current_environment]
        return Preparation(function, warm_ups, new, old)

    def submit(self, *arguments: Any) -> Future[Reply]:
        future: Future[Reply] = self._executor.submit(serve, *arguments)
        self._last = future
        return future

    def notice_death(self) -> None:
        """loky sees a death as a pipe that closes, and the worker's children hold that pipe too."""
        if self._pid.done() and self._pid.exception() is None:
            with suppress(psutil.NoSuchProcess):
                if psutil.Process(self._pid.result()).status() == psutil.STATUS_ZOMBIE:
                    self._end_group()

    def end(self) -> None:
        # Shut down before it has taken up a job, loky's thread dies with a traceback.
        patience = time.monotonic() + 5
        while not (self._last.running() or self._last.done()) and time.monotonic() < patience:
            time.sleep(0.001)
        self._executor.shutdown(wait=True, kill_workers=True)
        self._end_group()

    def _end_group(self) -> None:
        group, self._group = self._group, None
        if sys.platform != "win32" and group is not None:
            # macOS refuses to signal a group whose members have all exited.
            with group, suppress(ProcessLookupError, PermissionError):
                os.killpg(group.pid, signal.SIGKILL)

    def _table_bytes(self) -> int:
        return sum(size for _, size in self._tables.values())


def _start_group() -> subprocess.Popen[bytes]:
    """The leader of a new process group, which kills that group if this process is killed."""
    command = ["/bin/sh", "-c", "trap '' HUP INT TERM; read never; kill -KILL 0"]
    quiet = subprocess.DEVNULL
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0
    )


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A worker born in here inherits a blocked Ctrl-C, so only the parent answers to it."""
    if sys.platform == "win32":
        yield
        return
    # Starting either tracker unblocks the signal.
    resource_tracker.ensure_running()
    multiprocessing.resource_tracker.ensure_running()
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _describe_death(error: BaseException) -> str:
    found = re.search(r"\{(SIG\w+|EXIT)\((-?\d+)\)", str(error))
    if found is None:
        return "the worker process died"
    if found[1] == "SIGKILL":
        return "the worker process was killed (SIGKILL), most likely for lack of memory"
    cause = f"exit status {found[2]}" if found[1] == "EXIT" else found[1]
    return f"the worker process crashed ({cause})"
