"""A config's metrics, in a form that any process can turn into the metrics themselves."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ensembench.config.document import Origin
from ensembench.config.schema import Config, MetricEntry
from ensembench.core.errors import InputError
from ensembench.core.metrics import COST, METRICS, Metric, cost_metric
from ensembench.core.outcome import COUNTS
from ensembench.core.prediction import Prediction
from ensembench.core.task_type import CLASSIFICATION, REGRESSION, TaskType
from ensembench.core.types import Targets
from ensembench.models.user_code import UserCode

# The other columns of the exports, and of the tables that the report makes from them.
_TAKEN = {
    *METRICS, COST, *COUNTS, "dataset", "model", "strategy", "split", "status", "note", "params",
    "n_train", "n_test", "complexity", "task", "contestant", "threshold", "confusion",
    "inner_score", "method", *REGRESSION.metrics, *REGRESSION.diagnostics, "coverage_by_size",
    "baseline",
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class UserMetric:
    name: str
    entry: MetricEntry
    code: UserCode

    def load(self) -> Metric:
        function, entry = self.code.function(), self.entry

        def call(y: Targets, prediction: Prediction) -> Any:
            answer = getattr(prediction, entry.needs)
            # As scikit-learn's scorers do, two classes get the positive one's probability.
            answer = answer[:, 1] if entry.needs == "proba" and answer.shape[1] == 2 else answer
            value = function(y.copy(), answer.copy())
            if np.ndim(value) != 0 or not np.isfinite(value):
                raise ValueError(f"{self.name} must return one finite number; got {value!r}")
            return value

        return Metric(self.name, self.name, entry.needs, call, entry.lower_is_better, percent=False)

    def identity(self) -> object:
        return [self.code.fingerprint(), self.entry.needs, self.entry.lower_is_better]


@dataclass(frozen=True, eq=False)
class Scoring:
    headline: str = "accuracy"
    # Of a false positive and of a false negative.
    costs: tuple[float, float] | None = None
    own: UserMetric | None = None
    task_type: TaskType = CLASSIFICATION

    def metrics(self) -> dict[str, Metric]:
        """In the order of their columns."""
        more = [cost_metric(*self.costs)] if self.costs else []
        more += [self.own.load()] if self.own else []
        return self.task_type.metrics | {metric.name: metric for metric in more}


def resolve_scoring(config: Config, task_type: TaskType, base: Path, origin: Origin) -> Scoring:
    costs = (config.costs.fp, config.costs.fn) if config.costs else None
    entry = config.metric
    if entry == COST and costs is None:
        raise origin.error(("metric",), "cost needs the costs, such as `costs: {fp: 1, fn: 5}`.")
    _check_kind(config, task_type, origin)
    if isinstance(entry, str):
        return Scoring(entry, costs, task_type=task_type)
    try:
        if ":" not in entry.use:
            raise InputError(f"{entry.use!r} is neither file.py:function nor module:function.")
        code = UserCode.find(entry.use, base)
        code.function()
    except InputError as error:
        raise origin.error(("metric", "use"), str(error)) from None
    name = entry.name or (f"own_{code.attribute}" if _is_taken(code.attribute) else code.attribute)
    if _is_taken(name) or not name.isidentifier():
        message = f"{name!r} cannot name a column of scores.csv. Use one word that is not taken."
        raise origin.error(("metric", "name"), message)
    return Scoring(name, costs, UserMetric(name, entry, code), task_type)


def _check_kind(config: Config, task_type: TaskType, origin: Origin) -> None:
    entry, of_classes = config.metric, task_type is CLASSIFICATION
    if config.costs and not of_classes:
        place, what = "costs", "the costs of errors are"
    elif isinstance(entry, str) and entry not in (*task_type.metrics, COST):
        place, what = "metric", f"{entry} is"
    elif isinstance(entry, MetricEntry) and entry.needs != "labels" and not of_classes:
        place, what = "metric", f"`needs: {entry.needs}` is"
    else:
        return
    other = REGRESSION if of_classes else CLASSIFICATION
    raise origin.error(
        (place,),
        f"{what} for {other.name}, and the target was read as a {task_type.name}. Choose from "
        f"{', '.join(task_type.metrics)}, or give `task: {other.name}` (--task {other.name}).",
    )


def _is_taken(name: str) -> bool:
    return name in _TAKEN or name.endswith("_seconds")
