"""Tasks. A task is one result that is stored under one key.

`Task` is a method on one outer split, and gives a row of scores.csv. `Trial` is one candidate of a
search, and `StudyTask` one measurement of a study.
"""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from hashlib import sha256
from typing import Any

import numpy as np

from ensembench.config.scoring import Scoring
from ensembench.core.outcome import Outcome
from ensembench.core.prediction import HeldOut
from ensembench.core.types import Params
from ensembench.evaluation.race import round_of
from ensembench.evaluation.recipe import CodedTable, Recipe, fingerprint
from ensembench.evaluation.sharing import SIZE
from ensembench.evaluation.studies.measure import Measurement, measure, revision
from ensembench.evaluation.task import evaluate_together
from ensembench.evaluation.trials import run_trial
from ensembench.evaluation.tuners import tuner_of
from ensembench.execution.progress import Kind
from ensembench.experiment.provenance import with_provenance
from ensembench.models.folds import Split
from ensembench.results.store import Store
from ensembench.results.studies import Measured, Record, read_measured, write_measured
from ensembench.tables.dataset import Dataset

# What a worker calls with the table. It gives an outcome for each task of its job.
Call = Callable[[CodedTable], Sequence[Outcome]]


@dataclass(frozen=True, eq=False)
class Data:
    """A dataset, as numbers too, and its outer splits."""

    dataset: Dataset
    table: CodedTable
    splits: list[Split]

    @cached_property
    def split_fingerprints(self) -> list[str]:
        return [
            sha256(np.concatenate([train, [-1], test]).astype("<i8").tobytes()).hexdigest()
            for train, test in self.splits
        ]


@dataclass(frozen=True, eq=False)
class Method:
    """A model crossed with a strategy, by their labels."""

    model: str
    strategy: str
    recipe: Recipe
    # The names of the datasets that it is not run on.
    skip: Collection[str] = ()
    # Whether an ensemble may choose it.
    in_ensemble: bool = False

    @property
    def is_ensemble(self) -> bool:
        return self.recipe.is_ensemble

    @cached_property
    def fits(self) -> int:
        """The fits of one task, as a rule."""
        return tuner_of(self.recipe).fits

    @cached_property
    def cost(self) -> float:
        """Rough milliseconds of fitting for one task, on 1,000 rows of 20 features."""
        recipe, model = self.recipe, self.recipe.model.load()
        usual = model.defaults.get(SIZE, 100) if model.first_members else 1
        fitted = (recipe.params, *tuner_of(recipe).inner_candidates)
        sizes = (params.get(SIZE) for params in fitted)
        final, *inner = (size if isinstance(size, int) else usual for size in sizes)
        # A booster that stops early runs for more rounds than its default.
        rounds = 2.5 if recipe.trial_fingerprints and model.stopping else 1
        return float(model.cost * rounds * (final + sum(inner) * (recipe.inner_folds - 1)))


@dataclass(frozen=True, eq=False)
class Task:
    """A method, tuned and scored on one outer split of a dataset."""

    data: Data
    method: Method
    split: int
    seed: int
    key: str
    # The tasks that an ensemble chooses from.
    members: tuple["Task", ...] = ()

    @property
    def recipe(self) -> Recipe:
        return self.method.recipe

    @property
    def trials(self) -> list["Trial"]:
        """A search's trials. A grid's candidates are not stored one by one, so it has none."""
        parts = self.recipe.trial_fingerprints
        keys = (task_key(self.data, self.split, self.seed, self.recipe, each) for each in parts)
        place = self.data, self.method, self.split, self.seed
        return [Trial(*place, key, number=number) for number, key in enumerate(keys)]

    @property
    def trials_or_self(self) -> Sequence["Task"]:
        """The tasks whose predictions an ensemble takes from this one."""
        return self.trials or [self]

    @property
    def trial_keys(self) -> list[str]:
        return [trial.key for trial in self.trials]

    @property
    def job_key(self) -> Hashable | None:
        """What the tasks of one job have in common. None if other tasks' outcomes give this one."""
        if self.members or self.recipe.trial_fingerprints:
            return None
        return self.data, self.split, self.recipe.fit_fingerprint

    @property
    def round(self) -> int:
        """Its job waits for those of lower rounds."""
        return 0

    def call(self, together: Sequence["Task"]) -> Call:
        """The work of the job that computes this task, and the others `together` with it."""
        recipes = [task.recipe for task in together]
        return partial(_evaluate, recipes, self.data.splits[self.split], self.seed)

    def read(self, store: Store) -> Outcome | None:
        return store.read(self.key)

    def write(self, store: Store, outcome: Outcome) -> Outcome:
        """Store an outcome, and return it as `read` would."""
        return store.write(self.key, outcome)

    @property
    def libraries(self) -> set[str]:
        return self.recipe.libraries.union(*(each.libraries for each in self.members))

    @property
    def cell(self) -> tuple[str, str, str, int]:
        """The key columns of its row in scores.csv."""
        return self.data.dataset.name, self.method.model, self.method.strategy, self.split

    @property
    def kind(self) -> Kind:
        """What it shares with the tasks that take as long."""
        return self.method.model, self.data.dataset.name, self.method.strategy

    @property
    def seconds(self) -> float:
        """A guess at its time, by a formula that was fitted to the shipped experiments' times."""
        table, method = self.data.table, self.method
        rows, features = len(self.data.splits[self.split][0]), table.X.shape[1]
        size = (rows / 1000) ** 0.9 * (features / 20) ** 0.5
        classes = max(table.n_classes / 2, 1)
        return float(method.cost * (1 + size) * classes + method.fits * (1 + 7 * size)) / 1000

    def __str__(self) -> str:
        return describe_task(*self.cell)


@dataclass(frozen=True, eq=False, kw_only=True)
class Trial(Task):
    """One candidate of a search, on one outer split."""

    number: int

    @property
    def trials(self) -> list["Trial"]:
        return []

    @property
    def job_key(self) -> Hashable:
        return self.key

    def call(self, together: Sequence[Task], bar: HeldOut | None = None) -> Call:
        """In a race, it stops if it falls behind the out-of-fold predictions `bar`."""
        candidate, split = self.recipe.candidates[self.number], self.data.splits[self.split]
        return partial(_run_trial, self.recipe, candidate, split, self.seed, bar)

    @property
    def round(self) -> int:
        return round_of(self.recipe, self.number)

    @property
    def rivals(self) -> list["Trial"]:
        """The trials that it races against: those of its search's earlier rounds."""
        return [trial for trial in super().trials if trial.round < self.round]

    @property
    def kind(self) -> Kind:
        return self.method.model, self.data.dataset.name, self.method.strategy, self.number

    @property
    def seconds(self) -> float:
        # Most trials that race stop after their first fold.
        share = 0.6 if self.round else 1
        return share * super().seconds / len(self.recipe.candidates)


@dataclass(frozen=True, eq=False, kw_only=True)
class StudyTask(Task):
    """One measurement of a study's model, which gives one record of the study's file."""

    study: str
    # The key columns of its record: the dataset, the model, and maybe more.
    columns: Record
    measurement: Measurement
    options: dict[str, Any]

    @classmethod
    def of(
        cls,
        study: str,
        columns: Record,
        measurement: Measurement,
        recipe: Recipe,
        data: Data,
        split: int,
        seed: int,
        **options: Any,
    ) -> "StudyTask":
        parts = [
            revision(measurement, recipe), measurement, options, recipe.fingerprint, recipe.metric,
            data.table.checksum, data.split_fingerprints[split], seed,
        ]  # fmt: skip
        more = recipe.table_fingerprint(data.table)
        key = fingerprint([*parts, more] if more else parts)[:32]
        return cls(
            data, Method(columns["model"], "none", recipe), split, seed, key,
            study=study, columns=columns, measurement=measurement, options=options,
        )  # fmt: skip

    @property
    def trials(self) -> list[Trial]:
        return []

    @property
    def job_key(self) -> Hashable:
        return self.key

    def call(self, together: Sequence[Task]) -> Call:
        split = self.data.splits[self.split]
        return partial(_measure, self.measurement, self.recipe, split, self.seed, self.options)

    def read(self, store: Store) -> Outcome | None:
        return read_measured(store, self.key)

    def write(self, store: Store, outcome: Outcome) -> Outcome:
        assert isinstance(outcome, Measured)
        return write_measured(store, self.key, outcome)

    def record(self, outcome: Outcome) -> Record:
        """Its line in the study's file. A job that was lost has measured nothing."""
        lost = {"status": outcome.status, "note": outcome.note}
        return {"cell": self.columns, **(outcome.values if isinstance(outcome, Measured) else lost)}

    @property
    def kind(self) -> Kind:
        return self.method.model, self.study

    def __str__(self) -> str:
        return describe_study_task(self.study, self.columns)


def task_key(data: Data, split: int, seed: int, recipe: Recipe, settings: str) -> str:
    parts = f"{data.table.checksum} {data.split_fingerprints[split]} {settings} {seed}"
    return sha256((parts + recipe.table_fingerprint(data.table)).encode()).hexdigest()[:32]


def describe_task(dataset: str, model: str, strategy: str, split: int) -> str:
    treated = "" if strategy == "none" else f" + {strategy}"
    return f"{model}{treated} on {dataset}, split {split}"


def describe_study_task(study: str, columns: Record) -> str:
    rest = {name: value for name, value in columns.items() if name not in ("dataset", "model")}
    rest = {**rest.pop("varied", {}), **rest}
    details = "".join(f", {name} {value}" for name, value in rest.items())
    return f"study {study}: {columns.get('model')} on {columns.get('dataset')}{details}"


def _evaluate(recipes: list[Recipe], split: Split, seed: int, table: CodedTable) -> list[Outcome]:
    return list(map(with_provenance, evaluate_together(recipes, table, split, seed), recipes))


def _run_trial(
    recipe: Recipe,
    candidate: Params,
    split: Split,
    seed: int,
    bar: HeldOut | None,
    table: CodedTable,
) -> list[Outcome]:
    outcome = run_trial(recipe, candidate, table, split, seed, bar)
    # Outside a race a trial serves every metric, so it does not depend on a user's.
    return [with_provenance(outcome, recipe if bar else replace(recipe, scoring=Scoring()))]


def _measure(
    what: Measurement, recipe: Recipe, split: Split, seed: int, options: Record, table: CodedTable
) -> list[Outcome]:
    return [with_provenance(measure(what, recipe, table, split, seed, options), recipe)]
