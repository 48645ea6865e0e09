"""`grid:`: choose the candidate that ``GridSearchCV`` would, for several strategies at once."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ensembench.core.metrics import Metric
from ensembench.core.outcome import STOPPED, CandidateScore
from ensembench.core.prediction import HeldOut, Prediction
from ensembench.core.types import Params
from ensembench.evaluation.inner import InnerFolds
from ensembench.evaluation.postprocessing import Postprocessor, PostprocessorSpec
from ensembench.evaluation.recipe import CodedTable, Recipe
from ensembench.evaluation.sharing import fit_candidates
from ensembench.models.fitted import Fitted, predict
from ensembench.models.notes import collect_notes, describe_failure, note


class SearchError(Exception):
    """No candidate could be scored."""


@dataclass(frozen=True, eq=False)
class Choice:
    """The candidate that the inner loop chose, and what it learnt about it."""

    params: Params
    rule: Postprocessor = field(default_factory=Postprocessor)
    inner: tuple[CandidateScore, ...] = ()
    # The chosen candidate's.
    score: float | None = None
    oof: HeldOut | None = None


def best_position(scores: Sequence[CandidateScore], metric: Metric) -> int | None:
    """The first of the best, or None if all failed."""
    means = {i: metric.sign * each.mean for i, each in enumerate(scores) if each.mean is not None}
    return max(means, key=means.__getitem__, default=None)


def require_best(scores: Sequence[CandidateScore], metric: Metric) -> int:
    failures = [s.note for s in scores if s.mean is None and not s.note.startswith(STOPPED)]
    if (best := best_position(scores, metric)) is None:
        raise SearchError(f"every candidate failed in the inner loop; the first: {failures[0]}")
    if failures:
        note(f"{len(failures)} of {len(scores)} candidates failed and lost; {failures[0]}")
    return best


class GridSearch:
    """One strategy's view of the inner fits. Of their models it keeps only the best so far."""

    def __init__(self, recipe: Recipe, folds: InnerFolds, table: CodedTable) -> None:
        self._recipe, self._folds, self._table = recipe, folds, table
        self._spec = PostprocessorSpec.of(recipe, table.n_classes)
        self._scores: dict[int, CandidateScore] = {}
        self._notes: list[list[str]] = [[] for _ in folds.queries]
        self._best: tuple[tuple[float, int], list[Fitted]] | None = None
        # Of the candidate at hand.
        self._fits: list[Fitted] = []
        self._predictions: list[Prediction] = []

    def record_fold(
        self, position: int, fold: int, fitted: Fitted | Exception, notes: list[str]
    ) -> None:
        """Take one fold's fit of a candidate; its folds come in order."""
        if position in self._scores:
            return
        if fold == 0:
            self._fits, self._predictions = [], []
        params = self._recipe.candidates[position]
        with collect_notes() as more:
            try:
                if isinstance(fitted, Exception):
                    raise fitted
                self._predictions.append(
                    predict(fitted, self._folds.queries[fold], self._spec.needs)
                )
                self._fits.append(fitted)
            except MemoryError:
                # This depends on the machine, so it must not decide a stored choice.
                raise
            except Exception as error:
                self._scores[position] = CandidateScore(params, (), describe_failure(error))
        self._notes[fold] += [*notes, *more]
        if len(self._fits) == len(self._notes):
            scores = self._spec.fold_scores(self._folds.out_of_fold(self._predictions))
            self._scores[position] = score = CandidateScore.of(params, scores)
            merit = (self._spec.metric.sign * (score.mean or 0.0), -position)
            if self._best is None or merit > self._best[0]:
                self._best = merit, self._fits

    def choose(self) -> tuple[Choice, list[str]]:
        inner = tuple(self._scores[position] for position in range(len(self._scores)))
        # The fits' warnings were collected when they first predicted.
        with collect_notes():
            fits = self._best[1] if self._best else []
            predictions = list(map(predict, fits, self._folds.queries))
        with collect_notes() as notes:
            best = inner[require_best(inner, self._spec.metric)]
            oof = self._folds.out_of_fold(predictions)
            choice = Choice(
                best.params,
                self._spec.fit(oof, self._table),
                inner,
                best.mean,
                self._spec.calibrated(oof),
            )
        return choice, list(dict.fromkeys([*(n for fold in self._notes for n in fold), *notes]))


def search_grid(recipes: Sequence[Recipe], table: CodedTable, seed: int) -> list[GridSearch]:
    """The recipes differ only in what follows the fit, so each candidate is fitted once."""
    first = recipes[0]
    folds = InnerFolds(first, table, seed)
    searches = [GridSearch(recipe, folds, table) for recipe in recipes]
    model, candidates = first.model.load(), [first.params | each for each in first.candidates]
    fits_by_fold = [fit_candidates(trainer, model, candidates) for trainer in folds.trainers]
    for _ in candidates:
        for fold, fits in enumerate(fits_by_fold):
            with collect_notes() as notes:
                position, fitted = next(fits)
            for search in searches:
                search.record_fold(position, fold, fitted, notes)
    return searches
