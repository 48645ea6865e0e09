"""Gradient boosting with random Fourier features."""

import copy
import math
import warnings
from collections.abc import Iterator, Mapping
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from numba import config
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, _fit_context
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from ensembench.estimators.rff_boost import _numba_solver, _scipy_solver
from ensembench.estimators.rff_boost._predict import add_rounds
from ensembench.estimators.rff_boost._problem import Array, Problem, Rounds, distinct_rows

# Raised whenever the fitted numbers change, so that stored results are computed again.
REVISION = 2

_MAX_FEATURE = 1e100
# Beyond this many radians float64 loses an angle's second decimal.
_MAX_ANGLE = 1e13


class RFFBoostClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Binary classifier that boosts cosines: H(x) = H⁰ + Σ αₜ cos(ωₜ·(x − xₜ)).

    Each round draws a random Fourier feature of the Gaussian kernel, then fits its landmark xₜ and
    its frequency ωₜ to the residuals of the exponential loss. This is GBRFF2 of Gautheron et al.,
    ECML-PKDD 2020. Like any kernel method it expects features on a common scale.

    Parameters
    ----------
    n_estimators : int, default=100
        Number of rounds.
    gamma : float or "auto", default="auto"
        γ of the kernel exp(−γ‖x − x′‖²) whose frequencies are drawn; "auto" is 1 / n_features.
    reg_lambda : float, default=1/32
        Weight λ of the penalty λ‖ω‖² on each frequency.
    class_weight : dict, "balanced" or None, default=None
        Weight of each class; it multiplies ``sample_weight``.
    solver : {"numba", "scipy"}, default="numba"
        The compiled solver, or the plain one that it is tested against.
    n_jobs : int or None, default=None
        Threads for the compiled solver and for prediction; −1 is all cores. It changes no result.
    random_state : int, RandomState or None, default=None
        Seeds the draws of ω.

    Attributes
    ----------
    omegas_ : ndarray of shape (n_estimators, n_features)
        The frequencies ωₜ.
    phases_ : ndarray of shape (n_estimators,)
        The phases bₜ = ωₜ·xₜ, in [−π, π].
    landmarks_ : ndarray of shape (n_estimators, n_features)
        The landmarks xₜ = bₜωₜ/‖ωₜ‖².
    alphas_ : ndarray of shape (n_estimators,)
        The steps αₜ.
    intercept_ : float
        H⁰, half the log-odds of ``classes_[1]``.
    classes_ : ndarray of shape (2,)
        The labels; H is positive for the second.
    n_features_in_ : int
        Number of features seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features,)
        Their names, if X had names that are all strings.

    Examples
    --------
    >>> from ensembench import RFFBoostClassifier
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> RFFBoostClassifier(random_state=0).fit(X, y).predict(X)
    array([0, 1, 1, 0])
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_estimators": [Interval(Integral, 1, None, closed="left")],
        "gamma": [Interval(Real, 0, 1e100, closed="right"), StrOptions({"auto"})],
        "reg_lambda": [Interval(Real, 0, None, closed="left")],
        "class_weight": [dict, StrOptions({"balanced"}), None],
        "solver": [StrOptions({"numba", "scipy"})],
        "n_jobs": [Integral, None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_estimators: int = 100,
        gamma: float | str = "auto",
        reg_lambda: float = 1 / 32,
        class_weight: Mapping[Any, float] | str | None = None,
        solver: str = "numba",
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.gamma = gamma
        self.reg_lambda = reg_lambda
        self.class_weight = class_weight
        self.solver = solver
        self.n_jobs = n_jobs
        self.random_state = random_state

    @_fit_context(prefer_skip_nested_validation=True)  # type: ignore[untyped-decorator]
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Run the rounds.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            Labels of two classes.
        sample_weight : array-like of shape (n_samples,), default=None
            A row's weight multiplies its term in every sum.

        Returns
        -------
        self
        """
        classes, problem = self._problem(X, y, sample_weight)
        n_threads = self._n_threads()
        draws = check_random_state(self.random_state).normal(
            scale=math.sqrt(2 * problem.gamma), size=(self.n_estimators, self.n_features_in_)
        )
        if config.DISABLE_JIT and self.solver == "numba":
            message = (
                'NUMBA_DISABLE_JIT is set, so solver="scipy" is used; its fits differ a little.'
            )
            warnings.warn(message, stacklevel=3)
        if self.solver == "scipy" or config.DISABLE_JIT:
            omegas, phases, alphas = _scipy_solver.solve(problem, draws)
        else:
            omegas, phases, alphas = _numba_solver.solve(problem, draws, n_threads)

        # With ω = 0 no landmark gives the phase, so the round's constant moves into α.
        squares = (omegas * omegas).sum(axis=1)
        flat = squares < np.finfo(np.float64).tiny
        alphas[flat] *= np.cos(phases[flat])
        phases[flat], squares[flat] = 0.0, 1.0

        self.classes_, self.intercept_ = classes, problem.intercept
        self.omegas_, self.phases_, self.alphas_ = omegas, phases, alphas
        self.landmarks_ = phases[:, None] * omegas / squares[:, None]
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Sum the rounds.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
            H(x), which is positive for ``classes_[1]``.
        """
        rows = self._rows_to_score(X)
        return self._add_rounds(np.full(len(rows), self.intercept_), rows, slice(None))

    def staged_decision_function(self, X: ArrayLike) -> Iterator[Array]:
        """Sum the rounds one by one.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Yields
        ------
        ndarray of shape (n_samples,)
            H(x) after each round: the k-th has the bits of a fit with k rounds.
        """
        rows = self._rows_to_score(X)
        scores = np.full(len(rows), self.intercept_)
        for t in range(len(self.alphas_)):
            yield self._add_rounds(scores, rows, slice(t, t + 1)).copy()

    def predict(self, X: ArrayLike) -> Array:
        """Predict labels.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
            The label on the side of H(x).
        """
        return self._labels(self.decision_function(X))

    def staged_predict(self, X: ArrayLike) -> Iterator[Array]:
        """Predict labels round by round.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Yields
        ------
        ndarray of shape (n_samples,)
            The labels after each round.
        """
        yield from map(self._labels, self.staged_decision_function(X))

    def predict_proba(self, X: ArrayLike) -> Array:
        """Predict probabilities.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, 2)
            A column for each class; the second is 1 / (1 + e^(−2H)).
        """
        return _probabilities(self.decision_function(X))

    def staged_predict_proba(self, X: ArrayLike) -> Iterator[Array]:
        """Predict probabilities round by round.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Yields
        ------
        ndarray of shape (n_samples, 2)
            The probabilities after each round.
        """
        yield from map(_probabilities, self.staged_decision_function(X))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "alphas_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _problem(self, X: Any, y: Any, sample_weight: Any) -> tuple[Array, Problem]:
        # A refit that fails must not leave the old rounds beside the new number of features.
        self.__dict__.pop("alphas_", None)
        X, y = validate_data(self, X, y, dtype=[np.float64, np.float32])
        gamma = 1 / X.shape[1] if self.gamma == "auto" else float(self.gamma)
        _check_magnitude(X, gamma)
        classes = _two_classes(y)
        positive = y == classes[1]
        weights = _check_sample_weight(sample_weight, X, dtype=np.float64, ensure_non_negative=True)
        rows, weights = distinct_rows(X, positive, weights)
        positive = positive[rows]

        totals = _class_totals(classes, positive, weights)
        if self.class_weight is not None:
            factors = compute_class_weight(
                self.class_weight, classes=classes, y=classes, sample_weight=totals
            )
            weights = weights * np.where(positive, factors[1], factors[0])
            totals = _class_totals(classes, positive, weights)
        return classes, Problem(
            X,
            rows,
            signs=np.where(positive, np.int8(1), np.int8(-1)),
            shares=weights / totals.sum(),
            intercept=(math.log(totals[1]) - math.log(totals[0])) / 2,
            gamma=gamma,
            reg_lambda=float(self.reg_lambda),
        )

    def _n_threads(self) -> int:
        # None is one thread even inside joblib's workers, whose cores are taken already.
        return 1 if self.n_jobs is None else int(effective_n_jobs(self.n_jobs))

    def _rows_to_score(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        rows: Array = validate_data(self, X, reset=False, dtype=np.float64, order="C")
        return rows

    def _add_rounds(self, scores: Array, X: Array, which: slice) -> Array:
        rounds = Rounds(self.omegas_[which], self.phases_[which], self.alphas_[which])
        if not X.shape[1] == rounds.omegas.shape[1] or len({len(part) for part in rounds}) > 1:
            raise ValueError("The shapes of omegas_, phases_, alphas_ and X do not agree.")
        add_rounds(scores, X, rounds, self._n_threads())
        if np.isnan(scores).any():
            raise ValueError(
                f"Row {np.isnan(scores).argmax()} of X is so large that ω·x overflows."
            )
        return scores

    def _labels(self, scores: Array) -> Array:
        labels: Array = self.classes_[(scores > 0).astype(np.intp)]
        return labels


def first_rounds(model: RFFBoostClassifier, k: int) -> RFFBoostClassifier:
    """The model that a fit with ``n_estimators=k`` gives, sharing ``model``'s arrays."""
    check_is_fitted(model)
    if not 1 <= k <= len(model.alphas_):
        raise ValueError(f"k must be from 1 to the model's {len(model.alphas_)} rounds, not {k}.")
    shorter = copy.copy(model)
    shorter.n_estimators = k
    for name in ("omegas_", "phases_", "landmarks_", "alphas_"):
        setattr(shorter, name, getattr(model, name)[:k])
    return shorter


def warm_up() -> None:
    """Compile the kernels or load them from disk, so that no later fit's time includes that."""
    if not config.DISABLE_JIT:
        RFFBoostClassifier(1, random_state=0).fit(np.eye(2), [0, 1]).predict(np.eye(2))


def _check_magnitude(X: Array, gamma: float) -> None:
    largest = float(max(X.max(), -X.min()))
    if largest <= min(_MAX_FEATURE, _MAX_ANGLE / math.sqrt(2 * gamma)):
        return
    message = (
        f"Feature {np.abs(X).max(axis=0).argmax()} of X reaches {largest:.3g}, too large to "
        f"resolve the angles ω·x with gamma={gamma:.3g}: scale it."
    )
    if largest > _MAX_FEATURE:
        raise ValueError(message)
    warnings.warn(message, stacklevel=5)


def _two_classes(y: Array) -> Array:
    if y.dtype.kind in "biu":  # The general way costs a tenth of a small fit.
        ends = np.array([y.min(), y.max()])
        if ends[0] != ends[1] and ((y == ends[0]) | (y == ends[1])).all():
            return ends
    check_classification_targets(y)
    classes = np.unique(y)
    if len(classes) == 1:
        raise ValueError(f"y has one class only ({classes[0]}); two are needed.")
    if len(classes) > 2:
        raise ValueError(f"Only binary classification is supported; y has {len(classes)} classes.")
    return classes


def _class_totals(classes: Array, positive: Array, weights: Array) -> Array:
    totals = np.bincount(positive, weights, minlength=2)
    for label, total in zip(classes, totals, strict=True):
        if not 0 < total < 1e300:
            raise ValueError(
                f"The weights of class {label} sum to {total:g}; "
                "each of the two classes needs a positive, finite weight."
            )
    return totals


def _probabilities(scores: Array) -> Array:
    return np.column_stack([expit(-2 * scores), expit(2 * scores)])
