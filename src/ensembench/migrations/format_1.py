"""Reading what format 1 stored as format 2 has it. What it never kept stays missing."""

import json
from typing import Any

import numpy as np
import pandas as pd

from ensembench.core.metrics import METRICS
from ensembench.core.outcome import CELL, CandidateScore, Outcome
from ensembench.core.palette import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION
from ensembench.core.prediction import HeldOut, Prediction

# Columns that are empty for a task which it computed.
ADDED_SINCE = ("log_loss", "brier", "threshold")
# Its catalogues, simplest first. Later manifests carry this themselves.
LOOKS = {
    "majority": (GREY, "X"), "stump": (GREY, "v"), "tree": (GREY, "^"), "knn": (GREY, "o"),
    "naive_bayes": (GREY, "D"), "logistic": (SKY, "o"), "svm_linear": (SKY, "s"),
    "svm_poly": (PURPLE, "D"), "svm_rbf": (BLACK, "s"), "nu_svm": (SKY, "D"), "rvm": (GREEN, "P"),
    "landmarks": (PURPLE, "X"), "bagging": (GREEN, "^"), "bagging_svm": (GREEN, "s"),
    "random_forest": (GREEN, "o"), "adaboost": (ORANGE, "v"), "voting": (BLACK, "P"),
    "stacking": (BLACK, "p"), "gradient_boosting": (PURPLE, "^"), "xgboost": (ORANGE, "s"),
    "lightgbm": (BLUE, "D"), "rff_boost": (VERMILION, "o"), "balanced_forest": (BLUE, "o"),
    "balanced_bagging": (BLUE, "^"), "rusboost": (ORANGE, "<"), "easy_ensemble": (ORANGE, ">"),
}  # fmt: skip
_STRATEGIES = {
    "none": "no treatment", "class_weight": "class weights",
    "threshold": "a tuned decision threshold", "oversample": "random oversampling",
    "undersample": "random undersampling", "smote": "SMOTE", "borderline_smote": "borderline SMOTE",
    "adasyn": "ADASYN", "smote_enn": "SMOTE, then ENN",
}  # fmt: skip
_FAMILIES = {"abalone8": "abalone", "abalone17": "abalone", "abalone20": "abalone",
             "yeast3": "yeast", "yeast6": "yeast"}  # fmt: skip


def outcome(summary: dict[str, Any], answers: dict[str, list[Any]]) -> Outcome:
    inner = tuple(
        CandidateScore.of(each["params"], tuple(each["fold_scores"]), each["note"])
        for each in summary["inner"]
    )
    test = None
    if answers:
        rows, y, labels, scores = (
            np.array(answers[k]) for k in ("row", "y_true", "y_pred", "score")
        )
        test = HeldOut(rows, y, Prediction(labels, scores))
    summary["inner"] = inner
    return Outcome(
        "ok",
        **summary,
        confusion=_confusion(summary["metrics"]),
        inner_score=max((each.mean for each in inner if each.mean is not None), default=None),
        test=test,
    )


def manifest(stored: dict[str, Any]) -> dict[str, Any]:
    models = {}
    for label, about in stored["models"].items():
        use = about.get("use")
        color, marker = LOOKS.get(use, (None, None))
        order = [*LOOKS, use].index(use)
        added = {
            "color": color,
            "marker": marker,
            "order": order,
            "position": order,
            "search": None,
        }
        models[label] = added | about
    strategies = {
        label: {
            "use": use,
            "title": _STRATEGIES.get(use, use),
            "order": [*_STRATEGIES, use].index(use),
        }
        for label, entry in stored["config"].get("strategies", {}).items()
        for use in [entry["use"]]
    }
    metric = stored["config"]["metric"]
    return {"strategies": strategies, "metric": metric} | stored | {"models": models}


def tables(
    manifest: dict[str, Any], timings: pd.DataFrame, datasets: pd.DataFrame
) -> tuple[dict[str, Any], pd.DataFrame, pd.DataFrame]:
    """The same three, with the columns and the labels that came later."""
    parts = timings[["search_seconds", "fit_seconds", "predict_seconds"]]
    timings = timings.assign(total_seconds=parts.sum(axis=1).round(6), trial_seconds="")
    names = datasets["dataset"]
    shared = names.map(lambda name: _FAMILIES.get(name, name))
    datasets = datasets.assign(classes=2, family=shared.where(datasets["bundled"], names))
    pairs = datasets[["negative_label", "positive_label"]].to_numpy().tolist()
    return manifest | {"labels": dict(zip(names, pairs, strict=True))}, timings, datasets


def details(scores: pd.DataFrame, inner_cv: pd.DataFrame) -> pd.DataFrame:
    finished = scores[scores["status"] == "ok"].reset_index(drop=True)
    best = inner_cv.groupby(CELL)["mean_score"].max().to_dict()
    rows = finished[[*CELL, "tp", "fp", "tn", "fn"]].to_dict("records")
    return finished[CELL].assign(
        inner_score=np.array([best.get(tuple(row[c] for c in CELL), np.nan) for row in rows]),
        threshold=np.nan,
        confusion=[json.dumps(_confusion(row)) for row in rows],
    )


def study_heading(stored: dict[str, Any]) -> dict[str, Any]:
    models = {}
    for label, about in stored["models"].items():
        color, marker = LOOKS.get(about["use"], (None, None))
        models[label] = about | {"color": color, "marker": marker, "search": None}
    datasets = [
        about | {"class_rows": [about["rows"] - about["positives"], about["positives"]]}
        for about in stored["datasets"]
    ]
    metric = METRICS[stored["settings"]["metric"]].description
    return stored | {"metric": metric, "models": models, "datasets": datasets}


def _confusion(counts: dict[str, Any]) -> list[list[int]]:
    return [[int(counts["tn"]), int(counts["fp"])], [int(counts["fn"]), int(counts["tp"])]]
