"""A study of kind `stress`: the same comparison as generated data get harder."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from matplotlib.figure import Figure as Canvas

from ensembench.report import wording as w
from ensembench.report.document import (
    FULL_WIDTH,
    Cell,
    Column,
    Figure,
    Table,
)
from ensembench.report.studies import lines
from ensembench.report.studies.view import StudyView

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
        "Labels are flipped in the test rows too.",
    ),
    "minority": ("imbalance", "positive share", ""),
    "n": ("sample size", "rows", ""),
}  # fmt: skip


class _Sweep:
    """One factor on one dataset. The rows of its tables are the levels, as text."""

    def __init__(self, study: StudyView, dataset: str, factor: str) -> None:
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
        self.cells = {column: study.cells(self.records, column) for column in columns}


def exhibits(study: StudyView) -> list[Table | Figure]:
    found: list[Table | Figure] = []
    for dataset in study.datasets:
        sweeps = [_Sweep(study, dataset, factor) for factor in study.settings["vary"]]
        found += [_figure(sweeps), _table(sweeps)]
    return found


def _figure(sweeps: Sequence[_Sweep]) -> Figure:
    study, dataset = sweeps[0].study, sweeps[0].dataset
    caption = (
        f"The models on {dataset} under {w.listing(sweep.name for sweep in sweeps)}: mean test "
        f"scores, CPU time of the final fit, and size, over {study.splits_text}. The data get "
        "harder to the right. A model that lost a split at some level has no point there."
    )
    caption = w.sentences(caption, *(sweep.meaning for sweep in sweeps))
    size = (FULL_WIDTH, 0.35 + 1.45 * len(sweeps))
    return Figure(study.key(dataset), caption, partial(_draw, sweeps), size)


def _draw(sweeps: Sequence[_Sweep], canvas: Canvas) -> None:
    study = sweeps[0].study
    titles = {metric: study.scale(metric).label for metric in study.metrics}
    titles |= {"fit_seconds": "fit time (ms)", "complexity": "size"}
    handles: dict[str, Any] = {}
    panels = canvas.subplots(len(sweeps), len(titles), squeeze=False)
    for row, sweep in zip(panels, sweeps, strict=True):
        for axes, (column, title) in zip(row, titles.items(), strict=True):
            x = lines.place(axes, sweep.levels)
            factor = {"fit_seconds": 1000, "complexity": 1}.get(column) or study.scale(
                column
            ).factor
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
        [Cell(f"{sweep.measure} {level}"), *study.score_cells(sweep.records, level, study.metric)]
        for sweep in sweeps
        for level in sweep.records
    ]
    return Table(
        study.key(dataset, "scores"),
        f"Test {study.scale().label} on {dataset} under {w.listing(s.name for s in sweeps)}: "
        f"mean ± standard deviation over {study.splits_text}.",
        [Column("Level", "left"), *map(Column, study.models)],
        rows,
        note=study.marks_note(sweeps[0].records),
        sortable=False,
    )
