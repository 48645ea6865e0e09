"""Opens a table's file, whose format is told by its content and not by its name."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ensembench.core.errors import InputError
from ensembench.core.text import decode, read_bytes
from ensembench.datasets import limits
from ensembench.datasets.arff import is_arff, read_arff
from ensembench.datasets.delimited import read_delimited
from ensembench.datasets.raw import RawTable, from_frame
from ensembench.datasets.wording import option, quoted
from ensembench.datasets.workbook import read_workbook

_UNSUPPORTED = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    rb"%PDF-": "a PDF document",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": "compressed with something other than gzip",
    rb"(?i)\s*<(!doctype|html|\?xml|table)": "a web page or XML",
    rb'\s*(\[\s*)?\{\s*"': "JSON",
    rb"version https://git-lfs": "a Git LFS pointer and not the data itself",
}


def open_table(
    path: Path,
    *,
    target: str | None = None,
    sheet: str | None = None,
    header: int | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> RawTable:
    """`target` is a name that the header is known to hold, which helps to find it."""
    where = str(path)
    content = read_bytes(path, limits.MOST_BYTES)
    zipped = content.startswith(b"\x1f\x8b")
    if zipped:
        content = _gunzip(where, content)
    for signature, what in _UNSUPPORTED.items():
        if re.match(signature, content):
            raise InputError(f"{where} is {what}. Save the table as CSV, xlsx, parquet or ARFF.")

    if content.startswith(b"PK\x03\x04"):
        with _reading(where, "xlsx"):
            kind, table = "xlsx", read_workbook(where, content, sheet, header, target)
    elif content.startswith(b"PAR1") and b"\0" in content:
        with _reading(where, "parquet"):
            kind, table = "parquet", _read_parquet(where, content)
    else:
        text, used = decode(content, where, encoding)
        del content
        if is_arff(text):
            kind, table = f"ARFF in {used}", read_arff(where, text)
        else:
            kind, table = f"text in {used}", read_delimited(where, text, separator, header, target)
        if encoding is None and not used.startswith("utf"):
            hint = f"It was read as {used}: if that is wrong, give {option('encoding', 'NAME')}."
            table = replace(table, lookup_hint=f"{table.lookup_hint} {hint}".strip())
    if sheet is not None and kind != "xlsx":
        raise InputError(f"{where} is not a workbook, so `sheet` (--sheet) does not apply.")
    return replace(table, account=(f"{'gzipped ' * zipped}{kind}", *table.account))


def _gunzip(where: str, content: bytes) -> bytes:
    try:
        with gzip.open(io.BytesIO(content)) as file:
            # Measured first, so that a file past the limit never fills the memory.
            limits.check_unzipped(where, file.seek(limits.MOST_BYTES + 1))
        return gzip.decompress(content)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{where} is a damaged or incomplete gzip file: {error}.") from None


@contextmanager
def _reading(where: str, kind: str) -> Iterator[None]:
    try:
        yield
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


def _read_parquet(where: str, content: bytes) -> RawTable:
    import pyarrow
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
    about = file.metadata
    limits.check_shape(where, about.num_rows, about.num_columns)
    groups = map(about.row_group, range(about.num_row_groups))
    limits.check_unzipped(where, sum(group.total_byte_size for group in groups))
    frame = file.read().to_pandas(integer_object_nulls=True)
    if not isinstance(frame.index, pd.RangeIndex) or frame.index.name is not None:
        names = ["" if name is None else name for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    nested = [field.name for field in file.schema_arrow if pyarrow.types.is_nested(field.type)]
    caveats = tuple(
        f"Left out column {quoted(name)}: it holds lists or records." for name in nested
    )
    return replace(from_frame(where, frame.drop(columns=nested)), caveats=caveats)
