"""A study of kind `curves`: test score and fit time as one parameter of each model grows."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from ensembench.report import wording as w
from ensembench.report.document import (
    FULL_WIDTH,
    Cell,
    Column,
    Figure,
    Table,
)
from ensembench.report.names import page_key
from ensembench.report.studies import lines
from ensembench.report.studies.view import StudyView, chunks, why_missing

_MOST_ACROSS = 4
_SIZES = ("n_estimators", "n_landmarks")


class _Curves:
    """A method is a model at one value, or a baseline, which varies nothing."""

    def __init__(self, study: StudyView) -> None:
        self.study, self.scale = study, study.scale()
        self.varied = {m: next(iter(a["vary"])) for m, a in study.models.items() if a["vary"]}
        self.values = {m: sorted(study.models[m]["vary"][name]) for m, name in self.varied.items()}
        self.baselines = [model for model in study.models if model not in self.varied]
        self.x = sorted({value for values in self.values.values() for value in values})
        self.records = {dataset: dict(self._methods(dataset)) for dataset in study.datasets}
        self.scores = study.cells(self.records, study.metric)
        self.times = study.cells(self.records, "fit_seconds")
        names = list(dict.fromkeys(self.varied.values()))
        self.title = " or ".join(map(w.symbol, names))
        if len(names) == 1:
            self.title = w.axis_title(names[0])
        elif all(name in _SIZES for name in names):
            self.title = "number of landmarks"

    def name(self, model: str, value: Any) -> str:
        return model if model in self.baselines else f"{model} at {value!r}"

    def line(self, model: str) -> list[str]:
        return [self.name(model, value) for value in self.values[model]]

    def at(self, value: Any) -> dict[str, str]:
        """The method of each model that has one at this value."""
        present = [m for m in self.study.models if value in self.values.get(m, [value])]
        return {model: self.name(model, self._own(model, value)) for model in present}

    def _own(self, model: str, value: Any) -> Any:
        return next((each for each in self.values.get(model, ()) if each == value), value)

    def _methods(self, dataset: str) -> Iterator[tuple[str, Any]]:
        for model, name in self.varied.items():
            for value in self.values[model]:
                records = self.study.find(dataset=dataset, model=model, varied={name: value})
                yield self.name(model, value), records
        for model in self.baselines:
            yield model, self.study.find(dataset=dataset, model=model)


def exhibits(study: StudyView) -> list[Table | Figure]:
    curves = _Curves(study)
    return [*_figures(curves), _table(curves)]


def _figures(curves: _Curves) -> list[Figure]:
    study = curves.study
    caption = (
        f"Test {study.metric_title} (mean ± standard deviation over {study.splits_text}) and mean "
        f"CPU time of one fit, against {curves.title}."
    )
    if len(study.datasets) == 1:
        caption += f" The dataset is {study.datasets[0]}."
        caption += " On the right, the one against the other, without the worst scores."
        return [Figure(study.key(), caption, partial(_draw_one, curves), (FULL_WIDTH, 2.35))]
    return [
        Figure(
            page_key(study.key(), number),
            caption,
            partial(_draw_many, curves, some),
            (FULL_WIDTH, 3.2),
        )
        for number, some in enumerate(chunks(study.datasets, _MOST_ACROSS))
    ]


def _draw_one(curves: _Curves, canvas: Canvas) -> None:
    study, (scores, times, both) = curves.study, canvas.subplots(1, 3)
    [dataset] = study.datasets
    handles = _plot(curves, dataset, scores, times)
    for model in study.models:
        names = curves.line(model) if model in curves.varied else [model]
        x, y = (each.mean.loc[dataset, names].to_numpy() for each in (curves.times, curves.scores))
        size = 2.8 if model in curves.varied else 4.5
        lines.band(
            both,
            list(1000 * x.clip(1e-5)),
            curves.scale.factor * y,
            markersize=size,
            **study.styles[model],
        )
    if curves.times.mean.notna().any(axis=None):
        both.set_xscale("log")
        # The first rounds would squeeze the differences that matter into the top of the panel.
        means = curves.scale.factor * curves.scores.mean.loc[dataset]
        low, high = means.quantile([0, 0.88] if curves.scores.lower_is_better else [0.12, 1])
        if high > low:
            both.set_ylim(low - 0.06 * (high - low), high + 0.06 * (high - low))
    lines.score_axis(both)
    score = f"test {curves.scale.label}"
    scores.set(xlabel=curves.title, ylabel=score)
    times.set(xlabel=curves.title, ylabel="fit time (ms)")
    both.set(xlabel="fit time (ms)", ylabel=score)
    lines.legend(canvas, handles)


def _draw_many(curves: _Curves, datasets: Sequence[str], canvas: Canvas) -> None:
    panels = canvas.subplots(2, len(datasets), sharex="col", squeeze=False, height_ratios=[3, 2])
    for (scores, times), dataset in zip(panels.T, datasets, strict=True):
        handles = _plot(curves, dataset, scores, times)
        scores.set_title(w.fitted(dataset, 95, 8, 2))
        times.set_xlabel(w.fitted(curves.title, 100, 7.5))
    panels[0, 0].set_ylabel(f"test {curves.scale.label}")
    panels[1, 0].set_ylabel("fit time (ms)")
    canvas.align_ylabels(panels[:, 0])
    lines.legend(canvas, handles)


def _plot(curves: _Curves, dataset: str, scores: Axes, times: Axes) -> dict[str, Any]:
    lines.place(times, curves.x)
    places, handles = dict(zip(curves.x, lines.place(scores, curves.x), strict=True)), {}
    for model, look in curves.study.styles.items():
        if model in curves.varied:
            names, x = curves.line(model), [places[value] for value in curves.values[model]]
        else:
            names, x = [model] * 2, [places[curves.x[0]], places[curves.x[-1]]]
            look = {"color": look["color"], "linestyle": "--"}
        mean, std = (
            curves.scale.factor * t.loc[dataset, names].to_numpy()
            for t in (curves.scores.mean, curves.scores.std)
        )
        handles[model] = lines.band(scores, x, mean, std, **look)
        lines.band(times, x, 1000 * curves.times.mean.loc[dataset, names].to_numpy(), **look)
    lines.score_axis(scores)
    lines.size_axis(times)
    return handles


def _table(curves: _Curves) -> Table:
    study, rows = curves.study, []
    for dataset in study.datasets:
        for model in study.models:
            row = [Cell(f"{dataset}: {model}" if len(study.datasets) > 1 else model)]
            for value in curves.x:
                name = curves.at(value).get(model)
                mean = math.nan if name is None else curves.scores.mean.at[dataset, name]
                lost = "" if name is None else why_missing(curves.records[dataset][name])
                row.append(
                    Cell(lost) if math.isnan(mean) else Cell(curves.scale.score(mean), sort=mean)
                )
            rows.append(row)
    return Table(
        study.key("scores"),
        f"Mean test {curves.scale.label} over {study.splits_text}, by {curves.title}.",
        [Column("Model", "left", wrap=True), *(Column(w.value(value)) for value in curves.x)],
        rows,
        sortable=False,
    )
