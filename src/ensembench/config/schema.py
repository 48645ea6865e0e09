"""The shape of a config."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, model_validator

from ensembench.config.entries import Entries, Entry, ExperimentEntries, Section, listed
from ensembench.config.studies import Study
from ensembench.core.errors import InputError, suggest
from ensembench.core.metrics import COST, METRICS, REGRESSION_METRICS, Needs
from ensembench.datasets.sources import Source, Word
from ensembench.models.preprocessing import Scale

MOST_REPEATS = 1_000
_LONGEST_NAME = 120
_NOT_IN_A_FOLDER_NAME = re.compile(r'[\x00-\x1f/\\:*?"<>|]|^[. ]|[. ]$')


def folder_name(text: str) -> str:
    """The nearest text that can name an experiment's folder on every system."""
    name = _NOT_IN_A_FOLDER_NAME.sub("_", text.encode()[:_LONGEST_NAME].decode(errors="ignore"))
    return f"{name}_" if name.lower() in ("", "tasks") else name


def usable_name(name: str) -> str:
    # Only what would lead out of results/ is refused; the rest is the user's to choose.
    unusable = re.search(r"[\x00-\x1f/\\]|^\.", name) or len(name.encode()) > _LONGEST_NAME
    if unusable or name.strip().lower() in ("", "tasks"):
        raise InputError(f"{name!r} cannot name a folder in results/. Try {folder_name(name)!r}.")
    return name


Folds = Annotated[int, Field(ge=2)]


class Outer(Section):
    folds: Folds | None = None
    holdout: Annotated[float, Field(gt=0, lt=1)] | None = None
    repeats: Annotated[int, Field(ge=1, le=MOST_REPEATS)] = 1

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.folds is not None and self.holdout is not None:
            raise InputError("give either `folds` or `holdout`, not both.")
        if self.folds is None and self.holdout is None:
            object.__setattr__(self, "folds", 5)
        return self


class Inner(Section):
    folds: Folds = 3


class Protocol(Section):
    outer: Outer = Outer(folds=5, repeats=2)
    inner: Inner = Inner()
    scale: Annotated[Scale, BeforeValidator(lambda value: str(value).lower())] = "standard"
    timeout: Annotated[float, Field(gt=0, le=1e7)] | None = None


class Costs(Section):
    fp: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 1.0
    fn: Annotated[float, Field(ge=0, allow_inf_nan=False)] = 1.0

    @model_validator(mode="after")
    def _something_costs(self) -> Self:
        if self.fp == self.fn == 0:
            raise InputError("both costs are 0, so every model would tie.")
        return self


class MetricEntry(Section):
    """A user's own function."""

    use: str
    needs: Needs = "labels"
    lower_is_better: bool = False
    # Its column; by default the function's name.
    name: str | None = None


def known_metric(name: str) -> str:
    if name not in (known := [*METRICS, COST, *REGRESSION_METRICS]):
        raise InputError(f"unknown metric {name!r}. {suggest(name, known)}")
    return name


Headline = Annotated[
    Annotated[str, Tag("known")] | Annotated[MetricEntry, Tag("use")],
    Discriminator(lambda value: "use" if isinstance(value, dict | MetricEntry) else "known"),
    BeforeValidator(lambda value: value if isinstance(value, dict) else known_metric(str(value))),
]


class Config(Section):
    name: Annotated[str, AfterValidator(usable_name)]
    description: Annotated[str, BeforeValidator(lambda text: "" if text is None else text)] = ""
    seed: Annotated[int, Field(ge=0, le=2**31 - 1_000_000)] = 0
    # Loading replaces this default by one that suits the datasets.
    metric: Headline = "accuracy"
    costs: Costs | None = None
    # The results whose protocol, datasets and stored rows the models are run against.
    against: Word | None = None
    datasets: Annotated[list[Source], BeforeValidator(listed)] = Field(default_factory=list)
    # Keeps those of the datasets whose classes are so.
    only: Literal["balanced", "imbalanced"] | None = None
    protocol: Protocol = Protocol()
    models: ExperimentEntries = Field(default_factory=dict)
    ensemble: Literal["greedy"] | None = None
    # Whether to measure which columns the best model depends on.
    importance: bool | None = None
    # Whether to stop the trials that are clearly behind on their inner scores.
    race: bool | None = None
    # The inner folds of `export`, if not the protocol's.
    export_folds: Folds | None = None
    strategies: Entries = Field(default_factory=lambda: {"none": Entry(use="none")})
    # The model that the report tests against all the others.
    focus: str | None = None
    studies: dict[str, Study] = Field(default_factory=dict)
