import subprocess
import sys
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from commands import scores, scores_file

import ensembench
from ensembench.config.proposal import CompareOptions, propose
from ensembench.datasets.sources import FileSource
from ensembench.tables.dataset import Dataset

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_workers")]
COMPARE = ("compare", "churn.csv", "--target", "left", "--effort", "quick")
COMPARE += ("--models", "logistic,stump", "--no-report")


@pytest.fixture
def churn(tmp_path):
    generator = np.random.default_rng(0)
    plan, spend = generator.choice(["basic", "élite", "pro"], 200), generator.normal(size=200)
    left = (plan == "basic") + spend + generator.normal(size=200) / 2 > 1.2
    table = pd.DataFrame(
        {
            "customer": [f"c{row // 4}" for row in range(200)],
            "plan": plan,
            "spend": np.where(np.arange(200) % 17, spend.round(4), np.nan),
            "left": np.where(left, "yes", "no"),
        }
    )
    table.to_csv(tmp_path / "churn.csv", index=False)
    return table


def test_from_a_file_to_a_config_that_reruns(cli, tmp_path, churn, no_workers):
    status, out, err = cli(*COMPARE, "--drop", "customer")
    assert status == 0
    assert "Metric: f1, because" in out
    assert "yes" in out + err
    first = scores_file(tmp_path, "churn").read_bytes()
    computed = len(no_workers)
    assert cli("run", "results/churn/config.yaml", "--no-report")[0] == 0
    assert (len(no_workers), scores_file(tmp_path, "churn").read_bytes()) == (computed, first)

    config = tmp_path / "results/churn/config.yaml"
    config.write_text(edited := config.read_text() + "# mine\n")
    churn.to_csv("churn.csv", index=False, sep=";", decimal=",", encoding="cp1252", na_rep="?")
    assert cli(*COMPARE, "--drop", "customer")[0] == 0
    assert config.read_text() == edited
    assert (len(no_workers), scores_file(tmp_path, "churn").read_bytes()) == (computed, first)


def test_groups_stay_on_one_side(cli, churn):
    assert cli(*COMPARE, "--groups", "customer")[0] == 0
    rows = ensembench.load_results("results/churn").predictions(model="stump")
    rows["customer"] = churn["customer"].to_numpy()[rows["row"]]
    assert set(rows.groupby(["split", "customer"]).size()) == {4}


def test_a_grouped_holdout(tmp_path, churn):
    source = {"path": tmp_path / "churn.csv", "target": "left", "positive": "yes"}
    config = {
        "datasets": [{**source, "groups": "customer"}],
        "protocol": {"outer": {"holdout": 0.3}},
        "models": ["stump"],
    }
    rows = ensembench.run(config, results=tmp_path).predictions()["row"]
    assert churn["customer"][rows].value_counts().tolist() == [4] * 15


def test_ready_made_folds_and_rows_with_no_label(cli, tmp_path, churn):
    churn["fold"] = np.arange(200) % 3
    churn.loc[[0, 5], "left"] = None
    churn.to_csv("churn.csv", index=False)
    status, out, _ = cli(*COMPARE[:-1], "--drop", "customer", "--folds", "fold")
    assert status == 0
    assert "over 3 splits" in out
    assert "incomplete" not in out
    assert "the folds that come with the data" in (tmp_path / "report/report.html").read_text()
    assert scores(tmp_path, "churn")["split"].tolist() == [0, 1, 2] * 2
    rows = ensembench.load_results("results/churn").predictions()
    assert (churn["fold"].to_numpy()[rows["row"]] == rows["split"]).all()
    assert (churn["left"].eq("yes").to_numpy()[rows["row"]] == rows["y_true"]).all()
    status, _, err = cli(*COMPARE, "--groups", "customer", "--folds", "fold")
    assert status == 2
    assert "but in another fold" in err


def test_an_export_predicts_raw_rows_in_the_users_labels(cli, churn):
    cli(*COMPARE, "--drop", "customer")
    assert cli("export", "results/churn", "--dataset", "churn", "--model", "logistic")[0] == 0
    model = joblib.load("churn-logistic.joblib")
    assert (model.predict(pd.read_csv("churn.csv")) == churn["left"]).mean() > 0.8
    new = pd.DataFrame({"spend": [3.0, np.nan], "plan": ["basic", "never seen"]})
    assert model.predict(new).tolist() == ["yes", "no"]
    assert model.predict_proba(new)[0, list(model.classes_).index("yes")] > 0.9


def test_models_too_slow_for_the_table_are_left_out_in_words():
    rows = 500_000
    dataset = Dataset("big", pd.DataFrame({"x": np.zeros(rows)}), np.arange(rows) % 2)
    proposal = propose(
        FileSource(path="big.csv", target="y"), dataset, CompareOptions(), Path("results")
    )
    assert {"lightgbm", "fourier_boost"} <= set(proposal.experiment.config.models)
    assert "svm_rbf" not in proposal.experiment.config.models
    assert any(reason.startswith("Left out: svm_rbf") for reason in proposal.reasons)


def test_help_loads_no_heavy_library():
    code = (
        "import sys, ensembench; from ensembench.cli import main, commands\n"
        "for name in commands.commands: main([name, '--help'])\n"
        "heavy = {'numpy', 'pandas', 'sklearn', 'numba', 'matplotlib', 'pydantic'}\n"
        "sys.exit(', '.join(heavy & set(sys.modules)) or None)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    assert "--shard" in done.stdout
