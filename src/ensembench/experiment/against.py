"""`against:`: a user's models on another experiment's protocol, beside its stored rows."""

from pathlib import Path
from typing import Any

from ensembench.config.entries import listed
from ensembench.config.load import Experiment, WrittenConfig, validate
from ensembench.core.errors import InputError, suggest
from ensembench.core.files import relative_path
from ensembench.core.resources import bundled
from ensembench.experiment.manifest import split_checksum
from ensembench.experiment.plan import Plan
from ensembench.models.reference import ENSEMBLE
from ensembench.results.merging import merged_files
from ensembench.results.stored import Files, StoredResults, read_manifest, read_results
from ensembench.results.tables import MANIFEST, read_export_as_text

Manifest = dict[str, Any]

# With the data, these decide a cell's splits and how its model is tuned.
_PROTOCOL = ("seed", "metric", "costs", "protocol", "strategies")


def with_protocol_of_rivals(written: WrittenConfig) -> dict[str, Any]:
    """The config's keys, with the rivals' protocol and datasets filled in."""
    data, origin = written.data, written.origin
    try:
        folder = _find(str(data["against"]), written.base)
        manifest = read_manifest(folder)
    except InputError as error:
        raise origin.error(("against",), str(error)) from None
    name = manifest["name"]
    if not manifest["config"].get("datasets"):
        raise origin.error(("against",), f"{name} holds studies only, and so no rival's scores.")
    if data.get("ensemble"):
        message = f"the rivals in {name} are not fitted again, so no ensemble can be made of them."
        raise origin.error(("ensemble",), message)
    theirs = _config_from(manifest, folder, written.base)
    sources = {source["name"]: source for source in theirs["datasets"]}
    wanted = listed(data.get("datasets")) or list(sources)
    for position, each in enumerate(wanted):
        if not isinstance(each, str) or each not in sources:
            message = f"{name} has no dataset {each!r}. {suggest(each, sources)}"
            raise origin.error(("datasets", position), message)
    own = data | {"datasets": [sources[each] for each in wanted]}
    filled = own | {key: theirs[key] for key in _PROTOCOL if key in theirs}
    if isinstance(given := data.get("protocol"), dict):
        own["protocol"] = theirs["protocol"] | given
        filled["protocol"] = theirs["protocol"] | {"timeout": given.get("timeout")}
    asked, needed = validate(filled | own, origin), validate(filled, origin)
    asked_keys, needed_keys = asked.model_dump(mode="json"), needed.model_dump(mode="json")
    for key in _PROTOCOL:
        if difference := _difference((key,), asked_keys[key], needed_keys[key]):
            place, here, there = difference
            raise origin.error(
                place,
                f"`{'.'.join(place)}` is {here} here and {there} in {name}, so the scores could "
                "not be compared. Leave it out.",
            )
    for label in sorted(set(asked.models) & set(manifest["models"])):
        message = f"{name} has a {label!r} already. Label yours, as in `mine: {{use: {label}}}`."
        raise origin.error(("models", label), message)
    return filled


def check_joins(plan: Plan, folder: Path) -> None:
    """Refuse data or splits that are not the rivals', and a run that would replace their rows."""
    experiment = plan.experiment
    if (rivals := _rivals(experiment)) is None:
        return
    if rivals.folder == folder.resolve():
        message = f"this run would replace {folder}, where its rivals are. Give it another `name`."
        raise experiment.origin.error(("name",), message)
    sizes = rivals.scores.groupby(["dataset", "split"])["n_test"].first()
    for name, data in plan.data.items():
        splits = split_checksum(data)
        # Older results tell only the sizes of their splits.
        stored = rivals.manifest.get("split_checksums", {}).get(name, splits)
        if rivals.manifest["data"][name] != data.table.checksum:
            what = f"{name} has changed since {rivals.name} was run"
        elif name not in sizes:
            what = f"{rivals.name} has no scores on {name} yet"
        elif stored != splits or sizes[name].to_dict() != {
            number: len(test) for number, (_, test) in enumerate(data.splits)
        }:
            what = f"the splits of {name} are not those that {rivals.name} scored"
        else:
            continue
        message = f"{what}, so the scores could not be compared. Leave it out of `datasets`."
        raise experiment.origin.error(("against",), message)


def with_rivals(experiment: Experiment, manifest: Manifest, files: Files) -> tuple[Manifest, Files]:
    """The manifest and the exports, as if the rivals had been in the run."""
    if (rivals := _rivals(experiment)) is None:
        return manifest, files
    theirs, own = rivals.manifest, manifest["models"]
    config = _config_from(theirs, rivals.folder, experiment.base)
    models = theirs["models"] | {
        label: about | {"position": about["position"] + len(theirs["models"])}
        for label, about in own.items()
    }
    together = manifest["config"] | {"models": config["models"] | manifest["config"]["models"]}
    if config.get("ensemble"):
        together["ensemble"] = config["ensemble"]
    if together["focus"] is None and len(own) == 1:
        [together["focus"]] = own
    added = {
        "config": together,
        "models": models,
        "not_applicable": [*theirs.get("not_applicable", []), *manifest["not_applicable"]],
        "against": {
            "name": rivals.name,
            "rivals": list(theirs["models"]),
            "cpu": theirs["environment"]["cpu"],
        },
    }
    return manifest | added, merged_files(files, rivals)


def fitted_config(manifest: Manifest, model: str | None = None) -> dict[str, Any]:
    """A manifest's config, less the rivals unless `model` is one of them."""
    config = dict(manifest["config"])
    if "against" not in manifest:
        return config
    rivals = manifest["against"]["rivals"]
    models = {k: v for k, v in config["models"].items() if (k in rivals) == (model in rivals)}
    ensemble = config.get("ensemble") if model == ENSEMBLE else None
    return config | {"models": models, "ensemble": ensemble, "focus": None}


def changed_rivals(results: StoredResults, experiment: Experiment) -> list[str]:
    """How the rivals' rows differ from those that they were copied from. None is fitted again."""
    if (rivals := _rivals(experiment)) is None:
        return []
    copied, original = (
        read_export_as_text(each.folder / "scores.csv", "scores.csv") for each in (results, rivals)
    )
    copied = copied[copied["model"].isin(results.manifest["against"]["rivals"])]
    original = original[original["dataset"].isin(copied["dataset"])]
    here, there = (set(map(tuple, each[original.columns].values)) for each in (copied, original))
    cells = sorted({row[:2] for row in here ^ there})
    return [f"{model} on {dataset}: not the rows of {rivals.folder}" for dataset, model in cells]


def _rivals(experiment: Experiment) -> StoredResults | None:
    against = experiment.config.against
    return None if against is None else read_results(_find(against, experiment.base))


def _find(against: str, base: Path) -> Path:
    folder = base / Path(against).expanduser()
    shipped = {each.parent.name: each.parent for each in bundled("results").glob(f"*/{MANIFEST}")}
    if (folder / MANIFEST).is_file():
        return folder
    if against in shipped:
        return shipped[against]
    nearby = [f"results/{each.parent.name}" for each in base.glob(f"results/*/{MANIFEST}")]
    raise InputError(
        f"{against!r} is neither a results folder nor an experiment whose results ship. "
        + suggest(against, [*shipped, *nearby])
    )


def _config_from(manifest: Manifest, folder: Path, base: Path) -> dict[str, Any]:
    """The manifest's config, with its files named from `base`."""
    home = folder / manifest.get("config_folder", ".")

    def moved(key: str, value: Any) -> Any:
        if isinstance(value, dict) and key not in ("params", "grid", "search"):
            return {name: moved(name, each) for name, each in value.items()}
        if key == "datasets":
            return [moved("", each) for each in value]
        if key == "path":
            return relative_path(home / Path(value).expanduser(), base)
        file, _, attribute = str(value).rpartition(":")
        if key == "use" and file and (home / file).is_file():
            return f"{relative_path(home / file, base)}:{attribute}"
        return value

    return {key: moved(key, value) for key, value in manifest["config"].items() if key != "studies"}


def _difference(
    place: tuple[str, ...], here: Any, there: Any
) -> tuple[tuple[str, ...], Any, Any] | None:
    """The innermost key whose values differ, and both of them."""
    if here == there:
        return None
    if not (isinstance(here, dict) and isinstance(there, dict)):
        return place, "not set" if here is None else here, "not set" if there is None else there
    if here.keys() != there.keys():
        return place, ", ".join(here), ", ".join(there)
    return next(filter(None, (_difference((*place, k), here[k], there[k]) for k in here)))
