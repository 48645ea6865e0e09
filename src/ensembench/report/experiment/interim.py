"""Format 1's results with the attributes of format 2, until `Results` has them itself."""

import json
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from ensembench.core.metrics import METRICS
from ensembench.report import style
from ensembench.storage.results import CELL

_FIRST = ("none", "class_weight", "threshold")


def completed(results: Any) -> Any:
    if hasattr(results, "details"):
        return results
    manifest, done = results.manifest, results.scores[results.scores["status"] == "ok"]
    looks = style.model_styles({label: m["use"] for label, m in manifest["models"].items()})
    models = {}
    for label, about in manifest["models"].items():
        order = [*style.MODEL_ORDER, about["use"]].index(about["use"])
        models[label] = {**about, **looks[label], "order": order, "position": order}
    strategies = {
        label: {"title": entry["use"], "order": [*_FIRST, entry["use"]].index(entry["use"])}
        for label, entry in manifest["config"]["strategies"].items()
    }
    counts = done[["tn", "fp", "fn", "tp"]].to_numpy(int).reshape(-1, 2, 2).tolist()
    total = results.timings.filter(like="_seconds").sum(axis=1)
    return SimpleNamespace(
        **vars(results)
        | {
            "name": results.name,
            "manifest": {**manifest, "models": models, "strategies": strategies},
            "scores": results.scores.assign(log_loss=np.nan, brier=np.nan),
            "timings": results.timings.assign(total_seconds=total),
            "datasets": results.datasets.assign(classes=2, family=results.datasets["dataset"]),
            "details": done[CELL].assign(
                inner_score=np.nan, threshold=np.nan, confusion=list(map(json.dumps, counts))
            ),
            "budget": pd.DataFrame(columns=[*CELL, "trials", "tuned", "ensembled", "seconds"]),
            "metrics": METRICS,
            "metric": METRICS[manifest["config"]["metric"]],
            "has_predictions": False,
            "importance": None,
            "effects": None,
        }
    )
