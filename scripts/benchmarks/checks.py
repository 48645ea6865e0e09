"""What the checks for leaks add to a quick run, and how they grow with the table."""

import tempfile
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks._commands import TARGET, compare
from benchmarks.harness import WALL, Case, Row, Target, race
from ensembench.tables.checks import check
from ensembench.tables.dataset import Dataset

ROWS, COLUMNS = 1_000, 20
KINDS = ["id", "copies", "entity", "giveaway", "drift"]


def run(_options: Namespace) -> Iterator[Row]:
    yield growth()
    yield share_of_a_quick_run()


def growth() -> Row:
    sizes = [(ROWS, COLUMNS), (10 * ROWS, COLUMNS), (100 * ROWS, COLUMNS), (ROWS, 10 * COLUMNS)]
    tables = {f"{rows:,} rows, {columns} columns": _table(rows, columns) for rows, columns in sizes}
    timings = race({name: partial(check, table) for name, table in tables.items()}, runs=3)
    base, longer, longest, wider = (timing.seconds for timing in timings.values())
    return Row(
        "The checks for leaks, on a larger table",
        "a tenth of its size",
        "A made-up table with all five leaks, so that every check does its full work. CPU time, "
        "median of 3 runs.",
        [
            Target("time at 10,000 rows", longer / base, "at most", 10),
            Target("time at 100,000 rows", longest / longer, "at most", 10),
            Target("time at 200 columns", wider / base, "at most", 10),
        ],
        [
            Case(name, {"checks": timing.seconds}, {"checks": _found(timing.result)})
            for name, timing in timings.items()
        ],
        score_name="leaks found, %",
    )


def share_of_a_quick_run() -> Row:
    dataset = _table(ROWS, COLUMNS)
    checks = race({"checks": partial(check, dataset)}, runs=3, clock=WALL)["checks"]
    table = dataset.X.assign(**{TARGET: np.array(dataset.labels)[dataset.y]})
    with tempfile.TemporaryDirectory() as folder:
        started = WALL()
        compare(folder, table, "--effort", "quick", "--jobs", "2")
        seconds = WALL() - started
    times = {"checks": checks.seconds, "compare": seconds}
    return Row(
        "The checks for leaks",
        "the rest of `compare --effort quick`",
        f"A made-up table of {ROWS:,} rows with all five leaks. Wall time: the median of 3 runs of "
        "the checks, and one run of the command on two cores, with its report.",
        [
            Target(
                "time added", 100 * checks.seconds / (seconds - checks.seconds), "at most", 10, "%"
            )
        ],
        [Case(f"{ROWS:,} rows, {COLUMNS} columns", times, {"checks": _found(checks.result)})],
        score_name="leaks found, %",
    )


def _found(checked: Dataset) -> float:
    return 100 * len({finding.kind for finding in checked.findings}) / len(KINDS)


def _table(rows: int, columns: int) -> Dataset:
    """People with five rows each, an effect that turns round in time, and a twentieth copied."""
    rng = np.random.default_rng(0)
    person = np.arange(rows) // 5
    day = rng.integers(700, size=rows)
    X = pd.DataFrame(rng.normal(size=(rows, columns - 6))).add_prefix("x")
    # Half of the columns are whole numbers, each of which could name an entity.
    X.iloc[:, 1::2] = (20 * X.iloc[:, 1::2]).round()
    effect = np.where(day < 450, 2, -2) * X["x0"].to_numpy()
    y = (effect + 2 * rng.normal(size=rows)[person] > 0).astype(np.int64)
    X = X.assign(
        who=[f"P{number}" for number in person],
        age=rng.integers(20, 80, rows)[person].astype(float),
        height=rng.normal(170, 10, rows)[person],
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(day, "D"),
        refund=y * rng.uniform(10, 90, rows),
    )
    origin = np.r_[: rows - rows // 20, : rows // 20]
    X = X.iloc[origin].reset_index(drop=True).assign(line=np.arange(rows, dtype=float))
    return Dataset("leaky", X, y[origin], ("c0", "c1"))
