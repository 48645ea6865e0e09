"""A user's own model, which imports one helper at the top and another as it predicts."""

from helper import squash
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression


class Mine(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.model_ = LogisticRegression().fit(squash(X), y)
        self.classes_ = self.model_.classes_
        return self

    def predict_proba(self, X):
        from late import shrink

        return shrink(self.model_.predict_proba(squash(X)))

    def predict(self, X):
        return self.predict_proba(X).argmax(axis=1)
