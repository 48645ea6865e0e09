"""The config that `compare` proposes for a user's table, and why."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ensembench.config.defaults import default_metric, default_strategies
from ensembench.config.document import Origin
from ensembench.config.load import Experiment, experiment_from
from ensembench.config.schema import folder_name, known_metric, usable_name
from ensembench.core.errors import InputError, suggest
from ensembench.core.files import relative_path
from ensembench.core.metrics import COST
from ensembench.datasets.sources import FileSource
from ensembench.models.catalogue import CATALOGUES, counterpart, why_not_for_task
from ensembench.models.folds import USUAL_INNER, USUAL_OUTER, fitting_folds
from ensembench.models.reference import ENSEMBLE
from ensembench.models.strategies import STRATEGIES
from ensembench.tables.dataset import Dataset

# Past this many rows one pass over the folds is precise enough, and each trial is costly.
LARGE_FROM = 5_000
# On a small table and on a large one.
EXPORT_FOLDS = (8, 5)
CONFIG_FILE = "config.yaml"


@dataclass(frozen=True)
class Effort:
    """Each has the trials and the splits of the one before it, and more."""

    # By model, on a small table and on a large one. 0 leaves it out.
    trials: dict[str, tuple[int, int]]
    # For a model that `--models` names and `trials` does not.
    others: tuple[int, int]
    repeats: int


EFFORTS = {
    "quick": Effort(
        {
            "majority": (1, 1), "logistic": (2, 1), "random_forest": (1, 1), "extra_trees": (1, 1),
            "lightgbm": (2, 1), "fourier_boost": (1, 1),
        },
        others=(2, 1), repeats=1,
    ),
    "standard": Effort(
        {
            "majority": (1, 1), "tree": (6, 4), "logistic": (4, 2), "svm_rbf": (6, 0),
            "random_forest": (2, 1), "extra_trees": (2, 1), "xgboost": (4, 3), "lightgbm": (8, 5),
            "fourier_boost": (2, 2),
        },
        others=(6, 3), repeats=2,
    ),
    "thorough": Effort(
        {
            "majority": (1, 1), "stump": (1, 1), "tree": (20, 10), "knn": (10, 4),
            "logistic": (10, 6), "svm_rbf": (20, 4), "mlp": (6, 3), "bagging": (4, 2),
            "random_forest": (10, 5), "extra_trees": (10, 5), "adaboost": (4, 2),
            "voting": (4, 0), "stacking": (4, 0), "hist_gradient_boosting": (10, 8),
            "xgboost": (20, 15), "lightgbm": (25, 20), "rff_boost": (8, 4), "fourier_boost": (8, 6),
        },
        others=(20, 10), repeats=2,
    ),
}  # fmt: skip


@dataclass(frozen=True)
class CompareOptions:
    """What the user settles; the rest is chosen for the table."""

    name: str | None = None
    metric: str | None = None
    costs: dict[str, float] | None = None
    models: Sequence[str] | None = None
    strategies: Sequence[str] | None = None
    effort: str = "standard"
    minutes: float | None = None


def costs_of(fp: float | None, fn: float | None) -> dict[str, float] | None:
    """Both costs, where one that is left out is 1."""
    if fp is None and fn is None:
        return None
    return {"fp": 1.0 if fp is None else float(fp), "fn": 1.0 if fn is None else float(fn)}


@dataclass(frozen=True, eq=False)
class Proposal:
    """A config for one table, and the reasons for it."""

    experiment: Experiment
    data: dict[str, Any]
    reasons: list[str]
    # The config as it was first proposed, whose trials `with_trials` replaces.
    whole: dict[str, Any]

    @property
    def trials(self) -> dict[str, int]:
        return {name: entry["search"]["trials"] for name, entry in self.data["models"].items()}

    def with_trials(self, trials: dict[str, int], bare: bool = False) -> "Proposal":
        """The same with other searches. A `bare` one has no ensemble and no importance."""
        extras = ("ensemble", "importance") if bare else ()
        data = {key: value for key, value in self.whole.items() if key not in extras}
        data["models"] = _searches(trials)
        first = self.experiment
        experiment = _experiment(data, first.base, first.origin, first.datasets)
        return replace(self, experiment=experiment, data=data)


def propose(source: FileSource, dataset: Dataset, asked: CompareOptions, results: Path) -> Proposal:
    if asked.effort not in EFFORTS:
        raise InputError(
            f"--effort: unknown effort {asked.effort!r}. {suggest(asked.effort, EFFORTS)}"
        )
    if asked.minutes is not None and not 0 < asked.minutes < math.inf:
        raise InputError(f"--minutes is a number above 0; got {asked.minutes}.")
    name = folder_name(source.name) if asked.name is None else usable_name(asked.name)
    folder = (results / name).resolve()
    metric, why_metric = _metric(asked, dataset)
    strategies, why_strategies = _strategies(asked.strategies, metric, dataset)
    protocol, why_protocol = _protocol(dataset, EFFORTS["quick" if asked.minutes else asked.effort])
    trials, why_models = _models(asked, dataset)
    combines = ENSEMBLE in (asked.models or [ENSEMBLE])
    entry = source.model_dump(mode="json", exclude_none=True, exclude={"name"})
    entry["path"] = relative_path(Path(source.path).expanduser(), folder)
    data = {
        "name": name,
        "seed": 0,
        "metric": metric,
        "costs": asked.costs,
        # Said outright, so that this config never resumes an older, unchecked run as it was.
        "datasets": [{"as_is": False, **entry, "name": source.name}],
        "protocol": protocol,
        "strategies": strategies,
        "ensemble": "greedy" if combines else None,
        "importance": True,
        "race": True,
        "export_folds": _export_folds(dataset),
        # Last, so that a line which is added to the file adds a model.
        "models": _searches(trials),
    }
    data = {key: value for key, value in data.items() if value is not None}
    experiment = _experiment(data, folder, Origin(source.path), {source.name: dataset})
    return Proposal(
        experiment, data, [why_metric, *why_strategies, why_protocol, *why_models], data
    )


def _searches(trials: dict[str, int]) -> dict[str, Any]:
    return {model: {"search": {"trials": n}} for model, n in trials.items()}


def _experiment(
    data: dict[str, Any], folder: Path, origin: Origin, loaded: dict[str, Dataset]
) -> Experiment:
    experiment = experiment_from(data, folder, origin, folder / CONFIG_FILE, loaded)
    return replace(experiment, proposed=True)


def _metric(asked: CompareOptions, dataset: Dataset) -> tuple[str, str]:
    if asked.metric is None:
        return default_metric([dataset], asked.costs)
    try:
        known_metric(asked.metric)
    except InputError as error:
        raise InputError(f"--metric: {error}") from None
    if asked.metric == COST and not asked.costs:
        raise InputError("--metric cost needs --cost-fp, --cost-fn or both.")
    return asked.metric, f"Metric: {asked.metric}, as asked."


def _strategies(
    asked: Sequence[str] | None, metric: str, dataset: Dataset
) -> tuple[list[str], list[str]]:
    for name in asked or ():
        if name not in STRATEGIES:
            raise InputError(
                f"--strategies: unknown strategy {name!r}. {suggest(name, STRATEGIES)}"
            )
    return (list(dict.fromkeys(asked)), []) if asked else default_strategies(metric, [dataset])


def _protocol(dataset: Dataset, effort: Effort) -> tuple[dict[str, Any], str]:
    repeats = effort.repeats if len(dataset.y) <= LARGE_FROM and dataset.times is None else 1
    try:
        folds, inner = fitting_folds(
            dataset.y, dataset.groups, dataset.times, repeats, dataset.folds
        )
    except InputError as error:
        raise InputError(f"{dataset.name}: {error}") from None
    outer = f"{folds} folds × {repeats}" if dataset.folds is None else "your ready-made folds"
    said = [f"Protocol: {outer} to test, {inner} folds inside to tune."]
    if (dataset.folds is None and folds < USUAL_OUTER) or inner < USUAL_INNER:
        said.append("The table has room for no more.")
    if dataset.times is not None:
        said.append("Each trains on the past and tests on what follows.")
    if dataset.groups is not None:
        said.append("Each group stays on one side of every split.")
    protocol = {"outer": {"folds": folds, "repeats": repeats}, "inner": {"folds": inner}}
    return protocol, " ".join(said)


def _export_folds(dataset: Dataset) -> int | None:
    """More folds leave each fold model more rows. Under `time` one is refitted on all anyway."""
    if dataset.times is not None:
        return None
    return EXPORT_FOLDS[len(dataset.y) > LARGE_FROM]


def _models(asked: CompareOptions, dataset: Dataset) -> tuple[dict[str, int], list[str]]:
    """Each model's trials, and the reasons. Under `minutes` they are only proportions."""
    effort = EFFORTS["thorough" if asked.minutes else asked.effort]
    rows, task = len(dataset.y), dataset.task_type.name
    large, catalogue = rows > LARGE_FROM, CATALOGUES[task]
    trials = {counterpart(name, task): counts[large] for name, counts in effort.trials.items()}
    sized = [f"Effort: as many trials as fit in {asked.minutes:g} min."] if asked.minutes else []
    if asked.models:
        for name in asked.models:
            if name not in (known := [*catalogue, ENSEMBLE]) and not why_not_for_task(name, task):
                raise InputError(f"--models: unknown model {name!r}. {suggest(name, known)}")
        # A named model gets a fair search, however few trials the usual set spares it.
        named = [counterpart(name, task) for name in asked.models if name != ENSEMBLE]
        return {name: max(trials.get(name, 0), effort.others[large]) for name in named}, sized
    trials = {name: count for name, count in trials.items() if name in catalogue}
    limits = {
        name: catalogue[name].most_rows or rows if trials[name] else LARGE_FROM for name in trials
    }
    reasons = [
        f"Left out: {name}, which is too slow past {limit:,} rows, and this table has {rows:,}. "
        "Name it in --models to run it all the same."
        for name, limit in limits.items()
        if limit < rows
    ]
    kept = {name: count for name, count in trials.items() if limits[name] >= rows}
    summary = f"{len(kept)} models in {sum(kept.values())} trials, and their ensemble"
    return kept, [*(sized or [f"Effort: {asked.effort}, which is {summary}."]), *reasons]
