"""`search:` on LightGBM, against RandomizedSearchCV with the same trials and 1,000 rounds."""

import statistics
from argparse import Namespace
from collections.abc import Iterator

import numpy as np
from lightgbm import LGBMClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import RandomizedSearchCV, StratifiedKFold, train_test_split

import ensembench
from benchmarks.harness import Case, Row, Target, race, speed_ups
from ensembench.evaluation.recipe import CodedTable, Recipe, Search
from ensembench.evaluation.tuners import tuner_of
from ensembench.models.catalogue import CATALOGUE
from ensembench.models.folds import Split
from ensembench.models.reference import ModelReference

DATASETS = ("german", "pima", "spambase", "vehicle4", "yeast3")
TRIALS = 8
OURS, PLAIN = "search:", "RandomizedSearchCV"


def run(_options: Namespace) -> Iterator[Row]:
    lightgbm = CATALOGUE["lightgbm"]
    lightgbm.warm_up()
    recipe = Recipe(
        ModelReference("lightgbm"), metric="log_loss", search=Search(TRIALS, lightgbm.space)
    )
    cases = [_case(name, recipe) for name in DATASETS]
    losses = [case.scores[OURS] / case.scores[PLAIN] for case in cases]
    yield Row(
        f"`search:` on LightGBM, {TRIALS} trials",
        "RandomizedSearchCV, 1,000 rounds",
        f"{', '.join(DATASETS)}; a stratified third is tested. Both try the same {TRIALS} points "
        "on the same three folds. CPU time of one run, on one thread.",
        [
            Target(
                "speed-up, geometric mean",
                statistics.geometric_mean(speed_ups(cases, OURS, PLAIN)),
                "at least",
                5,
            ),
            Target("log loss, geometric mean", statistics.geometric_mean(losses), "at most", 1),
        ],
        cases,
        score_name="test log loss × 100",
    )


def _case(name: str, recipe: Recipe) -> Case:
    table = CodedTable.of(ensembench.load_dataset(name))
    rows = np.arange(len(table.y))
    split = tuple(train_test_split(rows, test_size=1 / 3, stratify=table.y, random_state=0))
    contenders = {
        OURS: lambda: _ours(recipe, table, split),
        PLAIN: lambda: _plain(recipe, table, split),
    }
    timed = race(contenders, runs=1, warm=False)
    seconds = {who: each.seconds for who, each in timed.items()}
    return Case(name, seconds, {who: 100 * each.result for who, each in timed.items()})


def _ours(recipe: Recipe, table: CodedTable, split: Split) -> float:

    return tuner_of(recipe).evaluate(table, split, 0).metrics["log_loss"]


def _plain(recipe: Recipe, table: CodedTable, split: Split) -> float:
    train, test = split
    model = LGBMClassifier(
        n_estimators=1000, subsample_freq=1, random_state=0, n_jobs=1, verbose=-1
    )
    points = [{name: [value] for name, value in each.items()} for each in recipe.candidates]
    folds = StratifiedKFold(3, shuffle=True, random_state=0)
    search = RandomizedSearchCV(model, points, n_iter=TRIALS, scoring="neg_log_loss", cv=folds)
    search.fit(table.X[train], table.y[train])
    return log_loss(table.y[test], search.predict_proba(table.X[test]))
