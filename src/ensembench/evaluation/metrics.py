"""The metrics as bare functions of two classes."""

from collections.abc import Callable
from typing import Any

from ensembench.core import formulas
from ensembench.core.formulas import count
from ensembench.core.metrics import METRICS

__all__ = ["OF_COUNTS", "OF_SCORES", "count"]

OF_COUNTS = {name: each.of_counts for name, each in METRICS.items() if each.of_counts}
OF_SCORES: dict[str, Callable[..., Any]] = {
    "roc_auc": formulas.roc_auc,
    "average_precision": formulas.average_precision,
}
