"""What FourierBoostRegressor promises its users."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_squared_error, r2_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from ensembench.estimators.fourier_boost import FourierBoostRegressor


def booster(**params):
    return FourierBoostRegressor(**{"blend": False, "random_state": 0, **params})


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@parametrize_with_checks([booster(blend=True, max_rounds=15, learning_rate=0.2)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.slow
def test_comes_nearer_to_a_smooth_truth_than_boosted_trees(rng):
    X, truth = make_friedman1(1600, random_state=0)
    y = truth[:800] + rng.normal(size=800)
    ours, trees = (
        mean_squared_error(truth[800:], model.fit(X[:800], y).predict(X[800:]))
        for model in (booster(), HistGradientBoostingRegressor())
    )
    assert ours < 0.7 * trees


def test_a_large_category_is_as_good_as_its_indicators(rng):
    level = rng.integers(100, size=2000)
    y = rng.normal(size=100)[level] + rng.normal(size=2000)
    X, indicators = pd.DataFrame({"shop": level.astype(str)}), np.eye(100)[level]
    plain = Ridge().fit(indicators[:1200], y[:1200]).predict(indicators[1200:])
    ours = booster().fit(X[:1200], y[:1200]).predict(X[1200:])
    assert mean_squared_error(y[1200:], ours) < 1.03 * mean_squared_error(y[1200:], plain)


def test_the_loss_by_round_is_that_of_the_out_of_fold_predictions(rng):
    X, y = make_friedman1(300, noise=1, random_state=0)
    weights = rng.uniform(0.5, 2, 300)
    model = booster(max_rounds=40).fit(X, y, weights)
    error = mean_squared_error(y, model.oof_prediction_, sample_weight=weights)
    assert model.oof_loss_.argmin() == model.n_rounds_ > 0
    assert model.oof_loss_.min() == pytest.approx(error, rel=1e-4)


@pytest.mark.parametrize("blend", [False, True])
def test_wide_noise_is_not_taken_for_signal(rng, blend):
    X, y = rng.normal(size=(400, 200)), rng.normal(size=400)
    model = booster(blend=blend).fit(X[:100], y[:100])
    assert r2_score(y[:100], model.oof_prediction_) < 0.1
    assert model.score(X[100:], y[100:]) > -0.1


@pytest.mark.parametrize(("unit", "origin"), [(1e-300, 0), (1e300, 0), (1, 1e12)])
def test_the_unit_and_origin_of_the_target_do_not_matter(unit, origin):
    X, y = make_friedman1(200, random_state=0)
    found = booster(max_rounds=40).fit(X, y * unit + origin).predict(X)
    assert r2_score(y, (found - origin) / unit) > 0.9


@pytest.mark.parametrize("value", [0.0, 0.1, -7e9])
def test_a_constant_target_is_predicted(rng, value):
    X = rng.normal(size=(50, 2))
    found = booster(blend=True).fit(X, np.full(50, value)).predict(X)
    np.testing.assert_allclose(found, value, rtol=1e-12)


def test_constant_columns_give_the_weighted_mean(rng):
    y, weights = rng.lognormal(size=500), rng.uniform(size=500)
    found = booster(blend=True).fit(np.ones((500, 2)), y, weights).predict([[1, 5]])
    assert found[0] == pytest.approx(np.average(y, weights=weights), rel=1e-3)


def test_an_exact_rule_is_fitted_closely_and_boosting_stops(rng):
    X = rng.integers(3, size=(300, 1))
    model = booster().fit(X, X[:, 0] ** 2)
    np.testing.assert_allclose(model.predict([[0], [1], [2]]), [0, 1, 4], atol=0.01)
    assert len(model.round_families_) < 1000


def test_a_row_without_weight_has_no_part():
    X, y = make_friedman1(200, random_state=0)
    model = booster(max_rounds=10).fit(
        X, np.where(np.arange(200) < 150, y, 1e300), [1] * 150 + [0] * 50
    )
    np.testing.assert_array_equal(
        model.predict(X), booster(max_rounds=10).fit(X[:150], y[:150]).predict(X)
    )


def test_the_sizes_behind_means_are_weights_and_not_counts(rng):
    X, y = rng.normal(size=(24, 3)), rng.normal(size=24)
    model = booster().fit(X, y, rng.integers(50, 100, 24))
    assert r2_score(y, model.oof_prediction_) < 0.5


def test_groups_and_time_are_held_out(rng):
    groups = np.repeat(np.arange(60), 5)
    X, y = rng.normal(size=(60, 4))[groups], rng.normal(size=60)[groups]
    model = booster(max_rounds=60)
    assert model.fit(X, y).oof_loss_.min() < 0.3 * y.var()
    assert model.fit(X, y, groups=groups).oof_loss_.min() > 0.8 * y.var()
    np.testing.assert_array_equal(
        np.isnan(model.fit(X, y, time=groups).oof_prediction_), groups < 30
    )


def test_one_seed_gives_one_model_whatever_the_order_of_the_rows(rng):
    X, y = make_friedman1(200, random_state=0)
    order, model = rng.permutation(200), booster(blend=True, max_rounds=15)
    first = model.fit(X, y).predict(X)
    again = pickle.loads(pickle.dumps(model.fit(X[order], y[order])))
    np.testing.assert_array_equal(again.predict(X), first)


@pytest.mark.parametrize("y", [[0, 1, np.nan], [0, 1, np.inf], ["a", "b", "c"]])
def test_a_target_that_is_no_quantity_is_refused(y):
    with pytest.raises(ValueError, match=r"NaN|infinity|could not convert"):
        booster().fit([[0], [1], [2]], y)
