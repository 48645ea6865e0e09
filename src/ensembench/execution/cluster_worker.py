"""What a Dask worker does with a job.

Each of its threads hands the job to a ``Slot``, so a deadline, a crash and the thread limits mean
on a cluster what they mean on a laptop.
"""

import multiprocessing
import multiprocessing.util
import pickle
import threading
import time
from dataclasses import dataclass, replace
from functools import partial
from importlib import metadata
from typing import Any

from ensembench.core.errors import InputError
from ensembench.evaluation.recipe import REVISION
from ensembench.execution.environment import library_versions
from ensembench.execution.workers import Job, JobFailure, Slot, wait_for_any
from ensembench.models.model import import_library
from ensembench.models.reference import ModelReference

_COMMANDS_PER_THREAD = 2
_EVERY_TASKS_LIBRARIES = ("numpy", "scipy", "scikit-learn", "imbalanced-learn")
_this_thread = threading.local()


@dataclass(frozen=True)
class Software:
    """What a worker must have in common with the machine that stores its results."""

    # A task's key names this code, so a result of any other may never be stored under it.
    code: dict[str, object]
    libraries: dict[str, str]

    @classmethod
    def here(cls, models: tuple[ModelReference, ...] = ()) -> "Software":
        own = {"ensembench": f"{metadata.version('ensembench')} (revision {REVISION})"}
        used = {library for model in models for library in model.load().libraries}
        versions = library_versions(used.union(_EVERY_TASKS_LIBRARIES))
        return cls(
            own | {model.use: model.identity() for model in models},
            # A task that needs a missing library fails, and says so.
            {name: version for name, version in versions.items() if version != "not installed"},
        )

    def require_of(self, worker: str, found: "Software", mix_versions: bool) -> None:
        if other := [name for name in self.code if found.code.get(name) != self.code[name]]:
            raise InputError(
                f"the worker {worker} has another version of {' and '.join(other)} than this "
                "machine. Install the same one on both, and restart the worker."
            )
        changes = [
            f"{name}: {found.libraries.get(name)} there, {version} here"
            for name, version in self.libraries.items()
            if found.libraries.get(name, version) != version
        ]
        if changes and not mix_versions:
            raise InputError(
                f"the worker {worker} has other library versions ({'; '.join(changes)}). "
                "Install the same ones on both machines, or add --mix-versions to accept that."
            )


def work(command: str, order: bytes, shared: bytes | None) -> Any:
    """``command`` names the process that asks; ``shared`` is the job's table, pickled."""
    job, wanted, mix_versions = pickle.loads(order)
    slot = _slot_for(command)
    # Asked for each job, since workers may join at any time.
    found = _finish(slot, Job(partial(Software.here, job.models), models=job.models))
    if isinstance(found, JobFailure):
        return found
    wanted.require_of(import_library("distributed").get_worker().address, found, mix_versions)
    return _finish(slot, replace(job, shared=shared))


def _slot_for(command: str) -> Slot:
    """One per thread, because on Linux a slot's process ends with the thread that started it."""
    if not hasattr(_this_thread, "slots"):
        _this_thread.slots = {}
        # A nanny's worker is daemonic, and so forbidden children lest they be orphaned. Ours end
        # with their parent.
        multiprocessing.current_process().daemon = False
        multiprocessing.util.Finalize(None, _close_all, (_this_thread.slots,), exitpriority=100)
    slots: dict[str, Slot] = _this_thread.slots
    slots[command] = slots.pop(command) if command in slots else Slot()
    if len(slots) > _COMMANDS_PER_THREAD:
        slots.pop(next(iter(slots))).close()
    return slots[command]


def _close_all(slots: dict[str, Slot]) -> None:
    for slot in list(slots.values()):
        slot.close()


def _finish(slot: Slot, job: Job) -> Any:
    slot.start(job, pickled=True)
    while not slot.poll():
        _leave_if_unwanted(slot)
        wait_for_any([slot])
    if isinstance(slot.result, JobFailure):
        # A batch system ends a worker by signalling all its processes: not the job's fault.
        time.sleep(0.5)
        _leave_if_unwanted(slot)
    return slot.result


def _leave_if_unwanted(slot: Slot) -> None:
    """Dask cannot interrupt a running task; it only marks it as cancelled."""
    distributed = import_library("distributed")
    worker = distributed.get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    if task is None or task.state == "cancelled" or worker.status.name in ("closing", "closed"):
        slot.close()
        raise distributed.Reschedule
