"""Dealing the observations into the booster's own folds."""

from typing import NamedTuple

import numpy as np

from ensembench.estimators.fourier_boost._types import Array

N_FOLDS = 5
# A last model sees every row, and takes its steps where the fold models do.
N_MODELS = N_FOLDS + 1
FULL_SHARE = 0.7
NOT_HELD_OUT = -1


class Folds(NamedTuple):
    held_out: Array  # For each row, the fold model that is scored on it.
    trains: Array  # Models × rows: whether the model sees the row's label.
    shares: Array  # Each model's weight in the final model.


def stratified_folds(groups: Array | None, strata: Array, rng: np.random.Generator) -> Folds:
    """Folds that split no group."""
    units = np.arange(len(strata)) if groups is None else np.unique(groups, return_inverse=True)[1]
    if groups is not None and units.max() == 0:
        raise ValueError("groups holds a single group, so none can be held out.")
    sizes = np.bincount(units)
    rarest = np.full(len(sizes), np.iinfo(np.int64).max)
    np.minimum.at(rarest, units, np.bincount(strata)[strata] * (strata.max() + 1) + strata)
    # Dealt like cards: by the rarest stratum that a unit holds, then by size.
    order = np.lexsort((rng.random(len(sizes)), -sizes, rarest))
    fold = np.empty(len(sizes), dtype=np.int8)
    fold[order] = np.arange(len(sizes)) % N_FOLDS
    held_out = fold[units]
    shares = np.append(np.full(N_FOLDS, (1 - FULL_SHARE) / N_FOLDS), FULL_SHARE)
    return Folds(held_out, held_out != np.arange(N_MODELS)[:, None], shares)


def forward_folds(time: Array, groups: Array | None) -> Folds:
    """Four models are each scored on the rows that follow their own; the fifth sees all."""
    instants = np.unique(time)
    if len(instants) < 2:
        raise ValueError("time holds a single instant, so no row comes after another.")
    cuts = np.quantile(time, [0.5, 0.625, 0.75, 0.875], method="higher")
    cuts = np.append(np.maximum(cuts, instants[1]), [instants[-1] + 1] * 2)
    trains = time < cuts[:, None]
    held_out = (np.searchsorted(cuts, time, side="right") - 1).astype(np.int8)
    if groups is not None:
        new = np.zeros(len(time), dtype=np.bool_)
        for fold, past in enumerate(trains[:N_FOLDS]):
            new |= (held_out == fold) & ~np.isin(groups, groups[past])
        # Where the same groups run through all of time, their future is all there is to score.
        if new.sum() >= (held_out != NOT_HELD_OUT).sum() / 5:
            held_out[~new] = NOT_HELD_OUT
    return Folds(held_out, trains, np.eye(N_MODELS)[N_FOLDS - 1])
