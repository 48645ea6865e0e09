"""One run of one experiment: see what is stored, compute the rest, write the exports."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ensembench.core.errors import InputError
from ensembench.core.files import write_together
from ensembench.core.outcome import Outcome
from ensembench.core.prediction import HeldOut
from ensembench.execution.execute import Execution, OtherVersions
from ensembench.execution.progress import Progress
from ensembench.execution.workers import kept_workers
from ensembench.experiment import exports
from ensembench.experiment.against import with_rivals
from ensembench.experiment.compute import compute
from ensembench.experiment.importance import measure_importance
from ensembench.experiment.manifest import describe
from ensembench.experiment.ownership import our_files, previous_manifest
from ensembench.experiment.pending import Pending, find_pending
from ensembench.experiment.plan import Plan, Selection
from ensembench.experiment.reuse import exported_outcomes
from ensembench.experiment.studies.files import failed_fits, study_files
from ensembench.experiment.tasks import Task, Trial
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
    """The part of a plan that one run takes on, and how much of it is done."""

    plan: Plan
    selection: Selection
    selected: list[Task]
    results_folder: Path
    other_versions: OtherVersions
    # The exports that `--reuse` takes outcomes from, and those outcomes by key.
    earlier: StoredResults | None
    reused: dict[str, Outcome]
    pending: Pending

    @property
    def folder(self) -> Path:
        return self.results_folder / self.plan.experiment.config.name

    @property
    def store(self) -> Store:
        return Store(self.results_folder)

    def reuse_hint(self) -> str | None:
        """What `--reuse` would save, if it was not asked for."""
        if self.earlier is None and self.pending.tasks:
            with suppress(InputError):
                exported = set(read_results(self.folder).timings["task"])
                if count := sum(task.key in exported for task in self.pending.among(self.selected)):
                    return (
                        f"{count:,} of those are in {self.folder}: --reuse takes them from there."
                    )
        return None


@dataclass(frozen=True, eq=False)
class Finished:
    """What a run gave."""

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
    return Work(plan, selection, selected, results, other_versions, earlier, reused, pending)


def carry_out(work: Work, execution: Execution, progress: Progress) -> Finished:
    plan = work.plan
    with kept_workers():
        tasks, outcomes = _complete(work, execution, progress)
        whole = all(task.key in outcomes for task in plan.tasks)
        finished = [(t, outcomes[t.key]) for t in plan.tasks if whole or t in tasks]
        manifest, files = _contents(work, finished)
        studies: dict[Path, bytes] = {}
        if work.selection.is_everything:
            studies = study_files(plan.studies, outcomes, work.folder)
            for study in plan.studies:
                for warning in failed_fits(study, outcomes):
                    progress.warn(warning)
        if lacking := _lacking(work, outcomes):
            progress.say(
                f"{work.folder} is left as it is: this run lacks {lacking}. The same command "
                "without --datasets, --models or --shard completes the experiment."
            )
        # The scores come first, so that they can be read while importance is measured.
        results = _export(manifest, files, studies, work.folder, write=not lacking)
        if plan.experiment.config.importance and whole:
            how = work.store, execution, progress
            about, tables = measure_importance(plan, outcomes, *how, results)
            results = _export(manifest | about, files | tables, studies, work.folder, not lacking)
    return Finished(results, not lacking, sum(outcomes[t.key].status != "ok" for t in tasks))


def results_as_stored(work: Work) -> StoredResults:
    """The results of a run that has nothing left to compute. Nothing is written."""
    finished = [(task, work.pending.known[task.key]) for task in work.plan.tasks]
    return _export(*_contents(work, finished), {}, work.folder, write=False)


def _complete(
    work: Work, execution: Execution, progress: Progress
) -> tuple[set[Task], dict[str, Outcome]]:
    """Compute the selected tasks, then those that depend on them. Returns all, and the outcomes."""
    plan, store, pending = work.plan, work.store, work.pending
    name, versions = plan.experiment.config.name, work.other_versions
    # An earlier config of the same command may have stored some of these since the plan.
    if any(store.path(task.key).exists() for task in pending.tasks):
        pending = find_pending(name, plan.tasks, work.selected, store, versions, work.reused)
    _announce(name, work.selected, pending, progress)
    if hint := work.reuse_hint():
        progress.say(hint)
    if pending.tasks:
        # A folder that cannot be written should stop the run before its first fit.
        store.folder.mkdir(parents=True, exist_ok=True)
    outcomes = compute(name, pending, store, execution, progress)
    dependent = plan.dependent_tasks(outcomes) if work.selection.is_everything else []
    pending, title = find_pending(name, [], dependent, store, versions), f"{name}, chosen models"
    _announce(title, dependent, pending, progress)
    outcomes |= compute(title, pending, store, execution, progress)
    return {*work.selected, *dependent}, outcomes


def _announce(title: str, tasks: Sequence[Task], pending: Pending, progress: Progress) -> None:
    if not tasks:
        return
    left = len(pending.among(tasks))
    line = f"{title}: {len(tasks)} tasks, {len(tasks) - left} stored, {left} to run"
    trials = sum(isinstance(task, Trial) for task in pending.tasks)
    progress.say(f"{line}, in {trials} trials" if trials else line)


def _lacking(work: Work, outcomes: dict[str, Outcome]) -> str:
    """What keeps a narrowed run from replacing the exports, or "" if it may."""
    if work.plan.studies and not work.selection.is_everything:
        return "its studies"
    previous = previous_manifest(work.folder)
    was_complete = previous is not None and previous.get("complete", True)
    missing = sum(task.key not in outcomes for task in work.plan.tasks)
    return f"{missing} of its tasks" if missing and (was_complete or work.selection.shard) else ""


def _contents(work: Work, finished: exports.Finished) -> tuple[dict[str, Any], Files]:
    """The manifest and the tables of these tasks, with those of any rivals."""

    def test_of(key: str) -> HeldOut | None:
        if stored := work.store.read(key, with_answers=True):
            return stored.test
        return exported_answers(work.earlier, key) if work.earlier else None

    used = sorted({task.data.dataset.name for task, _ in finished})
    files = exports.cell_tables(work.plan, finished)
    files["timings.csv"] = exports.timings_table(finished)
    files["datasets.csv"] = exports.datasets_table(work.plan, used)
    if predictions := exports.predictions_file(work.plan, finished, test_of):
        files[PREDICTIONS] = predictions
    manifest = describe(work.plan, finished, work.folder)
    return with_rivals(work.plan.experiment, manifest, files) if finished else (manifest, files)


def _export(
    manifest: dict[str, Any], files: Files, studies: dict[Path, bytes], folder: Path, write: bool
) -> StoredResults:
    """The results that these files hold. With `write`, they replace those in the folder."""
    # Times vary from run to run, and the manifest does not.
    checksums = {name: checksum(name, files[name]) for name in files if name != "timings.csv"}
    manifest = manifest | {"checksums": checksums}
    text = json.dumps(manifest, indent=1, sort_keys=True, ensure_ascii=False)
    if write:
        previous, contents = previous_manifest(folder), files | {MANIFEST: f"{text}\n".encode()}
        write_together(studies | {folder / name: content for name, content in contents.items()})
        for dropped in set(stored_files(folder)) - set(studies):
            dropped.unlink()
        for outdated in our_files(previous) - set(contents) if previous else ():
            (folder / outdated).unlink(missing_ok=True)
    return as_results(json.loads(text), files, folder)
