"""`race: true`: a trial stops after any inner fold that leaves it clearly behind an earlier one.

The rule reads the inner predictions of one search on one outer split. It reads no clock and no test
row, and the first trial, which is the model's default, always finishes.
"""

from collections.abc import Sequence

import numpy as np

from ensembench.core.metrics import METRICS, Metric
from ensembench.core.outcome import Outcome
from ensembench.core.prediction import HeldOut, Prediction
from ensembench.core.task_type import task_type_of_target
from ensembench.evaluation.postprocessing import PostprocessorSpec
from ensembench.evaluation.recipe import Recipe

_RESAMPLES = 40
# How far behind is clear. It stops one in six trials that are as good, whose loss costs nothing,
# and one in forty that are a standard error better.
_STANDARD_ERRORS = 1.0


def round_of(recipe: Recipe, number: int) -> int:
    """A trial races against those of earlier rounds. Without a race, all are in round 0."""
    return 0 if recipe.search is None else recipe.search.round_of(number)


def bar_of(recipe: Recipe, earlier: Sequence[Outcome]) -> HeldOut | None:
    """The out-of-fold predictions of the best earlier trial, if any finished."""
    finished = [each.oof for each in earlier if each.oof is not None]
    if not finished:
        return None
    judge = _judge(recipe, [each.prediction for each in finished])

    def merit(oof: HeldOut) -> float:
        scores = [judge(oof.y[fold], oof.prediction.take(fold)) for fold, _ in oof.folds()]
        return judge.sign * float(np.mean(scores))

    return max(finished, key=merit)


def is_behind(recipe: Recipe, bar: HeldOut, so_far: Prediction) -> bool:
    """Whether the predictions for the first folds are clearly worse than the bar's."""
    rows = np.arange(len(so_far.labels))
    y, judge = bar.y[rows], _judge(recipe, [bar.prediction, so_far])
    strata = [rows[y == k] for k in np.unique(y)] if task_type_of_target(y).has_classes else [rows]
    random = np.random.default_rng(0)
    resamples = [
        np.concatenate([random.choice(each, len(each)) for each in strata])
        for _ in range(_RESAMPLES)
    ]
    deficit, *resampled = (
        judge.sign * (judge(y[each], bar.prediction.take(each)) - judge(y[each], so_far.take(each)))
        for each in (rows, *resamples)
    )
    return bool(deficit > _STANDARD_ERRORS * np.std(resampled, ddof=1))


def _judge(recipe: Recipe, predictions: Sequence[Prediction]) -> Metric:
    """What the ensemble would choose by, or ROC AUC where that lacks probabilities."""
    spec = PostprocessorSpec.of(recipe, predictions[0].n_classes)
    metric = spec.smooth_metric(recipe.scoring.task_type)
    lacks = metric.needs == "proba" and any(each.proba is None for each in predictions)
    return METRICS["roc_auc"] if lacks else metric
