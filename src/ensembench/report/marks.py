"""A row of a score table, for experiments and studies alike: the best, and those close to it."""

import math
from collections.abc import Callable

from ensembench.analysis.cells import Cells
from ensembench.report.document import Cell
from ensembench.report.scale import Scale

CLOSE = "†"


def score_cells(
    cells: Cells, row: str, scale: Scale, why_missing: Callable[[str], str], std: bool = True
) -> dict[str, Cell]:
    """Each method's "mean ± std" in one row, with its marks, or why it has no score."""
    best, close = cells.best(row), cells.close_to_best(row)
    stds = cells.std.loc[row].to_dict()
    shown = {}
    for name, mean in cells.mean.loc[row].items():
        if math.isnan(mean):
            shown[name] = Cell(why_missing(name))
        else:
            text = scale.spread(mean, stds[name]) if std else scale.score(mean)
            shown[name] = Cell(text, name in best, CLOSE if name in close else "", mean)
    return shown


def marks_note(best: str, cells: Cells, holm: bool) -> str:
    """The explanation of those marks. `best` is a word such as "highest"."""
    bold = f"Bold: the {best} mean."
    if all(len(splits) < 2 for splits in cells.splits.values()):
        return f"{bold} One split allows no test."
    level = "with Holm’s correction, 5%" if holm else "at 5% each"
    return (
        f"{bold} {CLOSE} Not significantly worse than it (corrected resampled t-tests {level}), "
        "where the test has the power to tell it from a guess."
    )
