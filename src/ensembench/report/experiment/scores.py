"""The main table, in the form of the course's Table 1, and the other metrics."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from ensembench.analysis.ranks import highest
from ensembench.report import marks, ranks, significance
from ensembench.report import wording as w
from ensembench.report.document import ByMetric, Cell, Column, Row, Table
from ensembench.report.experiment.view import ExperimentView

# They judge the scores and the probabilities themselves, whatever the cut.
SECOND_OPINIONS = ("roc_auc", "log_loss")
COUNTS = {
    "tp": "True positives",
    "fp": "False positives",
    "fn": "False negatives",
    "tn": "True negatives",
}
_SECOND_VERDICTS = {
    "worse": "significantly worse",
    "not significant": "not significantly worse",
    "better": "yet significantly better in a test of the two alone",
}
_SHORT = {"balanced_accuracy": "Bal. acc.", "average_precision": "AP", "brier": "Brier"}


def by_metric(view: ExperimentView, table: Callable[[ExperimentView, str], Table]) -> ByMetric:
    return ByMetric({view.scale(metric).heading: table(view, metric) for metric in view.metrics})


def marks_note(view: ExperimentView, metric: str | None = None) -> str:
    return marks.marks_note(view.scale(metric).best, view.cells(), holm=view.single)


def dataset_cell(view: ExperimentView, dataset: str) -> Cell:
    return Cell(view.row_label(dataset), sort=view.facts.at[dataset, "minority_share"])


def score_cells(
    view: ExperimentView, metric: str | None, dataset: str, std: bool = True
) -> dict[str, Cell]:
    """Each method's "mean ± std" on the dataset, with its marks."""
    why_missing = partial(view.why_missing, dataset)
    return marks.score_cells(view.cells(metric), dataset, view.scale(metric), why_missing, std)


def score_table(view: ExperimentView, metric: str | None = None, std: bool = True) -> Table:
    """Datasets × methods. Without `std`, a cell is less than half as wide."""
    cells, scale, methods = view.cells(metric), view.scale(metric), list(view.methods)
    rows = [
        [dataset_cell(view, dataset), *score_cells(view, metric, dataset, std).values()]
        for dataset in view.datasets
    ]
    ranking = cells.ranking
    means = ranking.scores.mean().reindex(methods)
    stds = cells.std.loc[ranking.scores.index].mean()
    texts = {c: scale.spread(means[c], stds[c]) if std else scale.score(means[c]) for c in methods}
    average_ranks = ranking.average_ranks.reindex(methods)
    best = highest(cells.sign * means)
    footer: list[Row] = [
        ["Mean", *(Cell(texts[c], c in best) for c in methods)],
        [
            "Average Rank",
            *(Cell(w.fixed(average_ranks[c], 2), c in ranking.leaders) for c in methods),
        ],
    ]
    left_out = ranks.left_out_sentence(ranking).replace(
        "the ranks and their tests", "the last two rows", 1
    )
    return Table(
        view.key("scores" if std else "means", metric=metric),
        f"Mean test {scale.label}{' ± standard deviation' * std} over {view.splits_text}"
        f"{view.treatment_text}, in the experiment “{view.name}”. Each dataset is given with its "
        "minority class’s share.",
        [Column("Dataset", "left"), *map(Column, methods)],
        rows,
        footer,
        note=w.sentences(marks_note(view, metric), left_out),
    )


def score_tables(view: ExperimentView) -> ByMetric:
    return by_metric(view, score_table)


def _means(view: ExperimentView, metric: str) -> pd.Series:
    """Over the datasets that the headline ranks, for the methods that it ranks."""
    ranking = view.ranking
    return view.cells(metric).mean.loc[ranking.scores.index, ranking.order].mean(skipna=False)


def metrics_table(view: ExperimentView) -> Table:
    """Every metric for every ranked method."""
    ranking = view.ranking
    scales = [view.scale(metric) for metric in dict.fromkeys([view.metric, *view.results.metrics])]
    columns = []
    for scale in scales:
        means = _means(view, scale.metric.name)
        best = highest(scale.metric.sign * means)
        columns.append([Cell(scale.score(x), name in best, sort=x) for name, x in means.items()])
    over = view.splits_text if view.single else w.count(len(ranking.scores), "dataset")
    lower = [scale.title for scale in scales if scale.metric.lower_is_better]
    plain = [scale.title for scale in scales if not scale.metric.percent]
    missing = any(cell.text == w.MISSING for column in columns for cell in column)
    return Table(
        view.key("metrics"),
        f"Every metric, as a mean over {over}, for models tuned on {view.tuned_on.title}.",
        [Column("Model", "left"), *(Column(_SHORT.get(s.metric.name, s.heading)) for s in scales)],
        [[Cell(name), *row] for name, *row in zip(ranking.order, *columns, strict=True)],
        note=w.sentences(
            f"Bold: the best, which is the lowest for {w.listing(lower)}. All but",
            "those" if plain == lower else w.listing(plain),
            "are percentages. Bal. acc. is balanced accuracy, and AP average precision.",
            "With more than two classes, precision, recall, F1, ROC AUC and AP are means over the "
            "classes, each against the rest." * bool(view.multiclass),
            f"{w.MISSING} Missing: no probabilities were given or kept." * missing,
        ),
    )


def metrics_findings(view: ExperimentView) -> str:
    """Would another metric have put another model first?"""
    leaders = {m: highest(view.cells(m).sign * _means(view, m)) for m in view.metrics}
    first = leaders.pop(view.metric)
    if len(view.ranking.order) < 2 or len(first) > 3:
        return ""
    others: dict[str, list[str]] = {}
    for metric, names in leaders.items():
        if names and not set(names) & set(first):
            others.setdefault(w.listing(names, 3), []).append(view.scale(metric).title)
    text = f"The {view.scale().best} mean {view.metric_title} is that of {w.listing(first)}"
    if not others:
        return f"{text}, and no other metric puts another model ahead."
    changes = "; ".join(f"{names} by {w.listing(metrics)}" for names, metrics in others.items())
    return f"{text}. By other metrics another model comes first: {changes}."


def disagreements(view: ExperimentView) -> list[str]:
    """A sentence for each second opinion that puts another model ahead of the headline's best."""
    said, blame_the_cut = [], False
    for metric in (m for m in SECOND_OPINIONS if m in view.metrics and m != view.metric):
        cells, scale = view.cells(metric), view.scale(metric)
        other = cells.ranking
        ours = [name for name in other.order if name in view.ranking.leaders]
        if not ours or ours[0] in other.leaders:
            continue
        best, rival = ours[0], other.order[0]
        test = (
            cells.against_best(view.datasets[0])[best] if view.single else other.pair(best, rival)
        )
        verdict = _SECOND_VERDICTS.get(significance.verdict(test), "though the test has no power")
        means, places = other.scores.mean(), other.average_ranks
        value = {
            name: scale.prose(means[name]) if view.single else f"average rank {places[name]:.2f}"
            for name in (best, rival)
        }
        said.append(
            f"The ranking by {scale.title} disagrees: {rival} comes first ({value[rival]}), and "
            f"{best} is number {1 + (places < places[best]).sum()} ({value[best]}), {verdict}."
        )
        blame_the_cut |= test.worse and metric == "roc_auc"
    tuned = any(view.strategy_use(strategy) == "threshold" for strategy in view.strategies)
    if blame_the_cut and view.scale().metric.needs == "labels" and not tuned:
        said.append(
            f"By {view.metric_title}, a model is judged at one fixed cut, which may suit a poor "
            "one better than a good one. Add the strategy `threshold` before you choose."
        )
    return said


def confusion_table(view: ExperimentView) -> Table | None:
    """The counts on the datasets of two classes. None if there is no such dataset."""
    datasets = [dataset for dataset in view.datasets if dataset not in view.multiclass]
    totals = [{d: view.cells(c).splits[d].sum().to_dict() for d in datasets} for c in COUNTS]

    def counts(dataset: str, name: str) -> list[str]:
        if (dataset, name) in view.missing:
            return [view.why_missing(dataset, name), "", "", ""]
        return [f"{total[dataset][name]:.0f}" for total in totals]

    if not datasets:
        return None
    caption = f"Confusion counts, summed over the test sets of {view.splits_text}."
    rows: list[Row]
    if view.single:
        columns = [Column("Model", "left"), *map(Column, COUNTS.values())]
        rows = [[name, *counts(datasets[0], name)] for name in view.methods]
    else:
        caption += f" Each cell is {'/'.join(COUNTS.values()).lower()}."
        columns = [Column("Dataset", "left"), *map(Column, view.methods)]
        rows = [
            [
                dataset_cell(view, d),
                *("/".join(filter(None, counts(d, c))) for c in view.methods),
            ]
            for d in datasets
        ]
    return Table(view.key("confusion"), caption, columns, rows)


def confusion_matrix(view: ExperimentView, dataset: str, method: str) -> Table:
    """One method's classes against the true ones."""
    matrix, labels = view.confusion(dataset, method).sum(axis=0), view.results.labels(dataset)
    rows = [
        [
            Cell(label),
            *(Cell(f"{count:,}", bold=j == i) for j, count in enumerate(row)),
            Cell(w.percent(row[i] / row.sum()) if row.any() else w.MISSING),
        ]
        for i, (label, row) in enumerate(zip(labels, matrix, strict=True))
    ]
    return Table(
        view.key("confusion-matrix", *[dataset] * (not view.single)),
        f"The confusion matrix of {method} on {dataset}, summed over the test sets: the true "
        "classes down, and the predicted ones across.",
        [Column("True class", "left"), *map(Column, labels), Column("Recall (%)")],
        rows,
        note="Bold: correct.",
        sortable=False,
    )


def confusion_matrices(view: ExperimentView) -> list[Table]:
    """That of the best method, on each dataset of more than two classes."""
    return [
        confusion_matrix(view, d, name)
        for d in view.multiclass
        for name in view.cells().best(d)[:1]
    ]
