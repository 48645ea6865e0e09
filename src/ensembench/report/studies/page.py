"""Figures of many small panels, laid out by hand in points on one pair of axes.

A pair of axes for each panel would take several times as long to draw. Coordinates are rounded to
a fifth of a point, which no eye sees, and which halves the file.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from ensembench.core.types import Floats
from ensembench.report import style
from ensembench.report.document import FULL_WIDTH

POINTS = 72
WIDTH = FULL_WIDTH * POINTS
TALLEST = 8.0 * POINTS
FONT, SMALL_FONT = 7.0, 6.3
LINE = 8.0
LEGEND = 15.0

_STEPS_PER_POINT = 5


class Page:
    """The origin is at the top left, and y goes down."""

    def __init__(self, canvas: Canvas) -> None:
        canvas.set_layout_engine("none")
        self._canvas = canvas
        self._marks: dict[str, Line2D] = {}
        self.width, self.height = canvas.get_size_inches() * POINTS
        self.axes = canvas.add_axes((0, 0, 1, 1), xlim=(0, self.width), ylim=(self.height, 0))
        self.axes.set_axis_off()

    def text(self, x: float, y: float, text: str, **look: Any) -> None:
        self.axes.text(x, y, text, **{"ha": "center", "va": "center", "size": FONT, **look})

    def box(self, x: float, y: float, width: float, height: float, **look: Any) -> None:
        usual = {"facecolor": "none", "edgecolor": style.BLACK, "linewidth": 0.5, "clip_on": False}
        self.axes.add_artist(Rectangle((x, y), width, height, **{**usual, **look}))

    def marks(self, places: Floats, **look: Any) -> None:
        """All the marks of one look are one artist, in an order that compresses well."""
        if not len(places):
            return
        if (name := repr(look)) not in self._marks:
            self._marks[name] = Line2D([], [], ls="", clip_on=False, **{"zorder": 2.5, **look})
            self.axes.add_artist(self._marks[name])
        x, y = snapped(places).T
        order, line = np.lexsort((x, y)), self._marks[name]
        line.set_data(np.append(line.get_xdata(), x[order]), np.append(line.get_ydata(), y[order]))

    def legend(self, entries: Sequence[tuple[Any, str]]) -> None:
        """In the last `LEGEND` points of the page."""
        handles, labels = zip(*entries, strict=True)
        self._canvas.legend(
            handles, labels, loc="lower center", ncols=len(labels), borderaxespad=0,
            handletextpad=0.4, handlelength=1.2, columnspacing=1.4,
        )  # fmt: skip


def snapped(coordinates: Any) -> Floats:
    rounded: Floats = np.round(np.asarray(coordinates) * _STEPS_PER_POINT) / _STEPS_PER_POINT
    return rounded


def mark(**look: Any) -> Line2D:
    """A legend's sample of `Page.marks`."""
    return Line2D([], [], ls="", **look)
