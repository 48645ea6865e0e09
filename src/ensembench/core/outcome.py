"""What one task gave."""

from dataclasses import dataclass, field
from typing import Any, Literal

from numpy.typing import NDArray

from ensembench.core.types import Params

Status = Literal["ok", "failed", "timeout"]

COUNTS = ("tp", "fp", "tn", "fn")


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
