"""The queue before the one process that fits. It can be stopped, so no fit hangs the page."""

import itertools
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ensembench.execution.workers import Job, JobFailure, Slot, wait_for_any
from ensembench.models.notes import describe_failure
from ensembench.models.reference import ModelReference
from ensembench.playground.fitting import Answer

FIT_SECONDS = 10
MOST_WAITING = 64


@dataclass(eq=False)
class _Ticket:
    jobs: list[Job]
    # Urgent tickets first, and then the oldest.
    rank: tuple[bool, int]
    answers: list[Answer] = field(default_factory=list)
    done: Future[list[Answer] | None] = field(default_factory=Future)


def _silently(call: Callable[[], Answer]) -> Answer:
    """In the fitting process. Libraries print from C too, and would do so at every stroke."""
    with Path(os.devnull).open("w") as nowhere:
        for descriptor in (1, 2):
            os.dup2(nowhere.fileno(), descriptor)
    return call()


class Fitter:
    def __init__(self) -> None:
        self._tickets: dict[str, _Ticket] = {}
        self._numbers = itertools.count()
        self._changed = threading.Condition()
        self._closed = False
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def ask(
        self, panel: str, model: str, calls: Sequence[Callable[[], Answer]], urgent: bool
    ) -> Future[list[Answer] | None]:
        """The calls' answers, up to the first that has a ``problem``.

        None instead, once the panel asks something newer. An urgent question may cut in between
        two calls of another.
        """
        jobs = [
            Job(partial(_silently, call), FIT_SECONDS, (ModelReference(model),)) for call in calls
        ]
        with self._changed:
            ticket = _Ticket(jobs, (not urgent, next(self._numbers)))
            if older := self._tickets.pop(panel, None):
                older.done.set_result(None)
            if self._closed or len(self._tickets) >= MOST_WAITING:
                ticket.done.set_result([{"problem": "Too many fits are waiting. Try again."}])
            else:
                self._tickets[panel] = ticket
                self._changed.notify()
        return ticket.done

    def close(self) -> None:
        with self._changed:
            self._closed = True
            while self._tickets:
                self._tickets.popitem()[1].done.set_result(None)
            self._changed.notify()
        self._thread.join()

    def _serve(self) -> None:
        slot = Slot()
        while upcoming := self._next():
            panel, ticket = upcoming
            answer = self._run(slot, ticket.jobs[len(ticket.answers)])
            ticket.answers.append(answer)
            with self._changed:
                finished = "problem" in answer or len(ticket.answers) == len(ticket.jobs)
                if finished and self._tickets.get(panel) is ticket:
                    self._tickets.pop(panel).done.set_result(ticket.answers)
        slot.close()

    def _next(self) -> tuple[str, _Ticket] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._tickets or self._closed)
            return min(self._tickets.items(), key=lambda item: item[1].rank, default=None)

    def _run(self, slot: Slot, job: Job) -> Answer:
        try:
            slot.start(job)
            while not self._closed and not slot.poll():
                wait_for_any([slot])
        except Exception as error:  # Were this thread to end, every later question would hang.
            return {"problem": f"The fit could not start: {describe_failure(error)}."}
        if not isinstance(slot.result, JobFailure):
            return slot.result or {}
        if slot.result.status == "timeout":
            return {
                "problem": f"This fit was stopped after {job.timeout:g} s. "
                "Try fewer points, or milder settings."
            }
        return {"problem": f"The fit failed: {slot.result.note.rstrip('.')}."}
