"""Computing pending tasks: fits go to the workers, and the rest follows from their predictions."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial

from threadpoolctl import threadpool_limits

from ensembench.core.errors import InputError
from ensembench.core.outcome import Outcome
from ensembench.core.prediction import HeldOut
from ensembench.evaluation.ensemble import combine
from ensembench.evaluation.race import bar_of
from ensembench.evaluation.task import attempt
from ensembench.evaluation.trials import select_best_trial
from ensembench.execution.execute import Execution, execute
from ensembench.execution.progress import Progress
from ensembench.execution.workers import Job, JobFailure
from ensembench.experiment.jobs import model_job
from ensembench.experiment.pending import Pending, finished_members, members_digest
from ensembench.experiment.provenance import derived, mixed
from ensembench.experiment.tasks import Task, Trial
from ensembench.models.notes import collect_notes, describe_failure
from ensembench.results.store import Store

# The statuses that are never stored, so that the next run tries again.
_LOST = ("failed", "timeout")


def compute(
    title: str, pending: Pending, store: Store, execution: Execution, progress: Progress
) -> dict[str, Outcome]:
    """Store each success as it arrives. Returns all that is known by key, without predictions."""
    outcomes = _Outcomes(store, dict(pending.known))
    tasks_of = {_job(tasks): tasks for tasks in pending.jobs}

    def when_due(job: Job) -> Job | JobFailure:
        first = tasks_of[job][0]
        return outcomes.racing(job, first) if isinstance(first, Trial) and first.round else job

    jobs = {job: partial(outcomes.keep_all, tasks) for job, tasks in tasks_of.items()}
    execute(title, jobs, execution, progress, when_due)
    if tasks := pending.derived:
        with threadpool_limits(1), progress.stage(f"{title}, choosing", len(tasks)):
            for task in tasks:
                outcome = outcomes.of_ensemble(task) if task.members else outcomes.of_search(task)
                for failure in outcomes.keep(task, outcome):
                    progress.warn(failure)
                progress.advance()
    return outcomes.known


def member_name(task: Task) -> str:
    """What an ensemble's parameters call a task or a trial."""
    return f"{task.method.model}#{task.number}" if isinstance(task, Trial) else task.method.model


def _job(tasks: list[Task]) -> Job:
    first, seconds = tasks[0], max(task.seconds for task in tasks)
    job = model_job(first.call(tasks), [first.recipe.model], first.data.table)
    return replace(job, kind=first.kind, seconds=seconds, size=len(tasks), round=first.round)


class _Outcomes:
    """The outcomes that are known so far, by key."""

    def __init__(self, store: Store, known: dict[str, Outcome]) -> None:
        self._store, self.known = store, known
        self._bars: dict[Hashable, HeldOut | JobFailure | None] = {}

    def keep(self, task: Task, outcome: Outcome) -> list[str]:
        """Returns its failure in words, unless it is a trial, for which its search will speak."""
        ok = outcome.status not in _LOST
        self.known[task.key] = task.write(self._store, outcome) if ok else outcome
        return [] if ok or isinstance(task, Trial) else [f"{task} failed: {outcome.note}"]

    def keep_all(self, tasks: list[Task], result: Sequence[Outcome] | JobFailure) -> list[str]:
        if isinstance(result, JobFailure):
            result = [Outcome(result.status, result.note)] * len(tasks)
        return [text for pair in zip(tasks, result, strict=True) for text in self.keep(*pair)]

    def racing(self, job: Job, trial: Trial) -> Job | JobFailure:
        """A trial's job, with the bar that its search's earlier rounds have set."""
        race = trial.data, trial.method, trial.split, trial.round
        if race not in self._bars:
            self._bars[race] = self._bar(trial)
        bar = self._bars[race]
        return bar if isinstance(bar, JobFailure) else replace(job, call=trial.call([trial], bar))

    def _bar(self, trial: Trial) -> HeldOut | JobFailure | None:
        keys = [rival.key for rival in trial.rivals]
        if any(self.known[key].status in _LOST for key in keys):
            # Against fewer rivals it would give another result than its key stands for.
            return JobFailure("failed", "a trial that it races against was lost")
        rivals = list(map(self._with_predictions, keys))
        try:
            with threadpool_limits(1), collect_notes():
                return bar_of(trial.recipe, rivals)
        except Exception as error:
            # A user's own metric may raise anything.
            return JobFailure("failed", describe_failure(error))

    def of_search(self, task: Task) -> Outcome:
        recipe, keys = task.recipe, task.trial_keys
        for number, key in enumerate(keys):
            # A timeout or a crash depends on the machine, so it must not decide a stored choice.
            if (trial := self.known[key]).status in _LOST:
                return replace(trial, note=f"trial {number}: {trial.note}")
        trials = list(map(self._with_predictions, keys))
        outcome = attempt(partial(select_best_trial, recipe, trials, task.data.table))
        if not any(trial.has_oof for trial in trials):
            # The cause may lie outside the model, so the next run tries them again.
            for key in keys:
                self._store.path(key).unlink(missing_ok=True)
                self.known[key] = Outcome("failed", trials[0].note)
        return derived(outcome, recipe, trials)

    def of_ensemble(self, task: Task) -> Outcome:
        finished = list(finished_members(task, self.known))
        members = {
            member_name(each): self._with_predictions(each.key)
            for member in finished
            for each in member.trials_or_self
        }
        outcome = attempt(partial(combine, task.recipe, members, task.data.table))
        if failed := [member_name(each) for each in task.members if each not in finished]:
            notes = [outcome.note, f"left out, having failed: {', '.join(failed)}"]
            outcome = replace(outcome, note="; ".join(filter(None, notes)))
        return mixed(outcome, task.recipe, members.values(), members_digest(task, self.known))

    def _with_predictions(self, key: str) -> Outcome:
        if (outcome := self._store.read(key, with_answers=True)) is None:
            raise InputError(f"{self._store.path(key)} was removed during the run. Run it again.")
        return outcome
