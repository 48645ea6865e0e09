"""Tells lists of options, free text and codes from ordinary categories and numbers.

Each rule takes a column's different words, with the number of rows that have each.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable
from itertools import islice

from ensembench.tables.values import alike_spellings, split_list
from ensembench.tables.words import NO, YES, fold, meaning, name_words

_SAMPLE = 1000
_MOST_OPTIONS = 200
_LONGEST_OPTION = 200
_FEW_TEXTS = 30
_WORD = re.compile(r"[^\W\d_]\S*")
# Chinese, Japanese and Thai have no spaces between words.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]{3}")
_ZERO_PADDED = re.compile(r"0\d+")
_CODE_NAMES = {"code", "zip", "zipcode", "postcode", "postal", "plz", "fips", "naics", "icd"}
_VERSION_NAMES = {"version", "release", "section", "code", "icd"}
_AMOUNT_NAMES = {"hour", "hr", "minute", "time", "day", "week", "month", "year", "age", "count"}


def list_separator(sizes: Counter[str], commas_are_decimal: bool) -> str | None:
    """What stands between the options, if each word is a list of them, such as 1,3 or Mon;Tue."""
    some = list(islice(sizes, _SAMPLE))
    for separator in ";|,":
        if sum(separator in word for word in some) < 2:
            continue
        lists = [split_list(word, separator) for word in some]
        if _are_options(lists) and (separator != "," or _are_no_numbers(lists, commas_are_decimal)):
            return separator
    return None


def _are_options(lists: list[list[str]]) -> bool:
    uses = Counter(option for options in lists for option in options)
    if not 2 <= len(uses) <= min(_MOST_OPTIONS, len(lists)):
        return False
    if max(map(len, uses)) > _LONGEST_OPTION or any(len(set(each)) < len(each) for each in lists):
        return False
    # In "Lyon, France" each part has its own place, while an option may come first or later.
    first = {options[0] for options in lists if options}
    later = {option for options in lists for option in options[1:]}
    return 2 * len(first & later) >= len(later) and 4 * len(first & later) >= len(uses)


def _are_no_numbers(lists: list[list[str]], commas_are_decimal: bool) -> bool:
    """Whether 1,3 cannot be a decimal, nor 1,300 a thousand."""
    options = {option for options in lists for option in options}
    if sum(bool(re.search(r"\d", option)) for option in options) < len(options) / 2:
        return True
    if not all(re.fullmatch(r"\d|[1-9]\d", option) for option in options):
        return not any(re.fullmatch(r"\W{0,2}\d+(\.\d+)?( ?\D{1,8})?", each) for each in options)
    if any(len(options) > 2 for options in lists):
        return True
    pairs = [tuple(map(int, options)) for options in lists if len(options) == 2]
    # Decimals would also have 3,1.
    ascending = all(low < high for low, high in pairs)
    return (
        not commas_are_decimal
        and ascending
        and len({low for low, _ in pairs}) > 1
        and (len(pairs) > 2 and len({high for _, high in pairs}) > 1)
    )


def is_free_text(sizes: Counter[str]) -> bool:
    """Whether the words are phrases that seldom recur, or sentences."""
    share = len(sizes) / sizes.total()
    if len(sizes) <= _FEW_TEXTS and (share < 0.9 or len(sizes) < 10):
        return False
    some = list(islice(sizes, _SAMPLE))
    length = sum(len(_WORD.findall(each)) + len(_UNSPACED.findall(each)) for each in some)
    return length / len(some) >= (2.5 if share >= 0.4 else 6)


def is_named_as_code(name: str) -> bool:
    return not {"id", *_CODE_NAMES, *_VERSION_NAMES}.isdisjoint(name_words(name)[-1:])


def are_codes(name: str, sizes: Counter[str]) -> bool:
    """Whether numbers only name things, as 00100 does, or 1.10 beside 1.1."""
    words = name_words(name)
    last = words[-1] if words else ""
    if all(re.fullmatch(r"\d+", word) for word in sizes):
        if last == "id":
            # One for each row is an identifier, which the checks leave out.
            return 2 < len(sizes) <= sizes.total() / 2
        if last in _CODE_NAMES:
            return len(sizes) > 2
        is_amount = any(word.removesuffix("s") in _AMOUNT_NAMES for word in words)
        return not is_amount and any(map(_ZERO_PADDED.fullmatch, sizes))
    if not all(re.fullmatch(r"\d+(\.\d+)?", word) for word in sizes):
        return False
    if last in _VERSION_NAMES:
        return True
    # Amounts that are written both ways would have 1.05 as well.
    twins = any("." in word and f"{word}0" in sizes for word in sizes)
    return twins and len(sizes) <= _FEW_TEXTS and _count_on(sizes)


def _count_on(sizes: Counter[str]) -> bool:
    """Whether each 1.10 follows a 1.9, as sections do."""
    parts = [word.partition(".") for word in sizes]
    return all(f"{whole}.{int(part) - 1}" in sizes for whole, _, part in parts if len(part) > 1)


def usual_spellings(
    sizes: Counter[str], key: Callable[[str], Hashable] = fold, keep_codes: bool = False
) -> dict[str, str]:
    """For each word, the commonest of those that have its key.

    With `keep_codes`, spellings that are plainly different codes stay apart.
    """
    usual = {}
    for first, *others in alike_spellings((w for w, _ in sizes.most_common()), key).values():
        usual[first] = first
        for other in others:
            apart = keep_codes and _are_two_codes(first, other, sizes)
            usual[other] = other if apart else first
    return usual


def _are_two_codes(first: str, other: str, sizes: Counter[str]) -> bool:
    if all(re.fullmatch(r"\d+(\.\d*[1-9]0*)?", word) for word in (first, other)):
        # 1.1 and 1.10, or 01 and 1.
        return fold(first) != fold(other)
    # A and a, or Aa and AA, if both are too common to be slips.
    is_common = sizes[other] >= max(3, sizes[first] / 5)
    is_answer = all(meaning(word) in YES | NO for word in sizes)
    return max(len(first), len(other)) <= 2 and is_common and not is_answer
