"""The four gradient methods on the datasets of several experiments, in score and in time.

Each experiment keeps its own headline metric. Ranks and wins are taken within a dataset, so they
can be pooled. Sizes of differences cannot, so the pooled test is the sign test, not Wilcoxon's.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import combinations

import pandas as pd
from matplotlib.figure import Figure as Canvas

from ensembench.analysis.paired import sign_test
from ensembench.analysis.ranking import Ranking
from ensembench.analysis.ranks import highest
from ensembench.report import names, ranks, style, verdicts
from ensembench.report import wording as w
from ensembench.report.diagram import critical_difference_diagram
from ensembench.report.document import FULL_WIDTH, Block, Cell, Column, Figure, Row, Table
from ensembench.report.experiment import Experiment
from ensembench.report.experiment.scores import dataset_cell
from ensembench.report.experiment.view import geometric_mean

METHODS = ("gradient_boosting", "xgboost", "lightgbm", "rff_boost")
GROUPS = ("balanced", "imbalanced")


def gradient_methods(experiments: Mapping[str, Experiment]) -> "GradientMethods | None":
    """None unless both groups ran all four methods, on datasets of their own."""
    groups = [experiments[name] for name in GROUPS if name in experiments]
    if len(groups) < len(GROUPS) or set(groups[0].datasets) & set(groups[1].datasets):
        return None
    if not all(m in g.contestants and g.about[m]["use"] == m for g in groups for m in METHODS):
        return None
    found = GradientMethods(groups)
    rankings = [*found.rankings.values(), found.pooled]
    return found if all(r.testable and not r.models_left_out for r in rankings) else None


class GradientMethods:
    def __init__(self, groups: Sequence[Experiment]) -> None:
        self.groups = groups
        self.rankings = {g.name: Ranking(g.cells().mean[list(METHODS)]) for g in groups}
        self.pooled = Ranking(pd.concat(r.table for r in self.rankings.values()), test=sign_test)

    def _key(self, stem: str) -> str:
        return names.key(*(group.name for group in self.groups), f"gradient-{stem}")

    @cached_property
    def _metrics(self) -> str:
        return w.listing(f"{g.metric_title} on the {g.name} group" for g in self.groups)

    @cached_property
    def _unlike_cpus(self) -> str:
        if len({group.cpu for group in self.groups}) == 1:
            return ""
        return (
            "The two groups ran on different CPUs, which leaves the methods comparable on each "
            "dataset, but not the datasets with each other."
        )

    def seconds(self, column: str = "fit_seconds") -> pd.DataFrame:
        """Datasets × methods, for the ranked datasets."""
        table = pd.concat(group.cells(column).mean[list(METHODS)] for group in self.groups)
        return table.loc[self.pooled.scores.index]

    def blocks(self) -> list[Block]:
        tables = [self.score_table(), self.time_table(), self.summary_table(), self.pairs_table()]
        return [*tables, self.diagram(), self.time_figure()]

    def score_table(self) -> Table:
        rows: list[Row] = []
        footer: list[Row] = []
        for group in self.groups:
            cells, metric = group.cells(), w.capital(group.metric_title)
            for dataset in group.datasets:
                means = cells.mean.loc[dataset, list(METHODS)]
                row = [
                    Cell(
                        w.mean_and_std(mean, cells.std.at[dataset, m]),
                        m in highest(means),
                        sort=mean,
                    )
                    if pd.notna(mean)
                    else Cell(group.gap(dataset, m))
                    for m, mean in means.items()
                ]
                rows.append([dataset_cell(group, dataset), metric, *row])
            footer.append(
                [
                    f"Mean, {group.name}",
                    metric,
                    *map(w.percent, self.rankings[group.name].scores.mean()),
                ]
            )
        footer.append(
            ["Average Rank", "", *(f"{self.pooled.average_ranks[m]:.2f}" for m in METHODS)]
        )
        return Table(
            self._key("scores"),
            f"The gradient methods on {len(rows)} datasets: test score (%), mean ± deviation.",
            [Column("Dataset", "left"), Column("Metric", "left"), *map(Column, METHODS)],
            rows,
            footer,
            note=w.sentences(
                "Bold: the highest of the four.", ranks.left_out_sentence(self.pooled)
            ),
        )

    def time_table(self) -> Table:
        seconds = self.seconds()
        rows = [
            [
                dataset_cell(group, dataset),
                Cell(f"{group.facts.at[dataset, 'rows']:,}"),
                *(_milliseconds(s, s == seconds.loc[dataset].min()) for s in seconds.loc[dataset]),
            ]
            for group in self.groups
            for dataset in group.datasets
            if dataset in seconds.index
        ]
        return Table(
            self._key("times"),
            "The gradient methods: mean CPU milliseconds for the final fit, on one thread.",
            [Column("Dataset", "left"), Column("Rows"), *map(Column, METHODS)],
            rows,
            [["Geometric mean", "", *map(_milliseconds, geometric_mean(seconds))]],
            note=w.sentences(
                "Bold: the fastest. Each has the parameters that its tuning chose.",
                self._unlike_cpus,
            ),
        )

    def summary_table(self) -> Table:
        """Score and time at a glance."""
        rows: list[Row] = []
        for group in self.groups:
            ranking = self.rankings[group.name]
            label = f"Mean {group.metric_title} (%), {group.name}"
            rows.append([label, *map(w.percent, ranking.scores.mean())])
        for name, ranking in [*self.rankings.items(), ("all", self.pooled)]:
            label = f"Average rank, {name} ({len(ranking.scores)} datasets)"
            rows.append([label, *(f"{ranking.average_ranks[m]:.2f}" for m in METHODS)])
        for stage, label in {
            "fit": "Final fit",
            "search": "Tuning",
            "predict": "Prediction",
        }.items():
            rows.append(
                [
                    f"{label} (ms)",
                    *map(_milliseconds, geometric_mean(self.seconds(f"{stage}_seconds"))),
                ]
            )
        caption = (
            "The gradient methods in score and time. Times are CPU time for one split on one "
            "thread, as geometric means over all the datasets."
        )
        columns = [Column("", "left", wrap=True), *map(Column, METHODS)]
        return Table(self._key("summary"), caption, columns, rows, sortable=False)

    def pairs_table(self) -> Table:
        rankings = {**self.rankings, "all": self.pooled}
        rows: list[Row] = [
            [
                f"{first} against {second}",
                *(
                    cell
                    for r in rankings.values()
                    for cell in verdicts.outcome_cells(r.pair(first, second))[:2]
                ),
            ]
            for first, second in combinations(self.pooled.order, 2)
        ]
        columns = [Column(header) for name in rankings for header in (w.capital(name), "p")]
        caption = (
            "The gradient methods in pairs: datasets won, tied and lost, and p-values with Holm’s "
            "correction. Within a group the test is Wilcoxon’s. The groups have different "
            "metrics, so over all datasets it is the sign test."
        )
        return Table(
            self._key("pairs"), caption, [Column("Pair", "left", wrap=True), *columns], rows
        )

    def diagram(self) -> Figure:
        key = self._key("critical-difference")
        return critical_difference_diagram(self.pooled, key, self._metrics + ",", "sign tests")

    def time_figure(self) -> Figure:
        def draw(canvas: Canvas) -> None:
            axes = canvas.subplots()
            seconds = self.seconds()
            facts = pd.concat(group.facts for group in self.groups).loc[seconds.index]
            for method in METHODS:
                look = style.model_style(method)
                axes.plot(
                    facts["rows"] * facts["features"],
                    seconds[method],
                    linestyle="",
                    label=method,
                    alpha=0.85,
                    mew=0,
                    ms=4.5,
                    **look,
                )
            axes.set(
                xscale="log",
                yscale="log",
                xlabel="Rows × features",
                ylabel="Final fit (CPU seconds)",
            )
            axes.grid()
            canvas.legend(loc="outside right upper")

        caption = w.sentences(
            "The gradient methods’ time for one fit against the dataset’s size, on one thread.",
            self._unlike_cpus,
        )
        return Figure(self._key("time"), caption, draw, (FULL_WIDTH, 2.7))

    def findings(self) -> str:
        pooled, seconds = self.pooled, geometric_mean(self.seconds()).sort_values()
        assert pooled.friedman is not None
        differ = [d if d.better else d.reversed() for d in pooled.pairs if d.significant]
        pairs = w.listing(
            f"{d.first} beats {d.second} ({verdicts.record(d)}, {w.p_equals(d.p_holm)})"
            for d in differ
        )
        times = w.listing(f"{w.duration(value)} for {method}" for method, value in seconds.items())
        return w.sentences(
            f"Over {len(pooled.scores)} datasets, the methods are ranked by {self._metrics}.",
            ranks.leader_sentence(pooled),
            ranks.friedman_sentence(pooled),
            f"By sign tests with Holm’s correction, {pairs or 'no pair differs significantly'}.",
            f"As a geometric mean, one fit takes {times}.",
            ranks.left_out_sentence(pooled),
        )


def _milliseconds(seconds: float, bold: bool = False) -> Cell:
    return Cell(w.significant_digits(1000 * seconds, 2), bold, sort=seconds)
