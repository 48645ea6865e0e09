"""Whose results/<name>/ is. We write only over what we made for the same experiment."""

from pathlib import Path
from typing import Any

from ensembench.config.load import Experiment, WrittenConfig
from ensembench.config.schema import usable_name
from ensembench.core.errors import InputError, NewerFormatError
from ensembench.core.files import relative_path
from ensembench.core.resources import bundled
from ensembench.experiment.plan import Plan
from ensembench.results.stored import read_manifest
from ensembench.results.tables import (
    COLUMNS,
    MANIFEST,
    PREDICTIONS,
    read_export_as_text,
    usual_columns,
)

EXPORTS = (*COLUMNS, PREDICTIONS, MANIFEST)
_ALWAYS_WRITTEN = {"scores.csv", "timings.csv", "inner_cv.csv.gz", "datasets.csv", MANIFEST}
# The folder in results/<name>/ for copies of what was given in Python.
INPUTS = "python-inputs"
_BUNDLED = "bundled:"


def config_name(experiment: Experiment, folder: Path) -> str | None:
    """How a manifest names the file that it came from."""
    if (path := experiment.path) is None:
        return None
    if path.parent == bundled("configs").resolve():
        return f"{_BUNDLED}{path.name}"
    return relative_path(path, folder)


def previous_manifest(folder: Path) -> dict[str, Any] | None:
    try:
        return read_manifest(folder)
    except NewerFormatError:
        # A later release's results are never overwritten, even with consent.
        raise
    except InputError:
        return None


def our_files(manifest: dict[str, Any]) -> set[str]:
    return _ALWAYS_WRITTEN | set(manifest.get("checksums", ())) & set(EXPORTS)


def manifest_to_resume(written: WrittenConfig, results: Path) -> dict[str, Any] | None:
    """That of the results which have the config's name, if the name is usable."""
    try:
        name = usable_name(str(written.data["name"]))
    except InputError:
        return None
    return previous_manifest(results / name)


def check_ownership(plan: Plan, folder: Path) -> None:
    """Refuse a folder that holds another experiment, or files that are not ours."""
    from_table = plan.experiment.proposed
    rename = "--name" if from_table else "`name:` in the config"
    way_out = f"Give this one another name with {rename}, or add --replace."
    manifest = previous_manifest(folder)
    ours = our_files(manifest) if manifest else set()
    for name in EXPORTS:
        if (folder / name).exists() and name not in ours and not _looks_like_ours(folder, name):
            raise InputError(f"{folder / name} was not written by ensembench. {way_out}")
    same = _same_table if from_table else _same_config
    if manifest is not None and not same(manifest, plan, folder):
        raise InputError(f"{folder} holds another experiment: {_summary(manifest)}. {way_out}")


def _looks_like_ours(folder: Path, name: str) -> bool:
    """A kill between two renames, or a damaged manifest, leaves our files unlisted."""
    if name in (MANIFEST, PREDICTIONS):
        return _looks_like_ours(folder, "scores.csv")
    try:
        columns = list(read_export_as_text(folder / name, name).columns)
    except InputError:
        return False
    return name in _ALWAYS_WRITTEN or (
        columns == usual_columns(name, columns) and _looks_like_ours(folder, "scores.csv")
    )


def _same_table(manifest: dict[str, Any], plan: Plan, folder: Path) -> bool:
    sources, [new] = manifest["config"].get("datasets", []), plan.experiment.config.datasets
    if len(sources) != 1 or manifest.get("config_folder") != ".":
        return False
    asked = new.model_dump()
    same_file = _file(sources[0], folder) == _file(asked, plan.experiment.base)
    same_rows = list(manifest["data"].values()) == [plan.data[new.name].table.checksum]
    return same_rows or (same_file and sources[0].get("target") == asked["target"])


def _same_config(manifest: dict[str, Any], plan: Plan, folder: Path) -> bool:
    experiment, then = plan.experiment, manifest.get("config_file")
    if "config_file" in manifest and then == config_name(experiment, folder):
        return True
    # An installed copy of a bundled config, and the one in a clone, are one config.
    in_clone = folder.resolve().parent.parent / "configs" / str(then).removeprefix(_BUNDLED)
    if experiment.path == in_clone:
        return True
    base = folder / manifest.get("config_folder", ".")
    now = [
        source.model_dump(mode="json", exclude_none=True) for source in experiment.config.datasets
    ]
    checksums = {data.table.checksum for data in plan.data.values()}
    files = {_file(source, experiment.base) for source in now} - {None}
    kept = [
        manifest["data"].get(source["name"]) in checksums or _file(source, base) in files
        for source in manifest["config"].get("datasets", [])
    ]
    kept += [label in experiment.config.studies for label in manifest["config"].get("studies", {})]
    # From another file, nothing may be lost. Format 1 did not name its file, so some overlap does.
    return all(kept) or ("config_file" not in manifest and (any(kept) or experiment.path is None))


def _file(source: dict[str, Any], base: Path) -> Path | None:
    if "path" not in source:
        return None
    path = (base / Path(source["path"]).expanduser()).resolve()
    # The copies of a DataFrame are named by their content, and stand for one table as it is edited.
    return path.with_name(source["name"]) if path.parent.name == INPUTS else path


def _summary(manifest: dict[str, Any]) -> str:
    sources = manifest["config"].get("datasets", [])
    what = f"{len(sources)} datasets" if sources else "studies"
    if len(sources) == 1:
        [only] = sources
        what = f"{only['target']} of {only['path']}" if "path" in only else only["name"]
    file = manifest.get("config_file")
    return f"{what}, from {file.removeprefix(_BUNDLED)}" if file else what
