"""Fourier boosting on a million rows with a second thread. It needs two idle cores."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks._fourier_data import booster
from benchmarks._rff_data import SYNTHETIC, holdout, synthetic
from benchmarks.harness import WALL, Case, Row, Target, race
from ensembench.estimators.fourier_boost import warm_up

ROUNDS, RUNS = 100, 3


def run(options: Namespace) -> Iterator[Row]:
    warm_up()
    split = holdout(*synthetic(1_100_000, 20), test_size=100_000)
    fits = {
        f"n_jobs={n}": partial(booster(max_rounds=ROUNDS, n_jobs=n).fit, split.X, split.y)
        for n in (1, 2)
    }
    timings = race(fits, RUNS, WALL, warm=False)
    one, two = timings.values()
    first, second = (timing.result.decision_function(split.X_test) for timing in (one, two))
    case = Case(
        "1,000,000 rows",
        seconds={name: timing.seconds for name, timing in timings.items()},
        scores={name: split.accuracy(timing.result) for name, timing in timings.items()},
    )
    yield Row(
        "Fourier boosting, fit, 1,000,000 × 20, n_jobs=2",
        "itself on one thread",
        f"Wall time, warm, {ROUNDS} rounds, median of {RUNS} runs in turns.",
        [
            Target("speed-up", one.seconds / two.seconds, "at least", 1.6),
            Target("test scores that differ", np.count_nonzero(first != second), "at most", 0, ""),
        ],
        [case],
        notes=[SYNTHETIC],
    )
