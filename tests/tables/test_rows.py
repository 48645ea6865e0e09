"""Files of rows to predict."""

import gzip
import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from ensembench.core.errors import InputError
from ensembench.tables import limits
from ensembench.tables.new_rows import read_rows
from ensembench.tables.schema import ColumnSchema, Schema

CITY = ColumnSchema("city", "category", levels=("007", "Lyon", "NA"))


def schema(columns=("x", "city"), **notation):
    return Schema(
        tuple(CITY if n == "city" else ColumnSchema(n, "number", **notation) for n in columns)
    )


@pytest.fixture
def load(tmp_path):
    def load(content, columns=("x", "city"), notation=None, **options):
        path = tmp_path / "new.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_rows(path, schema(columns, **notation or {}), **options))

    return load


def test_one_row_with_no_target(load):
    [chunk] = load('ID,City,X,note\n007,LYON,1.50,"a,  b"\n', keep=["id", "x", "note"])
    assert chunk.X.to_dict("index") == {2: {"x": 1.5, "city": "Lyon"}}
    assert chunk.kept.to_dict("index") == {2: {"id": "007", "x": "1.50", "note": "a,  b"}}


def empty(save):
    save(pd.DataFrame({"x": [], "city": []}), saved := io.BytesIO(), index=False)
    return saved.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "x,city\n",
        "city;x",
        "@relation r\n@attribute x real\n@attribute city string\n@data\n",
        empty(pd.DataFrame.to_parquet),
        empty(pd.DataFrame.to_excel),
    ],
    ids=range(5),
)
def test_a_header_alone(load, content):
    assert load(content) == []
    with pytest.raises(InputError, match="column named 'age'"):
        load(content, ["x", "age"])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("z,town\n1,a\n", {}, r"new\.csv needs exactly one column named 'x', 'city'"),
        ("x,city\n1,a\n", {"keep": ["id"]}, "no column 'id', given as `keep`"),
        ("x,city\n1,a\ninf,b\n", {}, "row 3: 'inf' is infinite"),
        ("x;city\n1.234;a\n", {}, "row 2.*ambiguous.*--decimal"),
        ("", {}, "is empty"),
    ],
)
def test_refusals(load, content, options, message):
    with pytest.raises(InputError, match=message):
        load(content, **options)


def test_a_single_column(load):
    assert load("x\n1,5\n2,25\n", ["x"])[0].X["x"].tolist() == [1.5, 2.25]
    cities = ["Lyon", "Le Mans", "St Malo"]
    assert load("\n".join(["city", *cities]), ["city"])[0].X["city"].tolist() == cities


def test_no_row_is_lost_in_silence(load):
    [chunk] = load("id,x,city\nA,1,Lyon\n,,\n\nB,2,NA\nC,,\nD,,\n,,\n", keep=["id"])
    assert chunk.kept["id"].tolist() == ["A", "B", "C", "D"]
    assert chunk.notes == ("Skipped 1 row with no value at all.",)


def test_libsvm_rows_may_leave_out_the_last_feature(load):
    assert load("0 1:2.5\n", ["x1", "x2"])[0].X.to_numpy().tolist() == [[2.5, 0]]


@pytest.mark.parametrize("cells", [3, 21, 10_000])
def test_the_cuts_change_nothing(load, monkeypatch, cells):
    """With no saved notation: the first rows tell it, and words among numbers are missing."""
    monkeypatch.setattr(limits, "PIECE_CELLS", cells)
    lines = ["1.234\t9 kg\t"] * 15 + ["soon\t5 kg\tNA", "2\t7 kg\t7", "3\t2 lb\tNice"] * 5
    text = "\n".join(["x\tmass\tcity", "0,5\t1 kg\tlyon", *lines, "Total\t99\t"])
    chunks = load(text, ["x", "mass", "city"], {"unit": None})
    X = pd.concat([chunk.X for chunk in chunks]).fillna({"x": -1, "mass": -1, "city": ""})
    assert X.to_numpy().tolist() == [
        [0.5, 1, "Lyon"],
        *[[1234, 9, ""]] * 15,
        *[[-1, 5, "NA"], [2, 7, "007"], [3, -1, "Nice"]] * 5,
    ]
    assert X.index.tolist() == list(range(2, 33))
    skipped, soon, pounds = chunks[-1].notes
    assert "row 33 as a summary" in skipped
    assert "row 18: 'soon' is no number, so it is missing. The column has 4 more" in soon
    assert "row 20: '2 lb'" in pounds
    assert (len(chunks) > 1) == (cells < 100)


@pytest.mark.parametrize("kind", ["csv", "gzip", "parquet"])
def test_the_limits_of_a_training_table_do_not_apply(load, monkeypatch, kind):
    for limit, value in (("MOST_BYTES", 50), ("MOST_ROWS", 5), ("PIECE_CELLS", 40)):
        monkeypatch.setattr(limits, limit, value)
    frame = pd.DataFrame({"x": np.arange(100.0), "city": "Lyon"}, pd.RangeIndex(5, 105, name="id"))
    text = frame.to_csv().encode()
    content = {"csv": text, "gzip": gzip.compress(text), "parquet": frame.to_parquet()}[kind]
    chunks = load(content, keep=["id"])
    assert max(len(chunk.X) for chunk in chunks) < 30
    assert pd.concat([chunk.X for chunk in chunks])["x"].tolist() == list(range(100))
    assert [cell for chunk in chunks for cell in chunk.kept["id"]] == list(map(str, range(5, 105)))


@pytest.mark.slow
def test_memory_does_not_grow_with_the_file(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "PIECE_CELLS", 2000)
    monkeypatch.setattr("ensembench.tables.body._RECENT_CELLS", 0)

    def peak(n_rows):
        path = tmp_path / "long.csv"
        path.write_text("x,city\n" + "".join(f"{n}.5,{'c' * 200}{n}\n" for n in range(n_rows)))
        tracemalloc.start()
        try:
            assert sum(len(chunk.X) for chunk in read_rows(path, schema())) == n_rows
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(16_000) < 1.3 * peak(4_000)
