"""Fitting again what a search or the ensemble chose, to predict rows that no task has seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ensembench.analysis.ensembles import mixture
from ensembench.core.prediction import HeldOut, Prediction
from ensembench.core.types import Integers, Params
from ensembench.evaluation.ensemble import FOR_MIXING
from ensembench.evaluation.postprocessing import Postprocessor, PostprocessorSpec
from ensembench.evaluation.recipe import CodedTable, Recipe
from ensembench.evaluation.task import Tuned, tune
from ensembench.evaluation.trials import fit_trial
from ensembench.models.fitted import Fitted, Query, predict_mean
from ensembench.models.notes import collect_notes
from ensembench.models.reference import ENSEMBLE


@dataclass(frozen=True, eq=False)
class Pick:
    """One candidate of a recipe, and its weight in the final model."""

    recipe: Recipe
    candidate: Params
    weight: float = 1.0


@dataclass(frozen=True, eq=False)
class FoldMean:
    members: tuple[Fitted, ...]

    def predict(self, query: Query) -> Prediction:
        return predict_mean(self.members, query)


@dataclass(frozen=True, eq=False)
class Mixture:
    # Each with what gives it probabilities, and its weight.
    members: tuple[tuple[Tuned | FoldMean, Postprocessor, float], ...]

    def predict(self, query: Query) -> Prediction:
        answers = [rule(model.predict(query)).probabilities for model, rule, _ in self.members]
        return mixture(answers, dict(enumerate(weight for *_, weight in self.members)))


@dataclass(frozen=True, eq=False)
class Averaged:
    """Answers as `Tuned` does."""

    model: FoldMean | Mixture
    rule: Postprocessor
    params: Params
    notes: list[str]
    has_probabilities = True

    def predict(self, query: Query) -> Prediction:
        return self.rule(self.model.predict(query))

    def labels(self, query: Query) -> Integers:
        return self.predict(query).labels


Final = Tuned | Averaged


def fit_final(
    recipe: Recipe, picks: Sequence[Pick], params: Params, table: CodedTable, seed: int
) -> Final:
    """On a task's training rows and seed, this is the very model that the task scored."""
    if recipe.search is None and recipe.model.use != ENSEMBLE:
        return _refit(picks[0], table, seed)[0]
    with collect_notes() as notes:
        fits = [_member(pick, table, seed) for pick in picks]
    model: FoldMean | Mixture
    first, oof = fits[0]
    if isinstance(first, FoldMean) and recipe.search is not None:
        model = first
    else:
        with collect_notes():
            rules = [FOR_MIXING.rule(each) for _, each in fits]
        weights = [pick.weight for pick in picks]
        model = Mixture(tuple(zip((each for each, _ in fits), rules, weights, strict=True)))
        answers = [FOR_MIXING.calibrated(each).prediction.probabilities for _, each in fits]
        oof = oof.with_prediction(mixture(answers, dict(enumerate(weights))))
    with collect_notes() as more:
        rule = PostprocessorSpec.of(recipe, table.n_classes).rule(oof)
    return Averaged(model, rule, params, [*notes, *more])


def without_oof(tuned: Tuned) -> Tuned:
    """A model that is saved need not carry its training rows' classes."""
    return replace(tuned, choice=replace(tuned.choice, oof=None))


def _refit(pick: Pick, table: CodedTable, seed: int) -> tuple[Tuned, HeldOut | None]:
    grid = {name: [value] for name, value in pick.candidate.items()}
    tuned = tune(replace(pick.recipe, grid=grid), table, seed)
    return without_oof(tuned), tuned.choice.oof


def _member(pick: Pick, table: CodedTable, seed: int) -> tuple[Tuned | FoldMean, HeldOut]:
    if pick.recipe.search is not None:
        trial = fit_trial(pick.recipe, pick.candidate, table, seed)
        return FoldMean(trial.members), trial.oof
    tuned, oof = _refit(pick, table, seed)
    assert oof is not None, "a member of an ensemble keeps its out-of-fold answers"
    return tuned, oof
