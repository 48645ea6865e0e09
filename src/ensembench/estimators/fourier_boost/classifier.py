"""The scikit-learn estimator."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController

from ensembench.estimators.fourier_boost import _folds, _kernels
from ensembench.estimators.fourier_boost._boosting import Settings, boost
from ensembench.estimators.fourier_boost._state import BLOCK_ROWS, State, blocks
from ensembench.estimators.fourier_boost._table import find_levels, to_columns
from ensembench.estimators.fourier_boost._types import Array, Map
from ensembench.estimators.fourier_boost._views import Encoder

# Raised whenever the fitted numbers change, so that stored results are computed again.
REVISION = 0


class FourierBoostClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Boosted waves and windows."""

    def __init__(
        self,
        *,
        learning_rate: float = 0.2,
        reg_lambda: float = 10.0,
        max_rounds: int = 1000,
        patience: int = 40,
        n_frequencies: int = 32,
        frequency_scale: float = 1.0,
        class_weight: Mapping[Any, float] | str | None = None,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.learning_rate = learning_rate
        self.reg_lambda = reg_lambda
        self.max_rounds = max_rounds
        self.patience = patience
        self.n_frequencies = n_frequencies
        self.frequency_scale = frequency_scale
        self.class_weight = class_weight
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        time: ArrayLike | None = None,
    ) -> Self:
        """Boost until the out-of-fold loss stops falling."""
        self.__dict__.pop("n_rounds_", None)
        settings = Settings(*(getattr(self, name) for name in Settings._fields))
        labels = validate_data(self, y=y)
        X = self._checked(X, reset=True)
        check_consistent_length(X, labels)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        codes = codes.astype(np.int32)
        weights = self._weights(sample_weight, codes)
        group, instant = _ranks(groups, "groups", len(codes)), _ranks(time, "time", len(codes))
        self._levels = find_levels(X)
        table = to_columns(X, self._levels)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))

        hashes = _folds.hash_rows(table, np.ones(len(codes)))
        keys = _folds.hash_rows([a for a in (codes, group, instant) if a is not None], hashes)
        rows, weights, places = _folds.merge_copies(keys, weights)
        group = None if group is None else group[rows]
        if instant is None:
            folds = _folds.stratified_folds(hashes[rows], group, codes[rows], rng)
        else:
            folds = _folds.forward_folds(instant[rows], group)
        del hashes, keys
        weights = np.maximum(weights / weights.mean(), 1e-12)

        with self._threads(len(rows)) as each:
            categorical = [levels is not None for levels in self._levels]
            self._encoder = Encoder(table, categorical, rows, each)
            views = self._encoder.views(table, rows, each)
            state = State(views, codes[rows], weights, folds, len(self.classes_), _kernels, each)
            boosted = boost(state, self._encoder, settings, rng)

        self._prior, self._rounds = folds.shares @ state.prior, boosted.rounds
        oof = boosted.held_out_scores.T[places].astype(np.float64)
        oof[(places < 0) | (folds.held_out[places] == _folds.NOT_HELD_OUT)] = np.nan
        self.oof_decision_function_ = oof[:, 0] if state.n_outputs == 1 else oof
        self.oof_loss_ = boosted.losses
        self.round_families_ = np.array(boosted.families)
        self.n_rounds_ = len(boosted.rounds)
        return self

    def decision_function(self, X: Any) -> Array:
        """The log-odds of ``classes_[1]``, or with more classes a score for each."""
        check_is_fitted(self)
        table = to_columns(self._checked(X, reset=False), self._levels)

        def score(rows: slice) -> Array:
            views = self._encoder.views(table, rows, map)
            scores = np.repeat(self._prior[:, None], rows.stop - rows.start, axis=1).astype(
                np.float32
            )
            for found in self._rounds:
                found.add_to(scores, views, _kernels)
            return scores.T

        with self._threads(len(table[0])) as each:
            parts = list(each(score, blocks(len(table[0]), 6 * BLOCK_ROWS)))
        scores = np.concatenate(parts, dtype=np.float64)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: Any) -> Array:
        """A column for each class."""
        scores = self.decision_function(X)
        proba: Array = (
            expit(np.c_[-scores, scores]) if scores.ndim == 1 else softmax(scores, axis=1)
        )
        return proba

    def predict(self, X: Any) -> Array:
        """The most probable class."""
        scores = self.decision_function(X)
        labels: Array = self.classes_[
            (scores > 0) * 1 if scores.ndim == 1 else scores.argmax(axis=1)
        ]
        return labels

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_rounds_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _checked(self, X: Any, reset: bool) -> Any:
        if isinstance(X, pd.DataFrame):
            if 0 in X.shape:
                raise ValueError(f"X has the shape {X.shape}, but needs a row and a column.")
            return validate_data(self, X, reset=reset, skip_check_array=True)
        numeric = reset or all(levels is None for levels in self._levels)
        dtype = [np.float64, np.float32] if numeric else None
        return validate_data(self, X, reset=reset, dtype=dtype, ensure_all_finite="allow-nan")

    def _weights(self, sample_weight: ArrayLike | None, y: Array) -> Array:
        weights = np.ones(len(y))
        if sample_weight is not None:
            weights = check_array(
                sample_weight, ensure_2d=False, dtype=np.float64, ensure_non_negative=True,
                input_name="sample_weight",
            )  # fmt: skip
            if weights.shape != y.shape:
                raise ValueError(f"sample_weight has the shape {weights.shape}, not {y.shape}.")
            if not weights.any():
                raise ValueError("sample_weight must hold at least one weight that is not zero.")
        totals = np.bincount(y, weights)
        if self.class_weight is not None:
            factors = compute_class_weight(
                self.class_weight, classes=self.classes_, y=self.classes_,
                sample_weight=np.where(totals > 0, totals, 1),
            )  # fmt: skip
            if not np.all(np.isfinite(factors) & (factors >= 0)):
                raise ValueError(f"class_weight must be finite and not negative: {factors}.")
            weights, totals = weights * factors[y], totals * factors
        if np.count_nonzero(totals) < 2:
            raise ValueError("Fitting needs two classes that have weight, but y has one class.")
        return weights

    @contextmanager
    def _threads(self, n_rows: int) -> Iterator[Map]:
        """A `map` over our own threads. BLAS gets one, since its sums depend on their number."""
        n_threads = 1 if self.n_jobs is None else effective_n_jobs(self.n_jobs)
        with _libraries().limit(limits=1, user_api="blas"):
            if n_threads == 1 or n_rows < 20_000:
                yield map
            else:
                with ThreadPoolExecutor(n_threads) as pool:
                    yield pool.map


@cache
def _libraries() -> Any:
    return ThreadpoolController()


def _ranks(values: ArrayLike | None, name: str, n_rows: int) -> Array | None:
    if values is None:
        return None
    if np.shape(values) != (n_rows,):
        raise ValueError(f"{name} has the shape {np.shape(values)}, but X has {n_rows} rows.")
    ranks: Array = pd.factorize(pd.Series(values), sort=True)[0]
    if ranks.min() < 0:
        raise ValueError(f"{name} is missing in row {ranks.argmin()}.")
    return ranks


def warm_up() -> None:
    """Compile the kernels, or load them from the cache, so that no fit is timed with that."""
    X = np.random.default_rng(0).random((30, 2))
    for n_classes in (2, 3):
        FourierBoostClassifier(max_rounds=10, random_state=0).fit(X, np.arange(30) % n_classes)
