"""When two cells say the same thing, and which cells say nothing."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

# Text as it is in the file ("" when empty), or a number from a format that has numbers.
Cell = str | float

_NO_VALUE = frozenset(
    ["", "?", "NaN", "nan", "<NA>", "NaT", "\\N", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!",
     "#NAME?", "#NULL!"]
)  # fmt: skip
_NO_NUMBER = frozenset(
    ["na", "n/a", "n.a", "nan", "-nan", "null", "none", "nil", "missing", "-", "--", "–", "—", "."]
)
# With a full stop after it.
_LONGEST_NO_NUMBER = max(map(len, _NO_NUMBER)) + 1
# Stata's and SAS's further missing values.
_MISSING_CODE = re.compile(r"\.[A-Za-z_]")
_INVISIBLE = dict.fromkeys([0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF])
# Three zeros may be thousands.
_WHOLE = re.compile(r"(-?\d+)[.,](?:0{1,2}|0{4,})")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d*)?(?:e[+-]?\d{1,3})?")
_DATE = re.compile(
    r"""(?: (?:1[6-9]|2\d)\d\d ([-/.]) [01]?\d \1 [0-3]?\d
          | [0-3]?\d ([-/]) [0-3]?\d \2 (?:1[6-9]|2\d)?\d\d
          | [0-3]?\d \. [01]?\d \. (?:1[6-9]|2\d)\d\d
          | [0-3]\d \. [01]\d \. \d\d
          | [0-3]?\d \.? [-\ ] [^\W\d]{3,10} \.? ,? [-\ ] (?:\d\d)?\d\d
          | [^\W\d]{3,10} \.? \  [0-3]?\d ,? \  \d{4}
        ) (?: ,? [T\ ] \d\d?:\d\d .* )?""",
    re.VERBOSE,
)


def tidy(text: str) -> str:
    """Without stray or unusual spaces, and with accents composed."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def spell(cell: Cell) -> str:
    """The cell as a category, the same whichever program wrote it: 1 for 1.0, true for TRUE."""
    if not isinstance(cell, str):
        return "" if cell != cell else repr(float(cell)).removesuffix(".0")
    text = tidy(cell)
    if whole := _WHOLE.fullmatch(text):
        return whole[1]
    return text.lower() if text.lower() in ("true", "false") else text


def fold(text: str) -> str:
    """Equal for words that differ only in letter case, letter width or a final full stop."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return folded.removesuffix(".") or folded


def meaning(text: str) -> str | Decimal:
    """As `fold`, and also equal for two spellings of one number."""
    folded = fold(text).replace("−", "-")
    return Decimal(folded.replace(",", ".")) if _NUMBER.fullmatch(folded) else folded


YES = {meaning(word) for word in ("1", "yes", "y", "true", "t", "on", "positive", "pos", "+")}
NO = {meaning(word) for word in ("0", "-1", "no", "n", "false", "f", "off", "negative", "neg", "-")}


def natural_order(text: str) -> tuple[int, str | Decimal]:
    value = meaning(text)
    return (1, text) if isinstance(value, str) else (0, value)


def is_no_value(text: str) -> bool:
    """Missing in any column."""
    return text in _NO_VALUE


def is_no_number(text: str) -> bool:
    """Missing among numbers, though it may be a word among words."""
    is_short = len(text) <= _LONGEST_NO_NUMBER
    return text in _NO_VALUE or (is_short and (fold(text) in _NO_NUMBER or is_missing_code(text)))


def is_missing_code(text: str) -> bool:
    return _MISSING_CODE.fullmatch(text) is not None


def is_plain_date(text: str) -> bool:
    """Whether it is one of the dates whose columns `as_is` leaves out."""
    return _DATE.fullmatch(text) is not None


def name_words(name: str) -> list[str]:
    """The words of a column's name, in lower case: zip and code, of zipCode or ZIP_CODE."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def matching_names(wanted: str, names: Iterable[str]) -> list[str]:
    """The exact name if it is there, or else those that differ in case, spaces or underscores."""
    wanted, names = tidy(wanted), list(names)
    if wanted in names:
        return [wanted]
    loose = _loosen(wanted)
    return [name for name in names if name and _loosen(name) == loose]


def _loosen(name: str) -> str:
    return re.sub(r"^# |^'|'$|[ _-]", "", fold(spell(name)))
