"""How often something is said to have been learned from labels that are pure noise."""

import json
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import ensembench
from benchmarks.harness import Case, Row, Target
from ensembench.analysis.baseline import against_baseline

ROWS, TABLES = 300, 10
SHARES = {
    "two classes, even": [0.5, 0.5],
    "two classes, one of 10 %": [0.9, 0.1],
    "five classes, even": [0.2] * 5,
    "five classes, one of 60 %": [0.6, 0.15, 0.1, 0.1, 0.05],
}
MODELS = ("majority", "logistic", "tree", "knn", "naive_bayes")


def run(_options: Namespace) -> Iterator[Row]:
    random = np.random.default_rng(0)
    for folds, source in {"at random": {}, "in time": {"time": "day"}}.items():
        cases = [_case(name, shares, source, random) for name, shares in SHARES.items()]
        false = sum(case.scores["learned"] for case in cases)
        yield Row(
            f"The verdict on {TABLES * len(SHARES)} tables of noise, split {folds}",
            "the best guess with no features",
            f"{ROWS} rows and five columns each; {', '.join(MODELS)} and their ensemble on five "
            "folds, with the metric and the threshold that `compare` would choose.",
            [Target("said to beat it", false, "at most", 4, " tables")],
            cases,
            score_name=f"tables of {TABLES}",
        )


def _case(
    name: str, shares: list[float], source: dict[str, str], random: np.random.Generator
) -> Case:
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for number in range(TABLES):
            table = pd.DataFrame(random.normal(size=(ROWS, 5)), columns=list("abcde"))
            labels = random.choice(len(shares), ROWS, p=shares)
            if source:
                table[source["time"]] = np.arange(ROWS)
            table.assign(y=labels).to_csv(folder / f"noise{number}.csv", index=False)
        config = {
            "datasets": [{"path": "noise*.csv", "target": "y", "as_is": True, **source}],
            "protocol": {"outer": {"folds": 5}},
            "models": {model: {"search": {"trials": 1}} for model in MODELS},
            "ensemble": "greedy",
        }
        (folder / "noise.yaml").write_text(json.dumps(config))
        results = ensembench.run(folder / "noise.yaml", results=folder / "results", jobs=1)
    verdicts = [against_baseline(results, each) for each in results.datasets["dataset"]]
    learned = sum(bool(each.learned) for each in verdicts)
    return Case(name, scores={"learned": learned}, extra={"metric": results.metric.name})
