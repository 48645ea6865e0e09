"""The runner's own cost on 200,000 rows, against 20,000."""

import pickle
import tempfile
import tracemalloc
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd

import ensembench
from benchmarks.harness import CPU, Case, Row, Target
from ensembench.evaluation.recipe import CodedTable

SIZES = (20_000, 200_000)
COLUMNS = 20


def run(_options: Namespace) -> Iterator[Row]:
    _measure(2_000)  # Pays for the imports.
    small, large = map(_measure, SIZES)
    yield Row(
        "The runner's own process, 200,000 rows",
        "20,000 rows",
        f"A parquet file of {COLUMNS} columns; two searches of naive Bayes and their ensemble, "
        "on 5 folds and one worker. CPU time of the main process, from the file to the exports, "
        "and the peak memory that tracemalloc sees there.",
        [
            Target("time", large["seconds"] / small["seconds"], "at most", 12),
            Target("memory", large["peak"] / small["peak"], "at most", 12),
            Target(
                f"times that the table is sent, for {large['tasks']} tasks",
                large["sent"],
                "at most",
                1,
                "",
            ),
        ],
        [
            Case(
                f"{rows:,} rows",
                {"runner": each["seconds"]},
                {"runner": each["score"]},
                {"MB": each["peak"] / 1e6},
            )
            for rows, each in zip(SIZES, (small, large), strict=True)
        ],
    )


def _measure(rows: int) -> dict[str, Any]:
    generator = np.random.default_rng(0)
    X = generator.normal(size=(rows, COLUMNS))
    table = (
        pd.DataFrame(X).add_prefix("x").assign(y=(X[:, 0] + generator.normal(size=rows) > 0) * 1)
    )
    sent = []

    def count(table: CodedTable, protocol: int = pickle.HIGHEST_PROTOCOL) -> Any:
        sent.append(1)
        return object.__reduce_ex__(table, protocol)

    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(CodedTable, "__reduce_ex__", count),
    ):
        table.to_parquet(path := Path(folder, "table.parquet"))
        searches = {
            label: {
                "use": "naive_bayes",
                "search": {"trials": 2, "space": {"var_smoothing": [value]}},
            }
            for label, value in {"sharp": 0.01, "smooth": 1.0}.items()
        }
        config = {
            "datasets": [{"path": path, "target": "y", "positive": 1}],
            "protocol": {"outer": {"folds": 5}},
            "models": searches,
            "ensemble": "greedy",
        }
        tracemalloc.start()
        started = CPU()
        results = ensembench.run(config, results=folder, jobs=1)
        seconds, peak = CPU() - started, tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        tasks = len(list(Path(folder).glob("tasks/*/*"))) - len(results.scores)
    score = 100 * results.scores["accuracy"].mean()
    return {"seconds": seconds, "peak": peak, "sent": len(sent), "tasks": tasks, "score": score}
