"""The compiled loops against the NumPy ones, and those against independent answers."""

import copy

import numba
import numpy as np
import pandas as pd
import pytest
from scipy.special import logsumexp
from sklearn.linear_model import Ridge
from sklearn.tree import DecisionTreeRegressor

from ensembench.estimators.fourier_boost import (
    FourierBoostClassifier,
    FourierBoostRegressor,
    _compiler,
    _kernels,
    _reference,
)

# The kernels that only some targets need.
LOG_LOSS = {"split_terms", "box_heights"}
SQUARED_LOSS = {"squared", "squared_sizes", "squared_split_terms", "squared_box_heights", "poisson"}


def booster(n_classes, **params):
    kind = FourierBoostClassifier if n_classes else FourierBoostRegressor
    return kind(max_rounds=7, random_state=0, **params)


def table(n_rows, n_classes):
    rng = np.random.default_rng(n_rows)
    X = pd.DataFrame(rng.normal(size=(n_rows, 4)), columns=list("abcd"))
    signal = X["a"] + X["b"] * X["c"] + rng.normal(size=n_rows)
    X["kind"], X["shop"] = (rng.integers(n, size=n_rows).astype(str) for n in (3, 25))
    X.loc[::7, "b"] = np.nan
    signal += 2 * (X["kind"] == "1")
    y = pd.qcut(signal, n_classes, labels=False) if n_classes else np.exp(signal / 2)
    return X, y, rng.uniform(0.5, 2, n_rows)


@pytest.mark.parametrize(
    ("n_rows", "n_classes"),
    [
        (300, 2),
        (300, 3),
        (600, 0),
        (1500, 4),
        *(pytest.param(9000, n, marks=pytest.mark.slow) for n in (0, 2)),
    ],
)
def test_every_call_in_a_fit_agrees_with_numpy(monkeypatch, n_rows, n_classes):
    X, y, weights = table(n_rows, n_classes)
    names = {name for name in vars(_reference) if hasattr(vars(_kernels).get(name), "py_func")}
    called = set()

    def checked(name, kernel):
        def call(*arguments):
            twins = copy.deepcopy(arguments)
            pairs = [(kernel(*arguments), getattr(_reference, name)(*twins))]
            # `grow` reorders its rows and terms as it works.
            pairs += list(zip(arguments, twins, strict=True))[5 if name.startswith("grow") else 0 :]
            for found, expected in pairs:
                if expected is not None:
                    np.testing.assert_allclose(found, expected, 1e-4, 3e-4, err_msg=name)
            called.add(name)
            return pairs[0][0]

        return call

    for name in names:
        monkeypatch.setattr(_kernels, name, checked(name, getattr(_kernels, name)))
    booster(n_classes, max_depth=3).fit(X, y, weights)
    unused = {0: {"logistic", "softmax", *LOG_LOSS}, 2: {"softmax", *SQUARED_LOSS}}
    assert names - called == unused.get(n_classes, {"logistic", *SQUARED_LOSS})


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_both_solvers_give_one_model(n_classes):
    X, y, weights = table(200, n_classes)
    fast, plain = (
        booster(n_classes, solver=solver).fit(X, y, weights) for solver in ("numba", "numpy")
    )
    np.testing.assert_allclose(fast.oof_loss_, plain.oof_loss_, atol=1e-4)
    method = "predict_proba" if n_classes else "predict"
    np.testing.assert_allclose(getattr(fast, method)(X), getattr(plain, method)(X), atol=1e-3)


def test_a_full_step_on_levels_gives_each_its_ridge_estimate():
    rng = np.random.default_rng(0)
    boxes, y, weights = rng.integers(5, size=60), rng.normal(size=60), rng.uniform(1, 2, 60)
    heights = np.empty(5)
    _reference.squared_box_heights(boxes, weights * y, weights, 1.0, 4.0, heights)
    ridge = Ridge(4.0, fit_intercept=False).fit(np.eye(5)[boxes], y, weights)
    np.testing.assert_allclose(heights, ridge.coef_)


@pytest.mark.parametrize("loops", [_kernels, _reference])
def test_residuals_and_curvature_are_the_loss_s_derivatives(loops):
    rng = np.random.default_rng(0)
    scores, y = rng.normal(scale=3, size=(1, 3, 50)), rng.integers(3, size=50, dtype=np.int32)
    weights, residuals = rng.uniform(1, 2, 50).astype("f"), np.zeros((1, 3, 50), "f")
    curvature, likelihoods = np.zeros((2, 50), "f")
    loops.softmax(
        scores.astype("f"), y, weights, np.ones((1, 50), bool), np.zeros(50, np.int8), 0,
        residuals, curvature, likelihoods,
    )  # fmt: skip

    def loss(shift):
        moved = scores[0] + shift[:, None]
        return weights * (logsumexp(moved, axis=0) - moved[y, np.arange(50)])

    up, down = (np.array([loss(shift) for shift in step * np.eye(3)]) for step in (1e-3, -1e-3))
    here = loss(np.zeros(3))
    np.testing.assert_allclose(residuals[0], (down - up) / 2e-3, atol=1e-4)
    np.testing.assert_allclose(curvature, (up + down - 2 * here).sum(axis=0) / 1e-6, atol=1e-4)
    np.testing.assert_allclose(-weights * np.log(likelihoods), here, atol=1e-4)


@pytest.mark.parametrize("loops", [_kernels, _reference])
def test_without_a_penalty_windows_are_a_regression_tree_s_leaves(loops):
    rng = np.random.default_rng(0)
    bins = rng.integers(8, size=(3, 500), dtype=np.uint8)
    target = (bins[0] > 2) * np.sin(bins[1] * 1.0) + bins[2] / 8 + rng.normal(0, 0.2, 500)
    terms = np.c_[np.ones(500), target - target.mean()].astype("f")
    cuts = np.zeros((8, 3), np.int32)
    loops.grow(
        bins, np.full(3, 8), np.ones(3, bool), np.arange(500, dtype=np.uint32), terms,
        np.tile(np.arange(3), (3, 1)), 0, 1e-9, cuts, np.zeros(3),
    )  # fmt: skip
    boxes = loops.locate(bins, cuts)
    leaves = DecisionTreeRegressor(max_depth=3).fit(bins.T, target).apply(bins.T)
    assert len(set(zip(boxes, leaves, strict=True))) == len(set(boxes)) == len(set(leaves)) == 8


def test_a_kernel_runs_where_no_cache_can_be_written(monkeypatch):
    njit = numba.njit

    def refusing(cache=False, **options):
        if cache:
            raise RuntimeError("cannot cache function: no locator available")
        return njit(**options)

    monkeypatch.setattr(numba, "njit", refusing)
    assert _compiler.kernel(lambda x: x + 1)(1) == 2
