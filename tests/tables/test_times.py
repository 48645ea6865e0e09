"""`time`: the order of the rows, however their instants are written."""

import pandas as pd
import pytest

from ensembench.core.errors import InputError

INSTANTS = pd.to_datetime(
    ["2024-02-01 13:05", "2023-12-31 00:30", "2024-01-02 12:00", "2024-02-01 13:05"]
)
RANKS = [2, 0, 1, 2]


def table(cells):
    return "x\twhen\tlabel\n" + "".join(f"{n}.5\t{c}\t{n % 2}\n" for n, c in enumerate(cells))


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%d", "%Y-%m-%dT%H:%M:%SZ", "%Y/%m/%d %H:%M", "%d/%m/%Y", "%m/%d/%Y %I:%M %p",
        "%d.%m.%Y", "%d.%m.%y", "%m/%d/%y", "%d-%b-%y", "%B %d, %Y", "%a, %d %b %Y %H:%M:%S GMT",
        "%d%b%Y", "%Y%m%d", "%d%m%Y", "%m%d%Y", "%Y-%m", "%b %Y", "%m/%Y", "%m.%Y", "%G-W%V",
        "%Y年%m月%d日", "%Y-%m-%d %H:%M CET", "%m%Y", "%Y%m",
    ],
)  # fmt: skip
def test_dates_as_people_write_them(read, pattern):
    dataset = read(table(INSTANTS.strftime(pattern)), time="When", positive=1).dataset
    assert (dataset.times.tolist(), list(dataset.X), dataset.caveats) == (RANKS, ["x"], ())


@pytest.mark.parametrize(
    "cells",
    [
        ["10", "-1", "9", "10.0"],
        ["10,5", "2", "9,25", "10,50"],
        [2**62 + 2, 2**62, 2**62 + 1, 2**62 + 2],
        ["2021.11", "2021.2", "2021.10", "2021.11"],
        ["2021.11", "2021.02", "2021.1", "2021.11"],
        ["2024/11/03 1:10 AM EST", "2024/11/03 1:20 AM EDT", "2024/11/03 7:00 AM GMT+1",
         "2024-11-03T06:10Z"],
        ["1/13/05", "1/13/62", "1/13/70", "1/13/05"],
        ["Q1 2024", "2023Q3", "2023-Q4", "2024 q1"],
        ["2024-01-01T12:00+02:00", "2024-01-01 13:00+05", "2024-01-01 9:00Z", "2024-01-01T10:00Z"],
        ["1/13/2024 1:00 PM", "1/13/2024 12:10 AM", "1/13/2024 12:10 PM", "2024-01-13 13:00"],
        # Either way round, the order is the same.
        ["01/03/2024", "01/01/2024", "01/02/2024", "1/3/2024"],
    ],
)  # fmt: skip
def test_equal_instants_share_a_rank(read, cells):
    assert read(table(cells), time="when").dataset.times.tolist() == RANKS


@pytest.mark.parametrize("values", [INSTANTS, INSTANTS.tz_localize("UTC"), INSTANTS.date])
def test_typed_dates(read, values):
    frame = pd.DataFrame({"x": 1, "when": values, "label": [0, 1, 0, 1]})
    assert read(frame.to_parquet(), time="when").dataset.times.tolist() == RANKS


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "02/01/2024"], "row 2.*ambiguous.*1 February 2024.*2 January 2024"),
        (["24-01-31", "24-02-01", "23-12-30"], "ambiguous.*year first"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], "row 4: '01/15/2024' is no date with the day"),
        (["2024-01-01", "", "2024-01-02"], "row 3 has no value.*Fill it in"),
        (["2024-01-01", "2024-02-30"], "row 3: '2024-02-30' is not a date"),
        (["2024-01-01", "soon"], "row 3: 'soon' is not a date"),
        (["2024-W01", "9999-W53"], "row 3: '9999-W53' is not a date"),
        (["March", "April"], "row 2: 'March' is not a date"),
        (["08:30", "09:10"], "row 2: '08:30' is not a date"),
        (["2021.1", "2021.9", "2021.11"], "row 2: '2021.1' may be January or October"),
        (["1", "2", "later"], "row 4: 'later' is not a number"),
        (["2024-01-01 08:00", "2024-01-01 09:00Z"], "row 3.*time zones"),
        (["2024-01-01", "1 Jan 2024"], "at least two instants"),
    ],
)  # fmt: skip
def test_refusals(read, cells, message):
    with pytest.raises(InputError, match=message):
        read(table(cells), time="when")


def test_time_goes_with_groups_but_not_with_folds(read):
    text = "x,who,when,label\n1,a,2,0\n2,b,1,1\n3,a,3,0\n"
    dataset = read(text, time="when", groups="who").dataset
    assert (dataset.times.tolist(), dataset.groups.tolist()) == ([1, 0, 2], [0, 1, 0])
    with pytest.raises(ValueError, match="cannot be combined with `folds`"):
        read(text, time="when", folds="who")


def test_beside_another_date_the_time_is_a_feature_too(read):
    text = "booked,visit,label\n2024-01-02,2024-01-09,0\n2024-01-01,2024-01-05,1\n"
    dataset = read(text, time="booked").dataset
    assert (list(dataset.X), dataset.times.tolist()) == (["booked", "visit"], [1, 0])
    assert list(read(text, time="booked", drop="booked").dataset.X) == ["visit"]
