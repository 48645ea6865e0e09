"""A small table of prices, and a config for it."""

import numpy as np
import pandas as pd

HOMES = {"path": "homes.csv", "target": "price"}
CONFIG = {
    "datasets": [HOMES],
    "metric": "rmse",
    "protocol": {"outer": {"folds": 3}, "inner": {"folds": 2}},
    "models": {"mean": None, "linear": {"grid": {}}, "tree": {"search": {"trials": 2}}},
    "ensemble": "greedy",
}


def write_homes(folder):
    random = np.random.default_rng(0)
    area, age = random.uniform(30, 200, 90), random.uniform(0, 80, 90)
    price = 9_000 * area - 2_000 * age + random.normal(0, 100_000, 90)
    pd.DataFrame({"area": area, "age": age, "price": price}).to_csv(
        folder / "homes.csv", index=False
    )
