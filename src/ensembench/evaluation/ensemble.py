"""`ensemble: greedy`: a mixture of models, chosen on their inner answers. Nothing is fitted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ensembench.analysis.ensembles import greedy_weights, mixture
from ensembench.core.metrics import METRICS
from ensembench.core.outcome import Outcome
from ensembench.core.prediction import HeldOut
from ensembench.evaluation.postprocessing import PostprocessorSpec
from ensembench.evaluation.recipe import Recipe
from ensembench.evaluation.search import SearchError
from ensembench.evaluation.task import scored
from ensembench.models.notes import collect_notes

# Calibrates a member that gives no probabilities, and does nothing else.
FOR_MIXING = PostprocessorSpec(METRICS["log_loss"], needs_proba=True)


@dataclass(frozen=True, eq=False)
class Answers:
    """Only `oof` may train anything: `test` is what the result is judged on."""

    oof: HeldOut
    test: HeldOut


def answers_of(outcome: Outcome) -> Answers | None:
    return Answers(outcome.oof, outcome.test) if outcome.oof and outcome.test else None


def with_probabilities(answers: Answers) -> Answers:
    with collect_notes():
        rule = FOR_MIXING.rule(answers.oof)
    test = answers.test.with_prediction(rule(answers.test.prediction))
    return Answers(FOR_MIXING.calibrated(answers.oof), test)


def select(
    policy: PostprocessorSpec, members: Sequence[Answers]
) -> tuple[dict[int, float], Answers]:
    """The weights by position, and the mixture's answers."""
    # Good probabilities give the best accuracy, and the best cut; their loss is far less noisy.
    by_loss = policy.metric.name == "accuracy" or policy.cut_metric is policy.metric
    first = members[0]
    inner = [each.oof.prediction.probabilities for each in members]
    outer = [each.test.prediction.probabilities for each in members]
    weights = greedy_weights(first.oof.y, inner, METRICS["log_loss"] if by_loss else policy.metric)
    oof, test = mixture(inner, weights), mixture(outer, weights)
    return weights, Answers(first.oof.with_prediction(oof), first.test.with_prediction(test))


def combine(recipe: Recipe, members: Mapping[str, Outcome], n_classes: int) -> Outcome:
    """The ensemble's cell, from grids' cells and searches' trials by name."""
    usable = {name: found for name, each in members.items() if (found := answers_of(each))}
    if not usable:
        raise SearchError("every model failed, so there is nothing to combine")
    policy, names = PostprocessorSpec.of(recipe, n_classes), list(usable)
    weights, mixed = select(policy, [with_probabilities(each) for each in usable.values()])
    with collect_notes() as notes:
        rule = policy.rule(mixed.oof)
    chosen = [members[names[position]] for position in weights]
    total = sum(sum(each.seconds.values()) for each in members.values())
    seconds = {part: sum(each.seconds[part] for each in chosen) for part in ("fit", "predict")}
    return replace(
        scored(recipe, mixed.test.with_prediction(rule(mixed.test.prediction))),
        note="; ".join(notes),
        params=rule.added_to({names[position]: weight for position, weight in weights.items()}),
        complexity=len(weights),
        seconds=seconds | {"search": total, "total": total},
        inner_score=float(np.mean(policy.fold_scores(mixed.oof))),
        threshold=rule.probability,
    )
