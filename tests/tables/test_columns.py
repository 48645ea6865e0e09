"""Types of columns, at training and at predict time."""

import io

import numpy as np
import pandas as pd
import pytest

from ensembench.core.errors import InputError
from ensembench.tables.conform import conform
from ensembench.tables.typed import read_table

nan = np.nan


def assert_values(column, expected):
    pd.testing.assert_series_equal(column, pd.Series(expected), check_names=False, check_exact=True)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "?", "NA", "None", "-", "2"], [1, nan, nan, nan, nan, 2]),
        (["EU", "NA", "None", "?"], ["EU", "NA", "None", nan]),
        (["7%", "12.5 %", "0"], [0.07, 0.125, 0]),
        (["1 month", "36 months"], [1.0, 36.0]),
        (["1,23,456", "7"], [123456.0, 7.0]),
        (["１２．５", "3"], [12.5, 3]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["0,123", "2,345"], [0.123, 2.345]),
        (["1.234", "2.345.678"], [1234.0, 2345678.0]),
        (["1_000", "2_000"], ["1_000", "2_000"]),
        (["10-19", "20-29"], ["10-19", "20-29"]),
        (["1st", "2nd", "3rd", "3rd"], ["1st", "2nd", "3rd", "3rd"]),
        (["Inf", "Sup", "Sup", "Lat"], ["Inf", "Sup", "Sup", "Lat"]),
        (["TRUE", "False", "true"], ["true", "false", "true"]),
        (["male", "Male", "Male", "female"], ["Male", "Male", "Male", "female"]),
        (["2", "3.0", "5more", "5more"], ["2", "3", "5more", "5more"]),
    ],
)
def test_types(read_column, cells, expected):
    assert_values(read_column(cells).X["x"], expected)


@pytest.mark.parametrize(
    ("cells", "separator"),
    [(["1,234", "12"], "\t"), (["1.234", "2.345"], ";"), (["1.200", "950"], "\t")],
)
def test_an_ambiguous_mark_is_asked_for(read_column, cells, separator):
    with pytest.raises(InputError, match=r"column 'x', row 2.*ambiguous.*`decimal.*--decimal"):
        read_column(cells, separator)
    point, comma = (read_column(cells, separator, decimal=mark).X["x"][0] for mark in ".,")
    assert sorted([point, comma]) == [
        float(cells[0].replace(",", ".")),
        int(cells[0][0] + cells[0][2:]),
    ]


def test_another_column_settles_the_mark(read):
    assert read("a;b;label\n1.234;0,5;0\n950;2;1\n").dataset.X["a"].tolist() == [1234, 950]
    assert read("a;b;label\n1.234;0.5;0\n950;2;1\n").dataset.X["a"].tolist() == [1.234, 950]


def test_one_mistyped_comma_does_not_make_thousands(read_column):
    with pytest.raises(InputError, match="column 'x'"):
        read_column(["1.234", "2.345", "3.456", "3,5"])


@pytest.mark.parametrize("word", ["about 12", "<5", "12 kg", "1O"])
def test_a_stray_word_is_missing_and_reported(read_column, word):
    dataset = read_column(["3", word, "4.5", "6"])
    assert_values(dataset.X["x"], [3, nan, 4.5, 6])
    assert f"{word!r} in row 3" in dataset.caveats[0]


def test_a_frequent_word_among_many_numbers_is_missing(read_column):
    dataset = read_column([*range(15), *["not measured"] * 20])
    assert_values(dataset.X["x"], [*range(15), *[nan] * 20])
    assert "'not measured'" in dataset.caveats[0]


def test_numbers_read_as_categories_are_reported(read_column):
    assert "mixes numbers with words" in read_column(["0", "1", "2", "3+", "3+"]).caveats[0]


def test_options_decide_a_type(read_column):
    assert_values(
        read_column(["01", "1", "Aa", "AA"], categorical="x").X["x"], ["01", "1", "Aa", "AA"]
    )
    assert_values(
        read_column(["5", "-999.0", "refused"], missing=[-999, "Refused"]).X["x"], [5, nan, nan]
    )


@pytest.mark.parametrize(
    "date",
    ["2024-01-31", "31/01/2024", "1/31/24", "31.01.2024", "31 Jan 2024", "2024-01-31T08:00Z"],
)
def test_a_date_is_left_out_and_reported(read, date):
    text = f"x,seen,label\n1,{date},0\n2,{date},1\n"
    dataset = read(text, positive=1).dataset
    assert list(dataset.X) == ["x"]
    assert "'seen' for holding dates" in dataset.caveats[0]
    assert list(read(text, categorical="seen").dataset.X) == ["x", "seen"]


def test_a_table_of_scores(tmp_path):
    path = tmp_path / "scores.csv"
    path.write_text(
        "Accuracy\n;forest;boost;svm\n31;0,9;;\nNA;0,8;0,75;\nIris;0,7;-;\nMean;0,8;0,75;\n"
    )
    table = read_table(path)
    expected = {
        "column 1": ["31", "NA", "Iris"],
        "forest": [0.9, 0.8, 0.7],
        "boost": [nan, 0.75, nan],
        "svm": nan,
    }
    pd.testing.assert_frame_equal(table, pd.DataFrame(expected), check_exact=True)
    assert table.attrs["rows"] == [3, 4, 5]
    assert table.attrs["caveats"] == ("Skipped row 6 as a summary ('Mean').",)
    path.write_text("set,a,b\nx,1,2\ny,oops,3\nz,4,5\n")
    with pytest.raises(InputError, match="column 'a', row 3: 'oops'"):
        read_table(path)


def test_rows_read_by_pandas_conform_to_training(read):
    text = (
        "size ,code,region,member,pay,label\n"
        '1.5,01, EU,TRUE,"1,200.50",0\n?,2,NA,FALSE,30,1\n3,,eu ,TRUE,-999,0\n4,2,?,FALSE,7,1\n'
    )
    X = read(text, categorical="code", missing=-999).dataset.X
    levels = {name: sorted(X[name].dropna()) for name in ("code", "region", "member")}
    raw = pd.read_csv(io.StringIO(text))
    for rows in ([0, 1, 2, 3], [1], [2], [3], []):
        conformed = conform(raw.iloc[rows, ::-1], list(X), levels, missing=["-999"])
        pd.testing.assert_frame_equal(conformed, X.iloc[rows], check_exact=True)
    pd.testing.assert_frame_equal(conform(X, list(X), levels), X)


def test_faults_at_predict_time():
    with pytest.raises(InputError, match="column named 'b'"):
        conform(pd.DataFrame({"a": [1]}), ["a", "b"], {})
    with pytest.raises(InputError, match="row 2: 'inf' is infinite"):
        conform(pd.DataFrame({"a": [1, np.inf]}), ["a"], {})
    with pytest.warns(UserWarning, match="'soon' is no number"):
        conformed = conform(pd.DataFrame({"a": ["soon"], "b": ["new"]}), ["a", "b"], {"b": ["old"]})
    assert_values(conformed["a"], [nan])
    assert_values(conformed["b"], ["new"])
