"""How long `compare` takes, from the file to the recommendation."""

import tempfile
from argparse import Namespace
from collections.abc import Iterator

from benchmarks._commands import as_table, compare
from benchmarks.harness import WALL, Case, Row, Target

# With the seconds that a user is told to expect.
RUNS = (("german", "quick", 20), ("german", "standard", 60), ("bankmarketing", "standard", 300))


def run(_options: Namespace) -> Iterator[Row]:
    targets, cases = [], []
    for name, effort, expected in RUNS:
        table = as_table(name)
        with tempfile.TemporaryDirectory() as folder:
            started = WALL()
            results = compare(folder, table, "--effort", effort, "--jobs", "2")
            seconds = WALL() - started
        best = results.scores.groupby("model")[results.metric.name].mean()
        what = f"{effort}, {len(table):,} rows"
        targets.append(Target(what, seconds, "at most", 1.25 * expected, " s"))
        about = {"metric": results.metric.name, "best": best.idxmax()}
        cases.append(
            Case(f"{name}, {effort}", {"compare": seconds}, {"compare": 100 * best.max()}, about)
        )
    yield Row(
        "`compare` on two cores",
        "",
        "german and bankmarketing, on an empty store, with the report; wall time of one run.",
        targets,
        cases,
        score_name="the best model's score, %",
    )
