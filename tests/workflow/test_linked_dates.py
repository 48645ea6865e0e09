"""Where only the days between two dates matter, neither date is said to."""

import numpy as np
import pandas as pd
import pytest

import ensembench
from ensembench.analysis.linked_dates import LinkedDates


def test_only_dates_that_move_together_are_linked_and_nothing_is_lost():
    random = np.random.default_rng(0)
    booked = 20_000 + random.integers(0, 365 * 24, 50) / 24
    born = random.integers(0, 9_000, 50)
    X = np.column_stack([np.ceil(booked + 9 * random.random(50)), booked, born])
    X[0, 0] = X[1, 1] = np.nan
    links = LinkedDates.of(X, [0, 1, 2])
    assert {column: anchor for column, (anchor, _) in links.anchors.items()} == {0: 1}
    assert np.array_equal(links.as_dates(links.as_offsets(X)), X, equal_nan=True)


@pytest.mark.slow
@pytest.mark.usefixtures("cli", "no_workers")
def test_importance_effects_and_reasons_speak_of_the_days_between():
    random = np.random.default_rng(0)
    sent = pd.Timestamp("2025-01-01") + pd.to_timedelta(random.integers(0, 365, 300), "D")
    wait = random.integers(1, 12, 300)
    table = pd.DataFrame({"sent": sent, "paid": sent + pd.to_timedelta(wait, "D")})
    table["fee"] = 10 * wait + random.normal(0, 3, 300)
    results = ensembench.compare(table, "fee", models="linear", effort="quick", no_report=True)
    importance = results.importance.set_index("column")["importance"]
    assert importance["sent"] < 0.05 * importance["paid"]
    effect = results.effects.query("column == 'paid'")
    days = effect["value"].astype(float)
    assert effect["prediction"].to_numpy() == pytest.approx(10 * days, abs=3)
    assert "paid (days after sent)" in str(results.recommendation)

    rows = pd.DataFrame({"sent": ["2025-06-02", None], "paid": ["2025-06-13", "2025-07-01"]})
    model = results.export()
    sent_moves, paid_moves = model.contributions(rows).iloc[0]
    assert (sent_moves, paid_moves) == pytest.approx((0, 10 * (11 - wait.mean())), abs=3)
    said = model.reasons(rows, 2)
    assert said.iloc[0, 0].startswith("paid = 11 days after sent raises")
    assert "paid = 2025-07-01" in " ".join(said.iloc[1])
