"""The files of results/<name>/studies/, which the studies write and the report reads.

Each study has a JSON file with a heading and then one record a line, the same bytes on every run.
Its times vary, so they are in a second file.
"""

import base64
import json
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ensembench.core.errors import InputError, NewerFormatError
from ensembench.core.files import FORMAT, check_format
from ensembench.core.metrics import Metric
from ensembench.core.outcome import Outcome, Status
from ensembench.core.types import Floats
from ensembench.migrations import format_1
from ensembench.results.store import Store

Record = dict[str, Any]

# Besides ok, the statuses that are an answer and no failure. In a grid they begin a remark.
NO_MODEL = ("infeasible", "degenerate")

# A point is stored as two whole numbers up to this, across its dataset's frame.
POINT_STEPS = 9_999
# A model's output over the frame is sampled at so many places each way.
FIELD_SIZE = 97

_FIELD_LEVELS = 127
_OURS = re.compile(r"\d+-[a-z0-9_-]*(\.seconds)?\.json")
_OPENING = re.compile(rb'\s*\{\s*"format":\s*\d+,\s*"(label|seconds)"')


@dataclass(frozen=True, eq=False)
class Measured(Outcome):
    """The outcome of a study's task. It is ok too where `values` say that no model exists."""

    values: Record = field(default_factory=dict)

    @classmethod
    def of(cls, values: Record, seconds: dict[str, float], **provenance: Any) -> "Measured":
        status: Status = "failed" if values["status"] == "failed" else "ok"
        return cls(status, values["note"], values=values, seconds=seconds, **provenance)


def read_measured(store: Store, key: str) -> Measured | None:
    record = store.read_record(key)
    return None if record is None else Measured.of(**record[0]["piece"])


def write_measured(store: Store, key: str, measured: Measured) -> Measured:
    names = ("values", "seconds", "environment", "sources")
    store.write_record(key, {"piece": {name: getattr(measured, name) for name in names}})
    return measured


@dataclass(frozen=True, eq=False)
class StudyResults:
    """A study's file, and its times."""

    # The label, the settings, and what is known of each model and dataset.
    heading: dict[str, Any]
    records: list[Record]
    # CPU seconds, one entry for each record.
    seconds: list[dict[str, float]]

    @property
    def metric(self) -> Metric:
        """What the study tunes and compares. It describes the metric, and cannot compute it."""
        return Metric(self.heading["settings"]["metric"], **self.heading["metric"])


def stored_files(folder: Path) -> list[Path]:
    """The studies' files, and none of a user's. A damaged one is known by the other of its pair."""
    pairs: dict[str, list[Path]] = {}
    for path in sorted(folder.glob("studies/*.json")):
        if _OURS.fullmatch(path.name):
            pairs.setdefault(path.name.partition(".")[0], []).append(path)
    return [path for pair in pairs.values() if any(map(_opens_as_ours, pair)) for path in pair]


def study_paths(folder: Path, position: int, label: str) -> tuple[Path, Path]:
    """The paths of a study's records, and of their times."""
    words = re.findall(r"[a-z0-9_]+", label.lower())
    path = folder / "studies" / f"{position:02}-{'-'.join(words)[:40]}.json"
    return path, path.with_suffix(".seconds.json")


def render_study(study: StudyResults, position: int, folder: Path) -> dict[Path, bytes]:
    records, times = study_paths(folder, position, study.heading["label"])
    sealed = [{**record, "check": seal(record)} for record in study.records]
    return {
        records: _lines({"format": FORMAT, **study.heading}, "records", sealed),
        times: _lines({"format": FORMAT}, "seconds", study.seconds),
    }


def refuse_newer(folder: Path) -> None:
    """A later release's results are never overwritten; damaged ones are."""
    for path in stored_files(folder):
        try:
            _read(path)
        except NewerFormatError:
            raise
        except InputError:
            continue


def read_studies(folder: Path) -> dict[str, StudyResults]:
    """The studies by label, in the order of the config that ran them."""
    paths = [path for path in stored_files(folder) if ".seconds" not in path.name]
    studies = {}
    for path in sorted(paths, key=lambda path: int(path.name.partition("-")[0])):
        heading, times = _read(path), _read(path.with_suffix(".seconds.json"))
        whole = {"label", "settings", "models", "datasets", "records"} <= set(heading)
        if not whole or len(heading["records"]) != len(times.get("seconds", ())):
            raise _damaged(path, "a part is missing")
        records = heading.pop("records")
        if "metric" not in heading:
            heading = format_1.study_heading(heading)
        studies[heading["label"]] = StudyResults(heading, records, times["seconds"])
    return studies


def seal(record: Record) -> str:
    """A checksum, by which an edit shows even in a record that is not recomputed."""
    content = {name: value for name, value in record.items() if name != "check"}
    return f"{zlib.crc32(json.dumps(content, sort_keys=True).encode()):08x}"


def pack_field(values: Floats) -> dict[str, Any]:
    """A byte for each value, finest near 0, where the boundary is. No value changes side."""
    # The low quantile, since a polynomial's output may span many orders of magnitude.
    unit = float(f"{np.quantile(np.abs(values), 0.2):.3g}") or 1.0
    squeezed = np.arcsinh(values / unit)
    step = float(f"{np.abs(squeezed).max() / _FIELD_LEVELS:.3g}") or 1.0
    levels = np.clip(np.rint(squeezed / step), -_FIELD_LEVELS, _FIELD_LEVELS)
    levels = np.where(values > 0, np.maximum(levels, 1), levels).astype(np.int8)
    changes = np.diff(levels.ravel(), prepend=np.int8(0))
    packed = base64.b64encode(zlib.compress(changes.tobytes(), 9)).decode()
    return {"unit": unit, "step": step, "levels": packed}


def unpack_field(packed: dict[str, Any]) -> Floats:
    """A packed plane. Its rows go up the second feature, and its columns along the first."""
    try:
        changes = np.frombuffer(zlib.decompress(base64.b64decode(packed["levels"])), np.int8)
        levels = np.cumsum(changes, dtype=np.int8).reshape(FIELD_SIZE, FIELD_SIZE)
    except (ValueError, zlib.error) as error:
        raise _damaged("A study's stored boundary", str(error)) from None
    values: Floats = packed["unit"] * np.sinh(levels * packed["step"])
    return values


def _opens_as_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _OPENING.match(file.read(100)) is not None


def _lines(heading: dict[str, Any], name: str, rows: list[Any]) -> bytes:
    def text(value: object) -> str:
        return json.dumps(value, separators=(",", ":"), ensure_ascii=False)

    opening = "".join(f"{text(key)}:{text(value)},\n" for key, value in heading.items())
    body = ",\n".join(map(text, rows))
    return f"{{{opening}{text(name)}:[\n{body}\n]}}\n".encode()


def _read(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise _damaged(path, str(error)) from None
    if not isinstance(content, dict):
        raise _damaged(path, "it holds no mapping")
    check_format(content.pop("format", None), path)
    return content


def _damaged(what: object, cause: str) -> InputError:
    return InputError(
        f"{what} is missing or damaged ({cause}). Run the experiment again to rewrite it."
    )
