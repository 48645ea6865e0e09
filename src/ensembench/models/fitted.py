"""Fitted models that predict for coded rows, preprocessing included.

With two classes a score is one number for each row, that of the positive class. With more there is
one for each row and class. A predicted quantity is its own label and its own score.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier

from ensembench.core.metrics import Needs
from ensembench.core.prediction import Prediction, both_classes
from ensembench.core.types import Floats, Integers, Targets
from ensembench.models.features.cells import Cells
from ensembench.models.features.expansion import Expansion
from ensembench.models.model import Estimator
from ensembench.models.preprocessing import AnyPreprocessor, FramePreprocessor
from ensembench.models.target_scale import TargetScale
from ensembench.models.user_imports import importer

EVERYTHING: tuple[Needs, ...] = ("labels", "scores", "proba")


class NoEnsemble(DummyClassifier):  # type: ignore[misc]
    """The majority class, standing in for a booster that found no learner better than chance."""


class Query:
    """Rows to predict. Results are cached, so that models which share a part share its work.

    `frame` is the table behind `X`. Rows from outside the training table need it for their texts.
    """

    def __init__(self, X: Floats, frame: pd.DataFrame | None = None) -> None:
        self.X, self.frame = X, frame
        self._cache: WeakKeyDictionary[object, dict[str, Any]] = WeakKeyDictionary()

    def once(self, owner: object, name: str, compute: Callable[[], Any]) -> Any:
        results = self._cache.setdefault(owner, {})
        if name not in results:
            results[name] = compute()
        return results[name]

    def rows(self, expansion: Expansion | None, preprocessor: AnyPreprocessor) -> Any:
        """The rows as the estimator behind this preprocessor takes them."""
        return self.once(preprocessor, "rows", lambda: self._rows(expansion, preprocessor))

    def _rows(self, expansion: Expansion | None, preprocessor: AnyPreprocessor) -> Any:
        X, frame = self.X, self.frame
        if isinstance(preprocessor, FramePreprocessor) and frame is not None:
            return frame
        if expansion is not None:
            X = expansion.transform(X, None if frame is None else partial(self._cells, frame))
        return preprocessor.present(preprocessor.transform(X))

    def _cells(self, frame: pd.DataFrame, name: str) -> Any:
        return self.once(Cells, name, lambda: Cells.of(frame[name]))


@dataclass(frozen=True)
class SeenClasses:
    """The classes that a fit saw, which its estimator numbers from 0, among all the table's."""

    total: int = 2
    seen: tuple[int, ...] = (0, 1)
    # The probability of a class that it never saw: Laplace's 1 / (rows + classes).
    unseen: float = 0.0

    @classmethod
    def of(cls, y: Integers, total: int) -> "SeenClasses":
        return cls(total, tuple(np.unique(y).tolist()), 1 / (len(y) + total))

    def widen(self, output: Floats, probabilities: bool) -> Floats:
        if (missing := self.total - len(self.seen)) == 0:
            return output
        wide = np.empty((len(output), self.total))
        wide[:] = self.unseen if probabilities else output.min(axis=1, keepdims=True) - 1
        wide[:, self.seen] = output * (1 - missing * self.unseen) if probabilities else output
        return wide


@dataclass(frozen=True, eq=False)
class FittedModel:
    """One fitted estimator behind its preprocessor."""

    preprocessor: AnyPreprocessor
    estimator: Estimator
    classes: SeenClasses = SeenClasses()
    # Where early stopping left it.
    rounds: int | None = None
    # For a table with dates, lists or texts; it comes before the preprocessor.
    expansion: Expansion | None = None

    def labels(self, query: Query) -> Targets:
        labels, seen = self._output(query, "predict"), self.classes.seen
        if not np.isin(labels, range(len(seen))).all():
            known = "0 and 1" if len(seen) == 2 else f"0 to {len(seen) - 1}"
            raise ValueError(f"predict must return the classes {known} that it was fitted on")
        return np.array(seen, dtype=np.int64)[labels.astype(np.int64)]

    def scores(self, query: Query) -> Floats:
        """Higher means more likely. The order of preference is that of scikit-learn's scorers."""
        if self.n_classes == 2 and self.has_margins:
            return self._output(query, "decision_function")
        return self.confidence(query)

    def confidence(self, query: Query) -> Floats:
        """The probability where the model has one, and otherwise its score."""
        if not self.has_scores:
            return indicators(self.labels(query), self.n_classes)
        return self._output(
            query, "predict_proba" if self.has_probabilities else "decision_function"
        )

    @property
    def n_classes(self) -> int:
        return self.classes.total

    @property
    def fell_back(self) -> bool:
        return isinstance(self.estimator, NoEnsemble)

    @property
    def has_probabilities(self) -> bool:
        return hasattr(self.estimator, "predict_proba")

    @property
    def has_margins(self) -> bool:
        return hasattr(self.estimator, "decision_function")

    @property
    def has_scores(self) -> bool:
        return self.has_probabilities or self.has_margins

    def _output(self, query: Query, method: str) -> Floats:
        output: Floats = query.once(self, method, lambda: self._call(query, method))
        return output

    def _call(self, query: Query, method: str) -> Floats:
        X = query.rows(self.expansion, self.preprocessor)
        # A copy, since the rows are shared and an estimator may write to them.
        with importer.calling():
            output: Floats = np.asarray(getattr(self.estimator, method)(X.copy()), dtype=np.float64)
        rows, seen, probabilities = len(X), len(self.classes.seen), method == "predict_proba"
        single = output.shape in ((rows,), (rows, 1))
        by_class = method != "predict" and output.shape == (rows, seen)
        if not (by_class or (single and (method == "predict" or seen == 2))):
            raise ValueError(f"{method} returned the shape {output.shape} for {rows} rows")
        if not np.isfinite(output).all():
            raise ValueError(f"{method} returned values that are not finite")
        if single:
            output = output.reshape(-1)
            if method == "predict" or self.n_classes == 2:
                return output
            output = both_classes(output) if probabilities else np.column_stack([-output, output])
        if self.n_classes > 2:
            return self.classes.widen(output, probabilities)
        return output[:, 1] if probabilities else output[:, 1] - output[:, 0]


@dataclass(frozen=True, eq=False)
class FittedRegressor(FittedModel):
    """A fitted estimator of a quantity, which predicts in the target's own unit."""

    target_scale: TargetScale = field(default_factory=TargetScale)
    has_probabilities = has_margins = False
    has_scores = True

    def labels(self, query: Query) -> Targets:
        return self.target_scale.undo(self._output(query, "predict"))

    scores = confidence = labels


@dataclass(frozen=True, eq=False)
class FittedVote:
    """A majority vote."""

    voters: tuple[FittedModel, ...]
    has_probabilities = has_margins = False
    has_scores = True

    @property
    def n_classes(self) -> int:
        return self.voters[0].n_classes

    def labels(self, query: Query) -> Targets:
        return _likeliest(self.scores(query), 0.5)

    def scores(self, query: Query) -> Floats:
        """The share of the votes."""
        votes = [indicators(voter.labels(query), self.n_classes) for voter in self.voters]
        share: Floats = np.mean(votes, axis=0)
        return share

    confidence = scores


class FittedAverage(FittedVote):
    """The mean of several regressors."""

    def labels(self, query: Query) -> Targets:
        mean: Floats = np.mean([voter.labels(query) for voter in self.voters], axis=0)
        return mean

    scores = confidence = labels


@dataclass(frozen=True, eq=False)
class FittedStack:
    """Voters, and a model that was fitted to their out-of-fold predictions."""

    voters: tuple[FittedModel, ...]
    combiner: FittedModel
    has_scores = True

    @property
    def has_probabilities(self) -> bool:
        return self.combiner.has_probabilities

    @property
    def has_margins(self) -> bool:
        return self.combiner.has_margins

    @property
    def n_classes(self) -> int:
        return self.combiner.n_classes

    def labels(self, query: Query) -> Targets:
        return self.combiner.labels(self._features(query))

    def scores(self, query: Query) -> Floats:
        return self.combiner.scores(self._features(query))

    def confidence(self, query: Query) -> Floats:
        return self.combiner.confidence(self._features(query))

    def _features(self, query: Query) -> Query:
        return Query(np.column_stack([voter.confidence(query) for voter in self.voters]))


Fitted = FittedModel | FittedVote | FittedStack


def predict(fitted: Fitted, query: Query, needs: Collection[Needs] = EVERYTHING) -> Prediction:
    """Only what is needed is asked for; the rest is filled in from that."""
    if fitted.n_classes == 0:
        return Prediction.from_values(fitted.labels(query))
    if set(needs) == {"labels"}:
        labels = fitted.labels(query)
        return Prediction(labels, indicators(labels, fitted.n_classes))
    scores, proba = fitted.scores(query), None
    if "proba" in needs and fitted.has_probabilities:
        proba = _probabilities(fitted.confidence(query))
    labels = fitted.labels(query) if "labels" in needs else _likeliest(scores, _neutral(fitted))
    return Prediction(labels, scores, proba)


def predict_mean(members: Collection[Fitted], query: Query) -> Prediction:
    """The mean of the members' probabilities, or failing those, of their scores."""
    first = next(iter(members))
    mean = np.mean([member.confidence(query) for member in members], axis=0)
    if first.n_classes == 0:
        return Prediction.from_values(mean)
    if first.has_probabilities and (proba := _probabilities(mean)) is not None:
        return Prediction.from_proba(proba)
    return Prediction(_likeliest(mean, _neutral(first)), mean)


def indicators(labels: Any, n_classes: int) -> Floats:
    """Classes as scores."""
    return np.asarray(labels if n_classes == 2 else np.eye(n_classes)[labels], dtype=np.float64)


def _probabilities(confidence: Floats) -> Floats | None:
    """None for what a user's `predict_proba` gave, if that is no probability."""
    if confidence.min() < 0 or confidence.max() > 1 + 1e-9:
        return None
    if confidence.ndim == 1:
        return both_classes(confidence.clip(max=1.0))
    return confidence if np.allclose(confidence.sum(axis=1), 1, atol=1e-4) else None


def _neutral(fitted: Fitted) -> float:
    return 0.0 if fitted.has_margins else 0.5


def _likeliest(scores: Floats, neutral: float) -> Integers:
    return (scores > neutral).astype(np.int64) if scores.ndim == 1 else scores.argmax(axis=1)
