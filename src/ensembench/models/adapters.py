"""Each library's particulars: how to build its estimator, and how to read a shorter ensemble."""

import copy
from dataclasses import dataclass
from functools import cache
from typing import Any

from sklearn.ensemble import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    BaggingClassifier,
    BaggingRegressor,
)
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC, LinearSVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ensembench.core.errors import InputError
from ensembench.core.types import Floats
from ensembench.models.model import Estimator, import_library

CLASS_BAGGING = ("pos_bagging_fraction", "neg_bagging_fraction")


def logistic(**params: Any) -> Estimator:
    l1_ratio = params.get("l1_ratio", 0)
    solver = "lbfgs" if l1_ratio == 0 else "liblinear" if l1_ratio == 1 else "saga"
    return LogisticRegression(**{"solver": solver, **params})


def bagged_trees(**params: Any) -> Estimator:
    return BaggingClassifier(DecisionTreeClassifier(), **params)


def bagged_svms(**params: Any) -> Estimator:
    return BaggingClassifier(LinearSVC(), **params)


def boosted_stumps(**params: Any) -> Estimator:
    return AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), **params)


def bagged_regression_trees(**params: Any) -> Estimator:
    return BaggingRegressor(DecisionTreeRegressor(), **params)


def bagged_svrs(**params: Any) -> Estimator:
    return BaggingRegressor(LinearSVR(), **params)


def boosted_regression_trees(**params: Any) -> Estimator:
    return AdaBoostRegressor(DecisionTreeRegressor(max_depth=3), **params)


def balanced_bagging(**params: Any) -> Estimator:
    ensembles = import_library("imblearn.ensemble")
    return ensembles.BalancedBaggingClassifier(DecisionTreeClassifier(), **params)


def rusboost(**params: Any) -> Estimator:
    ensembles = import_library("imblearn.ensemble")
    return ensembles.RUSBoostClassifier(DecisionTreeClassifier(max_depth=1), **params)


def easy_ensemble(**params: Any) -> Estimator:
    ensembles = import_library("imblearn.ensemble")
    return ensembles.EasyEnsembleClassifier(estimator=AdaBoostClassifier(), **params)


def lightgbm(estimator: str, /, **params: Any) -> Estimator:
    # Under its native name, a parameter would compete with the wrapper's default for it.
    params = {lightgbm_names().get(name, name): value for name, value in params.items()}
    # LightGBM ignores these unless it is told how often to draw.
    if any(params.get(name, 1) != 1 for name in ("subsample", *CLASS_BAGGING)):
        params.setdefault("subsample_freq", 1)
    return getattr(import_library("lightgbm"), estimator)(**params)


def catboost(estimator: str, /, **params: Any) -> Estimator:
    try:
        library = import_library("catboost")
    except ModuleNotFoundError:
        raise InputError(
            "catboost is an extra, and is not installed. Install it with `pip install catboost`, "
            'or in a clone with `pip install ".[catboost]"`.'
        ) from None
    params = {catboost_names().get(name, name): value for name, value in params.items()}
    # Its default for several classes is a bootstrap that refuses `subsample`.
    if "subsample" in params:
        params.setdefault("bootstrap_type", "Bernoulli")
    return getattr(library, estimator)(**params)


def catboost_names() -> dict[str, str]:
    return {
        **dict.fromkeys(["iterations", "num_boost_round", "num_trees"], "n_estimators"),
        **{"max_depth": "depth", "eta": "learning_rate", "reg_lambda": "l2_leaf_reg"},
    }


def catboost_categories(X: Any) -> dict[str, Any]:
    columns = X.select_dtypes("category").columns if hasattr(X, "columns") else []
    return {"cat_features": list(columns)}


@cache
def lightgbm_names() -> dict[str, str]:
    """Every name that LightGBM understands, and the one that we pass on for it."""
    library = import_library("lightgbm")
    usual = {*library.LGBMClassifier().get_params(), "verbose"}
    names: dict[str, str] = {}
    for native, aliases in library.basic._ConfigAliases._get_all_param_aliases().items():
        names |= dict.fromkeys(aliases, min(usual & set(aliases), default=native))
    return names


def first_estimators(ensemble: Estimator, count: int) -> Estimator | None:
    """The start of an ensemble of scikit-learn or imbalanced-learn, which may have ended early."""
    if getattr(ensemble, "n_iter_no_change", None) is not None:
        return None
    shorter = copy.copy(ensemble)
    shorter.n_estimators = count
    for members in ("estimators_", "estimators_features_", "estimator_weights_"):
        if hasattr(ensemble, members):
            setattr(shorter, members, getattr(ensemble, members)[:count])
    return shorter


@dataclass(frozen=True)
class FirstRounds:
    """A fitted booster that predicts with its first rounds alone."""

    booster: Estimator
    limit: dict[str, Any]
    rounds: int
    # The rounds of the whole booster, which may have run out of splits.
    ran: int

    def predict(self, X: Floats) -> Any:
        return self.booster.predict(X, **self.limit)

    def predict_proba(self, X: Floats) -> Any:
        return self.booster.predict_proba(X, **self.limit)


@dataclass(frozen=True)
class _WithMargin(FirstRounds):
    def decision_function(self, X: Floats) -> Any:
        return self.booster.decision_function(X, **self.limit)


def first_xgboost_rounds(booster: Estimator, count: int) -> Estimator | None:
    # DART rescales earlier trees as it goes, and a linear booster keeps no rounds.
    if booster.booster not in (None, "gbtree"):
        return None
    return FirstRounds(
        booster, {"iteration_range": (0, count)}, count, booster.get_booster().num_boosted_rounds()
    )


def first_lightgbm_rounds(booster: Estimator, count: int) -> Estimator | None:
    if booster.boosting_type != "gbdt":
        return None
    view = _WithMargin if hasattr(booster, "decision_function") else FirstRounds
    return view(booster, {"num_iteration": count}, count, booster.n_estimators_)


def first_rff_rounds(booster: Estimator, count: int) -> Estimator | None:
    return import_library("ensembench.estimators.rff_boost").first_rounds(booster, count)
