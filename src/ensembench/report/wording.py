"""Numbers and lists as the reports write them."""

import math
from collections.abc import Iterable

MISSING = "–"


def capital(text: str) -> str:
    """For our own words only: a user's name keeps its case."""
    return text[:1].upper() + text[1:]


def fixed(value: float, digits: int = 1, sign: str = "") -> str:
    if math.isnan(value):
        return MISSING
    rounded = f"{value:{sign}.{digits}f}"
    return (rounded.lstrip("+-") if float(rounded) == 0 else rounded).replace("-", "−")


def percent(fraction: float) -> str:
    """0.8512 is "85.1"."""
    return fixed(100 * fraction)


def points(difference: float) -> str:
    """0.012 is "+1.2"."""
    return fixed(100 * difference, sign="+")


def mean_and_std(mean: float, std: float) -> str:
    return MISSING if math.isnan(mean) else f"{percent(mean)} ± {percent(std)}"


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
    if math.isnan(value):
        return MISSING
    decimals = digits - 1 - int(f"{value:.{digits - 1}e}".split("e")[1]) if value else 0
    return f"{value:,.{max(decimals, 0)}f}".replace("-", "−")


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{significant_digits(1000 * seconds, 2)}\xa0ms"
    return f"{significant_digits(seconds, 2)}\xa0s"


def count(number: int, noun: str, plural: str | None = None) -> str:
    """For prose: "1 dataset", "20 datasets"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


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
