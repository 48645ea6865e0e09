"""Errors that the command line shows as a message, with no traceback."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_LISTED = 45


class InputError(ValueError):
    """A mistake in what the user gave. The message names the cause and the place."""


class NewerFormatError(InputError):
    """A later release stored this file."""


def suggest(word: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    by_lower = {name.lower(): name for name in known}
    if nearest := get_close_matches(str(word).lower(), by_lower, n=1):
        return f"Did you mean {by_lower[nearest[0]]!r}?"
    names = sorted(by_lower.values())
    more = ", …" if len(names) > _MOST_LISTED else ""
    return f"Choose from: {', '.join(names[:_MOST_LISTED])}{more}." if names else "There are none."
