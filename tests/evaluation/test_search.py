"""`search:`, calibration and the ensemble, against plain libraries and on pure noise."""

from dataclasses import replace

import lightgbm
import numpy as np
import pytest
from plain_sklearn import pipeline
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold
from tasks import holdout, mixed_table, recipe, run_search, run_task, searching, table, trials_of

from ensembench.core.prediction import Prediction
from ensembench.evaluation.ensemble import combine
from ensembench.evaluation.final import Pick, fit_final
from ensembench.evaluation.recipe import CodedTable, Recipe, Search
from ensembench.evaluation.task import evaluate, evaluate_together
from ensembench.evaluation.trials import select_best_trial
from ensembench.models.catalogue import CATALOGUE
from ensembench.models.fitted import Query
from ensembench.models.reference import ModelReference
from ensembench.models.spaces import draw_points, linear, log
from ensembench.models.trainer import Trainer

ENSEMBLE = Recipe(ModelReference("ensemble"), metric="log_loss")


def test_lightgbm_is_the_mean_of_its_early_stopped_fold_models():
    data = table(300)
    train, test = holdout(data)
    X, y, ours = data.X[train], data.y[train], searching("lightgbm", 3, metric="log_loss")
    inner, outer = [], []
    for candidate in ours.candidates:
        losses, answers = [], []
        for fit, held in StratifiedKFold(3, shuffle=True, random_state=7).split(X, y):
            plain = lightgbm.LGBMClassifier(
                n_estimators=1000, random_state=7, verbose=-1, n_jobs=1, **candidate
            ).set_params(subsample_freq=int("subsample" in candidate))
            stop = lightgbm.early_stopping(30, verbose=False)
            plain.fit(X[fit], y[fit], eval_X=X[held], eval_y=y[held], callbacks=[stop])
            losses.append(log_loss(y[held], plain.predict_proba(X[held])))
            answers.append(plain.predict_proba(data.X[test]))
        inner.append(np.mean(losses))
        outer.append(log_loss(data.y[test], np.mean(answers, axis=0)))
    outcome = run_search(ours, data)
    assert [each.mean for each in outcome.inner] == pytest.approx(inner)
    assert outcome.params == ours.candidates[np.argmin(inner)]
    assert outcome.metrics["log_loss"] == pytest.approx(outer[np.argmin(inner)])
    expected = [outer[np.argmin(inner[:count])] for count in (1, 2, 3)]
    assert [step.tuned for step in outcome.budget] == pytest.approx(expected)
    assert outcome.complexity < 200


def test_fewer_trials_are_a_prefix_and_the_first_is_the_default():
    space = CATALOGUE["xgboost"].space
    few, many = (Search(trials, space, seed=3).candidates({}) for trials in (4, 9))
    assert (few[0], many[:4], len(many)) == ({}, few, 9)
    assert Search(4, dict(reversed(space.items())), seed=3).candidates({}) == few
    assert Search(4, space, seed=4).candidates({}) != few


def test_draws_follow_their_distributions():
    space = {
        "a": log(0.01, 100.0),
        "b": linear(2, 5, whole=True),
        "c": ["x", None],
        "d": log("1/d", "4/d"),
    }
    points = draw_points(space, 1000, seed=0)
    a, b, c, d = ([point[name] for point in points] for name in space)
    assert np.quantile(np.log10(a), [0, 0.25, 0.5, 1]) == pytest.approx([-2, -1, 0, 2], abs=0.2)
    assert np.bincount(b)[2:] / 1000 == pytest.approx([0.25] * 4, abs=0.05)
    assert set(c) == {"x", None}
    assert all(1 <= float(each.removesuffix("/d")) <= 4 for each in d)
    assert len(draw_points({"c": [1, 2]}, 10, seed=0)) == 2


# Small, so that every entry can be tried; none of these is in a space.
SMALL = {
    "mlp": {"max_iter": 60, "batch_size": 32},
    "easy_ensemble": {"n_estimators": 2},
    "hist_gradient_boosting": {"max_iter": 15},
    "fourier_boost": {"max_rounds": 15},
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CATALOGUE)
def test_every_model_searches_three_classes_with_categories_and_gaps(name):
    model, data = CATALOGUE[name], mixed_table(classes=3)
    params = SMALL.get(name, {"n_estimators": 15} if model.first_members or model.stopping else {})
    ours = searching(name, 2, params=params, metric="log_loss", inner_folds=2)
    outcome = run_search(ours, data)
    assert outcome.status == "ok", outcome.note
    assert [each.mean is not None for each in outcome.inner] == [True] * (1 + bool(model.space))
    assert outcome.test.prediction.proba.sum(axis=1) == pytest.approx(1, abs=1e-5)
    assert outcome.metrics["roc_auc"] > (0.65 if name != "majority" else 0.49)
    assert set(model.space) <= model.parameter_names({})
    assert None not in (model.look, model.demo)


@pytest.mark.parametrize("name", ["lightgbm", "xgboost", "hist_gradient_boosting", "catboost"])
def test_a_searching_booster_reads_a_gap_as_information(name):
    generator = np.random.default_rng(0)
    y = generator.integers(2, size=300)
    # Imputing would hide the gaps among the values, which are all the median.
    data = CodedTable(np.column_stack([np.where(y, np.nan, 1.0), generator.normal(size=300)]), y)
    size = {CATALOGUE[name].stopping.parameter: 20}
    assert run_search(searching(name, 1, params=size), data).metrics["accuracy"] == 1
    assert run_task("tree", data).metrics["accuracy"] < 0.7


def test_a_calibrated_svm_is_scikit_learns():
    data = table(400)
    train, test = holdout(data)
    folds = StratifiedKFold(3, shuffle=True, random_state=7)
    plain = CalibratedClassifierCV(pipeline("svm_rbf", 7), cv=folds, ensemble=False)
    expected = plain.fit(data.X[train], data.y[train]).predict_proba(data.X[test])
    for_the_metric = run_task("svm_rbf", data, metric="log_loss")
    asked = run_task("svm_rbf", data, strategy="calibrated")
    assert for_the_metric.test.prediction.proba == pytest.approx(expected, abs=1e-3)
    assert asked.test.prediction.proba == pytest.approx(expected, abs=1e-3)
    assert ("calibrated" in for_the_metric.note, asked.note) == (True, "")
    untouched = run_task("svm_rbf", data)
    assert "log_loss" not in untouched.metrics
    assert untouched.metrics["accuracy"] == for_the_metric.metrics["accuracy"]


@pytest.mark.parametrize("classes", [2, 3])
def test_calibration_mends_an_overconfident_model(classes):
    data = mixed_table(classes, rows=600)
    data = replace(data, X=np.tile(data.X[:, :2], 8), categorical=())
    plain, calibrated = (run_task("naive_bayes", data, strategy=s) for s in ("none", "calibrated"))
    assert calibrated.metrics["log_loss"] < 0.7 * plain.metrics["log_loss"]


def test_strategies_that_act_after_the_fit_share_it(monkeypatch):
    data, fits, fit = table(), [], Trainer.fit
    grid = {"grid": {"C": [0.01, 1]}, "metric": "f1"}
    recipes = [recipe("logistic", strategy=s, **grid) for s in ("none", "threshold", "calibrated")]
    assert len({each.fit_fingerprint for each in recipes}) == 1
    alone = [evaluate(each, data, holdout(data), 7) for each in recipes]
    monkeypatch.setattr(Trainer, "fit", lambda *given: fits.append(1) or fit(*given))
    together = evaluate_together(recipes, data, holdout(data), 7)
    assert len(fits) == 2 * 3 + len({each.params["C"] for each in alone})
    for one, other in zip(alone, together, strict=True):
        assert (one.metrics, one.inner, one.params) == (other.metrics, other.inner, other.params)


def members_on(data, split=None):
    split = split or holdout(data)
    searches = {name: searching(name, 4) for name in ("tree", "svm_rbf", "lightgbm")}
    members = {
        f"{name}#{number}": trial
        for name, each in searches.items()
        for number, trial in enumerate(trials_of(each, data, split))
    }
    grid = recipe("knn", grid={"n_neighbors": [1, 9]}, keeps_oof=True)
    return searches, grid, members | {"knn": evaluate(grid, data, split, 7)}


@pytest.mark.slow
@pytest.mark.parametrize("classes", [2, 3])
def test_on_pure_noise_everything_stays_at_chance(classes):
    generator = np.random.default_rng(0)
    data = CodedTable(
        generator.normal(size=(1500, 4)), np.arange(1500) % classes, n_classes=classes
    )
    searches, _, members = members_on(data, holdout(data, 0.8))
    outcomes = []
    for strategy, metric in [("none", "roc_auc"), ("threshold", "mcc"), ("calibrated", "log_loss")]:
        how = {"strategy": strategy, "metric": metric}
        outcomes.append(combine(replace(ENSEMBLE, **how), members, data))
        for name, each in searches.items():
            trials = [members[f"{name}#{number}"] for number in range(4)]
            outcomes.append(select_best_trial(replace(each, **how), trials, data))
    # Three standard errors, on 1,200 test rows.
    assert [each.metrics["roc_auc"] for each in outcomes] == [pytest.approx(0.5, abs=0.05)] * 12
    assert max(each.metrics["accuracy"] for each in outcomes) < 1 / classes + 0.043
    assert min(each.metrics["log_loss"] for each in outcomes) > np.log(classes) - 0.004
    # The selection does fit the noise of the inner rows; it is the outer ones that it cannot.
    assert outcomes[0].inner_score > outcomes[0].metrics["roc_auc"]


@pytest.mark.parametrize("classes", [2, pytest.param(3, marks=pytest.mark.slow)])
def test_the_ensemble_never_sees_the_outer_rows_and_can_be_fitted_again(classes):
    data = mixed_table(classes)
    train, test = holdout(data)
    searches, grid, members = members_on(data)
    ours = replace(ENSEMBLE, strategy="threshold")
    outcome = combine(ours, members, data)
    weights = {name: weight for name, weight in outcome.params.items() if name in members}
    assert (sum(weights.values()), len(weights) > 1) == (pytest.approx(1), True)

    noise = Prediction.from_proba(np.random.default_rng(0).dirichlet([1] * classes, len(test)))
    spoilt = {
        name: replace(each, test=replace(each.test, y=each.test.y[::-1], prediction=noise))
        if each.test.prediction.proba is not None
        else replace(each, test=replace(each.test, y=each.test.y[::-1]))
        for name, each in members.items()
    }
    assert combine(ours, spoilt, data).params == outcome.params

    picks = [
        Pick(searches[model], searches[model].candidates[int(number)], weight)
        if number
        else Pick(grid, members["knn"].params, weight)
        for name, weight in weights.items()
        for model, _, number in [name.partition("#")]
    ]
    again = fit_final(ours, picks, {}, data.take(train), 7).predict(Query(data.X[test]))
    assert again.proba == pytest.approx(outcome.test.prediction.proba)
    assert again.labels.tolist() == outcome.test.prediction.labels.tolist()
