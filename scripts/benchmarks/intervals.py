"""The coverage of the 90 % intervals on the bundled quantities, and where the noise grows."""

from argparse import Namespace
from collections.abc import Iterator

import numpy as np

import ensembench
from benchmarks.harness import Case, Row, Target
from ensembench.config.schema import Outer
from ensembench.config.scoring import Scoring
from ensembench.core.outcome import Outcome
from ensembench.core.task_type import REGRESSION
from ensembench.datasets.catalogue import catalogue
from ensembench.evaluation.recipe import CodedTable, Recipe, Search
from ensembench.evaluation.splits import outer_splits
from ensembench.evaluation.tuners import tuner_of
from ensembench.models.reference import ModelReference

SCORING = Scoring("rmse", task_type=REGRESSION)
RECIPES = {
    "linear, refitted": Recipe(
        ModelReference("linear", task="regression"), metric="rmse", scoring=SCORING
    ),
    "LightGBM, fold mean": Recipe(
        ModelReference("lightgbm", task="regression"),
        params={"n_estimators": 60, "num_leaves": 15},
        metric="rmse",
        search=Search(1),
        scoring=SCORING,
    ),
}
METHOD = "Three outer and three inner folds. LightGBM has at most 60 rounds of 15 leaves."


def run(_options: Namespace) -> Iterator[Row]:
    names = [entry.name for entry in catalogue().values() if entry.group == "regression"]
    cases = [_bundled(name) for name in names]
    means = {who: float(np.mean([case.scores[who] for case in cases])) for who in RECIPES}
    targets = [
        target
        for who, mean in means.items()
        for target in (
            Target(who, mean, "at least", 88, " %"),
            Target(who, mean, "at most", 93, " %"),
        )
    ]
    yield Row("Intervals, mean coverage", "90 %", METHOD, targets, cases, "coverage, %")

    cases = [case for rows in (1_000, 5_000) for case in _growing_noise(rows)]
    worst = max(abs(score - 90) for case in cases for score in case.scores.values())
    yield Row(
        "Intervals, where the noise grows twentyfold",
        "90 % in each third",
        f"{METHOD} The thirds are by the size of the prediction.",
        [Target("the worst third's distance", worst, "at most", 5, " points")],
        cases,
        "coverage, %",
    )


def _bundled(name: str) -> Case:
    table = CodedTable.of(ensembench.load_dataset(name))
    scores = {
        who: 100 * float(np.mean([each.metrics["coverage"] for each in _outcomes(recipe, table)]))
        for who, recipe in RECIPES.items()
    }
    return Case(name, scores=scores, extra={"rows": len(table.y)})


def _growing_noise(rows: int) -> list[Case]:
    random = np.random.default_rng(0)
    X = random.random((rows, 5))
    y = 10 * X[:, 0] + X[:, 1] + (0.1 + 1.9 * X[:, 0]) * random.normal(size=rows)
    table = CodedTable(X, y, n_classes=0)
    thirds = {
        who: np.mean([each.coverage_by_size for each in _outcomes(recipe, table)], axis=0)[:, 1]
        for who, recipe in RECIPES.items()
    }
    return [
        Case(f"{rows:,} rows, {third}", scores={who: 100 * float(thirds[who][n]) for who in thirds})
        for n, third in enumerate(("lowest", "middle", "highest"))
    ]


def _outcomes(recipe: Recipe, table: CodedTable) -> list[Outcome]:
    splits = enumerate(outer_splits(table, Outer(folds=3), 0, None))
    return [tuner_of(recipe).evaluate(table, split, seed) for seed, split in splits]
