"""The report's folder, with an index of the files that ensembench wrote there.

Only a file that is in the index, and unchanged since, is replaced unasked or ever removed. This
module imports no plotting library, so that a run can ask it before it fits anything.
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
from ensembench.report import names, wording

INDEX = ".ensembench.json"
# Parts of the folder. An experiment's part is named by its key, which has no slash.
MAIN, TEX = "/main", "/tex"
_WRITTEN = (".tex", ".pdf", ".svg", ".png")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


class ReportFolder:
    """Files belong to parts, and a part is replaced as a whole. Nothing changes until `save`."""

    def __init__(self, path: Path, replace: bool = False) -> None:
        if path.exists() and not path.is_dir():
            raise InputError(f"{path} is a file, so the report cannot be written into it.")
        self.path, self._replace = path, replace
        self._before = _read_index(path / INDEX)
        self._parts = dict(self._before)
        self._new: dict[str, bytes] = {}

    def put(self, part: str, files: Mapping[str, bytes], stamp: str = "", **notes: Any) -> None:
        """`stamp` stands for whatever the files were made from; `notes` are kept with it."""
        digests = {name: digest(content) for name, content in files.items()}
        self._parts[part] = {"stamp": stamp, "files": digests, **notes}
        self._new |= files

    def noted(self, part: str, note: str) -> Any:
        """What the last build noted of a part, or None."""
        return self._before.get(part, {}).get(note)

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

    def check(self, wanted: Iterable[str]) -> None:
        """Refuse to go on if one of these files is there, and is not as we left it."""
        if self._replace:
            return
        ours = {name: sha for part in self._before.values() for name, sha in part["files"].items()}
        theirs = [
            name
            for name in sorted(wanted)
            if (self.path / name).exists() and not self._on_disk(name, ours.get(name, ""))
        ]
        if theirs:
            edited = [name for name in theirs if name in ours]
            cause = "edited since ensembench wrote" if edited else "not written by ensembench, and"
            files = [str(self.path / name) for name in edited or theirs]
            was, it = wording.agree(files, "was", "were"), wording.agree(files, "it", "them")
            loss = f"{it}, and the edits would be lost" if edited else "would be overwritten"
            raise InputError(
                f"{wording.listing(files, 3)} {was} {cause} {loss}. Name another folder with "
                f"--report, move {it} away, or add --replace."
            )

    def save(self) -> None:
        """Write what has changed and remove what is ours and stale: all of it, or none."""
        changed = {n: c for n, c in self._new.items() if not self._on_disk(n, digest(c))}
        self.check(changed)
        kept = {name for part in self._parts.values() for name in part["files"]}
        stale = [
            name
            for part in self._before.values()
            for name, written in part["files"].items()
            if name not in kept and self._on_disk(name, written)
        ]
        contents: dict[str, bytes | None] = {**changed, **dict.fromkeys(stale)}
        index = json.dumps({"format": FORMAT, "parts": self._parts}, indent=1, sort_keys=True)
        if not self._on_disk(INDEX, digest(content := f"{index}\n".encode())):
            contents[INDEX] = content
        try:
            write_together({self.path / name: content for name, content in contents.items()})
        except PermissionError as error:
            cause = (
                f"{error.strerror}. If a program has it open, close it, and run the command "
                f"again. {self.path} is as it was"
            )
            raise PermissionError(error.errno, cause, error.filename) from error

    def _on_disk(self, name: str, expected: str) -> bool:
        file = self.path / name
        return file.is_file() and digest(file.read_bytes()) == expected


def check_writable(report_dir: Path, name: str, replace: bool = False) -> None:
    """Stop now if reporting on an experiment would later overwrite a file that is not ours.

    Parameters
    ----------
    report_dir : Path
        The report's folder, which need not exist.
    name : str
        The experiment's name.
    replace : bool, default=False
        The user's consent to overwrite such files.

    Raises
    ------
    InputError
        It names the files and the ways out.
    """
    folder, key = ReportFolder(report_dir, replace), names.key(name)
    wanted = ["all.tex", f"experiments/{key}.pdf", f"experiments/{key}.html"]
    for kind in ("tables", "figures"):
        found = (report_dir / kind).glob(f"{key}{names.SEPARATOR}*")
        wanted += [f"{kind}/{path.name}" for path in found if path.suffix in _WRITTEN]
    if not folder.noted(MAIN, "paper"):
        wanted += ["report.pdf", "report.html"]
    elif name in (folder.noted(MAIN, "uses") or ()):
        wanted += ["report.pdf", "report.html", "paper.tex"]
    folder.check(wanted)


@contextmanager
def opened(path: Path, replace: bool = False) -> Iterator[ReportFolder]:
    """Saved if all goes well. Two runs take turns, so that neither loses the other's files."""
    lock = Path(tempfile.gettempdir()) / f"ensembench-report-{digest(bytes(path.resolve()))}.lock"
    with FileLock(lock, mode=0o666):
        folder = ReportFolder(path, replace)
        yield folder
        folder.save()


def _read_index(path: Path) -> dict[str, dict[str, Any]]:
    """A damaged index counts as none: then nothing is reused, replaced or removed."""
    try:
        index = json.loads(path.read_bytes())
        found = index["format"]
        parts = {
            name: {
                **part,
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
