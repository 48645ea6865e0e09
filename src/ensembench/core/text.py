"""The one place that turns a user's bytes into text."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO

import webencodings
from rs_chardet import detect_rs_enc_name

from ensembench.core.errors import InputError

_BLOCK = 2**16
_SAMPLED_BLOCKS = 8
# NUL, and what "surrogateescape" makes of a byte that does not decode.
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")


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
    file = io.BytesIO(content)
    encoding = encoding or detect_encoding(file)
    return "".join(read_lines(file, where, encoding)), encoding


def detect_encoding(file: IO[bytes]) -> str:
    """The Python codec that a browser would read the file in, judged on a bounded sample."""
    file.seek(0)
    blocks = iter(lambda: file.read(_BLOCK) + file.readline(_BLOCK), b"")
    sample = b"".join(islice((block for block in blocks if not block.isascii()), _SAMPLED_BLOCKS))
    if file.read(1):
        # The sample may end inside a character.
        sample = sample.rstrip(bytes(range(128, 256)))
    label = detect_rs_enc_name(sample)
    return str(webencodings.decode(sample, label)[1].codec_info.name)


def read_lines(file: IO[bytes], where: str, encoding: str) -> Iterator[str]:
    """The file's lines from its start, one at a time."""
    advice = "Save it as UTF-8, or for a table, name its `encoding` (--encoding)."
    file.seek(0)
    try:
        text = io.TextIOWrapper(file, encoding, errors="surrogateescape")
    except LookupError:
        raise InputError(f"{where}: there is no text encoding {encoding!r}.") from None
    done = 0
    try:
        while lines := text.readlines(_BLOCK):
            block = "".join(lines)
            if ("\0" in block or not block.isascii()) and (fault := _NOT_TEXT.search(block)):
                line = done + block.count("\n", 0, fault.start()) + 1
                what = "a NUL character, so not plain" if fault[0] == "\0" else f"not {encoding}"
                raise InputError(f"{where}, line {line}: {what} text. {advice}")
            if not done:
                lines[0] = lines[0].lstrip("\ufeff")
            # Some DOS programs end a file with Ctrl-Z.
            lines[-1] = lines[-1].removesuffix("\x1a")
            done += len(lines)
            yield from lines
    except UnicodeError:
        raise InputError(f"{where}, from line {done + 1}: not {encoding} text. {advice}") from None
    finally:
        # The file is the caller's to close.
        if not file.closed:
            text.detach()
