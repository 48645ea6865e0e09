"""How often a regression's 90% intervals hold the true value, and how wide they are."""

import json
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D

from ensembench.report import style
from ensembench.report import wording as w
from ensembench.report.diagram import label_rows, rows_height
from ensembench.report.document import NARROW_WIDTH, Cell, Column, Figure, Table
from ensembench.report.experiment.view import ExperimentView

_PROMISED = 0.9
_THIRDS = ("low", "middle", "high")
_MOST_DRAWN = 40


def _ranked(view: ExperimentView) -> list[str]:
    """The ranked methods that have intervals, the best first."""
    return list(view.means("coverage").dropna().index)


def by_size(view: ExperimentView, method: str) -> pd.DataFrame:
    """`coverage` and `width` for each third of the predictions: means over the ranked datasets."""
    rows = view.rows[view.rows["method"] == method]
    rows = rows[rows["dataset"].isin(view.ranking.scores.index)]
    thirds = pd.DataFrame(
        [
            (dataset, third, coverage, width)
            for dataset, text in zip(rows["dataset"], rows["coverage_by_size"], strict=True)
            for third, (_, coverage, width) in zip(_THIRDS, json.loads(text), strict=False)
        ],
        columns=["dataset", "third", "coverage", "width"],
    )
    means = thirds.groupby(["dataset", "third"]).mean()
    if not view.single:
        # Widths are in each dataset's own unit.
        means["width"] /= means["width"].groupby("dataset").transform("mean")
    return means.groupby("third").mean().reindex(_THIRDS)


def table(view: ExperimentView) -> Table:
    """For a view that has `findings`."""
    coverage, width = view.means("coverage"), view.means("width")
    show = view.scale("mae").score if view.single else lambda share: w.fixed(100 * share, 0)
    rows = []
    for name in _ranked(view):
        thirds = by_size(view, name)
        shares = [coverage[name], *thirds["coverage"]]
        overall = show(width[name]) if view.single else w.percent(width[name])
        rows.append(
            [
                Cell(name),
                *(Cell(w.percent(share), sort=share) for share in shares),
                Cell(overall, sort=width[name]),
                *(Cell(show(each), sort=each) for each in thirds["width"]),
            ]
        )
    note = "Low, middle, high: the same for each third of the test rows, by size of prediction."
    if view.single:
        over, width_title = view.splits_text, "Width"
        note += " Widths are in the target’s unit."
    else:
        over, width_title = w.count(len(view.ranking.scores), "dataset"), "Extra width (%)"
        note += (
            " Extra width: the share of its width by which it exceeds each dataset’s narrowest. "
            "The thirds’ widths are percentages of the model’s own mean width."
        )
    return Table(
        view.key("intervals"),
        f"The share of the test rows whose 90% interval holds the true value, and the intervals’ "
        f"width, as means over {over}.",
        [
            Column("Model", "left"),
            Column("Coverage (%)"),
            *(Column(f"{w.capital(third)} (%)") for third in _THIRDS),
            Column(width_title),
            *(Column(f"{w.capital(third)} width") for third in _THIRDS),
        ],
        rows,
        note=note,
    )


def figure(view: ExperimentView) -> Figure:
    """For a view that has `findings`."""
    names = _ranked(view)[:_MOST_DRAWN]
    cells, overall = view.cells("coverage"), view.means("coverage")
    parts = cells.splits[view.datasets[0]] if view.single else cells.mean
    looks: dict[str, dict[str, Any]] = {
        f"{third} third": {"color": colour, "marker": marker, "ls": "", "ms": 4}
        for third, colour, marker in zip(_THIRDS, style.PALETTE, "<D>", strict=False)
    }
    looks["all rows"] = {"color": style.BLACK, "marker": "o", "mfc": "none", "ls": "", "ms": 7}

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        for place, name in zip(label_rows(axes, names), names, strict=True):
            axes.plot(100 * parts[name], np.full(len(parts), place), "|", color=style.GREY, ms=6)
            shares = [*by_size(view, name)["coverage"], overall[name]]
            for share, look in zip(shares, looks.values(), strict=True):
                axes.plot(100 * share, place, **look)
        axes.axvline(100 * _PROMISED, color=style.BLACK, lw=0.6, ls="--")
        # A narrower axis would make a point or two of chance look like a failure.
        axes.set(xlabel="Coverage (%)", xlim=(min(80, axes.get_xlim()[0]), 100.5))
        handles = [Line2D([], [], **look) for look in looks.values()]
        canvas.legend(handles, list(looks), loc="outside lower center", ncols=4, handletextpad=0)

    caption = (
        "Coverage of the 90% intervals, overall and for each third of the predictions by size. "
        f"Grey ticks are single {view.units}, and the dashes mark the aim."
    )
    size = NARROW_WIDTH, min(8.3, 0.25 + rows_height(names))
    return Figure(view.key("coverage"), caption, draw, size)


def findings(view: ExperimentView) -> str:
    """Empty if no ranked method has intervals."""
    if not (ranked := _ranked(view)):
        return ""
    first = view.picks["best"] if view.single and view.picks["best"] in ranked else ranked[0]
    coverage, thirds = view.means("coverage"), by_size(view, first)["coverage"]
    text = (
        f"The intervals of {first}, which aim at 90%, hold the true value for "
        f"{w.percent(coverage[first])}% of the test rows, and for "
        f"{w.extent(100 * thirds, '.1f')}% within each third of its predictions by size."
    )
    if not view.single:
        own = view.cells("coverage").mean[first]
        text += f" Its lowest coverage is on {own.idxmin()} ({w.percent(own.min())}%)."
    if len(ranked) > 1:
        text += f" Over all models, coverage is {w.extent(100 * coverage[ranked], '.1f')}%."
    return w.sentences(text, time_caveat(view, first))


def time_caveat(view: ExperimentView, method: str) -> str:
    """What an interval cannot promise when the rows follow each other in time."""
    if not (ordered := view.datasets_with("time")):
        return ""
    text = (
        "the ranges were fitted on earlier rows. If the future differs from the past, nothing "
        "promises that they hold 90 times in 100"
    )
    if not view.single:
        return f"For {w.listing(ordered)}, {text}."
    latest = view.cells("coverage").splits[ordered[0]][method].iloc[-1]
    if np.isnan(latest):
        return ""
    return f"{w.capital(text)}: in the latest period they held {w.per_hundred(latest)} times."
