"""Which files `export` and `predict` may write over: those that they wrote and nobody has edited.

A plain CSV has no room for a mark, so each output's checksum is kept in a hidden file beside it.
"""

from contextlib import suppress
from hashlib import file_digest
from pathlib import Path
from typing import Literal

from ensembench.core.errors import InputError
from ensembench.core.files import write_atomically

Kind = Literal["model", "summary", "predictions"]


def check_replaceable(path: Path, kind: Kind) -> None:
    """Refuses unless nothing would be lost: no file, an empty one, or ours as we left it."""
    if not path.is_file() or path.stat().st_size == 0:
        return
    recorded = b""
    with suppress(OSError):
        recorded = _record_of(path).read_bytes()
    if not recorded.startswith(f"{kind} ".encode()):
        cause = f"is there already, and nothing shows that ensembench wrote it as its {kind}"
    elif recorded != _entry(path, kind):
        cause = "has changed since ensembench wrote it"
    else:
        return
    raise InputError(f"{path} {cause}. Name another file with -o, or add --replace.")


def record_written(path: Path, kind: Kind) -> None:
    # With no record, as for a name too long to have one, the file is only safer.
    with suppress(OSError):
        if path.is_file():
            write_atomically(_record_of(path), _entry(path, kind))


def _record_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.ensembench")


def _entry(path: Path, kind: Kind) -> bytes:
    with path.open("rb") as file:
        return f"{kind} sha256:{file_digest(file, 'sha256').hexdigest()}\n".encode()
