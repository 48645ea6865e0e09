import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.datasets import make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils.estimator_checks import parametrize_with_checks

from ensembench import LandmarkClassifier


@pytest.fixture
def moons():
    return make_moons((150, 50), noise=0.25, random_state=0)


@parametrize_with_checks([LandmarkClassifier()])
def test_scikit_learn_contract(estimator, check):
    check(estimator)


def test_coefficients_minimise_the_regularised_loss(moons):
    X, y = moons
    weights = np.random.default_rng(0).uniform(0.1, 3, len(y))
    model = LandmarkClassifier(12, gamma=2, C=5, random_state=0).fit(X, y, sample_weight=weights)
    signs = 2 * y - 1
    features = rbf_kernel(X, model.landmarks_, gamma=2) * signs[model.landmark_indices_]

    def loss(theta):
        margins = signs * (features @ theta[1:] + theta[0])
        return 5 * weights @ np.logaddexp(0, -margins) + theta[1:] @ theta[1:] / 2

    theta = minimize(loss, np.zeros(13), jac="3-point").x
    scores = features @ theta[1:] + theta[0]
    np.testing.assert_allclose(model.decision_function(X), scores, atol=1e-4)
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], expit(scores), atol=1e-4)


@pytest.mark.parametrize("class_weight", [None, "balanced", {"left": 4}])
def test_equals_logistic_regression_on_the_similarities(moons, class_weight):
    X, y = moons[0].round(1), np.array(["stayed", "left"])[moons[1]]  # With duplicate rows.
    weights = np.random.default_rng(0).uniform(0.1, 3, len(y))
    model = LandmarkClassifier(20, class_weight=class_weight, random_state=0).fit(X, y, weights)
    features = rbf_kernel(X, model.landmarks_, gamma=1 / 2)
    plain = LogisticRegression(class_weight=class_weight, tol=1e-10, max_iter=1000)
    plain.fit(features, y, weights)
    np.testing.assert_allclose(model.predict_proba(X), plain.predict_proba(features), atol=1e-5)
    np.testing.assert_array_equal(model.predict(X), plain.predict(features))


def test_landmarks_are_training_rows_chosen_by_the_seed(moons):
    X, y = moons

    def drawn(count, seed):
        model = LandmarkClassifier(count, random_state=seed).fit(X, y)
        np.testing.assert_array_equal(model.landmarks_, X[model.landmark_indices_])
        return set(model.landmark_indices_)

    assert len(drawn(10, 0)) == 10
    assert drawn(10, 0) == drawn(10, 0) != drawn(10, 1)
    assert drawn(10, 0) < drawn(30, 0)


def test_more_landmarks_than_rows_means_all_rows(moons):
    X, y = moons
    np.testing.assert_array_equal(LandmarkClassifier(10**9).fit(X, y).landmarks_, X)


def test_no_landmark_is_spent_on_a_copy_or_a_row_without_weight():
    X, y = [[3], [3], [1], [2], [1]], [0, 0, 1, 1, 1]
    model = LandmarkClassifier().fit(X, y, sample_weight=[0, 1, 1, 0, 1])
    np.testing.assert_array_equal(model.landmark_indices_, [1, 2])


@pytest.mark.parametrize("C", [1e-4, 1, 1e6])
@pytest.mark.parametrize("sigma", np.logspace(-3, 3, 7))
@pytest.mark.parametrize("noise", [0, 0.3])
def test_any_width_gives_a_finite_model_without_warnings(noise, sigma, C):
    X, y = make_moons((150, 50), noise=noise, random_state=0)
    model = LandmarkClassifier(gamma=0.5 / sigma**2, C=C, random_state=0).fit(X, y)
    # With a free bias, the fitted probabilities average to the share of positives.
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(0.25, abs=1e-5)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"n_landmarks": 0}, "'n_landmarks' parameter"),
        ({"C": 0}, "'C' parameter"),
        ({"class_weight": {0: -1}}, "class_weight must be positive"),
        ({"class_weight": {"other": 2}}, "not in class_weight"),
    ],
)
def test_bad_parameters_are_named(moons, params, message):
    with pytest.raises(ValueError, match=message):
        LandmarkClassifier(**params).fit(*moons)


def test_too_many_landmarks_for_memory_are_refused_in_words():
    X = np.arange(1_000_000.0)[:, None]
    with pytest.raises(ValueError, match=r"GB is available\. Use fewer landmarks"):
        LandmarkClassifier(10**6).fit(X, X[:, 0] % 2)
