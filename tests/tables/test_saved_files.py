"""A table as people save it gives the values of the clean one."""

import gzip
import io
import json
import sys
import unicodedata
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ensembench.core.errors import InputError
from ensembench.core.text import decode
from ensembench.tables import limits
from ensembench.tables.frames import frame_bytes
from ensembench.tables.new_rows import read_rows
from ensembench.tables.numerals import parse_all
from ensembench.tables.schema import Schema

X = pd.DataFrame(
    {
        "age": [31.0, 47.0, np.nan, 25.0, 60.0, 38.0],
        "income": [1234.5, 1200300.25, 950.0, -4100.75, 0.1 + 0.2, 77000.0],
        "city": ["Zürich", "São Paulo", "Zürich", np.nan, "Lyon", "São Paulo"],
    }
)
Y = [0, 1, 0, 0, 1, 0]
FRAME = X.assign(label=["no", "yes", "no", "no", "yes", "no"])
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, *LINES = CLEAN.splitlines(keepends=True)
BODY = "".join(LINES)


def csv(frame=FRAME, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n", **options})


def grouped(thousands, decimal, sep):
    marks = str.maketrans({",": thousands, ".": decimal})
    return csv(FRAME.assign(income=[f"{v:,}".translate(marks) for v in X.income]), sep=sep)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def zipped(files):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return saved.getvalue()


ROWS = [list(FRAME), *FRAME.astype(object).where(FRAME.notna(), None).to_numpy().tolist()]
# A spreadsheet keeps 15 digits of a number, and all of a text.
ROWS[5][1] = repr(0.1 + 0.2)
ARFF = (
    "% Customers\n@RELATION c\n\n@attribute age numeric\n@attribute 'income' REAL % a year\n"
    "@attribute city {Zürich, 'São Paulo', Lyon}\n@attribute label {no,yes}\n@data\n"
)
SAVED = {
    "clean": CLEAN,
    "semicolons": csv(sep=";"),
    "tabs": csv(sep="\t"),
    "bars": csv(sep="|"),
    "spaces": csv(sep=" ", na_rep="?"),
    "decimal commas": csv(sep=";", decimal=","),
    "quoted decimal commas": csv(decimal=","),
    "thousands commas": grouped(",", ".", ","),
    "thousands points": csv(sep=";", decimal=",").replace("1200300", "1.200.300"),
    "thousands spaces": grouped("\u202f", ",", ";"),
    "thousands apostrophes": grouped("’", ".", ";"),
    "currency": csv(FRAME.assign(income=[f"${v:,}" if v > 0 else f"(${-v:,})" for v in X.income])),
    "minus sign": CLEAN.replace("-", "−"),
    "trailing minus": CLEAN.replace("-4100.75", "4100.75-"),
    "units": csv(FRAME.assign(income=[f"{v} kg" for v in X.income])),
    "exponents": csv(float_format="%.17E"),
    "NA among numbers": CLEAN.replace("\n,", "\nNA,"),
    "spreadsheet error": CLEAN.replace("\n,", "\n#DIV/0!,"),
    "question marks": csv(na_rep="?"),
    "all quoted": csv(quoting=1),
    "spaces around quotes": csv(quoting=1).replace('","', '" , "'),
    "stray spaces": CLEAN.replace(",", " ,\u00a0 ").replace("o P", "o  P"),
    "letter case": CLEAN.replace("label", "LABEL").replace("no\n", "No\n", 1),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "no final newline": CLEAN.rstrip(),
    "ctrl-z": CLEAN + "\x1a",
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "cp1252")},
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped({"data/": "", "data/t.csv": CLEAN, "__MACOSX/._t.csv": "x", "README.md": "x"}),
    "zipped xlsx": zipped({"t.xlsx": workbook(data=ROWS)}),
    "gzipped parquet": gzip.compress(FRAME.to_parquet()),
    "single quotes": csv(quoting=2, quotechar="'"),
    "single quotes on labels": CLEAN.replace("no\n", "'no'\n").replace("yes", "'yes'"),
    "R unquoted": csv(FRAME.set_axis(range(1, 7)), index=True, sep="\t").removeprefix("\t"),
    "tabbed arff": ARFF
    + csv(header=False, na_rep="?", sep="\t").replace("São Paulo", "'São Paulo'"),
    "sep line": "sep=;\n" + csv(sep=";"),
    "title": "Customers, 2024\n\n" + CLEAN,
    "padded title naming the target": "Label,,,\n,,,\n" + CLEAN,
    "comments": "# From: a, b, c\n# Rows: 6\n" + HEADER + "# checked\n" + BODY,
    "title with other separators": "North, south, west\n" + csv(sep=";", decimal=","),
    "group names": "Person,,Place,Label\n" + CLEAN,
    "units row": HEADER + "years,EUR,,yes/no\n" + BODY,
    "repeated header": HEADER + "".join(LINES[:3]) + HEADER + "".join(LINES[3:]),
    "totals": CLEAN + "Total,1275384.3,,2\n",
    "footnote": CLEAN + "\nSource: our own survey\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "empty rows": HEADER + "\n,,,\n  \n".join(LINES) + ",,,\n",
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "separator ends the rows only": HEADER + BODY.replace("\n", ",\n"),
    "pandas index": csv(index=True),
    "pandas index twice": csv(pd.read_csv(io.StringIO(csv(index=True)), dtype=str), index=True),
    "R row names": csv(index=True, quoting=1, sep=" ").removeprefix('"" '),
    "Qualtrics": HEADER
    + "How old?,Pay?,Town?,Left?\n"
    + ",".join(['"{""ImportId"":""QID1""}"'] * 4)
    + "\n"
    + BODY,
    "questions under the names": HEADER + "Age,Income,Your town?,Did you leave?\n" + BODY,
    "a frame": frame_bytes(FRAME)[1],
    "pandas' JSON table": FRAME.assign(income=X.income.map(repr)).to_json(orient="table"),
    "xlsx": workbook(data=ROWS),
    "xlsx with a margin": workbook(data=[["Report"], [], *([None, *row] for row in ROWS)]),
    "xlsx among other sheets": workbook(
        notes=[["Made in May"]],
        dictionary=[["column", "meaning"], ["age", "in years"], ["label", "left or not"]],
        data=ROWS,
    ),
    "parquet": FRAME.to_parquet(),
    "parquet with an index": FRAME.set_axis([9, 3, 5, 1, 2, 0]).to_parquet(),
    "parquet with nullable types": FRAME.convert_dtypes().to_parquet(),
    "arff": ARFF + csv(header=False, na_rep="?").replace("São Paulo", "'São Paulo'"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_same_values_as_the_clean_file_in_training_and_as_new_rows(
    read, content, tmp_path, monkeypatch
):
    dataset = read(content).dataset
    pd.testing.assert_frame_equal(dataset.X, X, check_exact=True)
    assert (dataset.y.tolist(), dataset.labels) == (Y, ("no", "yes"))
    monkeypatch.setattr(limits, "PIECE_CELLS", 8)
    schema = Schema.from_json(json.loads(json.dumps(dataset.schema.to_json())))
    assert schema == dataset.schema
    chunks = read_rows(tmp_path / "table.csv", schema)
    rows = pd.concat([chunk.X for chunk in chunks], ignore_index=True)
    pd.testing.assert_frame_equal(rows, X, check_exact=True)


@settings(derandomize=True, max_examples=50, deadline=None, database=None)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_floats_round_trip(values):
    for mark, thousands in (".,", ",.", ", "):
        marks = str.maketrans({".": mark, ",": thousands})
        for pattern in ("{!r}", "{:,}"):
            cells = [pattern.format(value).translate(marks) for value in values]
            assert parse_all(cells, mark)[0].tolist() == values


def test_a_table_longer_than_a_chunk(read, monkeypatch):
    monkeypatch.setattr(limits, "PIECE_CELLS", 10_000)
    values = np.random.default_rng(0).normal(size=(900, 50))
    frame = pd.DataFrame(values.round(2)).add_prefix("x").assign(label=np.arange(900) % 2)
    reading = read(csv(frame))
    np.testing.assert_array_equal(reading.dataset.X, values.round(2))
    assert "  Columns: 50 of type number, none with a missing value." in reading.account


def test_options_settle_a_file(read):
    dataset = read(BODY.replace(",", "~"), header=0, separator="~", target="V4").dataset
    pd.testing.assert_frame_equal(dataset.X, X.set_axis(["V1", "V2", "V3"], axis=1))
    assert read("a,b,c,label\n" + CLEAN, header=2).dataset.X.equals(X)
    assert read(workbook(old=ROWS[:4], new=ROWS), sheet="NEW").dataset.X.equals(X)
    polish = CLEAN.replace("São Paulo", "Łódź")
    assert read(polish.encode("cp1250"), encoding="cp1250").dataset.X.city[1] == "Łódź"
    for encoding in ("utf-16-be", "utf-32"):
        assert read(CLEAN.encode(encoding), encoding=encoding).dataset.X.equals(X)
    with pytest.raises(InputError, match="line 8: not utf-8"):
        read(CLEAN.encode() + "1,2,Köln,no\n".encode("cp1252"), encoding="utf-8")


def test_a_guessed_encoding_is_reported(read):
    [caveat] = read(CLEAN.encode("cp1252"), positive="yes").dataset.caveats
    assert "gives 'Zürich'. It was read as cp1252" in caveat
    pounds = "x,label\n£5,no\n£6.5,yes\n".encode("cp1252")
    assert read(pounds).dataset.X["x"].tolist() == [5, 6.5]


@pytest.mark.parametrize("cut", ["\n", "\r"])
def test_an_accent_far_into_the_file(cut):
    for encoding in ("utf-8", "cp1252"):
        text = "a,b\n" * 200_000 + "größe,prénom\n"
        assert decode(text.replace("\n", cut).encode(encoding), "file") == (text, encoding)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "Who,Own?,,Age,label\n,Bike,Car,Response,Response\na,Bike,,old,0\na,,Car,young,1\n",
            ["Who", "Own? - Bike", "Own? - Car", "Age"],
        ),
        ("Height,,label\nmean,sd,\n1.5,2,0\n2.5,3,1\n", ["Height - mean", "Height - sd"]),
        ("Height,Height,label\nmean,sd,\n1.5,2,0\n2.5,3,1\n", ["Height - mean", "Height - sd"]),
    ],
    ids=["SurveyMonkey", "merged cells", "repeated names"],
)
def test_a_header_of_two_rows(read, tmp_path, text, names):
    dataset = read(text).dataset
    assert (list(dataset.X), dataset.y.tolist()) == (names, [0, 1])
    [chunk] = read_rows(tmp_path / "table.csv", dataset.schema)
    pd.testing.assert_frame_equal(chunk.X.reset_index(drop=True), dataset.X)


CENSUS = "21, clerk, 1000, north, low\n22, cook, 1037, south, high\n23, clerk, 1074, north, low\n"


def test_a_first_row_of_data_is_not_lost(read):
    with pytest.raises(InputError, match=r"row 1 looks like data.*--header 0"):
        read(CENSUS, target="low")
    assert read(CENSUS, target="V5").dataset.X["V1"].tolist() == [21, 22, 23]
    # In a survey's export, a ticked box holds its column's name.
    assert len(read("Email,Phone,label\nEmail,,0\n,Phone,1\nEmail,Phone,1\n").dataset.y) == 3


@pytest.mark.parametrize("positive", [1, "'1'"])
def test_labels_in_single_quotes_can_be_named(read, positive):
    text = "x,who,label\n1,'Smith, J','-1'\n2,'O'Hara','1'\n"
    dataset = read(text, positive=positive).dataset
    assert (dataset.labels, dataset.X["who"].tolist()) == (("-1", "1"), ["Smith, J", "O'Hara"])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("é", "cp1252"),
        ("größe;prénom\n1;Noël – 5 €", "cp1252"),
        ("город;исход\nМосква;остался\nНовосибирск;ушёл\nЕкатеринбург;остался", "cp1251"),
        ("都市,結果\n東京,はい\n大阪,いいえ\nさいたま,はい", "cp932"),
        ("도시,결과\n서울,예\n부산,아니오\n똠방각하,예", "cp949"),
        ("名前,順位\n髙橋,①番\n株式会社,東京都", "cp932"),
        ("miasto;wynik\nŁódź;został\nKraków;odszedł\nGdańsk;został", "cp1250"),
        ("เมือง,ผล\nกรุงเทพ,ใช่", "cp874"),
    ],
)
def test_windows_encodings(text, encoding):
    assert decode(text.encode(encoding), "file")[0] == text


def test_sparse_arff(read):
    dataset = read(ARFF + "{0 31, 2 'São Paulo', 3 yes}\n{1 2.5}\n{}\n").dataset
    assert dataset.X.to_numpy().tolist() == [
        [31, 0, "São Paulo"],
        [0, 2.5, "Zürich"],
        [0, 0, "Zürich"],
    ]
    assert dataset.y.tolist() == [1, 0, 0]


REFUSED = {
    "": "is empty",
    HEADER: "no rows of data",
    CLEAN.replace("47.0,", "47,5,"): r"row 3 is ragged: it has 5 values and the header has 4",
    CLEAN.replace("Lyon,yes", "Lyon"): r"row 6 is ragged.*column 'label'",
    HEADER + BODY.replace(".", ","): r"row 2 is ragged",
    CLEAN.replace("city", "age"): r"columns 1 and 3 of the header row are both named 'age'",
    CLEAN.replace("950.0", "-inf"): r"column 'income', row 4: '-inf' is infinite",
    CLEAN.replace("950.0", "1e39"): r"column 'income', row 4: '1e39' is too large",
    CLEAN.replace("950.0", '"950,5"'): r"column 'income', row 4: '950,5' does not fit",
    CLEAN.replace("yes", "no"): r"column 'label' has one class only.*row 2 to row 7",
    CLEAN.replace("yes", '"yes', 1): r"row 3: a double quote is left open",
    CLEAN.replace("label", "labels"): r"no column 'label'.*--target.*Did you mean 'labels'",
    CLEAN.replace(",", "~").replace("o P", "oP"): r"single column.*--separator",
    "1.5,0.2,7,yes\n2.5,0.1,3,no\n": r"row 1 looks like data.*--header 0",
    CLEAN.encode("utf-8-sig") + "1,2,Köln,no\n".encode("cp1252"): r"line 8: not utf-8",
    CLEAN.encode("utf-16-be"): r"line 1: a NUL.*--encoding",
    CLEAN.replace("Lyon", "Ly\0on"): r"line 6: a NUL.*--encoding",
    "+1 1:0.5 2:1\n-1 1:2 2:3\n+1 2:1 1:3\n": r"row 3: .* as LIBSVM",
    FRAME.to_json(): "is JSON",
    ARFF + "1,2,Lyon\n": r"row 9 is ragged",
    ARFF + "{7 1}\n": r"row 9: '7 1' is not a column's index",
    gzip.compress(CLEAN.encode())[:-9]: "incomplete gzip",
    SAVED["parquet"][:-20]: "incomplete parquet",
    SAVED["xlsx"][:-50]: "incomplete xlsx or zip",
    zipped({"a.csv": CLEAN, "b.csv": CLEAN}): "several files: 'a.csv', 'b.csv'. Unzip it",
    zipped({"mimetype": "", "content.xml": ""}): "an office document",
    b"\xd0\xcf\x11\xe0\xa1\xb1": "old or password-protected Excel",
    workbook(old=ROWS, new=ROWS): r"several sheets: 'old', 'new'.*--sheet",
    workbook(data=[*ROWS, [1, "=A2*2", "Lyon", "no"]]): "cell B8 is a formula",
    FRAME.replace(950.0, np.inf).to_parquet(): r"column 'income', row 3: 'inf' is infinite",
}


@pytest.mark.parametrize(("content", "message"), REFUSED.items(), ids=REFUSED.values())
def test_refusals_name_the_cause_and_the_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("limit", "value", "kind", "message"),
    [
        ("MOST_BYTES", 100, "clean", "limit is 100"),
        # A workbook holds the time it was saved, so its size varies and must stay out of the id.
        pytest.param("MOST_BYTES", len(SAVED["xlsx"]), "xlsx", "unzips to more", id="unzipped"),
        *[("MOST_COLUMNS", 3, kind, "4 columns") for kind in ("clean", "xlsx", "parquet", "arff")],
        *[("MOST_ROWS", 5, kind, "6 rows") for kind in ("clean", "xlsx", "parquet", "arff")],
        ("MOST_CELLS", 20, "clean", "24 cells"),
    ],
)
def test_limits(read, monkeypatch, limit, value, kind, message):
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match=message):
        read(SAVED[kind])


def test_the_limit_holds_for_a_gzipped_file_too(read, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 5000)
    with pytest.raises(InputError, match="unzips to more"):
        read(gzip.compress((HEADER + BODY * 100).encode()))


@pytest.mark.parametrize(("kind", "module"), [("xlsx", "openpyxl"), ("parquet", "pyarrow.parquet")])
def test_a_missing_extra_is_named(read, monkeypatch, kind, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(InputError, match=r"ensembench\[tables\]"):
        read(SAVED[kind])
