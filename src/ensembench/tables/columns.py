"""Infers each column's role and notation from the training table."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
import pandas as pd

from ensembench.core.types import Integers
from ensembench.tables import dates
from ensembench.tables.numerals import (
    OTHER_MARK,
    POWER_UNIT,
    Evidence,
    Mark,
    find_mark,
    parse,
    parse_all,
)
from ensembench.tables.raw import RawTable
from ensembench.tables.roles import (
    are_codes,
    is_free_text,
    is_named_as_code,
    list_separator,
    usual_spellings,
)
from ensembench.tables.schema import ColumnSchema
from ensembench.tables.values import ColumnReader, as_typed, split_list
from ensembench.tables.wording import listed, option, quoted, rows_named
from ensembench.tables.words import is_missing_code, is_no_number, is_plain_date, spell

# Up to this many different numbers, beside a word that recurs, are levels: 2, 3, 4, "5 or more".
_FEW_NUMBERS = 10
_FEW_WORDS = 3
_STRAY_SHARE = 0.05
_DATE_SHARE = 0.9
_FIRST_CELLS = 20
_SAMPLED_CELLS = 400
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?")
_ZERO_PADDED = re.compile(r"0\d+")


@dataclass(frozen=True)
class Column:
    """A column of the training table: its schema, and its values under that schema."""

    schema: ColumnSchema
    values: pd.Series
    evidence: Evidence = field(default_factory=Evidence)
    # The positions of the words that were found among numbers or dates, and made missing.
    strays: tuple[int, ...] = ()
    caveats: tuple[str, ...] = ()
    # The orders of day and month that fit a date, if there are several.
    orders: tuple[str, ...] = ()

    @property
    def is_empty(self) -> bool:
        return bool(self.values.isna().all())


class SchemaInferrer(ColumnReader):
    """Infers the schemas of one table's columns, which share their conventions.

    With `as_is` a column holds numbers or categories, or else plain dates, which stay text.
    """

    def __init__(
        self,
        table: RawTable,
        decimal: Mark | None = None,
        missing: Collection[str] = (),
        as_is: bool = False,
    ) -> None:
        super().__init__(table, missing)
        self.decimal, self.as_is = decimal, as_is

    def columns(
        self,
        names: Iterable[str],
        categorical: Collection[str] = (),
        text: Collection[str] = (),
        numeric: bool = False,
    ) -> dict[str, Column]:
        """With `numeric`, the columns are known to hold numbers, however many words they have."""
        typed = {}
        for name in names:
            if name in text:
                typed[name] = self.as_text(name)
            elif name in categorical:
                typed[name] = self.as_written(name)
            else:
                typed[name] = self._infer(name, numeric)
        marks = {c.evidence.mark for n, c in typed.items() if n not in self.table.declared} - {None}
        mark = marks.pop() if len(marks) == 1 else None
        orders = {c.schema.date_format for c in typed.values() if not c.orders}
        for name, column in typed.items():
            if column.evidence.doubt is not None:
                settled = mark or self._usual_mark(name, column.evidence.doubt)
                typed[name] = self._numbers_or_words(name, settled, numeric)
            elif column.schema.role == "number" and column.schema.decimal is None:
                usual = self.decimal or mark or ("." if self.table.point_is_usual else None)
                typed[name] = replace(column, schema=replace(column.schema, decimal=usual))
            elif len(shared := orders.intersection(column.orders)) == 1:
                typed[name] = self._as_dates(name, shared.pop()) or column
        return typed

    def quantity(self, name: str) -> Column:
        """A column that is known to hold numbers. The others may settle its decimal mark."""
        column = self._infer(name, numeric=True)
        if column.evidence.doubt is None:
            return column
        others = (other for other in self.table.columns if other not in self.table.declared)
        marks = {find_mark(self.cells(other)[1]).mark for other in others} - {None}
        mark = marks.pop() if len(marks) == 1 else None
        mark = mark or self._usual_mark(name, column.evidence.doubt)
        return self._numbers_or_words(name, mark, numeric=True)

    def as_written(self, name: str) -> Column:
        """Categories, with every spelling a level."""
        return self._column(ColumnSchema(name, "category", levels=tuple(sorted(self.sizes(name)))))

    def as_text(self, name: str) -> Column:
        return self._column(ColumnSchema(name, "text"))

    def sizes(self, name: str) -> Counter[str]:
        """The number of rows that have each word, in order of appearance."""
        codes, words = self.words(name)
        sizes: Counter[str] = Counter()
        for word, count in zip(words, np.bincount(codes).tolist(), strict=True):
            if word is not None:
                sizes[word] += count
        return sizes

    def values(self, name: str) -> Counter[str]:
        """As `sizes`, less the words like NA."""
        return Counter({w: n for w, n in self.sizes(name).items() if not self.is_no_number(w)})

    def is_no_number(self, word: str) -> bool:
        return is_no_number(word) and not (self.as_is and is_missing_code(word))

    def _column(self, schema: ColumnSchema) -> Column:
        return Column(schema, self.read(schema))

    def _infer(self, name: str, numeric: bool) -> Column:
        """Only what the file does not declare is inferred."""
        declared = self.table.declared.get(name)
        if declared == "number":
            return self._numbers_or_words(name, ".", numeric=True)
        if numeric:
            return self._numbers_or_words(name, self.decimal, numeric=True)
        if self.as_is:
            if declared == "date":
                return self._plain_dates(name)
        elif column := self._date_list_or_code(name, is_text=declared == "text"):
            return column
        if declared in ("text", "date") or self._holds_padded_text(name):
            has_values = bool(self.values(name))
            return self._words(name) if has_values else self._numbers_or_words(name, None, True)
        return self._numbers_or_words(name, self.decimal, numeric=False)

    def _holds_padded_text(self, name: str) -> bool:
        cells = self.table.columns[name]
        if not self.table.stores_numbers or cells.dtype == np.float64:
            return False
        return any(isinstance(cell, str) and _ZERO_PADDED.fullmatch(cell) for cell in cells)

    def _date_list_or_code(self, name: str, is_text: bool) -> Column | None:
        if name not in self.table.date_formats and self._holds_amounts(name):
            return None
        if not (sizes := self.values(name)):
            return None
        date_format = self.table.date_formats.get(name)
        if date_format := date_format or dates.format_of_numbers(name, list(sizes)):
            return self._as_dates(name, date_format)
        first_words = list(islice(sizes, _FIRST_CELLS))
        shaped = sum(dates.may_be_date(w) or dates.is_placeholder(w) for w in first_words)
        if 2 * shaped >= len(first_words) and (column := self._as_dates(name, None)):
            return column
        commas_are_decimal = self.decimal == "," or not self.table.point_is_usual
        if separator := list_separator(sizes, commas_are_decimal):
            return self._as_lists(name, sizes, separator)
        if not is_text and are_codes(name, sizes):
            return self._column(ColumnSchema(name, "category", levels=tuple(sorted(sizes))))
        return None

    def _holds_amounts(self, name: str) -> bool:
        """Whether a sample shows many plain numbers, which spares a look at every cell."""
        cells = self.table.columns[name]
        sample = cells[:: max(1, len(cells) // _SAMPLED_CELLS)].tolist()
        sizes = Counter(w for w in map(as_typed, sample) if not self.is_no_number(w))
        return (
            len(sizes) > len(sample) / 4 > _FEW_NUMBERS
            and all(map(_PLAIN_NUMBER.fullmatch, sizes))
            and not dates.format_of_numbers(name, list(sizes))
            and not is_named_as_code(name)
        )

    def _as_lists(self, name: str, sizes: Counter[str], separator: str) -> Column:
        options: Counter[str] = Counter()
        for word, count in self.sizes(name).items():
            if word in sizes or word.lower() == "none":
                options.update(dict.fromkeys(split_list(word, separator), count))
        levels = tuple(sorted(set(usual_spellings(options, keep_codes=True).values())))
        return self._column(ColumnSchema(name, "list", levels=levels, separator=separator))

    def _as_dates(self, name: str, date_format: str | None) -> Column | None:
        """None if too few of the words are dates."""
        sizes = self.values(name)
        words = [word for word in sizes if not dates.is_placeholder(word)]
        days = [] if date_format else dates.days_of(words)
        orders = dates.possible_orders(days)
        if len(orders) > 1:
            # Months are often written as their first days.
            monthly = [o for o in orders if dates.parse_dates(days, o).instants.day.max() == 1]
            orders = monthly or orders
        date_format = orders[0] if orders else date_format
        first_year = dates.first_year_of(days, date_format)
        instants, zones = dates.parse_dates(words, date_format, first_year)
        strays = [words[index] for index in np.flatnonzero(instants.isna())]
        if sum(map(sizes.__getitem__, strays)) > (1 - _DATE_SHARE) * sizes.total():
            return None
        if orders and (swapped := dates.parse_dates(strays, None).instants.notna()).any():
            index = self.words(name)[1].index(strays[swapped.argmax()])
            fault = f"is no date with the {date_format}, as the other rows have it."
            self.refuse(name, index, f"{fault} {dates.HOW_TO_WRITE}")
        zoned = {bool(zones[index]) for index in np.flatnonzero(instants.notna())}
        schema = ColumnSchema(
            name,
            "date",
            date_format=date_format,
            first_year=first_year,
            zoned=zoned.pop() if len(zoned) == 1 else None,
            strays=tuple(strays),
        )
        caveats = []
        if strays:
            examples = self._examples(name, set(strays))[0]
            caveats.append(f"Column {quoted(name)} holds dates, apart from {examples}: missing.")
        if len(orders) > 1:
            caveats.append(
                f"No date in column {quoted(name)} shows the order of day and month, and they are "
                f"read with the {date_format}. If that is wrong, write them like 2024-01-31."
            )
        unsettled = tuple(orders) if len(orders) > 1 else ()
        return replace(self._column(schema), caveats=tuple(caveats), orders=unsettled)

    def _plain_dates(self, name: str) -> Column:
        column = self.as_written(name)
        return replace(column, schema=ColumnSchema(name, "date"))

    def _examples(self, name: str, words: Collection[str]) -> tuple[str, Integers]:
        """Some of these words with their rows, and the positions of all."""
        codes, spelled = self.words(name)
        found = {index: word for index, word in enumerate(spelled) if word and word in words}
        return self._placed(codes, found)

    def _placed(self, codes: Integers, words: dict[int, str]) -> tuple[str, Integers]:
        positions = np.flatnonzero(np.isin(codes, list(words)))
        rows = rows_named(self.table.rows[positions].tolist())
        return f"{listed(map(quoted, words.values()), 3)} in {rows}", positions

    def _numbers_or_words(self, name: str, decimal: Mark | None, numeric: bool) -> Column:
        if self.table.columns[name].dtype == np.float64:
            return self._column(ColumnSchema(name, "number", decimal))
        codes, cells = self.cells(name)
        counts = np.bincount(codes)
        evidence = Evidence(decimal) if decimal else find_mark(cells)
        mark = evidence.mark or "."
        numbers, unit = parse_all(cells, mark)
        if self.as_is and re.fullmatch(POWER_UNIT, unit):
            # A table that is used as it is has always had these as words.
            numbers, unit = parse_all(cells, mark, "")
        words = {i: spell(cells[i]) for i in np.flatnonzero(np.isnan(numbers)).tolist()}
        words = {i: w for i, w in words.items() if not (self.is_no_number(w) or self.is_missing(w))}
        in_words = int(counts[list(words)].sum())
        in_numbers = int(counts[~np.isnan(numbers)].sum())
        strays = tuple(dict.fromkeys(as_typed(cells[index]) for index in words))
        schema = ColumnSchema(name, "number", mark, unit, strays=strays)
        if evidence.doubt is not None and in_numbers > in_words:
            # The values depend on the mark, so this column is read again.
            return Column(schema, pd.Series(numbers[codes]), evidence)
        if words and (in_numbers or decimal):
            self._refuse_mixed_marks(name, words, in_numbers, mark)

        different = int(np.count_nonzero(~np.isnan(numbers)))
        if not words or numeric or _are_strays(in_words, len(words), in_numbers, different):
            values = self.read(schema)
            schema = replace(schema, decimal=evidence.mark)
            if mark == "," and not words and _are_whole_with_points(cells, values):
                schema = replace(schema, whole_range=(float(values.min()), float(values.max())))
            if not words:
                return Column(schema, values, evidence)
            examples, positions = self._placed(codes, words)
            caveat = (
                f"Column {quoted(name)} holds numbers, apart from {examples}: read as missing. "
                f"If they are all categories, give {option('categorical', name)}."
            )
            return Column(schema, values, evidence, tuple(positions.tolist()), (caveat,))
        column = self._words(name)
        if in_numbers >= in_words:
            caveat = (
                f"Column {quoted(name)} mixes numbers with words ({self._placed(codes, words)[0]}),"
                " and is read as categories. If a word means no value, give "
                f"{option('missing', 'WORD')}."
            )
            return replace(column, caveats=(caveat, *column.caveats))
        return column

    def _words(self, name: str) -> Column:
        """Categories or free text."""
        values = self.values(name)
        if self.as_is:
            in_dates = sum(count for word, count in values.items() if is_plain_date(word))
            if in_dates >= _DATE_SHARE * values.total():
                return self._plain_dates(name)
        elif is_free_text(values):
            return self.as_text(name)
        sizes = self.sizes(name)
        usual = usual_spellings(sizes, keep_codes=not self.as_is)
        levels = tuple(sorted(set(usual.values())))
        column = self._column(ColumnSchema(name, "category", levels=levels))
        if changed := [
            f"{quoted(w)} is read as {quoted(usual[w])}" for w in sizes if usual[w] != w
        ]:
            caveat = (
                f"In column {quoted(name)}, {listed(changed, 3)}. "
                f"To keep spellings apart, give {option('categorical', name)}."
            )
            return replace(column, caveats=(caveat,))
        return column

    def _refuse_mixed_marks(
        self, name: str, words: Collection[int], in_numbers: int, mark: Mark
    ) -> None:
        codes, cells = self.cells(name)
        odd = [i for i in words if parse(cells[i], OTHER_MARK[mark]) and not parse(cells[i], mark)]
        counts = np.bincount(codes)
        if odd and in_numbers + counts[odd].sum() >= 0.9 * (in_numbers + counts[list(words)].sum()):
            whose = "given as `decimal` (--decimal)" if self.decimal else "of the other numbers"
            self.refuse(
                name,
                odd[0],
                f"does not fit the decimal mark {mark!r} {whose}. Write them all alike, or if "
                f"they are codes, give {option('categorical', name)}.",
            )

    def _usual_mark(self, name: str, doubt: str) -> Mark:
        """The point, unless something hints that 1.234 may be over a thousand."""
        cells = self.cells(name)[1]
        texts = [cell.strip() for cell in cells if isinstance(cell, str)]
        # No program writes both 950 and 1.200 for decimals.
        padded = any("." in text and text.endswith("0") for text in texts)
        grouped = padded and any(text.isdecimal() for text in texts)
        is_usual = self.table.point_is_usual and not grouped and not any("," in t for t in texts)
        # Where these signs come before the amount, a comma sets thousands apart.
        if not is_usual and not re.search(r"[$£¥₹] ?-?\d+,", doubt):
            readings = [parse(doubt, mark) for mark in OTHER_MARK]
            point, comma = (f"{each.value:g}" if each else "no number" for each in readings)
            self.refuse(
                name,
                cells.index(doubt),
                "is ambiguous, and no other column settles the decimal mark. "
                f"Give {option('decimal', '.')} to read it as {point}, "
                f"or {option('decimal', ',')} to read it as {comma}.",
            )
        return "."


def _are_strays(words: int, different_words: int, numbers: int, different_numbers: int) -> bool:
    """Whether a column of so many words and numbers is a column of numbers."""
    rare = words < numbers and words <= max(1, _STRAY_SHARE * (words + numbers))
    if different_numbers <= _FEW_NUMBERS:
        return rare and words == different_words
    return rare or different_words <= _FEW_WORDS


def _are_whole_with_points(cells: Sequence[object], values: pd.Series) -> bool:
    has_points = any(isinstance(cell, str) and "." in cell for cell in cells)
    return has_points and values.notna().any() and not (values % 1).any()
