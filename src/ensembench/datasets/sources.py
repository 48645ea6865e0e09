"""The entries of a config's `datasets:` list, and loading the dataset that each one names."""

from dataclasses import replace
from pathlib import Path, PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    field_validator,
    model_validator,
)

from ensembench.core.errors import InputError, suggest
from ensembench.core.task_type import TaskName
from ensembench.datasets.catalogue import find_entry, load_dataset
from ensembench.datasets.generators import FEWEST_POINTS, GENERATORS, MOST_POINTS, generate, ripley
from ensembench.datasets.openml import fetch
from ensembench.tables.dataset import Dataset
from ensembench.tables.formats import open_table
from ensembench.tables.reading import Reading, read_task


def _as_word(value: Any) -> Any:
    """YAML makes a number or a boolean of some column names and labels."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float | PurePath) else value


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


Word = Annotated[str, BeforeValidator(_as_word)]
Words = Annotated[tuple[Word, ...], BeforeValidator(_as_list)]


class _Source(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Word = ""

    def _default_name(self) -> str:
        raise NotImplementedError

    @model_validator(mode="after")
    def _fill_name(self) -> Self:
        if not self.name.strip():
            object.__setattr__(self, "name", self._default_name())
        return self


class CatalogueSource(_Source):
    catalogue: Annotated[Word, AfterValidator(lambda name: find_entry(name).name)]
    drop: Words | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_bare_name(cls, value: Any) -> Any:
        return {"catalogue": value} if isinstance(value, str) else value

    def _default_name(self) -> str:
        return self.catalogue


class _TableSource(_Source):
    positive: Annotated[Words, Field(min_length=1)] | None = None
    drop: Words | None = None
    groups: Word | None = None
    folds: Word | None = None
    time: Word | None = None
    categorical: Words | None = None
    missing: Words | None = None
    task: TaskName | None = None
    text: Words | None = None

    @model_validator(mode="after")
    def _keys_agree(self) -> Self:
        if self.time is not None and self.folds is not None:
            raise InputError(
                "`time` (--time) cannot be combined with `folds` (--folds): the folds are then "
                "cut from the order in time. Give one of them."
            )
        if self.task == "regression" and self.positive is not None:
            raise InputError(
                "`positive` (--positive) names a class, and regression has none. "
                "Leave it out, or leave out `task` (--task)."
            )
        return self


class FileSource(_TableSource):
    path: Annotated[Word, Field(min_length=1)]
    target: Word
    sheet: Word | None = None
    header: Annotated[int, Field(ge=0, strict=True)] | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    trust: Words | None = None
    as_is: Annotated[bool, Field(strict=True)] | None = None

    def _default_name(self) -> str:
        path = PurePath(self.path)
        return PurePath(path.stem).stem if path.suffix.lower() in (".gz", ".zip") else path.stem


class OpenMLSource(_TableSource):
    openml: Annotated[int, Field(gt=0, strict=True)]
    target: Word | None = None

    def _default_name(self) -> str:
        return f"openml-{self.openml}"


class GeneratorSource(_Source):
    generator: str
    n: Annotated[int, Field(ge=FEWEST_POINTS, le=MOST_POINTS)] | None = None
    noise: Annotated[float, Field(ge=0, le=100)] | None = None
    overlap: Annotated[float, Field(ge=0, le=1)] = 0.0
    label_noise: Annotated[float, Field(ge=0, le=0.5)] = 0.0
    minority: Annotated[float, Field(gt=0, le=0.5)] = 0.5
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    @field_validator("generator")
    @classmethod
    def _known(cls, kind: str) -> str:
        known = [*GENERATORS, "ripley"]
        if kind not in known:
            raise InputError(f"There is no generator {kind!r}. {suggest(kind, known)}")
        return kind

    @model_validator(mode="after")
    def _ripley_is_fixed(self) -> Self:
        if self.generator == "ripley":
            for key in ("noise", "overlap", "label_noise", "minority"):
                if getattr(self, key) != GeneratorSource.model_fields[key].default:
                    raise InputError(f"ripley is a fixed sample: it takes n and seed, not {key}.")
        return self

    def _default_name(self) -> str:
        return self.generator


# The key that marks each kind of entry. It is also the kind's tag in pydantic's error locations.
SOURCE_KINDS: dict[str, type[BaseModel]] = {
    "catalogue": CatalogueSource,
    "path": FileSource,
    "openml": OpenMLSource,
    "generator": GeneratorSource,
}


def _kind(value: Any) -> str | None:
    if isinstance(value, str):
        return "catalogue"
    keys = type(value).model_fields if isinstance(value, BaseModel) else value
    return next((kind for kind in SOURCE_KINDS if isinstance(keys, dict) and kind in keys), None)


Source = Annotated[
    Annotated[CatalogueSource, Tag("catalogue")]
    | Annotated[FileSource, Tag("path")]
    | Annotated[OpenMLSource, Tag("openml")]
    | Annotated[GeneratorSource, Tag("generator")],
    Discriminator(
        _kind,
        custom_error_type="dataset_source",
        custom_error_message="A dataset is a catalogue name, or a mapping with one of the keys "
        "path, openml, generator or catalogue.",
    ),
]


def load_source(source: Source, base: Path) -> Dataset:
    """The dataset that an entry names. A file's path is relative to `base`."""
    return read_source(source, base).dataset


def read_source(source: Source, base: Path) -> Reading:
    """The dataset, and for a file or an OpenML table, an account of how it was read."""
    if isinstance(source, CatalogueSource):
        dataset = replace(load_dataset(source.catalogue), name=source.name)
        return Reading(_without(dataset, source.drop) if source.drop else dataset)
    if isinstance(source, GeneratorSource):
        if source.generator == "ripley":
            dataset = ripley("train", source.n, source.seed)
        else:
            dataset = generate(source.generator, **source.model_dump(exclude={"generator", "name"}))
        return Reading(replace(dataset, name=source.name))
    roles = source.model_dump(include=set(_TableSource.model_fields), exclude_none=True)
    if isinstance(source, OpenMLSource):
        table, target, credit, ignored = fetch(source.openml, source.target)
        return read_task(table, target=target, credit=credit, ignored=ignored, as_is=True, **roles)
    layout = source.model_dump(include={"target", "sheet", "header", "separator", "encoding"})
    table = open_table(base / Path(source.path).expanduser(), as_is=bool(source.as_is), **layout)
    options = source.model_dump(include={"target", "decimal", "trust", "as_is"}, exclude_none=True)
    return read_task(table, **options, **roles)


def _without(dataset: Dataset, columns: tuple[str, ...]) -> Dataset:
    for name in columns:
        if name not in dataset.X:
            raise InputError(
                f"{dataset.name} has no column {name!r}, given as `drop`. "
                f"{suggest(name, dataset.X.columns)}"
            )
    X = dataset.X.drop(columns=list(columns))
    if X.columns.empty:
        raise InputError(f"{dataset.name}: `drop` leaves no column to predict from.")
    return replace(dataset, X=X, caveats=(*dataset.caveats, f"Left out: {', '.join(columns)}."))
