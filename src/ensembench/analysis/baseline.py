"""Was anything learned? The baseline is the best guess that ignores the features."""

import json
import math
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ensembench.analysis import paired
from ensembench.analysis.best import best_method
from ensembench.analysis.cells import Pair, least_splits, mean_scores
from ensembench.analysis.ranks import ALPHA
from ensembench.core.metrics import Metric
from ensembench.core.outcome import CELL
from ensembench.core.prediction import Prediction
from ensembench.core.types import Floats, Integers
from ensembench.results.stored import StoredResults


@dataclass(frozen=True)
class Verdict:
    """One method against the baseline, on one dataset."""

    # The baseline's mean score. NaN if it is unknown, as it may be for a user's own metric.
    baseline: float
    # One-sided, and multiplied by the number of methods. NaN with one split or no baseline.
    p: float
    # None where the method may be ahead, but that cannot be tested.
    learned: bool | None


def against_baseline(
    results: StoredResults, dataset: str, method: Pair | None = None, metric: Metric | None = None
) -> Verdict:
    """Does this method, by default the best, beat the baseline by more than chance would?

    The corrected resampled t-test is applied to its lead on each split. The best of several
    methods is ahead by luck more often than one is, so Bonferroni's correction counts them all.
    """
    metric = metric or results.metric
    rows = _complete_rows(results, dataset, metric)
    method = method or best_method(rows, metric, results.manifest)
    if method is None or method not in rows.index:
        return Verdict(math.nan, math.nan, None)
    own = rows.loc[[method]]
    baseline = _baseline(results, rows, own, metric)
    if np.isnan(baseline).any():
        return Verdict(math.nan, math.nan, None)
    scores = own[metric.name].to_numpy(float)
    # Under time no test row was in any earlier fit, so by chance alone the leads are uncorrelated.
    overlap = 0.0 if _follows_time(results, dataset) else own["n_test"].sum() / own["n_train"].sum()
    test = paired.corrected_t_test(metric.sign * scores, metric.sign * baseline, overlap)
    rivals = sum(not _uses_no_feature(results, model) for model, _ in rows.index.unique())
    ahead = metric.sign * paired.differences(scores, baseline).mean() > 0
    if _uses_no_feature(results, method[0]) or not ahead:
        return Verdict(float(baseline.mean()), 1.0, False)
    if math.isnan(test.p):
        return Verdict(float(baseline.mean()), math.nan, None)
    p = min(1.0, rivals * test.p / 2)
    return Verdict(float(baseline.mean()), p, p < ALPHA)


def baseline_scores(results: StoredResults, metric: Metric) -> dict[str, float]:
    """The baseline's score on each dataset that has a finished split, or NaN if it is unknown."""
    scores = {}
    for dataset, rows in results.details.groupby("dataset"):
        splits = rows.drop_duplicates("split")
        if results.task_type.has_classes:
            counts = _confusions(splits).sum(axis=(0, 2))
            scores[dataset] = guess_score(metric, counts)
        else:
            scores[dataset] = float(_stored_baselines(splits, metric).mean())
    return scores


def guess_score(metric: Metric, counts: Integers, tested: Integers | None = None) -> float:
    """The expected score of the best guess, given each class's count.

    It is scored on classes of the `tested` counts, if those differ. NaN for a user's own metric.
    """
    tested, shares = counts if tested is None else tested, counts / counts.sum()
    if metric.of_confusion is not None:
        # Each class always; then at random, in the classes' shares or evenly.
        guesses = [*np.eye(len(counts)), shares, np.full(len(counts), 1 / len(counts))]
        scores = np.array([_at_random(metric, counts, each) for each in guesses])
        # Calling every row positive has perfect recall, which sets no bar, and nor does a coin.
        if np.isclose(scores, metric.of_confusion(np.diag(counts)), 0, 1e-12).any():
            return float(metric.sign * np.min(metric.sign * scores))
        return _at_random(metric, tested, guesses[np.argmax(metric.sign * scores)])
    if metric.name == "average_precision":
        positives = tested[1:] if len(tested) == 2 else tested[tested > 0]
        return _random_average_precision(positives, int(tested.sum()))
    y = np.repeat(np.arange(len(tested)), tested)
    return metric(y, Prediction.from_proba(np.tile(shares, (len(y), 1))))


def constant_scores(metrics: Iterable[Metric], train: Floats, test: Floats) -> dict[str, float]:
    """By metric, the test score of the training rows' mean or median, whichever suits them."""

    def score(metric: Metric, y: Floats, constant: float) -> float:
        return metric(y, Prediction.from_values(np.full(len(y), constant)))

    scores, constants = {}, [float(train.mean()), float(np.median(train))]
    for metric in metrics:
        # A user's own metric, such as a correlation, may be undefined for a constant.
        with suppress(ValueError, ArithmeticError), warnings.catch_warnings(action="ignore"):
            merits = [metric.sign * score(metric, train, each) for each in constants]
            scores[metric.name] = score(metric, test, constants[int(np.argmax(merits))])
    return scores


def _follows_time(results: StoredResults, dataset: str) -> bool:
    sources = results.manifest["config"]["datasets"]
    given = any(source["name"] == dataset and source.get("time") for source in sources)
    return given or any(finding.kind == "drift" for finding in results.findings(dataset))


def _uses_no_feature(results: StoredResults, model: str) -> bool:
    return bool(results.manifest["models"][model]["use"] == results.task_type.baseline)


def _complete_rows(results: StoredResults, dataset: str, metric: Metric) -> pd.DataFrame:
    """The scores and details of the methods that finished every split, indexed by method."""
    rows = results.scores[results.scores["dataset"] == dataset]
    means = mean_scores(rows, metric.name, least_splits(results.manifest).get(dataset, 1))
    rows = rows.merge(results.details, on=CELL, how="left").sort_values(CELL)
    rows.index = pd.MultiIndex.from_arrays([rows["model"], rows["strategy"]], names=[None, None])
    return rows[rows.index.isin(means.dropna().index)]


def _baseline(
    results: StoredResults, rows: pd.DataFrame, own: pd.DataFrame, metric: Metric
) -> Floats:
    """The best guess's score on each split, since groups or periods may differ in their target."""
    if results.task_type.has_classes:
        guesses = _guesses_of_classes(_confusions(own), metric)
    else:
        guesses = [_stored_baselines(own, metric)]
    if np.isnan(guesses).all():
        # No formula knows a user's own metric, but a model that uses no feature was scored by it.
        blind = [method for method in rows.index.unique() if _uses_no_feature(results, method[0])]
        guesses = [rows.loc[[each], metric.name].to_numpy(float) for each in blind] or guesses
    return max(guesses, key=lambda scores: metric.sign * scores.mean())


def _guesses_of_classes(confusions: Integers, metric: Metric) -> list[Floats]:
    tested, predicted = confusions.sum(axis=2), confusions.sum(axis=1)
    guesses = [np.array([guess_score(metric, tested.sum(axis=0), each) for each in tested])]
    if metric.of_confusion is not None:
        # The method's own predictions, shuffled: recall rises with the alarms, learnt or not.
        pairs = zip(tested, predicted, strict=True)
        guesses.append(np.array([_at_random(metric, t, p / p.sum()) for t, p in pairs]))
    return guesses


def _at_random(metric: Metric, counts: Integers, shares: Floats) -> float:
    assert metric.of_confusion is not None
    return float(metric.of_confusion(np.outer(counts, shares)))


def _random_average_precision(positives: Integers, rows: int) -> float:
    """Of a random order. It exceeds the positives' share, since each counts towards its own."""
    own = np.sum(1 / np.arange(1, rows + 1)) / rows
    return float(np.mean(own + (1 - own) * (positives - 1) / (rows - 1)))


def _confusions(rows: pd.DataFrame) -> Integers:
    return np.array([json.loads(text) for text in rows["confusion"]])


def _stored_baselines(rows: pd.DataFrame, metric: Metric) -> Floats:
    return np.array([json.loads(text).get(metric.name, np.nan) for text in rows["baseline"]])
