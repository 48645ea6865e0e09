"""What the test rows' predictions say: ROC, precision and recall, calibration, and the threshold.

These need a view of one dataset whose results `has_predictions`.
"""

import json
from html import escape

import numpy as np
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D

from ensembench.analysis import curves
from ensembench.analysis.curves import Outer
from ensembench.core.formulas import Counts
from ensembench.core.types import Floats
from ensembench.report import style
from ensembench.report import wording as w
from ensembench.report.diagram import wrapped
from ensembench.report.document import FULL_WIDTH, NARROW_WIDTH, Figure
from ensembench.report.experiment import confusion
from ensembench.report.experiment.view import ExperimentView
from ensembench.report.scale import Scale

_MOST_CURVES = 4
# Finer towards both ends, where a rare class puts the cut.
_TAIL = np.concatenate([np.arange(1, 10) / 10_000, np.arange(1, 50) / 1_000])
_THRESHOLDS = np.concatenate([_TAIL, np.arange(5, 96) / 100, 1 - _TAIL[::-1]]).round(4)
# Fixed, so that the web page can draw its slider's line over them: left, bottom, width, height.
_PANELS = ((0.14, 0.56, 0.83, 0.41), (0.14, 0.12, 0.83, 0.38))


def _has_probabilities(outer: Outer) -> bool:
    return all(prediction.proba is not None for _, prediction in outer)


def _worth_drawing(view: ExperimentView) -> list[str]:
    """The recommended, the best by ROC AUC, and then the next best, each model once."""
    by_model: dict[str, str] = {}
    by_auc = [name for name in view.cells("roc_auc").ranking.order if name in view.ranking.order]
    for name in [*view.picks.values(), *by_auc[:1], *view.ranking.order]:
        by_model.setdefault(view.methods[name].model, name)
    return list(by_model.values())[:_MOST_CURVES]


def curves_figure(view: ExperimentView) -> Figure:
    [dataset], names = view.datasets, _worth_drawing(view)
    facts = view.facts.loc[dataset]
    base_rate = 1 / facts["classes"] if view.multiclass else facts["positives"] / facts["rows"]

    def draw(canvas: Canvas) -> None:
        roc, precision, calibration = canvas.subplots(1, 3)
        top = 0.0
        for name, colour in reversed(list(zip(names, style.PALETTE, strict=False))):
            outer = view.outer(name)
            roc.plot([0, *curves.RATES], [0, *curves.roc(outer)], color=colour)
            precision.plot(curves.RATES, curves.precision_recall(outer), color=colour)
            if _has_probabilities(outer):
                stated, observed = curves.reliability(outer)
                calibration.plot(stated, observed, "o-", color=colour, ms=2.5)
                top = max(top, stated.max(), observed.max())
        roc.plot([0, 1], [0, 1], **style.GUIDE)
        precision.axhline(base_rate, **style.GUIDE)
        calibration.plot([0, 1], [0, 1], **style.GUIDE)
        roc.set(title="ROC", xlabel="False positive rate", ylabel="True positive rate")
        precision.set(title="Precision and recall", xlabel="Recall", ylabel="Precision")
        calibration.set(title="Calibration", xlabel="Predicted probability")
        calibration.set_ylabel("Share correct" if view.multiclass else "Share positive")
        for axes, end in ((roc, 1), (precision, 1), (calibration, min(1, 1.1 * top) or 1)):
            axes.set(xlim=(-0.02 * end, 1.02 * end), ylim=(-0.02 * end, 1.02 * end))
            axes.locator_params(nbins=4, steps=[1, 2, 5])
        handles = [Line2D([], [], color=colour) for colour in style.PALETTE[: len(names)]]
        labels = [wrapped(name, 1.15) for name in names]
        canvas.legend(handles, labels, loc="outside lower center", ncols=len(names))

    each = " and over the classes, each against the rest" if view.multiclass else ""
    caption = (
        f"Curves on the test rows of {dataset}, averaged over the splits{each}; dashes mark a "
        "guess. Calibration sorts the rows into ten bins of equal size by the "
        f"{'likeliest' if view.multiclass else 'positive'} class’s probability: on the diagonal, "
        "it can be taken at its word. A model with no probabilities has no line there."
    )
    lines = max(wrapped(name, 1.15).count("\n") for name in names)
    return Figure(view.key("curves"), caption, draw, (FULL_WIDTH, 2.45 + 0.12 * lines))


def threshold_figure(view: ExperimentView) -> Figure | None:
    """Of the best model that gives probabilities. None if none does, or with more classes."""
    if view.multiclass:
        return None
    order = dict.fromkeys([view.picks["best"], *view.ranking.order])
    name = next(
        (name for name in order if _has_probabilities(view.outer(name))),
        None,
    )
    if name is None:
        return None
    cuts = view.thresholds(name)
    used = float(f"{cuts.median():.3g}") if len(cuts) else 0.5
    thresholds = np.union1d(_THRESHOLDS, [used])
    counts = np.array(curves.counts_above(view.outer(name), thresholds))
    # Past the highest probability, nothing changes.
    reach = min(1, 1.1 * max(used, *thresholds[counts[:2].any(axis=0)], 0.01))
    thresholds, counts = thresholds[thresholds <= reach], counts[:, thresholds <= reach]
    subject = view.scale("cost" if "cost" in view.metrics else "f1")
    if view.scale().metric.of_counts:
        subject = view.scale()
    scales = [subject, view.scale("precision"), view.scale("recall")]

    def draw(canvas: Canvas) -> None:
        canvas.set_layout_engine("none")
        upper, lower = (canvas.add_axes(box, xlim=(0, reach)) for box in _PANELS)
        colours = style.BLUE, style.GREEN, style.VERMILION
        for axes, scale, colour in zip((upper, lower, lower), scales, colours, strict=True):
            values = scale.factor * _scores(scale, counts)
            axes.plot(thresholds, values, color=colour, label=scale.heading)
        upper.set(ylabel=w.capital(subject.label), xticklabels=[])
        lower.set(ylabel="Per cent", ylim=(-2, 102), xlabel="Threshold (probability)")
        lower.legend(loc="best")
        for axes in (upper, lower):
            axes.axvline(used, **style.GUIDE)
            axes.grid()

    caption = (
        f"{subject.heading}, precision and recall of {name} against the probability above "
        f"which a row is called “{view.facts['positive_label'].iloc[0]}”, on the test rows of "
        f"{view.splits_text} together. The dashed line is at {used:g}"
        f"{', the median of the tuned thresholds' if len(cuts) else ''}. A threshold picked from "
        "this curve will score somewhat worse on new rows."
    )
    html = _slider(view, name, thresholds, counts, scales, used, reach)
    return Figure(view.key("threshold-curve"), caption, draw, (NARROW_WIDTH, 3.2), html)


def _scores(scale: Scale, counts: Floats) -> Floats:
    """A metric for each column of tp, fp, tn and fn. With no alarm, there is no precision."""
    assert scale.metric.of_counts
    values = np.asarray(scale.metric.of_counts(Counts(*counts)), float)
    if scale.metric.name == "precision":
        values[~counts[:2].any(axis=0)] = np.nan
    return values


def _slider(
    view: ExperimentView,
    name: str,
    thresholds: Floats,
    counts: Floats,
    scales: list[Scale],
    used: float,
    reach: float,
) -> str:
    """Every reading is written out here, so that the page does no arithmetic of its own."""
    [dataset], start = view.datasets, list(thresholds).index(used)
    labels, note = [f"{each:g}" for each in thresholds], confusion.counted_text(view, [dataset])
    (tn, fp), (fn, tp) = view.confusion(dataset, name).sum(axis=0)
    # It opens on the counts of the tables, which one threshold for all splits may not give.
    if (counts[:, start] != [tp, fp, tn, fn]).any():
        thresholds = np.insert(thresholds, start, used)
        counts = np.insert(counts, start, [tp, fp, tn, fn], axis=1)
        labels.insert(start, "as scored")
        note += " As scored: with each split’s own threshold, as in the tables."

    def output(texts: list[str]) -> str:
        return f'<output data-values="{escape(json.dumps(texts))}">{escape(texts[start])}</output>'

    repeats, matrices = view.repeats[dataset], counts[[[2, 1], [3, 0]]]
    readings = {
        title: [w.mean_count(n / repeats, repeats) for n in matrices[place]]
        for title, place in confusion.COUNTS.items()
    }
    readings |= {s.heading: list(map(s.prose, _scores(s, counts))) for s in scales}
    items = "".join(
        f"<div><dt>{escape(title)}</dt><dd>{output(texts)}</dd></div>"
        for title, texts in readings.items()
    )
    (left, bottom, width, height), (_, lowest, _, _) = _PANELS
    line = {
        "left": (100 * (left + width * thresholds / reach)).round(2).tolist(),
        "top": round(100 * (1 - bottom - height)),
        "bottom": round(100 * lowest),
    }
    return (
        f'<div class="slider" data-line="{escape(json.dumps(line))}"><label>Threshold '
        f'<input type="range" autocomplete="off" min="0" max="{len(labels) - 1}" value="{start}">'
        f"</label>{output(labels)}<dl>{items}</dl><p>{escape(note)}</p></div>"
    )
