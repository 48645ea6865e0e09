"""The data and the contenders of the Fourier boosting benchmarks."""

from typing import Any

import numpy as np
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold

from benchmarks._rff_data import Split
from ensembench import Dataset
from ensembench.estimators.fourier_boost import FourierBoostClassifier
from ensembench.evaluation.recipe import Recipe, Search
from ensembench.models.catalogue import CATALOGUE
from ensembench.models.reference import ModelReference

OURS, LIGHTGBM = "Fourier boosting", "LightGBM, 8 trials"
LOSS = "test log loss × 100"


def booster(**params: Any) -> FourierBoostClassifier:
    return FourierBoostClassifier(random_state=0, **params)


def tuned_lightgbm() -> Recipe:
    search = Search(8, CATALOGUE["lightgbm"].space, 0)
    return Recipe(ModelReference("lightgbm"), metric="log_loss", search=search)


def three_folds(dataset: Dataset) -> list[tuple[Any, Any]]:
    return list(StratifiedKFold(3, shuffle=True, random_state=0).split(dataset.X, dataset.y))


def split_rows(dataset: Dataset, train: Any, test: Any) -> Split:
    return Split(dataset.X.iloc[train], dataset.y[train], dataset.X.iloc[test], dataset.y[test])


def loss(model: Any, split: Split) -> float:
    proba = model.predict_proba(split.X_test)
    return 100 * log_loss(split.y_test, proba, labels=np.unique(split.y))
