"""What an exported model's reasons cost in plain predictions, and how near they come."""

import tempfile
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import ensembench
from benchmarks.harness import Case, Row, Target, race

# Few columns and many, with and without categories; a cheap model and dear ones.
CASES = (
    ("phoneme", "svm_rbf"),
    ("pima", "lightgbm"),
    ("german", "logistic"),
    ("churn", "random_forest"),
)
TIMED_ROWS, CHECKED_ROWS, WALKS = 500, 20, 300


def run(_options: Namespace) -> Iterator[Row]:
    cases = [_case(*each) for each in CASES]
    dearest = max(case.seconds["reasons"] / case.seconds["predict"] for case in cases)
    yield Row(
        "Three reasons for each row",
        "a plain prediction",
        f"An exported model on {TIMED_ROWS} rows; CPU time, median of 3. The score is the share of "
        f"the three largest Shapley values that the three reasons carry, on {CHECKED_ROWS} rows. "
        f"Those values come from {2 * WALKS} random orders of the columns, from training rows.",
        [Target("time ratio, at worst", dearest, "at most", 50)],
        cases,
        score_name="share of the largest three, %",
    )


def _case(dataset: str, model_name: str) -> Case:
    config = {
        "datasets": [dataset],
        "metric": "accuracy",
        "protocol": {"outer": {"folds": 2, "repeats": 1}},
        "models": {model_name: {"grid": {}}},
    }
    with tempfile.TemporaryDirectory() as folder:
        model = ensembench.run(config, results=folder, jobs=1).export()
    X = ensembench.load_dataset(dataset).X
    rows = X.sample(TIMED_ROWS, random_state=0)
    timed = race(
        {"predict": lambda: model.predict(rows), "reasons": lambda: model.reasons(rows)}, 3
    )
    found = model.contributions(rows[:CHECKED_ROWS]).abs().to_numpy()
    true = np.abs([_shapley(model, rows.iloc[[row]], X) for row in range(CHECKED_ROWS)])
    named = np.take_along_axis(true, np.argsort(found, axis=1)[:, -3:], axis=1)
    return Case(
        f"{dataset}, {model_name}",
        {name: timing.seconds for name, timing in timed.items()},
        {"reasons": 100 * named.sum() / np.sort(true, axis=1)[:, -3:].sum()},
        {"columns": X.shape[1]},
    )


def _shapley(model: Any, row: pd.DataFrame, X: pd.DataFrame) -> np.ndarray:
    generator, width = np.random.default_rng(0), X.shape[1]
    times = np.array([generator.permutation(width) for _ in range(WALKS)])
    times = np.concatenate([times, width - 1 - times])
    starts = X.iloc[np.tile(generator.choice(len(X), WALKS), 2).repeat(width + 1)]
    taken = (times[:, None, :] < np.arange(width + 1)[:, None]).reshape(-1, width)
    own = row.iloc[np.zeros(len(starts), dtype=int)].reset_index(drop=True)
    walked = own.where(taken, starts.reset_index(drop=True))
    has_probabilities = hasattr(model, "predict_proba")
    outputs = (
        model.predict_proba(walked)[:, 1] if has_probabilities else model.score_samples(walked)
    )
    changes = np.diff(outputs.reshape(len(times), width + 1), axis=1)
    return np.take_along_axis(changes, times, axis=1).mean(axis=0)
