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
from ruamel.yaml import YAML

from ensembench.core.errors import InputError, suggest
from ensembench.core.files import check_format
from ensembench.core.resources import bundled
from ensembench.core.task_type import task_type_of
from ensembench.tables.dataset import Dataset

_BALANCED_FROM = 0.3
_MANY_DUPLICATES = 0.05


@dataclass(frozen=True)
class Entry:
    """What is known of a bundled dataset without loading it."""

    name: str
    # Tasks that share their rows have the same family, and count once in a test across datasets.
    family: str
    rows: int
    features: int
    class_rows: tuple[int, ...]
    categorical: tuple[str, ...]
    # The words for the classes. Of two, the second is the positive one. A quantity has none.
    labels: tuple[str, ...]
    # What a regression predicts.
    quantity: str | None
    origin: str
    credit: str
    # None where no licence was confirmed.
    licence: str | None
    # The sentence that the source asks every publication to carry.
    acknowledgement: str | None
    caveats: tuple[str, ...]
    # SHA-256 of the table's CSV text.
    checksum: str
    listed: bool

    @property
    def positives(self) -> int | None:
        return self.class_rows[1] if len(self.labels) == 2 else None

    @property
    def minority_share(self) -> float | None:
        return min(self.class_rows) / self.rows if self.labels else None

    @property
    def group(self) -> Literal["balanced", "imbalanced", "multiclass", "regression"]:
        if self.minority_share is None:
            return "regression"
        if len(self.labels) > 2:
            return "multiclass"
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
    """Load a bundled dataset.

    Parameters
    ----------
    name : str
        As `ensembench datasets` lists it.

    Returns
    -------
    Dataset
        `.X` is a DataFrame, and `.y` holds each row's position in `.labels`, or its quantity.
    """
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
    y = table.pop("y").to_numpy().astype(task_type_of(len(entry.labels)).dtype)
    numbers = table.columns.difference(entry.categorical)
    X = table.astype(dict.fromkeys(numbers, np.float64)).infer_objects()
    credit = f"{entry.origin}. {entry.credit}. Licence: {entry.licence or 'see the source'}."
    if entry.acknowledgement:
        credit += f" Acknowledgement: {entry.acknowledgement}"
    return Dataset(name, X.copy(), y, entry.labels, credit=credit, caveats=entry.caveats)


@cache
def _entries() -> Mapping[str, Entry]:
    folder = bundled("data")
    index = json.loads((folder / "index.json").read_bytes())
    check_format(index.get("format"), folder / "index.json")
    described = YAML(typ="safe").load((folder / "catalogue.yaml").read_bytes())
    return MappingProxyType(
        {name: _entry(name, described, index["tables"][name]) for name in sorted(described)}
    )


def _entry(name: str, everything: dict[str, Any], measured: dict[str, Any]) -> Entry:
    described = everything[name]
    family = described.get("family", name)
    caveats = list(described.get("caveats", []))
    # Only tasks of one kind can meet in an experiment.
    kin = sorted(
        other
        for other, about in everything.items()
        if about.get("family") == family and ("labels" in about) == ("labels" in described)
    )
    if len(kin) > 1:
        caveats.append(
            f"The tasks {', '.join(kin[:-1])} and {kin[-1]} share their rows, "
            "so they are not independent."
        )
    if (repeats := measured["duplicate_rows"]) >= _MANY_DUPLICATES * measured["rows"]:
        caveats.append(
            f"{repeats} rows repeat an earlier row, which flatters models that memorise."
        )
    caveats += [f"Column {column} is constant." for column in measured["constant"]]
    return Entry(
        name=name,
        family=family,
        rows=measured["rows"],
        features=measured["features"],
        class_rows=tuple(measured["class_rows"]),
        categorical=tuple(measured["categorical"]),
        labels=tuple(described.get("labels", ())),
        quantity=described.get("quantity"),
        origin=described["origin"],
        credit=described["credit"],
        licence=described.get("licence"),
        acknowledgement=described.get("acknowledgement"),
        caveats=tuple(caveats),
        checksum=measured["checksum"],
        listed=described.get("listed", True),
    )
