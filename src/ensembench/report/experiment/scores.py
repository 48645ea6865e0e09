"""The main table, in the form of the course's Table 1, and the other metrics."""

from collections.abc import Callable
from functools import partial

from ensembench.analysis.ranks import highest
from ensembench.report import marks, ranks, significance
from ensembench.report import wording as w
from ensembench.report.document import ByMetric, Cell, Column, Row, Table
from ensembench.report.experiment.view import ExperimentView

# They judge the scores and the probabilities themselves, whatever the cut.
SECOND_OPINIONS = ("roc_auc", "log_loss")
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
    return marks.score_cells(
        view.cells(metric), dataset, view.scale(metric, dataset), why_missing, std
    )


def score_table(view: ExperimentView, metric: str | None = None, std: bool = True) -> Table:
    """Datasets × methods. Without `std`, a cell is less than half as wide."""
    cells, scale, methods = view.cells(metric), view.scale(metric), list(view.methods)
    rows = [
        [dataset_cell(view, dataset), *score_cells(view, metric, dataset, std).values()]
        for dataset in view.datasets
    ]
    ranking = cells.ranking
    means, pooled = ranking.means.reindex(methods), view.mean_scale(metric)
    texts = means.map(pooled.score)
    if std and not pooled.relative:
        stds = cells.std.loc[ranking.scores.index].mean()
        texts = {name: scale.spread(means[name], stds[name]) for name in methods}
    average_ranks = ranking.average_ranks.reindex(methods)
    best = highest(cells.sign * means)
    footer: list[Row] = [
        [
            "Behind Best (%)" if pooled.relative else "Mean",
            *(Cell(texts[c], c in best) for c in methods),
        ],
        [
            "Average Rank",
            *(Cell(w.fixed(average_ranks[c], 2), c in ranking.leaders) for c in methods),
        ],
    ]
    left_out = ranks.left_out_sentence(ranking).replace(
        "the ranks and their tests", "the last two rows", 1
    )
    caption = (
        f"Mean test {scale.label}{' ± standard deviation' if std else ''} over {view.splits_text}"
        f"{view.treatment_text}, in the experiment “{view.name}”."
    )
    if view.facts["minority_share"].notna().any():
        caption += " Each dataset is given with its minority class’s share."
    return Table(
        view.key("scores" if std else "means", metric=metric),
        caption,
        [Column("Dataset", "left"), *map(Column, methods)],
        rows,
        footer,
        note=w.sentences(marks_note(view, metric), ranks.relative_note(ranking), left_out),
    )


def score_tables(view: ExperimentView) -> ByMetric:
    return by_metric(view, score_table)


def metrics_table(view: ExperimentView) -> Table:
    """Every metric for every ranked method."""
    ranking = view.ranking
    scales = [
        view.mean_scale(metric) for metric in dict.fromkeys([view.metric, *view.results.metrics])
    ]
    columns = []
    for scale in scales:
        means = view.means(scale.metric.name)
        best = highest(scale.metric.sign * means)
        columns.append([Cell(scale.score(x), name in best, sort=x) for name, x in means.items()])
    over = view.splits_text if view.single else w.count(len(ranking.scores), "dataset")
    lower = [scale.title for scale in scales if scale.metric.lower_is_better]
    plain = [scale.title for scale in scales if not scale.percent]
    notes = [f"Bold: the best, which is the lowest for {w.listing(lower)}."]
    if view.results.task_type.has_classes:
        notes.append(
            f"All but {'those' if plain == lower else w.listing(plain)} are percentages. "
            "Bal. acc. is balanced accuracy, and AP average precision."
        )
    if view.multiclass:
        notes.append(
            "With more than two classes, precision, recall, F1, ROC AUC and AP are means over the "
            "classes, each against the rest."
        )
    if any(scale.relative for scale in scales):
        notes.append(ranks.RELATIVE_NOTE)
    if any(cell.text == w.MISSING for column in columns for cell in column):
        notes.append(f"{w.MISSING} Missing: what it needs was not predicted or not kept.")
    return Table(
        view.key("metrics"),
        f"Every metric, as a mean over {over}, for models tuned on {view.tuned_on.title}.",
        [Column("Model", "left"), *(Column(_SHORT.get(s.metric.name, s.heading)) for s in scales)],
        [[Cell(name), *row] for name, *row in zip(ranking.order, *columns, strict=True)],
        note=w.sentences(*notes),
    )


def metrics_findings(view: ExperimentView) -> str:
    """Would another metric have put another model first?"""
    leaders = {m: highest(view.cells(m).sign * view.means(m)) for m in view.metrics}
    first = leaders.pop(view.metric)
    if len(view.ranking.order) < 2 or len(first) > 3:
        return ""
    others: dict[str, list[str]] = {}
    for metric, names in leaders.items():
        if names and not set(names) & set(first):
            others.setdefault(w.listing(names, 3), []).append(view.scale(metric).title)
    relative = "relative " if view.cells().relative else ""
    text = (
        f"The {view.scale().best} mean {relative}{view.metric_title} is that of {w.listing(first)}"
    )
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
