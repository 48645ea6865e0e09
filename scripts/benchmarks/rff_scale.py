"""RFF boosting on a million rows: time, memory, and a second thread."""

import tracemalloc
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from benchmarks._rff_data import OURS, SYNTHETIC, Split, holdout, synthetic
from benchmarks.harness import WALL, Case, Row, Target, race
from ensembench import RFFBoostClassifier

WHAT = "RFF boosting, fit, 1,000,000 × 20"
RUNS = 3


def _fit(split: Split, n_rows: int, n_jobs: int = 1) -> Any:
    model = RFFBoostClassifier(n_jobs=n_jobs, random_state=0)
    return model.fit(split.X[:n_rows], split.y[:n_rows])


def _peak_bytes(split: Split) -> int:
    """The kernels allocate nothing themselves, so NumPy's arrays are all there is to count."""
    tracemalloc.start()
    try:
        _fit(split, len(split.X))
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _growth(split: Split) -> Row:
    timings = race({f"{n:,} rows": partial(_fit, split, n) for n in (100_000, 1_000_000)}, RUNS)
    small, large = timings.values()
    peak, size = _peak_bytes(split), split.X.nbytes
    return Row(
        WHAT,
        "itself at 100,000 rows",
        f"CPU time on one thread, warm, 100 rounds, median of {RUNS} runs in turns.",
        [
            Target("time", large.seconds / small.seconds, "at most", 12),
            Target("peak extra memory, in sizes of X", peak / size, "at most", 1),
        ],
        [
            Case(name, {OURS: timing.seconds}, {OURS: split.accuracy(timing.result)})
            for name, timing in timings.items()
        ],
        notes=[f"X is float64, {size / 1e6:.0f} MB; the fit adds {peak / 1e6:.0f} MB.", SYNTHETIC],
    )


def _threads(split: Split) -> Row:
    fits = {f"n_jobs={n}": partial(_fit, split, len(split.X), n) for n in (1, 2)}
    timings = race(fits, RUNS, WALL, warm=False)
    one, two = timings.values()
    differing = sum(
        np.count_nonzero(getattr(one.result, name) != getattr(two.result, name))
        for name in ("omegas_", "phases_", "alphas_")
    )
    case = Case(
        "1,000,000 rows",
        seconds={name: timing.seconds for name, timing in timings.items()},
        scores={name: split.accuracy(timing.result) for name, timing in timings.items()},
    )
    return Row(
        f"{WHAT}, n_jobs=2",
        "itself on one thread",
        f"Wall time, warm, 100 rounds, median of {RUNS} runs in turns.",
        [
            Target("speed-up", one.seconds / two.seconds, "at least", 1.6),
            Target("fitted numbers that differ", differing, "at most", 0, ""),
        ],
        [case],
    )


def run(options: Namespace) -> Iterator[Row]:
    split = holdout(*synthetic(1_100_000, 20), test_size=100_000)
    yield _growth(split)
    yield _threads(split)
