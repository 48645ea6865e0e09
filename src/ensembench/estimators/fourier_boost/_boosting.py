"""The boosting loop."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ensembench.estimators.fourier_boost._directions import Directions, Usage, measure_usage
from ensembench.estimators.fourier_boost._state import State
from ensembench.estimators.fourier_boost._types import Array
from ensembench.estimators.fourier_boost._views import MAX_INDICATORS, Category, Encoder
from ensembench.estimators.fourier_boost._waves import Waves, fit_waves
from ensembench.estimators.fourier_boost._windows import Levels, WindowGrower, Windows, fit_levels

# The range of the frequencies' lengths, in radians for one standard deviation.
BANDS = {
    "low": (0.1, 0.5),
    "column": (0.3, 5.0),
    "middle": (0.4, 1.5),
    "rank": (0.4, 3.0),
    "high": (1.0, 6.0),
}
FAMILIES = ("windows", *BANDS, "levels")

Round = Waves | Windows | Levels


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
    """Adds rounds to the five fold models until their out-of-fold loss stops falling."""

    def __init__(
        self, state: State, encoder: Encoder, settings: Settings, rng: np.random.Generator
    ) -> None:
        self.state, self.encoder, self.settings, self.rng = state, encoder, settings, rng
        self.rounds: list[Round] = []
        self.families: list[str] = []
        self.losses = [state.refresh()]
        self.n_kept = 0
        self.held_out_scores = state.held_out_scores()
        self._column_shares: dict[int, Array] = {}  # Of each round of boxes.

    def run(self) -> None:
        state, settings, losses = self.state, self.settings, self.losses
        arms = self._arms()
        if not arms:
            return
        bandit = Bandit(len(arms), self.rng)
        directions = Directions(self.encoder, settings.n_frequencies, self.rng)
        grower = WindowGrower(state, self.encoder, settings.max_depth, self.rng)
        patience = max(settings.patience, len(arms))
        next_lesson = 6
        for done in range(settings.max_rounds):
            if done == next_lesson:
                next_lesson *= 2
                if settings.learn_directions and self._can_learn():
                    directions.learn(self.usage(done))

            arm = bandit.choose()
            family, column = arms[arm]
            self.rounds.append(self._fit_round(family, column, directions, grower))
            self.families.append(family)
            losses.append(state.refresh())
            bandit.reward(arm, losses[-2] - losses[-1])

            if losses[-1] < losses[self.n_kept]:
                self.n_kept, self.held_out_scores = done + 1, state.held_out_scores()
            best = losses[self.n_kept]
            # The first loss sets a floor, or separable classes would never stop.
            if (
                done >= patience
                and min(losses[:-patience]) - best <= 1e-3 * best + 2e-4 * losses[0]
            ):
                break

    def usage(self, n_rounds: int) -> Usage:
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
        """Each family once, and "levels" once for each category that has many."""
        columns, arms = self.encoder.columns, []
        for family in FAMILIES if columns else ():
            if family in self.settings.families and family != "levels":
                arms.append((family, -1))
        if "levels" in self.settings.families:
            for j, column in enumerate(columns):
                if isinstance(column, Category) and len(column.levels) > MAX_INDICATORS:
                    arms.append(("levels", j))
        return arms

    def _can_learn(self) -> bool:
        """Whether the log-likelihood gained, and that left to gain, both dwarf the inputs' number.

        The models share their directions, which so carry a trace of every held-out label. Where
        that trace counts, it passes for progress and never lets them stop.
        """
        rows_per_input = self.state.n_rows / len(self.encoder.owners)
        gained, left = self.losses[0] - self.losses[-1], self.losses[-1]
        return gained * rows_per_input > 2 and left * rows_per_input > 8

    def _fit_round(
        self, family: str, column: int, directions: Directions, grower: WindowGrower
    ) -> Round:
        rate, penalty = float(self.settings.learning_rate), float(self.settings.reg_lambda)
        if family in BANDS:
            low, high = (self.settings.frequency_scale * end for end in BANDS[family])
            if family == "column":
                frequencies = directions.draw_on_columns(low, high)
            else:
                frequencies = directions.draw_dense(low, high, on_ranks=family == "rank")
            return fit_waves(self.state, frequencies, rate, penalty, self.rng)

        # A row lies in one box but under all the waves, so boxes need less restraint.
        rate, penalty = 2.5 * rate, penalty / 4
        found: Round
        if family == "windows":
            found, gains = grower.fit(rate, penalty)
        else:
            found = fit_levels(self.state, column, rate, 2 * penalty)
            gains = np.arange(len(self.encoder.columns)) == column
        self._column_shares[len(self.rounds)] = gains / (gains.sum() + 1e-30)
        return found
