"""The spaces that `search:` draws its trials from.

A dimension is a list of choices, or ``{"log" | "linear": [low, high], "whole": bool}``.
"""

import json
import math
import random
from typing import Any

from ensembench.core.types import Params

Dimension = list[Any] | dict[str, Any]
Space = dict[str, Dimension]
PER_FEATURE = "/d"

# A small space of choices runs out of new points; so many repeats in a row show that it has.
_MOST_REPEATS = 200


def log(low: float | str, high: float | str, whole: bool = False) -> Dimension:
    return {"log": [low, high], "whole": whole}


def linear(low: float, high: float, whole: bool = False) -> Dimension:
    return {"linear": [low, high], "whole": whole}


def per_feature(value: object) -> float | None:
    """The 0.5 of ``"0.5/d"``, or None for any other kind of value."""
    if isinstance(value, str) and (text := value.replace(" ", "")).endswith(PER_FEATURE):
        try:
            return float(text.removesuffix(PER_FEATURE))
        except ValueError:
            return None
    return None


def draw_points(space: Space, count: int, seed: int) -> list[Params]:
    """Distinct points, at most `count`. Asking for more leaves the first ones as they are."""
    # A stream for each name, so that the other dimensions and their order make no difference.
    streams = {name: random.Random(f"{seed} {name}") for name in sorted(space)}
    points: dict[str, Params] = {}
    repeats = 0
    while space and len(points) < count and repeats < _MOST_REPEATS:
        point = {name: _value(space[name], stream.random()) for name, stream in streams.items()}
        repeats = repeats + 1 if json.dumps(point) in points else 0
        points.setdefault(json.dumps(point), point)
    return list(points.values())


def _value(dimension: Dimension, quantile: float) -> Any:
    if isinstance(dimension, list):
        return dimension[int(quantile * len(dimension))]
    ends = dimension.get("log") or dimension["linear"]
    relative = per_feature(ends[0]) is not None
    low, high = (per_feature(end) or 0.0 for end in ends) if relative else ends
    # Each whole number stands for the stretch up to the next.
    top = high + 1 if dimension["whole"] else high
    value = low * (top / low) ** quantile if "log" in dimension else low + quantile * (top - low)
    if dimension["whole"]:
        return min(math.floor(value), high)
    # Few digits read well in a table, and are the same on every machine.
    value = float(min(max(float(f"{value:.4g}"), low), high))
    return f"{value:g}{PER_FEATURE}" if relative else value
