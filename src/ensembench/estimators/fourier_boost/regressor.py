"""The scikit-learn regressor."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.utils import check_array

from ensembench.estimators.fourier_boost._base import BaseFourierBoost, Target
from ensembench.estimators.fourier_boost._losses import SquaredLoss
from ensembench.estimators.fourier_boost._types import Array


class FourierBoostRegressor(RegressorMixin, BaseFourierBoost):  # type: ignore[misc]
    """Boosted cosines for what is smooth and windows for what is sharp, with no need of tuning.

    This is `FourierBoostClassifier` under the squared error of the standardised target. X may be
    a raw DataFrame, with unscaled numbers, categories and missing values.

    Parameters
    ----------
    blend : bool, default=True
        Whether to mix three boosters, as in `FourierBoostClassifier`. The waves then fit the
        logarithm of a target that is skewed and never negative.
    reg_lambda : float, default=16
        Ridge penalty on a round's amplitudes. Windows get a quarter of it, and levels half.
    learning_rate, max_rounds, patience, n_frequencies, frequency_scale, max_depth
        As in `FourierBoostClassifier`.
    families, learn_directions, solver, n_jobs, random_state
        As in `FourierBoostClassifier`.

    Attributes
    ----------
    oof_prediction_ : ndarray of shape (n_samples,)
        Each training row's prediction by the fold model that did not see it. NaN for a row that
        was never held out: one of no weight or, with ``time``, an early one.
    oof_loss_ : ndarray of shape (rounds tried + 1,)
        The weighted out-of-fold mean squared error, before the first round and after each. In a
        blend it is that of the round's own booster.
    n_rounds_, round_families_, blend_weights_, feature_importances_
        As in `FourierBoostClassifier`.
    n_features_in_, feature_names_in_
        As in `FourierBoostClassifier`.
    """

    def __init__(
        self,
        *,
        blend: bool = True,
        learning_rate: float = 0.08,
        reg_lambda: float = 16.0,
        max_rounds: int = 1000,
        patience: int = 30,
        n_frequencies: int = 32,
        frequency_scale: float = 1.0,
        max_depth: int = 7,
        families: Sequence[str] | None = None,
        learn_directions: bool = True,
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
        self.solver = solver
        self.n_jobs = n_jobs
        self.random_state = random_state

    def predict(self, X: Any) -> Array:
        """The expected value of the target."""
        return self._in_units(self._scores(X))

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """The prediction after each round."""
        return map(self._in_units, self._staged_scores(X))

    def _target(self, y: Array, weights: Array) -> Target:
        y = check_array(y, ensure_2d=False, dtype=np.float64, input_name="y")
        # Sorted, so that the sums do not depend on the order of the rows.
        values, inverse = np.unique(y[weights > 0], return_inverse=True)
        shares = np.bincount(inverse, weights[weights > 0])
        # Divided by the largest first, so that no square overflows.
        unit = float(np.abs(values).max()) or 1.0
        centre = float(np.average(values / unit, weights=shares))
        spread = float(np.sqrt(np.average((values / unit - centre) ** 2, weights=shares)))
        self._centre, self._spread = centre * unit, (spread or 1.0) * unit
        standard = (np.where(weights > 0, y, self._centre) - self._centre) / self._spread
        mean = self._centre / self._spread if values[0] >= 0 else 0
        return Target(standard.astype(np.float32), weights, SquaredLoss(), mean)

    def _keep_out_of_fold(self, scores: Array, losses: Array) -> None:
        self.oof_prediction_ = self._in_units(scores)
        with np.errstate(over="ignore"):
            self.oof_loss_ = losses * self._spread * self._spread

    def _in_units(self, scores: Array) -> Array:
        standard = scores[:, 0]
        if scores.shape[1] == 2 and self._log_scale:
            standard = standard + self._log_scale.standardised(scores[:, 1])
        return self._centre + self._spread * standard
