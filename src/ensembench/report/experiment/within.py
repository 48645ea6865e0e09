"""The ranking on a single dataset, which rests on the corrected resampled t-test."""

import math
from dataclasses import replace
from itertools import combinations
from operator import itemgetter

import numpy as np
from matplotlib.figure import Figure as Canvas

from ensembench.report import ranks, significance, style
from ensembench.report import wording as w
from ensembench.report.diagram import label_rows, rows_height
from ensembench.report.document import NARROW_WIDTH, ByMetric, Cell, Column, Figure, Table
from ensembench.report.experiment import scores
from ensembench.report.experiment.view import ExperimentView

_MOST_DRAWN = 45
_FEW_SPLITS = 5


def nothing_learned(view: ExperimentView) -> str:
    """A sentence if the best method is not shown to beat the best guess with no features."""
    if (verdict := view.verdict(view.picks["best"])).learned is not False:
        return ""
    text = (
        "No model is shown to beat the best guess that ignores the features "
        f"({view.scale().prose(verdict.baseline)}), so by {view.metric_title} it is not "
        "established that anything was learned."
    )
    if verdict.p < 1 and len(view.cells().splits[view.datasets[0]]) < _FEW_SPLITS:
        text += f" On {view.splits_text} that test is weak, and more folds may show a lead."
    return text


def ranking_table(view: ExperimentView, metric: str | None = None) -> Table:
    [dataset] = view.datasets
    cells, scale = view.cells(metric), view.scale(metric)
    shown, tests = scores.score_cells(view, metric, dataset), cells.against_best(dataset)
    best, seconds = cells.best(dataset), view.cells("total_seconds").mean.loc[dataset]
    # To beat a constant answer is no feat where a guess would have done so too.
    unfair = view.models_using(view.results.task_type.baseline) if nothing_learned(view) else []
    rows = []
    for name, rank in cells.ranking.average_ranks.items():
        leading = [Cell("", sort=0), Cell(""), Cell(""), Cell("best")]
        test = leading if name in best else significance.cells(tests[name], scale)
        if name not in best and view.methods[name].model in unfair:
            test[2:] = [Cell(w.MISSING), Cell("baseline")]
        time = view.time_cell(name, seconds[name], w.duration(seconds[name]))
        rows.append([Cell(name), Cell(f"{rank:g}"), shown[name], *test, time])
    rows += [
        [Cell(name), Cell(w.MISSING), shown[name], *[Cell("")] * 5]
        for name in cells.ranking.models_left_out
    ]
    columns = [Column("Model", "left"), Column("Rank"), Column(scale.heading)]
    return Table(
        view.key("ranking", metric=metric),
        f"Mean test {scale.label} ± standard deviation over {view.splits_text} of {dataset}"
        f"{view.treatment_text}, and each model against the best.",
        [*columns, *significance.COLUMNS, Column("CPU time")],
        rows,
        note=w.sentences(
            scores.marks_note(view, metric),
            "W/T/L: splits won, tied and lost. CPU time: for one split, with tuning.",
            view.cpu_note(marked=True),
        ),
    )


def short_ranking_table(view: ExperimentView) -> Table:
    """Narrow enough for a terminal."""
    table = ranking_table(view)
    kept = itemgetter(0, 2, 5, 6, 7)
    rows = [kept(row) for row in table.rows]
    note = w.sentences(scores.marks_note(view), view.cpu_note(marked=True))
    return replace(table, columns=kept(table.columns), rows=rows, note=note)


def ranking_tables(view: ExperimentView) -> ByMetric:
    return scores.by_metric(view, ranking_table)


def pairwise_table(view: ExperimentView) -> Table:
    order = view.ranking.order
    caption = (
        f"Every pair, by {view.metric_title}: {view.test_text}. Correcting for all "
        "pairs is stricter than for the comparisons with the best alone."
    )
    tests = view.cells().compare(combinations(order, 2))
    return ranks.pairwise_table(order, tests, view.key("pairwise"), caption, "splits")


def findings(view: ExperimentView) -> str:
    """What is and is not significantly different from the best."""
    [dataset] = view.datasets
    best, against = view.cells().best(dataset), view.cells().against_best(dataset)
    tests = [against[name].reversed() for name in view.ranking.order if name not in best]
    if not tests or nothing_learned(view):
        return nothing_learned(view)
    if all(math.isnan(test.p) for test in tests):
        return "One split allows no test, so the order may be chance: use several folds or repeats."
    if no_power := significance.no_power(tests, view.units):
        return no_power
    text = f"By {view.test_text}, {significance.against_others(tests[0].first, tests)}"
    if any(test.close for test in tests):
        text += (
            " Where the difference is not significant, these data do not settle the order, which "
            "is not to say that the models are equally good."
        )
    return text


def spread_figure(view: ExperimentView) -> Figure:
    [dataset] = view.datasets
    cells, order = view.cells(), view.ranking.order[:_MOST_DRAWN]
    scale = view.scale()
    worse = {name for name, test in cells.against_best(dataset).items() if test.worse}

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        for place, name in zip(label_rows(axes, order), order, strict=True):
            values = cells.splits[dataset][name].to_numpy()
            ends = scale.interval(values.mean(), cells.margin(dataset, values))
            values = scale.factor * values
            colour, mean = style.GREY if name in worse else style.BLUE, values.mean()
            axes.plot(values, [place] * len(values), "|", color=colour, alpha=0.5, markersize=6)
            axes.plot(scale.factor * np.array(ends), [place] * 2, color=colour)
            axes.plot(
                mean, place, "o", color=colour, mfc="white" if name in worse else colour, ms=5
            )
        axes.set_xlabel(f"Test {scale.label}")

    caption = (
        f"Test {view.metric_title} on each split (ticks), with its mean and a 95% interval "
        "corrected for the overlap of the splits. Grey, hollow models are significantly worse than "
        "the best. The tests pair the splits, so models whose intervals overlap may still differ."
    )
    if len(order) < len(view.ranking.order):
        caption += f" Only the best {len(order)} are drawn."
    return Figure(view.key("spread"), caption, draw, (NARROW_WIDTH, min(8.3, rows_height(order))))
