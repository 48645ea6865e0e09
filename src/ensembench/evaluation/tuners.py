"""The two ways to tune a model, behind one interface."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import partial

from ensembench.core.outcome import Outcome
from ensembench.core.prediction import HeldOut
from ensembench.core.types import Params
from ensembench.evaluation.averaged import FoldMean
from ensembench.evaluation.recipe import CodedTable, Recipe
from ensembench.evaluation.sharing import families
from ensembench.evaluation.task import Tuned, attempt, evaluate, tune, without_oof
from ensembench.evaluation.trials import (
    FittedTrial,
    fit_folds,
    fit_trial,
    run_trials,
    select_best_trial,
)
from ensembench.models.folds import Split


@dataclass(frozen=True, eq=False)
class Tuner(ABC):
    """Chooses among a recipe's candidates on the inner folds, and makes a model of its choice."""

    recipe: Recipe

    @property
    @abstractmethod
    def inner_candidates(self) -> list[Params]:
        """The candidates that are fitted on each inner fold."""

    @abstractmethod
    def refits(self, in_time: bool) -> int:
        """The fits on all of a cell's training rows."""

    @abstractmethod
    def evaluate(self, table: CodedTable, split: Split, seed: int) -> Outcome:
        """Compute a whole cell in this process."""

    @abstractmethod
    def fit(
        self, candidate: Params, table: CodedTable, seed: int
    ) -> tuple[Tuned | FoldMean, HeldOut | None]:
        """The model that a cell makes of this candidate, and any out-of-fold predictions."""

    @abstractmethod
    def fit_folds(self, candidate: Params, table: CodedTable, seed: int) -> FittedTrial:
        """The candidate's model on each inner fold."""

    @property
    def fits(self) -> int:
        """The fits that a cell takes."""
        return len(self.inner_candidates) * self.recipe.inner_folds + self.refits(in_time=False)

    @property
    def fits_in_time(self) -> int:
        return self.fits - self.refits(in_time=False) + self.refits(in_time=True)


class GridTuner(Tuner):
    """`grid:`: the choice of ``GridSearchCV``, refitted on all the training rows."""

    @property
    def inner_candidates(self) -> list[Params]:
        """Without those that are read from a longer ensemble."""
        candidates = self.recipe.candidates if self.recipe.needs_inner_folds else []
        return [candidates[family[0]] for family in families(self.recipe.model.load(), candidates)]

    def refits(self, in_time: bool) -> int:
        return 1

    def evaluate(self, table: CodedTable, split: Split, seed: int) -> Outcome:
        return evaluate(self.recipe, table, split, seed)

    def fit(self, candidate: Params, table: CodedTable, seed: int) -> tuple[Tuned, HeldOut | None]:
        grid = {name: [value] for name, value in candidate.items()}
        tuned = tune(replace(self.recipe, grid=grid), table, seed)
        return without_oof(tuned), tuned.choice.oof

    def fit_folds(self, candidate: Params, table: CodedTable, seed: int) -> FittedTrial:
        return fit_folds(self.recipe, self.recipe.params | candidate, table, seed, stop_early=False)


class SearchTuner(Tuner):
    """`search:`: the best of some trials, each of which is the mean of its fold models."""

    @property
    def inner_candidates(self) -> list[Params]:
        return self.recipe.candidates

    def refits(self, in_time: bool) -> int:
        return len(self.recipe.candidates) if in_time else 0

    def evaluate(self, table: CodedTable, split: Split, seed: int) -> Outcome:
        trials = run_trials(self.recipe, table, split, seed)
        return attempt(partial(select_best_trial, self.recipe, trials, table))

    def fit(self, candidate: Params, table: CodedTable, seed: int) -> tuple[FoldMean, HeldOut]:
        trial = fit_trial(self.recipe, candidate, table, seed)
        return FoldMean(trial.members), trial.oof

    def fit_folds(self, candidate: Params, table: CodedTable, seed: int) -> FittedTrial:
        params = self.recipe.trial_params(candidate)
        return fit_folds(self.recipe, params, table, seed, stop_early=True)


def tuner_of(recipe: Recipe) -> Tuner:
    return GridTuner(recipe) if recipe.search is None else SearchTuner(recipe)
