"""Small made-up exports, in the runner's format."""

import json
import zlib

import numpy as np
import pandas as pd

from ensembench import load_results
from ensembench.core.metrics import METRICS
from ensembench.results.tables import COLUMNS

METRIC_TITLES = [name for name in METRICS if name in COLUMNS["scores.csv"]]

AWKWARD = "a_b & 50% <i>#1$"
VOTERS = ["logistic", "knn", "tree"]
BASELINES = {"random_forest": "tree", "adaboost": "stump", "stacking": "voting"}
FAMILIES = {"majority": "baseline", "knn": "neighbours", "logistic": "linear", "tree": "tree"}


def write_experiment(
    results_dir,
    name="trial",
    *,
    skill=None,
    datasets=3,
    strategies=None,
    splits=10,
    metric="accuracy",
    noise=0.01,
    failed=(),
    not_applicable=(),
    custom=(),
    **config,
):
    """`skill` is each model's true score, and `strategies` what each adds to it.

    `failed` holds (dataset, model, split). Datasets are named d0, d1 and so on, unless listed.
    """
    skill = skill or {"tree": 0.7, "random_forest": 0.8, "logistic": 0.75}
    strategies = strategies or {"none": 0}
    names = [f"d{i}" for i in range(datasets)] if isinstance(datasets, int) else datasets
    random = np.random.default_rng(zlib.crc32(name.encode()))
    rows = []
    for dataset in names:
        for model, level in skill.items():
            for strategy, gain in strategies.items():
                if (model, strategy) in not_applicable:
                    continue
                for split in range(splits):
                    row = {"dataset": dataset, "model": model, "strategy": strategy, "split": split}
                    row |= {"n_train": 80, "n_test": 20, "note": "", "params": "{}"}
                    if (dataset, model, split) in failed:
                        rows.append(row | {"status": "failed", "note": "ValueError: no_fit & co"})
                        continue
                    scores = level + gain + noise * random.normal(size=len(METRIC_TITLES))
                    seconds = 10 ** (8 * level - 7) * random.uniform(0.8, 1.2)
                    row |= dict(zip(METRIC_TITLES, scores, strict=True))
                    row |= {"tp": 5, "fp": 2, "tn": 12, "fn": 1, "complexity": 7, "task": "0"}
                    row |= {f"{stage}_seconds": seconds for stage in ("search", "fit", "predict")}
                    rows.append(row | {"status": "ok", "params": json.dumps({"C": split % 3})})
    scores = pd.DataFrame(rows)
    facts = [
        {"dataset": dataset, "rows": 100, "features": 4, "categorical": 0, "positives": 45 - i}
        | {"minority_share": (45 - i) / 100, "missing_cells": 0, "duplicate_rows": 0}
        | {"positive_label": "yes", "negative_label": "no", "bundled": False}
        for i, dataset in enumerate(names)
    ]
    tables = {
        "scores.csv": scores,
        "timings.csv": scores[scores["status"] == "ok"],
        "inner_cv.csv.gz": pd.DataFrame(),
        "datasets.csv": pd.DataFrame(facts),
    }
    folder = results_dir / name
    folder.mkdir(parents=True, exist_ok=True)
    for file, table in tables.items():
        table.reindex(columns=COLUMNS[file]).to_csv(folder / file, index=False)
    outer = {"folds": splits, "repeats": 1} if splits > 1 else {"holdout": 0.2, "repeats": 1}
    config = {
        "name": name,
        "seed": 0,
        "metric": metric,
        "datasets": [{"name": dataset} for dataset in names],
        "protocol": {"outer": outer, "inner": {"folds": 3}, "scale": "standard"},
        "models": {m: {"use": m, "params": {}, "grid": {"C": [0, 1, 2]}} for m in skill},
        "strategies": {s: {"use": s, "params": {}, "grid": {}} for s in strategies},
        **config,
    }
    manifest = {
        "format": 1,
        "name": name,
        "complete": True,
        "version": "0",
        "config": config,
        "models": {model: _about(model, model in custom) for model in skill},
        "not_applicable": [
            {"model": m, "strategy": s, "reason": "it takes no weights"} for m, s in not_applicable
        ],
        "data": {},
        "environment": {"python": "3"},
    }
    (folder / "manifest.json").write_text(json.dumps(manifest, sort_keys=True))
    return load_results(folder)


def _about(model, custom):
    return {
        "use": model,
        "title": model,
        "family": FAMILIES.get(model, "custom"),
        "ensemble": model in BASELINES,
        "baseline": BASELINES.get(model),
        "voters": VOTERS if model in ("stacking", "voting") else [],
        "complexity": "leaves",
        "custom": custom,
    }
