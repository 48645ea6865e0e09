"""The model that `compare` and `export` give, against FLAML's in the same CPU time."""

import os
import statistics
import tempfile
import time
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import joblib
import pandas as pd
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split

from benchmarks._commands import TARGET, as_table, command, compare
from benchmarks.harness import CPU, Case, Row, Target

# Small and middling, with two classes and more, with and without categories.
DATASETS = (
    "blood", "churn", "contraceptive", "dermatology", "german", "hpc", "kc1", "phoneme",
    "white_wine",
)  # fmt: skip
OURS, PEER = "ensembench", "FLAML"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--effort", default="quick", help="of `compare`, against FLAML (quick)")


def run(options: Namespace) -> Iterator[Row]:
    cases = [_case(name, options.effort) for name in DATASETS]
    ratios = [case.scores[OURS] / case.scores[PEER] for case in cases]
    yield Row(
        f"The exported winner of `compare --effort {options.effort}`",
        "FLAML, in the same CPU time",
        "A stratified third of each table is set aside. Both optimise log loss. Our time is that "
        "of `compare --no-report` and `export`, with their workers and start-up; FLAML gets it as "
        "its budget, on one thread, with its clock set to CPU time.",
        [
            Target(
                f"tables with a lower log loss, of {len(cases)}",
                sum(r < 1 for r in ratios),
                "at least",
                8,
                "",
            ),
            Target("log loss, geometric mean", statistics.geometric_mean(ratios), "at most", 1),
        ],
        cases,
        score_name="test log loss × 100",
        notes=["soybean is left out: FLAML's CatBoost ignores the budget, and did not finish."],
    )


def _case(name: str, effort: str) -> Case:
    table = as_table(name)
    train, test = train_test_split(table, test_size=1 / 3, stratify=table[TARGET], random_state=0)
    with tempfile.TemporaryDirectory() as folder:
        started = _children_seconds()
        compare(folder, train, "--metric", "log_loss", "--effort", effort, "--no-report", "-j1")
        said = command(folder, "export", "results/table", "-o", "model.joblib", "-j1")
        budget = _children_seconds() - started
        ours = joblib.load(Path(folder, "model.joblib")).to_sklearn()
    started = CPU()
    peer = _flaml(train, budget)
    seconds = {OURS: budget, PEER: CPU() - started}
    X, y = test.drop(columns=TARGET), test[TARGET]
    scores = {
        OURS: 100 * log_loss(y, ours.predict_proba(X), labels=ours.classes_),
        PEER: 100 * log_loss(y, peer.predict_proba(_for_flaml(X)), labels=peer.classes_),
    }
    return Case(
        name, seconds, scores, {"our winner": said.split()[1], "FLAML's": peer.best_estimator}
    )


def _flaml(train: pd.DataFrame, budget: float) -> object:
    from flaml import AutoML

    automl = AutoML(task="classification", metric="log_loss", n_jobs=1, seed=0, verbose=0)
    X, y = _for_flaml(train.drop(columns=TARGET)), train[TARGET].to_numpy(dtype=object)
    # Its budget is read from the wall clock, which a busy machine would spend for it.
    with mock.patch("time.time", time.process_time), warnings.catch_warnings(action="ignore"):
        automl.fit(X, y, time_budget=budget)
    return automl


def _for_flaml(X: pd.DataFrame) -> pd.DataFrame:
    return X.astype(dict.fromkeys(X.select_dtypes(exclude="number").columns, object))


def _children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system
