"""The frozen values that cross the layers."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Params = dict[str, Any]
Status = Literal["ok", "failed", "timeout"]

COUNTS = ("tp", "fp", "tn", "fn")
METRIC_TITLES = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    "precision": "precision",
    "recall": "recall",
    "f1": "F1",
    "mcc": "MCC",
    "gmean": "G-mean",
    "roc_auc": "ROC AUC",
    "average_precision": "average precision",
}


@dataclass(frozen=True, eq=False)
class Dataset:
    """A binary task. Columns of ``X`` are float64 or text (a category); NaN is a missing value."""

    name: str
    X: pd.DataFrame
    y: Integers
    # The user's own words for class 0 and class 1.
    labels: tuple[str, str] = ("0", "1")
    # One integer code per row.
    groups: Integers | None = None
    folds: Integers | None = None
    # Each row's position among the file's data rows, where some were left out.
    rows: Integers | None = None
    credit: str = ""
    # What a reader of the results should know: duplicate rows, an id-like column, and so on.
    caveats: tuple[str, ...] = ()


@dataclass(frozen=True)
class CandidateScore:
    """One grid point in the inner loop. A candidate that failed has no scores, and says why."""

    params: Params
    fold_scores: tuple[float, ...]
    note: str = ""


@dataclass(frozen=True, eq=False)
class Outcome:
    """What one task gave. Only an ``ok`` outcome has more than a status and a note."""

    status: Status
    note: str = ""
    params: Params = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    complexity: int | None = None
    inner: tuple[CandidateScore, ...] = ()
    seconds: dict[str, float] = field(default_factory=dict)
    # Per test row: its position in the dataset, its class, the predicted class and the score.
    predictions: dict[str, NDArray[Any]] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
