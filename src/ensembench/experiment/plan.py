"""From a config to its tasks, with every check that needs the data. Nothing is fitted here."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from ensembench.config.entries import Entry, ModelEntry
from ensembench.config.grids import MOST_CANDIDATES
from ensembench.config.load import Experiment
from ensembench.core.errors import InputError, suggest
from ensembench.core.outcome import Outcome
from ensembench.evaluation.recipe import CodedTable, Recipe, Search
from ensembench.evaluation.splits import check_inner_folds, outer_splits, rare_classes
from ensembench.experiment.studies.plan import PlannedStudy, plan_studies
from ensembench.experiment.tasks import Data, Method, Task, task_key
from ensembench.models.model import Model
from ensembench.models.reference import ENSEMBLE, ModelReference
from ensembench.models.strategies import PREFIX, STRATEGIES, split_params
from ensembench.tables.dataset import Dataset

MOST_TASKS = 1_000_000


@dataclass(frozen=True)
class Selection:
    """The part of an experiment that one run takes on. ``shard`` is (I, N), with I from 1."""

    datasets: Collection[str] | None = None
    models: Collection[str] | None = None
    shard: tuple[int, int] | None = None

    @property
    def is_everything(self) -> bool:
        return self == Selection()


@dataclass(frozen=True, eq=False)
class Plan:
    """Every task of a config."""

    experiment: Experiment
    data: dict[str, Data]
    # The rows of scores.csv, in their order.
    tasks: list[Task]
    # (model, strategy) → why the two cannot be crossed.
    not_applicable: dict[tuple[str, str], str] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    studies: list[PlannedStudy] = field(default_factory=list)

    def dependent_tasks(self, outcomes: Mapping[str, Outcome]) -> list[Task]:
        """The tasks that can be planned only from the outcomes of the others."""
        return [
            task
            for study in self.studies
            for task in study.dependent_tasks(study.records(outcomes))
        ]

    def select(self, selection: Selection) -> list[Task]:
        """The tasks of a run. One that is narrowed skips the studies."""
        if selection.is_everything:
            return [*self.tasks, *(task for study in self.studies for task in study.tasks)]
        config = self.experiment.config
        labels = [*config.models, ENSEMBLE] if config.ensemble else list(config.models)
        for option, wanted, known in (
            ("--datasets", selection.datasets, self.data),
            ("--models", selection.models, labels),
        ):
            for name in wanted or ():
                if name not in known:
                    raise InputError(
                        f"{option}: {config.name} has no {name!r}. {suggest(name, known)}"
                    )
        tasks = [
            task
            for task in self.tasks
            if (selection.datasets is None or task.data.dataset.name in selection.datasets)
            and (selection.models is None or task.method.model in selection.models)
        ]
        if selection.shard is None:
            return tasks
        # Dealing the sorted tasks out in turn gives each shard a like share of every method.
        number, shards = selection.shard
        # An ensemble needs every model, so it waits for the run that gathers the shards.
        return [task for task in tasks if not task.members][number - 1 :: shards]


def make_plan(experiment: Experiment) -> Plan:
    config = experiment.config
    methods, not_applicable = plan_methods(experiment)
    tuned = any(method.recipe.may_use_inner_folds for method in methods)
    data = {
        source.name: plan_data(experiment, position, tuned)
        for position, source in enumerate(config.datasets)
    }
    per_split = sum(len(m.recipe.trial_fingerprints) or 1 for m in methods)
    if (size := per_split * sum(len(each.splits) for each in data.values())) > MOST_TASKS:
        raise experiment.origin.error((), f"{size:,} tasks, and the limit is {MOST_TASKS:,}.")
    tasks = [task for name in sorted(data) for task in plan_tasks(data[name], methods, config.seed)]
    studies = plan_studies(experiment)
    warnings = [f"{name}: {text}" for name in data for text in _warnings(experiment, data[name])]
    warnings += [text for each in studies for m in each.models.values() for text in m.warnings]
    return Plan(experiment, data, tasks, not_applicable, tuple(warnings), studies)


def plan_methods(experiment: Experiment) -> tuple[list[Method], dict[tuple[str, str], str]]:
    config, origin = experiment.config, experiment.origin
    methods, not_applicable = [], {}
    for label, entry in sorted(config.models.items()):
        for strategy, treatment in sorted(config.strategies.items()):
            recipe = _recipe(experiment, experiment.references[label], entry, treatment)
            if (
                size := int(np.prod([len(axis) for axis in recipe.grid.values()]))
            ) > MOST_CANDIDATES:
                raise origin.error(
                    ("models", label),
                    f"with {strategy}, {size:,} candidates; the limit is {MOST_CANDIDATES:,}.",
                )
            if reason := _why_not_applicable(recipe):
                not_applicable[label, strategy] = reason
            else:
                methods.append(Method(label, strategy, recipe, entry.skip, entry.in_ensemble))
    if not_applicable and not methods:
        (label, strategy), reason = next(iter(not_applicable.items()))
        message = f"nothing is left to run: {strategy} is not applicable to {label}, as {reason}."
        raise origin.error(("strategies",), message)
    if config.ensemble:
        blank, reference = ModelEntry(), ModelReference(ENSEMBLE)
        for strategy in {method.strategy for method in methods}:
            treatment = Entry(use=config.strategies[strategy].use)
            methods.append(
                Method(ENSEMBLE, strategy, _recipe(experiment, reference, blank, treatment))
            )
    return sorted(methods, key=lambda method: (method.model, method.strategy)), not_applicable


def plan_data(experiment: Experiment, position: int, tuned: bool) -> Data:
    config = experiment.config
    source = config.datasets[position]
    place: tuple[str | int, ...] = ("datasets", position)
    dataset = experiment.datasets[source.name]
    table = CodedTable.of(dataset)
    if table.n_classes > 2:
        _check_multiclass(experiment, dataset)

    def protocol_line(key: str) -> tuple[str | int, ...]:
        written = ("protocol", key) in experiment.origin.lines and dataset.folds is None
        return ("protocol", key, "folds") if written else place

    at, inner = protocol_line("outer"), config.protocol.inner.folds if tuned else None
    try:
        splits = outer_splits(table, config.protocol.outer, config.seed, dataset.folds, inner)
        at = protocol_line("inner")
        if inner:
            check_inner_folds(table, splits, inner, config.seed)
    except InputError as error:
        raise experiment.origin.error(at, f"in {source.name}, {error}") from None
    return Data(dataset, table, splits)


def plan_tasks(data: Data, methods: list[Method], seed: int) -> list[Task]:
    """The tasks of one dataset, in the order of the methods, then of the splits."""
    methods = [method for method in methods if data.dataset.name not in method.skip]
    # An ensemble with no member is no task.
    strategies = {method.strategy for method in methods if method.in_ensemble}
    methods = [m for m in methods if not m.is_ensemble or m.strategy in strategies]
    tasks: dict[tuple[Method, int], Task] = {}
    for method in sorted(methods, key=lambda method: method.is_ensemble):
        fellows = [m for m in methods if m.strategy == method.strategy and m.in_ensemble]
        for split in range(len(data.splits)):
            members = tuple(tasks[each, split] for each in fellows) if method.is_ensemble else ()
            parts = [method.recipe.fingerprint, *(f"{m.method.model!r} {m.key}" for m in members)]
            key = task_key(data, split, seed + split, method.recipe, " ".join(parts))
            tasks[method, split] = Task(data, method, split, seed + split, key, members)
    return [tasks[method, split] for method in methods for split in range(len(data.splits))]


def _recipe(
    experiment: Experiment, reference: ModelReference, entry: ModelEntry, treatment: Entry
) -> Recipe:
    config, search = experiment.config, None
    if entry.search is not None:
        space = entry.search.space or {}
        search = Search(entry.search.trials, space, config.seed, race=bool(config.race))
    return Recipe(
        reference,
        params=entry.params | {PREFIX + name: value for name, value in treatment.params.items()},
        grid=entry.grid | {PREFIX + name: axis for name, axis in treatment.grid.items()},
        strategy=treatment.use,
        scale=config.protocol.scale,
        metric=experiment.scoring.headline,
        inner_folds=config.protocol.inner.folds,
        search=search,
        scoring=experiment.scoring,
        keeps_oof=config.ensemble is not None,
    )


def _check_multiclass(experiment: Experiment, dataset: Dataset) -> None:
    has = f"{dataset.name} has {len(dataset.labels)} classes"
    advice = "Merge them into two with `positive`"
    for metric in experiment.scoring.metrics().values():
        if not metric.multiclass:
            message = f"{metric.title} is for two classes, and {has}. {advice}, or leave it out."
            raise experiment.origin.error(("costs",), message)
    for label, entry in experiment.config.strategies.items():
        ratios = [entry.params.get("cost_ratio"), *entry.grid.get("cost_ratio", [])]
        if set(ratios) - {None, "balanced"}:
            message = (
                f"a number as cost_ratio is for two classes, and {has}. {advice}, or use balanced."
            )
            raise experiment.origin.error(("strategies", label), message)


def _warnings(experiment: Experiment, data: Data) -> Iterator[str]:
    table, outer = data.table, experiment.config.protocol.outer
    unit = "row" if table.groups is None else "group"
    for label, size in rare_classes(table, data.splits):
        units = unit if size == 1 else f"{unit}s"
        yield (
            f"the class {data.dataset.labels[label]!r} has {size} {units}, so "
            "some folds lack it. It is kept: a model that never saw it gives it a small "
            "fixed probability, and an average over classes skips one that does not occur."
        )
    if data.dataset.folds is not None:
        return
    count, folds = len(data.splits), outer.folds or 1
    if count < folds:
        cause = "groups" if table.times is None else "times"
        yield f"its {cause} leave room for {count} of the {folds} outer folds."
    elif table.times is None and count < folds * outer.repeats:
        yield (
            f"only {count} of the {folds * outer.repeats} splits differ, as there are few {unit}s. "
            "A repeated split is no new evidence, so each is run once."
        )


def _why_not_applicable(recipe: Recipe) -> str:
    if reason := STRATEGIES[recipe.strategy].why_not_for_task(recipe.model.task):
        return reason
    if recipe.model.frame and STRATEGIES[recipe.strategy].interpolates:
        return "it takes the raw table, between whose rows nothing can be interpolated"
    if not STRATEGIES[recipe.strategy].weighs_classes:
        return ""
    model: Model = recipe.model.load()
    own = {
        "class_weight",
        "scale_pos_weight",
        "is_unbalance",
        "class_weights",
        "auto_class_weights",
    } & {name.rpartition("__")[2] for name in (*recipe.params, *recipe.candidates[-1])}
    if own:
        return f"it sets its own {min(own)}"
    if model.voters:
        return ""
    params = split_params({**recipe.params, **recipe.candidates[0]})[0] if model.custom else {}
    takes_weights = model.weight_argument(model.build(params, seed=0, n_features=1))
    return "" if takes_weights else "it takes no weights"
