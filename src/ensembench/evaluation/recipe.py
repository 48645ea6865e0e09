"""What one task is given: a table as numbers, and how to tune and fit a model on it."""

import itertools
import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np

from ensembench.config.scoring import Scoring
from ensembench.core.metrics import COST, Metric
from ensembench.core.task_type import TaskType, task_type_of
from ensembench.core.types import Floats, Integers, Params, Targets
from ensembench.models.corrections import trial_corrections
from ensembench.models.folds import Splitter
from ensembench.models.preprocessing import Coding, Scale
from ensembench.models.reference import ENSEMBLE, ModelReference
from ensembench.models.spaces import Space, draw_points
from ensembench.models.strategies import PREFIX, STRATEGIES
from ensembench.models.trainer import Setup, Trainer
from ensembench.tables.dataset import Dataset

# Raise this when a change to preprocessing, sampling or the search changes any result.
REVISION = 1
# And this when the rule of a race changes.
RACE_REVISION = 1


@dataclass(frozen=True, eq=False)
class CodedTable:
    """A dataset as numbers, with one column of `X` for each of its own."""

    X: Floats
    y: Targets
    categorical: tuple[int, ...] = ()
    groups: Integers | None = None
    times: Integers | None = None
    # Of the whole dataset, which some of its rows may not show. A quantity has none.
    n_classes: int = 2
    coding: Coding | None = None
    checked: bool = False

    @classmethod
    def of(cls, dataset: Dataset) -> "CodedTable":
        coding = Coding.of(dataset.X, dataset.schema)
        X, y = coding.matrix(dataset.X), np.asarray(dataset.y, dtype=dataset.task_type.dtype)
        groups, times, n_classes = dataset.groups, dataset.times, len(dataset.labels)
        return cls(X, y, coding.categorical, groups, times, n_classes, coding, dataset.checked)

    @property
    def task_type(self) -> TaskType:
        return task_type_of(self.n_classes)

    @property
    def texts(self) -> tuple[int, ...]:
        """The columns of free text, whose codes mean nothing."""
        return self.coding.texts if self.coding else ()

    @property
    def unordered(self) -> tuple[int, ...]:
        """The columns of categories and of lists."""
        return self.categorical + (self.coding.lists if self.coding else ())

    @cached_property
    def splitter(self) -> Splitter:
        return Splitter(self.y, self.groups, self.times, self.checked)

    def take(self, rows: Integers) -> "CodedTable":
        groups, times = (None if each is None else each[rows] for each in (self.groups, self.times))
        return replace(self, X=self.X[rows], y=self.y[rows], groups=groups, times=times)

    @cached_property
    def checksum(self) -> str:
        """Of the parsed values, so the way that a file was saved makes no difference."""
        flags = {"times": self.times is not None, "quantity": not self.n_classes}
        kinds = [name for name, holds in flags.items() if holds]
        contents = self.coding.contents if self.coding else []
        digest = sha256(json.dumps([self.X.shape, self.categorical, *kinds, *contents]).encode())
        for values in (self.X, self.y, self.groups, self.times):
            if values is not None:
                digest.update(np.ascontiguousarray(values, dtype="<f8").data)
        return digest.hexdigest()

    @cached_property
    def wording(self) -> str:
        """A checksum of the columns' names and levels, which only `input: frame` sees."""
        return fingerprint(self.coding and [self.coding.columns, list(self.coding.levels.values())])


@dataclass(frozen=True, eq=False)
class Search:
    """`search:`: the default, then random trials, each the mean of its fold models."""

    trials: int
    space: Space = field(default_factory=dict)
    seed: int = 0
    race: bool = False

    def round_of(self, number: int) -> int:
        """In a race the trials come in rounds: 0, then 1 to 3, 4 to 11, 12 to 27 and so on."""
        return (1 + number // 4).bit_length() if self.race and number else 0

    def candidates(self, grid: dict[str, list[Any]]) -> list[Params]:
        """A strategy's grid gives more choices, and its first point goes with the default."""
        default = {name: axis[0] for name, axis in grid.items()}
        drawn = draw_points({**self.space, **grid}, self.trials, self.seed)
        return [default, *(point for point in drawn if point != default)][: self.trials]


@dataclass(frozen=True, eq=False)
class Recipe:
    """How one model is tuned, fitted and scored.

    ``params`` and ``grid`` hold the strategy's parameters too, prefixed with ``strategy__``.
    """

    model: ModelReference
    params: Params = field(default_factory=dict)
    grid: dict[str, list[Any]] = field(default_factory=dict)
    strategy: str = "none"
    scale: Scale = "standard"
    metric: str = "accuracy"
    inner_folds: int = 3
    # Without one, the grid is tried as by ``GridSearchCV``, and its best point is refitted.
    search: Search | None = None
    # The costs and a user's own metric.
    scoring: Scoring = field(default_factory=Scoring)
    # Whether an ensemble wants its out-of-fold predictions, even with nothing to choose.
    keeps_oof: bool = False

    @cached_property
    def candidates(self) -> list[Params]:
        """A grid's points are in ``GridSearchCV``'s order, a sampler's names last."""
        if self.search is not None:
            return self.search.candidates(self.grid)
        names = sorted(self.grid, key=lambda name: (name.startswith(PREFIX), name))
        points = itertools.product(*(self.grid[name] for name in names))
        return [dict(zip(names, point, strict=True)) for point in points]

    @property
    def headline(self) -> Metric:
        return (
            self.scoring.task_type.metrics.get(self.metric) or self.scoring.metrics()[self.metric]
        )

    @property
    def is_ensemble(self) -> bool:
        return self.model.use == ENSEMBLE

    @property
    def needs_inner_folds(self) -> bool:
        strategy = STRATEGIES[self.strategy]
        learns_more = strategy.moves_threshold or strategy.calibrates or self.keeps_oof
        has_intervals = not self.scoring.task_type.has_classes
        tunes = len(self.candidates) > 1 or bool(self.trial_fingerprints)
        return tunes or learns_more or has_intervals

    @property
    def may_use_inner_folds(self) -> bool:
        """Also to calibrate a model that turns out to give no probabilities."""
        return self.needs_inner_folds or self.headline.needs == "proba"

    @property
    def libraries(self) -> set[str]:
        """Those whose versions decide its numbers."""
        sampling = ["imbalanced-learn"] if STRATEGIES[self.strategy].resample else []
        return {"numpy", "scipy", "scikit-learn", *self.model.load().libraries, *sampling}

    def trainer(self, table: CodedTable, seed: int) -> Trainer:
        setup = Setup(
            seed,
            self.scale,
            self.strategy,
            table.categorical,
            table.n_classes,
            table.coding,
            searching=bool(self.trial_fingerprints),
            checked=table.checked,
        )
        return Trainer(table.X, table.y, setup, table.groups, table.times)

    def trial_params(self, candidate: Params) -> Params:
        """All that a trial sets. Early stopping finds the rounds, up to any given number."""
        model = self.model.load()
        most = {model.stopping.parameter: model.stopping.most} if model.stopping else {}
        given = {**self.params, **candidate}
        usual = {model.aliases().get(name, name) for name in given}
        unset = {k: v for k, v in (model.search_defaults | most).items() if k not in usual}
        return unset | given

    @cached_property
    def fingerprint(self) -> str:
        """Of all that decides a cell. Released configs keep theirs: new parts come only if used."""
        inner = [self.metric, self.inner_folds] if self.may_use_inner_folds else None
        treatment = [self.strategy, STRATEGIES[self.strategy].defaults, self.scale]
        parts = [REVISION, self.model.identity(), self.params, self.grid, treatment, inner]
        decides = self.metric == COST or STRATEGIES[self.strategy].moves_threshold
        more = {
            "trials": self.trial_fingerprints,
            "costs": decides and self.scoring.costs,
            "metric": self.scoring.own and self.scoring.own.identity(),
            "corrected": self._corrected,
        }
        return fingerprint([*parts, *([name, part] for name, part in more.items() if part)])

    @cached_property
    def fit_fingerprint(self) -> str:
        """Of what decides the inner fits. Strategies that act only after them share it."""
        return self._fits([self.params, self.grid])

    @cached_property
    def trial_fingerprints(self) -> list[str]:
        """One for each trial of a search, which is a task of its own. A grid has none.

        They are free of the number of trials and, unless they race, of the metric. So changing
        those refits nothing.
        """
        if self.search is None:
            return []
        rounds, found = list(map(self.search.round_of, range(len(self.candidates)))), list[str]()
        for turn, params in zip(rounds, map(self.trial_params, self.candidates), strict=True):
            parts: list[object] = ["trial", params]
            parts += trial_corrections(self.model, params, self.strategy)
            if turn:
                judged = [
                    self.metric,
                    self.scoring.costs,
                    STRATEGIES[self.strategy].moves_threshold,
                ]
                own = self.scoring.own and self.scoring.own.identity()
                parts.append(["race", RACE_REVISION, judged, own, found[: rounds.index(turn)]])
            found.append(self._fits(parts))
        return found

    def table_fingerprint(self, table: CodedTable) -> str:
        """What decides this recipe's numbers on a table, beyond the table's checksum."""
        parts = [table.wording] if self.model.frame else []
        if table.splitter.deals_groups:
            parts.append("checked")
        if self.trial_fingerprints and table.times is not None:
            parts += trial_corrections(self.model, {}, "none", refit_rows=len(table.y))
        return " ".join(parts)

    def _fits(self, settings: object) -> str:
        strategy = STRATEGIES[self.strategy]
        treatment = [self.strategy, strategy.defaults] if strategy.changes_fit else None
        model = self.model.identity()
        return fingerprint([REVISION, model, settings, treatment, self.scale, self.inner_folds])

    @property
    def _corrected(self) -> list[str]:
        model = self.model.load()
        usual = {model.aliases().get(name, name) for name in (*self.params, *self.grid)}
        return sorted(usual & model.corrected)


def fingerprint(value: object) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
