"""A grid's task: tune on the training rows, refit on them, and score the test rows."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from time import process_time

import numpy as np

from ensembench.core import formulas
from ensembench.core.outcome import COUNTS, Outcome
from ensembench.core.prediction import HeldOut, Prediction
from ensembench.core.types import Integers, Params
from ensembench.evaluation.postprocessing import Postprocessor
from ensembench.evaluation.recipe import CodedTable, Recipe
from ensembench.evaluation.search import Choice, GridSearch, SearchError, search_grid
from ensembench.models.adapters import FirstRounds
from ensembench.models.fitted import Fitted, FittedModel, Query, predict
from ensembench.models.folds import Split
from ensembench.models.model import Model
from ensembench.models.notes import collect_notes, describe_failure
from ensembench.models.one_vs_rest import OneVsRest


@dataclass(frozen=True, eq=False)
class Tuned:
    fitted: Fitted
    choice: Choice
    # The fixed and the chosen parameters together, and any threshold.
    params: Params
    notes: list[str]
    seconds: dict[str, float]

    def predict(self, query: Query) -> Prediction:
        return self.rule(predict(self.fitted, query))

    def labels(self, query: Query) -> Integers:
        rule = self.rule
        if rule.threshold is None and not rule.relabels:
            return self.fitted.labels(query)
        return rule(predict(self.fitted, query, ("scores", "proba"))).labels

    @property
    def has_probabilities(self) -> bool:
        return self.fitted.has_probabilities or self.rule.calibrator is not None

    @property
    def rule(self) -> Postprocessor:
        return self.choice.rule


class _Tuner:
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
    return _Tuner([recipe], table, seed).tune(recipe)


def evaluate(recipe: Recipe, table: CodedTable, split: Split, seed: int) -> Outcome:
    return evaluate_together([recipe], table, split, seed)[0]


def evaluate_together(
    recipes: Sequence[Recipe], table: CodedTable, split: Split, seed: int
) -> list[Outcome]:
    """For recipes with one ``fit_fingerprint``."""
    tuner = _Tuner(recipes, table.take(split[0]), seed)
    return [attempt(partial(_evaluate, tuner, recipe, table, split)) for recipe in recipes]


def attempt(work: Callable[[], Outcome]) -> Outcome:
    """Never raises for what a model does: a failure is an outcome like any other."""
    try:
        return work()
    except SearchError as error:
        return Outcome("failed", str(error))
    except (Exception, SystemExit) as error:
        return Outcome("failed", describe_failure(error))


def scored(recipe: Recipe, test: HeldOut) -> Outcome:
    """The part of an outcome that its answers for the test rows decide."""
    y, prediction = test.y, test.prediction
    matrix = formulas.confusion(y, prediction.labels, prediction.n_classes)
    values = {name: metric(y, prediction) for name, metric in recipe.scoring.metrics().items()}
    if np.isnan(values[recipe.metric]):
        raise ValueError(f"{recipe.metric} needs probabilities, and predict_proba gave none")
    counts = formulas.count(y, prediction.labels) if prediction.n_classes == 2 else ()
    metrics = dict(zip(COUNTS, counts, strict=False))
    metrics |= {name: value for name, value in values.items() if not np.isnan(value)}
    return Outcome("ok", metrics=metrics, confusion=matrix.tolist(), test=test)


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


def _evaluate(tuner: _Tuner, recipe: Recipe, table: CodedTable, split: Split) -> Outcome:
    (train, test), tuned = split, tuner.tune(recipe)
    query, choice = Query(table.X[test]), tuned.choice
    with collect_notes() as notes:
        started = process_time()
        tuned.labels(query)
        seconds = tuned.seconds | {"predict": process_time() - started}
        prediction = tuned.predict(query)
    if not tuned.fitted.has_scores:
        notes.append("the model gives no scores, so ROC AUC and average precision use its classes")
    return replace(
        scored(recipe, HeldOut(test, table.y[test], prediction)),
        note="; ".join(dict.fromkeys([*tuned.notes, *notes])),
        params=tuned.params,
        complexity=complexity(recipe.model.load(), tuned.fitted),
        inner=choice.inner,
        seconds=seconds,
        inner_score=choice.score,
        threshold=choice.rule.probability,
        oof=choice.oof and replace(choice.oof, rows=train[choice.oof.rows]),
    )
