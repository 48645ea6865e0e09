"""A linear model on similarities to landmarks. Stored pickles name this module."""

from ensembench.estimators.landmarks.classifier import REVISION, LandmarkClassifier

__all__ = ["REVISION", "LandmarkClassifier"]
