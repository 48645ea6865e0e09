"""The fits that `--dry-run` announces, against those that the real run then makes."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from commands import write_config
from studies import tiny

from ensembench.cli.dry_run import print_plan
from ensembench.config.load import load_experiment
from ensembench.execution.execute import Execution
from ensembench.execution.progress import Progress
from ensembench.experiment.plan import Selection, make_plan
from ensembench.experiment.run import carry_out, plan_work
from ensembench.models.trainer import Trainer

pytestmark = pytest.mark.usefixtures("no_workers")
TREE = {"tree": {"search": {"trials": 2}}}
LOGISTIC = {"logistic": {"grid": {"C": [0.1, 1]}}}
TABLE = {"path": "t.csv", "target": "y", "as_is": True}


@pytest.fixture
def fits(capsys, tmp_path, monkeypatch):
    """For a config: the fewest and most fits that a dry run announces, and those of the run."""
    random = np.random.default_rng(0)
    x = random.normal(size=60)
    table = {"x": x, "day": np.arange(60), "y": x + random.normal(size=60) > 0}
    pd.DataFrame(table).to_csv(tmp_path / "t.csv", index=False)
    made, fit = [], Trainer.fit
    monkeypatch.setattr(Trainer, "fit", lambda *a, **k: made.append(1) or fit(*a, **k))

    def fits(reuse=False, **config):
        protocol = {"outer": {"folds": 2}, "inner": {"folds": 2}}
        path = write_config(tmp_path, **{"datasets": [TABLE], "protocol": protocol} | config)
        made.clear()
        plan = make_plan(load_experiment(path))
        print_plan(work := plan_work(plan, Selection(), tmp_path / "results", "stop", reuse))
        out = capsys.readouterr().out
        assert not made
        fewest, most = re.search(r"(?m)^small: .* in (?:(\d+) to )?(\d+) fits", out).groups()
        assert not carry_out(work, Execution(), Progress()).failures
        assert ("guess at the time" in out) == bool(made)
        return int(fewest or most), len(made), int(most)

    return fits


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        # Two splits of: two trials on two folds; two candidates on two folds, and a refit.
        ({"models": TREE | LOGISTIC}, 2 * (4 + 5)),
        # The shorter ensemble is read from the longer.
        ({"models": {"adaboost": {"grid": {"n_estimators": [1, 2]}}}}, 2 * 3),
        # The SVM is calibrated on inner folds, and the stump has probabilities of its own.
        ({"models": {"svm_rbf": {"grid": {}}, "stump": None}, "metric": "log_loss"}, 2 * (3 + 1)),
        ({"models": TREE, "strategies": ["none", "threshold", "calibrated"]}, 2 * 4),
        ({"models": ["stump"], "strategies": ["none", "threshold"], "ensemble": "greedy"}, 2 * 3),
        # Under time each trial is refitted on all the training rows.
        ({"models": TREE, "datasets": [TABLE | {"time": "day"}]}, 2 * 6),
        # Importance makes the fold models of one split again, or refits a grid's choice.
        ({"models": TREE, "importance": True}, 2 * 4 + 2),
        ({"models": LOGISTIC, "importance": True}, 2 * 5 + 1),
    ],
)
def test_the_count_is_that_of_the_run(fits, config, expected):
    assert fits(**config) == (expected,) * 3
    assert fits(**config) == (0, 0, 0)


def test_only_the_new_trials_count(fits):
    fits(models=TREE)
    assert fits(models={"tree": {"search": {"trials": 3}}}) == (4, 4, 4)


def test_importance_is_counted_exactly_once_the_best_is_known(fits):
    fits(models=TREE | LOGISTIC, ensemble="greedy")
    fewest, made, most = fits(models=TREE | LOGISTIC, ensemble="greedy", importance=True)
    assert fewest == made == most > 0


def test_an_ensemble_counts_the_members_that_it_must_fit_again(fits, tmp_path):
    fits(models=TREE | LOGISTIC, ensemble="greedy")
    shutil.rmtree(tmp_path / "results" / "tasks")
    more = {"models": TREE | LOGISTIC | {"stump": None}, "ensemble": "greedy"}
    assert fits(reuse=True, **more) == (2 * (4 + 5 + 3),) * 3


@pytest.mark.slow
def test_what_depends_on_the_choices_is_a_range(fits):
    config = {"strategies": ["none", "threshold"], "ensemble": "greedy", "importance": True}
    fewest, made, most = fits(models=TREE | LOGISTIC, **config)
    assert 2 * (4 + 5) < fewest <= made <= most < 2 * fewest


def test_a_race_may_stop_all_but_the_first_trial_after_one_fit(fits):
    fewest, made, most = fits(models={"tree": {"search": {"trials": 4}}}, race=True)
    assert (fewest, most) == (2 * (2 + 3), 2 * 8)
    assert fewest <= made <= most


@pytest.mark.slow
def test_studies_count_too(fits):
    fewest, made, most = fits(models=["stump"], studies=tiny.STUDIES)
    assert fewest <= made <= most < 1.1 * fewest
    assert fits(models=["stump"], studies=tiny.STUDIES) == (0, 0, 0)
