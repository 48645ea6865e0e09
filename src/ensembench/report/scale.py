"""How a metric's values are written."""

import math
from dataclasses import dataclass

import numpy as np

from ensembench.core.metrics import Metric
from ensembench.core.types import Floats
from ensembench.report import wording as w


@dataclass(frozen=True)
class Scale:
    """A metric, and the number of decimals that it is printed with."""

    metric: Metric
    digits: int = 1

    @classmethod
    def of(cls, metric: Metric, values: Floats) -> "Scale":
        """A percentage has one decimal. Anything else shows three digits of a typical value."""
        sizes = np.abs(values[np.isfinite(values) & (values != 0)])
        if metric.percent:
            return cls(metric)
        magnitude = math.floor(math.log10(np.median(sizes))) if len(sizes) else -1
        return cls(metric, min(8, max(0, 2 - magnitude)))

    @property
    def title(self) -> str:
        return self.metric.title

    @property
    def heading(self) -> str:
        """A user's own metric keeps its case."""
        return self.title if self.metric.function is None else w.capital(self.title)

    @property
    def label(self) -> str:
        """For an axis or a caption: "F1 (%)", or "log loss (lower is better)"."""
        remarks = ["%"] * self.metric.percent + ["lower is better"] * self.metric.lower_is_better
        return f"{self.title} ({', '.join(remarks)})" if remarks else self.title

    @property
    def best(self) -> str:
        return "lowest" if self.metric.lower_is_better else "highest"

    @property
    def factor(self) -> int:
        """What a value is multiplied by to be shown."""
        return 100 if self.metric.percent else 1

    @property
    def differences(self) -> str:
        """What a difference of means is in: "points of mean F1"."""
        return f"points of mean {self.title}" if self.metric.percent else f"mean {self.label}"

    def score(self, value: float) -> str:
        return w.fixed(self.factor * value, self.digits)

    def prose(self, value: float) -> str:
        return self.score(value) + "%" * self.metric.percent

    def difference(self, value: float) -> str:
        return w.fixed(self.factor * value, self.digits, sign="+")

    def spread(self, mean: float, std: float) -> str:
        return w.MISSING if math.isnan(mean) else f"{self.score(mean)} ± {self.score(std)}"

    def interval(self, mean: float, margin: float) -> tuple[float, float]:
        """Cut to the values that the metric can take, where they are known."""
        ends = np.array([mean - margin, mean + margin])
        if self.metric.function is not None:
            top = 1 if self.metric.percent else math.inf
            ends = ends.clip(-1 if self.metric.name == "mcc" else 0, top)
        return float(ends[0]), float(ends[1])
