"""From one row per split to one cell per dataset and method."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from ensembench.analysis import paired
from ensembench.analysis.paired import Difference
from ensembench.analysis.ranking import Ranking, behind_best
from ensembench.analysis.ranks import ALPHA, highest
from ensembench.core.types import Floats

_ZERO = 1e-14  # what is left when scores of both signs cancel

# A method: the labels of a model and of a strategy.
Pair = tuple[str, str]


def method_names(pairs: Iterable[Pair]) -> dict[Pair, str]:
    """A name for each model and strategy: "knn", or "knn + smote" if strategies differ."""
    pairs = list(pairs)
    several = len({strategy for _, strategy in pairs}) > 1
    names = {(m, s): f"{m} + {s}" if several and s != "none" else m for m, s in pairs}
    if len(set(names.values())) < len(names):  # a label that itself holds " + "
        return {(m, s): f"{m!r} + {s!r}" for m, s in pairs}
    return names


@dataclass(frozen=True, eq=False)
class Cells:
    """One quantity for every dataset and method.

    `splits` holds a splits × methods table for each dataset. A method that lacks even one
    split has a column of NaN, because a mean over the splits that worked would flatter it.
    `guess` is each dataset's baseline score, where that is known. Values in the target's unit are
    `relative`: across datasets only their ratios count.
    """

    splits: Mapping[str, pd.DataFrame]
    test_to_train: Mapping[str, float]
    lower_is_better: bool = False
    guess: Mapping[str, float] = field(default_factory=dict)
    relative: bool = False

    @cached_property
    def mean(self) -> pd.DataFrame:
        """Datasets × methods."""
        means = self._reduce("mean")
        return means.mask(means.abs() < _ZERO, 0.0)

    @cached_property
    def comparable(self) -> pd.DataFrame:
        """`mean` in a form that may be averaged over datasets: if `relative`, `behind_best`."""
        return behind_best(self.mean, self.lower_is_better) if self.relative else self.mean

    @cached_property
    def std(self) -> pd.DataFrame:
        """Divided by the number of splits, as in NumPy and scikit-learn."""
        return self._reduce("std")

    def _reduce(self, how: str) -> pd.DataFrame:
        rows = [getattr(table.to_numpy(), how)(axis=0) for table in self.splits.values()]
        columns = next(iter(self.splits.values())).columns
        return pd.DataFrame(rows, index=list(self.splits), columns=columns)

    @property
    def sign(self) -> int:
        return -1 if self.lower_is_better else 1

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self.mean, self.lower_is_better, relative=self.relative)

    def margin(self, dataset: str, values: Floats, alpha: float = ALPHA) -> float:
        """Half the width of the corrected interval around the mean of a value for each split."""
        return paired.corrected_margin(values, self.test_to_train[dataset], alpha)

    def within(
        self, dataset: str, pairs: Iterable[tuple[str, str]], holm: bool = True
    ) -> list[Difference]:
        """Corrected resampled t-tests on one dataset, under one Holm correction or under none.

        The stake of a test is the better model's lead over a guess. The test has no power if it
        would have passed a loss of the whole stake, or if its interval reaches such a loss.
        """
        table, means = self.splits[dataset], self.mean.loc[dataset].to_dict()
        columns = dict(zip(table.columns, table.to_numpy().T, strict=True))
        test = partial(paired.corrected_t_test, test_to_train=self.test_to_train[dataset])
        tests = paired.compare(table, pairs, test, self.lower_is_better)
        tested = [d for d in tests if not math.isnan(d.p)]
        strictest = ALPHA / len(tested) if holm and tested else ALPHA

        def judged(found: Difference) -> Difference:
            found = found if holm else replace(found, p_holm=found.p)
            if not found.close:
                return found
            ahead = means[found.first if found.gain > 0 else found.second]
            guess = self.guess.get(dataset, math.nan)
            stake = abs(ahead) if math.isnan(guess) else self.sign * (ahead - guess)
            leads = columns[found.first] - columns[found.second]
            reach = abs(found.mean) + self.margin(dataset, leads)
            return replace(
                found, powerless=max(reach, self.margin(dataset, leads, strictest)) >= stake
            )

        return [judged(found) for found in tests]

    def compare(self, pairs: Iterable[tuple[str, str]]) -> list[Difference]:
        """Wilcoxon-Holm across the datasets, or `within` the only one."""
        if len(self.splits) == 1:
            return self.within(next(iter(self.splits)), pairs)
        return paired.compare(
            self.mean, pairs, paired.wilcoxon, self.lower_is_better, self.relative
        )

    def best(self, dataset: str) -> list[str]:
        return highest(self.sign * self.mean.loc[dataset])

    def against_best(self, dataset: str) -> dict[str, Difference]:
        """Each other method minus the dataset's best. Of equal bests, the first by name.

        With one dataset these tests are the verdict, and Holm's correction applies. With several
        they only annotate a row of the table, and each stands alone (`p_holm` is `p`).
        """
        best = min(self.best(dataset), default="")
        others = [(name, best) for name in self.mean.loc[dataset].dropna().index if name != best]
        return {d.first: d for d in self.within(dataset, others, holm=len(self.splits) == 1)}

    def close_to_best(self, dataset: str) -> list[str]:
        """Those behind the best that a test with power did not find worse."""
        best = self.best(dataset)
        return [
            name for name, d in self.against_best(dataset).items() if d.close and name not in best
        ]

    def with_best_of(self, name: str, among: Sequence[str]) -> "Cells":
        """Add a method that is, on each dataset, whichever of `among` scored best."""
        splits = {}
        for dataset, table in self.splits.items():
            merits = self.sign * self.mean.loc[dataset, list(among)]
            splits[dataset] = table.copy()
            splits[dataset][name] = np.nan if merits.isna().any() else table[merits.idxmax()]
        return replace(self, splits=splits)


def mean_scores(scores: pd.DataFrame, column: str, planned: int) -> pd.Series:
    """The mean of one dataset's rows by model and strategy, or NaN where a split is missing."""
    values = scores[column].astype(float).where(scores["status"] == "ok")
    by_method = values.groupby([scores["model"], scores["strategy"]])
    means = by_method.mean().where(by_method.count() >= max(planned, scores["split"].nunique()))
    return means.mask(means.abs() < _ZERO, 0.0)


def planned_splits(config: Mapping[str, Any]) -> int:
    """How many outer splits the protocol asks for."""
    outer = config["protocol"]["outer"]
    return int((outer.get("folds") or 1) * (outer.get("repeats") or 1))


def least_splits(manifest: Mapping[str, Any]) -> dict[str, int]:
    """How many splits each dataset has at least."""
    config = manifest["config"]
    # A column of ready-made folds has as many as it has values.
    planned = {
        d["name"]: 1 if d.get("folds") else planned_splits(config) for d in config["datasets"]
    }
    return planned | dict(manifest.get("splits", {}))


def collect(
    rows: pd.DataFrame,
    column: str,
    datasets: Sequence[str],
    methods: Sequence[str],
    planned: Mapping[str, int],
) -> Cells:
    """`rows` has dataset, method, split, status, n_train, n_test and the `column`."""
    values = rows[column].astype(float).where(rows["status"] == "ok").to_numpy()
    place = pd.Index(methods).get_indexer(rows["method"])
    positions = rows.groupby("dataset").indices
    splits, test_to_train = {}, {}
    for dataset in datasets:
        mine = positions.get(dataset, np.array([], int))
        mine = mine[place[mine] >= 0]
        numbers, split = np.unique(rows["split"].to_numpy()[mine], return_inverse=True)
        table = np.full((max(len(numbers), planned.get(dataset, 1)), len(methods)), np.nan)
        table[split, place[mine]] = values[mine]
        table[:, np.isnan(table).any(axis=0)] = np.nan
        splits[dataset] = pd.DataFrame(table, columns=list(methods))
        whole = mine[~np.isnan(table[0, place[mine]])]
        tested, trained = (
            rows[size].to_numpy(float)[whole].sum() for size in ("n_test", "n_train")
        )
        test_to_train[dataset] = tested / trained if trained else np.nan
    return Cells(splits, test_to_train)
