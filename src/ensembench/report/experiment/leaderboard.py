"""Elo ratings over many datasets, for each model by default, tuned and ensembled."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from ensembench.analysis import ratings
from ensembench.report import style
from ensembench.report import wording as w
from ensembench.report.diagram import legend, legend_height, wrapped
from ensembench.report.document import FULL_WIDTH, Cell, Column, Figure, Table
from ensembench.report.experiment import tuning
from ensembench.report.experiment.speed import pareto_front
from ensembench.report.experiment.tuning import STAGES, STAGES_NOTE
from ensembench.report.experiment.view import IMBALANCED, SHORTEST_TIME, ExperimentView

LARGE = 5_000  # rows
_STAGE_LOOKS: dict[str, dict[str, Any]] = {
    "default": {"mfc": "white", "ms": 4.5},
    "tuned": {"ms": 4.5},
    "ensembled": {"mec": style.BLACK, "mew": 0.9, "ms": 7},
}
_STAGE_COLOURS = dict(zip(STAGES, (style.GREY, style.BLUE, style.ORANGE), strict=True))
_SUBSET_NOTES = {
    "small": f"Small: under {LARGE:,} rows.",
    "imbalanced": f"Imbalanced: two classes, the smaller under {IMBALANCED:.0%}.",
}


def _entries(view: ExperimentView) -> pd.DataFrame:
    """`score` and `seconds` by dataset, split, method and stage, for the cells with a score."""
    columns = ["dataset", "split", "method", "stage", "score", "seconds"]
    searches = tuning.budget(view)
    last = searches["trials"] == searches.groupby(["dataset", "method"])["trials"].transform("max")
    first, final = searches[searches["trials"] == 1], searches[last & (searches["trials"] > 1)]
    scored = view.cells().mean.stack().dropna().index
    rest = view.rows[pd.MultiIndex.from_frame(view.rows[["dataset", "method"]]).isin(scored)]
    rest = rest[~rest["method"].isin(searches["method"])]
    stages = {model: _only_stage(view, model) for model in view.models}
    parts = [
        first.assign(stage="default", score=first["tuned"]),
        final.assign(stage="tuned", score=final["tuned"]),
        final.assign(stage="ensembled", score=final["ensembled"]),
        rest.assign(
            stage=rest["model"].map(stages), score=rest[view.metric], seconds=rest["total_seconds"]
        ),
    ]
    return pd.concat(part[columns] for part in parts if not part.empty)


def _only_stage(view: ExperimentView, model: str) -> str:
    if model not in view.config["models"]:
        return "ensembled"
    grid = view.config["models"][model].get("grid") or {}
    trials = (view.about[model].get("search") or {}).get("trials", 1)
    return "tuned" if trials > 1 or any(len(axis) > 1 for axis in grid.values()) else "default"


def standing(view: ExperimentView, datasets: Sequence[str] | None = None) -> pd.DataFrame:
    """The ratings on all the view's datasets, or on those that are named.

    Returns
    -------
    pandas.DataFrame
        By (method, stage), the best first: `elo`, the `low` and `high` ends of its interval,
        the CPU `seconds` of one split, and the number of `datasets` with a score.
        `attrs["anchor"]` names the method whose default stands at 1000, or is None.
    """
    view = view if datasets is None else view.select(datasets=datasets)
    table = _entries(view).pivot(index=["dataset", "split"], columns=["method", "stage"])
    scores, families = table["score"].astype(float), view.facts["family"]
    forests = (
        c.name for c in view.methods.values() if view.about[c.model]["use"] == "random_forest"
    )
    anchor = next((name for name in forests if (name, "default") in scores), None)
    splits = dict(list(scores.groupby("dataset")))
    rated = ratings.elo(splits, families, view.cells().lower_is_better, (anchor, "default"))
    # An entrant that ran on small datasets alone must not look fast for that, so each time is
    # taken relative to the dataset's typical one.
    logs = np.log(
        table["seconds"].astype(float).groupby("dataset").mean().clip(lower=SHORTEST_TIME)
    )
    typical = logs.loc[:, logs.count() == logs.count().max()].mean(axis=1)
    relative = logs.sub(typical, axis=0).groupby(families).mean().mean()
    rated["seconds"] = np.exp(relative + typical.groupby(families).mean().mean())
    rated["datasets"] = logs.count()
    rated.attrs["anchor"] = anchor
    return rated


def subsets(view: ExperimentView) -> dict[str, list[str]]:
    """The small, large, imbalanced and multiclass datasets, where they are several but not all."""
    facts = view.facts.loc[view.cells().mean.notna().sum(axis=1) > 1]
    kinds = {
        "small": facts["rows"] < LARGE,
        "large": facts["rows"] >= LARGE,
        "imbalanced": (facts["classes"] == 2) & (facts["minority_share"] < IMBALANCED),
        "multiclass": facts["classes"] > 2,
    }
    return {name: list(facts.index[of]) for name, of in kinds.items() if 1 < of.sum() < len(of)}


def _subsets_note(view: ExperimentView) -> str:
    return w.sentences(*(note for kind, note in _SUBSET_NOTES.items() if kind in subsets(view)))


def _rating_note(view: ExperimentView, rated: pd.DataFrame) -> str:
    anchor, families = rated.attrs["anchor"], view.facts["family"].nunique()
    return w.sentences(
        f"{f'The default {anchor}' if anchor else 'The mean rating'} stands at {ratings.BASE}, and "
        "400 points are odds of ten to one.",
        f"Datasets that share their rows count once, which leaves {families}."
        if families < len(view.datasets)
        else "",
    )


def _subject(view: ExperimentView) -> str:
    part = f" ({view.part})" if view.part else ""
    return f"by {view.metric_title} over {w.count(len(view.datasets), 'dataset')}{part}"


def _cell(rated: pd.DataFrame, entrant: tuple[str, str]) -> Cell:
    if entrant not in rated.index:
        return Cell(w.MISSING)
    elo, low, high = rated.loc[entrant, ["elo", "low", "high"]]
    dash = "–" if low >= 0 else " to "
    interval = "" if math.isnan(low) else f" ({w.fixed(low, 0)}{dash}{w.fixed(high, 0)})"
    return Cell(w.fixed(elo, 0) + interval, bold=entrant == rated.index[0], sort=elo)


def elo_table(view: ExperimentView) -> Table:
    rated = standing(view)
    stages = [stage for stage in STAGES if stage in rated.index.unique("stage")]
    rows = []
    for name, own in rated.groupby("method", sort=False):
        seconds, datasets = own["seconds"].max(), own["datasets"].max()
        time = view.time_cell(name, seconds, w.duration(seconds))
        top = Cell(w.fixed(own["elo"].max(), 0), sort=own["elo"].max())
        rows.append([name, top, *(_cell(rated, (name, s)) for s in stages), time, str(datasets)])
    # First, since a narrow screen shows few columns, and some models have the last stage only.
    headers = ["Highest", *map(w.capital, stages), "CPU time", "Datasets"]
    return Table(
        view.key("elo"),
        f"Elo ratings {_subject(view)}, with 95% bootstrap intervals.",
        [Column("Model", "left"), *map(Column, headers)],
        rows,
        note=w.sentences(
            "Bold: the highest.",
            STAGES_NOTE if tuning.searched(view) else "",
            _rating_note(view, rated),
            "CPU time: for one split with all its trials, as a geometric mean.",
            view.cpu_note(marked=True),
        ),
    )


def subsets_table(view: ExperimentView) -> Table:
    """For a view that has `subsets`."""
    parts = {"all": view.datasets, **subsets(view)}
    rated = [standing(view, datasets) for datasets in parts.values()]
    headers = (Column(f"{w.capital(name)} ({len(datasets)})") for name, datasets in parts.items())
    return Table(
        view.key("elo-subsets"),
        f"Elo ratings by {view.metric_title} for each kind of table, with 95% bootstrap intervals.",
        [Column("Model", "left"), Column("Stage", "left"), *headers],
        [[*entrant, *(_cell(each, entrant) for each in rated)] for entrant in rated[0].index],
        note="Bold: the highest. Each column is a fit of its own, on so many datasets. "
        + _subsets_note(view),
        stub=2,
    )


def elo_figure(view: ExperimentView) -> Figure:
    rated = standing(view)
    names = list(rated.index.unique("method"))
    stages = [stage for stage in STAGES if stage in rated.index.unique("stage")]
    looks: dict[str, dict[str, Any]] = {
        stage: {"color": _STAGE_COLOURS[stage], "marker": "o"} for stage in stages
    }

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        shifts = pd.Series([STAGES.index(stage) for _, stage in rated.index], rated.index)
        shifts -= shifts.groupby("method").transform("mean")
        for stage in stages:
            own = rated.xs(stage, level="stage")
            at = [names.index(name) + 0.24 * shifts[name, stage] for name in own.index]
            axes.hlines(at, own["low"], own["high"], color=_STAGE_COLOURS[stage], lw=1)
            axes.plot(own["elo"], at, linestyle="", **looks[stage])
        axes.hlines(
            np.arange(len(names) - 1) + 0.5,
            0,
            1,
            "#e4e4e4",
            lw=0.5,
            transform=axes.get_yaxis_transform(),
        )
        axes.axvline(ratings.BASE, color=style.GREY, lw=0.6, ls="--", zorder=0)
        axes.set_yticks(range(len(names)), [wrapped(name, 2) for name in names])
        axes.set(ylim=(len(names) - 0.5, -0.5), xlabel="Elo")
        legend(canvas, looks)

    caption = (
        f"Elo ratings {_subject(view)}, with 95% bootstrap intervals. {_rating_note(view, rated)}"
    )
    return Figure(
        view.key("elo-chart"), caption, draw, (FULL_WIDTH, min(8.3, 0.7 + 0.27 * len(names)))
    )


def _pareto(view: ExperimentView, key: str, caption: str, panels: dict[str, list[str]]) -> Figure:
    looks = style.looks({c.name: view.about[c.model] for c in view.methods.values()})
    stages = {s: {"color": style.GREY, "marker": "o", **look} for s, look in _STAGE_LOOKS.items()}
    across = min(2, len(panels))
    down = math.ceil(len(panels) / across)

    def draw_panel(axes: Axes, rated: pd.DataFrame) -> None:
        front = rated.loc[pareto_front(rated["seconds"], rated["elo"])]
        axes.step(front["seconds"], front["elo"], "--", where="post", color=style.BLACK, lw=0.7)
        for name, own in rated.groupby("method"):
            own = own.droplevel("method").reindex(STAGES).dropna(subset="elo")
            axes.plot(own["seconds"], own["elo"], color=looks[name]["color"], lw=0.6, alpha=0.6)
            for stage, point in own.iterrows():
                axes.plot(point["seconds"], point["elo"], **looks[name], **_STAGE_LOOKS[stage])
        axes.set_xscale("log")
        axes.grid()

    def draw(canvas: Canvas) -> None:
        for place, (title, datasets) in enumerate(panels.items()):
            axes = canvas.add_subplot(down, across, place + 1, title=title)
            draw_panel(axes, standing(view, datasets))
            if place >= len(panels) - across:
                axes.set_xlabel("CPU seconds for one split")
            if place % across == 0:
                axes.set_ylabel("Elo")
        legend(canvas, looks, stages)

    caption += (
        " Times include tuning, and are geometric means. The dashed line is the Pareto front: "
        "nothing faster is rated higher."
    )
    caption = w.sentences(caption, view.cpu_note())
    height = legend_height([*looks, *stages], max(3.2, 2.3 * down))
    return Figure(view.key(key), caption, draw, (FULL_WIDTH, height))


def pareto_figure(view: ExperimentView) -> Figure:
    return _pareto(view, "pareto", f"Elo {_subject(view)}, against CPU time.", {"": view.datasets})


def subsets_figure(view: ExperimentView) -> Figure:
    """For a view that has `subsets`."""
    panels = {f"{w.capital(name)} ({len(some)})": some for name, some in subsets(view).items()}
    caption = f"Elo against CPU time for each kind of table. {_subsets_note(view)}"
    return _pareto(view, "pareto-subsets", caption, panels)


def findings(view: ExperimentView) -> str:
    rated = standing(view)
    named = {entrant: "{} ({})".format(*entrant) for entrant in rated.index}
    front = pareto_front(rated["seconds"], rated["elo"])
    first, *others = (f"{named[e]} at {rated.at[e, 'elo']:.0f}" for e in rated.index[:3])
    return (
        f"The highest Elo is that of {first}, followed by {w.listing(others)}. From fastest to "
        f"slowest, the Pareto front is {w.listing(named[entrant] for entrant in front)}."
    )
