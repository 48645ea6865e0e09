"""Standardising a quantity on the training rows, so that its unit favours no model."""

import re
from dataclasses import dataclass

from ensembench.core.types import Floats, Params
from ensembench.models.model import Model

# With less spread than this, of 1 or of the mean, a tree takes the differences for rounding.
_LEAST_SPREAD = 1e-4
# The libraries' losses that measure from the target's own zero.
_FROM_ZERO = re.compile("poisson|gamma|tweedie|mape|percentage|squaredlog|loglin|msle", re.I)


@dataclass(frozen=True)
class TargetScale:
    """The shift and the unit of the target that an estimator sees."""

    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def of(cls, model: Model, params: Params, y: Floats) -> "TargetScale":
        mean, spread = float(y.mean()), float(y.std())
        needed = model.scales_target or spread < _LEAST_SPREAD * max(1.0, abs(mean))
        # A user's model may rely on the unit, as one that takes logarithms does.
        if model.custom or not needed or y.min() == y.max():
            return cls()
        keeps_zero = any(_FROM_ZERO.search(str(value)) for value in params.values())
        return cls(0.0 if keeps_zero else mean, spread)

    def apply(self, y: Floats) -> Floats:
        return (y - self.centre) / self.spread

    def undo(self, scaled: Floats) -> Floats:
        return scaled * self.spread + self.centre
