"""The blend of three boosters, and predictions round by round."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.datasets import make_classification, make_friedman1
from sklearn.metrics import log_loss, mean_squared_error

from ensembench.estimators.fourier_boost import FourierBoostClassifier, FourierBoostRegressor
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

    boosters = [Boosted([], [], [], each[None], None) for each in scores]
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
def test_out_of_fold_a_blend_is_no_worse_than_its_first_booster(n_classes):
    X, y = make_classification(300, 6, n_informative=4, n_classes=n_classes, random_state=0)
    single, blend = (
        FourierBoostClassifier(blend=blend, max_rounds=60, random_state=0).fit(X, y)
        for blend in (False, True)
    )
    scores = blend.oof_decision_function_
    p = np.exp(np.c_[np.zeros(300), scores] if n_classes == 2 else scores)
    assert log_loss(y, p / p.sum(axis=1, keepdims=True)) < single.oof_loss_.min() + 4 / 300
    assert set(single.oof_loss_) < set(blend.oof_loss_)
    assert {"focused_high", "shallow_windows"} < set(blend.round_families_)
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
    assert set(model.blend_weights_) == {"mixed", "waves"}


def test_a_stage_is_the_model_of_so_many_rounds():
    X, y = make_classification(200, 5, random_state=0)
    long, short = (FourierBoostClassifier(max_rounds=n, random_state=0).fit(X, y) for n in (12, 3))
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
