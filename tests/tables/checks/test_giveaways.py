import numpy as np
import pandas as pd
import pytest

from ensembench.tables.checks import check, unchecked_caveats

RNG = np.random.default_rng(0)
N = 300
Y = RNG.permutation(N) < 60
FIVE = RNG.integers(5, size=N)
PRICE = RNG.lognormal(12, 1, N)
NOISE = RNG.normal(size=N)
OTHERS = {"a": RNG.normal(size=N), "b": RNG.normal(size=N)}


@pytest.mark.parametrize(
    ("y", "values"),
    [
        (Y, NOISE - 10 * Y),
        (Y, np.where(Y, "closed", "open")),
        (Y, np.where(Y, 2, np.where(NOISE > 0, 1, 3))),
        (Y, np.where(Y, NOISE, np.nan)),
        (Y, np.where(Y, NOISE.astype(str), None)),
        (Y, pd.date_range("2024-01-01", periods=N).where(Y)),
        (FIVE, (3 * FIVE) % 5 + NOISE / 20),
        (PRICE, 1.2 * PRICE),
        (PRICE, np.log(PRICE).round(1)),
    ],
)
def test_a_giveaway_is_left_out_unless_trusted(table, y, values):
    dataset = table(OTHERS | {"after": values}, y)
    checked = check(dataset)
    [finding] = checked.findings
    assert (finding.kind, finding.undo) == ("giveaway", "--trust after")
    assert (list(checked.X), checked.schema.roles["after"]) == (["a", "b"], "left_out")
    assert "after" in check(dataset, trust=["after"]).X


def test_all_are_left_out_and_their_score_is_said(table):
    wrong = Y ^ (np.arange(N) == np.flatnonzero(Y)[0])
    [finding] = check(table(OTHERS | {"refund": 5 * Y, "reason": wrong}, Y)).findings
    assert finding.columns == ("refund", "reason")
    assert f"balanced accuracy of {100 * (1 + 59 / 60) / 2:.0f} %" in finding.text


@pytest.mark.parametrize(("y", "values"), [(Y, 3 * Y + NOISE), (PRICE, np.log(PRICE) + NOISE / 5)])
def test_a_strong_feature_stays(table, y, values):
    assert check(table(OTHERS | {"strong": values}, y)).findings == ()


def test_where_most_columns_do_it_the_table_is_easy(table):
    assert check(table({"a": NOISE, "b": NOISE + 10 * Y, "c": NOISE - 20 * Y}, Y)).findings == ()


def test_the_order_of_the_rows_gives_nothing_away(table):
    assert check(table(OTHERS | {"constant": np.ones(N)}, np.sort(PRICE))).findings == ()


def test_one_of_many_columns_separates_a_few_rows_by_chance(table, rng):
    X = pd.DataFrame(rng.normal(size=(20, 2000))).add_prefix("gene")
    assert check(table(X, np.arange(20) < 3)).findings == ()


def test_a_table_that_is_used_as_it_is_gets_a_caveat(table):
    [caveat] = unchecked_caveats(table(OTHERS | {"refund": 5 * Y}, Y))
    assert "can be read off 'refund'" in caveat
