"""`race: true`, from a config to its exports."""

import shutil

import pytest
from commands import records, scores_file, write_config
from studies import tiny

import ensembench
from ensembench.config.load import load_experiment
from ensembench.core.outcome import STOPPED
from ensembench.evaluation.tuners import tuner_of
from ensembench.execution import execute
from ensembench.execution.workers import JobFailure
from ensembench.experiment.plan import make_plan

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_workers")]


def config(folder, trials=6, **changes):
    search = {"trials": trials, "space": {"C": {"log": [1e-4, 1]}}}
    keys = {
        "datasets": ["wine"],
        "metric": "log_loss",
        "protocol": {"outer": {"holdout": 0.3}},
        "models": {"logistic": {"search": search}},
        "ensemble": "greedy",
        "race": True,
    }
    return write_config(folder, **keys | changes)


def run(folder, **changes):
    return ensembench.run(config(folder, **changes), results=folder / "results")


@pytest.fixture(scope="module")
def raced(tmp_path_factory):
    folder = tmp_path_factory.mktemp("raced")
    return tiny.run(config(folder), folder / "results")


@pytest.fixture
def copy(raced, tmp_path):
    return shutil.copytree(raced.folder.parents[1], tmp_path, dirs_exist_ok=True)


def test_the_trials_that_finish_score_as_with_no_race_and_the_rest_were_worse(raced, tmp_path):
    stopped = raced.inner_cv["note"].str.startswith(STOPPED)
    assert (stopped[0], stopped.sum() >= 3) == (False, True)
    plain = run(tmp_path, race=False).inner_cv["mean_score"]
    assert raced.inner_cv["mean_score"][~stopped].tolist() == plain[~stopped].tolist()
    assert plain[stopped].min() > plain.min()


def test_the_rounds_give_what_one_process_does(raced, tmp_path):
    task = make_plan(load_experiment(config(tmp_path, ensemble=None))).tasks[0]
    alone = tuner_of(task.recipe).evaluate(task.data.table, task.data.splits[0], task.seed)
    assert [each.note for each in alone.inner] == raced.inner_cv["note"].tolist()
    assert alone.metrics["log_loss"] == raced.scores["log_loss"].iloc[-1]


@pytest.mark.parametrize("lost", [slice(0, None, 2), slice(1, None, 2)], ids=["even", "odd"])
def test_a_resumed_race_changes_no_byte(raced, copy, lost):
    task = make_plan(load_experiment(config(copy, ensemble=None))).tasks[0]
    kept = set(task.trial_keys) - set(task.trial_keys[lost])
    for path in records(copy):
        if path.name.partition(".")[0] not in kept:
            path.unlink()
    run(copy)
    for name in ("scores.csv", "inner_cv.csv.gz"):
        assert scores_file(copy).with_name(name).read_bytes() == (raced.folder / name).read_bytes()


def test_more_trials_run_only_those_and_it_verifies(copy, cli, no_workers):
    run(copy, trials=8)
    assert len(no_workers) == 2
    assert cli("verify", "results/small", "--all")[0] == 0


def test_no_trial_races_against_a_round_that_lost_one(raced, tmp_path, monkeypatch):
    def crash(jobs, _workers):
        yield from ((n, JobFailure("timeout", "too slow")) for n, _ in enumerate(jobs))
        # Later rounds would succeed.
        monkeypatch.setattr(execute, "run_jobs", working)

    working = execute.run_jobs
    monkeypatch.setattr(execute, "run_jobs", crash)
    with pytest.warns(UserWarning, match="failed"):
        assert run(tmp_path).scores["note"].iloc[-1] == "trial 0: too slow"
    assert not records(tmp_path)
    assert run(tmp_path).scores.equals(raced.scores)
