"""Held-out answers as JSON: each array is its type, its shape and its bytes in base 64."""

import base64
from typing import Any

import numpy as np

from ensembench.core.prediction import HeldOut, Prediction, both_classes


def pack(held_out: HeldOut) -> dict[str, Any]:
    prediction = held_out.prediction
    arrays = {"rows": held_out.rows, "y": held_out.y, "labels": prediction.labels}
    arrays = {name: each.astype(np.min_scalar_type(each.max())) for name, each in arrays.items()}
    packed: dict[str, Any] = {name: _pack(each) for name, each in arrays.items()}
    proba = prediction.proba
    if proba is not None:
        proba = proba[:, 1] if prediction.n_classes == 2 else proba
        packed["proba"] = _pack(proba)
    if proba is None or not np.array_equal(proba, prediction.scores):
        packed["scores"] = _pack(prediction.scores)
    return packed | {"sizes": held_out.sizes}


def unpack(packed: dict[str, Any]) -> HeldOut:
    rows, y, labels = (_unpack(packed[name]).astype(np.int64) for name in ("rows", "y", "labels"))
    proba = _unpack(packed["proba"]) if "proba" in packed else None
    scores: Any = _unpack(packed["scores"]) if "scores" in packed else proba
    if proba is not None and proba.ndim == 1:
        proba = both_classes(proba)
    return HeldOut(rows, y, Prediction(labels, scores, proba), tuple(packed["sizes"]))


def _pack(array: Any) -> list[Any]:
    return [array.dtype.str, array.shape, base64.b64encode(array.tobytes()).decode()]


def _unpack(packed: list[Any]) -> Any:
    dtype, shape, text = packed
    return np.frombuffer(base64.b64decode(text), dtype).reshape(shape)
