"""The metrics. Adding one means adding one entry to `METRICS` or `REGRESSION_METRICS`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from ensembench.core import formulas
from ensembench.core.formulas import Counts
from ensembench.core.prediction import Prediction
from ensembench.core.types import Floats, Integers, Targets

Needs = Literal["labels", "scores", "proba"]
Function = Callable[[Targets, Prediction], Any]


@dataclass(frozen=True, eq=False)
class Metric:
    """A score or a loss. Call it with the true targets and a `Prediction`."""

    # Its column in scores.csv.
    name: str
    title: str
    needs: Needs
    # None for a user's metric as the results describe it: reading them runs no code.
    function: Function | None = None
    lower_is_better: bool = False
    # Printed as a percentage, and otherwise as it is.
    percent: bool = True
    multiclass: bool = True
    # For two classes, where confusion counts decide it. It takes arrays of counts too.
    of_counts: Callable[[Counts], Any] | None = None
    # What decides its values besides its name, such as the costs.
    settings: object = None
    # Where the confusion matrix decides it. It takes expected counts too.
    of_confusion: Callable[[Any], Any] | None = None

    def __call__(self, y: Targets, prediction: Prediction) -> float:
        """NaN if the prediction lacks what the metric needs."""
        if self.function is None or (self.needs == "proba" and prediction.proba is None):
            return np.nan
        return float(self.function(y, prediction))

    @property
    def sign(self) -> int:
        """A value times this is higher when better."""
        return -1 if self.lower_is_better else 1

    @property
    def description(self) -> dict[str, Any]:
        """What results store of it, so that a reader needs no code to show it."""
        return {key: getattr(self, key) for key in ("title", "needs", "lower_is_better", "percent")}


def _of_labels(
    name: str, title: str, binary: Callable[[Counts], Any], of_confusion: Callable[[Integers], Any]
) -> Metric:
    either = partial(_of_confusion, binary, of_confusion)
    function = partial(_counted, either)
    return Metric(name, title, "labels", function, of_counts=binary, of_confusion=either)


def _of_confusion(
    binary: Callable[[Counts], Any], multiclass: Callable[[Integers], Any], matrix: Integers
) -> Any:
    return binary(formulas.counts_of(matrix)) if len(matrix) == 2 else multiclass(matrix)


def _counted(of_confusion: Callable[[Integers], Any], y: Integers, prediction: Prediction) -> Any:
    return of_confusion(formulas.confusion(y, prediction.labels, prediction.n_classes))


def _of_scores(name: str, title: str, binary: Callable[[Any, Floats], float]) -> Metric:
    def function(y: Integers, prediction: Prediction) -> Any:
        if prediction.n_classes == 2:
            return binary(y, prediction.scores)
        return np.mean([binary(y == k, prediction.scores[:, k]) for k in np.unique(y)])

    return Metric(name, title, "scores", function)


def _loss(name: str, title: str, formula: Callable[[Integers, Floats], float]) -> Metric:
    def function(y: Integers, prediction: Prediction) -> float:
        return formula(y, prediction.probabilities)

    return Metric(name, title, "proba", function, lower_is_better=True, percent=False)


# In the order of their columns. Each is reported for every task.
METRICS = {
    metric.name: metric
    for metric in (
        _of_labels("accuracy", "accuracy", formulas.accuracy, lambda m: m.trace() / m.sum()),
        _of_labels(
            "balanced_accuracy",
            "balanced accuracy",
            formulas.balanced_accuracy,
            lambda m: formulas.recalls(m).mean(),
        ),
        _of_labels(
            "precision", "precision", formulas.precision, formulas.macro(formulas.precision)
        ),
        _of_labels("recall", "recall", formulas.recall, formulas.macro(formulas.recall)),
        _of_labels("f1", "F1", formulas.f1, formulas.macro(formulas.f1)),
        _of_labels("mcc", "MCC", formulas.mcc, formulas.multiclass_mcc),
        _of_labels("gmean", "G-mean", formulas.gmean, formulas.multiclass_gmean),
        _of_scores("roc_auc", "ROC AUC", formulas.roc_auc),
        _of_scores("average_precision", "average precision", formulas.average_precision),
        _loss("log_loss", "log loss", formulas.log_loss),
        _loss("brier", "Brier score", formulas.brier),
    )
}
COST = "cost"


def _error(name: str, title: str, formula: Callable[[Floats, Floats], float]) -> Metric:
    def function(y: Targets, prediction: Prediction) -> float:
        return formula(y, prediction.labels)

    return Metric(name, title, "labels", function, lower_is_better=name != "r2", percent=False)


REGRESSION_METRICS = {
    metric.name: metric
    for metric in (
        _error("rmse", "RMSE", formulas.rmse),
        _error("mae", "MAE", formulas.mae),
        _error("r2", "R²", formulas.r2),
    )
}


def cost_metric(fp: float, fn: float) -> Metric:
    """The mean cost of a row, given that of a false positive and of a false negative."""

    def of_counts(c: Counts) -> Any:
        return (fp * c.fp + fn * c.fn) / sum(c)

    return Metric(
        COST,
        "cost",
        "labels",
        lambda y, prediction: of_counts(formulas.count(y, prediction.labels)),
        lower_is_better=True,
        percent=False,
        multiclass=False,
        of_counts=of_counts,
        settings=[fp, fn],
        of_confusion=lambda matrix: of_counts(formulas.counts_of(matrix)),
    )
