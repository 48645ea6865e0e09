"""What a format declares is not guessed again from the text."""

import datetime
import io
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest
from sklearn.datasets import dump_svmlight_file

from ensembench.core.errors import InputError
from ensembench.datasets.sources import CatalogueSource, load_source


def parquet(**columns):
    pyarrow.parquet.write_table(pyarrow.table(columns), saved := io.BytesIO())
    return saved.getvalue()


def test_parquet(read):
    dataset = read(
        parquet(
            price=[Decimal("1.987"), Decimal("2.000")],
            share=["0,5", "1,5"],
            zone=pyarrow.array([10, 20]).dictionary_encode(),
            wait=[datetime.timedelta(minutes=2), datetime.timedelta(milliseconds=500)],
            postcode=["00100", "20100"],
            until=[datetime.date(9999, 12, 31)] * 2,
            label=pyarrow.array([Decimal(0), Decimal(1)], pyarrow.decimal128(38, 18)),
        )
    ).dataset
    assert dataset.X.to_dict("list") == {
        "price": [1.987, 2],
        "share": [0.5, 1.5],
        "zone": ["10", "20"],
        "wait": [120, 0.5],
        "postcode": ["00100", "20100"],
    }
    assert dataset.labels == ("0", "1")


def test_an_integer_categorical_of_pandas(read):
    frame = pd.DataFrame({"zone": pd.Categorical([3, None, 10]), "label": [0, 1, 0]})
    assert read(frame.to_parquet()).dataset.X["zone"].fillna("").tolist() == ["3", "", "10"]


ARFF = """@relation r
@attribute postcode string
@attribute weight real [0, 1000]
@attribute seen date "MMM d 'of' yyyy"
@attribute label {no,yes}
@data
00100,1.200,'Feb 1 of 2024',no
20100,950,'Jan 2 of 2024',yes
<null>,<null>,<null>,<null>
"""


def test_arff(read):
    dataset = read(ARFF).dataset
    assert dataset.X.to_dict("list") == {
        "postcode": ["00100", "20100"],
        "weight": [1.2, 950],
        "seen": [pd.Timestamp("2024-02-01"), pd.Timestamp("2024-01-02")],
    }
    assert "1 row with no label in column 'label': row 9" in dataset.caveats[0]
    assert read(ARFF, time="seen").dataset.times.tolist() == [1, 0]
    with pytest.raises(InputError, match=r"row 8: 'Jan of 2024' does not fit"):
        read(ARFF.replace("Jan 2", "Jan"), time="seen")


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm(read, zero_based):
    X, y = np.array([[0.5, 0, -1], [0, 0, 0], [1e-5, 2, 0]]), [1, -1, -1]
    dump_svmlight_file(X, y, saved := io.BytesIO(), zero_based=zero_based, comment="made up")
    dataset = read(saved.getvalue(), target="y").dataset
    assert list(dataset.X) == [f"x{index + (not zero_based)}" for index in range(3)]
    np.testing.assert_array_equal(dataset.X, X)
    assert (dataset.labels, dataset.y.tolist()) == (("-1", "1"), [1, 0, 0])


def with_formulas(*results):
    book = openpyxl.Workbook()
    book.active.append(["x", "double", "label"])
    for number in range(len(results)):
        book.active.append([number, f"=A{number + 2}*2", number % 2])
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(patched := io.BytesIO(), "w") as new:
        for name in old.namelist():
            content = old.read(name).replace(b"<v></v>", b"<v />").replace(b"<v/>", b"<v />")
            for result in results:
                content = content.replace(b"<v />", b"<v>%d</v>" % result, 1)
            new.writestr(name, content)
    return patched.getvalue()


def test_formulas_saved_as_zero(read):
    [caveat] = read(with_formulas(0, 0, 0), positive=1).dataset.caveats
    assert "Every formula in B2:B4 has 0" in caveat
    dataset = read(with_formulas(0, 2, 4), positive=1).dataset
    assert (dataset.X["double"].tolist(), dataset.caveats) == ([0, 2, 4], ())


def test_a_bundled_table_without_some_columns(tmp_path):
    whole = load_source(CatalogueSource(catalogue="wine"), tmp_path)
    first, *rest = whole.X
    dataset = load_source(CatalogueSource(catalogue="wine", drop=first), tmp_path)
    assert (list(dataset.X), dataset.caveats[-1]) == (rest, f"Left out: {first}.")
    for drop, message in (("nope", "no column 'nope'"), (list(whole.X), "leaves no column")):
        with pytest.raises(InputError, match=message):
            load_source(CatalogueSource(catalogue="wine", drop=drop), tmp_path)
