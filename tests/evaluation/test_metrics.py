import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from imblearn.metrics import geometric_mean_score
from sklearn import metrics

from ensembench.analysis.thresholds import Threshold, best_threshold
from ensembench.core.metrics import METRICS, Metric, cost_metric
from ensembench.core.prediction import Prediction

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
rows = st.lists(st.tuples(st.integers(0, 1), st.integers(0, 6)), min_size=2, max_size=30).filter(
    lambda pairs: len({label for label, _ in pairs}) == 2
)
quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)
OF_LABELS = [metric for metric in METRICS.values() if metric.needs == "labels"]


def scored(scores):
    return Prediction(np.zeros(len(scores), int), np.asarray(scores, float))


@pytest.mark.slow
@quick
@given(rows)
def test_two_classes_equal_scikit_learns_to_the_bit(pairs):
    y, levels = np.transpose(pairs)
    p = levels / 6
    prediction = Prediction.from_proba(np.column_stack([1 - p, p]))
    ours, predicted = {name: m(y, prediction) for name, m in METRICS.items()}, p > 0.5
    for name in ("accuracy", "balanced_accuracy", "precision", "recall", "f1"):
        assert ours.pop(name) == getattr(metrics, f"{name}_score")(y, predicted)
    for name in ("roc_auc", "average_precision"):
        assert ours.pop(name) == getattr(metrics, f"{name}_score")(y, p)
    assert ours.pop("mcc") == metrics.matthews_corrcoef(y, predicted)
    assert ours == pytest.approx(
        {
            "gmean": geometric_mean_score(y, predicted.astype(int), average="binary"),
            "log_loss": metrics.log_loss(y, p),
            "brier": metrics.brier_score_loss(y, p),
        }
    )
    _, fp, fn, _ = metrics.confusion_matrix(y, predicted).ravel()
    assert cost_metric(2, 5)(y, prediction) == (2 * fp + 5 * fn) / len(y)


@pytest.mark.parametrize("absent", [False, True])
@pytest.mark.parametrize("classes", [3, 7])
def test_more_classes_equal_scikit_learns(classes, absent):
    generator = np.random.default_rng(classes)
    y = generator.permutation(np.arange(120) % (classes - absent))
    proba = generator.dirichlet(np.ones(classes), 120) * 0.7 + 0.3 * np.eye(classes)[y]
    predicted, labels, present = proba.argmax(axis=1), range(classes), np.unique(y)
    indicators = y[:, None] == present
    expected = {
        "accuracy": metrics.accuracy_score(y, predicted),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, predicted),
        "precision": metrics.precision_score(y, predicted, average="macro"),
        "recall": metrics.recall_score(y, predicted, average="macro"),
        "f1": metrics.f1_score(y, predicted, average="macro"),
        "mcc": metrics.matthews_corrcoef(y, predicted),
        "gmean": geometric_mean_score(y, predicted, labels=present),
        "roc_auc": metrics.roc_auc_score(indicators, proba[:, present]),
        "average_precision": metrics.average_precision_score(indicators, proba[:, present]),
        "log_loss": metrics.log_loss(y, proba, labels=labels),
        "brier": metrics.brier_score_loss(y, proba, labels=labels),
    }
    ours = {name: metric(y, Prediction.from_proba(proba)) for name, metric in METRICS.items()}
    assert ours == pytest.approx(expected, rel=1e-12)


def test_a_metric_of_probabilities_is_missing_without_them():
    assert np.isnan(METRICS["log_loss"](np.array([0, 1]), scored([-1, 1])))


@quick
@given(rows, st.sampled_from([*OF_LABELS, cost_metric(1, 4)]), st.booleans())
def test_no_cut_beats_the_chosen_threshold(pairs, metric, as_a_users):
    y, scores = np.transpose(pairs)
    if as_a_users:
        metric = Metric("own", "own", "labels", metric.function, metric.lower_is_better)
    threshold = best_threshold(y, scored(scores), metric)
    if len(set(scores)) == 1:
        assert threshold is None
        return

    def merit(threshold):
        return metric.sign * metric(y, threshold(scored(scores)))

    assert merit(threshold) == max(merit(Threshold(cut)) for cut in range(8))


def test_a_threshold_separates_adjacent_floats():
    prediction = scored([1.0, np.nextafter(1.0, 2)])
    threshold = best_threshold(np.array([0, 1]), prediction, METRICS["f1"])
    assert threshold(prediction).labels.tolist() == [0, 1]


def test_with_more_classes_the_threshold_finds_a_class_that_is_never_likeliest():
    y = np.repeat([0, 1, 2], [60, 30, 10])
    prediction = Prediction.from_proba(
        np.array([[0.8, 0.15, 0.05], [0.3, 0.65, 0.05], [0.5, 0.1, 0.4]])[y]
    )
    assert METRICS["f1"](y, prediction) < 0.7
    assert METRICS["f1"](y, best_threshold(y, prediction, METRICS["f1"])(prediction)) == 1
