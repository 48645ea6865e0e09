"""The blend of three boosters against a single one, on the small bundled datasets."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from statistics import fmean, geometric_mean

from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import KFold

from benchmarks._fourier_data import booster, loss, split_rows, three_folds
from benchmarks.harness import Case, Row, Target, race, speed_ups
from ensembench import Dataset, load_dataset
from ensembench.datasets.catalogue import catalogue
from ensembench.estimators.fourier_boost import FourierBoostRegressor, warm_up

SINGLE, BLEND = "blend=False", "blend=True"
MOST_ROWS = 800


def _measure(name: str, dataset: Dataset) -> Case:
    if dataset.labels:
        make, folds = booster, three_folds(dataset)
    else:
        make = partial(FourierBoostRegressor, random_state=0)
        folds = list(KFold(3, shuffle=True, random_state=0).split(dataset.X))
    seconds, errors = ({SINGLE: [], BLEND: []} for _ in range(2))
    for rows in folds:
        split = split_rows(dataset, *rows)
        fits = {who: partial(make(blend=who == BLEND).fit, split.X, split.y) for who in seconds}
        for who, timing in race(fits, runs=1, warm=False).items():
            seconds[who].append(timing.seconds)
            errors[who].append(
                loss(timing.result, split)
                if dataset.labels
                else root_mean_squared_error(split.y_test, timing.result.predict(split.X_test))
            )
    return Case(
        name,
        {who: fmean(each) for who, each in seconds.items()},
        {who: 100 * fmean(each) / fmean(errors[SINGLE]) for who, each in errors.items()},
    )


def run(_: Namespace) -> Iterator[Row]:
    warm_up()
    datasets = {name: load_dataset(name) for name in catalogue()}
    for kind, error, classes in (("classes", "log loss", True), ("quantities", "RMSE", False)):
        cases = [
            _measure(name, dataset)
            for name, dataset in datasets.items()
            if len(dataset.y) <= MOST_ROWS and bool(dataset.labels) == classes
        ]
        ratios = [case.scores[BLEND] / 100 for case in cases]
        yield Row(
            f"Fourier boosting, the blend, {kind}",
            "a single booster",
            f"The bundled datasets of at most {MOST_ROWS} rows. CPU time of one fit on one thread, "
            "warm. Errors and times are means over three folds.",
            [Target(f"{error} over one booster's", geometric_mean(ratios), "at most", 1)],
            cases,
            f"test {error}, in % of one booster's",
            [
                f"The blend is better on {sum(ratio < 1 for ratio in ratios)} of {len(cases)}, and "
                f"takes {geometric_mean(speed_ups(cases, SINGLE, BLEND)):.1f} times as long. Both "
                "ratios are geometric means."
            ],
        )
