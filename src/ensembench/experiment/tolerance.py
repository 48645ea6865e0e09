"""How a recomputed record differs from the stored one, and how far it may on another machine.

There the last bits differ, which can tip a close choice of candidate.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ensembench.core.outcome import COUNTS
from ensembench.core.types import Floats
from ensembench.results.studies import Record, unpack_field

_ROWS, _SHARE, _AUC = 6, 0.1, 0.1
# An ill-posed corner of a grid, such as too small a ν, may go either way.
_STEADY_CANDIDATES = 0.8
# Errors in a quantity are not counted in rows, so their last digits always move.
_SAME_ERROR = 1e-4
# The share of the scores that must not move at all, or a small bias in each would pass.
UNMOVED_SHARE = 1 / 3


@dataclass(frozen=True)
class Movement:
    """How a task's scores moved: within the tolerance or not, and the share that did not move."""

    is_tolerable: bool
    unmoved: float


class Tolerance:
    """The rule for one kind of record."""

    words: str
    # What is said of the tasks whose scores moved at all.
    moved: str

    def movement(self, then: Record, now: Record) -> Movement:
        raise NotImplementedError


class _OfClasses(Tolerance):
    words = (
        f"a task's confusion counts may move by {_ROWS} test rows or {_SHARE:.0%} of them, "
        f"whichever is more, and ROC AUC by {_AUC}; a third of the tasks must keep their counts"
    )
    moved = "other confusion counts"

    def movement(self, then: Record, now: Record) -> Movement:
        tp, fp, fn, accuracy, auc = (
            float(then[name] or "nan") - float(now[name] or "nan")
            for name in ("tp", "fp", "fn", "accuracy", "roc_auc")
        )
        rows, binary = int(now["n_test"]), bool(now["tp"])
        moved = abs(tp) + abs(fp) if binary else abs(accuracy) * rows
        near = moved <= max(_ROWS, _SHARE * rows) and abs(auc) <= _AUC
        unmoved = all(then[name] == now[name] for name in ("accuracy", *COUNTS))
        return Movement(near and not (binary and tp + fn), unmoved)


class _OfQuantities(Tolerance):
    words = (
        f"a task's RMSE, MAE and width may move by {_SHARE:.0%} of their values, and its coverage "
        f"by {_ROWS} test rows or {_SHARE:.0%} of them; a third of the tasks must keep their RMSE "
        "to four digits"
    )
    moved = "another RMSE"

    def movement(self, then: Record, now: Record) -> Movement:
        def is_close(name: str, relative: float = 0.0, absolute: float = 0.0) -> bool:
            before, after = (float(each[name] or "nan") for each in (then, now))
            return bool(np.isclose(before, after, relative, absolute, equal_nan=True))

        near = all(is_close(name, _SHARE) for name in ("rmse", "mae", "width"))
        covers = is_close("coverage", absolute=max(_ROWS / int(now["n_test"]), _SHARE))
        return Movement(near and covers, is_close("rmse", _SAME_ERROR))


class _OfStudies(Tolerance):
    words = (
        f"a study's accuracy may move by {_ROWS} rows or {_SHARE:.0%} of them, whichever is more "
        f"(in a grid, for {_STEADY_CANDIDATES:.0%} of the candidates), and {_SHARE:.0%} of a drawn "
        "plane may change class; a third of the accuracies must stay exactly as they are"
    )
    moved = "other accuracies"

    def movement(self, then: Record, now: Record) -> Movement:
        before, after = _accuracies(then), _accuracies(now)
        if before.shape != after.shape:
            return Movement(False, 0.0)
        allowed = max(_ROWS / (now["n_test"] or now["n_train"]), _SHARE) + 1e-6
        steady = np.isclose(before, after, rtol=0, atol=allowed, equal_nan=True)
        planes = zip(then.get("rounds", [then]), now.get("rounds", [now]), strict=True)
        near = steady.sum() >= _STEADY_CANDIDATES * steady.size and all(
            np.mean((_field(a["output"]) > 0) != (_field(b["output"]) > 0)) <= _SHARE
            for a, b in planes
            if "output" in a
        )
        same = np.isclose(before, after, rtol=0, atol=0, equal_nan=True)
        return Movement(bool(near), float(same.mean()) if same.size else 1.0)


# By the name of a task type, and for studies.
TOLERANCES = {"classification": _OfClasses(), "regression": _OfQuantities(), "study": _OfStudies()}


def difference(then: Any, now: Any, place: str = "") -> str:
    """The first difference between two records, in words; "" if there is none."""
    if then == now:
        return ""
    if isinstance(then, dict) and isinstance(now, dict):
        if then.get("status") != now.get("status"):
            return f"stored as {then.get('status')}, and now {now['status']}: {now['note']}"
        if _same_field(then, now):
            return ""
        names = {name: f"{place}.{name}".lstrip(".") for name in {**now, **then}}
        parts = (difference(then.get(name), now.get(name), at) for name, at in names.items())
        return next(filter(None, parts), "")
    if isinstance(then, list) and isinstance(now, list):
        if len(then) != len(now):
            return f"{place} has {len(then)} entries, and now {len(now)}"
        pairs = enumerate(zip(then, now, strict=True))
        return next(filter(None, (difference(a, b, f"{place}[{i}]") for i, (a, b) in pairs)), "")
    before, after = (str(each)[:200] or "empty" for each in (then, now))
    return f"{place} is stored as {before}, and recomputed as {after}"


def _same_field(then: Record, now: Record) -> bool:
    """Whether both are one packed plane: two builds of zlib may pack it differently."""
    both = [_field(each) for each in (then, now) if "step" in each and "levels" in each]
    return len(both) == 2 and np.array_equal(both[0], both[1])


def _field(packed: Record) -> Floats:
    try:
        return unpack_field(packed)
    except ValueError:
        return np.array([np.nan])


def _accuracies(record: Record) -> Floats:
    """A study's record's headline accuracies, with NaN for none."""
    if "rounds" in record:
        return np.array([1 - state["errors"] / record["n_train"] for state in record["rounds"]])
    name = next((n for n in ("accuracy", "test_accuracy") if n in record), "train_accuracy")
    return np.atleast_1d(np.array(record.get(name), dtype=float))
