"""`compare` and `run` from Python, with DataFrames and model objects."""

import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import scores_file
from sklearn.tree import DecisionTreeClassifier

import ensembench
from ensembench.workflow import comparison

pytestmark = pytest.mark.usefixtures("no_workers", "cli")
CHEAP = {"effort": "quick", "models": "stump", "no_report": True}


@pytest.fixture
def frame():
    generator = np.random.default_rng(0)
    size, zone = generator.normal(size=90), generator.choice(["01", "1", "2"], 90)
    signal = size + 2 * (zone == "01") + generator.normal(size=90)
    columns = {"size": size, "zone": pd.Categorical(zone), "price": signal.round(3)}
    return pd.DataFrame(columns | {"left": np.where(signal > 0.6, "yes", "no")})


def test_python_and_the_command_give_the_same_scores(cli, tmp_path, frame):
    frame = frame[["size", "left"]]
    frame.to_csv("file.csv", index=False)
    flags = ("--effort", "quick", "--models", "stump", "--no-report")
    assert cli("compare", "file.csv", "--target", "left", *flags)[0] == 0
    from_frame = ensembench.compare(frame, target="left", positive="yes", **CHEAP)
    command = ensembench.load_results("results/file").scores.drop(columns="dataset")
    assert from_frame.scores.drop(columns="dataset").equals(command)
    assert from_frame.recommendation.model == "stump"


@pytest.mark.slow
def test_a_frame_keeps_its_dtypes_and_is_there_for_verify_and_export(cli, frame):
    results = ensembench.compare(frame, "price", drop="left", **CHEAP | {"models": "linear"})
    assert results.schema("price").roles["zone"] == "category"
    assert cli("verify", results.folder, "--all")[0] == 0
    model = ensembench.load_results(results.folder).export()
    rows = pd.DataFrame({"size": [0.0, 0.0], "zone": ["01", "1"]})
    assert np.diff(model.predict(rows)) == pytest.approx(-2, abs=0.6)
    assert model.predict_interval(rows, coverage=0.9).shape == (2, 2)


def test_a_refused_frame_leaves_no_copy(tmp_path, frame):
    with pytest.raises(ensembench.InputError, match="Did you mean 'left'"):
        ensembench.compare(frame, "leftt", **CHEAP)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_run_takes_frames_classes_and_estimators(cli, frame):
    class Mine(DecisionTreeClassifier):
        pass

    config = {
        "datasets": [{"data": frame, "target": "left", "positive": "yes", "drop": "price"}],
        "protocol": {"outer": {"folds": 2}},
        "models": [
            DecisionTreeClassifier(max_depth=1),
            {"mine": {"use": Mine, "params": {"max_depth": 1}}, "stump": {"grid": {}}},
        ],
    }
    means = ensembench.run(config).scores.groupby("model")["log_loss"].mean()
    assert means["DecisionTreeClassifier"] == means["mine"] == means["stump"]
    assert cli("verify", "results/experiment", "--all")[0] == 0


def test_of_two_overlapping_comparisons_one_is_refused(tmp_path, frame, monkeypatch):
    frame.drop(columns="price").to_csv("file.csv", index=False)
    both_planned, plan, outcomes = threading.Barrier(2), comparison.plan_comparison, {}

    def plan_then_wait(*arguments):
        planned = plan(*arguments)
        both_planned.wait(timeout=60)
        return planned

    def compare(target):
        try:
            outcomes[target] = ensembench.compare("file.csv", target, **CHEAP).name
        except ensembench.InputError as error:
            outcomes[target] = str(error)

    monkeypatch.setattr(ensembench.api, "plan_comparison", plan_then_wait)
    threads = [threading.Thread(target=compare, args=[each]) for each in ("left", "size")]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    [winner] = [target for target, outcome in outcomes.items() if outcome == "file"]
    assert any("holds another experiment" in outcome for outcome in outcomes.values())
    assert ensembench.load_results("results/file").target("file") == winner
    assert f"target: {winner}" in Path("results/file/config.yaml").read_text()
    assert scores_file(tmp_path, "file").exists()
