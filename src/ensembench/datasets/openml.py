"""OpenML's datasets: scikit-learn downloads them, and they are read from its cache.

Its own parsers take a date attribute for a damaged download, refuse a missing label, and drop the
ignored columns without a word.
"""

import gzip
import hashlib
import json
import warnings
import zlib
from dataclasses import replace
from http.client import HTTPException
from pathlib import Path
from typing import Any, NamedTuple
from urllib.error import HTTPError
from urllib.parse import urlparse

import numpy as np

from ensembench.core.errors import InputError
from ensembench.core.text import read_lines
from ensembench.tables.arff import read_arff
from ensembench.tables.raw import RawTable, join
from ensembench.tables.wording import listed
from ensembench.tables.words import tidy


class Fetched(NamedTuple):
    table: RawTable
    target: str
    credit: str
    ignored: list[str]


class _Cached(NamedTuple):
    about: dict[str, Any]
    features: list[dict[str, Any]]
    arff: Path


def fetch(identifier: int, target: str | None) -> Fetched:
    """With no `target`, the one that OpenML records is used."""
    where = f"OpenML dataset {identifier}"
    about, features, arff = _cached(identifier) or _download(where, identifier)
    with gzip.open(arff) as file:
        table = join(read_arff(where, read_lines(file, where, "utf-8")))  # type: ignore[arg-type]

    def flagged(*flags: str) -> list[str]:
        return [tidy(each["name"]) for each in features if "true" in map(each.get, flags)]

    if target is None:
        if len(targets := flagged("is_target")) != 1:
            raise InputError(
                f"{where} has no single default target. Give `target`: "
                f"its columns are {listed(table.columns, 45)}."
            )
        target = targets[0]
    caveats = [
        f"OpenML has this {key} on record: {about[key]}"
        for key in ("error", "warning")
        if key in about
    ]
    if about["status"] != "active":
        caveats.insert(0, "This version is inactive on OpenML: problems were found in it.")
    rows = np.arange(len(table.rows)) + 1
    licence = f" Licence: {about['licence']}." if about.get("licence") else ""
    return Fetched(
        replace(table, rows=rows, account=(about["name"],), caveats=tuple(caveats)),
        target,
        f"{where} ({about['name']}).{licence}",
        flagged("is_ignore", "is_row_identifier"),
    )


def _cached(identifier: int) -> _Cached | None:
    """None unless the cache holds all of the dataset, undamaged."""
    from sklearn.datasets import get_data_home

    cache = Path(get_data_home()) / "openml" / "openml.org"

    def answer(path: str) -> Any:
        return json.loads(gzip.decompress((cache / f"api/v1/json/data/{path}.gz").read_bytes()))

    try:
        about = answer(f"{identifier}")["data_set_description"]
        features = answer(f"features/{identifier}")["data_features"]["feature"]
        arff = cache / f"{urlparse(about['url']).path.lstrip('/')}.gz"
        with gzip.open(arff) as file:
            checksum = hashlib.file_digest(file, "md5").hexdigest()
    except (OSError, EOFError, zlib.error, ValueError, KeyError):
        return None
    return _Cached(about, features, arff) if checksum == about["md5_checksum"] else None


def _download(where: str, identifier: int) -> _Cached:
    from sklearn.datasets import fetch_openml

    problem: object = "scikit-learn left nothing in its cache"
    try:
        with warnings.catch_warnings(action="ignore"):
            # Only the download is wanted, so as little as possible is parsed.
            options = {"nrows": 1, "dtype": str}
            fetch_openml(data_id=identifier, target_column=None, read_csv_kwargs=options)
    except (OSError, HTTPException) as error:
        advice = "Check the id." if isinstance(error, HTTPError) else "Check the connection."
        raise InputError(
            f"{where} is not in scikit-learn's cache and could not be downloaded ({error}). "
            f"{advice}"
        ) from None
    except Exception as error:
        # Its parsers have no one exception, and fail on files that are sound.
        problem = error
    if cached := _cached(identifier):
        return cached
    raise InputError(f"{where} cannot be loaded: {problem}")
