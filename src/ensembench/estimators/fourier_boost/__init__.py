"""Fourier boosting: Newton steps on random waves and on windows, stopped by its own folds."""

import numpy as np
import pandas as pd

from ensembench.estimators.fourier_boost._boosting import FAMILIES
from ensembench.estimators.fourier_boost.classifier import FourierBoostClassifier
from ensembench.estimators.fourier_boost.regressor import FourierBoostRegressor

__all__ = ["REVISION", "FourierBoostClassifier", "FourierBoostRegressor", "warm_up"]

# Raised whenever the fitted numbers change, so that stored results are computed again.
REVISION = 1


def warm_up() -> None:
    """Compile the kernels, or load them from the cache, so that no fit is timed with that."""
    rows = np.arange(60)
    X = pd.DataFrame({"number": rows, "category": pd.Categorical(rows % 20)})
    for n_classes in (2, 3):
        FourierBoostClassifier(max_rounds=len(FAMILIES), random_state=0).fit(X, rows % n_classes)
    FourierBoostRegressor(blend=False, max_rounds=len(FAMILIES), random_state=0).fit(X, rows)
