"""The page's numbers against plain scikit-learn, and what its routes refuse."""

import base64
import runpy
import socket
import sys
from concurrent.futures import Future

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from ensembench.cli import main
from ensembench.datasets.generators import GENERATORS
from ensembench.estimators.fourier_boost import FourierBoostClassifier
from ensembench.models.catalogue import CATALOGUE
from ensembench.models.fitted import Query
from ensembench.models.notes import collect_notes
from ensembench.models.trainer import Setup, Trainer
from ensembench.playground import offers
from ensembench.playground.app import create_app
from ensembench.playground.fitting import GRID
from ensembench.playground.offers import OFFERS
from ensembench.playground.presets import TITLES, preset_points
from ensembench.playground.questions import MOST_POINTS, Preset, Question

HOME = "http://127.0.0.1:8000"
POINTS = preset_points(Preset(name="moons", n=80, label_noise=0.1))
X, Y = np.array(POINTS)[:, :2], np.array(POINTS)[:, 2].astype(int)


class AtOnce:
    """Fits in this process."""

    def ask(self, panel, model, calls, urgent):
        answers = []
        for call in calls:
            if not answers or "problem" not in answers[-1]:
                answers.append(call())
        done = Future()
        done.set_result(answers)
        return done


@pytest.fixture(scope="module")
def client():
    with threadpool_limits(1):
        yield create_app(AtOnce(), 8000).test_client()


def ask(client, route, model="svm_rbf", status=200, **changes):
    question = {"panel": "a", "model": model, "params": {}, "points": POINTS} | changes
    response = client.post(f"{HOME}/api/{route}", json=question)
    assert response.status_code == status, response.text
    return response.json


def few(zeros, ones):
    return [(0.02 * row, 0.5, int(row >= zeros)) for row in range(zeros + ones)]


def test_the_picture_is_that_of_a_plain_svm(client):
    answer = ask(client, "picture", params={"C": 10, "sigma": 0.5})
    plain = SVC(C=10, gamma=2).fit(X, Y)
    assert answer["output"] == pytest.approx(plain.decision_function(GRID), rel=1e-3)
    assert answer["vectors"] == sorted(plain.support_)
    assert answer["wrong"] == list(np.flatnonzero(plain.predict(X) != Y))
    assert (answer["complexity"], answer["unit"]) == (len(plain.support_), "support vectors")


@pytest.mark.parametrize("folds", [5, 10])
def test_the_scores_are_those_of_plain_cross_validation(client, folds):
    answer = ask(client, "scores", params={"C": 10, "sigma": 0.5}, folds=folds)
    splitter = RepeatedStratifiedKFold(n_splits=folds, n_repeats=1, random_state=0)
    plain = cross_validate(SVC(C=10, gamma=2), X, Y, cv=splitter, scoring=["accuracy", "f1"])
    for metric in ("accuracy", "f1"):
        scores = plain[f"test_{metric}"]
        assert answer[metric] == pytest.approx({"mean": scores.mean(), "std": scores.std(ddof=1)})


def test_a_round_is_that_of_a_shorter_adaboost(client):
    answer = ask(client, "picture", "adaboost", round=3)
    plain = AdaBoostClassifier(n_estimators=3, random_state=0).fit(X, Y)
    assert np.array_equal(np.array(answer["output"]) > 0, plain.predict(GRID))
    assert answer["round"]["error"] == pytest.approx(plain.estimator_errors_[2])
    # The next round's weights leave this round's stump no better than chance.
    missed = plain.estimators_[2].predict(X) != Y
    assert np.array(answer["round"]["weights"])[missed].sum() == pytest.approx(0.5, abs=1e-3)
    assert ask(client, "picture", "adaboost", round=99)["round"]["number"] == 30


def test_a_round_is_that_of_a_shorter_fourier_booster(client):
    first, second = (ask(client, "picture", "fourier_boost", round=number) for number in (1, 2))
    plain = FourierBoostClassifier(blend=False, max_rounds=2, random_state=0).fit(X, Y)
    assert second["output"] == pytest.approx(plain.decision_function(GRID), rel=1e-3)
    assert [first["round"]["kind"], second["round"]["kind"]] == ["trees", "waves"]
    step = np.subtract(second["output"], first["output"])
    assert second["round"]["learner"] == pytest.approx(step, abs=1e-3)
    errors = np.abs(Y - plain.predict_proba(X)[:, 1])
    assert second["round"]["weights"] == pytest.approx(errors / errors.sum(), rel=1e-3)
    last = ask(client, "picture", "fourier_boost", round=999)
    assert last["output"] == ask(client, "picture", "fourier_boost")["output"]


@pytest.mark.parametrize(
    ("model", "points", "number", "unsplit"),
    [
        ("lightgbm", few(9, 6), 1, True),
        ("lightgbm", few(30, 30), 1, False),
        ("xgboost", few(12, 9), 50, True),
        ("xgboost", few(12, 9), 1, False),
        ("gradient_boosting", few(12, 9), 50, False),
    ],
)
def test_a_tree_with_no_split_is_told_apart(client, model, points, number, unsplit):
    told = ask(client, "picture", model, points=points, round=number)["round"]
    assert (told["unsplit"], len(set(told["learner"])) == 1) == (unsplit, unsplit)


def test_a_library_s_warning_is_not_shown(client):
    answer = ask(client, "picture", "easy_ensemble", points=few(6, 2), params={"n_estimators": 1})
    assert answer["notes"] == []


def test_every_model_and_generator_is_on_offer(client):
    assert set(OFFERS) == set(CATALOGUE)
    # scikit-learn's own versions would repeat two of ours.
    assert set(TITLES) == {*GENERATORS, "ripley"} - {"make_moons", "make_swiss_roll"}
    for name in TITLES:
        points = client.post(f"{HOME}/api/preset", json={"name": name}).json["points"]
        assert np.abs(np.array(points)[:, :2]).max() == pytest.approx(2.7)


@pytest.mark.parametrize("name", OFFERS)
@pytest.mark.slow
def test_the_shading_has_the_sign_of_the_prediction(client, name):
    sizes = [each for each in OFFERS[name].sliders if each.name == "n_estimators"]
    params = {each.name: min(each.start - 1, 4) for each in sizes}
    output = np.array(ask(client, "picture", name, params=params)["output"])
    settings = Question(panel="a", model=name, params=params, points=tuple(POINTS)).settings
    with collect_notes():
        fitted = Trainer(X, Y, Setup(scale="none")).fit(CATALOGUE[name], settings)
    assert np.array_equal(output[::7] > 0, fitted.labels(Query(GRID[::7])))


@pytest.mark.parametrize(
    ("route", "model", "points", "words"),
    [
        ("picture", "svm_rbf", [], "Paint some points of each class"),
        ("picture", "svm_rbf", few(5, 0), "Paint some points of class 1"),
        ("scores", "svm_rbf", few(5, 1), "at least 2 points of each class"),
        ("picture", "knn", few(2, 2), "5 neighbours cannot be found among 4 points"),
        ("scores", "knn", few(3, 3), "on a fold's training points, 5 neighbours"),
        ("picture", "stacking", few(9, 1), "Stacking needs the rare class"),
        ("picture", "balanced_bagging", few(40, 2), "missed class 1, which has only 2 of 42"),
        ("scores", "balanced_bagging", few(3, 40), "training points, a tree's bootstrap sample"),
        ("picture", "naive_bayes", [(0, 0, 0), (0, 0, 1)], "lie at one place"),
        ("picture", "voting", [(0, 0, 0), (0, 0, 1)] * 3, "lie at one place"),
        ("picture", "nu_svm", [(0, 0, 0), (0, 0, 1)] * 6, "overlap too much"),
        ("picture", "nu_svm", few(90, 10), "10 of 100 points. To go on, lower ν to 0.19 or less"),
    ],
)
def test_what_cannot_be_fitted_is_explained(client, route, model, points, words):
    assert words in ask(client, route, model, points=points)["problem"]


@pytest.mark.slow
def test_the_advice_on_balanced_bagging_works(client):
    assert "f1" in ask(client, "scores", "balanced_bagging", points=few(60, 10))


def test_catboost_is_offered_only_if_installed(monkeypatch):
    monkeypatch.setitem(sys.modules, "catboost", None)
    assert set(CATALOGUE) - set(runpy.run_path(offers.__file__)["OFFERS"]) == {"catboost"}


def test_the_advice_on_nu_works(client):
    assert "output" in ask(client, "picture", "nu_svm", points=few(90, 10), params={"nu": 0.19})


def test_a_small_class_gets_fewer_folds(client):
    assert "Scored on 3 folds" in ask(client, "scores", points=few(9, 3))["notes"][-1]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"model": "mine.py:Model"}, "there is no model"),
        ({"params": {"max_iter": 5}}, "has no slider 'max_iter'"),
        ({"params": {"C": 1e9}}, "C is a number from 0.01 to 1000"),
        ({"params": {"C": "1"}}, "params.C"),
        ({"params": {"C": float("nan")}}, "finite"),
        ({"model": "knn", "params": {"n_neighbors": 2.5}}, "whole number"),
        ({"points": [(0, 0, 0)] * (MOST_POINTS + 1)}, "at most 2000"),
        ({"points": [(0, 3.5, 0)]}, "points.0.1"),
        ({"points": [(0, 0, 2)]}, "points.0.2"),
        ({"round": 1}, "no rounds"),
        ({"folds": 1000}, "folds"),
    ],
)
def test_the_limits(client, changes, words):
    assert words in ask(client, "picture", status=400, **changes)["problem"]


def opened(client, content):
    return client.post(
        f"{HOME}/api/open", json={"content": base64.b64encode(content).decode()}
    ).json


@pytest.mark.parametrize(
    "content",
    [
        b"x1,x2,label\n0.5,-1.25,0\n2,1,1\n",
        b'"x1","x2","label"\r\n"0.5","-1.25","0"\r\n"2","1","1"\r\n',
        b",label,X1,X2\n0,0.0,0.5,-1.25\n1,1.0,2,1\n",
        "x1;x2;label\n0,5;-1,25;0\n2;1;1\n;;\n".encode("utf-8-sig"),
        "x1\tx2\tlabel\n0.5\t-1.25\t0\n2\t1\t1\n".encode("utf-16"),
    ],
)
def test_a_drawing_opens_however_it_was_saved(client, content):
    assert opened(client, content) == {"points": [[0.5, -1.25, 0], [2, 1, 1]]}


@pytest.mark.parametrize("odd", ["see note", "inf", "1e999", '"1,234"', "3 kg"])
def test_a_column_that_is_not_used_is_not_read(client, odd):
    rows = "".join(f"0.5,1,{row % 2},{odd if row == 7 else row}\n" for row in range(60))
    assert len(opened(client, f"x1,x2,label,weight\n{rows}".encode())["points"]) == 60


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"a,b,label\n0,1,0\n", "needs the columns x1, x2 and label"),
        (b"x1,x2,label\n0,1,0\n0,,1\n", "line 3 is not two numbers"),
        (b"x1,x2,label\n0,1,0\n0,up,1\n", "line 3"),
        (b"x1,x2,label\n0,1,2\n", "line 2 is not"),
        (b"x1,x2,label\n" + b"0,1,0\n" * 2001, "it has 2001 points"),
        (b"", "the file"),
    ],
    ids=["columns", "gap", "word", "label", "size", "empty"],
)
def test_what_is_no_drawing(client, content, words):
    problem = opened(client, content)["problem"]
    assert words in problem
    assert "tmp" not in problem


def test_bodies_that_are_refused(client):
    def status(**body):
        return client.post(f"{HOME}/api/preset", **body).status_code

    assert status(json={"name": "moons", "n": 10**6}) == 400
    assert status(json={"name": "moons", "overlap": 2}) == 400
    assert status(json={"name": "sonar"}) == 400
    assert status(data="{", content_type="application/json") == 400
    assert status(data='{"name": "moons"}', content_type="text/plain") == 415
    assert status(json={"name": "x" * 300_000}) == 413


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": HOME}, 200),
        ({"Host": "localhost:8000", "Origin": "http://localhost:8000"}, 200),
        ({"Host": "other.example:8000"}, 403),
        ({"Host": "other.example:8000", "Origin": "http://other.example:8000"}, 403),
        ({"Host": "127.0.0.1:8001"}, 403),
        ({"Origin": "http://127.0.0.1:8001"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_other_hosts_and_origins(client, headers, status):
    with client.get(f"{HOME}/", headers=headers) as page:
        assert page.status_code == status
    preset = client.post(f"{HOME}/api/preset", headers=headers, json={"name": "moons"})
    assert preset.status_code == status


def test_a_port_that_is_taken(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["draw", "--no-browser", "--port", str(taken.getsockname()[1])]) == 2
    assert "Choose another --port" in capsys.readouterr().err


def test_without_the_extra(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "flask", None)
    assert main(["draw", "--no-browser"]) == 2
    assert "pip install 'ensembench[draw]'" in capsys.readouterr().err
