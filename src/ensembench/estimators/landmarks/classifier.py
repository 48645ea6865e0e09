"""A linear model on the similarities to a few training points drawn at random."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.class_weight import compute_class_weight

from ensembench.estimators._blas import one_blas_thread
from ensembench.estimators._kernel_model import (
    GAMMA_CONSTRAINT,
    Floats,
    KernelClassifier,
    gaussian_kernel,
    require_memory,
)

# Part of the key of stored results: raise it whenever fitted numbers change.
REVISION = 1


class LandmarkClassifier(KernelClassifier):
    """f(x) = Σ αₖ yₖ exp(−γ‖x − xₖ‖²) + b, over landmarks xₖ drawn from the training rows.

    The coefficients are those of an L2-regularised logistic regression. Binary only.

    Parameters
    ----------
    n_landmarks : int, default=50
        How many distinct training rows to draw; all of them if there are fewer. With the same
        seed, a larger draw contains the smaller ones.
    gamma : float or "auto", default="auto"
        γ = 1/2σ². "auto" is 1 / n_features, which suits standardised features.
    C : float, default=1.0
        The inverse strength of the regularisation, as in `LogisticRegression`.
    class_weight : dict, "balanced" or None, default=None
        Multiplies the sample weights of each class.
    random_state : int, RandomState or None, default=None
        Seeds the draw.

    Attributes
    ----------
    landmarks_ : ndarray of shape (n_landmarks, n_features)
        The rows that were drawn.
    landmark_indices_ : ndarray of shape (n_landmarks,)
        Their rows in the training set, ascending.
    dual_coef_ : ndarray of shape (n_landmarks,)
        The products αₖ yₖ.
    intercept_ : float
        The bias.
    gamma_ : float
        The γ that was used.
    classes_ : ndarray of shape (2,)
        The labels, sorted.
    n_features_in_ : int
        Number of features seen in `fit`.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_landmarks": [Interval(Integral, 1, None, closed="left")],
        "gamma": GAMMA_CONSTRAINT,
        "C": [Interval(Real, 0, None, closed="neither")],
        "class_weight": [dict, StrOptions({"balanced"}), None],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_landmarks: int = 50,
        gamma: float | str = "auto",
        C: float = 1.0,
        class_weight: dict[Any, float] | str | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_landmarks = n_landmarks
        self.gamma = gamma
        self.C = C
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Draw the landmarks and fit their coefficients.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            Labels of two classes.
        sample_weight : array-like of shape (n_samples,), default=None
            Weights act on the loss. Every distinct row that has weight is as likely to be drawn.

        Returns
        -------
        self
        """
        data = self._prepare(X, y, sample_weight)
        drawn = check_random_state(self.random_state).permutation(len(data.points))
        drawn = drawn[: self.n_landmarks]
        require_memory(
            8 * 3 * len(drawn) * (len(data.points) + len(drawn)),
            f"LandmarkClassifier with {len(drawn):,} landmarks on {len(data.points):,} rows",
            "Use fewer landmarks.",
        )

        weights = np.stack([data.negative, data.positive])
        weights *= self._class_factors(weights.sum(axis=1))[:, None]
        labels, rows = np.nonzero(weights)
        features = gaussian_kernel(data.points[rows], data.points[drawn], self.gamma_)
        # The free bias absorbs the shift, without which wide kernels are all but collinear with it.
        shift = features.mean(axis=0)
        features -= shift
        linear = LogisticRegression(C=self.C, solver="newton-cholesky", tol=1e-8)
        with one_blas_thread():
            linear.fit(features, labels, sample_weight=weights[labels, rows])
            self.intercept_ = float(linear.intercept_[0] - linear.coef_[0] @ shift)

        order = np.argsort(data.first_rows[drawn])
        self.landmark_indices_ = data.first_rows[drawn[order]]
        self.landmarks_: Floats = data.points[drawn[order]]
        self.dual_coef_ = linear.coef_[0, order]
        return self

    def _class_factors(self, class_totals: Floats) -> Floats:
        factors: Floats = compute_class_weight(
            self.class_weight, classes=self.classes_, y=self.classes_, sample_weight=class_totals
        )
        if not np.all(np.isfinite(factors) & (factors > 0)):
            raise ValueError(f"class_weight must be positive and finite, got {self.class_weight}.")
        return factors

    def _centres(self) -> Floats:
        return self.landmarks_
