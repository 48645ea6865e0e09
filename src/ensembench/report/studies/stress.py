"""A study of kind `stress`: the same comparison as generated data get harder."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure as Canvas

from ensembench.report import wording as w
from ensembench.report.document import (
    FULL_WIDTH,
    Block,
    Cell,
    Column,
    Figure,
    Paragraph,
    Ref,
    Strong,
    Table,
    Text,
)
from ensembench.report.studies import lines, standings, words
from ensembench.report.studies.view import TESTS, Part, Study, cells, gap

# For each factor: its name, what its level measures, and what it does to the data.
_FACTORS = {
    "noise": (
        "overlap", "jitter",
        "Jitter is the standard deviation of Gaussian noise on each point, which makes the classes "
        "overlap where they meet.",
    ),
    "overlap": (
        "mixing", "mixed share",
        "The mixed share of each class is drawn from both classes’ shapes alike.",
    ),
    "label_noise": (
        "label noise", "flipped share",
        "Labels are flipped in the test rows too, so with a share p flipped no model can expect an "
        "accuracy above 1 − p.",
    ),
    "minority": (
        "imbalance", "positive share",
        "As the positive class gets rare, a model can ignore it and still be accurate; the "
        "F-measure shows whether it does.",
    ),
    "n": ("sample size", "rows", ""),
}  # fmt: skip
# A change of size by this factor is worth explaining.
_GROWTH = 1.5


class _Sweep:
    """One factor on one dataset. The rows of its tables are the levels, as text."""

    def __init__(self, study: Study, dataset: str, factor: str) -> None:
        self.study, self.dataset, self.factor = study, dataset, factor
        self.name, self.measure, self.meaning = _FACTORS[factor]
        # From the easiest to the hardest.
        self.levels = sorted(study.settings["vary"][factor], reverse=factor in ("minority", "n"))
        self.records = {
            str(level): {
                model: study.find(dataset=dataset, factor=factor, level=level, model=model)
                for model in study.models
            }
            for level in self.levels
        }
        columns = (*study.metrics, "fit_seconds", "complexity")
        self.cells = {column: cells(self.records, column) for column in columns}
        self.easiest, *_, self.hardest = self.records


def part(study: Study) -> Part:
    blocks: list[Block] = []
    answers = []
    for dataset in study.datasets:
        sweeps = [_Sweep(study, dataset, factor) for factor in study.settings["vary"]]
        figure, table = _figure(sweeps), _table(sweeps)
        about = study.about[dataset]
        drawn = f"“{about['generator']}” is drawn afresh at each level of "
        rows = "" if "n" in study.settings["vary"] else f", with {about['rows']:,} rows"
        opening: Text = [
            f"The generator {drawn}{w.listing(sweep.name for sweep in sweeps)}{rows}, and the "
            f"models are compared on it by nested cross-validation over {study.splits_text} (",
            Ref(figure.key), ", ", Ref(table.key), "). ", study.tuning(), " ",
            study.once(f"Each level is one sample, on which differences are judged by {TESTS}."),
        ]  # fmt: skip
        blocks += [Paragraph(opening), figure, table]
        blocks += [Paragraph(text) for sweep in sweeps if (text := w.sentences(*_findings(sweep)))]
        answers += [_answer(sweep) for sweep in sweeps]
    return Part(blocks, answers)


def _figure(sweeps: Sequence[_Sweep]) -> Figure:
    study, dataset = sweeps[0].study, sweeps[0].dataset
    caption = (
        f"The models on {dataset} under {w.listing(sweep.name for sweep in sweeps)}: mean test "
        f"scores, CPU time of the final fit, and size, over {study.splits_text}. The data get "
        "harder to the right. A model that lost a split at some level has no point there."
    )
    size = (FULL_WIDTH, 0.35 + 1.45 * len(sweeps))
    return Figure(study.key(dataset), caption, partial(_draw, sweeps), size)


def _draw(sweeps: Sequence[_Sweep], canvas: Canvas) -> None:
    study = sweeps[0].study
    titles = {metric: f"{words.metric(metric)} (%)" for metric in study.metrics}
    titles |= {"fit_seconds": "fit time (ms)", "complexity": "size"}
    handles: dict[str, Any] = {}
    panels = canvas.subplots(len(sweeps), len(titles), squeeze=False)
    for row, sweep in zip(panels, sweeps, strict=True):
        for axes, (column, title) in zip(row, titles.items(), strict=True):
            x = lines.place(axes, sweep.levels)
            factor = {"fit_seconds": 1000, "complexity": 1}.get(column, 100)
            for model, means in sweep.cells[column].mean.items():
                handles[model] = lines.band(
                    axes, x, factor * means.to_numpy(), **study.styles[model]
                )
            (lines.score_axis if column in study.metrics else lines.size_axis)(axes)
            axes.xaxis.set_inverted(x[0] > x[-1])
            axes.set_xlabel(sweep.measure)
            if sweep is sweeps[0]:
                axes.set_title(title)
        row[0].set_ylabel(sweep.name)
    lines.legend(canvas, handles)


def _table(sweeps: Sequence[_Sweep]) -> Table:
    study, dataset = sweeps[0].study, sweeps[0].dataset
    rows = [
        [
            Cell(f"{sweep.measure} {level}"),
            *standings.score_cells(
                sweep.cells[study.metric], level, list(map(gap, records.values()))
            ),
        ]
        for sweep in sweeps
        for level, records in sweep.records.items()
    ]
    return Table(
        study.key(dataset, "scores"),
        f"Test {study.metric_title} (%) on {dataset} under {w.listing(s.name for s in sweeps)}: "
        f"mean ± standard deviation over {study.splits_text}.",
        [Column("Level", "left"), *map(Column, study.models)],
        rows,
        note=standings.MARKS,
        sortable=False,
    )


def _findings(sweep: _Sweep) -> Iterator[str]:
    study, ends = sweep.study, [sweep.easiest, sweep.hardest]
    yield study.once(sweep.meaning)
    changes = []
    for metric in study.metrics:
        before, after = sweep.cells[metric].mean.loc[ends].dropna(axis=1).mean(axis=1)
        if not np.isnan(before):
            changes.append(
                f"{words.metric(metric)} goes from {words.share(before)} to {words.share(after)}"
            )
    if changes:
        yield (
            f"From {sweep.measure} {sweep.easiest} to {sweep.hardest}, the models’ mean "
            f"{', and their '.join(changes)}."
        )
    sizes = sweep.cells["complexity"].mean.loc[ends].dropna(axis=1)
    if not sizes.empty:
        listed = (
            f"from {words.amount(a)} to {words.amount(b)} for {m}" for m, (a, b) in sizes.items()
        )
        yield f"The size goes {w.listing(listed)}."
    svms = [pair for m, pair in sizes.items() if study.unit(m) == "support vectors"]
    mixed = sweep.factor in ("noise", "overlap", "label_noise")
    if mixed and svms and all(after > _GROWTH * before for before, after in svms):
        yield study.once(
            "An SVM grows because every training point that it misclassifies is a support vector."
        )
    crowded = [
        model
        for model, records in sweep.records[sweep.hardest].items()
        if study.use(model) == "nu_svm"
        and any("infeasible" in record["note"] for record in records)
    ]
    if crowded:
        yield (
            f"At {sweep.measure} {sweep.hardest}, part of the grid of {w.listing(crowded)} is "
            "infeasible, since ν cannot exceed twice the smaller class’s share."
        )


def _answer(sweep: _Sweep) -> Text:
    study = sweep.study
    scores = sweep.cells[study.metric]
    where = f" on {sweep.dataset}" if len(study.datasets) > 1 else ""
    text = f"at {sweep.measure} {sweep.hardest}, "
    text += standings.sentence(scores, sweep.hardest, study.metric_title)
    change = (scores.mean.loc[sweep.hardest] - scores.mean.loc[sweep.easiest]).dropna()
    if len(change) > 1 and w.points(change.max()) != w.points(change.min()):
        text += (
            f" Since {sweep.measure} {sweep.easiest}, the change runs from "
            f"{w.points(change.max())} points for {change.idxmax()} to {w.points(change.min())} "
            f"for {change.idxmin()}."
        )
    sizes = sweep.cells["complexity"].mean.loc[sweep.hardest].dropna().sort_values(kind="stable")
    if len(sizes) > 1 and sizes.iloc[0] < sizes.iloc[1]:
        smallest = sizes.index[0]
        size = words.size(sizes[smallest], study.unit(smallest))
        text += f" The smallest model there is {smallest}, with {size}."
    return [Strong(f"{w.capital(sweep.name)}{where}: "), text]
