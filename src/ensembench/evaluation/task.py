"""One task: tune on the training rows, fit on them, and score the test rows."""

from dataclasses import dataclass
from time import process_time

from ensembench.core.outcome import Outcome
from ensembench.core.types import Integers, Params
from ensembench.evaluation.metrics import all_metrics
from ensembench.evaluation.recipe import Recipe, Table
from ensembench.evaluation.search import Choice, SearchError, search
from ensembench.evaluation.threshold import above
from ensembench.models.fitted import Fitted, FittedModel, Query
from ensembench.models.folds import Split
from ensembench.models.model import Model
from ensembench.models.notes import collect_notes, describe_failure
from ensembench.models.trainer import Setup, Trainer


@dataclass(frozen=True, eq=False)
class Tuned:
    fitted: Fitted
    choice: Choice
    # The fixed and the chosen parameters together, and any threshold.
    params: Params
    notes: list[str]
    seconds: dict[str, float]

    def labels(self, query: Query) -> Integers:
        if self.choice.threshold is None:
            return self.fitted.labels(query)
        return above(self.fitted.scores(query), self.choice.threshold)


def tune(recipe: Recipe, table: Table, seed: int) -> Tuned:
    setup = Setup(seed, recipe.scale, recipe.strategy, table.categorical)
    trainer = Trainer(table.X, table.y, setup, table.groups)
    started = process_time()
    with collect_notes() as inner_notes:
        choice = search(recipe, table, trainer, seed)
    searched = process_time()
    params = {**recipe.params, **choice.params}
    with collect_notes() as notes:
        fitted = trainer.fit(recipe.model.load(), params)
    seconds = {"search": searched - started, "fit": process_time() - searched}
    notes += [f"inner loop: {each}" for each in inner_notes if each not in notes]
    if choice.threshold is not None:
        params["strategy__threshold" if "threshold" in params else "threshold"] = choice.threshold
    return Tuned(fitted, choice, params, notes, seconds)


def evaluate(recipe: Recipe, table: Table, split: Split, seed: int) -> Outcome:
    """Never raises for what a model does: a failure is an outcome like any other."""
    try:
        return _evaluate(recipe, table, split, seed)
    except SearchError as error:
        return Outcome("failed", str(error))
    except (Exception, SystemExit) as error:
        return Outcome("failed", describe_failure(error))


def complexity(model: Model, fitted: Fitted) -> int | None:
    """The count that ``model.complexity.unit`` names."""
    if model.complexity is None:
        return None
    if not isinstance(fitted, FittedModel):
        return model.complexity.count(fitted)
    return 0 if fitted.fell_back else model.complexity.count(fitted.estimator)


def _evaluate(recipe: Recipe, table: Table, split: Split, seed: int) -> Outcome:
    train, test = split
    tuned = tune(recipe, table.take(train), seed)
    query, y = Query(table.X[test]), table.y[test]
    with collect_notes() as notes:
        started = process_time()
        labels = tuned.labels(query)
        predict_seconds = process_time() - started
        scores = tuned.fitted.scores(query)
    if not tuned.fitted.has_scores:
        notes.append("the model gives no scores, so ROC AUC and average precision use its classes")
    return Outcome(
        status="ok",
        note="; ".join(dict.fromkeys([*tuned.notes, *notes])),
        params=tuned.params,
        metrics=all_metrics(y, labels, scores),
        complexity=complexity(recipe.model.load(), tuned.fitted),
        inner=tuned.choice.inner,
        seconds={**tuned.seconds, "predict": predict_seconds},
        predictions={"row": test, "y_true": y, "y_pred": labels, "score": scores},
    )
