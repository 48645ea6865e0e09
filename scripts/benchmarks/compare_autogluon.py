"""The model that `compare` and `export` give, against AutoGluon's in the same CPU time."""

import json
import os
import statistics
import subprocess
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path

import joblib
import pandas as pd
from sklearn.datasets import fetch_openml
from sklearn.metrics import log_loss, root_mean_squared_error
from sklearn.model_selection import train_test_split

from benchmarks._commands import command
from benchmarks.fourier_arena import QUANTITIES, TABLES
from benchmarks.harness import Case, Row, Target

# Named before any was run: the smallest of TabArena's that share no rows with a bundled dataset,
# three with a quantity and seven with classes.
NAMES = (
    "concrete", "fish_toxicity", "insurance", "anneal", "fitness_club", "marketing_campaign",
    "maternal_health", "qsar_biodeg", "seismic_bumps", "website_phishing",
)  # fmt: skip
OURS, PEER = "ensembench", "AutoGluon"
_SCRIPT = Path(__file__).with_name("_autogluon.py")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--autogluon", metavar="PYTHON", help="the Python of an environment that has AutoGluon"
    )


def run(options: Namespace) -> Iterator[Row]:
    what, against = "The export of `compare --effort quick`", "AutoGluon, in the same CPU time"
    if options.autogluon is None:
        yield Row(what, against, "", notes=["Left out: --autogluon was not given."])
        return
    cases = [
        measure(name, _load(name, options.arena_copies), name in QUANTITIES, options.autogluon)
        for name in NAMES
    ]
    ratios = [case.scores[OURS] / case.scores[PEER] for case in cases]
    wins = sum(ratio < 1 for ratio in ratios)
    yield Row(
        what,
        against,
        "Ten of TabArena's tables, named beforehand, with a third of the rows set aside. Both "
        "optimise log loss, or RMSE for the three quantities. Our time is that of `compare "
        "--no-report` and `export`, with their workers and start-up. AutoGluon gets it as its "
        "budget, after its imports, on one thread with its clock set to CPU time: `best_quality`, "
        "with no stacking and no neural nets.",
        [
            Target(f"tables with a lower loss, of {len(cases)}", wins, "at least", 8, ""),
            Target("loss, geometric mean", statistics.geometric_mean(ratios), "at most", 1),
        ],
        cases,
        score_name="test loss, in % of AutoGluon's",
        notes=["Losses on these tables suggested `export_folds`, which was then tried on others."],
    )


def measure(name: str, table: pd.DataFrame, is_quantity: bool, python: str) -> Case:
    task, metric = ("regression", "rmse") if is_quantity else ("classification", "log_loss")
    strata = None if is_quantity else table["y"]
    train, test = train_test_split(table, test_size=1 / 3, stratify=strata, random_state=0)
    X, y = test.drop(columns="y"), test["y"]
    with tempfile.TemporaryDirectory() as folder:
        train.to_csv(Path(folder, "train.csv"), index=False)
        X.to_csv(Path(folder, "test.csv"), index=False)
        started = _children_seconds()
        choices = ("--task", task, "--metric", metric, "--effort", "quick")
        command(folder, "compare", "train.csv", "--target", "y", *choices, "--no-report", "-j1")
        said = command(folder, "export", "results/train", "-o", "model.joblib", "-j1")
        budget = _children_seconds() - started
        model = joblib.load(Path(folder, "model.joblib"))
        line = [python, _SCRIPT, "y", task, str(budget)]
        subprocess.run(line, cwd=folder, check=True, capture_output=True)
        peer = json.loads(Path(folder, "autogluon.json").read_text())
    loss = root_mean_squared_error if is_quantity else log_loss
    ours = loss(y, model.predict(X) if is_quantity else model.predict_proba(X))
    theirs = loss(y, peer["predicted"])
    about = {
        "our winner": said.split()[1],
        "AutoGluon's loss": theirs,
        "its models": peer["models"],
        "its version": peer["version"],
    }
    seconds = {OURS: budget, PEER: peer["seconds"]}
    return Case(name, seconds, {OURS: 100 * ours / theirs, PEER: 100.0}, about)


def _load(name: str, copies: Path | None) -> pd.DataFrame:
    if copies is not None:
        return pd.read_csv(copies / f"{name}.csv.gz", keep_default_na=False, na_values=[""])
    X, y = fetch_openml(data_id=TABLES[name], as_frame=True, return_X_y=True)
    return X.assign(y=y)


def _children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system
