"""Completing a config's studies, and rendering their files."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ensembench.core.errors import InputError
from ensembench.evaluation.studies.measure import Measured, failed_candidates
from ensembench.execution.environment import merge
from ensembench.execution.execute import Execution, OtherVersions
from ensembench.execution.progress import Progress
from ensembench.experiment.studies.pieces import Piece, compute_pieces, stored_pieces
from ensembench.experiment.studies.plan import PlannedStudy
from ensembench.results.store import Store
from ensembench.results.studies import (
    Record,
    StudyResults,
    refuse_newer,
    render_study,
    stored_files,
    study_paths,
)


@dataclass(frozen=True, eq=False)
class FinishedStudies:
    files: dict[Path, bytes]
    failures: int


def check_study_files(labels: list[str], folder: Path, replace: bool) -> None:
    """Raise if writing these studies would destroy what is not ours to replace."""
    refuse_newer(folder)
    wanted = (path for each in enumerate(labels, 1) for path in study_paths(folder, *each))
    ours = set(stored_files(folder))
    for path in () if replace else wanted:
        if path.exists() and path not in ours:
            raise InputError(
                f"{path} was not written by ensembench. Move it, give the study another label, "
                "or add --replace."
            )


def complete_studies(
    studies: list[PlannedStudy],
    folder: Path,
    other_versions: OtherVersions,
    execution: Execution,
    progress: Progress,
) -> FinishedStudies:
    """Compute what is not stored. The files are for the caller to write."""
    store, name = Store(folder.parent), folder.name
    done: dict[str, Measured] = {}

    def complete(part: str, pieces: list[Piece]) -> None:
        wanted = {piece.key: piece for piece in pieces if piece.key not in done}
        if not wanted:
            return
        done.update(stored := stored_pieces(name, wanted.values(), store, other_versions))
        left = [piece for key, piece in wanted.items() if key not in stored]
        title = f"{name}, {part}"
        progress.say(f"{title}: {len(wanted)} tasks, {len(stored)} stored, {len(left)} to run")
        done.update(compute_pieces(title, left, store, execution, progress))

    def records(pieces: list[Piece]) -> list[Record]:
        return [piece.record(done[piece.key]) for piece in pieces]

    complete("studies", [piece for each in studies for piece in each.pieces])
    sequels = [each.sequels(records(each.pieces)) for each in studies]
    complete("chosen models", [piece for pieces in sequels for piece in pieces])

    files: dict[Path, bytes] = {}
    for position, (each, later) in enumerate(zip(studies, sequels, strict=True), 1):
        pieces = [*each.pieces, *later]
        found, measured = records(pieces), [done[piece.key] for piece in pieces]
        _warn_of_failed_candidates(each.label, found, progress)
        heading = each.heading(found) | {"environment": merge(m.environment for m in measured)}
        sources: dict[str, dict[str, str]] = {}
        for piece in pieces:
            if used := done[piece.key].sources:
                sources.setdefault(piece.cell["model"], {}).update(used)
        heading |= {"sources": sources} if sources else {}
        results = StudyResults(heading, found, [m.seconds for m in measured])
        files |= render_study(results, position, folder)
    return FinishedStudies(files, sum(each.failed for each in done.values()))


def _warn_of_failed_candidates(label: str, records: list[Record], progress: Progress) -> None:
    """Their folds are stored as finished, so nothing else would say it."""
    fits, first = Counter[str](), dict[str, str]()
    for record in records:
        for cause, positions in failed_candidates(record).items():
            fits[record["cell"]["model"]] += len(positions)
            first.setdefault(record["cell"]["model"], cause)
    for model, count in fits.items():
        progress.warn(
            f"study {label}: {count} fits of {model} failed and have no score; the first: "
            f"{first[model]}"
        )
