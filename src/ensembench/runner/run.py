"""One run of one experiment: see what is stored, compute the rest, write the exports."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ensembench.core.errors import InputError, NewerFormatError
from ensembench.core.outcome import Outcome
from ensembench.runner.execute import (
    Execution,
    execute,
    from_other_versions,
    refuse_other_versions,
    stored_outcomes,
)
from ensembench.runner.exports import as_results, render_exports, write_exports
from ensembench.runner.plan import Plan, Selection, Task
from ensembench.runner.progress import Progress
from ensembench.storage.results import Results, read_manifest
from ensembench.storage.store import Store

# What to do with stored tasks that other library versions computed.
OtherVersions = Literal["stop", "recompute", "mix"]


@dataclass(frozen=True, eq=False)
class Work:
    plan: Plan
    selection: Selection
    selected: list[Task]
    stored: dict[str, Outcome]
    results_folder: Path
    has_complete_exports: bool

    @property
    def folder(self) -> Path:
        return self.results_folder / self.plan.experiment.config.name

    @property
    def pending(self) -> list[Task]:
        return [task for task in self.selected if task.key not in self.stored]


@dataclass(frozen=True, eq=False)
class Finished:
    results: Results
    # False when the run was narrowed and its rows would have replaced, or posed as, the whole.
    exported: bool
    failures: int


def survey(
    plan: Plan, selection: Selection, results_folder: Path, other_versions: OtherVersions
) -> Work:
    """Find what is left to do. Raises, if it must, before anything is computed or written."""
    name = plan.experiment.config.name
    selected = plan.select(selection)
    complete = _has_complete_exports(results_folder / name)
    stored = stored_outcomes(plan.tasks, Store(results_folder))
    stale = {} if other_versions == "mix" else from_other_versions(stored)
    if other_versions == "stop":
        refuse_other_versions(name, stale)
    stored = {key: outcome for key, outcome in stored.items() if key not in stale}
    return Work(plan, selection, selected, stored, results_folder, complete)


def carry_out(work: Work, execution: Execution, progress: Progress) -> dict[str, Outcome]:
    store, name = Store(work.results_folder), work.plan.experiment.config.name
    # An earlier config of the same command may have stored some of these since the survey.
    fresh = stored_outcomes(work.pending, store)
    stale = from_other_versions(fresh)
    outcomes = work.stored | {key: each for key, each in fresh.items() if key not in stale}
    pending = [task for task in work.pending if task.key not in outcomes]
    if work.selected:
        stored = len(work.selected) - len(pending)
        progress.say(f"{name}: {len(work.selected)} tasks, {stored} stored, {len(pending)} to run")
    return outcomes | execute(name, pending, store, execution, progress)


def finish(work: Work, outcomes: dict[str, Outcome], progress: Progress) -> Finished:
    plan = work.plan
    whole = all(task.key in outcomes for task in plan.tasks)
    files = render_exports(plan, plan.tasks if whole else work.selected, outcomes, work.folder)
    if plan.experiment.config.studies and work.selection != Selection():
        exported, lacking = False, "its studies"
    else:
        exported = whole or not (work.has_complete_exports or work.selection.shard)
        lacking = f"{sum(task.key not in outcomes for task in plan.tasks)} of its tasks"
    if exported:
        write_exports(files, work.folder)
    else:
        progress.say(
            f"{work.folder} is left as it is: this run lacks {lacking}. The same command without "
            "--datasets, --models or --shard completes the experiment."
        )
    failures = sum(outcomes[task.key].status != "ok" for task in work.selected)
    return Finished(as_results(files, work.folder), exported, failures)


def _has_complete_exports(folder: Path) -> bool:
    try:
        return bool(read_manifest(folder).get("complete", True))
    except NewerFormatError:
        # A later release's results are never overwritten; damaged or absent ones are.
        raise
    except InputError:
        return False
