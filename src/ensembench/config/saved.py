"""results/<name>/config.yaml, which always describes the latest `compare` of that name."""

import io
import itertools
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from ensembench.config.document import parse
from ensembench.config.proposal import CONFIG_FILE, Proposal
from ensembench.core.errors import InputError
from ensembench.core.files import write_atomically
from ensembench.core.text import read_text

_STAMP = "# Written by `ensembench compare`"


def check_config(proposal: Proposal, replace: bool) -> None:
    """The user's edits, and the results that they gave, are replaced only with consent."""
    path = proposal.experiment.base / CONFIG_FILE
    if replace or not path.exists() or _is_untouched(path) or _says(path, proposal.data):
        return
    # Format 1 did not stamp its configs, so nothing shows whether one was edited. It is kept.
    if _STAMP.encode() in path.read_bytes() or not path.with_name("manifest.json").exists():
        shown = _shown(path)
        raise InputError(
            f"{shown} holds your own edits. Run it with `ensembench run {shown}`, give this "
            "comparison another --name, or add --replace."
        )


def save_config(proposal: Proposal) -> list[str]:
    """Returns what to tell the user."""
    path, said = proposal.experiment.base / CONFIG_FILE, []
    if not (path.exists() and _says(path, proposal.data)):
        if path.exists() and not _is_untouched(path):
            names = (path.with_name(f"config.old-{n}.yaml") for n in itertools.count(1))
            kept = path.rename(next(each for each in names if not each.exists()))
            said.append(f"The earlier config is kept as {_shown(kept)}.")
        write_atomically(path, _stamped(_dump(proposal.data)))
    return [*said, f"Config, to edit and pass to `ensembench run`: {_shown(path)}"]


def _dump(data: dict[str, Any]) -> bytes:
    yaml, text = YAML(typ="safe", pure=True), io.BytesIO()
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.dump(data, text)
    return text.getvalue()


def _stamped(body: bytes) -> bytes:
    return f"{_STAMP} ({zlib.crc32(body):08x}).\n".encode() + body


def _is_untouched(path: Path) -> bool:
    content = path.read_bytes().replace(b"\r\n", b"\n")
    return content == _stamped(content.partition(b"\n")[2])


def _says(path: Path, data: dict[str, Any]) -> bool:
    with suppress(InputError):
        return bool(parse(read_text(path), str(path))[0] == parse(_dump(data).decode(), "")[0])
    return False


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
