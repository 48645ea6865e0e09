"""The RVM as a user meets it. Its mathematics is checked in test_rvm_oracle.py."""

import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from sklearn.datasets import make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import log_loss
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.estimator_checks import parametrize_with_checks

from ensembench import RVMClassifier
from ensembench.datasets.generators import ripley
from ensembench.estimators import _kernel_model, rvm
from ensembench.estimators.rvm import _steps


@pytest.fixture
def moons():
    return make_moons(150, noise=0.25, random_state=0)


@parametrize_with_checks([RVMClassifier(), RVMClassifier(fit_intercept=False)])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def test_ripley_is_near_the_bayes_error_with_few_vectors():
    train, test = ripley("train"), ripley("test")
    model = RVMClassifier(gamma=4).fit(train.X, train.y)
    assert 0.08 <= 1 - model.score(test.X, test.y) <= 0.11  # The Bayes error is 8 %.
    assert 2 <= len(model.relevance_) < 10
    assert log_loss(test.y, model.predict_proba(test.X)) < 0.27


def test_attributes_are_the_whole_model(moons):
    X, y = moons
    model = RVMClassifier().fit(X, np.array(["yes", "no"])[y])
    grid = np.random.default_rng(0).normal(size=(100_000, 2))  # More than one block.
    scores = rbf_kernel(grid, X[model.relevance_], gamma=1 / 2) @ model.dual_coef_
    scores += model.intercept_

    np.testing.assert_array_equal(model.relevance_vectors_, X[model.relevance_])
    np.testing.assert_allclose(model.decision_function(grid), scores, atol=1e-10)
    np.testing.assert_allclose(model.predict_proba(grid)[:, 1], 1 / (1 + np.exp(-scores)))
    np.testing.assert_array_equal(model.predict(grid), np.where(scores > 0, "yes", "no"))
    assert np.all(np.diff(model.relevance_) > 0)


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("sigma", [1e-150, *np.logspace(-3, 3, 13), 1e6, 1e150])
@pytest.mark.parametrize("kind", ["noisy", "separable", "duplicated", "rare"])
def test_any_width_gives_a_finite_model_no_worse_than_the_bias(moons, kind, sigma, fit_intercept):
    X, y = moons
    if kind == "separable":
        y = (X[:, 0] > 0.5).astype(int)
    elif kind == "duplicated":
        X = X.round()
    elif kind == "rare":
        y = (np.arange(len(y)) < 2).astype(int)
    model = RVMClassifier(gamma=0.5 / sigma**2, fit_intercept=fit_intercept).fit(X, y)

    assert np.isfinite(model.decision_function(np.vstack([X, 1e200 * X]))).all()
    bias_alone = np.full(len(y), y.mean() if fit_intercept else 0.5)
    assert log_loss(y, model.predict_proba(X)) <= log_loss(y, bias_alone) + 1e-9


def test_a_very_wide_kernel_still_separates_what_a_circle_can():
    X = np.random.default_rng(0).normal(size=(200, 2))
    y = np.hypot(X[:, 0] - 0.3, X[:, 1]) > 1.1
    assert RVMClassifier(gamma=0.5 / 1e3**2).fit(X, y).score(X, y) > 0.97


@pytest.mark.parametrize(("fit_intercept", "probability"), [(True, 0.25), (False, 0.5)])
def test_without_vectors_the_bias_predicts(fit_intercept, probability):
    X, y = np.repeat([[0.0], [1.0]], 4, axis=0), [0, 0, 0, 1] * 2
    model = RVMClassifier(gamma=100, fit_intercept=fit_intercept).fit(X, y)
    assert model.relevance_vectors_.shape == (0, 1)
    np.testing.assert_allclose(model.predict_proba([[0.0], [7.0]])[:, 1], probability, atol=1e-5)
    np.testing.assert_array_equal(model.predict([[0.0]]), [0])


def test_a_weight_is_a_repeated_row_and_order_does_not_matter(moons):
    X, y = moons
    rng = np.random.default_rng(0)
    counts = rng.integers(0, 4, len(y))
    rows = rng.permutation(np.repeat(np.arange(len(y)), counts))
    weighted = RVMClassifier(gamma=2).fit(X, y, sample_weight=counts)
    repeated = RVMClassifier(gamma=2).fit(X[rows], y[rows])

    np.testing.assert_array_equal(weighted.relevance_, np.sort(rows[repeated.relevance_]))
    np.testing.assert_allclose(
        weighted.decision_function(X), repeated.decision_function(X), atol=1e-12
    )


@pytest.mark.parametrize("seed", range(8))
def test_heavy_weights_on_wrong_labels_still_converge(seed):
    X = np.random.default_rng(seed).uniform(-1.7, 1.7, (100, 2))
    y = (X[:, 0] + X[:, 1] ** 2 > 0.5) ^ (np.arange(100) < 2)
    model = RVMClassifier(gamma=0.03).fit(X, y, sample_weight=np.full(100, 100))
    assert model.n_iter_ < model.max_iter
    assert model.score(X, y) > 0.9


def test_max_iter_warns_and_leaves_a_usable_model(moons):
    needed = RVMClassifier().fit(*moons).n_iter_
    RVMClassifier(max_iter=needed).fit(*moons)
    with pytest.warns(ConvergenceWarning, match="max_iter=1 "):
        model = RVMClassifier(max_iter=1).fit(*moons)
    assert model.n_iter_ == 1 < needed
    assert model.score(*moons) > 0.75


def test_too_many_rows_are_refused_in_words():
    X = np.arange(1_000_000.0)[:, None]
    with pytest.raises(ValueError, match=r"1,000,000 distinct rows it needs about 8,0\d\d\.\d GB"):
        RVMClassifier().fit(X, X[:, 0] % 2)


def test_a_model_that_outgrows_memory_is_refused_in_words(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=35e6))
    X = np.arange(900.0)[:, None]
    RVMClassifier(gamma=1e-4).fit(X, X[:, 0] > 300)
    with pytest.raises(ValueError, match="GB is available"):
        RVMClassifier(gamma=100).fit(X, X[:, 0] % 3 == 0)


def test_a_container_limit_counts(monkeypatch, tmp_path, moons):
    limit = tmp_path / "memory.max"
    monkeypatch.setattr(_kernel_model, "_CONTAINER_LIMIT", limit)
    limit.write_text("max\n")
    RVMClassifier().fit(*moons)
    limit.write_text("1000\n")
    with pytest.raises(ValueError, match=r"and 0\.0 GB is available"):
        RVMClassifier().fit(*moons)


@pytest.mark.parametrize(
    ("params", "y", "weights", "message"),
    [
        ({"gamma": 0}, [0, 1, 1], None, "'gamma' parameter"),
        ({"gamma": np.inf}, [0, 1, 1], None, "'gamma' parameter"),
        ({"gamma": "scale"}, [0, 1, 1], None, "'gamma' parameter"),
        ({"max_iter": 0}, [0, 1, 1], None, "'max_iter' parameter"),
        ({}, [0, 1, 2], None, "got 3 classes"),
        ({}, [1, 1, 1], None, "only one class"),
        ({}, [0, 1, 1], [0, 1, 1], "only one class"),
        ({}, [0, 1, 1], [1, -1, 1], "Negative values"),
    ],
)
def test_bad_input_is_named(params, y, weights, message):
    with pytest.raises(ValueError, match=message):
        RVMClassifier(**params).fit([[0], [1], [2]], y, sample_weight=weights)


def test_warm_up_covers_every_later_fit(moons):
    rvm.warm_up()
    X, y = moons
    RVMClassifier(gamma=900, fit_intercept=False).fit(np.asfortranarray(X, np.float32), y)
    assert len(_steps.take_steps.signatures) == len(_steps.column_sums.signatures) == 1


SCRIPT = """
import hashlib
from sklearn.datasets import make_classification
from ensembench import LandmarkClassifier, RVMClassifier

X, y = make_classification(700, n_features=6, flip_y=0.1, random_state=0)
for model in RVMClassifier(gamma=1), LandmarkClassifier(300, random_state=0):
    print(hashlib.sha256(model.fit(X, y).decision_function(X)).hexdigest())
"""


@pytest.mark.slow
def test_bits_do_not_depend_on_the_process_or_its_threads(capsys):
    exec(SCRIPT, {})
    for threads in "12":
        environment = {**os.environ, "OPENBLAS_NUM_THREADS": threads}
        print(subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment, text=True))
    digests = capsys.readouterr().out.split()
    assert digests == digests[:2] * 3
    assert len(set(digests)) == 2
