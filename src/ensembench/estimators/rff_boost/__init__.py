"""Gradient boosting with random Fourier features. Stored pickles name this module."""

from ensembench.estimators.rff_boost.classifier import (
    REVISION,
    RFFBoostClassifier,
    first_rounds,
    warm_up,
)

__all__ = ["REVISION", "RFFBoostClassifier", "first_rounds", "warm_up"]
