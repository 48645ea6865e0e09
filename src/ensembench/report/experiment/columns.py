"""Which of the user's columns matter to the best model, and which way."""

import math
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas

from ensembench.report import style
from ensembench.report import wording as w
from ensembench.report.diagram import legend, legend_height, wrapped
from ensembench.report.document import FULL_WIDTH, Figure
from ensembench.report.experiment.view import ExperimentView

_MOST_COLUMNS, _MOST_VALUES = 20, 12


def _subject(view: ExperimentView) -> str | None:
    """The method whose columns were measured, if the view holds it."""
    about = view.results.manifest.get("importance") or {}
    if about.get("dataset") not in view.datasets:
        return None
    return view.names.get((about["model"], about["strategy"]))


def _importance(view: ExperimentView) -> pd.DataFrame | None:
    table = view.results.importance
    if table is None or table.empty or not _subject(view):
        return None
    return table.sort_values("importance", ascending=False, kind="stable")


def findings(view: ExperimentView) -> str:
    if (table := _importance(view)) is None:
        return ""
    clear = table[table["importance"] > table["std"].fillna(0)]
    if clear.empty:
        return f"No column matters to {_subject(view)} by more than its spread over the splits."
    return (
        f"{_subject(view)} relies most on {w.listing(clear['column'][:5])}. That describes the "
        "model, not what causes the outcome, and columns that carry the same information hide "
        "each other."
    )


def importance_figure(view: ExperimentView) -> Figure | None:
    """None if the results hold no importances."""
    if (whole := _importance(view)) is None:
        return None
    table, scale = whole[:_MOST_COLUMNS], view.scale(view.tuned_on.name)
    labels = [wrapped(column, 2) for column in table["column"]]

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        values, spreads = (scale.factor * table[column] for column in ("importance", "std"))
        axes.barh(
            range(len(table)), values, 0.65, xerr=spreads, color=style.SKY, error_kw={"lw": 0.8}
        )
        axes.axvline(0, color=style.BLACK, lw=0.6)
        axes.set_yticks(range(len(table)), labels)
        axes.set_ylim(len(table) - 0.4, -0.6)
        axes.set_xlabel(f"Worsening of {scale.title}{' (points)' * scale.metric.percent}")
        axes.grid(axis="x")

    caption = (
        f"Permutation importance: how much worse the {scale.title} of {_subject(view)} gets "
        "when one column is shuffled among the test rows, as the mean ± standard deviation over "
        "the splits."
    )
    caption += f" The first {len(table)} of {len(whole)} columns." * (len(table) < len(whole))
    lines = max(label.count("\n") + 1 for label in labels)
    height = min(8.3, 0.6 + len(table) * (0.05 + 0.115 * lines))
    return Figure(view.key("importance"), caption, draw, (FULL_WIDTH, height))


def effects_figure(view: ExperimentView) -> Figure | None:
    """None if the results hold no effects."""
    table = view.results.effects
    if table is None or table.empty or not _subject(view):
        return None
    labels = view.results.labels(view.results.manifest["importance"]["dataset"])
    labels = labels[1:] if len(labels) == 2 else labels
    looks = style.looks({label: {} for label in labels})
    columns = list(table["column"].unique())
    across = 2 if len(columns) == 4 else min(3, len(columns))
    down = math.ceil(len(columns) / across)

    def draw(canvas: Canvas) -> None:
        for place, column in enumerate(columns):
            axes = canvas.add_subplot(down, across, place + 1, sharey=next(iter(canvas.axes), None))
            own = table[table["column"] == column]
            wide = own.pivot_table("probability", "value", "label", sort=False)
            _draw_effect(axes, wide, looks)
            axes.set_title(wrapped(column, 1.6))
            if place % across == 0:
                axes.set_ylabel("Probability")
        if len(labels) > 1:
            legend(canvas, looks)

    of = "each class" if len(labels) > 1 else f"“{labels[0]}”"
    caption = (
        f"The effect of the columns that matter most: the mean probability of {of} by "
        f"{_subject(view)}, if every row had the value shown (partial dependence)."
    )
    size = min(FULL_WIDTH, 1.2 + 2.7 * across), legend_height(looks, 1.9 * down)
    return Figure(view.key("effects"), caption, draw, size)


def _draw_effect(axes: Axes, table: pd.DataFrame, looks: dict[str, dict[str, Any]]) -> None:
    """A line along numbers, and a mark for each category."""
    numbers = pd.to_numeric(table.index, errors="coerce")
    ordered = numbers.notna().all() and numbers.is_monotonic_increasing
    if not ordered:
        table = table[:_MOST_VALUES]
        texts = [text if len(text) <= 14 else text[:13] + "…" for text in table.index]
        turned = sum(map(len, texts)) > 18
        axes.set_xticks(
            range(len(table)),
            texts,
            rotation=40 * turned,
            ha="right" if turned else "center",
            rotation_mode="anchor",
        )
        axes.set_xlim(-0.5, len(table) - 0.5)
    for label, look in looks.items():
        x = numbers if ordered else range(len(table))
        axes.plot(x, table[label], ls="-" if ordered else "", ms=2 if ordered else 4, **look)
    axes.grid(axis="y")
