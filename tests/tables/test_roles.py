"""The target, groups and folds, and what is pointed out."""

import numpy as np
import pandas as pd
import pytest

from ensembench.core.errors import InputError
from ensembench.datasets.catalogue import load_dataset
from ensembench.tables.schema import ColumnSchema


def labelled(labels):
    return "x,label\n" + "".join(f"{n}.5,{label}\n" for n, label in enumerate(labels.split(" ")))


@pytest.mark.parametrize(
    ("labels", "y", "why"),
    [
        ("1 1 0", [1, 1, 0], "convention"),
        ("1.0 1 -1", [1, 1, 0], "convention"),
        ("Yes YES no", [1, 1, 0], "convention"),
        ("True True False", [1, 1, 0], "convention"),
        ("+ + -", [1, 1, 0], "convention"),
        ("2 2 1", [0, 0, 1], "rarer"),
        (">50K. <=50K <=50K.", [1, 0, 0], "rarer"),
        ("None None fraud", [0, 0, 1], "rarer"),
        ("ja ja nein", [1, 1, 0], "convention"),
        ("a a a b b", [0, 0, 0, 1, 1], "rarer"),
        ("b a", [1, 0], "sorts last"),
    ],
)
def test_the_positive_class_is_said_and_a_caveat_only_if_in_doubt(read, labels, y, why):
    reading = read(labelled(labels))
    assert reading.dataset.y.tolist() == y
    assert why in reading.account[-1]
    in_doubt = labels in ("b a", "a a a b b")
    assert any("--positive" in caveat for caveat in reading.dataset.caveats) == in_doubt


@pytest.mark.parametrize(
    ("labels", "names", "caveat"),
    [
        ("1.1 1.10 1.2 1.1", ("1.1", "1.10", "1.2"), "different classes: '1.1' and '1.10'"),
        ("01 1 2 1", ("01", "1", "2"), "different classes: '1' and '01'"),
        ("A a B " * 3 + "B", ("A", "B", "a"), "different classes: 'A' and 'a'"),
        ("A B C " * 9 + "a", ("A", "B", "C"), "'a' is read as 'A'"),
        ("Y y N n " * 3 + "Y N", ("N", "Y"), "'y' is read as 'Y'"),
        ("wren Crow crow tit crow", ("crow", "tit", "wren"), "'Crow' is read as 'crow'"),
    ],
)
def test_labels_are_never_joined_in_silence(read, labels, names, caveat):
    dataset = read(labelled(labels)).dataset
    assert dataset.labels == names
    assert caveat in dataset.caveats[0]


@pytest.mark.parametrize(
    ("labels", "positive", "y"),
    [
        ("yes no no", False, [0, 1, 1]),
        ("Yes No No", "YES", [1, 0, 0]),
        ("1.000000e+00 2.000000e+00", 1, [1, 0]),
        ("a b c d", ["a", "c"], [1, 0, 1, 0]),
        ("1 2 3 4", "1,2", [1, 1, 0, 0]),
        ('"a,b" a b', "a,b", [1, 0, 0]),
        ("None mild severe", "severe", [0, 0, 1]),
        ("NA EU Asia", "NA", [1, 0, 0]),
    ],
)
def test_the_positive_class_as_given(read, labels, positive, y):
    assert read(labelled(labels), positive=positive).dataset.y.tolist() == y


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (
            "yes no no Y",
            {},
            r"3 labels: 'Y' \(only row 5\), 'no' \(2 rows\).*yes and no.*--positive",
        ),
        (" ".join(f"C{n}" for n in range(30)), {}, "an id or free text"),
        (" ".join(f"C{n}" for n in list(range(101)) * 3), {}, "limit is 100 classes"),
        ("cat dog", {"positive": "dgo"}, "no label 'dgo'.*Did you mean 'dog'"),
        ("a b", {"positive": ["a", "b"]}, "every label"),
        ("0 1 inf", {"positive": 1}, "row 4: 'inf' is infinite"),
        ("a b", {"drop": "label"}, "both the target and in `drop`"),
        ("a b", {"drop": "x"}, "no column left"),
    ],
)
def test_refusals(read, labels, options, message):
    with pytest.raises(InputError, match=message):
        read(labelled(labels), **options)


@pytest.mark.parametrize(
    ("labels", "names", "y"),
    [
        ("wren crow crow tit crow", ("crow", "tit", "wren"), [2, 0, 0, 1, 0]),
        ("10 9 3.0 3", ("3", "9", "10"), [2, 1, 0, 0]),
        ("1 0 -1", ("-1", "0", "1"), [2, 1, 0]),
        ("None mild severe", ("None", "mild", "severe"), [0, 1, 2]),
        (" ".join(map(str, [*range(26)] * 3)), tuple(map(str, range(26))), [*range(26)] * 3),
    ],
)
def test_three_labels_or_more_are_classes(read, labels, names, y):
    reading = read(labelled(labels))
    assert (reading.dataset.labels, reading.dataset.y.tolist()) == (names, y)
    assert reading.dataset.caveats == ()
    assert f"has {len(names)} classes" in reading.account[-1]


def test_numbers_declared_to_be_classes(read):
    text = labelled(" ".join(map(str, list(range(18, 80)) * 2)))
    assert len(read(text, categorical="label").dataset.labels) == 62


def test_a_class_that_may_be_a_typing_mistake(read):
    [caveat] = read(labelled("yes no " * 10 + "yse")).dataset.caveats
    assert "'yse' (only row 22) for 'yes'" in caveat
    assert read(labelled("type1 type2 " * 10 + "type3")).dataset.caveats == ()


def test_rows_with_no_label_are_counted(read):
    reading = read(labelled("ill  well NA ? well"), positive="ill")
    assert reading.dataset.X["x"].tolist() == [0.5, 2.5, 5.5]
    assert reading.dataset.rows.tolist() == [0, 2, 5]
    assert "3 rows with no label in column 'label': rows 3, 5, 6" in reading.dataset.caveats[1]
    as_class = read(labelled("ill well NA"), positive="ill", categorical="label").dataset
    assert (as_class.y.tolist(), as_class.rows) == ([1, 0, 0], None)
    assert "'NA' (only row 4)" in as_class.caveats[0]


VISITS = "patient,fold,x,z,label\nP2,10,1,1,0\np2 ,10.0,2,1,1\nP1,9,3,1,0\nP3,9,4,1,1\n"


def test_groups_and_folds_become_codes(read):
    dataset = read(VISITS, groups="Patient", folds="fold").dataset
    assert list(dataset.X) == ["x", "z"]
    assert (dataset.groups.tolist(), dataset.folds.tolist()) == ([1, 1, 0, 2], [1, 1, 0, 0])
    assert list(read(VISITS, drop="patient, z").dataset.X) == ["fold", "x"]


def test_long_ids_stay_different_groups(read):
    frame = pd.DataFrame({"who": [2**60, 2**60 + 1], "x": [1, 2], "label": [0, 1]})
    for content in (frame.to_csv(index=False), frame.to_parquet()):
        assert read(content, groups="who").dataset.groups.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (VISITS.replace("P1", ""), {"groups": "patient"}, "'patient', row 4 has no value"),
        (VISITS.replace(",9,3", ",NA,3"), {"folds": "fold"}, "'fold', row 4 has no value"),
        (VISITS, {"folds": "z"}, "at least two values"),
        (VISITS, {"groups": "patient", "folds": "x"}, "row 3 is in the same group as row 2"),
    ],
)
def test_bad_groups_and_folds(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_the_checks_run_unless_the_table_is_used_as_it_is(read):
    noise = np.random.default_rng(0).normal(size=40)
    ids = [f"C{number}" for number in range(40)]
    text = pd.DataFrame({"x": noise, "key": ids, "label": np.arange(40) % 2}).to_csv(index=False)
    reading = read(text)
    assert (list(reading.dataset.X), reading.dataset.checked) == (["x"], True)
    assert reading.dataset.schema.columns[1] == ColumnSchema("key", "id")
    assert "  key  id, left out" in reading.account
    assert list(read(text, trust="KEY").dataset.X) == ["x", "key"]
    as_is = read(text, as_is=True).dataset
    assert (list(as_is.X), as_is.checked) == (["x", "key"], False)
    assert "'key'" in as_is.caveats[0]


def test_a_fault_in_a_dropped_column_is_no_refusal(read):
    assert list(read("x,bad,label\n1,inf,0\n2,3,1\n", drop="bad").dataset.X) == ["x"]


@pytest.mark.parametrize("name", ["autompg", "glass", "saheart", "tic-tac-toe", "wdbc", "wine"])
def test_a_sound_table_is_read_exactly_and_raises_no_alarm(read, name):
    bundled = load_dataset(name)
    dataset = read(bundled.X.assign(label=bundled.y).to_csv(index=False), positive=1).dataset
    pd.testing.assert_frame_equal(dataset.X, bundled.X, check_exact=True)
    assert dataset.caveats == ()


def test_the_account(read, tmp_path):
    text = "Survey\nsize;city;label\n1,5;NA;sick\n;Lyon;well\n2;Lyon;\n3;;well\n"
    assert read(text, positive="sick").account == (
        f"Read {tmp_path / 'table.csv'}: text in utf-8; separator: semicolon; "
        "column names in row 2; skipped row 1 above them; decimal mark: comma.",
        "3 rows and 2 features, with 2 missing values; left out 1 row with no label.",
        "  size  number, 1 missing",
        "  city  category, 2 levels, 'NA' kept as a word, 1 missing",
        "Target 'label': the positive class is 'sick' (only row 3), as asked; "
        "the negative class is 'well' (2 rows).",
    )
