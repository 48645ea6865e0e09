"""New rows are read as the training table was, from a file and from a frame alike."""

import io

import numpy as np
import pandas as pd
import pytest

from ensembench.core.errors import InputError
from ensembench.tables.new_rows import apply_schema, read_rows
from ensembench.tables.schema import ColumnSchema, Schema

LOANS = pd.DataFrame(
    {
        "grade": ["Good", "Average", "good", "Poor", "Good"],
        "term": ["12 months", "1 month", "unknown", "36 months", "6 months"],
        "rate": ["5%", "12.5%", "7%", "", "-999"],
        "symptom": ["None", "N/A", "Mild", "", "Mild"],
        "branch": ["007", "012", "007", "110", "110"],
        "opened": ["03/02/2024", "25/01/2024", "01/03/2024", "", "02/03/2024"],
        "days": ["1,3", "2,3", "2,4", "3", "1"],
        "label": ["0", "1", "0", "1", "0"],
    }
)


@pytest.fixture
def loans(read):
    return read(LOANS.to_csv(index=False), missing=-999).dataset


@pytest.fixture
def from_file(tmp_path):
    def from_file(text, schema, **options):
        (tmp_path / "new.csv").write_text(text)
        [chunk] = read_rows(tmp_path / "new.csv", schema, **options)
        return chunk.X.reset_index(drop=True)

    return from_file


@pytest.mark.parametrize("rows", [[0, 1, 2, 3, 4], [0], [1], [2], [3], [4], [0, 3, 1]], ids=str)
def test_a_row_is_read_alike_whatever_the_other_rows(loans, from_file, rows):
    text = LOANS.iloc[rows, ::-1].drop(columns="label").to_csv(index=False)
    expected = loans.X.iloc[rows].reset_index(drop=True)
    frame = pd.read_csv(io.StringIO(text), keep_default_na=False)
    pd.testing.assert_frame_equal(from_file(text, loans.schema), expected, check_exact=True)
    pd.testing.assert_frame_equal(apply_schema(loans.schema, frame), expected, check_exact=True)


def test_no_rows(loans):
    pd.testing.assert_frame_equal(apply_schema(loans.schema, LOANS[:0]), loans.X[:0])


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("term", "3 years", "is in years, and the training table was in months"),
        ("term", "soon", "is no number.*--missing soon"),
        ("rate", "5", "has no percent sign"),
        ("rate", "5,5%", 'has another decimal mark.*--decimal ","'),
        ("opened", "01/25/2024", r"is no date as the training table wrote them \(day first\)"),
        ("opened", "2024-01-25T10:00Z", "has a time zone, and the training table had none"),
    ],
)
def test_another_notation_is_refused(loans, from_file, column, cell, message):
    text = LOANS[:1].assign(**{column: cell}).to_csv(index=False)
    with pytest.raises(InputError, match=f"column '{column}', row 2: '{cell}' {message}"):
        from_file(text, loans.schema)
    with pytest.raises(InputError, match=f"column '{column}', row 1: '{cell}' {message}"):
        apply_schema(loans.schema, pd.read_csv(io.StringIO(text), keep_default_na=False))


def test_values_that_need_no_notation(loans):
    rows = LOANS[:1].assign(term=36, rate=0, opened=pd.Timestamp("2024-05-06"), days=[[4, 1]])
    typed = apply_schema(loans.schema, rows.assign(grade="New", branch=7).set_index("grade"))
    assert typed.loc["New"].tolist() == [
        "New", 36, 0, "None", "007", pd.Timestamp("2024-05-06"), "1,4"
    ]  # fmt: skip


def test_a_last_row_that_begins_like_a_summary(loans, from_file, read):
    text = LOANS.iloc[[0, 3, 1]].to_csv(index=False)
    assert from_file(text, loans.schema)["grade"].tolist() == ["Good", "Poor", "Average"]
    training = "grade,x,label\nGood,1,no\nPoor,2,yes\nAverage,3,no\n"
    assert len(read(training).dataset.y) == 3


def test_words_that_pandas_makes_missing(loans):
    frame = pd.read_csv(io.StringIO(LOANS.to_csv(index=False)), dtype=str)
    with pytest.raises(InputError, match=r"'symptom', row 1 is NaN.*keep_default_na=False"):
        apply_schema(loans.schema, frame)
    unseen = apply_schema(loans.schema, LOANS[:1].assign(grade="N/A"))
    assert unseen["grade"].isna().all()


def test_thousands_set_apart_by_a_point(read, from_file):
    text = "pay\tarea\tlabel\n7.554\t111,4\t0\n1.148\t40\t1\n"
    schema, row = read(text).dataset.schema, "pay\tarea\n8.450\t80\n"
    assert from_file(row, schema)["pay"].tolist() == [8450]
    assert from_file(row, schema, decimal=".")["pay"].tolist() == [8.45]
    for options in ({}, {"dtype": str}, {"thousands": ".", "decimal": ","}):
        frame = pd.read_csv(io.StringIO(row), sep="\t", **options)
        assert apply_schema(schema, frame)["pay"].tolist() == [8450]
    wide = read(text.replace("1.148", "5")).dataset.schema
    with pytest.raises(InputError, match=r"row 1: 8.45 may be 8450.*thousands="):
        apply_schema(wide, pd.DataFrame({"pay": [8.45], "area": 80}))


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        (ColumnSchema("x", "category", levels=("1.1", "1.10")), 1.1, "could be any of"),
        (ColumnSchema("x", "date", date_format="year.month"), 2021.1, "January or October"),
        (ColumnSchema("x", "date"), "01/02/2024", "order of day and month open"),
        (ColumnSchema("x", "number", "."), np.inf, "is infinite"),
        (ColumnSchema("x", "number", "."), "5 kg", "is in kg, and the training table had no unit"),
        (ColumnSchema("y", "number", "."), 1, "column named 'y'"),
    ],
    ids=range(6),
)
def test_refusals_of_a_frame(column, cell, message):
    with pytest.raises(InputError, match=message):
        apply_schema(Schema((column,)), pd.DataFrame({"x": [cell]}))


def test_a_model_that_was_saved_with_no_notation():
    city = ColumnSchema("city", "category", unit=None, levels=("EU", "NA"))
    schema = Schema((ColumnSchema("x", "number", unit=None), city))
    frame = pd.DataFrame({"x": ["1.200 kg", "0,5 kg", "soon"], "city": ["eu", None, "new"]})
    with pytest.warns(UserWarning, match="row 3: 'soon' is no number, so it is missing"):
        typed = apply_schema(schema, frame)
    assert typed.fillna({"x": -1}).to_numpy().tolist() == [[1200, "EU"], [0.5, "NA"], [-1, "new"]]
