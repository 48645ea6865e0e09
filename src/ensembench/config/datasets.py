"""A config's `datasets:` as loaded datasets, all of one kind of task."""

import glob
from collections.abc import Iterator, Mapping
from pathlib import Path

from ensembench.config.defaults import is_balanced
from ensembench.config.document import Origin
from ensembench.config.schema import Config
from ensembench.core.errors import InputError
from ensembench.datasets.sources import FileSource, Source, load_source
from ensembench.tables.dataset import Dataset

_MOST_FILES = 1_000


def expand_patterns(config: Config, base: Path, origin: Origin) -> Config:
    """The config with an entry for each file of a pattern such as ``course/*.csv``."""
    entries = []
    for position, source in enumerate(config.datasets):
        try:
            entries += [(each, position) for each in _matches(source, base)]
        except InputError as error:
            raise origin.error(("datasets", position), str(error)) from None
    return _with_entries(config, entries, origin)


def load_datasets(
    config: Config, base: Path, origin: Origin, loaded: Mapping[str, Dataset]
) -> tuple[Config, dict[str, Dataset]]:
    """The datasets by name, and the config less those that `only` leaves out.

    `loaded` holds those that the caller has read already.
    """
    datasets: dict[str, Dataset] = {}
    entries = []
    for position, source in enumerate(config.datasets):
        try:
            dataset = loaded.get(source.name) or load_source(source, base)
        except InputError as error:
            raise origin.error(("datasets", position), str(error)) from None
        if config.only is None or _group(dataset) == config.only:
            first = next(iter(datasets.values()), dataset)
            if dataset.task_type is not first.task_type:
                raise origin.error(
                    ("datasets", position),
                    f"{source.name} is a {dataset.task_type.name} and {first.name} a "
                    f"{first.task_type.name}, and one experiment holds one kind of task. Put them "
                    "in two configs, or give one its `task`.",
                )
            datasets[source.name] = dataset
            entries.append((source, position))
    if config.only and not datasets:
        raise origin.error(("only",), f"none of the datasets has {config.only} classes.")
    return _with_entries(config, entries, origin), datasets


def _group(dataset: Dataset) -> str | None:
    if not dataset.labels:
        return None
    return "balanced" if is_balanced(dataset) else "imbalanced"


def _matches(source: Source, base: Path) -> Iterator[Source]:
    is_pattern = isinstance(source, FileSource) and glob.escape(source.path) != source.path
    if not isinstance(source, FileSource) or not is_pattern or _at(base, source.path).exists():
        yield source
        return
    pattern = str(Path(source.path).expanduser())
    # Path.glob takes no absolute pattern.
    found = glob.glob(pattern, root_dir=base, recursive=True)  # noqa: PTH207
    files = sorted(Path(each).as_posix() for each in found if _at(base, each).is_file())
    if not files:
        raise InputError(f"no file matches {source.path} in {base}.")
    if len(files) > _MOST_FILES:
        raise InputError(f"{len(files):,} files match {source.path}; the limit is {_MOST_FILES:,}.")
    keys = source.model_dump(exclude_none=True, exclude={"name", "path"})
    if source.name != FileSource(path=source.path, **keys).name:
        raise InputError("each file of a pattern is named after itself, so remove `name`.")
    yield from (FileSource(path=file, **keys) for file in files)


def _at(base: Path, path: str) -> Path:
    return base / Path(path).expanduser()


def _with_entries(config: Config, entries: list[tuple[Source, int]], origin: Origin) -> Config:
    """Each entry comes with its former position, whose line later messages must still name."""
    lines = dict(origin.lines)
    for position, (_, former) in enumerate(entries):
        if ("datasets", former) in lines:
            origin.lines["datasets", position] = lines["datasets", former]
    return config.model_copy(update={"datasets": [source for source, _ in entries]})
