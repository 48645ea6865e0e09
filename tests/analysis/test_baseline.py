import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.dummy import DummyClassifier
from sklearn.metrics import get_scorer

from ensembench.analysis.baseline import against_baseline, baseline_scores, guess_score
from ensembench.core import formulas
from ensembench.core.metrics import METRICS, Metric, cost_metric
from ensembench.core.outcome import CELL
from ensembench.core.prediction import Prediction
from ensembench.core.task_type import CLASSIFICATION, REGRESSION


@pytest.mark.parametrize("counts", [[90, 10], [50, 30, 20]])
@pytest.mark.parametrize("name", ["accuracy", "balanced_accuracy", "log_loss"])
def test_a_guess_scores_what_a_dummy_classifier_does(counts, name):
    y = np.repeat(range(len(counts)), counts)
    dummy = DummyClassifier().fit(y, y)
    expected = abs(get_scorer("neg_log_loss" if name == "log_loss" else name)(dummy, y, y))
    assert guess_score(METRICS[name], np.array(counts)) == pytest.approx(expected)


def test_a_guess_names_whichever_class_pays():
    counts = np.array([90, 10])
    assert guess_score(cost_metric(1, 20), counts) == pytest.approx(0.9)
    assert guess_score(cost_metric(1, 5), counts) == pytest.approx(0.5)
    assert guess_score(METRICS["f1"], counts) == pytest.approx(2 * 0.1 / 1.1)
    assert guess_score(METRICS["recall"], counts) == 0


def test_for_macro_f1_a_random_guess_beats_every_constant():
    counts = np.array([5000, 3000, 1000, 500, 500])
    y = np.repeat(range(5), counts)
    dummy = DummyClassifier(strategy="stratified", random_state=0).fit(y, y)
    expected = get_scorer("f1_macro")(dummy, y, y)
    assert guess_score(METRICS["f1"], counts) == pytest.approx(expected, abs=0.01)


def test_a_random_order_has_more_average_precision_than_the_positives_share():
    random, y = np.random.default_rng(0), np.arange(40) < 3
    drawn = np.mean([formulas.average_precision(y, random.random(40)) for _ in range(2000)])
    found = guess_score(METRICS["average_precision"], np.array([37, 3]))
    assert found == pytest.approx(drawn, abs=0.01)
    assert found > 1.5 * y.mean()


def stored(rows, metric, task_type=CLASSIFICATION):
    table = pd.DataFrame(rows).assign(
        dataset="d", strategy="none", status="ok", n_train=400, n_test=100
    )
    models = {
        model: {"order": n, "position": n, "use": model}
        for n, model in enumerate(table["model"].unique())
    }
    config = {"protocol": {"outer": {}}, "datasets": [{"name": "d"}]}
    details = table.columns.intersection(["confusion", "baseline"]).tolist()
    return SimpleNamespace(
        scores=table.drop(columns=details),
        details=table[[*CELL, *details]],
        metric=metric,
        task_type=task_type,
        findings=lambda _: [],
        manifest={"config": config, "models": models, "strategies": {"none": {"order": 0}}},
    )


def guessers(metric, shares, skill=0.0, seed=0, splits=5, models=6):
    """Models that know this share of the rows, and guess the rest, each at its own rates."""
    random, classes, rows = np.random.default_rng(seed), len(shares), []
    y = np.repeat(range(classes), np.multiply(shares, 100).astype(int))
    for model in range(models):
        rates = random.dirichlet(np.ones(classes))
        for split in range(splits):
            labels = np.where(random.random(100) < skill, y, random.choice(classes, 100, p=rates))
            score = metric(y, Prediction.from_proba(np.eye(classes)[labels]))
            confusion = json.dumps(formulas.confusion(y, labels, classes).tolist())
            row = {"model": f"m{model}", "split": split, "confusion": confusion}
            rows.append(row | {metric.name: score})
    return stored(rows, metric)


@pytest.mark.parametrize(
    ("name", "shares"), [("f1", [0.8, 0.2]), ("recall", [0.8, 0.2]), ("f1", [0.6, *[0.1] * 4])]
)
def test_guessing_is_not_learning_and_skill_is(name, shares):
    lucky = [against_baseline(guessers(METRICS[name], shares, seed=s), "d") for s in range(5)]
    assert [each.learned for each in lucky] == [False] * 5
    assert against_baseline(guessers(METRICS[name], shares, skill=0.7), "d").learned


def test_one_split_cannot_show_that_a_lead_is_real():
    results = guessers(METRICS["accuracy"], [0.5, 0.5], skill=0.7, splits=1)
    verdict = against_baseline(results, "d")
    assert (verdict.baseline, verdict.learned) == (0.5, None)


def test_the_more_models_were_tried_the_larger_a_lead_must_be():
    rmse, errors = REGRESSION.metrics["rmse"], [9.0, 9.5, 8.6, 9.7, 9.1]

    def results(models):
        rows = [
            {"model": f"m{m}", "split": split, "rmse": error + m, "baseline": '{"rmse": 10}'}
            for m in range(models)
            for split, error in enumerate(errors)
        ]
        return stored(rows, rmse, REGRESSION)

    alone, among_five = (against_baseline(results(n), "d") for n in (1, 5))
    assert (alone.learned, among_five.learned) == (True, False)
    assert among_five.p == pytest.approx(5 * alone.p)
    assert baseline_scores(results(1), rmse) == {"d": 10}

    in_time = results(1)
    in_time.manifest["config"]["datasets"][0]["time"] = "day"
    plain = stats.ttest_1samp(errors, 10, alternative="less")
    assert against_baseline(in_time, "d").p == pytest.approx(plain.pvalue)


def test_a_users_own_metric_is_judged_against_the_majority_if_that_ran():
    own = Metric("own", "own", "labels")
    rows = [
        {"model": model, "split": split, "own": score + split % 2 * score / 100}
        | {"confusion": "[[50, 0], [50, 0]]"}
        for model, score in {"tree": 9.0, "majority": 5.0}.items()
        for split in range(5)
    ]
    assert against_baseline(stored(rows, own), "d").learned
    assert against_baseline(stored(rows[:5], own), "d").learned is None
