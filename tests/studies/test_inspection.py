import numpy as np
import pytest
from sklearn.svm import SVC

from ensembench.datasets.generators import generate
from ensembench.models.catalogue import CATALOGUE
from ensembench.models.fitted import Query
from ensembench.models.inspection import BOOSTERS, Booster, signed_output, vector_rows
from ensembench.models.trainer import Setup, Trainer

DATA = generate("moons", n=80, minority=0.4)
X, Y = DATA.X.to_numpy() * [30, 2] + [100, -5], DATA.y


def fit(name, scale="standard", **params):
    return Trainer(X, Y, Setup(scale=scale)).fit(CATALOGUE[name], params)


def booster(name, scale="standard", **params):
    return Booster(CATALOGUE[name], fit(name, scale, n_estimators=6, **params), X, Y)


def test_support_vectors_are_scikit_learns():
    expected = SVC(C=2, gamma=0.01).fit(X, Y).support_
    assert vector_rows(fit("svm_rbf", "none", C=2, gamma=0.01)).tolist() == sorted(expected)
    assert len(vector_rows(fit("landmarks", n_landmarks=7))) == 7
    assert vector_rows(fit("tree")) is None


@pytest.mark.parametrize("name", ["svm_rbf", "tree", "xgboost", "voting", "stacking"])
def test_the_sign_of_the_output_is_the_prediction(name):
    fitted = fit(name)
    assert np.array_equal(signed_output(fitted, Query(X)) > 0, fitted.labels(Query(X)) == 1)


@pytest.mark.parametrize("name", BOOSTERS)
def test_each_round_errs_where_a_fit_of_that_length_does(name):
    rounds = booster(name)
    assert len(rounds) == 6
    for number in (1, 4, 6):
        labels = fit(name, n_estimators=number).labels(Query(X))
        assert rounds.round(number).wrong.tolist() == np.flatnonzero(labels != Y).tolist()


def test_adaboost_follows_the_textbook():
    rounds, weights = booster("adaboost"), np.full(len(Y), 1 / len(Y))
    for number in range(1, 7):
        state = rounds.round(number)
        vote = rounds.learner(number, X)
        column, threshold = state.stump
        assert len(set(vote[X[:, column] > threshold])) == 1
        assert len(set(vote[X[:, column] <= threshold])) == 1
        error = weights[vote != 2 * Y - 1].sum()
        assert state.weights == pytest.approx(weights)
        assert state.error == pytest.approx(error)
        assert state.alpha == pytest.approx(np.log((1 - error) / error) / 2)
        weights = weights * np.exp(-state.alpha * (2 * Y - 1) * vote)
        weights /= weights.sum()
        assert state.next_weights == pytest.approx(weights)


def test_a_cosine_peaks_at_its_landmark_and_adds_up_to_the_output():
    rounds = booster("rff_boost")
    for number in range(1, 7):
        state = rounds.round(number)
        assert rounds.learner(number, state.landmark[None]) == pytest.approx(1)
        step = rounds.output(number, X) - rounds.output(number - 1, X)
        assert step == pytest.approx(state.alpha * rounds.learner(number, X), abs=1e-5)


def test_rows_scaled_to_unit_length_have_no_landmark_in_the_plane():
    assert booster("rff_boost", "l2").round(1).landmark is None
