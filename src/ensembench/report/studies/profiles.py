"""A grid as curves along one parameter: mean ± standard deviation, in training and in test."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from ensembench.report import style
from ensembench.report import wording as w
from ensembench.report.document import FULL_WIDTH, Figure
from ensembench.report.names import page_key
from ensembench.report.studies import lines
from ensembench.report.studies.heatmaps import CHOSEN
from ensembench.report.studies.search import GridView
from ensembench.report.studies.view import chunks

_MOST_ACROSS = 5


def profiles(by_dataset: Sequence[Sequence[GridView]], name: str) -> list[Figure]:
    """`by_dataset` holds, for each dataset, the searches of the models that share the figure."""
    first = by_dataset[0]
    study, models = first[0].study, [search.model for search in first]
    # A booster's size is its number of rounds, which the x axis shows already.
    sized = name != "n_estimators" and any(
        "simplest" in s.chosen for row in by_dataset for s in row
    )
    rows = study.metrics if len(first) == 1 else [study.metric]
    if sized:
        rows = [*rows, "complexity"]
    caption = (
        f"Scores of {w.listing(models)} against {w.axis_title(name)}: mean ± standard "
        f"deviation over {study.splits_text}."
    )
    if any(len(search.axes) > 1 for search in first):
        caption += (
            " At each value, the other parameters are those with the best test "
            f"{study.metric_title}."
        )
    if any(np.isnan(s.test[s.profile(name)]).any() for row in by_dataset for s in row):
        caption += " A line has a gap where no candidate was feasible, or all failed."
    return [
        Figure(
            page_key(study.key(models[0], "along"), number),
            caption,
            partial(_draw, some, name, rows),
            (min(FULL_WIDTH, 1.6 + 1.7 * len(some)), 0.95 + 0.9 * len(rows)),
        )
        for number, some in enumerate(chunks(by_dataset, _MOST_ACROSS))
    ]


def _draw(
    by_dataset: Sequence[Sequence[GridView]], name: str, rows: list[str], canvas: Canvas
) -> None:
    panels = canvas.subplots(len(rows), len(by_dataset), sharex="col", squeeze=False)
    handles: dict[str, Any] = {}
    # These are often variants of one model, so its usual colour would not tell them apart.
    looks = [{"color": c, "marker": m} for m in style.MARKERS for c in style.PALETTE]
    for column, searches in zip(panels.T, by_dataset, strict=True):
        values = list({repr(v): v for search in searches for v in search.ordered(name)}.values())
        numeric = all(search.is_numeric(name) for search in searches)
        x = dict(zip(map(repr, values), lines.place(column[-1], values, numeric), strict=True))
        for axes, row in zip(column, rows, strict=True):
            for search, look in zip(searches, looks, strict=False):
                places = [x[repr(value)] for value in search.ordered(name)]
                handles |= _curves(axes, search, name, places, row, look, len(searches) == 1)
            (lines.size_axis if row == "complexity" else lines.score_axis)(axes)
        column[0].set_title(w.fitted(searches[0].dataset, 85, 8, 2))
    first = by_dataset[0]
    units = {search.study.unit(search.model) for search in first}
    for axes, row in zip(panels[:, 0], rows, strict=True):
        size = units.pop() if len(units) == 1 and row == "complexity" else "size"
        title = size if row == "complexity" else first[0].study.scale(row).label
        axes.set_ylabel(w.fitted(title, 68, 7.5, 2))
    for axes in panels[-1]:
        axes.set_xlabel(w.fitted(w.axis_title(name), 90, 7.5))
    canvas.align_ylabels(panels[:, 0])
    lines.legend(canvas, dict(sorted(handles.items(), key=lambda item: item[0] in CHOSEN)))


def _curves(
    axes: Axes,
    search: GridView,
    name: str,
    x: list[float],
    row: str,
    look: dict[str, Any],
    alone: bool,
) -> dict[str, Any]:
    along, handles = search.profile(name), {}
    if row == "complexity":
        shown = search.sizes
        lines.band(axes, x, shown[along], **look)
    else:
        factor = search.study.scale(row).factor
        shown = factor * search.mean(f"test_{row}")
        training = {"color": style.GREY if alone else look["color"], "linestyle": "--"}
        for side, each in (("train", training), ("test", look)):
            mean, std = (factor * f(f"{side}_{row}")[along] for f in (search.mean, search.std))
            label = side if alone else f"{search.model}, {side}"
            handles[label] = lines.band(axes, x, mean, std, **each)
    if row in (search.study.metric, "complexity"):
        for role, position in reversed(search.chosen.items()):
            if position in along and (alone or role == "best"):
                spot = x[along.index(position)], shown[position]
                [handles[role]] = axes.plot(*spot, ls="", zorder=4, clip_on=False, **CHOSEN[role])
    return handles
