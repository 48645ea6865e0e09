"""One run of one experiment: see what is stored, compute the rest, write the exports."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ensembench.core.errors import InputError
from ensembench.core.files import write_together
from ensembench.core.outcome import Outcome
from ensembench.core.prediction import HeldOut
from ensembench.execution.execute import Execution, OtherVersions
from ensembench.execution.progress import Progress
from ensembench.execution.workers import kept_workers
from ensembench.experiment import exports
from ensembench.experiment.cells import compute
from ensembench.experiment.importance import measure_importance
from ensembench.experiment.manifest import describe
from ensembench.experiment.ownership import our_files, previous_manifest
from ensembench.experiment.pending import Pending, find_pending
from ensembench.experiment.plan import Plan, Selection, Task
from ensembench.experiment.reuse import exported_outcomes
from ensembench.experiment.studies.pieces import stored_pieces
from ensembench.experiment.studies.plan import PlannedStudy, plan_studies
from ensembench.experiment.studies.run import FinishedStudies, complete_studies
from ensembench.results.store import Store
from ensembench.results.stored import (
    Files,
    StoredResults,
    as_results,
    exported_answers,
    read_results,
)
from ensembench.results.studies import stored_files
from ensembench.results.tables import MANIFEST, PREDICTIONS, checksum


@dataclass(frozen=True, eq=False)
class Work:
    plan: Plan
    selection: Selection
    selected: list[Task]
    results_folder: Path
    other_versions: OtherVersions
    # The exports that `--reuse` takes cells from, and those cells by key.
    earlier: StoredResults | None
    reused: dict[str, Outcome]
    pending: Pending
    # Empty in a narrowed run.
    studies: list[PlannedStudy]
    stored_pieces: set[str]

    @property
    def folder(self) -> Path:
        return self.results_folder / self.plan.experiment.config.name

    @property
    def to_run(self) -> list[Task]:
        return [task for task in self.selected if task.key not in self.pending.known]

    def reuse_hint(self) -> str | None:
        """What `--reuse` would save, if it was not asked for."""
        if self.earlier is None and self.to_run:
            with suppress(InputError):
                exported = set(read_results(self.folder).timings["task"])
                if count := sum(task.key in exported for task in self.to_run):
                    return (
                        f"{count:,} of those are in {self.folder}: --reuse takes them from there."
                    )
        return None


@dataclass(frozen=True, eq=False)
class Finished:
    results: StoredResults
    # False when the run was narrowed and its rows would have replaced, or posed as, the whole.
    exported: bool
    failures: int


def plan_work(
    plan: Plan, selection: Selection, results: Path, other_versions: OtherVersions, reuse: bool
) -> Work:
    """Find what is left to do. Raises, if it must, before anything is computed or written."""
    name, selected = plan.experiment.config.name, plan.select(selection)
    previous = previous_manifest(results / name)
    earlier = read_results(results / name) if reuse and previous else None
    reused = exported_outcomes(earlier) if earlier else {}
    pending = find_pending(name, plan.tasks, selected, Store(results), other_versions, reused)
    # A narrowed run skips the studies, but their mistakes are still named.
    studies = [each for each in plan_studies(plan.experiment) if selection == Selection()]
    pieces = (piece for each in studies for piece in each.pieces)
    stored = set(stored_pieces(name, pieces, Store(results), other_versions))
    return Work(
        plan,
        selection,
        selected,
        results,
        other_versions,
        earlier,
        reused,
        pending,
        studies,
        stored,
    )


def carry_out(work: Work, execution: Execution, progress: Progress) -> Finished:
    with kept_workers():
        outcomes = _complete_cells(work, execution, progress)
        how = (work.other_versions, execution, progress)
        studies = complete_studies(work.studies, work.folder, *how)
        return _finish(work, outcomes, studies, execution, progress)


def _complete_cells(work: Work, execution: Execution, progress: Progress) -> dict[str, Outcome]:
    store, name = Store(work.results_folder), work.plan.experiment.config.name
    # An earlier config of the same command may have stored some of these since the plan.
    fresh = [*(task.key for task in work.pending.cells), *work.pending.trials]
    if any(store.path(key).exists() for key in fresh):
        how = (store, work.other_versions, work.reused)
        work = replace(work, pending=find_pending(name, work.plan.tasks, work.selected, *how))
    if work.selected:
        total, left = len(work.selected), len(work.to_run)
        trials = f", in {len(work.pending.trials)} trials" if work.pending.trials else ""
        progress.say(f"{name}: {total} tasks, {total - left} stored, {left} to run{trials}")
    if hint := work.reuse_hint():
        progress.say(hint)
    if work.pending.cells:
        store.folder.mkdir(parents=True, exist_ok=True)
    return compute(name, work.pending, store, execution, progress)


def _finish(
    work: Work,
    outcomes: dict[str, Outcome],
    studies: FinishedStudies,
    execution: Execution,
    progress: Progress,
) -> Finished:
    plan, previous = work.plan, previous_manifest(work.folder)
    whole = all(task.key in outcomes for task in plan.tasks)
    if plan.experiment.config.studies and work.selection != Selection():
        exported, lacking = False, "its studies"
    else:
        is_complete = previous is not None and previous.get("complete", True)
        exported = whole or not (is_complete or work.selection.shard)
        lacking = f"{sum(task.key not in outcomes for task in plan.tasks)} of its tasks"
    finished = [(task, outcomes[task.key]) for task in (plan.tasks if whole else work.selected)]
    manifest, files = describe(plan, finished, work.folder), _files(work, finished)
    if plan.experiment.config.importance and whole:
        store = Store(work.results_folder)
        about, tables = measure_importance(plan, outcomes, store, execution, progress)
        manifest, files = manifest | about, files | tables
    # Times vary from run to run, and the manifest does not.
    manifest["checksums"] = {k: checksum(k, files[k]) for k in files if k != "timings.csv"}
    text = json.dumps(manifest, indent=1, sort_keys=True, ensure_ascii=False)
    if exported:
        contents = files | {MANIFEST: f"{text}\n".encode()}
        paths = {work.folder / name: content for name, content in contents.items()}
        write_together(studies.files | paths)
        for dropped in set(stored_files(work.folder)) - set(studies.files):
            dropped.unlink()
        for outdated in our_files(previous) - set(contents) if previous else ():
            (work.folder / outdated).unlink(missing_ok=True)
    else:
        progress.say(
            f"{work.folder} is left as it is: this run lacks {lacking}. The same command without "
            "--datasets, --models or --shard completes the experiment."
        )
    failures = studies.failures + sum(outcomes[task.key].status != "ok" for task in work.selected)
    return Finished(as_results(json.loads(text), files, work.folder), exported, failures)


def _files(work: Work, finished: exports.Finished) -> Files:
    def test_of(key: str) -> HeldOut | None:
        if stored := Store(work.results_folder).read(key, with_answers=True):
            return stored.test
        return exported_answers(work.earlier, key) if work.earlier else None

    used = sorted({task.data.dataset.name for task, _ in finished})
    files = exports.cell_tables(work.plan, finished)
    files["timings.csv"] = exports.timings_table(finished)
    files["datasets.csv"] = exports.datasets_table(work.plan, used)
    if predictions := exports.predictions_file(work.plan, finished, test_of):
        files[PREDICTIONS] = predictions
    return files
