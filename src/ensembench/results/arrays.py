"""Held-out predictions as JSON: each array is its type, its shape and its bytes in base 64."""

import base64
import gzip
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from ensembench.core.prediction import HeldOut, Prediction, both_classes


def pack(held_out: HeldOut) -> dict[str, Any]:
    prediction = held_out.prediction
    arrays = {"rows": held_out.rows, "y": held_out.y, "labels": prediction.labels}
    packed: dict[str, Any] = {name: _pack(_narrowed(each)) for name, each in arrays.items()}
    proba = prediction.proba
    if proba is not None:
        proba = proba[:, 1] if prediction.n_classes == 2 else proba
        packed["proba"] = _pack(proba)
    if not np.array_equal(prediction.labels if proba is None else proba, prediction.scores):
        packed["scores"] = _pack(prediction.scores)
    if prediction.interval is not None:
        packed["interval"] = _pack(prediction.interval)
    return packed | {"sizes": held_out.sizes}


def unpack(packed: dict[str, Any]) -> HeldOut:
    rows, y, labels = (_widened(_unpack(packed[name])) for name in ("rows", "y", "labels"))
    proba, scores, interval = (
        _unpack(packed[name]) if name in packed else None
        for name in ("proba", "scores", "interval")
    )
    if scores is None:
        scores = labels.astype(np.float64) if proba is None else proba
    if proba is not None and proba.ndim == 1:
        proba = both_classes(proba)
    return HeldOut(rows, y, Prediction(labels, scores, proba, interval), tuple(packed["sizes"]))


def render_predictions(tests: Mapping[str, HeldOut]) -> bytes:
    """The file of an experiment's test predictions: a line for each task's key."""
    lines = (f"{json.dumps({'task': key, **pack(test)})}\n" for key, test in tests.items())
    return gzip.compress("".join(lines).encode(), compresslevel=1, mtime=0)


def _narrowed(array: Any) -> Any:
    """Positions and classes in the fewest bytes. Quantities keep every bit."""
    return array if array.dtype.kind == "f" else array.astype(np.min_scalar_type(array.max()))


def _widened(array: Any) -> Any:
    return array if array.dtype.kind == "f" else array.astype(np.int64)


def _pack(array: Any) -> list[Any]:
    return [array.dtype.str, array.shape, base64.b64encode(array.tobytes()).decode()]


def _unpack(packed: list[Any]) -> Any:
    dtype, shape, text = packed
    return np.frombuffer(base64.b64decode(text), dtype).reshape(shape)
