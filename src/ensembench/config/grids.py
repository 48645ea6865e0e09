"""A grid's axes and a space's dimensions: lists of values, or ranges."""

import json
import math
import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from ensembench.core.errors import InputError, suggest
from ensembench.models.spaces import PER_FEATURE, Dimension, per_feature

MOST_CANDIDATES = 10_000
MOST_STEPS = 1_000

_SPACINGS: dict[str, Callable[..., Any]] = {"log": np.geomspace, "linear": np.linspace}
_COUNTS_SOMETHING = re.compile(
    r"(.*__)?(n_.*|num_.*|.*_neighbors|degree|max_(depth|iter|bin|leaves|leaf_nodes)"
    r"|min_(samples_.*|child_samples))"
)


class PlacedError(InputError):
    """A mistake under one key of the mapping that is being checked."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def _each(read: Callable[[str, Any], Any], written: dict[str, Any]) -> dict[str, Any]:
    found = {}
    for name, value in written.items():
        try:
            found[name] = read(str(name), value)
        except InputError as error:
            raise PlacedError(name, str(error)) from None
    return found


def read_space(space: Any) -> Any:
    return _each(_dimension, space) if isinstance(space, dict) else space


def expand_grid(grid: Any) -> Any:
    if not isinstance(grid, dict):
        return grid
    axes = _each(_expand_axis, grid)
    if (size := math.prod(map(len, axes.values()))) > MOST_CANDIDATES:
        raise InputError(f"the grid has {size:,} candidates, and the limit is {MOST_CANDIDATES:,}.")
    return axes


def tidy_params(params: Any) -> Any:
    if not isinstance(params, dict):
        return {} if params is None else params
    return {name: _tidy(str(name), value) for name, value in params.items()}


Grid = Annotated[dict[str, list[Any]], BeforeValidator(expand_grid)]
Space = Annotated[dict[str, Any], BeforeValidator(read_space)]
FixedParams = Annotated[dict[str, Any], BeforeValidator(tidy_params)]


def _expand_axis(name: str, axis: Any) -> list[Any]:
    if isinstance(axis, dict):
        return _expand_range(name, axis)
    if axis is None or (isinstance(axis, list | tuple) and not axis):
        raise InputError(
            f"the grid for {name} is empty. List its values, or write `grid: {{}}` for no tuning."
        )
    many = isinstance(axis, list | tuple | range | np.ndarray)
    values = [_tidy(name, value) for value in (axis if many else [axis])]
    seen = set()
    for text in map(json.dumps, values):
        if text in seen:
            raise InputError(f"the grid for {name} lists {text} twice. Remove one.")
        seen.add(text)
    return values


def _expand_range(name: str, axis: dict[str, Any]) -> list[Any]:
    form = "A range is {log: [low, high], steps: n} or {linear: [low, high], steps: n}."
    for key in axis.keys() - {*_SPACINGS, "steps"}:
        raise InputError(f"unknown key {key!r}. {suggest(key, [*_SPACINGS, 'steps'])} {form}")
    spacing = next(iter(axis.keys() & _SPACINGS.keys()), "")
    ends, steps = axis.get(spacing), axis.get("steps")
    if len(axis) != 2 or steps is None or not isinstance(ends, list | tuple) or len(ends) != 2:
        raise InputError(f"the range for {name} is incomplete. {form}")
    if type(steps) is not int or not 2 <= steps <= MOST_STEPS:
        raise InputError(f"steps is a whole number from 2 to {MOST_STEPS:,}; got {steps!r}.")
    low, high, relative = _ends(name, spacing, ends)
    # Twelve digits turn 0.09999999999999999 into the 0.1 that was meant.
    values = [float(f"{value:.12g}") for value in _SPACINGS[spacing](low, high, steps)]
    if relative:
        return [f"{value:.12g}{PER_FEATURE}" for value in values]
    whole_ends = isinstance(low, int) and isinstance(high, int)
    if whole_ends and (_COUNTS_SOMETHING.fullmatch(name) or all(v.is_integer() for v in values)):
        return list(dict.fromkeys(map(round, values)))
    return values


def _ends(name: str, spacing: str, ends: Sequence[Any]) -> tuple[float, float, bool]:
    """A range's ends, and whether they are multiples of 1/d."""
    relative = all(per_feature(end) is not None for end in ends)
    low, high = (per_feature(end) if relative else _tidy(name, end) for end in ends)
    if not (isinstance(low, int | float) and isinstance(high, int | float)) or low == high:
        raise InputError(f"the range for {name} needs two different numbers; got {ends}.")
    if spacing == "log" and min(low, high) <= 0:
        raise InputError(f"a log range needs positive ends; {name} has {ends}.")
    return low, high, relative


def _dimension(name: str, written: Any) -> Dimension:
    form = (
        "Write a list of choices, {log: [low, high]}, {linear: [low, high]} or {int: [low, high]}; "
        "`whole: true` makes any range give whole numbers."
    )
    if written is None or written == []:
        raise InputError(f"the space for {name} is empty. {form}")
    if not isinstance(written, dict):
        many = isinstance(written, list | tuple | range | np.ndarray)
        return [_tidy(name, value) for value in (written if many else [written])]
    kinds = [*_SPACINGS, "int"]
    for key in written.keys() - {*kinds, "whole"}:
        raise InputError(f"unknown key {key!r}. {suggest(key, [*kinds, 'whole'])} {form}")
    kind, *others = [key for key in written if key in kinds] or [""]
    ends = written.get(kind)
    if others or not isinstance(ends, list | tuple) or len(ends) != 2:
        raise InputError(f"the range for {name} is incomplete. {form}")
    low, high, relative = _ends(name, kind, ends)
    counts = isinstance(low, int) and isinstance(high, int) and _COUNTS_SOMETHING.fullmatch(name)
    whole = written.get("whole", kind == "int" or bool(counts))
    if not isinstance(whole, bool):
        raise InputError(f"whole is true or false; got {whole!r}.")
    if whole and (relative or low % 1 or high % 1):
        raise InputError(f"a range of whole numbers needs whole ends; {name} has {ends}.")
    ordered = sorted(map(int if whole else float, (low, high)))
    shown = [f"{end:g}{PER_FEATURE}" for end in ordered] if relative else ordered
    return {"log" if kind == "log" else "linear": shown, "whole": whole}


def _tidy(name: str, value: Any) -> Any:
    """The value as the manifest will give it back, so that both run the same model."""
    try:
        value = json.loads(json.dumps(value, allow_nan=False, default=_from_numpy))
    except (TypeError, ValueError):
        raise PlacedError(
            name, f"{name} takes finite numbers, text, lists and mappings; got {value!r}."
        ) from None
    if isinstance(value, str) and re.fullmatch(r"-?\d+,\d+", value):
        raise PlacedError(name, f"{name} is {value}: write a decimal with a point, and no commas.")
    # `n_estimators: 1e3` is a count.
    whole = isinstance(value, float) and value.is_integer() and value > 1
    return int(value) if whole and _COUNTS_SOMETHING.fullmatch(name) else value


def _from_numpy(value: object) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError
