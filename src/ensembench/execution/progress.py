"""How a run tells its caller what is happening, and how long it has to go."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable

Kind = tuple[object, ...]
_FEW_KINDS = 200


class Progress:
    """Hears of a run's events. This one says nothing; the command line's shows them."""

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


class Forecast:
    """Time left, from guessed costs that are corrected as real times arrive.

    A piece of work has a kind, from the general to the particular: a model, on a dataset, with one
    trial's parameters. It is priced by the most particular kind that has been timed.
    """

    def __init__(self, work: Iterable[tuple[Kind, float]]) -> None:
        self._left: dict[Kind, float] = defaultdict(float)
        for kind, cost in work:
            self._left[kind] += cost
        self._cost_done: dict[Kind, float] = defaultdict(float)
        self._seconds_done: dict[Kind, float] = defaultdict(float)
        self._started = time.monotonic()
        self._summed, self._work_left = -math.inf, 0.0

    def seconds_left_after(self, kind: Kind, cost: float, seconds: float) -> float | None:
        self._left[kind] -= cost
        for length in range(len(kind) + 1):
            self._cost_done[kind[:length]] += cost
            self._seconds_done[kind[:length]] += seconds
        now, spent = time.monotonic(), self._seconds_done[()]
        if spent <= 0 or self._cost_done[()] <= 0:
            return None
        # Summing a large plan after every task would slow the run.
        if len(self._left) < _FEW_KINDS or now - self._summed > 1:
            self._summed = now
            self._work_left = sum(left * self._rate(each) for each, left in self._left.items())
        return max(self._work_left, 0.0) * (now - self._started) / spent

    def _rate(self, kind: Kind) -> float:
        while not self._cost_done.get(kind):
            kind = kind[:-1]
        return self._seconds_done[kind] / self._cost_done[kind]
