"""Decides whether each column holds numbers or categories, and converts it."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Literal

import numpy as np
import pandas as pd

from ensembench.core.errors import InputError
from ensembench.core.types import Floats, Integers
from ensembench.tables import limits
from ensembench.tables.numerals import OTHER_MARK, Evidence, Mark, find_mark, parse, parse_all
from ensembench.tables.raw import RawTable, distinct
from ensembench.tables.wording import counted, listed, option, quoted, rows_named
from ensembench.tables.words import (
    Cell,
    fold,
    is_date,
    is_no_number,
    is_no_value,
    meaning,
    spell,
)

# Up to this many different numbers, beside a word that recurs, are levels: 2, 3, 4, "5 or more".
_FEW_NUMBERS = 10
_FEW_WORDS = 3
_STRAY_SHARE = 0.05
_ZERO_PADDED = re.compile(r"0\d+")


@dataclass(frozen=True)
class Column:
    kind: Literal["number", "category", "date", "empty"]
    # float64, or text.
    values: pd.Series
    unit: str = ""
    evidence: Evidence = field(default_factory=Evidence)
    # The positions of the words that were found among numbers, and made missing.
    strays: tuple[int, ...] = ()
    caveats: tuple[str, ...] = ()


class SchemaInferrer:
    """Types the columns of one table, which share their decimal mark and their missing values."""

    def __init__(
        self,
        table: RawTable,
        decimal: Mark | None = None,
        missing: Collection[str] = (),
        as_is: bool = False,
    ) -> None:
        self.table, self.decimal, self.as_is = table, decimal, as_is
        self.missing = {meaning(spell(word)) for word in missing}

    def columns(
        self, names: Iterable[str], categorical: Collection[str] = (), numeric: bool = False
    ) -> dict[str, Column]:
        """With `numeric`, the columns are known to hold numbers, however many words they have."""
        typed = {
            name: self.as_written(name) if name in categorical else self._as_declared(name, numeric)
            for name in names
        }
        marks = {c.evidence.mark for n, c in typed.items() if n not in self.table.declared} - {None}
        for name, column in typed.items():
            if column.evidence.doubt is not None:
                mark = next(iter(marks)) if len(marks) == 1 else None
                mark = mark or self._usual_mark(name, column.evidence.doubt)
                typed[name] = self._infer(name, mark, numeric)
        return typed

    def quantity(self, name: str) -> Column:
        """A column that is known to hold numbers. The others may settle its decimal mark."""
        column = self._as_declared(name, numeric=True)
        if column.evidence.doubt is None:
            return column
        others = (other for other in self.table.columns if other not in self.table.declared)
        marks = {find_mark(distinct(self.table.columns[other])[1]).mark for other in others}
        marks -= {None}
        mark = marks.pop() if len(marks) == 1 else None
        return self._infer(name, mark or self._usual_mark(name, column.evidence.doubt), True)

    def words(self, name: str) -> tuple[Integers, list[str | None]]:
        """Each row's index into the column's different cells, spelled out. None is missing."""
        codes, cells = distinct(self.table.columns[name])
        return codes, [None if self._is_missing(word) else word for word in map(spell, cells)]

    def as_written(self, name: str) -> Column:
        codes, words = self.words(name)
        return Column("category" if any(words) else "empty", text_series(codes, words))

    def _is_missing(self, word: str) -> bool:
        return is_no_value(word) or (bool(self.missing) and meaning(word) in self.missing)

    def in_notation(self, name: str, mark: Mark, unit: str) -> Column:
        """Numbers whose mark and unit are known, so that no cell depends on the others."""
        raw = self.table.columns[name]
        if raw.dtype == np.float64:
            return self._numbers(name, raw)
        codes, cells = distinct(raw)
        numbers = parse_all(cells, mark, unit)[0]
        strays = np.flatnonzero(np.isin(codes, list(self._unread(cells, numbers))))
        return replace(self._numbers(name, numbers[codes]), strays=tuple(strays.tolist()))

    def _unread(self, cells: list[Cell], numbers: Floats) -> dict[int, str]:
        """The cells that are neither a number nor missing."""
        words = {i: spell(cells[i]) for i in np.flatnonzero(np.isnan(numbers)).tolist()}
        return {i: w for i, w in words.items() if not (is_no_number(w) or self._is_missing(w))}

    def _as_declared(self, name: str, numeric: bool) -> Column:
        """Only what the file does not declare is inferred."""
        declared = self.table.declared.get(name)
        if declared == "number":
            return self._infer(name, ".", numeric=True)
        if not numeric and declared == "date":
            return replace(self.as_written(name), kind="date")
        if not numeric and (declared == "text" or self._holds_codes(name)):
            is_empty = all(is_no_number(word or "") for word in self.words(name)[1])
            return self._infer(name, None, True) if is_empty else self._categories(name)
        return self._infer(name, self.decimal, numeric)

    def _holds_codes(self, name: str) -> bool:
        cells = self.table.columns[name]
        if not self.table.stores_numbers or cells.dtype == np.float64:
            return False
        return any(isinstance(cell, str) and _ZERO_PADDED.fullmatch(cell) for cell in cells)

    def _infer(self, name: str, decimal: Mark | None, numeric: bool) -> Column:
        raw = self.table.columns[name]
        if raw.dtype == np.float64:
            return self._numbers(name, raw)
        codes, cells = distinct(raw)
        counts = np.bincount(codes)
        evidence = Evidence(decimal) if decimal else find_mark(cells)
        mark = evidence.mark or "."
        numbers, unit = parse_all(cells, mark)
        words = self._unread(cells, numbers)
        if not words:
            return replace(self._numbers(name, numbers[codes]), unit=unit, evidence=evidence)

        in_words = int(counts[list(words)].sum())
        in_numbers = int(counts[~np.isnan(numbers)].sum())
        if evidence.doubt is not None and in_numbers > in_words:
            # Which cells are words depends on the mark, so this column is read again.
            return Column("number", pd.Series(numbers[codes]), evidence=evidence)
        if in_numbers or decimal:
            self._refuse_mixed_marks(name, codes, cells, words, in_numbers, mark)
        positions = np.flatnonzero(np.isin(codes, list(words)))
        examples = listed(map(quoted, words.values()), 3)
        examples += f" in {rows_named(self.table.rows[positions].tolist())}"
        different = int(np.count_nonzero(~np.isnan(numbers)))
        if numeric or _are_strays(in_words, len(words), in_numbers, different):
            caveat = (
                f"Column {quoted(name)} holds numbers, apart from {examples}: read as missing. "
                f"If they are all categories, give {option('categorical', name)}."
            )
            column = self._numbers(name, numbers[codes])
            strays = tuple(positions.tolist())
            return replace(column, unit=unit, evidence=evidence, strays=strays, caveats=(caveat,))
        column = self._categories(name)
        if in_numbers >= in_words:
            caveat = (
                f"Column {quoted(name)} mixes numbers with words ({examples}), and is read as "
                f"categories. If a word means no value, give {option('missing', 'WORD')}."
            )
            return replace(column, caveats=(caveat, *column.caveats))
        return column

    def _numbers(self, name: str, numbers: Floats) -> Column:
        codes = [float(code) for code in self.missing if isinstance(code, Decimal)]
        numbers = np.where(np.isin(numbers, codes), np.nan, numbers)
        check_range(self.table, name, numbers)
        return Column("empty" if np.isnan(numbers).all() else "number", pd.Series(numbers))

    def _categories(self, name: str) -> Column:
        codes, words = self.words(name)
        counts = np.bincount(codes).tolist()
        said = [(w, n) for w, n in zip(words, counts, strict=True) if w and not is_no_number(w)]
        if sum(n for word, n in said if is_date(word)) >= 0.9 * sum(n for _, n in said):
            return Column("date", text_series(codes, words))
        usual = usual_spellings(words, counts, fold)
        pairs = dict(zip(words, usual, strict=True))
        changed = [f"{quoted(a)} is read as {quoted(b)}" for a, b in pairs.items() if a != b]
        caveat = (
            f"In column {quoted(name)}, {listed(changed, 3)}. "
            f"To keep spellings apart, give {option('categorical', name)}."
        )
        return Column("category", text_series(codes, usual), caveats=(caveat,) if changed else ())

    def _refuse_mixed_marks(
        self,
        name: str,
        codes: Integers,
        cells: list[Cell],
        words: dict[int, str],
        in_numbers: int,
        mark: Mark,
    ) -> None:
        other = OTHER_MARK[mark]
        odd = [i for i in words if parse(cells[i], other) and not parse(cells[i], mark)]
        counts = np.bincount(codes)
        if odd and in_numbers + counts[odd].sum() >= 0.9 * (in_numbers + counts[list(words)].sum()):
            raise InputError(
                f"{self.table.place(name, int(np.argmax(codes == odd[0])))}: "
                f"{quoted(cells[odd[0]])} does not fit the decimal mark {mark!r} "
                f"{'given as `decimal` (--decimal)' if self.decimal else 'of the other numbers'}. "
                f"Write them all alike, or if they are codes, give {option('categorical', name)}."
            )

    def _usual_mark(self, name: str, doubt: str) -> Mark:
        """The point, unless something hints that 1.234 may be over a thousand."""
        codes, cells = distinct(self.table.columns[name])
        texts = [cell.strip() for cell in cells if isinstance(cell, str)]
        # No program writes both 950 and 1.200 for decimals.
        padded = any("." in text and text.endswith("0") for text in texts)
        grouped = padded and any(text.isdecimal() for text in texts)
        if self.table.point_is_usual and not grouped and not any("," in text for text in texts):
            return "."
        if re.search(r"[$£¥₹] ?-?\d+,", doubt):
            # Where these signs come before the amount, a comma sets thousands apart.
            return "."
        readings = [parse(doubt, mark) for mark in OTHER_MARK]
        point, comma = (f"{numeral.value:g}" if numeral else "no number" for numeral in readings)
        raise InputError(
            f"{self.table.place(name, int(np.argmax(codes == cells.index(doubt))))}: "
            f"{quoted(doubt)} is ambiguous, and no other column settles the decimal mark. "
            f"Give {option('decimal', '.')} to read it as {point}, "
            f"or {option('decimal', ',')} to read it as {comma}."
        )


def check_range(table: RawTable, name: str, numbers: Floats) -> None:
    if len(outside := np.flatnonzero(np.abs(numbers) > limits.LARGEST_NUMBER)):
        cell = spell(table.columns[name][outside[0]])
        fault = "infinite" if np.isinf(numbers[outside[0]]) else "too large"
        others = f" So are {counted(len(outside) - 1, 'more value')}." if len(outside) > 1 else ""
        raise InputError(
            f"{table.place(name, outside[0])}: {quoted(cell)} is {fault}: numbers must lie within "
            f"±{limits.LARGEST_NUMBER:.1e}.{others} Correct it, or leave the cell empty."
        )


def usual_spellings(
    words: Sequence[str | None], counts: Sequence[int], key: Callable[[str], Hashable]
) -> list[str | None]:
    """Each word replaced by the most frequent of those that have its key."""
    totals: Counter[str] = Counter()
    for word, count in zip(words, counts, strict=True):
        if word is not None:
            totals[word] += count
    by_key: dict[Hashable, str] = {}
    usual = {word: by_key.setdefault(key(word), word) for word, _ in totals.most_common()}
    return [None if word is None else usual[word] for word in words]


def _are_strays(words: int, different_words: int, numbers: int, different_numbers: int) -> bool:
    """Whether a column of so many words and numbers is a column of numbers."""
    rare = words < numbers and words <= max(1, _STRAY_SHARE * (words + numbers))
    if different_numbers <= _FEW_NUMBERS:
        return rare and words == different_words
    return rare or different_words <= _FEW_WORDS


def text_series(codes: Integers, words: Sequence[str | None]) -> pd.Series:
    return pd.Series(np.array(words, dtype=object)[codes], dtype="str")
