import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification, make_moons
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.estimator_checks import parametrize_with_checks

from ensembench import RFFBoostClassifier
from ensembench.estimators.rff_boost import first_rounds

X, y = make_classification(300, 7, weights=[0.7], flip_y=0.05, random_state=0)
FITTED = ("omegas_", "phases_", "landmarks_", "alphas_", "intercept_")

both_solvers = pytest.mark.parametrize("solver", ["numba", "scipy"])


def fit(X=X, y=y, sample_weight=None, **params):
    params = {"n_estimators": 12, "random_state": 0, **params}
    return RFFBoostClassifier(**params).fit(X, y, sample_weight)


def assert_same_bits(model, other):
    for name in FITTED:
        np.testing.assert_array_equal(getattr(model, name), getattr(other, name), err_msg=name)


def by_the_formula(model, X):
    angles = np.einsum("ntd,td->nt", X[:, None] - model.landmarks_, model.omegas_)
    return model.intercept_ + np.cos(angles) @ model.alphas_


@parametrize_with_checks([RFFBoostClassifier(), RFFBoostClassifier(8, solver="scipy")])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@both_solvers
def test_the_model_is_its_formula(solver):
    model = fit(solver=solver)
    scores = by_the_formula(model, X)
    np.testing.assert_allclose(model.decision_function(X), scores, rtol=0, atol=1e-12)
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], 1 / (1 + np.exp(-2 * scores)))
    assert model.intercept_ == pytest.approx(np.log(y.sum() / (1 - y).sum()) / 2)
    assert np.abs(model.phases_).max() <= np.pi


@both_solvers
def test_each_step_is_the_published_one(solver):
    weights = np.random.default_rng(0).uniform(0.1, 3, len(y))
    model, signs = fit(sample_weight=weights, solver=solver), 2 * y - 1
    scores = np.log(weights @ y / (weights @ (1 - y))) / 2
    for omega, phase, alpha in zip(model.omegas_, model.phases_, model.alphas_, strict=True):
        w, h = weights * np.exp(-signs * scores), np.cos(X @ omega - phase)
        expected = np.log(w @ (1 + signs * h) / (w @ (1 - signs * h))) / 2
        assert alpha == pytest.approx(expected, abs=5e-5)
        scores += alpha * h


def test_it_learns_a_curved_boundary():
    X, y = make_moons(1200, noise=0.15, random_state=0)
    model = fit(X[:400], y[:400], n_estimators=100, gamma=2)
    line = LogisticRegression().fit(X[:400], y[:400])
    assert model.score(X[400:], y[400:]) > line.score(X[400:], y[400:]) + 0.04


@both_solvers
def test_prefixes_have_the_bits_of_shorter_fits(solver):
    model = fit(solver=solver)
    scores = list(model.staged_decision_function(X))
    labels, probabilities = list(model.staged_predict(X)), list(model.staged_predict_proba(X))
    assert len(scores) == 12
    for k in (1, 5, 12):
        shorter, prefix = fit(solver=solver, n_estimators=k), first_rounds(model, k)
        assert_same_bits(prefix, shorter)
        assert prefix.get_params() == shorter.get_params()
        np.testing.assert_array_equal(scores[k - 1], shorter.decision_function(X))
        np.testing.assert_array_equal(labels[k - 1], shorter.predict(X))
        np.testing.assert_array_equal(probabilities[k - 1], shorter.predict_proba(X))
    assert model.n_estimators == len(model.alphas_) == 12


@pytest.mark.parametrize("k", [0, 13])
def test_a_prefix_must_exist(k):
    with pytest.raises(ValueError, match=f"12 rounds, not {k}"):
        first_rounds(fit(), k)


def misaligned(X):
    moved = np.ndarray(X.shape, X.dtype, bytearray(X.nbytes + 1), offset=1)
    moved[:] = X
    return moved


@both_solvers
@pytest.mark.parametrize(
    "store",
    [np.asfortranarray, misaligned, pd.DataFrame, np.float32, lambda X: X.repeat(2, 1)[:, ::2]],
)
def test_the_storage_of_X_changes_no_bit(solver, store):
    values = X.astype(np.float32).astype(np.float64)
    model, other = fit(values, solver=solver), fit(store(values), solver=solver)
    assert_same_bits(model, other)
    np.testing.assert_array_equal(
        model.decision_function(values), other.decision_function(store(values))
    )


def test_the_batch_changes_no_bit():
    model = pickle.loads(pickle.dumps(fit()))
    batches = [model.decision_function(part) for part in np.split(X, [1, 4, 70, 199])]
    np.testing.assert_array_equal(np.concatenate(batches), fit().decision_function(X))


@pytest.mark.parametrize("n_rows", [25_000, 70_000])
def test_threads_change_no_bit(n_rows):
    X, y = make_classification(n_rows, 5, random_state=0)
    alone = fit(X, y, n_estimators=3)
    for n_jobs in (2, 3):
        model = fit(X, y, n_estimators=3, n_jobs=n_jobs)
        assert_same_bits(model, alone)
        np.testing.assert_array_equal(model.decision_function(X), alone.decision_function(X))


@both_solvers
def test_whole_weights_are_repeated_rows_in_any_order(solver):
    rng = np.random.default_rng(0)
    counts = rng.integers(0, 4, len(y))
    rows = rng.permutation(np.repeat(np.arange(len(y)), counts))
    with_outliers = np.where(counts[:, None] == 0, 1e6, X)
    weighted = fit(with_outliers, sample_weight=counts, solver=solver)
    assert_same_bits(weighted, fit(X[rows], y[rows], solver=solver))


def test_rows_that_share_a_hash_are_not_merged(monkeypatch):
    expected = fit(n_estimators=1)
    monkeypatch.setattr(
        "ensembench.estimators.rff_boost._problem._hashes", lambda X: np.zeros(len(X), np.uint64)
    )
    np.testing.assert_allclose(fit(n_estimators=1).omegas_, expected.omegas_, atol=1e-3)


@pytest.mark.parametrize("class_weight", ["balanced", {0: 1, 1: 4}, {1: 4}])
def test_class_weights_are_sample_weights(class_weight):
    model = fit(class_weight=class_weight, n_estimators=2)
    other = fit(sample_weight=compute_sample_weight(class_weight, y), n_estimators=2)
    np.testing.assert_allclose(model.decision_function(X), other.decision_function(X), atol=1e-3)
    assert model.intercept_ > fit().intercept_ + 0.3


@pytest.mark.parametrize("labels", [("no", "yes"), (-1, 1), (False, True), (2.0, 7.0)])
def test_any_two_labels(labels):
    labels = np.array(labels)
    model = fit(y=labels[y])
    assert_same_bits(model, fit())
    np.testing.assert_array_equal(model.predict(X), labels[fit().predict(X)], strict=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": np.ones(300, int)}, "one class only"),
        ({"y": np.arange(300) % 3}, "y has 3 classes"),
        ({"y": X[:, 0]}, "continuous"),
        ({"sample_weight": y}, "weights of class 0 sum to 0"),
        ({"sample_weight": y - 0.5}, "Negative"),
        ({"class_weight": {0: 1, 1: -2}}, "weights of class 1 sum to -"),
        ({"class_weight": {"other": 2}}, "not in class_weight"),
        ({"X": X * 1e200}, "scale it"),
        ({"X": X * np.nan}, "NaN"),
        ({"gamma": 0}, "gamma"),
        ({"reg_lambda": -1}, "reg_lambda"),
        ({"reg_lambda": np.inf}, "reg_lambda"),
        ({"n_estimators": 0}, "n_estimators"),
        ({"solver": "lbfgs"}, "solver"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        fit(**arguments)


def test_a_failed_refit_leaves_no_model():
    model = fit()
    with pytest.raises(ValueError, match="one class"):
        model.fit(X[:, :3], np.zeros(len(X)))
    with pytest.raises(NotFittedError):
        model.predict(X[:, :3])


def test_an_angle_that_overflows_is_an_error():
    model = fit()
    model.omegas_ *= 1e10
    with pytest.raises(ValueError, match="Row 1 of X"):
        model.predict([X[0], np.full(7, 1e305)])
