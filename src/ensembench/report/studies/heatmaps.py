"""A grid over two parameters: training and test scores, and the model's size, by dataset."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Patch

from ensembench.core.types import Floats
from ensembench.report import style
from ensembench.report import wording as w
from ensembench.report.document import Figure
from ensembench.report.names import page_key
from ensembench.report.studies.page import FONT, LEGEND, POINTS, SMALL_FONT, WIDTH, Page, mark
from ensembench.report.studies.search import GridView
from ensembench.report.studies.view import StudyView, chunks

CHOSEN: dict[str, dict[str, Any]] = {
    "best": {"marker": "*", "markersize": 7.5, "color": "white", "mec": "black", "mew": 0.6},
    "simplest": {"marker": "o", "markersize": 6, "mfc": "none", "mec": style.VERMILION, "mew": 1.2},
}

_LEFT, _TOP, _BOTTOM, _GAP, _BAR = 56.0, 22.0, 33.0, 4.0, 20.0
_TALLEST = 56.0
_MOST_ROWS, _MOST_TICKS = 6, 6
_EMPTY = "#EEEEEE"
_SIZES = "Purples"
_VOID = {"infeasible": "x", "degenerate": ".", "failed": "_"}


def heatmaps(searches: Sequence[GridView]) -> list[Figure]:
    """For one model's searches, each over the same two parameters."""
    study, model = searches[0].study, searches[0].model
    columns = [f"{side}_{metric}" for side in ("train", "test") for metric in study.metrics]
    sized = any("simplest" in search.chosen for search in searches)
    count = len(columns) + sized
    side = float(int((WIDTH - _LEFT - _BAR * (len(_runs(study, columns)) + sized)) / count - _GAP))
    caption = (
        f"Mean scores of {model} over {study.splits_text}, on the training and on the test rows"
        f"{f', and its mean number of {study.unit(model)}' if sized else ''}. Each bar is the "
        "scale of the panels to its left; scores worse than a scale have its darkest colour."
    )
    figures = []
    for number, some in enumerate(chunks(searches, _MOST_ROWS)):
        height = _TOP + len(some) * (min(side, _TALLEST) + _GAP) + _BOTTOM + LEGEND
        key, draw = page_key(study.key(model), number), partial(_draw, some, columns, sized, side)
        figures.append(Figure(key, caption, draw, (WIDTH / POINTS, height / POINTS)))
    return figures


class _Map:
    """Where one search's candidates lie in a panel."""

    def __init__(
        self, page: Page, search: GridView, top: float, width: float, height: float
    ) -> None:
        self.page, self.search = page, search
        self.top, self.width, self.height = top, width, height
        self.up, self.across = sorted(search.axes, key=lambda name: name in ("sigma", "gamma"))
        self.columns, self.rows = search.ordered(self.across), search.ordered(self.up)[::-1]
        self.positions = np.array(
            [
                [
                    np.argmax(search.where(self.up, y) & search.where(self.across, x))
                    for x in self.columns
                ]
                for y in self.rows
            ]
        )
        self.step = np.array([width / len(self.columns), height / len(self.rows)])

    def colour(self, left: float, values: Floats, **scale: Any) -> None:
        page, search = self.page, self.search
        page.box(left, self.top, self.width, self.height, facecolor=_EMPTY, zorder=0, linewidth=0)
        x = np.round(np.linspace(left, left + self.width, len(self.columns) + 1), 1)
        y = np.round(np.linspace(self.top, self.top + self.height, len(self.rows) + 1), 1)
        page.axes.pcolormesh(x, y, np.ma.masked_invalid(values[self.positions]), **scale)
        page.box(left, self.top, self.width, self.height, zorder=2)
        for cause, mask in search.voids.items():
            self.marks(left, mask, marker=_VOID[cause], markersize=3, color=style.GREY, mew=0.6)

    def marks(self, left: float, mask: Any, **look: Any) -> None:
        cells = np.argwhere(mask[self.positions])[:, ::-1]
        self.page.marks((cells + 0.5) * self.step + (left, self.top), zorder=4, **look)

    def choices(self, left: float) -> None:
        for role, position in reversed(self.search.chosen.items()):
            self.marks(left, np.arange(self.positions.size) == position, **CHOSEN[role])

    def outline(self, left: float) -> None:
        inside = np.pad(self.search.admissible[self.positions], 1)
        level = [[(c - 1, r), (c, r)] for r, c in np.argwhere(inside[1:] != inside[:-1])]
        upright = [[(c, r - 1), (c, r)] for r, c in np.argwhere(inside[:, 1:] != inside[:, :-1])]
        edges = [np.array(edge) * self.step + (left, self.top) for edge in level + upright]
        for colour, width in (("white", 1.6), ("black", 0.7)):
            lines = LineCollection(edges, colors=colour, linewidths=width, capstyle="projecting")
            self.page.axes.add_collection(lines, autolim=False).set_zorder(3)

    def label_rows(self, left: float) -> None:
        for place, text in _ticks(self.rows):
            y = self.top + (place + 0.5) * self.step[1]
            self.page.text(left - 2, y, text, ha="right", size=SMALL_FONT)
        middle = self.top + self.height / 2
        self.page.text(
            left - 31, middle, w.fitted(w.symbol(self.up), self.height, FONT), rotation=90
        )
        name = w.fitted(self.search.dataset, self.height, FONT, 2)
        self.page.text(left - 46, middle, name, rotation=90, ma="center")

    def label_columns(self, left: float) -> None:
        bottom = self.top + self.height
        for place, text in _ticks(self.columns):
            x = left + (place + 0.5) * self.step[0]
            self.page.text(x, bottom + 2, text, va="top", rotation=90, size=SMALL_FONT)
        name = w.fitted(w.symbol(self.across), self.width, FONT)
        longest = max(len(text) for _, text in _ticks(self.columns))
        self.page.text(left + self.width / 2, bottom + 9 + 3.7 * longest, name)

    def bar(self, left: float, colours: str, ends: Sequence[str]) -> None:
        y = np.linspace(self.top + self.height, self.top, 17)
        self.page.axes.pcolormesh([left, left + 3.5], y, np.arange(16.0)[:, None], cmap=colours)
        self.page.box(left, self.top, 3.5, self.height, linewidth=0.3, zorder=2)
        for at, text, anchor in zip(y[[0, 8, -1]], ends, ("bottom", "center", "top"), strict=True):
            self.page.text(left + 5, at, text, ha="left", va=anchor, size=SMALL_FONT)


def _draw(
    searches: Sequence[GridView], columns: list[str], sized: bool, side: float, canvas: Canvas
) -> None:
    page, study, height = Page(canvas), searches[0].study, min(side, _TALLEST)
    bars = [run.stop for run in _runs(study, columns)]
    lefts = [
        _LEFT + at * (side + _GAP) + _BAR * sum(end <= at for end in bars)
        for at in range(len(columns) + 1)
    ]
    titles = [
        f"{name.partition('_')[0]}\n{study.scale(name.partition('_')[2]).label}" for name in columns
    ]
    if sized:
        titles.append(study.unit(searches[0].model))
    for left, title in zip(lefts, titles, strict=False):
        page.text(left + side / 2, _TOP - 3, w.fitted(title, side + 4, FONT, 2), va="bottom")
    for row, search in enumerate(searches):
        panel = _Map(page, search, _TOP + row * (height + _GAP), side, height)
        _draw_row(panel, columns, lefts, sized)
        for left in lefts[: len(titles)] if search is searches[-1] else ():
            panel.label_columns(left)
    page.axes.set(xlim=(0, page.width), ylim=(page.height, 0))
    entries: list[tuple[Any, str]] = [(mark(**CHOSEN["best"]), "best")]
    if sized:
        entries.append((mark(**CHOSEN["simplest"]), "simplest within one standard error"))
    entries.append((Patch(facecolor="none", edgecolor="black", linewidth=0.9), "admissible"))
    for state, marker in _VOID.items():
        if any(search.voids[state].any() for search in searches):
            entries.append((mark(marker=marker, color=style.GREY), state))
    page.legend(entries)


def _runs(study: StudyView, columns: list[str]) -> list[slice]:
    """The columns that share a scale. On that of training, test scores would all look alike."""

    def kind(place: int) -> tuple[str, bool]:
        side, _, metric = columns[place].partition("_")
        return side, study.scale(metric).metric.percent

    runs = (list(places) for _, places in groupby(range(len(columns)), kind))
    return [slice(run[0], run[-1] + 1) for run in runs]


def _draw_row(panel: _Map, columns: list[str], lefts: list[float], sized: bool) -> None:
    search = panel.search
    for run in _runs(search.study, columns):
        scale = search.study.scale(columns[run][0].partition("_")[2])
        scores = {column: scale.factor * search.mean(column) for column in columns[run]}
        known = np.concatenate([values[~np.isnan(values)] for values in scores.values()])
        # The differences that matter are near the best, so the worst cells do not set the scale.
        shares = [0, 0.85] if scale.metric.lower_is_better else [0.15, 1]
        low, high = np.quantile(known, shares) if len(known) else (0, scale.factor)
        if scale.metric.percent:
            low, high = np.floor(low), np.ceil(high)
            low = min(low - (high - low) % 2, high - 2)
        colours = style.reversed_if(scale.metric.lower_is_better, style.SEQUENTIAL)
        for left, (column, values) in zip(lefts[run], scores.items(), strict=True):
            panel.colour(left, values, norm=Normalize(low, high), cmap=colours)
            if column == f"test_{search.study.metric}":
                panel.outline(left)
                panel.choices(left)
        ends = (low, (low + high) / 2, high)
        texts = [w.fixed(e, 0) if scale.metric.percent else w.value(float(e), 2) for e in ends]
        panel.bar(lefts[run][-1] + panel.width + 3, colours, texts)
    panel.label_rows(lefts[0])
    if sized:
        sizes = search.sizes[~np.isnan(search.sizes)]
        least, most = (sizes.min(), sizes.max()) if len(sizes) else (0.0, 1.0)
        norm = LogNorm(least, most) if 0 < least < most else Normalize(least, max(most, least + 1))
        panel.colour(lefts[-1], search.sizes, norm=norm, cmap=_SIZES)
        panel.choices(lefts[-1])
        panel.bar(
            lefts[-1] + panel.width + 3,
            _SIZES,
            [w.amount(float(norm.inverse(at))) for at in (0, 0.5, 1)],
        )


def _ticks(values: Sequence[Any]) -> list[tuple[int, str]]:
    """The first and the last, and evenly spaced ones between."""
    last = len(values) - 1
    stride = -(-last // (_MOST_TICKS - 1))
    stride = next((each for each in (stride, stride + 1) if last % each == 0), stride)
    texts = (w.value(value, 2) for value in values)
    return [(i, w.fitted(text, 26, SMALL_FONT)) for i, text in enumerate(texts) if i % stride == 0]
