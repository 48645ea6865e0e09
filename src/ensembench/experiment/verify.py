"""Recomputing stored tasks from the manifest alone, and comparing them with the results."""

import itertools
import random
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from ensembench.execution.environment import current_environment, differences, library_versions
from ensembench.execution.execute import Execution
from ensembench.execution.progress import Progress
from ensembench.experiment.audit import (
    Stored,
    audit_scores,
    audit_study,
    changed_inputs,
    fresh_records,
    revised_methods,
)
from ensembench.experiment.compute import compute
from ensembench.experiment.pending import find_pending
from ensembench.experiment.plan import Plan
from ensembench.experiment.tasks import StudyTask
from ensembench.experiment.tolerance import TOLERANCES, UNMOVED_SHARE, Tolerance, difference
from ensembench.results.store import Store
from ensembench.results.stored import StoredResults
from ensembench.results.studies import Record, read_studies

# The studies get this share of a timed sample's seconds, on top.
STUDY_SHARE = 0.2
# Seconds that it takes to send a task and to score it.
_OVERHEAD = 0.02


@dataclass
class Verdict:
    """What `verify` found."""

    recomputed: int = 0
    # The tasks that differ within a tolerance, and those tolerances in words.
    tolerated: int = 0
    tolerances: list[str] = field(default_factory=list)
    differences: list[str] = field(default_factory=list)
    # Data or code that is no longer what the results came from.
    changed: list[str] = field(default_factory=list)
    # The models that only an earlier release could recompute.
    outdated: list[str] = field(default_factory=list)


def environment_changes(results: StoredResults) -> list[str]:
    then = results.manifest["environment"]
    extras = library_versions(then.keys() - current_environment().keys())
    return differences(then, current_environment() | extras)


def verify(
    results: StoredResults,
    plan: Plan,
    sample: int | None,
    seconds: float,
    everything: bool,
    tolerant: bool,
    execution: Execution,
    progress: Progress,
) -> Verdict:
    """Audit every record, and recompute without the store: `sample` tasks, all, or `seconds` worth.

    The scores and the studies each have a sample of their own.
    """
    studies = read_studies(results.folder) if plan.studies else {}
    if changed := changed_inputs(results, studies, plan):
        return Verdict(changed=changed)
    rows, found = audit_scores(results, plan)
    revised = revised_methods(results, plan)
    outdated = {
        task.method
        for task in plan.tasks
        if revised.intersection(each.method for each in (task, *task.members))
    }
    rows = [each for each in rows if each.task.method not in outdated]
    measured = []
    for planned in plan.studies:
        finished, faults = audit_study(planned, studies.get(planned.label))
        measured += finished
        found += faults
    if not everything:
        rows = _sample(rows, sample, seconds)
        measured = _sample(measured, sample, STUDY_SHARE * seconds)
    with TemporaryDirectory() as scratch:
        store, tasks = Store(Path(scratch)), [each.task for each in (*rows, *measured)]
        pending = find_pending(results.name, [], tasks, store, "mix")
        outcomes = compute(results.name, pending, store, execution, progress)
    verdict = Verdict(len(tasks), differences=found, outdated=sorted({m.model for m in outdated}))
    for kind, stored in ((plan.experiment.task_type.name, rows), ("study", measured)):
        pairs = list(zip(stored, fresh_records(plan, stored, outcomes), strict=True))
        _compare(pairs, TOLERANCES[kind] if tolerant else None, verdict)
    verdict.differences.sort()
    return verdict


def _compare(
    pairs: list[tuple[Stored, Record]], tolerance: Tolerance | None, verdict: Verdict
) -> None:
    """Add to the verdict how each stored record differs from the recomputed one."""
    tolerated, moved = 0, 0.0
    for stored, now in pairs:
        if not (unlike := difference(then := stored.record, now)):
            continue
        alike = all(then.get(name) == now.get(name) for name in ("status", "n_train", "n_test"))
        movement = tolerance.movement(then, now) if tolerance and alike else None
        moved += 1 - movement.unmoved if movement else 1
        if movement and movement.is_tolerable:
            tolerated += 1
        else:
            verdict.differences.append(f"{stored.task}: {unlike}")
    if tolerance and tolerated:
        verdict.tolerated += tolerated
        verdict.tolerances.append(tolerance.words)
        if moved > (1 - UNMOVED_SHARE) * len(pairs):
            verdict.differences.append(f"{moved:.0f} of {len(pairs)} tasks have {tolerance.moved}")


def _sample(stored: list[Stored], size: int | None, seconds: float) -> list[Stored]:
    """A fixed draw from each method or study in turn: `size` tasks, or what fits in `seconds`."""
    groups: dict[object, list[Stored]] = defaultdict(list)
    for each in random.Random(0).sample(stored, len(stored)):
        task = each.task
        groups[task.study if isinstance(task, StudyTask) else task.method].append(each)
    if size is None:
        # One long task would otherwise take the time of all the other methods.
        for group in groups.values():
            group.sort(key=lambda each: max(each.seconds, seconds / len(groups)))
    in_turn = [each for turn in itertools.zip_longest(*groups.values()) for each in turn if each]
    if size is not None:
        return in_turn[:size]
    chosen: list[Stored] = []
    for each in in_turn:
        if each.seconds + _OVERHEAD <= seconds:
            chosen.append(each)
            seconds -= each.seconds + _OVERHEAD
    return chosen or sorted(stored, key=lambda each: each.seconds)[:1]
