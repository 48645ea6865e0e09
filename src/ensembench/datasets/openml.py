"""OpenML's datasets, through scikit-learn's fetcher and its cache."""

import warnings
from dataclasses import replace
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib.error import HTTPError

import pandas as pd
from sklearn.datasets import fetch_openml

from ensembench.core.errors import InputError
from ensembench.datasets import limits
from ensembench.datasets.raw import RawTable, from_frame
from ensembench.datasets.wording import listed


class Fetched(NamedTuple):
    table: RawTable
    target: str
    credit: str


def fetch(identifier: int, target: str | None) -> Fetched:
    """With no `target`, the one that OpenML records is used."""
    where = f"OpenML dataset {identifier}"
    try:
        with warnings.catch_warnings(record=True, action="always") as raised:
            bunch = fetch_openml(
                data_id=identifier,
                target_column="default-target" if target is None else None,
                # The default parser fails on categories such as {1, 2} under pandas 3.1.
                parser="liac-arff",
            )
    except (OSError, HTTPException) as error:
        advice = "Check the id." if isinstance(error, HTTPError) else "Check the connection."
        raise InputError(
            f"{where} is not in scikit-learn's cache and could not be downloaded ({error}). "
            f"{advice}"
        ) from None
    except ValueError as error:
        raise InputError(f"{where} cannot be loaded: {error}") from None
    if target is None:
        if len(bunch.target_names) != 1:
            raise InputError(
                f"{where} has no single default target. Give `target`: "
                f"its columns are {listed([*bunch.target_names, *bunch.feature_names], 45)}."
            )
        target = bunch.target_names[0]
    frame = _densify(where, bunch, target) if bunch.frame is None else bunch.frame
    # The fetcher warns of what OpenML has on record against the dataset.
    messages = (str(warning.message) for warning in raised if warning.category is UserWarning)
    caveats = tuple(message for message in messages if "network error" not in message)
    about = bunch.details
    table = replace(from_frame(where, frame), account=(about["name"],), caveats=caveats)
    licence = f" Licence: {about['licence']}." if about.get("licence") else ""
    return Fetched(table, target, f"{where} ({about['name']}).{licence}")


def _densify(where: str, bunch: Any, target: str) -> pd.DataFrame:
    """A sparse dataset arrives as a matrix, with each category as its position among the levels."""
    limits.check_shape(where, *bunch.data.shape)
    frame = pd.DataFrame(bunch.data.toarray(), columns=bunch.feature_names)
    for name, levels in bunch.categories.items():
        if name in frame:
            frame[name] = pd.Categorical.from_codes(frame[name].fillna(-1).astype(int), levels)
    return frame if bunch.target is None else frame.assign(**{target: bunch.target})
