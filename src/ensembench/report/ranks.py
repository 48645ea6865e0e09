"""Tables and sentences on a `Ranking`, for experiments and for `ensembench stats` alike."""

import math
from collections.abc import Callable, Sequence

from ensembench.analysis.paired import Difference
from ensembench.analysis.ranking import Ranking
from ensembench.analysis.ranks import ALPHA, Friedman
from ensembench.report import significance
from ensembench.report import wording as w
from ensembench.report.document import Cell, Column, Row, Table

WILCOXON = "Wilcoxon signed-rank tests with Holm’s correction"
RELATIVE_NOTE = (
    "Behind best: the difference from each dataset’s best score, as a share of the larger of the "
    "two, averaged over the datasets."
)


def relative_note(ranking: Ranking) -> str:
    return RELATIVE_NOTE if ranking.relative else ""


def rank_table(
    ranking: Ranking, key: str, subject: str, show: Callable[[float], str] = w.percent
) -> Table:
    """`subject` is what was ranked by, such as "F1", and `show` formats a mean of it."""
    firsts = ranking.ranks.eq(ranking.ranks.min(axis="columns"), axis="index").sum()
    middle = "Mean"
    if ranking.relative:
        middle, show = "Behind best (%)", w.percent
    columns = [Column("Model", "left"), *map(Column, ("Average rank", middle, "First on"))]
    if ranking.can_reject:
        columns += [Column("Better than"), Column("Worse than")]
    rows = []
    for model, rank in ranking.average_ranks.items():
        mean = ranking.means[model]
        row = [Cell(model), Cell(f"{rank:.2f}", sort=rank), Cell(show(mean), sort=mean)]
        row.append(Cell(str(firsts[model])))
        if ranking.can_reject:
            tests = [ranking.pair(model, other) for other in ranking.order if other != model]
            row += [Cell(str(sum(d.better for d in tests))), Cell(str(sum(d.worse for d in tests)))]
        rows.append(row)
    note = w.sentences(
        relative_note(ranking), "First on: datasets where it is best, alone or tied."
    )
    if ranking.can_reject:
        note += f" Better than, worse than: models that differ from it significantly ({WILCOXON})."
    caption = f"Ranks by {subject} over {w.count(len(ranking.scores), 'dataset')}."
    return Table(key, caption, columns, rows, note=note)


def pairwise_table(
    order: Sequence[str], tests: Sequence[Difference], key: str, caption: str, units: str
) -> Table:
    """Records above the diagonal and p-values below. `units` is "datasets" or "splits"."""
    found = {(d.first, d.second): d for d in [*tests, *(d.reversed() for d in tests)]}

    def cell(row: int, column: int) -> Cell:
        if row == column:
            return Cell("")
        test = found[order[row], order[column]]
        if row < column:
            return Cell(significance.record(test))
        return Cell(w.p_value(test.p_holm), bold=test.significant)

    places = range(len(order))
    rows = [[Cell(f"{i + 1}. {order[i]}"), *(cell(i, j) for j in places)] for i in places]
    columns = [Column("Model", "left"), *(Column(str(j + 1)) for j in places)]
    note = (
        f"Above the diagonal: {units} won, tied and lost by the row’s model. Below: p-values, "
        f"adjusted for {w.count(len(tests), 'pair')}. Bold: significant at 5%."
    )
    return Table(key, caption, columns, rows, note=note, sortable=False)


def ranking_pairwise_table(ranking: Ranking, key: str, subject: str) -> Table:
    caption = f"Every pair, by {subject}: {WILCOXON}."
    return pairwise_table(ranking.order, ranking.pairs, key, caption, "datasets")


def friedman_table(ranking: Ranking, key: str) -> Table:
    """For a ranking that is `testable`."""
    test = ranking.friedman
    assert test is not None
    f_df = ", ".join(map(str, test.f_df))
    rows: list[Row] = [
        ["Friedman’s χ²", w.fixed(test.statistic, 2), str(test.df), w.p_value(test.p)],
        ["Iman and Davenport’s F", w.fixed(test.f, 2), f_df, w.p_value(test.f_p)],
        ["Nemenyi’s critical difference (5%)", f"{ranking.critical_difference:.2f}", "", ""],
    ]
    caption = (
        f"Do the ranks of {len(ranking.order)} models on {len(ranking.scores)} datasets differ "
        "by more than chance? χ² and F are corrected for ties."
    )
    columns = [Column("Statistic", "left"), *map(Column, ("Value", "Degrees of freedom", "p"))]
    return Table(key, caption, columns, rows, sortable=False)


def leader_sentence(ranking: Ranking) -> str:
    leaders, ranks = ranking.leaders, ranking.average_ranks
    if len(leaders) == len(ranks):
        return f"All {len(ranks)} models have the same average rank."
    text = f"The best average rank is that of {w.listing(leaders)} ({ranks.iloc[0]:.2f})"
    next_ones = [f"{model} ({rank:.2f})" for model, rank in ranks.iloc[len(leaders) :][:3].items()]
    return f"{text}, followed by {w.listing(next_ones)}."


def friedman_numbers(test: Friedman) -> str:
    return f"χ²({test.df})\xa0=\xa0{test.statistic:.2f}, {w.p_equals(test.p)}"


def friedman_sentence(ranking: Ranking) -> str:
    if (test := ranking.friedman) is None:
        return "Rank tests need at least two models with scores on the same two datasets."
    finds = "finds" if test.p < ALPHA else "does not find"
    text = f"Friedman’s test {finds} that the ranks differ by more than chance"
    text += f" ({friedman_numbers(test)})."
    if math.isnan(test.f):
        text += " Every dataset gives the same ranking, so Iman and Davenport’s F is undefined."
    if len(ranking.scores) < 6:
        text += " On so few datasets its p-value is only a rough guide."
    return text


def pairs_sentences(ranking: Ranking) -> str:
    """What is and is not significantly different."""
    if not ranking.testable:
        return ""
    if not ranking.can_reject:
        return (
            f"With {len(ranking.scores)} datasets and {len(ranking.order)} models, {WILCOXON} "
            "cannot reject, whatever the scores are: finding no significant pair says nothing."
        )
    total, differ = len(ranking.pairs), sum(pair.significant for pair in ranking.pairs)
    if not differ:
        return (
            f"By {WILCOXON}, no pair differs significantly (the smallest adjusted p-value is "
            f"{w.p_value(min(pair.p_holm for pair in ranking.pairs))}). That does not show that "
            "the models are equally good."
        )
    leader = ranking.order[0]
    tests = [ranking.pair(leader, other) for other in ranking.order[1:]]
    share = "the pair" if total == 1 else f"{differ} of the {total} pairs"
    text = f"By {WILCOXON}, {share} {'differs' if differ == 1 else 'differ'} significantly."
    return f"{text} {significance.against_others(leader, tests)}"


def left_out_sentence(ranking: Ranking) -> str:
    if ranking.scores.empty:
        return ""
    left_out = [
        f"the {kind}{w.agree(names, '', 's')} {w.listing(names, 30)}"
        for kind, names in (
            ("model", ranking.models_left_out),
            ("dataset", ranking.datasets_left_out),
        )
        if names
    ]
    if not left_out:
        return ""
    return (
        f"Because of missing scores, the ranks and their tests leave out {', and '.join(left_out)}."
    )


def findings(ranking: Ranking) -> str:
    """One paragraph: who leads, Friedman's test, the pairs, and what was left out."""
    return w.sentences(
        leader_sentence(ranking) if ranking.testable else "",
        friedman_sentence(ranking),
        pairs_sentences(ranking),
        left_out_sentence(ranking),
    )
