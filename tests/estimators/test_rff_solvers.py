"""The compiled solver against SciPy, NumPy and finite differences."""

import threading

import numba
import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.datasets import make_classification

from ensembench import RFFBoostClassifier
from ensembench.estimators.rff_boost import _numba_solver, _rounds, _threads
from ensembench.estimators.rff_boost._lanes import WIDE, load, store
from ensembench.estimators.rff_boost._math import cos_sin, exp2, precise_cos
from ensembench.estimators.rff_boost._problem import Problem
from ensembench.estimators.rff_boost._scipy_solver import frequency_loss, phase_loss
from ensembench.estimators.rff_boost._table import make_table


def on_arrays(function):
    @numba.njit
    def apply(x):
        first, second = np.empty_like(x), np.empty_like(x)
        for at in range(0, len(x), WIDE):
            a, b = function(load(x, at))
            store(first, at, a)
            store(second, at, b)
        return first, second

    return lambda x: [part[: len(x)] for part in apply(np.resize(x, len(x) + -len(x) % WIDE))]


def every_scale(dtype, largest):
    sizes = np.geomspace(1e-30, largest, 200_000)
    dense = np.linspace(-min(largest, 2), min(largest, 2), 400_001)
    return np.concatenate([sizes, -sizes, dense, np.arange(-500, 501) / 4]).astype(dtype)


def radians(turns):
    return 2 * np.pi * np.fmod(turns.astype(np.float64), 1)


def test_cos_and_sin_over_all_of_float32():
    turns = every_scale(np.float32, 3e38)
    cos, sin = on_arrays(cos_sin)(turns)
    assert np.abs(cos - np.cos(radians(turns))).max() < 1e-6
    assert np.abs(sin - np.sin(radians(turns))).max() < 1e-5


def test_the_precise_cos_over_all_of_float64():
    turns = every_scale(np.float64, 1e308)
    cos, _ = on_arrays(numba.njit(lambda x: (precise_cos(x), x)))(turns)
    assert np.abs(cos - np.cos(radians(turns))).max() < 1e-14


def test_exp_beyond_the_largest_margin():
    x = np.append(every_scale(np.float32, 125), np.linspace(-125, 125, 400_001, dtype=np.float32))
    power, excess = on_arrays(exp2)(x)
    np.testing.assert_allclose(power, np.exp2(x.astype(np.float64)), rtol=1e-6)
    np.testing.assert_allclose(excess, np.expm1(x.astype(np.float64) * np.log(2)), rtol=1e-6)


def test_the_reference_gradient_against_finite_differences():
    rng = np.random.default_rng(0)
    fixed = (0.7, rng.normal(size=(50, 4)), rng.normal(size=50), rng.dirichlet(np.ones(50)), 0.1)
    omega = rng.normal(size=4)
    expected = approx_fprime(omega, lambda omega: frequency_loss(omega, *fixed)[0])
    np.testing.assert_allclose(frequency_loss(omega, *fixed)[1], expected, atol=1e-6)


@pytest.fixture(scope="module")
def evaluate():
    return numba.njit(_nrt=False)(_rounds.evaluate.py_func)


@pytest.mark.parametrize(
    ("n_rows", "n_features", "outlier", "storage", "tolerance"),
    [
        (50, 1, 0, "tiles", 2e-4),
        (5_000, 19, 0, "tiles", 2e-4),
        (5_000, 4, 1e3, "exact_tiles", 1e-4),
        (70_000, 5, 0, "coarse_tiles", 1e-3),
    ],
)
@pytest.mark.slow
def test_the_compiled_gradient(evaluate, n_rows, n_features, outlier, storage, tolerance):
    rng = np.random.default_rng(0)
    X = rng.normal(0.5, 1, size=(n_rows, n_features))
    X[0, 0] += outlier
    omega, shares = rng.normal(size=n_features) / n_features**0.5, rng.dirichlet(np.ones(n_rows))
    residuals = np.sin(X @ omega) + rng.uniform(-1, 1, n_rows)
    table = make_table(Problem(X, np.arange(n_rows), np.sign(residuals), shares, 0, 0.1, 0.1))
    assert len(getattr(table, storage))
    table.residuals[:n_rows] = -residuals / np.log(2)
    sums = _numba_solver.make_block_sums(table)
    worker, vectors = _numba_solver.make_worker(table, sums, np.zeros(2, np.int64))
    vectors[_rounds.TRIAL, :n_features] = omega

    def objective(omega):
        return 0.1 * omega @ omega + shares @ np.exp(-residuals * np.cos(X @ omega - 0.7))

    loss = 1 + evaluate(table, worker, vectors, 0.7, 0.1)
    assert loss == pytest.approx(objective(omega), abs=tolerance)
    gradient = vectors[_rounds.TRIAL_SLOPE, :n_features]
    np.testing.assert_allclose(gradient, approx_fprime(omega, objective), atol=tolerance)


def test_the_phase_is_nearly_always_the_best_on_a_fine_grid():
    excess = []
    for seed in range(30):
        X, y = make_classification(300, 5, weights=[0.75], random_state=seed)
        model = RFFBoostClassifier(1, random_state=seed).fit(X, y)
        draw, signs = np.random.RandomState(seed).normal(scale=0.4**0.5, size=5), 2 * y - 1
        fixed = (X @ draw, signs * np.exp(-signs * model.intercept_), np.full(300, 1 / 300))
        best = min(phase_loss(phase, *fixed) for phase in np.linspace(-np.pi, np.pi, 400))
        excess.append(phase_loss(model.phases_[0], *fixed) - best)
    assert np.quantile(excess, 0.9) < 1e-6


def both(X, y, **params):
    return [RFFBoostClassifier(solver=name, **params).fit(X, y) for name in ("numba", "scipy")]


def test_the_solvers_agree_on_the_first_round():
    gaps = []
    for seed in range(20):
        X, y = make_classification(300, 6, random_state=seed)
        fast, reference = both(X, y, n_estimators=1, random_state=seed)
        gaps.append(np.abs(fast.decision_function(X) - reference.decision_function(X)).max())
    # The objective has several minima, and now and then the two line searches part ways.
    assert np.quantile(gaps, 0.75) < 5e-3


def test_the_solvers_agree_on_held_out_rows():
    accuracies, agreements = [], []
    for seed in range(5):
        X, y = make_classification(2300, 8, n_informative=4, random_state=seed)
        models = both(X[:300], y[:300], n_estimators=50, random_state=seed)
        labels = np.array([model.predict(X[300:]) for model in models])
        accuracies.append((labels == y[300:]).mean(axis=1))
        agreements.append((labels[0] == labels[1]).mean())
    fast, reference = np.mean(accuracies, axis=0)
    assert fast == pytest.approx(reference, abs=0.01)
    assert np.mean(agreements) > 0.93


def test_returning_to_python_between_rounds_changes_no_bit(monkeypatch):
    X, y = make_classification(200, 4, random_state=0)
    expected = RFFBoostClassifier(9, random_state=0).fit(X, y)
    monkeypatch.setattr(_numba_solver, "_CELLS_PER_CALL", 1)
    model = RFFBoostClassifier(9, random_state=0).fit(X, y)
    np.testing.assert_array_equal(model.decision_function(X), expected.decision_function(X))


@pytest.mark.parametrize("failing", [0, 1])
def test_a_thread_that_fails_leaves_none_waiting(failing):
    wait = numba.njit(nogil=True)(_threads.meet.py_func)

    def work(rank, barrier):
        if rank == failing:
            raise KeyboardInterrupt
        wait(barrier, 2)

    threads = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        _threads.run_together(work, 2)
    assert threading.active_count() == threads
