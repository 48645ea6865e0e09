"""Prediction intervals, by conformal prediction on out-of-fold residuals.

Each residual is divided by the size of error that is typical of its row. A quantile of these
ratios, times a new row's typical error, is half the width of that row's interval.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri

from ensembench.core.errors import InputError
from ensembench.core.prediction import HeldOut
from ensembench.core.types import Floats, Integers

# That of the intervals which are scored.
COVERAGE = 0.9

_ROWS_IN_A_BIN, _FEWEST_BINS, _MOST_BINS = 60, 3, 9
_MOST_ROWS, _MOST_STEPS = 5_000, 12
# A bin's factor is drawn towards 1 as if by this many rows of the usual error.
_PRIOR_ROWS = 3
# How often noise may pass for a pattern: in the prediction, and in all the columns together.
_ALPHA = 0.1


@dataclass(frozen=True, eq=False)
class Bins:
    """A column's bins: between its quantiles, or one for each of its commonest levels."""

    marks: Floats
    are_levels: bool

    @classmethod
    def of(cls, values: Floats, count: int, categorical: bool) -> "Bins":
        known = np.sort(values[~np.isnan(values)])
        if categorical:
            levels, sizes = np.unique(known, return_counts=True)
            return cls(np.sort(levels[np.argsort(-sizes, kind="stable")[:count]]), True)
        places = np.arange(1, count) * len(known) // count
        marks = np.unique(known[places]) if len(known) else known
        # A row on a mark belongs below it, which would leave one bin if that were the highest.
        return cls(np.where(marks == known[-1:], np.nextafter(marks, -np.inf), marks), False)

    def __call__(self, values: Floats) -> Integers:
        """Rare levels share a bin, and missing values have the last."""
        bins = np.searchsorted(self.marks, values)
        if self.are_levels:
            bins[~np.isin(values, self.marks)] = len(self.marks)
        return np.where(np.isnan(values), _MOST_BINS + 1, bins)


@dataclass(frozen=True, eq=False)
class TypicalError:
    """The size of a row's error: the usual one, times a factor for its bin in a few columns."""

    usual: float
    # A column, its bins and their factors. The prediction is the last column.
    factors: tuple[tuple[int, Bins, Floats], ...] = ()

    def __call__(self, columns: Floats) -> Floats:
        size = np.full(len(columns), self.usual)
        for column, bins, factors in self.factors:
            size *= factors[bins(columns[:, column])]
        return size


@dataclass(frozen=True, eq=False)
class Intervals:
    """Gives intervals around one model's predictions, at any coverage."""

    typical: TypicalError
    # The residuals over their typical size, sorted.
    ratios: Floats
    # 0 for a target that was never negative.
    floor: float

    @property
    def most_coverage(self) -> float:
        """The highest that so many residuals can promise."""
        return len(self.ratios) / (len(self.ratios) + 1)

    def __call__(self, X: Floats, values: Floats, coverage: float = COVERAGE) -> Floats:
        """Rows × 2: the lower and the upper end for these rows and their predicted values."""
        if not 0 < coverage < 1:
            raise InputError(f"The coverage must lie between 0 and 1, as 0.9 does; got {coverage}.")
        if coverage > self.most_coverage:
            most = math.floor(1e6 * self.most_coverage) / 1e6
            raise InputError(
                f"The model's errors are known on {len(self.ratios):,} rows, too few for a "
                f"coverage of {coverage}. Ask for {most:g} at most."
            )
        rank = max(1, math.ceil(round(coverage * (len(self.ratios) + 1), 9)))
        half = self.ratios[rank - 1] * self.typical(np.column_stack([X, values]))
        lower = np.minimum(values, np.maximum(values - half, self.floor))
        return np.column_stack([lower, values + half])


def fit_intervals(
    oof: HeldOut, X: Floats, categorical: Collection[int] = (), texts: Collection[int] = ()
) -> Intervals:
    """Learn from out-of-fold predictions for the rows `oof.rows` of `X`.

    Of a column of free text, it only counts whether there is any.
    """
    values = oof.prediction.scores
    errors, columns = np.abs(oof.y - values), np.column_stack([X[oof.rows], values])
    count = int(np.clip(len(errors) // _ROWS_IN_A_BIN, _FEWEST_BINS, _MOST_BINS))
    bins = [
        Bins.of(each, 1 if n in texts else count, n in categorical)
        for n, each in enumerate(columns.T)
    ]
    binned = np.array([of(each) for of, each in zip(bins, columns.T, strict=True)], dtype=np.int8)

    def fit(rows: Integers) -> TypicalError:
        rows = rows[:: math.ceil(len(rows) / _MOST_ROWS)]
        return _typical_error(errors[rows], binned[:, rows], bins, errors.mean() or 1.0)

    # Each fold by the other folds' typical error, which cannot have been fitted to its residuals.
    ratios = [errors[fold] / fit(others)(columns[fold]) for fold, others in oof.folds()]
    floor = 0.0 if oof.y.min() >= 0 else -math.inf
    return Intervals(fit(np.arange(len(errors))), np.sort(np.concatenate(ratios)), floor)


def _typical_error(
    errors: Floats, binned: NDArray[np.int8], bins: list[Bins], usual: float
) -> TypicalError:
    """Take in the column whose bins differ most in their errors, until none does beyond chance."""
    shape = len(binned), _MOST_BINS + 2
    cells = (binned + shape[1] * np.arange(len(binned))[:, None]).ravel()
    sizes = np.bincount(cells, minlength=math.prod(shape)).reshape(shape)
    alphas = np.append(np.full(len(binned) - 1, _ALPHA / len(binned)), _ALPHA)
    by_chance = chdtri(np.maximum(np.count_nonzero(sizes, axis=1) - 1, 1), alphas)
    left, factors = errors / usual, []
    for _ in range(_MOST_STEPS):
        # One wild error must not widen the intervals of its whole bin.
        capped = np.minimum(left, np.quantile(left, 0.98))
        if np.ptp(capped) <= 1e-9 * capped.max():
            break
        excess = capped / capped.mean() - 1
        sums = np.bincount(cells, np.tile(excess, len(binned)), sizes.size).reshape(shape)
        evidence = (sums**2 / np.maximum(sizes, 1)).sum(axis=1) / excess.var() - by_chance
        if evidence[column := int(evidence.argmax())] <= 0:
            break
        factor = 1 + sums[column] / (sizes[column] + _PRIOR_ROWS)
        factors.append((column, bins[column], factor))
        left = left / factor[binned[column]]
    return TypicalError(float(usual), tuple(factors))
