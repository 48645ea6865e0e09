"""How a run tells its caller what is happening, and how long it has to go."""

import math
import statistics
import time
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

Kind = tuple[object, ...]
_FEW_KINDS, _PAUSES_KEPT = 200, 101


class Progress:
    """A listener to a run's events. This one shows nothing."""

    def say(self, message: str) -> None:
        pass

    def warn(self, message: str) -> None:
        pass

    def begin(self, title: str, total: int) -> None:
        pass

    def advance(self, seconds_left: float | None = None) -> None:
        pass

    def end(self) -> None:
        pass

    @contextmanager
    def stage(self, title: str, total: int) -> Iterator[None]:
        """A block in which `advance` is called for each of so many tasks."""
        self.begin(title, total)
        try:
            yield
        finally:
            self.end()


class Forecast:
    """The time left, from guessed times that are corrected as real ones arrive.

    A job has a kind, from the general to the particular: a model, on a dataset, with one trial's
    parameters. It is priced by the most particular kind that has been timed. Starting a worker and
    importing a library happen once, so neither is taken for the pace of the run.
    """

    def __init__(self, jobs: Sequence[tuple[Kind, float]], workers: int | None) -> None:
        """`jobs` are kinds and guessed seconds, in the order in which they start."""
        self._jobs, self._workers = jobs, workers
        self._left: dict[Kind, float] = defaultdict(float)
        for kind, guess in jobs:
            self._left[kind] += guess
        self._guessed: dict[Kind, float] = defaultdict(float)
        self._measured: dict[Kind, float] = defaultdict(float)
        self._finished: set[int] = set()
        # By position: when each running job began. The next begins when any ends.
        self._running: dict[int, float] = {}
        self._started = 0
        self._last_result: dict[str, float] = {}
        # The latest seconds between one job and the next on a worker.
        self._pauses: deque[float] = deque(maxlen=_PAUSES_KEPT)
        self._summed, self._work_left = -math.inf, 0.0

    def seconds_left_after(
        self, position: int, seconds: float | None = None, worker: str = ""
    ) -> float | None:
        """Take note of a job that has ended; one that was lost has no `seconds`."""
        now, (kind, guess) = time.monotonic(), self._jobs[position]
        self._left[kind] -= guess
        self._finished.add(position)
        self._running.pop(position, None)
        if seconds is not None:
            for length in range(len(kind) + 1):
                self._guessed[kind[:length]] += guess
                self._measured[kind[:length]] += seconds
            if worker in self._last_result:
                self._pauses.append(max(now - self._last_result[worker] - seconds, 0.0))
            self._last_result[worker] = now
        if not self._guessed[()]:
            return None
        workers = self._workers or len(self._last_result)
        while self._started < min(len(self._finished) + workers, len(self._jobs)):
            if self._started not in self._finished:
                # The first jobs began together, with the one that has just ended.
                first = self._started < workers
                self._running[self._started] = now - (seconds or 0.0) if first else now
            self._started += 1
        return self._seconds_left(now, workers)

    def _seconds_left(self, now: float, workers: int) -> float:
        # Summing a large plan after every job would slow the run.
        if len(self._left) < _FEW_KINDS or now - self._summed > 1:
            self._summed = now
            self._work_left = sum(self._price(*each) for each in self._left.items())
        prices = np.array([self._price(*self._jobs[position]) for position in self._running])
        ages = now - np.array(list(self._running.values()))
        # A job that has outrun its price is taken to be two thirds done.
        remaining = np.maximum(prices - ages, ages / 2)
        pause = statistics.median_low(self._pauses or [0.0])
        waiting = self._work_left - prices.sum() + pause * (len(self._jobs) - self._started)
        return float(max((waiting + remaining.sum()) / workers, remaining.max(initial=0.0)))

    def _price(self, kind: Kind, guess: float) -> float:
        while not self._guessed.get(kind):
            kind = kind[:-1]
        return guess * self._measured[kind] / self._guessed[kind]
