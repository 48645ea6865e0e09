"""Tested differences as table cells and as sentences."""

import math
from collections.abc import Sequence

from ensembench.analysis.paired import Difference
from ensembench.report import wording as w
from ensembench.report.document import Cell, Column

TEST_COLUMNS = (Column("W/T/L"), Column("p (Holm)"), Column("Verdict", "left"))
COLUMNS = (Column("Difference"), *TEST_COLUMNS)


def verdict(found: Difference) -> str:
    if math.isnan(found.p):
        return "not tested"
    return "better" if found.better else "worse" if found.worse else "not significant"


def record(found: Difference) -> str:
    return f"{found.wins}/{found.ties}/{found.losses}" if found.n else w.MISSING


def outcome_cells(found: Difference) -> list[Cell]:
    """The cells under `TEST_COLUMNS`."""
    return [
        Cell(record(found), sort=found.wins - found.losses),
        Cell(w.p_value(found.p_holm), sort=found.p_holm),
        Cell(verdict(found)),
    ]


def cells(found: Difference) -> list[Cell]:
    """The cells under `COLUMNS`, with the difference in points."""
    return [Cell(w.points(found.mean), sort=found.mean), *outcome_cells(found)]


def evidence(found: Difference) -> str:
    """For a parenthesis: "+1.2 points, p = 0.012"."""
    gap = f"{w.points(found.mean)}\xa0points"
    return gap if math.isnan(found.p) else f"{gap}, {w.p_equals(found.p_holm)}"


def against_others(subject: str, tests: Sequence[Difference]) -> str:
    """A sentence on tests that all have the subject first."""
    rivals = {
        "is significantly better than": [d.second for d in tests if d.better],
        "is significantly worse than": [d.second for d in tests if d.worse],
        "is not significantly different from": [
            d.second for d in tests if not d.significant and not math.isnan(d.p)
        ],
        "could not be tested against": [d.second for d in tests if math.isnan(d.p)],
    }
    clauses = [f"{verb} {w.listing(names)}" for verb, names in rivals.items() if names]
    return f"{subject} {'; it '.join(clauses)}." if clauses else ""
