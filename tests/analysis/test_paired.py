import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ensembench.analysis import paired


@pytest.mark.parametrize("n", [2, 5, 9, 14, 20, 50, 51])
@pytest.mark.parametrize("ties", [False, True])
def test_wilcoxon_is_scipys(n, ties):
    random = np.random.default_rng(n)
    for _ in range(3):
        a, b = random.integers(0, 6, (2, n)).astype(float) if ties else random.normal(size=(2, n))
        a[0] = b[0] + 1
        expected = stats.wilcoxon(a, b, zero_method="zsplit")
        assert paired.wilcoxon(a, b).p == pytest.approx(expected.pvalue, rel=1e-9)
        assert min(paired.signed_rank_sums(a, b)) == expected.statistic


def test_differences_that_are_equal_but_for_noise_are_tied():
    a, b = np.array([[3, 7, 9, 8, 2, 6, 5] * 2, [1, 9, 7, 6, 1, 5, 5] * 2])
    assert len(set(np.abs(a / 10 - b / 10))) > len(set(np.abs(a - b)))
    assert paired.wilcoxon(a / 10, b / 10) == paired.wilcoxon(a * 1.0, b * 1.0)


@pytest.mark.parametrize("n", [3, 30])
def test_equal_scores_do_not_differ(n):
    a, b = np.full(n, 0.1 + 0.2), np.full(n, 0.3)
    assert paired.wilcoxon(a, b).p == paired.sign_test(a, b).p == 1
    assert paired.corrected_t_test(a, b, 0.25).p == 1


def test_sign_test_is_a_binomial_test_without_the_ties():
    a = np.array([1.0] * 15 + [-1.0] * 4 + [0.0] * 3)
    assert paired.sign_test(a, 0 * a).p == pytest.approx(stats.binomtest(15, 19).pvalue)


def test_corrected_t_is_students_with_a_wider_variance():
    a, b = np.random.default_rng(0).normal([[0.8], [0.78]], 0.02, (2, 10))
    plain = stats.ttest_rel(a, b)
    assert paired.corrected_t_test(a, b, 0).p == pytest.approx(plain.pvalue)
    t = plain.statistic * math.sqrt(0.1 / (0.1 + 0.25))
    found = paired.corrected_t_test(a, b, 0.25)
    assert (found.statistic, found.p) == pytest.approx((t, 2 * stats.t.sf(abs(t), 9)))
    low, high = plain.confidence_interval()
    assert paired.corrected_margin(a - b, 0) == pytest.approx((high - low) / 2)


def test_the_same_gap_on_every_split_is_significant_and_one_split_is_no_test():
    assert paired.corrected_t_test(np.ones(5), np.full(5, 0.5), 0.25).p == 0
    assert math.isnan(paired.corrected_t_test(np.ones(1), np.zeros(1), 0.25).p)


def test_holm():
    assert paired.holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert paired.holm([0.7, math.nan, 0.02, 0.6]) == pytest.approx(
        [1, math.nan, 0.06, 1], nan_ok=True
    )


def test_the_test_and_not_the_mean_says_which_way():
    table = pd.DataFrame({"a": [1.0] * 19 + [-100], "b": np.linspace(0, 0.5, 20)})
    [found] = paired.compare(table, [("a", "b")])
    assert found.mean < 0
    assert found.better
    assert found.reversed().worse
    assert (found.reversed().wins, found.reversed().losses) == (1, 19)


def test_a_pair_is_compared_where_both_have_scores():
    table = pd.DataFrame({"a": [1, 2, np.nan, 4], "b": [0, 2, 3, np.nan], "c": np.nan})
    some, none = paired.compare(table, [("a", "b"), ("a", "c")])
    assert (some.wins, some.ties, some.losses, some.mean) == (1, 1, 0, 0.5)
    assert (none.n, none.significant) == (0, False)
