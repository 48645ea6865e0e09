"""A DataFrame is saved and read back with the types that it declares."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd

from ensembench.tables.frames import frame_bytes
from ensembench.tables.new_rows import apply_schema

nan = np.nan
FRAME = pd.DataFrame(
    {
        "zone": pd.Categorical([10, None, 3]),
        "digits": ["12", "7", None],
        "region": ["NA", None, "EU"],
        "member": pd.array([True, None, False], dtype="boolean"),
        "visits": pd.array([2, None, 2], dtype="Int64"),
        "share": np.array([0.1, 1 / 3, nan], dtype=np.float32),
        "price": [Decimal("2.000"), Decimal("1.987"), None],
        "pay": ["$1,200", "$30", None],
        "seen": pd.to_datetime(["2024-01-02 10:30", None, "2024-02-01 00:00"]).tz_localize("CET"),
        "born": [datetime.date(1950, 1, 2), None, datetime.date(1990, 3, 4)],
        "wait": pd.to_timedelta([90, None, 1], unit="s"),
        7: [1.5, 2.5, 0.1 + 0.2],
        "label": ["0", "1", "0"],
    },
    index=pd.Index(["a", "b", "a"], name="site"),
)


def test_types_are_kept(read):
    suffix, content = frame_bytes(FRAME)
    dataset = read(content, f"frame{suffix}").dataset
    expected = {
        "site": ["a", "b", "a"],
        "zone": ["10", nan, "3"],
        "digits": ["12", "7", nan],
        "region": ["NA", nan, "EU"],
        "member": ["true", nan, "false"],
        "visits": [2, nan, 2],
        "share": FRAME["share"].to_numpy(np.float64),
        "price": [2, 1.987, nan],
        "pay": [1200, 30, nan],
        "seen": pd.to_datetime(["2024-01-02 09:30", None, "2024-01-31 23:00"]).as_unit("us"),
        "born": pd.to_datetime(["1950-01-02", None, "1990-03-04"]).as_unit("us"),
        "wait": [90, nan, 1],
        "7": [1.5, 2.5, 0.1 + 0.2],
    }
    pd.testing.assert_frame_equal(dataset.X, pd.DataFrame(expected), check_exact=True)
    assert dataset.schema.columns[-1].stored_as_text
    typed = apply_schema(dataset.schema, FRAME)
    pd.testing.assert_frame_equal(typed, dataset.X.set_axis(FRAME.index), check_exact=True)


def test_equal_frames_give_equal_bytes():
    assert frame_bytes(FRAME) == frame_bytes(FRAME.copy())
    assert frame_bytes(FRAME) != frame_bytes(FRAME[:2])
