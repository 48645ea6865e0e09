"""What `ensembench stats` prints and draws."""

import math
from pathlib import Path
from typing import Any

from ensembench.analysis.paired import Difference
from ensembench.analysis.ranking import Ranking
from ensembench.analysis.ranks import ALPHA
from ensembench.core.errors import InputError, suggest
from ensembench.core.files import write_atomically
from ensembench.report import ranks, significance
from ensembench.report import wording as w
from ensembench.report.diagram import critical_difference_diagram
from ensembench.report.document import Block, Cell, Column, Paragraph, Table
from ensembench.report.render.pictures import image

_JSON_FORMAT = 1


def check(ranking: Ranking, path: Path, focus: str | None) -> None:
    if not ranking.testable:
        datasets, models = ranking.table.shape
        found = f"{w.count(datasets, 'dataset')} and {w.count(models, 'model')}"
        if min(datasets, models) >= 2:
            found += ", but too many empty cells"
        hint = " For one dataset, see `ensembench compare`." if datasets == 1 else ""
        raise InputError(
            f"Rank tests need at least two models with scores on the same two datasets, and {path} "
            f"has {found}.{hint}"
        )
    if focus in ranking.models_left_out:
        raise InputError(f"{focus!r} has too few scores in {path} to be tested.")
    if focus is not None and focus not in ranking.order:
        raise InputError(f"{path} has no model {focus!r}. {suggest(focus, ranking.order)}")


def _number(value: float) -> str:
    return w.significant_digits(value, 4)


def as_blocks(ranking: Ranking, subject: str, focus: str | None) -> list[Block]:
    direction = "lower" if ranking.lower_is_better else "higher"
    blocks: list[Block] = [
        ranks.rank_table(ranking, "ranks", f"{subject} ({direction} is better)", _number),
        ranks.friedman_table(ranking, "friedman"),
        ranks.ranking_pairwise_table(ranking, "pairwise", subject),
        Paragraph(ranks.findings(ranking)),
    ]
    if focus is not None:
        tests = ranking.against_the_rest(focus)
        rows = [[Cell(test.second), *significance.outcome_cells(test)] for test in tests]
        caption = f"{focus} against the rest, correcting for these comparisons alone."
        blocks.append(
            Table("focus", caption, [Column("Against", "left"), *significance.TEST_COLUMNS], rows)
        )
        said = significance.no_power(tests, "datasets") or significance.against_others(focus, tests)
        blocks.append(Paragraph(said))
    return blocks


def as_json(ranking: Ranking, focus: str | None) -> dict[str, Any]:
    test = ranking.friedman
    assert test is not None
    unanimous = math.isnan(test.f)
    return {
        "format": _JSON_FORMAT,
        "datasets": list(ranking.scores.index),
        "lower_is_better": ranking.lower_is_better,
        "alpha": ALPHA,
        "ranks": ranking.average_ranks.to_dict(),
        "friedman": {
            "statistic": test.statistic,
            "p": test.p,
            "df": test.df,
            "uncorrected": test.uncorrected,
        },
        "iman_davenport": None
        if unanimous
        else {"statistic": test.f, "p": test.f_p, "df": test.f_df},
        "critical_difference": ranking.critical_difference,
        "can_reject": ranking.can_reject,
        "pairs": [_pair(pair) for pair in ranking.pairs],
        "groups": ranking.groups,
        "focus": None if focus is None else [_pair(d) for d in ranking.against_the_rest(focus)],
        "left_out": {"datasets": ranking.datasets_left_out, "models": ranking.models_left_out},
    }


def _pair(pair: Difference) -> dict[str, Any]:
    fields = ("first", "second", "wins", "ties", "losses", "p", "p_holm", "significant")
    return {field: getattr(pair, field) for field in fields}


def save_diagram(ranking: Ranking, subject: str, path: Path) -> None:
    figure = critical_difference_diagram(ranking, "diagram", subject)
    write_atomically(path, image(figure, path.suffix.lower().removeprefix(".")))
