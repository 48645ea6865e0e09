"""Fit AutoGluon on train.csv and predict test.csv, in this folder. It runs in its own environment.

Usage: python _autogluon.py TARGET regression|classification CPU_SECONDS
"""

import json
import sys
import time
from importlib import metadata
from pathlib import Path
from unittest import mock

import pandas as pd
from autogluon.tabular import TabularPredictor

if __name__ == "__main__":
    target, task, seconds = sys.argv[1:]
    train, test = (pd.read_csv(f"{part}.csv") for part in ("train", "test"))
    classes = "binary" if train[target].nunique() == 2 else "multiclass"
    predictor = TabularPredictor(
        target,
        problem_type=task if task == "regression" else classes,
        eval_metric="rmse" if task == "regression" else "log_loss",
        path="autogluon",
        verbosity=0,
    )
    started = time.process_time()
    # Its budget is read from the wall clock, which a busy machine would spend for it.
    with mock.patch("time.time", time.process_time):
        predictor.fit(
            train,
            presets="best_quality",
            time_limit=float(seconds),
            num_stack_levels=0,
            dynamic_stacking=False,
            excluded_model_types=["NN_TORCH", "FASTAI"],
            num_cpus=1,
            ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
        )
    spent = time.process_time() - started
    predicted = predictor.predict(test) if task == "regression" else predictor.predict_proba(test)
    if task != "regression":
        predicted = predicted.sort_index(axis=1)
    about = {
        "seconds": spent,
        "models": len(predictor.model_names()) - 1,
        "version": metadata.version("autogluon.tabular"),
        "predicted": predicted.to_numpy().tolist(),
    }
    Path("autogluon.json").write_text(json.dumps(about))
