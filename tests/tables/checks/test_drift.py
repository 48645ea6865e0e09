import numpy as np
import pandas as pd
import pytest

from ensembench.tables.checks import check

N = 600


@pytest.fixture
def stamped(table, rng):
    """Shuffled rows, one a day, in which the effect of `x` turns round after 400 days."""

    def make(name="opened", drifts=True, classes=True, step="D", undated=0, **given):
        day, x = rng.permutation(N), rng.normal(size=N)
        y = x * np.where(drifts & (day > 400), -1, 1) + rng.normal(size=N) / 3
        dates = pd.date_range("1950-01-01", periods=N, freq=step)[day]
        dates = dates.where(np.arange(N) >= undated)
        return table({name: dates, "x": x}, y > 0 if classes else y, **given), day

    return make


@pytest.mark.parametrize("classes", [True, False])
def test_a_harder_future_is_what_is_scored(stamped, classes):
    dataset, day = stamped(classes=classes)
    checked = check(dataset)
    [finding] = checked.findings
    assert (finding.kind, finding.undo) == ("drift", "--trust opened")
    assert "on random rows" in finding.text
    np.testing.assert_array_equal(checked.times, day)
    assert "opened" in checked.X
    assert check(dataset, trust=["opened"]).times is None


@pytest.mark.parametrize(
    "options",
    [{"drifts": False}, {"name": "date_of_birth"}, {"step": "MS"}, {"folds": np.arange(N) % 3}],
)
def test_other_dates_leave_the_folds_random(stamped, options):
    checked = check(stamped(**options)[0])
    assert (checked.times, checked.findings) == (None, ())


def test_a_given_time_is_kept(stamped):
    np.testing.assert_array_equal(check(stamped(times=np.arange(N))[0]).times, np.arange(N))


def test_undated_rows_only_train(stamped):
    checked = check(stamped(undated=5)[0])
    assert not checked.times[:5].any()
    assert "5 undated rows" in checked.findings[0].text


def test_drift_in_groups_that_last_through_time(stamped):
    checked = check(stamped(groups=np.arange(N) % 40)[0])
    assert checked.times is not None
    np.testing.assert_array_equal(checked.groups, np.arange(N) % 40)
