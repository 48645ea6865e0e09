"""Puts the rows in order of time, from dates, timestamps or numbers as people write them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple, NoReturn

import numpy as np
import pandas as pd

from ensembench.core.errors import InputError
from ensembench.core.types import Integers
from ensembench.tables.columns import SchemaInferrer
from ensembench.tables.dates import (
    FIRST_YEAR,
    HOW_TO_WRITE,
    YEAR_DOT_MONTH,
    days_of,
    first_year_of,
    format_of_numbers,
    parse_dates,
    possible_orders,
)
from ensembench.tables.numerals import is_number
from ensembench.tables.wording import counted, quoted
from ensembench.tables.words import is_no_number

# These look like numbers, but their order as numbers is not their order in time.
_YEAR_LAST = re.compile(
    r"(?:([0-3]?\d)([0-3]\d)|(0?[1-9]|1[0-2])\.|(0[1-9]|1[0-2]))((?:19|20)\d\d)"
)


class Times(NamedTuple):
    """The rank of each row's instant, from 0, and a line that says how they were read."""

    ranks: Integers
    account: str


@dataclass(frozen=True)
class _Cells:
    """A column's different cells, in order of appearance."""

    inferrer: SchemaInferrer
    column: str
    codes: Integers
    words: list[str]

    def row(self, index: int) -> int:
        return int(self.inferrer.table.rows[np.argmax(self.codes == index)])

    def refuse(self, index: int, fault: str) -> NoReturn:
        place = self.inferrer.table.place(self.column, int(np.argmax(self.codes == index)))
        raise InputError(f"{place}: {quoted(self.words[index])} {fault}")


def read_times(inferrer: SchemaInferrer, column: str) -> Times:
    """The rows' order in time. Equal instants have one rank."""
    table = inferrer.table
    codes, spelled = inferrer.words(column)
    missing = np.array([word is None or is_no_number(word) for word in spelled])[codes]
    if missing.any():
        raise InputError(
            f"{table.place(column, int(missing.argmax()))} has no value, and `time` (--time) needs "
            f"one in every row that has a label. Fill it in or remove the row"
            + (f" ({counted(int(missing.sum()), 'row')} in all)." if missing.sum() > 1 else ".")
        )
    cells = _Cells(inferrer, column, codes, [word or "" for word in spelled])
    words = cells.words
    date_format = table.date_formats.get(column) or format_of_numbers(column, words)
    if date_format and not (inferrer.as_is and date_format == YEAR_DOT_MONTH):
        instants = parse_dates(words, date_format).instants
        if instants.hasnans:
            cells.refuse(int(instants.isna().argmax()), f"does not fit the pattern {date_format}.")
        ranks, how = _ranks(instants), "dates"
    elif all(map(_YEAR_LAST.fullmatch, words)):
        parts = (found.groups() for found in map(_YEAR_LAST.fullmatch, words) if found)
        ranks, how = _rank_dates(cells, ["/".join(filter(None, each)) for each in parts])
    elif sum(map(is_number, words[:100])) > len(words[:100]) / 2:
        ranks, how = _rank_numbers(cells), "numbers"
    else:
        ranks, how = _rank_dates(cells, words)
    if not ranks.any():
        raise InputError(
            f"{table.where}, column {quoted(column)} is {quoted(words[0])} in every row, "
            "and `time` (--time) needs at least two instants."
        )
    account = (
        f"Column {quoted(column)} gives the time, as {how}: {int(ranks.max()) + 1:,} instants, "
        f"from {quoted(words[ranks.argmin()])} to {quoted(words[ranks.argmax()])}."
    )
    return Times(ranks[codes], account)


def _ranks(values: Sequence[object] | pd.Index) -> Integers:
    return np.array(pd.factorize(pd.Index(values), sort=True)[0], dtype=np.int64)


def _rank_numbers(cells: _Cells) -> Integers:
    if all(re.fullmatch(r"-?\d+", word) for word in cells.words):
        # Nanoseconds since 1970 have more digits than a float.
        return _ranks([Decimal(word) for word in cells.words])
    if not cells.inferrer.as_is:
        _refuse_lost_october(cells)
    first_rows = np.unique(cells.codes, return_index=True)[1]
    numbers = cells.inferrer.quantity(cells.column).values.to_numpy()[first_rows]
    if np.isnan(numbers).any():
        fault = "is not a number like the other times. Correct it or remove the row."
        cells.refuse(int(np.isnan(numbers).argmax()), fault)
    return _ranks(pd.Index(numbers))


def _refuse_lost_october(cells: _Cells) -> None:
    """A program that took 2021.10 for a number has saved it as 2021.1."""
    if all(re.fullmatch(r"(19|20)\d\d\.([1-9]|1[12])", word) for word in cells.words):
        for index, word in enumerate(cells.words):
            if word.endswith(".1") and any(len(other) == 7 for other in cells.words):
                cells.refuse(index, "may be January or October. Write months like 2024-01.")


def _rank_dates(cells: _Cells, texts: list[str]) -> tuple[Integers, str]:
    days = days_of(texts)
    orders = possible_orders(days)
    order, others = next(iter(orders), None), orders[1:]
    first_year = FIRST_YEAR if cells.inferrer.as_is else first_year_of(days, order)
    instants, zones = parse_dates(texts, order, first_year)
    if instants.hasnans:
        index = int(instants.isna().argmax())
        if order and not parse_dates(texts[index : index + 1], None).instants.hasnans:
            fault = f"is no date with the {order}, as the other rows have it."
        else:
            fault = "is not a date, a timestamp or a number, as `time` needs."
        cells.refuse(index, f"{fault} {HOW_TO_WRITE}")
    if len(set(zones)) > 1:
        cells.refuse(
            next(index for index, zone in enumerate(zones) if zone != zones[0]),
            f"cannot be compared with {quoted(cells.words[0])} in row {cells.row(0)}: their time "
            "zones differ in kind or name. Give every time an offset, like +01:00, or none.",
        )
    ranks = _ranks(instants)
    for other in others:
        rival = parse_dates(texts, other, first_year).instants
        if (moved := ranks != _ranks(rival)).any():
            index = int(np.argmax(moved & (instants != rival)))
            one, two = (f"{each[index].day} {each[index]:%B %Y}" for each in (instants, rival))
            cells.refuse(
                index,
                f"is ambiguous: it may be {one} ({order}) or {two} ({other}), no other row "
                f"settles it, and the rows' order depends on it. {HOW_TO_WRITE}",
            )
    return ranks, f"dates with the {order}" if order and not others else "dates"
