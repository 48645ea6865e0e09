"""The parts of a config that an experiment and a study have in common."""

import operator
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)

from ensembench.config.grids import FixedParams, Grid, PlacedError, Space
from ensembench.core.errors import InputError, suggest
from ensembench.core.metrics import METRICS

MOST_TRIALS = 1_000


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Entry(Section):
    """A model or a strategy. Loading fills in ``use``, and a grid that was left out."""

    use: str = ""
    params: FixedParams = Field(default_factory=dict)
    grid: Grid = Field(default_factory=dict)

    @property
    def has_own_grid(self) -> bool:
        return "grid" in self.model_fields_set


class SearchEntry(Section):
    """Loading fills in the catalogue's space, if none is given."""

    trials: Annotated[int, Field(ge=1, le=MOST_TRIALS)] = 20
    space: Space | None = None


def _is_none(value: object) -> bool:
    return value is None


class ModelEntry(Entry):
    search: Annotated[SearchEntry | None, Field(exclude_if=_is_none)] = None
    input: Annotated[Literal["matrix", "frame"] | None, Field(exclude_if=_is_none)] = None

    @model_validator(mode="before")
    @classmethod
    def _bare_search(cls, entry: Any) -> Any:
        if isinstance(entry, dict) and entry.get("search", {}) is None:
            return {**entry, "search": {}}
        return entry

    @model_validator(mode="after")
    def _one_way_to_tune(self) -> Self:
        if self.search is not None and self.grid:
            message = "give either `grid` or `search`. A search takes its choices under `space`."
            raise PlacedError("search", message)
        return self


def listed(value: Any) -> Any:
    return [value] if isinstance(value, str | dict) else [] if value is None else value


class ExperimentEntry(ModelEntry):
    # The datasets that the model is not run on.
    skip: Annotated[list[str], BeforeValidator(listed)] = Field(
        default_factory=list, exclude_if=operator.not_
    )
    # Whether `ensemble:` may choose it.
    in_ensemble: Annotated[bool, Field(exclude_if=bool)] = True


def _labelled(entries: Any) -> Any:
    """Accept ``[a, {b: {…}}]`` as well as ``{a: null, b: {…}}``."""
    if isinstance(entries, str):
        entries = [entries]
    if isinstance(entries, list | tuple):
        pairs = [
            pair
            for each in entries
            for pair in (each.items() if isinstance(each, dict) else [(str(each), None)])
        ]
        entries = {}
        for label, entry in pairs:
            if label in entries:
                raise InputError(f"{label!r} is listed twice. Remove one, or label each.")
            entries[label] = entry
    if not isinstance(entries, dict):
        return {} if entries is None else entries
    for label in entries:
        if not str(label).strip() or not str(label).isprintable():
            raise PlacedError(label, f"{label!r} cannot be a label: it must be visible text.")
    return {
        label: {"use": label, **(entry or {})} if isinstance(entry, dict | None) else entry
        for label, entry in entries.items()
    }


def _known_metric(name: str) -> str:
    if name not in METRICS:
        raise InputError(f"unknown metric {name!r}. {suggest(name, METRICS)}")
    return name


Entries = Annotated[dict[str, Entry], BeforeValidator(_labelled)]
ModelEntries = Annotated[dict[str, ModelEntry], BeforeValidator(_labelled)]
ExperimentEntries = Annotated[dict[str, ExperimentEntry], BeforeValidator(_labelled)]
Metric = Annotated[str, AfterValidator(_known_metric)]
