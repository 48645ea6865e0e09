"""More than two classes, against plain scikit-learn and imbalanced-learn."""

from dataclasses import replace

import numpy as np
import pytest
from imblearn import over_sampling, under_sampling
from plain_sklearn import estimator, grid_search, pipeline
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tasks import holdout, recipe, run_search, run_task, searching, table

from ensembench.evaluation.task import evaluate
from ensembench.models.sampling import TrainingRows
from ensembench.models.strategies import STRATEGIES


def three(rows=180):
    data = table(rows, n_classes=3, n_clusters_per_class=1, weights=[0.6, 0.28, 0.12])
    return replace(data, n_classes=3)


@pytest.mark.parametrize(
    ("name", "grid", "metric", "scoring"),
    [
        ("logistic", {"C": [0.01, 1]}, "log_loss", "neg_log_loss"),
        ("svm_rbf", {"C": [0.1, 10]}, "f1", "f1_macro"),
        ("random_forest", {"n_estimators": [3, 8]}, "roc_auc", "roc_auc_ovr"),
        ("xgboost", {"n_estimators": [3, 8]}, "accuracy", "accuracy"),
        ("lightgbm", {"n_estimators": [3, 8]}, "brier", "neg_brier_score"),
        ("gradient_boosting", {"n_estimators": [3, 8]}, "recall", "recall_macro"),
        ("voting", {"knn__n_neighbors": [1, 9]}, "balanced_accuracy", "balanced_accuracy"),
        pytest.param(
            "stacking", {"C": [0.1, 10]}, "log_loss", "neg_log_loss", marks=pytest.mark.slow
        ),
    ],
)
def test_a_grid_chooses_and_scores_as_grid_search_does(name, grid, metric, scoring):
    data = three()
    train, test = holdout(data)
    plain = grid_search(name, grid, 7, scoring).fit(data.X[train], data.y[train])
    ours = run_task(name, data, grid=grid, metric=metric)
    assert [each.mean for each in ours.inner] == pytest.approx(
        abs(plain.cv_results_["mean_test_score"])
    )
    assert ours.metrics[metric] == pytest.approx(abs(plain.score(data.X[test], data.y[test])))
    assert "tp" not in ours.metrics


@pytest.mark.parametrize("name", ["rff_boost", "rvm", "landmarks"])
def test_a_binary_model_goes_one_against_the_rest(name):
    data = three()
    train, test = holdout(data)
    plain = make_pipeline(StandardScaler(), OneVsRestClassifier(estimator(name, 7)))
    plain.fit(data.X[train], data.y[train])
    ours = run_task(name, data).test.prediction
    assert ours.labels.tolist() == plain.predict(data.X[test]).tolist()
    assert ours.proba == pytest.approx(plain.predict_proba(data.X[test]))


@pytest.mark.parametrize(
    ("strategy", "sampler"),
    [
        ("oversample", over_sampling.RandomOverSampler),
        ("undersample", under_sampling.RandomUnderSampler),
        ("smote", over_sampling.SMOTE),
        ("class_weight", None),
    ],
)
def test_treatments_are_the_libraries(strategy, sampler):
    data = three()
    train, test = holdout(data)
    plain = pipeline("logistic", 7, sampler and sampler(random_state=7))
    plain.set_params(model__class_weight=None if sampler else "balanced")
    expected = plain.fit(data.X[train], data.y[train]).predict_proba(data.X[test])
    assert run_task("logistic", data, strategy=strategy).test.prediction.proba == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    ("strategy", "sizes"), [("smote", [60, 40, 30]), ("undersample", [20, 20, 10])]
)
def test_a_ratio_is_that_of_the_smallest_class_to_the_largest(strategy, sizes):
    y, each = np.repeat([0, 1, 2], [60, 40, 10]), STRATEGIES[strategy]
    rows = TrainingRows(np.random.default_rng(0).normal(size=(110, 2)), y, [], 0)
    assert each.resample(rows, **each.defaults | {"ratio": 0.5}).sizes.tolist() == sizes


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("tested", [False, True])
def test_a_class_of_one_row_stops_nothing(strategy, tested):
    data = three()
    split = holdout(data)
    y = np.where(data.y == 2, 3, data.y)
    y[split[tested][0]] = 2
    data = replace(data, y=y, n_classes=4)
    how = {"strategy": strategy, "metric": "log_loss"}
    grid = evaluate(recipe("svm_linear", **how), data, split, 7)
    search = run_search(searching("xgboost", 1, params={"n_estimators": 10}, **how), data, split)
    for outcome in (grid, search):
        assert outcome.status == "ok", outcome.note
        assert outcome.test.prediction.proba.sum(axis=1) == pytest.approx(1, abs=1e-5)
        assert outcome.metrics["log_loss"] < np.log(4)
    if tested and strategy == "none":
        # Laplace's rule, on the 84 rows that each fold model saw.
        assert search.test.prediction.proba[:, 2] == pytest.approx(1 / (84 + 4))
