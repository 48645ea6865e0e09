import numpy as np
import pandas as pd
import pytest

from ensembench.tables.dataset import Dataset
from ensembench.tables.schema import Schema


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def table():
    """Makes a dataset of some columns. A float target is a quantity, and any other is classes."""

    def make(columns, y, **given):
        X, y = pd.DataFrame(columns), np.asarray(y)
        X = X.astype(dict.fromkeys(X.select_dtypes(["number", "bool"]), float))
        labels = ()
        if y.dtype.kind != "f":
            values, y = np.unique(y, return_inverse=True)
            labels = tuple(map(str, values))
        return Dataset("table", X, y, labels, **{"schema": Schema.of(X)} | given)

    return make
