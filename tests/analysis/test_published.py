"""The statistics against tables whose analysis is in print."""

import pandas as pd
import pytest

from ensembench.analysis.paired import signed_rank_sums
from ensembench.analysis.ranking import Ranking
from ensembench.analysis.ranks import critical_difference
from ensembench.core.resources import bundled


def published(name):
    return pd.read_csv(bundled("data") / "published" / f"{name}.csv", index_col=0)


def test_demsars_table():
    table = published("demsar-auc")
    ranking = Ranking(table)
    assert list(ranking.average_ranks[table.columns].round(3)) == [3.143, 2.0, 2.929, 1.929]
    assert ranking.friedman.uncorrected == pytest.approx(9.8571, abs=5e-5)
    assert ranking.friedman.statistic == pytest.approx(10.9524, abs=5e-5)
    assert ranking.critical_difference == pytest.approx(1.2536, abs=5e-5)
    assert critical_difference(4, 14, 0.10) == pytest.approx(1.1181, abs=5e-5)
    assert signed_rank_sums(table["C4.5+m"].to_numpy(), table["C4.5"].to_numpy()) == (93, 12)
    assert min(pair.p_holm for pair in ranking.pairs) == pytest.approx(0.0658, abs=5e-5)


def test_demsars_own_figures_follow_once_his_one_tie_is_broken():
    table = published("demsar-auc")
    table.loc["voting", "C4.5+cf"] += 1e-4
    ranking = Ranking(table)
    assert list(ranking.average_ranks[["C4.5+cf", "C4.5+m+cf"]].round(3)) == [2.893, 1.964]
    assert ranking.friedman.uncorrected == pytest.approx(9.28, abs=5e-3)


def test_the_courses_table():
    table = published("course-table")[["knn", "svm_linear", "svm_poly", "svm_gauss"]]
    ranking = Ranking(table)
    assert list(ranking.average_ranks[table.columns].round(3)) == [1.917, 3.389, 1.75, 2.944]
    assert ranking.friedman.statistic == pytest.approx(24.3377, abs=5e-5)
    assert ranking.friedman.p == pytest.approx(2.12e-5, rel=5e-3)


def test_lower_is_better_on_errors_is_higher_is_better_on_scores():
    scores = published("demsar-auc")
    high, low = Ranking(scores), Ranking(1 - scores, lower_is_better=True)
    pd.testing.assert_series_equal(high.average_ranks, low.average_ranks)
    assert [(p.wins, p.p_holm) for p in low.pairs] == [(p.wins, p.p_holm) for p in high.pairs]
