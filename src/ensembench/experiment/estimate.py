"""How many fits a run has left, and roughly how long they will take. Nothing is fitted here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ensembench.evaluation.race import round_of
from ensembench.evaluation.recipe import Recipe
from ensembench.evaluation.sharing import families
from ensembench.evaluation.studies.degeneracy import may_degenerate
from ensembench.evaluation.tuners import tuner_of
from ensembench.experiment.choices import picks_of
from ensembench.experiment.importance import importance_key, refitted_among, to_refit
from ensembench.experiment.pending import find_pending
from ensembench.experiment.run import Work, results_as_stored
from ensembench.experiment.studies.plan import PlannedStudy
from ensembench.experiment.tasks import Method, StudyTask, Task, Trial
from ensembench.models.strategies import split_params

# A worker imports its libraries before its first job.
_START_SECONDS = 4.0


@dataclass(frozen=True)
class Fits:
    """A number of fits. It is a range where it depends on which candidates will be chosen."""

    fewest: int = 0
    most: int = 0

    @classmethod
    def exactly(cls, count: int) -> "Fits":
        return cls(count, count)

    def __add__(self, other: "Fits") -> "Fits":
        return Fits(self.fewest + other.fewest, self.most + other.most)

    def __str__(self) -> str:
        return f"{self.most:,}" if self.fewest == self.most else f"{self.fewest:,} to {self.most:,}"


@dataclass(frozen=True, eq=False)
class Estimate:
    """The fits that a run will make if none fails, and a guess at their time."""

    # By method, and by a study's label. Fits that strategies share count for the first of them.
    parts: dict[Method | str, Fits]
    importance: Fits
    # The guessed seconds of each job.
    jobs: list[float]

    @property
    def fits(self) -> Fits:
        return sum(self.parts.values(), self.importance)

    def seconds(self, workers: int) -> float:
        if not self.jobs:
            return 0.0
        return _START_SECONDS + max(sum(self.jobs) / workers, *self.jobs)


def estimate(work: Work) -> Estimate:
    """What is left of a run. Stored tasks of the same models correct the guessed times."""
    parts: dict[Method | str, Fits] = defaultdict(Fits)
    pace, seconds = _pace(work), []
    for tasks in work.pending.jobs:
        first = tasks[0]
        parts[first.study if isinstance(first, StudyTask) else first.method] += _job_fits(tasks)
        seconds.append(max(task.seconds for task in tasks) * pace[first.recipe.model.use])
    for study in work.plan.studies if work.selection.is_everything else ():
        parts[study.label] += _dependent_fits(study, work)
    importance = _importance_fits(work)
    if importance.most:
        fitted = [task for task in work.plan.tasks if not task.members]
        a_fit = sum(task.seconds for task in fitted) / sum(task.method.fits for task in fitted)
        seconds.append(a_fit * (importance.fewest + importance.most) / 2)
    return Estimate(dict(parts), importance, seconds)


def _pace(work: Work) -> dict[str, float]:
    """By model, the seconds that its stored tasks took for each second that would be guessed."""
    taken, guessed = defaultdict[str, float](float), defaultdict[str, float](float)
    for task in work.selected:
        if not task.members and (outcome := work.pending.known.get(task.key)):
            use, seconds = task.recipe.model.use, outcome.seconds
            taken[use] += seconds.get("total", sum(seconds.values()))
            guessed[use] += task.seconds
    return defaultdict(lambda: 1.0, {use: taken[use] / guessed[use] for use in taken if taken[use]})


def _job_fits(tasks: Sequence[Task]) -> Fits:
    first = tasks[0]
    if isinstance(first, Trial):
        return _trial_fits(first, first.number)
    if isinstance(first, StudyTask):
        return _study_fits(first)
    return _grid_fits(tasks)


def _trial_fits(task: Task, number: int) -> Fits:
    """A race may stop a trial after its first fit."""
    whole = _candidate_fits(task)
    return Fits(1 if round_of(task.recipe, number) else whole, whole)


def _grid_fits(tasks: Sequence[Task]) -> Fits:
    """Strategies that act after the fit share the inner fits, and a refit where they agree."""
    first = tasks[0]
    tuned = any(_uses_inner_folds(task.recipe) for task in tasks)
    inner = _distinct_candidates(first.recipe) * _inner_folds(first) if tuned else 0
    return Fits(inner + 1, inner + min(len(tasks), len(first.recipe.candidates)))


def _study_fits(task: StudyTask) -> Fits:
    recipe, candidates = task.recipe, len(task.recipe.candidates)
    if recipe.search is not None:
        return sum((_trial_fits(task, number) for number in range(candidates)), Fits())
    if task.measurement == "grid_fold":
        calibrated = recipe.headline.needs == "proba" and not _gives_probabilities(recipe)
        more = candidates * (_inner_folds(task) + 1) if calibrated else 0
        return Fits.exactly(_distinct_candidates(recipe) + more)
    fits = _grid_fits([task])
    if may_degenerate(recipe, task.data.table):
        # A feasible choice is fitted again to be checked, and may give way to each of the others.
        fits += Fits(0, candidates + 1)
    return fits


def _dependent_fits(study: PlannedStudy, work: Work) -> Fits:
    """The fits for the boundaries of a grid study's choices."""
    if work.pending.among(study.tasks):
        # The best and the simplest may be one candidate.
        return sum((Fits(1 + nu, 2 + 2 * nu) for nu in _checked_boundaries(study)), Fits())
    tasks = study.dependent_tasks(study.records(work.pending.known))
    pending = find_pending(study.label, [], tasks, work.store, work.other_versions)
    return sum(map(_job_fits, pending.jobs), Fits())


def _checked_boundaries(study: PlannedStudy) -> Iterator[bool]:
    """For each model and dataset whose choices are drawn, whether their margin is checked."""
    for sample in study.samples:
        for model in study.drawn_choices:
            yield may_degenerate(study.models[model].recipe, sample.data.table)


def _importance_fits(work: Work) -> Fits:
    """The fits that make the best method's model again, where the run measures importance."""
    plan, known = work.plan, work.pending.known
    left = {task.key for task in work.pending.among(plan.tasks)}
    if not plan.experiment.config.importance or left - {task.key for task in work.pending.tasks}:
        return Fits()
    if left:
        by_method = (list(tasks) for _, tasks in groupby(plan.tasks, lambda task: task.method))
        each = [sum(map(_refits, refitted_among(plan, tasks)), Fits()) for tasks in by_method]
        return Fits(min(fits.fewest for fits in each), max(fits.most for fits in each))
    tasks = to_refit(plan, results_as_stored(work))
    if not tasks or work.store.read_record(importance_key(tasks, known)):
        return Fits()
    return Fits.exactly(sum(len(picks_of(t, known)) * _refits(t).fewest for t in tasks))


def _refits(task: Task) -> Fits:
    """A grid's choice is refitted. A search's, or each of an ensemble's, has its fold models."""
    if not (task.members or task.trials):
        return Fits.exactly(_candidate_fits(task))
    picks = sum(len(member.trials_or_self) for member in task.members) or 1
    return Fits(_inner_folds(task), picks * _inner_folds(task))


def _candidate_fits(task: Task) -> int:
    """The fits that make a model of one of the task's candidates."""
    alone = replace(task.recipe, grid={})
    inner = _inner_folds(task) if _uses_inner_folds(alone) else 0
    return inner + bool(tuner_of(alone).refits(in_time=task.data.table.times is not None))


def _distinct_candidates(recipe: Recipe) -> int:
    """The number of candidates, less those that are read from a longer ensemble."""
    return len(families(recipe.model.load(), [recipe.params | c for c in recipe.candidates]))


def _inner_folds(task: Task) -> int:
    """Groups and times may leave room for fewer folds than the protocol asks for."""
    table, folds = task.data.table, task.recipe.inner_folds
    if table.groups is None and table.times is None:
        return folds
    return len(table.splitter.on(task.data.splits[task.split][0]).inner(folds, task.seed))


def _uses_inner_folds(recipe: Recipe) -> bool:
    return recipe.needs_inner_folds or (
        recipe.may_use_inner_folds and not _gives_probabilities(recipe)
    )


def _gives_probabilities(recipe: Recipe) -> bool:
    model = recipe.model.load()
    if model.voters:
        return model.combiner is not None
    params = split_params(recipe.params | recipe.candidates[0])[0]
    return hasattr(model.build(params, seed=0, n_features=1), "predict_proba")
