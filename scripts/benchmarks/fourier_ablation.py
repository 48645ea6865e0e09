"""Fourier boosting with one part left out at a time."""

from argparse import Namespace
from collections.abc import Iterator
from statistics import fmean, geometric_mean

import numpy as np
import pandas as pd
from scipy.special import expit

from benchmarks._fourier_data import booster, loss, split_rows, three_folds
from benchmarks.harness import CPU, Case, Row
from ensembench import Dataset, load_dataset
from ensembench.estimators.fourier_boost import warm_up

GROUPS = {
    "small": (
        "australian", "autompg", "bupa", "contraceptive", "german", "glass", "haberman", "heart",
        "iono", "pima", "saheart", "sonar", "wdbc", "yeast3",
    ),
    "sharp": ("churn", "hpc", "hypothyroid", "kr-vs-kp", "pageblocks", "splice"),
    "smooth": ("balance", "optdigits", "vehicle4", "vowel0"),
}  # fmt: skip
FAMILIES = ("windows", "low", "column", "middle", "rank", "high", "levels")


def _without(*names: str) -> dict[str, list[str]]:
    return {"families": [family for family in FAMILIES if family not in names]}


VARIANTS = {
    "defaults": {},
    "no windows": _without("windows"),
    "no waves": {"families": ["windows", "levels"]},
    **{f"no `{name}`": _without(name) for name in FAMILIES[1:]},
    "`learn_directions=False`": {"learn_directions": False},
    "`max_depth=3`": {"max_depth": 3},
}


def _many_levels() -> Dataset:
    rng = np.random.default_rng(0)
    level, x = rng.integers(600, size=9_000), rng.normal(size=9_000)
    y = rng.random(9_000) < expit(x + rng.normal(scale=1.5, size=600)[level])
    return Dataset("levels", pd.DataFrame({"level": level.astype(str), "x": x}), y.astype(int))


def run(options: Namespace) -> Iterator[Row]:
    warm_up()
    datasets = {group: list(map(load_dataset, names)) for group, names in GROUPS.items()}
    datasets["600 levels"] = [_many_levels()]
    splits = {
        group: [[split_rows(each, *rows) for rows in three_folds(each)] for each in members]
        for group, members in datasets.items()
    }
    cases, base = [], {}
    for name, params in VARIANTS.items():
        started, changes = CPU(), {}
        for group, members in splits.items():
            mean = geometric_mean(
                fmean(
                    loss(booster(blend=False, **params).fit(split.X, split.y), split)
                    for split in folds
                )
                for folds in members
            )
            changes[group] = round(100 * (mean / base.setdefault(group, mean) - 1), 1)
        cases.append(Case(name, {"all fits": CPU() - started}, extra=changes))
    yield Row(
        "Fourier boosting, ablation",
        "",
        "Change in test log loss from the defaults, in %: the geometric mean over a group's "
        "datasets of the mean over three stratified folds.",
        cases=cases,
        notes=[
            " ".join(f"{group.title()}: {', '.join(names)}." for group, names in GROUPS.items()),
            "The last group is one made-up table of 9,000 rows: a number and a large category.",
        ],
    )
