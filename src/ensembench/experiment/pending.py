"""What is stored of some cells, and what is left to compute."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from ensembench.core.outcome import Outcome
from ensembench.evaluation.recipe import Recipe, fingerprint
from ensembench.execution.execute import OtherVersions, from_other_versions
from ensembench.experiment.plan import Task
from ensembench.experiment.provenance import MEMBERS, edited_files
from ensembench.results.store import Store


@dataclass(frozen=True, eq=False)
class Pending:
    # By key: the cells and trials that need no computing, without their answers.
    known: dict[str, Outcome]
    # The cells that do, with those that their ensembles wait for.
    cells: list[Task]
    # By key: a search's cell, and the number of its trial.
    trials: dict[str, tuple[Task, int]]


def find_pending(
    name: str,
    tasks: list[Task],
    selected: list[Task],
    store: Store,
    other_versions: OtherVersions,
    reused: Mapping[str, Outcome] | None = None,
) -> Pending:
    """Of `tasks`, only `selected` are to be completed. `reused` are cells from the exports."""
    usable = _Usable(name, store, other_versions)
    reused = reused or {}
    known = usable.among({task.key: task for task in tasks}, reused)
    for task in tasks:
        stored = known.get(task.key) if task.members else None
        # A member that failed is tried again, and may then belong in the ensemble.
        whole = all(member.key in known for member in task.members)
        if stored and not (whole and stored.sources.get(MEMBERS) == members_digest(task, known)):
            del known[task.key]
    cells = {task.key: task for task in selected if task.key not in known}
    searches = list(cells.values())
    for member in [member for task in cells.values() for member in task.members]:
        if member.method.recipe.search is not None:
            searches.append(member)
        elif member.key in known and not known[member.key].has_oof:
            del known[member.key]
        if member.key not in known:
            cells[member.key] = member
    trials = {key: (task, n) for task in searches for n, key in enumerate(task.trial_keys)}
    known |= usable.among({key: task for key, (task, _) in trials.items()}, {})
    trials = {key: trial for key, trial in trials.items() if key not in known}
    return Pending(known, list(cells.values()), trials)


def finished_members(task: Task, known: Mapping[str, Outcome]) -> Iterable[Task]:
    return (m for m in task.members if m.key in known and known[m.key].status == "ok")


def members_digest(task: Task, known: Mapping[str, Outcome]) -> str:
    """Changes when a member that had failed succeeds, or when one's helper file is edited."""
    return fingerprint([[m.key, known[m.key].sources] for m in finished_members(task, known)])


class _Usable:
    def __init__(self, name: str, store: Store, other_versions: OtherVersions) -> None:
        self._name, self._store, self._other_versions = name, store, other_versions
        self._is_edited = cache(self._check)

    def among(self, tasks: dict[str, Task], reused: Mapping[str, Outcome]) -> dict[str, Outcome]:
        found = {}
        for key, task in tasks.items():
            outcome = self._store.read(key) or reused.get(key)
            sources = outcome and outcome.sources and json.dumps(outcome.sources)
            if outcome and not (sources and self._is_edited(task.method.recipe, sources)):
                found[key] = outcome
        made_with = {key: (each.environment, tasks[key].libraries) for key, each in found.items()}
        stale = from_other_versions(self._name, made_with, self._other_versions)
        return {key: outcome for key, outcome in found.items() if key not in stale}

    @staticmethod
    def _check(recipe: Recipe, sources: str) -> bool:
        return bool(edited_files(recipe, json.loads(sources)))
