"""The task store: one small file per finished task, named by the task's key.

A record is two gzipped JSON lines, a summary and then the test rows' predictions. Gzip's checksum
exposes a truncated or damaged file, which then counts as not stored.
"""

import gzip
import json
import zlib
from dataclasses import asdict
from pathlib import Path

import numpy as np

from ensembench.core.files import FORMAT, check_format, write_atomically
from ensembench.core.outcome import CandidateScore, Outcome


class Store:
    def __init__(self, results: Path) -> None:
        self.folder = results / "tasks"

    def path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.json.gz"

    def write(self, key: str, outcome: Outcome) -> None:
        summary = {
            "format": FORMAT,
            "key": key,
            "note": outcome.note,
            "params": outcome.params,
            "metrics": outcome.metrics,
            "complexity": outcome.complexity,
            "inner": [asdict(candidate) for candidate in outcome.inner],
            "seconds": outcome.seconds,
            "environment": outcome.environment,
        }
        predictions = {name: column.tolist() for name, column in outcome.predictions.items()}
        text = f"{json.dumps(summary)}\n{json.dumps(predictions)}\n"
        write_atomically(self.path(key), gzip.compress(text.encode(), compresslevel=3, mtime=0))

    def read(self, key: str, *, with_predictions: bool = False) -> Outcome | None:
        path = self.path(key)
        try:
            first_line, _, second_line = gzip.decompress(path.read_bytes()).partition(b"\n")
            summary = json.loads(first_line)
        except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValueError):
            return None
        check_format(summary.get("format"), path)
        if summary["key"] != key:
            return None
        predictions = json.loads(second_line) if with_predictions else {}
        return Outcome(
            status="ok",
            note=summary["note"],
            params=summary["params"],
            metrics=summary["metrics"],
            complexity=summary["complexity"],
            inner=tuple(
                CandidateScore(each["params"], tuple(each["fold_scores"]), each["note"])
                for each in summary["inner"]
            ),
            seconds=summary["seconds"],
            predictions={name: np.array(column) for name, column in predictions.items()},
            environment=summary["environment"],
        )
