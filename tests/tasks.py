"""Short ways to run one task in the test's own process."""

from pathlib import Path

import numpy as np
from sklearn.datasets import make_classification
from sklearn.model_selection import train_test_split

from ensembench.config.scoring import Scoring
from ensembench.core.task_type import REGRESSION
from ensembench.evaluation.recipe import CodedTable, Recipe, Search
from ensembench.evaluation.task import evaluate
from ensembench.evaluation.trials import run_trials
from ensembench.evaluation.tuners import tuner_of
from ensembench.models.catalogue import CATALOGUE
from ensembench.models.reference import ModelReference


def table(rows=160, positives=0.3, seed=0, **more):
    options = {"n_features": 5, "n_informative": 3, "flip_y": 0.05, **more}
    X, y = make_classification(rows, random_state=seed, **{"weights": [1 - positives], **options})
    return CodedTable(np.ascontiguousarray(X), y)


def holdout(data, share=0.3):
    rows = np.arange(len(data.y))
    return tuple(train_test_split(rows, test_size=share, stratify=data.y, random_state=0))


def recipe(use, base=Path(), **fields):
    return Recipe(ModelReference.find(use, base), **fields)


def regressor(use, metric="rmse", **fields):
    scoring = Scoring(metric, task_type=REGRESSION)
    return Recipe(ModelReference(use, task="regression"), metric=metric, scoring=scoring, **fields)


def run_task(use, data, seed=7, **fields):
    return evaluate(recipe(use, **fields), data, holdout(data), seed)


def mixed_table(classes=2, rows=200):
    """Two numbers that tell the class, with gaps, and a category that helps."""
    generator = np.random.default_rng(0)
    y = generator.permutation(np.arange(rows) % classes)
    X = generator.normal(size=(rows, 3))
    X[:, :2] += np.column_stack([1.5 * y, 1.5 * (y == 1)])
    X[:, 2] = np.where(generator.random(rows) < 0.4, y, generator.integers(4, size=rows))
    X[generator.random(X.shape) < 0.04] = np.nan
    return CodedTable(X, y, categorical=(2,), n_classes=classes)


def searching(use, trials, **fields):
    return recipe(use, search=Search(trials, CATALOGUE[use].space), **fields)


def trials_of(search, data, split, seed=7):
    return run_trials(search, data, split, seed)


def run_search(search, data, split=None):
    return tuner_of(search).evaluate(data, split or holdout(data), 7)
