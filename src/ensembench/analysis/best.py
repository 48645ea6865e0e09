"""The best method of a dataset. Importance, the export and the recommendation all ask here."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from ensembench.analysis.cells import Pair, least_splits, mean_scores
from ensembench.analysis.ranks import highest
from ensembench.core.metrics import Metric


def simplest_first(methods: Iterable[Pair], manifest: Mapping[str, Any]) -> list[Pair]:
    """The methods in the catalogue's order, then the config's, and each model untreated first."""
    models, strategies = manifest["models"], manifest["strategies"]

    def place(method: Pair) -> tuple[object, ...]:
        model, strategy = method
        about = models[model]
        return about["order"], about["position"], model, strategies[strategy]["order"], strategy

    return sorted(methods, key=place)


def best_method(scores: pd.DataFrame, metric: Metric, manifest: Mapping[str, Any]) -> Pair | None:
    """The model and strategy with the best mean, among some of one dataset's rows of scores.csv.

    Only a method that finished every split counts, and None says that none did. Of means that
    differ by rounding alone, the simplest method wins.
    """
    if scores.empty:
        return None
    [dataset] = scores["dataset"].unique()
    means = mean_scores(scores, metric.name, least_splits(manifest).get(dataset, 1))
    return next(iter(simplest_first(highest(metric.sign * means), manifest)), None)
