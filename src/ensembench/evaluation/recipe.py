"""What one task is given: a table as numbers, and how to tune and fit a model on it."""

import itertools
import json
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np

from ensembench.core.dataset import Dataset
from ensembench.core.types import Floats, Integers, Params
from ensembench.models.preprocessing import Coding, Scale
from ensembench.models.reference import ModelReference
from ensembench.models.strategies import PREFIX, STRATEGIES

# Raise this when a change to preprocessing, sampling or the search changes any result.
REVISION = 1


@dataclass(frozen=True, eq=False)
class Table:
    X: Floats
    y: Integers
    categorical: tuple[int, ...] = ()
    groups: Integers | None = None

    @classmethod
    def of(cls, dataset: Dataset) -> "Table":
        coding = Coding.of(dataset.X)
        y = np.asarray(dataset.y, dtype=np.int64)
        return cls(coding.matrix(dataset.X), y, coding.categorical, dataset.groups)

    def take(self, rows: Integers) -> "Table":
        groups = None if self.groups is None else self.groups[rows]
        return Table(self.X[rows], self.y[rows], self.categorical, groups)

    @cached_property
    def checksum(self) -> str:
        """Of the parsed values, so the way that a file was saved makes no difference."""
        digest = sha256(json.dumps([self.X.shape, self.categorical]).encode())
        for values in (self.X, self.y, self.groups):
            if values is not None:
                digest.update(np.ascontiguousarray(values, dtype="<f8").data)
        return digest.hexdigest()


@dataclass(frozen=True, eq=False)
class Recipe:
    """``params`` and ``grid`` hold the strategy's parameters too, prefixed with ``strategy__``."""

    model: ModelReference
    params: Params = field(default_factory=dict)
    grid: dict[str, list[Any]] = field(default_factory=dict)
    strategy: str = "none"
    scale: Scale = "standard"
    metric: str = "accuracy"
    inner_folds: int = 3

    @cached_property
    def candidates(self) -> list[Params]:
        """The grid's points in ``GridSearchCV``'s order, the model's names before the sampler's."""
        names = sorted(self.grid, key=lambda name: (name.startswith(PREFIX), name))
        points = itertools.product(*(self.grid[name] for name in names))
        return [dict(zip(names, point, strict=True)) for point in points]

    @property
    def moves_threshold(self) -> bool:
        return STRATEGIES[self.strategy].moves_threshold

    @property
    def needs_inner_folds(self) -> bool:
        return len(self.candidates) > 1 or self.moves_threshold

    @cached_property
    def fingerprint(self) -> str:
        search = [self.metric, self.inner_folds] if self.needs_inner_folds else None
        treatment = [self.strategy, STRATEGIES[self.strategy].defaults, self.scale]
        parts = [REVISION, self.model.identity(), self.params, self.grid, treatment, search]
        return sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()
