"""Which of the experiments are the shipped study's, and the figures that its sections share."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from ensembench.analysis.paired import Difference
from ensembench.analysis.ranking import Ranking
from ensembench.core.resources import bundled
from ensembench.report.experiment import Experiment, combining
from ensembench.report.gradient import GROUPS, GradientMethods, gradient_methods
from ensembench.storage.results import Results

COMPARISONS = (*GROUPS, "sampling", "gbrff_paper", "course_table", "course_table_treated")
ILLUSTRATIONS = ("rff_study", "kernel_study")
# One model for each of the six methods that the brief asks to compare.
REQUIRED = ("logistic", "bagging", "random_forest", "adaboost", "stacking", "gradient_boosting")
RARE = 0.05  # a minority share
# With fewer, no Wilcoxon test can reject, and an experiment's own short report serves better.
_FEWEST_DATASETS = 6


class Group:
    """The balanced or the imbalanced experiment, on the datasets and models that can be ranked."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.name = experiment.name
        self.metric = experiment.metric_title
        self.ranking = experiment.ranking
        self.scores = self.ranking.scores

    def has(self, *models: str) -> bool:
        return all(model in self.scores.columns for model in models)

    def table(self, column: str) -> pd.DataFrame:
        """Datasets × models, for any metric."""
        return self.experiment.cells(column).mean.loc[self.scores.index, self.scores.columns]

    def place(self, model: str) -> int:
        """By average rank; equal ranks share the better place."""
        return int(self.ranking.average_ranks.rank(method="min")[model])

    def in_order(self, ensembles: bool) -> list[str]:
        """The ensembles or the single learners, the best ranked first."""
        learners = [model for model in self.ranking.order if model != "majority"]
        return [m for m in learners if self.experiment.about[m]["ensemble"] == ensembles]

    @cached_property
    def required(self) -> Ranking | None:
        return Ranking(self.scores[list(REQUIRED)]) if self.has(*REQUIRED) else None

    @cached_property
    def combining(self) -> dict[tuple[str, str], Difference]:
        """By ensemble and baseline."""
        return {(d.first, d.second): d for d in combining.comparisons(self.experiment) if d.n > 1}


class Study:
    def __init__(self, experiments: Mapping[str, Results], results_dir: Path) -> None:
        self.results_dir = results_dir
        shipped = {
            name: experiments[name]
            for name in (*COMPARISONS, *ILLUSTRATIONS)
            if name in experiments and _is_shipped(name, experiments[name])
        }
        self.illustrations = {name: shipped[name] for name in ILLUSTRATIONS if name in shipped}
        views = {name: Experiment(shipped[name]) for name in COMPARISONS if name in shipped}
        self.experiments = {name: view for name, view in views.items() if _is_enough(view)}
        if "course_table" not in self.experiments:
            self.experiments.pop("course_table_treated", None)
        self.groups = {n: Group(self.experiments[n]) for n in GROUPS if n in self.experiments}

    def against(self, ensemble: str, baseline: str) -> dict[str, Difference]:
        """By group: the test in its table "Does combining help?"."""
        pair = ensemble, baseline
        return {name: g.combining[pair] for name, g in self.groups.items() if pair in g.combining}

    @cached_property
    def gradient(self) -> GradientMethods | None:
        return gradient_methods(self.experiments)

    @cached_property
    def facts(self) -> pd.DataFrame:
        """Of the datasets of both groups."""
        return pd.concat(group.experiment.facts for group in self.groups.values())

    @cached_property
    def models(self) -> set[str]:
        return {model for group in self.groups.values() for model in group.experiment.models}


def _is_enough(experiment: Experiment) -> bool:
    if experiment.results.scores.empty:
        return False
    datasets, contestants = experiment.ranking.scores.shape
    return bool(datasets >= _FEWEST_DATASETS and contestants >= 2)


def _is_shipped(name: str, results: Results) -> bool:
    """Does it ask the shipped config's question? Its seed, splits and grids may differ."""
    path = bundled("configs") / f"{name}.yaml"
    if not path.is_file():
        return False
    shipped, config = yaml.safe_load(path.read_bytes()), results.manifest["config"]
    if set(shipped.get("studies") or ()) != set(config.get("studies") or ()):
        return False
    if name in ILLUSTRATIONS:
        return True
    return (
        {(dataset, dataset) for dataset in shipped["datasets"]}
        == {(source["name"], source.get("catalogue")) for source in config.get("datasets", ())}
        and shipped["metric"] == config.get("metric")
        and shipped["protocol"]["scale"] == config.get("protocol", {}).get("scale")
        and _uses(shipped["models"]) == _uses(config.get("models", {}))
        and _uses(shipped.get("strategies", ["none"])) == _uses(config.get("strategies", {}))
    )


def _uses(entries: Any) -> dict[str, str]:
    """The catalogue name behind each label, from either form that a config allows."""
    if isinstance(entries, list):
        each = (_uses(entry if isinstance(entry, dict) else {entry: None}) for entry in entries)
        return {label: use for uses in each for label, use in uses.items()}
    return {label: (entry or {}).get("use", label) for label, entry in entries.items()}
