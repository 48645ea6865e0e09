"""The metric and the threshold that suit some datasets, where the user names none, and why."""

from collections.abc import Sequence

import numpy as np

from ensembench.core.metrics import COST, METRICS
from ensembench.core.task_type import REGRESSION
from ensembench.tables.dataset import Dataset

# The smallest class holds this much of an even share: 30 % of the rows, with two classes.
BALANCED_FROM = 0.6


def is_balanced(dataset: Dataset) -> bool:
    """Whether no class is rare. A quantity has no rare class."""
    sizes = np.bincount(dataset.y) if dataset.labels else np.ones(1)
    return bool(sizes.min() * len(sizes) / sizes.sum() >= BALANCED_FROM)


def default_metric(datasets: Sequence[Dataset], costs: dict[str, float] | None) -> tuple[str, str]:
    """The metric that misjudges none of the datasets, and the reason."""
    first = datasets[0]
    if first.task_type is REGRESSION:
        return "rmse", "Metric: rmse, the root of the mean squared error, in the target's units."
    if costs:
        return COST, (
            f"Metric: cost per row, where a false {first.labels[-1]!r} costs {costs['fp']:g} "
            f"and a missed one {costs['fn']:g}."
        )
    choices = [_metric_of_classes(dataset, named=len(datasets) > 1) for dataset in datasets]
    return max(choices, key=lambda choice: ("accuracy", "f1", "mcc").index(choice[0]))


def default_strategies(metric: str, datasets: Sequence[Dataset]) -> tuple[list[str], list[str]]:
    """The strategies for a metric, and any reason."""
    if metric != COST and (all(map(is_balanced, datasets)) or not _judges_classes(metric)):
        return ["none"], []
    if metric in ("precision", "recall"):
        return ["none"], [
            f"Threshold: not tuned, since {metric} alone is best at an extreme. To weigh the two "
            "kinds of error, give --cost-fp and --cost-fn."
        ]
    binary = all(len(dataset.labels) == 2 for dataset in datasets)
    usual = "the cut at one half" if binary else "the likeliest class"
    return ["threshold"], [
        f"Threshold: tuned for {metric} on the inner folds, for every model alike, because "
        f"{usual} would misjudge them. The strategy `none` keeps it."
    ]


def _judges_classes(metric: str) -> bool:
    return metric in METRICS and METRICS[metric].needs == "labels"


def _metric_of_classes(dataset: Dataset, named: bool) -> tuple[str, str]:
    shares = np.bincount(dataset.y) / len(dataset.y)
    smaller, larger = ("smaller", "larger") if len(shares) == 2 else ("smallest", "largest")
    whose = f" of {dataset.name}" if named else ""
    rare = f"the {smaller} class{whose} holds {shares.min():.1%} of the rows"
    if is_balanced(dataset):
        why = "no dataset has a rare class" if named else f"{rare}, which is balanced enough"
        return "accuracy", f"Metric: accuracy, because {why}."
    flattered = f"{rare}, so always naming the {larger} one would be {shares.max():.0%} accurate"
    if len(shares) > 2:
        return "f1", f"Metric: f1, averaged over the classes, because {rare}."
    if shares[1] < 0.5:
        return "f1", f"Metric: f1, because {flattered}."
    return "mcc", f"Metric: mcc, because {flattered}, and F1 would judge only that larger class."
