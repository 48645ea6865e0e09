"""`--minutes`, on a simulated clock and then for real."""

from types import SimpleNamespace

import pandas as pd
import pytest
import yaml

from ensembench import load_dataset
from ensembench.config.proposal import EFFORTS
from ensembench.workflow import time_budget

SPLITS, WORKERS = 5, 2
PROPORTIONS = {name: counts[0] for name, counts in EFFORTS["thorough"].trials.items()}


def simulate(monkeypatch, seconds, costs):
    """The trials and the time of a run whose trials cost this much on each split."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(time_budget, "monotonic", lambda: clock.now)
    options = SimpleNamespace(report=None, jobs=WORKERS)
    budget = time_budget.TimeBudget(0.0, seconds, SimpleNamespace(trials=PROPORTIONS), options)
    trials, done, is_last = budget.first_trials(), {}, False
    while True:
        stage = sum((n - done.get(name, 0)) * costs[name] for name, n in trials.items())
        clock.now += (stage := stage * SPLITS / WORKERS)
        if is_last:
            return trials, clock.now
        timings = pd.DataFrame(
            {"model": name, "split": split, "trial_seconds": "", "total_seconds": n * costs[name]}
            for name, n in trials.items()
            for split in range(SPLITS)
        )
        done, (trials, is_last) = trials, budget.next_trials(trials, timings, stage)


@pytest.mark.parametrize("seconds", [60, 600, 3600])
@pytest.mark.parametrize("forest", [0.3, 2, 4])
def test_a_run_ends_near_its_time_whatever_a_model_turns_out_to_cost(monkeypatch, seconds, forest):
    costs = dict.fromkeys(PROPORTIONS, 1.0) | {"majority": 0.01, "logistic": 0.1, "lightgbm": 0.4}
    trials, took = simulate(monkeypatch, seconds, costs | {"random_forest": forest})
    assert 0.75 * seconds < took < 1.05 * seconds
    assert {"majority", "logistic", "lightgbm", "fourier_boost"} <= set(trials)


def test_time_that_was_set_aside_for_models_that_prove_cheap_is_spent(monkeypatch):
    costs = dict.fromkeys(PROPORTIONS, 0.3) | {"lightgbm": 1.0}
    assert 0.75 * 300 < simulate(monkeypatch, 300, costs)[1] < 1.05 * 300


def test_too_little_time_still_gives_the_first_three_models(monkeypatch):
    trials, _ = simulate(monkeypatch, 1, dict.fromkeys(PROPORTIONS, 1.0))
    assert trials == {"majority": 1, "logistic": 1, "lightgbm": 1}


@pytest.mark.slow
def test_the_saved_counts_repeat_the_run_with_no_clock(cli, tmp_path):
    heart = load_dataset("heart")
    heart.X.assign(y=heart.y).to_csv("heart.csv", index=False)
    status, out, err = cli(
        "compare", "heart.csv", "--target", "y", "--minutes", "0.15", "--no-report"
    )
    assert status == 0, err
    folder = tmp_path / "results" / "heart"
    saved = yaml.safe_load((folder / "config.yaml").read_text())["models"]
    counts = ", ".join(f"{name} {entry['search']['trials']}" for name, entry in saved.items())
    assert f"Trials that fit the time: {counts}." in " ".join((out + err).split())
    scores = (folder / "scores.csv").read_bytes()
    assert ", 0 to run" in cli("run", "results/heart/config.yaml", "--no-report")[2]
    assert (folder / "scores.csv").read_bytes() == scores
