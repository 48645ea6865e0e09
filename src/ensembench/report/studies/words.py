"""Parameters and their values, as prose and figures write them."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ensembench.records import METRIC_TITLES
from ensembench.report import wording as w

_SYMBOLS = {
    "sigma": "σ", "gamma": "γ", "nu": "ν", "reg_lambda": "λ", "n_estimators": "T",
    "n_landmarks": "l", "max_depth": "depth", "learning_rate": "learning\xa0rate",
}  # fmt: skip
_AXES = {"n_estimators": "number of rounds T", "n_landmarks": "number of landmarks l"}
_LETTER_WIDTH = 0.56  # of the font's size, on average


def symbol(name: str) -> str:
    return _SYMBOLS.get(name, name)


def axis_title(name: str) -> str:
    return _AXES.get(name, symbol(name))


def metric(name: str) -> str:
    return "F-measure" if name == "f1" else METRIC_TITLES[name]


def number(setting: Any) -> float | None:
    """What orders a setting: 0.5 for 0.5 and for "0.5/d", and None for a word."""
    if isinstance(setting, bool) or not isinstance(setting, int | float | str):
        return None
    try:
        return float(str(setting).replace(" ", "").removesuffix("/d"))
    except ValueError:
        return None


def value(setting: Any, digits: int = 3) -> str:
    amount = number(setting)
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
        if len(values) > 7 and None not in map(number, values):
            low, *_, high = sorted(values, key=lambda each: number(each) or 0)
            parts.append(f"{len(values)} values of {symbol(name)} from {span(low, high)}")
        else:
            parts.append(f"{symbol(name)} in {{{', '.join(map(value, values))}}}")
    return w.listing(parts)


def span(low: Any, high: Any) -> str:
    return f"{value(low)} to {value(high)}"


def share(fraction: float) -> str:
    return f"{w.percent(fraction)}%"


def amount(mean: float) -> str:
    """A mean count: "4.5", "127"."""
    return w.fixed(mean, 0 if mean >= 10 or float(mean).is_integer() else 1)


def size(mean: float, unit: str) -> str:
    """Such as "12 support vectors"."""
    one = {"leaves": "leaf"}.get(unit, unit.removesuffix("s"))
    return f"{amount(mean)} {one if amount(mean) == '1' else unit}"


def among(names: Sequence[str], of: Sequence[str]) -> str:
    """A list of datasets, or "every dataset" where that is shorter."""
    return "every dataset" if len(names) == len(of) > 2 else w.listing(names)


def fitted(text: str, points: float, font: float, lines: int = 1) -> str:
    """The text wrapped to a width, and cut short past so many lines."""
    letters = max(4, int(points / (_LETTER_WIDTH * font)))
    wrapped = [line for each in text.splitlines() for line in textwrap.wrap(each, letters)]
    if len(wrapped) > lines:
        wrapped[lines - 1 :] = [f"{wrapped[lines - 1][: letters - 1]}…"]
    return "\n".join(wrapped)
