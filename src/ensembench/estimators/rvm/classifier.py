"""The relevance vector machine for two classes."""

import warnings
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils._param_validation import Interval

from ensembench.estimators._blas import one_blas_thread
from ensembench.estimators._kernel_model import (
    GAMMA_CONSTRAINT,
    Floats,
    KernelClassifier,
)
from ensembench.estimators.rvm._training import train

# Part of the key of stored results: raise it whenever fitted numbers change.
REVISION = 2


class RVMClassifier(KernelClassifier):
    """A sparse Bayesian model with one Gaussian kernel per training row. Binary only.

    Each kernel's weight has a Gaussian prior with a precision of its own. The precisions maximise
    Laplace's approximation of the marginal likelihood (Tipping 2001), by adding, re-estimating and
    deleting kernels (Tipping and Faul 2003). Most become infinite, and the rows whose kernels are
    left are the relevance vectors. Nothing is random.

    Parameters
    ----------
    gamma : float or "auto", default="auto"
        The kernel is exp(−γ‖x − x′‖²), so γ = 1/2σ². "auto" is 1 / n_features, which suits
        standardised features.
    fit_intercept : bool, default=True
        Whether to fit a bias. Its prior is flat, and it is never deleted.
    max_iter : int, default=1000
        The most Laplace updates, each followed by several steps. Reaching it raises a
        `ConvergenceWarning`, and leaves a usable model.

    Attributes
    ----------
    relevance_ : ndarray of shape (n_vectors,)
        The training rows kept, ascending; of equal rows, the first. It may be empty.
    relevance_vectors_ : ndarray of shape (n_vectors, n_features)
        Their features.
    dual_coef_ : ndarray of shape (n_vectors,)
        Their weights, at the mode of the posterior.
    alpha_ : ndarray of shape (n_vectors,)
        The prior precisions of those weights.
    intercept_ : float
        The bias.
    gamma_ : float
        The γ that was used.
    n_iter_ : int
        The Laplace updates that were made.
    classes_ : ndarray of shape (2,)
        The labels, sorted.
    n_features_in_ : int
        Number of features seen in `fit`.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "gamma": GAMMA_CONSTRAINT,
        "fit_intercept": ["boolean"],
        "max_iter": [Interval(Integral, 1, None, closed="left")],
    }

    def __init__(
        self, gamma: float | str = "auto", fit_intercept: bool = True, max_iter: int = 1000
    ) -> None:
        self.gamma = gamma
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Choose the relevance vectors and their weights.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            Labels of two classes.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight counts observations: 2 is the row twice. So the scale matters, and weights
            that sum to 1 are too little evidence to keep any vector.

        Returns
        -------
        self
        """
        data = self._prepare(X, y, sample_weight)
        with one_blas_thread():
            solution = train(data, self.gamma_, self.fit_intercept, self.max_iter)

        rows = data.first_rows[solution.vectors]
        order = np.argsort(rows)
        self.relevance_ = rows[order]
        self.relevance_vectors_ = data.points[solution.vectors[order]]
        self.dual_coef_ = solution.coefficients[order]
        self.alpha_ = solution.precisions[order]
        self.intercept_ = solution.bias
        self.n_iter_ = solution.iterations
        if not solution.converged:
            warnings.warn(
                f"The RVM had not converged after max_iter={self.max_iter} Laplace updates. "
                "Raise max_iter.",
                ConvergenceWarning,
                stacklevel=2,
            )
        return self

    def _centres(self) -> Floats:
        return self.relevance_vectors_


def warm_up() -> None:
    """Compile the training loop, or load it from the cache, so that no timed fit pays for it."""
    RVMClassifier().fit([[0.0], [1.0]], [0, 1])
