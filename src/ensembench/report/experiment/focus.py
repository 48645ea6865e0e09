"""One model against all the others: the config's `focus`, or else each of the user's own."""

from ensembench.analysis.paired import Difference
from ensembench.report import verdicts
from ensembench.report import wording as w
from ensembench.report.document import Cell, Column, Table
from ensembench.report.experiment.combining import powerless
from ensembench.report.experiment.view import Experiment


def models(experiment: Experiment) -> list[str]:
    """Those in focus that have something to be compared with."""
    focus = experiment.config.get("focus")
    chosen = [
        model
        for model in experiment.models
        if (model == focus if focus else experiment.about[model]["custom"])
    ]
    return [model for model in chosen if comparisons(experiment, model)]


def comparisons(experiment: Experiment, model: str) -> list[Difference]:
    """The model minus each other one under the same strategy, as one family."""
    contestants = experiment.contestants.values()
    return experiment.cells().compare(
        (mine.name, other.name)
        for mine in contestants
        for other in contestants
        if mine.model == model != other.model and mine.strategy == other.strategy
    )


def focus_table(experiment: Experiment, model: str) -> Table:
    tests = sorted(comparisons(experiment, model), key=lambda d: (not d.n, d.mean if d.n else 0))
    alike = " under the same strategy" if len(experiment.strategies) > 1 else ""
    return Table(
        experiment.key("focus", model),
        f"{model} minus each other model{alike}, in points of mean {experiment.metric_title}: "
        f"{experiment.test_text}, 5%.",
        [Column("Against", "left"), *verdicts.COLUMNS],
        [[Cell(test.second), *verdicts.cells(test)] for test in tests],
        note=f"W/T/L: {experiment.units} won, tied and lost, of those where both have a score.",
    )


def findings(experiment: Experiment, model: str) -> str:
    tests = comparisons(experiment, model)
    known = [test for test in tests if test.n]
    if not known:
        return f"{model} could not be compared with any other model, because scores are missing."
    said = [
        verdicts.against_others(name, [test for test in tests if test.first == name])
        for name in dict.fromkeys(test.first for test in tests)
    ]
    return w.sentences(
        f"{model} has the higher mean {experiment.metric_title} in "
        f"{sum(test.mean > 0 for test in known)} of its {w.count(len(known), 'comparison')}.",
        powerless(experiment, len(known))
        or f"Correcting for these comparisons alone, {' '.join(said)}",
    )
