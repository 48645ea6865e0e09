"""Which of the user's columns matter to the best model, and which way."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D

from ensembench.report import style
from ensembench.report import wording as w
from ensembench.report.diagram import label_rows, rows_height, wrapped
from ensembench.report.document import NARROW_WIDTH, Figure
from ensembench.report.experiment.task_types import report_of
from ensembench.report.experiment.view import ExperimentView
from ensembench.report.names import page_key

_MOST_COLUMNS = 20
_TALLEST, _CURVE_HEIGHT = 8.0, 1.3  # inches
_ALIKE = 0.2  # of an effect's range: levels this near its top are named together


@dataclass(frozen=True, eq=False)
class Effect:
    """One column's partial dependence: the mean prediction at each value, for each class."""

    column: str
    table: pd.DataFrame
    # The values as numbers or dates, or None where they are a category's levels.
    places: pd.Index | None

    @property
    def height(self) -> float:
        title = 0.13 * wrapped(self.column, 3).count("\n")
        return title + (_CURVE_HEIGHT if self.places is not None else rows_height(self.table.index))


def subject(view: ExperimentView) -> str | None:
    """The method whose columns were measured, if the view holds it."""
    about = view.results.manifest.get("importance") or {}
    if about.get("dataset") not in view.datasets:
        return None
    return view.names.get((about["model"], about["strategy"]))


def title_of(view: ExperimentView, column: str) -> str:
    """A column's name, and for a date that moves with another, how it was measured."""
    anchor = view.results.manifest["importance"].get("days_after", {}).get(column)
    return column if anchor is None else f"{column} (days after {anchor})"


def _importance(view: ExperimentView) -> pd.DataFrame | None:
    table = view.results.importance
    if table is None or table.empty or not subject(view):
        return None
    table = table.assign(column=[title_of(view, name) for name in table["column"]])
    return table.sort_values("importance", ascending=False, kind="stable")


def top_columns(view: ExperimentView, most: int = 5) -> list[str]:
    """The columns that matter by more than their spread over the fits, the foremost first."""
    if (table := _importance(view)) is None:
        return []
    return list(table.loc[table["importance"] > table["std"].fillna(0), "column"][:most])


def findings(view: ExperimentView) -> str:
    if _importance(view) is None:
        return ""
    if not (top := top_columns(view)):
        return f"No column matters to {subject(view)} by more than its spread over the fits."
    return (
        f"{subject(view)} relies most on {w.listing(top)}. That describes the model, not what "
        "causes the outcome, and columns that carry the same information hide each other."
    )


def importance_figure(view: ExperimentView) -> Figure | None:
    """None if the results hold no importances."""
    if (whole := _importance(view)) is None:
        return None
    table, scale = whole[:_MOST_COLUMNS], view.scale(view.tuned_on.name)

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        places = label_rows(axes, table["column"])
        values, spreads = (scale.factor * table[column] for column in ("importance", "std"))
        axes.barh(places, values, 0.65, xerr=spreads, color=style.SKY, error_kw={"lw": 0.8})
        axes.axvline(0, color=style.BLACK, lw=0.6)
        axes.set_xlabel(f"Worsening of {scale.title}{scale.unit_of_change}")

    caption = (
        f"Permutation importance: how much worse the {scale.title} of {subject(view)} gets "
        "when one column is shuffled among rows that the model was not fitted on, as the mean ± "
        "standard deviation over its fits."
    )
    features = view.facts.at[view.results.manifest["importance"]["dataset"], "features"]
    if len(table) < features:
        caption += f" The first {len(table)} of {features:,} columns."
    if len(whole) < features:
        caption += f" A rough first pass chose the {len(whole)} that were measured."
    size = NARROW_WIDTH, min(_TALLEST, rows_height(table["column"]))
    return Figure(view.key("importance"), caption, draw, size)


def effects(view: ExperimentView) -> list[Effect]:
    """The stored effects, the foremost column first."""
    table = view.results.effects
    if table is None or not subject(view):
        return []
    schema = view.results.schema(view.results.manifest["importance"]["dataset"])
    roles, found = schema.roles if schema else {}, []
    # A quantity has one curve for each column, with no class to name it by.
    table = table.assign(label=table.get("label", ""))
    for column, own in table.groupby("column", sort=False):
        wide = own.pivot_table(report_of(view).effect_column, "value", "label", sort=False)
        # The days after another date have no role, and so are numbers.
        title = title_of(view, column)
        places = _places(wide.index, roles.get(title))
        if places is None:
            wide = wide.sort_values(_most_moved(wide), ascending=False, kind="stable")
        found.append(Effect(title, wide, places))
    return found


def _places(values: pd.Index, role: str | None) -> pd.Index | None:
    if role == "date":
        places = pd.to_datetime(values, errors="coerce", format="ISO8601")
    elif role in (None, "number") and len(values) > 2:
        places = pd.to_numeric(values, errors="coerce")
    else:
        return None
    return places if places.notna().all() and places.is_monotonic_increasing else None


def _most_moved(table: pd.DataFrame) -> str:
    return str((table.max() - table.min()).idxmax())


def effect_text(view: ExperimentView, effect: Effect) -> str:
    """An effect in words, to follow its column's name."""
    label, task = _most_moved(effect.table), report_of(view)
    curve, moved = effect.table[label], task.predicted(view, label)
    show = partial(task.show_prediction, view)
    low, high = curve.min(), curve.max()
    if show(low) == show(high):
        return f"by itself it hardly moves {moved}, so it matters together with other columns."
    if effect.places is None:
        top = curve.index[curve >= high - _ALIKE * (high - low)]
        return (
            f"{moved} is highest for {w.listing(map(w.quoted, top), 3)} ({_up_to(top)}{show(high)})"
            f" and lowest for {w.quoted(curve.idxmin())} ({show(low)})."
        )
    at = dict(zip(curve.index, map(_value_text, curve.index, effect.places), strict=True))
    first, last = curve.iloc[0], curve.iloc[-1]
    if abs(last - first) < (1 - _ALIKE) * (high - low):
        return (
            f"{moved} is highest near {at[curve.idxmax()]} ({show(high)}) and lowest near "
            f"{at[curve.idxmin()]} ({show(low)})."
        )
    return (
        f"as it goes from {at[curve.index[0]]} to {at[curve.index[-1]]}, {moved} "
        f"{'rises' if last > first else 'falls'} from {show(first)} to {show(last)}."
    )


def _up_to(levels: pd.Index) -> str:
    return "up to " if len(levels) > 1 else ""


def _value_text(text: str, place: Any) -> str:
    if isinstance(place, pd.Timestamp):
        return f"{place:%Y-%m-%d}"
    return text if float(place).is_integer() and abs(place) < 1e4 else w.significant_digits(place)


def effects_figures(view: ExperimentView) -> list[Figure]:
    """A panel for each column, on as many pages as whole labels need."""
    if not (found := effects(view)):
        return []
    labels = list(found[0].table.columns)
    looks, task = style.looks({label: {} for label in labels}), report_of(view)
    moved = task.predicted(view, labels[0] if len(labels) == 1 else None)
    values = pd.concat(effect.table for effect in found).to_numpy()
    margin = 0.06 * (values.max() - values.min()) or 0.01
    limits = values.min() - margin, values.max() + margin
    legend = [wrapped(label, 3.5) for label in labels] if len(labels) > 1 else []
    below = [0.1 + sum(0.14 + 0.12 * each.count("\n") for each in legend)] if legend else []

    def draw(page: list[Effect], canvas: Canvas) -> None:
        heights = [effect.height for effect in page] + below
        parts = canvas.subfigures(len(heights), 1, height_ratios=heights, squeeze=False)[:, 0]
        for effect, part in zip(page, parts, strict=False):
            _draw_effect(part.subplots(), effect, looks, task.effect_axis(view), limits)
            part.suptitle(wrapped(effect.column, 3), size=8, weight="bold")
        if legend:
            handles = [Line2D([], [], **look) for look in looks.values()]
            parts[-1].legend(handles, legend, loc="center", labelspacing=0.3)

    pages: list[list[Effect]] = [[]]
    for effect in found:
        if pages[-1] and sum(each.height for each in [*pages[-1], effect]) + sum(below) > _TALLEST:
            pages.append([])
        pages[-1].append(effect)
    caption = (
        f"The effect of the columns that matter most to {subject(view)}: {moved}, on average, if "
        "every row had the value shown (partial dependence)."
    )
    return [
        Figure(
            page_key(view.key("effects"), number),
            caption,
            partial(draw, page),
            (NARROW_WIDTH, min(_TALLEST, sum(effect.height for effect in page) + sum(below))),
        )
        for number, page in enumerate(pages)
    ]


def _draw_effect(
    axes: Axes,
    effect: Effect,
    looks: dict[str, dict[str, Any]],
    title: str,
    limits: tuple[float, float],
) -> None:
    """A line along numbers or dates, and a row for each level of a category."""
    if effect.places is None:
        rows = label_rows(axes, effect.table.index)
        for label, look in looks.items():
            axes.plot(effect.table[label], rows, ls="", **look)
        axes.set(xlabel=title, xlim=limits)
        axes.grid(axis="y", ls=":")
        return
    for label, look in looks.items():
        axes.plot(effect.places, effect.table[label], ms=2, **look)
    if isinstance(effect.places, pd.DatetimeIndex):
        ticks = pd.date_range(effect.places[0], effect.places[-1], periods=4)
        short = ticks[-1] - ticks[0] < pd.Timedelta(days=4)
        axes.set_xticks(ticks, ticks.strftime("%m-%d %H:%M" if short else "%Y-%m-%d"))
    axes.set(ylabel=title, ylim=limits)
    axes.grid(axis="y")
