"""What the classifier and the regressor share: checks, fitting, and adding up the rounds."""

import math
from abc import ABCMeta, abstractmethod
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from numbers import Integral, Real
from types import ModuleType
from typing import Any, NamedTuple, Self

import numba
import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_consistent_length, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from ensembench.estimators._blas import one_blas_thread
from ensembench.estimators.fourier_boost import _kernels, _reference
from ensembench.estimators.fourier_boost._blend import Blend, fit_blend
from ensembench.estimators.fourier_boost._boosting import FAMILIES, Booster, Problem, Settings
from ensembench.estimators.fourier_boost._folds import (
    NOT_HELD_OUT,
    Folds,
    forward_folds,
    stratified_folds,
)
from ensembench.estimators.fourier_boost._logarithm import LogScale
from ensembench.estimators.fourier_boost._losses import Loss
from ensembench.estimators.fourier_boost._rows import (
    Observations,
    are_counts,
    independent_rows,
)
from ensembench.estimators.fourier_boost._state import BLOCK_ROWS, blocks
from ensembench.estimators.fourier_boost._table import find_levels, to_columns
from ensembench.estimators.fourier_boost._types import Array, Map
from ensembench.estimators.fourier_boost._views import Encoder

# Each numeric parameter's type, least value and greatest value.
_LIMITS = {
    "learning_rate": (Real, 1e-6, 1),
    "reg_lambda": (Real, 1e-3, 1e12),
    "max_rounds": (Integral, 1, None),
    "patience": (Integral, 1, None),
    "n_frequencies": (Integral, 1, 512),
    "frequency_scale": (Real, 1e-3, 1e3),
    "max_depth": (Integral, 1, 7),
}


class Target(NamedTuple):
    y: Array  # As the loss reads it.
    weights: Array
    loss: Loss
    mean: float = 0  # Of a quantity that is never negative, in standard deviations.


class BaseFourierBoost(BaseEstimator, metaclass=ABCMeta):  # type: ignore[misc]
    """A subclass gives the target and its loss, and turns scores into predictions."""

    # Pickles of a single booster may lack the parameter.
    blend = False

    @abstractmethod
    def _target(self, y: Array, weights: Array) -> Target: ...

    @abstractmethod
    def _keep_out_of_fold(self, scores: Array, losses: Array) -> None: ...

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        time: ArrayLike | None = None,
    ) -> Self:
        """Boost until the out-of-fold loss stops falling.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            NaN is a missing value. In a DataFrame, a column of text or of type category is a
            category.
        y : array-like of shape (n_samples,)
            The target.
        sample_weight : array-like of shape (n_samples,), optional
            Relative weights or, in a table with one line for each combination of features and
            target, the number of observations of each.
        groups : array-like of shape (n_samples,), optional
            Rows of one group are held out together. Rows are otherwise taken as independent, so
            give the copies of a row, such as oversampling makes, one group.
        time : array-like of shape (n_samples,), optional
            Values that order the rows. Each fold model is then scored on the rows that follow its
            own, and the final model is the one that trains on all.

        Returns
        -------
        self
        """
        # A refit that fails must not leave the old rounds beside the new columns.
        self.__dict__.pop("n_rounds_", None)
        settings = self._settings()
        values = validate_data(self, y=y)
        X = self._checked(X, reset=True)
        check_consistent_length(X, values)
        given = _weights(sample_weight, len(values))
        target = self._target(values, given)
        self._levels = find_levels(X)
        table = to_columns(X, self._levels)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))

        groups, time = _ranks(groups, "groups", len(values)), _ranks(time, "time", len(values))
        keys = [key for key in (target.y, groups, time) if key is not None]
        counts = given if are_counts(table, keys, given) else np.ones(len(given))
        observed = independent_rows(table, keys, target.weights, counts)
        rows = observed.rows
        groups = None if groups is None else groups[rows]
        if time is None:
            folds = stratified_folds(groups, target.loss.strata(target.y[rows]), rng)
        else:
            folds = forward_folds(time[rows], groups)
        self._boost(table, target, observed, folds, settings, rng)
        return self

    def _boost(
        self, table: list[Array], target: Target, observed: Observations, folds: Folds,
        settings: Settings, rng: np.random.Generator,
    ) -> None:  # fmt: skip
        rows, weights, places = observed
        y = target.y[rows]
        with self._threads(len(rows)) as each:
            encoder = Encoder(table, [levels is not None for levels in self._levels], rows, each)
            if self.blend:
                encoder.fit_crosses(table, rows)
            views = encoder.views(table, rows, each)
            problem = Problem(encoder, views, y, weights, target.loss, folds, self._loops(), each)
            if self.blend:
                scale = LogScale.suiting(y, weights, target.mean)
                blend = fit_blend(problem, settings, table, rows, scale, rng)
            else:
                blend = Blend(Booster(problem, settings, rng).run(), {"mixed": 1.0})

        model, self.blend_weights_, self._log_scale = blend
        self._encoder, self._rounds = encoder, model.rounds
        self._prior = model.prior.astype(np.float32)
        self.feature_importances_ = np.zeros(len(table))
        if total := model.column_shares.sum():
            np.add.at(self.feature_importances_, encoder.sources, model.column_shares / total)
        scores = model.held_out_scores.T[places].astype(np.float64)
        scores[(places < 0) | (folds.held_out[places] == NOT_HELD_OUT)] = np.nan
        self._keep_out_of_fold(scores, np.array(model.losses))
        self.round_families_ = np.array(model.families, dtype=str)
        self.n_rounds_ = len(model.rounds)

    def _scores(self, X: Any) -> Array:
        """Rows × outputs."""
        table = self._table(X)

        def score(rows: slice) -> Array:
            *_, scores = self._stages(table, rows)
            return scores.T

        with self._threads(len(table[0])) as each:
            return np.concatenate(list(each(score, blocks(len(table[0]))))).astype(np.float64)

    def _staged_scores(self, X: Any) -> Iterator[Array]:
        table = self._table(X)
        stages = self._stages(table, slice(0, len(table[0])))
        next(stages)
        return (scores.T.astype(np.float64) for scores in stages)

    def _stages(self, table: list[Array], rows: slice) -> Iterator[Array]:
        """One array of outputs × rows: before the first round, and after each has added to it."""
        views, loops = self._encoder.views(table, rows, map), self._loops()
        scores = np.repeat(self._prior[:, None], rows.stop - rows.start, axis=1)
        yield scores
        for found in self._rounds:
            found.add_to(scores, views, loops)
            yield scores

    def _table(self, X: Any) -> list[Array]:
        check_is_fitted(self)
        return to_columns(self._checked(X, reset=False), self._levels)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_rounds_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _settings(self) -> Settings:
        for name, (kind, least, most) in _LIMITS.items():
            if math.isnan(
                check_scalar(getattr(self, name), name, kind, min_val=least, max_val=most)
            ):
                raise ValueError(f"{name} must be a number, not NaN.")
        for name in ("blend", "learn_directions"):
            check_scalar(getattr(self, name), name, (bool, np.bool_))
        if self.n_jobs is not None:
            check_scalar(self.n_jobs, "n_jobs", Integral)
        if self.solver not in ("numba", "numpy"):
            raise ValueError(f"solver must be 'numba' or 'numpy', not {self.solver!r}.")
        families = FAMILIES if self.families is None else self.families
        if np.ndim(families) != 1 or not len(families) or not set(families) <= set(FAMILIES):
            raise ValueError(f"families must list some of {', '.join(FAMILIES)}, not {families!r}.")
        numbers = {name: getattr(self, name) for name in _LIMITS}
        return Settings(**numbers, families=families, learn_directions=self.learn_directions)

    def _loops(self) -> ModuleType:
        # The kernels count on machine integers, so they cannot run uncompiled.
        return _reference if self.solver == "numpy" or numba.config.DISABLE_JIT else _kernels

    def _checked(self, X: Any, reset: bool) -> Any:
        if isinstance(X, pd.DataFrame):
            if 0 in X.shape:
                raise ValueError(f"X has the shape {X.shape}, but needs a row and a column.")
            return validate_data(self, X, reset=reset, skip_check_array=True)
        numeric = reset or all(levels is None for levels in self._levels)
        dtype = [np.float64, np.float32] if numeric else object
        return validate_data(self, X, reset=reset, dtype=dtype, ensure_all_finite="allow-nan")

    @contextmanager
    def _threads(self, n_rows: int) -> Iterator[Map]:
        """A `map` over our threads. The pieces do not depend on their number, nor do the sums."""
        # None is one thread even inside joblib's workers, whose cores are taken already.
        n_threads = 1 if self.n_jobs is None else effective_n_jobs(self.n_jobs)
        with one_blas_thread():
            if n_threads == 1 or n_rows < 2 * BLOCK_ROWS:
                yield map
            else:
                with ThreadPoolExecutor(n_threads) as pool:
                    yield pool.map


def _ranks(values: ArrayLike | None, name: str, n_rows: int) -> Array | None:
    if values is None:
        return None
    if np.shape(values) != (n_rows,):
        raise ValueError(f"{name} has the shape {np.shape(values)}, but X has {n_rows} rows.")
    ranks: Array = pd.factorize(pd.Series(values), sort=True)[0]
    if ranks.min() < 0:
        raise ValueError(f"{name} is missing in row {ranks.argmin()}.")
    return ranks


def _weights(sample_weight: ArrayLike | None, n_rows: int) -> Array:
    if sample_weight is None:
        return np.ones(n_rows)
    weights: Array = check_array(
        sample_weight, ensure_2d=False, dtype=np.float64, ensure_non_negative=True,
        input_name="sample_weight",
    )  # fmt: skip
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, not {(n_rows,)}.")
    if not weights.any():
        raise ValueError("sample_weight must hold at least one weight that is not zero.")
    return weights
