"""Dates as features, however they are written."""

import numpy as np
import pandas as pd
import pytest

from ensembench.core.errors import InputError
from ensembench.tables.columns import SchemaInferrer
from ensembench.tables.raw import RawTable

CLOCKS = pd.to_datetime(["2022-01-03 13:30", "2022-10-25 00:05", "2023-12-18 12:00"])
DAYS = CLOCKS.normalize()
MONTHS = CLOCKS.to_period("M").to_timestamp()


def infer(**columns):
    cells = {name: np.array(list(each), dtype=object) for name, each in columns.items()}
    table = RawTable("table", cells, np.arange(len(cells["date"])) + 2)
    return SchemaInferrer(table).columns(cells)["date"]


FORMS = {
    **dict.fromkeys(
        ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d%b%Y", "%d-%b-%y", "%B %d, %Y",
         "%Y%m%d", "%Y年%m月%d日"], DAYS),
    **dict.fromkeys(
        ["%d%b%Y %H:%M:%S", "%d%b%Y:%H:%M:%S", "%m/%d/%Y %I:%M %p", "%Y-%m-%dT%H:%M:%S.%fZ",
         "%a, %d %b %Y %H:%M:%S GMT", "%a %b %d %H:%M:%S +0000 %Y"], CLOCKS),
    **dict.fromkeys(["%Ym%m", "%b-%y", "%b-%Y", "%Y-%m", "%m/%Y", "%Y.%m", "%m.%Y"], MONTHS),
}  # fmt: skip


@pytest.mark.parametrize(("pattern", "instants"), FORMS.items(), ids=FORMS)
def test_dates_read_back_as_written(pattern, instants):
    column = infer(date=instants.strftime(pattern))
    assert (column.values.tolist(), column.caveats) == (instants.tolist(), ())


@pytest.mark.parametrize(
    ("cell", "instant"),
    [
        ("2022/01/03 1:30:00 PM GMT+1", "2022-01-03 12:30"),
        ("2022/01/03 1:30:00 PM GMT+5:30", "2022-01-03 08:00"),
        ("2022/01/03 1:30:00 PM EST", "2022-01-03 18:30"),
        ("Mon Jan 03 2022 13:30:00 GMT-0400 (Eastern Daylight Time)", "2022-01-03 17:30"),
        ("2022-01-03 13:30+10", "2022-01-03 03:30"),
        ("3. März 2022", "2022-03-03"),
        ("1er août 2022", "2022-08-01"),
        ("2022q3", "2022-07-01"),
        ("2022-W05", "2022-01-31"),
        ("2022.10", "2022-10-01"),
        ("1641216600", "2022-01-03 13:30"),
        ("1641216600000", "2022-01-03 13:30"),
        ("44564", "2022-01-03"),
    ],
)
def test_one_date(cell, instant):
    assert infer(date=[cell]).values.tolist() == [pd.Timestamp(instant)]


def test_years_of_two_digits_lie_in_one_century():
    years = infer(date=["13/01/45", "13/01/68", "13/01/69", "13/01/03"]).values.dt.year
    assert years.tolist() == [1945, 1968, 1969, 2003]


def test_words_among_dates_are_missing():
    column = infer(date=[*DAYS.strftime("%d/%m/%Y")] * 4 + ["n/a", "9999-12-31", "soon"])
    assert column.values.isna().tolist() == [False] * 12 + [True] * 3
    assert column.schema.strays == ("soon",)
    assert "'soon' in row 16" in column.caveats[0]


def test_the_order_of_day_and_month():
    doubtful = ["03/02/2024", "04/05/2024"]
    assert "read with the day first" in infer(date=doubtful).caveats[0]
    settled = infer(date=doubtful, other=["01/25/2024"] * 2)
    assert (settled.values.dt.month.tolist(), settled.caveats) == ([3, 4], ())
    assert infer(date=["02/01/2024", "03/01/2024"]).values.dt.month.tolist() == [2, 3]
    with pytest.raises(InputError, match="row 22: '01/25/2024' is no date with the day first"):
        infer(date=[f"{day}/01/2024" for day in range(10, 30)] + ["01/25/2024"])
