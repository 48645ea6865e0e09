"""An experiment as its tables and figures see it. Whatever is computed is computed once."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ensembench.analysis.baseline import Verdict, against_baseline, baseline_scores
from ensembench.analysis.best import best_method, simplest_first
from ensembench.analysis.cells import Cells, collect, least_splits, method_names
from ensembench.analysis.curves import Outer
from ensembench.analysis.ranking import Ranking
from ensembench.core.errors import InputError, suggest
from ensembench.core.types import Integers
from ensembench.report import names as keys
from ensembench.report import style
from ensembench.report.document import Cell
from ensembench.report.scale import Scale
from ensembench.results.stored import CELL, StoredResults

SHORTEST_TIME = 1e-5  # seconds; a clock may say 0, which has no logarithm
IMBALANCED = 0.3  # the minority's share
OTHER_CPU = "‡"


@dataclass(frozen=True)
class Method:
    """A model under a strategy: one column of the tables."""

    name: str
    model: str
    strategy: str


class ExperimentView:
    """An experiment, or a part of one: what every function of this package takes.

    Parameters
    ----------
    results
        The experiment.
    models, strategies, datasets
        Only these, and the models in this order. Marks, ranks and tests are then among them.
    names
        What to call a model, or a model under a strategy, in place of its label.
    metric
        The metric to lead with, in place of the one that the models were tuned on.
    part
        A name for this choice, for keys and captions.
    """

    def __init__(
        self,
        results: StoredResults,
        *,
        models: Sequence[str] | None = None,
        strategies: Sequence[str] | None = None,
        datasets: Sequence[str] | None = None,
        names: Mapping[str, str] | None = None,
        metric: str | None = None,
        part: str | None = None,
    ) -> None:
        _check(results)
        self.results = results
        self.name = results.name
        self.part = part
        self.config: dict[str, Any] = results.manifest["config"]
        self.about: dict[str, dict[str, Any]] = results.manifest["models"]
        self.tuned_on = results.metric
        self.metric = metric or results.metric.name
        self._refuse_unknown("metric", [self.metric], results.metrics)
        self.metric_title = results.metrics[self.metric].title
        self.cpu = str(results.manifest["environment"].get("cpu", "an unknown CPU"))
        self._shown = dict(names or {})
        chosen = {"model": models, "strategy": strategies, "dataset": datasets}
        self._chosen = {kind: list(given) for kind, given in chosen.items() if given is not None}
        for kind, given in self._chosen.items():
            self._refuse_unknown(kind, given, results.scores[kind].unique())
        self.scores = self._narrowed(results.scores)
        if self._chosen and self.scores.empty:
            raise InputError(f"{self.name} has no scores for the choice {self._chosen}.")
        self._cells: dict[str, Cells] = {}
        self._verdicts: dict[str, Verdict] = {}

    def select(self, **choice: Any) -> "ExperimentView":
        """A narrower view, by the class's own parameters."""
        plurals = {"model": "models", "strategy": "strategies", "dataset": "datasets"}
        so_far: dict[str, Any] = {plurals[kind]: given for kind, given in self._chosen.items()}
        so_far |= {"names": self._shown, "metric": self.metric}
        given = {name: value for name, value in choice.items() if value is not None}
        return ExperimentView(self.results, **(so_far | given))

    def _refuse_unknown(self, kind: str, given: Iterable[str], known: Iterable[str]) -> None:
        known = list(known)
        for name in given:
            if name not in known:
                raise InputError(f"{self.name} has no {kind} {name!r}. {suggest(name, known)}")

    def _narrowed(self, table: pd.DataFrame) -> pd.DataFrame:
        for kind, given in self._chosen.items():
            table = table[table[kind].isin(given)]
        return table

    def named(self, table: pd.DataFrame) -> pd.DataFrame:
        """This view's rows of one of the results' tables, with the `method` of each."""
        table = self._narrowed(table)
        pairs = zip(table["model"], table["strategy"], strict=True)
        return table.assign(method=[self.names[pair] for pair in pairs])

    def key(self, *parts: str, metric: str | None = None) -> str:
        """The headline metric and the whole experiment go without saying."""
        extra = [] if metric in (None, self.metric) else [str(metric)]
        if self.metric != self.tuned_on.name:
            extra += ["by", self.metric]
        if self.part or self._chosen or self._shown:
            extra.append(self.part or json.dumps([*self._chosen.values(), self._shown]))
        return keys.key(self.name, *parts, *extra)

    @cached_property
    def metrics(self) -> list[str]:
        """The headline, then the others that have any value."""
        others = (m for m in self.results.metrics if self.scores[m].notna().any())
        return list(dict.fromkeys([self.metric, *others]))

    def scale(self, metric: str | None = None, dataset: str | None = None) -> Scale:
        """How to write one dataset's scores. Means across datasets need `mean_scale`."""
        name, scores = metric or self.metric, self.results.scores
        self._refuse_unknown("metric", [name], self.results.metrics)
        found = self.results.metrics[name]
        if not (self.results.task_type.has_units(name) and (dataset or self.single)):
            return Scale.of(found, scores[name].to_numpy(float))
        dataset = dataset or self.datasets[0]
        # Of a user's own metric the unit is unknown, and percentages are read as fractions.
        unit = self.unit(dataset).replace("%", "") if found.function else ""
        # A digit more than usual, since the best error may be far below the typical one.
        values = scores.loc[scores["dataset"] == dataset, name].to_numpy(float)
        return Scale.of(found, values, 4, unit)

    def mean_scale(self, metric: str | None = None) -> Scale:
        """How to write `means`, and the differences of `cells().compare`."""
        scale = self.scale(metric)
        return Scale(scale.metric, relative=True) if self.cells(metric).relative else scale

    def unit(self, dataset: str) -> str:
        """The unit that the table writes its target in, such as "$", or else ""."""
        schema = self.results.schema(dataset)
        columns = schema.columns if schema else ()
        return next((each.unit or "" for each in columns if each.role == "target"), "")

    @cached_property
    def facts(self) -> pd.DataFrame:
        """datasets.csv by name, for the datasets that were run: any rarest minority first."""
        table = self.results.datasets
        run = table[table["dataset"].isin(self.scores["dataset"])]
        # A quantity has no minority, which leaves its datasets in the order of their names.
        run = run.reindex(columns=list(dict.fromkeys([*run.columns, "minority_share"])))
        return run.sort_values(["minority_share", "dataset"]).set_index("dataset")

    @cached_property
    def datasets(self) -> list[str]:
        return list(self.facts.index)

    @property
    def multiclass(self) -> list[str]:
        return list(self.facts.index[self.facts["classes"] > 2])

    def datasets_with(self, setting: str) -> list[str]:
        """Those with `time`, `groups` or `folds`, from the config or from the checks."""
        given = {source["name"] for source in self.config["datasets"] if source.get(setting)}
        return [d for d in self.datasets if d in given or setting in self._found_settings(d)]

    def _found_settings(self, dataset: str) -> set[str]:
        settings = {"drift": "time", "copies": "groups", "entity": "groups"}
        # Under `time`, an entity is only named, with `--groups` as the way to hold it out.
        acted = (f for f in self.results.findings(dataset) if not f.undo.startswith("--groups"))
        return {settings[finding.kind] for finding in acted if finding.kind in settings}

    @property
    def single(self) -> bool:
        """With one dataset, tests compare splits; with more, they compare datasets."""
        return len(self.datasets) == 1

    def row_label(self, dataset: str) -> str:
        share = self.facts.at[dataset, "minority_share"]
        return dataset if pd.isna(share) else f"{100 * share:05.2f}% {dataset}"

    @cached_property
    def models(self) -> list[str]:
        """Labels: as they were chosen, or else in the config's order with the focus first."""
        focus, labels = self.config.get("focus"), set(self.scores["model"])
        ordered = sorted(labels, key=lambda m: (m != focus, self.about[m]["position"], m))
        return [m for m in dict.fromkeys(self._chosen.get("model", ordered)) if m in labels]

    @cached_property
    def strategies(self) -> list[str]:
        about = self.results.manifest["strategies"]
        return sorted(set(self.scores["strategy"]), key=lambda s: (about[s]["order"], s))

    def strategy_use(self, label: str) -> str:
        return str(self.config["strategies"][label]["use"])

    def models_using(self, use: str) -> list[str]:
        """The labels of a catalogue model."""
        return [label for label in self.models if self.about[label]["use"] == use]

    def shown(self, label: str) -> str:
        return self._shown.get(label, label)

    @cached_property
    def names(self) -> dict[tuple[str, str], str]:
        """The method's name for each (model, strategy) that was run."""
        run = set(zip(self.scores["model"], self.scores["strategy"], strict=True))
        pairs = [(m, s) for m in self.models for s in self.strategies if (m, s) in run]
        plain = method_names(pairs)
        self._refuse_unknown("model", self._shown, [*self.about, *plain.values()])
        renamed = method_names((self.shown(m), s) for m, s in pairs)
        names = {(m, s): self._shown.get(plain[m, s], renamed[self.shown(m), s]) for m, s in pairs}
        if len(set(names.values())) < len(names):
            raise InputError(f"Two models of {self.name} would have one name: {self._shown}.")
        return names

    @cached_property
    def methods(self) -> dict[str, Method]:
        return {name: Method(name, *pair) for pair, name in self.names.items()}

    @cached_property
    def styles(self) -> dict[str, dict[str, Any]]:
        """`color` and `marker` by model label."""
        return style.looks(self.about)

    @cached_property
    def rows(self) -> pd.DataFrame:
        """scores.csv with the timings and the details."""
        rows = self.scores.merge(self.results.timings, on=CELL, how="left")
        return self.named(rows.merge(self.results.details, on=CELL, how="left"))

    def confusion(self, dataset: str, method: str) -> Integers:
        """Splits × true classes × predicted classes."""
        rows = self.rows.sort_values("split")
        mine = rows.loc[(rows["dataset"] == dataset) & (rows["method"] == method)]
        return np.array([json.loads(text) for text in mine["confusion"].dropna()])

    @cached_property
    def repeats(self) -> dict[str, float]:
        """By dataset: how often a row is tested, or 1 if not all of them are."""
        tested = self.cells("n_test").splits
        return {d: max(1.0, tested[d].sum().max() / n) for d, n in self.facts["rows"].items()}

    def thresholds(self, method: str) -> pd.Series:
        """The probabilities at which its splits were cut. Empty if none was tuned."""
        own = self.rows[self.rows["method"] == method]
        return own.get("threshold", pd.Series(dtype=float)).dropna()

    def outer(self, method: str, dataset: str | None = None) -> Outer:
        """The true values and a method's predictions, by split, if the results kept them."""
        chosen = self.methods[method]
        return self.results.outer(dataset or self.datasets[0], chosen.model, chosen.strategy)

    def cells(self, column: str | None = None) -> Cells:
        """The headline metric, or any numeric column of the scores, timings or details."""
        column = column or self.metric
        if column not in self._cells:
            self._refuse_unknown("metric", [column], self.rows.select_dtypes("number"))
            planned = least_splits(self.results.manifest)
            cells = collect(self.rows, column, self.datasets, list(self.methods), planned)
            task_type, metric = self.results.task_type, self.results.metrics.get(column)
            if metric:
                guess = baseline_scores(self.results, metric)
                cells = replace(cells, lower_is_better=metric.lower_is_better, guess=guess)
            if (metric or column in task_type.diagnostics) and task_type.has_units(column):
                lower = metric.lower_is_better if metric else True
                cells = replace(cells, lower_is_better=lower, relative=not self.single)
            self._cells[column] = cells
        return self._cells[column]

    def means(self, column: str | None = None) -> pd.Series:
        """Each ranked method's mean over the ranked datasets, relative where their units differ."""
        ranking = self.ranking
        table = self.cells(column).comparable
        return table.loc[ranking.scores.index, ranking.order].mean(skipna=False)

    @property
    def ranking(self) -> Ranking:
        return self.cells().ranking

    def place(self, method: str) -> int:
        """A ranked method's place by average rank. Equals share the higher one."""
        return int(self.ranking.average_ranks.rank(method="min")[method])

    def best(self, dataset: str) -> str | None:
        """The method that an export takes, or None if none finished on the dataset."""
        rows = self.scores[self.scores["dataset"] == dataset]
        pair = best_method(rows, self.results.metrics[self.metric], self.results.manifest)
        return None if pair is None else self.names[pair]

    @cached_property
    def simplest_first(self) -> list[str]:
        """The ranked methods."""
        ordered = (self.names[pair] for pair in simplest_first(self.names, self.results.manifest))
        return [name for name in ordered if name in self.ranking.order]

    @cached_property
    def picks(self) -> dict[str, str]:
        """For one dataset: the best, and the simplest and fastest not significantly worse."""
        [dataset], cells = self.datasets, self.cells()
        near = [*cells.best(dataset), *cells.close_to_best(dataset)]
        good = [name for name in self.simplest_first if name in near]
        fastest = min(good, key=self.seconds("total_seconds").get)
        return {"best": str(self.best(dataset)), "simplest": good[0], "fastest": fastest}

    def verdict(self, method: str) -> Verdict:
        """For one dataset: whether the method beats the best guess with no features."""
        if method not in self._verdicts:
            pair = self.methods[method].model, self.methods[method].strategy
            metric = self.results.metrics[self.metric]
            self._verdicts[method] = against_baseline(self.results, self.datasets[0], pair, metric)
        return self._verdicts[method]

    @property
    def rivals(self) -> list[str]:
        """Under `against`: the labels of the models whose rows come from another experiment."""
        return list(self.results.manifest.get("against", {}).get("rivals", ()))

    @property
    def timed_elsewhere(self) -> list[str]:
        """The methods whose times were measured on another CPU than the user's."""
        if not self.rivals or self.results.manifest["against"]["cpu"] == self.cpu:
            return []
        return [name for name, method in self.methods.items() if method.model in self.rivals]

    def time_cell(self, method: str, seconds: float, text: str) -> Cell:
        return Cell(text, mark=OTHER_CPU if method in self.timed_elsewhere else "", sort=seconds)

    def cpu_note(self, marked: bool = False) -> str:
        """A sentence for whatever shows times, if some are `timed_elsewhere`."""
        if not self.timed_elsewhere:
            return ""
        against = self.results.manifest["against"]
        text = (
            f"The times of the models from “{against['name']}” were measured on another CPU "
            f"({against['cpu']}), so they compare only roughly with the others."
        )
        return f"{OTHER_CPU} {text}" if marked else text

    def seconds(self, column: str = "fit_seconds") -> pd.Series:
        """By method: the geometric mean, over the ranked datasets, of its mean time."""
        ranked = self.ranking.scores
        return geometric_mean(self.cells(column).mean.loc[ranked.index, ranked.columns])

    @cached_property
    def missing(self) -> dict[tuple[str, str], str]:
        """Why a (dataset, method) has no scores: failed, timeout, incomplete or not run."""
        statuses = self.rows.groupby(["dataset", "method"])["status"].unique()
        empty = self.cells("n_test").mean.isna().stack()
        reasons = {}
        for cell in empty.index[empty]:
            seen = list(statuses.get(cell, ["not run"]))
            reasons[cell] = next(
                (s for s in ("failed", "timeout", "not run") if s in seen), "incomplete"
            )
        return reasons

    def why_missing(self, dataset: str, method: str) -> str:
        """What stands in a cell with no number. A metric may be undefined where nothing failed."""
        return self.missing.get((dataset, method), "n/a")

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
    def treatment_text(self) -> str:
        """For a caption: the one strategy of all the models, which their names then leave out."""
        if len(self.strategies) > 1 or self.strategy_use(self.strategies[0]) == "none":
            return ""
        return f", with {self.results.manifest['strategies'][self.strategies[0]]['title']}"

    @property
    def units(self) -> str:
        """What wins, ties and losses count."""
        return "splits" if self.single else "datasets"


def _check(results: StoredResults) -> None:
    """Exports that were edited, or that come from different runs, must not give wrong tables."""
    config, scores = results.manifest["config"], results.scores
    known = {
        "dataset": set(results.datasets["dataset"]),
        "model": set(results.manifest["models"]),
        "strategy": set(config.get("strategies", ())),
    }
    faults = [
        f"scores.csv has the {column} {name!r}, which the other files lack"
        for column, labels in known.items()
        for name in sorted(set(scores[column]) - labels)
    ]
    if "protocol" not in config:
        faults.append("manifest.json lacks the protocol")
    for name, table in {"scores.csv": scores, "timings.csv": results.timings}.items():
        if table.duplicated(CELL).any():
            faults.append(f"{name} has two rows for one split")
    if faults:
        raise InputError(f"{results.folder} is damaged: {faults[0]}. Run the experiment again.")


def geometric_mean(seconds: pd.DataFrame) -> pd.Series:
    """Of each column, so that the largest dataset does not decide it."""
    return np.exp(np.log(seconds.clip(lower=SHORTEST_TIME)).mean(skipna=False))
