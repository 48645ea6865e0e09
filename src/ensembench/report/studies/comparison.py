"""A study of kind `comparison`: nested cross-validation, a table for each dataset."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure as Canvas

from ensembench.analysis.cells import Cells
from ensembench.report import wording as w
from ensembench.report.document import Cell, Column, Figure, Paragraph, Strong, Table, Text
from ensembench.report.studies import reasons, standings, words
from ensembench.report.studies.page import FONT, POINTS, SMALL_FONT, WIDTH, Page
from ensembench.report.studies.view import TESTS, Part, Study, cells, chunks, gap, page_key, refs

_MATRIX = (("tp", "fn"), ("fp", "tn"))
_CELL_WIDTH, _CELL_HEIGHT, _GAP, _LEFT, _TOP = 30.0, 17.0, 9.0, 95.0, 33.0
_MOST_ACROSS, _MOST_DOWN = 5, 12


class _Comparison:
    def __init__(self, study: Study) -> None:
        self.study = study
        self.records = {
            dataset: {model: study.find(dataset=dataset, model=model) for model in study.models}
            for dataset in study.datasets
        }
        self.scores = {metric: cells(self.records, metric) for metric in study.metrics}
        self.headline: Cells = self.scores[study.metric]
        self.sizes = cells(self.records, "complexity").mean
        self.fit = cells(self.records, "fit_seconds").mean
        self.search = cells(self.records, "search_seconds").mean


def part(study: Study) -> Part:
    found = _Comparison(study)
    tables = [_table(found, dataset) for dataset in study.datasets]
    figures = _confusion_figures(found)
    opening: Text = [
        w.sentences(
            f"The models are compared by nested cross-validation over {study.splits_text}, so no "
            "test row has any part in a choice.",
            study.tuning(),
            "The results are in ",
        ),
        refs(tables), ", and the confusion matrices in ", refs(figures),
        f". Differences are judged by {TESTS}. The model best suited to a dataset is taken to be "
        "the smallest one within one standard error of the highest score.",
    ]  # fmt: skip
    findings = [w.sentences(*each) for each in (_weaknesses(found), _costs(found))]
    return Part(
        [Paragraph(opening), *tables, *figures, *(Paragraph(text) for text in findings if text)],
        [_answer(found, dataset) for dataset in study.datasets],
    )


def _table(found: _Comparison, dataset: str) -> Table:
    study, records = found.study, found.records[dataset]
    gaps = [gap(each) for each in records.values()]
    scores = [standings.score_cells(each, dataset, gaps) for each in found.scores.values()]
    rows = []
    for (model, splits), *shown in zip(records.items(), *scores, strict=True):
        times = [table.at[dataset, model] for table in (found.fit, found.search)]
        size, unit = found.sizes.at[dataset, model], study.unit(model)
        chosen = Counter(
            words.settings(each["params"], study.tuned(model))
            for each in splits
            if "params" in each
        )
        rows.append(
            [
                Cell(model),
                *shown,
                *(Cell(w.significant_digits(1000 * each, 2), sort=each) for each in times),
                Cell(w.MISSING if math.isnan(size) else words.size(size, unit), sort=size),
                Cell(next((text for text, _ in chosen.most_common(1) if text), w.MISSING)),
            ]
        )
    return Table(
        study.key(dataset),
        f"Nested cross-validation on {dataset}: test scores (%), mean ± standard deviation over "
        f"{study.splits_text}; mean CPU time of the final fit and of the search, on one thread; "
        "the model’s mean size; and the parameters most often chosen.",
        [
            Column("Model", "left"),
            *(Column(w.capital(words.metric(metric))) for metric in study.metrics),
            Column("Fit (ms)"),
            Column("Search (ms)"),
            Column("Size", "left", wrap=True),
            Column("Chosen", "left", wrap=True),
        ],
        rows,
        note=standings.MARKS,
    )


def _confusion_figures(found: _Comparison) -> list[Figure]:
    study = found.study
    caption = (
        f"Confusion matrices, summed over the test rows of {study.splits_text}. Rows are the true "
        "classes and columns the predicted ones; the shade is the share of the row."
    )
    pages = [
        (datasets, models)
        for datasets in chunks(study.datasets, _MOST_DOWN)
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
        page.text(left + width / 2, _TOP - 12, words.fitted(model, width + 6, FONT, 2), va="bottom")
        for column, sign in enumerate("+−"):
            page.text(
                left + (column + 0.5) * _CELL_WIDTH, _TOP - 5, f"pred. {sign}", size=SMALL_FONT
            )
    for row, dataset in enumerate(datasets):
        top = _TOP + row * (height + _GAP)
        page.text(_LEFT - 30, top + height / 2, words.fitted(dataset, 62, FONT, 3), ha="right")
        for line, sign in enumerate("+−"):
            y = top + (line + 0.5) * _CELL_HEIGHT
            page.text(_LEFT - 3, y, f"true {sign}", ha="right", size=SMALL_FONT)
        for left, model in zip(lefts, models, strict=True):
            records = found.records[dataset][model]
            page.box(left, top, width, height, zorder=2)
            if any(record["status"] != "ok" for record in records):
                page.text(left + width / 2, top + height / 2, gap(records))
                continue
            counts = np.array(
                [[sum(r[name] for r in records) for name in line] for line in _MATRIX]
            )
            for (line, column), share in np.ndenumerate(counts / counts.sum(axis=1, keepdims=True)):
                x, y = left + column * _CELL_WIDTH, top + line * _CELL_HEIGHT
                shade = colormaps["Blues"](0.6 * share)
                page.box(x, y, _CELL_WIDTH, _CELL_HEIGHT, facecolor=shade, linewidth=0)
                page.text(x + _CELL_WIDTH / 2, y + _CELL_HEIGHT / 2, f"{counts[line, column]:,}")


def _weaknesses(found: _Comparison) -> Iterator[str]:
    study, scores = found.study, found.headline
    tests = {name: standings.tests(scores, name) for name in study.datasets}
    never = []
    for model in study.models:
        mine = {name: d for name, some in tests.items() for d in some if d.second == model}
        behind = {name: d for name, d in mine.items() if d.better}
        if behind:
            where = w.listing(
                f"{name} (by {w.percent(d.mean)} points)" for name, d in behind.items()
            )
            yield f"In {study.metric_title}, {model} is significantly behind the leader on {where}."
            if reasons.boosts_stumps(study.models[model]) and reasons.of_stumps(
                study, list(behind)
            ):
                yield study.once(reasons.of_stumps(study, list(behind))) or (
                    "That is the limit of a sum of stumps met above: no feature’s effect can "
                    "depend on the other."
                )
        elif scores.mean[model].notna().all() and not any(math.isnan(d.p) for d in mine.values()):
            never.append(model)
    if never and any(not math.isnan(d.p) for some in tests.values() for d in some):
        yield (
            f"No dataset shows {w.listing(never, word='or')} to be significantly behind the "
            "leader, which does not prove them equal to it, but leaves cost and size to decide."
        )


def _costs(found: _Comparison) -> Iterator[str]:
    study = found.study
    whole = [model for model in study.models if found.fit[model].notna().all()]
    if len(whole) < 2:
        return
    average = "on average over the datasets, " if len(study.datasets) > 1 else ""
    times = found.fit[whole].mean().sort_values(kind="stable")
    listed = w.listing(f"{w.duration(seconds)} for {model}" for model, seconds in times.items())
    yield w.capital(f"{average}the final fit takes {listed}.")
    if found.fit[whole].to_numpy().max() < 1:
        yield "Fits this short say little about how the methods scale."
    sizes = found.sizes[whole].mean().dropna().sort_values(kind="stable")
    if len(sizes) > 1:
        listed = w.listing(
            f"{words.size(size, study.unit(m))} for {m}" for m, size in sizes.items()
        )
        yield f"The mean size, which is what each prediction costs, is {listed}."
    rvms = [m for m in sizes.index if study.use(m) == "rvm"]
    svms = [m for m in sizes.index if study.unit(m) == "support vectors"]
    if rvms and svms and sizes[rvms].max() < sizes[svms].min():
        yield (
            f"So the sparsest SVM keeps {sizes[svms].min() / max(sizes[rvms].max(), 1e-9):.1f} "
            "times as many vectors as the RVM, which also has no C or ν to tune, and gives "
            "probabilities."
        )


def _answer(found: _Comparison, dataset: str) -> Text:
    study, scores = found.study, found.headline
    text = standings.sentence(scores, dataset, study.metric_title)
    first, means = standings.leader(scores, dataset), scores.mean.loc[dataset]
    if first is not None and means.count() > 1:
        splits = scores.splits[dataset][first]
        close = means.index[means >= means[first] - (splits.sem() if len(splits) > 1 else 0)]
        sizes = found.sizes.loc[dataset, close]
        suited = first if math.isnan(sizes[first]) else sizes.idxmin()
        size = found.sizes.at[dataset, suited]
        facts = [words.share(means[suited]), w.duration(found.fit.at[dataset, suited])]
        facts += [] if math.isnan(size) else [words.size(size, study.unit(suited))]
        text += f" Best suited: {suited} ({', '.join(facts)})."
    return [Strong(f"{dataset}: "), text]
