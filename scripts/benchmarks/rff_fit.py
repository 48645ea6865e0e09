"""RFF boosting's fit against its SciPy solver, LightGBM and XGBoost."""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from statistics import fmean, geometric_mean, median
from typing import Any

from benchmarks._rff_data import OURS, SYNTHETIC, bundled, holdout, models, synthetic
from benchmarks.harness import Case, Row, Target, mean_score, race, speed_ups

# The accuracy of a small set varies by points from one split to the next, and its fits are quick.
SMALL_CELLS, SMALL_SPLITS, LARGE_SPLITS = 200_000, 20, 3


def _case(name: str, X: Any, y: Any) -> Case:
    timings, scores = [], []
    for seed in range(SMALL_SPLITS if 0.7 * X.size < SMALL_CELLS else LARGE_SPLITS):
        split = holdout(X, y, seed)
        fits = {key: partial(model.fit, split.X, split.y) for key, model in models(seed).items()}
        timings.append(race(fits, runs=1, warm=False))
        scores.append({key: split.accuracy(timings[-1][key].result) for key in fits})
    return Case(
        f"{name}, {len(split.X):,} × {X.shape[1]}",
        seconds={key: median(timing[key].seconds for timing in timings) for key in fits},
        scores={key: fmean(score[key] for score in scores) for key in fits},
        extra={"Splits": len(timings)},
    )


def _only(cases: list[Case], *peers: str) -> list[Case]:
    return [
        replace(
            case,
            seconds={name: case.seconds[name] for name in (OURS, *peers)},
            scores={name: case.scores[name] for name in (OURS, *peers)},
            extra={"Speed-up": speed_up, **case.extra},
        )
        for case, speed_up in zip(cases, speed_ups(cases, OURS, *peers), strict=True)
    ]


def run(_options: Namespace) -> Iterator[Row]:
    names = ("sonar", "pima", "pageblocks", "spambase", "bankmarketing")
    sets, notes = {name: bundled(name) for name in names}, [SYNTHETIC]
    sets |= {"synthetic": synthetic(100_000, 20), "wide synthetic": synthetic(5_000, 500)}
    for model in models().values():
        model.fit(*holdout(*sets["sonar"])[:2])

    cases = [_case(name, *data) for name, data in sets.items()]
    what = "RFF boosting, fit, 100 rounds"
    method = (
        "CPU time on one thread, warm, default parameters. The contenders take turns on each "
        "standardised 70/30 split; a time is the median over the splits, an accuracy the mean. "
        "Sizes are those of the training rows."
    )
    over_scipy = speed_ups(cases, OURS, "SciPy solver")
    lost = mean_score(cases, "SciPy solver") - mean_score(cases, OURS)
    targets = [
        Target("speed-up, geometric mean", geometric_mean(over_scipy), "at least", 20),
        Target("mean accuracy lost", lost, "at most", 0.3, " points"),
    ]
    yield Row(what, "our SciPy solver", method, targets, _only(cases, "SciPy solver"), notes=notes)

    trees = ("LightGBM", "XGBoost")
    over_trees = speed_ups(cases, OURS, *trees)
    targets = [
        Target(
            "speed-up over the faster, geometric mean", geometric_mean(over_trees), "at least", 3
        ),
        Target("smallest speed-up", min(over_trees), "at least", 1),
    ]
    against = "LightGBM and XGBoost, 100 rounds, depth 5"
    yield Row(what, against, method, targets, _only(cases, *trees), notes=notes)
