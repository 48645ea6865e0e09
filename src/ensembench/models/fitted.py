"""Fitted models that answer for coded rows, preprocessing included."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier

from ensembench.core.types import Floats, Integers
from ensembench.models.model import Estimator
from ensembench.models.preprocessing import Preprocessor


class NoEnsemble(DummyClassifier):  # type: ignore[misc]
    """The majority class, standing in for a booster that found no learner better than chance."""


class Query:
    """Rows to predict. Remembers answers, so that models which share a part share its work."""

    def __init__(self, X: Floats) -> None:
        self.X = X
        self._answers: dict[object, Any] = {}

    def once(self, key: object, compute: Callable[[], Any]) -> Any:
        if key not in self._answers:
            self._answers[key] = compute()
        return self._answers[key]


@dataclass(frozen=True, eq=False)
class FittedModel:
    preprocessor: Preprocessor
    estimator: Estimator

    def labels(self, query: Query) -> Integers:
        labels = self._answer(query, "predict")
        if not ((labels == 0) | (labels == 1)).all():
            raise ValueError("predict must return the classes 0 and 1 that it was fitted on")
        return labels.astype(np.int64)

    def scores(self, query: Query) -> Floats:
        """Higher means more positive. The order of preference is that of scikit-learn's scorers."""
        return self._answer(query, "decision_function", "predict_proba", "predict")

    def confidence(self, query: Query) -> Floats:
        """The positive class's probability where the model has one, and otherwise its score."""
        return self._answer(query, "predict_proba", "decision_function", "predict")

    @property
    def fell_back(self) -> bool:
        return isinstance(self.estimator, NoEnsemble)

    @property
    def has_probabilities(self) -> bool:
        return hasattr(self.estimator, "predict_proba")

    @property
    def has_scores(self) -> bool:
        return self.has_probabilities or hasattr(self.estimator, "decision_function")

    def _answer(self, query: Query, *methods: str) -> Floats:
        method = next(name for name in methods if hasattr(self.estimator, name))
        X = query.once(self.preprocessor, lambda: self.preprocessor.transform(query.X))
        # A copy, since the rows are shared and an estimator may write to them.
        answer: Floats = np.asarray(getattr(self.estimator, method)(X.copy()), dtype=np.float64)
        if method != "predict" and answer.shape == (len(X), 2):
            answer = answer[:, 1] if method == "predict_proba" else answer[:, 1] - answer[:, 0]
        if answer.shape not in ((len(X),), (len(X), 1)):
            raise ValueError(f"{method} returned the shape {answer.shape} for {len(X)} rows")
        if not np.isfinite(answer).all():
            raise ValueError(f"{method} returned values that are not finite")
        return answer.reshape(-1)


@dataclass(frozen=True, eq=False)
class FittedVote:
    voters: tuple[FittedModel, ...]
    has_probabilities = False
    has_scores = True

    def labels(self, query: Query) -> Integers:
        return (self.scores(query) > 0.5).astype(np.int64)

    def scores(self, query: Query) -> Floats:
        """The share of the voters that say positive."""
        share: Floats = np.mean(_ask(self.voters, FittedModel.labels, query), axis=1)
        return share

    confidence = scores


@dataclass(frozen=True, eq=False)
class FittedStack:
    voters: tuple[FittedModel, ...]
    combiner: FittedModel
    has_probabilities = True
    has_scores = True

    def labels(self, query: Query) -> Integers:
        return self.combiner.labels(self._opinions(query))

    def scores(self, query: Query) -> Floats:
        return self.combiner.scores(self._opinions(query))

    def confidence(self, query: Query) -> Floats:
        return self.combiner.confidence(self._opinions(query))

    def _opinions(self, query: Query) -> Query:
        return Query(_ask(self.voters, FittedModel.confidence, query))


Fitted = FittedModel | FittedVote | FittedStack


def _ask(
    voters: tuple[FittedModel, ...], question: Callable[[FittedModel, Query], Any], query: Query
) -> Floats:
    def answer(voter: FittedModel) -> Any:
        return query.once((voter, question), lambda: question(voter, query))

    return np.column_stack([answer(voter) for voter in voters])
