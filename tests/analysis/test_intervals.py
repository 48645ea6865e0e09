import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_predict

from ensembench.analysis.intervals import fit_intervals
from ensembench.core.errors import InputError
from ensembench.core.prediction import HeldOut, Prediction


def drawn(rows, noise, seed, columns=4):
    random = np.random.default_rng(seed)
    X = random.random((rows, columns))
    X[:, 2] = random.integers(6, size=rows)
    return X, 10 * X[:, 0] - 20 + noise(X) * random.normal(size=rows)


def fitted(X, y, **more):
    folds = list(KFold(3).split(X))
    values = cross_val_predict(LinearRegression(), X, y, cv=folds)
    sizes = tuple(len(test) for _, test in folds)
    oof = HeldOut(np.arange(len(y)), y, Prediction.from_values(values), sizes)
    return LinearRegression().fit(X, y), fit_intervals(oof, X, **more)


def covered(interval, y):
    return (interval[:, 0] <= y) & (y <= interval[:, 1])


@pytest.mark.slow
@pytest.mark.parametrize("coverage", [0.5, 0.9, 0.99])
def test_with_even_noise_they_are_those_of_mapie(coverage):
    from mapie.regression import CrossConformalRegressor

    (X, y), (new, _) = (drawn(rows, lambda X: 1, seed) for seed, rows in enumerate([600, 20]))
    mapie = CrossConformalRegressor(LinearRegression(), coverage, method="base", cv=KFold(3))
    expected = mapie.fit_conformalize(X, y).predict_interval(new, aggregate_point_predictions=None)[
        1
    ]
    model, intervals = fitted(X, y)
    assert intervals(new, model.predict(new), coverage) == pytest.approx(expected[:, :, 0])


@pytest.mark.parametrize("column", [0, 1, 2])
def test_where_the_noise_grows_each_third_is_covered(column):
    """It grows with the prediction, with a column that the mean ignores, or with a category."""

    def place(X):
        return (X[:, 2] * 5 % 6 + X[:, 3] / 1e6) / 6 if column == 2 else X[:, column]

    (X, y), (new, truth) = (drawn(3000, lambda X: 0.1 + 2 * place(X), seed) for seed in (0, 1))
    model, intervals = fitted(X, y, categorical=[2])
    found = intervals(new, model.predict(new))
    thirds = np.array_split(np.argsort(place(new)), 3)
    coverage = [covered(found, truth)[rows].mean() for rows in thirds]
    assert coverage == pytest.approx([0.9] * 3, abs=0.05)
    assert np.ptp(found[thirds[2]], axis=1).mean() > 3 * np.ptp(found[thirds[0]], axis=1).mean()


def test_a_wide_table_of_noise_does_not_narrow_them():
    random, shares = np.random.default_rng(0), []
    for _ in range(10):
        X, y = random.normal(size=(600, 150)), random.standard_t(3, size=600)
        oof = HeldOut(np.arange(90), y[:90], Prediction.from_values(np.zeros(90)), (30, 30, 30))
        shares.append(covered(fit_intervals(oof, X)(X[90:], np.zeros(510)), y[90:]).mean())
    assert np.mean(shares) == pytest.approx(0.9, abs=0.03)


def test_a_target_that_was_never_negative_gets_no_negative_end():
    X, y = drawn(300, lambda X: 3, 0)
    model, intervals = fitted(X, np.maximum(y + 20, 0))
    assert intervals(X, np.maximum(model.predict(X), 0)).min() == 0


def test_a_perfect_model_and_missing_values_do_no_harm():
    X, y = drawn(30, lambda X: 0, 0)
    X[:, 1], X[::2, 3] = np.nan, np.nan
    oof = HeldOut(np.arange(30), y, Prediction.from_values(y), (10, 10, 10))
    assert fit_intervals(oof, X)(X, y).tolist() == np.column_stack([y, y]).tolist()


def test_a_coverage_that_the_rows_cannot_support_is_refused():
    X, y = drawn(99, lambda X: 1, 0)
    _, intervals = fitted(X, y)
    assert np.isfinite(intervals(X, y, 0.99)).all()
    with pytest.raises(InputError, match=r"99 rows, too few .* 0\.99 at most"):
        intervals(X, y, 0.995)
    with pytest.raises(InputError, match="between 0 and 1"):
        intervals(X, y, 90)
