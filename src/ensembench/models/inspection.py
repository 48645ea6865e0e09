"""Looking inside a fitted model: its output before the sign, its vectors, a booster's rounds.

Rows and coordinates are those that the trainer was given, before any scaling.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import log_expit, logit, softmax

from ensembench.core.types import Floats, Integers
from ensembench.models.fitted import Fitted, FittedModel, FittedVote, Query
from ensembench.models.model import Estimator, Model

# The catalogue models whose rounds `Booster` can replay.
BOOSTERS = ("adaboost", "gradient_boosting", "lightgbm", "rff_boost", "xgboost")

_VECTOR_ATTRIBUTES = ("support_", "relevance_", "landmark_indices_")
_SUREST = 1 - 1e-7


def signed_output(fitted: Fitted, query: Query) -> Floats:
    """The output before the sign: the boundary is where it is 0."""
    if isinstance(fitted, FittedVote):
        return fitted.scores(query) - 0.5
    if isinstance(fitted, FittedModel) and not hasattr(fitted.estimator, "decision_function"):
        return fitted.scores(query) - 0.5
    return fitted.scores(query)


def vector_rows(fitted: Fitted) -> Integers | None:
    """The training rows kept as support vectors, relevance vectors or landmarks, ascending.

    None for a model that keeps none. Not for a fit on resampled rows, which are other rows.
    """
    if isinstance(fitted, FittedModel):
        for name in _VECTOR_ATTRIBUTES:
            rows = np.asarray(getattr(fitted.estimator, name, None))
            # A feature selector's `support_` is a mask of columns.
            if rows.ndim == 1 and rows.dtype.kind in "iu":
                return np.sort(rows).astype(np.int64)
    return None


@dataclass(frozen=True, eq=False)
class Round:
    """One round on the training rows. Weights sum to 1."""

    # From 1.
    number: int
    # What this round's learner was fitted to, and what the next one will be.
    weights: Floats
    next_weights: Floats
    # The rows that the ensemble gets wrong after this round.
    wrong: Integers
    # The weighted error of the sign of this round's learner.
    error: float
    # The learner's step; for AdaBoost ½ ln((1 − ε)/ε). None where a tree's leaves hold it, and
    # for a perfect vote, whose step is infinite.
    alpha: float | None = None
    # AdaBoost's learner made no error, which ends the boosting.
    perfect: bool = False
    # A stump's column and threshold.
    stump: tuple[int, float] | None = None
    # A cosine's landmark. The whole crest through it would do as well.
    landmark: Floats | None = None


class Booster:
    """Replays the rounds of one of `BOOSTERS`, fitted without weights or resampling on X and y.

    Weights are the size of the loss's gradient: exp(−yH) for AdaBoost and RFF boosting, and
    |y − p| for the boosted trees, whose loss is the logistic one and whose H is the log-odds.
    """

    def __init__(self, model: Model, fitted: Fitted, X: Floats, y: Integers) -> None:
        if not isinstance(fitted, FittedModel) or model.first_members is None:
            raise ValueError(f"{model.title} has no rounds")
        self._model, self._fitted, self._X = model, fitted, X
        self._first_members = model.first_members
        self._signs = 2.0 * y - 1
        self._estimator: Estimator = fitted.estimator
        self._cosines = hasattr(self._estimator, "omegas_")
        self._votes = hasattr(self._estimator, "estimator_weights_")

    def __len__(self) -> int:
        """The rounds that were run: AdaBoost stops at a perfect learner, or at a useless one."""
        if self._fitted.fell_back or self._model.complexity is None:
            return 0
        return self._model.complexity.count(self._estimator)

    def output(self, rounds: int, X: Floats) -> Floats:
        """H after so many rounds, from 0 to `len`. Its sign is the prediction."""
        if not 0 <= rounds <= len(self):
            raise ValueError(f"there are {len(self)} rounds, so no round {rounds}")
        if self._votes:
            scaled = self._fitted.preprocessor.transform(X)
            votes = (self._alpha(t) * self._vote(t, scaled) for t in range(rounds))
            return sum(votes, np.zeros(len(X)))
        if rounds == 0:
            prior = float(logit(np.mean(self._signs > 0)))
            return np.full(len(X), self._estimator.intercept_ if self._cosines else prior)
        shorter = self._first_members(self._estimator, rounds)
        if shorter is None:
            raise ValueError(f"with these parameters, {self._model.title} keeps no earlier rounds")
        scores = replace(self._fitted, estimator=shorter).scores(Query(X))
        if hasattr(shorter, "decision_function"):
            return scores
        log_odds: Floats = logit(np.clip(scores, 1 - _SUREST, _SUREST))
        return log_odds

    def learner(self, number: int, X: Floats) -> Floats:
        """What round `number` learned: a vote of ±1, a cosine, or a tree's share of H."""
        if not 1 <= number <= len(self):
            raise ValueError(f"there are {len(self)} rounds, so no round {number}")
        if not (self._votes or self._cosines):
            return self.output(number, X) - self.output(number - 1, X)
        scaled, t = self._fitted.preprocessor.transform(X), number - 1
        if self._votes:
            return self._vote(t, scaled)
        cosine: Floats = np.cos(scaled @ self._estimator.omegas_[t] - self._estimator.phases_[t])
        return cosine

    def round(self, number: int) -> Round:
        """The state of round `number`, from 1 to `len`."""
        learner = self.learner(number, self._X)
        before, after = self.output(number - 1, self._X), self.output(number, self._X)
        weights, positive, t = self._weights(before), self._signs > 0, number - 1
        # scikit-learn gives such a learner a nominal weight.
        perfect = self._votes and bool(self._estimator.estimator_errors_[t] <= 0)
        return Round(
            number,
            weights,
            self._weights(after),
            wrong=np.flatnonzero((after > 0) != positive),
            error=float(weights[(learner > 0) != positive].sum()),
            alpha=self._alpha(t) if (self._votes and not perfect) or self._cosines else None,
            perfect=perfect,
            stump=self._stump(t) if self._votes else None,
            landmark=self._unscaled(self._estimator.landmarks_[t]) if self._cosines else None,
        )

    def _weights(self, output: Floats) -> Floats:
        margins = self._signs * output
        exponential = self._votes or self._cosines
        exponential |= getattr(self._estimator, "loss", None) == "exponential"
        weights: Floats = softmax(-margins if exponential else log_expit(-margins))
        return weights

    def _alpha(self, t: int) -> float:
        if self._cosines:
            return float(self._estimator.alphas_[t])
        # scikit-learn's weights are twice the textbook's.
        return float(self._estimator.estimator_weights_[t]) / 2

    def _vote(self, t: int, scaled: Floats) -> Floats:
        vote: Floats = 2.0 * self._estimator.estimators_[t].predict(scaled) - 1
        return vote

    def _stump(self, t: int) -> tuple[int, float] | None:
        tree = getattr(self._estimator.estimators_[t], "tree_", None)
        if tree is None or tree.node_count != 3:
            return None
        column = int(tree.feature[0])
        point = self._unscaled(np.full(tree.n_features, tree.threshold[0]))
        return None if point is None else (column, float(point[column]))

    def _unscaled(self, point: Floats) -> Floats | None:
        """None unless the preprocessing is a shift and a stretch of each column."""
        transform = self._fitted.preprocessor.transform
        low, high = np.nanmin(self._X, axis=0), np.nanmax(self._X, axis=0)
        span = np.where(high > low, high - low, 1.0)
        start, end = transform(np.stack([low, low + span]))
        if start.shape != low.shape or not (end > start).all():
            return None
        unscaled: Floats = low + (point - start) * span / (end - start)
        return unscaled if np.allclose(transform(unscaled[None])[0], point) else None
