"""From a file, a bundled name or a mapping to a checked config."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ensembench.config.datasets import expand_patterns, load_datasets
from ensembench.config.defaults import default_metric, default_strategies
from ensembench.config.document import MOST_BYTES, Origin, Place, parse
from ensembench.config.entries import Entry
from ensembench.config.messages import explain
from ensembench.config.resolve import check_strategy, resolve_models
from ensembench.config.schema import Config, folder_name
from ensembench.config.scoring import Scoring, resolve_scoring
from ensembench.core.errors import InputError, suggest
from ensembench.core.resources import bundled
from ensembench.core.task_type import CLASSIFICATION, TaskType
from ensembench.core.text import read_text
from ensembench.models.reference import ENSEMBLE, ModelReference
from ensembench.tables.dataset import Dataset

ConfigLike = str | os.PathLike[str] | Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Experiment:
    """A config with every default filled in, and what is needed to act on it."""

    config: Config
    # The folder that the config's paths are relative to.
    base: Path
    origin: Origin
    references: dict[str, ModelReference]
    warnings: tuple[str, ...] = ()
    scoring: Scoring = field(default_factory=Scoring)
    # The file that it was read from, if any.
    path: Path | None = None

    datasets: dict[str, Dataset] = field(default_factory=dict)
    # What was chosen for the user, or left out, in words.
    notes: tuple[str, ...] = ()
    # Whether `compare` made it, so that it is known by its table and target, and not by its file.
    proposed: bool = False
    # Whether it resumes results that were begun without the checks for leaks.
    begun_unchecked: bool = False

    @property
    def task_type(self) -> TaskType:
        return self.scoring.task_type


@dataclass(frozen=True, eq=False)
class WrittenConfig:
    """A config's keys as they were given, not yet checked."""

    data: dict[str, Any]
    base: Path
    origin: Origin
    path: Path | None = None


def load_experiment(config: ConfigLike) -> Experiment:
    written = read_config(config)
    return experiment_from(written.data, written.base, written.origin, written.path)


def read_config(config: ConfigLike) -> WrittenConfig:
    if isinstance(config, Mapping):
        return WrittenConfig({"name": "experiment", **config}, Path.cwd(), Origin("the config"))
    path = find_config(Path(config))
    data, origin = parse(read_text(path, limit=MOST_BYTES), str(path))
    if not isinstance(data, dict):
        raise origin.error((), "a config is a mapping, with keys such as `datasets` and `models`.")
    named = {"name": folder_name(path.stem), **data}
    return WrittenConfig(named, path.resolve().parent, origin, path.resolve())


def find_config(path: Path) -> Path:
    if path.exists() and not path.is_dir():
        return path
    shipped = {file.stem: file for file in bundled("configs").glob("*.yaml")}
    if len(path.parts) == 1 and path.name.removesuffix(".yaml") in shipped:
        return shipped[path.name.removesuffix(".yaml")]
    nearby = [str(file) for file in path.parent.glob("*.y*ml")]
    raise InputError(f"There is no config {path}. {suggest(path, [*nearby, *shipped])}")


def experiment_from(
    data: dict[str, Any],
    base: Path,
    origin: Origin,
    path: Path | None = None,
    loaded: Mapping[str, Dataset] | None = None,
) -> Experiment:
    """Check a config and read its datasets, but for those in `loaded`."""
    config = expand_patterns(validate(data, origin), base, origin)
    _alias_listed_labels(data, origin)
    _check_whole(config, origin)
    for label, entry in config.strategies.items():
        check_strategy(entry, origin, ("strategies", label))
    config, datasets = load_datasets(config, base, origin, loaded or {})
    task_type = next((each.task_type for each in datasets.values()), CLASSIFICATION)
    config, reasons = _with_defaults(config, list(datasets.values()))
    models, left_out = resolve_models(config.models, task_type, base, origin)
    return Experiment(
        config.model_copy(update={"models": {label: each.entry for label, each in models.items()}}),
        base,
        origin,
        {label: each.reference for label, each in models.items()},
        tuple(warning for each in models.values() for warning in each.warnings),
        resolve_scoring(config, task_type, base, origin),
        path,
        datasets,
        (*reasons, *left_out, *_idle_skips(config)),
    )


def validate(data: dict[str, Any], origin: Origin) -> Config:
    try:
        return Config.model_validate(data)
    except ValidationError as error:
        raise explain(error, data, Config, origin) from None


def _with_defaults(config: Config, datasets: list[Dataset]) -> tuple[Config, list[str]]:
    """A config with no `metric` gets the metric and the threshold that `compare` would choose."""
    if "metric" in config.model_fields_set or not datasets:
        return config, []
    metric, why = default_metric(datasets, config.costs.model_dump() if config.costs else None)
    if "strategies" in config.model_fields_set:
        return config.model_copy(update={"metric": metric}), [why]
    names, reasons = default_strategies(metric, datasets)
    strategies = {name: Entry(use=name) for name in names}
    return config.model_copy(update={"metric": metric, "strategies": strategies}), [why, *reasons]


def _idle_skips(config: Config) -> Iterator[str]:
    """A `skip` may name a dataset that is not in the run, but one that is nearly there is said."""
    names = [source.name for source in config.datasets]
    for label, entry in config.models.items():
        for name in sorted(set(entry.skip) - set(names)):
            if near := get_close_matches(name, names, n=1, cutoff=0.8):
                yield f"{label} skips {name!r}, which is not in the run. Did you mean {near[0]!r}?"


def _check_whole(config: Config, origin: Origin) -> None:
    if config.datasets or config.models or not config.studies:
        for key in ("datasets", "models", "strategies"):
            if not getattr(config, key):
                raise origin.error((key,), f"`{key}` lists nothing. Give it at least one entry.")
    names: set[str] = set()
    for position, source in enumerate(config.datasets):
        if source.name in names:
            message = f"two datasets are called {source.name!r}. Remove one, or give it a `name`."
            raise origin.error(("datasets", position), message)
        names.add(source.name)
        if all(source.name in entry.skip for entry in config.models.values()):
            message = f"every model skips {source.name!r}. Remove it, or run a model on it."
            raise origin.error(("datasets", position), message)
    for label, entry in config.models.items():
        if names <= set(entry.skip):
            raise origin.error(("models", label, "skip"), f"{label} skips every dataset.")
    labels = [*config.models, *([ENSEMBLE] if config.ensemble else [])]
    if config.focus is not None and config.focus not in labels:
        message = f"no model is labelled {config.focus!r}. {suggest(config.focus, labels)}"
        raise origin.error(("focus",), message)
    if labels.count(ENSEMBLE) > 1:
        message = f"`ensemble:` adds a model labelled {ENSEMBLE}. Give this one another label."
        raise origin.error(("models", ENSEMBLE), message)
    if config.ensemble and not any(entry.in_ensemble for entry in config.models.values()):
        raise origin.error(("ensemble",), "there are no `models` to combine.")
    if config.importance and len(config.datasets) != 1:
        message = f"importance is for one dataset, and this config has {len(config.datasets)}."
        raise origin.error(("importance",), message)


def _alias_listed_labels(data: dict[str, Any], origin: Origin) -> None:
    """Let an entry of ``models: [a, {b: …}]`` be found by its label, as in the mapping form."""
    for place, line in list(origin.lines.items()):
        if len(place) > 1 and place[0] in ("models", "strategies") and isinstance(place[1], int):
            entry = data[str(place[0])][place[1]]
            rest: Place = place[2:] if isinstance(entry, dict) else (str(entry),)
            if rest:
                origin.lines[(place[0], *rest)] = line
