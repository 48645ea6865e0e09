from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from ensembench.tables.checks import check
from ensembench.tables.schema import ColumnSchema, Schema

RNG = np.random.default_rng(0)
N = 300
NOISE = {"a": RNG.normal(size=N), "b": RNG.normal(size=N)}
Y = RNG.random(N) < 0.4


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("line", RNG.permutation(N)),
        ("booking", 500_000 + np.cumsum(RNG.integers(1, 900, N))),
        ("card", RNG.integers(10**11, 10**12, N)),
        ("code", [f"C{number}" for number in range(N)]),
        ("AppointmentID", RNG.integers(0, 10**4, N)),
    ],
)
def test_an_id_is_left_out_unless_trusted(table, name, values):
    dataset = table(NOISE | {name: values}, Y)
    checked = check(dataset)
    [finding] = checked.findings
    assert (finding.kind, finding.columns, finding.undo) == ("id", (name,), f"--trust {name}")
    assert (list(checked.X), checked.schema.roles[name]) == (["a", "b"], "id")
    trusting = check(dataset, trust=[name])
    assert (name in trusting.X, trusting.findings, trusting.checked) == (True, (), True)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("price", RNG.choice(np.arange(10**6, 10**7), N, replace=False)),
        ("population", np.sort(RNG.lognormal(14, 1, N)).round()),
        ("price index", RNG.choice(10**5, N, replace=False)),
        ("id", RNG.normal(size=N)),
        ("day", pd.date_range("2024-01-01", periods=N)),
    ],
)
def test_amounts_and_dates_are_no_ids(table, name, values):
    assert check(table(NOISE | {name: values}, Y)).findings == ()


def test_free_text_is_no_id(table):
    dataset = table({"remark": [f"room {n} was fine" for n in range(N)]} | NOISE, Y)
    schema = Schema((ColumnSchema("remark", "text"), *dataset.schema.columns[1:]))
    assert "remark" in check(replace(dataset, schema=schema)).X


def test_the_only_feature_stays(table):
    checked = check(table({"id": np.arange(N)}, Y))
    assert list(checked.X) == ["id"]
    assert "nothing to predict from but ids" in checked.caveats[0]


@pytest.mark.parametrize(
    ("name", "undo"), [("order no", '--trust "order no"'), ("$ id", "--trust '$ id'")]
)
def test_the_flag_can_be_typed(table, name, undo):
    assert check(table(NOISE | {name: np.arange(N)}, Y)).findings[0].undo == undo
