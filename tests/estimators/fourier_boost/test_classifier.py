"""What FourierBoostClassifier promises its users."""

import os
import pickle
import subprocess
import sys
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.datasets import make_classification, make_moons
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from ensembench.estimators.fourier_boost import FourierBoostClassifier, warm_up


def booster(**params):
    return FourierBoostClassifier(**{"random_state": 0, **params})


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def draw_labels(rng, log_odds):
    return (rng.random(len(log_odds)) < expit(log_odds)).astype(int)


@parametrize_with_checks([booster(max_rounds=12)])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_comes_near_the_true_probabilities(rng):
    X = rng.normal(size=(6000, 5))
    truth = 2 * np.sin(X[:, 0] + X[:, 1]) + 3 * ((X[:, 2] > 0.5) & (X[:, 3] < 0)) - 1
    y = draw_labels(rng, truth)
    found = booster().fit(X[:3000], y[:3000]).predict_proba(X[3000:])
    assert log_loss(y[3000:], found) < 1.08 * log_loss(y[3000:], expit(truth[3000:]))


@pytest.mark.slow
def test_windows_find_a_sharp_rule_and_waves_an_oblique_one(rng):
    X = rng.normal(size=(3000, 6))

    def loss(y, families):
        model = booster(families=families, max_rounds=150).fit(X[:1500], y[:1500])
        return log_loss(y[1500:], model.predict_proba(X[1500:]))

    sharp, oblique = (X[:, :3] > -0.5).all(axis=1), X.sum(axis=1) > 0
    assert loss(sharp, ["windows"]) < loss(sharp, ["middle", "high"]) / 2
    assert loss(oblique, ["middle", "high"]) < loss(oblique, ["windows"]) * 0.7


def test_a_large_category_is_as_good_as_its_indicators(rng):
    level = rng.integers(300, size=6000)
    y = draw_labels(rng, rng.normal(scale=1.5, size=300)[level])
    X, indicators = pd.DataFrame({"shop": level.astype(str)}), np.eye(300)[level]
    plain = LogisticRegression(C=1.5**2).fit(indicators[:4000], y[:4000])
    ours = booster().fit(X[:4000], y[:4000])
    assert "levels" in ours.round_families_
    best = log_loss(y[4000:], plain.predict_proba(indicators[4000:]))
    assert log_loss(y[4000:], ours.predict_proba(X[4000:])) < 1.02 * best


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_loss_by_round_is_that_of_the_out_of_fold_scores(rng, n_classes):
    X, y = make_classification(400, 8, n_informative=5, n_classes=n_classes, random_state=0)
    weights = rng.uniform(0.5, 2, 400)
    model = booster(blend=False).fit(X, y, weights)
    scores = model.oof_decision_function_
    p = np.exp(np.c_[np.zeros(400), scores] if n_classes == 2 else scores)
    loss = log_loss(y, p / p.sum(axis=1, keepdims=True), sample_weight=weights)
    assert model.oof_loss_.argmin() == model.n_rounds_ > 0
    assert model.oof_loss_.min() == pytest.approx(loss, rel=1e-4)
    assert len(model.oof_loss_) == len(model.round_families_) + 1 < 1000


def test_a_fold_model_never_sees_its_held_out_labels(rng):
    X, y = rng.normal(size=(1000, 4)), rng.integers(2, size=1000)
    model = booster(families=["windows", "high"], max_rounds=60, patience=60).fit(X, y)
    assert model.oof_loss_[-1] > model.oof_loss_[0] + 0.02


def test_wide_noise_is_not_taken_for_signal(rng):
    X, y = rng.normal(size=(300, 600)), rng.integers(2, size=300)
    model = booster().fit(X[:100], y[:100])
    assert log_loss(y[100:], model.predict_proba(X[100:])) < 0.75


def test_importances_name_the_columns_that_matter(rng):
    X = pd.DataFrame(rng.normal(size=(1500, 6))).assign(constant=1.0)
    X.columns = [*"abcdef", "constant"]
    X["kind"] = rng.choice(list("xyz"), 1500)
    y = draw_labels(rng, 2 * X["b"] + 4 * (X["kind"] == "x") - 1)
    shares = pd.Series(booster().fit(X, y).feature_importances_, X.columns)
    assert shares.sum() == pytest.approx(1)
    assert shares["constant"] == 0
    assert min(shares["b"], shares["kind"]) > 4 * shares.drop(["b", "kind"]).max()


class TestFolds:
    def test_a_table_of_indicators_is_learned(self, rng):
        shop = rng.integers(12, size=900)
        X, y = np.eye(12)[shop], (shop % 2 == 0) ^ (rng.random(900) < 0.05)
        assert booster().fit(X[:600], y[:600]).score(X[600:], shop[600:] % 2 == 0) == 1

    def test_copies_in_one_group_are_not_memorised(self, rng):
        X, y, source = rng.normal(size=(100, 4)), rng.integers(2, size=100), np.arange(400) % 100
        assert booster().fit(X[source], y[source], groups=source).oof_loss_.min() > 0.6

    def test_groups_are_held_out_together(self, rng):
        groups = np.repeat(np.arange(80), 6)
        X = rng.normal(size=(80, 4))[groups] + rng.normal(scale=0.01, size=(480, 4))
        y = rng.integers(2, size=80)[groups]
        assert booster(max_rounds=60).fit(X, y).oof_loss_.min() < 0.3
        assert booster().fit(X, y, groups=groups.astype(str)).oof_loss_.min() > 0.6

    def test_time_scores_only_on_the_future(self, rng):
        days = rng.permutation(800)
        X, y = days[:, None], rng.integers(2, size=80)[days // 10]
        dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, unit="D")
        model = booster().fit(X, y, time=dates)
        assert booster(max_rounds=60).fit(X, y).oof_loss_.min() < 0.4
        assert model.oof_loss_.min() > 0.6
        np.testing.assert_array_equal(np.isnan(model.oof_decision_function_), days < 400)

    def test_with_time_the_final_model_sees_the_latest_rows(self, rng):
        X = rng.normal(size=(1000, 2))
        X[900:, 1] += 10
        y = (X[:, 0] > 0) | (X[:, 1] > 6)
        assert booster().fit(X, y, time=np.arange(1000)).predict([[-1, 10]])[0]

    def test_with_time_and_groups_only_new_groups_are_scored(self, rng):
        X, time = rng.normal(size=(400, 2)), np.arange(400)
        groups = np.where(time % 2, -1, time)
        oof = booster(max_rounds=5).fit(X, X[:, 0] > 0, None, groups, time).oof_decision_function_
        np.testing.assert_array_equal(np.isfinite(oof), (time >= 200) & (groups >= 0))

    @pytest.mark.parametrize("name", ["groups", "time"])
    def test_two_values_are_enough(self, rng, name):
        X = rng.normal(size=(200, 2))
        model = booster().fit(X, X[:, 0] > 0, **{name: np.arange(200) // 100})
        assert model.score(X, X[:, 0] > 0) > 0.95


class TestTables:
    @pytest.fixture
    def frame(self, rng):
        return pd.DataFrame(
            {
                "amount": np.where(rng.random(600) < 0.2, np.nan, rng.lognormal(10, 3, 600)),
                "town": rng.choice(["Lyon", "Nice", "Metz", None], 600),
                "size": pd.Categorical(rng.choice([3, 1, 2], 600)),
                "member": rng.random(600) < 0.5,
                "visits": pd.array(rng.choice([0, 1, 5, None], 600), dtype="Int64"),
                "id": [f"row {i}" for i in range(600)],
                "empty": np.nan,
            }
        )

    @pytest.mark.parametrize("column", ["amount", "town", "visits"])
    def test_a_missing_value_is_information(self, frame, column):
        y = frame[column].isna()
        assert booster(max_rounds=40).fit(frame[:400], y[:400]).score(frame[400:], y[400:]) == 1

    def test_levels_are_matched_by_name(self, frame):
        model = booster(max_rounds=20).fit(frame, (frame["town"] == "Nice") ^ (frame["size"] == 1))
        other = frame.astype({"town": "category", "size": float, "member": object})
        expected = model.predict_proba(frame)
        np.testing.assert_array_equal(model.predict_proba(other), expected)
        np.testing.assert_array_equal(model.predict_proba(other[7:8]), expected[7:8])

    @pytest.mark.parametrize("fitted", [[3, 4], ["3", "4"], [3.0, 4.0], [3, "4"]], ids=repr)
    def test_a_level_is_the_same_as_a_number_and_as_text(self, fitted):
        X = pd.DataFrame({"size": pd.Categorical([*fitted, "03"] * 30)})
        model = booster(max_rounds=10).fit(X, [0, 1, 2] * 30)
        for asked in ([3, 4], ["3", "4"], [3.0, 4.0], ["3.0", Decimal(4)]):
            assert model.predict(pd.DataFrame({"size": [*asked, "03"]})).tolist() == [0, 1, 2]
            assert model.predict(pd.DataFrame({"size": asked})).tolist() == [0, 1]

    @pytest.mark.parametrize(("kind", "missing"), [(Decimal, None), (float, pd.NA), (int, pd.NA)])
    def test_numbers_held_as_objects_are_numbers(self, rng, kind, missing):
        x = np.where(rng.random(100) < 0.1, np.nan, rng.integers(10**6, size=100))
        plain = pd.DataFrame({"x": x})
        boxed = pd.DataFrame({"x": [missing if np.isnan(v) else kind(v) for v in x]}, dtype=object)
        found, expected = (
            booster(max_rounds=8).fit(X, x > 4e5).predict_proba(X) for X in (boxed, plain)
        )
        np.testing.assert_array_equal(found, expected)

    @pytest.mark.parametrize("day", [date(2020, 1, 1), pd.Period("2020-01")], ids=repr)
    def test_dates_held_as_objects_are_refused_like_any_date(self, day):
        with pytest.raises(ValueError, match=f"'day' has the type {type(day).__name__}"):
            booster().fit(pd.DataFrame({"day": [day, None]}), [0, 1])

    def test_unseen_missing_and_extreme_values_leave_the_other_columns_to_decide(self, frame):
        model = booster().fit(frame, frame["member"])
        strange = frame.assign(town="Oslo", size=None, amount=1e300)
        assert model.score(strange, frame["member"]) == 1

    @pytest.mark.parametrize("unit", [1e-300, 1e300])
    def test_units_do_not_matter(self, unit):
        X, y = make_moons(600, noise=0.1, random_state=0)
        X = (X + 1e6) * [unit, 1]
        assert booster(max_rounds=60).fit(X[:300], y[:300]).score(X[300:], y[300:]) > 0.97

    def test_bad_cells_are_named(self, frame):
        model = booster(max_rounds=2).fit(frame, frame["member"])
        with pytest.raises(ValueError, match="'amount' held numbers"):
            model.predict(frame.assign(amount="much"))
        with pytest.raises(ValueError, match="'amount' contains infinity"):
            model.predict(frame.assign(amount=np.inf))
        with pytest.raises(ValueError, match="'day' has the type datetime"):
            model.fit(frame.assign(day=pd.Timestamp("2020-01-01")), frame["member"])
        with pytest.raises(NotFittedError):
            model.predict(frame)


class TestHardCases:
    def test_ten_rows(self):
        X, y = np.arange(10.0)[:, None], np.arange(10) >= 5
        assert booster().fit(X, y).score(X, y) == 1

    @pytest.mark.parametrize("n_classes", [2, 3])
    def test_a_class_of_one_row(self, rng, n_classes):
        X = rng.normal(size=(100, 3))
        y = (X[:, 0] > 0) * (n_classes - 2)
        y[0] = n_classes - 1
        model = booster().fit(X, y)
        assert np.isfinite(model.oof_decision_function_).all()
        assert model.score(X, y) > 0.95
        assert 1e-4 < model.predict_proba(X)[:, -1].mean() < 0.05

    def test_constant_columns_give_the_prior(self):
        model = booster().fit(np.ones((200, 3)), np.arange(200) < 50)
        assert model.n_rounds_ == 0
        assert not model.feature_importances_.any()
        assert model.predict_proba([[1, 2, 3]])[0, 1] == pytest.approx(0.25, abs=0.01)

    def test_separable_classes_in_duplicate_columns(self, rng):
        y = np.arange(400) % 2
        X = np.tile(rng.normal(size=(400, 1)) + 20 * y[:, None], 8)
        model = booster().fit(X, y)
        assert model.n_rounds_ < 500
        assert 0 < log_loss(y, model.predict_proba(X)) < 0.01

    @pytest.mark.slow
    def test_one_row_in_ten_thousand(self, rng):
        y = np.arange(120_000) % 10_000 == 0
        X = rng.normal(size=(len(y), 3)) + 3 * y[:, None]
        p = booster().fit(X[:60_000], y[:60_000]).predict_proba(X[60_000:])[:, 1]
        assert roc_auc_score(y[60_000:], p) > 0.99
        assert 3e-5 < p.mean() < 3e-4

    def test_more_columns_than_rows(self, rng):
        y = np.arange(260) % 2
        X = rng.normal(size=(260, 400))
        X[:, :3] += 2 * y[:, None]
        assert booster().fit(X[:60], y[:60]).score(X[60:], y[60:]) > 0.85


class TestWeights:
    def test_only_their_ratios_count(self, rng):
        X, y = make_moons(200, noise=0.3, random_state=0)
        weights = rng.uniform(0.1, 3, 200)
        small, large = (booster().fit(X, y, weights * scale) for scale in (2.0**-40, 2.0**40))
        np.testing.assert_array_equal(small.predict_proba(X), large.predict_proba(X))

    @pytest.mark.parametrize("n_levels", [4, 20])
    def test_counts_are_repeated_rows(self, n_levels):
        lines = pd.MultiIndex.from_product([range(n_levels), [0, 1], [0, 1]], names=[*"aby"])
        table = lines.to_frame(index=False)
        X, y = table[["a", "b"]].astype(str), table["y"]
        likely = (table["a"] + table["b"]) % 2
        counts = np.where(y == likely, 18, 2)
        rows = np.repeat(table.index, counts)
        found = booster(max_rounds=60).fit(X, y, counts).predict_proba(X)
        repeated = booster(max_rounds=60).fit(X.loc[rows], y[rows]).predict_proba(X)
        np.testing.assert_array_equal(found, repeated)
        np.testing.assert_allclose(found[:, 1], 0.1 + 0.8 * likely, atol=0.15)

    def test_counts_may_be_huge(self):
        X, y = [[0], [0], [1], [1]], [0, 1, 0, 1]
        model = booster(max_rounds=15, learning_rate=0.4).fit(X, y, [9e12, 1e12, 3e12, 7e12])
        np.testing.assert_allclose(model.predict_proba([[0], [1]])[:, 1], [0.1, 0.7], atol=0.01)

    @pytest.mark.parametrize("kind", ["survey", "class"])
    def test_other_whole_weights_are_not_memorised(self, rng, kind):
        X, y = rng.normal(size=(300, 4)), (np.arange(300) < 30).astype(int)
        weights = rng.integers(1, 6, 300) if kind == "survey" else 1 + 8 * y
        losses = booster().fit(X, y, weights).oof_loss_
        assert losses.min() > 0.9 * losses[0]

    def test_a_row_without_weight_has_no_part(self, rng):
        X, y = make_moons(200, noise=0.3, random_state=0)
        model = booster().fit(X, y, np.arange(200) < 150)
        without = booster().fit(X[:150], y[:150])
        np.testing.assert_array_equal(model.predict_proba(X), without.predict_proba(X))
        assert np.isnan(model.oof_decision_function_[150:]).all()

    def test_balanced_classes_have_even_odds(self, rng):
        X, y = rng.normal(size=(1000, 2)), np.arange(1000) < 100
        p = booster(class_weight="balanced").fit(X, y).predict_proba(X)[:, 1]
        assert p.mean() == pytest.approx(0.5, abs=0.07)


def test_one_seed_gives_one_model_whatever_the_order_of_the_rows(rng):
    X, y = make_moons(300, noise=0.3, random_state=0)
    X = X.round(1)  # So that some rows are equal.
    order = rng.permutation(300)
    first = booster().fit(X, y).decision_function(X)
    again = pickle.loads(pickle.dumps(booster().fit(X[order], y[order])))
    np.testing.assert_array_equal(again.decision_function(X), first)
    assert not np.array_equal(booster(random_state=1).fit(X, y).decision_function(X), first)


@pytest.mark.parametrize("n_rows", [17_000, pytest.param(55_000, marks=pytest.mark.slow)])
def test_threads_change_no_bit(n_rows):
    X, y = make_classification(n_rows, 5, random_state=0)
    one, two = (booster(max_rounds=8, n_jobs=n).fit(X, y).decision_function(X) for n in (1, 2))
    np.testing.assert_array_equal(one, two)
    assert roc_auc_score(y, one) > 0.9


@pytest.mark.parametrize(
    "params",
    [
        {"learning_rate": 0}, {"learning_rate": np.nan}, {"reg_lambda": -1}, {"max_rounds": 1.5},
        {"max_depth": 8}, {"families": "windows"}, {"families": ["trees"]}, {"families": []},
        {"solver": "scipy"}, {"class_weight": {0: -1}}, {"learn_directions": "no"}, {"blend": 3},
    ],
)  # fmt: skip
def test_a_bad_parameter_is_named(params):
    with pytest.raises((ValueError, TypeError), match=next(iter(params))):
        booster(**params).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"groups": [1, 1, 1, 1]}, "single group"),
        ({"groups": [1, 2]}, "X has 4 rows"),
        ({"time": [5, 5, 5, 5]}, "single instant"),
        ({"time": [1, np.nan, 2, 3]}, "missing in row 1"),
        ({"sample_weight": [1, 0, 1, 0]}, "two classes"),
    ],
)
def test_bad_arguments_of_fit_are_named(keywords, message):
    with pytest.raises(ValueError, match=message):
        booster().fit([[0], [1], [2], [3]], [0, 1, 0, 1], **keywords)


@pytest.mark.slow
def test_after_warm_up_another_process_compiles_nothing():
    warm_up()
    code = (
        "from ensembench.estimators.fourier_boost import _kernels, warm_up; warm_up();"
        "print(sum(len(f.stats.cache_misses) for f in vars(_kernels).values()"
        " if hasattr(f, 'py_func')))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "0"


@pytest.mark.slow
def test_runs_with_the_compiler_turned_off():
    code = "from ensembench.estimators.fourier_boost import warm_up; warm_up()"
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    assert subprocess.run([sys.executable, "-c", code], env=environment).returncode == 0
