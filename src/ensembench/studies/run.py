"""Planning, running and verifying a config's studies."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ensembench.config.load import Experiment
from ensembench.core.errors import InputError, NewerFormatError
from ensembench.core.files import write_together
from ensembench.runner.environment import differences, library_versions, merge
from ensembench.runner.execute import Execution, OtherVersions, refuse_other_versions
from ensembench.runner.progress import Progress
from ensembench.runner.verify import Verdict
from ensembench.storage.studies import (
    Record,
    StudyResults,
    read_studies,
    render_study,
    stored_files,
)
from ensembench.studies.measure import Measured
from ensembench.studies.pieces import Piece, PieceStore, compute
from ensembench.studies.plan import PlannedStudy, plan_study
from ensembench.studies.verify import verify

_MOST_FAILURES_SHOWN = 10


@dataclass(frozen=True, eq=False)
class StudyPlan:
    experiment: Experiment
    studies: list[PlannedStudy]


def plan_studies(experiment: Experiment) -> StudyPlan:
    """Load and check all that the studies name. Nothing is fitted."""
    labels = experiment.config.studies
    return StudyPlan(experiment, [plan_study(experiment, label) for label in labels])


def describe_studies(plan: StudyPlan, folder: Path) -> list[str]:
    store, lines = PieceStore(folder.parent), []
    for each in plan.studies:
        total = len(each.pieces)
        stored = sum(store.read(piece.key) is not None for piece in each.pieces)
        lines.append(
            f"study {each.label} ({each.study.kind}): {total:,} tasks; "
            f"{stored:,} stored, {total - stored:,} to run."
        )
    return lines


def run_studies(
    plan: StudyPlan,
    folder: Path,
    execution: Execution,
    other_versions: OtherVersions,
    progress: Progress,
) -> int:
    """Compute what is not stored and write ``folder/studies``. Returns the number of failures."""
    _refuse_newer(folder)
    for warning in (w for s in plan.studies for c in s.contenders.values() for w in c.warnings):
        progress.warn(warning)
    name = plan.experiment.config.name
    done = _Done(name, PieceStore(folder.parent), execution, other_versions, progress)
    done.complete("studies", [piece for each in plan.studies for piece in each.pieces])
    sequels = [each.sequels(done.records(each.pieces)) for each in plan.studies]
    done.complete("chosen models", [piece for pieces in sequels for piece in pieces])

    files: dict[Path, bytes] = {}
    for position, (each, later) in enumerate(zip(plan.studies, sequels, strict=True), 1):
        pieces = [*each.pieces, *later]
        records, measured = done.records(pieces), [done.by_key[piece.key] for piece in pieces]
        heading = each.heading(records) | {"environment": merge(m.environment for m in measured)}
        results = StudyResults(heading, records, [m.seconds for m in measured])
        files |= render_study(results, position, folder)
    write_together(files)
    for stale in set(stored_files(folder)) - set(files):
        stale.unlink()
    return sum(each.failed for each in done.by_key.values())


def verify_studies(
    experiment: Experiment,
    folder: Path,
    sample: int | None,
    everything: bool,
    tolerant: bool,
    execution: Execution,
    progress: Progress,
) -> Verdict:
    """Recompute records without the store: ``sample`` of them, all, or about 20 seconds' worth."""
    if not experiment.config.studies:
        return Verdict()
    studies = plan_studies(experiment).studies
    return verify(studies, read_studies(folder), sample, everything, tolerant, execution, progress)


class _Done:
    """What the pieces gave, whether it came from the store or was computed just now."""

    def __init__(
        self,
        name: str,
        store: PieceStore,
        execution: Execution,
        other_versions: OtherVersions,
        progress: Progress,
    ) -> None:
        self.by_key: dict[str, Measured] = {}
        self._name, self._store, self._execution = name, store, execution
        self._other_versions, self._progress = other_versions, progress

    def records(self, pieces: list[Piece]) -> list[Record]:
        return [piece.record(self.by_key[piece.key]) for piece in pieces]

    def complete(self, part: str, pieces: list[Piece]) -> None:
        wanted = {piece.key: piece for piece in pieces if piece.key not in self.by_key}
        if not wanted:
            return
        stored = self._usable(list(wanted))
        self.by_key |= stored
        pending = [piece for key, piece in wanted.items() if key not in stored]
        title = f"{self._name}, {part}"
        self._progress.say(
            f"{title}: {len(wanted)} tasks, {len(stored)} stored, {len(pending)} to run"
        )
        if pending:
            self._compute(title, pending)

    def _usable(self, keys: list[str]) -> dict[str, Measured]:
        stored = {key: each for key in keys if (each := self._store.read(key)) is not None}
        if self._other_versions == "mix":
            return stored
        changes = {
            k: differences(each.environment, library_versions()) for k, each in stored.items()
        }
        if self._other_versions == "stop":
            refuse_other_versions(self._name, {key: each for key, each in changes.items() if each})
        return {key: each for key, each in stored.items() if not changes[key]}

    def _compute(self, title: str, pieces: list[Piece]) -> None:
        failures = 0
        self._progress.begin(title, len(pieces))
        try:
            with closing(compute(pieces, self._execution)) as finished:
                for piece, measured in finished:
                    if not measured.failed:
                        self._store.write(piece.key, measured)
                    elif (failures := failures + 1) <= _MOST_FAILURES_SHOWN:
                        self._progress.warn(f"{piece} failed: {measured.values['note']}")
                    self.by_key[piece.key] = measured
                    self._progress.advance()
        finally:
            self._progress.end()


def _refuse_newer(folder: Path) -> None:
    try:
        read_studies(folder)
    except NewerFormatError:
        # A later release's results are never overwritten; damaged ones are.
        raise
    except InputError:
        return
