"""A piece is a study's unit of work: one job, one stored file, one record."""

import gzip
import json
import zlib
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import asdict, dataclass, field
from functools import cached_property, partial
from hashlib import sha256
from pathlib import Path
from typing import Any

from ensembench.core.files import FORMAT, check_format, write_atomically
from ensembench.evaluation.recipe import Recipe
from ensembench.runner.execute import Execution, dispatch
from ensembench.runner.plan import Data
from ensembench.runner.workers import Job, Lost
from ensembench.storage.store import Store
from ensembench.storage.studies import Record
from ensembench.studies.measure import REVISION, Measured, measure


@dataclass(frozen=True, eq=False)
class Piece:
    study: str
    # What tells its record from the study's others: dataset, model, and maybe more.
    cell: Record
    what: Callable[..., Record]
    recipe: Recipe
    data: Data
    split: int
    seed: int
    options: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        recipe, data = self.recipe, self.data
        parts = [
            REVISION, self.what.__name__, self.options, recipe.fingerprint, recipe.metric,
            data.table.checksum, data.split_fingerprints[self.split], self.seed,
        ]  # fmt: skip
        return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]

    def record(self, measured: Measured) -> Record:
        return {"cell": self.cell, **measured.values}

    def __str__(self) -> str:
        return describe(self.study, self.cell)


def describe(study: str, cell: Record) -> str:
    rest = {name: value for name, value in cell.items() if name not in ("dataset", "model")}
    rest = {**rest.pop("varied", {}), **rest}
    details = "".join(f", {name} {value}" for name, value in rest.items())
    return f"study {study}: {cell.get('model')} on {cell.get('dataset')}{details}"


class PieceStore:
    """Finished pieces, in the task store's folder and with its guarantees."""

    def __init__(self, results: Path) -> None:
        self._tasks = Store(results)

    def write(self, key: str, measured: Measured) -> None:
        text = json.dumps({"format": FORMAT, "key": key, "piece": asdict(measured)})
        write_atomically(self._tasks.path(key), gzip.compress(text.encode(), 3, mtime=0))

    def read(self, key: str) -> Measured | None:
        path = self._tasks.path(key)
        try:
            content = json.loads(gzip.decompress(path.read_bytes()))
        except (FileNotFoundError, gzip.BadGzipFile, EOFError, zlib.error, ValueError):
            return None
        check_format(content.get("format"), path)
        return Measured(**content["piece"]) if content["key"] == key else None


def compute(
    pieces: list[Piece], execution: Execution
) -> Generator[tuple[Piece, Measured], None, None]:
    """Yield each piece with what it gave as it finishes, with no store involved."""
    jobs = (_job(piece, execution.timeout) for piece in pieces)
    with closing(dispatch(jobs, execution)) as results:
        for position, result in results:
            lost = isinstance(result, Lost)
            yield pieces[position], Measured(asdict(result)) if lost else result


def _job(piece: Piece, timeout: float | None) -> Job:
    split = piece.data.splits[piece.split]
    call = partial(measure, piece.what, piece.recipe, split, piece.seed, piece.options)
    return Job(call, timeout, (piece.recipe.model,), shared=piece.data.table)
