"""The shared search gives GridSearchCV's numbers, for every model in the catalogue."""

import numpy as np
import pytest
from imblearn import combine, over_sampling, under_sampling
from plain_sklearn import (
    grid_search,
    long_name,
    long_regression_name,
    pipeline,
    regression_grid_search,
)
from sklearn.datasets import make_friedman1
from sklearn.metrics import make_scorer, matthews_corrcoef
from tasks import holdout, run_task, table

from ensembench.config.scoring import Scoring
from ensembench.core.task_type import REGRESSION
from ensembench.evaluation.recipe import CodedTable, Recipe
from ensembench.evaluation.task import evaluate
from ensembench.models.catalogue import CATALOGUE, CATALOGUES
from ensembench.models.reference import ModelReference

pytestmark = pytest.mark.slow
SEED = 7
SIZES = {"n_estimators": [3, 8, 5]}
GRIDS = {
    "majority": {"strategy": ["prior", "stratified"]},
    "logistic": {"C": [0.01, 1, 100]},
    "naive_bayes": {"var_smoothing": [1e-9, 0.5]},
    "knn": {"n_neighbors": [1, 4, 9]},
    "tree": {"min_samples_leaf": [1, 5], "max_depth": [2, None]},
    "stump": {"criterion": ["gini", "entropy"]},
    "svm_linear": {"C": [0.001, 1]},
    "svm_poly": {"degree": [2, 3], "coef0": [0, 1]},
    "svm_rbf": {"gamma": [0.05, 0.5], "C": [1, 10]},
    "nu_svm": {"nu": [0.1, 0.4]},
    "rvm": {"gamma": [0.05, 0.5]},
    "landmarks": {"n_landmarks": [3, 20]},
    "bagging": {**SIZES, "max_features": [0.6, 1.0]},
    "bagging_svm": {**SIZES, "estimator__C": [0.001, 1]},
    "random_forest": {**SIZES, "max_features": ["sqrt", 1.0]},
    "adaboost": {**SIZES, "learning_rate": [0.5, 1]},
    "voting": {"knn__n_neighbors": [1, 9], "tree__max_depth": [1, None]},
    "stacking": {"C": [0.1, 10], "svm_rbf__C": [0.1, 10]},
    "gradient_boosting": {**SIZES, "subsample": [0.6, 1.0]},
    "xgboost": {**SIZES, "subsample": [0.6, 1.0]},
    "lightgbm": {**SIZES, "colsample_bytree": [0.6, 1.0], "min_child_samples": [5]},
    "rff_boost": {**SIZES, "gamma": [0.05, 0.5]},
    "mlp": {"alpha": [0.01, 10], "solver": ["lbfgs"], "tol": [0.1], "hidden_layer_sizes": [4]},
    "extra_trees": {**SIZES, "max_features": ["sqrt", 1.0]},
    "hist_gradient_boosting": {"max_iter": [3, 8], "min_samples_leaf": [5]},
    "catboost": {"n_estimators": [3, 8], "depth": [2]},
    "fourier_boost": {"max_rounds": [2, 6]},
    "balanced_forest": SIZES,
    "balanced_bagging": SIZES,
    "rusboost": {**SIZES, "learning_rate": [0.1, 1], "estimator__max_depth": [3]},
    "easy_ensemble": {"n_estimators": [2, 3], "estimator__n_estimators": [4]},
}
REGRESSION_GRIDS = GRIDS | {
    "mean": {"strategy": ["mean", "median"]},
    "linear": {"alpha": [0.01, 1, 100]},
    "stump": {"criterion": ["squared_error", "absolute_error"]},
    "svm_linear": {"C": [0.001, 0.1]},
    "bagging_svm": {**SIZES, "estimator__C": [0.001, 0.01]},
    "stacking": {"alpha": [0.1, 100], "svm_rbf__C": [0.1, 10]},
}
SCORERS = {"rmse": "neg_root_mean_squared_error", "mae": "neg_mean_absolute_error", "r2": "r2"}


def assert_same_as_grid_search(name, grid, metric, sampler=None, strategy="none"):
    data = table()
    train, test = holdout(data)
    scoring = make_scorer(matthews_corrcoef) if metric == "mcc" else metric
    plain = grid_search(name, grid, SEED, scoring, sampler).fit(data.X[train], data.y[train])
    ours = run_task(name, data, SEED, grid=grid, metric=metric, strategy=strategy)

    def renamed(params):
        return {long_name(name, key): value for key, value in params.items()}

    assert ours.status == "ok", ours.note
    assert [renamed(each.params) for each in ours.inner] == plain.cv_results_["params"]
    plain_scores = np.transpose([plain.cv_results_[f"split{i}_test_score"] for i in range(3)])
    assert [list(each.fold_scores) for each in ours.inner] == plain_scores.tolist()
    assert renamed(ours.params) == plain.best_params_
    assert ours.test.prediction.labels.tolist() == plain.predict(data.X[test]).tolist()
    assert ours.metrics[metric] == plain.score(data.X[test], data.y[test])


@pytest.mark.parametrize("name", CATALOGUE)
def test_classes_match_grid_search(name):
    assert_same_as_grid_search(name, GRIDS[name], "accuracy")


# scikit-learn's hard vote has no scores.
@pytest.mark.parametrize("name", [name for name in CATALOGUE if name != "voting"])
def test_scores_match_grid_search(name):
    assert_same_as_grid_search(name, GRIDS[name], "roc_auc")


@pytest.mark.parametrize(
    ("name", "metric"),
    [*((name, "rmse") for name in CATALOGUES["regression"]), ("knn", "mae"), ("knn", "r2")],
)
def test_quantities_match_grid_search(name, metric):
    X, y = make_friedman1(160, 5, noise=1, random_state=0)
    y, grid, train, test = 1e6 * y, REGRESSION_GRIDS[name], np.arange(110), np.arange(110, 160)
    plain = regression_grid_search(name, grid, SEED, SCORERS[metric]).fit(X[train], y[train])
    recipe = Recipe(
        ModelReference(name, task="regression"),
        grid=grid,
        metric=metric,
        scoring=Scoring(metric, task_type=REGRESSION),
    )
    ours = evaluate(recipe, CodedTable(X, y, n_classes=0), (train, test), SEED)

    def renamed(params):
        return {long_regression_name(name, key): value for key, value in params.items()}

    assert ours.status == "ok", ours.note
    assert [renamed(each.params) for each in ours.inner] == plain.cv_results_["params"]
    plain_scores = np.transpose([plain.cv_results_[f"split{i}_test_score"] for i in range(3)])
    scores = recipe.headline.sign * np.array([each.fold_scores for each in ours.inner])
    assert scores == pytest.approx(plain_scores, rel=1e-6)
    assert renamed(ours.params) == plain.best_params_
    assert ours.test.prediction.labels == pytest.approx(plain.predict(X[test]), rel=1e-6)


@pytest.mark.parametrize("metric", ["f1", "mcc", "balanced_accuracy", "average_precision"])
def test_each_metric_chooses_as_grid_search_does(metric):
    assert_same_as_grid_search("knn", GRIDS["knn"], metric)


@pytest.mark.parametrize(
    ("strategy", "sampler"),
    [
        ("oversample", over_sampling.RandomOverSampler),
        ("undersample", under_sampling.RandomUnderSampler),
        ("smote", over_sampling.SMOTE),
        ("borderline_smote", over_sampling.BorderlineSMOTE),
        ("adasyn", over_sampling.ADASYN),
        ("smote_enn", combine.SMOTEENN),
    ],
)
def test_samplers_match_imbalanced_learn(strategy, sampler):
    grid = {**SIZES, "strategy__ratio": [0.8, 1.0]}
    assert_same_as_grid_search("random_forest", grid, "f1", sampler(random_state=SEED), strategy)


def test_a_stack_resamples_inside_each_voter():
    sampler = over_sampling.SMOTE(random_state=SEED)
    assert_same_as_grid_search("stacking", {"C": [0.1, 10]}, "roc_auc", sampler, "smote")


@pytest.mark.parametrize(
    ("name", "grid"),
    [
        ("lightgbm", {**SIZES, "boosting_type": ["dart"], "drop_rate": [0.9], "skip_drop": [0]}),
        ("xgboost", {**SIZES, "booster": ["gblinear"]}),
        ("gradient_boosting", {**SIZES, "n_iter_no_change": [1]}),
    ],
)
def test_ensembles_that_hold_no_shorter_ones_are_refitted(name, grid):
    assert_same_as_grid_search(name, grid, "roc_auc")


@pytest.mark.parametrize(
    ("ours", "plain"),
    [
        ({"sigma": 2}, {"gamma": 1 / 8}),
        ({"gamma": "2/d"}, {"gamma": 2 / 5}),
    ],
)
def test_widths(ours, plain):
    scores = [run_task("svm_rbf", table(), params=p).test.prediction.scores for p in (ours, plain)]
    assert scores[0].tolist() == scores[1].tolist()


@pytest.mark.parametrize(("ratio", "weights"), [("balanced", "balanced"), (4, {0: 1, 1: 4})])
def test_class_weights_match_scikit_learn(ratio, weights):
    data = table()
    train, test = holdout(data)
    plain = pipeline("logistic", SEED).set_params(model__class_weight=weights)
    expected = plain.fit(data.X[train], data.y[train]).decision_function(data.X[test])
    params = {"strategy__cost_ratio": ratio}
    ours = run_task("logistic", data, SEED, strategy="class_weight", params=params)
    assert ours.test.prediction.scores.tolist() == expected.tolist()
