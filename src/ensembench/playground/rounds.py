"""A booster's rounds, as the page shows them."""

from itertools import islice

import numpy as np
from scipy.special import expit, log_expit, softmax

from ensembench.core.types import Floats, Integers
from ensembench.models.fitted import Fitted, FittedModel
from ensembench.models.inspection import BOOSTERS, Booster, Round
from ensembench.models.model import Model

# The models that the page can step through.
STEPPED = (*BOOSTERS, "fourier_boost")


class FourierRounds:
    """What `Booster` tells of the other boosters, from Fourier boosting's staged predictions."""

    def __init__(self, fitted: FittedModel, X: Floats, y: Integers) -> None:
        self._estimator, self._X, self._positive = fitted.estimator, X, y == 1

    def __len__(self) -> int:
        return int(self._estimator.n_rounds_)

    def output(self, rounds: int, X: Floats) -> Floats:
        if rounds == 0:
            return np.full(len(X), self._estimator.intercept_[0])
        stage: Floats = next(islice(self._estimator.staged_decision_function(X), rounds - 1, None))
        return stage

    def learner(self, number: int, X: Floats) -> Floats:
        return self.output(number, X) - self.output(number - 1, X)

    def round(self, number: int) -> Round:
        before, after = self.output(number - 1, self._X), self.output(number, self._X)
        weights, next_weights = (
            softmax(log_expit(np.where(self._positive, -each, each))) for each in (before, after)
        )
        return Round(
            number,
            weights,
            next_weights,
            wrong=np.flatnonzero((after > 0) != self._positive),
            error=float(weights[(after > before) != self._positive].sum()),
        )

    def kind(self, number: int) -> str:
        return (
            "trees" if self._estimator.round_families_[number - 1].endswith("windows") else "waves"
        )


Rounds = Booster | FourierRounds


def rounds_of(model: Model, fitted: Fitted, X: Floats, y: Integers) -> Rounds:
    if model.makes_folds and isinstance(fitted, FittedModel):
        return FourierRounds(fitted, X, y)
    return Booster(model, fitted, X, y)


def learner_kind(rounds: Rounds, state: Round) -> str:
    """The page's name for a round's learner."""
    if isinstance(rounds, FourierRounds):
        return rounds.kind(state.number)
    if state.landmark is not None:
        return "cosine"
    return "tree" if state.alpha is None and not state.perfect else "stump"


def constant_step(before: Floats, after: Floats) -> float | None:
    """The step in log-odds if it is the same everywhere, as that of a tree with no split is."""
    steps = after - before
    # Some libraries give probabilities in float32, whose log-odds are sharpest near zero.
    step = float(steps[np.abs(before).argmin()])
    alike = np.allclose(expit(before + step), expit(after), rtol=0, atol=1e-6)
    return step if alike and np.ptp(steps) < 0.01 else None
