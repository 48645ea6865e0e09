"""Several models on the same splits: who leads, and by how much."""

import math
from collections.abc import Sequence

from ensembench.analysis.cells import Cells
from ensembench.analysis.paired import Difference
from ensembench.report.document import Cell
from ensembench.report.scale import Scale

MARKS = (
    "Bold: the best mean. ↓: significantly worse (corrected resampled t-tests with Holm’s "
    "correction, 5%)."
)


def leader(scores: Cells, row: str) -> str | None:
    return min(scores.best(row)) if scores.mean.loc[row].notna().any() else None


def tests(scores: Cells, row: str) -> list[Difference]:
    """The leader against each of the others, as one family."""
    first = leader(scores, row)
    if first is None:
        return []
    order = scores.mean.loc[row].dropna().index
    return scores.within(row, [(first, other) for other in order if other != first])


def score_cells(scores: Cells, row: str, gaps: Sequence[str], scale: Scale) -> list[Cell]:
    """One cell for each contestant. `gaps` holds what to show for one with no score."""
    best = scores.best(row) if leader(scores, row) else []
    worse = {test.second for test in tests(scores, row) if test.better}
    shown = []
    for (name, mean), gap in zip(scores.mean.loc[row].items(), gaps, strict=True):
        text = scale.spread(mean, scores.std.at[row, name])
        mark = "↓" if name in worse else ""
        shown.append(Cell(gap) if math.isnan(mean) else Cell(text, name in best, mark, mean))
    return shown
