"""How a run tells its caller what is happening, and how long it has to go."""

import time
from collections import defaultdict
from collections.abc import Iterable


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
    """Time left, from guessed costs that are corrected, kind by kind, as real times arrive."""

    def __init__(self, work: Iterable[tuple[str, float]]) -> None:
        self._left: dict[str, float] = defaultdict(float)
        for kind, cost in work:
            self._left[kind] += cost
        self._cost_done: dict[str, float] = defaultdict(float)
        self._seconds_done: dict[str, float] = defaultdict(float)
        self._started = time.monotonic()

    def seconds_left_after(self, kind: str, cost: float, seconds: float) -> float | None:
        self._left[kind] -= cost
        self._cost_done[kind] += cost
        self._seconds_done[kind] += seconds
        spent = sum(self._seconds_done.values())
        if spent <= 0:
            return None
        usual = spent / sum(self._cost_done.values())
        rates = {each: self._seconds_done[each] / done for each, done in self._cost_done.items()}
        work_left = sum(left * rates.get(each, usual) for each, left in self._left.items())
        return max(work_left, 0.0) * (time.monotonic() - self._started) / spent
