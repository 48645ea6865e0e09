"""Fourier boosting: Newton steps on random waves and on windows, stopped by its own folds."""

from ensembench.estimators.fourier_boost.classifier import (
    REVISION,
    FourierBoostClassifier,
    warm_up,
)

__all__ = ["REVISION", "FourierBoostClassifier", "warm_up"]
