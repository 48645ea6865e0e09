"""From a table to a decision: `compare`, `export` and `predict`."""

import io
import json
import os
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.inspection import permutation_importance
from sklearn.metrics import get_scorer, roc_auc_score

import ensembench
from ensembench.cli import main
from ensembench.config.proposal import EFFORTS, CompareOptions, propose
from ensembench.datasets.sources import FileSource

pytestmark = pytest.mark.slow
COMPARE = ["compare", "churn.csv", "--target", "status", "--positive", "churned", "--drop", "id"]
COMPARE += ["--effort", "quick", "--no-report", "--jobs", "1"]


def customers(rows=400):
    generator = np.random.default_rng(0)
    plan, spend = generator.choice(["basic", "élite", "pro"], rows), generator.normal(size=rows)
    left = (plan == "basic") + 2 * spend + generator.normal(size=rows) > 2.5
    return pd.DataFrame(
        {
            "id": [f"{row:05}" for row in range(rows)],
            "plan": plan,
            "spend": (50 + 10 * spend).round(2),
            "noise": generator.normal(size=rows).round(3),
            "status": np.where(left, "churned", "stayed"),
        }
    )


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A comparison and its exported ensemble."""
    folder, before = tmp_path_factory.mktemp("project"), Path.cwd()
    customers().to_csv(folder / "churn.csv", index=False)
    os.chdir(folder)
    try:
        assert main([*COMPARE, "--models", "logistic,tree,svm_linear,ensemble"]) == 0
        assert (
            main(["export", "results/churn", "--model", "ensemble", "-o", "m.joblib", "-j1"]) == 0
        )
    finally:
        os.chdir(before)
    return folder


@pytest.fixture
def predict(project, cli):
    def call(rows, *more, **saving):
        rows.to_csv("new.csv", index=False, **saving)
        status, out, err = cli("predict", project / "m.joblib", "new.csv", *more)
        return status, pd.read_csv(io.StringIO(out), dtype={"id": str}) if out else None, err

    return call


def test_an_imbalanced_table_gets_thresholds_as_probabilities(project):
    results = ensembench.load_results(project / "results/churn")
    assert set(results.scores["strategy"]) == {"threshold"}
    cuts = results.params.assign(shown=results.details["threshold"])
    assert cuts["shown"].between(0, 1).all()
    rows = results.predictions().merge(cuts, on=["model", "split"])
    assert (rows["y_pred"] == (rows["p_churned"] >= rows["shown"])).all()


def test_importance_is_of_the_users_own_columns(project):
    importance = pd.read_csv(project / "results/churn/importance.csv")
    assert list(importance.columns) == ["column", "importance", "std"]
    assert importance["column"].tolist() == ["spend", "plan", "noise"]
    assert abs(importance["importance"][2]) < 0.03 < 0.3 < importance["importance"][0]
    effects = ensembench.load_results(project / "results/churn").effects
    spend, plan = (effects[effects["column"] == name] for name in ("spend", "plan"))
    assert spend["probability"].iloc[0] < 0.05 < 0.7 < spend["probability"].iloc[-1]
    assert plan.set_index("value")["probability"].idxmax() == "basic"


def test_predict_gives_the_models_answers_however_the_file_was_saved(project, predict):
    rows, model = customers(), joblib.load(project / "m.joblib")
    status, answers, err = predict(rows, "--keep", "id")
    assert (status, err) == (0, "")
    assert list(answers.columns) == ["id", "prediction", "p_stayed", "p_churned"]
    assert answers["id"].tolist() == rows["id"].tolist()
    assert answers["prediction"].tolist() == model.predict(rows).tolist()
    assert answers[["p_churned", "p_stayed"]].to_numpy() == pytest.approx(model.predict_proba(rows))
    shuffled = rows[["noise", "spend", "id", "plan"]]
    again = predict(shuffled, "--keep", "id", sep=";", decimal=",", encoding="utf-16")[1]
    assert again.equals(answers)


def test_no_rows_in_gives_no_rows_out(predict):
    status, answers, _ = predict(customers().head(0))
    assert (status, answers.shape) == (0, (0, 3))


def test_a_missing_column_is_named_and_nothing_is_written(predict, tmp_path):
    status, answers, err = predict(customers().drop(columns="spend"), "-o", "out.csv")
    assert (status, answers, "'spend'" in err) == (2, None, True)
    assert [path.name for path in tmp_path.iterdir()] == ["new.csv"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (
            {"plan": lambda t: t["plan"].mask(t.index < 2, "gold")},
            "'plan' has unseen categories in 2 of 400 rows, such as 'gold'",
        ),
        ({"plan": lambda t: t["plan"].str[0]}, "Nearly all its values have changed"),
        ({"spend": lambda t: t["spend"] * 100}, "nearly all values of 'spend' have changed"),
        ({"spend": np.nan}, "'spend' is empty in 400 of 400 rows"),
    ],
)
def test_rows_unlike_the_training_rows_get_a_warning(predict, change, words):
    status, answers, err = predict(customers().assign(**change))
    assert (status, len(answers), err.count("warning:")) == (0, 400, 1)
    assert words in err


def test_a_kept_formula_stays_text(predict):
    rows = customers(2).assign(id=["=1+1", "-7"])
    assert predict(rows, "--keep", "id")[1]["id"].tolist() == ["'=1+1", "-7"]


def test_only_predictions_and_models_are_written_over(project, predict, cli):
    Path("mine.csv").write_text("a,b\n")
    assert [predict(customers(), "-o", name)[0] for name in ("new.csv", "mine.csv")] == [2, 2]
    assert cli("export", project / "results/churn", "-o", "mine.csv")[0] == 2
    assert cli("predict", "mine.csv", "new.csv")[0] == 2
    assert Path("mine.csv").read_text() == "a,b\n"
    assert [predict(customers(), "-o", "out.csv")[0] for _ in range(2)] == [0, 0]


def test_a_model_of_a_later_release_is_refused_in_words(project, cli):
    model = joblib.load(project / "m.joblib")
    model._format = 99
    joblib.dump(model, "later.joblib")
    status, _, err = cli("predict", "later.joblib", project / "churn.csv")
    assert (status, "format 99" in err) == (2, True)


@pytest.mark.usefixtures("no_workers")
@pytest.mark.parametrize("name", ["ensemble", "svm_linear"])
def test_an_exported_model_has_sorted_classes_and_works_in_scikit_learn(project, cli, name):
    assert cli("export", project / "results/churn", "--model", name, "-o", "m.joblib")[0] == 0
    plain, rows = joblib.load("m.joblib"), customers()
    X, y = rows[["plan", "spend", "noise"]], rows["status"]
    assert list(plain.classes_) == ["churned", "stayed"]
    auc = roc_auc_score(y, plain.predict_proba(X)[:, 1])
    assert get_scorer("roc_auc")(plain, X, y) == pytest.approx(auc)
    assert auc > 0.9
    found = permutation_importance(plain, X, y, scoring="neg_log_loss", n_repeats=1, random_state=0)
    assert found.importances_mean.argmax() == 1
    calibrated = CalibratedClassifierCV(FrozenEstimator(plain), cv=2).fit(X, y)
    assert get_scorer("roc_auc")(calibrated, X, y) == pytest.approx(auc)


@pytest.mark.usefixtures("no_workers")
def test_costs_choose_the_threshold_and_the_exported_model(cli):
    customers().to_csv("churn.csv", index=False)
    cuts = []
    for option in ("--cost-fn", "--cost-fp"):
        assert cli(*COMPARE, "--models", "logistic,majority", option, 6)[0] == 0
        results = ensembench.load_results("results/churn")
        cuts.append(results.details.query("model == 'logistic'")["threshold"].median())
    # With endless rows and calibrated probabilities they would be 1/7 and 6/7.
    assert cuts[0] < 0.3 < 0.6 < cuts[1]
    assert "Fitted logistic + threshold" in cli("export", "results/churn")[1]


@pytest.mark.usefixtures("no_workers")
def test_a_frame_model_encodes_inside_the_folds_and_sees_new_text(cli, tmp_path):
    rows = customers().assign(spend=lambda t: t["spend"].mask(t.index % 9 == 0))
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
        "protocol: {outer: {folds: 2}}\nstrategies: [none, oversample, smote]\nmodels:\n"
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


def test_a_users_catboost_gets_the_seed(tmp_path):
    from ensembench.models.reference import ModelReference

    (tmp_path / "mine.py").write_text(
        "from catboost import CatBoostClassifier\n"
        "def make(): return CatBoostClassifier(iterations=3)\n"
    )
    for use in ("mine.py:make", "catboost:CatBoostClassifier", "catboost"):
        model = ModelReference.find(use, tmp_path).load()
        params = model.build({"depth": 2}, seed=5, n_features=1).get_params()
        assert params.get("random_seed", params.get("random_state")) == 5
        assert (params["thread_count"], params["allow_writing_files"], params["depth"]) == (
            1,
            False,
            2,
        )
        assert ("depth" in (names := model.parameter_names({})), "dept" in names) == (True, False)


def test_a_missing_catboost_says_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.setitem(__import__("sys").modules, "catboost", None)
    with pytest.raises(ensembench.InputError, match="pip install catboost"):
        ensembench.run({"datasets": ["hayes"], "models": ["catboost"]}, results=tmp_path)


@pytest.mark.parametrize("rows", [400, 6000])
def test_a_higher_effort_holds_every_trial_of_a_lower_one(rows, tmp_path):
    from ensembench.experiment.plan import make_plan

    dataset = ensembench.Dataset("t", pd.DataFrame({"x": np.arange(rows) / 7}), np.arange(rows) % 2)
    keys = []
    for effort in EFFORTS:
        proposal = propose(
            FileSource(path="t.csv", target="y"), dataset, CompareOptions(effort=effort), tmp_path
        )
        plan = make_plan(proposal.experiment, {"t": dataset})
        keys.append({key for task in plan.tasks for key in task.trial_keys})
    assert keys[0] < keys[1] < keys[2]
