"""What the RVM and the landmark model share: a weighted sum of Gaussian kernels, plus a bias."""

from contextlib import suppress
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.distance import cdist
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

GAMMA_CONSTRAINT = [StrOptions({"auto"}), Interval(Real, 0, None, closed="neither")]

# Kernel values under e^-40 are lost in any sum, and their products would be slow subnormals.
SMALLEST_EXPONENT = -40.0
_PREDICTION_BLOCK_CELLS = 2**18
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def gaussian_kernel(rows: Floats, centres: Floats, gamma: float) -> Floats:
    """exp(−γ‖row − centre‖²), from differences, which stay exact for narrow widths."""
    kernel: Floats = cdist(rows, centres, "sqeuclidean")
    with np.errstate(over="ignore"):
        kernel *= -gamma
    near = kernel > SMALLEST_EXPONENT
    np.maximum(kernel, SMALLEST_EXPONENT, out=kernel)
    np.exp(kernel, out=kernel)
    kernel *= near
    return kernel


def _available_memory() -> int:
    available = psutil.virtual_memory().available
    # psutil sees the host, not a container's limit. Without one the file is absent or says "max".
    with suppress(OSError, ValueError):
        limit = int(_CONTAINER_LIMIT.read_text())
        available = min(available, limit - psutil.Process().memory_info().rss)
    return max(0, available)


def require_memory(needed: int, subject: str, advice: str) -> None:
    """Refuse now, in words, what would later get the process killed."""
    available = _available_memory()
    if needed > available:
        raise ValueError(
            f"{subject} needs about {needed / 1e9:,.1f} GB of memory, "
            f"and {available / 1e9:,.1f} GB is available. {advice}"
        )


class TrainingSet(NamedTuple):
    """The distinct rows that carry weight, sorted, each with the weight of either class on it.

    A repeated row and a weighted row are then the same thing, and row order does not matter.
    """

    points: Floats
    first_rows: Indices
    negative: Floats
    positive: Floats


def _merge_duplicates(X: Floats, labels: Indices, weights: Floats) -> TrainingSet:
    rows = np.flatnonzero(weights)
    points, first, point_of = np.unique(X[rows], axis=0, return_index=True, return_inverse=True)
    by_class = np.zeros((2, len(points)))
    np.add.at(by_class, (labels[rows], point_of), weights[rows])
    return TrainingSet(points, rows[first], *by_class)


class KernelClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A binary classifier whose log-odds are Σ dual_coef_ · k(x, centre) + intercept_."""

    gamma: float | str
    dual_coef_: Floats
    intercept_: float

    def _centres(self) -> Floats:
        raise NotImplementedError

    def _prepare(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> TrainingSet:
        """Check the arguments of `fit`, and set `classes_` and `gamma_`."""
        self._validate_params()
        rows, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        name = type(self).__name__
        if len(classes) > 2:
            raise ValueError(
                f"Only binary classification is supported. {name} got {len(classes)} classes."
            )
        weights = _check_sample_weight(
            sample_weight, rows, dtype=np.float64, ensure_non_negative=True
        )
        if len(np.unique(labels[weights > 0])) < 2:
            raise ValueError(f"{name} needs two classes, and only one class has rows with weight.")
        self.classes_ = classes
        self.gamma_ = 1 / rows.shape[1] if self.gamma == "auto" else float(self.gamma)
        return _merge_duplicates(rows, labels, weights)

    def decision_function(self, X: ArrayLike) -> Floats:
        """Sum the kernels.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
            The log-odds of `classes_[1]`.
        """
        check_is_fitted(self, "dual_coef_")
        rows = validate_data(self, X, dtype=np.float64, reset=False)
        centres = self._centres()
        scores = np.full(len(rows), self.intercept_)
        block = max(1, _PREDICTION_BLOCK_CELLS // max(1, len(centres)))
        for start in range(0, len(rows), block):
            terms = gaussian_kernel(rows[start : start + block], centres, self.gamma_)
            # Not BLAS: a row's score must not depend on the rows predicted with it.
            terms *= self.dual_coef_
            scores[start : start + block] += terms.sum(axis=1)
        return scores

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Predict probabilities.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, 2)
            A column for each class, in the order of `classes_`.
        """
        scores = self.decision_function(X)
        return np.column_stack([expit(-scores), expit(scores)])

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Predict labels.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
            The more probable class.
        """
        positive = self.decision_function(X) > 0
        labels: NDArray[Any] = self.classes_[positive.astype(np.intp)]
        return labels

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
