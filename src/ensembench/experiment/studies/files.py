"""A run's files under studies/: the check that they may be written, and their content."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from ensembench.core.errors import InputError
from ensembench.core.outcome import Outcome
from ensembench.evaluation.studies.measure import failed_candidates
from ensembench.execution.environment import merge
from ensembench.experiment.studies.plan import PlannedStudy
from ensembench.results.studies import (
    StudyResults,
    refuse_newer,
    render_study,
    stored_files,
    study_paths,
)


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


def study_files(
    studies: list[PlannedStudy], outcomes: Mapping[str, Outcome], folder: Path
) -> dict[Path, bytes]:
    files: dict[Path, bytes] = {}
    for position, study in enumerate(studies, 1):
        tasks = [*study.tasks, *study.dependent_tasks(study.records(outcomes))]
        done = [(task, outcomes[task.key]) for task in tasks]
        records = [task.record(outcome) for task, outcome in done]
        heading = study.heading(records)
        heading["environment"] = merge(outcome.environment for _, outcome in done)
        sources: dict[str, dict[str, str]] = defaultdict(dict)
        for task, outcome in done:
            if outcome.sources:
                sources[task.method.model] |= outcome.sources
        if sources:
            heading["sources"] = sources
        seconds = [outcome.seconds for _, outcome in done]
        files |= render_study(StudyResults(heading, records, seconds), position, folder)
    return files


def failed_fits(study: PlannedStudy, outcomes: Mapping[str, Outcome]) -> Iterator[str]:
    """Warnings of a grid's candidates that failed, in folds that are stored as finished."""
    fits, first = Counter[str](), dict[str, str]()
    for record in study.records(outcomes):
        for cause, positions in failed_candidates(record).items():
            fits[record["cell"]["model"]] += len(positions)
            first.setdefault(record["cell"]["model"], cause)
    for model, count in fits.items():
        yield (
            f"study {study.label}: {count} fits of {model} failed and have no score; the first: "
            f"{first[model]}"
        )
