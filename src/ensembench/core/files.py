"""Stored files: their format number, and writing them whole or not at all."""

import os
import re
import shutil
import socket
import time
import uuid
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

import psutil

from ensembench.core.errors import InputError, NewerFormatError

FORMAT = 3

_MACHINE = f"{zlib.crc32(os.fsencode(socket.gethostname())):08x}"
# A file being written. Format 1 named it without its writer.
_STAGED = re.compile(r"\.[0-9a-f]{32}(?:-(?P<machine>[0-9a-f]{8})-(?P<pid>\d{1,9}))?\.tmp")
_LONGEST_WRITE_SECONDS = 3600


def check_format(found: object, where: Path | str) -> None:
    """Refuse what a later release stored."""
    if not isinstance(found, int):
        raise InputError(f"{where} has no format number, so ensembench did not write it.")
    if found > FORMAT:
        raise NewerFormatError(
            f"{where} is in format {found}, and this ensembench reads up to format {FORMAT}. "
            "Upgrade ensembench to open it."
        )


def write_atomically(path: Path, content: bytes) -> None:
    """A reader, a crash or a full disk sees either the old file or the whole new one."""
    write_together({path: content})


def write_together(contents: Mapping[Path, bytes | None]) -> None:
    """Replace all of the files or none of them. A content of None removes its file.

    An `OSError` names the file that could not be written, such as a PDF that is open on Windows.
    """
    for folder in {path.parent for path in contents}:
        remove_leftovers(folder)
    new = {path: _staged(path) for path, content in contents.items() if content is not None}
    # Once the last file is in place nothing can fail, so that one needs no way back.
    old = {path: _staged(path) for path in list(contents)[:-1] if path.exists()}
    try:
        for path, content in contents.items():
            with _naming(path):
                if path in old:
                    shutil.copy(path, old[path])
                if content is not None:
                    _write_through(new[path], content)
        _swap(list(contents), new, old)
    finally:
        for temporary in (*new.values(), *old.values()):
            if temporary.exists():
                temporary.unlink()


def _write_through(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _swap(paths: list[Path], new: dict[Path, Path], old: dict[Path, Path]) -> None:
    """Move the `new` files into place, and the `old` ones back if one of them will not go."""
    done = []
    try:
        for path in paths:
            with _naming(path):
                _put(new.get(path), path)
            done.append(path)
    except BaseException:
        if len(done) < len(paths):
            for path in done:
                _put(old.get(path), path)
        raise


def _put(source: Path | None, path: Path) -> None:
    if source is None:
        path.unlink(missing_ok=True)
    else:
        source.replace(path)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """An error names the user's file, not the temporary one."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


@contextmanager
def writing_atomically(path: Path) -> Iterator[TextIO]:
    """For text that is too long to hold. A device or a pipe is written directly."""
    path.parent.mkdir(parents=True, exist_ok=True)
    remove_leftovers(path.parent)
    temporary = path if path.exists() and not path.is_file() else _staged(path)
    try:
        with temporary.open("w", encoding="utf-8", newline="") as file:
            yield file
        if temporary != path:
            with _naming(path):
                temporary.replace(path)
    finally:
        if temporary != path:
            temporary.unlink(missing_ok=True)


def _staged(path: Path) -> Path:
    return path.with_name(f".{uuid.uuid4().hex}-{_MACHINE}-{os.getpid()}.tmp")


def remove_leftovers(folder: Path) -> None:
    """Delete the files that a killed writer left half made, but none still being written."""
    for path in folder.glob(".*.tmp"):
        if found := _STAGED.fullmatch(path.name):
            with suppress(OSError):
                dead = found["machine"] == _MACHINE and not psutil.pid_exists(int(found["pid"]))
                if dead or time.time() - path.stat().st_mtime > _LONGEST_WRITE_SECONDS:
                    path.unlink()


def relative_path(target: Path, start: Path) -> str:
    """How a stored file names another, so that their folder can be moved or shared."""
    try:
        return Path(os.path.relpath(target.resolve(), start.resolve())).as_posix()
    except ValueError:  # On another Windows drive.
        return target.resolve().as_posix()
