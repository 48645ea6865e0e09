"""The bundled datasets: what data/catalogue.yaml says of them, and their tables."""

import gzip
import hashlib
import io
import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from types import MappingProxyType
from typing import Any, Literal

import numpy as np
import pandas as pd
import yaml

from ensembench.core.dataset import Dataset
from ensembench.core.errors import InputError, suggest
from ensembench.core.files import check_format
from ensembench.core.resources import bundled
from ensembench.datasets.hazards import duplicates_caveat

_BALANCED_FROM = 0.3


@dataclass(frozen=True)
class Entry:
    name: str
    rows: int
    features: int
    positives: int
    categorical: tuple[str, ...]
    # The words for class 0 and class 1.
    labels: tuple[str, str]
    origin: str
    credit: str
    licence: str | None
    caveats: tuple[str, ...]
    # SHA-256 of the table's CSV text.
    checksum: str
    listed: bool

    @property
    def minority_share(self) -> float:
        return min(self.positives, self.rows - self.positives) / self.rows

    @property
    def group(self) -> Literal["balanced", "imbalanced"]:
        return "balanced" if self.minority_share >= _BALANCED_FROM else "imbalanced"


def catalogue() -> Mapping[str, Entry]:
    """The study's datasets, by name."""
    return {name: entry for name, entry in _entries().items() if entry.listed}


def find_entry(name: str) -> Entry:
    entries = catalogue()
    if name not in entries:
        raise InputError(f"The catalogue has no dataset {name!r}. {suggest(name, entries)}")
    return entries[name]


def load_dataset(name: str) -> Dataset:
    """A dataset of the catalogue: `.X` is a DataFrame, and `.y` holds 0 and 1."""
    return load_bundled(find_entry(name).name)


def load_bundled(name: str) -> Dataset:
    """Any bundled table, listed in the catalogue or not."""
    entry = _entries()[name]
    path = bundled("data") / "tables" / f"{name}.csv.gz"
    try:
        content = gzip.decompress(path.read_bytes())
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} is missing or damaged ({error}). Reinstall ensembench.") from None
    if hashlib.sha256(content).hexdigest() != entry.checksum:
        raise InputError(f"{path} does not match its checksum. Reinstall ensembench.")
    # Read as text, because not every version of pandas' parser rounds numbers correctly.
    table = pd.read_csv(io.BytesIO(content), dtype=object, keep_default_na=False, na_values=[""])
    y = table.pop("y").to_numpy().astype(np.int64)
    X = table.astype({name: "str" if name in entry.categorical else np.float64 for name in table})
    licence = f" Licence: {entry.licence}." if entry.licence else ""
    credit = f"{entry.origin}. {entry.credit}.{licence}"
    return Dataset(name, X.copy(), y, entry.labels, credit=credit, caveats=entry.caveats)


@cache
def _entries() -> Mapping[str, Entry]:
    folder = bundled("data")
    index = json.loads((folder / "index.json").read_bytes())
    check_format(index.get("format"), folder / "index.json")
    described = yaml.safe_load((folder / "catalogue.yaml").read_bytes())
    return MappingProxyType(
        {name: _entry(name, described[name], index["tables"][name]) for name in sorted(described)}
    )


def _entry(name: str, described: dict[str, Any], measured: dict[str, Any]) -> Entry:
    caveats = list(described.get("caveats", []))
    caveats += duplicates_caveat(measured["duplicate_rows"], measured["rows"])
    caveats += [f"Column {column} is constant." for column in measured["constant"]]
    return Entry(
        name=name,
        rows=measured["rows"],
        features=measured["features"],
        positives=measured["positives"],
        categorical=tuple(measured["categorical"]),
        labels=tuple(described["labels"]),
        origin=described["origin"],
        credit=described["credit"],
        licence=described.get("licence"),
        caveats=tuple(caveats),
        checksum=measured["checksum"],
        listed=described.get("listed", True),
    )
