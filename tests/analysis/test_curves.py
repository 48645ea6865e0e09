import numpy as np
import pytest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from ensembench.analysis import curves
from ensembench.core.prediction import Prediction


def outer(classes, splits=3, rows=500):
    random = np.random.default_rng(0)
    found = []
    for _ in range(splits):
        proba = random.dirichlet(np.arange(classes, 0, -1) / 2, rows)
        found.append((random.multinomial(1, proba).argmax(axis=1), Prediction.from_proba(proba)))
    return found


@pytest.mark.parametrize("classes", [2, 4])
def test_the_areas_under_the_curves_are_the_mean_metrics(classes):
    splits = outer(classes)
    truths = [(y if classes == 2 else np.eye(classes)[y], p.scores) for y, p in splits]
    auc = np.mean([metrics.roc_auc_score(*pair) for pair in truths])
    precision = np.mean([metrics.average_precision_score(*pair) for pair in truths])
    assert np.trapezoid(curves.roc(splits), curves.RATES) == pytest.approx(auc, abs=0.003)
    assert curves.precision_recall(splits)[1:].mean() == pytest.approx(precision, abs=0.005)


def test_reliability_is_scikit_learns_calibration_curve():
    [(y, prediction)] = splits = outer(2, splits=1)
    observed, stated = calibration_curve(y, prediction.scores, n_bins=10, strategy="quantile")
    np.testing.assert_allclose(curves.reliability(splits), [stated, observed])
    stated, observed = curves.reliability(outer(4, rows=5000))
    np.testing.assert_allclose(stated, observed, atol=0.04)


def test_counts_at_each_threshold():
    splits = outer(2)
    y, proba = (
        np.concatenate(part) for part in zip(*((y, p.scores) for y, p in splits), strict=True)
    )
    thresholds = np.array([0, 0.2, proba[0], 1])
    counts = curves.counts_above(splits, thresholds)
    expected = [metrics.confusion_matrix(y, proba > cut).ravel() for cut in thresholds]
    np.testing.assert_array_equal(
        np.transpose([counts.tn, counts.fp, counts.fn, counts.tp]), expected
    )
