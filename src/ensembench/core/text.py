"""The one place that turns a user's bytes into text."""

import codecs
import io
import re
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from ensembench.core.errors import InputError

# UTF-32's marks come first, because one of them begins with one of UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_WINDOWS_ENCODINGS = [
    *(f"cp{page}" for page in range(1250, 1258)),
    *("cp874", "cp932", "gb18030", "cp949", "cp950", "mac_roman"),
]
_NOT_IN_CP1252 = rb"[\x81\x8d\x8f\x90\x9d]"
_SAMPLE = 1000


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
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{where}, line {line} holds a NUL character: it is not plain text.")
    # Some DOS programs end a file with Ctrl-Z.
    text = text.lstrip("\ufeff").removesuffix("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n"), encoding


def _detect(content: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if content.startswith(mark):
            return encoding
    start = content[:_SAMPLE]
    if start.count(0) > len(start) / 5:
        return "utf-16-be" if start[::2].count(0) > start[1::2].count(0) else "utf-16-le"
    if content.isascii() or content.startswith(codecs.BOM_UTF8):
        return "utf-8"
    lines = (line for line in io.BytesIO(content) if not line.isascii())
    sample = b"".join(islice(lines, _SAMPLE))
    # Mostly UTF-8 is UTF-8 with a fault, which decoding will point out.
    valid = sample.decode(errors="ignore")
    if sum(not character.isascii() for character in valid) >= len(sample) - len(valid.encode()):
        return "utf-8"
    # Statistical detection takes short Western text for Baltic or Central European, so it is
    # asked only about other scripts, whose bytes come in runs where accents stand alone.
    runs = re.findall(rb"[\x80-\xff]+", sample)
    if sum(map(len, runs)) <= 2 * len(runs) and not re.search(_NOT_IN_CP1252, sample):
        return "cp1252"
    best = from_bytes(sample, cp_isolation=_WINDOWS_ENCODINGS).best()
    return best.encoding if best else "cp1252"
