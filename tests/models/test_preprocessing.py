import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, Normalizer, OneHotEncoder, StandardScaler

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
