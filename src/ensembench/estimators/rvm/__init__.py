"""The relevance vector machine. Stored pickles name this module."""

from ensembench.estimators.rvm.classifier import REVISION, RVMClassifier, warm_up

__all__ = ["REVISION", "RVMClassifier", "warm_up"]
