"""The config that `compare` proposes for a user's table, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ensembench.config.document import Origin
from ensembench.config.load import Experiment, experiment_from
from ensembench.config.schema import folder_name, known_metric, usable_name
from ensembench.core.errors import InputError, suggest
from ensembench.core.files import relative_path
from ensembench.core.metrics import COST, METRICS
from ensembench.datasets.sources import FileSource
from ensembench.models.catalogue import CATALOGUE
from ensembench.models.folds import most_folds
from ensembench.models.reference import ENSEMBLE
from ensembench.models.strategies import STRATEGIES
from ensembench.tables.dataset import Dataset

# The smallest class holds this much of an even share: 30 % of the rows, with two classes.
BALANCED_FROM = 0.6
# Past this many rows one pass over the folds is precise enough, and each trial is costly.
LARGE_FROM = 5_000
CONFIG_FILE = "config.yaml"

_FEWEST_RARE = 4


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
            "majority": (1, 1), "logistic": (2, 1), "random_forest": (1, 1), "lightgbm": (2, 1),
            "fourier_boost": (1, 1),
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
    """What the command line settles; the rest is chosen for the table."""

    name: str | None = None
    metric: str | None = None
    costs: dict[str, float] | None = None
    models: Sequence[str] | None = None
    strategies: Sequence[str] | None = None
    effort: str = "standard"


@dataclass(frozen=True, eq=False)
class Proposal:
    experiment: Experiment
    data: dict[str, Any]
    reasons: list[str]


def propose(
    source: FileSource, dataset: Dataset, options: CompareOptions, results: Path
) -> Proposal:
    name = folder_name(source.name) if options.name is None else usable_name(options.name)
    folder, effort = (results / name).resolve(), EFFORTS[options.effort]
    metric, why_metric = _metric(options, dataset)
    strategies, why_strategies = _strategies(options.strategies, metric, dataset)
    protocol, why_protocol = _protocol(dataset, effort)
    trials, why_models = _models(options, len(dataset.y))
    combines = ENSEMBLE in (options.models or [ENSEMBLE])
    entry = source.model_dump(mode="json", exclude_none=True, exclude={"name"})
    entry["path"] = relative_path(Path(source.path).expanduser(), folder)
    data = {
        "name": name,
        "seed": 0,
        "metric": metric,
        "costs": options.costs,
        "datasets": [{**entry, "name": source.name}],
        "protocol": protocol,
        "strategies": strategies,
        "ensemble": "greedy" if combines else None,
        "importance": True,
        # Last, so that a line which is added to the file adds a model.
        "models": {model: {"search": {"trials": count}} for model, count in trials.items()},
    }
    data = {key: value for key, value in data.items() if value is not None}
    experiment = experiment_from(data, folder, Origin(source.path), folder / CONFIG_FILE)
    return Proposal(experiment, data, [why_metric, *why_strategies, why_protocol, *why_models])


def _is_balanced(dataset: Dataset) -> bool:
    sizes = np.bincount(dataset.y)
    return bool(sizes.min() * len(sizes) / sizes.sum() >= BALANCED_FROM)


def _metric(options: CompareOptions, dataset: Dataset) -> tuple[str, str]:
    if options.metric is not None:
        try:
            known_metric(options.metric)
        except InputError as error:
            raise InputError(f"--metric: {error}") from None
        if options.metric == COST and not options.costs:
            raise InputError("--metric cost needs --cost-fp, --cost-fn or both.")
        return options.metric, f"Metric: {options.metric}, as asked."
    if costs := options.costs:
        return COST, (
            f"Metric: cost per row, where a false {dataset.labels[-1]!r} costs {costs['fp']:g} "
            f"and a missed one {costs['fn']:g}."
        )
    shares = np.bincount(dataset.y) / len(dataset.y)
    smaller, larger = ("smaller", "larger") if len(shares) == 2 else ("smallest", "largest")
    rare = f"the {smaller} class holds {shares.min():.1%} of the rows"
    if _is_balanced(dataset):
        return "accuracy", f"Metric: accuracy, because {rare}, which is balanced enough."
    flattered = f"{rare}, so always naming the {larger} one would be {shares.max():.0%} accurate"
    if len(shares) > 2:
        return "f1", f"Metric: f1, averaged over the classes, because {rare}."
    if shares[1] < 0.5:
        return "f1", f"Metric: f1, because {flattered}."
    return "mcc", f"Metric: mcc, because {flattered}, and F1 would judge only that larger class."


def _strategies(
    asked: Sequence[str] | None, metric: str, dataset: Dataset
) -> tuple[list[str], list[str]]:
    if asked:
        for name in asked:
            if name not in STRATEGIES:
                hint = suggest(name, STRATEGIES)
                raise InputError(f"--strategies: unknown strategy {name!r}. {hint}")
        return list(dict.fromkeys(asked)), []
    if metric != COST and (METRICS[metric].needs != "labels" or _is_balanced(dataset)):
        return ["none"], []
    if metric in ("precision", "recall"):
        return ["none"], [
            f"Threshold: not tuned, since {metric} alone is best at an extreme. To weigh the two "
            "kinds of error, give --cost-fp and --cost-fn."
        ]
    usual = "the cut at one half" if len(dataset.labels) == 2 else "the likeliest class"
    return ["threshold"], [
        f"Threshold: tuned for {metric} on the inner folds, for every model alike, because "
        f"{usual} would misjudge them. `--strategies none` keeps it."
    ]


def _protocol(dataset: Dataset, effort: Effort) -> tuple[dict[str, Any], str]:
    rare = most_folds(dataset.y, dataset.groups)
    unit = "rows" if dataset.groups is None else "groups"
    which = "the rare class" if len(dataset.labels) == 2 else "the second largest class"
    if rare < _FEWEST_RARE:
        raise InputError(
            f"{dataset.name}: {which} has {rare} {unit}, and nested cross-validation needs "
            f"at least {_FEWEST_RARE}."
        )
    folds = min(5, rare)
    repeats = effort.repeats if len(dataset.y) <= LARGE_FROM and dataset.times is None else 1
    outer = f"{folds} folds × {repeats}" if dataset.folds is None else "your ready-made folds"
    fewer = f" ({which} has {rare} {unit})" if folds < 5 else ""
    more = "" if dataset.groups is None else " Each group stays on one side of every split."
    more = more if dataset.times is None else " Each trains on the past and tests on what follows."
    protocol = {"outer": {"folds": folds, "repeats": repeats}, "inner": {"folds": 3}}
    return protocol, f"Protocol: {outer}{fewer} to test, 3 folds inside to tune.{more}"


def _models(options: CompareOptions, rows: int) -> tuple[dict[str, int], list[str]]:
    effort, large = EFFORTS[options.effort], rows > LARGE_FROM
    if options.models:
        for name in options.models:
            if name not in (known := [*CATALOGUE, ENSEMBLE]):
                raise InputError(f"--models: unknown model {name!r}. {suggest(name, known)}")
        # A named model gets a fair search, however few trials the usual set spares it.
        named = [name for name in options.models if name != ENSEMBLE]
        return {
            n: max(effort.trials.get(n, (0, 0))[large], effort.others[large]) for n in named
        }, []
    trials = {name: counts[large] for name, counts in effort.trials.items()}
    limits = {
        name: CATALOGUE[name].most_rows or rows if trials[name] else LARGE_FROM for name in trials
    }
    reasons = [
        f"Left out: {name}, which is too slow past {limit:,} rows, and this table has {rows:,}. "
        "Name it in --models to run it all the same."
        for name, limit in limits.items()
        if limit < rows
    ]
    kept = {name: count for name, count in trials.items() if limits[name] >= rows}
    summary = f"{len(kept)} models in {sum(kept.values())} trials, and their ensemble"
    return kept, [f"Effort: {options.effort}, which is {summary}.", *reasons]
