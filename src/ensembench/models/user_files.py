"""The data files that a user's code reads, so that an edit to one is seen like one to the code."""

import hashlib
import os
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

_WRITES = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | os.O_APPEND
# What is in these describes the machine, unless the project itself lies there.
_SYSTEM = (
    *("/dev", "/etc", "/lib", "/proc", "/run", "/sys", "/usr", "/Library", "/System"),
    *("/private/etc", "/private/var/db", os.environ.get("SYSTEMROOT", "/Windows"), sys.prefix),
)
_EMPTY = hashlib.sha256().hexdigest()


def digest_of(file: Path) -> str:
    """The SHA-256 of a file; one that cannot be read counts as empty."""
    with suppress(OSError), file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
    return _EMPTY


def opened_file(event: str, arguments: tuple[Any, ...]) -> tuple[Path, bool] | None:
    """The file that an audit event opens, if any, and whether it is to be written."""
    if event == "open":
        name, writes = arguments[0], bool(arguments[2] & _WRITES)
    elif event == "os.rename":
        name, writes = arguments[1], True
    elif event == "sqlite3.connect":
        name, writes = arguments[0], False
    else:
        return None
    if not isinstance(name, str | bytes | os.PathLike) or name in ("", ":memory:"):
        return None
    text = os.fsdecode(name)
    if event == "sqlite3.connect" and text.startswith("file:"):
        text = text.removeprefix("file:").partition("?")[0]
    return Path(text).absolute(), writes


@dataclass(eq=False)
class DataFiles:
    """What one user's code has read in this process."""

    root: Path
    # Each file's SHA-256 when it was last opened, and its size and time then.
    _read: dict[Path, tuple[str, tuple[int, int] | None]] = field(default_factory=dict)
    # A log or a cache of its own is an output, even if it is read back.
    _written: set[Path] = field(default_factory=set)

    def add(self, file: Path, writes: bool) -> None:
        # Not resolved, so that pointing a link at another file is a change too.
        file = Path(os.path.normpath(file))
        if writes:
            self._written.add(file)
            return
        of_system = not file.is_relative_to(self.root) and any(map(file.is_relative_to, _SYSTEM))
        stamp = _stamp(file)
        # Reading a pipe would take what is meant for the model.
        if of_system or "__pycache__" in file.parts or (stamp is not None and not file.is_file()):
            return
        if file not in self._read or self._read[file][1] != stamp:
            self._read[file] = digest_of(file), stamp

    def digests(self) -> dict[Path, str]:
        """The files read, but for temporary ones, which were there when opened and are gone."""
        return {
            file: digest
            for file, (digest, stamp) in list(self._read.items())
            if file not in self._written and (stamp is None or _stamp(file) is not None)
        }

    def edited(self) -> bool:
        read = [(file, each[0]) for file, each in self._read.items() if file not in self._written]
        return any(digest_of(file) != digest for file, digest in read)


def _stamp(file: Path) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        status = file.stat()
        return status.st_size, status.st_mtime_ns
    return None
