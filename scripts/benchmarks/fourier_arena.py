"""Fourier boosting against CatBoost and ChimeraBoost, on 36 of TabArena's tables.

These tables judge the defaults, so no setting may be chosen on them.
"""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean, geometric_mean
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.datasets import fetch_openml
from sklearn.metrics import log_loss, roc_auc_score, root_mean_squared_error
from sklearn.model_selection import KFold, StratifiedKFold

from benchmarks._fourier_data import OURS
from benchmarks.harness import Case, Row, Target, race, speed_ups
from ensembench.estimators.fourier_boost import FourierBoostClassifier, FourierBoostRegressor

CATBOOST, CHIMERA = "CatBoost", "ChimeraBoost"
# Each table's OpenML id.
QUANTITIES = {
    "airfoil": 46904, "concrete": 46917, "diamonds": 46923, "fiat500": 46907,
    "fish_toxicity": 46954, "food_delivery": 46928, "houses": 46934, "insurance": 46931,
    "miami_housing": 46942, "protein": 46949, "wine_quality": 46964,
}  # fmt: skip
CLASSES = {
    "amazon_access": 46905, "anneal": 46906, "bank_churn": 46911, "bank_marketing_ta": 46910,
    "blood_ta": 46913, "churn_ta": 46915, "coil2000_ta": 46916, "coupon": 46937,
    "credit_default_ta": 46919, "credit_g_ta": 46918, "diabetes_ta": 46921,
    "ecommerce_shipping": 46924, "fitness_club": 46927, "heloc": 46932, "hr_job_change": 46935,
    "jm1": 46979, "marketing_campaign": 46940, "maternal_health": 46941, "online_shoppers": 46947,
    "polish_bankruptcy": 46950, "qsar_biodeg": 46952, "seismic_bumps": 46956, "splice_ta": 46958,
    "students_dropout": 46960, "website_phishing": 46963,
}  # fmt: skip
TABLES = QUANTITIES | CLASSES
# These share rows with a bundled dataset, and those helped to choose the defaults.
OVERLAPPING = {"wine_quality", *(name for name in CLASSES if name.endswith("_ta"))}
# A larger table is scored on the first of its three folds.
MOST_ROWS_FOR_ALL_FOLDS = 6_000
ERROR = "test error, in % of CatBoost's"


class Table(NamedTuple):
    X: pd.DataFrame
    y: Any
    is_quantity: bool


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--arena-copies",
        type=Path,
        metavar="FOLDER",
        help="read fourier_arena's tables from NAME.csv.gz here, and not from OpenML: the target "
        "is the column y, and a column of text is a category",
    )
    parser.add_argument(
        "--arena-progress",
        type=Path,
        metavar="FILE",
        help="keep each table of fourier_arena here as it ends, and resume from it",
    )


def _load(name: str, copies: Path | None) -> Table:
    if copies is None:
        X, y = fetch_openml(data_id=TABLES[name], as_frame=True, return_X_y=True)
    else:
        path = copies / f"{name}.csv.gz"
        X = pd.read_csv(path, keep_default_na=False, na_values=[""], low_memory=False)
        y = X.pop("y")
    # CatBoost takes no missing value in a category, so for all three it is a level.
    for column in X.select_dtypes(exclude="number"):
        X[column] = X[column].astype(object).where(X[column].notna(), "(missing)").map(str)
    if name in QUANTITIES:
        return Table(X, y.to_numpy(float), True)
    return Table(X, pd.factorize(y, sort=True)[0], False)


def _fits(table: Table) -> dict[str, Callable[[Any, Any], Any]]:
    """Each contender's `fit`, with its defaults, on one thread."""
    import catboost
    import chimeraboost

    if table.is_quantity:
        kinds = (
            FourierBoostRegressor,
            catboost.CatBoostRegressor,
            chimeraboost.ChimeraBoostRegressor,
        )
    else:
        kinds = (
            FourierBoostClassifier,
            catboost.CatBoostClassifier,
            chimeraboost.ChimeraBoostClassifier,
        )
    ours, cat, chimera = (partial(kind, random_state=0) for kind in kinds)
    categories = [table.X.columns.get_loc(name) for name in table.X.select_dtypes(exclude="number")]
    quiet = {"verbose": 0, "allow_writing_files": False}
    return {
        OURS: ours().fit,
        CATBOOST: partial(cat(thread_count=1, **quiet).fit, cat_features=categories),
        CHIMERA: partial(chimera(thread_count=1).fit, cat_features=categories or None),
    }


def _error(model: Any, table: Table, rows: Any) -> float:
    X, y = table.X.iloc[rows], table.y[rows]
    if table.is_quantity:
        return float(root_mean_squared_error(y, model.predict(X)))
    proba = model.predict_proba(X)
    if table.y.max() == 1:
        return 1 - float(roc_auc_score(y, proba[:, 1]))
    return float(log_loss(y, proba, labels=np.unique(table.y)))


def _measure(name: str, table: Table) -> Case:
    splitter = (KFold if table.is_quantity else StratifiedKFold)(3, shuffle=True, random_state=0)
    folds = list(splitter.split(table.X, table.y))
    if len(table.y) > MOST_ROWS_FOR_ALL_FOLDS:
        folds = folds[:1]
    timings, errors = [], []
    for number, (train, test) in enumerate(folds):
        X, y = table.X.iloc[train], table.y[train]
        if number == 0:
            # Numba compiles a loop when a table first needs it, which must not be timed.
            for contender in (OURS, CHIMERA):
                _fits(table)[contender](X, y)
        fits = {who: partial(fit, X, y) for who, fit in _fits(table).items()}
        timings.append(race(fits, runs=1, warm=False))
        errors.append({who: _error(each.result, table, test) for who, each in timings[-1].items()})
    error = {who: fmean(fold[who] for fold in errors) for who in errors[0]}
    return Case(
        name,
        {who: fmean(fold[who].seconds for fold in timings) for who in timings[0]},
        {who: 100 * own / error[CATBOOST] for who, own in error.items()},
        {"Rows": len(table.y), "Folds": len(folds), "CatBoost's error": error[CATBOOST]},
    )


def _measure_all(copies: Path | None, progress: Path | None) -> tuple[list[Case], list[str]]:
    """The tables that could be had, and a note on each of the others."""
    cases, notes = [], []
    if progress and progress.exists():
        cases = [Case(**case) for case in json.loads(progress.read_text())]
    for name in sorted(set(TABLES) - {case.name for case in cases}):
        try:
            table = _load(name, copies)
        except OSError as error:
            notes.append(f"Left out: {name} could not be read ({type(error).__name__}).")
            continue
        print(f"  {name}", file=sys.stderr)
        cases.append(_measure(name, table))
        if progress:
            progress.write_text(json.dumps([asdict(case) for case in cases]))
    return sorted(cases, key=lambda case: case.extra["Rows"]), notes


def _targets(cases: Sequence[Case]) -> Iterator[Target]:
    for rival in (CATBOOST, CHIMERA):
        wins = sum(case.scores[OURS] < case.scores[rival] for case in cases)
        # 29 of 36, or as large a share of fewer.
        least = -(-29 * len(cases) // len(TABLES))
        yield Target(f"lower error than {rival}, of {len(cases)}", wins, "at least", least, "")
    ratios = [case.scores[OURS] / case.scores[CATBOOST] for case in cases]
    yield Target("error over CatBoost's, geometric mean", geometric_mean(ratios), "at most", 0.965)
    yield Target("error over CatBoost's, worst table", max(ratios), "at most", 1.05)
    for what, names, rival, least_speed_up in (
        ("classes", CLASSES, CATBOOST, 30),
        ("quantities", QUANTITIES, CATBOOST, 5),
        ("all", TABLES, CHIMERA, 2.5),
    ):
        if part := [case for case in cases if case.name in names]:
            speed_up = geometric_mean(speed_ups(part, OURS, rival))
            yield Target(f"speed-up over {rival}, {what}", speed_up, "at least", least_speed_up)


def run(options: Namespace) -> Iterator[Row]:
    what, against = "Fourier boosting, defaults, TabArena", "CatBoost's and ChimeraBoost's defaults"
    if absent := [name for name in ("catboost", "chimeraboost") if find_spec(name) is None]:
        yield Row(
            what, against, "", notes=[f"Left out: {name} is not installed." for name in absent]
        )
        return
    cases, notes = _measure_all(options.arena_copies, options.arena_progress)
    if not cases:
        yield Row(what, against, "", notes=notes)
        return
    source = "OpenML" if options.arena_copies is None else "local copies"
    yield Row(
        what,
        against,
        f"Tables of TabArena, from {source}. CPU time of one fit on one thread, warm. Errors and "
        f"times are means over three shuffled folds, or above {MOST_ROWS_FOR_ALL_FOLDS:,} rows "
        "those of the first; they are not TabArena's own splits. All take categories natively. "
        "The error is 1 − ROC AUC for two classes, log loss for more, and RMSE for a quantity.",
        list(_targets(cases)),
        cases,
        ERROR,
        [
            "Speed-ups are geometric means. No setting was chosen on these tables, but an earlier "
            "version's losses on them suggested ideas: independent rows, pairs of columns, crosses "
            "of categories and the logarithm.",
            *notes,
        ],
    )
    if apart := [case for case in cases if case.name not in OVERLAPPING]:
        method = "The tables above that share no rows with a bundled dataset."
        yield Row(f"{what}, no overlap", against, method, list(_targets(apart)), apart, ERROR)
