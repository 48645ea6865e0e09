"""YAML as people type and paste it."""

import pytest

from ensembench.config.document import as_number, parse
from ensembench.config.load import load_experiment


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ('"my\u00a0file−1.csv"', "my\u00a0file−1.csv"),
        ("'\u00a0−1\u00a0'", "\u00a0−1\u00a0"),
        ("“a\u00a0b”", "a\u00a0b"),
        ("|\n\u00a0\u00a0a\u00a0−\u00a0b\n", "a\u00a0−\u00a0b\n"),
        ("sales−2024.csv", "sales−2024.csv"),
        ("[−1,\u00a01e−3]", [-1, 0.001]),
        ("{use: mine.py:make, grid: {C: [1,2]}}", {"use": "mine.py:make", "grid": {"C": [1, 2]}}),
        ("{tree:, C:[1], knn:}", {"tree": None, "C": [1], "knn": None}),
    ],
)
def test_values(text, value):
    assert parse(f"key:\u00a0{text}", "file")[0] == {"key": value}


def test_a_quoted_number_with_a_minus_sign():
    assert as_number("2e−3") == 0.002


def test_an_empty_description(tmp_path):
    (tmp_path / "a.yaml").write_text("description:\ndatasets: [sonar]\nmodels: [tree]\n")
    assert load_experiment(tmp_path / "a.yaml").config.description == ""
