"""The entries under a config's ``studies:``. What needs the data or a model is checked later."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, field_serializer, field_validator, model_validator

from ensembench.config.entries import Entry, Metric, ModelEntries, ModelEntry, Section
from ensembench.config.grids import Grid, PlacedError
from ensembench.core.errors import InputError, suggest
from ensembench.datasets.sources import GeneratorSource, Source, Word, Words

MOST_ROUNDS = 10_000
FACTORS = ("noise", "overlap", "label_noise", "minority", "n")


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


class VariedEntry(ModelEntry):
    """A model that is shown once for each point of ``vary``, and tuned on ``grid`` at each."""

    vary: Grid = Field(default_factory=dict)

    @model_validator(mode="after")
    def _set_once(self) -> Self:
        for name in self.vary:
            space = self.search.space if self.search else None
            if name in self.params or name in self.grid or name in (space or ()):
                raise PlacedError("vary", f"{name} is varied, so set or tune it nowhere else.")
        return self


VariedEntries = Annotated[dict[str, VariedEntry], get_args(ModelEntries)[1]]


class _Study(Section):
    datasets: Annotated[list[Source], BeforeValidator(_listed)]
    # Studies that follow each other under one heading are answered together.
    section: Word | None = None
    question: Word | None = None
    metric: Metric | None = None

    @field_validator("datasets", "models", check_fields=False)
    @classmethod
    def _not_empty(cls, entries: Any) -> Any:
        if not entries:
            raise InputError("this lists nothing. Give it at least one entry.")
        return entries

    @field_validator("datasets")
    @classmethod
    def _distinct(cls, sources: list[Source]) -> list[Source]:
        names = [source.name for source in sources]
        for name in names:
            if names.count(name) > 1:
                raise InputError(f"two datasets are called {name!r}. Give one a `name`.")
        return sources

    @field_serializer("models", check_fields=False)
    def _as_written(self, models: dict[str, Entry]) -> dict[str, Any]:
        # A grid that was left out means the default one, and must not come back as `grid: {}`.
        return {label: entry.model_dump(exclude_unset=True) for label, entry in models.items()}


class _SplitStudy(_Study):
    """Without ``folds`` or ``holdout``, the config's outer splits apply."""

    folds: Annotated[int, Field(ge=2)] | None = None
    holdout: Annotated[float, Field(gt=0, lt=1)] | None = None
    repeats: Annotated[int, Field(ge=1, le=1_000)] | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.folds is not None and self.holdout is not None:
            raise PlacedError("holdout", "give either `folds` or `holdout`, not both.")
        return self


class BoundaryStudy(_Study):
    kind: Literal["boundaries"]
    models: VariedEntries
    holdout: Annotated[float, Field(gt=0, lt=1)] | None = None
    surface: bool = False


class RoundStudy(_Study):
    kind: Literal["rounds"]
    models: ModelEntries
    rounds: Annotated[
        list[Annotated[int, Field(ge=1, le=MOST_ROUNDS)]],
        BeforeValidator(_listed),
        Field(min_length=1, max_length=24),
    ] = Field(default_factory=lambda: [1, 2, 3])
    show: Annotated[
        list[Literal["learner", "boundary", "output"]],
        BeforeValidator(_listed),
        Field(min_length=1, max_length=3),
    ] = Field(default=["learner", "boundary", "output"])


class GridStudy(_SplitStudy):
    kind: Literal["grid"]
    models: ModelEntries
    along: Word | None = None
    boundaries: Words = ()

    @model_validator(mode="after")
    def _known_labels(self) -> Self:
        for label in self.boundaries:
            if label not in self.models:
                message = f"no model is labelled {label!r}. {suggest(label, self.models)}"
                raise PlacedError("boundaries", message)
        return self


class CurveStudy(_SplitStudy):
    kind: Literal["curves"]
    models: VariedEntries

    @model_validator(mode="after")
    def _one_number_each(self) -> Self:
        if not any(entry.vary for entry in self.models.values()):
            message = "no model varies anything. Give one, say, `vary: {n_estimators: [10, 100]}`."
            raise PlacedError("models", message)
        for label, entry in self.models.items():
            values = [value for axis in entry.vary.values() for value in axis]
            if len(entry.vary) > 1 or any(type(value) not in (int, float) for value in values):
                message = f"a curve varies one parameter over plain numbers, and {label} does not."
                raise PlacedError("models", message)
            if len(set(values)) < len(values):
                raise PlacedError("models", f"the curve of {label} has two points at one place.")
        return self


class ComparisonStudy(_SplitStudy):
    kind: Literal["comparison"]
    models: ModelEntries


class StressStudy(_SplitStudy):
    kind: Literal["stress"]
    models: ModelEntries
    vary: Annotated[Grid, Field(min_length=1)]

    @field_validator("vary")
    @classmethod
    def _known_factors(cls, vary: dict[str, list[Any]]) -> dict[str, list[Any]]:
        for factor, levels in vary.items():
            if factor not in FACTORS:
                raise PlacedError(factor, f"cannot vary {factor!r}. {suggest(factor, FACTORS)}")
            if len(levels) < 2 or any(type(level) not in (int, float) for level in levels):
                raise PlacedError(factor, f"{factor} needs at least two numbers; got {levels}.")
        return vary

    @model_validator(mode="after")
    def _generated(self) -> Self:
        for source in self.datasets:
            if not isinstance(source, GeneratorSource) or source.generator == "ripley":
                raise PlacedError(
                    "datasets",
                    f"a stress study draws its data afresh at each level, and {source.name} is "
                    "fixed. Use a generator, or `kind: comparison` on several files.",
                )
        return self


AnyStudy = BoundaryStudy | RoundStudy | GridStudy | CurveStudy | ComparisonStudy | StressStudy
KINDS = [get_args(each.model_fields["kind"].annotation)[0] for each in get_args(AnyStudy)]


def _known_kind(study: Any) -> Any:
    if isinstance(study, _Study):
        return study
    if not isinstance(study, dict) or "kind" not in study:
        raise InputError(f"a study needs a `kind`, one of {', '.join(KINDS)}.")
    if (kind := study["kind"]) not in KINDS:
        raise PlacedError("kind", f"unknown kind of study {kind!r}. {suggest(kind, KINDS)}")
    return study


Study = Annotated[AnyStudy, Field(discriminator="kind"), BeforeValidator(_known_kind)]
