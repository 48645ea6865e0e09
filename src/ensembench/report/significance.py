"""Tested differences as table cells and as sentences."""

import math
from collections.abc import Iterable, Sequence

from ensembench.analysis.paired import Difference
from ensembench.report import wording as w
from ensembench.report.document import Cell, Column
from ensembench.report.scale import Scale

TEST_COLUMNS = (Column("W/T/L"), Column("p (Holm)"), Column("Verdict", "left"))
COLUMNS = (Column("Difference"), *TEST_COLUMNS)

_CLAUSES = {
    "better": "is significantly better than {}",
    "worse": "is significantly worse than {}",
    "not significant": "is not significantly different from {}",
    "no power": "cannot be told from {}, for lack of power",
    "not tested": "could not be tested against {}",
}


def verdict(found: Difference) -> str:
    if found.significant:
        return "better" if found.better else "worse"
    return "not tested" if math.isnan(found.p) else "not significant" if found.close else "no power"


def record(found: Difference) -> str:
    return f"{found.wins}/{found.ties}/{found.losses}" if found.n else w.MISSING


def outcome_cells(found: Difference) -> list[Cell]:
    """The cells under `TEST_COLUMNS`."""
    return [
        Cell(record(found), sort=found.wins - found.losses),
        Cell(w.p_value(found.p_holm), sort=found.p_holm),
        Cell(verdict(found)),
    ]


def cells(found: Difference, scale: Scale) -> list[Cell]:
    """The cells under `COLUMNS`."""
    return [Cell(scale.difference(found.mean), sort=found.mean), *outcome_cells(found)]


def evidence(found: Difference, scale: Scale) -> str:
    """For a parenthesis: "+1.2 points, p = 0.012"."""
    change = scale.change(found.mean)
    return change if math.isnan(found.p) else f"{change}, {w.p_equals(found.p_holm)}"


def against_others(subject: str, tests: Sequence[Difference]) -> str:
    """A sentence on tests that all have the subject first."""
    clauses = [
        clause.format(w.listing(names))
        for kind, clause in _CLAUSES.items()
        if (names := [test.second for test in tests if verdict(test) == kind])
    ]
    return f"{subject} {'; it '.join(clauses)}." if clauses else ""


def no_power(tests: Iterable[Difference], units: str) -> str:
    """A sentence if none of the tests has power. `units` is "datasets" or "splits"."""
    tested = [test for test in tests if not math.isnan(test.p)]
    if not tested or not all(test.powerless for test in tested):
        return ""
    why = (
        "has no power: it could not tell these models from a guess"
        if units == "splits"
        else "cannot reject, whatever the scores are"
    )
    size = f"{max(d.n for d in tested)} {units} and {w.count(len(tested), 'comparison')}"
    return f"With {size}, the test {why}."
