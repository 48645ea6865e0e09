"""What a Dask worker does with a job.

Each of its threads hands the job to a ``Slot``, so a deadline, a crash and the thread limits mean
on a cluster what they mean on a laptop.
"""

import multiprocessing
import multiprocessing.util
import pickle
import threading
import time
from dataclasses import replace
from importlib import import_module
from typing import Any

from ensembench.execution.workers import Job, JobFailure, Slot, wait_for_any

_COMMANDS_PER_THREAD = 2
_this_thread = threading.local()


def work(command: str, order: bytes, shared: bytes | None) -> Any:
    """Run one job. ``command`` names the process that asks; ``shared`` is its table, pickled."""
    job, wanted, mix_versions = pickle.loads(order)
    slot = _slot_for(command)
    # Asked for each job, since workers may join at any time.
    found = _finish(slot, replace(job, call=job.software, timeout=None))
    if isinstance(found, JobFailure):
        return found
    wanted.require_of(import_module("distributed").get_worker().address, found, mix_versions)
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
    distributed = import_module("distributed")
    worker = distributed.get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    if task is None or task.state == "cancelled" or worker.status.name in ("closing", "closed"):
        slot.close()
        raise distributed.Reschedule
