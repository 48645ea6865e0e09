"""A study of kind `comparison`: nested cross-validation, a table for each dataset."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure as Canvas

from ensembench.report import wording as w
from ensembench.report.document import Cell, Column, Figure, Table
from ensembench.report.names import page_key
from ensembench.report.studies.page import FONT, POINTS, SMALL_FONT, WIDTH, Page
from ensembench.report.studies.view import StudyView, chunks, why_missing

_MATRIX = (("tp", "fn"), ("fp", "tn"))
_CELL_WIDTH, _CELL_HEIGHT, _GAP, _LEFT, _TOP = 30.0, 17.0, 9.0, 95.0, 33.0
_MOST_ACROSS, _MOST_DOWN = 5, 12


class _Comparison:
    def __init__(self, study: StudyView) -> None:
        self.study = study
        self.records = {
            dataset: {model: study.find(dataset=dataset, model=model) for model in study.models}
            for dataset in study.datasets
        }
        self.sizes = study.cells(self.records, "complexity").mean
        self.fit = study.cells(self.records, "fit_seconds").mean
        self.search = study.cells(self.records, "search_seconds").mean
        self._tested = study.cells(self.records, "n_test").splits

    def repeats(self, dataset: str) -> float:
        """How often a row is tested, or 1 if not all of them are."""
        return max(1.0, self._tested[dataset].sum().max() / self.study.about[dataset]["rows"])


def exhibits(study: StudyView) -> list[Table | Figure]:
    found = _Comparison(study)
    return [*(_table(found, dataset) for dataset in study.datasets), *_confusion_figures(found)]


def _table(found: _Comparison, dataset: str) -> Table:
    study, records = found.study, found.records[dataset]
    scores = [study.score_cells(found.records, dataset, metric) for metric in study.metrics]
    rows = []
    for (model, splits), *shown in zip(records.items(), *scores, strict=True):
        times = [table.at[dataset, model] for table in (found.fit, found.search)]
        size, unit = found.sizes.at[dataset, model], study.unit(model)
        chosen = Counter(
            w.settings(each["params"], study.tuned(model)) for each in splits if "params" in each
        )
        rows.append(
            [
                Cell(model),
                *shown,
                *(Cell(w.significant_digits(1000 * each, 2), sort=each) for each in times),
                Cell(w.MISSING if math.isnan(size) else w.size(size, unit), sort=size),
                Cell(next((text for text, _ in chosen.most_common(1) if text), w.MISSING)),
            ]
        )
    return Table(
        study.key(dataset),
        f"Nested cross-validation on {dataset}: test scores, mean ± standard deviation over "
        f"{study.splits_text}; mean CPU time of the final fit and of the search, on one thread; "
        "the model’s mean size; and the parameters most often chosen.",
        [
            Column("Model", "left"),
            *(Column(w.capital(study.scale(metric).label)) for metric in study.metrics),
            Column("Fit (ms)"),
            Column("Search (ms)"),
            Column("Size", "left", wrap=True),
            Column("Chosen", "left", wrap=True),
        ],
        rows,
        note=study.marks_note({dataset: records}),
    )


def _confusion_figures(found: _Comparison) -> list[Figure]:
    study = found.study
    caption = (
        f"Confusion matrices on the test rows of {study.splits_text}. Rows are the true "
        "classes and columns the predicted ones; the shade is the share of the row."
    )
    binary = [name for name in study.datasets if study.about[name]["positives"] is not None]
    if any(found.repeats(dataset) > 1 for dataset in binary):
        caption += f" {w.REPEATED_COUNTS}"
    pages = [
        (datasets, models)
        for datasets in chunks(binary, _MOST_DOWN)
        for models in chunks(list(study.models), _MOST_ACROSS)
    ]
    return [
        Figure(
            page_key(study.key("confusion", "matrices"), number),
            caption,
            partial(_draw_matrices, found, datasets, models),
            (
                min(WIDTH, _LEFT + len(models) * (2 * _CELL_WIDTH + _GAP)) / POINTS,
                (_TOP + len(datasets) * (2 * _CELL_HEIGHT + _GAP)) / POINTS,
            ),
        )
        for number, (datasets, models) in enumerate(pages)
    ]


def _draw_matrices(
    found: _Comparison, datasets: Sequence[str], models: Sequence[str], canvas: Canvas
) -> None:
    page, width, height = Page(canvas), 2 * _CELL_WIDTH, 2 * _CELL_HEIGHT
    lefts = [_LEFT + column * (width + _GAP) for column in range(len(models))]
    for left, model in zip(lefts, models, strict=True):
        page.text(left + width / 2, _TOP - 12, w.fitted(model, width + 6, FONT, 2), va="bottom")
        for column, sign in enumerate("+−"):
            page.text(
                left + (column + 0.5) * _CELL_WIDTH, _TOP - 5, f"pred. {sign}", size=SMALL_FONT
            )
    for row, dataset in enumerate(datasets):
        top = _TOP + row * (height + _GAP)
        page.text(_LEFT - 30, top + height / 2, w.fitted(dataset, 62, FONT, 3), ha="right")
        for line, sign in enumerate("+−"):
            y = top + (line + 0.5) * _CELL_HEIGHT
            page.text(_LEFT - 3, y, f"true {sign}", ha="right", size=SMALL_FONT)
        for left, model in zip(lefts, models, strict=True):
            records = found.records[dataset][model]
            page.box(left, top, width, height, zorder=2)
            if any(record["status"] != "ok" for record in records):
                page.text(left + width / 2, top + height / 2, why_missing(records))
                continue
            repeats = found.repeats(dataset)
            totals = [[sum(r[name] for r in records) for name in line] for line in _MATRIX]
            counts = np.array(totals) / repeats
            for (line, column), share in np.ndenumerate(counts / counts.sum(axis=1, keepdims=True)):
                x, y = left + column * _CELL_WIDTH, top + line * _CELL_HEIGHT
                shade = colormaps["Blues"](0.6 * share)
                page.box(x, y, _CELL_WIDTH, _CELL_HEIGHT, facecolor=shade, linewidth=0)
                text = w.mean_count(counts[line, column], repeats)
                page.text(x + _CELL_WIDTH / 2, y + _CELL_HEIGHT / 2, text)
