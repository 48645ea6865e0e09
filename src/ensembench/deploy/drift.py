"""Signs that new rows are not like those that a model was trained on."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from ensembench.tables.wording import listed, quoted

# Of a column's cells, the share that must be new to it to count as nearly all.
_NEARLY_ALL = 0.9
# Fewer rows than this may all be unusual by chance.
_FEWEST_ROWS = 5
_EXAMPLES = 5


@dataclass(frozen=True)
class Profile:
    # For each column of numbers: where its middle 98 % lay.
    ranges: dict[str, tuple[float, float]]
    # The columns that were mostly empty already.
    sparse: frozenset[str] = frozenset()

    @classmethod
    def of(cls, X: pd.DataFrame) -> "Profile":
        numbers = X.select_dtypes("number").dropna(axis=1, how="all")
        ends = {name: column.quantile([0.01, 0.99]) for name, column in numbers.items()}
        ranges = {name: (float(low), float(high)) for name, (low, high) in ends.items()}
        return cls(ranges, frozenset(X.columns[X.isna().mean() > 0.5]))


class Drift:
    """Counts over a whole file, chunk by chunk."""

    def __init__(self, profile: Profile, levels: Mapping[str, Sequence[str]]) -> None:
        self._profile, self._levels = profile, levels
        self._rows = 0
        self._empty: Counter[str] = Counter()
        self._strange: Counter[str] = Counter()
        self._unseen: dict[str, list[str]] = {name: [] for name in levels}

    def add(self, X: pd.DataFrame) -> None:
        self._rows += len(X)
        for name, column in X.items():
            self._empty[name] += int(column.isna().sum())
            if name in self._levels:
                new = column[column.notna() & ~column.isin(self._levels[name])]
                self._strange[name] += len(new)
                known = dict.fromkeys([*self._unseen[name], *new.unique()[:_EXAMPLES]])
                self._unseen[name] = list(known)[:_EXAMPLES]
            elif name in self._profile.ranges:
                low, high = self._profile.ranges[name]
                self._strange[name] += int(((column < low) | (column > high)).sum())

    def warnings(self) -> Iterator[str]:
        enough = self._rows >= _FEWEST_ROWS
        for name, empty in self._empty.items():
            strange, column = self._strange[name], quoted(name)
            changed = enough and strange >= max(_NEARLY_ALL * (self._rows - empty), _FEWEST_ROWS)
            if enough and empty >= _NEARLY_ALL * self._rows and name not in self._profile.sparse:
                yield f"{column} is empty in {empty:,} of {self._rows:,} rows, unlike in training."
            elif strange and name in self._levels:
                examples = listed(map(quoted, self._unseen[name]))
                verdict = (
                    " Nearly all its values have changed: is it spelt otherwise now?" * changed
                )
                yield (
                    f"{column} has unseen categories in {strange:,} of {self._rows:,} rows, "
                    f"such as {examples}. The model knows nothing of them.{verdict}"
                )
            elif changed:
                low, high = self._profile.ranges[name]
                yield (
                    f"nearly all values of {column} have changed: {strange:,} of {self._rows:,} "
                    f"lie outside {low:g} to {high:g}, its range in training. Is its unit new?"
                )
