"""Signs that new rows are not like those that a model was trained on."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from ensembench.tables.schema import ColumnSchema, Schema
from ensembench.tables.wording import listed, quoted

# Of a column's cells, the share that must be new to it to count as nearly all.
_NEARLY_ALL = 0.9
# Fewer rows than this may all be unusual by chance.
_FEWEST_ROWS = 5
_EXAMPLES = 5
_COMMON_WORDS = 200
# A text is unfamiliar if common words make up less of it than this, over their usual share.
_UNFAMILIAR = 0.25
_WORD = re.compile(r"[^\W\d]+")


@dataclass(frozen=True)
class Wording:
    """The commonest words of a column's texts, and the share that makes a text unfamiliar."""

    common: frozenset[str]
    least_share: float

    @classmethod
    def of(cls, texts: pd.Series) -> "Wording":
        counts = Counter(word for text in texts for word in sorted(set(_words(text))))
        common = frozenset(word for word, count in counts.most_common(_COMMON_WORDS) if count > 2)
        return cls(common, _UNFAMILIAR * texts.map(cls(common, 0.0).share).median())

    def share(self, text: str) -> float:
        words = _words(text)
        return sum(word in self.common for word in words) / max(len(words), 1)


@dataclass(frozen=True)
class Profile:
    """What the training rows were like."""

    # For each column of numbers or dates: where its middle 98 % lay.
    ranges: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    # The columns that were mostly empty already.
    sparse: frozenset[str] = frozenset()
    wordings: dict[str, Wording] = field(default_factory=dict)

    @classmethod
    def of(cls, X: pd.DataFrame, schema: Schema) -> "Profile":
        ranges, wordings = {}, {}
        for column in schema.features:
            if (values := X[column.name].dropna()).empty:
                continue
            if column.role in ("number", "date"):
                low, high = values.quantile([0.01, 0.99]).to_numpy()
                ranges[column.name] = (low, high)
            elif column.role == "text":
                wordings[column.name] = Wording.of(values)
        return cls(ranges, frozenset(X.columns[X.isna().mean() > 0.5]), wordings)


class Drift:
    """Counts over a whole file, chunk by chunk."""

    def __init__(self, profile: Profile, schema: Schema) -> None:
        self._profile, self._columns = profile, schema.features
        self._rows = 0
        self._empty: Counter[str] = Counter()
        self._strange: Counter[str] = Counter()
        self._unseen: dict[str, list[str]] = {}

    def add(self, X: pd.DataFrame) -> None:
        self._rows += len(X)
        for column in self._columns:
            values = X[column.name].dropna()
            self._empty[column.name] += len(X) - len(values)
            self._strange[column.name] += self._count_strange(column, values)

    def warnings(self) -> Iterator[str]:
        for column in self._columns:
            name, rows = column.name, self._rows
            empty, strange = self._empty[name], self._strange[name]
            changed = strange >= max(_NEARLY_ALL * (rows - empty), _FEWEST_ROWS)
            if empty >= max(_NEARLY_ALL * rows, _FEWEST_ROWS) and name not in self._profile.sparse:
                yield f"{quoted(name)} is empty in {empty:,} of {rows:,} rows, unlike in training."
            elif strange and name in self._unseen:
                kind = "options" if column.role == "list" else "categories"
                warning = (
                    f"{quoted(name)} has unseen {kind} in {strange:,} of {rows:,} rows, such as "
                    f"{listed(map(quoted, self._unseen[name]))}. The model knows nothing of them."
                )
                if changed:
                    warning += " Nearly all its values have changed: is it spelt otherwise now?"
                yield warning
            elif changed:
                yield (
                    f"nearly all values of {quoted(name)} have changed: {strange:,} of {rows:,} "
                    f"{self._how_changed(column)}"
                )

    def _count_strange(self, column: ColumnSchema, values: pd.Series) -> int:
        name = column.name
        if values.empty:
            return 0
        if column.role in ("category", "list"):
            if column.role == "list":
                values = values.str.split(",").explode()
            new = values[~values.isin(column.levels)]
            known = dict.fromkeys([*self._unseen.get(name, ()), *new.unique()[:_EXAMPLES]])
            self._unseen[name] = list(known)[:_EXAMPLES]
            return int(new.index.nunique())
        if wording := self._profile.wordings.get(name):
            return int((values.map(wording.share) < wording.least_share).sum())
        if name not in self._profile.ranges:
            return 0
        low, high = self._profile.ranges[name]
        if column.role == "date":
            # New rows are later as a rule, so only those count that are as far again.
            low, high = low - (high - low), high + (high - low)
        return int(((values < low) | (values > high)).sum())

    def _how_changed(self, column: ColumnSchema) -> str:
        if column.role == "text":
            return "have few of the words that were common in training. Is their language new?"
        low, high = self._profile.ranges[column.name]
        if column.role == "date":
            return (
                f"lie far from {pd.Timestamp(low).date()} to {pd.Timestamp(high).date()}, its "
                "range in training. Is the model out of date?"
            )
        return f"lie outside {low:g} to {high:g}, its range in training. Is its unit new?"


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())
