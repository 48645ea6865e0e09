"""DataFrames and models given in Python, saved beside the results for `verify` and `export`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import pandas as pd

from ensembench.config.load import WrittenConfig
from ensembench.config.schema import usable_name
from ensembench.core.errors import InputError
from ensembench.core.files import relative_path, write_atomically
from ensembench.experiment.ownership import INPUTS
from ensembench.models.user_objects import use_of
from ensembench.tables.frames import frame_bytes


class FrameCopy:
    """A DataFrame as a file that is named by its content, so that it replaces no other."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self._suffix, self._content = frame_bytes(frame)
        self.digest = sha256(self._content).hexdigest()[:12]

    def save(self, folder: Path) -> Path:
        """Into an experiment's folder."""
        path = folder / INPUTS / f"table-{self.digest}{self._suffix}"
        write_atomically(path, self._content)
        return path


@contextmanager
def removed_if_refused(folder: Path) -> Iterator[None]:
    """A run that is refused leaves no copy of the user's data in its folder."""
    inputs = folder / INPUTS
    before = set(inputs.glob("*"))
    made = [each for each in (inputs, *inputs.parents) if not each.exists()]
    try:
        yield
    except InputError:
        for path in set(inputs.glob("*.*")) - before:
            path.unlink()
        for each in made:
            with suppress(OSError):
                each.rmdir()
        raise


def folder_of(written: WrittenConfig, results: Path) -> Path:
    try:
        return results / usable_name(str(written.data["name"]))
    except InputError as error:
        raise written.origin.error(("name",), str(error)) from None


def with_objects_saved(written: WrittenConfig, folder: Path) -> WrittenConfig:
    """The config with a file in the place of each DataFrame, class and estimator."""

    def dataset(entry: Any) -> Any:
        if isinstance(entry, pd.DataFrame):
            message = 'a DataFrame needs its target, as in {"data": frame, "target": "price"}.'
            raise written.origin.error(("datasets",), message)
        if not isinstance(entry, Mapping) or "data" not in entry:
            return entry
        if not isinstance(frame := entry["data"], pd.DataFrame):
            message = f"`data` takes a pandas DataFrame, not a {type(frame).__name__}."
            raise written.origin.error(("datasets",), message)
        path = relative_path(FrameCopy(frame).save(folder), written.base)
        keys = {key: value for key, value in entry.items() if key != "data"}
        return {"name": entry.get("target", ""), **keys, "path": path}

    def model(entry: Any) -> Any:
        if _is_object(entry):
            entry = {"use": entry}
        if isinstance(entry, Mapping) and _is_object(entry.get("use")):
            return {**entry, "use": use_of(entry["use"], folder / INPUTS, written.base)}
        return entry

    def models(given: Any) -> Any:
        if _is_object(given):
            given = {getattr(given, "__name__", type(given).__name__): given}
        if isinstance(given, Mapping):
            return {label: model(entry) for label, entry in given.items()}
        return list(map(models, given)) if isinstance(given, list | tuple) else given

    data = dict(written.data)
    if "datasets" in data:
        given = data["datasets"]
        data["datasets"] = (
            list(map(dataset, given)) if isinstance(given, list | tuple) else dataset(given)
        )
    if "models" in data:
        data["models"] = models(data["models"])
    return replace(written, data=data)


def _is_object(value: object) -> bool:
    return callable(value) or hasattr(value, "fit")
