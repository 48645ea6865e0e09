"""The committed forest against the AutoML Benchmark's, and the cause of the one gap."""

from pathlib import Path

import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold, cross_val_score

from ensembench import load_dataset, load_results

ROOT = Path(__file__).parent.parent
THEIRS = pd.read_csv(ROOT / "data" / "published" / "amlb-forest.csv", index_col=0)


def ours(metric):
    return load_results(ROOT / "results" / "amlb_forest").scores.groupby("dataset")[metric].mean()


@pytest.mark.parametrize(
    ("metric", "column", "apart"),
    [("accuracy", "acc", []), ("roc_auc", "auc", []), ("log_loss", "logloss", ["car4"])],
)
def test_our_forest_is_within_two_standard_deviations(metric, column, apart):
    theirs = THEIRS[[f"{column}_mean", f"{column}_std"]].dropna()
    gaps = (ours(metric)[theirs.index] - theirs[f"{column}_mean"]).abs()
    assert list(theirs.index[~(gaps <= 2 * theirs[f"{column}_std"])]) == apart


@pytest.mark.slow
def test_the_gap_on_car4_is_the_encoding():
    car = load_dataset("car4")

    def loss(X):
        folds = StratifiedKFold(10, shuffle=True, random_state=0)
        forest = RandomForestClassifier(200, random_state=0)
        return -cross_val_score(forest, X, car.y, cv=folds, scoring="neg_log_loss").mean()

    codes = car.X.apply(lambda column: column.astype("category").cat.codes)
    published, spread = THEIRS.loc["car4", ["logloss_mean", "logloss_std"]]
    assert loss(pd.get_dummies(car.X)) == pytest.approx(ours("log_loss")["car4"], abs=spread / 2)
    assert loss(codes) == pytest.approx(published, abs=spread / 2)
