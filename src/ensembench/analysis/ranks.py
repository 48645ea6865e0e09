"""Ranks within datasets, and the tests that rest on them (Demšar, JMLR 7, 2006)."""

import math
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from ensembench.core.types import Floats

ALPHA = 0.05
# Two means of the same numbers, added in another order, differ by far less than this share.
NOISE = 1e-10


def tied_ranks(values: Floats, magnitudes: Floats | None = None) -> Floats:
    """Rank 1 is the smallest. Values that differ only by rounding noise share their ranks.

    The noise in a value is judged by its magnitude, or by that of the numbers it came from.
    """
    order = np.argsort(values, kind="stable")
    noise = NOISE * np.abs(values if magnitudes is None else magnitudes)[order]
    apart = np.diff(values[order]) > np.maximum(noise[1:], noise[:-1])
    group = np.concatenate([[0], np.cumsum(apart)])[: len(values)]
    sizes = np.bincount(group)
    ranks = np.empty(len(values))
    ranks[order] = (np.cumsum(sizes) - (sizes - 1) / 2)[group]
    return ranks


def rank_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Rank 1 is each row's highest score. The table has no missing scores."""
    ranks = [tied_ranks(-row) for row in table.to_numpy(float)]
    return pd.DataFrame(ranks, index=table.index, columns=table.columns, dtype=float)


def highest(scores: pd.Series) -> list[Any]:
    """The label with the highest score, and those tied with it. Missing scores are passed over."""
    values = scores.to_numpy(float)
    known = np.flatnonzero(~np.isnan(values))
    ranks = tied_ranks(-values[known])
    return [scores.index[i] for i in known[ranks == ranks.min(initial=np.inf)]]


@dataclass(frozen=True)
class Friedman:
    """Iman and Davenport's `f` and `f_p` are NaN when every dataset gives the same ranking."""

    statistic: float  # corrected for ties
    p: float
    uncorrected: float
    df: int
    f: float
    f_p: float
    f_df: tuple[int, int]


def friedman(ranks: pd.DataFrame) -> Friedman:
    """For at least two datasets (rows) and two models (columns)."""
    n, k = ranks.shape
    centred = ranks.to_numpy(float) - (k + 1) / 2
    between = float((centred.sum(axis=0) ** 2).sum())
    total = float((centred**2).sum())  # ties make it smaller, which is the correction
    statistic = (k - 1) * between / total if total else 0.0
    f_df = (k - 1, (k - 1) * (n - 1))
    unanimous = total > 0 and between == n * total
    f = math.nan if unanimous else (n - 1) * statistic / (n * (k - 1) - statistic)
    return Friedman(
        statistic=statistic,
        p=float(stats.chi2.sf(statistic, k - 1)),
        uncorrected=12 * between / (n * k * (k + 1)),
        df=k - 1,
        f=f,
        f_p=float(stats.f.sf(f, *f_df)),
        f_df=f_df,
    )


@cache
def critical_difference(models: int, datasets: int, alpha: float = ALPHA) -> float:
    """Nemenyi's: the least difference between two average ranks that is significant."""
    q = float(stats.studentized_range.ppf(1 - alpha, models, np.inf)) / math.sqrt(2)
    return q * math.sqrt(models * (models + 1) / (6 * datasets))
