"""What out-of-fold predictions alone teach after the fit: calibration, threshold, intervals."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from ensembench.analysis.calibration import Calibrator, fit_calibrator
from ensembench.analysis.intervals import Intervals, fit_intervals
from ensembench.analysis.thresholds import Threshold, best_threshold
from ensembench.core.metrics import COST, METRICS, Metric, Needs
from ensembench.core.prediction import HeldOut, Prediction
from ensembench.core.task_type import TaskType
from ensembench.core.types import Floats, Integers, Params
from ensembench.evaluation.recipe import CodedTable, Recipe
from ensembench.models.notes import note
from ensembench.models.strategies import STRATEGIES

CALIBRATED = "the model gives no probabilities, so they are calibrated on its inner scores"


@dataclass(frozen=True)
class Postprocessor:
    """Turns a model's predictions into the final ones."""

    calibrator: Calibrator | None = None
    # A model that is calibrated only for want of probabilities keeps its own classes.
    relabels: bool = False
    threshold: Threshold | None = None
    # The threshold as a probability, with two classes.
    probability: float | None = None
    intervals: Intervals | None = None

    def __call__(self, prediction: Prediction) -> Prediction:
        if self.calibrator is not None:
            calibrated = Prediction.from_proba(self.calibrator(prediction))
            prediction = (
                calibrated if self.relabels else replace(calibrated, labels=prediction.labels)
            )
        return self.threshold(prediction) if self.threshold else prediction

    def interval(self, X: Floats, values: Floats, coverage: float) -> Floats:
        """Rows × 2, around the predicted values of these coded rows."""
        assert self.intervals is not None, "only a quantity has intervals"
        return self.intervals(X, values, coverage)

    def added_to(self, params: Params) -> Params:
        if self.threshold is None:
            return params
        name = self.threshold.name
        return params | {f"strategy__{name}" if name in params else name: self.threshold.value}


@dataclass(frozen=True, eq=False)
class PostprocessorSpec:
    """How candidates are judged, and what their predictions are put through."""

    metric: Metric
    # What the threshold is tuned for, if it is.
    cut_metric: Metric | None = None
    calibrates: bool = False
    needs_proba: bool = False

    @classmethod
    def of(cls, recipe: Recipe, n_classes: int) -> "PostprocessorSpec":
        strategy, metric, cut_metric = STRATEGIES[recipe.strategy], recipe.headline, None
        if strategy.moves_threshold:
            fallback = recipe.scoring.metrics()[COST] if recipe.scoring.costs else METRICS["f1"]
            cut_metric = metric if metric.needs == "labels" else fallback
        weighs_priors = strategy.moves_threshold and n_classes > 2
        # Trials are mixed with one another, for the score of "tuned and ensembled".
        mixes = bool(n_classes and recipe.trial_fingerprints)
        needs_proba = metric.needs == "proba" or mixes or weighs_priors
        return cls(metric, cut_metric, strategy.calibrates, needs_proba)

    @classmethod
    def for_mixing(cls, task_type: TaskType) -> "PostprocessorSpec":
        """Calibrates a classifier that gives no probabilities, and does nothing else."""
        return cls(task_type.ensemble_loss, needs_proba=task_type.has_classes)

    @property
    def needs(self) -> set[Needs]:
        """What each candidate has to predict."""
        needs = {self.metric.needs}
        if self.cut_metric is not None:
            needs.add("scores")
        if self.calibrates or self.needs_proba:
            needs.add("proba")
        return needs

    def smooth_metric(self, task_type: TaskType) -> Metric:
        """The metric, or the task's loss where that ranks models alike with far less noise.

        Good probabilities give the best accuracy, and the best cut.
        """
        by_loss = self.metric.name == "accuracy" or self.cut_metric is self.metric
        return task_type.ensemble_loss if by_loss else self.metric

    def calibrated(self, oof: HeldOut) -> HeldOut:
        """Each fold by a calibrator of the other folds, or its scores would flatter that."""
        if not self._must_calibrate(oof):
            return oof
        parts = [
            self._calibration(oof.y[others], oof.prediction.take(others))(oof.prediction.take(fold))
            for fold, others in oof.folds()
        ]
        return oof.with_prediction(Prediction.concatenate(parts))

    def fold_scores(self, oof: HeldOut) -> tuple[float, ...]:
        oof, scores = self.calibrated(oof), []
        for fold, others in oof.folds():
            prediction = oof.prediction.take(fold)
            # Each fold is cut where the other folds suggest, for the same reason.
            if self.cut_metric is self.metric and _varies(oof, without=fold):
                threshold = best_threshold(oof.y[others], oof.prediction.take(others), self.metric)
                prediction = threshold(prediction) if threshold else prediction
            scores.append(self.metric(oof.y[fold], prediction))
        return tuple(scores)

    def fit(self, oof: HeldOut, table: CodedTable | None = None) -> Postprocessor:
        """A quantity gets intervals if the table is given, to which `oof.rows` then refer."""
        if not oof.prediction.n_classes and table is not None:
            return Postprocessor(
                intervals=fit_intervals(oof, table.X, table.unordered, table.texts)
            )
        fitted = Postprocessor()
        if self._must_calibrate(oof):
            fitted = self._calibration(oof.y, oof.prediction)
            if not self.calibrates:
                note(CALIBRATED)
        if (metric := self.cut_metric) is None:
            return fitted
        if metric is not self.metric:
            verb = "minimises" if metric.lower_is_better else "maximises"
            note(f"{self.metric.name} has no threshold, so the threshold {verb} {metric.title}")
        prediction = fitted(oof.prediction)
        threshold = best_threshold(oof.y, prediction, metric) if _varies(oof) else None
        if threshold is None:
            note(
                "the scores are constant, so no threshold could be chosen; the model's own is kept"
            )
            return fitted
        probability = None if threshold.priors else _as_probability(threshold, oof.y, prediction)
        return replace(fitted, threshold=threshold, probability=probability)

    def _must_calibrate(self, oof: HeldOut) -> bool:
        return self.calibrates or (self.needs_proba and oof.prediction.proba is None)

    def _calibration(self, y: Integers, prediction: Prediction) -> Postprocessor:
        return Postprocessor(fit_calibrator(y, prediction), relabels=self.calibrates)


def _varies(oof: HeldOut, without: slice | None = None) -> bool:
    """Scores that vary only from fold to fold, as a prior does, rank nothing."""
    scores = oof.prediction.scores
    return any(np.ptp(scores[fold], axis=0).any() for fold, _ in oof.folds() if fold != without)


def _as_probability(threshold: Threshold, y: Integers, prediction: Prediction) -> float:
    scores, cut = prediction.scores, np.array([threshold.value])
    if prediction.proba is None:
        return float(fit_calibrator(y, prediction)(Prediction(np.zeros(1, np.int64), cut))[0, 1])
    if np.array_equal(scores, prediction.proba[:, 1]):
        return float(cut.clip(0, 1)[0])
    # Log-odds are linear in a margin, so this is exact for the usual links.
    order = np.argsort(scores)
    log_odds = logit(prediction.proba[order, 1].clip(1e-15, 1 - 1e-15))
    return float(expit(np.interp(cut, scores[order], log_odds))[0])
