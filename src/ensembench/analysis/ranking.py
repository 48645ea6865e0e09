"""The whole comparison of several models across datasets."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, groupby

import pandas as pd

from ensembench.analysis import paired
from ensembench.analysis.paired import Difference, Test
from ensembench.analysis.ranks import Friedman, critical_difference, friedman, rank_rows


def rankable(table: pd.DataFrame) -> pd.DataFrame:
    """The part of a datasets × models table that can be ranked.

    A dataset with a missing score is left out. If fewer than half of the datasets (or fewer than
    two) would remain, the model that lacks the most scores is left out instead, and so on.
    """
    table = table.dropna(how="all").dropna(how="all", axis="columns")
    needed = min(len(table), max(2, len(table) / 2))
    while len(table.dropna()) < needed and table.shape[1] > (2 if len(table.dropna()) else 1):
        missing = table.isna().sum()
        table = table.drop(columns=max(missing.index[missing == missing.max()]))
    return table.dropna()


def behind_best(table: pd.DataFrame, lower_is_better: bool) -> pd.DataFrame:
    """Each score minus its row's best, as a share of the larger of the two."""
    best = table.min(axis="columns") if lower_is_better else table.max(axis="columns")
    shares = paired.as_shares(table.to_numpy(float), best.to_numpy(float)[:, None])
    return pd.DataFrame(paired.differences(*shares), index=table.index, columns=table.columns)


@dataclass(frozen=True, eq=False)
class Ranking:
    """Ranks and tests for `table`, which is datasets × models, with NaN for a missing score.

    Scores in each dataset's own unit need `relative`, so that none are subtracted or averaged.
    """

    table: pd.DataFrame
    lower_is_better: bool = False
    test: Test = paired.wilcoxon
    relative: bool = False

    @cached_property
    def scores(self) -> pd.DataFrame:
        """The rows and columns that are ranked."""
        return rankable(self.table)

    @cached_property
    def means(self) -> pd.Series:
        """Each model's mean score, or if `relative`, how far it is `behind_best` on average."""
        if self.relative:
            return behind_best(self.scores, self.lower_is_better).mean()
        return self.scores.mean()

    def _compare(self, pairs: Iterable[tuple[str, str]]) -> list[Difference]:
        return paired.compare(self.scores, pairs, self.test, self.lower_is_better, self.relative)

    @property
    def datasets_left_out(self) -> list[str]:
        return [name for name in self.table.index if name not in self.scores.index]

    @property
    def models_left_out(self) -> list[str]:
        return [name for name in self.table.columns if name not in self.scores.columns]

    @cached_property
    def ranks(self) -> pd.DataFrame:
        return rank_rows(-self.scores if self.lower_is_better else self.scores)

    @cached_property
    def average_ranks(self) -> pd.Series:
        """By model, the best first."""
        return self.ranks.mean().sort_values(kind="stable")

    @property
    def order(self) -> list[str]:
        return list(self.average_ranks.index)

    @property
    def leaders(self) -> list[str]:
        """The model with the best average rank, and any that share it."""
        return list(self.average_ranks.index[self.average_ranks == self.average_ranks.min()])

    @property
    def testable(self) -> bool:
        """Are there two datasets and two models?"""
        return bool(min(self.scores.shape) >= 2)

    @cached_property
    def friedman(self) -> Friedman | None:
        return friedman(self.ranks) if self.testable else None

    @property
    def critical_difference(self) -> float | None:
        return critical_difference(len(self.order), len(self.scores)) if self.testable else None

    @cached_property
    def pairs(self) -> list[Difference]:
        """Every pair once, the better ranked first, under one Holm correction."""
        return self._compare(combinations(self.order, 2))

    @cached_property
    def _by_names(self) -> dict[tuple[str, str], Difference]:
        both_ways = [*self.pairs, *(pair.reversed() for pair in self.pairs)]
        return {(pair.first, pair.second): pair for pair in both_ways}

    def pair(self, first: str, second: str) -> Difference:
        return self._by_names[first, second]

    @property
    def can_reject(self) -> bool:
        """False when there are so few datasets that no scores could make a pair differ."""
        return self.testable and paired.can_reject(len(self.scores), len(self.pairs))

    def against_the_rest(self, model: str) -> list[Difference]:
        """A smaller family than `pairs`, valid only for a model chosen before the results."""
        return self._compare((model, other) for other in self.order if other != model)

    @cached_property
    def groups(self) -> list[list[str]]:
        """The diagram's bars: the longest runs, in rank order, with no pair that differs.

        Models of equal rank stand at one point of the axis, so a bar spans all of them or none.
        """
        points = [list(tied) for _, tied in groupby(self.order, self.average_ranks.get)]
        found: list[list[str]] = []
        for start in range(len(points)):
            run: list[str] = []
            for tied in points[start:]:
                if any(self.pair(a, b).significant for a in tied for b in run + tied if a != b):
                    break
                run += tied
            if len(run) > 1 and not (found and run[-1] == found[-1][-1]):
                found.append(run)
        return found
