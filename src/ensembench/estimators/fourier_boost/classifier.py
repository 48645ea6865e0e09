"""The scikit-learn classifier."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.base import ClassifierMixin
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets

from ensembench.estimators.fourier_boost._base import BaseFourierBoost, Target
from ensembench.estimators.fourier_boost._losses import LogLoss
from ensembench.estimators.fourier_boost._types import Array


class FourierBoostClassifier(ClassifierMixin, BaseFourierBoost):  # type: ignore[misc]
    """Boosted cosines for what is smooth and windows for what is sharp, with no need of tuning.

    Five fold models take Newton steps on the log loss. A round adds either waves (the cosines and
    sines of a few random frequencies) or windows (the boxes of a small tree), whichever has lately
    lowered the out-of-fold loss most. Boosting stops when that loss does. The final model mixes
    the five with a sixth that sees all rows. X may be a raw DataFrame, with unscaled numbers,
    categories and missing values.

    Parameters
    ----------
    blend : bool, default=True
        Whether to mix three boosters: of waves, of trees, and of symmetric trees that also cut on
        pairs of columns. False fits one booster of all families, in about a third of the time.
    learning_rate : float, default=0.08
        The share of the Newton step that waves take, at most 1. Boxes take 2.5 times as much.
    reg_lambda : float, default=4
        Ridge penalty on a round's amplitudes. Windows get a quarter of it, and levels half.
    max_rounds : int, default=1000
        The most rounds that a booster tries.
    patience : int, default=30
        Stop once this many rounds have lowered the out-of-fold loss by less than about 0.1 %.
    n_frequencies : int, default=32
        Frequencies in a round of waves.
    frequency_scale : float, default=1
        Multiplies the frequencies; larger values give finer detail.
    max_depth : int, default=7
        The most conditions that bound a box, from 1 to 7.
    families : sequence of str or None, default=None
        The kinds of round to choose from; None is all. "low", "middle" and "high" are waves across
        all columns, "rank" the same on their ranks, and "column" waves along one column.
        "windows" are boxes, and "levels" a constant for each level of a large category.
    learn_directions : bool, default=True
        Whether frequencies lean to the columns and directions that the model has found useful.
    class_weight : dict, "balanced" or None, default=None
        Weight of each class; it multiplies ``sample_weight``.
    solver : {"numba", "numpy"}, default="numba"
        The compiled loops, or the plain ones that they are tested against.
    n_jobs : int or None, default=None
        Threads, for large tables; −1 is all cores. It changes no result.
    random_state : int, RandomState or None, default=None
        Seeds the folds and every draw.

    Attributes
    ----------
    n_rounds_ : int
        Rounds in the model: those up to each booster's lowest out-of-fold loss.
    oof_loss_ : ndarray of shape (rounds tried + 1,)
        The weighted out-of-fold log loss, before the first round and after each. In a blend it is
        that of the round's own booster.
    round_families_ : ndarray of shape (rounds tried,)
        Each round's family. The model's own rounds come first.
    blend_weights_ : dict
        The weight of each booster: "waves", "trees" and "symmetric", or "mixed" alone.
    oof_decision_function_ : ndarray of shape (n_samples,) or (n_samples, n_classes)
        Each training row's scores from the fold model that did not see it. NaN for a row that was
        never held out: one of no weight or, with ``time``, an early one.
    feature_importances_ : ndarray of shape (n_features,)
        Each column's share in what the model has gained; all zero if it has no round.
    intercept_ : ndarray of shape (1,) or (n_classes,)
        The scores before the first round.
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    n_features_in_ : int
        Number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X had names that are all strings.
    """

    def __init__(
        self,
        *,
        blend: bool = True,
        learning_rate: float = 0.08,
        reg_lambda: float = 4.0,
        max_rounds: int = 1000,
        patience: int = 30,
        n_frequencies: int = 32,
        frequency_scale: float = 1.0,
        max_depth: int = 7,
        families: Sequence[str] | None = None,
        learn_directions: bool = True,
        class_weight: Mapping[Any, float] | str | None = None,
        solver: str = "numba",
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.blend = blend
        self.learning_rate = learning_rate
        self.reg_lambda = reg_lambda
        self.max_rounds = max_rounds
        self.patience = patience
        self.n_frequencies = n_frequencies
        self.frequency_scale = frequency_scale
        self.max_depth = max_depth
        self.families = families
        self.learn_directions = learn_directions
        self.class_weight = class_weight
        self.solver = solver
        self.n_jobs = n_jobs
        self.random_state = random_state

    @property
    def intercept_(self) -> Array:
        return np.array(self._prior, dtype=np.float64)

    def decision_function(self, X: Any) -> Array:
        """The log-odds of ``classes_[1]`` or, with more classes, a column of scores for each."""
        return _margins(self._scores(X))

    def predict_proba(self, X: Any) -> Array:
        """A column of probabilities for each class."""
        return _probabilities(self.decision_function(X))

    def predict(self, X: Any) -> Array:
        """The most probable class."""
        return self._labels(self.decision_function(X))

    def staged_decision_function(self, X: Any) -> Iterator[Array]:
        """The scores after each round."""
        return map(_margins, self._staged_scores(X))

    def staged_predict_proba(self, X: Any) -> Iterator[Array]:
        """The probabilities after each round."""
        return map(_probabilities, self.staged_decision_function(X))

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """The most probable class after each round."""
        return map(self._labels, self.staged_decision_function(X))

    def _target(self, y: Array, weights: Array) -> Target:
        check_classification_targets(y)
        self.classes_ = np.unique(y)
        codes = self.classes_.searchsorted(y).astype(np.int32)
        totals = np.bincount(codes, weights)
        if self.class_weight is not None:
            factors = compute_class_weight(
                self.class_weight, classes=self.classes_, y=self.classes_,
                sample_weight=np.where(totals > 0, totals, 1),
            )  # fmt: skip
            if not np.all(np.isfinite(factors) & (factors >= 0)):
                raise ValueError(f"class_weight must be finite and not negative: {factors}.")
            weights, totals = weights * factors[codes], totals * factors
        if np.count_nonzero(totals) < 2:
            raise ValueError("Fitting needs two classes that have weight, but y has one class.")
        return Target(codes, weights, LogLoss(len(self.classes_)))

    def _keep_out_of_fold(self, scores: Array, losses: Array) -> None:
        self.oof_decision_function_, self.oof_loss_ = _margins(scores), losses

    def _labels(self, margins: Array) -> Array:
        codes = (margins > 0).astype(np.intp) if margins.ndim == 1 else margins.argmax(axis=1)
        labels: Array = self.classes_[codes]
        return labels


def _margins(scores: Array) -> Array:
    return scores[:, 0] if scores.shape[1] == 1 else scores


def _probabilities(margins: Array) -> Array:
    proba: Array = (
        expit(np.c_[-margins, margins]) if margins.ndim == 1 else softmax(margins, axis=1)
    )
    return proba
