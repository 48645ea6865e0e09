"""The task store: one file per finished task, named by the task's key.

A record is gzipped JSON lines: a summary, and then any arrays. Gzip's checksum exposes a truncated
or damaged file, which then counts as not stored.
"""

import gzip
import json
import zlib
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from ensembench.core.files import FORMAT, check_format, write_atomically
from ensembench.core.outcome import BudgetStep, CandidateScore, Outcome
from ensembench.migrations import format_1
from ensembench.results import arrays

Summary = dict[str, Any]
_ANSWERS = ("test", "oof")


class Store:
    def __init__(self, results: Path) -> None:
        self.folder = results / "tasks"

    def path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.json.gz"

    def write_record(self, key: str, summary: Summary, bulk: object = None) -> None:
        first = json.dumps({"format": FORMAT, "key": key, **summary})
        content = gzip.compress(f"{first}\n".encode(), compresslevel=3, mtime=0)
        if bulk is not None:
            # Probabilities hardly compress, and trying would keep the workers waiting.
            content += gzip.compress(f"{json.dumps(bulk)}\n".encode(), compresslevel=0, mtime=0)
        write_atomically(self.path(key), content)

    def read_record(self, key: str) -> tuple[Summary, bytes] | None:
        """The summary, and the rest unparsed."""
        path = self.path(key)
        try:
            first, _, bulk = gzip.decompress(path.read_bytes()).partition(b"\n")
            summary = json.loads(first)
        except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValueError):
            return None
        check_format(summary.get("format"), path)
        return (summary, bulk) if summary.get("key") == key else None

    def write(self, key: str, outcome: Outcome) -> Outcome:
        """Returns the outcome as `read` would: without its answers."""
        light = replace(outcome, test=None, oof=None, has_oof=outcome.oof is not None)
        summary = {name: value for name, value in asdict(light).items() if name not in _ANSWERS}
        answers = {name: getattr(outcome, name) for name in _ANSWERS}
        self.write_record(key, summary, {k: arrays.pack(v) for k, v in answers.items() if v})
        return light

    def read(self, key: str, *, with_answers: bool = False) -> Outcome | None:
        if (record := self.read_record(key)) is None:
            return None
        summary, bulk = record
        answers = json.loads(bulk) if with_answers else {}
        del summary["key"]
        if summary.pop("format") == 1:
            return format_1.outcome(summary, answers)
        summary["inner"] = tuple(
            CandidateScore(**each | {"fold_scores": tuple(each["fold_scores"])})
            for each in summary["inner"]
        )
        summary["budget"] = tuple(BudgetStep(**each) for each in summary["budget"])
        summary["trial_seconds"] = tuple(summary["trial_seconds"])
        summary |= {name: arrays.unpack(each) for name, each in answers.items()}
        return Outcome(**summary)
