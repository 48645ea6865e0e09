"""Three boosters on the same folds, and the weights that mix their scores.

One booster's bandit is greedy: trees gain fastest at first, and leave a roughness that waves
cannot undo. So waves and two kinds of tree are boosted apart.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from ensembench.estimators.fourier_boost._boosting import Boosted, Booster, Problem, Settings
from ensembench.estimators.fourier_boost._logarithm import LogScale
from ensembench.estimators.fourier_boost._losses import Loss
from ensembench.estimators.fourier_boost._pairs import SCREENED_ROWS, screen_pairs
from ensembench.estimators.fourier_boost._types import Array

# The pull towards equal weights, in rows' worth of log-likelihood.
PULL = 4.0
# A booster with less weight is not worth its time in `predict`.
LEAST_WEIGHT = 0.01


class Blend(NamedTuple):
    model: Boosted
    weights: dict[str, float]
    # Turns the second line of the scores into its part of the prediction, if there is one.
    log_scale: LogScale | None = None


def members(mixed: Settings) -> dict[str, Settings]:
    """The boosters of a blend. Each keeps to the kinds of round that `mixed` allows."""
    allowed, rate = mixed.families, mixed.learning_rate
    waves = [family for family in allowed if family != "windows"]
    waves += [f"focused_{band}" for band in ("middle", "high") if band in allowed]
    boosters = {"waves": mixed._replace(families=waves, learning_rate=min(rate * 15 / 8, 1))}
    if "windows" in allowed:
        trees = mixed._replace(rise=0.02)
        levels = ["levels", "cells"] if "levels" in allowed else []
        boosters["trees"] = trees._replace(
            families=["windows", "shallow_windows", *levels],
            learning_rate=0.75 * rate,
            sampling=1.5,
        )
        boosters["symmetric"] = trees._replace(families=["symmetric_windows", *levels[:1]])
    return {name: settings for name, settings in boosters.items() if settings.families}


def fit_blend(
    problem: Problem, settings: Settings, table: list[Array], rows: Array,
    log_scale: LogScale | None, rng: np.random.Generator,
) -> Blend:  # fmt: skip
    """The waves fit the logarithm, if there is a `log_scale`."""
    boosters: dict[str, Boosted] = {}
    plan = members(settings)
    for (name, own), draws in zip(plan.items(), rng.spawn(len(plan)), strict=True):
        if name == "symmetric":
            problem = _with_pairs(problem, list(boosters.values()), table, rows)
        if name == "waves" and log_scale:
            boosters[name] = log_scale.boost(problem, own, draws)
        else:
            best = min((min(each.losses) for each in boosters.values()), default=math.inf)
            boosters[name] = Booster(problem, own._replace(rival_loss=best), draws).run()
    found = list(boosters.values())
    mix = blend_weights(found, problem.loss, problem.y, problem.scored_weights)
    model, weights = combine(found, mix), dict(zip(boosters, mix.tolist(), strict=True))
    if not (log_scale and "waves" in boosters):
        return Blend(model, weights)
    prior = np.append(model.prior - mix[0] * found[0].prior, found[0].prior)
    weighted = log_scale._replace(mean=weights["waves"] * log_scale.mean)
    return Blend(model._replace(prior=prior), weights, weighted)


def _with_pairs(
    problem: Problem, earlier: list[Boosted], table: list[Array], rows: Array
) -> Problem:
    """Give the encoder and the views the pairs of columns that the earlier boosters missed."""
    encoder, views = problem.encoder, problem.views
    shares, some = np.sum([each.column_shares for each in earlier], axis=0), slice(SCREENED_ROWS)
    numbers = encoder.numbers(table, rows[some], shares)
    if len(numbers) < 2:
        return problem
    scores = np.mean([each.held_out_scores[:, some] for each in earlier], axis=0)
    residuals = problem.loss.errors(scores, problem.y[some]) * problem.scored_weights[some]
    encoder.fit_pairs(screen_pairs(numbers, views.inputs, residuals, problem.kernels), table, rows)
    bins = np.vstack([views.bins, *encoder.pair_bins(table, rows)])
    return problem._replace(views=views._replace(bins=bins))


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
        mix @ [booster.prior for booster in boosters],
    )
