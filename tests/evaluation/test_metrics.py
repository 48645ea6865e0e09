import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from imblearn.metrics import geometric_mean_score
from sklearn import metrics

from ensembench.core.outcome import COUNTS
from ensembench.evaluation.metrics import OF_COUNTS, all_metrics, count
from ensembench.evaluation.threshold import above, best_threshold
from ensembench.records import METRIC_TITLES

rows = st.lists(st.tuples(st.integers(0, 1), st.integers(0, 6)), min_size=2, max_size=30).filter(
    lambda pairs: len({label for label, _ in pairs}) == 2
)
quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)


@quick
@given(rows)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_metrics_equal_scikit_learns_to_the_bit(pairs):
    y, scores = np.transpose(pairs)
    predicted = (scores > 3).astype(int)
    ours = all_metrics(y, predicted, scores)
    assert set(ours) == {*COUNTS, *METRIC_TITLES}
    confusion = metrics.confusion_matrix(y, predicted).ravel().tolist()
    assert [ours[name] for name in ("tn", "fp", "fn", "tp")] == confusion
    for name in ("accuracy", "balanced_accuracy", "precision", "recall", "f1"):
        assert ours[name] == getattr(metrics, f"{name}_score")(y, predicted)
    assert ours["mcc"] == metrics.matthews_corrcoef(y, predicted)
    assert ours["gmean"] == pytest.approx(geometric_mean_score(y, predicted, average="binary"))


@quick
@given(rows, st.sampled_from(sorted(OF_COUNTS)))
def test_no_cut_beats_the_chosen_threshold(pairs, metric):
    y, scores = np.transpose(pairs)
    threshold = best_threshold(y, scores.astype(float), metric)
    if len(set(scores)) == 1:
        assert threshold is None
        return

    def value(cut):
        return OF_COUNTS[metric](count(y, above(scores, cut)))

    assert value(threshold) == max(map(value, range(8)))


def test_a_threshold_separates_adjacent_floats():
    scores = np.array([1.0, np.nextafter(1.0, 2)])
    assert above(scores, best_threshold(np.array([0, 1]), scores, "f1")).tolist() == [0, 1]
