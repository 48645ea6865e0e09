"""A ν-SVM whose ν is too small for the classes' overlap has no margin, and libsvm returns noise."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ensembench.core.outcome import CandidateScore
from ensembench.evaluation.recipe import CodedTable, Recipe
from ensembench.models.fitted import Fitted, FittedModel, Query
from ensembench.models.notes import collect_notes, note


class DegenerateError(ValueError):
    """The solver's answer is no solution."""


def may_degenerate(recipe: Recipe, table: CodedTable) -> bool:
    """With more classes, or averaged fold models, there is no one margin to check."""
    return recipe.model.use == "nu_svm" and table.n_classes == 2 and recipe.search is None


def require_margin(fitted: Fitted, table: CodedTable) -> None:
    """Raise if a ν-SVM that was fitted on `table` is degenerate."""
    if not isinstance(fitted, FittedModel):
        return
    svm = fitted.estimator
    # libsvm divides the coefficients, which are at most 1, by the margin.
    vanished = np.abs(svm.dual_coef_).max() * 2 * svm.tol >= 1
    # A true solution leaves at most a share ν of the rows inside the margin.
    inside = (2 * table.y - 1) * fitted.scores(Query(table.X)) < 0.5
    if vanished and inside.mean() > svm.nu:
        raise DegenerateError(f"nu = {svm.nu:g} is too small for the overlap, so no margin is left")


def next_best(
    recipe: Recipe, inner: Sequence[CandidateScore], table: CodedTable, seed: int
) -> Recipe:
    """`recipe`, or if its choice is degenerate on these training rows, the best one that is not."""
    scored = [each for each in inner if each.mean is not None]
    ranked = sorted(scored, key=lambda each: -recipe.headline.sign * (each.mean or 0.0))
    candidates = [each.params for each in ranked] or recipe.candidates
    trainer, model = recipe.trainer(table, seed), recipe.model.load()
    causes = []
    for candidate in candidates:
        try:
            with collect_notes():
                require_margin(trainer.fit(model, recipe.params | candidate), table)
        except DegenerateError as error:
            causes.append(error)
            continue
        if not causes:
            return recipe
        note(f"the best candidate was degenerate and gave way to the next that is not; {causes[0]}")
        return replace(recipe, params=recipe.params | candidate, grid={})
    raise causes[0]
