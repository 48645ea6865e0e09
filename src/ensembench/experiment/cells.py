"""Computing cells: the fits go to the workers, and the rest is worked out from their answers."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from threadpoolctl import threadpool_limits

from ensembench.config.scoring import Scoring
from ensembench.core.errors import InputError
from ensembench.core.outcome import Outcome
from ensembench.core.types import Params
from ensembench.evaluation.ensemble import combine
from ensembench.evaluation.recipe import CodedTable, Recipe
from ensembench.evaluation.task import attempt, evaluate_together
from ensembench.evaluation.trials import run_trial, select_best_trial
from ensembench.execution.execute import Execution, Unit, execute
from ensembench.execution.progress import Progress
from ensembench.execution.workers import Job, JobFailure
from ensembench.experiment.pending import Pending, finished_members, members_digest
from ensembench.experiment.plan import Task
from ensembench.experiment.provenance import derived, mixed, with_provenance
from ensembench.models.folds import Split
from ensembench.results.store import Store


def compute(
    title: str, pending: Pending, store: Store, execution: Execution, progress: Progress
) -> dict[str, Outcome]:
    """Store each success as it arrives. Returns all that is known by key, without the answers."""
    cells = _Cells(store, dict(pending.known))
    together: dict[object, list[Task]] = {}
    for task in pending.cells:
        recipe = task.method.recipe
        if recipe.search is None and not task.members:
            together.setdefault((task.data, task.split, recipe.fit_fingerprint), []).append(task)
    units = [cells.grid_unit(tasks) for tasks in together.values()]
    units += [cells.trial_unit(key, *trial) for key, trial in pending.trials.items()]
    execute(title, units, execution, progress)

    searches = [task for task in pending.cells if task.method.recipe.search is not None]
    ensembles = [task for task in pending.cells if task.members]
    with threadpool_limits(1):
        for task in [*searches, *ensembles]:
            outcome = cells.combined(task) if task.members else cells.concluded(task)
            for failure in cells.keep(task, outcome):
                progress.warn(failure)
    return cells.known


def member_name(task: Task, trial: int | None = None) -> str:
    """As an ensemble's parameters call it."""
    return task.method.model if trial is None else f"{task.method.model}#{trial}"


class _Cells:
    def __init__(self, store: Store, known: dict[str, Outcome]) -> None:
        self._store, self.known = store, known

    def keep(self, task: Task, outcome: Outcome) -> list[str]:
        ok = outcome.status == "ok"
        self.known[task.key] = self._store.write(task.key, outcome) if ok else outcome
        return [] if ok else [f"{task} failed: {outcome.note}"]

    def grid_unit(self, tasks: list[Task]) -> Unit:
        def settle(result: list[Outcome] | JobFailure) -> list[str]:
            outcomes = [_failed(result)] * len(tasks) if isinstance(result, JobFailure) else result
            return [text for pair in zip(tasks, outcomes, strict=True) for text in self.keep(*pair)]

        first, recipes = tasks[0], [task.method.recipe for task in tasks]
        call = partial(_evaluate, recipes, first.data.splits[first.split], first.seed)
        cost = max(task.cost for task in tasks)
        return Unit(_job(first, call), settle, _kind(first), cost, len(tasks))

    def trial_unit(self, key: str, task: Task, number: int) -> Unit:
        def settle(result: Outcome | JobFailure) -> list[str]:
            self.known[key] = (
                _failed(result)
                if isinstance(result, JobFailure)
                else self._store.write(key, result)
            )
            return []

        recipe = task.method.recipe
        call = partial(
            _trial, recipe, recipe.candidates[number], task.data.splits[task.split], task.seed
        )
        cost = task.cost / len(recipe.candidates)
        return Unit(_job(task, call), settle, (*_kind(task), number), cost)

    def concluded(self, task: Task) -> Outcome:
        recipe, keys = task.method.recipe, task.trial_keys
        for number, key in enumerate(keys):
            # A timeout or a crash depends on the machine, so it must not decide a stored choice.
            if (trial := self.known[key]).status != "ok":
                return replace(trial, note=f"trial {number}: {trial.note}")
        trials = list(map(self._with_answers, keys))
        outcome = attempt(partial(select_best_trial, recipe, trials, task.data.table.n_classes))
        if not any(trial.has_oof for trial in trials):
            # The cause may lie outside the model, so the next run tries them again.
            for key in keys:
                self._store.path(key).unlink(missing_ok=True)
                self.known[key] = Outcome("failed", trials[0].note)
        return derived(outcome, recipe, trials)

    def combined(self, task: Task) -> Outcome:
        members: dict[str, Outcome] = {}
        finished = list(finished_members(task, self.known))
        for member in finished:
            keys = {member_name(member, n): key for n, key in enumerate(member.trial_keys)}
            for name, key in (keys or {member_name(member): member.key}).items():
                members[name] = self._with_answers(key)
        recipe = task.method.recipe
        outcome = attempt(partial(combine, recipe, members, task.data.table.n_classes))
        if failed := [member_name(each) for each in task.members if each not in finished]:
            notes = [outcome.note, f"left out, having failed: {', '.join(failed)}"]
            outcome = replace(outcome, note="; ".join(filter(None, notes)))
        return mixed(outcome, recipe, members.values(), members_digest(task, self.known))

    def _with_answers(self, key: str) -> Outcome:
        if (outcome := self._store.read(key, with_answers=True)) is None:
            raise InputError(f"{self._store.path(key)} was removed during the run. Run it again.")
        return outcome


def _job(task: Task, call: Callable[..., object]) -> Job:
    return Job(call, models=(task.method.recipe.model,), shared=task.data.table)


def _kind(task: Task) -> tuple[object, ...]:
    return task.method.model, task.data.dataset.name, task.method.strategy


def _failed(lost: JobFailure) -> Outcome:
    return Outcome(lost.status, lost.note)


def _evaluate(recipes: list[Recipe], split: Split, seed: int, table: CodedTable) -> list[Outcome]:
    return list(map(with_provenance, evaluate_together(recipes, table, split, seed), recipes))


def _trial(
    recipe: Recipe, candidate: Params, split: Split, seed: int, table: CodedTable
) -> Outcome:
    outcome = run_trial(recipe, candidate, table, split, seed)
    # A trial serves every metric, so it does not answer for a user's.
    return with_provenance(outcome, replace(recipe, scoring=Scoring()))
