"""From one row per split to one cell per dataset and contestant."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ensembench.analysis import paired
from ensembench.analysis.paired import Difference
from ensembench.analysis.ranking import Ranking
from ensembench.analysis.ranks import ALPHA, highest

_ZERO = 1e-14  # what is left when scores of both signs cancel


def contestant_names(pairs: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """A name for each model and strategy: "knn", or "knn + smote" if strategies differ."""
    pairs = list(pairs)
    several = len({strategy for _, strategy in pairs}) > 1
    names = {(m, s): f"{m} + {s}" if several and s != "none" else m for m, s in pairs}
    if len(set(names.values())) < len(names):  # a label that itself holds " + "
        return {(m, s): f"{m!r} + {s!r}" for m, s in pairs}
    return names


@dataclass(frozen=True, eq=False)
class Cells:
    """One quantity for every dataset and contestant.

    `splits` holds a splits × contestants table for each dataset. A contestant that lacks even one
    split has a column of NaN, because a mean over the splits that worked would flatter it.
    """

    splits: Mapping[str, pd.DataFrame]
    test_to_train: Mapping[str, float]

    @cached_property
    def mean(self) -> pd.DataFrame:
        """Datasets × contestants."""
        means = self._reduce("mean")
        return means.mask(means.abs() < _ZERO, 0.0)

    @cached_property
    def std(self) -> pd.DataFrame:
        """Divided by the number of splits, as in NumPy and scikit-learn."""
        return self._reduce("std")

    def _reduce(self, how: str) -> pd.DataFrame:
        rows = [getattr(table.to_numpy(), how)(axis=0) for table in self.splits.values()]
        columns = next(iter(self.splits.values())).columns
        return pd.DataFrame(rows, index=list(self.splits), columns=columns)

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.mean)

    def within(self, dataset: str, pairs: Iterable[tuple[str, str]]) -> list[Difference]:
        """Corrected resampled t-tests on one dataset, under one Holm correction."""
        test = partial(paired.corrected_t_test, test_to_train=self.test_to_train[dataset])
        return paired.compare(self.splits[dataset], pairs, test)

    def compare(self, pairs: Iterable[tuple[str, str]]) -> list[Difference]:
        """Wilcoxon-Holm across the datasets, or `within` the only one."""
        if len(self.splits) == 1:
            return self.within(next(iter(self.splits)), pairs)
        return paired.compare(self.mean, pairs)

    def best(self, dataset: str) -> list[str]:
        return highest(self.mean.loc[dataset])

    def against_best(self, dataset: str) -> dict[str, Difference]:
        """Each other contestant minus the dataset's best. Of equal bests, the first by name.

        With one dataset these tests are the verdict, and Holm's correction applies. With several
        they only annotate a row of the table, and each stands alone (`p_holm` is `p`).
        """
        best = min(self.best(dataset), default="")
        others = [(name, best) for name in self.mean.loc[dataset].dropna().index if name != best]
        tests = self.within(dataset, others)
        return {d.first: d if len(self.splits) == 1 else replace(d, p_holm=d.p) for d in tests}

    def close_to_best(self, dataset: str) -> list[str]:
        """Those with a lower mean than the best that were tested, and not found worse."""
        best, tests = self.best(dataset), self.against_best(dataset).values()
        return [d.first for d in tests if d.first not in best and d.p_holm >= ALPHA]

    def with_best_of(self, name: str, among: Sequence[str]) -> "Cells":
        """Add a contestant that is, on each dataset, whichever of `among` scored highest."""
        splits = {}
        for dataset, table in self.splits.items():
            means = self.mean.loc[dataset, list(among)]
            splits[dataset] = table.copy()
            splits[dataset][name] = np.nan if means.isna().any() else table[means.idxmax()]
        return Cells(splits, self.test_to_train)


def planned_splits(config: dict[str, Any]) -> int:
    """How many splits each dataset has at least."""
    if any(source.get("folds") for source in config["datasets"]):
        return 1  # A column of ready-made folds has as many as it has values.
    outer = config["protocol"]["outer"]
    return int((outer.get("folds") or 1) * (outer.get("repeats") or 1))


def collect(
    rows: pd.DataFrame,
    column: str,
    datasets: Sequence[str],
    contestants: Sequence[str],
    planned: int = 1,
) -> Cells:
    """`rows` has dataset, contestant, split, status, n_train, n_test and the `column`."""
    values = rows[column].astype(float).where(rows["status"] == "ok").to_numpy()
    place = pd.Index(contestants).get_indexer(rows["contestant"])
    positions = rows.groupby("dataset").indices
    splits, test_to_train = {}, {}
    for dataset in datasets:
        mine = positions.get(dataset, np.array([], int))
        mine = mine[place[mine] >= 0]
        numbers, split = np.unique(rows["split"].to_numpy()[mine], return_inverse=True)
        table = np.full((max(len(numbers), planned), len(contestants)), np.nan)
        table[split, place[mine]] = values[mine]
        table[:, np.isnan(table).any(axis=0)] = np.nan
        splits[dataset] = pd.DataFrame(table, columns=list(contestants))
        whole = mine[~np.isnan(table[0, place[mine]])]
        tested, trained = (
            rows[size].to_numpy(float)[whole].sum() for size in ("n_test", "n_train")
        )
        test_to_train[dataset] = tested / trained if trained else np.nan
    return Cells(splits, test_to_train)
