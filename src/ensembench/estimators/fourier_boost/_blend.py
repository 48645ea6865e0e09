"""Three boosters on the same folds, and the weights that mix their scores.

One booster's bandit is greedy: trees gain fastest at first, and leave a roughness that waves
cannot undo. So a booster of waves and one of trees run beside the mixed one.
"""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize

from ensembench.estimators.fourier_boost._boosting import Boosted, Settings
from ensembench.estimators.fourier_boost._losses import Loss
from ensembench.estimators.fourier_boost._types import Array

# The pull towards equal weights, in rows' worth of log-likelihood.
PULL = 4.0
# A booster with less weight is not worth its time in `predict`.
LEAST_WEIGHT = 0.01


def members(mixed: Settings) -> dict[str, Settings]:
    """The boosters of a blend. Each keeps to the kinds of round that `mixed` allows."""
    allowed, rate = mixed.families, mixed.learning_rate
    waves = [family for family in allowed if family != "windows"]
    waves += [f"focused_{band}" for band in ("middle", "high") if band in allowed]
    trees = [family for family in allowed if family in ("windows", "levels")]
    if "windows" in allowed:
        trees.append("shallow_windows")
    boosters = {
        "mixed": mixed,
        "waves": mixed._replace(families=waves, learning_rate=min(rate * 15 / 8, 1)),
        "trees": mixed._replace(families=trees, learning_rate=rate / 2, sampling=3),
    }
    return {name: settings for name, settings in boosters.items() if settings.families}


def blend_weights(boosters: Sequence[Boosted], loss: Loss, y: Array, weights: Array) -> Array:
    """The mix with the best out-of-fold likelihood. Rows that are never held out weigh nothing."""
    equal = np.full(len(boosters), 1 / len(boosters))
    if len(boosters) == 1:
        return equal
    scores = np.array([booster.held_out_scores for booster in boosters], dtype=np.float64)
    shares, pull = weights / weights.sum(dtype=np.float64), PULL / np.count_nonzero(weights)

    def objective(mix: Array) -> float:
        fit = loss.negative_log_likelihood(np.tensordot(mix, scores, 1), y, shares)
        return fit + pull * float(((mix - equal) ** 2).sum())

    mix: Array = minimize(
        objective, equal, method="SLSQP", bounds=[(0, 1)] * len(equal), tol=1e-9,
        constraints={"type": "eq", "fun": lambda mix: mix.sum() - 1},
    ).x  # fmt: skip
    mix[mix < LEAST_WEIGHT] = 0
    mix /= mix.sum()
    return mix


def combine(boosters: Sequence[Boosted], mix: Array) -> Boosted:
    """One list of rounds, in which the boosters advance together. Unused rounds come last."""
    if len(boosters) == 1:
        return boosters[0]
    kept, unused = [], []
    for b, booster in enumerate(boosters):
        n_kept = len(booster.rounds) if mix[b] else 0
        kept += [(t / n_kept, b, t) for t in range(n_kept)]
        unused += [(b, t) for t in range(n_kept, len(booster.families))]
    used = [(b, t) for _, b, t in sorted(kept)]
    return Boosted(
        [boosters[b].rounds[t].scaled(float(mix[b])) for b, t in used],
        [boosters[b].families[t] for b, t in used + unused],
        [boosters[0].losses[0], *(boosters[b].losses[t + 1] for b, t in used + unused)],
        np.tensordot(mix, [booster.held_out_scores for booster in boosters], 1),
        mix @ [booster.column_shares for booster in boosters],
    )
