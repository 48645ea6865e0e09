"""The whole command with two workers, against one."""

import subprocess
import sys
import tempfile
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import ensembench
from benchmarks.harness import WALL, Case, Row, Target, race

DATASETS = "heart,sonar,haberman,ecoli3,spectfheart"
BUSY_LOOP = "sum(i * i % 7 for i in range(30_000_000))"


def run(options: Namespace) -> Iterator[Row]:
    timed = race(
        {f"--jobs {n}": partial(_quick, n) for n in (1, 2)}, options.long_runs, WALL, False
    )
    one, two = timed.values()
    loops = race({str(n): partial(_busy_loops, n) for n in (1, 2)}, 3, WALL, False)
    yield Row(
        "The runner with --jobs 2",
        "--jobs 1",
        f"`ensembench run quick --datasets {DATASETS} --no-report` on an empty store, start-up "
        f"included; wall time, median of {options.long_runs}.",
        [
            Target("speed-up", one.seconds / two.seconds, "at least", 1.8),
            Target("differing scores.csv", int(one.result != two.result), "at most", 0, ""),
        ],
        [
            Case(
                "quick",
                {name: each.seconds for name, each in timed.items()},
                {name: each.result[1] for name, each in timed.items()},
            )
        ],
        notes=[
            "The machine's own limit: two independent busy loops do "
            f"{2 * loops['1'].seconds / loops['2'].seconds:.2f} times the work of one."
        ],
    )


def _quick(jobs: int) -> tuple[bytes, float]:
    with tempfile.TemporaryDirectory() as folder:
        options = ["--datasets", DATASETS, "--no-report", "--jobs", str(jobs)]
        command = [sys.executable, "-m", "ensembench", "run", "quick", *options]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        exports = Path(folder, "results", "quick")
        accuracy = 100 * ensembench.load_results(exports).scores["accuracy"].mean()
        return (exports / "scores.csv").read_bytes(), accuracy


def _busy_loops(count: int) -> None:
    for process in [subprocess.Popen([sys.executable, "-c", BUSY_LOOP]) for _ in range(count)]:
        process.wait()
