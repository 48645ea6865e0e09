"""Short ways to run one task in the test's own process."""

from pathlib import Path

import numpy as np
from sklearn.datasets import make_classification
from sklearn.model_selection import train_test_split

from ensembench.evaluation.recipe import Recipe, Table
from ensembench.evaluation.task import evaluate
from ensembench.models.reference import ModelReference


def table(rows=160, positives=0.3, seed=0, **more):
    options = {"n_features": 5, "n_informative": 3, "flip_y": 0.05, **more}
    X, y = make_classification(rows, weights=[1 - positives], random_state=seed, **options)
    return Table(np.ascontiguousarray(X), y)


def holdout(data, share=0.3):
    rows = np.arange(len(data.y))
    return tuple(train_test_split(rows, test_size=share, stratify=data.y, random_state=0))


def recipe(use, base=Path(), **fields):
    return Recipe(ModelReference.find(use, base), **fields)


def run_task(use, data, seed=7, **fields):
    return evaluate(recipe(use, **fields), data, holdout(data), seed)
