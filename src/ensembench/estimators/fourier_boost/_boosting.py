"""The boosting loop."""

import math
from collections.abc import Sequence
from types import ModuleType
from typing import NamedTuple, Protocol, Self

import numpy as np

from ensembench.estimators.fourier_boost._directions import Directions, Usage, measure_usage
from ensembench.estimators.fourier_boost._folds import NOT_HELD_OUT, Folds
from ensembench.estimators.fourier_boost._losses import Loss
from ensembench.estimators.fourier_boost._state import State
from ensembench.estimators.fourier_boost._types import Array, Map
from ensembench.estimators.fourier_boost._views import Encoder, Views
from ensembench.estimators.fourier_boost._waves import Waves, fit_waves
from ensembench.estimators.fourier_boost._windows import WindowGrower, fit_cells, fit_levels

# The range of the frequencies' lengths, in radians for one standard deviation.
BANDS = {
    "low": (0.1, 0.5),
    "column": (0.3, 5.0),
    "middle": (0.4, 1.5),
    "rank": (0.4, 3.0),
    "high": (1.0, 6.0),
}
FAMILIES = ("windows", *BANDS, "levels")
# Only a blend's boosters have the rest. Focused waves keep closer to the learned directions.
FOCUSED_BANDS = {"focused_middle": (0.4, 2.0), "focused_high": (1.0, 6.0)}
# A booster stops once its recent rounds close less than this share of its lag behind another.
LAG_SHARE = 0.05
MOST_DEPTHS = {"windows": 7, "shallow_windows": 3, "symmetric_windows": 6}


class Round(Protocol):
    def add_to(self, scores: Array, views: Views, kernels: ModuleType) -> None: ...

    def scaled(self, factor: float) -> Self: ...


class Settings(NamedTuple):
    learning_rate: float
    reg_lambda: float
    max_rounds: int
    patience: int
    n_frequencies: int
    frequency_scale: float
    max_depth: int
    families: Sequence[str]
    learn_directions: bool
    sampling: float = 1  # Multiplies the number of rows that a tree is grown on.
    rise: float = 0  # The rate is multiplied by √(1 + rise × rounds): a long run has little noise.
    rival_loss: float = math.inf  # A booster stops sooner, the further it is behind this.


class Boosted(NamedTuple):
    """A fitted booster."""

    rounds: list[Round]  # Up to the lowest out-of-fold loss.
    families: list[str]  # Of every round tried.
    losses: list[float]  # Before the first round, and after every round tried.
    held_out_scores: Array  # Outputs × rows.
    column_shares: Array  # The share of each of the encoder's columns in what was gained.
    prior: Array  # The final model's scores before the first round.


class Problem(NamedTuple):
    """What a booster is fitted on."""

    encoder: Encoder
    views: Views
    y: Array
    weights: Array
    loss: Loss
    folds: Folds
    kernels: ModuleType
    each: Map

    @property
    def scored_weights(self) -> Array:
        """A row that is never held out weighs nothing."""
        weights: Array = self.weights * (self.folds.held_out != NOT_HELD_OUT)
        return weights


class Bandit:
    """Plays each arm once, then mostly the one whose recent gains are largest."""

    def __init__(self, n_arms: int, rng: np.random.Generator) -> None:
        self.n_arms, self.rng = n_arms, rng
        self.gains: list[float] = []

    def choose(self) -> int:
        if len(self.gains) < self.n_arms:
            return len(self.gains)
        if self.rng.random() < 0.25:
            return int(self.rng.integers(self.n_arms))
        return self.gains.index(max(self.gains))

    def reward(self, arm: int, gain: float) -> None:
        if arm == len(self.gains):
            self.gains.append(gain)
        else:
            self.gains[arm] = 0.7 * self.gains[arm] + 0.3 * gain


class Booster:
    """Adds rounds to the models until their out-of-fold loss stops falling."""

    def __init__(self, problem: Problem, settings: Settings, rng: np.random.Generator) -> None:
        encoder, views, y, weights, loss, folds, kernels, each = problem
        priors = np.array([loss.prior(y, weights * seen) for seen in folds.trains])
        state = State(views, y, weights, folds, priors, kernels, each)
        self.prior = folds.shares @ priors
        self.state, self.loss, self.encoder = state, loss, encoder
        self.settings, self.rng = settings, rng
        self.rounds: list[Round] = []
        self.families: list[str] = []
        self.losses = [loss.refresh(state)]
        self.n_kept = 0
        self.held_out_scores = state.held_out_scores()
        self._column_shares: dict[int, Array] = {}  # Of each round of boxes.

    def run(self) -> Boosted:
        if arms := self._arms():
            self._boost(arms)
        shares = self._usage(self.n_kept).by_column(self.encoder)
        kept = self.rounds[: self.n_kept]
        return Boosted(kept, self.families, self.losses, self.held_out_scores, shares, self.prior)

    def _boost(self, arms: list[tuple[str, int]]) -> None:
        state, settings, losses = self.state, self.settings, self.losses
        bandit = Bandit(len(arms), self.rng)
        directions = Directions(self.encoder, settings.n_frequencies, self.rng)
        grower = WindowGrower(state, self.loss, self.encoder, settings.sampling, self.rng)
        patience = max(settings.patience, len(arms))
        next_lesson = 6
        for done in range(settings.max_rounds):
            if done == next_lesson:
                next_lesson *= 2
                if settings.learn_directions and self._can_learn():
                    directions.learn(self._usage(done))

            arm = bandit.choose()
            family, column = arms[arm]
            self.rounds.append(self._fit_round(family, column, directions, grower))
            self.families.append(family)
            losses.append(self.loss.refresh(state))
            bandit.reward(arm, losses[-2] - losses[-1])

            if losses[-1] < losses[self.n_kept]:
                self.n_kept, self.held_out_scores = done + 1, state.held_out_scores()
            best = losses[self.n_kept]
            least = 1e-3 * best + self.loss.least_gain * losses[0]
            least += LAG_SHARE * max(best - settings.rival_loss, 0)
            if done >= patience and min(losses[:-patience]) - best <= least:
                break

    def _usage(self, n_rounds: int) -> Usage:
        """How much the first rounds use each input."""
        waves, wave_gain, box_gains = [], 0.0, np.zeros(len(self.encoder.columns))
        for t, found in enumerate(self.rounds[:n_rounds]):
            gain = max(self.losses[t] - self.losses[t + 1], 0)
            if isinstance(found, Waves):
                waves.append(found)
                wave_gain += gain
            else:
                box_gains += gain * self._column_shares[t]
        return measure_usage(
            self.state, self.encoder, waves, wave_gain, box_gains, self.rng.random()
        )

    def _arms(self) -> list[tuple[str, int]]:
        """Each family once, but "levels" for each large category and "cells" for each cross."""
        columns, arms = self.encoder.columns, []
        for family in (*MOST_DEPTHS, *BANDS, *FOCUSED_BANDS):
            if columns and family in self.settings.families:
                arms.append((family, -1))
        if "levels" in self.settings.families:
            arms += [("levels", j) for j in self.encoder.large_categories]
        if "cells" in self.settings.families:
            arms += [("cells", j) for j in range(len(self.encoder.crosses))]
        return arms

    def _can_learn(self) -> bool:
        """Whether the log-likelihood gained, and that left to gain, both dwarf the inputs' number.

        The models share their directions, which so carry a trace of every held-out label. Where
        that trace counts, it passes for progress and never lets them stop.
        """
        rows_per_input = self.state.n_rows / len(self.encoder.owners)
        gained, left = self.loss.progress(self.losses[0], self.losses[-1])
        return gained * rows_per_input > 2 and left * rows_per_input > 8

    def _fit_round(
        self, family: str, column: int, directions: Directions, grower: WindowGrower
    ) -> Round:
        rate, penalty = float(self.settings.learning_rate), float(self.settings.reg_lambda)
        rate = min(rate * math.sqrt(1 + self.settings.rise * len(self.rounds)), max(rate, 0.3))
        if band := (BANDS | FOCUSED_BANDS).get(family):
            low, high = (self.settings.frequency_scale * end for end in band)
            if family == "column":
                frequencies = directions.draw_on_columns(low, high)
            else:
                frequencies = directions.draw_dense(
                    low, high, on_ranks=family == "rank", focused=family in FOCUSED_BANDS
                )
            return fit_waves(self.state, self.loss, frequencies, rate, penalty, self.rng)

        # A row lies in one box but under all the waves, so boxes need less restraint.
        rate, penalty = 2.5 * rate, penalty / 4
        found: Round
        if family == "levels":
            found = fit_levels(self.state, self.loss, column, rate, 2 * penalty)
            gains = np.arange(len(self.encoder.columns)) == column
        elif family == "cells":
            found = fit_cells(self.state, self.loss, column, rate, 2 * penalty)
            gains = np.isin(range(len(self.encoder.columns)), self.encoder.crosses[column].columns)
        else:
            depth = min(self.settings.max_depth, MOST_DEPTHS[family])
            found, gains = grower.fit(depth, rate, penalty, family == "symmetric_windows")
        self._column_shares[len(self.rounds)] = gains / (gains.sum() + 1e-30)
        return found
