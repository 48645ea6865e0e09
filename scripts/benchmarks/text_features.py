"""Free text as features, against TF-IDF with logistic regression."""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from benchmarks.harness import Case, Row, Target, race
from ensembench.core.types import Integers
from ensembench.models.catalogue import CATALOGUE
from ensembench.models.fitted import Query
from ensembench.models.preprocessing import Coding
from ensembench.models.trainer import Setup, Trainer
from ensembench.tables.schema import ColumnSchema, Schema

OURS, PEER = "ours", "TF-IDF"
VOCABULARY, COMMON, TEST_ROWS = 20_000, 200, 4_000
# Training rows, classes, and how strongly a word leans to a class.
CASES = [(600, 2, 1.0), (2_000, 2, 0.6), (2_000, 5, 0.8), (20_000, 2, 0.4)]


def run(_options: Namespace) -> Iterator[Row]:
    cases = [_case(*each) for each in CASES]
    behind = max(case.scores[PEER] - case.scores[OURS] for case in cases)
    yield Row(
        "`logistic` on a column of free text",
        "TF-IDF with logistic regression",
        f"Made-up texts of 25 words out of {VOCABULARY:,}, with Zipf's frequencies; the {COMMON} "
        "commonest say nothing. The rival has the better of C = 1 and 10 on the test rows. CPU "
        "time of one fit, median of 3 runs; ours splits a table into words once, untimed.",
        [Target("accuracy behind, at worst", behind, "at most", 2, " points")],
        cases,
    )


def _case(rows: int, classes: int, strength: float) -> Case:
    texts, y = _texts(rows + TEST_ROWS, classes, strength)
    table = pd.DataFrame({"text": texts})
    coding = Coding.of(table, Schema((ColumnSchema("text", "text"),)))
    X, setup = coding.matrix(table), Setup(n_classes=classes, coding=coding)

    def peer(c: float) -> Any:
        pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression(C=c, max_iter=1_000))
        return pipeline.fit(texts[:rows], y[:rows])

    timings = race(
        {
            OURS: lambda: Trainer(X[:rows], y[:rows], setup).fit(CATALOGUE["logistic"], {}),
            PEER: lambda: peer(1),
        },
        runs=3,
    )
    ours = np.mean(timings[OURS].result.labels(Query(X[rows:])) == y[rows:])
    theirs = max(fit.score(texts[rows:], y[rows:]) for fit in (timings[PEER].result, peer(10)))
    return Case(
        f"{rows:,} rows, {classes} classes",
        {name: timing.seconds for name, timing in timings.items()},
        {OURS: 100 * float(ours), PEER: 100 * theirs},
    )


def _texts(rows: int, classes: int, strength: float) -> tuple[list[str], Integers]:
    random = np.random.default_rng(0)
    ranks, y = np.arange(VOCABULARY), random.integers(classes, size=rows)
    odds = np.exp(strength * random.normal(size=(classes, VOCABULARY)) * (ranks > COMMON))
    shares = np.cumsum(odds / (ranks + 10), axis=1)
    words = [np.searchsorted(shares[k], shares[k, -1] * random.random(25)) for k in y]
    return [" ".join(f"w{each}" for each in row) for row in words], y
