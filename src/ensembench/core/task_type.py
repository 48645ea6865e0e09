"""All that differs between predicting a class and predicting a quantity."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ensembench.core.metrics import METRICS, REGRESSION_METRICS, Metric
from ensembench.core.outcome import COUNTS
from ensembench.core.types import Targets

TaskName = Literal["classification", "regression"]


@dataclass(frozen=True, eq=False)
class TaskType:
    """A kind of target, with its metrics, its baseline and its kind of prediction."""

    name: TaskName
    # Of a target's values.
    dtype: type[np.generic]
    metrics: dict[str, Metric]
    default_metric: str
    # The columns of scores.csv that describe a cell, but that no model is ranked by.
    diagnostics: tuple[str, ...]
    # The catalogue's model that uses no feature.
    baseline: str

    def facts(self, y: Targets, labels: tuple[str, ...]) -> dict[str, object]:
        """What datasets.csv says of the target."""
        raise NotImplementedError

    def __reduce__(self) -> tuple[object, tuple[str]]:
        # By name, so that a worker's copy is the same object as its own.
        return task_type_named, (self.name,)


class Classification(TaskType):
    def facts(self, y: Targets, labels: tuple[str, ...]) -> dict[str, object]:
        sizes = np.bincount(y, minlength=len(labels))
        facts: dict[str, object] = {
            "classes": len(labels),
            "minority_share": int(sizes.min()) / len(y),
        }
        if len(labels) == 2:
            facts["positives"] = int(sizes[1])
            facts["negative_label"], facts["positive_label"] = labels
        return facts


class Regression(TaskType):
    def facts(self, y: Targets, labels: tuple[str, ...]) -> dict[str, object]:
        summaries = {"mean": y.mean(), "std": y.std(), "min": y.min(), "max": y.max()}
        return {"classes": 0} | {f"target_{name}": float(v) for name, v in summaries.items()}


CLASSIFICATION = Classification("classification", np.int64, METRICS, "accuracy", COUNTS, "majority")
REGRESSION = Regression(
    "regression", np.float64, REGRESSION_METRICS, "rmse", ("coverage", "width"), "mean"
)
TASK_TYPES = {each.name: each for each in (CLASSIFICATION, REGRESSION)}


def task_type_named(name: TaskName) -> TaskType:
    return TASK_TYPES[name]


def task_type_of(n_classes: int) -> TaskType:
    """A quantity has no classes."""
    return CLASSIFICATION if n_classes else REGRESSION
