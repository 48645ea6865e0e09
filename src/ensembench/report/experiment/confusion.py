"""Confusion counts. Where rows are tested more than once, they are means over the repeats."""

from ensembench.core.types import Floats
from ensembench.report import wording as w
from ensembench.report.document import Cell, Column, Row, Table
from ensembench.report.experiment.scores import dataset_cell
from ensembench.report.experiment.view import ExperimentView

# With their places in a matrix of true × predicted classes.
COUNTS = {
    "True positives": (1, 1),
    "False positives": (0, 1),
    "False negatives": (1, 0),
    "True negatives": (0, 0),
}
_LONGEST_HEADING = 10  # letters; past it, the columns of a matrix are numbered


def matrix(view: ExperimentView, dataset: str, method: str) -> Floats:
    """True × predicted classes, adding up to no more than the dataset's rows."""
    counts: Floats = view.confusion(dataset, method).sum(axis=0) / view.repeats[dataset]
    return counts


def counted_text(view: ExperimentView, datasets: list[str]) -> str:
    """The sentence of a caption that says what the counts add up to."""
    if all(view.repeats[dataset] == 1 for dataset in datasets):
        return "Counts are summed over the test sets."
    return w.REPEATED_COUNTS


def counts_table(view: ExperimentView) -> Table | None:
    """The counts on the datasets of two classes. None if there is no such dataset."""
    datasets = [dataset for dataset in view.datasets if dataset not in view.multiclass]
    if not datasets:
        return None

    def counts(dataset: str, name: str) -> list[str]:
        if (dataset, name) in view.missing:
            return [view.why_missing(dataset, name), "", "", ""]
        found = matrix(view, dataset, name)
        return [w.mean_count(found[place], view.repeats[dataset]) for place in COUNTS.values()]

    caption = f"Confusion counts over {view.splits_text}. {counted_text(view, datasets)}"
    rows: list[Row]
    if view.single:
        columns = [Column("Model", "left"), *map(Column, COUNTS)]
        rows = [[name, *counts(datasets[0], name)] for name in view.methods]
    else:
        caption += f" Each cell is {'/'.join(COUNTS).lower()}."
        columns = [Column("Dataset", "left"), *map(Column, view.methods)]
        rows = [
            [dataset_cell(view, d), *("/".join(filter(None, counts(d, m))) for m in view.methods)]
            for d in datasets
        ]
    return Table(view.key("confusion"), caption, columns, rows)


def matrix_table(view: ExperimentView, dataset: str, method: str) -> Table:
    """One method's classes against the true ones."""
    labels = headings = view.results.labels(dataset)
    note = "Bold: correct."
    if max(map(len, labels)) > _LONGEST_HEADING:
        headings = [str(number) for number in range(1, len(labels) + 1)]
        labels = [f"{number}.\xa0{label}" for number, label in zip(headings, labels, strict=True)]
        note += " The columns are the classes, by their numbers."
    rows = [
        [
            Cell(label),
            *(Cell(w.mean_count(n, view.repeats[dataset]), bold=j == i) for j, n in enumerate(row)),
            Cell(w.percent(row[i] / row.sum()) if row.any() else w.MISSING),
        ]
        for i, (label, row) in enumerate(zip(labels, matrix(view, dataset, method), strict=True))
    ]
    return Table(
        view.key("confusion-matrix") if view.single else view.key("confusion-matrix", dataset),
        f"The confusion matrix of {method} on {dataset}: the true classes down, and the predicted "
        f"ones across. {counted_text(view, [dataset])}",
        [Column("True class", "left", wrap=True), *map(Column, headings), Column("Recall (%)")],
        rows,
        note=note,
        sortable=False,
    )


def matrix_tables(view: ExperimentView) -> list[Table]:
    """The best method's matrix on each dataset of more than two classes."""
    return [matrix_table(view, d, best) for d in view.multiclass if (best := view.best(d))]
