"""Plain aligned tables on stdout, which survive a pipe and never cut a value."""

from collections.abc import Sequence

import click


def print_listing(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    numeric = [all(isinstance(row[i], int) for row in rows) for i in range(len(header))]
    lines = [header, *([f"{v:,}" if isinstance(v, int) else str(v) for v in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = zip(line, widths, numeric, strict=True)
        click.echo("  ".join(t.rjust(w) if right else t.ljust(w) for t, w, right in cells).rstrip())
