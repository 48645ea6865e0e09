"""From a study's entry to its pieces, and to the heading of its file."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ensembench.config.load import Experiment
from ensembench.config.studies import AnyStudy, BoundaryStudy, GridStudy, RoundStudy
from ensembench.core.errors import suggest
from ensembench.core.metrics import Metric
from ensembench.core.types import Params
from ensembench.evaluation.studies.choice import choose
from ensembench.evaluation.studies.frame import Frame, drawn_rows
from ensembench.evaluation.studies.measure import Measurement
from ensembench.experiment.studies import inputs
from ensembench.experiment.studies.inputs import Contender, Sample
from ensembench.experiment.studies.pieces import Piece
from ensembench.results.studies import Record, describe_metric

MOST_PANELS = 200
MOST_PIECES = 100_000


@dataclass(frozen=True, eq=False)
class PlannedStudy:
    experiment: Experiment
    label: str
    contenders: dict[str, Contender]
    samples: list[Sample]

    @property
    def study(self) -> AnyStudy:
        return self.experiment.config.studies[self.label]

    @property
    def metric(self) -> Metric:
        return next(iter(self.contenders.values())).recipe.headline

    @cached_property
    def pieces(self) -> list[Piece]:
        return [
            piece
            for sample in self.samples
            for model in self.contenders
            for piece in self._pieces(sample, model)
        ]

    def choices(self, records: list[Record]) -> dict[str, dict[str, dict[str, int]]]:
        """In a grid study, the best and the simplest candidate, by dataset and model."""
        if not isinstance(self.study, GridStudy):
            return {}
        folds: dict[str, dict[str, list[Record]]] = {}
        for record in records:
            if "split" in (cell := record["cell"]):
                folds.setdefault(cell["dataset"], {}).setdefault(cell["model"], []).append(record)
        return {
            dataset: {model: choose(each, self.metric) for model, each in by_model.items()}
            for dataset, by_model in folds.items()
        }

    def sequels(self, records: list[Record]) -> list[Piece]:
        """The pieces that depend on what the others gave: the boundaries of a grid's choices."""
        choices, seed, pieces = self.choices(records), self.experiment.config.seed, []
        for sample in self.samples:
            data = inputs.all_rows(sample.data.dataset, sample.data.table)
            for model in dict.fromkeys(getattr(self.study, "boundaries", ())):
                contender = self.contenders[model]
                for role, position in choices[sample.cell["dataset"]][model].items():
                    recipe = replace(contender.at(contender.recipe.candidates[position]), grid={})
                    cell = {**sample.cell, "model": model, "role": role}
                    pieces.append(Piece(self.label, cell, "boundary", recipe, data, 0, seed))
        return pieces

    def heading(self, records: list[Record]) -> dict[str, Any]:
        config, outer = self.experiment.config, inputs.outer_of(self.experiment, self.study)
        elsewhere = {"datasets", "models", "folds", "holdout", "repeats"}
        return {
            "label": self.label,
            "settings": {
                **self.study.model_dump(mode="json", exclude=elsewhere),
                "metric": self.metric.name,
                "outer": outer and outer.model_dump(exclude_none=True),
                "inner_folds": config.protocol.inner.folds,
                "scale": config.protocol.scale,
                "seed": config.seed,
            },
            "metric": describe_metric(self.metric),
            "models": {label: _about_model(each) for label, each in self.contenders.items()},
            "datasets": [self._about_data(sample) for sample in self.samples],
            "choices": self.choices(records),
        }

    def _pieces(self, sample: Sample, model: str) -> Iterator[Piece]:
        study, contender, seed = self.study, self.contenders[model], self.experiment.config.seed
        for varied in contender.variants:
            cell: Params = {**sample.cell, "model": model, **({"varied": varied} if varied else {})}
            given = contender.at(varied), sample.data
            if isinstance(study, BoundaryStudy):
                yield Piece(self.label, cell, "boundary", *given, 0, seed)
            elif isinstance(study, RoundStudy):
                options = {"rounds": sorted(set(study.rounds))}
                yield Piece(self.label, cell, "boosting_rounds", *given, 0, seed, options)
            else:
                what: Measurement = "grid_fold" if isinstance(study, GridStudy) else "task"
                for i in range(len(sample.data.splits)):
                    yield Piece(self.label, {**cell, "split": i}, what, *given, i, seed + i)

    def _about_data(self, sample: Sample) -> dict[str, Any]:
        dataset, table = sample.data.dataset, sample.data.table
        about = {
            **sample.cell,
            "checksum": table.checksum,
            "generator": getattr(sample.source, "generator", None),
            "rows": len(table.y),
            "features": table.X.shape[1],
            "positives": int(table.y.sum()) if table.n_classes == 2 else None,
            "class_rows": np.bincount(table.y, minlength=table.n_classes).tolist(),
            "labels": list(dataset.labels),
            "caveats": list(dataset.caveats),
            "own_folds": dataset.folds is not None and not isinstance(self.study, BoundaryStudy),
        }
        if not inputs.draws_plane(self.study):
            return about
        fitted = table.take(sample.data.splits[0][0]) if self.study.kind == "boundaries" else table
        frame, drawn = Frame.around(table.X), fitted.take(drawn_rows(len(fitted.y)))
        return about | {
            "columns": [str(column) for column in dataset.X.columns],
            "fitted_rows": len(fitted.y),
            "points": frame.steps(drawn.X).tolist(),
            "classes": "".join(map(str, drawn.y)),
        }


def plan_studies(experiment: Experiment) -> list[PlannedStudy]:
    """Load and check all that the studies name. Nothing is fitted."""
    return [_plan_study(experiment, label) for label in experiment.config.studies]


def _plan_study(experiment: Experiment, label: str) -> PlannedStudy:
    study, origin, place = experiment.config.studies[label], experiment.origin, ("studies", label)
    if not label.strip() or not label.isprintable():
        raise origin.error(place, f"{label!r} cannot be a label: it must be visible text.")
    contenders = {model: inputs.contender(experiment, label, model) for model in study.models}
    recipes = [each.recipe for each in contenders.values()]
    if isinstance(study, GridStudy) and study.along is not None:
        known = {name for recipe in recipes for name in recipe.grid}
        if study.along not in known:
            message = f"no model's grid has {study.along!r}. {suggest(study.along, known)}"
            raise origin.error((*place, "along"), message)
    metric = recipes[0].headline
    if inputs.draws_plane(study) and not metric.percent:
        raise origin.error(
            (*place, "metric"),
            f"a study that draws boundaries cannot be scored by {metric.title}. Give it a metric "
            "of its own, such as `metric: accuracy`.",
        )
    tuned = not isinstance(study, GridStudy) and any(r.needs_inner_folds for r in recipes)
    samples = inputs.samples(experiment, label, metric, tuned or metric.needs == "proba")
    variants = sum(math.prod(map(len, each.vary.values())) for each in contenders.values())
    size = variants * sum(len(sample.data.splits) for sample in samples)
    most, unit = (MOST_PANELS, "panels") if study.kind == "boundaries" else (MOST_PIECES, "tasks")
    if size > most:
        raise origin.error(place, f"{size:,} {unit}, and the limit is {most:,}.")
    return PlannedStudy(experiment, label, contenders, samples)


def _about_model(contender: Contender) -> dict[str, Any]:
    recipe, model = contender.recipe, contender.recipe.model.load()
    (color, marker), search = model.look or (None, None), recipe.search
    return {
        "use": recipe.model.use,
        "revision": recipe.model.revision(),
        "complexity": model.complexity.unit if model.complexity else None,
        "defaults": model.defaults,
        "params": recipe.params,
        "grid": recipe.grid,
        "vary": contender.vary,
        "search": search and {"trials": search.trials, "space": search.space},
        "color": color,
        "marker": marker,
    }
