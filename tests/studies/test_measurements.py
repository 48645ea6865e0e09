"""What studies measure, against plain scikit-learn and the boosters' own libraries."""

import json

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, log_loss
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import NuSVC
from studies import tiny
from xgboost import XGBClassifier

from ensembench.config.load import load_experiment
from ensembench.core.errors import InputError
from ensembench.core.outcome import CandidateScore
from ensembench.datasets.catalogue import load_dataset
from ensembench.datasets.generators import generate
from ensembench.evaluation.recipe import CodedTable
from ensembench.evaluation.studies.degeneracy import next_best
from ensembench.experiment.studies.plan import plan_studies
from ensembench.models.catalogue import CATALOGUE
from ensembench.results.studies import read_studies

MOONS = {"generator": "moons", "n": 150}
MIXED = {"generator": "circles", "n": 150, "noise": 0.3}


def config(kind, datasets, models, **more):
    folds = {} if kind == "boundaries" else {"folds": 2}
    return tiny.config(
        {"s": {"kind": kind, "datasets": datasets, "models": models, **folds}}, **more
    )


def study(folder, *given, **more):
    return read_studies(tiny.run(config(*given, **more), folder).folder)["s"]


def first_fold(dataset):
    X, y = dataset.X.to_numpy(), dataset.y
    train, test = next(RepeatedStratifiedKFold(n_splits=2, n_repeats=1, random_state=3).split(X, y))
    return X[train], y[train], X[test], y[test]


@pytest.mark.parametrize(
    ("use", "plain"), [("xgboost", XGBClassifier), ("lightgbm", LGBMClassifier)]
)
def test_a_grid_scores_each_number_of_rounds(tmp_path, use, plain):
    fold = study(tmp_path, "grid", MOONS, {use: {"grid": {"n_estimators": [2, 4, 8]}}}).records[0]
    X, y, X_test, y_test = first_fold(generate("moons", n=150))
    for rounds, score in zip([2, 4, 8], fold["test_accuracy"], strict=True):
        model = plain(n_estimators=rounds, **CATALOGUE[use].defaults)
        expected = make_pipeline(StandardScaler(), model).fit(X, y).score(X_test, y_test)
        assert score == pytest.approx(expected, abs=1e-6)
    assert fold["complexity"] == [2, 4, 8]


@pytest.mark.slow
@pytest.mark.slow
def test_no_ensemble_loses_the_candidates_that_are_read_from_its_longest_fit(tmp_path):
    sharing = [use for use, model in CATALOGUE.items() if model.first_members and use != "catboost"]
    models = {use: {"grid": {"n_estimators": [1, 2]}} for use in sharing}
    for fold in study(tmp_path, "grid", MOONS, models).records:
        assert None not in [*fold["test_accuracy"], *fold["complexity"]], fold


def test_a_candidate_that_fails_is_named_on_every_run(tmp_path):
    given = config("grid", MOONS, {"knn": {"grid": {"n_neighbors": [1, 999]}}})
    for _ in range(2):
        with pytest.warns(UserWarning, match="2 fits of knn failed and have no score"):
            tiny.run(given, tmp_path)


@pytest.mark.parametrize(
    ("kind", "use", "grid", "released", "kept"),
    [
        ("grid", "xgboost", {"n_estimators": [2, 4]}, "0432f36681761eade540d15a1dbfaecb", False),
        ("grid", "lightgbm", {"n_estimators": [2, 4]}, "9b1e09db5d937ce15a95084505cc8cf3", False),
        ("comparison", "nu_svm", {"nu": [0.2, 0.4]}, "84247e6c92fada3e3f70270d98935392", False),
        ("grid", "xgboost", {"max_depth": [2, 4]}, "66aaf1ee8bc7488627d4f7483d44fec2", True),
        (
            "comparison",
            "lightgbm",
            {"n_estimators": [2, 4]},
            "7745862ac57b43adec4c8d0ec4e44dcd",
            True,
        ),
    ],
)
def test_only_tasks_that_format_1_got_wrong_are_stale(kind, use, grid, released, kept):
    [planned] = plan_studies(load_experiment(config(kind, MOONS, {use: {"grid": grid}})))
    assert (planned.tasks[0].key == released) == kept


def test_a_degenerate_nu_svm_is_marked_and_has_no_score(tmp_path):
    model = {"use": "nu_svm", "params": {"gamma": 0.2}}
    X, y, *_ = first_fold(generate("circles", n=150, noise=0.3))
    plain = make_pipeline(StandardScaler(), NuSVC(nu=0.05, gamma=0.2)).fit(X, y)
    assert 1 - plain.score(X, y) > 0.05  # which no true solution allows
    grid = study(tmp_path / "a", "grid", MIXED, {"nu": model | {"grid": {"nu": [0.05, 0.7]}}})
    assert [score is None for score in grid.records[0]["test_accuracy"]] == [True, False]
    assert [(k[:10], v) for k, v in grid.records[0]["remarks"].items()] == [("degenerate", [0])]
    assert grid.heading["choices"]["circles"]["nu"] == {"best": 1}
    for kind in ("boundaries", "comparison"):
        found = study(tmp_path / kind, kind, MIXED, {"nu": model | {"grid": {"nu": [0.05]}}})
        assert {record["status"] for record in found.records} == {"degenerate"}


def test_a_degenerate_choice_gives_way_to_the_next_best():
    models = {"nu_svm": {"params": {"gamma": 0.2}, "grid": {"nu": [0.05, 0.7, 0.8]}}}
    [planned] = plan_studies(load_experiment(config("comparison", MIXED, models)))
    recipe, table = planned.tasks[0].recipe, CodedTable.of(generate("circles", n=150, noise=0.3))
    inner = list(map(CandidateScore.of, recipe.candidates, [(0.9,), (0.7,), (0.8,)]))
    with pytest.warns(UserWarning, match="gave way"):
        assert next_best(recipe, inner, table, 0).params["nu"] == 0.8
    assert next_best(recipe, inner[1:], table, 0) is recipe


def test_several_classes_and_a_loss(tmp_path):
    X, y, X_test, y_test = first_fold(load_dataset("vehicle4"))
    plain = [
        make_pipeline(StandardScaler(), LogisticRegression(C=C, max_iter=1000)).fit(X, y)
        for C in (0.001, 1)
    ]
    losses = [log_loss(y_test, each.predict_proba(X_test)) for each in plain]
    models = {"logistic": {"grid": {"C": [0.001, 1]}}}
    grid = study(tmp_path / "a", "grid", "vehicle4", models, metric="log_loss")
    assert grid.records[0]["test_log_loss"] == pytest.approx(losses, abs=1e-5)
    assert grid.heading["choices"]["vehicle4"]["logistic"]["best"] == np.argmin(losses)
    assert grid.metric.lower_is_better
    nested = study(tmp_path / "b", "comparison", "vehicle4", models, metric="log_loss").records[0]
    assert nested["log_loss"] == pytest.approx(losses[1], abs=1e-5)
    assert nested["confusion"] == confusion_matrix(y_test, plain[1].predict(X_test)).tolist()


def test_a_grid_calibrates_a_model_without_probabilities_as_an_experiment_does(tmp_path):
    grid = study(
        tmp_path / "a", "grid", MOONS, {"svm_rbf": {"grid": {"C": [1, 9]}}}, metric="brier"
    )
    models = {"svm_rbf": {"params": {"C": 9}, "grid": {}}}
    nested = study(tmp_path / "b", "comparison", MOONS, models, metric="brier")
    assert grid.records[0]["test_brier"][1] == nested.records[0]["brier"]


def test_a_search_gives_an_experiments_scores_and_verifies(tmp_path):
    models = {"tree": {"search": {"trials": 3}}}
    given = config("comparison", MOONS, models, metric="cost", costs={"fp": 1, "fn": 5})
    given |= {"datasets": [MOONS], "models": models}
    given["protocol"]["outer"] = {"folds": 2}
    results = tiny.run(given, tmp_path)
    costs = [record["cost"] for record in read_studies(results.folder)["s"].records]
    assert costs == pytest.approx(results.scores["cost"].tolist(), abs=1e-6)
    verdict = tiny.verify(results.folder)
    assert (verdict.recomputed, verdict.differences) == (4, [])


def test_a_users_files_among_the_studies_are_left_alone(tmp_path):
    folder = tmp_path / "tiny" / "studies"
    folder.mkdir(parents=True)
    for name in ("01-s.json", "02-notes.json"):
        (folder / name).write_text('{"mine": 1}')
    given = config("comparison", MOONS, {"stump": None})
    with pytest.raises(InputError, match=r"01-s\.json was not written by ensembench"):
        tiny.run(given, tmp_path)
    assert not (tmp_path / "tasks").exists()
    assert list(read_studies(tiny.run(given, tmp_path, replace=True).folder)) == ["s"]
    assert json.loads((folder / "02-notes.json").read_text()) == {"mine": 1}
