import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, Normalizer, OneHotEncoder, StandardScaler

from ensembench.core.errors import InputError
from ensembench.models import model
from ensembench.models.catalogue import CATALOGUE
from ensembench.models.preprocessing import Coding, Preprocessor

TABLE = pd.DataFrame(
    {
        "colour": ["red", "blue", None, "red", "green", "mauve", None],
        "size": [1.0, np.nan, 4.0, 9.0, 2.0, np.nan, 50.0],
        "constant": [3.0] * 7,
    }
)


@pytest.mark.parametrize(
    ("scale", "by_column", "by_row"),
    [
        ("standard", StandardScaler(), "passthrough"),
        ("minmax", MinMaxScaler(), "passthrough"),
        ("l2", "passthrough", Normalizer()),
        ("none", "passthrough", "passthrough"),
    ],
)
def test_matches_a_column_transformer_with_gaps_and_an_unseen_level(scale, by_column, by_row):
    numbers = make_pipeline(SimpleImputer(strategy="median"), by_column)
    words = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer((numbers, ["size", "constant"]), (words, ["colour"]))
    expected = make_pipeline(columns, by_row).fit(TABLE[:5]).transform(TABLE)
    coding = Coding.of(TABLE)
    X = coding.matrix(TABLE)
    np.testing.assert_allclose(
        Preprocessor(X[:5], coding.categorical, scale).transform(X), expected
    )


def test_a_column_with_no_training_value_becomes_zero():
    preprocessor = Preprocessor(np.array([[np.nan, 1.0], [np.nan, 3.0]]), (), "standard")
    assert preprocessor.transform(np.array([[np.nan, np.nan]])).tolist() == [[0.0, 0.0]]


def test_lightgbm_honours_native_names_and_subsample():
    built = CATALOGUE["lightgbm"].build({"min_data_in_leaf": 3, "bagging_fraction": 0.5}, 4, 1)
    assert (built.min_child_samples, built.subsample, built.subsample_freq) == (3, 0.5, 1)
    assert (built.random_state, built.n_jobs) == (4, 1)


def test_a_missing_openmp_library_is_explained(monkeypatch):
    def fail(name):
        raise OSError("libgomp.so.1: cannot open shared object file")

    monkeypatch.setattr(model, "import_module", fail)
    with pytest.raises(InputError, match="Install libgomp1"):
        model.import_library("lightgbm")
