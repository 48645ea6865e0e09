"""On pure noise nothing can be learnt, so any skill is a leak."""

import numpy as np
import pytest
from imblearn.over_sampling import RandomOverSampler
from tasks import holdout, recipe, run_task, table

from ensembench.core.formulas import count
from ensembench.evaluation.recipe import CodedTable
from ensembench.evaluation.task import evaluate
from ensembench.models import trainer
from ensembench.models.folds import Splitter
from ensembench.models.strategies import STRATEGIES

MODELS = {
    "random_forest": {"n_estimators": [5, 10]},
    "stacking": {"C": [1, 10]},
}
# Three standard errors of a balanced accuracy that rests on 40 positives.
CHANCE = pytest.approx(0.5, abs=0.125)


def noise():
    generator = np.random.default_rng(0)
    return CodedTable(generator.normal(size=(800, 4)), (np.arange(800) % 10 == 0).astype(int))


def scores_on(data, model, strategy):
    task = recipe(model, grid=MODELS[model], strategy=strategy, metric="balanced_accuracy")
    outcome = evaluate(task, data, holdout(data, 0.5), 0)
    assert outcome.status == "ok", outcome.note
    return outcome.metrics["balanced_accuracy"], [np.mean(c.fold_scores) for c in outcome.inner]


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.slow
def test_noise_stays_at_chance(model, strategy):
    outer, inner = scores_on(noise(), model, strategy)
    assert [outer, *inner] == [CHANCE] * 3


def test_resampling_before_the_split_would_be_caught():
    data = noise()
    leaky = CodedTable(*RandomOverSampler(random_state=0).fit_resample(data.X, data.y))
    outer, inner = scores_on(leaky, "random_forest", "none")
    assert min(outer, *inner) > 0.8


def test_a_stack_does_not_learn_to_trust_a_voter_that_memorises():
    data = noise()
    setup = trainer.Setup(strategy="oversample")
    stack = trainer.Trainer(data.X, data.y, setup).fit(recipe("stacking").model.load(), {})
    # With copies on both sides of the stack's folds, the tree would earn a weight of about 7.
    assert np.abs(stack.combiner.estimator.coef_[0, 2]) < 1


@pytest.mark.parametrize("strategy", ["smote", "threshold"])
def test_test_rows_have_no_say_in_the_model(strategy):
    data = table()
    X = np.column_stack([data.X, np.arange(len(data.y)) % 3])
    X[::7, 0] = np.nan
    train, test = holdout(data)
    kept, spoilt = test[:10], test[10:]
    other_X, other_y = X.copy(), data.y.copy()
    other_X[spoilt], other_y[spoilt] = 1000.0, 1 - data.y[spoilt]
    task = recipe("logistic", grid={"C": [0.1, 1]}, strategy=strategy, metric="f1")
    first, second = (
        evaluate(task, CodedTable(*each, categorical=(5,)), (train, test), 0)
        for each in ((X, data.y), (other_X, other_y))
    )
    assert (first.params, first.inner) == (second.params, second.inner)
    assert np.array_equal(*(each.test.prediction.scores[: len(kept)] for each in (first, second)))


def test_groups_stay_whole_in_the_inner_loop_and_in_a_stack(monkeypatch):
    generator = np.random.default_rng(0)
    groups = np.repeat(np.arange(60), 5)
    # Each group is five near-copies of one random row, so a split group is an easy answer.
    X = generator.normal(size=(60, 4))[groups] + generator.normal(scale=1e-3, size=(300, 4))
    data = CodedTable(X, (np.arange(60) % 2)[groups], groups=groups)
    split = data.splitter.shuffled(4, 0)[0]
    nearest = recipe("knn", grid={"n_neighbors": [1, 3]})
    assert max(np.mean(c.fold_scores) for c in evaluate(nearest, data, split, 0).inner) < 0.75
    ungrouped = evaluate(nearest, CodedTable(data.X, data.y), split, 0)
    assert np.mean(ungrouped.inner[0].fold_scores) > 0.9

    seen, shuffled = [], Splitter.shuffled

    def spy(splitter, folds, seed):
        made, groups = shuffled(splitter, folds, seed), splitter.groups
        seen.extend(set(groups[train]) & set(groups[test]) for train, test in made)
        return made

    monkeypatch.setattr(Splitter, "shuffled", spy)
    assert evaluate(recipe("stacking"), data, split, 0).status == "ok"
    assert seen == [set()] * 5


def test_the_threshold_comes_from_out_of_fold_scores():
    from plain_sklearn import pipeline
    from sklearn.metrics import precision_recall_curve
    from sklearn.model_selection import StratifiedKFold, cross_val_predict

    data = table(400, positives=0.15)
    train, test = holdout(data)
    X, y = data.X[train], data.y[train]
    folds = StratifiedKFold(3, shuffle=True, random_state=7)
    held_out = cross_val_predict(
        pipeline("logistic", 7), X, y, cv=folds, method="decision_function"
    )
    precision, recall, cuts = precision_recall_curve(y, held_out)
    best = np.argmax((2 * precision * recall / np.maximum(precision + recall, 1e-12))[:-1])

    outcome = run_task("logistic", data, strategy="threshold", metric="f1")
    threshold = outcome.params["threshold"]
    assert cuts[best - 1] < threshold <= cuts[best]
    predicted = pipeline("logistic", 7).fit(X, y).decision_function(data.X[test]) >= threshold
    assert outcome.metrics["tp"] == count(data.y[test], predicted).tp
