"""What is stored of some tasks, and what is left to compute."""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from ensembench.core.outcome import Outcome
from ensembench.evaluation.recipe import Recipe, fingerprint
from ensembench.execution.execute import OtherVersions, from_other_versions
from ensembench.experiment.provenance import MEMBERS, edited_files
from ensembench.experiment.tasks import Task
from ensembench.results.store import Store


@dataclass(frozen=True, eq=False)
class Pending:
    """The tasks that are left to compute, and the outcomes that are not."""

    # By key, and without their predictions.
    known: dict[str, Outcome]
    # With the members and trials that they wait for, and each key once.
    tasks: list[Task]

    def among(self, tasks: Iterable[Task]) -> list[Task]:
        return [task for task in tasks if task.key not in self.known]

    @property
    def jobs(self) -> list[list[Task]]:
        """The tasks that need fits, grouped by the job that computes them."""
        jobs: dict[Hashable, list[Task]] = defaultdict(list)
        for task in self.tasks:
            jobs[task.job_key].append(task)
        return [tasks for key, tasks in jobs.items() if key is not None]

    @property
    def derived(self) -> list[Task]:
        """The searches and then the ensembles, which follow from other tasks' predictions."""
        tasks = [task for task in self.tasks if task.job_key is None]
        return sorted(tasks, key=lambda task: bool(task.members))


def find_pending(
    name: str,
    tasks: Sequence[Task],
    selected: Sequence[Task],
    store: Store,
    other_versions: OtherVersions,
    reused: Mapping[str, Outcome] | None = None,
) -> Pending:
    """What `selected` still need. `tasks` are only looked up; `reused` come from the exports."""
    usable = _Usable(name, store, other_versions)
    looked_up = {task.key: task for task in (*tasks, *selected)}.values()
    known = usable.among(looked_up, reused or {})
    for task in looked_up:
        stored = known.get(task.key) if task.members else None
        # A member that failed is tried again, and may then belong in the ensemble.
        whole = all(member.key in known for member in task.members)
        if stored and not (whole and stored.sources.get(MEMBERS) == members_digest(task, known)):
            del known[task.key]
    left = {task.key: task for task in selected if task.key not in known}
    members = [member for task in left.values() for member in task.members]
    trials = {trial.key: trial for task in (*left.values(), *members) for trial in task.trials}
    known |= usable.among(trials.values(), {})
    for member in members:
        # An ensemble is chosen on out-of-fold predictions, which the exports do not hold.
        is_grid = not member.recipe.trial_fingerprints
        if is_grid and member.key in known and not known[member.key].has_oof:
            del known[member.key]
    left |= {task.key: task for task in (*members, *trials.values()) if task.key not in known}
    return Pending(known, list(left.values()))


def finished_members(task: Task, known: Mapping[str, Outcome]) -> Iterable[Task]:
    return (m for m in task.members if m.key in known and known[m.key].status == "ok")


def members_digest(task: Task, known: Mapping[str, Outcome]) -> str:
    """A hash that changes when a failed member succeeds, or a member's helper file is edited."""
    return fingerprint([[m.key, known[m.key].sources] for m in finished_members(task, known)])


class _Usable:
    """Finds the stored outcomes that this code and these libraries would give again."""

    def __init__(self, name: str, store: Store, other_versions: OtherVersions) -> None:
        self._name, self._store, self._other_versions = name, store, other_versions
        self._is_edited = cache(self._check)

    def among(self, tasks: Iterable[Task], reused: Mapping[str, Outcome]) -> dict[str, Outcome]:
        found, made_with = {}, {}
        for task in tasks:
            outcome = task.read(self._store) or reused.get(task.key)
            sources = outcome and outcome.sources and json.dumps(outcome.sources)
            if outcome and not (sources and self._is_edited(task.recipe, sources)):
                found[task.key] = outcome
                made_with[task.key] = outcome.environment, task.libraries
        stale = from_other_versions(self._name, made_with, self._other_versions)
        return {key: outcome for key, outcome in found.items() if key not in stale}

    @staticmethod
    def _check(recipe: Recipe, sources: str) -> bool:
        return bool(edited_files(recipe, json.loads(sources)))
