"""Two-sided tests of two models' paired scores, and Holm's correction."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd
from scipy import special

from ensembench.analysis.ranks import ALPHA, NOISE, tied_ranks
from ensembench.core.types import Floats

# SciPy's rule for when Wilcoxon's p-value is exact, and when it is the normal approximation.
_EXACT_UP_TO = 50
_EXACT_WITH_TIES_UP_TO = 13


@dataclass(frozen=True)
class Significance:
    """`statistic` is positive when the first scores are higher: R⁺ − R⁻, wins − losses, or t."""

    statistic: float
    p: float
    # The smallest p-value that the test could have given on so many scores.
    least_p: float = 0.0


Test: TypeAlias = Callable[[Floats, Floats], Significance]


@dataclass(frozen=True)
class Difference:
    """`first` against `second`, over the `n` datasets or splits on which both have a score.

    `mean` is that of first minus second. `gain` and `statistic` are positive when the first is
    ahead, whichever way the metric runs. The p-values are NaN if there was nothing to test, and
    a `powerless` test could not have found a difference that matters. If it is `relative`, each
    difference was first divided by the larger of its two scores.
    """

    first: str
    second: str
    mean: float
    gain: float
    wins: int
    ties: int
    losses: int
    statistic: float
    p: float
    p_holm: float
    powerless: bool = False
    relative: bool = False

    @property
    def n(self) -> int:
        return self.wins + self.ties + self.losses

    @property
    def significant(self) -> bool:
        return self.p_holm < ALPHA

    @property
    def better(self) -> bool:
        """Is the first significantly better? The test says which way, not the mean."""
        return self.significant and self.statistic > 0

    @property
    def worse(self) -> bool:
        return self.significant and self.statistic < 0

    @property
    def close(self) -> bool:
        """Did a test that could have told the two apart fail to?"""
        return self.p_holm >= ALPHA and not self.powerless

    def reversed(self) -> "Difference":
        return replace(
            self,
            first=self.second,
            second=self.first,
            mean=-self.mean,
            gain=-self.gain,
            wins=self.losses,
            losses=self.wins,
            statistic=-self.statistic,
        )


def differences(a: Floats, b: Floats) -> Floats:
    """a − b, and exactly 0 where that is rounding noise."""
    return np.where(np.abs(a - b) <= NOISE * np.maximum(np.abs(a), np.abs(b)), 0.0, a - b)


def as_shares(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Two scores as shares of the larger, which frees them of the target's unit.

    Positive scores then differ in the order of their log ratios.
    """
    larger = np.maximum(np.abs(a), np.abs(b))
    larger = np.where(larger == 0, 1.0, larger)
    return a / larger, b / larger


def signed_rank_sums(a: Floats, b: Floats) -> tuple[float, float]:
    """R⁺ and R⁻, with the ranks of zero differences split evenly between them."""
    signs, ranks = _signed_ranks(a, b)
    positive = float(ranks @ (signs + 1) / 2)
    return positive, float(ranks.sum()) - positive


def _signed_ranks(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    leads = differences(a, b)
    magnitudes = np.where(leads == 0, 0.0, np.maximum(np.abs(a), np.abs(b)))
    return np.sign(leads), tied_ranks(np.abs(leads), magnitudes)


def wilcoxon(a: Floats, b: Floats) -> Significance:
    """The p-value of `scipy.stats.wilcoxon(zero_method="zsplit")`, with ties that survive noise."""
    signs, ranks = _signed_ranks(a, b)
    statistic = float(signs @ ranks)
    tied = not signs.all() or len(set(ranks)) < len(ranks)
    if len(ranks) > (_EXACT_WITH_TIES_UP_TO if tied else _EXACT_UP_TO):
        return Significance(statistic, math.erfc(abs(statistic) / math.sqrt(2 * ranks @ ranks)))
    # Doubled ranks are whole numbers: chance[s] is that of a sum s under random signs.
    doubled = np.rint(2 * ranks[signs != 0]).astype(int)
    chance = np.zeros(doubled.sum() + 1)
    chance[0] = 1
    for rank in doubled:
        chance[rank:] += chance[:-rank].copy()
        chance /= 2
    smaller = round(doubled.sum() / 2 - abs(statistic))
    return Significance(
        statistic, min(1.0, 2 * float(chance[: smaller + 1].sum())), 2.0 ** (1 - len(a))
    )


def sign_test(a: Floats, b: Floats) -> Significance:
    """Counts wins only, so it suits datasets that are scored on different scales."""
    leads = differences(a, b)
    wins, losses = int((leads > 0).sum()), int((leads < 0).sum())
    tail = sum(math.comb(wins + losses, i) for i in range(min(wins, losses) + 1))
    return Significance(
        wins - losses, min(1.0, 2 * tail / 2 ** (wins + losses)), 2.0 ** (1 - len(a))
    )


def corrected_error(values: Floats, test_to_train: float) -> float:
    """The standard error of a mean over overlapping splits (Nadeau and Bengio, 2003)."""
    if len(values) < 2:
        return math.nan
    return math.sqrt((1 / len(values) + test_to_train) * float(np.var(values, ddof=1)))


def corrected_margin(values: Floats, test_to_train: float, alpha: float = ALPHA) -> float:
    """Half the width of the interval around that mean, by default at 95 %."""
    quantile = float(special.stdtrit(len(values) - 1, 1 - alpha / 2))
    return quantile * corrected_error(values, test_to_train)


def corrected_t_test(a: Floats, b: Floats, test_to_train: float) -> Significance:
    """The corrected resampled t-test, on scores from the same splits of one dataset."""
    leads = differences(a, b)
    mean, error = float(leads.mean()), corrected_error(leads, test_to_train)
    if math.isnan(error):
        return Significance(math.nan, math.nan)
    if error == 0:
        return Significance(math.copysign(math.inf, mean), 0.0) if mean else Significance(0.0, 1.0)
    return Significance(mean / error, 2 * float(special.stdtr(len(leads) - 1, -abs(mean / error))))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjusted p-values. A NaN is no test: it stays NaN, and does not count."""
    order = sorted(
        (i for i, p in enumerate(p_values) if not math.isnan(p)), key=p_values.__getitem__
    )
    adjusted = [math.nan] * len(p_values)
    running = 0.0
    for place, index in enumerate(order):
        running = max(running, (len(order) - place) * p_values[index])
        adjusted[index] = min(1.0, running)
    return adjusted


def can_reject(datasets: int, tests: int) -> bool:
    """Could any scores at all make one of so many Wilcoxon-Holm tests significant?"""
    return tests * 2.0 ** (1 - datasets) < ALPHA


def compare(
    table: pd.DataFrame,
    pairs: Iterable[tuple[str, str]],
    test: Test = wilcoxon,
    lower_is_better: bool = False,
    relative: bool = False,
) -> list[Difference]:
    """Test pairs of the table's columns as one family, each on the rows that both have."""
    sign = -1 if lower_is_better else 1
    columns = dict(zip(table.columns, sign * table.to_numpy(float).T, strict=True))
    tested = []
    for first, second in pairs:
        both = ~np.isnan(columns[first] - columns[second])
        a, b = columns[first][both], columns[second][both]
        if relative:
            a, b = as_shares(a, b)
        found = test(a, b) if len(a) > 1 else Significance(math.nan, math.nan)
        tested.append((first, second, differences(a, b), found))
    adjusted = holm([found.p for *_, found in tested])
    at_best = holm([math.nan if math.isnan(f.p) else f.least_p for *_, f in tested])
    return [
        Difference(
            first,
            second,
            mean=sign * float(gains.mean()) if len(gains) else math.nan,
            gain=float(gains.mean()) if len(gains) else math.nan,
            wins=int((gains > 0).sum()),
            ties=int((gains == 0).sum()),
            losses=int((gains < 0).sum()),
            statistic=found.statistic,
            p=found.p,
            p_holm=p_holm,
            powerless=least >= ALPHA,
            relative=relative,
        )
        for (first, second, gains, found), p_holm, least in zip(
            tested, adjusted, at_best, strict=True
        )
    ]
