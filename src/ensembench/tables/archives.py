"""Opens a table's file, through gzip and zip, as bytes that can be read more than once."""

import gzip
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast

from ensembench.core.errors import InputError
from ensembench.tables import limits
from ensembench.tables.wording import listed, quoted

_MOST_LAYERS = 3
# What systems add to an archive, and what describes the data.
_BESIDE_THE_TABLE = re.compile(
    r"(?i)(^|/)(__MACOSX/|\.[^./]|(readme|licen[cs]e|index|thumbs)(\.(txt|db))?$)"
    r"|\.(md|pdf|docx?|html?|names|ini)$"
)


@dataclass(frozen=True)
class Unpacked:
    where: str
    file: IO[bytes]
    # "gzipped ", "zipped " or nothing.
    packing: str
    _stack: ExitStack

    def content(self) -> bytes:
        """For a format that is not read in pieces."""
        limits.check_unzipped(self.where, self.file.seek(0, 2))
        self.file.seek(0)
        return self.file.read()

    def for_seeking(self) -> IO[bytes]:
        """A compressed stream goes back to its start for each step back."""
        self.file.seek(0)
        return _spool(self.file, self._stack) if self.packing else self.file


@contextmanager
def unpack(path: Path, *, whole: bool) -> Iterator[Unpacked]:
    """With `whole`, the file is held to the limit on bytes."""
    where, packing, kind = str(path), "", ""
    with ExitStack() as stack:
        try:
            file = _open(path, stack, whole)
            for _ in range(_MOST_LAYERS):
                file.seek(0)
                start = file.read(4)
                file.seek(0)
                if start.startswith(b"\x1f\x8b"):
                    kind, packing = "gzip", f"{packing}gzipped "
                    file = cast(IO[bytes], stack.enter_context(gzip.open(file)))
                    if whole:
                        # Measured first, so that a file past the limit never fills the memory.
                        limits.check_unzipped(where, file.seek(limits.MOST_BYTES + 1))
                elif start in (b"PK\x03\x04", b"PK\x05\x06"):
                    kind = "xlsx or zip"
                    archive = stack.enter_context(zipfile.ZipFile(file))
                    if "xl/workbook.xml" in archive.namelist():
                        break
                    member = _only_table(where, archive)
                    if whole:
                        limits.check_unzipped(where, member.file_size)
                    kind, packing = "zip", f"{packing}zipped "
                    where, file = f"{where} ({member.filename})", _extract(where, archive, member)
                    stack.enter_context(file)
                else:
                    break
            yield Unpacked(where, file, packing, stack)
        except FileNotFoundError:
            raise InputError(f"There is no file {path}.") from None
        except (gzip.BadGzipFile, zipfile.BadZipFile, EOFError, zlib.error) as error:
            raise InputError(f"{path} is a damaged or incomplete {kind} file: {error}.") from None
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror or error}.") from None


def _open(path: Path, stack: ExitStack, whole: bool) -> IO[bytes]:
    file: IO[bytes] = stack.enter_context(path.open("rb"))
    if not path.is_file():
        # A pipe is read once, and has no size to check beforehand.
        file = _spool(file, stack, limits.MOST_BYTES + 1 if whole else None)
    if whole and (size := file.seek(0, 2)) > limits.MOST_BYTES:
        held = f"{size:,} bytes" if path.is_file() else f"{size:,} bytes or more"
        raise InputError(f"{path} holds {held}, and the limit is {limits.MOST_BYTES:,}.")
    return file


def _spool(file: IO[bytes], stack: ExitStack, most: int | None = None) -> IO[bytes]:
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    if most is None:
        shutil.copyfileobj(file, copy)
    else:
        copy.write(file.read(most))
    return copy


def _only_table(where: str, archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    files = [member for member in archive.infolist() if not member.is_dir()]
    if {"mimetype", "[Content_Types].xml"}.intersection(archive.namelist()):
        raise InputError(f"{where} is an office document but no xlsx. Save it as xlsx or CSV.")
    tables = [member for member in files if not _BESIDE_THE_TABLE.search(member.filename)]
    if not tables:
        raise InputError(f"{where} is a zip archive with no table in it.")
    if len(tables) > 1:
        names = listed(quoted(member.filename) for member in tables)
        raise InputError(f"{where} holds several files: {names}. Unzip it, and name the table.")
    return tables[0]


def _extract(where: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except RuntimeError:
        raise InputError(
            f"{where} has a password, or a compression that Python lacks. Unzip it first."
        ) from None
