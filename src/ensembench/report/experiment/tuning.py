"""What tuning chose, where a grid held it back, and what a search's trials bought."""

import json
import re
from collections import Counter

import pandas as pd
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import NullLocator

from ensembench.analysis.edges import Edge, crowded_edges
from ensembench.analysis.paired import as_shares
from ensembench.analysis.ranking import rankable
from ensembench.analysis.ranks import highest
from ensembench.report import style
from ensembench.report import wording as w
from ensembench.report.diagram import legend, legend_height
from ensembench.report.document import FULL_WIDTH, Cell, Column, Figure, Row, Table
from ensembench.report.experiment.protocol import settings_text, value_text
from ensembench.report.experiment.view import ExperimentView
from ensembench.results.stored import CELL

STAGES = ("default", "tuned", "ensembled")
STAGES_NOTE = (
    "Default: the first trial. Tuned: the trial with the best inner score. Ensembled: a greedy "
    "ensemble of the model’s own trials."
)
_MOST_EDGES_NAMED = 6


def threshold_text(view: ExperimentView, method: str) -> str:
    """The tuned cut as a probability, with its range over the splits. Empty if none was tuned."""
    cuts = view.thresholds(method)
    if cuts.empty:
        return ""
    middle, low, high = (
        w.significant_digits(x, 2) for x in (cuts.median(), cuts.min(), cuts.max())
    )
    return middle if low == high else f"{middle} ({low} to {high})"


def _mean_weights(weights: list[dict[str, float]]) -> str:
    """An ensemble's members differ on every split, so each model's trials are added up."""
    table = pd.DataFrame(weights).drop(columns="prior_power", errors="ignore").fillna(0)
    means = table.mean().groupby(lambda member: re.sub(r"#\d+$", "", member)).sum()
    shares = (
        f"{model} {weight:.2f}" for model, weight in means.sort_values(ascending=False).items()
    )
    return f"mean weights: {', '.join(shares)}"


def choices_table(view: ExperimentView) -> Table | None:
    """The parameters chosen most often. None if nothing was tuned."""
    finished = view.rows[view.rows["status"] == "ok"]
    rows: list[Row] = []
    for name in view.ranking.order:
        # A threshold is a real number, which hardly ever repeats.
        chosen = [
            {key: value for key, value in json.loads(text or "{}").items() if key != "threshold"}
            for text in finished.loc[finished["method"] == name, "params"]
        ]
        [(settings, times)] = Counter(map(settings_text, chosen)).most_common(1)
        if view.methods[name].model in view.models_using("ensemble"):
            settings, times = _mean_weights(chosen), len(chosen)
        if (cut := threshold_text(view, name)) or any(chosen):
            splits = Cell(f"{times} of {len(chosen)}", sort=times)
            rows.append([name, splits, settings or "its defaults", cut])
    columns = [Column("Model", "left"), Column("Splits"), Column("Parameters", "left", wrap=True)]
    caption = "The parameters that the inner cross-validation chose most often."
    if any(row[-1] for row in rows):
        columns.append(Column("Threshold"))
        caption += " A threshold is a probability: the median over the splits, and the range."
    rows = [row[: len(columns)] for row in rows]
    return Table(view.key("choices"), caption, columns, rows) if rows else None


def edges(view: ExperimentView) -> list[tuple[str, Edge]]:
    """Each model, and each strategy, with an edge of its grid that was chosen on most splits."""
    tasks = view.rows[view.rows["status"] == "ok"]
    candidates = view.results.inner_cv.merge(tasks[CELL].reset_index(), on=CELL).set_index("index")
    found = []
    for kind, labels, entries, prefix in (
        ("model", view.models, view.config["models"], ""),
        ("strategy", view.strategies, view.config["strategies"], "strategy__"),
    ):
        for label in labels:
            grid = {prefix + k: v for k, v in (entries.get(label, {}).get("grid") or {}).items()}
            chosen = tasks.loc[tasks[kind] == label, "params"]
            tried = candidates[candidates[kind] == label]
            if grid and not tried.empty:
                crowded = crowded_edges(grid, chosen, tried, view.tuned_on.sign)
                found += [(view.shown(label), edge) for edge in crowded]
    return found


def edges_table(view: ExperimentView) -> Table | None:
    """None if no grid's choice sits on an edge most of the time."""
    rows: list[Row] = [
        [
            label,
            e.parameter,
            f"{e.side}, {value_text(e.value)}",
            f"{e.chosen / e.splits:.0%}",
        ]
        for label, e in edges(view)
    ]
    columns = [*(Column(h, "left") for h in ("Model", "Parameter", "Edge")), Column("Splits")]
    caption = (
        "Grids whose choice sits on an edge in most splits, so that a wider one may do better."
    )
    note = (
        "Left out: axes of two values, edges that are a parameter’s own bound, and wins by a tie."
    )
    return Table(view.key("edges"), caption, columns, rows, note=note, stub=2) if rows else None


def edges_findings(view: ExperimentView) -> str:
    found = sorted(edges(view), key=lambda pair: -pair[1].chosen / pair[1].splits)
    named = (
        f"{label}’s {e.side} {e.parameter} ({value_text(e.value)}, in "
        f"{e.chosen / e.splits:.0%} of the splits)"
        for label, e in found
    )
    if not found:
        return ""
    return (
        "Tuning mostly chose the edge of a grid, so a wider one may do better: "
        f"{w.listing(named, _MOST_EDGES_NAMED)}."
    )


def budget(view: ExperimentView) -> pd.DataFrame:
    """The results' `budget`, for this view's cells that have a score. It knows one metric."""
    rows = view.named(
        view.results.budget if view.metric == view.tuned_on.name else view.results.budget[:0]
    )
    scored = view.cells().mean.stack().dropna().index
    return rows[pd.MultiIndex.from_frame(rows[["dataset", "method"]]).isin(scored)]


def searched(view: ExperimentView) -> bool:
    """Did a model with a score try more than its defaults?"""
    return not view.results.budget.empty and bool((budget(view)["trials"] > 1).any())


def budget_means(view: ExperimentView) -> tuple[pd.DataFrame, int]:
    """`tuned` and `ensembled` by method and trials, and the number of datasets behind them.

    They are the same datasets for all, and those of one family count once.
    """
    rows = budget(view)
    names = set(rows.loc[rows["trials"] > 1, "method"])
    table = rankable(view.cells().mean[[name for name in view.methods if name in names]])
    rows = rows[rows["dataset"].isin(table.index) & rows["method"].isin(table.columns)]
    means = rows.assign(family=rows["dataset"].map(view.facts["family"]))
    levels = ["method", "trials", "family", "dataset"]
    means = means.groupby(levels)[["tuned", "ensembled"]].mean()
    if (cells := view.cells()).relative:
        best = cells.sign * (cells.sign * cells.mean).max(axis="columns")
        beside = best[means.index.get_level_values("dataset")].to_numpy()[:, None]
        own, best_share = as_shares(means.to_numpy(float), beside)
        means = pd.DataFrame(own - best_share, means.index, means.columns)
    for depth in (3, 2):
        means = means.groupby(levels[:depth]).mean()
    return means.loc[list(table.columns)], len(table)


def _over(view: ExperimentView, datasets: int) -> str:
    once = "" if view.facts["family"].is_unique else ", of which those that share rows count once"
    return view.splits_text if view.single else w.count(datasets, "dataset") + once


def stage_table(view: ExperimentView) -> Table:
    """For a view that is `searched`."""
    (means, datasets), scale = budget_means(view), view.mean_scale()
    rows = []
    for name, curve in means.groupby("method", sort=False):
        stages = pd.Series([curve["tuned"].iloc[0], *curve.iloc[-1]], STAGES)
        best = highest(scale.metric.sign * stages)
        shown = (Cell(scale.score(x), stage in best, sort=x) for stage, x in stages.items())
        rows.append([Cell(name), Cell(str(len(curve))), *shown])
    return Table(
        view.key("stages"),
        f"What the search adds: mean test {scale.label} over {_over(view, datasets)}.",
        [Column("Model", "left"), Column("Trials"), *(Column(w.capital(s)) for s in STAGES)],
        rows,
        note=f"{STAGES_NOTE} Bold: the model’s best.",
    )


def budget_figure(view: ExperimentView) -> Figure:
    """For a view that is `searched`."""
    (means, datasets), scale = budget_means(view), view.mean_scale()
    names = list(means.index.unique("method"))
    looks = style.looks({name: view.about[view.methods[name].model] for name in names})
    most = means.index.get_level_values("trials").max()
    ticks = [*(2**i for i in range(20) if 1.3 * 2**i < most), most]

    def draw(canvas: Canvas) -> None:
        for axes, stage in zip(canvas.subplots(1, 2, sharey=True), means, strict=True):
            for name in names:
                curve = scale.factor * means.loc[name, stage].dropna()
                axes.plot(
                    curve.index,
                    curve,
                    markevery=curve.index.isin([*ticks, curve.index[-1]]),
                    **looks[name],
                )
            axes.set(xscale="log", xlabel="Trials", title=w.capital(stage))
            axes.set_xticks(ticks, map(str, ticks))
            axes.xaxis.set_minor_locator(NullLocator())
            axes.grid()
        canvas.axes[0].set_ylabel(f"Test {scale.label}")
        if not scale.percent and 0 < 3 * means.min().min() < means.max().max():
            canvas.axes[0].set_yscale("log")  # one poor default would flatten the rest
        legend(canvas, looks)

    caption = (
        f"Test {scale.title} against the number of trials, as a mean over {_over(view, datasets)}. "
        "Left: the trial with the best inner score so far. Right: their greedy ensemble."
    )
    return Figure(view.key("budget"), caption, draw, (FULL_WIDTH, legend_height(looks, 2.5)))
