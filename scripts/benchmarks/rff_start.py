"""Start-up: the command's help, RFF boosting's compilation, and the fixed cost of a fit."""

import os
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks._rff_data import bundled, holdout
from benchmarks.harness import WALL, Case, Row, Target, race
from ensembench import RFFBoostClassifier

HELP = "from ensembench.cli import main; main()"
WARM_UP = """
import time
from ensembench.estimators import rff_boost
from ensembench.estimators.rff_boost import _rounds
start = time.process_time()
rff_boost.warm_up()
print(time.process_time() - start, len(_rounds.boost.stats.cache_misses))
"""
REPEATS = 100


def _warm_up(cache: str, n_processes: int) -> list[tuple[float, int]]:
    """For each of some processes started at once, its seconds and whether it compiled."""
    environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
    processes = [
        subprocess.Popen([sys.executable, "-c", WARM_UP], env=environment, stdout=subprocess.PIPE)
        for _ in range(n_processes)
    ]
    outputs = [process.communicate()[0].split() for process in processes]
    return [(float(seconds), int(compiled)) for seconds, compiled in outputs]


def _fits(n_estimators: int, X: Any, y: Any) -> None:
    for _ in range(REPEATS):
        RFFBoostClassifier(n_estimators, random_state=0).fit(X, y)


def run(options: Namespace) -> Iterator[Row]:
    command = [sys.executable, "-c", HELP, "--help"]
    show_help = partial(subprocess.run, command, check=True, capture_output=True)
    help_seconds = race({"help": show_help}, clock=WALL)["help"].seconds
    with TemporaryDirectory() as cache:
        together, later = _warm_up(cache, 3), _warm_up(cache, 1)
    compilations = sum(compiled for _, compiled in together + later)
    X, y = holdout(*bundled("pima"))[:2]
    fits = race({f"fit on pima, n_estimators={n}": partial(_fits, n, X, y) for n in (1, 100)})
    seconds = {
        "ensembench --help": help_seconds,
        "compiling the RFF kernels": max(together)[0],
        "loading them in a later process": later[0][0],
        **{name: timing.seconds / REPEATS for name, timing in fits.items()},
    }
    yield Row(
        "Start-up",
        "",
        "Wall time for the help, median of 5 runs; CPU time for the rest. Three processes start "
        "at once on an empty cache, and a fourth after them.",
        [
            Target("ensembench --help", help_seconds, "at most", 0.5, " s"),
            Target("processes that compile, of 4", compilations, "at most", 1, ""),
        ],
        [Case(name, {"time": value}) for name, value in seconds.items()],
    )
