"""The scikit-learn estimator."""

import math
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from numbers import Integral, Real
from types import ModuleType
from typing import Any, Self

import numba
import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state, check_scalar
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ensembench.estimators._blas import one_blas_thread
from ensembench.estimators.fourier_boost import _kernels, _reference
from ensembench.estimators.fourier_boost._boosting import FAMILIES, Booster, Settings
from ensembench.estimators.fourier_boost._folds import NOT_HELD_OUT, distinct_rows
from ensembench.estimators.fourier_boost._state import BLOCK_ROWS, State, blocks
from ensembench.estimators.fourier_boost._table import find_levels, to_columns
from ensembench.estimators.fourier_boost._types import Array, Map
from ensembench.estimators.fourier_boost._views import Encoder

# Raised whenever the fitted numbers change, so that stored results are computed again.
REVISION = 1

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


class FourierBoostClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Boosted cosines for what is smooth and windows for what is sharp, with no need of tuning.

    Five fold models take Newton steps on the log loss. A round adds either waves (the cosines and
    sines of a few random frequencies) or windows (the boxes of a small tree), whichever has lately
    lowered the out-of-fold loss most. Boosting stops when that loss does, and the final model is
    the mean of the five. X may be a raw DataFrame, with unscaled numbers, categories and gaps.

    Parameters
    ----------
    learning_rate : float, default=0.08
        The share of the Newton step that waves take, at most 1. Boxes take 2.5 times as much.
    reg_lambda : float, default=4
        Ridge penalty on a round's amplitudes. Windows get a quarter of it, and levels half.
    max_rounds : int, default=1000
        The most rounds to try.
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
        Rounds in the model: those up to the lowest out-of-fold loss.
    oof_loss_ : ndarray of shape (rounds tried + 1,)
        The weighted out-of-fold log loss, before the first round and after each.
    round_families_ : ndarray of shape (rounds tried,)
        Each round's family.
    oof_decision_function_ : ndarray of shape (n_samples,) or (n_samples, n_classes)
        Each training row's scores from the fold model that did not see it. NaN for a row that was
        never held out: one of no weight or, with ``time``, an early one.
    feature_importances_ : ndarray of shape (n_features,)
        Each column's share in what the model has gained; all zero if it has no round.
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

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        time: ArrayLike | None = None,
        merge_copies: bool = True,
    ) -> Self:
        """Boost until the out-of-fold loss stops falling.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            NaN is a gap. In a DataFrame, a column of text or of type category is a category.
        y : array-like of shape (n_samples,)
            The labels.
        sample_weight : array-like of shape (n_samples,), optional
            Relative weights. A weight of 2 is the same as a copy of the row.
        groups : array-like of shape (n_samples,), optional
            Rows of one group are held out together.
        time : array-like of shape (n_samples,), optional
            Values that order the rows. Each fold model is then scored on the rows that follow its
            own, and the final model is the one that trains on all.
        merge_copies : bool
            Whether equal rows are copies of one observation, to be merged and held out together.

        Returns
        -------
        self
        """
        # A refit that fails must not leave the old rounds beside the new columns.
        self.__dict__.pop("n_rounds_", None)
        settings = self._settings()
        labels = validate_data(self, y=y)
        X = self._checked(X, reset=True)
        check_consistent_length(X, labels)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        codes = self.classes_.searchsorted(labels).astype(np.int32)
        self._levels = find_levels(X)
        table = to_columns(X, self._levels)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        rows, weights, places, folds = distinct_rows(
            table,
            codes,
            self._weights(sample_weight, codes),
            _ranks(groups, "groups", len(codes)),
            _ranks(time, "time", len(codes)),
            merge_copies,
            rng,
        )
        with self._threads(len(rows)) as each:
            categorical = [levels is not None for levels in self._levels]
            encoder = Encoder(table, categorical, rows, each)
            views = encoder.views(table, rows, each)
            state = State(
                views, codes[rows], weights, folds, len(self.classes_), self._loops(), each
            )
            booster = Booster(state, encoder, settings, rng)
            booster.run()
            shares = booster.usage(booster.n_kept).by_column(encoder)

        self._encoder, self._rounds = encoder, booster.rounds[: booster.n_kept]
        self._prior = (folds.shares @ state.prior).astype(np.float32)
        self.feature_importances_ = np.zeros(len(table))
        if shares.any():
            np.add.at(self.feature_importances_, encoder.sources, shares / shares.sum())
        oof = booster.held_out_scores.T[places].astype(np.float64)
        oof[(places < 0) | (folds.held_out[places] == NOT_HELD_OUT)] = np.nan
        self.oof_decision_function_ = oof[:, 0] if state.n_outputs == 1 else oof
        self.oof_loss_ = np.array(booster.losses)
        self.round_families_ = np.array(booster.families, dtype=str)
        self.n_rounds_ = booster.n_kept
        return self

    def decision_function(self, X: Any) -> Array:
        """The log-odds of ``classes_[1]`` or, with more classes, a column of scores for each."""
        check_is_fitted(self)
        table = to_columns(self._checked(X, reset=False), self._levels)
        loops = self._loops()

        def score(rows: slice) -> Array:
            views = self._encoder.views(table, rows, map)
            scores = np.repeat(self._prior[:, None], rows.stop - rows.start, axis=1)
            for found in self._rounds:
                found.add_to(scores, views, loops)
            return scores.T

        with self._threads(len(table[0])) as each:
            scores = np.concatenate(list(each(score, blocks(len(table[0]))))).astype(np.float64)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: Any) -> Array:
        """A column of probabilities for each class."""
        scores = self.decision_function(X)
        proba: Array = (
            expit(np.c_[-scores, scores]) if scores.ndim == 1 else softmax(scores, axis=1)
        )
        return proba

    def predict(self, X: Any) -> Array:
        """The most probable class."""
        scores = self.decision_function(X)
        codes = (scores > 0).astype(np.intp) if scores.ndim == 1 else scores.argmax(axis=1)
        labels: Array = self.classes_[codes]
        return labels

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
        check_scalar(self.learn_directions, "learn_directions", (bool, np.bool_))
        if self.n_jobs is not None:
            check_scalar(self.n_jobs, "n_jobs", Integral)
        if self.solver not in ("numba", "numpy"):
            raise ValueError(f"solver must be 'numba' or 'numpy', not {self.solver!r}.")
        families = FAMILIES if self.families is None else self.families
        if np.ndim(families) != 1 or not len(families) or not set(families) <= set(FAMILIES):
            raise ValueError(f"families must list some of {', '.join(FAMILIES)}, not {families!r}.")
        return Settings(*(getattr(self, name) for name in Settings._fields))._replace(
            families=families
        )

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


def warm_up() -> None:
    """Compile the kernels, or load them from the cache, so that no fit is timed with that."""
    rows = np.arange(60)
    X = pd.DataFrame({"number": rows, "category": pd.Categorical(rows % 20)})
    for n_classes in (2, 3):
        FourierBoostClassifier(max_rounds=len(FAMILIES), random_state=0).fit(X, rows % n_classes)
