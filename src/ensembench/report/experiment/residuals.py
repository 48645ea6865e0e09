"""How far a regression's predictions are from the truth."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from ensembench.core.prediction import Prediction
from ensembench.core.types import Floats
from ensembench.report import style
from ensembench.report import wording as w
from ensembench.report.diagram import wrapped
from ensembench.report.document import NARROW_WIDTH, Cell, Column, Figure, Table
from ensembench.report.experiment.view import ExperimentView

_MOST_POINTS = 2_000
_BINS, _FEWEST_IN_BIN = 10, 20


def unit_text(view: ExperimentView, dataset: str) -> str:
    """The target's unit, to follow the title of an axis."""
    unit = view.unit(dataset)
    return {"": "", "%": " (as a fraction)"}.get(unit, f" ({unit})")


def figure(view: ExperimentView) -> Figure | None:
    """Predicted against true, and the residuals, of each dataset's best, if they were kept."""
    if not view.results.has_predictions:
        return None
    drawn = [(dataset, best) for dataset in view.datasets if (best := view.best(dataset))]
    subject = drawn[0][1] if view.single else "each dataset’s best model"
    caption = (
        f"The predictions of {subject} for up to {_MOST_POINTS:,} test rows. Left: against the "
        "true values; a perfect model would lie on the dashes. Right: the residuals, which are "
        "true minus predicted, with the usual ends of the 90% interval as lines. About nine "
        "points in ten should lie between those."
    )
    size = NARROW_WIDTH + 0.6, min(8.0, 2.4 * len(drawn))
    return Figure(view.key("residuals"), caption, partial(_draw, view, drawn), size)


def _draw(view: ExperimentView, drawn: Sequence[tuple[str, str]], canvas: Canvas) -> None:
    parts = canvas.subfigures(len(drawn), 1, squeeze=False)[:, 0]
    for (dataset, method), part in zip(drawn, parts, strict=True):
        outer, unit = view.outer(method, dataset), unit_text(view, dataset)
        # Later repeats test the same rows again.
        rows = slice(view.facts.at[dataset, "rows"])
        true = np.concatenate([y for y, _ in outer])[rows]
        prediction = Prediction.concatenate([each for _, each in outer]).take(rows)
        some = np.random.default_rng(0).permutation(len(true))[:_MOST_POINTS]
        y, predicted = true[some], prediction.scores[some]
        left, right = part.subplots(1, 2)
        look = {"color": style.BLUE, "ms": 2.5, "mew": 0, "alpha": 0.45, "rasterized": True}
        left.plot(y, predicted, "o", **look)
        ends = [min(y.min(), predicted.min()), max(y.max(), predicted.max())]
        left.plot(ends, ends, **style.GUIDE)
        left.set(xlabel=f"True{unit}", ylabel=f"Predicted{unit}")
        right.plot(predicted, y - predicted, "o", **look)
        right.axhline(0, **style.GUIDE)
        right.set(xlabel=f"Predicted{unit}", ylabel=f"Residual{unit}")
        if prediction.interval is not None:
            _draw_interval(right, prediction.scores, prediction.interval)
        for axes in (left, right):
            axes.locator_params(nbins=3, min_n_ticks=3)
        if not view.single:
            part.suptitle(wrapped(f"{dataset}: {method}", 4.5), size=8, weight="bold")


def _draw_interval(axes: Axes, predicted: Floats, interval: Floats) -> None:
    count = int(np.clip(len(predicted) // _FEWEST_IN_BIN, 1, _BINS))
    bins = np.array_split(np.argsort(predicted, kind="stable"), count)
    middles = [np.median(predicted[rows]) for rows in bins]
    ends = [np.median(interval[rows] - predicted[rows, None], axis=0) for rows in bins]
    axes.plot(middles, ends, ".-", color=style.VERMILION, ms=3)


def best_table(view: ExperimentView) -> Table:
    """Each dataset's best method, with its errors in the dataset's own unit."""
    shown = {"rmse": "RMSE", "mae": "MAE", "r2": "R²", "coverage": "Coverage (%)", "width": "Width"}
    rows = []
    for dataset in view.datasets:
        if best := view.best(dataset):
            means = {column: view.cells(column).mean.at[dataset, best] for column in shown}
            coverage, width = means.pop("coverage"), means.pop("width")
            texts = [view.scale(metric, dataset).score(mean) for metric, mean in means.items()]
            texts += [w.percent(coverage), view.scale("mae", dataset).score(width)]
            rows.append([Cell(dataset), Cell(best), *map(Cell, texts)])
    return Table(
        view.key("errors"),
        f"The model with the best {view.metric_title} on each dataset: its errors, and the "
        "coverage and mean width of its 90% intervals, on the test rows.",
        [Column("Dataset", "left"), Column("Best", "left"), *map(Column, shown.values())],
        rows,
        note="RMSE, MAE and width are in each target’s own unit. MAE is how far off a prediction "
        "is on average.",
    )
