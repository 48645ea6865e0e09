from dataclasses import replace

import numpy as np
import pytest
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tasks import holdout, recipe, regressor, searching, table

from ensembench.core.prediction import Prediction
from ensembench.evaluation.averaged import Averaged
from ensembench.evaluation.final import Pick, held_out_models
from ensembench.evaluation.importance import explain
from ensembench.evaluation.recipe import CodedTable, Search


def explained(method, data, split=None):
    split = split or (np.arange(len(data.y) // 5, len(data.y)), np.arange(len(data.y) // 5))
    found = explain(method, [([Pick(method, {})], split, 0)], data)
    effects = {column: dict(zip(*curve, strict=True)) for column, *curve in found["effects"]}
    return {column: mean for column, mean, _ in found["importance"]}, effects


def test_importance_is_that_of_scikit_learn():
    data = table(1500, positives=0.5)
    train, test = split = holdout(data, 0.6)
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(data.X[train], data.y[train])
    expected = permutation_importance(
        model, data.X[test], data.y[test], scoring="neg_log_loss", random_state=0
    ).importances_mean
    found, _ = explained(recipe("logistic", metric="log_loss"), data, split)
    assert [found[column] for column in range(5)] == pytest.approx(expected, rel=0.15, abs=0.01)


def test_fold_models_hold_out_every_row_once():
    data, search = table(), searching("tree", 1)
    models = held_out_models(search, [Pick(search, {})], data, holdout(data), 0)
    assert sorted(np.concatenate([test for _, (_, test) in models])) == [*range(160)]
    assert not any(set(train) & set(test) for _, (train, test) in models)


def test_a_quantitys_importance_and_effects_are_in_its_units():
    X = np.random.default_rng(0).normal(size=(600, 3))
    data = CodedTable(X, 1000 + 50 * X[:, 1], n_classes=0)
    found, effects = explained(regressor("linear", search=Search(1)), data)
    # The difference of two independent draws has √2 times the spread of one.
    assert found[1] == pytest.approx(50 * 2**0.5, rel=0.1)
    values, means = np.array([*effects[1]]), np.ravel([*effects[1].values()])
    assert means == pytest.approx(1000 + 50 * values, abs=1)


def test_an_effect_shows_the_rare_levels_that_matter():
    random = np.random.default_rng(0)
    levels = np.minimum(random.exponential(14, 2000).astype(int), 39)
    y = np.where(np.isin(levels, [30, 33, 37]), 5.0, 0.0) + random.normal(size=2000)
    data = CodedTable(levels[:, None].astype(float), y, categorical=(0,), n_classes=0)
    [effect] = explained(regressor("linear", search=Search(1)), data)[1].values()
    assert len(effect) == 12
    assert {level for level, [mean] in effect.items() if mean > 2.5} == {30, 33, 37}
    assert np.bincount(levels).argmax() in effect


@pytest.mark.slow
def test_a_wide_table_is_screened_and_costs_no_more_predictions(monkeypatch):
    predicted, predict = [], Averaged.predict
    monkeypatch.setattr(
        Averaged, "predict", lambda self, rows: predicted.append(len(rows.X)) or predict(self, rows)
    )
    X = np.random.default_rng(0).normal(size=(100, 3000))
    data = CodedTable(X, (X[:, 1234] > 0).astype(int))
    found, _ = explained(searching("stump", 1), data)
    assert (next(iter(found)), len(found) < 100, sum(predicted) < 5000) == (1234, True, True)


def test_screening_finds_columns_that_matter_only_together(monkeypatch):
    class Known:
        def predict(self, query):
            return Prediction.from_values(query.X[:, 17] * query.X[:, 230])

    X = np.random.default_rng(0).normal(size=(500, 300))
    split = np.arange(250), np.arange(250, 500)
    monkeypatch.setattr(
        "ensembench.evaluation.importance.held_out_models", lambda *_: [(Known(), split)]
    )
    data = replace(CodedTable(X, X[:, 17] * X[:, 230]), n_classes=0)
    found, _ = explained(regressor("linear"), data)
    assert ({c for c, mean in found.items() if mean > 0}, len(found) < 100) == ({17, 230}, True)
