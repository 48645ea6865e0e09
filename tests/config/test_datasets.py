"""What a config takes from its datasets: their files, their kind of task, and its defaults."""

import numpy as np
import pandas as pd
import pytest

import ensembench
from ensembench import InputError
from ensembench.config.load import load_experiment
from ensembench.config.proposal import EFFORTS, CompareOptions, propose
from ensembench.datasets.sources import FileSource
from ensembench.experiment.plan import make_plan


def load(datasets, models=("tree",), **keys):
    return load_experiment({"datasets": datasets, "models": list(models), **keys})


@pytest.mark.parametrize(
    ("datasets", "keys", "metric", "strategies"),
    [
        (["sonar"], {}, "accuracy", ["none"]),
        (["yeast6"], {}, "f1", ["threshold"]),
        (["sonar", "yeast6"], {}, "f1", ["threshold"]),
        (["yeast6"], {"metric": "accuracy"}, "accuracy", ["none"]),
        (["yeast6"], {"strategies": ["smote"]}, "f1", ["smote"]),
        (["sonar"], {"costs": {"fn": 5}}, "cost", ["threshold"]),
        (["servo"], {}, "rmse", ["none"]),
    ],
)
def test_no_metric_means_the_one_that_compare_chooses(datasets, keys, metric, strategies):
    experiment = load(datasets, **keys)
    assert (experiment.scoring.headline, list(experiment.config.strategies)) == (metric, strategies)


@pytest.mark.parametrize(
    ("datasets", "keys", "words"),
    [
        (["sonar", "servo"], {}, "one experiment holds one kind of task"),
        (["servo"], {"metric": "f1"}, "f1 is for classification"),
        (["sonar"], {"metric": "rmse"}, "rmse is for regression"),
        (["servo"], {"costs": {"fn": 5}}, "for classification"),
        (["servo"], {"models": ["rff_boost"]}, "nothing is left to run"),
        (["sonar"], {"only": "imbalanced"}, "none of the datasets"),
        ([{"path": "nowhere/*.csv", "target": "y"}], {}, "no file matches"),
    ],
)
def test_what_does_not_suit_the_data_is_refused(datasets, keys, words):
    with pytest.raises(InputError, match=words):
        load(datasets, **keys)


def test_a_model_that_has_no_regressor_is_left_out_in_words():
    experiment = load(["servo"], ["tree", "rff_boost"])
    assert list(experiment.references) == ["tree"]
    assert any(note.startswith("rff_boost is not applicable") for note in experiment.notes)


def test_a_pattern_gives_a_dataset_for_each_file(tmp_path):
    for name, every in (("b", 2), ("a", 2), ("rare[1]", 10)):
        table = pd.DataFrame({"x": np.arange(40) / 7, "y": np.arange(40) % every == 0})
        table.to_csv(tmp_path / f"{name}.csv.gz", index=False)
    entry = {"path": tmp_path / "*.csv.gz", "target": "y", "as_is": True}
    assert list(load([entry, "sonar"]).datasets) == ["a", "b", "rare[1]", "sonar"]
    assert list(load([entry], only="balanced").datasets) == ["a", "b"]
    assert list(load([entry], only="imbalanced").datasets) == ["rare[1]"]
    assert list(load([entry | {"path": tmp_path / "rare[1].csv.gz"}]).datasets) == ["rare[1]"]


def test_a_skip_of_a_dataset_that_is_not_in_the_run_is_no_error():
    assert load(["sonar"], [{"tree": {"skip": ["adult"]}}], metric="f1").notes == ()
    [note] = load(["sonar"], [{"tree": {"skip": ["sonor"]}}], metric="f1").notes
    assert "Did you mean 'sonar'" in note


@pytest.mark.parametrize("rows", [400, 6000])
def test_a_higher_effort_holds_every_trial_of_a_lower_one(rows, tmp_path):
    dataset = ensembench.Dataset("t", pd.DataFrame({"x": np.arange(rows) / 7}), np.arange(rows) % 2)
    source, keys = FileSource(path="t.csv", target="y"), []
    for effort in EFFORTS:
        plan = make_plan(
            propose(source, dataset, CompareOptions(effort=effort), tmp_path).experiment
        )
        keys.append({trial.key for task in plan.tasks for trial in task.trials})
    assert keys[0] < keys[1] < keys[2]
