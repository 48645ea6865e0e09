"""Driving the command line, in this process or as a real one."""

import subprocess
import sys
import time

import pandas as pd
import yaml

COMMAND = [sys.executable, "-m", "ensembench"]
SMALL = {
    "name": "small",
    "datasets": ["wine", "hayes"],
    "metric": "accuracy",
    "protocol": {"outer": {"folds": 3}, "inner": {"folds": 2}},
    "models": {
        "logistic": {"grid": {"C": [0.1, 1]}},
        "forest": {"use": "random_forest", "grid": {"n_estimators": [2, 4]}},
    },
}


def write_config(folder, file="small.yaml", **changes):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / file).write_text(yaml.safe_dump({**SMALL, **changes}, sort_keys=False))
    return folder / file


def start(folder, *arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*COMMAND, *arguments], cwd=folder, **pipes, **options)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.05)


def records(folder):
    return sorted((folder / "results" / "tasks").glob("*/*.json.gz"))


def scores_file(folder, name="small"):
    return folder / "results" / name / "scores.csv"


def scores(folder, name="small"):
    return pd.read_csv(scores_file(folder, name), dtype={"note": str}).fillna({"note": ""})
