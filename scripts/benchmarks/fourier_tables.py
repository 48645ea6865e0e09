"""Fourier boosting against CatBoost and tuned LightGBM, on the bundled classification sets."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from statistics import geometric_mean

from benchmarks._fourier_data import (
    LIGHTGBM,
    LOSS,
    OURS,
    booster,
    loss,
    split_rows,
    three_folds,
    tuned_lightgbm,
)
from benchmarks.harness import Case, Row, Target, race, speed_ups
from ensembench import load_dataset
from ensembench.datasets.catalogue import catalogue
from ensembench.estimators.fourier_boost import warm_up
from ensembench.evaluation.recipe import CodedTable
from ensembench.evaluation.trials import run_trial, select_best_trial

CATBOOST = "CatBoost"
# Nothing was fitted on these before the defaults were fixed.
UNSEEN = ("blood", "coil2000", "dermatology", "kc1", "soybean", "white_wine")
# Where a booster of cosines alone was measured against trees, and mostly lost.
HARD = ("adult", "bankmarketing", "churn", "hpc", "kr-vs-kp", "magic", "optdigits", "penbased")
HARD += ("phoneme",)
LARGE = 5_000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--fourier-progress",
        type=Path,
        metavar="FILE",
        help="keep each dataset of fourier_tables here as it ends, and resume from it",
    )


def _measure(name: str) -> Case:
    from catboost import CatBoostClassifier

    dataset = load_dataset(name)
    rows = three_folds(dataset)[0]
    split = split_rows(dataset, *rows)
    ours = race({OURS: partial(booster().fit, split.X, split.y)}, runs=1, warm=False)[OURS]

    # CatBoost takes no missing value in a category.
    categories = list(dataset.X.select_dtypes(exclude="number"))
    filled = dataset.X.fillna(dict.fromkeys(categories, "?"))
    own = split._replace(X=filled.iloc[rows[0]], X_test=filled.iloc[rows[1]])
    model = CatBoostClassifier(thread_count=1, verbose=0, allow_writing_files=False, random_seed=0)
    fit = partial(model.fit, own.X, own.y, cat_features=categories)
    cat = race({CATBOOST: fit}, runs=1, warm=False)[CATBOOST]

    recipe, table = tuned_lightgbm(), CodedTable.of(dataset)
    trials = [run_trial(recipe, candidate, table, rows, 0) for candidate in recipe.candidates]
    tuned = select_best_trial(recipe, trials, table)
    return Case(
        name,
        {
            OURS: ours.seconds,
            CATBOOST: cat.seconds,
            LIGHTGBM: sum(trial.seconds["fit"] for trial in trials),
        },
        {
            OURS: loss(ours.result, split),
            CATBOOST: loss(model, own),
            LIGHTGBM: 100 * tuned.metrics["log_loss"],
        },
        {"Rows": len(dataset.y), "Rounds": ours.result.n_rounds_},
    )


def _measure_all(progress: Path | None) -> list[Case]:
    cases = []
    if progress and progress.exists():
        cases = [Case(**case) for case in json.loads(progress.read_text())]
    names = {name for name, entry in catalogue().items() if entry.labels}
    for name in sorted(names - {case.name for case in cases}):
        print(f"  {name}", file=sys.stderr)
        cases.append(_measure(name))
        if progress:
            progress.write_text(json.dumps([asdict(case) for case in cases]))
    return sorted(cases, key=lambda case: case.extra["Rows"])


def _loss_ratio(what: str, cases: Sequence[Case], *rivals: str) -> Target:
    ratios = [case.scores[OURS] / min(case.scores[rival] for rival in rivals) for case in cases]
    return Target(f"{what}, geometric mean", geometric_mean(ratios), "at most", 1)


def _wins(cases: Sequence[Case]) -> Target:
    share = 100 * sum(case.scores[OURS] < case.scores[CATBOOST] for case in cases) / len(cases)
    return Target(f"lower log loss than CatBoost, of {len(cases)}", share, "at least", 75, " %")


def run(options: Namespace) -> Iterator[Row]:
    what, against = "Fourier boosting, defaults", "CatBoost's defaults, and tuned LightGBM"
    if find_spec("catboost") is None:
        yield Row(what, against, "", notes=["Left out: catboost is not installed."])
        return
    warm_up()
    cases = _measure_all(options.fourier_progress)
    small = [case for case in cases if case.extra["Rows"] < LARGE]
    large = [case for case in cases if case.extra["Rows"] >= LARGE]
    hard, unseen = ([case for case in cases if case.name in names] for names in (HARD, UNSEEN))
    on_small, on_large = (speed_ups(part, OURS, CATBOOST) for part in (small, large))
    yield Row(
        what,
        against,
        "CPU time of one fit on one thread, warm, on the first of three stratified folds. CatBoost "
        "and LightGBM take categories natively; LightGBM is tuned by `search:` for log loss, on "
        f"three inner folds. A large dataset has {LARGE:,} rows or more.",
        [
            _wins(cases),
            _loss_ratio("log loss over LightGBM's, small", small, LIGHTGBM),
            _loss_ratio("log loss over LightGBM's, large", large, LIGHTGBM),
            _loss_ratio("log loss over the better rival's, hard", hard, CATBOOST, LIGHTGBM),
            Target("speed-up over CatBoost, small", geometric_mean(on_small), "at least", 30),
            Target("speed-up over CatBoost, large", geometric_mean(on_large), "at least", 10),
            Target("smallest speed-up over CatBoost, large", min(on_large), "at least", 1),
        ],
        cases,
        LOSS,
        [f"Speed-ups are geometric means. The hard datasets are {', '.join(HARD)}."],
    )
    yield Row(
        f"{what}, unseen datasets",
        against,
        "The datasets above on which nothing was fitted until the defaults were fixed.",
        [_wins(unseen), _loss_ratio("log loss over LightGBM's", unseen, LIGHTGBM)],
        unseen,
        LOSS,
    )
