"""How large a table may be."""

import numpy as np

from ensembench.core.errors import InputError

# Of a file, and also of what it holds when unzipped.
MOST_BYTES = 2**30
MOST_ROWS = 10_000_000
MOST_COLUMNS = 100_000
MOST_CELLS = 100_000_000
MOST_CLASSES = 100
# A file is read in pieces of about this size.
PIECE_CELLS = 200_000
# Tree models work in single precision.
LARGEST_NUMBER = float(np.finfo(np.float32).max)


def check_shape(where: str, rows: int, columns: int) -> None:
    for count, limit, what in (
        (columns, MOST_COLUMNS, "columns"),
        (rows, MOST_ROWS, "rows"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"{where} has {count:,} {what} or more, and the limit is {limit:,}.")


def piece_rows(columns: int) -> int:
    # With fewer rows, the work per column would outweigh the work per cell.
    return max(PIECE_CELLS // max(columns, 1), PIECE_CELLS // 1000, 1)


def check_unzipped(where: str, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"{where} unzips to more than the limit of {MOST_BYTES:,} bytes.")
