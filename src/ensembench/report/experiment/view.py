"""An experiment as its tables and figures see it. Whatever is computed is computed once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ensembench.analysis.cells import Cells, collect, contestant_names, planned_splits
from ensembench.analysis.ranking import Ranking
from ensembench.core.errors import InputError
from ensembench.records import METRIC_TITLES
from ensembench.report import names, style
from ensembench.storage.results import CELL, Results

_STRATEGIES = (
    "none", "class_weight", "threshold", "oversample", "undersample", "smote", "borderline_smote",
    "adasyn", "smote_enn",
)  # fmt: skip
_SHORTEST_TIME = 1e-5  # seconds; a clock may say 0, which has no logarithm


@dataclass(frozen=True)
class Contestant:
    """A model under a strategy: one column of the tables."""

    name: str
    model: str
    strategy: str


def _place(name: str, order: tuple[str, ...]) -> int:
    return order.index(name) if name in order else len(order)


class Experiment:
    """`Experiment(results)` is what every function of this package takes."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.name = results.name
        self.config: dict[str, Any] = results.manifest["config"]
        self.about: dict[str, dict[str, Any]] = results.manifest["models"]
        _check(results)
        self.metric: str = self.config["metric"]
        self.metric_title = METRIC_TITLES[self.metric]
        self.cpu = str(results.manifest["environment"].get("cpu", "an unknown CPU"))
        self._cells: dict[str, Cells] = {}

    def key(self, *parts: str) -> str:
        return names.key(self.name, *parts)

    @cached_property
    def metrics(self) -> list[str]:
        """The headline first."""
        return [self.metric, *(metric for metric in METRIC_TITLES if metric != self.metric)]

    @cached_property
    def facts(self) -> pd.DataFrame:
        """datasets.csv by name, for the datasets that were run, the rarest minority first."""
        table = self.results.datasets
        run = table[table["dataset"].isin(self.results.scores["dataset"])]
        return run.sort_values(["minority_share", "dataset"]).set_index("dataset")

    @cached_property
    def datasets(self) -> list[str]:
        return list(self.facts.index)

    @property
    def single(self) -> bool:
        """With one dataset, tests compare splits; with more, they compare datasets."""
        return len(self.datasets) == 1

    def row_label(self, dataset: str) -> str:
        return f"{100 * self.facts.at[dataset, 'minority_share']:05.2f}% {dataset}"

    @cached_property
    def models(self) -> list[str]:
        """Labels, from the simplest model to the user's own."""
        labels = set(self.results.scores["model"])
        return sorted(labels, key=lambda m: (_place(self.about[m]["use"], style.MODEL_ORDER), m))

    @cached_property
    def strategies(self) -> list[str]:
        labels = set(self.results.scores["strategy"])
        return sorted(labels, key=lambda s: (_place(self.strategy_use(s), _STRATEGIES), s))

    def strategy_use(self, label: str) -> str:
        return str(self.config["strategies"][label]["use"])

    def models_using(self, use: str) -> list[str]:
        """The labels of a catalogue model."""
        return [label for label in self.models if self.about[label]["use"] == use]

    @cached_property
    def names(self) -> dict[tuple[str, str], str]:
        """The contestant's name for each (model, strategy) that was run."""
        scores = self.results.scores
        run = set(zip(scores["model"], scores["strategy"], strict=True))
        return contestant_names(
            (m, s) for m in self.models for s in self.strategies if (m, s) in run
        )

    @cached_property
    def contestants(self) -> dict[str, Contestant]:
        return {name: Contestant(name, *pair) for pair, name in self.names.items()}

    @cached_property
    def styles(self) -> dict[str, dict[str, Any]]:
        """`color` and `marker` by model label."""
        return style.model_styles({label: self.about[label]["use"] for label in self.models})

    @cached_property
    def rows(self) -> pd.DataFrame:
        """scores.csv with the timings, and the contestant of each row."""
        rows = self.results.scores.merge(self.results.timings, on=CELL, how="left")
        pairs = zip(rows["model"], rows["strategy"], strict=True)
        return rows.assign(contestant=[self.names[pair] for pair in pairs])

    def cells(self, column: str | None = None) -> Cells:
        """The headline metric, or any numeric column of scores.csv or timings.csv."""
        column = column or self.metric
        if column not in self._cells:
            self._cells[column] = collect(
                self.rows,
                column,
                self.datasets,
                list(self.contestants),
                planned_splits(self.config),
            )
        return self._cells[column]

    @property
    def ranking(self) -> Ranking:
        return self.cells().ranking

    def seconds(self, column: str = "fit_seconds") -> pd.Series:
        """By contestant: the geometric mean, over the ranked datasets, of its mean time."""
        ranked = self.ranking.scores
        return geometric_mean(self.cells(column).mean.loc[ranked.index, ranked.columns])

    @cached_property
    def gaps(self) -> dict[tuple[str, str], str]:
        """Why a (dataset, contestant) has no scores: failed, timeout, incomplete or not run."""
        statuses = self.rows.groupby(["dataset", "contestant"])["status"].unique()
        missing = self.cells("n_test").mean.isna().stack()
        gaps = {}
        for cell in missing.index[missing]:
            seen = list(statuses.get(cell, ["not run"]))
            gaps[cell] = next(
                (s for s in ("failed", "timeout", "not run") if s in seen), "incomplete"
            )
        return gaps

    def gap(self, dataset: str, contestant: str) -> str:
        """What stands in a cell with no number. A metric may be undefined where nothing failed."""
        return self.gaps.get((dataset, contestant), "n/a")

    @property
    def splits_text(self) -> str:
        """Such as "10 splits"."""
        counts = sorted({len(table) for table in self.cells().splits.values()})
        number = str(counts[0]) if len(counts) == 1 else f"{counts[0]} to {counts[-1]}"
        return f"{number} split{'' if counts == [1] else 's'}"

    @property
    def test_text(self) -> str:
        """The test behind `cells().compare`, for a caption."""
        if self.single:
            return "corrected resampled t-tests with Holm’s correction"
        return "Wilcoxon signed-rank tests with Holm’s correction"

    @property
    def units(self) -> str:
        """What wins, ties and losses count."""
        return "splits" if self.single else "datasets"


def _check(results: Results) -> None:
    """Exports that were edited, or that come from different runs, must not give wrong tables."""
    config, scores = results.manifest["config"], results.scores
    known = {
        "dataset": set(results.datasets["dataset"]),
        "model": set(results.manifest["models"]) & set(config.get("models", ())),
        "strategy": set(config.get("strategies", ())),
    }
    faults = [
        f"scores.csv has the {column} {name!r}, which the other files lack"
        for column, labels in known.items()
        for name in sorted(set(scores[column]) - labels)
    ]
    if config.get("metric") not in METRIC_TITLES or "protocol" not in config:
        faults.append("manifest.json lacks the metric or the protocol")
    for name, table in {"scores.csv": scores, "timings.csv": results.timings}.items():
        if table.duplicated(CELL).any():
            faults.append(f"{name} has two rows for one split")
    if faults:
        raise InputError(f"{results.folder} is damaged: {faults[0]}. Run the experiment again.")


def geometric_mean(seconds: pd.DataFrame) -> pd.Series:
    """Of each column, so that the largest dataset does not decide it."""
    return np.exp(np.log(seconds.clip(lower=_SHORTEST_TIME)).mean(skipna=False))
