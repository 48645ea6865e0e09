"""What one task gave."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from ensembench.core.prediction import HeldOut
from ensembench.core.types import Params

# Only a trial is "refused": its model raised an error, as it would on any machine, so it loses.
# Only a trial is "stopped", when it falls behind in a race.
Status = Literal["ok", "failed", "timeout", "refused", "stopped"]

# How the note of a stopped trial begins.
STOPPED = "stopped by the race"

CELL = ["dataset", "model", "strategy", "split"]
COUNTS = ("tp", "fp", "tn", "fn")


@dataclass(frozen=True)
class CandidateScore:
    """One candidate in the inner loop. One that did not finish has no scores, and says why."""

    params: Params
    fold_scores: tuple[float, ...]
    note: str = ""
    # Kept beside the scores, since the exports round those.
    mean: float | None = None

    @classmethod
    def of(cls, params: Params, fold_scores: tuple[float, ...], note: str = "") -> "CandidateScore":
        return cls(params, fold_scores, note, float(np.mean(fold_scores)) if fold_scores else None)


@dataclass(frozen=True)
class BudgetStep:
    """The outer score of a search that had stopped after so many trials."""

    trials: int
    tuned: float
    ensembled: float | None


@dataclass(frozen=True, eq=False)
class Outcome:
    """The result of a cell, or of one trial of a search. Only an ``ok`` one has scores."""

    status: Status
    note: str = ""
    params: Params = field(default_factory=dict)
    # Without those that the model's predictions leave undefined.
    metrics: dict[str, float] = field(default_factory=dict)
    complexity: int | None = None
    inner: tuple[CandidateScore, ...] = ()
    seconds: dict[str, float] = field(default_factory=dict)
    environment: dict[str, str] = field(default_factory=dict)
    confusion: list[list[int]] = field(default_factory=list)
    # The chosen candidate's, and its tuned threshold as a probability.
    inner_score: float | None = None
    threshold: float | None = None
    budget: tuple[BudgetStep, ...] = ()
    trial_seconds: tuple[float, ...] = ()
    # The hashes of the local files that a user's code imported as it ran.
    sources: dict[str, str] = field(default_factory=dict)
    # Whether the record has `oof`, which is large and so is not always loaded.
    has_oof: bool = False
    # Predictions for the outer test rows, and out of fold for the training rows.
    test: HeldOut | None = None
    oof: HeldOut | None = None
    # For each third of the test rows by predicted quantity: mean prediction, coverage and width.
    coverage_by_size: list[list[float]] = field(default_factory=list)
    # For a quantity, by metric: the test score of the constant that suits the training rows best.
    baseline: dict[str, float] = field(default_factory=dict)
