"""Splitting a table into panels that fit the page, at a size that can be read."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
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


@dataclass(frozen=True)
class Panel:
    """`widths` has a number for each column that must wrap, and None for the others."""

    columns: list[Column]
    widths: list[float | None]
    rows: list[list[Cell]]
    footer: list[list[Cell]]


def points(cell: Cell) -> float:
    """The width of a cell set in 8 points, with some margin for error."""
    return _width(plain(cell.text)) * (1.15 if cell.bold else 1)


@lru_cache(maxsize=20_000)
def _width(text: str) -> float:
    return 8.6 * sum(map(em_width, text))


WIDEST_WORD = 200  # in prose, a wider word may be broken anywhere
PAPER = Page(width=468, lines=52, gap=9, widest=125, narrowest=110, measure=points)


def panels(table: Table, page: Page = PAPER) -> list[Panel]:
    header = [Cell(column.header) for column in table.columns]
    rows, footer = [cells(row) for row in table.rows], [cells(row) for row in table.footer]
    natural = [max(map(page.measure, col)) for col in zip(header, *rows, *footer, strict=True)]
    least = [
        min(width, page.narrowest if column.wrap else page.widest)
        for column, width in zip(table.columns, natural, strict=True)
    ]
    groups = _column_groups(least, table.stub, page)
    if len(groups) > 1:  # headers on two lines may save a panel
        tight = least[: table.stub] + [
            min(
                least[i],
                1.05 * max(map(page.measure, [*_words(header[i]), *(r[i] for r in rows + footer)])),
            )
            for i in range(table.stub, len(header))
        ]
        if len(fewer := _column_groups(tight, table.stub, page)) < len(groups):
            least, groups = tight, fewer
    found = []
    for group in groups:
        given = _share([least[i] for i in group], [natural[i] for i in group], page)
        widths = [w if w < natural[i] else None for i, w in zip(group, given, strict=True)]
        body = [[row[i] for i in group] for row in rows]
        foot = [[row[i] for i in group] for row in footer]
        runs = _row_groups(body, given, page)
        columns = [table.columns[i] for i in group]
        found += [Panel(columns, widths, run, foot if run is runs[-1] else []) for run in runs]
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
