"""Does a grid stop where the inner cross-validation wants to go on?"""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ensembench.analysis.ranks import NOISE

# Parameters that cannot be below 1, below 2, and above 1.
_FROM_1 = re.compile(
    r"n_.*|.*_(neighbors|leaf|depth|iter)|min_child_samples|depth|degree|iterations|max_features|p"
)
_FROM_2 = re.compile(r"min_samples_split|(num|max)_leaves|max_leaf_nodes|max_bins?")
_UP_TO_1 = re.compile(
    r"(l1_)?ratio|subsample|colsample_.*|.*_fraction(_bynode)?|max_(features|samples)|nu|rsm"
)
_LIMITS = re.compile(r"max_(depth|leaves|leaf_nodes)")


@dataclass(frozen=True)
class Edge:
    """The lowest or highest `value` of a grid's axis, `chosen` on so many of the `splits`."""

    parameter: str
    value: Any
    side: str
    chosen: int
    splits: int


def crowded_edges(
    grid: Mapping[str, Sequence[Any]], chosen: pd.Series, candidates: pd.DataFrame, sign: int
) -> list[Edge]:
    """The edges that were chosen on most splits, and that the grid could be widened past.

    `chosen` holds each task's parameters as JSON. `candidates` holds `params` and `mean_score`,
    with the task as its index. A tie goes to the first candidate and says nothing, so an edge
    counts only if most of its wins were outright.
    """
    parsed = {text: json.loads(text) for text in {*chosen, *candidates["params"]}}
    merits = sign * candidates["mean_score"]
    found = []
    for parameter, values in grid.items():
        for side, value in _open_ends(parameter.rpartition("__")[2], values):
            on_edge = {text: params.get(parameter) == value for text, params in parsed.items()}
            won = chosen.index[chosen.map(on_edge).to_numpy(bool)]
            if 2 * len(won) <= len(chosen):
                continue
            there = candidates["params"].map(on_edge).to_numpy(bool)
            edge, rest = (merits[m].groupby(level=0).max().reindex(won) for m in (there, ~there))
            if 2 * (edge - rest > NOISE * edge.abs()).sum() > len(won):
                found.append(Edge(parameter, value, side, len(won), len(chosen)))
    return found


def _open_ends(name: str, values: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    """Of an ordered axis with an inside: with two values, every choice is on an edge."""
    per_feature = all(isinstance(value, str) and value.endswith("/d") for value in values)
    sizes = {}
    for value in values:
        if per_feature:
            sizes[float(value.removesuffix("/d"))] = value
        elif _LIMITS.fullmatch(name) and value in (None, -1, 0):
            sizes[math.inf] = value
        elif isinstance(value, int | float) and not isinstance(value, bool):
            sizes[float(value)] = value
        else:
            return
    if len(sizes) < 3:
        return
    low, high = min(sizes), max(sizes)
    if low != 0 and low != (2 if _FROM_2.fullmatch(name) else 1 if _FROM_1.fullmatch(name) else 0):
        yield "lowest", sizes[low]
    if high != math.inf and not (high == 1 and _UP_TO_1.fullmatch(name)):
        yield "highest", sizes[high]
