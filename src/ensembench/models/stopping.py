"""Early stopping: each library's way to fit a booster up to its best round on held-out rows."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import sklearn.metrics
from sklearn.base import is_regressor
from sklearn.utils.class_weight import compute_class_weight

from ensembench.core.metrics import METRICS
from ensembench.core.prediction import Prediction
from ensembench.core.types import Floats, Integers, Params, Targets
from ensembench.models.model import Estimator, Model, import_library
from ensembench.models.one_vs_rest import fit_estimator, shorten

PATIENCE = 30

Stopped = tuple[Estimator, int]


@dataclass(frozen=True, eq=False)
class Labelled:
    """Rows and their targets."""

    X: Any
    y: Targets


@dataclass(frozen=True, eq=False)
class Validation(Labelled):
    """The held-out rows that a booster watches, as its estimator takes them."""

    # Where the fit weighs the classes, so do these, or stopping would undo that.
    weights: Floats | None = None
    # The model's parameters that say when to stop, as far as its config sets them.
    settings: frozenset[str] = frozenset()


def own_settings(model: Model, params: Params) -> frozenset[str]:
    """Those of the parameters that set the patience, by the names that the library is given."""
    given = {model.aliases().get(name, name) for name, each in params.items() if each is not None}
    return frozenset(given.intersection(model.stopping.settings if model.stopping else ()))


def own_class_weights(model: Model, estimator: Estimator, y: Integers) -> Floats:
    """Each class's weight by the estimator's parameters, where its library's stopping omits it."""
    sizes = np.bincount(y)
    names = model.stopping.class_weights if model.stopping else ()
    given = {name: each for name, each in estimator.get_params().items() if name in names and each}
    weights: Floats = compute_class_weight(
        given.get("class_weight"), classes=np.arange(len(sizes)), y=y
    )
    if len(sizes) == 2:
        weights /= sizes if given.get("is_unbalance") else 1
        weights[1] *= given.get("scale_pos_weight", 1)
        weights *= [given.get("neg_bagging_fraction", 1), given.get("pos_bagging_fraction", 1)]
    return weights


def refit_params(model: Model, params: Params, stopped: Estimator, rounds: int) -> Params:
    """The parameters that give a stopped fit's model on other rows, with none held out."""
    assert model.stopping is not None, "only a booster has rounds"
    usual = {model.aliases().get(name, name): value for name, value in params.items()}
    kept = {name: value for name, value in usual.items() if name not in model.stopping.settings}
    return kept | model.stopping.pinned(stopped) | {model.stopping.parameter: rounds}


def lightgbm(
    _: Model, booster: Estimator, train: Labelled, held: Validation, **more: Any
) -> Stopped:
    if not held.settings:
        more["callbacks"] = [import_library("lightgbm").early_stopping(PATIENCE, verbose=False)]
    if held.weights is not None:
        more["eval_sample_weight"] = [held.weights]
    booster.fit(train.X, train.y, eval_X=held.X, eval_y=held.y, **more)
    return booster, booster.best_iteration_ or booster.n_estimators_


def xgboost(
    _: Model, booster: Estimator, train: Labelled, held: Validation, **more: Any
) -> Stopped:
    if not held.settings:
        booster.set_params(early_stopping_rounds=PATIENCE)
    if held.weights is not None:
        more["sample_weight_eval_set"] = [held.weights]
    booster.fit(train.X, train.y, eval_set=[(held.X, held.y)], verbose=False, **more)
    # A patience of 0 turns stopping off.
    if not booster.early_stopping_rounds:
        return booster, booster.n_estimators
    return booster, booster.best_iteration + 1


def catboost(
    _: Model, booster: Estimator, train: Labelled, held: Validation, **more: Any
) -> Stopped:
    if not held.settings:
        more["early_stopping_rounds"] = PATIENCE
    pool = import_library("catboost").Pool
    watched = pool(held.X, held.y, weight=held.weights, cat_features=more["cat_features"])
    booster.fit(train.X, train.y, eval_set=watched, **more)
    return booster, booster.tree_count_


def catboost_pinned(booster: Estimator) -> Params:
    """What CatBoost derives from the number of rounds, as the stopped fit had it."""
    chosen = booster.get_all_params()
    names = ("learning_rate", "leaf_estimation_iterations", "max_ctr_complexity", "boosting_type")
    return {name: chosen[name] for name in names if name in chosen} | {"use_best_model": False}


def histograms(
    _: Model, booster: Estimator, train: Labelled, held: Validation, **more: Any
) -> Stopped:
    if "early_stopping" in held.settings and not booster.early_stopping:
        return booster.fit(train.X, train.y, **more), booster.max_iter
    patience = booster.n_iter_no_change if "n_iter_no_change" in held.settings else PATIENCE
    booster.set_params(early_stopping=True, n_iter_no_change=patience)
    booster.fit(
        train.X, train.y, X_val=held.X, y_val=held.y, sample_weight_val=held.weights, **more
    )
    # The first score is that of no tree at all.
    rounds = int(np.argmax(booster.validation_score_[1:])) + 1
    return _FirstStages(booster, rounds), rounds


def histograms_pinned(_: Estimator) -> Params:
    """No stopping of its own, which past 10,000 rows would hold out a random tenth."""
    return {"early_stopping": False}


@dataclass(frozen=True)
class _FirstStages:
    """A histogram booster up to its best round; scikit-learn keeps those that it ran past it."""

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
    loss: Callable[[Estimator, Validation], float],
    model: Model,
    booster: Estimator,
    train: Labelled,
    held: Validation,
    **more: Any,
) -> Stopped:
    """Run every round and keep the best start, for a booster that cannot watch held-out rows."""
    most = patience = booster.n_estimators
    sizes = np.unique(np.geomspace(1, most, 16).round().astype(int)).tolist()
    if held.settings:
        # Its own stopping would watch a random tenth of the training rows.
        patience, sizes = booster.n_iter_no_change, range(1, most + 1)
        booster.set_params(n_iter_no_change=None)
    whole = fit_estimator(model, booster, train.X, train.y, **more)
    best, rounds, least = whole, most, np.inf
    for size in sizes:
        if size - rounds > patience:
            break
        shorter = shorten(model, whole, size)
        if shorter is not None and (found := loss(shorter, held)) < least:
            best, rounds, least = shorter, size, found
    return best, rounds


def log_loss(booster: Estimator, held: Validation) -> float:
    proba = booster.predict_proba(held.X)
    if held.weights is None:
        return METRICS["log_loss"](held.y, Prediction.from_proba(proba))
    classes = np.arange(proba.shape[1])
    return float(
        sklearn.metrics.log_loss(held.y, proba, sample_weight=held.weights, labels=classes)
    )


def ranking_loss(booster: Estimator, held: Validation) -> float:
    """Minus ROC AUC, which gives each class the same say whatever its weight."""
    return -METRICS["roc_auc"](held.y, Prediction.from_proba(booster.predict_proba(held.X)))


def squared_loss(booster: Estimator, held: Validation) -> float:
    return float(np.mean((booster.predict(held.X) - held.y) ** 2))
