"""Running jobs on a Dask cluster that shares no disk with this machine."""

import logging
import time
import uuid
import warnings
from collections import Counter, deque
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from queue import Empty, SimpleQueue
from typing import Any

import cloudpickle

from ensembench.core.errors import InputError
from ensembench.execution.cluster_worker import work
from ensembench.execution.environment import Software
from ensembench.execution.worker_process import describe_error
from ensembench.execution.workers import Job, JobFailure

CONNECT_SECONDS = 10
# Long enough for a nanny to replace a dead worker.
NO_WORKER_SECONDS = 30
_FETCH_SECONDS = 120
_MOST_WORKERS_LOST = 3
_KILLS_WORKERS = JobFailure("failed", "several workers in turn died while they held this task")
# A process keeps what it has imported, so each command gets fresh ones on the workers.
_THIS_COMMAND = uuid.uuid4().hex


def run_on_cluster(
    jobs: list[Job], address: str, mix_versions: bool
) -> Generator[tuple[int, Any], None, None]:
    """Yield each job's position with its result, or with a ``JobFailure``, as it finishes.

    Jobs start in the order given. Closing the generator stops those that are running.
    """
    with _connect(address) as client:
        dispatcher = _Dispatcher(client, address, jobs, mix_versions)
        try:
            dispatcher.check_workers()
            yield from dispatcher.results()
        except Exception as error:
            # Each call of a client that has lost its scheduler fails in a way of its own.
            if client.status != "running" and not isinstance(error, InputError):
                raise _scheduler_lost(address) from error
            raise


@contextmanager
def _connect(address: str) -> Iterator[Any]:
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise InputError(
            "--scheduler needs Dask, which is not installed: pip install 'ensembench[cluster]'"
        ) from None
    with _quiet_logs():
        try:
            # A client that trips over a malformed address does not clean up after itself.
            distributed.comm.get_address_host_port(address)
            client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(
                f"no Dask scheduler answers at {address} ({error}). Give the address that "
                "`dask scheduler` prints, such as tcp://127.0.0.1:8786."
            ) from error
        try:
            yield client
        finally:
            # The scheduler cancels whatever a departed client was waiting for.
            client.close()


@contextmanager
def _quiet_logs() -> Iterator[None]:
    """Dask logs a traceback for each of the faults that are put into words here."""
    # The client's logger has a level of its own.
    levels = {
        log: log.level for log in map(logging.getLogger, ("distributed", "distributed.client"))
    }
    for log in levels:
        log.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        for log, level in levels.items():
            log.setLevel(level)


class _Dispatcher:
    """Gives each free worker thread the next job.

    Left to itself, Dask would queue a dataset's jobs on the one worker that holds it.
    """

    def __init__(self, client: Any, address: str, jobs: list[Job], mix_versions: bool) -> None:
        self._client, self._address, self._mix_versions = client, address, mix_versions
        self._jobs = jobs
        self._waiting = deque(range(len(jobs)))
        self._workers_lost: Counter[int] = Counter()
        self._running: dict[Any, tuple[int, str]] = {}
        self._ended: SimpleQueue[Any] = SimpleQueue()
        self._shared: dict[int, Any] = {}
        self._uses_left = Counter(id(job.shared) for job in jobs)
        self._software: dict[tuple[int, ...], Software] = {}

    def check_workers(self) -> None:
        if not self._threads():
            raise InputError(
                f"the cluster at {self._address} has no workers, and none came within "
                f"{NO_WORKER_SECONDS} s. Start one with `dask worker {self._address}`."
            )
        for worker, found in self._client.run(Software.here, on_error="return").items():
            if isinstance(found, Software):
                Software.here().require_of(worker, found, self._mix_versions)
            # A worker that has just died is no reason to stop.
            elif not isinstance(found, OSError):
                raise InputError(
                    f"the worker {worker} cannot load ensembench ({describe_error(found)}). "
                    "Install 'ensembench[cluster]' on every machine of the cluster."
                )

    def results(self) -> Iterator[tuple[int, Any]]:
        finished: list[tuple[int, Any]] = []
        while self._waiting or self._running:
            try:
                # The workers go on while the caller stores what they have just made.
                finished += self._feed()
            except Exception:
                yield from finished
                raise
            yield from finished
            finished = self._collect()
        yield from finished

    def _collect(self) -> list[tuple[int, Any]]:
        try:
            ended = [self._ended.get(timeout=1)]
        except Empty:
            return []
        ended += [self._ended.get() for _ in range(self._ended.qsize())]
        finished = []
        for future in filter(self._running.__contains__, ended):
            try:
                result = self._result(future)
            except TimeoutError:
                # Its worker died before handing the result over.
                future.add_done_callback(self._ended.put)
            else:
                finished.append(self._settle(self._withdraw(future), result))
        return finished

    def _withdraw(self, future: Any) -> int:
        future.release()
        return self._running.pop(future)[0]

    def _settle(self, position: int, result: Any) -> tuple[int, Any]:
        shared = id(self._jobs[position].shared)
        self._uses_left[shared] -= 1
        if not self._uses_left[shared] and shared in self._shared:
            self._shared.pop(shared).release()
        return position, result

    def _threads(self) -> dict[str, int]:
        """Each worker's number of threads, after some patience with a cluster that has none."""
        deadline = time.monotonic() + NO_WORKER_SECONDS
        while True:
            try:
                threads: dict[str, int] = self._client.nthreads()
            except Exception as error:
                raise _scheduler_lost(self._address) from error
            if threads or time.monotonic() > deadline:
                return threads
            time.sleep(0.2)

    def _feed(self) -> list[tuple[int, JobFailure]]:
        """Fill the free threads, and return the jobs that are given up."""
        free = Counter(self._threads())
        if not free:
            raise ConnectionError(
                f"the cluster at {self._address} has had no workers for {NO_WORKER_SECONDS} s. "
                "Finished tasks are stored; start a worker, and the same command goes on"
            )
        given_up = []
        # Dask may keep a task waiting for ever for the worker that it was meant for.
        for future in [each for each, (_, worker) in self._running.items() if worker not in free]:
            position = self._withdraw(future)
            self._workers_lost[position] += 1
            if self._workers_lost[position] < _MOST_WORKERS_LOST:
                self._waiting.appendleft(position)
            else:
                given_up.append(self._settle(position, _KILLS_WORKERS))
        free.subtract(worker for _, worker in self._running.values())
        while self._waiting and free[worker := max(free, key=free.__getitem__)] > 0:
            free[worker] -= 1
            self._submit(self._waiting.popleft(), worker)
        return given_up

    def _submit(self, position: int, worker: str) -> None:
        job, name = self._jobs[position], uuid.uuid4().hex
        shared, code = id(job.shared), tuple(map(id, job.preload))
        if job.shared is not None and shared not in self._shared:
            # Scattered data dies with its worker. As the argument of a task, it stays on the
            # scheduler, which can make it again. Dask warns of just that.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                content = cloudpickle.dumps(job.shared)
                self._shared[shared] = self._client.submit(bytes, content, key=f"dataset-{name}")
        if code not in self._software:
            self._software[code] = job.software()
        order = replace(job, shared=None), self._software[code], self._mix_versions
        future = self._client.submit(
            work,
            _THIS_COMMAND,
            cloudpickle.dumps(order),
            self._shared.get(shared),
            key=f"ensembench-{name}",
            workers=[worker],
            allow_other_workers=True,
        )
        self._running[future] = position, worker
        future.add_done_callback(self._ended.put)

    def _result(self, future: Any) -> Any:
        try:
            return future.result(_FETCH_SECONDS)
        except (InputError, TimeoutError):
            raise
        except import_module("distributed").KilledWorker:
            return _KILLS_WORKERS
        except Exception as error:
            if self._client.status != "running":
                raise _scheduler_lost(self._address) from error
            if "deserialization of the task graph" in str(error):
                raise InputError(
                    f"the scheduler at {self._address} cannot load ensembench. "
                    "Install 'ensembench[cluster]' on every machine of the cluster."
                ) from error
            return JobFailure("failed", describe_error(error))


def _scheduler_lost(address: str) -> ConnectionError:
    return ConnectionError(
        f"the scheduler at {address} no longer answers. Finished tasks are stored; "
        "once it is back, the same command goes on"
    )
