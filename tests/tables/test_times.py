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
        (["1", "2", "later"], "row 4: 'later' is not a number"),
        (["2024-01-01 08:00", "2024-01-01 09:00Z"], "row 3.*time zones"),
        (["2024-01-01", "1 Jan 2024"], "at least two instants"),
    ],
)  # fmt: skip
def test_refusals(read, cells, message):
    with pytest.raises(InputError, match=message):
        read(table(cells), time="when")


@pytest.mark.parametrize("key", ["folds"])
def test_time_excludes_other_ways_to_split(read, key):
    with pytest.raises(ValueError, match=f"cannot be combined with `{key}`"):
        read(table(INSTANTS), time="when", **{key: "x"})


@pytest.mark.parametrize("pattern", ["%Y-%m-%d", "%Y%m%d", "%Y-%m"])
def test_a_date_column_gets_a_hint(read, pattern):
    dataset = read(table(INSTANTS.strftime(pattern)), positive=1).dataset
    assert dataset.times is None
    assert "`time: when` (--time when)" in dataset.caveats[0]
