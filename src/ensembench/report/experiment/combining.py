"""Does combining help? Each ensemble against the single model that it should beat."""

import math

from ensembench.analysis.paired import Difference, can_reject
from ensembench.report import verdicts
from ensembench.report import wording as w
from ensembench.report.document import Cell, Column, Table
from ensembench.report.experiment.view import Experiment


def _contestants(experiment: Experiment, use: str) -> list[str]:
    """Those of a catalogue model under the first strategy, which is `none` if that was run."""
    pairs = [(model, experiment.strategies[0]) for model in experiment.models_using(use)]
    return [experiment.names[pair] for pair in pairs if pair in experiment.names]


def _voters(experiment: Experiment, model: str) -> list[str]:
    return [n for use in experiment.about[model]["voters"] for n in _contestants(experiment, use)]


def comparisons(experiment: Experiment) -> list[Difference]:
    """Ensemble minus baseline, as one family. Empty if no baseline was run."""
    cells = experiment.cells()
    hindsight = "best voter"
    while hindsight in experiment.contestants:
        hindsight += "′"
    pairs = []
    for contestant in experiment.contestants.values():
        if contestant.strategy != experiment.strategies[0]:
            continue
        baselines = _contestants(experiment, experiment.about[contestant.model]["baseline"])
        if voters := _voters(experiment, contestant.model):
            cells = cells.with_best_of(hindsight, voters)
            baselines.append(hindsight)
        pairs += [(contestant.name, baseline) for baseline in baselines]
    return cells.compare(pairs)


def _hindsight_note(experiment: Experiment) -> str:
    committee = next((m for m in experiment.models if _voters(experiment, m)), None)
    if committee is None:
        return ""
    absent = [v for v in experiment.about[committee]["voters"] if not _contestants(experiment, v)]
    return w.sentences(
        f"The best voter is whichever of {w.listing(_voters(experiment, committee))}, each run on "
        f"its own, has the highest test score{'' if experiment.single else ' on each dataset'}. "
        "It is picked with hindsight, which favours it.",
        f"Not run alone, and so not considered: {w.listing(absent)}." if absent else "",
    )


def combining_table(experiment: Experiment) -> Table:
    rows = [[Cell(d.first), Cell(d.second), *verdicts.cells(d)] for d in comparisons(experiment)]
    return Table(
        experiment.key("combining"),
        f"Does combining help? Each ensemble of “{experiment.name}” minus its baseline, in points "
        f"of mean {experiment.metric_title}: {experiment.test_text}, 5%.",
        [Column("Ensemble", "left"), Column("Baseline", "left"), *verdicts.COLUMNS],
        rows,
        note=w.sentences(
            f"W/T/L: {experiment.units} won, tied and lost.", _hindsight_note(experiment)
        ),
        stub=2,
    )


def powerless(experiment: Experiment, tests: int) -> str:
    """A sentence if a family of so many tests could not reject on these datasets."""
    if experiment.single or not tests or can_reject(len(experiment.datasets), tests):
        return ""
    return (
        f"With {len(experiment.datasets)} datasets and {w.count(tests, 'comparison')}, the test "
        "cannot reject, whatever the scores are."
    )


def findings(experiment: Experiment) -> str:
    tests = [test for test in comparisons(experiment) if test.n]
    if not tests:
        return ""

    def named(found: list[Difference], word: str) -> str:
        return w.listing((f"{d.first} {word} {d.second} ({w.points(d.mean)})" for d in found), 8)

    better = sorted((d for d in tests if d.better), key=lambda d: -d.mean)
    worse = [d for d in tests if d.worse]
    open_ = [d for d in tests if not d.significant and not math.isnan(d.p)]
    no_power = powerless(experiment, len(tests))
    if not open_ or no_power:
        undecided = no_power
    elif better or worse:
        undecided = f"There is no significant difference for {named(open_, 'against')}."
    else:
        undecided = "No difference is significant."
    uses_hindsight = any(d.second not in experiment.contestants for d in tests)
    return w.sentences(
        f"The ensemble has the higher mean {experiment.metric_title} in "
        f"{sum(d.mean > 0 for d in tests)} of {w.count(len(tests), 'comparison')} with a baseline.",
        f"The gain, in points, is significant for {named(better, 'over')}." if better else "",
        f"The ensemble is significantly worse for {named(worse, 'against')}." if worse else "",
        undecided,
        "The best voter is picked with hindsight, which favours it." if uses_hindsight else "",
    )
