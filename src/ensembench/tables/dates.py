"""Dates as people and programs write them. pandas does the parsing, also to notice a date.

A date format is a `strptime` pattern, one of `ORDERS` for the likes of 01/02/24, a key of
`_COUNTS`, `YEAR_DOT_MONTH`, or None where no order is known. ISO 8601 is read under each of them.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ensembench.tables.words import name_words

ORDERS = {"day first": "%d %m {}", "month first": "%m %d {}", "year first": "{} %m %d"}
# With no leading zero, so that 2021.1 is January and 2021.10 is October.
YEAR_DOT_MONTH = "year.month"
# POSIX's rule for a year of two digits.
FIRST_YEAR = 1969
HOW_TO_WRITE = "Write dates like 2024-01-31 or 2024-01-31 08:30."

# A count's unit and origin, and the values that it has from about 1980 to 2060.
_COUNTS = {
    "seconds since 1970": ("s", "1970-01-01", 3e8, 3e9),
    "milliseconds since 1970": ("ms", "1970-01-01", 3e11, 3e12),
    "days since 1900": ("D", "1899-12-30", 29_000, 59_000),
}
_YEAR = r"(?:19|20)\d\d"
_DIGITS_ALONE = {
    "%Y%m%d": re.compile(rf"{_YEAR}(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"),
    "%m.%Y": re.compile(rf"(?:0[1-9]|1[0-2])\.{_YEAR}"),
    # A program that took these for numbers has made 2021.1 of October.
    "%Y.%m": re.compile(rf"{_YEAR}\.(?:0[1-9]|1[0-2]?)"),
    YEAR_DOT_MONTH: re.compile(rf"{_YEAR}\.(?:[1-9]|1[0-2])"),
}
# By the shape of the day's parts: Y is a year, n a shorter number, and b a month's name.
_PATTERNS = {
    "Y n n": "%Y %m %d", "n b Y": "%d %b %Y", "b n Y": "%b %d %Y", "Y b n": "%Y %b %d",
    "n b n": "%d %b %y", "b n n": "%b %d %y", "b Y": "%b %Y", "Y b": "%Y %b", "b n": "%b %y",
    "Y n": "%Y %m", "n Y": "%m %Y", "Y m n": "%Y m %m", "Y w n n": "%G w %V %u",
}  # fmt: skip
_ORDERED = {"n n Y": "%Y", "n n n": "%y"}
# In English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTH_NAMES = {
    "jan": "january januar janvier enero gennaio janeiro januari",
    "feb": "february februar février febrero febbraio fevereiro februari",
    "mar": "march märz mrz mars marzo março maart mrt",
    "apr": "april avril abril aprile",
    "may": "may mai mayo maggio maio mei",
    "jun": "june juni juin junio giugno junho",
    "jul": "july juli juillet julio luglio julho",
    "aug": "august août agosto augustus",
    "sep": "september septembre septiembre settembre setembro",
    "oct": "october oktober octobre octubre ottobre outubro",
    "nov": "november novembre noviembre novembro",
    "dec": "december dezember décembre diciembre dicembre dezembro",
}
_MONTHS = {
    name[:length]: month
    for month, names in _MONTH_NAMES.items()
    for name in names.split()
    for length in range(3, len(name) + 1)
}
_OFFSETS = {
    "z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2,
    "eet": 2, "eest": 3, "aest": 10, "aedt": 11, "est": -5, "edt": -4, "cst": -6, "cdt": -5,
    "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
}  # fmt: skip
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?")
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_CLOCK = re.compile(
    r"""(?:,?\ (?:at\ )?|[t_:]) (?P<hour>\d\d?) : (?P<minute>\d\d)
    (?: :(?P<second>\d\d) (?:[.,](?P<fraction>\d+))? )? (?:\ ?(?P<half>[ap])\.?m\.?)?
    \ ? (?P<zone>[a-z]{1,5})? (?: (?P<hours>[+-]\d\d??) (?::?(?P<minutes>\d\d))? )?
    (?:\ \(.+\))? (?P<year>\ \d{4})? $""",
    re.VERBOSE,
)
_QUARTER = re.compile(r"(\d{4})[- ]?q([1-4])|q([1-4])[-/ ]?(\d{4})")
_FILLER = re.compile(r"(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de)\b")
_PLACEHOLDER = re.compile(r"^(?:9999|000[01])-\d\d-|^\d\d?[-/.]\d\d?[-/.](?:9999|000[01])\b")


class Dates(NamedTuple):
    """Parsed dates, with NaT for a word that is none."""

    # In UTC where the offset is known, and else as written.
    instants: pd.DatetimeIndex
    # "utc" where the offset is known, and else the zone's name, if there is one.
    zones: list[str]


def parse_dates(
    words: Sequence[str], date_format: str | None, first_year: int = FIRST_YEAR
) -> Dates:
    """Each word is read by itself. A year of two digits is `first_year` or later."""
    days, clocks, zones = zip(*map(_split, words), strict=True) if words else ((), (), ())
    is_order = date_format is None or date_format in ORDERS
    if is_order:
        iso = _iso_days(set(days), date_format, first_year)
    else:
        iso = {day: day if _ISO.fullmatch(day) else "" for day in days}
    stamps = [iso[day] and iso[day] + clock for day, clock in zip(days, clocks, strict=True)]
    instants = pd.to_datetime(stamps, format="ISO8601", errors="coerce", utc=True)
    if date_format and not is_order:
        own = _parse_in_format(words, date_format)
        instants = own.as_unit("us").where(own.notna(), instants.as_unit("us"))
    return Dates(instants.tz_localize(None), list(zones))


def may_be_date(word: str) -> bool:
    """Whether the word has the parts of a date. This is quick, and `parse_dates` decides."""
    return len(word) < 100 and _shape(_parts(_split(word)[0])) in (*_PATTERNS, *_ORDERED)


def is_placeholder(word: str) -> bool:
    """Whether it is what databases write for no date, such as 9999-12-31."""
    return _PLACEHOLDER.match(word) is not None


def days_of(words: Sequence[str]) -> list[str]:
    """The words' different days, less those in ISO 8601, which leave nothing to infer."""
    return list(dict.fromkeys(_split(word)[0] for word in words if not _ISO.fullmatch(word)))


def possible_orders(written: Sequence[str]) -> list[str]:
    """The `ORDERS` that fit the most days. There are none if no day depends on the order."""
    days = {day for day in written if _shape(_parts(day)) in _ORDERED}
    if not days:
        return []
    found = {
        order: pd.to_datetime([d for d in _iso_days(days, order, FIRST_YEAR).values() if d])
        for order in ORDERS
    }
    most = max(map(len, found.values()))
    spans = {order: each.max() - each.min() for order, each in found.items() if len(each) == most}
    if "day first" in spans and all("." in day for day in days):
        # No country puts the month first between full stops.
        spans.pop("month first", None)
    if most and "year first" in spans and spans["year first"] > min(spans.values()):
        # 31/01/24 is a day of 2031 only if that brings the rows closer together.
        del spans["year first"]
    return list(spans)


def first_year_of(days: Sequence[str], date_format: str | None) -> int:
    """Where the century of two-digit years begins, so that '68 and '69 are not a century apart."""
    usual, earlier = (parse_dates(days, date_format, y).instants for y in (FIRST_YEAR, 1900))
    if not (usual != earlier)[usual.year >= 2060].any() or not (usual.year < 1980).any():
        return FIRST_YEAR
    years = np.unique(earlier.dropna().year % 100)
    distances = np.diff(years, prepend=years[-1] - 100)
    return min(FIRST_YEAR, int(1900 + years[distances.argmax()] - distances.max() // 2))


def format_of_numbers(name: str, words: Sequence[str]) -> str | None:
    """The date format of a column that looks like numbers, if all of them are dates."""
    for date_format, pattern in _DIGITS_ALONE.items():
        if all(map(pattern.fullmatch, words)) and _shows_months(date_format, words):
            return date_format
    *_, last = ["", *name_words(name)]
    if last in ("date", "datetime", "timestamp", "at") and all(map(str.isdecimal, words)):
        for date_format, (_, _, low, high) in _COUNTS.items():
            if all(low < float(word) < high for word in words):
                return date_format
    return None


def _shows_months(date_format: str, words: Sequence[str]) -> bool:
    """Whether the likes of 2021.5 cannot be years with a fraction."""
    if date_format == "%Y.%m":
        return any(".0" in word for word in words)
    return date_format != YEAR_DOT_MONTH or any(word.endswith(".10") for word in words)


def _parse_in_format(words: Sequence[str], date_format: str) -> pd.DatetimeIndex:
    if date_format in _COUNTS:
        unit, origin, _, high = _COUNTS[date_format]
        counts = pd.to_numeric(pd.Index(words, dtype=object), errors="coerce").astype(float)
        counts = counts.where((counts > high / 100) & (counts < 2 * high))
        return pd.to_datetime(counts, unit=unit, origin=origin, utc=True)
    if pattern := _DIGITS_ALONE.get(date_format):
        words = [word if pattern.fullmatch(word) else "" for word in words]
    if date_format == "%Y.%m":
        words = [f"{word}0" if word.endswith(".1") else word for word in words]
    date_format = "%Y.%m" if date_format == YEAR_DOT_MONTH else date_format
    return pd.to_datetime(list(words), format=date_format, errors="coerce", utc=True)


def _split(text: str) -> tuple[str, str, str]:
    """The day as written, the clock with an offset in ISO 8601, and the zone as `Dates` has it."""
    if iso := _ISO.fullmatch(text):
        return (text[:10], iso[1], "utc") if iso[2] else (text[:10], f"{iso[1] or 'T00:00'}Z", "")
    text = _WEEKDAY.sub("", text.lower())
    if not (found := _CLOCK.search(text)):
        return text, "T00:00Z", ""
    hour = int(found["hour"])
    if found["half"] and hour <= 12:
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    zone = found["zone"] or ""
    hours = found["hours"] or f"{_OFFSETS.get(zone, 0):+}"
    clock = (
        f"T{hour:02}:{found['minute']}:{found['second'] or '00'}.{found['fraction'] or 0}"
        f"{hours[0]}{int(hours[1:]):02}:{found['minutes'] or '00'}"
    )
    day = text[: found.start()] + (found["year"] or "")
    return day, clock, "utc" if found["hours"] or zone in _OFFSETS else zone


def _parts(day: str) -> list[str]:
    """A day's numbers and words. A quarter and a week stand for their first day."""
    if found := _QUARTER.fullmatch(day):
        return [found[1] or found[4], str(3 * int(found[2] or found[3]) - 2)]
    day = re.sub("[年月日]", "/", day)
    # A number, a list of numbers, and a day with no year.
    if re.fullmatch(r"\d+\.\d+|[\d, ]*|[^\W\d]+\.? \d\d?", day) or re.search(r"[^\w ,./'-]", day):
        return []
    parts = [_MONTHS.get(p, p) for p in re.findall(r"\d+|[^\W\d]+", _FILLER.sub(" ", day))]
    return [*parts, "1"] if parts[1:2] == ["w"] and len(parts) == 3 else parts


def _shape(parts: list[str]) -> str:
    def kind(part: str) -> str:
        if part in _MONTH_NAMES:
            return "b"
        if part.isdecimal() and len(part) <= 2:
            return "n"
        if re.fullmatch(r"(?:1[6-9]|2\d)\d\d", part):
            return "Y"
        return part if part in ("m", "w") else "?"

    return " ".join(map(kind, parts))


def _iso_days(days: set[str], order: str | None, first_year: int) -> dict[str, str]:
    """Each day in ISO 8601, or empty if it is none. With no order, 01/02/2024 is none."""
    if order is None:
        one, other = (_iso_days(days, each, first_year) for each in ("day first", "month first"))
        return {
            day: one[day] or other[day]
            if "." in day or len({one[day], other[day]} - {""}) < 2
            else ""
            for day in days
        }
    patterns = _PATTERNS | {shape: ORDERS[order].format(year) for shape, year in _ORDERED.items()}
    iso = {day: day if _ISO.fullmatch(day) else "" for day in days}
    by_pattern: dict[str, dict[str, str]] = {}
    for day in days:
        if not iso[day] and (pattern := patterns.get(_shape(parts := _parts(day)))):
            by_pattern.setdefault(pattern, {})[day] = " ".join(parts)
    for pattern, texts in by_pattern.items():
        found = pd.to_datetime(list(texts.values()), format=pattern, errors="coerce")
        if "%y" in pattern:
            found = found.where(found.year < first_year + 100, found - pd.DateOffset(years=100))
        iso.update(zip(texts, found.strftime("%Y-%m-%d").fillna(""), strict=True))
    return iso
