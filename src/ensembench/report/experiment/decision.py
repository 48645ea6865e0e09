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
from ensembench.report import style
from ensembench.report import wording as w
from ensembench.report.diagram import wrapped
from ensembench.report.document import FULL_WIDTH, Figure
from ensembench.report.experiment.recommendation import picks
from ensembench.report.experiment.scores import COUNTS
from ensembench.report.experiment.view import ExperimentView
from ensembench.report.scale import Scale

_MOST_CURVES = 4
_GUIDE = {"color": style.GREY, "linewidth": 0.6, "linestyle": "--", "zorder": 0}
# Finer towards both ends, where a rare class puts the cut.
_TAIL = np.concatenate([np.arange(1, 10) / 10_000, np.arange(1, 50) / 1_000])
_THRESHOLDS = np.concatenate([_TAIL, np.arange(5, 96) / 100, 1 - _TAIL[::-1]]).round(4)


def _outer(view: ExperimentView, name: str) -> Outer:
    method = view.methods[name]
    return view.results.outer(view.datasets[0], method.model, method.strategy)


def _has_probabilities(outer: Outer) -> bool:
    return all(prediction.proba is not None for _, prediction in outer)


def _worth_drawing(view: ExperimentView) -> list[str]:
    """The recommended, the best by ROC AUC, and then the next best, each model once."""
    by_model: dict[str, str] = {}
    by_auc = [name for name in view.cells("roc_auc").ranking.order if name in view.ranking.order]
    for name in [*picks(view).values(), *by_auc[:1], *view.ranking.order]:
        by_model.setdefault(view.methods[name].model, name)
    return list(by_model.values())[:_MOST_CURVES]


def curves_figure(view: ExperimentView) -> Figure:
    [dataset], names = view.datasets, _worth_drawing(view)
    counts = view.class_counts[dataset]
    base_rate = 1 / len(counts) if view.multiclass else counts[1] / counts.sum()

    def draw(canvas: Canvas) -> None:
        roc, precision, calibration = canvas.subplots(1, 3)
        top = 0.0
        for name, colour in reversed(list(zip(names, style.PALETTE, strict=False))):
            outer = _outer(view, name)
            roc.plot([0, *curves.RATES], [0, *curves.roc(outer)], color=colour)
            precision.plot(curves.RATES, curves.precision_recall(outer), color=colour)
            if _has_probabilities(outer):
                stated, observed = curves.reliability(outer)
                calibration.plot(stated, observed, "o-", color=colour, ms=2.5)
                top = max(top, stated.max(), observed.max())
        roc.plot([0, 1], [0, 1], **_GUIDE)
        precision.axhline(base_rate, **_GUIDE)
        calibration.plot([0, 1], [0, 1], **_GUIDE)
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

    each = " and over the classes, each against the rest" * bool(view.multiclass)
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
    order = dict.fromkeys([picks(view)["best"], *view.ranking.order])
    name = next((name for name in order if _has_probabilities(_outer(view, name))), None)
    if name is None:
        return None
    cuts = view.rows.loc[view.rows["method"] == name, "threshold"].dropna()
    used = float(f"{cuts.median():.3g}") if len(cuts) else 0.5
    thresholds = np.union1d(_THRESHOLDS, [used])
    counts = curves.counts_above(_outer(view, name), thresholds)
    subject = (
        view.metric if view.scale().metric.of_counts else "cost" if "cost" in view.metrics else "f1"
    )
    scales = {metric: view.scale(metric) for metric in (subject, "precision", "recall")}
    values = {m: s.metric.of_counts(counts) for m, s in scales.items() if s.metric.of_counts}
    values["precision"] = np.where(counts.tp + counts.fp > 0, values["precision"], np.nan)
    # Past the highest probability, nothing changes.
    reach = min(1, 1.1 * max(used, *thresholds[counts.tp + counts.fp > 0], 0.01))

    def draw(canvas: Canvas) -> None:
        left, right = canvas.subplots(1, 2, sharex=True)
        left.plot(thresholds, scales[subject].factor * values[subject], color=style.BLUE)
        left.set(ylabel=w.capital(scales[subject].label), xlim=(0, reach))
        for metric, colour in (("precision", style.GREEN), ("recall", style.VERMILION)):
            right.plot(thresholds, 100 * values[metric], color=colour, label=w.capital(metric))
        right.set(ylabel="%", ylim=(-2, 102))
        canvas.legend(loc="outside right upper")
        for axes in (left, right):
            axes.axvline(used, **_GUIDE)
            axes.set_xlabel("Threshold (probability)")
            axes.grid()

    caption = (
        f"{scales[subject].heading}, precision and recall of {name} against the probability above "
        f"which a row is called “{view.facts['positive_label'].iloc[0]}”, on the test rows of "
        f"{view.splits_text} together. The dashed line is at {used:g}"
        f"{', the median of the tuned thresholds' * bool(len(cuts))}. A threshold picked from this "
        "curve will score somewhat worse on new rows."
    )
    shown = {s.heading: [_text(s, value) for value in values[m]] for m, s in scales.items()}
    html = _slider([f"{t:g}" for t in thresholds], list(thresholds).index(used), counts, shown)
    return Figure(view.key("threshold-curve"), caption, draw, (FULL_WIDTH, 2.1), html)


def _text(scale: Scale, value: float) -> str:
    return w.MISSING if np.isnan(value) else scale.prose(value)


def _slider(thresholds: list[str], start: int, counts: Counts, scores: dict[str, list[str]]) -> str:
    """Every reading is written out here, so that the page does no arithmetic of its own."""

    def output(texts: list[str]) -> str:
        return f'<output data-values="{escape(json.dumps(texts))}">{escape(texts[start])}</output>'

    readings = {title: [f"{n:,}" for n in getattr(counts, c)] for c, title in COUNTS.items()}
    items = "".join(
        f"<div><dt>{escape(title)}</dt><dd>{output(texts)}</dd></div>"
        for title, texts in [*readings.items(), *scores.items()]
    )
    return (
        f'<div class="slider"><label>Threshold <input type="range" autocomplete="off" min="0" '
        f'max="{len(thresholds) - 1}" value="{start}"></label>{output(thresholds)}'
        f"<dl>{items}</dl></div>"
    )
