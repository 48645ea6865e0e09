"""What checking cells and checking studies share: the sample, the tolerance and the verdict."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

# On another machine the last bits differ, which can tip a close choice of candidate.
TOLERATED_ROWS, TOLERATED_SHARE, TOLERATED_AUC, IDENTICAL_SHARE = 6, 0.1, 0.1, 1 / 3
# Seconds that it takes to send a task and to score it.
_OVERHEAD = 0.02


@dataclass(frozen=True)
class Verdict:
    recomputed: int = 0
    # Cells that differ, but within the tolerance.
    tolerated: int = 0
    differences: tuple[str, ...] = ()
    # Data or code that is no longer what the results came from.
    changed: tuple[str, ...] = ()

    def __add__(self, other: "Verdict") -> "Verdict":
        return Verdict(
            self.recomputed + other.recomputed,
            self.tolerated + other.tolerated,
            self.differences + other.differences,
            self.changed + other.changed,
        )


def sample_in_turn(
    groups: Iterable[list[T]], size: int | None, seconds: Callable[[T], float], budget: float
) -> list[T]:
    """From each group in turn: `size` items, or without it as many as fit in `budget` seconds."""
    in_turn = [each for turn in itertools.zip_longest(*groups) for each in turn if each]
    if size is not None:
        return in_turn[:size]
    chosen: list[T] = []
    for each in in_turn:
        cost = seconds(each) + _OVERHEAD
        if not chosen or cost <= budget:
            chosen.append(each)
            budget -= cost
    return chosen
