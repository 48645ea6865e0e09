import math
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ensembench.analysis.ranking import Ranking
from ensembench.analysis.ranks import tied_ranks


def table(values):
    values = np.array(values, float)
    rows, columns = values.shape
    return pd.DataFrame(values, [f"d{i}" for i in range(rows)], list("abcdefghijkl"[:columns]))


def clear_order(datasets, models):
    noise = np.random.default_rng(0).uniform(0, 0.5, (datasets, models))
    return table(noise - np.arange(models))


@pytest.mark.parametrize("seed", range(5))
def test_ranks_and_friedman_are_scipys(seed):
    scores = table(np.random.default_rng(seed).integers(0, 4, (12, 5)))
    ranking = Ranking(scores)
    np.testing.assert_array_equal(ranking.ranks, stats.rankdata(-scores, axis=1))
    expected = stats.friedmanchisquare(*scores.to_numpy().T)
    assert (ranking.friedman.statistic, ranking.friedman.p) == pytest.approx(tuple(expected))


def test_iman_davenport_is_the_analysis_of_variance_of_the_ranks():
    ranking = Ranking(table(np.random.default_rng(1).integers(0, 4, (12, 5))))
    ranks = ranking.ranks.to_numpy()
    between = 12 * ((ranks.mean(axis=0) - 3) ** 2).sum() / 4
    residual = ((ranks - ranks.mean(axis=0)) ** 2).sum() / 44
    assert ranking.friedman.f == pytest.approx(between / residual)
    assert ranking.friedman.f_p == pytest.approx(stats.f.sf(between / residual, 4, 44))


@pytest.mark.parametrize("scale", [1e-15, 1, 1e15])
def test_noise_is_a_tie_and_a_small_difference_is_not(scale):
    values = np.array([0.1 + 0.2, 0.3, 0.3000001, 1e12]) * scale
    assert list(tied_ranks(values)) == [1.5, 1.5, 3, 4]


def test_all_tied():
    ranking = Ranking(table(np.ones((8, 3))))
    assert (ranking.friedman.statistic, ranking.friedman.p, ranking.friedman.f_p) == (0, 1, 1)
    assert ranking.leaders == ["a", "b", "c"]
    assert ranking.groups == [["a", "b", "c"]]


def test_two_models_that_always_finish_in_one_order():
    ranking = Ranking(clear_order(8, 2))
    assert ranking.friedman.statistic == 8
    assert math.isnan(ranking.friedman.f)
    assert ranking.pair("a", "b").p_holm == 2 / 2**8
    assert ranking.groups == []


@pytest.mark.parametrize("shape", [(1, 4), (5, 1)])
def test_one_dataset_or_one_model_has_ranks_but_no_tests(shape):
    ranking = Ranking(clear_order(*shape))
    assert ranking.leaders == ["a"]
    assert (ranking.friedman, ranking.critical_difference, ranking.can_reject) == (
        None,
        None,
        False,
    )


@pytest.mark.parametrize(
    ("shape", "can"), [((10, 7), True), ((10, 8), False), ((5, 2), False), ((6, 2), True)]
)
def test_can_reject_is_what_the_clearest_scores_give(shape, can):
    ranking = Ranking(clear_order(*shape))
    assert ranking.can_reject == can == any(pair.significant for pair in ranking.pairs)


@pytest.mark.parametrize("seed", range(15))
def test_bars_are_the_longest_runs_with_no_differing_pair(seed):
    random = np.random.default_rng(seed)
    ranking = Ranking(table(random.normal(np.arange(8) / 4, random.uniform(0.05, 1, 8), (20, 8))))
    ranks = ranking.average_ranks
    runs = [
        list(ranks[ranks.between(*ends)].index) for ends in dict.fromkeys(combinations(ranks, 2))
    ]
    clean = [r for r in runs if not any(ranking.pair(*p).significant for p in combinations(r, 2))]
    assert ranking.groups == [run for run in clean if not any(set(run) < set(o) for o in clean)]


def test_a_bar_does_not_end_on_a_rank_shared_with_a_model_that_differs():
    ranking = Ranking(table([[3, 2, 9]] * 6 + [[3, 2, 1]] * 12)[["a", "c", "b"]])
    assert ranking.average_ranks["b"] == ranking.average_ranks["c"]
    assert (ranking.pair("a", "b").significant, ranking.pair("a", "c").significant) == (True, False)
    assert ranking.groups == [["c", "b"]]


def test_one_against_the_rest_is_a_smaller_family():
    ranking = Ranking(clear_order(10, 8))
    assert [test.p_holm for test in ranking.against_the_rest("a")] == [7 * 2 / 2**10] * 7


@pytest.mark.parametrize(
    ("gaps", "datasets", "models"),
    [
        ([(0, 1)], ["d0"], []),
        ([(row, 2) for row in range(6)], [], ["c"]),
        ([(0, 2), (1, 2), (2, 2), (3, 2), (5, 0)], ["d5"], ["c"]),
        ([(4, 0), (4, 1), (4, 2)], ["d4"], []),
    ],
)
def test_gaps_leave_out_a_dataset_or_a_model_that_mostly_fails(gaps, datasets, models):
    scores = clear_order(6, 3)
    for cell in gaps:
        scores.iloc[cell] = np.nan
    ranking = Ranking(scores)
    assert (ranking.datasets_left_out, ranking.models_left_out) == (datasets, models)
    assert ranking.ranks.notna().all(axis=None)


def test_nothing_but_gaps():
    ranking = Ranking(table(np.full((3, 3), np.nan)))
    assert (ranking.order, ranking.pairs, ranking.testable) == ([], [], False)


def test_errors_in_each_datasets_own_unit_are_compared_by_their_ratios():
    random = np.random.default_rng(0)
    errors = pd.DataFrame(random.lognormal([0, 0.1, 0.3], 0.2, (12, 3)), columns=list("abc"))
    rescaled = errors.mul(10.0 ** random.integers(-6, 7, 12), axis="index")
    ranking = Ranking(rescaled, lower_is_better=True, relative=True)
    expected = stats.wilcoxon(np.log(errors["a"]), np.log(errors["c"]))
    assert ranking.pair("a", "c").p == pytest.approx(expected.pvalue)
    behind = 1 - errors.rdiv(errors.min(axis="columns"), axis="index")
    assert ranking.means.tolist() == pytest.approx(behind.mean().tolist())
