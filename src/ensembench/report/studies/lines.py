"""What the line charts share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from ensembench.core.types import Floats
from ensembench.report import wording as w

_MOST_TICKS = 4
_LEGEND_COLUMNS = 5


def band(
    axes: Axes, x: Sequence[float], mean: Floats, std: Floats | None = None, **look: Any
) -> Any:
    """A line, in a band of one standard deviation. Returns the line, for a legend."""
    if std is not None:
        axes.fill_between(x, mean - std, mean + std, color=look["color"], alpha=0.16, linewidth=0)
    return axes.plot(x, mean, **{"markersize": 2.8, "linewidth": 1.0, **look})[0]


def place(axes: Axes, values: Sequence[Any], ordered: bool = True) -> list[float]:
    """Set the x axis up for a parameter's values, and return where each lies."""
    numbers = [w.magnitude(value) for value in values]
    x = [number for number in numbers if number is not None]
    if not ordered or len(x) < len(values) or (min(x) <= 0 and _is_geometric([v for v in x if v])):
        x = list(map(float, range(len(values))))
    elif _is_geometric(x):
        axes.set_xscale("log")
    spots = np.log(x) if axes.get_xscale() == "log" else np.array(x)
    shown: list[int] = []
    for position in np.argsort(spots)[::-1]:
        if not shown or spots[shown[-1]] - spots[position] >= np.ptp(spots) / (_MOST_TICKS - 0.4):
            shown.append(int(position))
    labels = [w.fitted(w.value(values[i], 2), 30, 7) for i in shown]
    axes.set_xticks([x[i] for i in shown], labels)
    axes.xaxis.set_minor_locator(NullLocator())
    return x


def score_axis(axes: Axes) -> None:
    low, high = axes.get_ylim()
    if low < 100 < high < 130:  # a band around a percentage
        axes.set_ylim(low, min(high, 100 + 0.03 * (high - low)))
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.grid(axis="y")


def size_axis(axes: Axes) -> None:
    """Logarithmic if the values allow it and span enough."""
    low, high = axes.dataLim.intervaly
    if 0 < 4 * low < high:
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1,) if high > 50 * low else (1, 2, 5)))
        axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axes.yaxis.set_minor_locator(NullLocator())
    else:
        axes.yaxis.set_major_locator(MaxNLocator(4))
    axes.grid(axis="y")


def legend(canvas: Canvas, handles: Mapping[str, Any]) -> None:
    labels = [w.fitted(label, 135, 7, 2) for label in handles]
    longest = max((len(line) for label in labels for line in label.splitlines()), default=1)
    fitting = int(canvas.get_figwidth() * 72 // (4.0 * longest + 28))
    columns = max(1, min(_LEGEND_COLUMNS, fitting))
    canvas.legend(handles.values(), labels, loc="outside lower center", ncols=columns)


def _is_geometric(values: Sequence[float]) -> bool:
    return len(values) > 2 and min(values) > 0 and max(values) > 8 * min(values)
