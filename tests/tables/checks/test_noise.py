"""The checks read the target, so they must not be able to make noise look learnable."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.neighbors import KNeighborsRegressor

from ensembench.tables.checks import check

N = 300


def noise(seed):
    """Columns that tempt every check, the last 60 rows being copies."""
    rng = np.random.default_rng(seed)
    person = rng.integers(60, size=N)
    X = pd.DataFrame(
        {
            "person_id": person,
            "age": rng.integers(20, 80, 60)[person],
            "height": rng.normal(size=60)[person],
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(365, size=N), "D"),
            "x": rng.normal(size=N),
        }
    )
    origin = np.r_[:N, :60]
    return X.iloc[origin].assign(line=np.arange(N + 60)), rng.normal(size=N)[origin]


def nearest_neighbour(dataset):
    """Held-out predictions of a model that gains from any leak."""
    X = dataset.X.select_dtypes("number")
    model, folds = KNeighborsRegressor(1), GroupKFold(3, shuffle=True, random_state=0)
    return cross_val_predict(model, X, dataset.y, groups=dataset.groups, cv=folds)


@pytest.mark.parametrize("classes", [True, False])
def test_noise_stays_at_chance(table, classes):
    scores = []
    for seed in range(8):
        X, y = noise(seed)
        checked = check(table(X, y > 0.5 if classes else y))
        assert [finding.kind for finding in checked.findings] == ["id", "copies"]
        score = roc_auc_score if classes else r2_score
        scores.append(score(checked.y, nearest_neighbour(checked)))
    # Another row's noise as the prediction doubles the squared error.
    chance, margin = (0.5, 0.03) if classes else (-1, 0.15)
    assert np.mean(scores) == pytest.approx(chance, abs=margin)


@pytest.mark.parametrize("rows", [2, 5, 21, 70])
@pytest.mark.parametrize("classes", [2, 7, 0])
def test_any_small_table_keeps_a_feature_and_gives_the_same_answer_twice(table, rng, rows, classes):
    y = np.arange(rows) % classes if classes else np.arange(rows) // 2 * 1.0
    X = {
        "user_id": np.arange(rows) // 2,
        "empty": np.full(rows, np.nan),
        "constant": ["a"] * rows,
        "day": pd.date_range("2024-01-01", periods=rows).where(rng.random(rows) < 0.97),
    }
    first, second = check(table(X, y)), check(table(X, y))
    assert first.X.shape[1] > 0
    assert first.findings == second.findings
