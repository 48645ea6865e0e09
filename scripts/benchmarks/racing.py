"""The trials of the standard effort, with a race and without."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial

import ensembench
from benchmarks.harness import Case, Row, Target, race
from ensembench.config.proposal import EFFORTS, LARGE_FROM
from ensembench.config.schema import Outer
from ensembench.core.outcome import Outcome
from ensembench.evaluation.ensemble import combine
from ensembench.evaluation.recipe import CodedTable, Recipe, Search
from ensembench.evaluation.splits import outer_splits
from ensembench.evaluation.trials import run_trials
from ensembench.models.catalogue import CATALOGUE
from ensembench.models.folds import Split
from ensembench.models.reference import ENSEMBLE, ModelReference

RACED, PLAIN = "race: true", "no race"
METRIC = "log_loss"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--race-on", default="bankmarketing", help="the dataset to race on")


def run(options: Namespace) -> Iterator[Row]:
    table = CodedTable.of(ensembench.load_dataset(options.race_on))
    split = outer_splits(table, Outer(folds=5), 0, None)[0]
    large = len(table.y) > LARGE_FROM
    trials = {name: n[large] for name, n in EFFORTS["standard"].trials.items() if n[large]}
    for name in trials:
        CATALOGUE[name].warm_up()
    contenders = {
        who: partial(_trials, trials, who == RACED, table, split) for who in (RACED, PLAIN)
    }
    timed = race(contenders, runs=1, warm=False)
    ensemble = Recipe(ModelReference(ENSEMBLE), metric=METRIC)
    losses = {
        who: combine(ensemble, each.result, table).metrics[METRIC] for who, each in timed.items()
    }
    seconds = {who: each.seconds for who, each in timed.items()}
    stopped = sum(each.status == "stopped" for each in timed[RACED].result.values())
    yield Row(
        "Racing the standard effort's trials",
        "the same trials with no race",
        "The first of five outer folds. CPU time of the trials on one thread, and the test loss of "
        "their ensemble.",
        [
            Target("CPU time", seconds[RACED] / seconds[PLAIN], "at most", 0.5),
            Target("log loss", losses[RACED] / losses[PLAIN], "at most", 1.005),
        ],
        [
            Case(
                options.race_on,
                seconds,
                {who: 100 * loss for who, loss in losses.items()},
                {"stopped": f"{stopped} of {sum(trials.values())} trials"},
            )
        ],
        score_name="test log loss × 100",
    )


def _trials(
    counts: dict[str, int], races: bool, table: CodedTable, split: Split
) -> dict[str, Outcome]:
    outcomes = {}
    for name, count in counts.items():
        search = Search(count, CATALOGUE[name].space, race=races)
        own = run_trials(
            Recipe(ModelReference(name), metric=METRIC, search=search), table, split, 0
        )
        outcomes |= {f"{name}#{number}": each for number, each in enumerate(own)}
    return outcomes
