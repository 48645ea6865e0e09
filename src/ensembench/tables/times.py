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
from ensembench.tables.numerals import is_number
from ensembench.tables.wording import counted, quoted
from ensembench.tables.words import is_no_number

_MONTHS = (
    "january", "february", "march", "april", "may", "june", "july", "august", "september",
    "october", "november", "december",
)  # fmt: skip
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_CLOCK = re.compile(
    r"""(?:,?\ (?:at\ )?|t|_) (?P<hour>\d\d?) : (?P<minute>\d\d)
    (?: :(?P<second>\d\d) (?:[.,](?P<fraction>\d+))? )? (?:\ ?(?P<half>[ap])\.?m\.?)?
    \ ? (?P<zone>[a-z]{1,5})? (?P<offset>[+-]\d\d(?::?\d\d)?)? $""",
    re.VERBOSE,
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?")
_YEAR = r"(?:19|20)\d\d"
# These look like numbers, but their order as numbers is not their order in time.
_YEAR_LAST = re.compile(rf"(?:([0-3]?\d)([0-3]\d)|(0?[1-9]|1[0-2])\.|(0[1-9]|1[0-2]))({_YEAR})")
_YEAR_FIRST = re.compile(rf"{_YEAR}(?:0[1-9]|1[0-2])[0-3]\d")
_FIX = "Write dates like 2024-01-31 or 2024-01-31 08:30."


class Times(NamedTuple):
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
    """The rank of each row's instant, from 0. Equal instants have one rank."""
    table = inferrer.table
    codes, spelled = inferrer.words(column)
    gaps = np.array([word is None or is_no_number(word) for word in spelled])[codes]
    if gaps.any():
        raise InputError(
            f"{table.place(column, int(gaps.argmax()))} has no value, and `time` (--time) needs "
            f"one in every row that has a label. Fill it in or remove the row"
            + (f" ({counted(int(gaps.sum()), 'row')} in all)." if gaps.sum() > 1 else ".")
        )
    cells = _Cells(inferrer, column, codes, [word or "" for word in spelled])
    words = cells.words
    if date_format := table.date_formats.get(column):
        instants = pd.to_datetime(words, format=date_format, errors="coerce", utc=True)
        if instants.hasnans:
            cells.refuse(int(instants.isna().argmax()), "does not fit the date pattern declared.")
        ranks, how = _ranks(instants), "dates"
    elif all(map(_YEAR_LAST.fullmatch, words)) and not all(map(_YEAR_FIRST.fullmatch, words)):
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
    first_rows = np.unique(cells.codes, return_index=True)[1]
    typed = cells.inferrer.columns([cells.column], numeric=True)[cells.column]
    numbers = typed.values.to_numpy()[first_rows]
    if np.isnan(numbers).any():
        fault = "is not a number like the other times. Correct it or remove the row."
        cells.refuse(int(np.isnan(numbers).argmax()), fault)
    return _ranks(pd.Index(numbers))


def _rank_dates(cells: _Cells, texts: list[str]) -> tuple[Integers, str]:
    dates, clocks, zones = zip(*map(_split, texts), strict=True)
    if len(set(zones)) > 1:
        odd = next(index for index, zone in enumerate(zones) if zone != zones[0])
        cells.refuse(
            odd,
            f"cannot be compared with {quoted(cells.words[0])} in row {cells.row(0)}: their time "
            "zones differ in kind or name. Give every time an offset, like +01:00, or none.",
        )

    def read(order: str) -> pd.DatetimeIndex:
        days = {date: _iso_date(date, order) for date in set(dates)}
        stamps = [days[d] and days[d] + clock for d, clock in zip(dates, clocks, strict=True)]
        return pd.to_datetime(stamps, format="ISO8601", errors="coerce", utc=True)

    unsettled = [i for i, date in enumerate(dates) if re.fullmatch(r"\d\d?\D+\d\d?\D+\d+", date)]
    orders = ("day first", "month first", "year first") if unsettled else ("day first",)
    readings = {order: read(order) for order in orders}
    sound = {order: each for order, each in readings.items() if not each.hasnans}
    if not sound:
        order = min(readings, key=lambda order: readings[order].isna().sum())
        index = int(readings[order].isna().argmax())
        if any(pd.notna(each[index]) for each in list(readings.values())[:2]):
            cells.refuse(index, f"is no date with the {order}, as the other rows have it. {_FIX}")
        cells.refuse(index, f"is not a date, a timestamp or a number, as `time` needs. {_FIX}")
    if "day first" in sound and all("." in dates[index] for index in unsettled):
        # No country puts the month first between full stops.
        sound.pop("month first", None)
    spans = {order: each.max() - each.min() for order, each in sound.items()}
    if "year first" in sound and spans["year first"] > min(spans.values()):
        # 31/01/24 is a day of 2031 only if that brings the rows closer together.
        del sound["year first"]

    (order, instants), *others = sound.items()
    ranks = _ranks(instants)
    for other, rival in others:
        if (moved := ranks != _ranks(rival)).any():
            index = int(np.argmax(moved & (instants != rival)))
            one, two = (f"{each[index].day} {each[index]:%B %Y}" for each in (instants, rival))
            cells.refuse(
                index,
                f"is ambiguous: it may be {one} ({order}) or {two} ({other}), no other row "
                f"settles it, and the rows' order depends on it. {_FIX}",
            )
    return ranks, f"dates with the {order}" if unsettled and not others else "dates"


def _split(text: str) -> tuple[str, str, str]:
    """The date as written, the clock in ISO 8601, and the zone: "utc" if the offset is known."""
    if iso := _ISO.fullmatch(text):
        return text[:10], text[10:], "utc" if iso[1] else ""
    text = _WEEKDAY.sub("", text.lower())
    if not (found := _CLOCK.search(text)):
        return text, "", ""
    hour = int(found["hour"])
    if found["half"] and hour <= 12:
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    clock = f"T{hour:02}:{found['minute']}:{found['second'] or '00'}.{found['fraction'] or 0}"
    zone = "utc" if found["offset"] or found["zone"] in ("z", "gmt") else found["zone"] or ""
    return text[: found.start()], clock + (found["offset"] or ""), zone


def _iso_date(text: str, order: str) -> str:
    """Empty if it is no date. A month, a quarter or a week stands for its first day."""
    if found := re.fullmatch(r"(\d{4})[- ]?q([1-4])|q([1-4])[-/ ]?(\d{4})", text):
        return f"{found[1] or found[4]}-{3 * int(found[2] or found[3]) - 2:02}-01"
    if found := re.fullmatch(rf"({_YEAR})[- ]?w(0?[1-9]|[1-4]\d|5[0-3])", text):
        fourth = pd.Timestamp(int(found[1]), 1, 4)
        return f"{fourth + pd.Timedelta(7 * (int(found[2]) - 1) - fourth.weekday(), 'D'):%Y-%m-%d}"
    parts = re.findall(
        r"\d+|[^\W\d]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b|\bof\b|[年月日]", " ", text)
    )
    numbers = [part for part in parts if part.isdecimal()]
    if names := [part for part in parts if not part.isdecimal()]:
        months = [n for n, month in enumerate(_MONTHS, 1) if month.startswith(names[0])]
        if len(names) > 1 or len(names[0]) < 3 or not months:
            return ""
        numbers.insert(1, str(months[0]))
        order = "day first"
    if len(numbers) == 2 and 4 in map(len, numbers):
        numbers = [*sorted(numbers, key=len, reverse=True), "1"]
    if len(numbers) != 3 or ":" in text:
        return ""
    if len(numbers[0]) == 4 or (order == "year first" and len(numbers[0]) == 2):
        year, month, day = numbers
    else:
        day, month, year = numbers
        if order == "month first":
            day, month = month, day
    if len(year) == 2:
        # POSIX's rule.
        year = f"{19 if int(year) >= 69 else 20}{year}"
    fits = len(year) == 4 and len(month) <= 2 and len(day) <= 2
    return f"{year}-{int(month):02}-{int(day):02}" if fits else ""
