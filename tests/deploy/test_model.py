"""The exported model as a scikit-learn estimator."""

import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import is_classifier, is_regressor
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer, r2_score, roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ensembench import InputError
from ensembench.deploy import model as model_module
from ensembench.deploy import model_file

FEATURES = ["plan", "spend", "noise"]


def test_the_classes_are_sorted_so_that_column_one_is_what_metrics_assume(churn):
    model, X, y = churn.model, churn.rows[FEATURES], churn.rows["status"]
    assert (is_classifier(model), model.classes_.tolist()) == (True, ["churned", "stayed"])
    auc = roc_auc_score(y, model.predict_proba(X)[:, 1])
    assert get_scorer("roc_auc")(model, X, y) == pytest.approx(auc)
    assert auc > 0.9
    positive = model.score_samples(X) >= model.best_params_["threshold"]
    assert (positive == (model.predict(X) == "churned")).all()


def test_it_works_in_inspection_and_calibration(churn):
    model, X, y = churn.model, churn.rows[FEATURES], churn.rows["status"]
    found = permutation_importance(model, X, y, scoring="neg_log_loss", n_repeats=1, random_state=0)
    assert found.importances_mean.argmax() == 1
    [stays] = partial_dependence(model, X, ["spend"], grid_resolution=3)["average"]
    assert stays[0] > 0.9 > 0.5 > stays[-1]
    calibrated = CalibratedClassifierCV(FrozenEstimator(model), cv=2).fit(X, y)
    auc = get_scorer("roc_auc")
    assert auc(calibrated, X, y) == pytest.approx(auc(model, X, y))


def test_it_cannot_be_cross_validated_on_its_training_rows(churn):
    with pytest.raises(TypeError, match="cannot be fitted again"):
        cross_val_score(churn.model, churn.rows, churn.rows["status"], error_score="raise")


def test_a_model_with_no_probabilities_has_margins_for_the_second_class(deploy, customers):
    source = {"positive": "churned"}
    model = deploy(customers, "status", ["svm_linear"], source=source, metric="accuracy").model
    assert not hasattr(model, "predict_proba")
    assert (
        (model.decision_function(customers) > 0) == (model.predict(customers) == "stayed")
    ).all()
    assert "the score of churned" in model.reasons(customers[:1], 1).iloc[0, 0]


@pytest.mark.filterwarnings("ignore:.*these are different classes")
@pytest.mark.parametrize(
    "labels", [[9, 10, 2], [True, False], ["b", "a", "C"], ["1.1", "1.10", "2"]], ids=str
)
def test_labels_and_probabilities_are_those_of_plain_scikit_learn(deploy, labels):
    generator = np.random.default_rng(0)
    y = np.array(labels)[classes := generator.integers(len(labels), size=90)]
    X = pd.DataFrame(generator.normal(size=(90, 2)) + classes[:, None], columns=["a", "b"])
    model = deploy(X.assign(y=y), "y", ["logistic"], metric="accuracy").model
    plain = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y)
    assert model.classes_.tolist() == plain.classes_.tolist()
    assert model.predict_proba(X) == pytest.approx(plain.predict_proba(X), abs=2e-3)
    assert model.predict(X.to_numpy()).tolist() == plain.predict(X).tolist()


def test_a_regressor_scores_and_gives_intervals_that_widen_with_their_coverage(homes):
    model, rows, y = homes.model, homes.rows, homes.rows["price"]
    assert is_regressor(model)
    assert model.score(rows, y) == r2_score(y, model.predict(rows)) > 0.95
    usual, half = model.predict_interval(rows), model.predict_interval(rows, coverage=0.5)
    assert ((usual[:, 0] < half[:, 0]) & (half[:, 1] < usual[:, 1])).all()
    assert y.between(*usual.T).mean() > 0.88


def test_the_file_holds_none_of_the_training_texts(homes):
    content = homes.file.read_bytes()
    assert not any(note.encode() in content for note in homes.rows["notes"])


def test_an_array_of_another_width_is_refused(churn):
    with pytest.raises(InputError, match="2 columns, and the model 3"):
        churn.model.predict(np.zeros((5, 2)))


def test_a_model_of_a_later_release_is_refused_in_words(churn, cli, monkeypatch):
    model = churn.model
    with monkeypatch.context() as later:
        later.setattr(model_module, "FORMAT", 99)
        joblib.dump(model, "copy.joblib")
        later.setattr(model_file, "FORMAT", 99)
        # The words come before a class that this release lacks is missed.
        content = model_file.pickled(model, []).replace(b"deploy.model", b"deploy.later")
    with pytest.raises(InputError, match=r"format 99.*Upgrade"):
        pickle.loads(content)
    status, _, err = cli("predict", "copy.joblib", "new.csv")
    assert (status, "format 99" in err) == (2, True)
