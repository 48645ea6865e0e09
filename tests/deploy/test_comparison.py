"""From `compare` or `run` to the exported model."""

import json

import joblib
import numpy as np
import pandas as pd
import pytest

import ensembench

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_workers")]
COMPARE = ["compare", "churn.csv", "--target", "status", "--positive", "churned", "--drop", "id"]
COMPARE += ["--effort", "quick", "--no-report", "--jobs", "1"]


def test_an_imbalanced_table_gets_thresholds_and_the_importance_of_its_own_columns(cli, customers):
    customers.to_csv("churn.csv", index=False)
    assert cli(*COMPARE, "--models", "logistic,svm_linear,ensemble")[0] == 0
    results = ensembench.load_results("results/churn")
    assert set(results.scores["strategy"]) == {"threshold"}
    cuts = results.params.assign(shown=results.details["threshold"])
    assert cuts["shown"].between(0, 1).all()
    rows = results.predictions().merge(cuts, on=["model", "split"])
    assert (rows["y_pred"] == (rows["p_churned"] >= rows["shown"])).all()

    importance = pd.read_csv("results/churn/importance.csv")
    assert list(importance.columns) == ["column", "importance", "std"]
    assert importance["column"].tolist() == ["spend", "plan", "noise"]
    assert abs(importance["importance"][2]) < 0.03 < 0.3 < importance["importance"][0]
    effects = results.effects
    spend, plan = (effects[effects["column"] == name] for name in ("spend", "plan"))
    assert spend["probability"].iloc[0] < 0.05 < 0.7 < spend["probability"].iloc[-1]
    assert plan.set_index("value")["probability"].idxmax() == "basic"


def test_costs_choose_the_threshold_and_the_exported_model(cli, customers):
    customers.to_csv("churn.csv", index=False)
    cuts = []
    for option in ("--cost-fn", "--cost-fp"):
        assert cli(*COMPARE, "--models", "logistic,majority", option, 6)[0] == 0
        results = ensembench.load_results("results/churn")
        cuts.append(results.details.query("model == 'logistic'")["threshold"].median())
    # With endless rows and calibrated probabilities they would be 1/7 and 6/7.
    assert cuts[0] < 0.3 < 0.6 < cuts[1]
    assert "Fitted logistic + threshold" in cli("export", "results/churn")[1]


def test_a_frame_model_encodes_inside_the_folds_and_sees_new_text(cli, tmp_path, customers):
    rows = customers.assign(spend=lambda t: t["spend"].mask(t.index % 9 == 0))
    rows.to_csv("churn.csv", index=False)
    (tmp_path / "mine.py").write_text(
        "from sklearn.pipeline import Pipeline\n"
        "from sklearn.preprocessing import FunctionTransformer, StandardScaler\n"
        "from sklearn.tree import DecisionTreeClassifier\n"
        "def encode(X):\n"
        "    assert list(X.columns) == ['plan', 'spend', 'noise']\n"
        "    return X.assign(plan=X['plan'].str.startswith('b'), noise=X['spend'].isna())\n"
        "def make():\n"
        "    steps = [('encode', FunctionTransformer(encode)), ('scale', StandardScaler())]\n"
        "    return Pipeline([*steps, ('tree', DecisionTreeClassifier(min_samples_leaf=9))])\n"
    )
    (tmp_path / "c.yaml").write_text(
        "datasets: [{path: churn.csv, target: status, positive: churned, drop: id}]\n"
        "metric: accuracy\nprotocol: {outer: {folds: 2}}\n"
        "strategies: [none, oversample, smote]\nmodels:\n"
        "  mine: {use: mine.py:make, input: frame, grid: {scale: [null, passthrough]}}\n"
    )
    status, _, err = cli("run", "c.yaml", "--no-report")
    assert (status, "smote is not applicable to mine" in err) == (0, True)
    inner = ensembench.load_results("results/c").inner_cv
    assert [json.loads(each)["scale"] for each in inner["params"][:2]] == [None, "passthrough"]
    assert (inner["mean_score"] > 0.8).all()
    assert cli("export", "results/c", "--strategy", "none", "-o", "m.joblib")[0] == 0
    model = joblib.load("m.joblib")
    basic, bronze, pro = (
        model.predict_proba(rows.assign(plan=p)) for p in ("basic", "bronze", "pro")
    )
    assert (np.array_equal(basic, bronze), np.array_equal(basic, pro)) == (True, False)


@pytest.mark.parametrize(("positives", "folds"), [(30, 8), (6, 6)])
def test_the_export_has_more_fold_models_if_there_is_room(cli, no_workers, positives, folds):
    x = np.random.default_rng(0).normal(size=80)
    pd.DataFrame({"x": x, "y": (np.arange(80) < positives).astype(int)}).to_csv(
        "t.csv", index=False
    )
    options = ["--models", "stump", "--effort", "quick", "--metric", "log_loss", "--no-report"]
    assert cli("compare", "t.csv", "--target", "y", *options)[0] == 0
    assert cli("export", "results/t", "-o", "t.joblib")[0] == 0
    assert len(joblib.load("t.joblib").predictor.final.model.members) == folds
