"""From a study's entry to its tasks, and to the heading of its file."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ensembench.config.load import Experiment
from ensembench.config.studies import AnyStudy, BoundaryStudy, GridStudy, RoundStudy
from ensembench.core.errors import suggest
from ensembench.core.metrics import Metric
from ensembench.core.outcome import Outcome
from ensembench.core.types import Params
from ensembench.evaluation.studies.choice import choose
from ensembench.evaluation.studies.frame import Frame, drawn_rows
from ensembench.evaluation.studies.measure import Measurement
from ensembench.experiment.studies import inputs
from ensembench.experiment.studies.inputs import Sample, StudiedModel
from ensembench.experiment.tasks import StudyTask
from ensembench.results.studies import Record

MOST_PANELS = 200
MOST_TASKS = 100_000


@dataclass(frozen=True, eq=False)
class PlannedStudy:
    """A study, with its models and data loaded."""

    experiment: Experiment
    label: str
    models: dict[str, StudiedModel]
    samples: list[Sample]

    @property
    def study(self) -> AnyStudy:
        return self.experiment.config.studies[self.label]

    @property
    def metric(self) -> Metric:
        return next(iter(self.models.values())).recipe.headline

    @cached_property
    def tasks(self) -> list[StudyTask]:
        return [
            task
            for sample in self.samples
            for model in self.models
            for task in self._tasks(sample, model)
        ]

    @property
    def drawn_choices(self) -> list[str]:
        """The models whose best and simplest candidates are drawn."""
        return list(dict.fromkeys(getattr(self.study, "boundaries", ())))

    def records(self, outcomes: Mapping[str, Outcome]) -> list[Record]:
        return [task.record(outcomes[task.key]) for task in self.tasks]

    def choices(self, records: list[Record]) -> dict[str, dict[str, dict[str, int]]]:
        """In a grid study, the best and the simplest candidate, by dataset and model."""
        if not isinstance(self.study, GridStudy):
            return {}
        folds: dict[str, dict[str, list[Record]]] = {}
        for record in records:
            if "split" in (columns := record["cell"]):
                folds.setdefault(columns["dataset"], {}).setdefault(columns["model"], []).append(
                    record
                )
        return {
            dataset: {model: choose(each, self.metric) for model, each in by_model.items()}
            for dataset, by_model in folds.items()
        }

    def dependent_tasks(self, records: list[Record]) -> list[StudyTask]:
        """The tasks that depend on what the others gave: the boundaries of a grid's choices."""
        choices, seed, tasks = self.choices(records), self.experiment.config.seed, []
        for sample in self.samples:
            data = inputs.all_rows(sample.data.dataset, sample.data.table)
            for model in self.drawn_choices:
                studied = self.models[model]
                for role, position in choices[sample.columns["dataset"]][model].items():
                    recipe = replace(studied.at(studied.recipe.candidates[position]), grid={})
                    columns = {**sample.columns, "model": model, "role": role}
                    tasks.append(
                        StudyTask.of(self.label, columns, "boundary", recipe, data, 0, seed)
                    )
        return tasks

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
            "metric": self.metric.description,
            "models": {label: _about_model(each) for label, each in self.models.items()},
            "datasets": [self._about_data(sample) for sample in self.samples],
            "choices": self.choices(records),
        }

    def _tasks(self, sample: Sample, model: str) -> Iterator[StudyTask]:
        study, studied, seed = self.study, self.models[model], self.experiment.config.seed
        for varied in studied.variants:
            columns: Params = {
                **sample.columns,
                "model": model,
                **({"varied": varied} if varied else {}),
            }
            given = studied.at(varied), sample.data
            if isinstance(study, BoundaryStudy):
                yield StudyTask.of(self.label, columns, "boundary", *given, 0, seed)
            elif isinstance(study, RoundStudy):
                at = sorted(set(study.rounds))
                yield StudyTask.of(
                    self.label, columns, "boosting_rounds", *given, 0, seed, rounds=at
                )
            else:
                what: Measurement = "grid_fold" if isinstance(study, GridStudy) else "task"
                for i in range(len(sample.data.splits)):
                    yield StudyTask.of(
                        self.label, {**columns, "split": i}, what, *given, i, seed + i
                    )

    def _about_data(self, sample: Sample) -> dict[str, Any]:
        dataset, table = sample.data.dataset, sample.data.table
        about = {
            **sample.columns,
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
    models = {model: inputs.studied_model(experiment, label, model) for model in study.models}
    recipes = [each.recipe for each in models.values()]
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
    variants = sum(math.prod(map(len, each.vary.values())) for each in models.values())
    size = variants * sum(len(sample.data.splits) for sample in samples)
    most, unit = (MOST_PANELS, "panels") if study.kind == "boundaries" else (MOST_TASKS, "tasks")
    if size > most:
        raise origin.error(place, f"{size:,} {unit}, and the limit is {most:,}.")
    return PlannedStudy(experiment, label, models, samples)


def _about_model(studied: StudiedModel) -> dict[str, Any]:
    recipe, model = studied.recipe, studied.recipe.model.load()
    (color, marker), search = model.look or (None, None), recipe.search
    return {
        "use": recipe.model.use,
        "revision": recipe.model.revision(),
        "complexity": model.complexity.unit if model.complexity else None,
        "defaults": model.defaults,
        "params": recipe.params,
        "grid": recipe.grid,
        "vary": studied.vary,
        "search": search and {"trials": search.trials, "space": search.space},
        "color": color,
        "marker": marker,
    }
