"""The critical-difference diagram, and the labels and legends that figures share."""

import math
import textwrap
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D

from ensembench.analysis.ranking import Ranking
from ensembench.report import style
from ensembench.report.document import FULL_WIDTH, Figure
from ensembench.report.render.fonts import figure_width

# In inches, with y running down from the axis.
_LINE, _ROW_GAP, _BAR, _ABOVE = 0.125, 0.035, 0.065, 0.55
_LEAST_AXIS = 2.4
_LEGEND_LINES = 26
_ROW_LABEL = 2.0


def wrapped(name: str, inches: float = 1.5) -> str:
    """A long name on several lines, with none of it lost."""
    tries = ("\n".join(textwrap.wrap(name, letters)) for letters in range(len(name), 0, -1))
    return next((label for label in tries if label and _inches(label) <= inches), name)


def label_rows(axes: Axes, names: Iterable[str]) -> range:
    """Give the plot a row for each name, from the top down, and return where they lie."""
    labels = [wrapped(name, _ROW_LABEL) for name in names]
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.locator_params(axis="x", nbins=4)
    axes.grid(axis="x")
    return range(len(labels))


def rows_height(names: Iterable[str]) -> float:
    """The inches that a plot needs for such rows."""
    lines = [wrapped(name, _ROW_LABEL).count("\n") + 1 for name in names]
    return 0.65 + len(lines) * (0.05 + 0.115 * max(lines))


def legend(canvas: Canvas, *groups: Mapping[str, Mapping[str, Any]]) -> None:
    """To the right of the plots: each label with its look."""
    gap: tuple[str, Mapping[str, Any]] = ("", {})
    entries = [entry for group in groups if group for entry in (gap, *group.items())][1:]
    handles = [Line2D([], [], **{"linestyle": "", "ms": 5, **look}) for _, look in entries]
    labels = [wrapped(label) for label, _ in entries]
    columns = 1 if _lines(labels) <= _LEGEND_LINES else 2
    canvas.legend(
        handles,
        labels,
        loc="outside right upper",
        ncols=columns,
        labelspacing=0.35,
        handletextpad=0.2,
    )


def legend_height(labels: Iterable[str], least: float) -> float:
    """The inches that a figure needs for such a `legend`."""
    lines = _lines(map(wrapped, labels))
    return min(8.3, max(least, 0.3 + 0.14 * lines / (1 if lines <= _LEGEND_LINES else 2)))


def _lines(labels: Iterable[str]) -> int:
    return sum(label.count("\n") + 1 for label in labels)


def critical_difference_diagram(
    ranking: Ranking, key: str, subject: str, test: str = "Wilcoxon signed-rank tests"
) -> Figure:
    """For a ranking that is `testable`. `subject` is what was ranked by, such as "F1"."""
    order = ranking.order
    half = math.ceil(len(order) / 2)
    sides = order[:half], order[half:][::-1]
    labels = {m: wrapped(f"{m} ({ranking.average_ranks[m]:.2f})", 1.85) for m in order}
    lanes = _lanes(ranking)
    top = 0.14 + _BAR * (max(lanes, default=0) + 1)
    depths = {}
    bottom = top
    for side in sides:
        heights = [_LINE * (labels[model].count("\n") + 1) + _ROW_GAP for model in side]
        for model, height, end in zip(side, heights, accumulate(heights), strict=True):
            depths[model] = top + end - height / 2
        bottom = max(bottom, top + sum(heights))
    left, right = (0.16 + max(_inches(labels[model]) for model in side) for side in sides)
    width = min(FULL_WIDTH, left + right + max(_LEAST_AXIS, 0.3 * len(order)))

    def x(rank: float) -> float:
        return left + (width - left - right) * (rank - 1) / (len(order) - 1)

    def draw(canvas: Canvas) -> None:
        canvas.set_layout_engine("none")
        axes = canvas.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(bottom + 0.03, -_ABOVE))
        axes.set_axis_off()
        _draw_scale(axes, [x(rank) for rank in range(1, len(order) + 1)], ranking)
        for side, end, align in zip(
            sides, (left - 0.08, width - right + 0.08), (-1, 1), strict=True
        ):
            for model in side:
                at, depth = x(ranking.average_ranks[model]), depths[model]
                axes.plot([at, at, end], [0, depth, depth], color="#555555", linewidth=0.6)
                anchor = "left" if align > 0 else "right"
                axes.text(end + 0.04 * align, depth, labels[model], ha=anchor, va="center")
        for group, lane in zip(ranking.groups, lanes, strict=True):
            start, stop = (x(ranking.average_ranks[group[i]]) for i in (0, -1))
            ends, depth = [start - 0.012, stop + 0.012], 0.1 + _BAR * lane
            axes.plot(ends, [depth] * 2, color=style.BLUE, linewidth=2.4, solid_capstyle="butt")

    caption = (
        f"Average ranks by {subject} over {len(ranking.scores)} datasets, the best on the left. "
        f"A bar joins models of which no two differ significantly ({test} with Holm’s correction, "
        "5%). Nemenyi’s critical difference (CD) is given for scale only."
    )
    if not ranking.can_reject:
        caption += " With so few datasets, no scores could have made a pair differ."
    return Figure(key, caption, draw, (round(width, 2), round(_ABOVE + bottom + 0.03, 2)))


def _inches(label: str) -> float:
    return max(map(figure_width, label.split("\n"))) * float(style.RC["font.size"]) / 72


def _lanes(ranking: Ranking) -> list[int]:
    """A line for each bar. Bars that are well apart share one."""
    ranks, clearance = ranking.average_ranks, 0.05 * len(ranking.order)
    ends: list[float] = []
    lanes = []
    for group in ranking.groups:
        free = (i for i, end in enumerate(ends) if end + clearance < ranks[group[0]])
        lanes.append(next(free, len(ends)))
        ends[lanes[-1] : lanes[-1] + 1] = [ranks[group[-1]]]
    return lanes


def _draw_scale(axes: Axes, ticks: list[float], ranking: Ranking) -> None:
    step = ticks[1] - ticks[0]
    every = next(n for n in (1, 2, 5, 10, 50, 100, len(ticks)) if n * step >= 0.17)
    axes.hlines(0, ticks[0], ticks[-1], color=style.BLACK, linewidth=0.8)
    axes.vlines(ticks, -0.04, 0, color=style.BLACK, linewidth=0.8)
    for rank, at in enumerate(ticks, 1):
        if rank % every == 0 or (rank == 1 and every > 2):
            axes.text(at, -0.06, str(rank), ha="center", va="bottom", fontsize=7)
    difference = ranking.critical_difference or 0
    label = f"CD = {difference:.2f}"
    end = ticks[0] + difference * step
    if end <= ticks[-1]:
        axes.hlines(-0.3, ticks[0], end, color=style.BLACK, linewidth=0.8)
        axes.vlines([ticks[0], end], -0.33, -0.27, color=style.BLACK, linewidth=0.8)
    else:
        label += ", longer than the axis"
    axes.text(ticks[0], -0.36, label, va="bottom", fontsize=7)
