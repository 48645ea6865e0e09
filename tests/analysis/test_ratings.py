from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from ensembench.analysis.ratings import PRIOR, elo

NAMES = ["a", "b", "c", "d"]


def scores(datasets=12, seed=0):
    """Rounded, so that there are ties, and with another number of splits on each dataset."""
    random = np.random.default_rng(seed)
    return {
        f"d{i}": pd.DataFrame(
            random.normal([0, 0.3, 0.6, 1], size=(2 + i % 3, 4)), columns=NAMES
        ).round()
        for i in range(datasets)
    }


def alone(splits):
    return {name: name for name in splits}


def test_the_ratings_are_those_of_a_logistic_regression_on_the_battles():
    splits = scores()
    splits["d3"]["c"] = np.nan
    unit = dict(zip(NAMES, np.eye(4), strict=True))
    battles = []
    for a, b in combinations(NAMES, 2):
        results = [(0.5, PRIOR)]
        for table in splits.values():
            gaps = (table[a] - table[b]).dropna()
            results += [((np.sign(gap) + 1) / 2, 1 / len(gaps)) for gap in gaps]
        for points, weight in results:
            battles += [
                (unit[a] - unit[b], won, weight * p) for won, p in ((1, points), (0, 1 - points))
            ]
    X, y, weights = map(np.array, zip(*battles, strict=True))
    fit = LogisticRegression(C=np.inf, fit_intercept=False, tol=1e-10).fit(X, y, weights)
    expected = 400 / np.log(10) * (fit.coef_[0] - fit.coef_[0, 1]) + 1000
    assert list(elo(splits, alone(splits), anchor="b")["elo"][NAMES]) == pytest.approx(
        expected, abs=0.01
    )


def test_odds_of_ten_to_one_are_400_points():
    splits = {f"d{i}": pd.DataFrame({"a": [i % 11 > 0], "b": [0.5]}) for i in range(110)}
    assert list(elo(splits, alone(splits))["elo"]) == pytest.approx([1200, 800], abs=0.1)
    assert list(elo(splits, alone(splits), lower_is_better=True).index) == ["b", "a"]


def test_a_family_counts_once():
    splits = scores()
    copies = {f"d0 copy {i}": splits["d0"] for i in range(5)}
    families = alone(splits) | dict.fromkeys(copies, "d0")
    pd.testing.assert_frame_equal(elo(splits | copies, families), elo(splits, alone(splits)))


def test_the_intervals_are_as_wide_as_the_ratings_vary_between_samples():
    rated = [elo(splits := scores(40, seed), alone(splits)).loc["d"] for seed in range(25)]
    spread = np.std([each["elo"] for each in rated])
    width = np.mean([each["high"] - each["low"] for each in rated])
    assert width == pytest.approx(2 * 1.96 * spread, rel=0.3)


def test_a_sample_without_an_entrants_datasets_is_no_evidence_on_it():
    splits = scores(6)
    for name, table in splits.items():
        table["d"] = 9 if name == "d0" else np.nan
    rated = elo(splits, alone(splits))
    assert rated.at["d", "low"] > rated["high"].drop("d").max()


def test_degenerate_tables():
    splits = {name: pd.DataFrame({"a": [2], "b": [1], "c": [0], "d": [np.nan]}) for name in "xyz"}
    rated = elo(splits, alone(splits))
    assert list(rated.index) == ["a", "b", "c"]
    assert np.isfinite(rated).all(axis=None)
    assert elo(splits, dict.fromkeys(splits, "one"))["low"].isna().all()
    assert elo({"x": splits["x"][["a", "d"]]}, {"x": "x"}).empty
