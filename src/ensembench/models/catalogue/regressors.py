"""The regressors. Each is its classifier's entry, with what differs for a quantity."""

from dataclasses import replace
from functools import partial
from typing import Any

from ensembench.models import adapters, stopping
from ensembench.models.catalogue.boosters import BOOSTED
from ensembench.models.catalogue.ensembles import COMBINED
from ensembench.models.catalogue.single import SINGLE
from ensembench.models.model import Axes, Model, Stopping, Voter, lazily
from ensembench.models.spaces import Space, linear, log

_CLASSIFIERS = SINGLE | COMBINED | BOOSTED
_BY_RMSE = partial(stopping.best_prefix, stopping.squared_loss)
# The errors that an SVR ignores, in standard deviations of the target.
_TUBE: Space = {"epsilon": log(0.01, 0.5)}
_FOREST: Axes = {"n_estimators": [50, 100], "max_features": [0.33, 1.0]}


def _like(name: str, **changes: Any) -> Model:
    return replace(_CLASSIFIERS[name], task="regression", demo=None, is_binary=None, **changes)


def _space(name: str, *without: str) -> Space:
    return {key: each for key, each in _CLASSIFIERS[name].space.items() if key not in without}


_TREE = lazily("sklearn.tree", "DecisionTreeRegressor")
_SVR = lazily("sklearn.svm", "SVR")

_SINGLE = {
    "mean": _like("majority", title="Mean", factory=lazily("sklearn.dummy", "DummyRegressor")),
    "stump": _like("stump", factory=_TREE, space={}),
    "tree": _like(
        "tree", factory=_TREE, space=_space("tree", "criterion"),
        grid={"max_depth": [3, 5, 8, None], "min_samples_leaf": [1, 5, 20]},
    ),
    "knn": _like("knn", factory=lazily("sklearn.neighbors", "KNeighborsRegressor")),
    "linear": _like(
        "logistic", title="Ridge regression", factory=lazily("sklearn.linear_model", "Ridge"),
        defaults={}, grid={"alpha": [0.01, 0.1, 1, 10, 100, 1000]},
        space={"alpha": log(0.001, 1000.0)}, cost=1,
    ),
    "svm_linear": _like(
        "svm_linear", title="Linear SVR", factory=lazily("sklearn.svm", "LinearSVR"),
        space={"C": log(0.001, 10.0), **_TUBE}, scales_target=True,
    ),
    "svm_poly": _like(
        "svm_poly", title="Polynomial SVR", factory=_SVR,
        space={**_space("svm_poly"), "C": log(0.01, 10.0), **_TUBE}, scales_target=True, cost=60,
    ),
    "svm_rbf": _like(
        "svm_rbf", title="RBF SVR", factory=_SVR, space=_space("svm_rbf") | _TUBE,
        scales_target=True, cost=60,
    ),
    "nu_svm": _like(
        "nu_svm", title="ν-SVR", factory=lazily("sklearn.svm", "NuSVR"),
        grid={"C": [1, 10], "nu": [0.25, 0.5], "gamma": SINGLE["nu_svm"].grid["gamma"]},
        space={**_space("svm_rbf"), "nu": linear(0.1, 0.9)}, scales_target=True, cost=80,
    ),
    "mlp": _like(
        "mlp", factory=lazily("sklearn.neural_network", "MLPRegressor"), scales_target=True
    ),
}  # fmt: skip

_VOTERS = tuple(Voter(name, _SINGLE[name]) for name in ("linear", "knn", "tree", "svm_rbf"))
_VOTER_SPACE = _space("voting", "logistic__C") | {"linear__alpha": log(0.03, 300.0)}

_ENSEMBLES = {
    "bagging": _like("bagging", factory=adapters.bagged_regression_trees),
    "bagging_svm": _like(
        "bagging_svm", title="Bagged linear SVRs", factory=adapters.bagged_svrs,
        space={**_space("bagging_svm"), "estimator__C": log(0.001, 10.0)}, scales_target=True,
    ),
    "random_forest": _like(
        "random_forest", factory=lazily("sklearn.ensemble", "RandomForestRegressor"), grid=_FOREST,
        space={**_space("random_forest"), "max_features": linear(0.2, 1.0)}, cost=4,
    ),
    # A leaf's size limits a tree whatever the target's unit, which a fall in impurity does not.
    "extra_trees": _like(
        "extra_trees", factory=lazily("sklearn.ensemble", "ExtraTreesRegressor"), grid=_FOREST,
        space={**_space("extra_trees", "min_impurity_decrease"), "min_samples_leaf": [1, 1, 2, 5]},
        cost=2,
    ),
    # AdaBoost.R2 takes the median of its trees, so stumps could never add up to a slope.
    "adaboost": _like(
        "adaboost", factory=adapters.boosted_regression_trees, baseline="tree",
        grid={**COMBINED["adaboost"].grid, "estimator__max_depth": [3, 8]},
        space={
            "learning_rate": log(0.05, 1.0), "estimator__max_depth": linear(3, 12, whole=True),
            "loss": ["linear", "square", "exponential"],
        },
        stopping=Stopping(_BY_RMSE, most=200), cost=2,
    ),
    "voting": _like("voting", title="Plain average", voters=_VOTERS, space=_VOTER_SPACE, cost=30),
    "stacking": _like(
        "stacking", voters=_VOTERS, combiner=_SINGLE["linear"],
        grid={"alpha": [0.1, 10, 100], **COMBINED["voting"].grid},
        space={"alpha": log(0.1, 100.0), **_VOTER_SPACE}, cost=60,
    ),
    "gradient_boosting": _like(
        "gradient_boosting", factory=lazily("sklearn.ensemble", "GradientBoostingRegressor"),
        stopping=Stopping(_BY_RMSE, most=300, settings=("n_iter_no_change",)),
    ),
    # These keep targets in single precision, and their penalties or tolerances are absolute.
    "hist_gradient_boosting": _like(
        "hist_gradient_boosting", scales_target=True,
        factory=lazily("sklearn.ensemble", "HistGradientBoostingRegressor"),
    ),
    "xgboost": _like("xgboost", factory=lazily("xgboost", "XGBRegressor"), scales_target=True),
    "lightgbm": _like(
        "lightgbm", factory=partial(adapters.lightgbm, "LGBMRegressor"), scales_target=True
    ),
    "catboost": _like(
        "catboost", factory=partial(adapters.catboost, "CatBoostRegressor"), scales_target=True,
        # One Newton step solves a leaf exactly under squared loss.
        space=_space("catboost", "leaf_estimation_iterations"),
    ),
    "fourier_boost": _like(
        "fourier_boost",
        factory=lazily("ensembench.estimators.fourier_boost", "FourierBoostRegressor"),
        space={**_space("fourier_boost"), "reg_lambda": log(4.0, 80.0)}, cost=180,
    ),
}  # fmt: skip

REGRESSORS = _SINGLE | _ENSEMBLES
