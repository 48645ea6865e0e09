"""Splitting a table into panels that fit the page, at a size that can be read."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from ensembench.report.document import Cell, Column, Table, cells, plain
from ensembench.report.render.fonts import em_width


@dataclass(frozen=True)
class Page:
    """The room for a table, in any one unit of width, and in lines."""

    width: float
    lines: float
    gap: float  # between two columns
    widest: float  # a name that is wider is wrapped
    narrowest: float  # prose is not wrapped tighter
    measure: Callable[[Cell], float]
    smallest: float = 1  # the scale at which its type is 7 points; 1 where nothing can shrink


@dataclass(frozen=True)
class Panel:
    """`widths` has a number for each column that must wrap, and None for the others.

    They, `gap` and `width` are at full size, before `scale`. A `turned` heading reads upwards.
    """

    columns: list[Column]
    widths: list[float | None]
    rows: list[list[Cell]]
    footer: list[list[Cell]]
    turned: list[bool]
    gap: float
    width: float
    scale: float


def points(cell: Cell) -> float:
    """The width of a cell set in 8 points, with some margin for error."""
    return _width(plain(cell.text)) * (1.15 if cell.bold else 1)


@lru_cache(maxsize=20_000)
def _width(text: str) -> float:
    return 8.6 * sum(map(em_width, text))


WIDEST_WORD = 200  # in prose, a wider word may be broken anywhere
PAPER = Page(width=468, lines=52, gap=9, widest=125, narrowest=110, measure=points, smallest=0.88)
_DENSE, _DENSE_MARKED = 0.5, 0.8  # of the usual gap between columns, in which marks stand
_TURNED_LINES = 6


def panels(table: Table, page: Page = PAPER) -> list[Panel]:
    """The fewest panels, and among those the most comfortable.

    To save one, headings are wrapped; then the type shrinks, to 7 points at the least; then the
    columns close up; and at last the headings are turned.
    """
    header = [Cell(column.header) for column in table.columns]
    rows, footer = [cells(row) for row in table.rows], [cells(row) for row in table.footer]
    body = [max((page.measure(r[i]) for r in rows + footer), default=0) for i in range(len(header))]
    natural = [max(page.measure(cell), width) for cell, width in zip(header, body, strict=True)]
    loose, wrapped, upright, turnable = [], [], [], []
    for i, column in enumerate(table.columns):
        loose.append(min(natural[i], page.narrowest if column.wrap else page.widest))
        words = 1.05 * max(body[i], *map(page.measure, _words(header[i])))
        wrapped.append(loose[i] if i < table.stub else min(loose[i], words))
        turns = i >= table.stub and not column.wrap and natural[i] <= page.widest
        turnable.append(turns)
        upright.append(max(body[i], page.gap) if turns else wrapped[i])
    layouts = [(loose, page), (wrapped, page)]
    if page.smallest < 1:
        marked = any(cell.mark for row in rows for cell in row)
        small = replace(page, width=page.width / page.smallest)
        dense = replace(small, gap=page.gap * (_DENSE_MARKED if marked else _DENSE))
        layouts += [(wrapped, small), (wrapped, dense), (upright, page), (upright, dense)]
    least, room = min(layouts, key=lambda way: len(_column_groups(way[0], table.stub, way[1])))
    turned = [least is upright and turns for turns in turnable]
    if any(turned):
        natural = [least[i] if turned[i] else width for i, width in enumerate(natural)]
        room = replace(room, lines=room.lines - _TURNED_LINES)
    room, groups = replace(room, width=page.width), _column_groups(least, table.stub, room)
    # Once headings wrap, all of them do, or the columns of numbers would be uneven.
    wanted = [
        natural[i] if column.wrap or least[i] == loose[i] else least[i]
        for i, column in enumerate(table.columns)
    ]
    given = [_share([least[i] for i in g], [wanted[i] for i in g], room) for g in groups]
    spans = [sum(widths) + room.gap * (len(widths) - 1) for widths in given]
    scale = min(1, max(page.smallest, page.width / max(*spans, 1)))
    found = []
    for group, shares, span in zip(groups, given, spans, strict=True):
        widths = [w if w < natural[i] else None for i, w in zip(group, shares, strict=True)]
        foot = [[row[i] for i in group] for row in footer]
        runs = _row_groups([[row[i] for i in group] for row in rows], shares, room)
        columns, look = [table.columns[i] for i in group], [turned[i] for i in group]
        found += [
            Panel(
                columns, widths, run, foot if run is runs[-1] else [], look, room.gap, span, scale
            )
            for run in runs
        ]
    return found


def _words(cell: Cell) -> list[Cell]:
    return [Cell(word) for word in re.split(r" (?!\+)", plain(cell.text))]


def breakable(text: str, width: float) -> str:
    """The text, with a zero-width space between the letters of a word that is too wide."""
    if len(text) * 10 < width:
        return text
    words = re.split(r"(\s)", text)
    return "".join("\u200b".join(w) if _width(w) > width else w for w in words)


def _column_groups(widths: Sequence[float], stub: int, page: Page) -> list[list[int]]:
    """As few groups as fit, and then as even as can be."""
    room = page.width + page.gap - sum(width + page.gap for width in widths[:stub])

    def fill(most: int) -> list[list[int]]:
        groups: list[list[int]] = [[]]
        for column in range(stub, len(widths)):
            needed = sum(widths[i] + page.gap for i in [*groups[-1], column])
            if groups[-1] and (needed > room or len(groups[-1]) == most):
                groups.append([])
            groups[-1].append(column)
        return groups

    fewest = len(fill(len(widths)))
    even = next(g for most in range(1, len(widths) + 1) if len(g := fill(most)) == fewest)
    return [[*range(stub), *group] for group in even]


def _share(least: list[float], natural: list[float], page: Page) -> list[float]:
    """Give the spare room to the wrapped columns, those that need least first."""
    spare = max(0.0, page.width - sum(least) - page.gap * (len(least) - 1))
    given = list(least)
    short = [i for i in range(len(least)) if natural[i] > least[i]]
    for served, i in enumerate(sorted(short, key=lambda i: natural[i] - least[i])):
        given[i] = min(natural[i], least[i] + spare / (len(short) - served))
        spare -= given[i] - least[i]
    return given


def _row_groups(rows: list[list[Cell]], widths: list[float], page: Page) -> list[list[list[Cell]]]:
    def lines(cell: Cell, width: float) -> int:
        needed = page.measure(cell)
        return 1 if needed <= width else math.ceil(1.1 * needed / width)

    heights = [max(map(lines, row, widths)) for row in rows]
    if sum(heights) <= page.lines:
        return [rows]
    target = sum(heights) / math.ceil(sum(heights) / page.lines)
    groups: list[list[list[Cell]]] = [[]]
    used = 0
    for row, height in zip(rows, heights, strict=True):
        if groups[-1] and (used >= target or used + height > page.lines):
            groups.append([])
            used = 0
        groups[-1].append(row)
        used += height
    return groups
