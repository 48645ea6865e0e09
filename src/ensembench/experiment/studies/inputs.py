"""A study's models and data, loaded and checked before any fit."""

import itertools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import ValidationError

from ensembench.config.document import Origin, Place
from ensembench.config.entries import Entry, ModelEntry
from ensembench.config.load import Experiment
from ensembench.config.resolve import resolve_model
from ensembench.config.schema import Outer
from ensembench.config.scoring import Scoring
from ensembench.config.studies import AnyStudy, BoundaryStudy, GridStudy, RoundStudy, StressStudy
from ensembench.core.errors import InputError
from ensembench.core.metrics import COST, Metric
from ensembench.core.types import Params
from ensembench.datasets.sources import GeneratorSource, Source, load_source
from ensembench.evaluation.recipe import CodedTable, Recipe, Search
from ensembench.evaluation.sharing import SIZE
from ensembench.evaluation.splits import check_inner_folds, outer_splits
from ensembench.experiment.tasks import Data, Method
from ensembench.models.inspection import BOOSTERS
from ensembench.tables.dataset import Dataset

GRID_FOLDS = 10


@dataclass(frozen=True, eq=False)
class StudiedModel:
    """A model of a study. Its method lacks the parameters that are varied."""

    method: Method
    vary: dict[str, list[Any]]
    warnings: tuple[str, ...]

    @property
    def recipe(self) -> Recipe:
        return self.method.recipe

    @property
    def variants(self) -> list[Params]:
        names = sorted(self.vary)
        points = itertools.product(*(self.vary[name] for name in names))
        return [dict(zip(names, point, strict=True)) for point in points]

    def at(self, varied: Params) -> Recipe:
        return replace(self.recipe, params={**self.recipe.params, **varied})


@dataclass(frozen=True, eq=False)
class Sample:
    """A dataset of a study, or in a stress study, one level of one factor of it."""

    # The key columns of its records.
    columns: dict[str, Any]
    data: Data
    source: Source


def studied_model(experiment: Experiment, label: str, model: str) -> StudiedModel:
    config, origin = experiment.config, experiment.origin
    study, place = config.studies[label], ("studies", label, "models", model)
    entry: ModelEntry = study.models[model]
    if entry.search is not None and isinstance(study, BoundaryStudy | RoundStudy | GridStudy):
        raise origin.error(
            (*place, "search"),
            f"a {study.kind} study shows single fits, and a search averages several. Write a "
            "`grid`, or use `kind: comparison`.",
        )
    vary: dict[str, list[Any]] = getattr(entry, "vary", {})
    warnings: tuple[str, ...] = ()
    if vary:
        varied = Entry(use=entry.use, params=entry.params, grid=vary)
        warnings = resolve_model(varied, experiment.base, _vary_as_grid(origin), place).warnings
    params = entry.params
    if isinstance(study, RoundStudy):
        params = {**params, SIZE: max(study.rounds)}
        _check_booster(entry, experiment, place)
    # With the varied parameters set, a default grid leaves them out.
    first = {name: values[0] for name, values in vary.items()}
    settled = entry.model_copy(update={"params": params | first})
    resolved = resolve_model(settled, experiment.base, origin, place)
    search, scoring = getattr(resolved.entry, "search", None), _scoring(experiment, study)
    recipe = Recipe(
        resolved.reference,
        params,
        resolved.entry.grid,
        scale=config.protocol.scale,
        metric=scoring.headline,
        inner_folds=config.protocol.inner.folds,
        search=search and Search(search.trials, search.space or {}, config.seed),
        scoring=scoring,
    )
    if isinstance(study, GridStudy) and len(recipe.candidates) < 2:
        raise origin.error(
            (*place, "grid"), f"a grid study needs two candidates or more of {model}."
        )
    warnings = tuple(dict.fromkeys([*warnings, *resolved.warnings]))
    return StudiedModel(Method(model, "none", recipe), vary, warnings)


def outer_of(experiment: Experiment, study: AnyStudy) -> Outer | None:
    """None where the models are fitted on all rows."""
    if isinstance(study, RoundStudy):
        return None
    if isinstance(study, BoundaryStudy):
        return None if study.holdout is None else Outer(holdout=study.holdout)
    if study.folds or study.holdout:
        return Outer(folds=study.folds, holdout=study.holdout, repeats=study.repeats or 1)
    grid = isinstance(study, GridStudy)
    usual = Outer(folds=GRID_FOLDS) if grid else experiment.config.protocol.outer
    return usual.model_copy(update={"repeats": study.repeats or usual.repeats})


def samples(experiment: Experiment, label: str, metric: Metric, tuned: bool) -> list[Sample]:
    study, found = experiment.config.studies[label], []
    for position, source in enumerate(study.datasets):
        for level, each in _levels(experiment, label, source):
            where = ("vary", level["factor"]) if level else ("datasets", position)
            try:
                dataset = load_source(each, experiment.base)
                _require_classes(dataset)
                if draws_plane(study):
                    _require_two_classes(dataset, "a boundary is drawn between two classes")
                elif not metric.multiclass:
                    _require_two_classes(dataset, f"{metric.title} is for two classes")
                data = _split(experiment, study, dataset, tuned)
            except InputError as error:
                raise experiment.origin.error(("studies", label, *where), str(error)) from None
            found.append(Sample({"dataset": source.name, **level}, data, each))
    return found


def draws_plane(study: AnyStudy) -> bool:
    return isinstance(study, BoundaryStudy | RoundStudy) or (
        isinstance(study, GridStudy) and bool(study.boundaries)
    )


def all_rows(dataset: Dataset, table: CodedTable) -> Data:
    rows = np.arange(len(table.y))
    return Data(dataset, table, [(rows, rows[:0])])


def _scoring(experiment: Experiment, study: AnyStudy) -> Scoring:
    """Costs and a user's metric count only as the headline, so that they move no other key."""
    scoring = Scoring(study.metric) if study.metric else experiment.scoring
    return scoring if scoring.headline == COST else replace(scoring, costs=None)


def _vary_as_grid(origin: Origin) -> Origin:
    """So that the checks of a grid point to the lines of ``vary``."""
    moved = {
        (*place[:4], "grid", *place[5:]): line
        for place, line in origin.lines.items()
        if place[4:5] == ("vary",)
    }
    return Origin(origin.name, origin.lines | moved)


def _check_booster(entry: Entry, experiment: Experiment, place: Place) -> None:
    if entry.use not in BOOSTERS:
        message = f"{entry.use} has no rounds to show. Choose from: {', '.join(BOOSTERS)}."
        raise experiment.origin.error((*place, "use"), message)
    for where, names in (("params", entry.params), ("grid", entry.grid)):
        if SIZE in names:
            message = f"the study's `rounds` sets {SIZE}, so remove it here."
            raise experiment.origin.error((*place, where, SIZE), message)


def _levels(experiment: Experiment, label: str, source: Source) -> list[tuple[Params, Source]]:
    study = experiment.config.studies[label]
    if not isinstance(study, StressStudy):
        return [({}, source)]
    found: list[tuple[Params, Source]] = []
    for factor, levels in study.vary.items():
        for level in levels:
            try:
                changed = GeneratorSource.model_validate({**source.model_dump(), factor: level})
            except ValidationError as error:
                rule = error.errors()[0]["msg"].removeprefix("Input ")
                place = ("studies", label, "vary", factor)
                raise experiment.origin.error(place, f"{factor} {rule}; got {level}.") from None
            found.append(({"factor": factor, "level": level}, changed))
    return found


def _split(experiment: Experiment, study: AnyStudy, dataset: Dataset, tuned: bool) -> Data:
    config, table, outer = experiment.config, CodedTable.of(dataset), outer_of(experiment, study)
    if draws_plane(study):
        _require_plane(dataset, table)
    data = all_rows(dataset, table)
    inner = config.protocol.inner.folds if tuned else None
    try:
        if outer is not None:
            ready = None if isinstance(study, BoundaryStudy) else dataset.folds
            data = replace(data, splits=outer_splits(table, outer, config.seed, ready, inner))
        if inner:
            check_inner_folds(table, data.splits, inner, config.seed)
    except InputError as error:
        raise InputError(f"in {dataset.name}, {error}") from None
    return data


def _require_classes(dataset: Dataset) -> None:
    if not dataset.labels:
        raise InputError(
            f"a study is of classes, and the target of {dataset.name} is a quantity. Compare "
            "regressors under `datasets` and `models`, or add `task: classification` if its "
            "numbers are classes."
        )


def _require_two_classes(dataset: Dataset, need: str) -> None:
    if len(dataset.labels) > 2:
        raise InputError(
            f"{need}, and {dataset.name} has {len(dataset.labels)}. Merge a file's classes into "
            "two with `positive`."
        )


def _require_plane(dataset: Dataset, table: CodedTable) -> None:
    need, columns = "a boundary is drawn over two numeric features", list(dataset.X.columns)
    if len(columns) != 2:
        advice = " Leave the others out with `drop`." if len(columns) > 2 else ""
        raise InputError(f"{need}, and {dataset.name} has {len(columns)}.{advice}")
    if table.categorical:
        raise InputError(f"{need}, and {columns[table.categorical[0]]} of {dataset.name} is text.")
    if missing := int(np.isnan(table.X).any(axis=1).sum()):
        raise InputError(
            f"{need}, and {missing} of the rows of {dataset.name} lack one. Fill or remove them."
        )
