"""Numbers as people write them: 1,234.5 and 1 234,5, (12), $5, 12 kg and 3%."""

import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple, cast

import numpy as np

from ensembench.core.types import Floats
from ensembench.tables.words import Cell, tidy

Mark = Literal[".", ","]
OTHER_MARK: dict[Mark, Mark] = {".": ",", ",": "."}

_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
_TO_ASCII = {**_FULL_WIDTH, ord("−"): ord("-"), ord("–"): ord("-"), ord("’"): ord("'")}
# A Windows file whose only byte past ASCII is £ cannot be told from a Polish one with Ł.
_TO_ASCII[ord("Ł")] = ord("£")
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪₫฿]|USD|EUR|GBP|CHF)"
# Of an area or a volume, or per one: m2, kg/m3, sq ft.
POWER_UNIT = r"(?:(?:[^\W\d_]{1,8}|[$€£])/)?(?:(?:[kcm]?m|ft|in|yd)\^?[23]|sq\.?\ (?:ft|m)\.?)"
_UNIT = rf"%|°[CF]?|[℃℉]|[^\W\d_]{{1,8}}(?:/[^\W\d_]{{1,4}})?|{POWER_UNIT}"
_INFINITE = re.compile(r"[+-]?(?:inf|infinity|∞)", re.IGNORECASE)
_PLAIN = {
    mark: re.compile(rf" *[+-]?(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)? *")
    for mark in OTHER_MARK
}
_DRESSED = {
    mark: re.compile(
        rf"""(?P<sign>[+-])? \ ? (?P<before>{_CURRENCY})? \ ? (?P<inner_sign>-)? (?=[{mark}]?\d)
        (?P<whole> \d*
                 | [1-9]\d{{0,2}} (?P<gap>[{other}\ ']) \d{{3}} (?:(?P=gap)\d{{3}})*
                 | [1-9]\d? (?:[{other}]\d\d)+ [{other}]\d{{3}} )
        (?:[{mark}](?P<fraction>\d+))? (?:[eE](?P<exponent>[+-]?\d{{1,4}}))? (?P<late_sign>-)?
        \ ? (?P<after>{_CURRENCY}|{_UNIT})?""",
        re.VERBOSE,
    )
    for mark, other in OTHER_MARK.items()
}


class Numeral(NamedTuple):
    value: float
    unit: str = ""


def parse(cell: Cell, mark: Mark) -> Numeral | None:
    """The number in a cell, given the decimal mark. A percentage is a fraction."""
    if not isinstance(cell, str):
        return None if math.isnan(cell) else Numeral(cell)
    text = tidy(cell).translate(_TO_ASCII)
    if _PLAIN[mark].fullmatch(text):
        return Numeral(float(text.replace(",", ".")))
    if _INFINITE.fullmatch(text):
        return Numeral(math.inf)
    bracketed = text.startswith("(") and text.endswith(")")
    found = _DRESSED[mark].fullmatch(text[1:-1].strip() if bracketed else text)
    if not found or (found["before"] and found["after"]):
        return None
    minuses = bracketed + found.group("sign", "inner_sign", "late_sign").count("-")
    if minuses > 1 or (found["late_sign"] and (found["after"] or "").isalpha()):
        return None
    unit = found["before"] or found["after"] or ""
    # Shifting the exponent rounds once, so 7% is exactly 0.07.
    exponent = int(found["exponent"] or 0) - (2 if unit == "%" else 0)
    whole = re.sub(r"\D", "", found["whole"])
    return Numeral(float(f"{'-' * minuses}0{whole}.{found['fraction'] or 0}e{exponent}"), unit)


def is_number(cell: Cell) -> bool:
    return any(parse(cell, mark) for mark in OTHER_MARK)


def parse_all(cells: Sequence[Cell], mark: Mark, unit: str | None = None) -> tuple[Floats, str]:
    """The numbers and their unit, which is the commonest if not given.

    NaN stands for a word, and for a number in another unit.
    """
    # Most columns hold plain numbers alone, and one search of them all is enough to tell.
    with suppress(TypeError, ValueError):
        joined = "\0".join(cast(Sequence[str], cells))
        if not unit and not re.search(rf"[^\0 \d{mark}eE+-]", joined):
            texts = joined.replace(",", ".").split("\0")
            if len(texts) == len(cells):
                return np.array([float(text or "nan") for text in texts]), ""
    plain = _PLAIN[mark].fullmatch
    numbers = np.array(
        [
            float(cell.replace(",", ".")) if isinstance(cell, str) and plain(cell) else math.nan
            for cell in cells
        ]
    )
    by_unit: dict[str, list[int]] = {"": np.flatnonzero(~np.isnan(numbers)).tolist()}
    for index in np.flatnonzero(np.isnan(numbers)).tolist():
        if numeral := parse(cells[index], mark):
            numbers[index] = numeral.value
            by_unit.setdefault(numeral.unit, []).append(index)
    if unit is None:
        named = [unit for unit in by_unit if unit]
        bare_counts = len(named) == 1 and _is_currency(named[0])
        unit = named[0] if bare_counts else max(by_unit, key=lambda unit: len(by_unit[unit]))
    else:
        bare_counts = _is_currency(unit)
    for other, indices in by_unit.items():
        # People leave the currency sign off some amounts.
        if _singular(other) != _singular(unit) and (other or not bare_counts):
            # Zero needs no unit.
            numbers[[index for index in indices if other or numbers[index] != 0]] = math.nan
    return numbers, unit


def _is_currency(unit: str) -> bool:
    return bool(unit) and unicodedata.category(unit[-1]) == "Sc"


def _singular(unit: str) -> str:
    unit = unit.replace("²", "2").replace("³", "3")
    return unit.removesuffix("s") if len(unit) > 3 else unit


class Evidence(NamedTuple):
    """What a column shows of its decimal mark: the mark, or a cell that reads both ways."""

    mark: Mark | None = None
    doubt: str | None = None


def find_mark(cells: Sequence[Cell]) -> Evidence:
    marked = [cell for cell in cells if isinstance(cell, str) and ("." in cell or "," in cell)]
    for mark, other in OTHER_MARK.items():
        telling = [cell for cell in marked if mark in cell or cell.count(other) > 1]
        if any(parse(cell, mark) and not parse(cell, other) for cell in telling):
            # One mistyped 3,5 must not turn a column of 1.234 into thousands.
            lone = [cell for cell in marked if mark not in cell and cell.count(other) == 1]
            if len(lone) <= len(telling):
                return Evidence(mark)
            if any(parse(cell, other) and not parse(cell, mark) for cell in lone):
                return Evidence(other)
            return Evidence(doubt=next((cell for cell in lone if is_number(cell)), None))
    doubts = [cell for cell in marked if is_number(cell)]
    # A comma, if there is one, because a point has a usual reading and a comma has none.
    return Evidence(doubt=max(doubts, key=lambda cell: "," in cell, default=None))
