"""Elo ratings: a Bradley–Terry fit to all pairwise results, as in TabArena (arXiv 2506.16791)."""

import math
from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd
from scipy.special import expit

from ensembench.analysis.paired import differences
from ensembench.analysis.ranks import ALPHA
from ensembench.core.types import Floats

BASE = 1000
BOOTSTRAPS = 200
# Every pair also ties on this share of a dataset, so that one who never wins has a finite rating.
PRIOR = 0.01
_POINTS = 400 / math.log(10)  # for one unit of log odds


def elo(
    splits: Mapping[str, pd.DataFrame],
    families: Mapping[str, str],
    lower_is_better: bool = False,
    anchor: Hashable | None = None,
) -> pd.DataFrame:
    """Rate the entrants on some datasets.

    Parameters
    ----------
    splits
        For each dataset, a splits × entrants table of scores, with NaN for a missing one. Two
        entrants meet on every split that both have, and a tie is half a win.
    families
        Each dataset's family. A family weighs as much as one dataset, and is resampled whole.
    lower_is_better
        The direction of the scores.
    anchor
        The entrant that stands at 1000. Without one, the mean rating does.

    Returns
    -------
    pandas.DataFrame
        `elo`, and the `low` and `high` ends of a 95 % bootstrap interval, by entrant, the best
        first. An entrant that met no other is left out. One family gives no interval.
    """
    entrants = next(iter(splits.values())).columns
    by_family: dict[str, list[Floats]] = {}
    for dataset, table in sorted(splits.items()):
        merits = table.to_numpy(float) * (-1 if lower_is_better else 1)
        by_family.setdefault(families[dataset], []).append(_win_shares(merits))
    wins = np.array([_per_meeting(np.sum(shares, axis=0)) for shares in by_family.values()])
    met = (wins + wins.swapaxes(1, 2)).any(axis=(0, 1))
    wins, entrants = wins[:, met][:, :, met], entrants[met]
    if not met.any():
        return pd.DataFrame(index=entrants, columns=["elo", "low", "high"], dtype=float)
    count = len(wins)
    drawn = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), BOOTSTRAPS)
    totals = np.tensordot(np.vstack([np.ones(count), drawn]), wins, 1)
    fits = _POINTS * _bradley_terry(totals)
    # A sample with none of an entrant's datasets says nothing of it, and must not move the others.
    present = (totals + totals.swapaxes(1, 2)).any(axis=1)
    steady = present.sum(axis=0) == present.sum(axis=0).max()
    fits = np.where(present, fits - fits[:, steady].mean(axis=1, keepdims=True), np.nan)
    # One shift for all the fits, so that the anchor's own uncertainty stays in its own interval.
    fits += BASE - (
        fits[0, entrants.get_loc(anchor)] if anchor in list(entrants) else fits[0].mean()
    )
    levels = [ALPHA / 2, 1 - ALPHA / 2]
    ends = np.nanquantile(fits[1:], levels, axis=0) if count > 1 else [np.nan] * 2
    ratings = pd.DataFrame({"elo": fits[0], "low": ends[0], "high": ends[1]}, index=entrants)
    return ratings.sort_values("elo", ascending=False, kind="stable")


def _win_shares(merits: Floats) -> Floats:
    """Entrants × entrants: the share of their common splits on which the row beats the column."""
    points = (np.sign(differences(merits[:, :, None], merits[:, None, :])) + 1) / 2
    wins = np.nansum(points, axis=0)
    np.fill_diagonal(wins, 0)
    return _per_meeting(wins)


def _per_meeting(wins: Floats) -> Floats:
    meetings = wins + wins.T
    return wins / np.where(meetings > 0, meetings, 1)


def _bradley_terry(wins: Floats) -> Floats:
    """Log strengths of mean 0 for each of a stack of win matrices, by Newton's method."""
    identity = np.eye(wins.shape[1])
    wins = wins + PRIOR / 2 * (1 - identity)
    meetings = wins + wins.swapaxes(1, 2)
    strengths = np.zeros(wins.shape[:2])
    for _ in range(100):
        expected = expit(strengths[:, :, None] - strengths[:, None, :])
        gradient = (wins - meetings * expected).sum(axis=2, keepdims=True)
        spread = meetings * expected * (1 - expected)
        # Only differences are determined: adding 1 everywhere holds the mean at 0.
        curvature = identity * spread.sum(axis=2, keepdims=True) - spread + 1
        step = np.linalg.solve(curvature, gradient)[:, :, 0]
        longest = np.abs(step).max(axis=1, keepdims=True)
        strengths += step / np.maximum(1, longest)  # a longer step may overshoot
        if longest.max() < 1e-9:
            break
    return strengths
