"""All that differs between predicting a class and predicting a quantity."""

from abc import ABC, abstractmethod
from typing import Literal

import numpy as np

from ensembench.core import formulas
from ensembench.core.metrics import METRICS, REGRESSION_METRICS, Metric
from ensembench.core.outcome import COUNTS, Outcome
from ensembench.core.prediction import HeldOut, Prediction
from ensembench.core.types import Floats, Integers, Targets

TaskName = Literal["classification", "regression"]


class TaskType(ABC):
    """A kind of target, with its metrics, its baseline and its kind of prediction."""

    name: TaskName
    # Of a target's values.
    dtype: type[np.generic]
    metrics: dict[str, Metric]
    default_metric: str
    # What an ensemble minimises where the headline metric is too coarse, or ties.
    ensemble_loss: Metric
    # The columns of scores.csv that describe a cell, but that no model is ranked by.
    diagnostics: tuple[str, ...]
    # The catalogue's model that uses no feature.
    baseline: str
    # Classes have probabilities and stratified folds. A quantity has an interval.
    has_classes: bool
    # What is wrong with rows that have no `room`.
    without_room: str

    @abstractmethod
    def facts(self, y: Targets, labels: tuple[str, ...]) -> dict[str, object]:
        """What datasets.csv says of the target."""

    @abstractmethod
    def room(self, y: Targets, groups: Integers | None = None) -> int:
        """The most folds that these rows can fill, so that each can be scored."""

    @abstractmethod
    def mixable(self, prediction: Prediction) -> Floats:
        """The numbers of a prediction that an ensemble averages."""

    @abstractmethod
    def from_mixed(self, mixed: Floats) -> Prediction:
        """The prediction that an average of `mixable` numbers stands for."""

    @abstractmethod
    def diagnose(self, test: HeldOut) -> Outcome:
        """The diagnostics of a prediction for the test rows."""

    @abstractmethod
    def has_units(self, column: str) -> bool:
        """Whether a metric or diagnostic may be on the target's scale, and so on none shared."""

    def __reduce__(self) -> tuple[object, tuple[str]]:
        # By name, so that a worker's copy is the same object as its own.
        return task_type_named, (self.name,)

    def __repr__(self) -> str:
        return self.name.upper()


class Classification(TaskType):
    name = "classification"
    dtype = np.int64
    metrics = METRICS
    default_metric = "accuracy"
    ensemble_loss = METRICS["log_loss"]
    diagnostics = COUNTS
    baseline = "majority"
    has_classes = True
    without_room = "hold one class only"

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

    def room(self, y: Targets, groups: Integers | None = None) -> int:
        """A fold needs two classes, so this is the size of the second largest."""
        return int(np.sort(class_sizes(y, groups))[-2])

    def mixable(self, prediction: Prediction) -> Floats:
        return prediction.probabilities

    def from_mixed(self, mixed: Floats) -> Prediction:
        return Prediction.from_proba(mixed.clip(max=1.0))

    def diagnose(self, test: HeldOut) -> Outcome:
        y, labels, n_classes = test.y, test.prediction.labels, test.prediction.n_classes
        counts = formulas.count(y, labels)._asdict() if n_classes == 2 else {}
        matrix = formulas.confusion(y, labels, n_classes)
        return Outcome("ok", metrics=counts, confusion=matrix.tolist())

    def has_units(self, column: str) -> bool:
        return False


class Regression(TaskType):
    name = "regression"
    dtype = np.float64
    metrics = REGRESSION_METRICS
    default_metric = "rmse"
    ensemble_loss = REGRESSION_METRICS["rmse"]
    diagnostics = ("coverage", "width")
    baseline = "mean"
    has_classes = False
    without_room = "are fewer than two"

    def facts(self, y: Targets, labels: tuple[str, ...]) -> dict[str, object]:
        summaries = {"mean": y.mean(), "std": y.std(), "min": y.min(), "max": y.max()}
        return {"classes": 0} | {f"target_{name}": float(v) for name, v in summaries.items()}

    def room(self, y: Targets, groups: Integers | None = None) -> int:
        """R² needs two rows in a fold."""
        return len(y) // 2 if groups is None else min(len(y) // 2, len(np.unique(groups)))

    def mixable(self, prediction: Prediction) -> Floats:
        return prediction.scores

    def from_mixed(self, mixed: Floats) -> Prediction:
        return Prediction.from_values(mixed)

    def diagnose(self, test: HeldOut) -> Outcome:
        values, interval = test.prediction.scores, test.prediction.interval
        if interval is None:
            return Outcome("ok")
        lower, upper = interval.T
        covered, width = (lower <= test.y) & (test.y <= upper), upper - lower
        thirds = np.array_split(np.argsort(values, kind="stable"), 3)
        by_size = [
            [float(each[rows].mean()) for each in (values, covered, width)]
            for rows in thirds
            if len(rows)
        ]
        metrics = {"coverage": float(covered.mean()), "width": float(width.mean())}
        return Outcome("ok", metrics=metrics, coverage_by_size=by_size)

    def has_units(self, column: str) -> bool:
        """A user's own metric may have any."""
        return column not in ("r2", "coverage")


CLASSIFICATION, REGRESSION = Classification(), Regression()
TASK_TYPES: dict[TaskName, TaskType] = {each.name: each for each in (CLASSIFICATION, REGRESSION)}


def task_type_named(name: TaskName) -> TaskType:
    return TASK_TYPES[name]


def task_type_of(n_classes: int) -> TaskType:
    """A quantity has no classes."""
    return CLASSIFICATION if n_classes else REGRESSION


def task_type_of_target(y: Targets) -> TaskType:
    """Classes are numbered by integers, and a quantity is always float."""
    return REGRESSION if y.dtype.kind == "f" else CLASSIFICATION


def class_sizes(y: Integers, groups: Integers | None) -> Integers:
    """Each class's rows, or the groups that hold it."""
    if groups is None:
        return np.bincount(y, minlength=2)
    return np.bincount(np.unique(np.column_stack([y, groups]), axis=0)[:, 0], minlength=2)
