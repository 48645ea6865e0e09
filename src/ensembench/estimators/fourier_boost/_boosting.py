"""The boosting loop."""

from typing import Any, NamedTuple

import numpy as np

from ensembench.estimators.fourier_boost._directions import Directions
from ensembench.estimators.fourier_boost._folds import N_FOLDS
from ensembench.estimators.fourier_boost._state import State
from ensembench.estimators.fourier_boost._types import Array
from ensembench.estimators.fourier_boost._views import Encoder
from ensembench.estimators.fourier_boost._waves import Waves, fit_waves
from ensembench.estimators.fourier_boost._windows import Windows, fit_windows

FAMILIES: dict[str, tuple[Any, ...]] = {
    "d1": ("dense", 0.4, 1.5),
    "d2": ("dense", 1.5, 5),
    "r": ("rank", 2, 8),
    "r1": ("rank", 0.4, 1.5),
    "s1": ("sparse", 1, 0.4, 6),
    "s1h": ("sparse", 1, 4, 40),
    "s2": ("sparse", 2, 0.4, 6),
    "s3": ("sparse", 3, 0.4, 8),
    "s4": ("sparse", 4, 1, 12),
    "w2": ("windows", 2),
    "w3": ("windows", 3),
    "w4": ("windows", 4),
    "w5": ("windows", 5),
    "w6": ("windows", 6),
    "w7": ("windows", 7),
}


class Settings(NamedTuple):
    learning_rate: float
    reg_lambda: float
    max_rounds: int
    patience: int
    n_frequencies: int
    frequency_scale: float


class Boosted(NamedTuple):
    rounds: list[Waves | Windows]
    families: list[str]
    losses: Array
    held_out_scores: Array


def boost(state: State, encoder: Encoder, settings: Settings, rng: np.random.Generator) -> Boosted:
    held = (
        state.folds.held_out.astype(np.intp) * state.n_outputs + np.arange(state.n_outputs)[:, None]
    )
    held = held * state.n_rows + np.arange(state.n_rows)
    losses, best, best_scores = [state.refresh()], 0, state.scores.take(held)
    rounds: list[Waves | Windows] = []
    chosen: list[str] = []
    if not encoder.columns:
        return Boosted(rounds, chosen, np.array(losses), best_scores)
    directions = Directions(encoder, rng)
    names = ["d1", "s1", "w3", "s2", "d2", "s3", "w6", "r"]
    running = np.zeros(len(names))
    lesson = len(names)
    for t in range(settings.max_rounds):
        if t == lesson:
            directions.learn(state, rounds, list(-np.diff(losses)))
            lesson = int(lesson * 1.5)
        if t < len(names):
            arm = t
        elif rng.random() < 0.25:
            arm = int(rng.integers(len(names)))
        else:
            arm = int(running.argmax())
        kind, *shape = FAMILIES[names[arm]]
        rate = settings.learning_rate
        penalty = settings.reg_lambda
        if kind == "windows":
            candidates = directions.candidates(N_FOLDS, shape[0])
            rounds.append(fit_windows(state, encoder, candidates, rate * 1, penalty * 0.2, rng))
        else:
            if kind == "sparse":
                frequencies = directions.draw_sparse(
                    settings.n_frequencies,
                    *[s * (settings.frequency_scale if i else 1) for i, s in enumerate(shape)],
                )
            else:
                frequencies = directions.draw_dense(
                    settings.n_frequencies,
                    shape[0] * settings.frequency_scale,
                    shape[1] * settings.frequency_scale,
                    kind == "rank",
                )
            rounds.append(fit_waves(state, frequencies, rate, penalty, rng))
        chosen.append(names[arm])
        losses.append(state.refresh())
        gain = losses[-2] - losses[-1]
        a = 0.6
        running[arm] = gain if t < len(names) else a * running[arm] + (1 - a) * gain
        if losses[-1] < losses[best]:
            best, best_scores = t + 1, state.scores.take(held)
        p = settings.patience
        if t + 1 >= p and min(losses[: t + 2 - p]) - losses[best] <= 1e-3 * losses[best] + 1e-4:
            break
    return Boosted(rounds[:best], chosen, np.array(losses), best_scores)
