"""Reads a table's file, whose format is told by its content and not by its name."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import IO

from ensembench.core.errors import InputError
from ensembench.core.text import detect_encoding, read_lines
from ensembench.tables import limits
from ensembench.tables.archives import Unpacked, unpack
from ensembench.tables.arff import is_arff, read_arff
from ensembench.tables.delimited import read_delimited
from ensembench.tables.frames import SIGNATURE, read_frame
from ensembench.tables.layout import Layout
from ensembench.tables.libsvm import is_libsvm, read_libsvm
from ensembench.tables.parquet import read_parquet
from ensembench.tables.raw import RawTable, join
from ensembench.tables.wording import option, quoted
from ensembench.tables.workbook import read_workbook

_UNSUPPORTED = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    rb"%PDF-": "a PDF document",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": "compressed, but not by gzip or zip",
    rb"(?i)\s*<(!doctype|html|\?xml|table)": "a web page or XML",
    rb'\s*(\[\s*)?\{\s*"': "JSON",
    rb"version https://git-lfs": "a Git LFS pointer and not the data itself",
}
_BLOCK = 2**16


def open_table(
    path: Path,
    *,
    target: str | None = None,
    sheet: str | None = None,
    header: int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
    as_is: bool = False,
) -> RawTable:
    """The whole table, within the limits. `target` is a name that the header is known to hold."""
    names = () if target is None else (target,)
    layout = Layout(names, sheet, header, separator, encoding, as_is=as_is)
    with unpack(path, whole=True) as unpacked:
        return join(read_pieces(unpacked, layout, whole=True))


def read_pieces(unpacked: Unpacked, layout: Layout, *, whole: bool) -> Iterator[RawTable]:
    """The table from its start, in one piece or more. With `whole`, it will be held in memory."""
    file, where = unpacked.file, unpacked.where
    file.seek(0)
    start = file.read(_BLOCK)
    is_frame = SIGNATURE.match(start) is not None
    for signature, what in _UNSUPPORTED.items():
        if re.match(signature, start) and not is_frame:
            raise InputError(f"{where} is {what}. Save the table as CSV, xlsx, parquet or ARFF.")
    is_workbook = start.startswith(b"PK\x03\x04")
    if layout.sheet is not None and not is_workbook:
        raise InputError(f"{where} is not a workbook, so `sheet` (--sheet) does not apply.")

    if is_workbook:
        pieces = _guarded(where, "xlsx", read_workbook(where, unpacked.content(), layout))
    elif is_frame:
        pieces = _guarded(where, "JSON table", read_frame(where, unpacked.content()))
    elif start.startswith(b"PAR1") and b"\0" in start:
        source = unpacked.for_seeking()
        pieces = _guarded(where, "parquet", read_parquet(where, source, layout.names, whole))
    else:
        pieces = _read_text(where, file, layout, whole)
    for piece in pieces:
        kind, *account = piece.account
        yield replace(piece, account=(f"{unpacked.packing}{kind}", *account))


def _read_text(where: str, file: IO[bytes], layout: Layout, whole: bool) -> Iterator[RawTable]:
    encoding = layout.encoding or detect_encoding(file)
    hint, caveats = "", []
    if layout.encoding is None and not encoding.startswith("utf"):
        hint = f"It was read as {encoding}: if that is wrong, give {option('encoding', 'NAME')}."
        words = (
            word[0]
            for line in read_lines(file, where, encoding)
            if not line.isascii() and (word := re.search(r"\w{0,20}[^\0-\x7f]\w{0,20}", line))
        )
        caveats = [
            f"The file is not Unicode, and a guess at its encoding gives {quoted(word)}. {hint}"
            for word in islice(words, 1)
        ]
    file.seek(0)
    n_lines = (
        sum(block.count(b"\n") for block in iter(lambda: file.read(_BLOCK), b"")) if whole else 0
    )

    lines = read_lines(file, where, encoding)
    top = _top(lines)
    lines = chain(top, lines)
    if is_arff(top):
        kind, n_lines, pieces = "ARFF", 0, read_arff(where, lines)
    elif layout.separator is None and is_libsvm(top):
        kind, pieces = "LIBSVM", read_libsvm(where, lines, layout.names, whole)
    else:
        kind, pieces = "text", read_delimited(where, lines, layout)
    for piece in pieces:
        # Known from the first piece, so that a table past the limits is refused at once.
        limits.check_shape(where, n_lines - 1, len(piece.columns))
        yield replace(
            piece,
            account=(f"{kind} in {encoding}", *piece.account),
            caveats=(*caveats, *piece.caveats),
            lookup_hint=f"{piece.lookup_hint} {hint}".strip(),
        )
        caveats = []


def _top(lines: Iterator[str]) -> list[str]:
    """Takes the first few lines that are neither empty nor a comment, and those between."""
    top, filled = [], 0
    for line in lines:
        top.append(line)
        filled += line.lstrip()[:1] not in ("", "%", "#")
        if filled == 20 or len(top) == 10_000:
            break
    return top


def _guarded(where: str, kind: str, pieces: Iterator[RawTable]) -> Iterator[RawTable]:
    try:
        for piece in pieces:
            yield replace(piece, account=(kind, *piece.account))
    except (InputError, MemoryError):
        raise
    except ImportError:
        raise InputError(
            f"{where}: reading {kind} needs the `tables` extra. "
            'Install it with: pip install "ensembench[tables]"'
        ) from None
    except Exception as error:
        # These libraries have no one exception for a damaged file.
        raise InputError(f"{where} is a damaged or incomplete {kind} file: {error}") from error
