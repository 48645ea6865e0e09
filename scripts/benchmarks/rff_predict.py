"""RFF boosting's prediction against LightGBM's."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial

from benchmarks._rff_data import OURS, SYNTHETIC, holdout, models, synthetic
from benchmarks.harness import Case, Row, Target, race, speed_ups


def run(options: Namespace) -> Iterator[Row]:
    split = holdout(*synthetic(170_000, 20), test_size=100_000)
    fitted = {name: models()[name].fit(split.X, split.y) for name in (OURS, "LightGBM")}
    timings = race({name: partial(model.predict, split.X_test) for name, model in fitted.items()})
    case = Case(
        "synthetic, 100,000 × 20",
        seconds={name: timing.seconds for name, timing in timings.items()},
        scores={name: split.accuracy(model) for name, model in fitted.items()},
    )
    yield Row(
        "RFF boosting, predict, 100,000 rows",
        "LightGBM, 100 rounds, depth 5",
        "CPU time on one thread, warm, median of 5 runs in turns; both fitted on 70,000 rows.",
        [Target("speed-up", speed_ups([case], OURS, "LightGBM")[0], "at least", 3)],
        [case],
        notes=[SYNTHETIC],
    )
