"""Nested CV with balanced.yaml's models and grids, against cross_validate(GridSearchCV(…))."""

import json
import os
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.model_selection import ParameterGrid, RepeatedStratifiedKFold, cross_validate

import ensembench
from benchmarks.harness import WALL, Case, Row, Target, race
from ensembench.config.load import load_experiment
from ensembench.models.spaces import per_feature

DATASETS = ("australian", "heart", "pima", "sonar", "wdbc")
OUTER_FOLDS = 2
CORES = 2
OURS, PLAIN = "ensembench", "scikit-learn"
TESTS = str(Path(__file__).resolve().parents[2] / "tests")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--long-runs", type=int, default=3, metavar="N", help="runs of lines that take minutes (3)"
    )


def run(options: Namespace) -> Iterator[Row]:
    # The contract test's pipelines, built from the libraries alone. Workers import them too.
    sys.path.append(TESTS)
    os.environ["PYTHONPATH"] = TESTS
    grids = {name: each.grid for name, each in load_experiment("balanced").config.models.items()}
    timed = race(
        {OURS: lambda: _ours(grids), PLAIN: lambda: _plain(grids)}, options.long_runs, WALL, False
    )
    cell = ["model", "dataset", "split"]
    ours, plain = (timed[name].result.set_index(cell).sort_index() for name in timed)
    plain = plain.loc[ours.index]
    unlike = int(((ours["params"] != plain["params"]) | (ours["score"] != plain["score"])).sum())
    tables = {OURS: ours, PLAIN: plain}
    cases = [
        Case(
            model,
            {name: table.loc[model, "seconds"].sum() for name, table in tables.items()},
            {name: 100 * table.loc[model, "score"].mean() for name, table in tables.items()},
        )
        for model in grids
    ]
    whole = Case(
        "all, wall time",
        {name: timed[name].seconds for name in timed},
        {name: 100 * table["score"].mean() for name, table in tables.items()},
    )
    apart = [table.drop("stacking", level="model")["seconds"].sum() for table in (plain, ours)]
    yield Row(
        "Nested CV, balanced.yaml's models",
        "cross_validate(GridSearchCV(…))",
        f"{', '.join(DATASETS)}; {OUTER_FOLDS} outer and 3 inner folds; {CORES} workers each, "
        f"start-up included; wall time, median of {options.long_runs}. Each model's line sums its "
        "tasks' seconds in the last run.",
        [
            Target("speed-up", whole.seconds[PLAIN] / whole.seconds[OURS], "at least", 2),
            Target(f"choices and scores that differ, of {len(ours)}", unlike, "at most", 0, ""),
        ],
        [*cases, whole],
        notes=[f"Without stacking, the tasks' seconds are in the ratio {apart[0] / apart[1]:.2f}."],
    )


def _ours(grids: dict[str, dict[str, list[Any]]]) -> pd.DataFrame:
    config = {
        "datasets": list(DATASETS),
        "protocol": {"outer": {"folds": OUTER_FOLDS}},
        "models": {name: {"grid": grid} for name, grid in grids.items()},
    }
    with tempfile.TemporaryDirectory() as folder:
        results = ensembench.run(config, results=folder, jobs=CORES)
    table = results.scores.merge(results.timings)
    seconds = table["search_seconds"] + table["fit_seconds"] + table["predict_seconds"]
    return table.assign(score=table["accuracy"], seconds=seconds)


def _plain(grids: dict[str, dict[str, list[Any]]]) -> pd.DataFrame:
    # One pool over all the splits keeps both cores busy, and lets each split have its own seed.
    rows = Parallel(CORES)(
        delayed(_plain_split)(dataset, model, grid, split)
        for model, grid in grids.items()
        for dataset in DATASETS
        for split in range(OUTER_FOLDS)
    )
    return pd.DataFrame(rows)


def _plain_split(dataset: str, model: str, grid: dict[str, list[Any]], split: int) -> Any:
    from plain_sklearn import grid_search, long_name

    data = ensembench.load_dataset(dataset)
    X, y = np.ascontiguousarray(data.X), data.y
    candidates = list(ParameterGrid(grid))
    search = grid_search(model, {}, seed=split)
    search.param_grid = [
        {long_name(model, name): [value] for name, value in _spelt_out(each, X.shape[1]).items()}
        for each in candidates
    ]
    outer = RepeatedStratifiedKFold(n_splits=OUTER_FOLDS, n_repeats=1, random_state=0)
    done = cross_validate(search, X, y, cv=[list(outer.split(X, y))[split]], return_estimator=True)
    return {
        "dataset": dataset,
        "model": model,
        "split": split,
        "params": json.dumps(candidates[done["estimator"][0].best_index_], sort_keys=True),
        "score": done["test_score"][0],
        "seconds": done["fit_time"][0] + done["score_time"][0],
    }


def _spelt_out(params: dict[str, Any], n_features: int) -> dict[str, Any]:
    if multiple := per_feature(params.get("gamma")):
        return {**params, "gamma": multiple / n_features}
    return {**params, "solver": "liblinear"} if params.get("l1_ratio") == 1 else params
