"""From scores to probabilities: Platt's sigmoid, or a like softmax for more classes."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from ensembench.core.prediction import Prediction, both_classes
from ensembench.core.types import Floats, Integers

# Added to a probability before its logarithm, or a forest's exact zeros would decide the slope.
_SMOOTHING = 1e-3
# Above zero, so that calibration never reverses or flattens a ranking.
_LEAST_SLOPE = 1e-4


@dataclass(frozen=True)
class Calibrator:
    """softmax(slope × evidence + intercepts): one slope, and an intercept for each class."""

    slope: float
    intercepts: tuple[float, ...]

    def __call__(self, prediction: Prediction) -> Floats:
        proba: Floats = softmax(self.slope * _evidence(prediction) + self.intercepts, axis=1)
        return both_classes(proba[:, 1]) if prediction.n_classes == 2 else proba


def fit_calibrator(y: Integers, prediction: Prediction) -> Calibrator:
    """Maximum likelihood on Platt's smoothed targets, which keep separable scores finite."""
    classes = prediction.n_classes
    # Classes × rows, since NumPy reduces a short last axis slowly.
    evidence = np.ascontiguousarray(_evidence(prediction).T)
    centres = evidence.mean(axis=1, keepdims=True)
    spread = float((evidence - centres).std())
    spread = spread if spread > 1e-12 else 1.0
    evidence = (evidence - centres) / spread
    doubt = 1 / (np.bincount(y, minlength=classes)[y] + 2)
    targets = np.where(np.arange(classes)[:, None] == y, 1 - doubt, doubt / (classes - 1))

    def loss(point: Floats) -> tuple[float, Floats]:
        logits = point[0] * evidence + point[1:, None]
        logits -= logits.max(axis=0)
        proba = np.exp(logits)
        total = proba.sum(axis=0)
        residuals = proba / total - targets
        gradient = np.append((residuals * evidence).sum(), residuals.sum(axis=1))
        return (np.log(total).sum() - (targets * logits).sum()) / len(y), gradient / len(y)

    start = np.append(1.0, np.log(targets.mean(axis=1)))
    bounds = [(_LEAST_SLOPE, None), *[(None, None)] * classes]
    slope, *intercepts = minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B").x
    shifted = np.array(intercepts) - slope / spread * centres[:, 0]
    return Calibrator(float(slope / spread), tuple(shifted.tolist()))


def _evidence(prediction: Prediction) -> Floats:
    if prediction.proba is not None:
        return np.log(prediction.proba + _SMOOTHING)
    scores = prediction.scores
    return scores if scores.ndim == 2 else np.column_stack([np.zeros(len(scores)), scores])
