"""The blend of three boosters, and predictions round by round."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, kl_div
from sklearn.datasets import make_classification, make_friedman1
from sklearn.metrics import log_loss, mean_squared_error, roc_auc_score

from ensembench.estimators.fourier_boost import (
    FourierBoostClassifier,
    FourierBoostRegressor,
    _reference,
)
from ensembench.estimators.fourier_boost._blend import blend_weights
from ensembench.estimators.fourier_boost._boosting import Boosted
from ensembench.estimators.fourier_boost._losses import LogLoss, SquaredLoss


@pytest.mark.parametrize("classes", [False, True])
def test_the_weights_are_the_best_of_a_grid(classes):
    rng = np.random.default_rng(0)
    truth, weights = rng.normal(size=200), rng.uniform(0.5, 2, 200)
    y = (rng.random(200) < expit(truth)).astype(int) if classes else truth + rng.normal(size=200)
    scores = truth + rng.normal(size=(3, 200)) * [[0.5], [1], [2]]

    def objective(mix):
        if classes:
            fit = log_loss(y, expit(mix @ scores), sample_weight=weights)
        else:
            fit = np.log(mean_squared_error(y, mix @ scores, sample_weight=weights)) / 2
        return fit + 4 / 200 * ((mix - 1 / 3) ** 2).sum()

    boosters = [Boosted([], [], [], each[None], None, None) for each in scores]
    found = blend_weights(boosters, LogLoss(2) if classes else SquaredLoss(), y, weights)
    grid = [np.array([a, b, 10 - a - b]) / 10 for a in range(11) for b in range(11 - a)]
    assert found.sum() == pytest.approx(1)
    assert objective(found) <= min(map(objective, grid))


@pytest.mark.slow
def test_waves_get_a_smooth_target_and_trees_a_sharp_one():
    rng = np.random.default_rng(0)
    X, noise = rng.normal(size=(600, 4)), rng.normal(scale=0.05, size=600)
    model = FourierBoostRegressor(max_rounds=80, random_state=0)
    assert model.fit(X, np.sin(X.sum(axis=1)) + noise).blend_weights_["waves"] > 0.7
    assert model.fit(X, (X[:, :2] > 0).all(axis=1) + noise).blend_weights_["waves"] < 0.2


@pytest.mark.parametrize("n_classes", [2, 3])
def test_out_of_fold_a_blend_is_no_worse_than_one_booster(n_classes):
    X, y = make_classification(300, 6, n_informative=4, n_classes=n_classes, random_state=0)
    single, blend = (
        FourierBoostClassifier(blend=blend, max_rounds=60, random_state=0).fit(X, y)
        for blend in (False, True)
    )
    scores = blend.oof_decision_function_
    p = np.exp(np.c_[np.zeros(300), scores] if n_classes == 2 else scores)
    assert log_loss(y, p / p.sum(axis=1, keepdims=True)) < single.oof_loss_.min() + 4 / 300
    assert {"focused_high", "shallow_windows", "symmetric_windows"} < set(blend.round_families_)
    assert blend.feature_importances_.sum() == pytest.approx(1)


def test_the_rounds_of_a_blend_add_up_to_the_mix_of_its_boosters():
    # Where every fold model sees every kind of row, the final model is their held-out scores.
    X = np.arange(2000)[:, None] % 4
    model = FourierBoostRegressor(max_rounds=4, random_state=0).fit(X, X[:, 0] ** 2)
    assert np.abs(model.predict(X) - X[:, 0] ** 2).max() > 0.5
    np.testing.assert_allclose(model.predict(X), model.oof_prediction_, atol=0.03)


def test_a_blend_keeps_to_the_families_that_are_asked_for():
    X, y = make_friedman1(100, random_state=0)
    model = FourierBoostRegressor(families=["low"], max_rounds=5, random_state=0).fit(X, y)
    assert set(model.round_families_) == {"low"}
    assert set(model.blend_weights_) == {"waves"}


def test_a_stage_is_the_model_of_so_many_rounds():
    X, y = make_classification(200, 5, random_state=0)
    long, short = (
        FourierBoostClassifier(blend=False, max_rounds=n, random_state=0).fit(X, y) for n in (12, 3)
    )
    assert short.n_rounds_ == 3
    for method in ("decision_function", "predict_proba", "predict"):
        stages = list(getattr(long, f"staged_{method}")(X))
        assert len(stages) == long.n_rounds_
        np.testing.assert_array_equal(stages[2], getattr(short, method)(X))
        np.testing.assert_array_equal(stages[-1], getattr(long, method)(X))


def test_the_last_stage_of_a_blend_is_its_prediction():
    X, y = make_friedman1(200, random_state=0)
    model = FourierBoostRegressor(max_rounds=10, random_state=0).fit(X, y)
    stages = list(model.staged_predict(X))
    assert len(stages) == model.n_rounds_ > 0
    np.testing.assert_array_equal(stages[-1], model.predict(X))


@pytest.mark.parametrize("hidden", [np.subtract, np.divide])
def test_the_gap_between_two_columns_that_move_together_is_found(hidden):
    rng = np.random.default_rng(0)
    X, gap = rng.uniform(1, 100, size=(1500, 12)), rng.uniform(0.98, 1.02, 1500)
    X[:, 7] = X[:, 2] + gap if hidden is np.subtract else X[:, 2] * gap
    X[::50, 2], y = np.nan, hidden(X[:, 7], X[:, 2]) > 1
    single, blend = (
        FourierBoostClassifier(blend=blend, max_rounds=40, random_state=0).fit(X[:1000], y[:1000])
        for blend in (False, True)
    )
    assert single.score(X[1000:], y[1000:]) < 0.7 < 0.95 < blend.score(X[1000:], y[1000:])
    assert blend.feature_importances_[[2, 7]].sum() > 0.8


def test_combinations_of_large_categories_are_learned_and_new_ones_get_the_prior():
    rng = np.random.default_rng(0)
    codes, effects = rng.integers(30, size=(5000, 2)), rng.integers(2, size=(30, 30))
    X, y = pd.DataFrame(codes.astype(str), columns=["shop", "item"]), effects[*codes.T]
    model = FourierBoostClassifier(max_rounds=40, random_state=0).fit(X[:4000], y[:4000])
    assert roc_auc_score(y[4000:], model.decision_function(X[4000:])) > 0.99
    new = pd.DataFrame({"shop": ["new", None], "item": ["new", "new"]})
    np.testing.assert_allclose(model.predict_proba(new), 0.5, atol=0.2)


@pytest.fixture(scope="module")
def prices():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, size=(1600, 6))
    mean = np.exp(np.sin(X * np.arange(1, 7)).sum(axis=1) / 2.5)
    y = mean * rng.gamma(100, 1 / 100, 1600)
    return X, y, mean, FourierBoostRegressor(max_rounds=60, random_state=0).fit(X[:800], y[:800])


class TestLogarithm:
    def test_effects_that_multiply_are_fitted_better_than_without_it(self, prices):
        X, y, mean, model = prices
        # Shifted below zero, the target has no logarithm.
        plain = FourierBoostRegressor(max_rounds=60, random_state=0).fit(X[:800], y[:800] - 1)
        errors = [
            mean_squared_error(mean[800:], found)
            for found in (model.predict(X[800:]), plain.predict(X[800:]) + 1)
        ]
        assert errors[0] < 0.5 * errors[1]

    def test_the_mean_is_kept_and_every_output_is_in_the_target_s_units(self, prices):
        X, y, _, model = prices
        assert model.predict(X[:800]).mean() == pytest.approx(y[:800].mean(), rel=0.02)
        assert model.oof_prediction_.mean() == pytest.approx(y[:800].mean(), rel=0.02)
        assert model.oof_loss_[0] == pytest.approx(y[:800].var(), rel=0.02)
        np.testing.assert_array_equal(list(model.staged_predict(X))[-1], model.predict(X))

    def test_a_lone_huge_target_does_not_run_away(self):
        X = np.random.default_rng(0).normal(size=(600, 3))
        y = np.where(X[:, 0] == X[:, 0].max(), 1e6, X[:, 1] > 0)
        found = FourierBoostRegressor(max_rounds=40, random_state=0).fit(X, y).predict(100 * X)
        assert np.abs(found).max() < 2e6


def test_the_poisson_residuals_are_the_deviance_s_derivatives():
    rng = np.random.default_rng(0)
    scores, y, weights = rng.normal(size=(1, 1, 50)), rng.gamma(2, size=50), rng.uniform(1, 2, 50)
    residuals, own, (curvature, errors) = np.zeros((1, 1, 50)), np.zeros((1, 50)), np.zeros((2, 50))
    seen, fold = np.ones((1, 50), bool), np.zeros(50, np.int8)
    _reference.poisson(scores, y, weights, seen, fold, 0, residuals, own, curvature, errors)
    down, here, up = (
        weights * kl_div(y, np.exp(scores[0, 0] + shift)) for shift in (-1e-4, 0, 1e-4)
    )
    np.testing.assert_allclose(residuals[0, 0], (down - up) / 2e-4, atol=1e-5)
    np.testing.assert_allclose(own[0], (up + down - 2 * here) / 1e-8, atol=1e-4)
