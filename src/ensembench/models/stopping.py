"""Early stopping: each library's way to fit a booster up to its best round on held-out rows."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import is_regressor

from ensembench.core.metrics import METRICS, REGRESSION_METRICS
from ensembench.core.prediction import Prediction
from ensembench.core.types import Targets
from ensembench.models.model import Estimator, Model, import_library
from ensembench.models.one_vs_rest import fit_estimator, shorten

PATIENCE = 30

Stopped = tuple[Estimator, int]


@dataclass(frozen=True, eq=False)
class Labelled:
    """Rows as the estimator takes them."""

    X: Any
    y: Targets


def lightgbm(_: Model, booster: Estimator, train: Labelled, held: Labelled, **more: Any) -> Stopped:
    stop = import_library("lightgbm").early_stopping(PATIENCE, verbose=False)
    booster.fit(train.X, train.y, eval_X=held.X, eval_y=held.y, callbacks=[stop], **more)
    return booster, booster.best_iteration_ or booster.n_estimators_


def xgboost(_: Model, booster: Estimator, train: Labelled, held: Labelled, **more: Any) -> Stopped:
    booster.set_params(early_stopping_rounds=PATIENCE)
    booster.fit(train.X, train.y, eval_set=[(held.X, held.y)], verbose=False, **more)
    return booster, booster.best_iteration + 1


def catboost(_: Model, booster: Estimator, train: Labelled, held: Labelled, **more: Any) -> Stopped:
    booster.fit(train.X, train.y, eval_set=(held.X, held.y), early_stopping_rounds=PATIENCE, **more)
    return booster, booster.tree_count_


def histograms(
    _: Model, booster: Estimator, train: Labelled, held: Labelled, **more: Any
) -> Stopped:
    booster.set_params(early_stopping=True, n_iter_no_change=PATIENCE)
    booster.fit(train.X, train.y, X_val=held.X, y_val=held.y, **more)
    # The first score is that of no tree at all.
    rounds = int(np.argmax(booster.validation_score_[1:])) + 1
    return _FirstStages(booster, rounds), rounds


@dataclass(frozen=True)
class _FirstStages:
    """scikit-learn keeps the rounds that it ran past the best one."""

    booster: Estimator
    rounds: int

    def predict_proba(self, X: Any) -> Any:
        return self._stage(self.booster.staged_predict_proba(X))

    def predict(self, X: Any) -> Any:
        if is_regressor(self.booster):
            return self._stage(self.booster.staged_predict(X))
        return self.predict_proba(X).argmax(axis=1)

    def _stage(self, stages: Iterator[Any]) -> Any:
        return next(itertools.islice(stages, self.rounds - 1, None))


def best_prefix(
    metric: str, model: Model, booster: Estimator, train: Labelled, held: Labelled, **more: Any
) -> Stopped:
    """For a booster that cannot watch held-out rows: run every round, then keep the best start."""
    most, judge = booster.n_estimators, (METRICS | REGRESSION_METRICS)[metric]
    whole = fit_estimator(model, booster, train.X, train.y, **more)
    sizes = np.unique(np.geomspace(1, most, 16).round().astype(int)).tolist()
    fits = {size: shorten(model, whole, size) or whole for size in sizes}

    def merit(size: int) -> float:
        if is_regressor(booster):
            prediction = Prediction.from_values(fits[size].predict(held.X))
        else:
            prediction = Prediction.from_proba(fits[size].predict_proba(held.X))
        return judge.sign * judge(held.y, prediction)

    rounds = max(sizes, key=merit)
    return fits[rounds], rounds
