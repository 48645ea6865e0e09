"""The ranking on a single dataset, which rests on the corrected resampled t-test."""

import math
from itertools import combinations

import numpy as np
from matplotlib.figure import Figure as Canvas

from ensembench.analysis.paired import Difference, corrected_margin
from ensembench.analysis.ranks import ALPHA
from ensembench.records import METRIC_TITLES
from ensembench.report import ranks, style, verdicts
from ensembench.report import wording as w
from ensembench.report.diagram import wrapped
from ensembench.report.document import FULL_WIDTH, ByMetric, Cell, Column, Figure, Table
from ensembench.report.experiment import scores
from ensembench.report.experiment.view import Experiment

_MOST_DRAWN = 45


def ranking_table(experiment: Experiment, metric: str | None = None) -> Table:
    metric = metric or experiment.metric
    [dataset] = experiment.datasets
    cells = experiment.cells(metric)
    shown, tests = scores.score_cells(experiment, metric, dataset), cells.against_best(dataset)
    best = cells.best(dataset)
    rows = []
    for name, rank in cells.ranking.average_ranks.items():
        row = [Cell(name), Cell(f"{rank:g}"), shown[name]]
        if name in best:
            rows.append([*row, Cell("", sort=0), Cell(""), Cell(""), Cell("best")])
        else:
            rows.append([*row, *verdicts.cells(tests[name])])
    rows += [
        [Cell(name), Cell(w.MISSING), shown[name], *[Cell("")] * 4]
        for name in cells.ranking.models_left_out
    ]
    headers = ("Rank", w.capital(METRIC_TITLES[metric]))
    return Table(
        scores.table_key(experiment, "ranking", metric),
        f"Mean test {METRIC_TITLES[metric]} (%) ± standard deviation over "
        f"{experiment.splits_text} of {dataset}, and each model against the best.",
        [Column("Model", "left"), *map(Column, headers), *verdicts.COLUMNS],
        rows,
        note=f"{scores.marks_note(experiment)} W/T/L: splits won, tied and lost.",
    )


def ranking_tables(experiment: Experiment) -> ByMetric:
    return ByMetric(
        {w.capital(METRIC_TITLES[m]): ranking_table(experiment, m) for m in experiment.metrics}
    )


def pairwise_table(experiment: Experiment) -> Table:
    order = experiment.ranking.order
    caption = (
        f"Every pair, by {experiment.metric_title}: {experiment.test_text}. Correcting for all "
        "pairs is stricter than for the comparisons with the best alone."
    )
    tests = experiment.cells().compare(combinations(order, 2))
    return ranks.pairwise_table(order, tests, experiment.key("pairwise"), caption, "splits")


def leader_sentence(experiment: Experiment) -> str:
    [dataset] = experiment.datasets
    cells, title = experiment.cells(), experiment.metric_title
    best = cells.best(dataset)
    score = f"{w.percent(cells.mean.loc[dataset].max())}% over {experiment.splits_text}"
    if len(experiment.ranking.order) == 1:
        return f"On {dataset}, {best[0]} has a mean {title} of {score}."
    verb = w.agree(best, "has", "share")
    return f"On {dataset}, {w.listing(best)} {verb} the highest mean {title}, {score}."


def _leader_against_others(experiment: Experiment) -> list[Difference]:
    [dataset] = experiment.datasets
    cells = experiment.cells()
    best, tests = cells.best(dataset), cells.against_best(dataset)
    return [tests[name].reversed() for name in experiment.ranking.order if name not in best]


def verdict_sentence(experiment: Experiment) -> str:
    if not (tests := _leader_against_others(experiment)):
        return ""
    if all(math.isnan(test.p) for test in tests):
        return "One split allows no test, so the order may be chance: use several folds or repeats."
    return f"By {experiment.test_text}, {verdicts.against_others(tests[0].first, tests)}"


def findings(experiment: Experiment) -> str:
    """Who leads, and what is and is not significantly different."""
    caution = (
        "Where the difference is not significant, these data do not settle the order, "
        "which is not to say that the models are equally good."
    )
    return w.sentences(
        leader_sentence(experiment),
        verdict_sentence(experiment),
        caution if any(test.p_holm >= ALPHA for test in _leader_against_others(experiment)) else "",
        _chance_sentence(experiment),
    )


def _chance_sentence(experiment: Experiment) -> str:
    [dataset] = experiment.datasets
    cells = experiment.cells()
    if not (tests := cells.against_best(dataset)):
        return ""
    for model in experiment.models_using("majority"):
        name = experiment.names.get((model, experiment.strategies[0]))
        if name in cells.best(dataset) or (name in tests and tests[name].p_holm >= ALPHA):
            return (
                f"No model is shown to beat {name}, which ignores the features: by this metric "
                "it is not established that anything was learned."
            )
    return ""


def spread_figure(experiment: Experiment) -> Figure:
    [dataset] = experiment.datasets
    cells, order = experiment.cells(), experiment.ranking.order[:_MOST_DRAWN]
    labels = [wrapped(name, 2.2) for name in order]
    lines = max(label.count("\n") + 1 for label in labels)
    worse = {name for name, test in cells.against_best(dataset).items() if test.worse}

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        floor = -100 if experiment.metric == "mcc" else 0
        for place, name in enumerate(order):
            values = 100 * cells.splits[dataset][name].to_numpy()
            colour, mean = style.GREY if name in worse else style.BLUE, values.mean()
            margin = corrected_margin(values, cells.test_to_train[dataset])
            axes.plot(values, [place] * len(values), "|", color=colour, alpha=0.5, markersize=6)
            axes.plot(
                np.clip([mean - margin, mean + margin], floor, 100), [place] * 2, color=colour
            )
            axes.plot(
                mean, place, "o", color=colour, mfc="white" if name in worse else colour, ms=5
            )
        axes.set_yticks(range(len(order)), labels)
        axes.set(ylim=(len(order) - 0.4, -0.6), xlabel=f"Test {experiment.metric_title} (%)")
        axes.grid(axis="x")

    caption = (
        f"Test {experiment.metric_title} on each split (ticks), with its mean and a 95% interval "
        "corrected for the overlap of the splits. Grey, hollow models are significantly worse than "
        "the best. The tests pair the splits, so models whose intervals overlap may still differ."
    )
    if len(order) < len(experiment.ranking.order):
        caption += f" Only the best {len(order)} are drawn."
    height = min(8.3, 0.6 + len(order) * (0.06 + 0.115 * lines))
    return Figure(experiment.key("spread"), caption, draw, (FULL_WIDTH, height))
