"""On hard data the fit stays finite and the training loss never rises."""

import numpy as np
import pytest

from ensembench import RFFBoostClassifier


def normal(n_rows, n_features):
    return np.random.default_rng(0).normal(size=(n_rows, n_features))


def separable():
    return np.repeat([[0.0], [1.0]], 10, axis=0), np.repeat([0, 1], 10)


def rare():
    return normal(10_001, 3), np.arange(10_001) == 0


def noisy():
    X = normal(200, 3)
    return X, (X[:, 0] > 0) ^ (np.arange(200) % 3 == 0)


def contradictory():
    return np.tile(normal(20, 2), (2, 1)), np.repeat([0, 1], 20)


def constant():
    return np.full((30, 3), 7.0), np.arange(30) < 10


def zero():
    return np.zeros((30, 1)), np.arange(30) < 10


def scaled(factors, shifts=0.0):
    X, y = noisy()
    return X * factors + shifts, y


def outlier():
    X, y = noisy()
    X[0] = 1e7
    return X, y


CASES = {
    "separable": (separable(), {"n_estimators": 200, "reg_lambda": 0}),
    "1:10,000": (rare(), {}),
    "1:10,000, no penalty": (rare(), {"reg_lambda": 0}),
    "1:10,000, balanced": (rare(), {"class_weight": "balanced"}),
    "noisy": (noisy(), {"n_estimators": 2000}),
    "noisy, no penalty": (noisy(), {"n_estimators": 2000, "reg_lambda": 0}),
    "contradictory": (contradictory(), {}),
    "constant": (constant(), {}),
    "zero": (zero(), {}),
    "one constant column": (scaled([1, 0, 1], 5), {}),
    "unscaled": (scaled([1e-6, 1e3, 1e7]), {}),
    "far from zero": (scaled(1, 1.7e9), {}),
    "tiny": (scaled(1e-310), {"reg_lambda": 0}),
    "outlier": (outlier(), {"reg_lambda": 0}),
    "extreme weights": (noisy(), {"class_weight": {False: 1e-30, True: 1e30}}),
    "large penalty": (noisy(), {"reg_lambda": 1e12}),
    "narrow kernel": (noisy(), {"gamma": 1e12}),
    "wide kernel": (noisy(), {"gamma": 1e-300}),
}


@pytest.mark.parametrize("solver", ["numba", "scipy"])
@pytest.mark.parametrize("case", CASES)
def test_hard_data(case, solver):
    (X, y), params = CASES[case]
    model = RFFBoostClassifier(solver=solver, random_state=0, **params)
    if solver == "scipy":
        model.n_estimators //= 8
    model.fit(X, y)
    for values in (model.omegas_, model.landmarks_, model.alphas_, model.predict_proba(X)):
        assert np.isfinite(values).all()

    signs, weights = np.where(y, 1, -1), np.ones(len(y))
    if model.class_weight == "balanced":
        weights[y] = (~y).sum() / y.sum()
    elif model.class_weight:
        weights = np.where(y, model.class_weight[True], model.class_weight[False])
    stages = [model.intercept_, *model.staged_decision_function(X)]
    losses = np.array([weights @ np.exp(-signs * scores) for scores in stages])
    assert (losses[1:] <= losses[:-1] * (1 + 1e-6)).all()


@pytest.mark.parametrize("solver", ["numba", "scipy"])
def test_rounds_stop_adding_once_the_data_is_separated(solver):
    X, y = separable()
    model = RFFBoostClassifier(200, reg_lambda=0, solver=solver, random_state=0).fit(X, y)
    assert (np.where(y, 1, -1) * model.decision_function(X) > 30).all()
    assert model.alphas_[-1] == 0


@pytest.mark.parametrize("solver", ["numba", "scipy"])
def test_a_frequency_of_zero_has_a_landmark(solver):
    X, y = noisy()
    model = RFFBoostClassifier(5, gamma=5e-324, solver=solver, random_state=0).fit(X * 0, y)
    at_landmarks = np.cos((model.omegas_ * model.landmarks_).sum(axis=1)) @ model.alphas_
    assert model.decision_function(X[:1] * 0) == pytest.approx(model.intercept_ + at_landmarks)


@pytest.mark.parametrize("solver", ["numba", "scipy"])
def test_features_beyond_float64s_angles_are_reported(solver):
    X, y = scaled([1, 1e60, 1])
    with pytest.warns(UserWarning, match="Feature 1 of X reaches .* scale it"):
        model = RFFBoostClassifier(5, solver=solver, random_state=0).fit(X, y)
    assert np.isfinite(model.decision_function(X)).all()
