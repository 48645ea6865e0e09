"""How a metric's values are written."""

import math
from dataclasses import dataclass

import numpy as np

from ensembench.core.metrics import Metric
from ensembench.core.types import Floats
from ensembench.report import wording as w

_BOUNDS: dict[str, tuple[float, float]] = {"mcc": (-1, 1), "r2": (-math.inf, 1)}


@dataclass(frozen=True)
class Scale:
    """A metric, with the number of decimals and the unit that it is printed with.

    A `relative` scale is for differences that were divided by the larger of their two scores, so
    that datasets with different units can be averaged.
    """

    metric: Metric
    digits: int = 1
    unit: str = ""
    relative: bool = False

    @classmethod
    def of(cls, metric: Metric, values: Floats, figures: int = 3, unit: str = "") -> "Scale":
        """A percentage has one decimal. Anything else shows `figures` of a typical value."""
        if metric.percent:
            return cls(metric)
        if metric.name == "r2":
            return cls(metric, 3)
        sizes = np.abs(values[np.isfinite(values) & (values != 0)])
        magnitude = math.floor(math.log10(np.median(sizes))) if len(sizes) else -1
        return cls(metric, min(15, max(0, figures - 1 - magnitude)), unit)

    @property
    def percent(self) -> bool:
        return self.metric.percent or self.relative

    @property
    def title(self) -> str:
        return self.metric.title

    @property
    def heading(self) -> str:
        """A user's own metric keeps its case."""
        heading = self.title if self.metric.function is None else w.capital(self.title)
        return f"{heading} (% behind best)" if self.relative else heading

    @property
    def label(self) -> str:
        """For an axis or a caption: "F1 (%)", or "log loss (lower is better)"."""
        if self.relative:
            return f"{self.title} (% behind each dataset’s best)"
        remarks = ["%" if self.percent else self.unit]
        if self.metric.lower_is_better:
            remarks.append("lower is better")
        return f"{self.title} ({', '.join(filter(None, remarks))})" if any(remarks) else self.title

    @property
    def best(self) -> str:
        return "lowest" if self.metric.lower_is_better else "highest"

    @property
    def factor(self) -> int:
        """What a value is multiplied by to be shown."""
        return 100 if self.percent else 1

    @property
    def differences(self) -> str:
        """What a difference of means is in: "points of mean F1"."""
        if self.relative:
            return f"per cent of the larger {self.title} of the two ({self.best} is best)"
        return f"points of mean {self.title}" if self.percent else f"mean {self.label}"

    @property
    def unit_of_change(self) -> str:
        """To follow the title of an axis of differences: " (points)"."""
        unit = "points" if self.metric.percent else self.unit
        return f" ({unit})" if unit else ""

    def score(self, value: float) -> str:
        return w.fixed(self.factor * value, self.digits, "" if self.digits else ",")

    def prose(self, value: float) -> str:
        if math.isnan(value):
            return w.MISSING
        return w.with_unit(self.score(value), "%" if self.percent else self.unit)

    def difference(self, value: float) -> str:
        return w.fixed(self.factor * value, self.digits, "+" if self.digits else "+,")

    def change(self, value: float) -> str:
        """A difference in prose: "+1.2 points"."""
        unit = "%" if self.relative else "\xa0points" if self.percent else ""
        return self.difference(value) + unit

    def spread(self, mean: float, std: float) -> str:
        return w.MISSING if math.isnan(mean) else f"{self.score(mean)} ± {self.score(std)}"

    def interval(self, mean: float, margin: float) -> tuple[float, float]:
        """Cut to the values that the metric can take, where they are known."""
        ends = np.array([mean - margin, mean + margin])
        if self.metric.function is not None:
            usual = 0, 1 if self.metric.percent else math.inf
            ends = ends.clip(*_BOUNDS.get(self.metric.name, usual))
        return float(ends[0]), float(ends[1])
