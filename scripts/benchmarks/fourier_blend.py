"""The blend of Fourier boosting, with one part left out at a time."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import nullcontext
from statistics import geometric_mean
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import KFold

from benchmarks._fourier_data import booster, loss, split_rows, three_folds
from benchmarks.harness import CPU, Case, Row
from ensembench import Dataset, load_dataset
from ensembench.estimators.fourier_boost import (
    FourierBoostRegressor,
    _blend,
    _folds,
    _logarithm,
    _pairs,
    _views,
    warm_up,
)

GROUPS = {
    "12 with classes": (
        "churn", "contraceptive", "german", "hpc", "kc1", "magic", "pageblocks", "phoneme", "pima",
        "spambase", "vehicle4", "yeast10",
    ),
    "9 quantities": (
        "abalone", "ames", "ccpp", "communities", "compactiv", "computers", "puma32h",
        "saratoga_houses", "wizmir",
    ),
}  # fmt: skip


def _without(name: str) -> Any:
    members = _blend.members
    return mock.patch.object(
        _blend, "members", lambda mixed: {k: v for k, v in members(mixed).items() if k != name}
    )


VARIANTS = {
    "Defaults": nullcontext(),
    "`blend=False`": nullcontext(),
    **{f"No `{name}`": _without(name) for name in ("waves", "trees", "symmetric")},
    "No pairs": mock.patch.object(_pairs, "N_PAIRS", 0),
    "No crosses": mock.patch.object(_views, "MOST_CROSSED", 0),
    "No logarithm": mock.patch.object(_logarithm, "LEAST_ROWS", np.inf),
    "No model of all rows": mock.patch.object(_folds, "FULL_SHARE", 0.0),
}


def _made_up() -> dict[str, list[Dataset]]:
    rng, n = np.random.default_rng(0), 9_000
    X = pd.DataFrame(rng.lognormal(size=(n, 20))).add_prefix("x")
    gap = rng.normal(size=n)
    ratio = X.assign(x1=X["x0"] * np.exp(gap / 10)), rng.random(n) < expit(2 * gap)
    codes = rng.integers(50, size=(n, 4))
    effects = rng.normal(scale=2, size=(50, 50))[codes[:, 0], codes[:, 1]]
    crossed = pd.DataFrame(codes.astype(str)).add_prefix("c"), rng.random(n) < expit(effects)
    price = np.exp(np.sin(np.log(X.iloc[:, :6]) * np.arange(1, 7) / 2).sum(axis=1) / 2.5)
    return {
        "A ratio": [Dataset("ratio", ratio[0], ratio[1].astype(int))],
        "Two categories": [Dataset("crossed", crossed[0], crossed[1].astype(int))],
        "A product": [Dataset("price", X, price.to_numpy() * rng.gamma(25, 1 / 25, n), labels=())],
    }


def _error(dataset: Dataset, blend: bool) -> float:
    if dataset.labels:
        split = split_rows(dataset, *three_folds(dataset)[0])
        return loss(booster(blend=blend).fit(split.X, split.y), split)
    split = split_rows(dataset, *next(KFold(3, shuffle=True, random_state=0).split(dataset.X)))
    model = FourierBoostRegressor(blend=blend, random_state=0).fit(split.X, split.y)
    return float(root_mean_squared_error(split.y_test, model.predict(split.X_test)))


def run(_: Namespace) -> Iterator[Row]:
    warm_up()
    groups = {group: list(map(load_dataset, names)) for group, names in GROUPS.items()} | _made_up()
    cases, base = [], {}
    for name, patch in VARIANTS.items():
        started, changes = CPU(), {}
        for group, datasets in groups.items():
            with patch:
                mean = geometric_mean(_error(each, name != "`blend=False`") for each in datasets)
            changes[group] = round(100 * (mean / base.setdefault(group, mean) - 1), 1)
        cases.append(Case(name, {"all fits": CPU() - started}, extra=changes))
    yield Row(
        "Fourier boosting, ablation of the blend",
        "",
        "Change in test log loss or RMSE from the defaults, in %: the geometric mean over a "
        "group's datasets, on the first of three folds.",
        cases=cases,
        notes=[
            " ".join(f"{group}: {', '.join(names)}." for group, names in GROUPS.items()),
            "The other three are made-up tables of 9,000 rows.",
        ],
    )
