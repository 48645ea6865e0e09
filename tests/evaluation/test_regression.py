from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from tasks import regressor

from ensembench.evaluation.ensemble import combine
from ensembench.evaluation.final import Pick, fit_final
from ensembench.evaluation.recipe import CodedTable, Search
from ensembench.evaluation.trials import run_trial
from ensembench.evaluation.tuners import tuner_of
from ensembench.models.fitted import Query
from ensembench.models.reference import ENSEMBLE

RANDOM = np.random.default_rng(0)
X = RANDOM.random((400, 3))
PRICES = 1e6 * (np.sin(3 * X[:, 0]) + X[:, 1] + X[:, 1] * RANDOM.normal(0, 0.3, 400)) + 0.5
DATA = CodedTable(X, PRICES, n_classes=0)
TRAIN, TEST = SPLIT = np.arange(100, 400), np.arange(100)


GRID = regressor("knn", grid={"n_neighbors": [1, 8, 60]})
SEARCH = regressor("tree", search=Search(2, {"max_depth": [3, 4]}))


def cell(recipe, data=DATA):
    return tuner_of(recipe).evaluate(data, SPLIT, 7)


def test_a_grid_is_tuned_and_scored_as_by_scikit_learn():
    search = GridSearchCV(
        make_pipeline(StandardScaler(), KNeighborsRegressor()),
        {"kneighborsregressor__n_neighbors": [1, 8, 60]},
        scoring="neg_root_mean_squared_error",
        cv=KFold(3, shuffle=True, random_state=7),
    ).fit(X[TRAIN], PRICES[TRAIN])
    outcome, y, values = cell(GRID), PRICES[TEST], search.predict(X[TEST])
    expected = -search.cv_results_["mean_test_score"]
    assert [each.mean for each in outcome.inner] == pytest.approx(expected)
    lower, upper = outcome.test.prediction.interval.T
    assert outcome.metrics == pytest.approx(
        {
            "rmse": root_mean_squared_error(y, values),
            "mae": mean_absolute_error(y, values),
            "r2": r2_score(y, values),
            "coverage": np.mean((lower <= y) & (y <= upper)),
            "width": np.mean(upper - lower),
        }
    )
    mean, median = (np.full(100, of(PRICES[TRAIN])) for of in (np.mean, np.median))
    assert outcome.baseline["rmse"] == pytest.approx(root_mean_squared_error(y, mean))
    assert outcome.baseline["mae"] == pytest.approx(mean_absolute_error(y, median))
    sizes, _, widths = np.transpose(outcome.coverage_by_size)
    assert (np.diff(sizes) > 0).all()
    assert widths[2] > widths[0]


@pytest.mark.parametrize("ours", [regressor("linear"), SEARCH], ids=["untuned", "search"])
@pytest.mark.parametrize("structure", ["none", "groups", "times"])
def test_intervals_never_see_the_test_rows_and_the_final_model_gives_the_same(ours, structure):
    data = DATA if structure == "none" else replace(DATA, **{structure: -(np.arange(400) // 4)})
    outcome = cell(ours, data)
    spoilt = cell(ours, replace(data, y=np.append(np.zeros(100), PRICES[TRAIN])))
    assert spoilt.test.prediction.interval.tolist() == outcome.test.prediction.interval.tolist()
    final = fit_final(ours, [Pick(ours, outcome.params)], {}, data.take(TRAIN), 7)
    assert final.interval(Query(X[TEST])) == pytest.approx(outcome.test.prediction.interval)
    assert not final.has_probabilities
    assert np.ptp(final.interval(Query(X[TEST]), 0.5), axis=1).mean() < outcome.metrics["width"]


def test_the_ensemble_mixes_grids_and_trials_and_has_its_own_intervals():
    members = {"knn": cell(GRID), "tree": run_trial(SEARCH, {}, DATA, SPLIT, 7)}
    outcome = combine(regressor(ENSEMBLE), members, DATA)
    weights = outcome.params
    mixed = sum(weights[name] * each.test.prediction.labels for name, each in members.items())
    assert outcome.test.prediction.labels == pytest.approx(mixed)
    picks = [Pick(GRID, members["knn"].params, weights["knn"]), Pick(SEARCH, {}, weights["tree"])]
    final = fit_final(regressor(ENSEMBLE), picks, {}, DATA.take(TRAIN), 7)
    assert final.interval(Query(X[TEST])) == pytest.approx(outcome.test.prediction.interval)


def test_on_pure_noise_no_model_beats_the_mean():
    noise = replace(DATA, y=np.random.default_rng(1).normal(size=400))
    for outcome in (cell(GRID, noise), cell(SEARCH, noise), cell(regressor("linear"), noise)):
        assert outcome.metrics["rmse"] > 0.98 * outcome.baseline["rmse"]


def test_whole_numbers_as_a_quantity_are_another_table_than_as_classes():
    y = np.arange(400) % 2
    assert CodedTable(X, y).checksum != CodedTable(X, y.astype(float), n_classes=0).checksum
