"""Reasons for one row, against Shapley values that are computed from their definition."""

import re
from itertools import product
from math import comb

import numpy as np
import pandas as pd
import pytest

from ensembench.deploy.shapley import Explainer


def exact_shapley(function, rows, background):
    """Every coalition of columns, each with every row of the background."""
    width, values = rows.shape[1], np.zeros(rows.shape)
    own = rows.loc[rows.index.repeat(len(background))].reset_index(drop=True)
    others = pd.concat([background] * len(rows), ignore_index=True)
    for members in product([False, True], repeat=width):
        mixed = others.assign(**own.loc[:, list(members)])
        worth, size = np.reshape(function(mixed), (len(rows), -1)).mean(axis=1), sum(members)
        for column, inside in enumerate(members):
            weight = 1 / (width * comb(width - 1, size - inside))
            values[:, column] += weight * worth if inside else -weight * worth
    return values


def table(rows, width):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, width))).add_prefix("x")


def estimated(function, X, rows):
    def outputs(frame):
        return np.asarray(function(frame))[:, None]

    return Explainer.of(X, outputs, seed=0).values(rows, outputs)[:, :, 0]


def relative_error(found, exact):
    return np.linalg.norm(found - exact) / np.linalg.norm(exact)


def test_effects_that_add_up_are_exact():
    def function(X):
        return X["x0"] ** 2 - 3 * (X["x1"] > 1) + X["x2"].fillna(4) + 2 * (X["kind"] == "a")

    X = table(60, 4).assign(kind=["a", "a", "b"] * 20, x2=lambda t: t["x2"].mask(t["x3"] > 1))
    assert estimated(function, X, X[:8]) == pytest.approx(exact_shapley(function, X[:8], X))


def test_a_wide_tables_effects_that_add_up_are_exact():
    X, weights = table(100, 60), np.random.default_rng(1).normal(size=60)
    found = estimated(lambda rows: rows @ weights, X, X[:10])
    assert found == pytest.approx(((X[:10] - X.mean()) * weights).to_numpy())


def test_a_wide_tables_dates_categories_and_missing_values_count_too():
    def function(X):
        days = (X["day"] - pd.Timestamp("2020-01-01")).dt.days.fillna(-500)
        return X.iloc[:, :15].sum(axis=1) + days / 20 + 9 * (X["kind"] == "a") + X["kind"].isna()

    days = pd.Series(pd.date_range("2020-01-01", periods=60, freq="5D"))
    X = table(60, 15).assign(day=days.mask(days.index < 5), kind=["a", "b", None] * 20)
    found = estimated(function, X, X)
    centred = (function(X) - function(X).mean()).to_numpy()
    assert found.sum(axis=1) == pytest.approx(centred, abs=0.02 * centred.std())
    assert found[:3, -1] == pytest.approx(np.array([9, 0, 1]) - 10 / 3, abs=0.01)


def test_interactions_are_shared_nearly_as_they_should_be():
    def function(X):
        return X["x0"] + X["x1"] * X["x2"] + np.maximum(X["x0"], X["x3"])

    X = table(100, 4)
    assert relative_error(estimated(function, X, X[:30]), exact_shapley(function, X[:30], X)) < 0.2


def test_a_text_of_a_wide_table_is_measured_although_none_is_kept():
    def outputs(X):
        return (X.iloc[:, :-1].sum(axis=1) + 50 * X["text"].str.contains("bad")).to_numpy()[:, None]

    X = table(40, 20).assign(text=[f"{'bad' if n < 4 else 'fine'} {n}" for n in range(40)])
    explainer = Explainer.of(X, outputs, seed=0, texts=["text"])
    assert explainer.values(X[:1].assign(text="so bad"), outputs)[0, -1, 0] == pytest.approx(45)


@pytest.mark.parametrize("width", [1, 3, 7, 11, 12, 40])
def test_a_row_costs_at_most_45_predictions_and_depends_on_no_other(width):
    asked = []

    def outputs(X):
        asked.append(len(X))
        return np.tanh(X.to_numpy().sum(axis=1, keepdims=True))

    X = table(30, width)
    explainer = Explainer.of(X, outputs, seed=0)
    asked.clear()
    together = explainer.values(X, outputs)
    assert sum(asked) <= 45 * len(X)
    assert explainer.values(X[7:8], outputs) == pytest.approx(together[7:8])


def test_an_ensembles_contributions_are_near_its_exact_shapley_values(churn):
    model, X = churn.model, churn.rows[["plan", "spend", "noise"]]
    exact = exact_shapley(lambda rows: model.predict_proba(rows)[:, 0], X[:20], X)
    found = model.contributions(X[:20])
    assert list(found.columns) == list(X.columns)
    assert relative_error(found.to_numpy(), exact) < 0.25
    assert (found.abs().to_numpy().argmax(axis=1) == abs(exact).argmax(axis=1)).mean() >= 0.9


def test_the_command_names_columns_values_and_directions(churn, predict):
    rows = churn.rows[:2].assign(spend=[81.5, 25], plan=["basic", "pro"])
    _, written, _ = predict(churn, rows, "--reasons", 4)
    assert re.fullmatch(r"spend = 81\.5 raises p_churned by 0\.\d\d?", written["reason_1"][0])
    assert written["reason_1"][1].startswith("spend = 25 lowers p_churned by")
    assert written["reason_4"].tolist() == ["", ""]
    assert written.filter(like="reason").to_dict() == churn.model.reasons(rows, 4).to_dict()


def test_a_quantitys_reasons_are_in_its_unit_and_speak_of_new_texts(homes):
    row = homes.rows[:1].assign(area="195 sqm", notes="sadly it has damp walls", sold="13/05/2023")
    first, second, *others = homes.model.reasons(row, 5).iloc[0]
    amount = first.removeprefix("area = 195 sqm raises the prediction by ")
    mean_area = homes.rows["area"].str.removesuffix(" sqm").astype(float).mean()
    assert float(amount) == pytest.approx(2000 * (195 - mean_area), rel=0.1)
    assert second.startswith("notes = sadly it has damp walls lowers the prediction by")
    assert any(reason.startswith("sold = 2023-05-13 ") for reason in others)


def test_with_more_classes_the_predicted_one_is_explained(deploy):
    X = table(90, 2)
    y = np.array(["low", "mid", "high"])[np.digitize(X["x0"] + X["x1"] / 3, [-0.5, 0.5])]
    model = deploy(X.assign(y=y), "y", ["logistic"], metric="accuracy").model
    reasons = model.reasons(pd.DataFrame({"x0": [-2.0, 2.0], "x1": 0.0}), 1)["reason_1"]
    assert reasons[0].startswith("x0 = -2 raises p_low")
    assert reasons[1].startswith("x0 = 2 raises p_high")
