"""A booster of the target's logarithm, for quantities such as prices, whose effects multiply."""

from types import ModuleType
from typing import NamedTuple

import numpy as np

from ensembench.estimators.fourier_boost._boosting import Boosted, Booster, Problem, Round, Settings
from ensembench.estimators.fourier_boost._losses import PoissonLoss
from ensembench.estimators.fourier_boost._types import Array
from ensembench.estimators.fourier_boost._views import Views

LEAST_SKEWNESS = 1.0
# On fewer rows the blend's weights cannot tell whether the logarithm helps.
LEAST_ROWS = 500
# Further from zero than this many standard deviations, the logarithm is nearly a straight line.
MOST_MEAN = 10


class InSecondLine(NamedTuple):
    """A round that adds to the second line of the scores, which holds a logarithm."""

    round: Round

    def add_to(self, scores: Array, views: Views, kernels: ModuleType) -> None:
        self.round.add_to(scores[1:], views, kernels)

    def scaled(self, factor: float) -> "InSecondLine":
        # The booster's weight applies outside the exponential.
        return self


class LogScale(NamedTuple):
    """Between the logarithm of the target over its mean, and the standardised target."""

    mean: float  # In standard deviations.
    most: float  # An exponential can run away, so it is held to twice the largest target.

    @classmethod
    def suiting(cls, y: Array, weights: Array, mean: float) -> "LogScale | None":
        """For a standardised target that was never negative, if it is skewed to the right."""
        skewness = np.average(y**3, weights=weights)
        if len(y) < LEAST_ROWS or not 0 < mean < MOST_MEAN or skewness <= LEAST_SKEWNESS:
            return None
        return cls(mean, float(np.log(2 * (y.max() / mean + 1))))

    def standardised(self, logarithms: Array) -> Array:
        values: Array = self.mean * np.expm1(np.minimum(logarithms, self.most), dtype=np.float64)
        return values

    def boost(self, problem: Problem, settings: Settings, rng: np.random.Generator) -> Boosted:
        """Its losses and held-out scores are those of the standardised target."""
        y = np.maximum(problem.y / self.mean + 1, 0)
        found = Booster(problem._replace(y=y, loss=PoissonLoss()), settings, rng).run()
        return found._replace(
            rounds=[InSecondLine(each) for each in found.rounds],
            losses=[self.mean**2 * loss for loss in found.losses],
            held_out_scores=self.standardised(found.held_out_scores),
        )
