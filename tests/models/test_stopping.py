"""Early stopping under `search:`, against each library's own."""

import catboost
import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn.datasets import make_classification
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import log_loss
from sklearn.utils.class_weight import compute_class_weight

from ensembench.models.catalogue import CATALOGUE
from ensembench.models.corrections import trial_corrections
from ensembench.models.fitted import Query
from ensembench.models.notes import collect_notes
from ensembench.models.reference import ModelReference
from ensembench.models.stopping import Labelled
from ensembench.models.trainer import Setup, Trainer

X, Y = make_classification(600, 5, weights=[0.9], flip_y=0.05, class_sep=0.8, random_state=0)
TRAIN, HELD = Labelled(X[:300], Y[:300]), Labelled(X[300:], Y[300:])
BALANCED = compute_class_weight("balanced", classes=np.arange(2), y=TRAIN.y)
ODDS = BALANCED[1] / BALANCED[0]
SHALLOW = {"max_depth": 2, "learning_rate": 0.2}


def stopped(name, params, strategy="none", train=TRAIN):
    model = CATALOGUE[name]
    trainer = Trainer(train.X, train.y, Setup(strategy=strategy, scale="none", searching=True))
    with collect_notes():
        return trainer.fit(model, {model.stopping.parameter: 60} | params, stop_on=HELD)


WEIGHED = [
    *((name, s, {}) for name in ("lightgbm", "xgboost", "catboost", "hist_gradient_boosting")
      for s in ("class_weight", "oversample", "undersample", "smote")),
    ("lightgbm", "none", {"class_weight": "balanced"}),
    ("lightgbm", "none", {"is_unbalance": True}),
    ("lightgbm", "none", {"scale_pos_weight": ODDS}),
    ("xgboost", "none", {"scale_pos_weight": ODDS}),
    ("catboost", "none", {"scale_pos_weight": ODDS}),
    ("catboost", "none", {"auto_class_weights": "Balanced"}),
    ("hist_gradient_boosting", "none", {"class_weight": "balanced"}),
]  # fmt: skip


def watched_loss(fit):
    """What the library saw on the held-out rows at the round that it kept."""
    booster = fit.estimator
    if isinstance(booster, lightgbm.LGBMModel):
        return booster.evals_result_["valid_0"]["binary_logloss"][fit.rounds - 1]
    if isinstance(booster, xgboost.XGBModel):
        return booster.best_score
    if isinstance(booster, catboost.CatBoost):
        return booster.best_score_["validation"]["Logloss"]
    return -booster.booster.validation_score_[fit.rounds]


@pytest.mark.parametrize(
    ("name", "strategy", "params"), WEIGHED, ids=["-".join([n, s, *p]) for n, s, p in WEIGHED]
)
def test_the_held_out_rows_are_weighted_as_the_fit_is(name, strategy, params):
    fit = stopped(name, SHALLOW | params, strategy)
    proba = fit.confidence(Query(HELD.X))
    expected = log_loss(HELD.y, proba, sample_weight=BALANCED[HELD.y])
    assert watched_loss(fit) == pytest.approx(expected, rel=1e-4)
    assert expected != pytest.approx(log_loss(HELD.y, proba), rel=1e-3)


def gradient_boosting_losses(weights):
    plain = GradientBoostingClassifier(n_estimators=60, random_state=0, **SHALLOW)
    plain.fit(TRAIN.X, TRAIN.y, sample_weight=weights[TRAIN.y])
    stages = plain.staged_predict_proba(HELD.X)
    return np.array([log_loss(HELD.y, each, sample_weight=weights[HELD.y]) for each in stages])


def test_a_booster_that_cannot_watch_rows_keeps_the_start_with_the_least_weighted_loss():
    tried = np.unique(np.geomspace(1, 60, 16).round().astype(int))
    best = tried[gradient_boosting_losses(BALANCED)[tried - 1].argmin()]
    assert stopped("gradient_boosting", SHALLOW, "class_weight").rounds == best < 30


def rounds_run(fit):
    booster = fit.estimator
    if isinstance(booster, lightgbm.LGBMModel):
        return len(booster.evals_result_["valid_0"]["binary_logloss"])
    if isinstance(booster, xgboost.XGBModel):
        return booster.get_booster().num_boosted_rounds()
    if isinstance(booster, catboost.CatBoost):
        return len(booster.evals_result_["validation"]["Logloss"])
    return booster.booster.n_iter_


@pytest.mark.parametrize("patience", [3, 45])
@pytest.mark.parametrize(
    ("name", "parameter"),
    [
        ("lightgbm", "early_stopping_rounds"),
        ("lightgbm", "n_iter_no_change"),
        ("xgboost", "early_stopping_rounds"),
        ("catboost", "early_stopping_rounds"),
        ("catboost", "od_wait"),
        ("hist_gradient_boosting", "n_iter_no_change"),
    ],
)
def test_a_configs_own_patience_is_kept(name, parameter, patience):
    most = {CATALOGUE[name].stopping.parameter: 200}
    params = {"max_depth": 2, "learning_rate": 0.5, parameter: patience, **most}
    fit = stopped(name, params)
    assert rounds_run(fit) - fit.rounds == patience
    # With no held-out rows, the libraries would refuse a patience.
    refitted = Trainer(TRAIN.X, TRAIN.y, Setup(searching=True)).refit(CATALOGUE[name], params, fit)
    assert refitted.confidence(Query(HELD.X)) == pytest.approx(fit.confidence(Query(HELD.X)))


def test_gradient_boostings_patience_watches_the_held_out_rows():
    first_rise = np.flatnonzero(np.diff(gradient_boosting_losses(np.ones(2))) >= 0)[0] + 1
    assert stopped("gradient_boosting", SHALLOW | {"n_iter_no_change": 1}).rounds == first_rise


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("lightgbm", {"early_stopping_rounds": 0}),
        ("xgboost", {"early_stopping_rounds": 0}),
        ("hist_gradient_boosting", {"early_stopping": False}),
    ],
)
def test_stopping_can_be_turned_off(name, params):
    assert stopped(name, {"learning_rate": 0.9, "max_depth": 2, **params}).rounds == 60


@pytest.mark.slow
@pytest.mark.parametrize(("name", "rows"), [("catboost", 300), ("hist_gradient_boosting", 10_100)])
def test_a_refit_on_the_same_rows_is_the_model_that_was_stopped(name, rows):
    random = np.random.default_rng(0)
    drawn = random.integers(300, size=rows)
    train = Labelled(TRAIN.X[drawn] + random.normal(size=(rows, 5)) / 9, TRAIN.y[drawn])
    model = CATALOGUE[name]
    params = {model.stopping.parameter: 1_000, "max_depth": 3}
    fit = stopped(name, params, train=train)
    refitted = Trainer(train.X, train.y, Setup(searching=True)).refit(model, params, fit)
    assert refitted.confidence(Query(HELD.X)) == pytest.approx(fit.confidence(Query(HELD.X)))


@pytest.mark.parametrize("strategy", ["none", "undersample"])
def test_histogram_boosting_takes_a_column_that_is_empty_in_a_fold(strategy):
    late = TRAIN.X.copy()
    late[:, 4] = np.nan
    fit = stopped("hist_gradient_boosting", SHALLOW, strategy, Labelled(late, TRAIN.y))
    late[:, 4] = 1.0
    constant = stopped("hist_gradient_boosting", SHALLOW, strategy, Labelled(late, TRAIN.y))
    assert fit.confidence(Query(X)).tolist() == constant.confidence(Query(X)).tolist()


@pytest.mark.parametrize(
    ("name", "params", "strategy", "refit_rows", "expected"),
    [
        ("lightgbm", {"num_leaves": 4}, "threshold", 50_000, []),
        ("lightgbm", {}, "smote", 0, ["weighted stopping"]),
        ("lightgbm", {"unbalance": True}, "none", 0, ["weighted stopping"]),
        ("lightgbm", {"n_iter_no_change": 5}, "none", 0, ["own patience"]),
        ("adaboost", {}, "class_weight", 0, []),
        ("random_forest", {}, "class_weight", 100, []),
        ("catboost", {}, "none", 0, []),
        ("catboost", {}, "none", 100, ["refit"]),
        ("hist_gradient_boosting", {}, "none", 10_000, []),
        ("hist_gradient_boosting", {}, "none", 10_001, ["refit"]),
    ],
)
def test_only_the_trials_that_changed_get_new_keys(name, params, strategy, refit_rows, expected):
    assert trial_corrections(ModelReference(name), params, strategy, refit_rows) == expected
