"""A piece is a study's unit of work: one job, one stored file, one record."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from ensembench.core.outcome import Outcome
from ensembench.evaluation.recipe import CodedTable, Recipe, fingerprint
from ensembench.evaluation.studies.measure import Measured, Measurement, measure, revision
from ensembench.execution.execute import (
    Execution,
    OtherVersions,
    Unit,
    execute,
    from_other_versions,
)
from ensembench.execution.progress import Progress
from ensembench.execution.workers import Job, JobFailure
from ensembench.experiment.plan import Data, Method, Task
from ensembench.experiment.provenance import edited_files, with_provenance
from ensembench.models.folds import Split
from ensembench.results.store import Store
from ensembench.results.studies import Record


@dataclass(frozen=True, eq=False)
class Piece:
    study: str
    # What tells its record from the study's others: dataset, model, and maybe more.
    cell: Record
    what: Measurement
    recipe: Recipe
    data: Data
    split: int
    seed: int
    options: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        recipe, table = self.recipe, self.data.table
        parts = [
            revision(self.what, recipe), self.what, self.options, recipe.fingerprint, recipe.metric,
            table.checksum, self.data.split_fingerprints[self.split], self.seed,
        ]  # fmt: skip
        return fingerprint([*parts, table.wording] if recipe.model.frame else parts)[:32]

    @property
    def cost(self) -> float:
        return Task(self.data, Method("", "none", self.recipe), self.split, self.seed, "").cost

    def record(self, measured: Measured) -> Record:
        return {"cell": self.cell, **measured.values}

    def __str__(self) -> str:
        return describe(self.study, self.cell)


def describe(study: str, cell: Record) -> str:
    rest = {name: value for name, value in cell.items() if name not in ("dataset", "model")}
    rest = {**rest.pop("varied", {}), **rest}
    details = "".join(f", {name} {value}" for name, value in rest.items())
    return f"study {study}: {cell.get('model')} on {cell.get('dataset')}{details}"


def stored_pieces(
    name: str, pieces: Iterable[Piece], store: Store, other_versions: OtherVersions
) -> dict[str, Measured]:
    """By key, those that need no computing."""
    found, made_with = {}, {}
    for piece in pieces:
        if (record := store.read_record(piece.key)) is not None:
            measured = Measured(**record[0]["piece"])
            if not edited_files(piece.recipe, measured.sources):
                found[piece.key] = measured
                made_with[piece.key] = measured.environment, piece.recipe.libraries
    stale = from_other_versions(name, made_with, other_versions)
    return {key: measured for key, measured in found.items() if key not in stale}


def compute_pieces(
    title: str,
    pieces: Iterable[Piece],
    store: Store | None,
    execution: Execution,
    progress: Progress,
) -> dict[str, Measured]:
    """By key. Each success goes to the store, if there is one, as it arrives."""
    done: dict[str, Measured] = {}

    def settle(piece: Piece, result: Measured | JobFailure) -> list[str]:
        done[piece.key] = measured = (
            Measured(asdict(result)) if isinstance(result, JobFailure) else result
        )
        if measured.failed:
            return [f"{piece} failed: {measured.values['note']}"]
        if store is not None:
            store.write_record(piece.key, {"piece": asdict(measured)})
        return []

    units = [
        Unit(_job(piece), partial(settle, piece), (piece.study, piece.cell["model"]), piece.cost)
        for piece in {piece.key: piece for piece in pieces}.values()
    ]
    execute(title, units, execution, progress)
    return done


def _job(piece: Piece) -> Job:
    split = piece.data.splits[piece.split]
    call = partial(_measure, piece.what, piece.recipe, split, piece.seed, piece.options)
    return Job(call, models=(piece.recipe.model,), shared=piece.data.table)


def _measure(
    what: Measurement, recipe: Recipe, split: Split, seed: int, options: Record, table: CodedTable
) -> Measured:
    measured = measure(what, recipe, table, split, seed, options)
    stamp = with_provenance(Outcome("ok"), recipe)
    return replace(measured, environment=stamp.environment, sources=stamp.sources)
