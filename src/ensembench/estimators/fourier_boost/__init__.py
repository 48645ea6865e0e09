"""Fourier boosting: Newton steps on random waves and on windows, stopped by its own folds."""

import numpy as np
import pandas as pd

from ensembench.estimators.fourier_boost._boosting import FAMILIES
from ensembench.estimators.fourier_boost._logarithm import LEAST_ROWS
from ensembench.estimators.fourier_boost.classifier import FourierBoostClassifier
from ensembench.estimators.fourier_boost.regressor import FourierBoostRegressor

__all__ = ["REVISION", "FourierBoostClassifier", "FourierBoostRegressor", "warm_up"]

# Raised whenever the fitted numbers change, so that stored results are computed again.
REVISION = 2


def warm_up() -> None:
    """Compile the kernels, or load them from the cache, so that no fit is timed with that."""
    rows = np.arange(LEAST_ROWS)
    X = pd.DataFrame({"a": rows, "b": rows % 17, "category": pd.Categorical(rows % 20)})
    for n_classes in (2, 3):
        FourierBoostClassifier(max_rounds=len(FAMILIES), random_state=0).fit(X, rows % n_classes)
    FourierBoostRegressor(max_rounds=len(FAMILIES), random_state=0).fit(X, rows**4.0)
