"""Numbers, lists and parameters as the reports write them."""

import math
import textwrap
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

MISSING = "–"
REPEATED_COUNTS = (
    "Rows are tested more than once, so the counts are means that add up to the number of rows."
)
_SYMBOLS = {
    "sigma": "σ", "gamma": "γ", "nu": "ν", "reg_lambda": "λ", "n_estimators": "T",
    "n_landmarks": "l", "max_depth": "depth", "learning_rate": "learning\xa0rate",
}  # fmt: skip
_AXES = {"n_estimators": "number of rounds T", "n_landmarks": "number of landmarks l"}
_LETTER_WIDTH = 0.56  # of the font's size, on average


def capital(text: str) -> str:
    """For our own words only: a user's name keeps its case."""
    return text[:1].upper() + text[1:]


def fixed(value: float, digits: int = 1, sign: str = "") -> str:
    """`sign` is "+" to always show one, and may end in "," to group the thousands."""
    if math.isnan(value):
        return MISSING
    rounded = f"{value:{sign}.{digits}f}"
    return (rounded.lstrip("+-") if float(rounded.replace(",", "")) == 0 else rounded).replace(
        "-", "−"
    )


def percent(fraction: float) -> str:
    """0.8512 is "85.1"."""
    return fixed(100 * fraction)


def p_value(p: float) -> str:
    """Never rounded across 0.05, so that the number agrees with the verdict beside it."""
    if math.isnan(p):
        return MISSING
    if p < 0.001:
        return "<0.001"
    return f"{math.floor(p * 10_000) / 10_000:.4f}" if 0.0495 <= p < 0.05 else f"{p:.3f}"


def p_equals(p: float) -> str:
    """For prose: "p = 0.012" or "p < 0.001"."""
    text = p_value(p)
    return (f"p < {text[1:]}" if text.startswith("<") else f"p = {text}").replace(" ", "\xa0")


def significant_digits(value: float, digits: int = 3) -> str:
    """With no exponent: "0.0123", "12.3", "1,234"."""
    if not math.isfinite(value):
        return MISSING
    decimals = digits - 1 - int(f"{value:.{digits - 1}e}".split("e")[1]) if value else 0
    return f"{value:,.{max(decimals, 0)}f}".replace("-", "−")


def with_unit(number: str, unit: str) -> str:
    """Such as "$1,200", "12 kg" or "5%"."""
    if unit in ("", "%"):
        return number + unit
    if unicodedata.category(unit[-1]) == "Sc":
        return f"−{unit}{number[1:]}" if number.startswith("−") else unit + number
    return f"{number}\xa0{unit}"


def extent(values: Any, form: str) -> str:
    """The range of an array's values, such as "12 to 90"."""
    low, high = format(values.min(), form), format(values.max(), form)
    return low if low == high else f"{low} to {high}"


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{significant_digits(1000 * seconds, 2)}\xa0ms"
    return f"{significant_digits(seconds, 2)}\xa0s"


def count(number: int, noun: str, plural: str | None = None) -> str:
    """For prose: "1 dataset", "20 datasets"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def mean_count(rows: float, repeats: float) -> str:
    """A count of rows, with a decimal if it is a mean over repeats."""
    return f"{rows:,.0f}" if repeats == 1 else f"{rows:,.1f}"


def per_hundred(share: float) -> str:
    """A share as a whole number of 100, but never 0 for a few or 100 for nearly all."""
    rounded = round(100 * share)
    if rounded == 0 < share:
        return "fewer than 1"
    return "more than 99" if rounded == 100 and share < 1 else str(rounded)


def quoted(text: str) -> str:
    return f"“{text}”"


def ordinal(number: int) -> str:
    endings = {} if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"


def listing(names: Iterable[str], most: int = 12, word: str = "and") -> str:
    """For prose: "a, b and c". Past `most` names, the rest are counted."""
    items = list(names)
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most} others"]
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


def agree(names: Iterable[object], singular: str, plural: str) -> str:
    """The verb that goes with a listing of the names."""
    return singular if len(list(names)) == 1 else plural


def sentences(*texts: str) -> str:
    """Join those that are not empty."""
    return " ".join(filter(None, texts))


def symbol(name: str) -> str:
    return _SYMBOLS.get(name, name)


def axis_title(name: str) -> str:
    return _AXES.get(name, symbol(name))


def magnitude(setting: Any) -> float | None:
    """What orders a setting: 0.5 for 0.5 and for "0.5/d", and None for a word."""
    if isinstance(setting, bool) or not isinstance(setting, int | float | str):
        return None
    try:
        return float(str(setting).replace(" ", "").removesuffix("/d"))
    except ValueError:
        return None


def value(setting: Any, digits: int = 3) -> str:
    amount = magnitude(setting)
    if amount is None or isinstance(setting, int):
        return str(setting)
    inverse = 1 / amount if 0 < amount < 0.1 else 0.0
    if not isinstance(setting, str) and inverse.is_integer() and int(inverse).bit_count() == 1:
        return f"1/{inverse:.0f}"
    text = f"{float(f'{amount:.{digits}g}'):g}".replace("-", "−")
    return f"{text}/d" if str(setting).endswith("d") else text


def setting(name: str, chosen: Any) -> str:
    return f"{symbol(name)}\xa0=\xa0{value(chosen)}"


def settings(params: Mapping[str, Any], only: Iterable[str] | None = None) -> str:
    names = params if only is None else only
    return ", ".join(setting(name, params[name]) for name in names)


def grid(axes: Mapping[str, Sequence[Any]]) -> str:
    """Such as "C in {1, 10} and 10 values of σ from 0.1 to 3"."""
    parts = []
    for name, values in axes.items():
        if len(values) > 7 and None not in map(magnitude, values):
            low, *_, high = sorted(values, key=lambda each: magnitude(each) or 0)
            parts.append(f"{len(values)} values of {symbol(name)} from {span(low, high)}")
        else:
            parts.append(f"{symbol(name)} in {{{', '.join(map(value, values))}}}")
    return listing(parts)


def span(low: Any, high: Any) -> str:
    return f"{value(low)} to {value(high)}"


def amount(mean: float) -> str:
    """A mean count: "4.5", "127"."""
    return fixed(mean, 0 if mean >= 10 or float(mean).is_integer() else 1)


def size(mean: float, unit: str) -> str:
    """Such as "12 support vectors"."""
    one = {"leaves": "leaf"}.get(unit, unit.removesuffix("s"))
    return f"{amount(mean)} {one if amount(mean) == '1' else unit}"


def fitted(text: str, points: float, font: float, lines: int = 1) -> str:
    """The text wrapped to a width, and cut short past so many lines."""
    letters = max(4, int(points / (_LETTER_WIDTH * font)))
    wrapped = [line for each in text.splitlines() for line in textwrap.wrap(each, letters)]
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = [f"{wrapped[lines - 1][: letters - 1]}…"]
    return "\n".join(wrapped)
