"""The published figures that ours are set beside."""

import pandas as pd

from ensembench.core.resources import bundled
from ensembench.report import wording as w
from ensembench.report.document import Cell


def published(name: str) -> pd.DataFrame:
    """By dataset, as fractions."""
    return pd.read_csv(bundled("data") / "published" / f"{name}.csv", index_col="dataset") / 100


def as_printed(scores: pd.DataFrame) -> pd.DataFrame:
    """Rounded as the tables print them, so that a difference is that of the two numbers shown."""
    return scores.map(lambda score: float(f"{100 * score:.1f}") / 100)


def score_cell(score: float) -> Cell:
    return Cell(w.percent(score), sort=score)


def beside(theirs: float, ours: float) -> list[Cell]:
    """The published score, ours, and the difference."""
    return [score_cell(theirs), score_cell(ours), Cell(w.points(ours - theirs), sort=ours - theirs)]


def signed_gaps(differences: pd.Series) -> str:
    return w.listing((f"*{name}* ({w.points(gap)})" for name, gap in differences.items()), 18)


def largest_first(differences: pd.Series) -> pd.Series:
    return differences.dropna().sort_values(key=lambda gaps: -gaps.abs().round(6), kind="stable")
