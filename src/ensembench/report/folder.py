"""The report's folder, with an index of the files that ensembench wrote there.

Only a file that is in the index, and unchanged since, is ever removed.
"""

import hashlib
import json
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from filelock import FileLock

from ensembench.core.errors import InputError
from ensembench.core.files import FORMAT, check_format, write_together

INDEX = ".ensembench.json"


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


class ReportFolder:
    """Files belong to parts, and a part is replaced as a whole. Nothing changes until `save`."""

    def __init__(self, path: Path) -> None:
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file, so the report cannot be written into it.")
        self.path = path
        self._before = _read_index(path / INDEX)
        self._parts = dict(self._before)
        self._new: dict[str, bytes] = {}

    def put(self, part: str, files: Mapping[str, bytes], stamp: str = "") -> None:
        """`stamp` stands for whatever the files were made from."""
        self._parts[part] = {"stamp": stamp, "files": {p: digest(c) for p, c in files.items()}}
        self._new |= files

    def keep_only(self, parts: Collection[str]) -> None:
        self._parts = {name: part for name, part in self._parts.items() if name in parts}

    def is_current(self, part: str, stamp: str) -> bool:
        known = self._before.get(part)
        if known is None or known["stamp"] != stamp:
            return False
        return all(self._on_disk(*entry) for entry in known["files"].items())

    @property
    def parts(self) -> set[str]:
        return set(self._parts)

    def files(self, parts: Iterable[str]) -> dict[str, bytes]:
        """The content of the parts' files, as it will be after `save`."""
        return {
            name: self._new[name] if name in self._new else (self.path / name).read_bytes()
            for name in sorted(name for part in parts for name in self._parts[part]["files"])
            if name in self._new or (self.path / name).is_file()
        }

    def save(self) -> None:
        index = json.dumps({"format": FORMAT, "parts": self._parts}, indent=1, sort_keys=True)
        files = {**self._new, INDEX: f"{index}\n".encode()}
        write_together(
            {self.path / n: c for n, c in files.items() if not self._on_disk(n, digest(c))}
        )
        kept = {name for part in self._parts.values() for name in part["files"]}
        for part in self._before.values():
            for name, written in part["files"].items():
                if name not in kept and self._on_disk(name, written):
                    (self.path / name).unlink()

    def _on_disk(self, name: str, expected: str) -> bool:
        file = self.path / name
        return file.is_file() and digest(file.read_bytes()) == expected


@contextmanager
def opened(path: Path) -> Iterator[ReportFolder]:
    """Saved if all goes well. Two runs take turns, so that neither loses the other's files."""
    lock = Path(tempfile.gettempdir()) / f"ensembench-report-{digest(bytes(path.resolve()))}.lock"
    with FileLock(lock, mode=0o666):
        folder = ReportFolder(path)
        yield folder
        folder.save()


def _read_index(path: Path) -> dict[str, dict[str, Any]]:
    """A damaged index counts as none: then nothing is reused, and nothing removed."""
    try:
        index = json.loads(path.read_bytes())
        found = index["format"]
        parts = {
            name: {
                "stamp": part["stamp"],
                "files": {file: sha for file, sha in part["files"].items() if _is_inside(file)},
            }
            for name, part in index["parts"].items()
        }
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return {}
    check_format(found, path)
    return parts


def _is_inside(name: str) -> bool:
    path = PurePosixPath(name)
    return not (path.is_absolute() or ".." in path.parts or "\\" in name or ":" in name)
