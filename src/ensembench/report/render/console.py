"""Blocks in the terminal. A table that is too wide is split, and no number is ever cut."""

import math
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ensembench.report import document as doc
from ensembench.report.render.panels import Page, panels

_PIPED_WIDTH = 120
_BEST = "*"  # bold type does not survive a pipe


def print_blocks(blocks: Iterable[doc.Block]) -> None:
    """Print to stdout. Figures, formulas and pseudo-code have no place there."""
    with _console() as console:
        for block in blocks:
            _print(console, block)


def print_lines(lines: Iterable[str]) -> None:
    """Never wrapped, so that a path or a command can be copied."""
    with _console() as console:
        for line in lines:
            console.print(Text(_plain(line)), soft_wrap=True)


def print_labelled(entries: Sequence[tuple[str, str]], label: str, commands: Sequence[str]) -> None:
    """Texts in a column beside their labels, and last the commands, whole, beside theirs."""
    width = max(len(each) for each, _ in [*entries, (label, "")]) + 2
    with _console() as console:
        grid = Table.grid()
        grid.add_column(width=width, style="bold")
        grid.add_column(overflow="fold")
        for each, text in entries:
            grid.add_row(f"{each}:", Text(_plain(text)))
        console.print(grid)
        for index, command in enumerate(commands):
            lead = ("" if index else f"{label}:").ljust(width)
            console.print(Text.assemble((lead, "bold"), _plain(command)), soft_wrap=True)


@contextmanager
def _console() -> Iterator[Console]:
    width = max(Console().width, 40) if sys.stdout.isatty() else _PIPED_WIDTH
    console = Console(width=width, highlight=False)
    with console.capture() as captured:
        yield console
    text = re.sub(r" +$", "", captured.get(), flags=re.MULTILINE)
    encoding = sys.stdout.encoding or "utf-8"
    sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))


def _plain(text: doc.Text) -> str:
    """Control characters in a user's names must not reach the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", doc.plain(text))


def _print(console: Console, block: doc.Block) -> None:
    match block:
        case doc.Heading():
            console.print(Text(_plain(block.text), style="bold underline"))
            console.print()
        case doc.Paragraph():
            console.print(Text(_plain(block.text)))
            console.print()
        case doc.Items():
            grid = Table.grid(padding=(0, 1))
            grid.add_column()
            grid.add_column(overflow="fold")
            for item in block.items:
                grid.add_row("-", Text(_plain(item)))
            console.print(grid)
            console.print()
        case doc.ByMetric():
            _print_table(console, block.first)
        case doc.Table():
            _print_table(console, block)


def _print_table(console: Console, table: doc.Table) -> None:
    def measure(cell: doc.Cell) -> float:
        return cell_len(_plain(cell.text))

    room = console.width
    page = Page(room - 1, math.inf, gap=2, widest=room // 2.5, narrowest=room // 3, measure=measure)
    console.print(Text(_plain(table.caption), style="bold"))
    for panel in panels(table, page):
        header = [doc.Cell(column.header) for column in panel.columns]
        columns = zip(header, *panel.rows, *panel.footer, strict=True)
        widths = [
            int(max(map(measure, cells)) if width is None else width)
            for cells, width in zip(columns, panel.widths, strict=True)
        ]
        rule = ("─" if console.encoding.startswith("utf") else "-") * (
            sum(widths) + 2 * len(widths) - 2
        )
        for index, section in enumerate(filter(None, ([header], panel.rows, panel.footer))):
            if index:
                console.print(rule, style="dim")
            for row in section:
                _print_row(console, row, panel.columns, widths)
        console.print()
    if note := _plain(table.note):
        console.print(Text(note.replace("Bold:", _BEST), style="dim"))
        console.print()


def _print_row(
    console: Console, row: list[doc.Cell], columns: list[doc.Column], widths: list[int]
) -> None:
    """Marks stand in the gap after their cell, so that the digits of a column stay in line."""
    wrapped = [
        Text(_plain(cell.text)).wrap(console, max(width, 1), overflow="fold")
        for cell, width in zip(row, widths, strict=True)
    ]
    for depth in range(max(map(len, wrapped))):
        line = Text()
        for cell, column, width, lines in zip(row, columns, widths, wrapped, strict=True):
            text = lines[depth].plain.strip() if depth < len(lines) else ""
            padding = " " * (width - cell_len(text))
            mark = "" if depth else cell.mark or (_BEST if cell.bold else "")
            padded = text + mark + padding if column.align == "left" else padding + text + mark
            line.append(padded + " " * (2 - len(mark)), style="bold" if cell.bold else "")
        line.rstrip()
        console.print(line, soft_wrap=True)
