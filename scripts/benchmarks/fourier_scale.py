"""Fourier boosting on a wide table and on a million rows, and its predictions."""

import tracemalloc
from argparse import Namespace
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier

from benchmarks._fourier_data import LIGHTGBM, OURS, booster, tuned_lightgbm
from benchmarks._rff_data import SYNTHETIC, holdout, models, synthetic
from benchmarks.harness import Case, Row, Target, race
from ensembench import Dataset
from ensembench.estimators.fourier_boost import warm_up
from ensembench.evaluation.recipe import CodedTable
from ensembench.evaluation.trials import fit_trial, run_trial, select_best_trial
from ensembench.models.fitted import Query, predict_mean

ROUNDS, RUNS = 60, 3


def _wide() -> Row:
    split = holdout(*synthetic(5_000, 500))
    rivals = {
        "LightGBM, defaults": LGBMClassifier(n_jobs=1, verbose=-1, random_state=0),
        "LightGBM, depth 5": models()["LightGBM"],
    }
    contenders = {OURS: booster(), **rivals}
    fits = {name: partial(model.fit, split.X, split.y) for name, model in contenders.items()}
    timings = race(fits, runs=1, warm=False)
    scores = {name: split.accuracy(model) for name, model in contenders.items()}
    lost = max(scores[name] for name in rivals) - scores[OURS]
    return Row(
        "Fourier boosting, 488 of 500 columns noise",
        "LightGBM",
        "CPU time of one fit on one thread, warm, on a 70/30 split of 5,000 rows.",
        [Target("accuracy lost", lost, "at most", 2, " points")],
        [Case("3,500 × 500", {name: each.seconds for name, each in timings.items()}, scores)],
        notes=[SYNTHETIC],
    )


def _predict() -> Row:
    X, y = synthetic(110_000, 20)
    train, test = np.arange(10_000), np.arange(10_000, len(y))
    recipe = tuned_lightgbm()
    table = CodedTable.of(Dataset("synthetic", pd.DataFrame(X).add_prefix("x"), y))
    # A search chooses by its inner folds, so a few outer rows are enough.
    trials = [run_trial(recipe, each, table, (train, test[:100]), 0) for each in recipe.candidates]
    members = fit_trial(
        recipe, select_best_trial(recipe, trials, table).params, table.take(train), 0
    ).members
    ours, rows = booster().fit(X[train], y[train]), X[test]
    timings = race(
        {
            OURS: lambda: ours.predict(rows),
            LIGHTGBM: lambda: predict_mean(members, Query(rows)).labels,
        },
        RUNS,
        warm=False,
    )
    seconds = {name: each.seconds for name, each in timings.items()}
    scores = {name: 100 * np.mean(each.result == y[test]) for name, each in timings.items()}
    return Row(
        "Fourier boosting, predict, 100,000 rows",
        "tuned LightGBM's three fold models",
        f"CPU time on one thread, median of {RUNS} runs in turns; both fitted on 10,000 rows.",
        [Target("speed-up", seconds[LIGHTGBM] / seconds[OURS], "at least", 1)],
        [Case("100,000 × 20", seconds, scores)],
        notes=[SYNTHETIC],
    )


def _growth() -> Row:
    split = holdout(*synthetic(1_100_000, 20), test_size=100_000)
    fits = {
        f"{n:,} rows": partial(
            booster(max_rounds=ROUNDS, patience=ROUNDS).fit, split.X[:n], split.y[:n]
        )
        for n in (100_000, 1_000_000)
    }
    timings = race(fits, RUNS, warm=False)
    small, large = timings.values()
    tracemalloc.start()
    try:
        fits["1,000,000 rows"]()
        peak, size = tracemalloc.get_traced_memory()[1], split.X.nbytes
    finally:
        tracemalloc.stop()
    return Row(
        "Fourier boosting, fit, 1,000,000 × 20",
        "itself at 100,000 rows",
        f"CPU time on one thread, warm, of {ROUNDS} rounds and their preparation; median of {RUNS} "
        "runs in turns. Memory is the peak that tracemalloc sees.",
        [
            Target("time per round", large.seconds / small.seconds, "at most", 12),
            Target("peak extra memory, in sizes of X", peak / size, "at most", 2),
        ],
        [
            Case(name, {OURS: timing.seconds}, {OURS: split.accuracy(timing.result)})
            for name, timing in timings.items()
        ],
        notes=[f"X is float64, {size / 1e6:.0f} MB; the fit adds {peak / 1e6:.0f} MB.", SYNTHETIC],
    )


def run(options: Namespace) -> Iterator[Row]:
    warm_up()
    yield _wide()
    yield _predict()
    yield _growth()
