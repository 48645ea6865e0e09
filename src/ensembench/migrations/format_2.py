"""Results of formats 1 and 2, which knew only classes and made no checks for leaks."""

from typing import Any


def manifest(stored: dict[str, Any]) -> dict[str, Any]:
    """The manifest as format 3 has it."""
    config = _with_files_as_is(stored["config"])
    return stored | {"task": "classification", "config": config, "begun_unchecked": True}


def config_to_resume(config: dict[str, Any], previous: dict[str, Any]) -> dict[str, Any]:
    """A config as it is written, with the defaults that its earlier results were begun with."""
    if not previous.get("begun_unchecked"):
        return config
    config = _with_files_as_is(config, _files(previous["config"]))
    return {"metric": "accuracy", **config} if previous["metric"] == "accuracy" else config


def _files(value: Any) -> set[str]:
    if isinstance(value, dict):
        own = {str(value["path"])} if "path" in value and value.get("as_is") else set()
        return own | _files(list(value.values()))
    return set().union(*map(_files, value)) if isinstance(value, list) else set()


def _with_files_as_is(config: dict[str, Any], paths: set[str] | None = None) -> dict[str, Any]:
    """Every file's entry, or those of `paths`, in the experiment and in its studies."""

    def marked(entry: Any) -> Any:
        if isinstance(entry, list):
            return list(map(marked, entry))
        is_file = isinstance(entry, dict) and "path" in entry
        if is_file and (paths is None or str(entry["path"]) in paths):
            return {"as_is": True, **entry}
        return entry

    def section(keys: Any) -> Any:
        if isinstance(keys, dict) and "datasets" in keys:
            return keys | {"datasets": marked(keys["datasets"])}
        return keys

    if isinstance(studies := config.get("studies"), dict):
        config = config | {"studies": {label: section(each) for label, each in studies.items()}}
    upgraded: dict[str, Any] = section(config)
    return upgraded
