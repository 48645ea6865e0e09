"""Applies a schema to a table's cells: the training table's and new rows' alike.

Nothing is guessed here, so no value depends on another row.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from decimal import Decimal
from typing import NoReturn

import numpy as np
import pandas as pd

from ensembench.core.errors import InputError
from ensembench.core.types import Floats, Integers
from ensembench.tables import limits
from ensembench.tables.dates import HOW_TO_WRITE, YEAR_DOT_MONTH, is_placeholder, parse_dates
from ensembench.tables.numerals import OTHER_MARK, Mark, parse, parse_all
from ensembench.tables.raw import RawTable, distinct
from ensembench.tables.schema import ColumnSchema
from ensembench.tables.wording import counted, listed, option, quoted
from ensembench.tables.words import Cell, fold, is_no_number, is_no_value, meaning, spell, tidy

# `object` before pandas 3.
TEXT = pd.Series([""]).dtype
_AS_TEXT = "Read the column as text, as with pandas' dtype=str."


class ColumnReader:
    """Reads the columns of one table, each as its `ColumnSchema` says.

    In the `lenient` columns a word among numbers is missing, and `unread` has its positions.
    """

    def __init__(
        self, table: RawTable, missing: Collection[str] = (), lenient: Collection[str] = ()
    ) -> None:
        self.table, self.lenient = table, lenient
        self.missing = {meaning(spell(word)) for word in missing}
        self.unread: dict[str, Integers] = {}
        # Of the column that was last asked for: all columns' would fill the memory.
        self._last: tuple[str, Integers, list[Cell]] | None = None
        self._spelled: list[str | None] | None = None

    def read(self, column: ColumnSchema) -> pd.Series:
        """float64 for a number, datetime64 for a date, and text for the rest."""
        readers = {
            "number": self._numbers, "category": self._categories, "date": self._dates,
            "text": self._texts, "list": self._lists,
        }  # fmt: skip
        return readers[column.role](column)

    def cells(self, name: str) -> tuple[Integers, list[Cell]]:
        """Each row's index into the column's different cells, and those cells."""
        if self._last is None or self._last[0] != name:
            self._last, self._spelled = (name, *distinct(self.table.columns[name])), None
        return self._last[1:]

    def words(self, name: str) -> tuple[Integers, list[str | None]]:
        """As `cells`, spelled out. None is missing."""
        codes, cells = self.cells(name)
        if self._spelled is None:
            self._spelled = [None if self.is_missing(word) else word for word in map(spell, cells)]
        return codes, self._spelled

    def is_missing(self, word: str) -> bool:
        """Whether the word means no value in any column."""
        return is_no_value(word) or (bool(self.missing) and meaning(word) in self.missing)

    def refuse(self, name: str, index: int, fault: str) -> NoReturn:
        """`index` is into the column's different cells."""
        codes, cells = self.cells(name)
        place = self.table.place(name, int(np.argmax(codes == index)))
        raise InputError(f"{place}: {quoted(as_typed(cells[index]))} {fault}")

    def _numbers(self, column: ColumnSchema) -> pd.Series:
        numbers = self.table.columns[column.name]
        if numbers.dtype != np.float64 or column.unit == "%" or column.strays:
            numbers = self._parse_numbers(column)
        codes = [float(code) for code in self.missing if isinstance(code, Decimal)]
        numbers = np.where(np.isin(numbers, codes), np.nan, numbers)
        check_range(self.table, column.name, numbers)
        return pd.Series(numbers)

    def _parse_numbers(self, column: ColumnSchema) -> Floats:
        name, unit = column.name, column.unit or ""
        codes, cells = self.cells(name)
        mark = "." if self.table.declared.get(name) == "number" else column.decimal
        numbers = parse_all(cells, mark or ".", unit)[0]
        if mark is None:
            numbers = self._in_either_mark(name, numbers, parse_all(cells, ",", unit)[0])
        strays = set(column.strays)
        if strays:
            numbers[[i for i, cell in enumerate(cells) if as_typed(cell) in strays]] = np.nan
        # 36 is 36 months, but 5 may be 5% or 500%.
        bare_fits = unit != "%" and not any(_is_bare(word, mark) for word in strays)
        unread = []
        for index in np.flatnonzero(np.isnan(numbers)).tolist():
            cell, word = cells[index], spell(cells[index])
            if is_no_number(word) or self.is_missing(word) or as_typed(cell) in strays:
                continue
            numeral = parse(cell, mark or ".")
            if numeral and not numeral.unit and bare_fits:
                numbers[index] = numeral.value
            elif not numeral and mark and parse(cell, OTHER_MARK[mark]):
                advice = f"If that holds for the file, give {option('decimal', OTHER_MARK[mark])}."
                self.refuse(name, index, f"has another decimal mark than {mark!r}. {advice}")
            elif name in self.lenient:
                unread.append(index)
            elif numeral:
                self.refuse(name, index, _other_unit(numeral.unit, unit))
            else:
                advice = f"Correct it, leave the cell empty, or give {option('missing', word)}."
                self.refuse(name, index, f"is no number, and the model needs one. {advice}")
        if unread:
            self.unread[name] = np.flatnonzero(np.isin(codes, unread))
        return numbers[codes]

    def _in_either_mark(self, name: str, by_point: Floats, by_comma: Floats) -> Floats:
        if len(ambiguous := np.flatnonzero((by_point < by_comma) | (by_point > by_comma))):
            self.refuse(
                name,
                ambiguous[0],
                "is ambiguous, and the training table showed no decimal mark. "
                f"Give {option('decimal', '.')} or {option('decimal', ',')}.",
            )
        return np.where(np.isnan(by_point), by_comma, by_point)

    def _categories(self, column: ColumnSchema) -> pd.Series:
        codes, words = self.words(column.name)
        levels = _Levels(column.levels)
        for index, cell in enumerate(self.cells(column.name)[1]):
            if not isinstance(cell, str) and len(alike := levels.alike(words[index])) > 1:
                could_be = listed(map(quoted, alike))
                self.refuse(column.name, index, f"could be any of {could_be}. {_AS_TEXT}")
        return text_series(codes, [word and levels.find(word) for word in words])

    def _texts(self, column: ColumnSchema) -> pd.Series:
        codes, words = self.words(column.name)
        return text_series(codes, [None if is_no_number(w or "") else w for w in words])

    def _lists(self, column: ColumnSchema) -> pd.Series:
        codes, words = self.words(column.name)
        levels = _Levels(column.levels)

        def joined(word: str) -> str | None:
            options = {levels.find(each) for each in split_list(word, column.separator)}
            return ",".join(sorted(filter(None, options))) or None

        return text_series(codes, [word and joined(word) for word in words])

    def _dates(self, column: ColumnSchema) -> pd.Series:
        name, strays = column.name, set(column.strays)
        codes, words = self.words(name)
        texts = [
            "" if not word or word in strays or is_no_number(word) or is_placeholder(word) else word
            for word in words
        ]
        instants, zones = parse_dates(texts, column.date_format, column.first_year)
        present = np.array(texts, dtype=object) != ""
        if len(unread := np.flatnonzero(present & instants.isna())):
            fault = "is no date, or leaves the order of day and month open."
            if column.date_format:
                fault = f"is no date as the training table wrote them ({column.date_format})."
            self.refuse(name, unread[0], f"{fault} {HOW_TO_WRITE}")
        for index, cell in enumerate(self.cells(name)[1]):
            if texts[index] and column.zoned not in (None, bool(zones[index])):
                has, had = ("no", "one") if column.zoned else ("a", "none")
                self.refuse(name, index, f"has {has} time zone, and the training table had {had}.")
            is_float = not isinstance(cell, str)
            if is_float and column.date_format == YEAR_DOT_MONTH and texts[index].endswith(".1"):
                self.refuse(name, index, f"may be January or October. {_AS_TEXT}")
        return pd.Series(instants.as_unit("us").to_numpy()[codes])


class _Levels:
    """Finds the level that a word spells."""

    def __init__(self, levels: Collection[str]) -> None:
        self._levels = levels
        self._exact = {spell(level): level for level in levels}
        self._by_key: dict[Callable[[str], Hashable], dict[Hashable, list[str]]] = {}

    def find(self, word: str) -> str | None:
        """An unseen word stays as it is, unless it is one like NA, which pandas makes missing."""
        if word in self._exact:
            return self._exact[word]
        for key in (fold, _gist):
            if len(found := self.alike(word, key)) == 1:
                return found[0]
        return None if is_no_number(word) else word

    def alike(self, word: str | None, key: Callable[[str], Hashable] = meaning) -> list[str]:
        if key not in self._by_key:
            self._by_key[key] = alike_spellings(self._levels, key)
        return self._by_key[key].get(key(word), []) if word else []


def _gist(word: str) -> Hashable:
    return meaning(spell(word[1:-1] if len(word) > 2 and word[0] == word[-1] == "'" else word))


def _is_bare(word: str, mark: Mark | None) -> bool:
    numeral = parse(word, mark or ".")
    return numeral is not None and not numeral.unit


def _other_unit(found: str, unit: str) -> str:
    if unit == "%" and not found:
        return "has no percent sign, and the training table had one. Write five percent as 5%."
    has = f"is in {found}" if found else "has no unit"
    had = f"was in {unit}" if unit else "had no unit"
    return f"{has}, and the training table {had}. Write it as the training table did."


def alike_spellings(
    words: Iterable[str], key: Callable[[str], Hashable]
) -> dict[Hashable, list[str]]:
    """The words, in their order, under each key."""
    by_key: dict[Hashable, list[str]] = {}
    for word in words:
        by_key.setdefault(key(word), []).append(word)
    return by_key


def as_typed(cell: Cell) -> str:
    """The cell as its author would know it."""
    return tidy(cell) if isinstance(cell, str) else spell(cell)


def split_list(word: str, separator: str) -> list[str]:
    """A list's options. The comma is kept for joining them."""
    return [part.strip().replace(",", ";") for part in word.split(separator) if part.strip()]


def check_range(table: RawTable, name: str, numbers: Floats) -> None:
    if len(outside := np.flatnonzero(np.abs(numbers) > limits.LARGEST_NUMBER)):
        cell = spell(table.columns[name][outside[0]])
        fault = "infinite" if np.isinf(numbers[outside[0]]) else "too large"
        others = f" So are {counted(len(outside) - 1, 'more value')}." if len(outside) > 1 else ""
        raise InputError(
            f"{table.place(name, outside[0])}: {quoted(cell)} is {fault}: numbers must lie within "
            f"±{limits.LARGEST_NUMBER:.1e}.{others} Correct it, or leave the cell empty."
        )


def text_series(codes: Integers, words: Sequence[str | None]) -> pd.Series:
    texts = np.array([word or np.nan for word in words], dtype=object)
    return pd.Series(texts[codes], dtype=TEXT)
