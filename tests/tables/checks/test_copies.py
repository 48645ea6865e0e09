import numpy as np
import pandas as pd
import pytest

from ensembench.datasets.catalogue import load_dataset
from ensembench.tables.checks import check


def same_groups(found, expected):
    return np.array_equal(pd.factorize(found)[0], pd.factorize(expected)[0])


@pytest.fixture
def copied(table, rng):
    """A table of noise, in which row i is a copy of the original row `origin[i]`."""

    def make(origin, y=None, **given):
        X = pd.DataFrame(rng.normal(size=(300, 3)).round(2), columns=list("abc"))
        y = rng.random(300) < 0.5 if y is None else y
        return table(X.iloc[origin].assign(line=np.arange(len(origin))), y[origin], **given)

    return make


@pytest.mark.parametrize("y", [np.arange(300) < 10, np.arange(300) % 5, np.arange(300) / 7])
@pytest.mark.parametrize(
    "origin",
    [
        np.r_[:300, 0],
        np.r_[:300, np.tile(np.arange(10), 5)],
        np.tile(np.arange(300), 2),
        np.random.default_rng(1).integers(300, size=900),
    ],
)
def test_copies_stay_together_whatever_their_share(copied, origin, y):
    checked = check(copied(origin, y))
    assert [finding.kind for finding in checked.findings] == ["id", "copies"]
    assert same_groups(checked.groups, origin)


def test_an_id_that_was_copied_with_its_row_is_an_id(table, rng):
    X = pd.DataFrame({"line": np.arange(200), "a": rng.normal(size=200)})
    origin = np.tile(np.arange(200), 2)
    checked = check(table(X.iloc[origin], (rng.random(200) < 0.5)[origin]))
    assert list(checked.X) == ["a"]
    assert same_groups(checked.groups, origin)


def test_a_doubled_table_of_coarse_columns(table):
    haberman = load_dataset("haberman")
    origin = np.tile(np.arange(len(haberman.y)), 2)
    groups = check(table(haberman.X.iloc[origin], haberman.y[origin])).groups
    np.testing.assert_array_equal(*np.split(groups, 2))


def test_one_fine_column_is_enough(table, rng):
    X = pd.DataFrame({"amount": rng.normal(size=300), "sex": rng.choice(["f", "m"], 300)})
    origin = np.r_[:300, :30]
    checked = check(table(X.iloc[origin], (rng.random(300) < 0.5)[origin]))
    assert same_groups(checked.groups, origin)


@pytest.mark.parametrize("flipped", [0, 0.06])
@pytest.mark.parametrize("levels", [12, 60])
@pytest.mark.parametrize("written", ["one-hot", "twice", "crossed"])
def test_rows_of_a_few_categories_are_no_copies(table, rng, written, levels, flipped):
    shop, day = rng.integers(levels, size=900), rng.integers(7, size=900)
    X = {
        "one-hot": pd.get_dummies(shop, prefix="shop"),
        "twice": {"shop": shop, "name": shop.astype(str), "day": day, "weekday": day.astype(str)},
        "crossed": {"shop": shop, "day": day, "open": rng.integers(2, size=900)},
    }[written]
    assert check(table(X, (shop % 2 == 0) ^ (rng.random(900) < flipped))).groups is None


@pytest.mark.parametrize("name", ["haberman", "housevotes", "flare-F", "wisconsin", "blood"])
def test_real_tables_that_repeat_rows_by_chance(name):
    assert check(load_dataset(name)).findings == ()


def test_copies_join_the_given_groups(copied):
    origin, given = np.r_[:300, 0], np.arange(301) // 10
    groups = check(copied(origin, groups=given)).groups
    assert same_groups(groups, np.where(given == 30, 0, given))


def test_equal_rows_at_other_times_are_no_copies(copied):
    assert check(copied(np.tile(np.arange(300), 2), times=np.arange(600) // 50)).groups is None


def test_given_folds_are_kept(copied):
    checked = check(copied(np.tile(np.arange(300), 2), folds=np.arange(600) // 200))
    assert checked.groups is None
    assert "given folds part them" in checked.caveats[0]


def test_copies_that_would_leave_no_folds_are_only_named(copied):
    checked = check(copied(np.r_[:300, [0, 1] * 10], np.arange(300) < 2))
    assert checked.groups is None
    assert "too few groups" in checked.caveats[0]
