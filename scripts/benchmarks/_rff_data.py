"""The data and the contenders of the RFF benchmarks."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.datasets import make_classification
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

from ensembench import RFFBoostClassifier, load_dataset

OURS = "RFF boosting"
SYNTHETIC = "Synthetic sets are make_classification(n_informative=10, random_state=0)."


class Split(NamedTuple):
    X: Any
    y: Any
    X_test: Any
    y_test: Any

    def accuracy(self, model: Any) -> float:
        return 100 * float(np.mean(model.predict(self.X_test) == self.y_test))


def bundled(name: str) -> tuple[Any, Any]:
    dataset = load_dataset(name)
    return pd.get_dummies(dataset.X).to_numpy(dtype=np.float64), np.asarray(dataset.y)


def synthetic(n_rows: int, n_features: int) -> tuple[Any, Any]:
    X, y = make_classification(n_rows, n_features, n_informative=10, random_state=0)
    return X, y


def holdout(X: Any, y: Any, seed: int = 0, test_size: float = 0.3) -> Split:
    """A stratified split, standardised on its training rows."""
    X, X_test, y, y_test = train_test_split(
        X, y, test_size=test_size, stratify=y, random_state=seed
    )
    scaler = StandardScaler().fit(X)
    return Split(scaler.transform(X), y, scaler.transform(X_test), y_test)


def models(seed: int = 0) -> dict[str, Any]:
    """100 rounds on one thread; the trees have depth 5."""
    shared = {"n_estimators": 100, "n_jobs": 1, "random_state": seed}
    return {
        OURS: RFFBoostClassifier(**shared),
        "SciPy solver": RFFBoostClassifier(solver="scipy", **shared),
        "LightGBM": LGBMClassifier(max_depth=5, force_col_wise=True, verbose=-1, **shared),
        "XGBoost": XGBClassifier(max_depth=5, **shared),
    }
