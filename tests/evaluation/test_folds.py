import numpy as np
import pytest
from sklearn.model_selection import RepeatedKFold, StratifiedGroupKFold, TimeSeriesSplit

from ensembench.config.schema import Outer
from ensembench.core.errors import InputError
from ensembench.evaluation.recipe import CodedTable
from ensembench.evaluation.splits import check_inner_folds, outer_splits
from ensembench.models.folds import fitting_folds


def table(y, **more):
    y = np.asarray(y)
    return CodedTable(np.zeros((len(y), 1)), y, n_classes=0 if y.dtype.kind == "f" else 2, **more)


def lists(splits):
    return [[rows.tolist() for rows in split] for split in splits]


def nested(data, outer=None, inner=3):
    """Every outer and inner split, as rows of the table."""
    splits = outer_splits(data, outer or Outer(folds=5), 0, None, inner)
    check_inner_folds(data, splits, inner, 0)
    inside = [
        (train[a], train[b])
        for number, (train, _) in enumerate(splits)
        for a, b in data.splitter.on(train).inner(inner, number)
    ]
    for train, test in splits + inside:
        assert min(len(set(data.y[rows])) for rows in (train, test)) > 1
        assert data.times is None or data.times[train].max() < data.times[test].min()
        assert data.groups is None or not set(data.groups[train]) & set(data.groups[test])
    return splits, inside


def test_splits_that_serve_are_those_of_scikit_learn():
    y, rows = np.arange(120) % 2, np.arange(120)
    in_time, _ = nested(table(y, times=rows))
    assert lists(in_time) == lists(TimeSeriesSplit(5).split(rows))
    grouped, _ = nested(table(y, groups=rows // 3, checked=True))
    expected = StratifiedGroupKFold(5, shuffle=True, random_state=0).split(y, y, rows // 3)
    assert lists(grouped) == lists(expected)
    quantity, _ = nested(table(rows / 2), Outer(folds=4, repeats=2))
    assert lists(quantity) == lists(RepeatedKFold(n_splits=4, n_repeats=2, random_state=0).split(y))


def test_twelve_months_give_five_folds_with_three_inside():
    data = table(np.arange(240) % 2, times=np.arange(240) // 20)
    splits, inside = nested(data)
    assert (len(splits), len(inside), len(splits[0][0])) == (5, 15, 80)
    assert fitting_folds(data.y, None, data.times) == (5, 3)


@pytest.mark.parametrize("seed", range(5))
def test_a_rare_class_moves_the_cuts_in_time(seed):
    y = (np.random.default_rng(seed).random(600) < 0.03).astype(int)
    splits, inside = nested(table(y, times=np.arange(600)))
    assert (len(splits), len(inside)) == (5, 15)
    assert np.concatenate([splits[0][0], *(test for _, test in splits)]).tolist() == [*range(600)]


def test_few_instants_give_fewer_folds_and_too_few_are_refused():
    y = np.arange(120) % 2
    splits, inside = nested(table(y, times=np.arange(120) // 30))
    assert (len(splits), len(inside)) == (1, 2)
    with pytest.raises(InputError, match=r"3 distinct times.*finer column of times"):
        fitting_folds(y, None, np.arange(120) // 40)


@pytest.mark.parametrize("groups", [np.arange(720) % 60, np.arange(720) // 4], ids=["panel", "new"])
@pytest.mark.parametrize("outer", [Outer(folds=5), Outer(holdout=0.3)], ids=["folds", "holdout"])
def test_with_times_and_groups_the_future_of_unseen_groups_is_tested(groups, outer):
    y = np.random.default_rng(0).integers(2, size=720)
    splits, _ = nested(table(y, times=np.arange(720) // 60, groups=groups), outer)
    assert len(splits) == (outer.folds or 1)


@pytest.mark.parametrize("seed", range(3))
def test_few_uneven_groups_give_the_folds_that_they_can(seed):
    random = np.random.default_rng(seed)
    groups = np.repeat(random.permutation(10), [100, *random.integers(2, 20, 9)])
    y = ((groups < 4) & (np.arange(len(groups)) % 2 == 0)).astype(int)
    assert len(nested(table(y, groups=groups, checked=True))[0]) == 4
    assert fitting_folds(y, groups, None) == (4, 3)
    with pytest.raises(InputError, match=r"has 4 groups\. Use at most 4 folds"):
        nested(table(y, groups=groups))


def test_thousands_of_groups_are_dealt_evenly():
    groups = np.arange(6000).clip(min=1)
    y = (np.arange(6000) % 100 == 7).astype(int)
    splits, _ = nested(table(y, groups=groups, checked=True))
    assert [y[test].sum() for _, test in splits] == [12] * 5
    assert [len(test) for _, test in splits] == pytest.approx([1200] * 5, abs=1)


def test_the_smallest_tables():
    assert fitting_folds(np.array([1] * 3 + [0] * 20), None, None) == (3, 2)
    assert fitting_folds(np.arange(10.0), None, None, repeats=2) == (5, 3)
    with pytest.raises(InputError, match="the rare class has 2 rows"):
        fitting_folds(np.array([1] * 2 + [0] * 20), None, None)
