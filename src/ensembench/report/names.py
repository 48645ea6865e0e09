"""Keys of tables and figures, which are also their file names and LaTeX labels."""

import hashlib
import re
import unicodedata

SEPARATOR = "--"
_LONGEST = 40
_SAFE = re.compile(r"[a-z0-9]+([_-][a-z0-9]+)*")
_WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def key(*parts: str) -> str:
    """Join any texts, the experiment's name first: `key("quick", "ranks")` is "quick--ranks".

    Different parts give different keys, also on a file system that ignores case.
    """
    return SEPARATOR.join(_safe(part) for part in parts)


def page_key(key: str, page: int) -> str:
    """The key of one page, counted from 0, of a figure that runs over several."""
    return f"{key}{SEPARATOR}{page + 1}" if page else key


def _safe(text: str) -> str:
    if len(text) <= _LONGEST and _SAFE.fullmatch(text) and not _WINDOWS_DEVICES.fullmatch(text):
        return text
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    readable = "-".join(re.findall(r"[a-z0-9]+", letters))[:_LONGEST].strip("-") or "x"
    # No text that is kept as it is has two underscores in a row.
    return f"{readable}__{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}"
