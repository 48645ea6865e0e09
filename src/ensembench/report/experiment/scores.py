"""The main table, in the form of the course's Table 1, and the other metrics."""

import math

from ensembench.analysis.ranks import highest
from ensembench.records import METRIC_TITLES
from ensembench.report import ranks
from ensembench.report import wording as w
from ensembench.report.document import ByMetric, Cell, Column, Row, Table
from ensembench.report.experiment.view import Experiment

CLOSE = "†"
_COUNTS = ("tp", "fp", "fn", "tn")


def marks_note(experiment: Experiment) -> str:
    if all(len(splits) < 2 for splits in experiment.cells().splits.values()):
        return "Bold: the highest mean. One split allows no test."
    level = "with Holm’s correction, 5%" if experiment.single else "at 5% each"
    return (
        f"Bold: the highest mean. {CLOSE} Not significantly worse than it (corrected resampled "
        f"t-tests {level})."
    )


def dataset_cell(experiment: Experiment, dataset: str) -> Cell:
    return Cell(experiment.row_label(dataset), sort=experiment.facts.at[dataset, "minority_share"])


def score_cells(experiment: Experiment, metric: str, dataset: str) -> dict[str, Cell]:
    """Each contestant's "mean ± std" on the dataset, with its marks."""
    cells = experiment.cells(metric)
    best, close = cells.best(dataset), cells.close_to_best(dataset)
    stds = cells.std.loc[dataset].to_dict()
    return {
        name: Cell(experiment.gap(dataset, name))
        if math.isnan(mean)
        else Cell(w.mean_and_std(mean, stds[name]), name in best, CLOSE * (name in close), mean)
        for name, mean in cells.mean.loc[dataset].items()
    }


def table_key(experiment: Experiment, stem: str, metric: str) -> str:
    return experiment.key(stem) if metric == experiment.metric else experiment.key(stem, metric)


def score_table(experiment: Experiment, metric: str | None = None) -> Table:
    metric = metric or experiment.metric
    cells, contestants = experiment.cells(metric), list(experiment.contestants)
    rows = [
        [dataset_cell(experiment, dataset), *score_cells(experiment, metric, dataset).values()]
        for dataset in experiment.datasets
    ]
    ranking = cells.ranking
    means = ranking.scores.mean().reindex(contestants)
    stds = cells.std.loc[ranking.scores.index].mean()
    average_ranks = ranking.average_ranks.reindex(contestants)
    best = highest(means)
    footer: list[Row] = [
        ["Mean", *(Cell(w.mean_and_std(means[c], stds[c]), c in best) for c in contestants)],
        [
            "Average Rank",
            *(Cell(w.fixed(average_ranks[c], 2), c in ranking.leaders) for c in contestants),
        ],
    ]
    left_out = ranks.left_out_sentence(ranking).replace(
        "the ranks and their tests", "the last two rows", 1
    )
    return Table(
        table_key(experiment, "scores", metric),
        caption(experiment, metric) + " Each dataset is given with its minority class’s share.",
        [Column("Dataset", "left"), *map(Column, contestants)],
        rows,
        footer,
        note=w.sentences(marks_note(experiment), left_out),
    )


def caption(experiment: Experiment, metric: str) -> str:
    title = METRIC_TITLES[metric]
    over = f"{experiment.splits_text}, in the experiment “{experiment.name}”"
    return f"Mean test {title} (%) ± standard deviation over {over}."


def score_tables(experiment: Experiment) -> ByMetric:
    return ByMetric(
        {w.capital(METRIC_TITLES[m]): score_table(experiment, m) for m in experiment.metrics}
    )


def metrics_table(experiment: Experiment) -> Table:
    """Every metric for every ranked contestant."""
    ranking = experiment.ranking
    means = {
        metric: experiment.cells(metric)
        .mean.loc[ranking.scores.index, ranking.order]
        .mean(skipna=False)
        for metric in experiment.metrics
    }
    best = {metric: highest(column) for metric, column in means.items()}
    rows = [
        [
            Cell(name),
            *(
                Cell(w.percent(column[name]), name in best[m], sort=column[name])
                for m, column in means.items()
            ),
        ]
        for name in ranking.order
    ]
    short = {"balanced_accuracy": "Bal. acc.", "average_precision": "AP"}
    headers = [short.get(metric, w.capital(METRIC_TITLES[metric])) for metric in means]
    over = experiment.splits_text if experiment.single else w.count(len(ranking.scores), "dataset")
    return Table(
        experiment.key("metrics"),
        f"Every metric (%), as a mean over {over}, for models tuned on {experiment.metric_title}.",
        [Column("Model", "left"), *map(Column, headers)],
        rows,
        note="Bold: the highest. Bal. acc. is balanced accuracy, and AP average precision.",
    )


def metrics_findings(experiment: Experiment) -> str:
    """Would another metric have put another model first?"""
    ranked = experiment.ranking.scores
    if ranked.shape[1] < 2:
        return ""
    leaders = {}
    for metric in experiment.metrics:
        means = experiment.cells(metric).mean.loc[ranked.index, ranked.columns].mean(skipna=False)
        leaders[metric] = highest(means)
    first = leaders.pop(experiment.metric)
    if len(first) > 3:
        return ""
    others: dict[str, list[str]] = {}
    for metric, names in leaders.items():
        if names and not set(names) & set(first):
            others.setdefault(w.listing(names, 3), []).append(METRIC_TITLES[metric])
    text = f"The highest mean {experiment.metric_title} is that of {w.listing(first)}"
    if not others:
        return f"{text}, and no other metric puts another model ahead."
    changes = "; ".join(f"{names} by {w.listing(metrics)}" for names, metrics in others.items())
    return f"{text}. By other metrics another model comes first: {changes}."


def confusion_table(experiment: Experiment) -> Table:
    cells = [experiment.cells(column) for column in _COUNTS]
    totals = [{d: table.sum().to_dict() for d, table in each.splits.items()} for each in cells]

    def counts(dataset: str, name: str) -> list[str]:
        if (dataset, name) in experiment.gaps:
            return [experiment.gap(dataset, name), "", "", ""]
        return [f"{total[dataset][name]:.0f}" for total in totals]

    contestants = list(experiment.contestants)
    caption = f"Confusion counts, summed over the test sets of {experiment.splits_text}."
    rows: list[Row]
    if experiment.single:
        headers = ("True positives", "False positives", "False negatives", "True negatives")
        columns = [Column("Model", "left"), *map(Column, headers)]
        rows = [[name, *counts(experiment.datasets[0], name)] for name in contestants]
    else:
        caption += " Each cell is true positives/false positives/false negatives/true negatives."
        columns = [Column("Dataset", "left"), *map(Column, contestants)]
        rows = [
            [
                dataset_cell(experiment, d),
                *("/".join(filter(None, counts(d, c))) for c in contestants),
            ]
            for d in experiment.datasets
        ]
    return Table(experiment.key("confusion"), caption, columns, rows)
