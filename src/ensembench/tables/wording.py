"""Pieces of the reader's messages."""

from collections.abc import Iterable

_LONGEST_QUOTE = 40


def option(key: str, value: str) -> str:
    """An option as a config and as the command line spell it."""
    if not value.replace("_", "").isalnum():
        value = f'"{value}"'
    return f"`{key}: {value}` (--{key} {value})"


def quoted(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "…")


def listed(items: Iterable[object], most: int = 5) -> str:
    words = [str(item) for item in items]
    more = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def rows_named(rows: Iterable[int]) -> str:
    numbers = list(rows)
    return f"row{'' if len(numbers) == 1 else 's'} {listed(numbers)}"
