"""The one place that turns a user's bytes into text."""

import codecs
from pathlib import Path

from charset_normalizer import from_bytes

from ensembench.errors import InputError

# UTF-32's marks come first, because one of them begins with one of UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def read_bytes(path: Path, limit: int | None = None) -> bytes:
    """The file's content, refused if it is larger than `limit` bytes."""
    try:
        if limit is not None and (size := path.stat().st_size) > limit:
            raise InputError(f"{path} holds {size:,} bytes, and the limit is {limit:,}.")
        with path.open("rb") as file:
            # A pipe has no size to check beforehand.
            content = file.read() if limit is None or path.is_file() else file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if limit is not None and len(content) > limit:
        raise InputError(f"{path} holds more than the limit of {limit:,} bytes.")
    return content


def read_text(path: Path, encoding: str | None = None, limit: int | None = None) -> str:
    """The file's text, with no byte-order mark and with every line ending as a newline."""
    return decode(read_bytes(path, limit), str(path), encoding)[0]


def decode(content: bytes, where: str, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the name of the encoding that it was read in."""
    encoding = encoding or _detect(content)
    try:
        text = content.decode(encoding)
    except LookupError:
        raise InputError(f"{where}: there is no text encoding {encoding!r}.") from None
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{where}, line {line}: not {encoding} text. Save it as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{where} is not a text file: it holds zero bytes. Save it as UTF-8 text.")
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), encoding


def _detect(content: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if content.startswith(mark):
            return encoding
    if b"\0" in content[:1000]:
        wide = from_bytes(content[:100_000], cp_isolation=["utf_16_le", "utf_16_be"]).best()
        return wide.encoding if wide else "utf-8"
    try:
        content.decode("utf-8")
    except UnicodeDecodeError:
        # Statistical detection takes short Western files for Baltic or Central European ones.
        return "utf-8" if content.startswith(codecs.BOM_UTF8) else "cp1252"
    return "utf-8"
