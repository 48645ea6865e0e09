from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.metrics import r2_score

from ensembench.core.errors import InputError
from ensembench.models.catalogue import CATALOGUE, CATALOGUES, counterpart, why_not_for_task
from ensembench.models.fitted import Query, predict, predict_mean
from ensembench.models.notes import collect_notes
from ensembench.models.reference import ModelReference
from ensembench.models.spaces import draw_points
from ensembench.models.stopping import Labelled
from ensembench.models.strategies import STRATEGIES
from ensembench.models.trainer import Setup, Trainer, check_values

REGRESSORS = CATALOGUES["regression"]
X, Y = make_friedman1(260, 5, noise=0.5, random_state=0)
SMALL = {"n_estimators": 30, "max_rounds": 20, "min_child_samples": 10}


def r2(model, y, params):
    trainer = Trainer(X[:120], y[:120], Setup(n_classes=0, searching=True))
    with collect_notes():
        fitted = trainer.fit(model, params, stop_on=Labelled(X[120:160], y[120:160]))
    return r2_score(y[160:], predict_mean([fitted], Query(X[160:])).labels)


@pytest.mark.slow
@pytest.mark.parametrize("name", REGRESSORS)
def test_the_unit_of_the_target_makes_no_difference(name):
    model = REGRESSORS[name]
    small = {key: size for key, size in SMALL.items() if key in model.parameter_names({})}
    params = {k: v for point in draw_points(model.space, 1, 1) for k, v in point.items()} | small
    usual = r2(model, Y, params)
    assert usual > 0.1 or name == "mean"
    # Rounding breaks a tree's ties another way.
    slack = 0.1 if name in ("tree", "adaboost") else 0.03
    for y in (1e6 * Y, 1e-10 * Y, Y + 1e10):
        assert r2(model, y, params) == pytest.approx(usual, abs=slack)


@pytest.mark.parametrize("name", REGRESSORS)
def test_its_grid_and_its_space_hold_values_that_it_takes(name):
    model = REGRESSORS[name]
    assert {*model.grid, *model.space} <= model.parameter_names({})
    assert model.baseline in (None, *REGRESSORS)
    grid = [{key: value} for key, axis in model.grid.items() for value in axis]
    for params in [] if model.voters else [*grid, *draw_points(model.space, 5, 0)]:
        check_values(model.build(params, seed=0, n_features=5))


def test_a_loss_for_counts_keeps_the_targets_zero():
    assert r2(REGRESSORS["lightgbm"], 1e6 * Y, {"objective": "poisson"}) > 0.6


def test_a_constant_target_is_predicted():
    fitted = Trainer(X, np.full(len(X), 0.1), Setup(n_classes=0)).fit(REGRESSORS["svm_rbf"], {})
    assert fitted.labels(Query(X[:2])) == pytest.approx([0.1, 0.1])


def test_a_users_regressor_sees_the_target_as_it_is(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import numpy as np\nclass Geometric:\n"
        "    def fit(self, X, y): self.mean = np.exp(np.log(y).mean())\n"
        "    def predict(self, X): return np.full((len(X), 1), self.mean)\n"
    )
    model = ModelReference.find("mine.py:Geometric", tmp_path, task="regression").load()
    fitted = Trainer(X[:2], np.array([1e-9, 4e-9]), Setup(n_classes=0)).fit(model, {})
    prediction = predict(fitted, Query(X[:1]))
    assert (prediction.labels / 1e-9, prediction.proba) == (pytest.approx([2]), None)


def test_a_users_classifier_is_refused():
    reference = ModelReference.find("sklearn.svm:SVC", Path(), task="regression")
    with pytest.raises(InputError, match="SVC is a classifier"):
        reference.load().build({}, seed=0, n_features=1)


def test_what_does_not_apply_says_why():
    without = {name for name in CATALOGUE if why_not_for_task(name, "regression")}
    assert without == CATALOGUE.keys() - REGRESSORS.keys()
    assert [n for n, each in STRATEGIES.items() if not each.why_not_for_task("regression")] == [
        "none"
    ]
    with pytest.raises(InputError, match="linear takes its place"):
        ModelReference.find("logistic", Path(), task="regression")
    assert [counterpart(n, "regression") for n in ("majority", "tree")] == ["mean", "tree"]


def test_a_regressor_and_its_classifier_have_other_identities():
    assert ModelReference("tree").identity() != ModelReference("tree", task="regression").identity()


def test_the_command_lists_the_models_of_both_tasks(cli):
    classifiers, regressors = cli("models")[1].split("Models for regression")
    assert ("\nlogistic " in classifiers, "\nlogistic " in regressors) == (True, False)
    assert all(f"\n{name} " in regressors for name in REGRESSORS)
