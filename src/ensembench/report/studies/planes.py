"""Sheets of square panels, each showing a model over two-dimensional data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from ensembench.core.types import Floats
from ensembench.report import style
from ensembench.report import wording as w
from ensembench.report.document import Figure
from ensembench.report.names import page_key
from ensembench.report.studies.page import (
    FONT,
    LEGEND,
    LINE,
    POINTS,
    SMALL_FONT,
    TALLEST,
    WIDTH,
    Page,
    mark,
)
from ensembench.report.studies.view import chunks
from ensembench.results.studies import FIELD_SIZE, POINT_STEPS, Record, unpack_field

CLASS_COLOURS = (style.NEGATIVE, style.POSITIVE)
SHADES = LinearSegmentedColormap.from_list("classes", ["#4C9CC9", "#FFFFFF", "#EFB23F"])
VECTOR = {"marker": "o", "color": "#555555"}
CROSS = {"marker": "x", "color": "black", "markeredgewidth": 0.4}
STAR = {"marker": "*", "color": "black", "markeredgecolor": "white", "markeredgewidth": 0.5}
FAR_STAR = {**STAR, "color": "white", "markeredgecolor": "black"}

_RING = {"marker": "o", "markeredgecolor": "black", "markeredgewidth": 0.45}
_TINTS = ("#E4F0F8", "#FDF3DC")
_PALE, _DARK = ("#9CCBE6", "#F3CD78"), ("#0066A2", "#CE7600")
_MOST_RINGS = 20
_MOST_ACROSS = 6
_MOST_FOOTERS = 4
_LARGEST_SIDE = 130.0
_LARGEST_OF_MANY = 76.0
_GAP = 4.0
_BITMAP_DPI = 150
_SHADE_STEPS = 10  # even, so that no shade spans both signs
_WEIGHT_STEPS = 3  # sizes of point for each doubling of the diameter


@dataclass(frozen=True)
class Plane:
    """One panel's square on a page, with the dataset that it shows."""

    page: Page
    left: float
    top: float
    side: float
    about: dict[str, Any]

    def regions(self, field: Record) -> None:
        """Each class's region in its tint, with the boundary between them."""
        self.page.box(self.left, self.top, self.side, self.side, facecolor=_TINTS[0], zorder=0)
        self._positive_region(field, _TINTS[1])

    def shades(self, field: Record, boundary: bool = True) -> None:
        """The output itself, from the most negative in blue to the most positive in orange."""
        values = unpack_field(field)
        reach = 1.001 * np.abs(values).max() or 1.0
        self._fill(values, np.linspace(-reach, reach, _SHADE_STEPS + 1), cmap=SHADES)
        if boundary:
            self._positive_region(field, "none")

    def points(
        self,
        vectors: Sequence[int] | None = None,
        weights: Sequence[float] | None = None,
        outlined: bool = False,
    ) -> None:
        """A point's area follows its weight, of which 1 is the mean.

        `vectors` are dark, and the other points pale. Only a few vectors get a ring too, since
        hundreds of rings would bury the boundary.
        """
        places = self._places(self.about["points"])
        classes = np.array(list(self.about["classes"]), dtype=int)
        kept = np.isin(np.arange(len(places)), vectors or ())
        scales = np.sqrt(np.clip(np.ones(len(places)) if weights is None else weights, 0.12, 16))
        scales = 2 ** (np.rint(_WEIGHT_STEPS * np.log2(scales)) / _WEIGHT_STEPS)
        few = kept.sum() <= _MOST_RINGS
        for vector, scale, label in sorted(set(zip(kept, scales, classes, strict=True))):
            ring = vector and few
            colours = CLASS_COLOURS if not vectors else _DARK if vector else _PALE
            self.page.marks(
                places[(kept == vector) & (scales == scale) & (classes == label)],
                color=colours[label],
                markersize=round(self._dot * scale + 1.4 * ring + 0.7 * outlined, 1),
                zorder=2.6 if ring else 2.3 if vector else 2.2,
                **(_RING if ring or outlined else {"marker": "o", "markeredgewidth": 0}),
            )

    def crosses(self, rows: Sequence[int]) -> None:
        places = self._places(self.about["points"])[list(rows)]
        self.page.marks(places, markersize=1.1 * self._dot, **CROSS)

    def star(self, point: Sequence[int]) -> None:
        """A point outside the panel is shown hollow, where the line to it crosses the edge."""
        offset = np.array(point) - POINT_STEPS / 2
        inside = np.abs(offset).max() <= POINT_STEPS / 2
        if not inside:
            offset *= 0.46 * POINT_STEPS / np.abs(offset).max()
        places = self._places([offset + POINT_STEPS / 2])
        self.page.marks(places, markersize=11, **(STAR if inside else FAR_STAR))

    @property
    def _dot(self) -> float:
        return float(np.clip(0.43 * self.side / np.sqrt(len(self.about["points"])), 1.3, 5.0))

    def _places(self, steps: Any) -> Floats:
        x, y = self.side * np.array(steps).T / POINT_STEPS
        return np.column_stack([self.left + x, self.top + self.side - y])

    def _positive_region(self, field: Record, colour: str) -> None:
        values = unpack_field(field)
        if values.max() > 0:
            # An output of exactly 0 is a vote for the negative class.
            levels = [values[values > 0].min() / 100, 2 * values.max()]
            [outline] = self._fill(values, levels, colors=[colour]).get_paths()
            # Above the points, which would hide it.
            line = PathPatch(outline, fill=False, ec="black", lw=0.6, joinstyle="round", zorder=2.4)
            self.page.axes.add_artist(line)

    def _fill(self, values: Floats, levels: Any, **look: Any) -> Any:
        steps = np.linspace(0, self.side, FIELD_SIZE)
        across, down = self.left + steps, self.top + self.side - steps
        filled = self.page.axes.contourf(across, down, values, levels=levels, **look)
        filled.set_paths([_thinned(path) for path in filled.get_paths()])
        self.page.axes.set(xlim=(0, self.page.width), ylim=(self.page.height, 0))
        return filled


@dataclass(frozen=True)
class Panel:
    """Without `paint`, the square holds the `message`: why there is no model."""

    about: dict[str, Any]
    title: str
    footer: str = ""
    paint: Callable[[Plane], None] | None = None
    message: str = ""


@dataclass(frozen=True)
class Band:
    """A row of panels."""

    label: str
    panels: Sequence[Panel]


def sheets(
    key: str, caption: str, bands: Sequence[Band], legend: Sequence[tuple[Any, str]] = ()
) -> list[Figure]:
    """As many figures as the bands need. `legend` holds looks of marks, with their meanings."""
    rows = [
        Band(band.label, panels) for band in bands for panels in chunks(band.panels, _MOST_ACROSS)
    ]
    if not rows:
        return []
    layout = _Layout(rows)
    shown = [panel.about for row in rows for panel in row.panels]
    drawn = max(len(about["points"]) for about in shown)
    if any(about["fitted_rows"] > drawn for about in shown):
        caption += f" At most {drawn:,} of a dataset’s points are drawn; counts are of all."
    tallest_row = layout.height(rows[:1]) - LEGEND + (layout.titles + _MOST_FOOTERS) * LINE
    fits = layout.height(rows) <= TALLEST
    pages = [rows] if fits else list(chunks(rows, int((TALLEST - LEGEND) // tallest_row)))
    return [
        Figure(
            page_key(key, number),
            f"Continued. {caption}" if number else caption,
            partial(layout.draw, some, legend),
            (layout.width / POINTS, layout.height(some) / POINTS),
        )
        for number, some in enumerate(pages)
    ]


class _Layout:
    def __init__(self, rows: Sequence[Band]) -> None:
        across = max(len(row.panels) for row in rows)
        panels = [panel for row in rows for panel in row.panels]
        room = (WIDTH - 2 * LINE - _GAP) / across - _GAP
        largest = _LARGEST_SIDE if len(panels) <= _MOST_ACROSS else _LARGEST_OF_MANY
        self.side = float(int(min(room, largest)))
        self.labels = self._lines([row.label for row in rows], FONT, 2)
        self.titles = self._lines([panel.title for panel in panels], FONT, 3)
        used = self.labels * LINE + _GAP + across * (self.side + _GAP)
        # The legend needs its width, however few the panels.
        self.width = max(used, 0.8 * WIDTH)
        self.left = (self.width - used) / 2 + self.labels * LINE + _GAP

    def height(self, rows: Sequence[Band]) -> float:
        titled = sum(_has_new_titles(rows, place) for place in range(len(rows)))
        return titled * (self.titles * LINE + 2) + sum(map(self._row_height, rows)) + LEGEND

    def draw(self, rows: Sequence[Band], legend: Sequence[tuple[Any, str]], canvas: Canvas) -> None:
        # For the web page's bitmap of this figure alone: thousands of dots compress badly.
        rcParams["savefig.dpi"] = _BITMAP_DPI
        page, side, top = Page(canvas), self.side, 2.0
        for place, row in enumerate(rows):
            if titled := _has_new_titles(rows, place):
                top += self.titles * LINE + 2
            label = w.fitted(row.label, side, FONT, self.labels)
            page.text(self.left - 3, top + side / 2, label, rotation=90, ha="right", ma="center")
            for column, panel in enumerate(row.panels):
                left = self.left + column * (side + _GAP)
                middle = left + side / 2
                if titled:
                    title = w.fitted(panel.title, side, FONT, self.titles)
                    page.text(middle, top - 2, title, va="bottom")
                if panel.paint is None:
                    page.text(middle, top + side / 2, panel.message)
                else:
                    panel.paint(Plane(page, left, top, side, panel.about))
                page.box(left, top, side, side, zorder=3)
                footer = w.fitted(panel.footer, side, SMALL_FONT, _MOST_FOOTERS)
                page.text(middle, top + side + 2, footer, va="top", size=SMALL_FONT)
            top += self._row_height(row)
        classes = zip(CLASS_COLOURS, ("negative class", "positive class"), strict=True)
        entries = [({"marker": "o", "color": colour}, name) for colour, name in classes]
        page.legend([(mark(**look), name) for look, name in (*entries, *legend)])

    def _row_height(self, row: Band) -> float:
        footers = self._lines([panel.footer for panel in row.panels], SMALL_FONT, _MOST_FOOTERS)
        return self.side + footers * LINE + _GAP

    def _lines(self, texts: Sequence[str], font: float, most: int) -> int:
        return max(w.fitted(text, self.side, font, most).count("\n") + 1 for text in texts)


def _has_new_titles(rows: Sequence[Band], place: int) -> bool:
    titles = [[panel.title for panel in row.panels] for row in rows[max(0, place - 1) : place + 1]]
    return any(titles[-1]) and (place == 0 or titles[0] != titles[1])


def _thinned(path: Path) -> Path:
    """Without the vertices that lie on a straight stretch."""
    if len(path) < 3:
        return path
    path.should_simplify, path.simplify_threshold = True, 0.08
    thinned = path.cleaned(simplify=True)
    return Path(np.round(np.asarray(thinned.vertices)[:-1], 1), np.asarray(thinned.codes)[:-1])
