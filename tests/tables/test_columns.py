"""The role and the values of each column of a training table."""

import numpy as np
import pandas as pd
import pytest

from ensembench.core.errors import InputError
from ensembench.tables.columns import SchemaInferrer
from ensembench.tables.raw import RawTable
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
        (["123.4 m2", "80 m²", "7m2"], [123.4, 80, 7]),
        (["1,200.5 sq ft", "80 sq ft"], [1200.5, 80]),
        (["22 kg/m2", "31 kg/m2"], [22.0, 31.0]),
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
        (["Aa", "AA", "aa"] * 3, ["Aa", "AA", "aa"] * 3),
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


def test_missing_codes_of_stata_and_sas(read_column):
    assert_values(
        read_column([".a", "3", ".Z", "4", "._", ".a"]).X["x"], [nan, 3, nan, 4, nan, nan]
    )
    assert_values(read_column([".c", ".py", ".h", ".c"]).X["x"], [".c", ".py", ".h", ".c"])


SENTENCES = [
    f"the {a} was rather {b}" for a in ("room", "bed", "tea", "bill") for b in ("hot", "old", "big")
]


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("x", ["00100", "20100", "00100"], "category"),
        ("hour", ["08", "13", "09"], "number"),
        ("zipCode", ["98178", "98125", "98028"], "category"),
        ("store_id", ["3", "8", "12"] * 2, "category"),
        ("version", ["1.9", "1.10", "2.1"], "category"),
        ("x", ["1.1", "1.9", "1.10"], "category"),
        ("x", ["1.5", "1.50", "2.25"], "number"),
        ("x", ["1", "1,3", "2,3", "2,4", "3"], "list"),
        ("x", ["3,1,2", "1,2", "2", "3"], "list"),
        ("x", ["Mon, Tue", "Tue", "Tue, Wed", "Wed"], "list"),
        ("x", ["a|b", "b|c", "c", "a"], "list"),
        ("x", ["1,5", "2,5", "3,5", "4,5", "5"], "number"),
        ("x", ["1,3", "3,1", "2,3", "1,2", "2"], "number"),
        ("x", ["1,3", "1,7", "2,3", "2,7", "1", "2"], "number"),
        ("x", ["1,200,300", "1,300,200", "200", "300", "1"], "number"),
        ("x", ["Lyon, FR", "Nice, FR", "Bonn, DE", "Lyon, FR"], "category"),
        ("x", SENTENCES, "text"),
        ("x", SENTENCES * 9, "category"),
        ("x", [f"房间很干净服务也很好{chr(0x4E00 + n)}" for n in range(12)], "text"),
        ("x", ["2013.1", "2013.5", "2014.3"], "number"),
        ("x", ["1.2.3", "1.2.4", "2.0.1"], "category"),
        ("x", ["May", "June", "May 5"], "category"),
        ("created_at", ["1700000000", "1700000500"], "date"),
        ("volume", ["1700000000", "1700000500"], "number"),
    ],
    ids=lambda each: each[0][:12] if isinstance(each, list) else each,
)
def test_roles(name, cells, role):
    table = RawTable("table", {name: np.array(cells, dtype=object)}, np.arange(len(cells)))
    assert SchemaInferrer(table).columns([name])[name].schema.role == role


def test_a_list_is_its_sorted_options(read_column):
    dataset = read_column(["Tue; Mon", "mon", "", "Mon;Wed, late", "Wed, late", "Tue"])
    assert_values(dataset.X["x"], ["Mon,Tue", "Mon", nan, "Mon,Wed; late", "Wed; late", "Tue"])
    assert dataset.schema.columns[0].levels == ("Mon", "Tue", "Wed; late")


def test_text_as_asked(read_column):
    assert read_column(["good", "bad"], text="x").schema.roles["x"] == "text"
    assert read_column(SENTENCES, categorical="x").schema.roles["x"] == "category"
    with pytest.raises(InputError, match="both in `text`"):
        read_column(["good", "bad"], text="x", categorical="x")


def test_as_is_has_numbers_and_categories_alone(read):
    columns = {
        "day": ["2024-01-31"] * 12,
        "month": ["2024m1"] * 12,
        "zip": ["00100", "20100", "30100"] * 4,
        "days": ["1,3", "2,3", "2,4"] * 4,
        "likert": [".a", "1", "2"] * 4,
        "area": ["5 m2", "6 m2"] * 6,
        "comment": SENTENCES,
        "label": ["a", "A", "b"] * 4,
    }
    dataset = read(pd.DataFrame(columns).to_csv(index=False), as_is=True).dataset
    assert dataset.X.iloc[0].tolist() == ["2024m1", 100, 1.3, ".a", "5 m2", SENTENCES[0]]
    assert {column.role for column in dataset.schema.features} == {"number", "category"}
    assert dataset.labels == ("a", "b")
    assert any(
        "'day', for holding dates" in each and "--time day" in each for each in dataset.caveats
    )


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
