"""Several models on the same splits: who leads, and by how much."""

import math
from collections.abc import Sequence

from ensembench.analysis.cells import Cells
from ensembench.analysis.paired import Difference
from ensembench.report import verdicts
from ensembench.report import wording as w
from ensembench.report.document import Cell
from ensembench.report.studies import words

MARKS = "Bold: the highest mean. ↓: significantly below it."


def leader(scores: Cells, row: str) -> str | None:
    return min(scores.best(row)) if scores.mean.loc[row].notna().any() else None


def tests(scores: Cells, row: str) -> list[Difference]:
    """The leader against each of the others, from the strongest down, as one family."""
    first = leader(scores, row)
    if first is None:
        return []
    order = scores.mean.loc[row].dropna().sort_values(ascending=False, kind="stable").index
    return scores.within(row, [(first, other) for other in order if other != first])


def sentence(scores: Cells, row: str, metric: str) -> str:
    """Begins with a model's name, so it should follow a phrase such as "On sonar, "."""
    first = leader(scores, row)
    if first is None:
        return "no model has a score."
    best, score = scores.best(row), words.share(scores.mean.at[row, first])
    found = [test for test in tests(scores, row) if test.second not in best]
    if len(best) == 1 and not found:
        return f"{first} has a mean {metric} of {score}."
    text = f"{w.listing(best)} {w.agree(best, 'has', 'share')} the highest {metric}, {score}."
    return w.sentences(
        text, verdicts.against_others("It" if len(best) == 1 else f"Of these, {first}", found)
    )


def score_cells(scores: Cells, row: str, gaps: Sequence[str], spread: bool = True) -> list[Cell]:
    """One cell for each contestant. `gaps` holds what to show for one with no score."""
    best = scores.best(row) if leader(scores, row) else []
    worse = {test.second for test in tests(scores, row) if test.better}
    shown = []
    for (name, mean), gap in zip(scores.mean.loc[row].items(), gaps, strict=True):
        text = w.mean_and_std(mean, scores.std.at[row, name]) if spread else w.percent(mean)
        mark = "↓" if name in worse else ""
        shown.append(Cell(gap) if math.isnan(mean) else Cell(text, name in best, mark, mean))
    return shown
