"""A grid's task: tune on the training rows, refit on them, and score the test rows."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from time import process_time

import numpy as np

from ensembench.analysis.baseline import constant_scores
from ensembench.analysis.intervals import COVERAGE
from ensembench.core.outcome import Outcome
from ensembench.core.prediction import HeldOut, Prediction
from ensembench.core.types import Floats, Params, Targets
from ensembench.evaluation.grid import Choice, GridSearch, SearchError, search_grid
from ensembench.evaluation.postprocessing import Postprocessor
from ensembench.evaluation.recipe import CodedTable, Recipe
from ensembench.models.adapters import FirstRounds
from ensembench.models.fitted import Fitted, FittedModel, Query, predict
from ensembench.models.folds import Split
from ensembench.models.model import Model
from ensembench.models.notes import collect_notes, describe_failure, note
from ensembench.models.one_vs_rest import OneVsRest


@dataclass(frozen=True, eq=False)
class Tuned:
    """A grid's final model: its chosen candidate, refitted, with its postprocessor."""

    fitted: Fitted
    choice: Choice
    # The fixed and the chosen parameters together, and any threshold.
    params: Params
    notes: list[str]
    seconds: dict[str, float]

    def predict(self, query: Query) -> Prediction:
        return self.rule(predict(self.fitted, query))

    def labels(self, query: Query) -> Targets:
        if self.rule.threshold is None and not self.rule.relabels:
            return self.fitted.labels(query)
        return self.rule(predict(self.fitted, query, ("scores", "proba"))).labels

    def interval(self, query: Query, coverage: float = COVERAGE) -> Floats:
        return self.rule.interval(query.X, self.labels(query), coverage)

    @property
    def has_probabilities(self) -> bool:
        return self.fitted.has_probabilities or self.rule.calibrator is not None

    @property
    def rule(self) -> Postprocessor:
        return self.choice.rule


class _SharedFits:
    """Tunes recipes that differ only after the fit. Each is charged what it would cost alone."""

    def __init__(self, recipes: Sequence[Recipe], table: CodedTable, seed: int) -> None:
        self._recipes, self._table, self._seed = recipes, table, seed
        self._trainer = recipes[0].trainer(table, seed)
        self._searches: dict[Recipe, GridSearch] = {}
        self._search_seconds = 0.0
        self._refits: dict[str, tuple[Fitted, list[str], float]] = {}

    def tune(self, recipe: Recipe) -> Tuned:
        choice, inner_notes, searched = Choice(recipe.candidates[0]), list[str](), 0.0
        if self._needs_search(recipe):
            search, started = self._search(recipe), process_time()
            choice, inner_notes = search.choose()
            searched = self._search_seconds + process_time() - started
        params = recipe.params | choice.params
        fitted, notes, seconds = self._refit(params)
        notes = [*notes, *(f"inner loop: {each}" for each in inner_notes if each not in notes)]
        params = choice.rule.added_to(params)
        return Tuned(fitted, choice, params, notes, {"search": searched, "fit": seconds})

    def _needs_search(self, recipe: Recipe) -> bool:
        if recipe.needs_inner_folds or not recipe.may_use_inner_folds:
            return recipe.needs_inner_folds
        fitted, _, _ = self._refit(recipe.params | recipe.candidates[0])
        with collect_notes():
            return predict(fitted, Query(self._table.X[:100])).proba is None

    def _search(self, recipe: Recipe) -> GridSearch:
        if not self._searches:
            started = process_time()
            wanted = [each for each in self._recipes if self._needs_search(each)]
            self._searches = dict(
                zip(wanted, search_grid(wanted, self._table, self._seed), strict=True)
            )
            self._search_seconds = process_time() - started
        return self._searches[recipe]

    def _refit(self, params: Params) -> tuple[Fitted, list[str], float]:
        if (key := json.dumps(params, sort_keys=True)) not in self._refits:
            started = process_time()
            with collect_notes() as notes:
                fitted = self._trainer.fit(self._recipes[0].model.load(), params)
            self._refits[key] = fitted, notes, process_time() - started
        return self._refits[key]


def tune(recipe: Recipe, table: CodedTable, seed: int) -> Tuned:
    return _SharedFits([recipe], table, seed).tune(recipe)


def without_oof(tuned: Tuned) -> Tuned:
    """A model that is saved need not carry its training rows' targets."""
    return replace(tuned, choice=replace(tuned.choice, oof=None))


def evaluate(recipe: Recipe, table: CodedTable, split: Split, seed: int) -> Outcome:
    return evaluate_together([recipe], table, split, seed)[0]


def evaluate_together(
    recipes: Sequence[Recipe], table: CodedTable, split: Split, seed: int
) -> list[Outcome]:
    """The cells of recipes that have one ``fit_fingerprint``."""
    fits = _SharedFits(recipes, table.take(split[0]), seed)
    return [attempt(partial(_evaluate, fits, recipe, table, split)) for recipe in recipes]


def attempt(work: Callable[[], Outcome]) -> Outcome:
    """Never raises for what a model does: a failure is an outcome like any other."""
    try:
        return work()
    except SearchError as error:
        return Outcome("failed", str(error))
    except (Exception, SystemExit) as error:
        return Outcome("failed", describe_failure(error))


def scored(
    recipe: Recipe,
    table: CodedTable,
    postprocessor: Postprocessor,
    test: HeldOut,
    oof: HeldOut | None,
) -> Outcome:
    """The part of an outcome that its postprocessed predictions for the test rows decide."""
    metrics, prediction, baseline = recipe.scoring.metrics(), test.prediction, {}
    values = {name: metric(test.y, prediction) for name, metric in metrics.items()}
    if np.isnan(values[recipe.metric]):
        raise ValueError(f"{recipe.metric} needs probabilities, and predict_proba gave none")
    if (intervals := postprocessor.intervals) is not None and oof is not None:
        if (coverage := min(COVERAGE, intervals.most_coverage)) < COVERAGE:
            note(f"with so few training rows, the intervals aim at a coverage of {coverage:.0%}")
        interval = intervals(table.X[test.rows], prediction.scores, coverage)
        test = test.with_prediction(replace(prediction, interval=interval))
        baseline = constant_scores(metrics.values(), oof.y, test.y)
    outcome = recipe.scoring.task_type.diagnose(test)
    known = outcome.metrics | {name: value for name, value in values.items() if not np.isnan(value)}
    threshold = postprocessor.probability
    return replace(outcome, metrics=known, baseline=baseline, threshold=threshold, test=test)


def complexity(model: Model, fitted: Fitted) -> int | None:
    """The count that ``model.complexity.unit`` names."""
    if model.complexity is None:
        return None
    if not isinstance(fitted, FittedModel):
        return model.complexity.count(fitted)
    if fitted.fell_back or fitted.rounds is not None:
        return fitted.rounds or 0
    estimator = fitted.estimator
    if isinstance(estimator, FirstRounds):
        # Each round has a tree for each class, in a library that counts trees.
        whole = model.complexity.count(estimator.booster)
        return whole * min(estimator.rounds, estimator.ran) // estimator.ran
    parts = estimator.members if isinstance(estimator, OneVsRest) else [estimator]
    return sum(map(model.complexity.count, parts))


def _evaluate(fits: _SharedFits, recipe: Recipe, table: CodedTable, split: Split) -> Outcome:
    (train, test), tuned = split, fits.tune(recipe)
    query, choice = Query(table.X[test]), tuned.choice
    with collect_notes() as notes:
        started = process_time()
        tuned.labels(query)
        seconds = tuned.seconds | {"predict": process_time() - started}
        held_out = HeldOut(test, table.y[test], tuned.predict(query))
    with collect_notes() as more:
        outcome = scored(recipe, table, tuned.rule, held_out, choice.oof)
    if not tuned.fitted.has_scores:
        notes.append("the model gives no scores, so ROC AUC and average precision use its classes")
    return replace(
        outcome,
        note="; ".join(dict.fromkeys([*tuned.notes, *notes, *more])),
        params=tuned.params,
        complexity=complexity(recipe.model.load(), tuned.fitted),
        inner=choice.inner,
        seconds=seconds,
        inner_score=choice.score,
        oof=choice.oof and replace(choice.oof, rows=train[choice.oof.rows]),
    )
