"""`run` and `verify` from the command line, small enough for every day."""

import shutil

import pytest
from commands import scores, write_config
from experiment.forgery import edit
from plain_sklearn import pipeline
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

from ensembench import load_dataset

RUN = ("run", "small.yaml", "--no-report")


@pytest.fixture
def output(cli, tmp_path, no_workers):
    models = {"logistic": {"grid": {}}}
    write_config(tmp_path, datasets=["haberman"], models=models, protocol={"outer": {"folds": 2}})
    return cli(*RUN)


def test_run_scores_as_scikit_learn_does_and_resumes(output, cli, tmp_path, no_workers):
    assert (output[0], "logistic" in output[1]) == (0, True)
    data, folds = (
        load_dataset("haberman"),
        RepeatedStratifiedKFold(n_splits=2, n_repeats=1, random_state=0),
    )
    expected = cross_val_score(pipeline("logistic", 0), data.X.to_numpy(), data.y, cv=folds)
    assert scores(tmp_path)["accuracy"].tolist() == pytest.approx(expected)
    assert "2 stored, 0 to run" in cli(*RUN)[2]
    assert len(no_workers) == 2


def test_verify_needs_no_store_and_finds_an_edit(output, cli, tmp_path):
    shutil.rmtree(tmp_path / "results" / "tasks")
    assert cli("verify", "results/small")[:2] == (0, "identical: 2 recomputed tasks of small.\n")
    edit(tmp_path, lambda table: table.assign(roc_auc="0.5"))
    status, out, _ = cli("verify", "results/small")
    assert (status, out.count("roc_auc is stored as 0.5")) == (1, 2)


def test_the_scores_are_written_before_importance_is_measured(
    cli, tmp_path, monkeypatch, no_workers
):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("ensembench.experiment.run.measure_importance", interrupt)
    write_config(tmp_path, datasets=["haberman"], models=["stump"], importance=True)
    assert cli(*RUN)[0] == 130
    assert set(scores(tmp_path)["model"]) == {"stump"}
