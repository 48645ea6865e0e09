"""Each has a defined outcome, and a line in the note."""

import numpy as np
import pytest
from tasks import recipe, run_task, table

from ensembench.evaluation.recipe import CodedTable
from ensembench.evaluation.task import evaluate
from ensembench.models.catalogue import CATALOGUE
from ensembench.models.folds import Splitter
from ensembench.models.notes import collect_notes
from ensembench.models.preprocessing import MOST_INDICATORS, Preprocessor
from ensembench.models.sampling import TrainingRows
from ensembench.models.strategies import STRATEGIES

SMOTES = ["smote", "borderline_smote", "adasyn", "smote_enn"]


def blobs(negatives, positives, distance):
    y = np.repeat([0, 1], [negatives, positives])
    return CodedTable(np.random.default_rng(0).normal(size=(len(y), 3)) + distance * y[:, None], y)


@pytest.mark.parametrize("strategy", SMOTES)
@pytest.mark.parametrize("model", ["logistic", pytest.param("stacking", marks=pytest.mark.slow)])
def test_eight_positives_under_five_by_three_folds(model, strategy):
    data = blobs(92, 8, 1)
    task = recipe(model, grid={"C": [0.1, 1]}, strategy=strategy, metric="f1")
    outcome = evaluate(task, data, Splitter(data.y).shuffled(5, 0)[0], 0)
    assert outcome.status == "ok", outcome.note
    assert "k_neighbors lowered from 5 to 3: a training fold has 4 minority rows" in outcome.note
    assert all(candidate.fold_scores for candidate in outcome.inner)


@pytest.mark.parametrize(
    ("strategy", "data", "words"),
    [
        ("adasyn", blobs(104, 96, 0.3), "nothing to generate (the classes are nearly balanced)"),
        ("adasyn", blobs(150, 50, 30), "nothing to generate (the classes are well separated)"),
        ("borderline_smote", blobs(150, 50, 30), "no minority row is borderline"),
        ("smote", blobs(100, 100, 1), "already meet the ratio 1"),
    ],
)
def test_with_nothing_to_generate_the_rows_are_left_alone(strategy, data, words):
    treated, plain = run_task("logistic", data, strategy=strategy), run_task("logistic", data)
    assert words in treated.note
    assert treated.test.prediction.scores.tolist() == plain.test.prediction.scores.tolist()


def test_a_bootstrap_that_misses_the_rare_class_is_explained():
    data = blobs(96, 4, 1)
    outcome = evaluate(recipe("balanced_bagging"), data, Splitter(data.y).shuffled(2, 0)[0], 0)
    assert outcome.status == "failed"
    assert "missed the rarest class, which has only 2 of the 50 training rows" in outcome.note


def test_enn_never_removes_a_whole_class():
    data = CodedTable(np.zeros((60, 2)), np.repeat([0, 1], [45, 15]))
    outcome = run_task("logistic", data, strategy="smote_enn")
    assert outcome.status == "ok"
    assert "SMOTE alone" in outcome.note


@pytest.mark.parametrize("model", ["adaboost", "rusboost", "easy_ensemble"])
def test_a_first_learner_no_better_than_chance(model):
    # Sixteen training rows of each class have weights that sum to exactly one half.
    data = CodedTable(np.zeros((46, 2)), np.arange(46) % 2)
    outcome = run_task(model, data)
    assert outcome.status == "ok", outcome.note
    assert "no better than chance" in outcome.note
    assert (outcome.complexity, outcome.metrics["roc_auc"]) == (0, 0.5)


def test_constant_scores_keep_the_models_own_decision():
    outcome = run_task("majority", table(), strategy="threshold", metric="f1")
    assert "no threshold could be chosen" in outcome.note
    assert "threshold" not in outcome.params
    assert outcome.metrics["tp"] + outcome.metrics["fp"] == 0


def test_a_failing_candidate_loses():
    outcome = run_task("knn", table(), grid={"n_neighbors": [10_000, 5]})
    assert outcome.params == {"n_neighbors": 5}
    assert "1 of 2 candidates failed" in outcome.note
    assert outcome.inner[0].fold_scores == ()
    assert "n_neighbors" in outcome.inner[0].note


def test_when_every_candidate_fails_the_task_does():
    outcome = run_task("logistic", table(), grid={"C": [-1, -2]})
    assert (outcome.status, outcome.metrics) == ("failed", {})
    assert "every candidate failed" in outcome.note


def test_a_members_bad_parameter_is_not_waved_through():
    outcome = run_task("bagging", table(), params={"estimator__max_depth": -1})
    assert outcome.status == "failed"
    assert "max_depth" in outcome.note


def test_an_infeasible_nu_is_marked_and_never_scored():
    outcome = run_task("nu_svm", table(positives=0.15), grid={"nu": [0.9, 0.1]})
    assert outcome.params == {"nu": 0.1}
    assert outcome.inner[0].note.startswith("infeasible: nu = 0.9 exceeds twice the minority")
    assert outcome.inner[0].fold_scores == ()


def test_the_iteration_cap_is_noted():
    assert "iteration cap" in run_task("svm_poly", table(), params={"max_iter": 3}).note


@pytest.mark.slow
@pytest.mark.parametrize("name", CATALOGUE)
def test_class_weights_change_the_fit_or_are_refused(name):
    model, data = CATALOGUE[name], table()
    params = {"n_estimators": 5} if model.first_members else {"nu": 0.2} if name == "nu_svm" else {}
    plain = run_task(name, data, params=params)
    costly = {**params, "strategy__cost_ratio": 20 if name != "nu_svm" else 3}
    weighted = run_task(name, data, params=costly, strategy="class_weight")
    if weighted.status == "failed":
        assert "takes no class weights" in weighted.note
        assert name in {"majority", "knn", "balanced_bagging", "easy_ensemble"}
    else:
        assert not np.allclose(weighted.test.prediction.scores, plain.test.prediction.scores)
        assert ("knn takes no weights" in weighted.note) == bool(model.voters)


@pytest.mark.parametrize("strategy", SMOTES)
@pytest.mark.parametrize("with_numbers", [True, False])
def test_synthetic_rows_have_whole_categories(strategy, with_numbers):
    generator = np.random.default_rng(0)
    y = np.repeat([0, 1], [150, 50])
    columns = [generator.integers(0, levels, 200).astype(float) for levels in (3, 70, 5)]
    X = np.column_stack([*columns, *([generator.normal(size=200) + y] * with_numbers)])
    preprocessor = Preprocessor(X, (0, 1, 2), "standard")
    rows = TrainingRows(preprocessor.transform(X), y, preprocessor.indicator_blocks, seed=0)
    with collect_notes() as notes:
        grown = STRATEGIES[strategy].resample(rows, **STRATEGIES[strategy].defaults)
    assert grown.y.sum() > y.sum()
    assert [block.stop - block.start for block in rows.indicator_blocks] == [3, MOST_INDICATORS, 5]
    for block in rows.indicator_blocks:
        assert set(grown.X[:, block].ravel()) == {0.0, 1.0}
        assert set(grown.X[:, block].sum(axis=1)) == {1.0}
    assert any("categories" in each for each in notes)


@pytest.mark.parametrize("name", ["pos_bagging_fraction", "neg_subsample"])
def test_lightgbms_bagging_by_class_takes_effect(name):
    from lightgbm import LGBMClassifier
    from plain_sklearn import pipeline
    from tasks import holdout

    data = table()
    train, test = holdout(data)
    plain = LGBMClassifier(
        n_estimators=9, subsample_freq=1, random_state=7, verbose=-1, **{name: 0.5}
    )
    plain = pipeline("lightgbm", 7).set_params(model=plain).fit(data.X[train], data.y[train])
    ours, without = (
        run_task("lightgbm", data, params={"n_estimators": 9, **more}) for more in ({name: 0.5}, {})
    )
    assert ours.test.prediction.proba == pytest.approx(plain.predict_proba(data.X[test]))
    assert not np.allclose(ours.test.prediction.proba, without.test.prediction.proba)
