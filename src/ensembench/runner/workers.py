"""Running jobs in processes of their own, so that a hang or a crash costs one job.

Each slot is a joblib (loky) executor with a single worker: ``joblib.Parallel`` has no deadline
per job, and one dead worker fails all of its pending jobs.
"""

import ctypes
import faulthandler
import gc
import math
import multiprocessing.resource_tracker
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

import psutil
from joblib import cpu_count
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor, process_executor
from joblib.externals.loky.backend import resource_tracker

from ensembench.models.notes import describe_failure
from ensembench.models.reference import ModelReference

_THREAD_LIMITS = (
    "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS", "NUMBA_NUM_THREADS",
)  # fmt: skip
_PR_SET_PDEATHSIG = 1


@dataclass(frozen=True, eq=False)
class Job:
    """``call`` must be picklable: a ``functools.partial`` of a module-level function will do."""

    call: Callable[..., Any]
    timeout: float | None = None
    # Imported and compiled before the clock starts.
    models: tuple[ModelReference, ...] = ()
    # A large last argument that many jobs have in common, which a cluster is sent only once.
    shared: object = None


@dataclass(frozen=True)
class Lost:
    """Stands for the result of a job that raised, crashed or ran out of time."""

    status: Literal["failed", "timeout"]
    note: str


def run_jobs(jobs: Iterable[Job], workers: int | None) -> Generator[tuple[int, Any], None, None]:
    """Yield each job's position with its result, or with a ``Lost``, as it finishes.

    Close the generator (``contextlib.closing``) to stop the workers at once.
    """
    waiting = enumerate(jobs)
    slots = [Slot() for _ in range(workers or cpu_count())]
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
    finally:
        for slot in slots:
            slot.close()


def wait_for_any(slots: Iterable["Slot"]) -> None:
    soonest = min(slot.deadline for slot in slots) - time.monotonic()
    wait([slot.future for slot in slots], min(max(soonest, 0.0), 1.0), FIRST_COMPLETED)


class Slot:
    """One worker process, replaced whenever it is lost."""

    def __init__(self) -> None:
        self._executor: Any = None
        self._warm: list[tuple[ModelReference, ...]] = []
        self._job: Job
        self._warming = False
        self.future: Future[Any]
        self.deadline = math.inf
        self.result: Any = None

    def start(self, job: Job) -> None:
        self._job = job
        self._warming = job.models not in self._warm
        try:
            self._submit()
        except BrokenProcessPool:
            # The worker died while idle, which is not this job's fault.
            self.close()
            self.start(job)

    def poll(self) -> bool:
        """Whether the job has ended, leaving its ``result``."""
        if not self.future.done():
            if time.monotonic() < self.deadline:
                return False
            self.result = Lost("timeout", f"stopped at the timeout of {self._job.timeout:g} s")
            self.close()
        elif isinstance(error := self.future.exception(), BrokenProcessPool):
            self.result = Lost("failed", _describe_death(error))
            self.close()
        elif error is not None:
            self.result = Lost("failed", describe_failure(error))
        elif self._warming:
            self._warm.append(self._job.models)
            self.start(self._job)
            return False
        else:
            self.result = self.future.result()
        return True

    def close(self) -> None:
        executor, self._executor, self._warm = self._executor, None, []
        if executor is not None:
            executor.shutdown(wait=True, kill_workers=True)

    def _submit(self) -> None:
        job = self._job
        # Sending the function to the worker imports its module there.
        function = getattr(job.call, "func", None)
        call = (job.call,) if job.shared is None else (job.call, job.shared)
        work = (_warm_up, function, job.models) if self._warming else call
        if self._executor is None:
            with _interrupts_held():
                self._executor = ProcessPoolExecutor(
                    1,
                    initializer=_become_worker,
                    initargs=(os.getpid(),),
                    env={**dict.fromkeys(_THREAD_LIMITS, "1"), "PYTHONHASHSEED": "0"},
                )
                self.future = self._executor.submit(*work)
        else:
            self.future = self._executor.submit(*work)
        timed = job.timeout is not None and not self._warming
        self.deadline = time.monotonic() + (job.timeout or 0) if timed else math.inf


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


def _become_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Whatever a model prints is not a result.
    os.dup2(2, 1)
    # loky would retire a worker that has grown by 300 MB, which one large table is enough for.
    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf
    if sys.platform == "linux":
        # The kernel's kill also reaches a worker that is stuck in C with the interpreter locked.
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    while psutil.pid_exists(parent) and (sys.platform == "win32" or os.getppid() == parent):
        time.sleep(0.5)
    os._exit(1)


def _warm_up(_function: object, models: tuple[ModelReference, ...]) -> None:
    # A crash is reported in the results, not as a traceback on the user's terminal.
    faulthandler.disable()
    for model in models:
        model.warm_up()
    # The libraries' objects live for ever; the collector need not walk them again and again.
    gc.freeze()


def _describe_death(error: BaseException) -> str:
    found = re.search(r"\{(SIG\w+|EXIT)\((-?\d+)\)", str(error))
    if found is None:
        return "the worker process died"
    if found[1] == "SIGKILL":
        return "the worker process was killed (SIGKILL), most likely for lack of memory"
    cause = f"exit status {found[2]}" if found[1] == "EXIT" else found[1]
    return f"the worker process crashed ({cause})"
