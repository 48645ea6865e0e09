"""Made-up results for the shipped configs, in which each model's true skill is known."""

import json
import zlib
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from ensembench.core.resources import bundled
from ensembench.models.catalogue import CATALOGUE, ENSEMBLES
from ensembench.records import METRIC_TITLES
from ensembench.storage.results import CELL, COLUMNS, Results

EXPERIMENTS = (
    "balanced", "imbalanced", "sampling", "gbrff_paper", "course_table", "course_table_treated",
)  # fmt: skip
SPLITS = 2


def shipped(name):
    """The config as a manifest holds it."""
    config = yaml.safe_load((bundled("configs") / f"{name}.yaml").read_bytes())
    blank = {"params": {}, "grid": {}}
    return config | {
        "name": name,
        "datasets": [{"name": each, "catalogue": each} for each in config["datasets"]],
        "protocol": {"inner": {"folds": 3}} | config["protocol"] | {"outer": {"folds": SPLITS}},
        "models": {m: {"use": m} | blank | entry for m, entry in config["models"].items()},
        "strategies": {s: {"use": s} | blank for s in config.get("strategies", ["none"])},
        "studies": {},
    }


def skills(seed, step=0.015):
    """Evenly spaced true scores for the models and gains for the treatments, in a random order."""
    random = np.random.default_rng(seed)
    models = sorted({model for name in EXPERIMENTS for model in shipped(name)["models"]})
    treatments = sorted(set(shipped("sampling")["strategies"]) - {"none"})
    skill = {m: 0.45 + step * i for i, m in enumerate(random.permutation(models).tolist())}
    gains = [step * i for i in range(-4, len(treatments) - 3) if i]
    return skill | dict(zip(random.permutation(treatments).tolist(), gains, strict=True))


def made_up(name, skill, noise=0.002, without=(), datasets=None, failed=()):
    """`without` holds models that were not run, and `failed` pairs of a dataset and a model."""
    config = shipped(name)
    random = np.random.default_rng(zlib.crc32(name.encode()))
    names = [source["name"] for source in config["datasets"]][:datasets]
    models = [model for model in config["models"] if model not in without]
    rows = pd.DataFrame(product(names, models, config["strategies"], range(SPLITS)), columns=CELL)
    rows = rows[(rows["model"] != "knn") | (rows["strategy"] == "none")].reset_index(drop=True)
    level = rows["model"].map(skill) + rows["strategy"].map(skill).fillna(0)
    broken = pd.Series(
        [cell in failed for cell in zip(rows["dataset"], rows["model"], strict=True)]
    )
    for metric in METRIC_TITLES:
        rows[metric] = (level + noise * random.normal(size=len(rows))).mask(broken)
    seconds = dict.fromkeys(COLUMNS["timings.csv"][4:7], 10 ** (8 * level - 7))
    rows = rows.assign(
        status=np.where(broken, "failed", "ok"), note=np.where(broken, "no fit", ""), n_train=80,
        n_test=20, params=json.dumps({"n_estimators": 200}), tp=5, fp=2, tn=12, fn=1, complexity=7,
        task="0", **seconds,
    )  # fmt: skip
    share = np.linspace(0.01, 0.28, len(names)) + 0.2 * (name == "balanced")
    facts = pd.DataFrame({"dataset": names, "rows": 200 * np.arange(1, len(names) + 1)}).assign(
        features=8, categorical=0, minority_share=share, missing_cells=0, duplicate_rows=50,
        positives=lambda f: (f["rows"] * share).round().astype(int), positive_label="yes",
        negative_label="no", bundled=True, credit="", caveats="", checksum="0",
    )  # fmt: skip
    manifest = {
        "format": 1,
        "name": name,
        "complete": not without and datasets is None,
        "config": config,
        "models": {label: _about(entry["use"]) for label, entry in config["models"].items()},
        "not_applicable": [],
        "data": {},
        "environment": {"python": "3", "cpu": "a $CPU$ *"},
    }
    scores, timings = rows[COLUMNS["scores.csv"]], rows.loc[~broken, COLUMNS["timings.csv"]]
    inner = pd.DataFrame(columns=COLUMNS["inner_cv.csv.gz"]).astype({"mean_score": float})
    return Results(Path(name), manifest, scores, timings, inner, facts)


def _about(use):
    model = CATALOGUE[use]
    return {
        "use": use,
        "title": model.title,
        "family": model.family,
        "ensemble": use in ENSEMBLES,
        "baseline": model.baseline,
        "voters": [voter.name for voter in model.voters],
        "complexity": None,
        "custom": False,
    }
